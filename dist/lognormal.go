package dist

import (
	"math"
	"math/rand/v2"
)

// LogNormal is the distribution of exp(X), where X is normal with mean Mu and width Sigma > 0.
type LogNormal struct{ Mu, Sigma float64 }

func (d LogNormal) exponent() Normal { return Normal{d.Mu, d.Sigma} }

// Support returns the range of values.
func (LogNormal) Support() Support { return halfLine(0) }

// LogPDF returns the logarithm of the density.
func (d LogNormal) LogPDF(x float64) float64 {
	if x <= 0 {
		return math.Inf(-1)
	}
	y := math.Log(x)
	return d.exponent().LogPDF(y) - y
}

// LogCDF returns ln P(X <= x).
func (d LogNormal) LogCDF(x float64) float64 { return d.exponent().LogCDF(math.Log(max(x, 0))) }

// LogSurvival returns ln P(X > x).
func (d LogNormal) LogSurvival(x float64) float64 {
	return d.exponent().LogSurvival(math.Log(max(x, 0)))
}

// Moments returns the mean, variance and shape.
func (d LogNormal) Moments() Moments {
	mean, v := math.Exp(d.Mu+d.Sigma*d.Sigma/2), math.Expm1(d.Sigma*d.Sigma)
	return Moments{mean, mean * mean * v, (v + 3) * math.Sqrt(v), v * (16 + v*(15+v*(6+v)))}
}

// Rand draws a value.
func (d LogNormal) Rand(r *rand.Rand) float64 { return math.Exp(d.exponent().Rand(r)) }

func (d LogNormal) mode() float64 { return math.Exp(d.Mu - d.Sigma*d.Sigma) }

func (d LogNormal) quantile(p float64, upper bool) float64 {
	return math.Exp(d.exponent().quantile(p, upper))
}
