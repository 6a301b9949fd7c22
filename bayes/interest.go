package bayes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/nuts"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// This file holds what a measurement needs beyond a search: parameters of interest that are several, or are no signal strength.

// askingAboutFree leaves out any parameters of interest that are fixed, so that the first is free.
func askingAboutFree(m *compiled.Model) (*compiled.Model, error) {
	names, _, _, err := (*infer.Compiled)(m).Interest(infer.Options{})
	if err != nil {
		return nil, err
	}
	if len(names) == len(m.Source().POIs()) {
		return m.Asking()
	}
	free, err := m.Source().WithPOI(names...)
	if err != nil {
		return nil, err
	}
	return m.Compile(free)
}

// resolvePriors gives a prior to each parameter of interest that is free.
func (p *problem) resolvePriors() error {
	l, byParameter := p.likelihood, map[int]Prior{}
	for _, pattern := range slices.Sorted(maps.Keys(p.options.Priors)) {
		matched, err := p.source.MatchParameters(pattern)
		if err != nil {
			return fmt.Errorf("the prior of %q: %w", pattern, err)
		}
		matched = slices.DeleteFunc(matched, func(i int) bool { return !l.IsPOI(i) })
		if len(matched) == 0 {
			return fmt.Errorf("%q has a prior, but is not among the parameters of interest, %s; add it with the option POI", pattern, suggest.List(p.source.POIs()))
		}
		for _, i := range matched {
			if _, twice := byParameter[i]; twice {
				return fmt.Errorf("%q has two priors; give it one", l.Parameters[i].Name)
			}
			byParameter[i] = p.options.Priors[pattern]
		}
	}
	for _, poi := range l.POIs {
		if l.Parameters[poi.Parameter].Fixed {
			continue
		}
		prior, own := byParameter[poi.Parameter]
		if !own {
			prior = p.options.Prior
		}
		d, err := prior.resolve(l, poi)
		if err != nil {
			return fmt.Errorf("the prior %q of %q: %w", d.name, l.Parameters[poi.Parameter].Name, err)
		}
		p.interest = append(p.interest, d)
	}
	p.prior = p.interest[0]
	p.search = len(p.interest) == 1 && p.prior.strength
	for _, d := range p.interest {
		switch {
		case d.name == jeffreys && len(p.interest) > 1:
			return errors.New("the Jeffreys prior is for one parameter of interest, as that of several is no product; give each a flat prior or a distribution")
		case d.pole && !p.search:
			return p.improper(d)
		}
	}
	return nil
}

// improper names the parameter in ErrImproper.
func (p *problem) improper(d priorDensity) error {
	if p.search {
		return fmt.Errorf("%w: its weight does not fall off towards a large or a vanishing signal strength; give a proper prior or bound it "+
			"with the option Prior.Min and the option Prior.Max, and look for a free factor on the signal", ErrImproper)
	}
	return fmt.Errorf("%w: its weight in %q does not fall off, far out or at a pole of the prior; give that a proper prior or a range with the "+
		"option Bounds, and look for parameters that the data cannot tell apart", ErrImproper, p.name(d))
}

func (p *problem) name(d priorDensity) string { return p.likelihood.Parameters[d.parameter].Name }

func (p *problem) isOfInterest(i int) bool {
	return slices.ContainsFunc(p.interest, func(d priorDensity) bool { return d.parameter == i })
}

// hypothesis names a value of each parameter of interest.
func (p *problem) hypothesis(values []float64) infer.Hypothesis {
	if values == nil {
		return nil
	}
	h := infer.Hypothesis{}
	for k, value := range values {
		h[p.name(p.interest[k])] = value
	}
	return h
}

func (p *problem) null() (values []float64) {
	for _, d := range p.interest {
		values = append(values, d.null)
	}
	return values
}

// tested returns the values that the Bayes factor compares with the null, or nil if there are none.
// Only signal strengths have a default, as 1 means nothing for a coefficient.
func (p *problem) tested() ([]float64, error) {
	o, values := p.options, p.null()
	if o.Mu == 0 && len(o.Tested) == 0 {
		if slices.ContainsFunc(p.interest, func(d priorDensity) bool { return !p.likelihood.IsStrength(d.parameter) }) {
			return nil, nil
		}
		return slices.Repeat([]float64{1}, len(values)), nil
	}
	values[0] = cmp.Or(o.Mu, values[0])
	for _, name := range slices.Sorted(maps.Keys(o.Tested)) {
		k := slices.IndexFunc(p.interest, func(d priorDensity) bool { return p.name(d) == name })
		if k < 0 {
			return nil, fmt.Errorf("%q is tested, but is no free parameter of interest; %s", name, suggest.Phrase(name, p.source.POIs()))
		}
		values[k] = o.Tested[name]
	}
	for k, d := range p.interest {
		parameter, value := p.likelihood.Parameters[d.parameter], values[k]
		if d.strength && !(value >= 0) || math.IsInf(value, 0) {
			return nil, fmt.Errorf("the signal strength to test is %v; give a positive number", value)
		}
		if !d.strength && !(value >= parameter.Min && value <= parameter.Max) {
			return nil, fmt.Errorf("%s = %v is tested, outside its range from %v to %v; give a value within it", parameter.Name, value, parameter.Min, parameter.Max)
		}
	}
	return values, nil
}

