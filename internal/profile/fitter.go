// Package profile holds the one fitter. It finds the minimum of a likelihood, tries other starts
// and other minima, follows the profile along a parameter, and starts again when a lower minimum turns up.
package profile

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/parallel"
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
	chart     *likelihood.Chart // the minimiser's objective, if a formula has edges
	active    *Fit              // whose data and bounds are in place
	gradient  []float64         // scratch
	slopes    []float64         // the gradient where the last fit ended
	lowest    Point             // of the fits of one task of Each

	rivals, tried []likelihood.Rival
	trial         []float64
	search        search
	choosing      choosing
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
	if l.HasEdges {
		f.chart = &likelihood.Chart{Objective: objective}
		f.minimizer = minimize.New(f.chart, f.minimizer.Lower, f.minimizer.Upper)
	}
	f.minimizer.Unscaled = l.HasKinkedFormula
	return f
}

// WithThreads lets the Fitter of a large likelihood use some threads, where 0 means all cores. They change no result.
func (f *Fitter) WithThreads(threads int) *Fitter {
	f.Objective.Threads = parallel.Workers(threads)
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

// Context returns the one that the Fitter was made with.
func (f *Fitter) Context() context.Context { return f.ctx }

// ErrNotConverged is in the error of a fit that found no minimum.
var ErrNotConverged = errors.New("did not converge")

// solve moves x to the lowest minimum that it can find, and returns the value there. A fit that fails is tried again from other starts.
func (f *Fit) solve(x []float64, near bool) (float64, error) {
	const attempts = 6
	if err := f.ctx.Err(); err != nil {
		return math.NaN(), err
	}
	f.Tally.Fits++
	options := f.Options
	options.Near = near
	summary := f.descend(x, options)
	failure := summary.Status
	for attempt := 1; summary.Status != minimize.Converged; attempt++ {
		switch attempt {
		case 1:
			f.Tally.Retried++
		case attempts:
			return math.NaN(), fmt.Errorf("%w from any of %d starts: %s", ErrNotConverged, attempts, failure)
		}
		f.restart(x, attempt, failure)
		summary = f.descend(x, f.Options)
	}
	f.Tally.WorstDistance = max(f.Tally.WorstDistance, summary.Distance)
	return f.choose(x, f.tryRivals(x, summary.Least()), !near && !f.Options.Quick), nil
}

// restart moves x to the start of another attempt. From the second on, each takes the next of the choices.
func (f *Fit) restart(x []float64, attempt int, failure minimize.Status) {
	const spreadPerAttempt = 0.1 // in standard deviations
	f.randomStart(x, spreadPerAttempt*float64(attempt-1), stream.New(uint64(attempt)))
	if f.Objective == nil {
		return
	}
	if attempt == 1 && failure == minimize.BadStart {
		copy(x, f.Objective.Raised())
	}
	for _, e := range f.Objective.Envelopes {
		if attempt > 1 && !f.pinned(e, x) {
			x[e.Index] = float64((int(x[e.Index]) + 1) % len(f.Parameters[e.Index].Choices))
		}
	}
	f.Objective.MakePossible(x, f.Lower, f.Upper)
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
	if f.hasEnvelopes() && !f.confine(x) {
		options.Warm = false
	}
	if options.Borrowed = f.curvature != nil && !options.Warm; options.Borrowed {
		f.Objective.Borrow(f.curvature)
	}
	var summary minimize.Summary
	if f.chart != nil {
		summary = f.descendInCharts(x, options)
	} else {
		summary = f.minimizer.Minimize(x, options)
	}
	f.Tally.Evaluations += summary.Evaluations
	f.Options.Warm = summary.Status == minimize.Converged
	if f.lacksCurvature() && !options.Quick && f.minimizer.CanLend() {
		f.curvature = f.Objective.Keep()
	}
	if f.Options.Warm && summary.Value < f.lowest.Value && f.within(x) {
		f.lowest = Point{X: slices.Clone(x), Value: summary.Value}
	}
	return summary
}

// lacksCurvature reports whether the Fit should keep one for its later fits, and has none yet.
func (f *Fit) lacksCurvature() bool {
	return f.curvature == nil && f.Objective != nil && f.Objective.Price() > 0 && !f.hasEnvelopes()
}

// Curved returns the Fit with the curvature that another has kept, as suits the fits to its toys.
func (f *Fit) Curved(like *Fit) *Fit {
	f.curvature = like.curvature
	return f
}

// descendInCharts goes on until a fit ends where the coordinates that it used are the right ones.
func (f *Fit) descendInCharts(x []float64, options minimize.Options) (summary minimize.Summary) {
	const mostCharts = 6
	lower, upper := f.Lower, f.Upper
	if f.hasEnvelopes() {
		lower, upper = f.choosing.lower, f.choosing.upper
	}
	for n := 0; n < mostCharts && (f.chart.Centre(x, lower, upper) || n == 0); n++ {
		f.Tally.Evaluations += summary.Evaluations
		f.minimizer.Lower, f.minimizer.Upper = f.chart.Lower, f.chart.Upper
		f.chart.ToCoordinates(x)
		summary = f.minimizer.Minimize(x, options)
		f.chart.ToParameters(x)
	}
	return summary
}

// keepSlopes stores the gradient where the last fit ended.
func (f *Fitter) keepSlopes() {
	copy(f.slopes, f.minimizer.Gradient())
	if f.chart != nil {
		f.chart.ToSlopes(f.slopes)
	}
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
