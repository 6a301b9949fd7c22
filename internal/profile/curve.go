package profile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/minimize"
)

// At returns the point of the profile at a value of the parameter that the Fit follows.
// The Fit keeps it, and starts each later one from its neighbours.
func (f *Fit) At(at float64) (Point, error) {
	if at == f.Best.At {
		return f.Best, nil
	}
	i, found := f.find(at)
	if found {
		return f.points[i], nil
	}
	x := f.startAt(at)
	lower, upper := f.Lower[f.along], f.Upper[f.along]
	f.Hold(f.along, at)
	value, err := f.solve(x, !f.Options.Quick)
	if err == nil && f.deceptive {
		value = f.multistart(x, value)
	}
	f.Lower[f.along], f.Upper[f.along] = lower, upper
	if err != nil {
		return Point{}, fmt.Errorf("the fit with %s = %g %w", f.Parameters[f.along].Name, at, err)
	}
	point := Point{x, value, at, f.slopes[f.along]}
	f.points = slices.Insert(f.points, i, point)
	switch {
	case at < lower || at > upper:
	case value < f.Best.Value-f.clearlyLower():
		err = f.Minimize(x)
	case f.switching() && point.Slope*(at-f.Best.At) < 0 && !f.Objective.SameChoices(x, f.Best.X):
		f.release(point) // into a valley that may be lower
	}
	return point, err
}

// find returns the place of a value among the known points.
func (f *Fit) find(at float64) (place int, found bool) {
	return slices.BinarySearchFunc(f.points, at, func(p Point, at float64) int { return cmp.Compare(p.At, at) })
}

// Points returns the points of the profile that are known, in order.
func (f *Fit) Points() []Point { return f.points }

// Tangents returns TwiceDeltaNLL at those and at the best fit. Of points that all but coincide it keeps one.
func (f *Fit) Tangents() (tangents []Tangent) {
	const closest = 1e-7 // as a share of their range
	points := f.ordered()
	for _, p := range points {
		t, last := Tangent{p.At, max(2*(p.Value-f.Best.Value), 0), 2 * p.Slope}, len(tangents)-1
		if last < 0 || t.At-tangents[last].At > closest*(points[len(points)-1].At-points[0].At) {
			tangents = append(tangents, t)
		}
	}
	return tangents
}

// ordered returns the known points with the best fit among them.
func (f *Fit) ordered() []Point {
	points := append(slices.Clone(f.points), f.Best)
	slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.At, b.At) })
	return points
}

// startAt returns the nearest fit, moved along the line through the next nearest if that is more likely.
func (f *Fit) startAt(at float64) []float64 {
	const farthestExtrapolation = 100 // in units of the distance between the two
	nearest, next := f.Best, Point{At: math.Inf(1)}
	for _, p := range f.points {
		switch distance := math.Abs(p.At - at); {
		case distance < math.Abs(nearest.At-at):
			nearest, next = p, nearest
		case distance < math.Abs(next.At-at):
			next = p
		}
	}
	x := f.copyOf(nearest.X)
	x[f.along] = at
	if next.X == nil || next.At == nearest.At || f.hasEnvelopes() && !f.Objective.SameChoices(next.X, nearest.X) {
		return x
	}
	share := (at - nearest.At) / (next.At - nearest.At)
	f.trial = append(f.trial[:0], x...)
	line := f.trial
	for i, near := range nearest.X {
		if !f.hasEnvelopes() || f.Objective.Adjusts(i, x) { // rough fits left the others
			line[i] = min(max(near+share*(next.X[i]-near), f.Lower[i]), f.Upper[i])
		}
	}
	line[f.along] = at
	sure := 1.0
	switch {
	case f.chart != nil:
		sure = 0 // the line may cross an edge
	case f.Options.Quick:
		sure = 3 // to spare the evaluations of a toy, which is tried again if that was too far
	}
	if math.Abs(share) < sure || math.Abs(share) < farthestExtrapolation && f.Value(line) < f.Value(x) {
		copy(x, line)
	}
	return x
}

