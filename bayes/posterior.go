package bayes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/model"
)

// Posterior compiles a model for PosteriorOf.
func Posterior(ctx context.Context, m *model.Model, options Options) (*Result, error) {
	c, err := infer.Compile(m)
	if err != nil {
		return nil, err
	}
	return PosteriorOf(ctx, c, options)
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
	r := p.newResult()
	a, err := p.solve(r)
	if err != nil {
		return nil, err
	}
	p.addBayesFactors(r, a)
	r.Notes = append(r.Notes, p.likelihood.BoundNotes(p.fitted(r.Limit)...)...)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !a.curve.hasMoment(1) {
		r.Mean, r.Std = math.NaN(), math.NaN()
		r.note("the posterior's tail is too heavy for a mean or a standard deviation")
	} else if !a.curve.hasMoment(2) {
		r.Std = math.NaN()
		r.note("the posterior's tail is too heavy for a standard deviation")
	}
	if p.likelihood.Observed == nil {
		r.AsimovLimit, r.Limit = r.Limit, math.NaN()
		r.note("the model has no data, so all results are for the counts expected with no signal")
	}
	return r, nil
}

// fitted returns the fits up to a limit, and the one at the signal strength's upper bound if that cuts off the likelihood.
func (p *problem) fitted(limit float64) [][]float64 {
	const cutOff = 4.5 // in ln L: three sigma
	fitted := [][]float64{p.profile.Best.X}
	for _, point := range p.profile.Points() {
		if point.At <= limit {
			fitted = append(fitted, point.X)
		}
	}
	if bound := p.profile.Upper[p.poi]; bound == p.prior.to && !math.IsInf(bound, 1) {
		if point, err := p.profile.At(bound); err == nil && point.Value < p.profile.Best.Value+cutOff {
			fitted = append(fitted, point.X)
		}
	}
	return fitted
}

func (p *problem) newResult() *Result {
	o, m := p.options, p.source
	r := &Result{
		Mu: o.Mu, PriorOdds: o.PriorOdds, FalseClaimLoss: o.FalseClaimLoss, MissLoss: o.MissLoss, CL: o.CL, POI: m.POI,
		Prior: cmp.Or(o.Prior.name, flat), PriorRange: [2]float64{p.prior.from, p.prior.to}, Notes: slices.Clone(p.likelihood.Notes),
	}
	r.Channels = m.ChannelNames()
	if law := o.Prior.law; law != nil && dist.CDF(law, 0) > 1e-3 {
		r.note("the prior has %.3g%% of its probability below 0; it is cut there and normalised again", 100*dist.CDF(law, 0))
	}
	return r
}

// An answer is what a method leaves for the comparison of hypotheses. Its integrals are logarithms.
type answer struct {
	curve *curve
	// at integrates over the nuisances, and overPrior over the signal strength too.
	at        func(mu float64) (estimate, error)
	overPrior func() (estimate, error)
}

// solve chooses the method, and fills in the estimates.
func (p *problem) solve(r *Result) (answer, error) {
	const budget, budgetIfAsked = 4e7, 2e9 // in operations for each signal strength
	r.Reason = "as asked"
	switch p.options.Method {
	case Quadrature:
		q := p.newQuadrature(budgetIfAsked)
		if q == nil {
			return answer{}, errors.New("the model has too many nuisance parameters for quadrature; use the option Method = nuts")
		}
		return q.solve(r)
	case Auto:
		r.Reason = "too many nuisance parameters for quadrature"
		if q := p.newQuadrature(budget); q != nil {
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
	ofLog, logTotal, err := c.posterior()
	if err != nil {
		return answer{}, err
	}
	r.Method = Quadrature
	r.Estimates, r.Density = summary{q.prior, q.options.CL}.ofLog(ofLog)
	at := func(mu float64) (estimate, error) {
		e, err := q.marginal(mu)
		if err == nil && !(e.err < quadratureTolerance) {
			return q.sampleAt(mu)
		}
		return e, err
	}
	return answer{c, at, func() (estimate, error) { return estimate{logTotal, c.worstError()}, nil }}, nil
}

// addBayesFactors adds those, the marginal likelihoods and the decisions (Kass and Raftery,
// J. Am. Stat. Assoc. 90 (1995) 773). One that fails is withheld.
func (p *problem) addBayesFactors(r *Result, a answer) {
	attempt := func(what string, integrate func() (estimate, error)) estimate {
		e, err := integrate()
		if err != nil {
			r.note("the marginal likelihood %s is withheld, and so is a Bayes factor that needs it: %v", what, err)
			return estimate{math.NaN(), math.NaN()}
		}
		return e
	}
	at := func(mu float64) estimate {
		return attempt(fmt.Sprintf("at %s = %g", r.POI, mu), func() (estimate, error) { return a.at(mu) })
	}
	null := estimate{value: math.Inf(-1)}
	if p.onlySignal() {
		r.note("the data are impossible without a signal, so the Bayes factor is infinite")
	} else {
		null = at(0)
	}
	logNormalisation := p.logNormalisation()
	if math.IsInf(logNormalisation, 0) {
		logNormalisation = math.NaN()
		r.note("marginal likelihoods are withheld, as a nuisance parameter has a flat prior over an infinite range; " +
			"the Bayes factors share that prior, and its normalisation cancels")
	}
	r.LogNullLikelihood, r.LogNullLikelihoodError = null.value+logNormalisation, null.err
	r.Comparison = compare(at(p.options.Mu), null, logNormalisation, p.options)
	if math.IsInf(r.BayesFactor, 1) && !p.onlySignal() {
		r.note("the Bayes factor is too large to store; use its logarithm")
	}
	if p.prior.ofLog == nil {
		r.note("the prior is improper, so the Bayes factor of any signal against none is undefined, and is withheld")
		return
	}
	r.AnySignal = new(compare(attempt("over the prior", a.overPrior), null, logNormalisation, p.options))
}
