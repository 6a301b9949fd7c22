package profile

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/model"
)

// The other minima in the coefficients of formulas are joint ones, such as c -> -c in all at once, which no move
// of one parameter finds. So fits start from all over the surface on which the yields keep their size.

// The reach of a search is the distance, in standard deviations of a parameter that is held, within which no other valley is expected to
// become the lowest. It is long if most starts lay well within one valley, and short if any other minimum was well above the lowest.
const longReach, shortReach, wellAbove = 2, 0.5, 3

// A search is the workspace of searchCoefficients.
type search struct {
	free    []int     // among the Coefficients
	heights []float64 // of the minima found
	reach   float64   // of the last search
	alone   bool      // every start of it came back to where it began
	start   []float64
	pcg     rand.PCG
	rng     *rand.Rand
	sphere
}

// A sphere holds coordinates of the free coefficients in which the ellipsoids of a likelihood.Quadric are round.
type sphere struct {
	centre               []float64
	radius               float64
	factor               kernel.Cholesky // of the Quadric's curvature
	visited              []float64       // unit vectors, one after another: towards the lowest minima and the starts
	direction, candidate []float64
}

// searchCoefficients moves x, where the last fit ended, to the lowest minimum that it finds. The number of starts
// grows with the effort, the free coefficients, the share of starts outside a known valley's parabola, and the minima that turn up.
// It is set to miss about one fit in a thousand.
func (f *Fit) searchCoefficients(x []float64, value float64, effort int) float64 {
	const mostStarts, startsIfBent, startsPerMinimum = 80, 1.5, 3
	s := &f.search
	s.reach, s.alone = longReach, false
	if f.vouched == longReach || value < rough || !f.beginSearch(x, value) { // no fit beats a perfect one
		return value
	}
	s.alone = f.Objective.Quadric != nil
	same, breadth := max(1e-3, 10*f.Options.Tolerance), math.Sqrt(float64(len(s.free)-1))
	reflections := 1
	if f.Objective.Quadric == nil {
		reflections += len(s.free)
	}
	starts, attracted := 0, 0
	for sinceLowest := 0; starts < effort*mostStarts; starts, sinceLowest = starts+1, sinceLowest+1 {
		bent := float64(starts-attracted) / float64(max(starts, 1))
		wanted := 1 + breadth*(1+startsIfBent*bent+startsPerMinimum*float64(len(s.heights)-1))
		if sinceLowest >= reflections && float64(starts-reflections+1) >= float64(effort)*wanted {
			break
		}
		s.start = append(s.start[:0], x...)
		if f.Objective.Quadric != nil {
			s.moveOnSphere(f.Objective.Coefficients, sinceLowest == 0)
		} else {
			f.changeSigns(sinceLowest)
		}
		if f.chart == nil && f.minimizer.Attracts(s.start) {
			attracted++
			continue
		}
		options := f.roughly()
		options.Near = true // or the first step may jump back over the ridge
		summary := f.descend(s.start, options)
		s.alone = s.alone && s.returned(f.Objective, x)
		if summary.Status == minimize.Converged && !slices.ContainsFunc(s.heights, func(h float64) bool { return math.Abs(h-summary.Least()) < same }) {
			s.heights = append(s.heights, summary.Least())
		}
		if lower, found := f.finishBelow(s.start, summary, value); found {
			f.adopt(x, s.start, mostMoved(x, s.start))
			value, sinceLowest = lower, -1
		} else {
			f.Options.Warm = false // the curvature may be another valley's
		}
	}
	switch {
	case value < s.heights[0] || floats.Count(func(height float64) bool { return height < value+wellAbove }, s.heights) > 1:
		s.reach = 0
	case len(s.heights) > 1 || 2*attracted <= starts:
		s.reach = shortReach
	}
	f.reach = min(f.reach, s.reach)
	return value
}

// returned reports whether a fit took the start back to x. Two minima of one height may be each other's mirror images.
func (s *search) returned(o *likelihood.Objective, x []float64) bool {
	const near = 0.01 // in the Quadric
	return !slices.ContainsFunc(s.free, func(k int) bool {
		move := s.start[o.Coefficients[k]] - x[o.Coefficients[k]]
		return !(o.Quadric.Curvatures[k][k]*move*move < near)
	})
}

// beginSearch reports whether the free coefficients call for one.
func (f *Fit) beginSearch(x []float64, value float64) bool {
	if f.Objective == nil {
		return false
	}
	s, q := &f.search, f.Objective.Quadric
	s.free = s.free[:0]
	for k, i := range f.Objective.Coefficients {
		if !f.Holds(i) && (q == nil || q.Curvatures[k][k] > 0) {
			s.free = append(s.free, k)
		}
	}
	if len(s.free) == 0 || len(s.free) == 1 && q == nil { // the ladder serves for one
		return false
	}
	if s.rng == nil {
		s.rng = rand.New(&s.pcg)
	}
	s.pcg.Seed(math.Float64bits(value), 0) // so that each fit has starts of its own, and always the same
	s.visited, s.heights = s.visited[:0], append(s.heights[:0], value)
	if q != nil {
		s.findCentre(q, f.Objective.Coefficients, x)
	}
	return true
}

