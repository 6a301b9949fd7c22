package dist

import (
	"math"
	"math/rand/v2"
)

// SplitNormal is the normal of two widths: one Below its Mode and one Above it, joined so that the density is continuous.
type SplitNormal struct {
	Mode, Below, Above float64
}

// Support implements Distribution.
func (SplitNormal) Support() Support { return Support{Min: math.Inf(-1), Max: math.Inf(1)} }

// LogPDF implements Distribution.
func (d SplitNormal) LogPDF(x float64) float64 {
	z := max((x-d.Mode)/d.Above, (d.Mode-x)/d.Below)
	return -z*z/2 - math.Log((d.Below+d.Above)/2) - logSqrt2Pi
}

// LogCDF implements Distribution.
func (d SplitNormal) LogCDF(x float64) float64 {
	return SplitNormal{-d.Mode, d.Above, d.Below}.LogSurvival(-x)
}

// LogSurvival implements Distribution.
func (d SplitNormal) LogSurvival(x float64) float64 {
	if x < d.Mode {
		return logSubtract(0, d.LogCDF(x))
	}
	return math.Log(2*d.Above/(d.Below+d.Above)) + logNormalTail((x-d.Mode)/d.Above)
}

// Moments implements Distribution.
func (d SplitNormal) Moments() Moments {
	// The k-th moment about the mode is that of a half normal, times this.
	scale := func(k float64) float64 {
		return (math.Pow(d.Above, k+1) - math.Pow(-d.Below, k+1)) / (d.Below + d.Above)
	}
	halfMean := math.Sqrt(2 / math.Pi)
	m1, m2, m3, m4 := halfMean*scale(1), scale(2), 2*halfMean*scale(3), 3*scale(4)
	variance := m2 - m1*m1
	return Moments{
		Mean: d.Mode + m1, Variance: variance,
		Skewness:       (m3 - 3*m1*m2 + 2*m1*m1*m1) / math.Pow(variance, 1.5),
		ExcessKurtosis: (m4-4*m1*m3+6*m1*m1*m2-3*m1*m1*m1*m1)/(variance*variance) - 3,
	}
}

// Rand implements Distribution.
func (d SplitNormal) Rand(r *rand.Rand) float64 {
	size := math.Abs(r.NormFloat64())
	if r.Float64()*(d.Below+d.Above) < d.Below {
		return d.Mode - d.Below*size
	}
	return d.Mode + d.Above*size
}

func (d SplitNormal) mode() float64 { return d.Mode }
