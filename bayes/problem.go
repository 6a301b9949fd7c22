package bayes

import (
	"context"
	"errors"
	"math"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// A problem is a likelihood with its data and its priors.
type problem struct {
	ctx        context.Context
	options    Options
	source     *model.Model
	likelihood *likelihood.Likelihood
	// interest has the prior of each free parameter of interest. poi is the one that the profile follows, and prior is its own.
	interest []priorDensity
	poi      int
	prior    priorDensity
	// search says that there is one, a signal strength. Any other problem is a measurement.
	search bool
	// summed says that the likelihood is a sum over the choices of discrete parameters.
	summed bool

	profile *profile.Fit
	sigma   float64 // the rough uncertainty of a search's signal strength
	// held marks poi and the fixed parameters.
	held []bool
	// valleys are a measurement's minima, without their images under a change of sign of the even parameters.
	valleys []profile.Point
	even    []int
}

func newProblem(ctx context.Context, m *compiled.Model, options Options) (*problem, error) {
	if m.Source().HasBlinded() {
		return nil, errors.New("the model has blinded channels, and a posterior needs all; pass it through infer.WithoutData or infer.Asimov")
	}
	m, err := askingAboutFree(m)
	if err != nil {
		return nil, err
	}
	l := m.Likelihood()
	p := &problem{ctx: ctx, options: options, source: m.Source(), likelihood: l}
	if err := p.resolvePriors(); err != nil {
		return nil, err
	}
	p.poi = p.prior.parameter
	if l.Envelopes != nil {
		p.summed = l.Switches > 0
		if err := p.sumOverChoices(); err != nil {
			return nil, err
		}
		l = p.likelihood
	}
	switch {
	case !p.search:
		err = p.fitWithinPriors()
	case l.Observed == nil:
		fitter, none := profile.NewFitter(ctx, l), l.Nominal()
		none[p.poi] = 0
		p.profile = fitter.NewFit(nil).OfAsimov(none)
		p.profile.Lower[p.poi] = 0
	case l.Envelopes != nil:
		p.profile = profile.NewFitter(ctx, l).NewFit(l.Observed)
		p.profile.Lower[p.poi] = 0
		err = p.profile.Search(nil)
	default:
		p.profile, err = m.Fit(ctx, 0, options.Threads)
	}
	if err != nil {
		return nil, err
	}
	p.profile.Options.Tolerance = 1e-3 // fits only say where to integrate, so rough ones do
	p.markHeld()
	p.sigma = p.profile.Sigma()
	return p, nil
}

func (p *problem) markHeld() {
	p.held = make([]bool, len(p.likelihood.Parameters))
	for i := range p.held {
		p.held[i] = i == p.poi || p.profile.Holds(i)
	}
}

// stiffness returns what the Fisher matrix at a minimum x lacks to describe the nuisances' posterior:
// the width of their ranges, and the slope of any that is pressed against a bound.
func (p *problem) stiffness(x []float64) []float64 {
	const widest = 1e-4 // The prior on an infinite range counts as 100 times wider than the parameter's size.
	extra := make([]float64, len(x))
	p.profile.Gradient(x, extra)
	onEdge := p.likelihood.Margin(x, nil) < nearEdge
	for i, slope := range extra {
		if onEdge && x[i] > p.profile.Lower[i] && x[i] < p.profile.Upper[i] {
			slope = 0 // it presses on the edge, and does not hinder moves along that
		}
		width := p.profile.Upper[i] - p.profile.Lower[i]
		extra[i] = 0
		if p.held[i] {
			continue
		}
		extra[i] = slope * slope
		if p.likelihood.Parameters[i].Constraint.Shape == model.Unconstrained {
			extra[i] += max(12/(width*width), widest/(1+x[i]*x[i])) // A flat prior has the variance width^2/12.
		}
	}
	return extra
}

// precision returns that of a normal approximation around a minimum x.
func (p *problem) precision(x []float64, held []bool) *likelihood.Metric {
	metric := p.likelihood.NewMetric(p.profile.Data, p.offEdge(x), nil, held)
	metric.Stiffen(p.stiffness(x))
	return metric
}

// laplace returns Laplace's approximation to the log marginal likelihood at a signal strength, less a constant
// (Tierney and Kadane, J. Am. Stat. Assoc. 81 (1986) 82).
func (p *problem) laplace(mu float64) (estimate, error) {
	fit, err := p.profile.At(mu)
	if err != nil {
		return estimate{}, err
	}
	return estimate{value: -fit.Value - p.precision(fit.X, p.held).LogDet()/2}, nil
}

// logNormalisation returns what turns the logarithm of an integral of exp(-objective) into that of the
// probability of the counts. It is -Inf if a nuisance has a flat prior over an infinite range.
func (p *problem) logNormalisation() float64 {
	sum := -p.profile.Constant()
	for i, parameter := range p.likelihood.Parameters {
		lower, upper := p.profile.Lower[i], p.profile.Upper[i]
		law, logScale := constraintLaw(parameter.Constraint, p.profile.Data.Auxiliary()[i])
		switch {
		case p.isOfInterest(i) || law == nil && p.held[i]:
		case law == nil:
			sum -= math.Log(upper - lower)
		case p.held[i]:
			sum -= logScale + law.LogPDF(lower)
		default:
			sum -= logScale + dist.LogProbability(law, lower, upper)
		}
	}
	return sum
}

// constraintLaw writes a constraint, as a function of its parameter, as exp(logScale) times a density.
func constraintLaw(c model.Constraint, observed float64) (law dist.Distribution, logScale float64) {
	switch c.Shape {
	case model.Gaussian:
		if c.SigmaBelow > 0 {
			return dist.SplitNormal{Mode: observed, Below: c.SigmaBelow, Above: c.Sigma}, 0
		}
		return dist.Normal{Mean: observed, Sigma: c.Sigma}, 0
	case model.Poisson:
		return dist.Gamma{Shape: observed + 1, Rate: c.Tau}, -math.Log(c.Tau)
	}
	return nil, 0
}

// An estimate is a number with its numerical or Monte Carlo error.
type estimate struct{ value, err float64 }

// covarianceColumn returns column i of the inverse of a metric in n parameters.
func covarianceColumn(metric *likelihood.Metric, n, i int) []float64 {
	column, unit := make([]float64, n), make([]float64, n)
	unit[i] = 1
	metric.Solve(column, unit)
	return column
}
