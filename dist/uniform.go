package dist

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"
)

// Uniform has a constant density from Min to Max, where Min < Max.
type Uniform struct{ Min, Max float64 }

// Support returns the range of values.
func (d Uniform) Support() Support { return Support{Min: d.Min, Max: d.Max} }

// LogPDF returns the logarithm of the density.
func (d Uniform) LogPDF(x float64) float64 {
	if x < d.Min || x > d.Max {
		return math.Inf(-1)
	}
	return -math.Log(d.Max - d.Min)
}

// LogCDF returns ln P(X <= x).
func (d Uniform) LogCDF(x float64) float64 { return logShare(x-d.Min, d.Max-x) }

// LogSurvival returns ln P(X > x).
func (d Uniform) LogSurvival(x float64) float64 { return logShare(d.Max-x, x-d.Min) }

// Moments returns the mean, variance and shape.
func (d Uniform) Moments() Moments { return Moments{d.cumulant(1), d.cumulant(2), 0, -1.2} }

// Rand draws a value.
func (d Uniform) Rand(r *rand.Rand) float64 { return d.Min + (d.Max-d.Min)*r.Float64() }

func (d Uniform) mode() float64 { return d.cumulant(1) }

func (d Uniform) quantile(p float64, upper bool) float64 {
	if upper {
		return d.Max - p*(d.Max-d.Min)
	}
	return d.Min + p*(d.Max-d.Min)
}

// cumulant is B_n width^n / n beyond the first, with the Bernoulli number B_n taken from zeta(n).
func (d Uniform) cumulant(n int) float64 {
	switch width, order := d.Max-d.Min, float64(n); {
	case n == 1:
		return (d.Min + d.Max) / 2
	case n == 2:
		return width * width / 12
	case n%2 == 0:
		return side(n%4 == 2) * 2 * factorial(n-1) * mathext.Zeta(order, 1) * math.Pow(width/(2*math.Pi), order)
	}
	return 0
}

func (d Uniform) characteristic(t float64) complex128 {
	return cmplx.Rect(sinc(t*(d.Max-d.Min)/2), t*d.cumulant(1))
}

// DiscreteUniform gives the same chance to each whole number from Min to Max inclusive.
type DiscreteUniform struct{ Min, Max float64 }

// spread is the distribution of X + U, where U is uniform on [0, 1).
func (d DiscreteUniform) spread() Uniform { return Uniform{d.Min, d.Max + 1} }

// Support returns the range of values.
func (d DiscreteUniform) Support() Support { return Support{d.Min, d.Max, true} }

// LogPDF returns the logarithm of the mass.
func (d DiscreteUniform) LogPDF(k float64) float64 {
	if k != math.Floor(k) || k > d.Max {
		return math.Inf(-1)
	}
	return d.spread().LogPDF(k)
}

// LogCDF returns ln P(X <= k).
func (d DiscreteUniform) LogCDF(k float64) float64 { return d.spread().LogCDF(math.Floor(k) + 1) }

// LogSurvival returns ln P(X > k).
func (d DiscreteUniform) LogSurvival(k float64) float64 {
	return d.spread().LogSurvival(math.Floor(k) + 1)
}

// Moments returns the mean, variance and shape.
func (d DiscreteUniform) Moments() Moments { return momentsOf(d) }

// Rand draws a value.
func (d DiscreteUniform) Rand(r *rand.Rand) float64 {
	return d.Min + float64(r.Uint64N(uint64(d.Max-d.Min)+1))
}

func (d DiscreteUniform) mode() float64 { return math.Floor(d.cumulant(1)) }

func (d DiscreteUniform) cumulant(n int) float64 {
	return d.spread().cumulant(n) - Uniform{0, 1}.cumulant(n)
}

func (d DiscreteUniform) characteristic(t float64) complex128 {
	t = math.Remainder(t, 2*math.Pi)
	return d.spread().characteristic(t) / Uniform{0, 1}.characteristic(t)
}

// logShare returns ln(part / (part + rest)), where a negative length counts as none.
func logShare(part, rest float64) float64 {
	switch {
	case part <= 0:
		return math.Inf(-1)
	case rest <= 0:
		return 0
	case part > rest:
		return -math.Log1p(rest / part)
	}
	return math.Log(part / (part + rest))
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(x) / x
}
