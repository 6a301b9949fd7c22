package infer

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/toys"
)

// A span is a range of mu over which an ensemble is to be inverted.
type span struct {
	low, high float64
}

// nodes returns values of mu in geometric steps. They lie closer for a cheap model,
// which may be summed exactly and so has no Monte Carlo error to hide that of interpolation.
func (a *analysis) nodes(s span) []float64 {
	ratio := 1.7
	if len(a.likelihood.Parameters()) <= 10 {
		ratio = 1.3
	}
	count := max(int(math.Ceil(math.Log(s.high/s.low)/math.Log(ratio)))+1, 4)
	nodes := floats.LogSpan(make([]float64, count), s.low, s.high)
	nodes[0], nodes[count-1] = s.low, s.high
	return nodes
}

// spanningEnsemble returns a finished ensemble whose span holds the answer. widen returns
// the span that is needed, judging by an ensemble: the same one if it will do.
func (a *analysis) spanningEnsemble(e *experiment, s span, plan func(nodes []float64) design,
	widen func(*toys.Ensemble, span) span, shortfall func(*toys.Ensemble, span) float64,
) (*toys.Ensemble, span, error) {
	const attempts = 10
	wider := func(ensemble *toys.Ensemble) span {
		needed := widen(ensemble, s)
		needed.high = a.possible(e, s.high, needed.high)
		return needed
	}
	s.high = max(a.possible(e, s.low, s.high), 1.01*s.low)
	for range attempts {
		ensemble, err := a.newEnsemble(e, plan(a.nodes(s)))
		if err != nil {
			return nil, s, err
		}
		needed := wider(ensemble)
		if needed == s {
			if err := a.refine(ensemble, func() float64 { return shortfall(ensemble, s) }); err != nil {
				return nil, s, err
			}
			needed = wider(ensemble)
		}
		if needed == s {
			return ensemble, s, a.summary.count(ensemble)
		}
		s = needed
	}
	return nil, s, errors.New("the toys do not cross the confidence level anywhere near the asymptotic result; try --method asymptotic, and look at the profile with wilks scan")
}

// possible returns the highest mu from low to high that is well short of making a yield negative, as a negative signal can.
func (a *analysis) possible(e *experiment, low, high float64) float64 {
	const clearance = 1.15
	for ; high > low*1.01; high /= 1.05 {
		if _, err := e.At(a.ctx, clearance*high); err == nil {
			return high
		}
	}
	return low
}

// crossing returns where a log-probability passes ln alpha, between a value of mu that is
// rejected and one that is not, and that place's Monte Carlo error.
func (a *analysis) crossing(e *toys.Ensemble, s span, from, to float64, f func(mu float64, withError bool) toys.Estimate) (mu, mcError float64) {
	tolerance := 1e-3
	if e.Exact {
		tolerance = 1e-5
	}
	mu, err := minimize.Root(func(mu float64) float64 { return f(mu, false).Log - math.Log(a.alpha()) }, from, to, tolerance*min(from, to))
	if err != nil || e.Exact {
		return mu, 0
	}
	below, above := max(mu/1.1, s.low), min(mu*1.1, s.high)
	slope := (f(above, false).Log - f(below, false).Log) / (above - below)
	return mu, math.Abs(f(mu, true).Error / slope)
}

