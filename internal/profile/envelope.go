package profile

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/model"
)

// The profile over discrete parameters is the lower envelope of those of the choices. It has a kink
// wherever another choice takes over, and may have a valley at the minimum of each.

// alternatives holds the minima of the other choices, and the best fit and the bounds that they go with.
type alternatives struct {
	points       []Point
	along        int
	best         float64
	lower, upper []float64
}

// Alternatives returns the minima with other choices than the best fit's, in rising order. They cover every single change,
// and every combination too unless those are many. The best fit moves to any that is lower.
func (f *Fit) Alternatives() []Point {
	const mostRounds = 10
	if !f.switching() {
		return nil
	}
	for range mostRounds {
		known := f.alternatives
		if known != nil && known.along == f.along && known.best == f.Best.Value && slices.Equal(known.lower, f.Lower) && slices.Equal(known.upper, f.Upper) {
			break
		}
		points := f.fitAlternatives()
		f.alternatives = &alternatives{points, f.along, f.Best.Value, slices.Clone(f.Lower), slices.Clone(f.Upper)}
		if points != nil && points[0].Value < f.Best.Value-10*rough {
			f.release(points[0])
		}
	}
	return f.alternatives.points
}

func (f *Fit) fitAlternatives() (points []Point) {
	x, options := slices.Clone(f.Best.X), minimize.Options{Tolerance: rough, Quick: true, Near: true}
	fit := func(set ...change) minimize.Summary {
		summary := f.descendChanged(x, options, set)
		if summary.Status != minimize.Converged {
			summary.Distance = 0
		}
		if finite.Is(summary.Value) {
			f.keepSlopes()
			end := slices.Clone(f.choosing.trial)
			points = append(points, Point{end, summary.Least(), end[f.along], f.slopes[f.along]})
		}
		return summary
	}
	var switches []change
	for _, e := range f.Objective.Envelopes {
		f.changes(e, x, func(one change) { switches = append(switches, f.measured(one, x, f.Best.Value, fit(one))) })
	}
	for _, set := range promising(switches, math.Inf(1)) {
		fit(set...)
	}
	slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.Value, b.Value) })
	return points
}

// Heights returns the lowest minimum that is known with each value of a discrete parameter, as -2 delta ln L. It is NaN for one that is not allowed.
func (f *Fit) Heights(index int) []float64 {
	heights := slices.Repeat([]float64{math.NaN()}, len(f.Parameters[index].Choices))
	for _, p := range slices.Backward(f.Alternatives()) {
		heights[int(p.X[index])] = max(2*(p.Value-f.Best.Value), 0)
	}
	heights[int(f.Best.X[index])] = 0
	return heights
}

// release fits freely from a point, and moves the best fit if that ends lower.
func (f *Fit) release(p Point) {
	best := f.Best
	if f.Minimize(p.X) != nil || !(f.Best.Value < best.Value-f.clearlyLower()) {
		f.Best = best
	}
}

// searchChoices is the part of Search that looks for lower minima of the functions that are not chosen, and in other combinations.
func (f *Fit) searchChoices() {
	f.restartFunctions()
	f.Alternatives()
	if f.Objective.Switches < mostCombinations/8 || f.Holds(f.along) {
		return
	}
	// Many changes may help only together, by moving the parameter that they all share.
	known, from, sigma := slices.Clone(f.points), f.Best.At, f.Sigma()
	for _, sigmas := range [...]float64{-1, 1, -2, 2} {
		if at := from + sigmas*sigma; at > f.Lower[f.along] && at < f.Upper[f.along] {
			if p, err := f.At(at); err == nil && !f.Objective.SameChoices(p.X, f.Best.X) {
				f.release(p)
			}
		}
	}
	f.points = known
}

// restartFunctions fits each function that is not chosen from a few random starts, and keeps its lowest minimum.
func (f *Fit) restartFunctions() {
	const operations, mostStarts, evaluationsPerStart = 1.6e7, 4, 12
	starts := min(int(operations/(evaluationsPerStart*f.Objective.FitCost())), mostStarts)
	x, random, rng := slices.Clone(f.Best.X), make([]float64, len(f.Best.X)), stream.New(0)
	options := minimize.Options{Tolerance: rough, Quick: true}
	restart := func(one change) {
		set := []change{one}
		options.Rival = f.descendChanged(x, f.roughly(), set).Value
		for range starts {
			f.randomStart(random, 0.5+rng.Float64(), rng)
			start := slices.Clone(x)
			start[one.Index] = float64(one.value)
			for _, i := range one.Parts[one.value] {
				start[i] = random[i]
			}
			if summary := f.descend(start, options); summary.Status == minimize.Converged && summary.Value < options.Rival-10*rough {
				f.learn(x, start, summary, set)
				options.Rival = summary.Value
			}
		}
	}
	for _, e := range f.Objective.Envelopes {
		f.changes(e, x, func(one change) {
			if starts > 0 && f.freeIn(one.Envelope, one.value) > 1 { // one parameter seldom has two minima
				restart(one)
			}
		})
	}
	f.Best.X = x
}

