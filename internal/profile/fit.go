package profile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/parallel"
)

// A Point is a minimum of the likelihood, perhaps with some parameters held. Its X must not be changed.
type Point struct {
	X     []float64
	Value float64
	// At is the value of the parameter that its Fit follows, and Slope the derivative of the profile by that.
	At, Slope float64
}

// A Fit is the minimum of the likelihood of one data set within some bounds, with its profile along one parameter.
type Fit struct {
	*Fitter
	Data likelihood.Data
	// Lower and Upper start as the model's bounds. Equal ones hold a parameter.
	Lower, Upper []float64
	// Best is the lowest minimum. It improves if a point of the profile ever beats it.
	Best Point
	// SecondMinimum is a parameter in which a fit has left its first minimum for a lower one, or -1.
	SecondMinimum int

	along  int
	points []Point // of the profile, in order
	spare  [][]float64
	// curvature is where every fit starts from, if a new one is costly. Copies share it.
	curvature *likelihood.Curvature
	// deceptive is set once a random start has found a minimum that the rivals missed.
	deceptive bool
	// alone says that Search found no minimum in the coefficients but the best.
	alone bool
	// reach is the least of its searches for other minima in the coefficients, and vouched that of others' searches on either side of it.
	reach, vouched float64
	// alternatives may be nil, or out of date.
	alternatives *alternatives
}

// NewFit returns a Fit that has no minimum yet. It follows the parameter of interest, if there is one.
func (f *Fitter) NewFit(data likelihood.Data) *Fit {
	fit := &Fit{Fitter: f, Data: data, SecondMinimum: -1, reach: longReach}
	for _, p := range f.Parameters {
		if p.Fixed {
			p.Min, p.Max = p.Init, p.Init
		}
		fit.Lower = append(fit.Lower, p.Min)
		fit.Upper = append(fit.Upper, p.Max)
	}
	if f.Objective != nil {
		fit.along = max(f.Objective.POI, 0)
	}
	return fit
}

// On returns a copy that works with another Fitter, as another goroutine needs.
func (f *Fit) On(fitter *Fitter) *Fit {
	fork := *f
	fork.Fitter, fork.spare = fitter, nil
	fork.Lower, fork.Upper, fork.points = slices.Clone(f.Lower), slices.Clone(f.Upper), slices.Clone(f.points)
	return &fork
}

// Along returns a copy that follows a parameter, and knows nothing yet of the profile.
func (f *Fit) Along(parameter int) *Fit {
	fork := f.On(f.Fitter)
	fork.along, fork.points = parameter, nil
	if f.Best.X != nil {
		fork.Best.At = f.Best.X[parameter]
		fork.Value(f.Best.X)
		fork.Best.Slope = f.gradient[parameter]
	}
	return fork
}

// Of returns a Fit with the same bounds for other data. If their minimum x is known, as that of Asimov data is, it needs no fit.
func (f *Fit) Of(data likelihood.Data, x []float64) *Fit {
	fork := f.On(f.Fitter)
	fork.Data, fork.points, fork.SecondMinimum, fork.alone, fork.alternatives = data, nil, -1, false, nil
	fork.Best = Point{X: x, At: x[f.along], Value: fork.Value(x)}
	return fork
}

// OfAsimov is Of for the data that x predicts. Their minimum is x, unless a penalty pulls it away.
func (f *Fit) OfAsimov(x []float64) *Fit {
	fork := f.Of(f.Objective.Asimov(x), x)
	if f.Objective.Penalised() {
		_ = fork.Minimize(x) // If it fails, x stays the best until a point of the profile beats it.
	}
	return fork
}

// Reset gives the Fit other data, and reuses the storage of all its Points. It suits a long run of toys.
func (f *Fit) Reset(data likelihood.Data) {
	for _, p := range f.points {
		f.spare = append(f.spare, p.X)
	}
	if f.Best.X != nil {
		f.spare = append(f.spare, f.Best.X)
	}
	f.Data, f.Best, f.points, f.active, f.alternatives = data, Point{}, f.points[:0], nil, nil
}

// copyOf returns a copy of x in spare storage.
func (f *Fit) copyOf(x []float64) []float64 {
	var room []float64
	if last := len(f.spare) - 1; last >= 0 {
		room, f.spare = f.spare[last], f.spare[:last]
	}
	return append(room[:0], x...)
}

// Hold fixes a parameter for the fits that follow.
func (f *Fit) Hold(parameter int, value float64) {
	f.Lower[parameter], f.Upper[parameter] = value, value
}

// Holds reports whether a parameter is fixed.
func (f *Fit) Holds(parameter int) bool { return f.Lower[parameter] == f.Upper[parameter] }

// Value returns the objective at x.
func (f *Fit) Value(x []float64) float64 { return f.Gradient(x, f.gradient) }

// Gradient also writes its derivatives.
func (f *Fit) Gradient(x, gradient []float64) float64 {
	f.activate()
	return f.function.Evaluate(x, gradient)
}

// Constant returns what the objective lacks of the whole negative log-likelihood.
func (f *Fit) Constant() float64 {
	f.activate()
	return f.Objective.Constant()
}

