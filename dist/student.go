package dist

import (
	"math"
	"math/rand/v2"
)

// Student is Student's t distribution with DOF > 0 degrees of freedom.
type Student struct{ DOF float64 }

// powerLaw is the |t| beyond which the tail is a pure power, and t^2 might overflow.
const powerLaw = 1e100

// Support returns the range of values.
func (Student) Support() Support { return realLine() }

// LogPDF returns the logarithm of the density.
func (d Student) LogPDF(t float64) float64 {
	logBase := math.Log1p(t * t / d.DOF)
	if math.Abs(t) > powerLaw {
		logBase = 2*math.Log(math.Abs(t)) - math.Log(d.DOF)
	}
	// Gamma(h + 1/2) / (Gamma(h) sqrt(h)), without the cancellation of two log-gammas.
	h := d.DOF / 2
	logRatio := stirlingError(h+0.5) - stirlingError(h) + h*math.Log1p(0.5/h) - 0.5
	return logRatio - logSqrt2Pi - (h+0.5)*logBase
}

// LogCDF returns ln P(X <= t).
func (d Student) LogCDF(t float64) float64 { return d.LogSurvival(-t) }

// LogSurvival returns ln P(X > t).
func (d Student) LogSurvival(t float64) float64 {
	switch {
	case t < 0:
		return logComplement(d.LogSurvival(-t))
	case math.IsInf(t, 1):
		return math.Inf(-1)
	case t > powerLaw:
		return d.LogPDF(t) + math.Log(t) - math.Log(d.DOF)
	}
	return betaTails(d.DOF/2, 0.5, d.DOF/(d.DOF+t*t), t*t/(d.DOF+t*t)).lower - math.Ln2
}

// Moments returns the mean, variance and shape.
func (d Student) Moments() Moments {
	n := d.DOF
	return Moments{0, n / (n - 2), 0, 6 / (n - 4)}.withTail(n, true)
}

// Rand draws a value.
func (d Student) Rand(r *rand.Rand) float64 {
	return r.NormFloat64() / math.Sqrt(ChiSquare(d.DOF).Rand(r)/d.DOF)
}

func (Student) mode() float64 { return 0 }

func (d Student) quantile(p float64, upper bool) float64 {
	if p == 0.5 {
		return 0
	}
	return searchQuantile(d, p, upper, realLine())
}

// withTail marks the moments that are lost to a tail P(|X| > x) ~ x^-index, on both sides or on
// the right alone.
func (m Moments) withTail(index float64, bothSides bool) Moments {
	odd := math.Inf(1)
	if bothSides {
		odd = math.NaN()
	}
	if index <= 4 {
		m.ExcessKurtosis = math.Inf(1)
	}
	if index <= 3 {
		m.Skewness = odd
	}
	if index <= 2 {
		m.Variance, m.Skewness, m.ExcessKurtosis = math.Inf(1), math.NaN(), math.NaN()
	}
	if index <= 1 {
		m.Mean, m.Variance = odd, math.NaN()
	}
	return m
}
