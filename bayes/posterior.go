package bayes

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/model"
)

// Posterior compiles a model for PosteriorOf.
func Posterior(ctx context.Context, m *model.Model, options Options) (*Result, error) {
	c, err := compiled.For(ctx, m)
	if err != nil {
		return nil, err
	}
	return PosteriorOf(ctx, (*infer.Compiled)(c), options)
}

// PosteriorOf integrates the nuisance parameters out of a model. It fails with ErrImproper if there
// is no posterior, and with ErrNotConverged if its chains cannot be trusted.
func PosteriorOf(ctx context.Context, c *infer.Compiled, options Options) (*Result, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	p, err := newProblem(ctx, (*compiled.Model)(c), options.withDefaults())
	if err != nil {
		return nil, err
	}
	tested, err := p.tested()
	if err != nil {
		return nil, err
	}
	r := p.newResult(tested)
	a, err := p.solve(r)
	if err != nil {
		return nil, err
	}
	p.addBayesFactors(r, a, tested)
	r.Notes = append(r.Notes, p.likelihood.BoundNotes(p.fitted(r)...)...)
	for _, width := range p.likelihood.Floored() { // which cuts its prior, wherever the fits lie
		if note := p.likelihood.FloorNote(width); !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for k, m := range r.marginals() {
		whose := "the posterior's tail"
		if r.Others != nil {
			whose += fmt.Sprintf(" in %q", m.POI)
		}
		if !a.curves[k].hasMoment(1) {
			m.Mean, m.Std = math.NaN(), math.NaN()
			r.note("%s is too heavy for a mean or a standard deviation", whose)
		} else if !a.curves[k].hasMoment(2) {
			m.Std = math.NaN()
			r.note("%s is too heavy for a standard deviation", whose)
		}
		if p.likelihood.Observed == nil {
			m.AsimovLimit, m.Limit = m.Limit, math.NaN()
		}
	}
	if p.likelihood.Observed == nil {
		r.note("the model has no data, so all results are for the counts expected with no signal")
	}
	return r, nil
}

// fitted returns the fits up to a search's limit, and those at each parameter of interest's bounds if they cut off the likelihood.
func (p *problem) fitted(r *Result) [][]float64 {
	const cutOff = 4.5 // in ln L: three sigma
	fitted := [][]float64{p.profile.Best.X}
	for _, point := range p.profile.Points() {
		if p.search && point.At <= r.Limit {
			fitted = append(fitted, point.X)
		}
	}
	for _, d := range p.interest {
		fit, parameter := p.profile, p.likelihood.Parameters[d.parameter]
		if d.parameter != p.poi {
			fit = fit.Along(d.parameter)
		}
		for _, bound := range []float64{d.from, d.to} {
			if math.IsInf(bound, 0) || bound != parameter.Max && (d.strength || bound != parameter.Min) {
				continue
			}
			if point, err := fit.At(bound); err == nil && point.Value < fit.Best.Value+cutOff {
				fitted = append(fitted, point.X)
			}
		}
	}
	return fitted
}

func (p *problem) newResult(tested []float64) *Result {
	o := p.options
	r := &Result{
		Mu: math.NaN(), PriorOdds: o.PriorOdds, FalseClaimLoss: o.FalseClaimLoss, MissLoss: o.MissLoss, CL: o.CL,
		Channels: p.source.ChannelNames(), Notes: slices.Clone(p.likelihood.Notes),
	}
	if p.summed {
		r.note(choicesNote)
	}
	if tested != nil {
		r.Mu = tested[0]
	}
	if !p.search {
		r.Null, r.Tested = p.hypothesis(p.null()), p.hypothesis(tested)
	}
	for k, d := range p.interest {
		if m := (Marginal{POI: p.name(d), Prior: d.name, PriorRange: [2]float64{d.from, d.to}}); k == 0 {
			r.Marginal = m
		} else {
			r.Others = append(r.Others, m)
		}
		switch {
		case d.outside <= 1e-3:
		case p.search:
			r.note("the prior has %.3g%% of its probability below 0; it is cut there and normalised again", 100*d.outside)
		default:
			r.note("the prior of %q has %.3g%% of its probability outside its range; it is cut there and normalised again", p.name(d), 100*d.outside)
		}
	}
	return r
}

func (p *problem) summary(d priorDensity) summary {
	return summary{prior: d, cl: p.options.CL, measures: !p.search}
}

// An answer is what a method leaves for the comparison of hypotheses. Its integrals are logarithms.
type answer struct {
	curves []*curve // by parameter of interest
	// at integrates over the nuisances, and overPrior over the parameters of interest too.
	at        func(values []float64) (estimate, error)
	overPrior func() (estimate, error)
}

// These budgets are in operations for each value of the parameter of interest.
const quadratureBudget, budgetIfAsked = 4e7, 2e9

// solve chooses the method, and fills in the estimates.
func (p *problem) solve(r *Result) (answer, error) {
	r.Reason = "as asked"
	switch method, several := p.options.Method, len(p.interest) > 1; {
	case several && method == Quadrature:
		return answer{}, errors.New("quadrature is for one parameter of interest; use the option Method = nuts, or choose one with the option POI")
	case several && method == Auto:
		r.Reason = "several parameters of interest"
	case method == Quadrature:
		q := p.newQuadrature(budgetIfAsked)
		if q == nil {
			return answer{}, errors.New("the model has too many nuisance parameters for quadrature; use the option Method = nuts")
		}
		return q.solve(r)
	case method == Auto:
		r.Reason = "too many nuisance parameters for quadrature"
		if q := p.newQuadrature(quadratureBudget); q != nil {
			r.Reason = "few dimensions"
			a, err := q.solve(r)
			if !errors.Is(err, errInaccurate) {
				return a, err
			}
			r.Reason = "quadrature proved too coarse"
		}
	}
	return p.sample(r)
}

var errInaccurate = errors.New("quadrature is not accurate on this model; use the option Method = nuts")

// The two rules of a quadrature must agree this well. The finer one is much better than that.
const quadratureTolerance = 5e-3

func (q *quadrature) solve(r *Result) (answer, error) {
	const (
		tailDrop, finerDrop = 11, 4 // in the log posterior, below the tail that the limit leaves out
		cheap               = 200   // evaluations for each signal strength
	)
	goal := precision{drop: tailDrop - math.Log(1-q.options.CL), tolerance: 1e-3, mostNodes: 400}
	if q.evaluations(float64(len(q.fine.Nodes))) < cheap {
		goal = precision{drop: goal.drop + finerDrop, tolerance: 1e-6, mostNodes: 2000}
	}
	c, err := q.trace(q.marginal, goal)
	if err != nil {
		return answer{}, err
	}
	if !(c.worstError() < quadratureTolerance) {
		return answer{}, errInaccurate
	}
	law, logTotal, err := c.posterior()
	if err != nil {
		return answer{}, err
	}
	r.Method = Quadrature
	r.Estimates, r.Density = q.summary(q.prior).ofLaw(law, c.axis)
	at := func(values []float64) (estimate, error) { return q.at(values[0]) }
	return answer{[]*curve{c}, at, func() (estimate, error) { return estimate{logTotal, c.worstError()}, nil }}, nil
}

// at is marginal, by chains where the rules disagree.
func (q *quadrature) at(mu float64) (estimate, error) {
	e, err := q.orImpossible(q.marginal)(mu)
	if err == nil && !(e.err < quadratureTolerance) {
		return q.sampleAt(mu)
	}
	return e, err
}

// addBayesFactors adds those, the marginal likelihoods and the decisions (Kass and Raftery,
// J. Am. Stat. Assoc. 90 (1995) 773). One that fails is withheld.
func (p *problem) addBayesFactors(r *Result, a answer, tested []float64) {
	attempt := func(what string, integrate func() (estimate, error)) estimate {
		e, err := integrate()
		if err != nil {
			r.note("the marginal likelihood %s is withheld, and so is a Bayes factor that needs it: %v", what, err)
			return estimate{math.NaN(), math.NaN()}
		}
		return e
	}
	at := func(values []float64) estimate {
		if values == nil {
			return estimate{math.NaN(), math.NaN()}
		}
		return attempt(fmt.Sprintf("at %v", p.hypothesis(values)), func() (estimate, error) { return a.at(values) })
	}
	null := estimate{value: math.Inf(-1)}
	if p.onlySignal() {
		r.note("the data are impossible without a signal, so the Bayes factor is infinite")
	} else {
		null = at(p.null())
	}
	logNormalisation := p.logNormalisation()
	if math.IsInf(logNormalisation, 0) {
		logNormalisation = math.NaN()
		r.note("marginal likelihoods are withheld, as a nuisance parameter has a flat prior over an infinite range; " +
			"the Bayes factors share that prior, and its normalisation cancels")
	}
	r.LogNullLikelihood, r.LogNullLikelihoodError = null.value+logNormalisation, null.err
	r.Comparison = compare(at(tested), null, logNormalisation, p.options)
	if math.IsInf(r.BayesFactor, 1) && !p.onlySignal() {
		r.note("the Bayes factor is too large to store; use its logarithm")
	}
	if slices.ContainsFunc(p.interest, func(d priorDensity) bool { return d.law == nil }) {
		r.note("the prior is improper, so the Bayes factor of any signal against none is undefined, and is withheld")
		return
	}
	r.AnySignal = new(compare(attempt("over the prior", a.overPrior), null, logNormalisation, p.options))
}
