package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
)

// Each use of toys has random streams of its own.
const (
	discoveryStream = iota
	exclusionStream
	limitStream
	lowerEndStream
	upperEndStream
	expectedDiscoveryStream
	goodnessStream
	validationStream
)

// A design says what an ensemble is for.
type design struct {
	stream    uint64
	statistic toys.Statistic
	// tested are the values of mu to fit at, in rising order, and sources those to throw toys from.
	tested, sources []float64
	alternative     float64
}

// statistic returns the chosen statistic in the terms of toys, given what the profile likelihood ratio would be.
func (a *analysis) statistic(profiled toys.Statistic) toys.Statistic {
	if a.options.Statistic == Ratio {
		return toys.Ratio
	}
	return profiled
}

// nodes returns values of mu in geometric steps. They lie closer for a cheap model,
// which may be summed exactly and so has no Monte Carlo error to hide that of interpolation.
func (a *analysis) nodes(low, high float64) []float64 {
	const fewest, mostInCheap = 4, 10
	ratio := 1.7
	if len(a.Parameters) <= mostInCheap {
		ratio = 1.3
	}
	count := max(int(math.Ceil(math.Log(high/low)/math.Log(ratio)))+1, fewest)
	nodes := floats.LogSpan(make([]float64, count), low, high)
	nodes[0], nodes[count-1] = low, high
	return nodes
}

// possible returns the highest mu from low to high that is well short of making a yield negative, as a negative signal can.
func (e *experiment) possible(low, high float64) float64 {
	const clearance, step = 1.15, 1.05
	for high = min(high, e.Upper[e.Objective.POI]); high > low*step; high /= step {
		if _, err := e.At(min(clearance*high, e.Upper[e.Objective.POI])); err == nil {
			return high
		}
	}
	return low
}

// plan fits the hypotheses of a design.
func (a *analysis) plan(q question, d design, smooth bool) (toys.Plan, error) {
	var hypotheses [][]float64
	for _, mu := range slices.Concat([]float64{d.alternative}, d.tested, d.sources) {
		x, err := q.hypothesis(mu)
		if err != nil {
			return toys.Plan{}, err
		}
		hypotheses = append(hypotheses, x)
	}
	n := 1 + len(d.tested)
	plan := toys.Plan{Observed: q.On(q.Fitter), Smooth: smooth, Design: toys.Design{
		Statistic: d.statistic, Seed: a.options.Seed, Stream: d.stream,
		Alternative: hypotheses[0], Tested: hypotheses[1:n], Sources: hypotheses[n:],
	}}
	if d.tested[0] == 0 {
		plan.Observed.Lower[a.poi] = 0 // a deficit is no evidence of a signal
	}
	// Asimov data stand for the median outcome. Other fractional counts would rank as the next outcome that is more extreme.
	const perfectFit = 1e-6
	whole, moved := q.Objective.Whole(q.Data)
	oneSided := d.statistic != toys.TwoSided || d.tested[0] == 0
	plan.Typical = (q.predicted || moved) && oneSided && q.Value(plan.Alternative) < perfectFit
	if moved && !plan.Typical && !smooth && q.Objective.Distribution(plan.Tested[0]).Contrast(q.Objective.Distribution(plan.Alternative)).Grain() > coarseGrain {
		a.notes.add("the data are fractional and the events few, so they are rounded to whole counts for comparing with possible outcomes")
		plan.Observed = plan.Observed.Of(whole, q.Best.X)
	}
	if x := sourceNearData(q.Fit, plan.Sources); x != nil {
		plan.Sources = append(plan.Sources, x)
	}
	return plan, nil
}

// coarseGrain is the step of a statistic, in standard deviations, from which single outcomes and their ties matter.
const coarseGrain = 0.03

// sourceNearData returns the best fit, with mu free to be negative, if no source is near
// it. Toys from there populate the edge of the tail, however far out that is.
func sourceNearData(fit *profile.Fit, sources [][]float64) []float64 {
	const near = 1 // in standard deviations
	best, poi := fit.Best, fit.Objective.POI
	if best.At <= fit.Lower[poi] && best.Slope > 0 {
		free := fit.On(fit.Fitter)
		free.Lower[poi] = math.Inf(-1)
		if free.Minimize(best.X) == nil { // a source only saves toys, so any good one will do
			best = free.Best
		}
	}
	if slices.ContainsFunc(sources, func(x []float64) bool { return 2*(fit.Value(x)-best.Value) < near*near }) {
		return nil
	}
	return best.X
}

// bandProbabilities returns the quantiles of a Band.
func bandProbabilities() []float64 {
	probabilities := make([]float64, len(bandSigmas))
	for i, sigmas := range bandSigmas {
		probabilities[i] = math.Exp(unitNormal.LogCDF(sigmas))
	}
	return probabilities
}

// curvesAt returns an ensemble's ln CLs at mu for each of the limits, and its other figures there.
func curvesAt(e *toys.Ensemble, mu float64, withErrors bool) ([]toys.Estimate, toys.Figures) {
	f := e.At(mu).Rank().Figures(bandProbabilities(), withErrors)
	return append(f.Band, f.CLs), f
}

// pValueAt returns an ensemble's p-value at mu.
func pValueAt(e *toys.Ensemble, mu float64, withError bool) toys.Estimate {
	return e.At(mu).Rank().Figures(nil, withError).P
}