// freeIn counts the parameters of a function that only the data determine.
func (f *Fit) freeIn(e likelihood.Envelope, value int) (count int) {
	for _, i := range e.Parts[value] {
		if !f.Holds(i) && f.Parameters[i].Constraint.Shape == model.Unconstrained {
			count++
		}
	}
	return count
}

// visitValleys makes a point of the profile at each minimum of another choice that is below a level, unless a known point below it is near.
func (f *Fit) visitValleys(level float64) {
	const near = 0.5 // in units of Sigma
	if !f.switching() {
		return
	}
	sigma := f.Sigma()
	for _, p := range f.Alternatives() {
		covers := func(t Tangent) bool { return t.Value < level && math.Abs(t.At-p.At) < near*sigma }
		if 2*(p.Value-f.Best.Value) < level && !slices.ContainsFunc(f.Tangents(), covers) {
			_, _ = f.At(p.At) // a failure leaves the profile as it was
		}
	}
}

// Kinked returns the Tangents, with two more at each kink of an envelope, so that a Spline through them does not round it off.
func (f *Fit) Kinked() []Tangent {
	const manySwitches = 16 // whose kinks are many and slight, so that a cubic follows them
	if !f.switching() {
		return f.Tangents()
	}
	deepestSplit := 3
	if f.Objective.Switches > manySwitches {
		deepestSplit = 1
	}
	points := f.ordered()
	sides := map[float64][2]float64{} // the slopes of -ln L at each kink
	for k := 1; k < len(points); k++ {
		f.findKinks(points[k-1], points[k], deepestSplit, sides)
	}
	var tangents []Tangent
	for _, t := range f.Tangents() {
		if slopes, kink := sides[t.At]; kink {
			tangents = append(tangents, Tangent{t.At, t.Value, 2 * slopes[0]})
			t.Slope = 2 * slopes[1]
		}
		tangents = append(tangents, t)
	}
	return tangents
}

// kinkAt reports whether two neighbouring points differ in their choices. After Kinked, one of them then lies on a kink.
func (f *Fit) kinkAt(a, b Tangent) bool {
	if !f.switching() {
		return false
	}
	left, _ := f.At(a.At)
	right, _ := f.At(b.At)
	return !f.Objective.SameChoices(left.X, right.X)
}

// findKinks fits where the profiles of the choices at two points cross. It goes on if a third choice is lower there.
func (f *Fit) findKinks(a, b Point, splits int, sides map[float64][2]float64) {
	const precision = 1e-6 // as a share of the distance between them
	if f.Objective.SameChoices(a.X, b.X) || splits == 0 || a.At == b.At {
		return
	}
	left, right := f.branch(a, b), f.branch(b, a)
	step := precision * (b.At - a.At)
	at, noRoot := minimize.Root(func(at float64) float64 { return left(at) - right(at) }, a.At, b.At, step)
	if noRoot != nil {
		at = (a.At + b.At) / 2
	}
	p, err := f.At(at)
	switch {
	case err != nil:
	case noRoot == nil && (f.Objective.SameChoices(p.X, a.X) || f.Objective.SameChoices(p.X, b.X)):
		sides[at] = [2]float64{(left(at) - left(at-step)) / step, (right(at+step) - right(at)) / step}
	default:
		f.findKinks(a, p, splits-1, sides)
		f.findKinks(p, b, splits-1, sides)
	}
}

// branch returns the cubic that follows the profile of one point's choices as far as another point. It is NaN if that fit fails.
func (f *Fit) branch(from, to Point) func(at float64) float64 {
	x, end := slices.Clone(to.X), Tangent{At: to.At, Value: math.NaN()}
	f.Objective.CopyChoices(x, from.X)
	lower, upper := f.Lower[f.along], f.Upper[f.along]
	f.Hold(f.along, to.At)
	if summary := f.descend(x, minimize.Options{Tolerance: rough / 100, Quick: true, Near: true}); summary.Status == minimize.Converged {
		f.keepSlopes()
		end.Value, end.Slope = summary.Least(), f.slopes[f.along]
	}
	f.Lower[f.along], f.Upper[f.along] = lower, upper
	return func(at float64) float64 { return Hermite(Tangent{from.At, from.Value, from.Slope}, end, at) }
}
