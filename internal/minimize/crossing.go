package minimize

import (
	"cmp"
	"math"

	"github.com/wilks-hep/wilks/internal/finite"
)

// A Sloped function returns its value and its slope. The slope is NaN where it is not known.
type Sloped func(x float64) (value, slope float64, err error)

// Crossing finds where a function that is negative at from reaches zero, on the way to bound, to within
// a share of the distance covered. If the function stays negative it returns the bound, which may be infinite.
//
// It brackets the root by steps that grow from guess. Where slopes are known it takes Newton steps that stay within
// the bracket (Press et al., Numerical Recipes, 3rd ed., section 9.4), and otherwise it hands the bracket to Root.
func Crossing(f Sloped, from, guess, bound, share float64) (float64, error) {
	const (
		growth, fastestGrowth = 4, 10 // of the distance, without and with a Newton step
		widestSearch          = 1e12  // as a factor on the first step
		mostNewtonSteps       = 25    // past these, the slopes cannot be right
	)
	direction, room := math.Copysign(1, bound-from), math.Abs(bound-from)
	place := func(distance float64) float64 {
		if distance >= room {
			return bound
		}
		return from + direction*distance
	}
	lastStep := math.Sqrt(share) // the error after a Newton step is about its square
	first := min(math.Abs(guess-from), room)
	low, high := 0.0, math.Inf(1)
	var last sample
	for distance, steps := first, 0; distance > first/widestSearch; steps++ {
		if distance > first*widestSearch {
			return bound, nil
		}
		value, slope, err := f(place(distance))
		switch {
		case err != nil:
			return math.NaN(), err
		case !(value < 0) && math.IsNaN(slope):
			return rootOf(f, place(low), place(distance), share*distance)
		case !(value < 0):
			high = distance
		case distance >= room:
			return bound, nil
		default:
			low = distance
		}
		next := distance - value/(direction*slope)
		newton := next >= low && next <= high && finite.Is(slope) && steps < mostNewtonSteps
		here := sample{distance, value, direction * slope}
		bend, doubt := newtonError(last, here)
		last = here
		switch {
		case newton && math.Abs(next-distance) < lastStep*distance && math.Abs(value) < 10*lastStep:
			return place(next), nil
		case newton && math.Abs(next-distance) < 20*lastStep*distance && doubt < 3*share*distance && next+bend > low && next+bend < high:
			return place(next + bend), nil
		case high-low < share*low:
			return place((low + high) / 2), nil
		case newton && next > low && next < high:
			distance = min(next, fastestGrowth*distance)
		case math.IsInf(high, 1):
			distance *= growth
		default:
			distance = (low + high) / 2
		}
		distance = min(distance, room)
	}
	return from, nil
}

// newtonError returns what a Newton step from b lacks of the root, going by the cubic through the inverse
// function at a and b, and roughly what that cubic lacks in turn. Both are NaN or infinite if a has no slope.
func newtonError(a, b sample) (bend, doubt float64) {
	rise, run := a.value-b.value, a.length-b.length
	t := -b.value / rise
	second, third := run-rise/b.slope, rise/a.slope+rise/b.slope-2*run // divided differences, in units of the rise
	doubt = t * t * (math.Abs(second) + math.Abs(third)) * min(math.Abs(run/b.length), 1)
	return t * t * (second + (t-1)*third), doubt
}

// rootOf is Root for a function that may fail.
func rootOf(f Sloped, a, b, tolerance float64) (float64, error) {
	var failure error
	root, err := Root(func(x float64) (value float64) {
		if failure == nil {
			value, _, failure = f(x)
		}
		return value
	}, a, b, tolerance)
	if err = cmp.Or(failure, err); err != nil {
		return math.NaN(), err
	}
	return root, nil
}

// Edge returns the last value on the way from a start to a bound at which a condition holds.
func Edge(holds func(float64) bool, from, bound float64) float64 {
	const firstStep, share = 1e-3, 1e-15
	last := from
	guess := from + math.Copysign(firstStep*max(math.Abs(from), 1), bound-from)
	end, _ := Crossing(func(x float64) (value, slope float64, err error) {
		if !holds(x) {
			return 1, math.NaN(), nil
		}
		last = x
		return -1, math.NaN(), nil
	}, from, guess, bound, share)
	if end == bound {
		return bound
	}
	return last
}
