package contour

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/wilks-hep/wilks/internal/finite"
)

// A hessian holds the second derivatives in xx, xy and yy.
type hessian [3]float64

// dot and norm are Frobenius's.
func (h hessian) dot(g hessian) float64 { return h[0]*g[0] + 2*h[1]*g[1] + h[2]*g[2] }
func (h hessian) norm() float64         { return math.Sqrt(h.dot(h)) }

// A field is a function's values at points that know their neighbours. Between two neighbours it is a blend of
// the straight line and the cubic with the gradients at both ends.
//
// A polynomial that is fitted across a step rings, and so overshoots. The step shows as curvature that changes
// abruptly from one point to the next, and there the field falls back on the line.
type field struct {
	points     []Point
	values     []float64
	neighbours [][]int32
	gradient   []Point
	curvature  []hessian
	trust      []float64 // the cubic's share at each point, from 0 to 1
}

// Larger tolerances suit smooth functions on coarser grids, but let small steps ring.
const (
	// curvatureTolerance is the change in slope between neighbours, as a fraction, that a mismatch in curvature may cause.
	curvatureTolerance = 0.9
	// bulgeTolerance is the change in slope along a side, likewise, that only one of its ends may ask for.
	bulgeTolerance = 0.06
	// growth is the factor by which a curvature of one sign may grow between neighbours, as it does towards a threshold.
	growth = 3
	// noTrust is the multiple of a tolerance at which only the line is left. It must be well below 2,
	// since the curvatures on the two sides of a step are equal and opposite.
	noTrust = 1.5
	// fewestRows is how many it takes to tell a parabola from a plateau between two steps.
	fewestRows = 5
)

// newField finds the gradients, and how far each can be trusted. The points have so many distinct x and distinct y.
// It takes over the lists of neighbours.
func newField(points []Point, values []float64, neighbours [][]int32, distinct [2]int) *field {
	n := len(points)
	f := &field{points, values, neighbours, make([]Point, n), make([]hessian, n), slices.Repeat([]float64{1}, n)}
	slopes := make([]float64, n)
	for i := range points { // an infinite value says nothing of the slope nearby
		if !finite.Is(values[i]) {
			f.trust[i] = 0
		}
		neighbours[i] = slices.DeleteFunc(neighbours[i], func(j int32) bool { return !finite.Is(values[i]) || !finite.Is(values[j]) })
	}
	for i := range points {
		slopes[i] = f.steadySlope(i)
		f.gradient[i], f.curvature[i] = f.fitQuadratic(i)
	}
	for i := range points {
		bulgeTrust := 1.0
		for _, j := range neighbours[i] {
			curvature, bulge := f.compare(int32(i), j, min(slopes[i], slopes[j]), distinct)
			f.trust[i], bulgeTrust = min(f.trust[i], curvature), min(bulgeTrust, bulge)
		}
		// A false bulge marks the rim of a plateau, so the neighbours' gradients may reach across the step too.
		for _, j := range neighbours[i] {
			f.trust[j] = min(f.trust[j], bulgeTrust)
		}
	}
	return f
}

// compare returns how well two neighbours agree, from 0 to 1, on the whole curvature and on the bulge of their side.
func (f *field) compare(i, j int32, slope float64, distinct [2]int) (onCurvature, onBulge float64) {
	side := minus(f.points[j], f.points[i])
	here, there := f.curvature[i], f.curvature[j]
	bulge, otherBulge := f.bulge(i, j), f.bulge(j, i)
	for axis, rows := range distinct {
		if rows < fewestRows && side[axis] != 0 { // the neighbour's fit rests on the same rows, and confirms nothing
			there[2*axis], otherBulge = 0, 0
		}
	}
	lesser, step := min(here.norm(), there.norm()), length(side)
	tolerance := lesser + curvatureTolerance*slope/step
	if shared := here.dot(there); shared > 0 {
		tolerance += growth * shared / max(here.norm(), there.norm())
	}
	onCurvature = agreement(hessian{here[0] - there[0], here[1] - there[1], here[2] - there[2]}.norm(), tolerance)

	tolerance = min(math.Abs(bulge), math.Abs(otherBulge))
	if bulge*otherBulge > 0 {
		tolerance += growth * tolerance
	}
	tolerance += math.Abs(f.values[j]-f.values[i]) + bulgeTolerance*step*(slope+lesser*step/2)
	return onCurvature, agreement(math.Abs(bulge-otherBulge), tolerance)
}

