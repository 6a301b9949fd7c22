package dist

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// Gamma has the density Rate^Shape x^(Shape-1) exp(-Rate x) / Gamma(Shape). Both parameters
// must be positive. With a whole Shape it is the Erlang distribution.
type Gamma struct{ Shape, Rate float64 }

// ChiSquare returns the distribution of the sum of dof squared standard normal variables.
func ChiSquare(dof float64) Gamma { return Gamma{Shape: dof / 2, Rate: 0.5} }

// Exponential returns the distribution of the wait for the first event at the given rate.
func Exponential(rate float64) Gamma { return Gamma{Shape: 1, Rate: rate} }

// Support returns the positive half-line.
func (Gamma) Support() Support { return halfLine(0) }

// Moments returns the mean, variance and shape.
func (d Gamma) Moments() Moments {
	return Moments{d.Shape / d.Rate, d.Shape / d.Rate / d.Rate, 2 / math.Sqrt(d.Shape), 6 / d.Shape}
}

func (d Gamma) mode() float64 { return max(d.Shape-1, 0) / d.Rate }

func (d Gamma) cumulant(n int) float64 {
	return d.Shape * factorial(n-1) / math.Pow(d.Rate, float64(n))
}

func (d Gamma) characteristic(t float64) complex128 {
	return pow1p(complex(0, -t/d.Rate), -d.Shape)
}

// LogPDF returns the logarithm of the density.
func (d Gamma) LogPDF(x float64) float64 {
	switch {
	case x < 0:
		return math.Inf(-1)
	case d.Shape >= 1:
		return logPoisson(d.Shape-1, d.Rate*x) + math.Log(d.Rate)
	}
	return (d.Shape-1)*math.Log(x) + d.Shape*math.Log(d.Rate) - d.Rate*x - kernel.LogGamma(d.Shape)
}

// LogCDF returns ln P(X <= x).
func (d Gamma) LogCDF(x float64) float64 { return gammaTails(d.Shape, d.Rate*x).lower }

// LogSurvival returns ln P(X > x).
func (d Gamma) LogSurvival(x float64) float64 { return gammaTails(d.Shape, d.Rate*x).upper }

// Rand draws a value.
func (d Gamma) Rand(r *rand.Rand) float64 {
	return distuv.Gamma{Alpha: d.Shape, Beta: d.Rate, Src: r}.Rand()
}
