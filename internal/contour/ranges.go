package contour

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
)

// Ranges returns, in order, the stretches of x over which the curve through the points (x[i], y[i]) is at least level.
// Each ends between two points that lie on either side of the level, or at the first or last point.
// The points may be in any order, but must differ in x. Their values are read as New reads them.
func Ranges(x, y []float64, level float64) (ranges [][2]float64) {
	var known []Point
	for i := range x {
		if finite.Is(x[i]) && !math.IsNaN(y[i]) {
			known = append(known, Point{x[i], y[i]})
		}
	}
	slices.SortFunc(known, func(a, b Point) int { return cmp.Compare(a[0], b[0]) })
	log := logSpaced(x)
	points, values, neighbours := make([]Point, len(known)), make([]float64, len(known)), make([][]int32, len(known))
	for i, p := range known {
		points[i][0], values[i] = p[0], p[1]
		if log {
			points[i][0] = math.Log(p[0])
		}
		if i > 0 {
			neighbours[i-1], neighbours[i] = append(neighbours[i-1], int32(i)), []int32{int32(i - 1)}
		}
	}
	f := newField(points, values, neighbours, [2]int{len(known), 1})
	// end returns where a range that holds the point inside ends, on the way to the next one.
	end := func(inside, next int) float64 {
		if next < 0 || next == len(known) {
			return known[inside][0]
		}
		t := f.crossing(int32(inside), int32(next), level)
		if log {
			return known[inside][0] * math.Pow(known[next][0]/known[inside][0], t)
		}
		return along(known[inside], known[next], t)[0]
	}
	for first := 0; first < len(values); first++ {
		if values[first] >= level {
			last := first
			for last+1 < len(values) && values[last+1] >= level {
				last++
			}
			ranges = append(ranges, [2]float64{end(first, first-1), end(last, last+1)})
			first = last
		}
	}
	return ranges
}

// crossing returns the fraction of the way from a to b at which Hermite's cubic falls below level, by bisection.
func (f *field) crossing(a, b int32, level float64) (t float64) {
	const precision = 0x1p-53
	if math.IsInf(f.values[a], 1) {
		return 1
	}
	rise := f.values[b] - f.values[a]
	atA, atB := f.trustedBulge(a, b), f.trustedBulge(b, a)
	for step := 0.5; step >= precision; step /= 2 {
		u := t + step
		if f.values[a]+u*(rise+(1-u)*((1-u)*atA+u*atB)) >= level { // never, if b is minus infinity
			t = u
		}
	}
	return t
}
