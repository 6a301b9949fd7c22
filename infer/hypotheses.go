package infer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A search has one parameter of interest, which rises from 0 where there is no signal. Its tests are one-sided.
// Any other model is a measurement. Its parameters have their declared ranges, and its null hypothesis may lie anywhere in them.

// null returns the model's null hypothesis, with some values replaced.
func (c *Compiled) null(values Hypothesis) (Hypothesis, error) {
	null := Hypothesis(c.Model().Null())
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if _, known := null[name]; !known {
			return nil, fmt.Errorf("the null hypothesis names %q, which is not a free parameter of interest; %s", name, suggest.Phrase(name, c.Model().POIs()))
		}
	}
	maps.Copy(null, values)
	_, err := c.Values(null)
	return null, err
}

// classify returns the null hypothesis of some options, and whether they make the model a search.
// To test a negative signal strength is to measure it.
func (c *Compiled) classify(options Options) (null Hypothesis, search bool, err error) {
	if null, err = c.null(options.Null); err != nil {
		return nil, false, err
	}
	l := c.inner().Likelihood()
	switch {
	case len(l.POIs) == 0:
		return null, true, nil
	case len(l.POIs) > 1 || null[c.Model().POI] != 0:
		return null, false, nil
	}
	signed := floorOf(l, l.POIs[0]) < 0
	if options.Mu < 0 && !signed {
		return nil, false, fmt.Errorf("the value to test is %v, but %q stays at or above 0; "+
			"give a positive number, or let it go negative with the option Bounds", options.Mu, c.Model().POI)
	}
	return null, !signed || l.POIs[0].Strength && options.Mu >= 0, nil
}

// withFreePOIs returns the model without those of several parameters of interest that are fixed.
func (c *Compiled) withFreePOIs() (*Compiled, error) {
	var free []string
	l := c.inner().Likelihood()
	for _, poi := range l.POIs {
		if p := l.Parameters[poi.Parameter]; !p.Fixed {
			free = append(free, p.Name)
		}
	}
	if len(l.POIs) < 2 || len(free) == len(l.POIs) {
		return c, nil
	}
	if free == nil {
		return nil, errors.New("every parameter of interest is fixed; leave one free, or choose one with the option POI")
	}
	return c.edited(c.Model().WithPOI(free...))
}

func (c *Compiled) edited(m *model.Model, err error) (*Compiled, error) {
	if err != nil {
		return nil, err
	}
	return public(c.inner().Compile(m))
}

// eachPOI asks a question about each parameter of interest in turn, with the others profiled.
func eachPOI[R any](c *Compiled, question func(*Compiled) (*R, error)) (first *R, others []*R, err error) {
	if c, err = c.withFreePOIs(); err != nil {
		return nil, nil, err
	}
	names := c.Model().POIs()
	if len(names) < 2 {
		first, err = question(c)
		return first, nil, err
	}
	results := make([]*R, len(names))
	for i, name := range names {
		alone, err := c.edited(c.Model().WithPOI(name))
		if err == nil {
			results[i], err = question(alone)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return results[0], results[1:], nil
}

// outwards returns the search for a parameter's distance from a value, in one direction. Where the yields are not
// linear in it, the best fit keeps to that side: a minimum on the other would count as a deficit.
func (c *Compiled) outwards(from, direction float64) (*Compiled, error) {
	m, err := c.Model().Outwards(from, direction)
	if err == nil && c.Model().InFormula(m.POI) {
		p := m.Parameters[c.inner().Likelihood().POI]
		m, err = m.WithBounds(m.POI, 0, p.Max)
	}
	return c.edited(m, err)
}

// measure prepares a question about a measurement. Its observed experiment is nil if there are no data.
func (c *Compiled) measure(ctx context.Context, options Options) (*analysis, error) {
	m, err := c.asking(ctx, options)
	if err != nil {
		return nil, err
	}
	a, l := blankAnalysis(ctx, m, options), m.Likelihood()
	fit, err := m.Fit(ctx, floorOf(l, l.POIs[0]), options.Threads)
	if err != nil {
		return nil, err
	}
	for _, poi := range l.POIs[1:] {
		if floor := floorOf(l, poi); floor > fit.Lower[poi.Parameter] && err == nil {
			fit.Lower[poi.Parameter] = floor
			err = fit.Search(nil)
		}
	}
	a.Fitter, a.signed = fit.Fitter, true
	a.expected = &experiment{Fit: fit, asimov: fit, predicted: l.Observed == nil || m.Source().Asimov}
	if l.Observed != nil {
		a.observed = a.expected
	}
	if err != nil {
		return nil, err
	}
	return a, a.checkEachIdentified()
}

// checkEachIdentified is checkIdentified for a measurement. The profiles of the data and of the nominal prediction must both be
// flat: that of the data may lie on a plateau of a formula, and a mass has no effect where its coupling starts at zero.
func (a *analysis) checkEachIdentified() error {
	for _, poi := range a.Objective.POIs {
		fit := a.expected.Along(poi.Parameter)
		if others, everywhere := fit.Compensating(); others == nil && !everywhere {
			continue
		}
		if err := a.checkIdentified(fit.OfAsimov(a.Objective.Nominal()), poi.Parameter); err != nil {
			return err
		}
	}
	return nil
}

// gaps returns the ranges between the pieces of the one parameter's asymptotic interval. They only add to a result, so there are none if a fit fails.
func (c *Compiled) gaps(ctx context.Context, options Options) (gaps [][2]float64) {
	m := c.Model()
	if options.ExpectedOnly || !m.HasData() || m.HasBlinded() || !m.InFormula(m.POI) {
		return nil
	}
	a, err := c.measure(ctx, options)
	if err != nil || a.observed == nil {
		return nil
	}
	pieces, _ := a.observed.Regions(lineLevel(a.options.CL))
	for k := 1; k < len(pieces); k++ {
		gaps = append(gaps, [2]float64{pieces[k-1][1], pieces[k][0]})
	}
	return gaps
}

// floorOf returns the lowest value of a parameter of interest in tests and intervals.
func floorOf(l *likelihood.Likelihood, poi likelihood.Interest) float64 {
	if p := l.Parameters[poi.Parameter]; p.Strict || !poi.Strength {
		return p.Min
	}
	return 0
}

// given returns the fit with some parameters held at their values in x. The free fit moves if that finds a lower minimum.
func given(fit *profile.Fit, x []float64, held []int) (profile.Point, error) {
	conditional, start := fit.Along(held[0]), slices.Clone(fit.Best.X)
	for _, i := range held {
		conditional.Hold(i, x[i])
		start[i] = x[i]
	}
	err := conditional.Search(start)
	if err != nil {
		if start = walkTo(fit, x, held); start != nil {
			err = conditional.Search(start)
		}
	}
	if err != nil || conditional.Best.Value >= fit.Best.Value {
		return conditional.Best, err
	}
	return conditional.Best, fit.Search(conditional.Best.X)
}

// walkTo follows the profile of each held parameter in turn to its value in x, so that the others keep the yields positive. It returns nil if that fails.
func walkTo(fit *profile.Fit, x []float64, held []int) []float64 {
	for _, i := range held {
		fit = fit.Along(i)
		_, _ = fit.Approach(x[i], profile.RuledOut) // At reports its failure
		point, err := fit.At(x[i])
		if err != nil {
			return nil
		}
		fit = fit.Of(fit.Data, point.X)
		fit.Hold(i, x[i])
	}
	return slices.Clone(fit.Best.X)
}
