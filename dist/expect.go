package dist

import (
	"math"

	"github.com/wilks-hep/wilks/internal/integrate"
)

// negligible is the probability beyond which a sum over a discrete variable stops.
const negligible = 1e-320

// Expect returns E[g(X)], by summation or quadrature. It is NaN if the integral does not converge.
// A discrete distribution defined outside this package must take whole values.
func Expect(d Distribution, g func(float64) float64) float64 {
	if own, ok := d.(interface {
		expect(func(float64) float64) float64
	}); ok {
		return own.expect(g)
	}
	if !d.Support().Discrete {
		return integrate.Over(weighted(d, g), landmarks(d)...)
	}
	term, first := weighted(d, g), Quantile(d, negligible)
	sum := 0.0
	for i := range int(UpperQuantile(d, negligible)-first) + 1 {
		sum += term(first + float64(i))
	}
	return sum
}

// weighted returns g times the density. It does not call g where the density is zero.
func weighted(d Distribution, g func(float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		if density := PDF(d, x); density != 0 {
			return density * g(x)
		}
		return 0
	}
}

// landmarks returns ascending points that span the support and show quadrature where the mass is.
func landmarks(d Distribution) []float64 {
	var points []float64
	for _, p := range []float64{0, 1e-4, 0.02, 0.25, 0.5, 0.75, 0.98, 1 - 1e-4, 1} {
		points = append(points, Quantile(d, p))
	}
	return points
}

// expectedMoments computes the moments of a distribution that has no closed form for them.
func expectedMoments(d Distribution) Moments {
	mean := Expect(d, func(x float64) float64 { return x })
	central := func(n float64) float64 { return Expect(d, func(x float64) float64 { return math.Pow(x-mean, n) }) }
	variance := central(2)
	return standardise(mean, variance, central(3), central(4)-3*variance*variance)
}
