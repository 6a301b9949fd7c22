package dist

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// NoncentralChiSquare is the sum of the squares of DOF > 0 unit normal variables, whose squared
// means add up to Noncentrality.
type NoncentralChiSquare struct{ DOF, Noncentrality float64 }

// Support returns the range of values.
func (NoncentralChiSquare) Support() Support { return halfLine(0) }

// LogPDF returns the logarithm of the density.
func (d NoncentralChiSquare) LogPDF(x float64) float64 {
	peak := d.peak(x)
	if !(x > 0 && peak < 1e5) {
		return d.mix(Gamma.LogPDF, x, peak)
	}
	// Term j of the mixture is the one before times this ratio, which is far cheaper than a density.
	ratio := func(j float64) float64 { return d.Noncentrality * x / 4 / (j * (j - 1 + d.DOF/2)) }
	sum := 1.0
	for j, term := peak+1, 1.0; term > epsilon*sum; j++ {
		term *= ratio(j)
		sum += term
	}
	for j, term := peak, 1.0; j > 0 && term > epsilon*sum; j-- {
		term /= ratio(j)
		sum += term
	}
	return logPoisson(peak, d.Noncentrality/2) + ChiSquare(d.DOF+2*peak).LogPDF(x) + math.Log(sum)
}

func (d NoncentralChiSquare) mode() float64 {
	if d.DOF < 2 || d.DOF == 2 && d.Noncentrality <= 2 { // the density is infinite at 0, or falls from there
		return 0
	}
	return searchMode(d)
}

// LogCDF returns ln P(X <= x).
func (d NoncentralChiSquare) LogCDF(x float64) float64 { return d.tails(x).lower }

// LogSurvival returns ln P(X > x).
func (d NoncentralChiSquare) LogSurvival(x float64) float64 { return d.tails(x).upper }

func (d NoncentralChiSquare) tails(x float64) tails {
	if x < d.cumulant(1) {
		return fromLower(d.mix(Gamma.LogCDF, x, d.peak(x)))
	}
	return fromUpper(d.mix(Gamma.LogSurvival, x, d.peak(x)))
}

// peak returns the j that contributes most at x, the root of j (j + DOF/2) = Noncentrality x / 4.
func (d NoncentralChiSquare) peak(x float64) float64 {
	return math.Floor((math.Hypot(d.DOF/2, math.Sqrt(d.Noncentrality)*math.Sqrt(max(x, 0))) - d.DOF/2) / 2)
}

// mix averages a function of ChiSquare(DOF + 2j) over a Poisson count j, outwards from the peak.
// The terms form a smooth bell at least sqrt(peak/2) wide, so a stride well below that loses nothing.
func (d NoncentralChiSquare) mix(logF func(Gamma, float64) float64, x, peak float64) float64 {
	if math.IsInf(x, 1) {
		return math.Inf(-1)
	}
	term := func(j float64) float64 { return logPoisson(j, d.Noncentrality/2) + logF(ChiSquare(d.DOF+2*j), x) }
	stride := max(1, math.Floor(math.Sqrt(peak)/4))
	sum := term(peak)
	for _, step := range []float64{stride, -stride} {
		for i := 1.0; i < 200 && peak+i*step >= 0; i++ {
			next := term(peak + i*step)
			if !(next > sum-40) {
				break
			}
			sum = logAdd(sum, next)
		}
	}
	return sum + math.Log(stride)
}

// Moments returns the mean, variance and shape.
func (d NoncentralChiSquare) Moments() Moments { return momentsOf(d) }

// Rand draws a value.
func (d NoncentralChiSquare) Rand(r *rand.Rand) float64 {
	return ChiSquare(d.DOF + 2*Poisson{d.Noncentrality / 2}.Rand(r)).Rand(r)
}

func (d NoncentralChiSquare) cumulant(n int) float64 {
	return math.Ldexp(factorial(n-1), n-1) * (d.DOF + float64(n)*d.Noncentrality)
}

func (d NoncentralChiSquare) characteristic(t float64) complex128 {
	return cmplx.Exp(complex(0, d.Noncentrality*t)/complex(1, -2*t)) * ChiSquare(d.DOF).characteristic(t)
}
