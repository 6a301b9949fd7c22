// Package dist holds probability distributions, ways to combine them, and finite probability.
//
// A [Distribution] has a few methods; the functions of this package derive the rest. Tails are
// computed directly and as logarithms, so they keep their relative precision however small they are.
//
// The struct types do not check their parameters. [Parse] and [Family.New] do.
package dist

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// A Distribution is the law of one random variable, discrete or continuous.
type Distribution interface {
	Support() Support
	// LogPDF returns the logarithm of the density or, if the support is discrete, of the mass.
	LogPDF(x float64) float64
	// LogCDF returns ln P(X <= x).
	LogCDF(x float64) float64
	// LogSurvival returns ln P(X > x).
	LogSurvival(x float64) float64
	Moments() Moments
	Rand(r *rand.Rand) float64
}

// Support is the range of values that a variable can take.
type Support struct {
	Min, Max float64
	Discrete bool
}

// Moments summarises a distribution. A moment that diverges is +Inf, and one that is undefined is NaN.
type Moments struct {
	Mean, Variance, Skewness, ExcessKurtosis float64
}

// PDF returns the density or the mass at x.
func PDF(d Distribution, x float64) float64 { return math.Exp(d.LogPDF(x)) }

// CDF returns P(X <= x).
func CDF(d Distribution, x float64) float64 { return math.Exp(d.LogCDF(x)) }

// Survival returns P(X > x).
func Survival(d Distribution, x float64) float64 { return math.Exp(d.LogSurvival(x)) }

// LogProbability returns ln P(from < X <= to), from whichever tail keeps its digits.
func LogProbability(d Distribution, from, to float64) float64 {
	if !(from < to) {
		return math.Inf(-1)
	}
	if above := d.LogSurvival(from); above < -math.Ln2 {
		return logSubtract(above, d.LogSurvival(to))
	}
	return logSubtract(d.LogCDF(to), d.LogCDF(from))
}

// Characteristic returns E[exp(itX)], or NaN if it has no closed form.
func Characteristic(d Distribution, t float64) complex128 {
	if c, ok := d.(interface{ characteristic(float64) complex128 }); ok {
		return c.characteristic(t)
	}
	return cmplx.NaN()
}

// Cumulant returns the cumulant of order n >= 1. It is NaN if it is undefined or, beyond the
// fourth, has no closed form.
func Cumulant(d Distribution, n int) float64 {
	if c, ok := d.(cumulative); ok && n >= 1 {
		return c.cumulant(n)
	}
	switch m := d.Moments(); {
	case n == 1:
		return m.Mean
	case n == 2 || n > 2 && m.Variance == 0:
		return m.Variance
	case n == 3:
		return m.Skewness * math.Pow(m.Variance, 1.5)
	case n == 4:
		return m.ExcessKurtosis * m.Variance * m.Variance
	}
	return math.NaN()
}

// cumulative is a distribution with all its cumulants in closed form.
type cumulative interface{ cumulant(n int) float64 }

func momentsOf(d cumulative) Moments {
	return standardise(d.cumulant(1), d.cumulant(2), d.cumulant(3), d.cumulant(4))
}

// standardise turns the first four cumulants into moments.
func standardise(k1, k2, k3, k4 float64) Moments {
	return Moments{k1, k2, k3 / k2 / math.Sqrt(k2), k4 / k2 / k2}
}

func realLine() Support { return Support{Min: math.Inf(-1), Max: math.Inf(1)} }

func halfLine(from float64) Support { return Support{Min: from, Max: math.Inf(1)} }
