package dist

import "math"

// Quantile returns the smallest x with P(X <= x) >= p, or NaN if p is no probability.
func Quantile(d Distribution, p float64) float64 { return quantile(d, p, false) }

// UpperQuantile returns the smallest x with P(X > x) <= p. Unlike Quantile(d, 1-p), it holds for tiny p.
func UpperQuantile(d Distribution, p float64) float64 { return quantile(d, p, true) }

// Median returns the quantile at one half.
func Median(d Distribution) float64 { return Quantile(d, 0.5) }

// invertible is a distribution with its own way to a quantile of the lower or upper tail, 0 < p <= 1/2.
type invertible interface {
	quantile(p float64, upper bool) float64
}

// side returns 1 for the upper tail and -1 for the lower.
func side(upper bool) float64 {
	if upper {
		return 1
	}
	return -1
}

func quantile(d Distribution, p float64, upper bool) float64 {
	if p > 0.5 {
		p, upper = 1-p, !upper
	}
	switch own, ok := d.(invertible); {
	case !(p >= 0):
		return math.NaN()
	case p == 0 && upper:
		return d.Support().Max
	case p == 0:
		return d.Support().Min
	case ok:
		return own.quantile(p, upper)
	}
	return searchQuantile(d, p, upper, d.Support())
}

func logTail(d Distribution, x float64, upper bool) float64 {
	if upper {
		return d.LogSurvival(x)
	}
	return d.LogCDF(x)
}

// searchQuantile bisects a range that is known to hold the quantile.
func searchQuantile(d Distribution, p float64, upper bool, within Support) float64 {
	logP, slack := math.Log(p), 0.0
	if d.Support().Discrete {
		slack = 1e-14 * (1 - logP) // a step that reaches p exactly must count, despite rounding
	}
	x := firstWhere(within.Min, within.Max, func(x float64) bool { return side(upper)*logTail(d, x, upper) <= side(upper)*logP+slack })
	if x == -math.MaxFloat64 { // it lies beyond the finite numbers
		return math.Inf(-1)
	}
	return x
}

// firstWhere returns the smallest number in [from, to) for which a condition holds, or else to.
// It is a binary search among the floating-point numbers: 64 steps at any scale.
func firstWhere(from, to float64, holds func(float64) bool) float64 {
	const sign = 1 << 63
	rank := func(x float64) uint64 {
		if x < 0 {
			return sign - math.Float64bits(-x)
		}
		return sign | math.Float64bits(x)
	}
	number := func(rank uint64) float64 {
		if rank < sign {
			return -math.Float64frombits(sign - rank)
		}
		return math.Float64frombits(rank - sign)
	}
	low, high := rank(from), rank(to)
	for low < high {
		if middle := low + (high-low)/2; holds(number(middle)) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return number(low)
}