// TwiceDeltaNLL returns -2 ln of the profile likelihood ratio at a value of the parameter, and its slope.
func (f *Fit) TwiceDeltaNLL(at float64) (Tangent, error) {
	p, err := f.At(at)
	return Tangent{at, max(2*(p.Value-f.Best.Value), 0), 2 * p.Slope}, err
}

// Approach is TwiceDeltaNLL for a value that may be impossible, such as one that makes a yield negative. If the fit there
// fails, it walks out from the best fit in steps that halve the distance, and returns +Inf once the profile passes enough.
func (f *Fit) Approach(at, enough float64) (Tangent, error) {
	const mostFits = 100 // enough for one event in a bin whose yield is running out to pass RuledOut
	if level, found := f.plateau(at); found {
		return Tangent{at, level, 0}, nil
	}
	t, err := f.TwiceDeltaNLL(at)
	good, bad := f.Best.At, at
	for next, fits := (good+bad)/2, 0; err != nil && f.ctx.Err() == nil && fits < mostFits; fits++ {
		switch nearer, failed := f.TwiceDeltaNLL(next); {
		case failed != nil:
			bad, next = next, (good+next)/2
		case next == at:
			return nearer, nil
		case nearer.Value >= enough:
			return Tangent{at, math.Inf(1), 0}, nil
		case next == bad:
			good, bad, next = next, at, at
		default:
			good, next = next, bad // which may succeed from this nearer start
		}
	}
	return t, err
}

// walkTo is At by way of Approach. A long step along a narrow valley starts where a yield is negative, unless shorter ones show the way.
func (f *Fit) walkTo(at, enough float64) (Point, error) {
	_, _ = f.Approach(at, enough) // At reports its failure
	return f.At(at)
}

// plateau returns the level at which the profile stays if a formula, near its pole, makes up for any
// value of the parameter. It answers only for one so remote that the yields would cancel beyond their digits.
func (f *Fit) plateau(at float64) (level float64, found bool) {
	const remote = 1e4 // in units of Sigma
	if _, known := f.find(at); known || f.Objective == nil || f.Objective.Multimodal == nil || f.Objective.IsQuadratic() {
		return 0, false
	}
	offset := math.Copysign(remote*f.Sigma(), at-f.Best.At)
	if math.Abs(at-f.Best.At) <= math.Abs(offset) {
		return 0, false
	}
	const flat = 1e-3 // in ln L
	nearer, _ := f.At(f.Best.At + offset/2)
	p, err := f.At(f.Best.At + offset)
	return 2 * (p.Value - f.Best.Value), err == nil && math.Abs(p.Value-nearer.Value) < flat
}

// Precision is the share of its distance from the best fit to which a crossing is found.
const Precision = 1e-7

// Crossing returns where the square root of TwiceDeltaNLL reaches a number of sigmas, on the side of the
// best fit where guess lies. If that is not before the parameter's bound, it returns the bound.
func (f *Fit) Crossing(sigmas, guess float64) (at float64, err error) {
	offset, bound := f.refine(sigmas, guess-f.Best.At), f.Upper[f.along]
	if offset < 0 {
		bound = f.Lower[f.along]
	}
	excess := func(at float64) (value, slope float64, err error) {
		t, err := f.Approach(at, sigmas*sigmas)
		root := math.Sqrt(t.Value)
		return root - sigmas, cmp.Or(t.Slope, 1e-300) / (2 * root), err
	}
	err = f.Settle(func() (err error) {
		at, err = minimize.Crossing(excess, f.Best.At, f.Best.At+offset, bound, Precision)
		return err
	})
	return at, err
}