// agreement is 1 for a mismatch within the tolerance, and falls to 0 beyond it. NaN, from a failed fit, gives 0.
func agreement(mismatch, tolerance float64) float64 {
	const rounding = 1e-300 // so that an exact plateau agrees with itself
	if share := (noTrust - mismatch/(tolerance+rounding)) / (noTrust - 1); share > 0 {
		return min(share, 1)
	}
	return 0
}

// steadySlope returns a slope at point i that a step on one side does not raise. It is the median slope to
// a neighbour or, if that is more, the lesser of the steepest rise and the steepest fall.
func (f *field) steadySlope(i int) float64 {
	var rise, fall float64
	sizes := make([]float64, 1, maxSecondNeighbours) // a zero first, so that of two middle ones the lower is taken
	for _, n := range f.neighbours[i] {
		slope := (f.values[n] - f.values[i]) / length(minus(f.points[n], f.points[i]))
		rise, fall, sizes = max(rise, slope), max(fall, -slope), append(sizes, math.Abs(slope))
	}
	slices.Sort(sizes)
	return max(sizes[len(sizes)/2], min(rise, fall))
}

// maxSecondNeighbours bounds the work around a point that has very many neighbours, like the centre of a polar grid.
const maxSecondNeighbours = 12

// fitQuadratic fits a quadratic through point i to its neighbours and theirs by least squares, with residuals
// weighted by the inverse cube of the distance. It returns the derivatives at that point.
func (f *field) fitQuadratic(i int) (gradient Point, curvature hessian) {
	const (
		terms = 5
		// Slight penalties pick the flattest fit where the points cannot fix every term.
		curvaturePenalty, slopePenalty = 1e-6, 1e-30
		// A very close neighbour weighs no more than one at about the root of this, in mean steps.
		softening = 0.05
	)
	step := 0.0
	stencil := append(make([]int32, 0, 8*maxSecondNeighbours), f.neighbours[i]...)
	for _, n := range f.neighbours[i] {
		step += length(minus(f.points[n], f.points[i])) / float64(len(f.neighbours[i]))
		stencil = append(stencil, f.neighbours[n][:min(len(f.neighbours[n]), maxSecondNeighbours)]...)
	}
	slices.Sort(stencil)
	normal, moments := make([]float64, terms*terms), make([]float64, terms)
	for j, penalty := range [terms]float64{curvaturePenalty, curvaturePenalty, curvaturePenalty, slopePenalty, slopePenalty} {
		normal[j*terms+j] = penalty
	}
	for _, n := range slices.Compact(stencil) {
		d := minus(f.points[n], f.points[i])
		x, y := d[0]/step, d[1]/step
		r2 := x*x + y*y + softening
		weight := 1 / (r2 * r2 * r2)
		row := [terms]float64{x * x, x * y, y * y, x, y}
		for j := range terms {
			weighted := row[j] * weight
			moments[j] += weighted * (f.values[n] - f.values[i])
			for k := j; k < terms; k++ {
				normal[j*terms+k] += weighted * row[k]
			}
		}
	}
	factor, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: terms, Stride: terms, Data: normal})
	if !ok {
		return Point{}, hessian{math.NaN()}
	}
	c := moments
	lapack64.Potrs(factor, blas64.General{Rows: terms, Cols: 1, Stride: 1, Data: c})
	area := step * step
	return Point{c[3] / step, c[4] / step}, hessian{2 * c[0] / area, c[1] / area, 2 * c[2] / area}
}

// bulge returns how far the tangent at point i passes above point j. For a parabola it is the same both ways.
func (f *field) bulge(i, j int32) float64 {
	return f.values[i] + dot(f.gradient[i], minus(f.points[j], f.points[i])) - f.values[j]
}

// trustedBulge is the part of the bulge that the cubic between two neighbours uses. A step just beyond
// one end inflates only that end's bulge, so it may not be much more than the other's.
func (f *field) trustedBulge(i, j int32) float64 {
	trust := min(f.trust[i], f.trust[j])
	if trust == 0 { // the gradient may be NaN
		return 0
	}
	side := minus(f.points[j], f.points[i])
	most := growth*max(math.Abs(f.bulge(j, i)), f.curvature[j].norm()*dot(side, side)/2) + bulgeTolerance*math.Abs(f.values[j]-f.values[i])
	return trust * max(-most, min(f.bulge(i, j), most))
}
