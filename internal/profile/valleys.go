package profile

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/stream"
)

// Valleys returns the minima in the parameters of interest that lie within slack of the lowest, which is first.
// If fold is not nil, it maps a point to the one that stands for all its mirror images.
func (f *Fit) Valleys(slack float64, fold func(x []float64)) []Point {
	const (
		mostKept, jointPerParameter = 32, 16
		nearest, farthest           = 0.5, 0x1p20 // in units of a parameter's scale, as interference may cancel on any
	)
	var found []Point
	keep := func(p Point) {
		if fold != nil {
			fold(p.X)
		}
		p.At = p.X[f.along]
		if p.Value < f.Best.Value+slack && len(found) < mostKept && !slices.ContainsFunc(found, func(q Point) bool { return f.joined(p, q) }) {
			found = append(found, p)
		}
	}
	try := func(x []float64) {
		for i := range x {
			x[i] = min(max(x[i], f.Lower[i]), f.Upper[i])
		}
		if summary := f.descend(x, minimize.Options{Tolerance: rough}); summary.Status == minimize.Converged && f.ctx.Err() == nil {
			keep(Point{X: x, Value: summary.Value})
		}
	}
	keep(Point{X: slices.Clone(f.Best.X), Value: f.Best.Value})
	for _, mode := range f.peakModes(slack) {
		keep(mode.Point)
	}
	turning := f.turning()
	for _, i := range turning {
		scale := f.Width(f.Best.X, i, nil)
		for _, sign := range []float64{-1, 1} {
			for distance, inside := nearest, true; distance <= farthest && inside; distance *= float64(min(1+len(turning), 4)) {
				x := slices.Clone(f.Best.X)
				x[i] += sign * distance * scale
				inside = x[i] > f.Lower[i] && x[i] < f.Upper[i]
				try(x)
			}
		}
	}
	if s := &f.search; f.beginSearch(f.Best.X, f.Best.Value) {
		for n := range jointPerParameter * len(s.free) {
			s.start = append(s.start[:0], f.Best.X...)
			if f.Objective.Quadric != nil {
				s.moveOnSphere(f.Objective.Coefficients, n == 0)
			} else {
				f.changeSigns(n)
			}
			try(slices.Clone(s.start))
		}
	}
	for k := 0; k < len(found) && turning != nil; k++ { // Squares leave a minimum near each mirror image of another.
		opposite := slices.Clone(found[k].X)
		for _, i := range turning {
			x := slices.Clone(found[k].X)
			x[i], opposite[i] = -x[i], -x[i]
			try(x)
		}
		try(opposite)
	}
	slices.SortStableFunc(found, func(a, b Point) int { return cmp.Compare(a.Value, b.Value) })
	return found
}

// turning lists the free parameters of interest that a formula takes.
func (f *Fit) turning() (parameters []int) {
	for _, poi := range f.Objective.POIs {
		if !f.Holds(poi.Parameter) && slices.Contains(f.Objective.Multimodal, poi.Parameter) {
			parameters = append(parameters, poi.Parameter)
		}
	}
	return parameters
}

// joined reports whether no ridge lies between two minima.
func (f *Fit) joined(a, b Point) bool {
	const share, slight = 0.382, 0.01 // off the middle, where a third minimum may lie; and in ln L
	between := slices.Clone(a.X)
	for i := range between {
		between[i] += share * (b.X[i] - a.X[i])
	}
	return f.Value(between) < max(a.Value, b.Value)+slight
}

// Width returns, to a factor of two, how far a parameter alone must move from x to change ln L by a half, with any penalty
// added. Unlike the Fisher matrix, it holds where a square has no slope. It is 1 for a parameter without effect or bounds.
func (f *Fit) Width(x []float64, parameter int, penalty func(float64) float64) float64 {
	const narrowest, widest = 0x1p-50, 0x1p50
	moved := slices.Clone(x)
	at := func(offset float64) float64 {
		moved[parameter] = min(max(x[parameter]+offset, f.Lower[parameter]), f.Upper[parameter])
		if penalty == nil {
			return f.Value(moved)
		}
		return f.Value(moved) + penalty(moved[parameter])
	}
	centre := at(0)
	changes := func(width float64) bool {
		return width > f.Upper[parameter]-f.Lower[parameter] || !(max(math.Abs(at(width)-centre), math.Abs(at(-width)-centre)) < 0.5)
	}
	width := 1.0
	for !changes(width) {
		if width *= 2; width > widest {
			return 1
		}
	}
	for width > narrowest && changes(width/2) {
		width /= 2
	}
	return width
}

// Even lists the parameters of interest whose sign has no effect on the likelihood, and whose range has both signs.
func (f *Fit) Even() (parameters []int) {
	const rounding = 1e-10
	turning, x, rng := f.turning(), slices.Clone(f.Best.X), stream.New(0)
	for _, i := range turning { // so that no term vanishes by chance
		x[i] += f.Width(f.Best.X, i, nil) * (1 + rng.Float64()) / 4
	}
	value := f.Value(x)
	for _, i := range turning {
		x[i] = -x[i]
		if f.Lower[i] < 0 && f.Upper[i] > 0 && math.Abs(f.Value(x)-value) < rounding*(1+math.Abs(value)) {
			parameters = append(parameters, i)
		}
		x[i] = -x[i]
	}
	return parameters
}
