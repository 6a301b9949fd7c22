package formula

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
)

// A spline is a natural cubic one, or straight lines if its curvatures are zero.
// As Combine's RooSpline1D, it has no value beyond its knots.
type spline struct{ x, y, curvature []float64 }

// addSpline adds spline(t, x1, y1, x2, y2, ...), or interpolate with the same arguments.
func (g *graph) addSpline(name string, operands []int) (int, error) {
	if len(operands) < 5 || len(operands)%2 == 0 {
		return 0, fmt.Errorf("%s has %d argument(s); write it as %[1]s(t, x1, y1, x2, y2, ...)", name, len(operands))
	}
	key := fmt.Sprint(name, operands[1:])
	if known := g.splines[key]; known != nil {
		return g.call(known, operands[0]), nil
	}
	s := spline{curvature: make([]float64, len(operands)/2)}
	for knot := range slices.Chunk(operands[1:], 2) {
		x, y := g.valueOf(knot[0]), g.valueOf(knot[1])
		if !finite.Is(x) || !finite.Is(y) || s.x != nil && x <= s.x[len(s.x)-1] {
			return 0, fmt.Errorf("knot %d of %s must be two numbers, and lie beyond the one before it", len(s.x)+1, name)
		}
		s.x, s.y = append(s.x, x), append(s.y, y)
	}
	if name == "spline" {
		s.bend()
	}
	if g.splines == nil {
		g.splines = map[string]*operation{}
	}
	g.splines[key] = &operation{name: name, arity: 1, function: s.at, knots: s.x}
	return g.call(g.splines[key], operands[0]), nil
}

// bend solves the tridiagonal system that makes the slope continuous (de Boor, A Practical Guide to Splines, chapter IV).
// gonum's NaturalCubic solves it as a dense one, in a time that grows as the cube of the knots.
func (s *spline) bend() {
	upper := make([]float64, len(s.x))
	for i := 1; i < len(s.x)-1; i++ {
		left, right := s.x[i]-s.x[i-1], s.x[i+1]-s.x[i]
		turn := (s.y[i+1]-s.y[i])/right - (s.y[i]-s.y[i-1])/left
		pivot := 2*(left+right) - left*upper[i-1]
		upper[i], s.curvature[i] = right/pivot, (6*turn-left*s.curvature[i-1])/pivot
	}
	for i := len(s.x) - 2; i > 0; i-- {
		s.curvature[i] -= upper[i] * s.curvature[i+1]
	}
}

func (s *spline) at(t, _ float64) (value, dx, dy float64) {
	if !(s.x[0] <= t && t <= s.x[len(s.x)-1]) {
		return math.NaN(), math.NaN(), 0
	}
	i, _ := slices.BinarySearch(s.x[1:], t)
	width := s.x[i+1] - s.x[i]
	a, b := (s.x[i+1]-t)/width, (t-s.x[i])/width
	left, right := s.curvature[i]*width/6, s.curvature[i+1]*width/6
	value = a*s.y[i] + b*s.y[i+1] + (a*(a*a-1)*left+b*(b*b-1)*right)*width
	return value, (s.y[i+1]-s.y[i])/width - (3*a*a-1)*left + (3*b*b-1)*right, 0
}
