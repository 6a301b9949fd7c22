package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// An analysis holds the fits that one test, limit or interval rests on.
type analysis struct {
	ctx     context.Context
	options Options
	*profile.Fitter
	poi int
	// lowest bounds the best fit from below.
	lowest float64
	// signed marks the analysis of a measurement, whose experiments have no null and no Asimov data of their own.
	signed  bool
	summary Summary
	notes   notes
	reasons reasons // for the choice of method

	// observed is nil if there are no observed results. expected is the same experiment if they are post-fit.
	observed, expected *experiment
	// others are the further fits that the results rest on.
	others []*profile.Fit
}

// An experiment is a data set, with the background that it implies.
type experiment struct {
	*profile.Fit
	// null is the fit with no signal. It leaves out any events that only a signal can explain.
	null []float64
	// onlySignal is set if there are such events.
	onlySignal bool
	// asimov is the fit to the data that null predicts.
	asimov *profile.Fit
	// predicted says that the data are a prediction, which stands for the median outcome.
	predicted bool
}

// asking checks the options of a question about the parameter of interest, and returns the model that answers it.
func (c *Compiled) asking(ctx context.Context, options Options) (*compiled.Model, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	c, err := c.ForBlinded(ctx, options.Expected)
	if err != nil {
		return nil, err
	}
	return c.inner().Asking()
}

// analyse prepares a question about the parameter of interest.
func (c *Compiled) analyse(ctx context.Context, options Options) (*analysis, error) {
	m, err := c.asking(ctx, options)
	if err != nil {
		return nil, err
	}
	if source := m.Source(); !source.HasSignal() {
		return nil, fmt.Errorf("the signal that %q scales is zero in every bin, so there is nothing to test; check the signal's name, range and channels", source.POI)
	}
	// Questions that agree in these options start from the same fits.
	type footing struct {
		Statistic
		Expectation
		expectedOnly bool
	}
	var fitter *profile.Fitter
	shared, err := compiled.Remember(m, footing{options.Statistic, options.Expected, options.ExpectedOnly}, func() (*analysis, error) {
		a, err := newAnalysis(ctx, m, options)
		if err != nil {
			return nil, err
		}
		fitter = a.Fitter
		return a.on(context.Background(), &profile.Fitter{Tally: a.Tally}, Options{}), nil
	})
	if err != nil {
		return nil, err
	}
	if fitter == nil {
		fitter = profile.NewFitter(ctx, m.Likelihood()).WithThreads(options.Threads)
		fitter.Tally = shared.Tally
	}
	return shared.on(ctx, fitter, options), ctx.Err()
}

// on returns a copy of a new analysis, for another question.
func (a analysis) on(ctx context.Context, fitter *profile.Fitter, options Options) *analysis {
	a.ctx, a.Fitter, a.options, a.notes = ctx, fitter, options.withDefaults(), slices.Clone(a.notes)
	a.options.Expected, a.summary.CL = a.summary.Expected, a.options.CL
	a.summary.Channels = slices.Clone(a.summary.Channels)
	fork := func(e experiment) *experiment {
		same := e.Fit == e.asimov
		if e.Fit, e.asimov = e.On(fitter), e.asimov.On(fitter); same {
			e.asimov = e.Fit
		}
		return &e
	}
	same := a.observed == a.expected
	if a.expected = fork(*a.expected); same {
		a.observed = a.expected
	} else if a.observed != nil {
		a.observed = fork(*a.observed)
	}
	return &a
}

// blankAnalysis returns one that has no fits yet.
func blankAnalysis(ctx context.Context, m *compiled.Model, options Options) *analysis {
	l, source := m.Likelihood(), m.Source()
	options = options.withDefaults()
	if l.Observed == nil {
		options.Expected = PreFit
	}
	a := &analysis{ctx: ctx, options: options, poi: l.POI, notes: slices.Clone(l.Notes)}
	if options.Expected == PreFit && l.Observed != nil && !source.Asimov {
		a.notes = append(a.notes, startsAsTruth(source)...)
	}
	a.summary = Summary{
		Method: Asymptotic, Statistic: options.Statistic, Expected: options.Expected, CL: options.CL,
		POI: source.POI, Channels: source.ChannelNames(), Asimov: source.Asimov,
	}
	return a
}

func newAnalysis(ctx context.Context, m *compiled.Model, options Options) (*analysis, error) {
	a, l := blankAnalysis(ctx, m, options), m.Likelihood()
	options = a.options
	switch p := l.Parameters[a.poi]; {
	case p.Strict && (p.Min > 0 || p.Max <= 0):
		return nil, fmt.Errorf("the range of %q is %g to %g, and a test needs 0 and more in it; widen it", p.Name, p.Min, p.Max)
	case p.Strict:
		a.lowest = p.Min
	case options.Statistic == Q && l.Nonlinear: // which may have no value below the parameter's range
		a.lowest = min(p.Min, 0)
	case options.Statistic == Q:
		a.lowest = math.Inf(-1)
	}
	if l.Observed == nil || options.ExpectedOnly && options.Expected == PreFit {
		a.Fitter = profile.NewFitter(ctx, l).WithThreads(options.Threads)
	} else if err := a.observe(m); err != nil {
		return nil, err
	}
	a.expected = a.observed
	if options.Expected == PreFit {
		a.expected = a.predict(a.nominal(0))
	}
	if options.ExpectedOnly {
		a.observed = nil
	} else if l.Observed == nil {
		a.notes.add("the model has no data, so there are no observed results")
	}
	return a, a.checkIdentified(a.expected.asimov, a.poi)
}

