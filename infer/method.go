package infer

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/mc"
)

// A figure is a number that an ensemble gives, on a scale on which it has a fixed precision.
type figure struct {
	value, mcError float64
	precision
}

// A precision says how well a figure must be known. The zero value is for one that does not matter.
type precision struct {
	// aim is the Monte Carlo error at which toys stop. Where they are costly, they stop at enough.
	aim, enough float64
	// gap is the distance from toys within which the asymptotic formulae will do.
	gap float64
	// quotable, if set, is the largest error with which the figure may be published. Toys go past their budget for it.
	quotable float64
}

func (p precision) times(factor float64) precision {
	return precision{factor * p.aim, factor * p.enough, factor * p.gap, factor * p.quotable}
}

// A default result is to be within 3% of endless toys on the observed and median limits, 5% on the other limits, 15% on
// a CLs near 1 - CL, 0.05 on Z, and 4% of its width on an interval's end. So errors aim at a quarter of that, and gaps at half.
var (
	ofLimit       = precision{aim: 0.007, enough: 0.01, gap: 0.015, quotable: 0.03}
	ofMedianLimit = precision{aim: 0.007, enough: 0.015, gap: 0.015, quotable: 0.03}
	ofOuterLimit  = precision{aim: 0.012, enough: 0.03, gap: 0.025}
	ofCLs         = precision{aim: 0.025, enough: 0.05, gap: 0.075}
	// The formulae may be off on an outer CLs by as much as goes with 2.5% on its limit.
	ofOuterCLs = precision{aim: 0.05, enough: 0.1, gap: 0.17}
	ofZ        = precision{aim: 0.012, enough: 0.025, gap: 0.025}
	ofEnd      = precision{aim: 0.008, enough: 0.015, gap: 0.02}
)

// A question has figures that come from the asymptotic formulae or from an ensemble.
type question struct {
	name string
	*experiment
	design
	// asymptotic has the figures' values by the formulae. farOut says that no correction could matter, if events are many.
	asymptotic []float64
	farOut     bool
	figures    func(*toys.Ensemble) []figure
	// fixed, if set, returns the hypotheses and sources in place of the design's.
	fixed func() toys.Design
	// widen, if set, may change the design to cover the answer. It reports whether it did.
	widen func(*toys.Ensemble, *design) bool
}

// answer returns a finished ensemble and its figures, or nil if the asymptotic ones stand.
func (a *analysis) answer(q question) (*toys.Ensemble, []figure, error) {
	method := a.options.Method
	if method == Asymptotic {
		a.reasons.add("as requested")
		return nil, nil, nil
	}
	if q.fixed != nil {
		q.fixed = sync.OnceValue(q.fixed)
	}
	regime, err := a.regime(q)
	if err != nil {
		return nil, nil, err
	}
	var trial *toys.Ensemble
	reason := "%s rests on too few events for the asymptotic formulae to hold in every figure"
	switch {
	case method != Auto:
		reason = "as requested"
	case a.Objective.Nonlinear:
		reason = "%s rests on yields that are not linear in a parameter of interest, as the asymptotic formulae need"
	case a.Objective.SignalShape != nil:
		reason = "%s rests on a signal whose shape is free, for which the asymptotic formulae do not hold"
	case len(a.Objective.POIs) > 1:
		reason = "%s is about several parameters, for which only toys can check the asymptotic formulae"
	case regime == gaussian && q.farOut:
		a.reasons.add("%s rests on many events, and is far from any threshold", q.name)
		return nil, nil, nil
	case regime == gaussian:
		if trial, err = a.failedTrial(q); trial == nil {
			a.reasons.add("%s rests on many events, and trial toys confirm the asymptotic formulae", q.name)
			return nil, nil, err
		}
		reason = "%s rests on many events, but trial toys do not confirm the asymptotic formulae"
	}
	a.reasons.add(reason, q.name)
	ensemble, figures, err := a.converge(q, regime, trial)
	if err != nil {
		return nil, nil, err
	}
	return ensemble, figures, a.count(ensemble)
}

