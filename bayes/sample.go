package bayes

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/nuts"
)

// sample finds the posterior by NUTS. Laplace's approximation first shows that it is proper, and where it lies.
func (p *problem) sample(r *Result) (answer, error) {
	t, curves, err := p.approximateWhole()
	if err != nil {
		return answer{}, err
	}
	e := newEnsemble(t, math.MaxUint64)
	r.Diagnostics, err = e.run(e.posteriorGoal())
	if err != nil {
		return answer{}, err
	}
	if d := r.Diagnostics; d.Divergences > 0 {
		r.note("%d of %d trajectories diverged; up to %g%% are accepted", d.Divergences, d.Draws, 100*mostDivergent)
	}
	r.Method, r.Chains = NUTS, e.export()
	var pooled [][]float64
	for k, m := range r.marginals() {
		draws := e.drawsOf(p.interest[k].parameter)
		s := p.summary(p.interest[k])
		if len(p.interest) == 1 { // A profile over other parameters of interest has steps where it changes valley.
			s.guess = curves[k].axis.logDensity(curves[k].law)
		}
		m.Estimates, m.Errors, m.Density = s.ofDraws(draws, r.Diagnostics.EffectiveSamples)
		pooled = append(pooled, slices.Concat(draws...))
	}
	a := answer{curves, p.integralAt, func() (estimate, error) { return trusted(e.logIntegral()) }}
	if len(pooled) == 1 {
		a.at = func(values []float64) (estimate, error) { return p.sampleAt(values[0]) }
		return a, nil
	}
	return a, p.addJoint(r, pooled)
}

// approximateWhole returns the target over all parameters, and Laplace's approximation along each one of interest.
func (p *problem) approximateWhole() (t *target, curves []*curve, err error) {
	goal := precision{drop: 12, tolerance: 0.1, mostNodes: 80}
	if !p.search && len(p.interest) == 1 { // whose curve then guides the smoothing of the draws
		goal.tolerance, goal.mostNodes = 0.02, 200
	}
	var spreads []float64
	for _, d := range p.interest {
		sub, err := p.along(d)
		if err != nil {
			return nil, nil, err
		}
		c, err := sub.trace(sub.laplace, goal)
		if err != nil {
			return nil, nil, err
		}
		c.law, _, err = c.posterior()
		if err != nil {
			return nil, nil, err
		}
		curves, spreads = append(curves, c), append(spreads, (c.mu(dist.Quantile(c.law, 0.975))-c.mu(dist.Quantile(c.law, 0.025)))/4)
	}
	if !p.search {
		return p.aroundPeaks(spreads), curves, nil
	}
	t, err = p.whole(curves[0].law)
	return t, curves, err
}

// addJoint adds the correlations of several parameters of interest, and the credible regions of the first two.
func (p *problem) addJoint(r *Result, draws [][]float64) (err error) {
	const oneSigma = 0.6827
	r.Correlation = new(infer.Correlation)
	for k, d := range p.interest {
		row := make([]float64, len(draws))
		for l := range row {
			row[l] = stat.Correlation(draws[min(k, l)], draws[max(k, l)], nil)
		}
		row[k] = 1
		r.Correlation.Names, r.Correlation.Matrix = append(r.Correlation.Names, p.name(d)), append(r.Correlation.Matrix, row)
	}
	levels := slices.Compact(slices.Sorted(slices.Values([]float64{oneSigma, p.options.CL})))
	r.Regions, err = credibleRegions([2]priorDensity(p.interest), draws[0], draws[1], levels...)
	return err
}

func (e *ensemble) posteriorGoal() goal {
	const (
		leastSamples   = 1000
		leastInTail    = 10 // effective samples beyond each end of the interval
		limitPrecision = 0.005
		welcomeSamples = 10_000 // for a measurement, which then has its mean to 1% of its width
		// Chains that need more than these for each effective sample are stuck.
		drawsPerSample, gradientsPerSample, leastLongest = 3, 5000, 25_000
	)
	asked := float64(e.options.EffectiveSamples)
	least := max(cmp.Or(asked, leastSamples), 2*leastInTail/(1-e.options.CL))
	effort := int(min(least, mostSamples))
	shortfall := func(d *Diagnostics) (needed, welcome float64) {
		if asked == 0 && !e.search {
			welcome = welcomeSamples / d.EffectiveSamples
		} else if asked == 0 {
			s := e.drawsOf(e.poi)
			limit, mcError := s.Quantile(s.Sorted(), e.options.CL)
			welcome = square(mcError / limit / limitPrecision)
		}
		return least / d.EffectiveSamples, welcome
	}
	longest := max(leastLongest, drawsPerSample*effort)
	return goal{shortfall: shortfall, budget: 1e10, longest: longest, mostGradients: gradientsPerSample * max(effort, leastSamples)}
}

// sampleAt integrates over the nuisances at one signal strength, by chains of their own.
func (p *problem) sampleAt(mu float64) (estimate, error) {
	const precision = 0.005
	t, err := p.nuisancesAt(mu)
	if err != nil {
		return estimate{}, err
	}
	if !slices.Contains(p.held, false) {
		return estimate{value: -p.profile.Value(t.start.mean)}, nil
	}
	e := newEnsemble(t, math.Float64bits(mu))
	var integral estimate
	shortfall := func(d *Diagnostics) (needed, welcome float64) {
		if d.fault() != nil {
			return 0, 0
		}
		integral = e.logIntegral()
		return 0, square(integral.err / precision)
	}
	_, err = e.run(goal{shortfall: shortfall, budget: 3e9, longest: 12_000, mostGradients: 1_500_000})
	if err != nil {
		return estimate{}, err
	}
	return trusted(integral)
}

func square(x float64) float64 { return x * x }

// trusted refuses a bridge so weak that its error estimate is itself in doubt.
func trusted(e estimate) (estimate, error) {
	const largestError = 0.5
	if !(e.err < largestError) {
		return e, fmt.Errorf("the posterior is too far from normal for bridge sampling, whose error in the logarithm is %.2g", e.err)
	}
	return e, nil
}

// drawsOf returns those of one parameter.
func (e *ensemble) drawsOf(i int) nuts.Series {
	for _, s := range e.transforms {
		if s.index == i {
			return e.series(i).Map(s.parameter)
		}
	}
	return e.series(i)
}

func (e *ensemble) export() *Chains {
	c := new(Chains)
	for _, parameter := range e.likelihood.Parameters {
		c.Parameters = append(c.Parameters, parameter.Name)
	}
	for _, w := range e.walkers {
		draws := w.draws
		if e.transforms != nil {
			draws = make([][]float64, len(w.draws))
			for n, u := range w.draws {
				draws[n] = e.parameters(nil, u)
			}
		}
		c.Draws, c.Diverged = append(c.Draws, draws), append(c.Diverged, w.diverged)
	}
	return c
}
