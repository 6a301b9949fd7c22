package profile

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
