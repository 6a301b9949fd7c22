package contour

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"
)

// A Crossing is where a curve passes through a level.
type Crossing struct {
	X      float64
	Rising bool // the curve is below the level just before X
}

// Crossings returns, in order, every place where the curve through the points (x[i], y[i]) passes between less than
// level and at least level. The curve is a monotone cubic, so it crosses only between two points that lie on either
// side. The points may be in any order, and are treated as New treats them; x and y must be of one length.
func Crossings(x, y []float64, level float64) []Crossing {
	log := logSpaced(x)
	x, y = distinct(x, capInfinities(y, level), log)
	if len(x) < 2 {
		return nil
	}
	var curve interp.FritschButland
	_ = curve.Fit(x, y) // always nil
	var crossings []Crossing
	for i := 1; i < len(x); i++ {
		rising := y[i] >= level
		if rising == (y[i-1] >= level) {
			continue
		}
		below, above := i-1, i
		if !rising {
			below, above = above, below
		}
		at := x[above]
		if y[above] > level {
			at = bisect(x[below], at, func(x float64) bool { return curve.Predict(x) >= level })
		}
		if log {
			at = math.Pow(10, at)
		}
		crossings = append(crossings, Crossing{at, rising})
	}
	return crossings
}

// bisect narrows the step from a place where a condition fails to one where it holds.
func bisect(fails, holds float64, condition func(float64) bool) float64 {
	for range 60 {
		if mid := (fails + holds) / 2; condition(mid) {
			holds = mid
		} else {
			fails = mid
		}
	}
	return holds
}

// distinct sorts the points, leaves out the missing ones and averages the repeated ones.
func distinct(x, y []float64, log bool) (xs, ys []float64) {
	var points []Point
	for i, v := range x {
		if log {
			v = math.Log10(v)
		}
		if finite(v) && !math.IsNaN(y[i]) {
			points = append(points, Point{v, y[i]})
		}
	}
	slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a[0], b[0]) })
	repeats := 0.0
	for i, p := range points {
		if i == 0 || p[0] != points[i-1][0] {
			xs, ys, repeats = append(xs, p[0]), append(ys, 0), 0
		}
		repeats++
		ys[len(ys)-1] += (p[1] - ys[len(ys)-1]) / repeats
	}
	return xs, ys
}
