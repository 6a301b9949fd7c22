package infer

import (
	"errors"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/toys"
)

// Each use of toys has random streams of its own.
const (
	discoveryStream = iota
	exclusionStream
	limitStream
	lowerEndStream
	upperEndStream
	trialStream
)

// A design says what an ensemble is for.
type design struct {
	stream    uint64
	statistic toys.Statistic
	// tested are the values of mu to fit at, in rising order, and sources those to throw toys from.
	tested, sources []float64
	alternative     float64
}

// newEnsemble returns an exact sum if that is allowed and possible, and otherwise a first batch of toys.
func (a *analysis) newEnsemble(e *experiment, d design) (*toys.Ensemble, error) {
	plan, err := a.plan(e, d)
	if err != nil {
		return nil, err
	}
	ensemble, err := toys.New(plan, toys.Runner{Threads: a.options.Threads, Progress: a.options.Progress, Batch: a.options.Batch})
	if err != nil {
		return nil, err
	}
	if a.options.Method != Toys {
		limit := min(a.budget(ensemble), 50_000)
		if a.options.Method == Exact {
			limit = 4 * a.budget(ensemble)
		}
		if err := ensemble.Enumerate(a.ctx, limit); err != nil || ensemble.Exact {
			return ensemble, err
		}
	}
	if a.options.Method == Exact {
		return nil, errors.New("the outcomes are too many to sum, or continuous; use --method toys or auto")
	}
	first := ensemble.BatchSize()
	if a.options.Toys > 0 {
		first = min(first, a.options.Toys*len(plan.Sources))
	}
	return ensemble, ensemble.Grow(a.ctx, first)
}

func (a *analysis) plan(e *experiment, d design) (toys.Plan, error) {
	plan := toys.Plan{
		Likelihood: a.likelihood, Statistic: d.statistic, Seed: a.options.Seed, Stream: d.stream,
	}
	if a.options.Statistic == Q && d.statistic == toys.Upper {
		plan.LowestMu = math.Inf(-1)
	}
	var hypotheses [][]float64
	for _, mu := range slices.Concat(d.tested, d.sources, []float64{d.alternative}) {
		x, err := a.hypothesis(e, mu)
		if err != nil {
			return plan, err
		}
		hypotheses = append(hypotheses, x)
	}
	n := len(d.tested)
	plan.Tested, plan.Sources, plan.Alternative = hypotheses[:n], slices.Clip(hypotheses[n:len(hypotheses)-1]), hypotheses[len(hypotheses)-1]
	plan.Best, plan.Observed = e.Best.X, a.countable(e, plan.Tested[n/2], plan.Sources)
	if x := a.sourceNearData(e, plan.Sources); x != nil {
		plan.Sources = append(plan.Sources, x)
	}
	return plan, nil
}

// countable returns the data to rank among the toys. Where the statistic moves in coarse steps, fractional counts,
// such as Asimov data, would rank as the next outcome that is more extreme; so they are rounded to the nearest.
func (a *analysis) countable(e *experiment, tested []float64, sources [][]float64) likelihood.Data {
	binned, ok := a.likelihood.(*likelihood.Binned)
	if !ok || e != a.observed {
		return e.Data
	}
	whole, moved := binned.Whole(e.Data)
	null := binned.Distribution(e.null)
	for _, x := range append([][]float64{tested}, sources...) {
		if moved && null.Contrast(binned.Distribution(x)).Grain() > coarsestGrain {
			a.summary.note("the data are fractional and the events few, so they are rounded to whole counts for comparing with possible outcomes")
			return whole
		}
	}
	return e.Data
}

// sourceNearData returns the best fit, with mu free to be negative, if no source is within
// 1.5 sigma of it. Toys from there populate the edge of the tail, however far out that is.
func (a *analysis) sourceNearData(e *experiment, sources [][]float64) []float64 {
	lower := a.fitter.Lower[a.poi]
	a.fitter.Lower[a.poi] = math.Inf(-1)
	free, err := a.fitter.Fit(e.Data, a.poi, e.Best.X)
	a.fitter.Lower[a.poi] = lower
	best := free.Best
	if err != nil {
		best = e.Best // a source only saves toys, so any good one will do
	}
	for _, x := range sources {
		if 2*(a.fitter.Value(x)-best.Value) < 1.5*1.5 {
			return nil
		}
	}
	return best.X
}

// budget returns the most data sets that an ensemble gets by default: about a second's work.
// It counts evaluations of the likelihood and never the clock, so that results repeat.
func (a *analysis) budget(e *toys.Ensemble) int {
	const operations, fewest, most = 1.5e10, 1000, 200_000
	return int(min(max(operations/(a.likelihood.Cost()*e.Evaluations()), fewest), most))
}

// refine adds toys until the errors are within their aims or the budget is spent, or to the number
// asked for. shortfall returns the largest ratio of an error to its aim.
func (a *analysis) refine(e *toys.Ensemble, shortfall func() float64) error {
	if e.Exact {
		return nil
	}
	if a.options.Toys > 0 {
		return e.Grow(a.ctx, a.options.Toys*len(e.Sources))
	}
	// The error is itself uncertain, by a sixth, so the toys go somewhat past the aim.
	const margin = 0.7
	for e.Len() < a.budget(e) {
		ratio := shortfall() / margin
		if ratio <= 1 {
			return nil
		}
		wanted := float64(e.Len()) * 8
		if ratio < 8 {
			wanted = float64(e.Len()) * min(1.1*ratio*ratio, 8)
		}
		batches := math.Ceil(min(wanted, float64(a.budget(e))) / float64(e.BatchSize()))
		if err := e.Grow(a.ctx, int(batches)*e.BatchSize()); err != nil {
			return err
		}
	}
	if shortfall() > 1 {
		a.summary.note("the default number of toys left a Monte Carlo error above its aim; --toys asks for more")
	}
	return nil
}

// ensemble returns a finished ensemble whose tested values of mu are known beforehand.
func (a *analysis) ensemble(e *experiment, d design, shortfall func(*toys.Ensemble) float64) (*toys.Ensemble, error) {
	ensemble, err := a.newEnsemble(e, d)
	if err == nil {
		err = a.refine(ensemble, func() float64 { return shortfall(ensemble) })
	}
	if err != nil {
		return nil, err
	}
	return ensemble, a.summary.count(ensemble)
}

// exclusionStatistic is the chosen statistic, in the terms of toys.
func (a *analysis) exclusionStatistic() toys.Statistic {
	if a.options.Statistic == Ratio {
		return toys.Ratio
	}
	return toys.Upper
}

// bandProbabilities returns the quantiles of a Band.
func bandProbabilities() []float64 {
	probabilities := make([]float64, len(bandSigmas))
	for i, sigmas := range bandSigmas {
		probabilities[i] = math.Exp(unitNormal.LogCDF(sigmas))
	}
	return probabilities
}

// probability returns an estimate's value and its absolute error.
func probability(e toys.Estimate) (value, mcError float64) {
	value = math.Exp(e.Log)
	if value == 0 {
		return 0, 0
	}
	return value, value * e.Error
}