// refine improves a guess at a crossing's offset from the best fit. As a function of the square root of the profile,
// the offset is nearly linear: the cubic through the nearest known point, and one well inside it, gives its bend.
func (f *Fit) refine(sigmas, offset float64) float64 {
	const apart, trusted = 0.8, 1.5 // as factors on the square root, and on the guess
	var inverse []Tangent
	for _, t := range f.Tangents() {
		if root := math.Sqrt(t.Value); (t.At-f.Best.At)*offset > 0 && t.Slope*offset > 0 {
			inverse = append(inverse, Tangent{root, t.At - f.Best.At, 2 * root / t.Slope})
		}
	}
	slices.SortFunc(inverse, func(a, b Tangent) int { return cmp.Compare(math.Abs(a.At-sigmas), math.Abs(b.At-sigmas)) })
	if len(inverse) == 0 {
		return offset
	}
	nearest := inverse[0]
	better := Spline(inverse[:1], sigmas)
	if k := slices.IndexFunc(inverse, func(t Tangent) bool { return t.At < apart*nearest.At }); k > 0 {
		better = Hermite(inverse[k], nearest, sigmas)
	}
	if ratio := better / offset; ratio > 1/trusted && ratio < trusted {
		return better
	}
	return offset
}

// Interval returns the Crossing on each side. This is the method of MINOS (James and Roos, Comput. Phys. Commun. 10 (1975) 343).
func (f *Fit) Interval(sigmas float64) (ends [2]float64, err error) {
	err = f.Settle(func() (err error) {
		sigma := f.Sigma()
		correlated := sigma > dwarfs*f.sigmaAlone()
		for side, direction := range [2]float64{-1, 1} {
			if correlated && f.flatTo(direction*sigma) != nil { // a search would go on until the yields cancel beyond their digits
				ends[side] = math.Inf(int(direction))
			} else if ends[side], err = f.Crossing(sigmas, f.Best.At+direction*sigmas*sigma); err != nil {
				break
			}
		}
		return err
	})
	return ends, err
}

// Sigma estimates the uncertainty of the parameter at the best fit, from the Fisher matrix.
func (f *Fit) Sigma() float64 {
	const damping = 1e-3 // which keeps it finite where the parameter is not measured
	x := f.Best.X
	held := make([]bool, len(x))
	for i := range held {
		held[i] = i != f.along && (x[i] <= f.Lower[i] || x[i] >= f.Upper[i])
	}
	variance := f.roughVariance(held, damping)
	if sigma := math.Sqrt(variance); sigma > 0 && sigma < math.Inf(1) {
		return f.borneOut(sigma)
	}
	return 1
}

// roughVariance returns that of the parameter. If a factor is costly, it uses the Fit's curvature, and damps only that parameter.
func (f *Fit) roughVariance(held []bool, damping float64) float64 {
	unit := make([]float64, len(held))
	unit[f.along] = 1
	if f.Objective == nil || f.Objective.Price() == 0 || f.hasEnvelopes() {
		f.linearise()
		f.function.Factor(held, damping)
		f.function.Solve(f.gradient, unit)
		return f.gradient[f.along]
	}
	if f.lacksCurvature() {
		f.Objective.Round(0)
		f.linearise()
		f.Objective.Factor(held, 0)
		f.curvature = f.Objective.Keep()
	}
	f.Options.Warm = false
	f.Objective.Borrow(f.curvature)
	f.Objective.Factor(held, 0)
	f.Objective.Solve(f.gradient, unit)
	return 1 / (1/f.gradient[f.along] + damping*f.Objective.Stiffness(f.along))
}

// borneOut raises an error until the likelihood changes over it. At the edge of a square root, the Fisher matrix gives next to none.
func (f *Fit) borneOut(sigma float64) float64 {
	const growth, mostSteps, slight = 4, 30, 0.05 // the last in ln L
	if f.Objective == nil || !f.Objective.Nonlinear || f.along != f.Objective.POI {
		return sigma
	}
	x := slices.Clone(f.Best.X)
	for range mostSteps {
		x[f.along] = f.Best.At + sigma
		if x[f.along] > f.Upper[f.along] || f.Value(x) > f.Best.Value+slight {
			break
		}
		sigma *= growth
	}
	return sigma
}

// linearise builds the Fisher matrix at the best fit, in place of the minimiser's.
func (f *Fit) linearise() {
	f.Value(f.Best.X)
	f.function.Linearise(false)
	f.Options.Warm = false
}