// A regime says how the log-likelihood ratio of a question is distributed.
type regime int

const (
	// discrete: the events are so few, or so little blurred, that single outcomes and their ties matter.
	// Nonlinear yields and several parameters are put here too, as smoothing takes the statistic to follow one linear function of the data.
	discrete regime = iota
	// smooth: they do not, but the ratio is skewed.
	smooth
	// gaussian: the asymptotic formulae hold if the model is nearly linear.
	gaussian
)

// HasFewEvents reports whether a test between a signal strength and none rests on so few events that Auto would not use the asymptotic formulae.
// It throws no toys, which Auto also does to check the formulae where events are many.
func (c *Compiled) HasFewEvents(ctx context.Context, mu float64) (bool, error) {
	a, err := c.analyse(ctx, Options{Mu: mu})
	if err != nil {
		return false, err
	}
	tested := slices.Clone(a.expected.null)
	tested[a.poi] = a.options.Mu
	return a.regimeBetween(tested, a.expected.null) != gaussian, nil
}

func (a *analysis) regime(q question) (regime, error) {
	plan, err := a.plan(q, q.design, true)
	if err != nil {
		return 0, err
	}
	tested := plan.Tested[len(plan.Tested)/2]
	r := a.regimeBetween(tested, plan.Alternative)
	if r != discrete && a.Objective.Small() && a.typicalGrain(q.Fit, tested[a.poi], plan.Alternative) > coarseGrain {
		return discrete, nil
	}
	return r, nil
}

// typicalGrain is the Grain of the statistic for the data that an alternative predicts. Where the observed data are
// far from those, their own fits can blur a count on which the toys' statistic rests alone.
func (a *analysis) typicalGrain(fit *profile.Fit, mu float64, alternative []float64) float64 {
	point, err := fit.OfAsimov(alternative).At(mu)
	if err != nil {
		return 0
	}
	return a.Objective.Distribution(point.X).Contrast(a.Objective.Distribution(alternative)).Grain()
}

func (a *analysis) regimeBetween(tested, alternative []float64) regime {
	// docs/calibration.md has the models on which these were set.
	const fewestForGaussian = 100
	fewestForSmooth := 2.0 // the many uncertainties of a large model blur even a few events
	if a.Objective.Small() {
		fewestForSmooth = 10
	}
	contrast := a.Objective.Distribution(tested).Contrast(a.Objective.Distribution(alternative))
	leading := contrast.Leading(tested[a.poi] - alternative[a.poi])
	switch {
	case a.Objective.Nonlinear || a.Objective.SignalShape != nil || len(a.Objective.POIs) > 1, leading < fewestForSmooth || contrast.Grain() > coarseGrain:
		return discrete
	case contrast.Events() < fewestForGaussian:
		return smooth
	}
	return gaussian
}

// failedTrial throws a few toys, and returns them unless they show the formulae to be close enough.
// They have the default seed, so the choice of method depends on the model and the data alone.
func (a *analysis) failedTrial(q question) (*toys.Ensemble, error) {
	const finest = 0.7 // as a share of its aim: the error at which a figure that is still in doubt goes to toys
	plan, err := a.plan(q, q.design, true)
	if err != nil {
		return nil, err
	}
	plan.Seed = mc.DefaultSeed
	ensemble, err := toys.New(plan, toys.Runner{Threads: a.options.Threads})
	if err != nil {
		return nil, err
	}
	for n := ensemble.BatchSize; ensemble.Len() <= a.budget(ensemble, cheapWork); n = max(2*n, 3*ensemble.BatchSize) {
		if err := ensemble.Grow(a.ctx, n); err != nil {
			return nil, err
		}
		agree := true
		for i, f := range q.figures(ensemble) {
			switch gap := math.Abs(f.value - q.asymptotic[i]); {
			case f.gap == 0 || gap+1.5*f.mcError < f.gap:
			case gap-2*f.mcError < f.gap && (f.mcError > finest*f.aim || n == ensemble.BatchSize):
				agree = false
			default:
				return ensemble, nil
			}
		}
		if agree {
			return nil, nil
		}
	}
	return ensemble, nil
}

