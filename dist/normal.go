package dist

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"
)

// Normal is the Gaussian distribution. Sigma must be positive.
type Normal struct{ Mean, Sigma float64 }

// Support returns the real line.
func (Normal) Support() Support { return realLine() }

// Moments returns the mean, variance and shape.
func (d Normal) Moments() Moments { return Moments{Mean: d.Mean, Variance: d.Sigma * d.Sigma} }

// LogPDF returns the logarithm of the density.
func (d Normal) LogPDF(x float64) float64 {
	z := (x - d.Mean) / d.Sigma
	return -z*z/2 - math.Log(d.Sigma) - logSqrt2Pi
}

// LogCDF returns ln P(X <= x).
func (d Normal) LogCDF(x float64) float64 { return logNormalTail((d.Mean - x) / d.Sigma) }

// LogSurvival returns ln P(X > x).
func (d Normal) LogSurvival(x float64) float64 { return logNormalTail((x - d.Mean) / d.Sigma) }

// InverseLogSurvival returns the x at which ln P(X > x) = logP. For the standard normal it
// turns the logarithm of a p-value into a significance.
func (d Normal) InverseLogSurvival(logP float64) float64 {
	return d.Mean + d.Sigma*inverseLogNormalTail(logP)
}

// Rand draws a value.
func (d Normal) Rand(r *rand.Rand) float64 { return d.Mean + d.Sigma*r.NormFloat64() }

func (d Normal) mode() float64 { return d.Mean }

func (d Normal) quantile(p float64, upper bool) float64 {
	return d.Mean - side(upper)*d.Sigma*mathext.NormalQuantile(p)
}

func (d Normal) characteristic(t float64) complex128 {
	return cmplx.Rect(math.Exp(-d.Sigma*d.Sigma*t*t/2), d.Mean*t)
}

func (d Normal) cumulant(n int) float64 {
	switch n {
	case 1:
		return d.Mean
	case 2:
		return d.Sigma * d.Sigma
	}
	return 0
}

// farNormalTail is the z from which the asymptotic series replaces erfc, which underflows at 38.
const farNormalTail = 30

// logNormalTail returns ln Phi(-z).
func logNormalTail(z float64) float64 {
	switch {
	case z < 0:
		return math.Log1p(-math.Erfc(-z/math.Sqrt2) / 2)
	case z >= farNormalTail:
		return -z*z/2 - logSqrt2Pi - math.Log(normalHazard(z))
	}
	return math.Log(math.Erfc(z/math.Sqrt2) / 2)
}

// normalHazard returns phi(z) / Phi(-z).
func normalHazard(z float64) float64 {
	if z < farNormalTail {
		return 2 * math.Exp(-z*z/2-logSqrt2Pi) / math.Erfc(z/math.Sqrt2)
	}
	r := 1 / (z * z)
	return z / (1 - r*(1-3*r*(1-5*r*(1-7*r*(1-9*r*(1-11*r*(1-13*r)))))))
}

func inverseLogNormalTail(logP float64) float64 {
	switch {
	case logP > 0 || math.IsNaN(logP):
		return math.NaN()
	case logP >= -math.Ln2:
		return mathext.NormalQuantile(-math.Expm1(logP))
	case logP > -600:
		return -mathext.NormalQuantile(math.Exp(logP))
	case math.IsInf(logP, -1):
		return math.Inf(1)
	}
	z := math.Sqrt2 * math.Sqrt(-logP)
	for range 4 { // Newton's method, from within 0.4%
		z += (logNormalTail(z) - logP) / normalHazard(z)
	}
	return z
}
