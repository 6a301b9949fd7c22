// Package profile holds the one fitter. It finds the minimum of a likelihood, tries other starts
// and other minima, follows the profile along a parameter, and starts again when a lower minimum turns up.
package profile

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/model"
)

// A Fitter is the workspace in which Fits take turns. It belongs to one goroutine.
type Fitter struct {
	// Objective is nil if the Fitter minimises a plain function.
	Objective  *likelihood.Objective
	Parameters []model.Parameter
	// Options apply to every fit. The zero value is careful, and Warm is set as needed.
	Options minimize.Options
	Tally   Tally

	ctx       context.Context
	function  minimize.Objective
	minimizer *minimize.Minimizer
	active    *Fit      // whose data and bounds are in place
	gradient  []float64 // scratch
	slopes    []float64 // the gradient where the last fit ended
	lowest    Point     // of the fits of one task of Each

	rivals []likelihood.Rival
	tried  []int
	trial  []float64
}

// A Tally sums up the fits made so far.
type Tally struct {
	Fits, Retried, Evaluations int
	// WorstDistance is the largest estimated height above a minimum.
	WorstDistance float64
}

// Add counts other fits too.
func (t *Tally) Add(other Tally) {
	t.Fits += other.Fits
	t.Retried += other.Retried
	t.Evaluations += other.Evaluations
	t.WorstDistance = max(t.WorstDistance, other.WorstDistance)
}

// NewFitter returns a Fitter of a likelihood, whose fits fail once ctx is done.
func NewFitter(ctx context.Context, l *likelihood.Likelihood) *Fitter {
	objective := l.NewObjective()
	f := NewFunctionFitter(ctx, objective, l.Parameters)
	f.Objective = objective
	return f
}

// NewFunctionFitter returns a Fitter of any negative log-likelihood that holds its own data.
func NewFunctionFitter(ctx context.Context, function minimize.Objective, parameters []model.Parameter) *Fitter {
	vector := func() []float64 { return make([]float64, len(parameters)) }
	return &Fitter{
		Parameters: parameters, ctx: ctx, function: function, minimizer: minimize.New(function, vector(), vector()),
		gradient: vector(), slopes: vector(), lowest: Point{Value: math.Inf(-1)},
	}
}

// solve moves x to the lowest minimum that it can find, and returns the value there. A fit that fails is tried again from other starts.
func (f *Fit) solve(x []float64, near bool) (float64, error) {
	const attempts, spreadPerAttempt = 6, 0.1 // in standard deviations
	if err := f.ctx.Err(); err != nil {
		return math.NaN(), err
	}
	f.Tally.Fits++
	options := f.Options
	options.Near = near
	summary := f.descend(x, options)
	failure := summary.Status
	for attempt, lowestOnEdge := 1, math.Inf(1); summary.Status != minimize.Converged; attempt++ {
		// A minimum on an edge has no slope to judge it by. It is believed if it lies
		// on the very edge, as that of a logarithm cannot, and another start agrees.
		if summary.Status == minimize.Stalled && f.onSharedEdge(x) {
			value, barred := f.unrounded(x)
			if !barred && math.Abs(value-lowestOnEdge) < rough {
				return f.tryRivals(x, value), nil
			}
			lowestOnEdge = min(lowestOnEdge, value)
		}
		switch attempt {
		case 1:
			f.Tally.Retried++
		case attempts:
			return math.NaN(), fmt.Errorf("did not converge from any of %d starts: %s", attempts, failure)
		}
		f.randomStart(x, spreadPerAttempt*float64(attempt-1), stream.New(uint64(attempt)))
		if attempt == 1 && failure == minimize.BadStart && f.Objective != nil {
			copy(x, f.Objective.Raised())
		}
		summary = f.descend(x, f.Options)
	}
	f.Tally.WorstDistance = max(f.Tally.WorstDistance, summary.Distance)
	return f.tryRivals(x, summary.Least()), nil
}

// onSharedEdge reports whether x is at an edge that several parameters share. The slope
// of pow(1 + x + y, 0.3) is so steep there that a barrier's minimum lies within rounding errors of it, and fits stall.
func (f *Fit) onSharedEdge(x []float64) bool {
	return f.Objective != nil && f.Objective.HasEdges && len(f.Objective.AtEdge(x)) > 1
}

// unrounded returns the value at x with no barrier, and whether the last fit's barrier acted there.
func (f *Fit) unrounded(x []float64) (value float64, barred bool) {
	f.Value(x)
	barred = f.Objective.NearKink()
	f.Objective.Round(0)
	return f.Value(x), barred
}

// descend moves x to the nearest minimum. Every minimisation goes through it.
func (f *Fit) descend(x []float64, options minimize.Options) minimize.Summary {
	if f.active != f {
		f.activate()
		options.Warm = false
	}
	// A plain function's curvature is cheap, and may differ by any factor from that of the last fit. So may that near a formula's edge.
	if f.Objective == nil || f.Objective.HasEdges {
		options.Warm, options.Near = false, false
	}
	summary := f.minimizer.Minimize(x, options)
	f.Tally.Evaluations += summary.Evaluations
	f.Options.Warm = summary.Status == minimize.Converged
	if f.Options.Warm && summary.Value < f.lowest.Value && f.within(x) {
		f.lowest = Point{X: slices.Clone(x), Value: summary.Value}
	}
	return summary
}

// activate gives the Fitter this Fit's data and bounds.
func (f *Fit) activate() {
	if f.active == f {
		return
	}
	f.active, f.Options.Warm = f, false
	f.minimizer.Lower, f.minimizer.Upper = f.Lower, f.Upper
	if f.Objective != nil {
		f.Objective.SetData(f.Data)
		f.Objective.Round(0)
	}
}

// within reports whether x lies within the model's own bounds.
func (f *Fitter) within(x []float64) bool {
	for i, p := range f.Parameters {
		if x[i] < p.Min || x[i] > p.Max {
			return false
		}
	}
	return true
}
