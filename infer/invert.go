package infer

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
)

// crossing returns where an ensemble's log-probability passes ln alpha, and that place's Monte
// Carlo error. It is given the straightened values at a mu that is accepted and at one that is not.
func (a *analysis) crossing(e *toys.Ensemble, accepted, rejected profile.Tangent, logP func(mu float64, withError bool) toys.Estimate) figure {
	const lastStep, coarsest = 0.02, 0.05 // of mu, and of the bracket: a Newton step that short is far within the toys' error
	slope := (rejected.Value - accepted.Value) / (rejected.At - accepted.At)
	guess := accepted.At - accepted.Value/slope
	precision := min(square(lastStep*guess/(guess-accepted.At)), coarsest)
	if e.Signed {
		precision = coarsest
	}
	if e.Exact() || math.IsInf(slope, 0) { // a sum jumps, and has no error to hide that
		slope, guess, precision = math.NaN(), rejected.At, 1e-5
	}
	last := toys.Estimate{Error: math.Inf(1)}
	mu, _ := minimize.Crossing(func(mu float64) (value, _ float64, err error) {
		here := logP(mu, true)
		if !math.IsInf(here.Log, -1) {
			last = here
		}
		return a.straighten(here.Log), slope, nil
	}, accepted.At, guess, rejected.At, precision)
	if e.Exact() {
		return figure{value: mu}
	}
	if math.IsNaN(slope) { // No toy is in the rejected tail, so the error is judged from the other side.
		slope = accepted.Value / (mu - accepted.At)
	}
	return figure{value: mu, mcError: last.Error / (2 * math.Sqrt(-math.Log(a.alpha())) * math.Abs(slope))}
}

// settleLimits keeps an experiment's asymptotic limits, or replaces them by those of an ensemble.
func (a *analysis) settleLimits(e *experiment, guess limits, observed, expected bool) (found, mcErrors limits, curve clsCurve, err error) {
	formulae, err := a.asymptoticCurve(e)
	if err != nil {
		return guess, mcErrors, nil, err
	}
	s, err := a.newLimitSearch(e, guess, observed, expected)
	if s == nil {
		return guess, mcErrors, formulae, err
	}
	ensemble, figures, err := a.answer(s.question(guess))
	if ensemble == nil {
		return guess, mcErrors, formulae, err
	}
	for k, i := range s.wanted {
		const unquotable = 0.25 // a relative error at which a limit says nothing
		switch f := figures[k]; {
		case f.mcError > unquotable && a.options.Toys == 0:
			guess[i] = missing
			a.notes.add("a limit is withheld, as the default toys cannot place it within 25%%, where CLs is flat or the data are very rare; the option Toys asks for more")
		case math.IsNaN(f.value):
			guess[i] = missing
		default:
			guess[i] = math.Exp(f.value)
			mcErrors[i] = guess[i] * f.mcError
		}
	}
	top := s.atNodes[len(s.atNodes)-1]
	if cls := math.Exp(top.curves[observedCurve].Log); slices.Contains(s.wanted, observedCurve) && guess[observedCurve] > 0 && cls > a.alpha() {
		a.notes.add("CLs is back at %.2g by mu = %.3g, far above the limit, where nuisance parameters hide the signal", cls, top.mu)
	}
	return guess, mcErrors, func(mu float64) limits {
		logCLs := s.interpolate(mu)
		if s.remote {
			logCLs[observedCurve] = formulae(mu)[observedCurve]
		}
		return logCLs
	}, err
}

