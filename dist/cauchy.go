package dist

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// Cauchy is the non-relativistic Breit-Wigner distribution. Scale > 0 is half the full width.
type Cauchy struct{ Location, Scale float64 }

// Support returns the range of values.
func (Cauchy) Support() Support { return realLine() }

// LogPDF returns the logarithm of the density.
func (d Cauchy) LogPDF(x float64) float64 {
	return -math.Log(math.Pi*d.Scale) - 2*math.Log(math.Hypot(1, (x-d.Location)/d.Scale))
}

// LogCDF returns ln P(X <= x).
func (d Cauchy) LogCDF(x float64) float64 { return d.logBeyond(d.Location - x) }

// LogSurvival returns ln P(X > x).
func (d Cauchy) LogSurvival(x float64) float64 { return d.logBeyond(x - d.Location) }

func (d Cauchy) logBeyond(distance float64) float64 {
	far := math.Atan2(d.Scale, math.Abs(distance)) / math.Pi
	if distance < 0 {
		return math.Log1p(-far)
	}
	return math.Log(far)
}

// Moments returns NaN throughout: the distribution has none.
func (Cauchy) Moments() Moments { return Moments{}.withTail(1, true) }

// Rand draws a value.
func (d Cauchy) Rand(r *rand.Rand) float64 {
	return d.Location + d.Scale*math.Tan(math.Pi*(r.Float64()-0.5))
}

func (d Cauchy) mode() float64 { return d.Location }

func (d Cauchy) quantile(p float64, upper bool) float64 {
	if p > 0.25 {
		return d.Location + side(upper)*d.Scale*math.Tan(math.Pi*(0.5-p))
	}
	return d.Location + side(upper)*d.Scale/math.Tan(math.Pi*p)
}

func (d Cauchy) characteristic(t float64) complex128 {
	return cmplx.Rect(math.Exp(-d.Scale*math.Abs(t)), d.Location*t)
}
