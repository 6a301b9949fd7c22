package infer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// An analysis holds the fits that the questions of one call share.
type analysis struct {
	ctx        context.Context
	options    Options
	likelihood likelihood.Likelihood
	fitter     *profile.Fitter
	poi        int
	summary    Summary
	reasons    []string // for the choice of method

	// observed is nil without data. expected is the same experiment if results are post-fit.
	observed, expected *experiment
}

// An experiment is a data set, with the background that it implies.
type experiment struct {
	*profile.Curve
	// null is the fit with no signal. It leaves out any events that only a signal can explain.
	null []float64
	// onlySignal is set if there are such events.
	onlySignal bool
	// asimov is the curve of the data that null predicts.
	asimov *profile.Curve
}

// analyse compiles a model and answers one question about it.
func analyse[R any](ctx context.Context, m *model.Model, options Options, question func(*analysis) (R, error)) (result R, err error) {
	if m, err = options.Expected.ForBlinded(ctx, m); err != nil {
		return result, err
	}
	l, err := likelihood.Compile(likelihood.WithFreePOI(m))
	if err != nil {
		return result, err
	}
	if !l.HasSignal() {
		return result, fmt.Errorf("the signal that %q scales is zero in every bin, so there is nothing to test; check the signal's name, range and channels", m.POI)
	}
	a, err := newAnalysis(ctx, l, options)
	if err != nil {
		return result, err
	}
	a.summary.Channels, a.summary.Asimov = m.ChannelNames(), m.Asimov
	return question(a)
}

func newAnalysis(ctx context.Context, l likelihood.Likelihood, options Options) (*analysis, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	if l.POI() < 0 {
		return nil, errors.New("the model has no parameter of interest; name one with --poi")
	}
	options = options.withDefaults()
	if l.Observed() == nil {
		options.Expected = PreFit
	}
	a := &analysis{ctx: ctx, options: options, likelihood: l, fitter: profile.NewFitter(l), poi: l.POI()}
	a.summary = Summary{
		Method: Asymptotic, Statistic: options.Statistic, Expected: options.Expected, CL: options.CL,
		POI: l.Parameters()[a.poi].Name, Notes: slices.Clone(l.Notes()),
	}
	a.fitter.Lower[a.poi] = 0
	if l.Observed() == nil {
		a.summary.note("the model has no data, so there are no observed results")
	} else if err := a.observe(); err != nil {
		return nil, err
	}
	a.expected = a.observed
	if options.Expected == PreFit {
		null := a.nominal(0)
		asimov := a.asimov(null)
		a.expected = &experiment{Curve: asimov, null: null, asimov: asimov}
	}
	return a, nil
}

// observe makes the free fit to the data, and the one with no signal.
func (a *analysis) observe() error {
	data := a.likelihood.Observed()
	a.fitter.SetData(data)
	curve, err := a.fitter.Search(data, a.poi, a.fitter.Start())
	if err != nil {
		return err
	}
	a.summary.Notes = noteUnfolded(a.summary.Notes, a.fitter)
	e := &experiment{Curve: curve}
	if rest, onlySignal := a.likelihood.Background(data); onlySignal {
		if a.options.Statistic == Ratio {
			return errors.New("events were seen where no background is expected, so the simple likelihood ratio is infinite; use --test-stat qtilde")
		}
		e.onlySignal = true
		if curve, err = a.fitter.Fit(rest, a.poi, curve.Best.X); err != nil {
			return err
		}
	}
	null, err := curve.At(a.ctx, 0)
	if err != nil {
		return err
	}
	if a.options.Statistic == Q {
		a.fitter.Lower[a.poi] = math.Inf(-1)
		if e.Curve, err = a.fitter.Fit(data, a.poi, e.Best.X); err != nil {
			return err
		}
	}
	e.null, e.asimov = null.X, a.asimov(null.X)
	a.observed = e
	return nil
}

func (a *analysis) nominal(mu float64) []float64 {
	x := profile.Nominal(a.likelihood)
	x[a.poi] = mu
	return x
}

func (a *analysis) asimov(x []float64) *profile.Curve {
	return a.fitter.Asimov(a.likelihood.Asimov(x), a.poi, x)
}

// hypothesis returns the parameters that fit an experiment best at a signal strength.
func (a *analysis) hypothesis(e *experiment, mu float64) ([]float64, error) {
	if mu == 0 {
		return e.null, nil
	}
	point, err := e.At(a.ctx, mu)
	return point.X, err
}

// alpha is one minus the confidence level.
func (a *analysis) alpha() float64 { return 1 - a.options.CL }

func (a *analysis) finish() Summary {
	a.summary.Fits, a.summary.Reason = fitsOf(a.fitter.Tally), strings.Join(a.reasons, "; ")
	return a.summary
}