// newLimitSearch returns nil if no limit needs checking.
func (a *analysis) newLimitSearch(e *experiment, guess limits, observed, expected bool) (*limitSearch, error) {
	remote, err := a.remoteAt(e, guess[median])
	if err != nil {
		return nil, err
	}
	s := &limitSearch{analysis: a, experiment: e, design: design{stream: limitStream, statistic: a.statistic(toys.Upper), remote: remote}}
	for i, mu := range guess {
		if !math.IsNaN(mu) && (i == observedCurve && observed && !remote || i != observedCurve && expected) {
			s.wanted = append(s.wanted, i)
		}
	}
	switch {
	case s.wanted == nil && !remote:
		a.reasons.add("the limit has no finite value to check")
		return nil, nil
	case s.wanted == nil:
		return nil, nil
	case a.options.Method == Asymptotic:
		a.reasons.add("as requested")
		return nil, nil
	}
	s.nearData = !expected && e.Best.At > 0 && a.options.Statistic != Ratio
	for _, i := range s.wanted {
		if err := s.addSources(i, guess[i]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// addSources adds those of toys for the i-th limit, which is about mu.
func (s *limitSearch) addSources(i int, mu float64) error {
	e := s.experiment
	q, asimov, err := s.exclusionStatistics(e, mu)
	switch law := s.law(mu, asimov.Value); {
	case err != nil:
		return err
	case s.nearData:
		background := source{0, mu, min(e.Best.At/(mu-e.Best.At), 1)}
		if e.onlySignal {
			background.tilt = 0 // a tilt would fill the bins that the background cannot
		}
		s.sources = []source{{mu, mu, -1}, {mu, mu, -1}, {mu, mu, 0}, background}
	case i == observedCurve:
		s.deep = law.deficit(q.Value) > deepDeficit
		near, err := e.sourcesAtData(mu, law.deficit(q.Value), law)
		if err != nil {
			return err
		}
		s.sources = slices.Concat(s.sources, near[:1], near, []source{{mu, mu, 0}})
	default:
		s.sources = append(s.sources, sourcesAt(mu, -bandSigmas[i], law)...)
	}
	return nil
}

func (s *limitSearch) question(guess limits) question {
	const below, above = 0.92, 1.2 // the span of the toys about the asymptotic limits
	var logGuesses []float64
	for _, i := range s.wanted {
		logGuesses = append(logGuesses, math.Log(guess[i]))
	}
	s.firstHigh = above * math.Exp(slices.Max(logGuesses))
	return question{
		name: "the limit", experiment: s.experiment, asymptotic: logGuesses, widen: s.widen, figures: s.figures,
		design: s.span(below*math.Exp(slices.Min(logGuesses)), s.firstHigh),
	}
}

// remoteAt is isRemote for an experiment's deficit against a limit, if there is one.
func (a *analysis) remoteAt(e *experiment, mu float64) (bool, error) {
	if math.IsNaN(mu) || e.Best.At > 0 || a.options.Method == Asymptotic {
		return false, nil
	}
	q, asimov, err := a.exclusionStatistics(e, mu)
	return err == nil && a.isRemote(a.law(mu, asimov.Value).deficit(q.Value)), err
}

// A limitSearch finds some of an experiment's limits in ensembles.
type limitSearch struct {
	*analysis
	experiment *experiment
	wanted     []int
	firstHigh  float64
	design     // without its tested values, which span chooses

	// The CLs curves of one ensemble, at the size that it had, in rising order of mu. The table also has the points that found the limits.
	ensemble       *toys.Ensemble
	size           int
	atNodes, table []curvePoint
	found          []figure
}

// A curvePoint holds ln CLs at one mu, for each of the limits.
type curvePoint struct {
	mu     float64
	curves []toys.Estimate
}

func (s *limitSearch) possible(low, high float64) float64 {
	return possible(low, high, s.experiment.Fit, s.experiment.asimov)
}

func (s *limitSearch) span(low, high float64) design {
	d := s.design
	d.tested = s.nodes(low, max(s.possible(low, high), 1.01*low))
	return d
}

// tabulate finds the curves at an ensemble's nodes, unless they are known.
func (s *limitSearch) tabulate(e *toys.Ensemble) {
	if e == s.ensemble && e.Len() == s.size {
		return
	}
	s.ensemble, s.size, s.found, s.atNodes = e, e.Len(), nil, make([]curvePoint, len(e.Nodes()))
	s.share(len(s.atNodes), func(k int) { s.atNodes[k] = s.at(e.Nodes()[k], false) })
}

// share runs some tasks in parallel. They are short, so they all run even if the question has been cancelled.
func (s *limitSearch) share(n int, task func(k int)) {
	_ = parallel.For(context.WithoutCancel(s.ctx), s.options.Threads, n, func(_, k int) error {
		task(k)
		return nil
	})
}

func (s *limitSearch) at(mu float64, withErrors bool) curvePoint {
	curves, _ := curvesAt(s.ensemble, mu, withErrors)
	return curvePoint{mu, curves}
}

// firstExcluded returns the lowest node that the i-th curve excludes, or -1.
// A formula can cancel a larger signal, so the nodes above must then be excluded too.
func (s *limitSearch) firstExcluded(i int) int {
	first := -1
	for k, node := range s.atNodes {
		switch excluded := node.curves[i].Log < math.Log(s.alpha()); {
		case excluded && first < 0:
			first = k
		case !excluded && (s.Objective.Nonlinear || s.Objective.Switches > 0):
			first = -1
		}
	}
	return first
}

// unreached reports whether the i-th curve has no value just below its limit, as no toy has reached the data yet.
func (s *limitSearch) unreached(i int) bool {
	return math.IsNaN(s.atNodes[max(s.firstExcluded(i)-1, 0)].curves[i].Log)
}

// widen extends the span until it holds each limit. Far out, nuisance parameters can hide a signal, and CLs may level off. It then gives up.
func (s *limitSearch) widen(e *toys.Ensemble, d *design) bool {
	const growth, farthest, farthestForEdges = 1.7, 20, 2.8
	s.tabulate(e)
	low, high := d.tested[0], d.tested[len(d.tested)-1]
	newLow, newHigh := low, high
	for _, i := range s.wanted {
		switch k := s.firstExcluded(i); {
		case k == 0:
			newLow = low / growth
		case k > 0 || s.unreached(i):
		case (i == median || i == observedCurve) && high < farthest*s.firstHigh:
			factor := max(growth, high/s.firstHigh) // which grows, as each try loses its toys
			newHigh = max(newHigh, s.possible(high, min(factor*high, max(growth*high, farthest*s.firstHigh))))
		case high < growth*s.firstHigh:
			newHigh = s.possible(high, farthestForEdges*s.firstHigh)
		}
	}
	if newLow == low && newHigh == high {
		return false
	}
	*d = s.span(newLow, newHigh)
	return true
}

// figures returns the logarithm of each wanted limit.
func (s *limitSearch) figures(e *toys.Ensemble) []figure {
	if s.tabulate(e); s.found != nil {
		return s.found
	}
	s.found = make([]figure, len(s.wanted))
	visited := make([][]curvePoint, len(s.wanted))
	s.share(len(s.wanted), func(k int) { s.found[k], visited[k] = s.find(s.wanted[k]) })
	s.table = slices.Concat(s.atNodes, slices.Concat(visited...))
	slices.SortStableFunc(s.table, func(a, b curvePoint) int { return cmp.Compare(a.mu, b.mu) })
	return s.found
}

// find returns the logarithm of the mu at which the i-th curve first falls to alpha, or NaN, and the points that it took.
func (s *limitSearch) find(i int) (f figure, visited []curvePoint) {
	f = figure{value: missing, precision: cmp.Or(map[int]precision{median: ofMedianLimit, observedCurve: ofLimit}[i], ofOuterLimit)}
	if s.unreached(i) {
		f.mcError = math.Inf(1)
		return f, nil
	}
	k := s.firstExcluded(i)
	if k <= 0 {
		return f, nil
	}
	straightened := func(p curvePoint) profile.Tangent {
		return profile.Tangent{At: p.mu, Value: s.straighten(p.curves[i].Log)}
	}
	limit := s.crossing(s.ensemble, straightened(s.atNodes[k-1]), straightened(s.atNodes[k]), func(mu float64, withError bool) toys.Estimate {
		visited = append(visited, s.at(mu, withError))
		return visited[len(visited)-1].curves[i]
	})
	f.value, f.mcError = math.Log(limit.value), limit.mcError/limit.value
	return f, visited
}

// interpolate is a clsCurve: linear between the values found, and NaN outside them.
func (s *limitSearch) interpolate(mu float64) (logCLs limits) {
	k, _ := slices.BinarySearchFunc(s.table, mu, func(p curvePoint, mu float64) int { return cmp.Compare(p.mu, mu) })
	for i := range logCLs {
		logCLs[i] = missing
		if k > 0 && k < len(s.table) {
			below, above := s.table[k-1], s.table[k]
			share := (mu - below.mu) / (above.mu - below.mu)
			logCLs[i] = (1-share)*below.curves[i].Log + share*above.curves[i].Log
		}
	}
	return logCLs
}
