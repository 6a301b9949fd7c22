package profile

// A Knot is a function's value and slope at one place.
type Knot struct {
	At, Value, Slope float64
}

// Hermite evaluates the cubic through two knots.
func Hermite(a, b Knot, at float64) float64 {
	width := b.At - a.At
	if width == 0 {
		return a.Value
	}
	t := (at - a.At) / width
	rise := b.Value - a.Value
	return a.Value + t*(rise+(1-t)*((1-t)*(a.Slope*width-rise)-t*(b.Slope*width-rise)))
}

// Spline evaluates the Hermite cubics through knots in rising order, and their last tangent beyond them.
func Spline(knots []Knot, at float64) float64 {
	for k, right := range knots[1:] {
		if at <= right.At {
			return Hermite(knots[k], right, at)
		}
	}
	last := knots[len(knots)-1]
	return last.Value + last.Slope*(at-last.At)
}