// changeSigns suits any formula of couplings. The start takes the opposite sign in all coefficients,
// then in each alone, and from then on any values of about the same size.
func (f *Fit) changeSigns(turn int) {
	const leastSize = 0.3
	s := &f.search
	for place, k := range s.free {
		switch i := f.Objective.Coefficients[k]; {
		case turn > len(s.free):
			s.start[i] = s.rng.NormFloat64() * max(math.Hypot(s.start[i], f.Parameters[i].Init), leastSize)
		case turn == 0 || turn == place+1:
			s.start[i] = -s.start[i]
		}
	}
}

// findCentre finds where the Quadric is least, with the other coefficients as in x.
func (s *search) findCentre(q *likelihood.Quadric, coefficients []int, x []float64) {
	const ridge = 1e-3 // which keeps the centre near if some combination has no quadratic term
	if s.factor.N != len(s.free) {
		s.factor = kernel.NewCholesky(len(s.free))
	}
	s.candidate = s.candidate[:0]
	for _, i := range coefficients {
		s.candidate = append(s.candidate, x[i])
	}
	for _, k := range s.free {
		s.candidate[k] = 0
	}
	s.centre = s.centre[:0]
	for row, k := range s.free {
		for column, other := range s.free[:row+1] {
			s.factor.Row(row)[column] = q.Curvatures[k][other]
		}
		s.factor.Row(row)[row] *= 1 + ridge
		s.centre = append(s.centre, -q.Slopes[k]-kernel.Dot(q.Curvatures[k], s.candidate))
	}
	s.factor.Factor(ridge / 2)
	s.factor.Solve(s.centre)
}

// locate sets the direction to the coordinates of x, and the radius to their length.
func (s *search) locate(coefficients []int, x []float64) {
	s.direction = s.direction[:0]
	for row, k := range s.free {
		s.direction = append(s.direction, x[coefficients[k]]-s.centre[row])
	}
	s.factor.MultiplyUpper(s.direction)
	s.radius = floats.Norm(s.direction, 2)
}

// extentOfValleys returns how far from the best fit, in a direction of the parameter followed, another minimum may lie. That is where
// an ellipsoid ends which is well outside the best fit's, or far outside it if some free factor might scale the yields back.
func (f *Fit) extentOfValleys(direction float64) float64 {
	const sigmas, wellOutside, farOutside = 3, 1.5, 30 // the last two are factors on the radius
	o, s := f.Objective, &f.search
	if o == nil || o.Multimodal == nil {
		return 0
	}
	if !o.IsQuadratic() {
		return math.Inf(1)
	}
	if !f.beginSearch(f.Best.X, f.Best.Value) {
		return 0 // the yields are linear
	}
	row := slices.IndexFunc(s.free, func(k int) bool { return o.Coefficients[k] == f.along })
	if row < 0 {
		return math.Inf(1)
	}
	outside := wellOutside
	for i, p := range f.Parameters {
		if p.Constraint.Shape == model.Unconstrained && !f.Holds(i) && !slices.Contains(o.Coefficients, i) {
			outside = farOutside
		}
	}
	if f.alone && outside == wellOutside {
		return 0
	}
	s.locate(o.Coefficients, f.Best.X)
	clear(s.direction)
	s.direction[row] = 1
	s.factor.SolveLower(s.direction)
	return (s.centre[row]-f.Best.At)*direction + outside*math.Sqrt(s.radius*s.radius+2*sigmas)*floats.Norm(s.direction, 2)
}

// moveOnSphere takes the start from the lowest minimum to its antipode, or else far from all that was visited.
func (s *search) moveOnSphere(coefficients []int, antipode bool) {
	const sigmas = 2   // by which the start's Quadric is higher. That takes it off a saddle at the centre.
	const spread = 0.7 // of the logarithm of the radius, since a normalisation can make up for a change in the Quadric
	if antipode {
		s.locate(coefficients, s.start)
	}
	if antipode && s.radius > 0 {
		floats.Scale(1/s.radius, s.direction)
		s.visited = append(s.visited, s.direction...)
		floats.Scale(-1, s.direction)
	} else {
		s.drawDirection()
	}
	s.visited = append(s.visited, s.direction...)
	radius := math.Sqrt(s.radius*s.radius + 2*sigmas)
	if !antipode {
		radius *= math.Exp(spread * s.rng.NormFloat64() / math.Sqrt(float64(len(s.free))))
	}
	floats.Scale(radius, s.direction)
	s.factor.SolveUpper(s.direction)
	for row, k := range s.free {
		s.start[coefficients[k]] = s.centre[row] + s.direction[row]
	}
}

// drawDirection keeps, of a few random ones, the farthest from those visited.
func (s *search) drawDirection() {
	const candidates = 4
	least := math.Inf(1)
	for k := range candidates {
		s.candidate = s.candidate[:0]
		for range s.free {
			s.candidate = append(s.candidate, s.rng.NormFloat64())
		}
		floats.Scale(1/math.Sqrt(kernel.Dot(s.candidate, s.candidate)), s.candidate)
		nearness := -1.0
		for other := range slices.Chunk(s.visited, len(s.free)) {
			nearness = max(nearness, kernel.Dot(other, s.candidate))
		}
		if k == 0 || nearness < least {
			least, s.direction, s.candidate = nearness, s.candidate, s.direction
		}
	}
}