// fitWithinPriors finds the best fit and the other minima, to the data or else to those that the null predicts.
func (p *problem) fitWithinPriors() error {
	const slack = 30 // in ln L
	l := p.likelihood
	fit := profile.NewFitter(p.ctx, l).NewFit(l.Observed)
	null := l.Nominal()
	for _, d := range p.interest {
		null[d.parameter], fit.Lower[d.parameter], fit.Upper[d.parameter] = d.null, d.from, d.to
	}
	if l.Observed == nil {
		fit.Data = fit.Objective.Asimov(null)
	}
	if err := fit.Search(nil); err != nil {
		return err
	}
	p.profile, p.even = fit, fit.Even()
	p.valleys = fit.Valleys(slack, p.fold)
	if p.valleys[0].Value < fit.Best.Value {
		if err := fit.Minimize(p.valleys[0].X); err != nil {
			return err
		}
	}
	// A prior may outweigh the likelihood, and then the minima that it allows matter, however high they lie.
	bulk := p.withinBulk(fit, -1)
	outside := func(v profile.Point) bool { return !nuts.Within(v.X, bulk.Lower, bulk.Upper) }
	if slices.ContainsFunc(p.valleys, outside) && bulk.Search(nil) == nil {
		p.valleys = slices.DeleteFunc(p.valleys, func(v profile.Point) bool { return !outside(v) })
		p.valleys = append(p.valleys, bulk.Valleys(slack, p.fold)...)
	}
	return p.ctx.Err()
}

// withinBulk returns a fit in which each parameter of interest, except one, keeps out of its prior's far tails.
func (p *problem) withinBulk(fit *profile.Fit, except int) *profile.Fit {
	const farTail = 1e-6
	fit = fit.Along(p.poi)
	for _, d := range p.interest {
		if d.law != nil && d.name != flat && d.parameter != except {
			fit.Lower[d.parameter], fit.Upper[d.parameter] = d.quantile(farTail), d.quantile(1-farTail)
		}
	}
	return fit
}

// fold gives each parameter whose sign the likelihood ignores the sign that its prior prefers.
func (p *problem) fold(x []float64) {
	for _, d := range p.interest {
		if !slices.Contains(p.even, d.parameter) {
			continue
		}
		preferred := 1.0
		if d.law != nil && d.quantile(0.5) < 0 || d.law == nil && -d.from > d.to {
			preferred = -1
		}
		if image := math.Copysign(x[d.parameter], preferred); image >= d.from && image <= d.to {
			x[d.parameter] = image
		}
	}
}

// along returns the problem that follows one parameter of interest, and takes the others for nuisances.
func (p *problem) along(d priorDensity) (*problem, error) {
	if len(p.interest) == 1 {
		return p, nil
	}
	sub := *p
	sub.poi, sub.prior = d.parameter, d
	return &sub, sub.refit(sub.withinBulk(p.profile, d.parameter))
}

// holding returns the problem in the first parameter of interest, with the others at some values.
func (p *problem) holding(values []float64) (*problem, error) {
	sub, fit := *p, p.profile.Along(p.poi)
	for k, d := range p.interest {
		fit.Hold(d.parameter, values[k])
	}
	return &sub, sub.refit(fit)
}

// refit takes a fit with other bounds.
func (p *problem) refit(fit *profile.Fit) error {
	start := slices.Clone(fit.Best.X)
	for i := range start {
		start[i] = min(max(start[i], fit.Lower[i]), fit.Upper[i])
	}
	p.profile = fit
	p.markHeld()
	return fit.Minimize(start)
}

// integralAt integrates over the nuisances, with every parameter of interest at a value.
func (p *problem) integralAt(values []float64) (estimate, error) {
	sub, err := p.holding(values)
	if err != nil {
		return estimate{}, err
	}
	if q := sub.newQuadrature(quadratureBudget); q != nil {
		return q.at(values[0])
	}
	return sub.sampleAt(values[0])
}

// axisThroughModes returns one that resolves each minimum, and the prior.
func (p *problem) axisThroughModes() axis {
	d, width := p.prior, math.Inf(1)
	var centres []float64
	for _, v := range p.valleys {
		at := v.X[p.poi]
		centres, width = append(centres, at), min(width, p.profile.Width(v.X, p.poi, nil))
		if slices.Contains(p.even, p.poi) && -at >= d.from && -at <= d.to {
			centres = append(centres, -at)
		}
	}
	if d.law != nil && d.name != flat {
		centres, width = append(centres, d.quantile(offCentre)), min(width, d.quantile(0.75)-d.quantile(0.25))
	}
	return axisAbout(width, centres...)
}

// orImpossible gives no weight to a value at which the model cannot produce the data, as where a yield is negative.
func (p *problem) orImpossible(marginal func(float64) (estimate, error)) func(float64) (estimate, error) {
	return func(at float64) (estimate, error) {
		e, err := marginal(at)
		if err == nil || p.search {
			return e, err
		}
		switch t, failed := p.profile.Approach(at, profile.RuledOut); {
		case failed != nil:
			return e, err
		case math.IsInf(t.Value, 1):
			return estimate{value: math.Inf(-1)}, nil
		}
		return marginal(at)
	}
}

// quantile returns one of a proper prior.
func (d *priorDensity) quantile(share float64) float64 {
	return min(max(d.axis.x(dist.Quantile(d.law, share)), d.from), d.to)
}