// converge returns an ensemble that covers the answer and is precise enough. It goes on from a trial's toys, if they are those that it would throw.
func (a *analysis) converge(q question, r regime, trial *toys.Ensemble) (*toys.Ensemble, []figure, error) {
	const mostDesigns = 10
	d := q.design
	widened := func(e *toys.Ensemble) bool { return q.widen != nil && q.widen(e, &d) }
	for range mostDesigns {
		ensemble, err := a.newEnsemble(q, d, r, trial)
		if err != nil {
			return nil, nil, err
		}
		trial = nil
		if ensemble, figures, err := a.refine(ensemble, q.figures, widened); ensemble != nil || err != nil {
			return ensemble, figures, err
		}
	}
	return nil, nil, errors.New("the toys do not cross the confidence level anywhere near the asymptotic result; try the option Method = asymptotic, and look at a scan of the profile")
}

// newEnsemble returns an exact sum if that is allowed and possible, and otherwise a first batch of toys.
func (a *analysis) newEnsemble(q question, d design, r regime, trial *toys.Ensemble) (*toys.Ensemble, error) {
	const mostOutcomes = 50_000
	method := a.options.Method
	plan, err := a.plan(q, d, method == Auto && r != discrete)
	if err != nil {
		return nil, err
	}
	ensemble, err := toys.New(plan, a.options.runner())
	if err != nil {
		return nil, err
	}
	if method != Toys {
		limit := min(a.budget(ensemble, mostWork), mostOutcomes)
		if method == Exact {
			limit = 8 * a.budget(ensemble, mostWork)
		}
		if err := ensemble.Enumerate(a.ctx, limit); err != nil || ensemble.Exact() {
			return ensemble, err
		}
	}
	if method == Exact {
		return nil, errors.New("the outcomes are too many to sum, or continuous; use the option Method = toys or auto")
	}
	if trial != nil && trial.Seed == plan.Seed && a.options.Toys == 0 {
		ensemble, trial.Runner = trial, ensemble.Runner
	}
	first := ensemble.BatchSize
	if a.Objective.Small() {
		first *= 3 // a rare toy with a large weight is then less often missed, by the errors too
	}
	if a.options.Toys > 0 {
		first = min(ensemble.BatchSize, plan.Toys(a.options.Toys))
	}
	return ensemble, ensemble.Grow(a.ctx, first)
}

// The work that toys get, in operations: while they count as cheap, as a rule for a test at one mu, and
// for a figure that could not be quoted. A search over mu gets three times that. A core does about 1e10 in a second.
const cheapWork, mostWork, utmostWork = 5e8, 2.4e9, 2e10

// budget returns the number of data sets that some work buys. It counts evaluations of the likelihood and never the clock, so that results repeat.
func (a *analysis) budget(e *toys.Ensemble, operations float64) int {
	const most, evaluationsPerFit = 200_000, 4
	if len(e.Tested) > 1 {
		operations *= 3
	}
	fewest := 1000.0
	if e.Smooth {
		fewest = 100
	}
	evaluations := float64(evaluationsPerFit * (len(e.Tested) + 1))
	if tally, _ := e.Tally(); e.Len() > 0 {
		evaluations = 2 + float64(tally.Evaluations)/float64(e.Len()) // throwing and weighting cost about two
	}
	return int(min(max(operations/(a.Objective.Cost()*evaluations), fewest), most))
}

