package bayes

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
)

// An axis gives a parameter x a coordinate y in which peaks of any width and tails of any length are easy to follow.
// Its zero value is y = ln x. Otherwise y is asinh((x - centre)/width) about the nearest of some centres: linear there, and logarithmic far off.
type axis struct {
	width float64
	// centres are in order, and offsets are their y.
	centres, offsets []float64
}

func axisAbout(width float64, centres ...float64) axis {
	a := axis{width: width, centres: slices.Sorted(slices.Values(centres))}
	a.centres = slices.CompactFunc(a.centres, func(b, c float64) bool { return math.Abs(b-c) < width/100 })
	a.offsets = make([]float64, len(a.centres))
	for k := 1; k < len(a.centres); k++ {
		a.offsets[k] = a.offsets[k-1] + 2*math.Asinh((a.centres[k]-a.centres[k-1])/(2*width))
	}
	return a
}

func (a axis) signed() bool { return a.centres != nil }

func (a axis) y(x float64) float64 {
	if !a.signed() {
		return math.Log(x)
	}
	k := nearest(a.centres, x)
	return a.offsets[k] + math.Asinh((x-a.centres[k])/a.width)
}

func (a axis) x(y float64) float64 {
	if !a.signed() {
		return math.Exp(y)
	}
	k := nearest(a.offsets, y)
	return a.centres[k] + a.width*math.Sinh(y-a.offsets[k])
}

// logSlope returns ln(dx/dy).
func (a axis) logSlope(y float64) float64 {
	if !a.signed() {
		return y
	}
	return math.Log(a.width * math.Cosh(y-a.offsets[nearest(a.offsets, y)]))
}

// logDensity returns that of x, given the distribution of y. It stays level beyond that's ends.
func (a axis) logDensity(law dist.Distribution) func(float64) float64 {
	const inside = 1e-12 // against rounding at the ends
	return func(x float64) float64 {
		y := min(max(a.y(x), law.Support().Min+inside), law.Support().Max-inside)
		return law.LogPDF(y) - a.logSlope(y)
	}
}

// nearest returns the index of the sorted value that is nearest to x.
func nearest(sorted []float64, x float64) (k int) {
	for k+1 < len(sorted) && x > (sorted[k]+sorted[k+1])/2 {
		k++
	}
	return k
}