// observe makes the free fit to the data, and the one with no signal.
func (a *analysis) observe(m *compiled.Model) error {
	fit, err := m.Fit(a.ctx, 0, a.options.Threads)
	if err != nil {
		return err
	}
	a.Fitter = fit.Fitter
	e, background := &experiment{Fit: fit, predicted: m.Source().Asimov}, fit
	if rest, onlySignal := a.Objective.Background(fit.Data); onlySignal {
		if a.options.Statistic == Ratio {
			return errors.New("events were seen where no background is expected, so the simple likelihood ratio is infinite; use the option Statistic = qtilde")
		}
		e.onlySignal, background = true, fit.Of(rest, fit.Best.X)
		if err := background.Minimize(fit.Best.X); err != nil {
			return err
		}
	}
	null, err := background.At(0)
	if err == nil && a.lowest < 0 {
		fit.Lower[a.poi] = a.lowest
		err = fit.Minimize(fit.Best.X)
	}
	if err == nil {
		e.null, e.asimov = null.X, a.asimov(null.X)
		a.observed = e
	}
	return err
}

// checkIdentified refuses a parameter of interest that others can stand in for at any value, and notes one for which they can up to a bound.
// The fit follows that parameter.
func (a *analysis) checkIdentified(fit *profile.Fit, parameter int) error {
	const remedy = "fix or constrain one of them, or add a control region"
	var names []string
	others, everywhere := fit.Compensating()
	for _, i := range others {
		names = append(names, a.Parameters[i].Name)
	}
	switch poi := a.Parameters[parameter].Name; {
	case everywhere && names == nil:
		return fmt.Errorf("%q has no effect on the prediction; check the samples that it scales", poi)
	case everywhere:
		return fmt.Errorf("the data cannot tell %q from %s, which can make up for any value of it; %s", poi, suggest.List(names), remedy)
	case names != nil:
		a.notes.add("the data cannot tell %q from %s until a bound is reached, so its best fit is arbitrary and a limit rests on that bound; %s", poi, suggest.List(names), remedy)
	}
	return nil
}

func (a *analysis) nominal(mu float64) []float64 {
	x := a.Objective.Nominal()
	x[a.poi] = mu
	return x
}

// asimov returns the fit to the data that x predicts, which is x itself.
func (a *analysis) asimov(x []float64) *profile.Fit {
	fit := a.NewFit(nil)
	fit.Lower[a.poi] = a.lowest
	return fit.OfAsimov(x)
}

// predict returns the experiment that sees just the background.
func (a *analysis) predict(null []float64) *experiment {
	return (&experiment{null: null, asimov: a.asimov(null)}).typical()
}

// typical returns the experiment that sees just the background which this one implies.
func (e *experiment) typical() *experiment {
	return &experiment{Fit: e.asimov, null: e.null, asimov: e.asimov, predicted: true}
}

// hypothesis returns the parameters that fit an experiment best at a signal strength.
func (e *experiment) hypothesis(mu float64) ([]float64, error) {
	if mu == 0 && e.null != nil {
		return e.null, nil
	}
	if _, err := e.Approach(mu, math.Inf(1)); err != nil { // which finds a start where a negative signal spoils the usual ones
		return nil, err
	}
	point, err := e.At(mu)
	return point.X, err
}

// eachExperiment visits the experiments behind the expected and the observed results: one, if they are the same.
func (a *analysis) eachExperiment(visit func(e *experiment, observed, expected bool) error) error {
	expected := a.expected
	if a.options.Method != Asymptotic && expected.excessPullsFar() {
		expected = expected.typical()
	}
	err := visit(expected, expected == a.observed, true)
	if err != nil || a.observed == nil || a.observed == expected {
		return err
	}
	return visit(a.observed, true, false)
}

// excessPullsFar reports whether a fit near the median limit explains an excess by nuisance parameters, such as the signal's
// own, that lie far from those of the typical experiment. Toys from there would say nothing of what the background alone excludes.
func (e *experiment) excessPullsFar() bool {
	const far, medianLimit = 3, 2 // in standard deviations
	if !(e.Best.At > 0) {
		return false
	}
	sigma := e.asimov.Sigma()
	if e.Best.At < far*sigma {
		return false
	}
	mu := medianLimit * sigma
	pulled, err := e.hypothesis(mu)
	typical, typicalErr := e.typical().hypothesis(mu)
	return err == nil && typicalErr == nil && e.Objective.Distribution(pulled).Contrast(e.Objective.Distribution(typical)).Separation() > far
}

// alpha is one minus the confidence level.
func (a *analysis) alpha() float64 { return 1 - a.options.CL }

// finish returns the summary of results that reach up to a signal strength.
func (a *analysis) finish(reach float64) Summary { return a.finishWithin(0, reach) }

// finishWithin returns that of results which lie in a range. A search's also rest on the fits below it.
func (a *analysis) finishWithin(low, high float64) Summary {
	if !a.signed {
		low = min(low, 0)
	}
	slack := 0.001 * (high - low)
	var fitted [][]float64
	for _, fit := range append([]*profile.Fit{a.expected.Fit, a.expected.asimov, cmp.Or(a.observed, a.expected).Fit}, a.others...) {
		fitted = append(fitted, fit.Best.X)
		for _, p := range fit.Points() {
			if p.At <= high+slack && (p.At >= low-slack || !a.signed) {
				fitted = append(fitted, p.X)
			}
		}
	}
	if a.observed != nil {
		a.notes.minimum(a.observed.Fit)
		a.summary.Choices = choicesOf(a.observed.Fit)
	}
	a.notes.bounds(a.Objective.Likelihood, fitted...)
	a.summary.Fits, a.summary.Reason = fitsOf(a.Tally), a.reasons.String()
	a.summary.Notes = a.notes
	return a.summary
}
