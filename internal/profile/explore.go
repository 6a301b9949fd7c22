package profile

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/minimize"
)

// Explore looks for minima between the known points of the profile, and returns TwiceDeltaNLL at all points from low to high.
func (f *Fit) Explore(low, high float64) []Tangent {
	// A second minimum may lie far nearer to the first than the points do to each other.
	for _, direction := range []float64{-1, 1} {
		for distance := 2 * f.Sigma(); ; distance *= 2 {
			at := f.Best.At + direction*distance
			if !slices.ContainsFunc(f.points, func(p Point) bool { return (p.At-at)*direction > 0 }) ||
				slices.ContainsFunc(f.points, func(p Point) bool { return (p.At-at)*direction < 0 && (p.At-at)*direction > -distance/4 }) {
				break
			}
			_, _ = f.At(at) // a value that is impossible has no minimum
		}
	}
	known := f.Tangents()
	for k := 1; k < len(known); k++ {
		const deepestSplit = 6
		f.exploreBetween(known[k-1], known[k], deepestSplit)
	}
	return slices.DeleteFunc(f.Tangents(), func(t Tangent) bool { return t.At < low || t.At > high })
}

// exploreBetween fits at a minimum that the slopes bracket. It splits a stretch where they say
// that the square root of the profile may turn (Fritsch and Carlson, SIAM J. Numer. Anal. 17 (1980) 238).
func (f *Fit) exploreBetween(a, b Tangent, splits int) {
	const atMinimum = 1e-6
	if min(a.Value, b.Value) < atMinimum {
		return
	}
	if a.Slope < 0 && b.Slope > 0 {
		f.turningPoint(a, b)
		return
	}
	rootA, rootB := math.Sqrt(a.Value), math.Sqrt(b.Value)
	secant := (rootB - rootA) / (b.At - a.At)
	alpha, beta := a.Slope/(2*rootA*secant), b.Slope/(2*rootB*secant)
	if splits == 0 || alpha > 0 && beta > 0 && math.Hypot(alpha, beta) < 3 {
		return
	}
	if middle, err := f.TwiceDeltaNLL((a.At + b.At) / 2); err == nil {
		f.exploreBetween(a, middle, splits-1)
		f.exploreBetween(middle, b, splits-1)
	}
}

// turningPoint fits where the slope is zero, between two points at which it has opposite signs.
func (f *Fit) turningPoint(a, b Tangent) {
	const precision = 1e-6
	_, _ = minimize.Root(func(at float64) float64 {
		t, err := f.TwiceDeltaNLL(at)
		if err != nil {
			return math.NaN()
		}
		return t.Slope
	}, a.At, b.At, precision*(b.At-a.At))
}
