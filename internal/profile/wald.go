package profile

import "math"

// In Wald's approximation the profile is a parabola, and -2 delta ln L is the square of the pull y of a tested value from
// the unbounded best fit. If a bound holds the fit, at a pull of reach, it goes on as 2 reach y - reach^2
// (Cowan, Cranmer, Gross and Vitells, Eur. Phys. J. C 71 (2011) 1554, equation 62).

// Pull returns y for a value of -2 delta ln L, where the best fit is below the tested value.
func Pull(statistic, reach float64) float64 {
	if statistic > reach*reach {
		return (statistic + reach*reach) / (2 * reach)
	}
	return math.Sqrt(max(statistic, 0))
}

// Statistic undoes Pull. A negative pull is that of a best fit above the tested value.
func Statistic(pull, reach float64) float64 {
	if pull > reach {
		return reach * (2*pull - reach)
	}
	return pull * pull
}

// RuledOut is a -2 delta ln L past which an impossible value, such as one that makes a yield negative, counts as infinitely unlikely.
const RuledOut = 50