// Minimize sets Best to the minimum that a fit reaches from start.
func (f *Fit) Minimize(start []float64) error {
	x := f.copyOf(start)
	value, err := f.solve(x, false)
	if err != nil {
		return fmt.Errorf("the search for the best fit %w", err)
	}
	f.Best, f.alone = Point{x, value, x[f.along], f.slopes[f.along]}, false
	return nil
}

// Search is Minimize with random starts as well. It is for the data whose results will be reported. Without a start it begins
// at the nominal parameters, or at those with no signal if that is more likely, so that the signal's scale does not matter.
func (f *Fit) Search(start []float64) error {
	if start == nil {
		start = f.Objective.Nominal()
		null := slices.Clone(start)
		for _, poi := range f.Objective.POIs {
			i := poi.Parameter
			null[i] = min(max(poi.Null, f.Lower[i]), f.Upper[i])
			start[i] = min(max(start[i], f.Lower[i]), f.Upper[i])
		}
		if !slices.Equal(null, start) && f.Value(null) < f.Value(start) {
			start = null
		}
	}
	if err := f.Minimize(start); err != nil {
		return err
	}
	x := f.Best.X
	value := f.Best.Value
	if f.Objective.Coefficients != nil {
		const effort = 10
		f.descend(slices.Clone(x), f.Options) // back from the rivals
		value = f.searchCoefficients(x, value, effort)
		f.alone = f.search.alone
	}
	if f.Value(x); !f.Objective.IsConvex() {
		value = f.multistart(x, value)
	}
	f.Best = Point{x, value, x[f.along], f.slopes[f.along]}
	if f.switching() {
		f.searchChoices()
	}
	if f.chart != nil {
		f.lookFarOut()
	}
	return nil
}

// lookFarOut follows the profile far beyond its minimum. At a formula's edge a background may vanish, and leave its events to a huge signal.
func (f *Fit) lookFarOut() {
	const nearest, farthest = 4, 1000 // in units of Sigma
	known, from, sigma := slices.Clone(f.points), f.Best.At, f.Sigma()
	for distance := nearest * sigma; distance < farthest*sigma && from+distance < f.Upper[f.along]; distance *= nearest {
		_, _ = f.At(from + distance) // which moves the best fit if it is lower; an impossible value is not
	}
	f.points = known
}

// Descend moves x to the nearest minimum, and reports whether it got there. It tries other choices but no other
// minima, which is many times quicker, and keeps a short move in the best fit's own valley.
func (f *Fit) Descend(x []float64) bool {
	summary := f.descend(x, f.Options)
	f.Tally.Fits++
	if summary.Status == minimize.Converged {
		f.Tally.WorstDistance = max(f.Tally.WorstDistance, summary.Distance)
		f.choose(x, summary.Least(), false)
	}
	return summary.Status == minimize.Converged
}

// clearlyLower is the gain by which one fit beats another beyond doubt.
func (f *Fit) clearlyLower() float64 {
	return max(10*f.Options.Tolerance, 1e-7)
}

// Settle runs work that depends on the best fit, and runs it again for as long as it improves that.
func (f *Fit) Settle(work func() error) error {
	const mostRounds = 10
	for range mostRounds {
		before := f.Best.Value
		err := work()
		if !(f.Best.Value < before-f.clearlyLower()) || f.ctx.Err() != nil {
			return err
		}
	}
	return errors.New("fits with parameters held kept finding a lower minimum than the free fit; look for degenerate parameters, or a peak whose width may reach zero")
}

// Each runs n tasks in parallel. Each has a copy of the Fit in the same state, so no result depends on the number
// of threads. If one came upon a lower minimum, the best fit moves there; so call Each within Settle.
func (f *Fit) Each(threads, n int, progress func(done, total int), task func(fit *Fit, index int) error) error {
	const beyondRounding = 1e-5
	var (
		fitters = make([]*Fitter, parallel.Workers(threads))
		lowest  = make([]Point, n)
		mu      sync.Mutex
		done    int
	)
	err := parallel.For(f.ctx, threads, n, func(worker, index int) error {
		if fitters[worker] == nil {
			fitters[worker] = NewFitter(f.ctx, f.Objective.Likelihood)
		}
		w := fitters[worker]
		w.Objective.Threads = max(parallel.Workers(threads)/n, 1)
		w.Options, w.Tally, w.lowest = minimize.Options{}, Tally{}, Point{Value: f.Best.Value - beyondRounding}
		err := task(f.On(w), index)
		lowest[index] = w.lowest

		mu.Lock()
		defer mu.Unlock()
		f.Tally.Add(w.Tally)
		done++
		if progress != nil {
			progress(done, n)
		}
		return err
	})
	best := Point{Value: math.Inf(1)}
	for _, p := range lowest {
		if p.X != nil && p.Value < best.Value {
			best = p
		}
	}
	if best.X == nil || f.ctx.Err() != nil {
		return err
	}
	f.SecondMinimum = mostMoved(f.Best.X, best.X)
	return errors.Join(err, f.Search(best.X))
}
