package profile

import "math"

// Climb finds where a function that is negative at `from` reaches zero, on the way to bound. It takes
// Newton steps from guess, within what it has bracketed, to a millionth of the distance covered.
// If the function stays negative it returns the bound, which may be infinite.
func Climb(from, guess, bound float64, f func(x float64) (value, slope float64, err error)) (float64, error) {
	const (
		lastStep  = 3e-4 // the error after a Newton step is about its square
		narrowest = 1e-6
		farthest  = 1e12
	)
	direction, room := math.Copysign(1, bound-from), math.Abs(bound-from)
	place := func(distance float64) float64 {
		if distance >= room {
			return bound
		}
		return from + direction*distance
	}
	first := min(math.Abs(guess-from), room)
	low, high := 0.0, math.Inf(1)
	for distance, steps := first, 0; distance > first/farthest; steps++ {
		if distance > first*farthest {
			return bound, nil
		}
		value, slope, err := f(place(distance))
		switch {
		case err != nil:
			return math.NaN(), err
		case value >= 0:
			high = distance
		case distance >= room:
			return bound, nil
		default:
			low = distance
		}
		next := distance - value/(direction*slope)
		switch newton := next >= low && next <= high && math.Abs(slope) < math.Inf(1) && steps < 25; {
		case newton && math.Abs(next-distance) < lastStep*distance && math.Abs(value) < 10*lastStep:
			return place(next), nil
		case high-low < narrowest*low:
			return place((low + high) / 2), nil
		case newton && next > low && next < high:
			distance = min(next, 10*distance)
		case math.IsInf(high, 1):
			distance *= 4
		default:
			distance = (low + high) / 2
		}
		distance = min(distance, room)
	}
	return from, nil
}
