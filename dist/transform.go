package dist

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// A Map is a function that strictly rises, or strictly falls, over the support of a distribution.
type Map struct {
	Forward, Inverse func(float64) float64
	// Slope is the derivative of Forward.
	Slope func(float64) float64
}

// Transform returns the distribution of m.Forward(X).
func Transform(d Distribution, m Map) Distribution { return transform(d, m) }

func transform(d Distribution, m Map) transformed {
	s := d.Support()
	from, to := m.Forward(s.Min), m.Forward(s.Max)
	return transformed{d, m, Support{min(from, to), max(from, to), s.Discrete}, from > to}
}

type transformed struct {
	base    Distribution
	mapping Map
	support Support
	falling bool
}

// preimage inverts the map, and undoes the rounding that moves a discrete variable off its values.
func (d transformed) preimage(y float64) float64 {
	x := d.mapping.Inverse(y)
	if whole := math.Round(x); d.support.Discrete && math.Abs(x-whole) < 1e-12*(1+math.Abs(x)) {
		return whole
	}
	return x
}

func (d transformed) Support() Support { return d.support }

func (d transformed) LogPDF(y float64) float64 {
	if y < d.support.Min || y > d.support.Max {
		return math.Inf(-1)
	}
	x := d.preimage(y)
	density := d.base.LogPDF(x)
	if d.support.Discrete || math.IsInf(density, -1) {
		return density
	}
	return density - math.Log(math.Abs(d.mapping.Slope(x)))
}

func (d transformed) LogCDF(y float64) float64      { return d.logTail(y, false) }
func (d transformed) LogSurvival(y float64) float64 { return d.logTail(y, true) }

func (d transformed) logTail(y float64, upper bool) float64 {
	switch {
	case y < d.support.Min && upper, y >= d.support.Max && !upper:
		return 0
	case y < d.support.Min, y >= d.support.Max:
		return math.Inf(-1)
	case d.falling:
		return logTail(d.base, justBelow(d.base, d.preimage(y)), !upper)
	}
	return logTail(d.base, d.preimage(y), upper)
}

// justBelow returns a point at which the CDF is P(X < x).
func justBelow(d Distribution, x float64) float64 {
	if !d.Support().Discrete || math.IsInf(x, 0) {
		return x
	}
	return x - 1e-11*(1+math.Abs(x))
}

func (d transformed) Moments() Moments { return expectedMoments(d) }

func (d transformed) Rand(r *rand.Rand) float64 { return d.mapping.Forward(d.base.Rand(r)) }

func (d transformed) quantile(p float64, upper bool) float64 {
	if d.falling && d.support.Discrete { // a step that reaches p exactly belongs to the other side
		p *= 1 + 1e-11*side(upper)
	}
	return d.mapping.Forward(quantile(d.base, p, upper != d.falling))
}

func (d transformed) expect(g func(float64) float64) float64 {
	return Expect(d.base, func(x float64) float64 { return g(d.mapping.Forward(x)) })
}

// Linear returns the distribution of scale X + shift. The scale must not be zero.
func Linear(d Distribution, scale, shift float64) Distribution {
	return linear{transform(d, Map{
		Forward: func(x float64) float64 { return scale*x + shift },
		Inverse: func(y float64) float64 { return (y - shift) / scale },
		Slope:   func(float64) float64 { return scale },
	}), scale, shift}
}

type linear struct {
	transformed
	scale, shift float64
}

func (d linear) Moments() Moments {
	m := d.base.Moments()
	return Moments{d.scale*m.Mean + d.shift, d.scale * d.scale * m.Variance, side(d.scale > 0) * m.Skewness, m.ExcessKurtosis}
}

func (d linear) mode() float64 { return d.scale*Mode(d.base) + d.shift }

func (d linear) cumulant(n int) float64 {
	if n == 1 {
		return d.Moments().Mean
	}
	return math.Pow(d.scale, float64(n)) * Cumulant(d.base, n)
}

func (d linear) characteristic(t float64) complex128 {
	return cmplx.Rect(1, d.shift*t) * Characteristic(d.base, d.scale*t)
}
