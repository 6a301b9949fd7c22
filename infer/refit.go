package infer

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/internal/profile"
)

// errImproved says that some fit beat the best one, which has been redone.
var errImproved = errors.New("fits with parameters held kept finding a lower minimum than the free fit; look for degenerate parameters")

// settle runs work that depends on the best fit, and starts it again whenever that improves.
func (f *bestFit) settle(work func() error) error {
	const mostRounds = 10
	notes := len(f.notes)
	err := work()
	for round := 1; errors.Is(err, errImproved) && round < mostRounds; round++ {
		f.notes = f.notes[:notes]
		f.note("a fit with parameters held led to a lower minimum, which is used; a single fit, here or in another tool, gives other numbers")
		err = work()
	}
	return err
}

// A refitter makes the further fits of one task.
type refitter struct {
	*profile.Fitter
	local  *minimize.Minimizer // on the Fitter's objective and bounds
	best   *bestFit
	lowest profile.Point
}

// saw takes note of a fit to the best fit's data.
func (r *refitter) saw(x []float64, value float64) {
	if value < r.lowest.Value {
		r.lowest = profile.Point{Knot: profile.Knot{Value: value}, X: slices.Clone(x)}
	}
}

// hold fixes a parameter for the rest of the task.
func (r *refitter) hold(parameter int, value float64) {
	r.Lower[parameter], r.Upper[parameter] = value, value
}

// follow moves x to the nearest minimum with a parameter held, and reports whether it got there. Unlike Fixed
// it tries no other minima, which is many times quicker, and keeps a short move in the best fit's own valley.
func (r *refitter) follow(x []float64, parameter int) bool {
	lower, upper := r.Lower[parameter], r.Upper[parameter]
	r.hold(parameter, x[parameter])
	summary := r.local.Minimize(x, r.Options)
	r.Lower[parameter], r.Upper[parameter] = lower, upper
	r.Tally.Fits, r.Tally.Evaluations = r.Tally.Fits+1, r.Tally.Evaluations+summary.Evaluations
	if r.Options.Warm = summary.Status == minimize.Converged; !r.Options.Warm {
		return false
	}
	r.Tally.WorstDistance = max(r.Tally.WorstDistance, summary.Distance)
	r.saw(x, summary.Value)
	return true
}

// along returns the profile along a parameter, through the fit that starts at the best one.
func (r *refitter) along(parameter int) (*profile.Curve, error) {
	return r.Fit(r.best.curve.Data, parameter, r.best.curve.Best.X)
}

// crossings is the function of that name, for the profile along a parameter.
func (r *refitter) crossings(ctx context.Context, parameter int, sigmas float64) (ends [2]float64, err error) {
	curve, err := r.along(parameter)
	if err != nil {
		return ends, err
	}
	ends, err = crossings(ctx, curve, sigmas)
	r.saw(curve.Best.X, curve.Best.Value)
	return ends, err
}

// refit runs n tasks in parallel. Each starts from the same state, so no result depends on the
// number of threads. If one saw a lower minimum, refit moves the best fit there and returns errImproved.
func (f *bestFit) refit(ctx context.Context, n int, progress func(done, total int), task func(r *refitter, index int) error) error {
	const clearlyLower = 1e-5
	var (
		workers     = make([]*refitter, parallel.Workers(f.threads))
		mu          sync.Mutex
		done, found int
		threshold   = profile.Point{Knot: profile.Knot{Value: f.curve.Best.Value - clearlyLower}}
		lowest      = threshold
	)
	err := parallel.For(ctx, f.threads, n, func(worker, index int) error {
		if workers[worker] == nil {
			fitter := profile.NewFitter(f.likelihood)
			workers[worker] = &refitter{Fitter: fitter, local: minimize.New(fitter.Objective, fitter.Lower, fitter.Upper), best: f}
		}
		r := workers[worker]
		copy(r.Lower, f.fitter.Lower)
		copy(r.Upper, f.fitter.Upper)
		r.Options, r.Tally, r.lowest = minimize.Options{}, profile.Tally{}, threshold
		r.SetData(f.curve.Data)
		err := task(r, index)

		mu.Lock()
		defer mu.Unlock()
		if r.lowest.Value < lowest.Value || r.lowest.Value == lowest.Value && index < found {
			lowest, found = r.lowest, index
		}
		f.count(r.Tally)
		if done++; progress != nil {
			progress(done, n)
		}
		return err
	})
	if err != nil || lowest.X == nil {
		return err
	}
	if err := f.fitFrom(f.curve.Data, lowest.X); err != nil {
		return err
	}
	return errImproved
}

func (f *bestFit) count(t profile.Tally) {
	sum := &f.fitter.Tally
	sum.Fits, sum.Retried, sum.Evaluations = sum.Fits+t.Fits, sum.Retried+t.Retried, sum.Evaluations+t.Evaluations
	sum.WorstDistance = max(sum.WorstDistance, t.WorstDistance)
}

// intervals returns the crossings of each of several parameters.
func (f *bestFit) intervals(ctx context.Context, parameters []int, sigmas float64, progress func(done, total int)) ([][2]float64, error) {
	ends := make([][2]float64, len(parameters))
	return ends, f.refit(ctx, len(parameters), progress, func(r *refitter, k int) (err error) {
		ends[k], err = r.crossings(ctx, parameters[k], sigmas)
		return err
	})
}