// ensembleLimits finds an experiment's limits by toys or an exact sum, starting from the asymptotic ones.
func (a *analysis) ensembleLimits(e *experiment, guess limits, observed, expected bool) (found, mcErrors limits, curve clsCurve, err error) {
	var wanted, watched []int // the limits to find, and those whose precision decides when to stop
	s := span{math.Inf(1), 0}
	for i, mu := range guess {
		if found[i] = missing; !math.IsNaN(mu) && (i == observedCurve && observed || i != observedCurve && expected) {
			wanted, s = append(wanted, i), span{min(s.low, 0.85*mu), max(s.high, 1.3*mu)}
			if i == median || i == observedCurve {
				watched = append(watched, i)
			}
		}
	}
	if wanted == nil {
		return found, mcErrors, func(float64) limits { return found }, nil
	}
	plan := func(nodes []float64) design {
		// Toys with no signal serve every mu: weighted up to it, they are the tail that CLs+b measures.
		sources := append(make([]float64, (len(nodes)+1)/2), nodes...)
		return design{stream: limitStream, statistic: a.exclusionStatistic(), tested: nodes, sources: sources}
	}
	// Far out, nuisance parameters can hide a signal, and CLs may level off. The search then gives up.
	first := s
	widen := func(ensemble *toys.Ensemble, s span) span {
		table, needed := newCLsTable(ensemble), s
		for _, i := range wanted {
			reach := 2.0
			if slices.Contains(watched, i) {
				reach = 20
			}
			if !(table.at(s.low)[i] > math.Log(a.alpha())) {
				needed.low = s.low / 2
			} else if s.high < reach*first.high && !(table.at(s.high)[i] < math.Log(a.alpha())) && a.firstExcluded(table, s, i) < 0 {
				needed.high = s.high * 1.7
			}
		}
		return needed
	}
	shortfall := func(ensemble *toys.Ensemble, s span) (worst float64) {
		table := newCLsTable(ensemble)
		for _, i := range watched {
			mu, mcError := a.limitFrom(table, s, i)
			aim := 0.01
			if i == median {
				aim = 0.015
			}
			if mcError > 0 {
				worst = max(worst, mcError/(aim*mu))
			}
		}
		return worst
	}
	ensemble, s, err := a.spanningEnsemble(e, s, plan, widen, shortfall)
	if err != nil {
		return found, mcErrors, nil, err
	}
	table := newCLsTable(ensemble)
	for _, i := range wanted {
		found[i], mcErrors[i] = a.limitFrom(table, s, i)
	}
	if top := table.at(s.high)[observedCurve]; found[observedCurve] > 0 && top > math.Log(a.alpha()) {
		a.summary.note("CLs is back at %.2g by mu = %.3g, far above the limit, where nuisance parameters hide the signal", math.Exp(top), s.high)
	}
	return found, mcErrors, table.interpolate, nil
}

// firstExcluded returns the place in the table of the lowest mu that the i-th curve excludes, or -1.
func (a *analysis) firstExcluded(t *clsTable, s span, i int) int {
	for _, mu := range a.nodes(s) {
		if t.at(mu)[i] < math.Log(a.alpha()) {
			break
		}
	}
	return slices.IndexFunc(t.logCLs, func(logCLs limits) bool { return logCLs[i] < math.Log(a.alpha()) })
}

// limitFrom returns the i-th limit: where its curve first falls to alpha, or NaN.
func (a *analysis) limitFrom(t *clsTable, s span, i int) (mu, mcError float64) {
	k := a.firstExcluded(t, s, i)
	if k < 1 {
		return missing, 0
	}
	return a.crossing(t.ensemble, s, t.mus[k-1], t.mus[k], func(mu float64, withError bool) toys.Estimate {
		switch {
		case i == observedCurve:
			cls, _, _ := t.ensemble.At(mu).CLs()
			return cls
		case withError:
			return t.ensemble.At(mu).Rank().Band(bandProbabilities(), true)[i]
		}
		return toys.Estimate{Log: t.at(mu)[i]}
	})
}

// A clsTable remembers an ensemble's CLs curves where they have been found.
type clsTable struct {
	ensemble *toys.Ensemble
	mus      []float64 // in rising order
	logCLs   []limits
}

func newCLsTable(e *toys.Ensemble) *clsTable { return &clsTable{ensemble: e} }

func (t *clsTable) at(mu float64) (logCLs limits) {
	k, known := slices.BinarySearch(t.mus, mu)
	if known {
		return t.logCLs[k]
	}
	ranking := t.ensemble.At(mu).Rank()
	for i, cls := range ranking.Band(bandProbabilities(), false) {
		logCLs[i] = cls.Log
	}
	cls, _, _ := ranking.CLs()
	logCLs[observedCurve] = cls.Log
	t.mus, t.logCLs = slices.Insert(t.mus, k, mu), slices.Insert(t.logCLs, k, logCLs)
	return logCLs
}

// interpolate is a clsCurve: linear between the values found, and NaN outside them.
func (t *clsTable) interpolate(mu float64) (logCLs limits) {
	k, _ := slices.BinarySearch(t.mus, mu)
	for i := range logCLs {
		if logCLs[i] = missing; k > 0 && k < len(t.mus) {
			share := (mu - t.mus[k-1]) / (t.mus[k] - t.mus[k-1])
			logCLs[i] = (1-share)*t.logCLs[k-1][i] + share*t.logCLs[k][i]
		}
	}
	return logCLs
}
