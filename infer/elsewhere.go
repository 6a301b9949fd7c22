package infer

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/mc"
)

// sourcesElsewhere returns the sources for a discovery whose signal has a free shape. The background may then fake a signal of
// any shape, so toys with only the fitted one would give about the local p-value. The shapes are the best fits of some toys without
// signal, each made as significant as the data. The usual sources recur among them.
func (a *analysis) sourcesElsewhere(e *experiment, null []float64, significance float64, usual []toys.Source) (sources []toys.Source) {
	const fewest, perPosition, most, perUsual = 60, 4, 2000, 10
	o, count := e.Objective, fewest
	for _, peak := range o.Peaks {
		count = min(max(count, perPosition*len(peak.Positions())), most)
	}
	law, asimov := o.Distribution(null), e.Of(o.Asimov(null), null)
	for index := range uint64(count) {
		toy := e.Of(law.Draw(nil, mc.Stream(mc.DefaultSeed, elsewhereStream, index)), null)
		toy.Lower[a.poi] = 0
		if toy.Minimize(null) != nil || !(toy.Best.At > 0) {
			continue
		}
		x := a.strengthen(asimov, toy.Best.X, significance)
		if x == nil {
			continue
		}
		if len(sources)%(perUsual+len(usual)) == 0 {
			sources = append(sources, usual...)
		}
		sources = append(sources, toys.Source{Hypothesis: x, Guide: null})
	}
	if sources == nil {
		return usual
	}
	return sources
}

// strengthen returns the hypothesis with the signal's shape in x that lies about some sigmas from the null's Asimov data, or nil if a fit fails.
func (a *analysis) strengthen(asimov *profile.Fit, x []float64, sigmas float64) []float64 {
	const corrections = 2
	x, fit := slices.Clone(x), asimov.On(asimov.Fitter)
	for _, i := range fit.Objective.SignalShape {
		fit.Hold(i, x[i])
	}
	for round := 0; ; round++ {
		fit.Hold(a.poi, x[a.poi])
		if !fit.Descend(x) {
			return nil
		}
		reached := math.Sqrt(2 * (fit.Value(x) - asimov.Best.Value))
		if round == corrections || !(reached > 0) {
			return x
		}
		x[a.poi] = min(x[a.poi]*sigmas/reached, asimov.Upper[a.poi])
	}
}
