package profile

import "sort"

// A Tangent is a function's value and slope at one place.
type Tangent struct {
	At, Value, Slope float64
}

// Hermite evaluates the cubic that has two tangents.
func Hermite(a, b Tangent, at float64) float64 {
	width := b.At - a.At
	if width == 0 {
		return a.Value
	}
	t := (at - a.At) / width
	gain := b.Value - a.Value
	return a.Value + t*(gain+(1-t)*((1-t)*(a.Slope*width-gain)-t*(b.Slope*width-gain)))
}

// Spline evaluates the Hermite cubics through tangents in rising order, and the last tangent beyond them.
func Spline(tangents []Tangent, at float64) float64 {
	for k, right := range tangents[1:] {
		if at <= right.At {
			return Hermite(tangents[k], right, at)
		}
	}
	last := tangents[len(tangents)-1]
	return last.Value + last.Slope*(at-last.At)
}

// SplineAndSlope is Spline with its derivative. It takes the first tangent below them.
func SplineAndSlope(tangents []Tangent, at float64) (value, slope float64) {
	k := sort.Search(len(tangents), func(k int) bool { return tangents[k].At > at })
	a := tangents[max(k-1, 0)]
	if k == 0 || k == len(tangents) {
		return a.Value + a.Slope*(at-a.At), a.Slope
	}
	b := tangents[k]
	t, secant := (at-a.At)/(b.At-a.At), (b.Value-a.Value)/(b.At-a.At)
	return Hermite(a, b, at), 6*t*(1-t)*secant + (1-t)*(1-3*t)*a.Slope + t*(3*t-2)*b.Slope
}