// refine adds toys until the errors are within their aims or the budget is spent, or to the number asked for.
// If that takes many, it starts again with a stand-in that is adapted to the statistic. It gives up, and returns nil,
// as soon as the design has been widened.
func (a *analysis) refine(e *toys.Ensemble, measure func(*toys.Ensemble) []figure, widened func(*toys.Ensemble) bool) (*toys.Ensemble, []figure, error) {
	// An error is itself uncertain. So the toys go somewhat past what they need, and only a clear shortfall gets a note.
	const fastestGrowth, overshoot, tooFew = 8, 1.25, 1.5
	const worthAdapting = 4   // times the toys so far, which are then lost
	const fewestToCount = 400 // with fewer, the errors of unsmoothed figures cannot be trusted
	cheap, budget, utmost := float64(a.budget(e, cheapWork)), float64(a.budget(e, mostWork)), float64(a.budget(e, utmostWork))
	if a.Objective.Small() {
		cheap, budget = utmost, utmost // its toys can always go for their aims
	}
	for size := e.Len(); ; size = e.Len() {
		var counted []figure
		if e.Smooth && a.Objective.Small() && size >= fewestToCount {
			counted = measure(e.Unsmoothed())
		}
		if widened(e) {
			return nil, nil, nil
		}
		figures := measure(e)
		if contradict(counted, figures) {
			e = e.Unsmoothed()
			continue
		}
		toysFor := toysNeeded(figures, size)
		needed := max(min(toysFor.aim, cheap), min(toysFor.enough, budget), min(toysFor.quotable, utmost))
		wanted := min(overshoot*needed, max(budget, min(overshoot*toysFor.quotable, utmost)))
		next := int(math.Ceil(min(wanted, float64(fastestGrowth*size))/float64(e.BatchSize))) * e.BatchSize
		switch asked := e.Toys(a.options.Toys); {
		case e.Exact() || size == asked:
			return e, figures, nil
		case asked > 0:
			wanted, next = float64(asked), asked
		case needed <= float64(size):
			if toysFor.enough > tooFew*float64(size) {
				a.notes.add("the default number of toys left a Monte Carlo error above its aim; the option Toys asks for more")
			}
			return e, figures, nil
		}
		var err error
		if wanted > float64(worthAdapting*size) && e.CanAdapt() {
			if e, err = e.Adapt(a.ctx); err != nil {
				return nil, nil, err
			}
			if a.options.Toys == 0 {
				next = (next/e.BatchSize + 1) / 2 * e.BatchSize
			}
		}
		if err := e.Grow(a.ctx, next); err != nil {
			return nil, nil, err
		}
	}
}

// contradict reports whether some figure of toys that are only counted is clearly not the smoothed one.
// Smoothing is biased where the stand-in is poor, and its errors do not show that.
func contradict(counted, smoothed []figure) bool {
	const sigmas = 3
	for i, f := range counted {
		if f.aim > 0 && math.Abs(f.value-smoothed[i].value) > max(sigmas*f.mcError, f.gap) {
			return true
		}
	}
	return false
}

// toysNeeded returns, for each level of error, the number of toys at which all figures reach it.
func toysNeeded(figures []figure, size int) (needed precision) {
	for _, f := range figures {
		toysFor := func(level float64) float64 {
			if !(level > 0 && f.mcError > 0) {
				return 0
			}
			return float64(size) * square(f.mcError/level)
		}
		needed.aim = max(needed.aim, toysFor(f.aim))
		needed.enough = max(needed.enough, toysFor(f.enough))
		needed.quotable = max(needed.quotable, toysFor(f.quotable))
	}
	return needed
}

// count adds an ensemble's work to the summary, and fails if too many of its fits did.
func (a *analysis) count(e *toys.Ensemble) error {
	tally, err := a.notes.toys(e.Set)
	s := &a.summary
	s.Method = max(s.Method, methodOf(e))
	s.ToysFailed += tally.Failed
	if e.Exact() {
		s.Outcomes += e.Len()
		return err
	}
	s.Seed = e.Seed
	s.Toys += e.Len()
	s.ToyFits += tally.Fits
	s.ToyFitsRetried += tally.Retried
	return err
}

func methodOf(e *toys.Ensemble) Method {
	if e.Exact() {
		return Exact
	}
	return Toys
}

func square(x float64) float64 { return x * x }
