package dist

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// Gamma has the density Rate^Shape x^(Shape-1) exp(-Rate x) / Gamma(Shape). Both parameters
// must be positive. With a whole Shape it is the Erlang distribution.
type Gamma struct{ Shape, Rate float64 }

// ChiSquare returns the distribution of the sum of dof squared standard normal variables.
func ChiSquare(dof float64) Gamma { return Gamma{Shape: dof / 2, Rate: 0.5} }

// Exponential returns the distribution of the wait for the first event at the given rate.
func Exponential(rate float64) Gamma { return Gamma{Shape: 1, Rate: rate} }

// LogPDF returns the logarithm of the density.
func (d Gamma) LogPDF(x float64) float64 {
	switch {
	case x < 0:
		return math.Inf(-1)
	case d.Shape >= 1:
		return logPoisson(d.Shape-1, d.Rate*x) + math.Log(d.Rate)
	}
	return (d.Shape-1)*math.Log(x) + d.Shape*math.Log(d.Rate) - d.Rate*x - logGamma(d.Shape)
}

// LogCDF returns ln P(X <= x).
func (d Gamma) LogCDF(x float64) float64 {
	lower, _ := logGammaTails(d.Shape, d.Rate*x)
	return lower
}

// LogSurvival returns ln P(X > x).
func (d Gamma) LogSurvival(x float64) float64 {
	_, upper := logGammaTails(d.Shape, d.Rate*x)
	return upper
}

// Rand draws a value.
func (d Gamma) Rand(r *rand.Rand) float64 {
	return distuv.Gamma{Alpha: d.Shape, Beta: d.Rate, Src: r}.Rand()
}
