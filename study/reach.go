package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/model"
)

// ReachOptions adjusts Reach and GridReach. Luminosities are in 1/fb.
type ReachOptions struct {
	// Options apply at each luminosity. Progress counts luminosities, and Batch is set from Work.
	infer.Options
	// Luminosity is that of the model's yields. It is required, except for a grid that knows its own.
	Luminosity float64
	// From and To are the ends of the range. The defaults are Luminosity and a hundred times From.
	From, To float64
	// Steps is the number of luminosities, evenly spaced in the logarithm. Zero means 11.
	Steps int
	// Shrink holds patterns, such as "staterror*" or "*", for the parameters whose uncertainties fall as
	// the square root of the luminosity. The others keep their size relative to the yields.
	Shrink []string
	// Axes and Regions are for GridReach, as in GridOptions.
	Axes    []string
	Regions []Region
	Work    Work
}

// A ReachResult holds the sensitivity to one signal against luminosity.
type ReachResult struct {
	// Evidence, Discovery and Exclusion are the luminosities at which the expected significance
	// is 3 and 5 sigma, and the median limit is the tested signal. They may lie outside the range.
	Evidence  float64 `json:"lumi_evidence"`
	Discovery float64 `json:"lumi_discovery"`
	Exclusion float64 `json:"lumi_exclusion"`
	// ExclusionError is the Monte Carlo error of Exclusion.
	ExclusionError float64      `json:"lumi_exclusion_mc_error,omitempty"`
	Points         []ReachPoint `json:"points"`
	Projection
}

// A Projection says how results were carried to other luminosities.
type Projection struct {
	Luminosity float64  `json:"lumi"`
	Shrink     []string `json:"shrink"`
	// Method is the last, in the order of the constants, that any limit used.
	Method   infer.Method      `json:"method"`
	Expected infer.Expectation `json:"expected"`
	CL       float64           `json:"cl"`
	Mu       float64           `json:"test_poi"`
	ToyFits  int               `json:"toy_fits,omitempty"`
	Notes    []string          `json:"notes"`
}

// A ReachPoint holds the expected results at one luminosity.
type ReachPoint struct {
	Luminosity    float64      `json:"lumi"`
	ExpectedZ     float64      `json:"Z_exp"`
	ExpectedLimit infer.Band   `json:"limit_exp"`
	Method        infer.Method `json:"method"`
	// Errors is nil unless toys were thrown.
	Errors *infer.LimitErrors `json:"mc_error,omitempty"`
}

// Check reports an option that is out of range.
func (o ReachOptions) Check() error {
	_, err := o.luminosities()
	return cmp.Or(err, o.Options.Check(), o.Work.check())
}

// searchFactor is how far beyond the range, as a factor, a luminosity is looked for.
const searchFactor = 1e4

func (o ReachOptions) luminosities() ([]float64, error) {
	const widest = 1e8
	from := cmp.Or(o.From, o.Luminosity)
	if o.From == 0 && o.To != 0 && o.To <= from {
		from = o.To / 100
	}
	to, steps := cmp.Or(o.To, 100*from), cmp.Or(o.Steps, 11)
	switch {
	case !(o.Luminosity > 0) || math.IsInf(o.Luminosity, 1):
		return nil, errors.New("give the luminosity of the inputs in 1/fb, as in --lumi 140")
	case !(from > 0 && to >= from):
		return nil, fmt.Errorf("the luminosities run from %v to %v; give positive numbers, the smaller first", from, to)
	case to > widest*o.Luminosity || from < o.Luminosity/widest:
		return nil, fmt.Errorf("the range is more than a factor of %g from the luminosity of the inputs; check the units", widest)
	case steps < 2 || steps > 1000:
		return nil, fmt.Errorf("the number of steps is %d; give 2 to 1000", steps)
	case from == to:
		return []float64{from}, nil
	}
	all := floats.LogSpan(make([]float64, steps), from, to)
	all[0], all[steps-1] = from, to
	return all, nil
}

func (o ReachOptions) projection(m *model.Model) Projection {
	p := Projection{Luminosity: o.Luminosity, Shrink: o.Shrink, Expected: o.Expected, CL: cmp.Or(o.CL, 0.95), Mu: cmp.Or(o.Mu, 1)}
	if !m.HasData() {
		p.Expected = infer.PreFit
	}
	return p
}

// Reach gives the expected significance and limit against luminosity, and the luminosities that a search needs.
func Reach(ctx context.Context, m *model.Model, options ReachOptions) (*ReachResult, error) {
	m, err := m.Checked()
	if err = cmp.Or(options.Check(), err); err == nil {
		m, err = options.Expected.ForBlinded(ctx, m)
	}
	if err != nil {
		return nil, err
	}
	background, err := baseline(m, options.Expected, 0)
	signal, signalErr := baseline(m, options.Expected, 1)
	if err = cmp.Or(err, signalErr, checkShrink(m, options.Shrink)); err != nil {
		return nil, err
	}
	luminosities, _ := options.luminosities()
	r := &ReachResult{Projection: options.projection(m), Points: make([]ReachPoint, len(luminosities))}
	p := projector{ctx, background, signal, options, r}
	r.Notes = slices.Clone(m.Notes)
	limits := make([]*infer.LimitResult, len(luminosities))
	err = share(ctx, options.Options, options.Work, len(luminosities), func(i int, own infer.Options, work Work) (err error) {
		point := &r.Points[i]
		if point.ExpectedZ, err = p.significance(luminosities[i]); err != nil {
			return err
		}
		if limits[i], err = p.limit(luminosities[i], own, work); err == nil {
			point.Luminosity, point.ExpectedLimit, point.Method, point.Errors = luminosities[i], limits[i].ExpectedLimit, limits[i].Method, limits[i].Errors
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, limit := range limits {
		r.count(limit)
	}
	return r, allOf(
		func() error { return p.findSignificance(&r.Evidence, evidence) },
		func() error { return p.findSignificance(&r.Discovery, discovery) },
		p.findExclusion,
	)
}

func (p *Projection) count(limit *infer.LimitResult) {
	p.Method, p.ToyFits = max(p.Method, limit.Method), p.ToyFits+limit.ToyFits
	p.addNotes(limit.Notes)
}

// addNotes takes the notes of a model without data, but for the one which says so.
func (p *Projection) addNotes(notes []string) {
	p.Notes = slices.DeleteFunc(union(p.Notes, notes), func(note string) bool { return strings.HasPrefix(note, "the model has no data") })
}

// A projector asks about the baselines at any luminosity.
type projector struct {
	ctx                context.Context
	background, signal *model.Model
	options            ReachOptions
	result             *ReachResult
}

func (p projector) at(luminosity float64, base *model.Model) *model.Model {
	return scaled(base, luminosity/p.options.Luminosity, p.options.Shrink)
}

func (p projector) significance(luminosity float64) (float64, error) {
	r, err := infer.Test(p.ctx, p.at(luminosity, p.signal), infer.Options{Method: infer.Asymptotic})
	if err != nil {
		return missing, fmt.Errorf("at %.4g/fb: %w", luminosity, err)
	}
	return r.ExpectedZ, nil
}

func (p projector) limit(luminosity float64, options infer.Options, work Work) (*infer.LimitResult, error) {
	m := p.at(luminosity, p.background)
	options.Progress = nil
	r, err := infer.Limit(p.ctx, m, work.Batches(m, options))
	if err != nil {
		return nil, fmt.Errorf("at %.4g/fb: %w", luminosity, err)
	}
	return r, nil
}

func (p projector) findSignificance(luminosity *float64, z float64) (err error) {
	*luminosity, err = p.solve(fmt.Sprintf("%g sigma", z), p.options.Luminosity, 4, 1e-6, func(luminosity float64) (float64, error) {
		expected, err := p.significance(luminosity)
		return math.Log(max(expected, 1e-9) / z), err
	})
	return err
}

// findExclusion solves by the asymptotic formulae, and from there by the chosen method.
func (p projector) findExclusion() (err error) {
	r, options := p.result, p.options.Options
	var last *infer.LimitResult
	gain := func(luminosity float64) (_ float64, err error) {
		if last, err = p.limit(luminosity, options, p.options.Work); err != nil {
			return missing, err
		}
		r.count(last)
		if limit := last.ExpectedLimit[median]; !math.IsNaN(limit) {
			return math.Log(r.Mu / limit), nil
		}
		return -100, nil
	}
	options.Method = infer.Asymptotic
	r.Exclusion, err = p.solve("exclusion", p.options.Luminosity, 4, 1e-5, gain)
	if options.Method = p.options.Method; err != nil || math.IsNaN(r.Exclusion) || options.Method == infer.Asymptotic {
		return err
	}
	rough := r.Exclusion
	if _, err = gain(rough); err != nil || last.Method == infer.Asymptotic {
		return err
	}
	tolerance := 1e-4
	if last.Method == infer.Toys {
		tolerance = 0.01
	}
	if r.Exclusion, err = p.solve("exclusion", rough, 1.4, tolerance, gain); err != nil || last.Errors == nil {
		return err
	}
	// The limit's error moves the luminosity by the slope of the asymptotic curve.
	relative := last.Errors.ExpectedLimit[median] / last.ExpectedLimit[median]
	options.Method = infer.Asymptotic
	slope, err := gain(rough * 1.1)
	r.ExclusionError = r.Exclusion * math.Hypot(relative*math.Log(1.1)/slope, tolerance/2)
	return err
}

// solve returns the luminosity at which a rising function passes zero, to a relative tolerance.
// It looks from start in steps of a factor. If there is none, it says so in a note and returns NaN.
func (p projector) solve(goal string, start, factor, tolerance float64, f func(luminosity float64) (float64, error)) (float64, error) {
	points := p.result.Points
	lowest := min(points[0].Luminosity, p.options.Luminosity) / (searchFactor * searchFactor)
	highest := max(points[len(points)-1].Luminosity, p.options.Luminosity) * searchFactor
	var failure error
	known := make(map[float64]float64)
	value := func(logLuminosity float64) float64 {
		if _, ok := known[logLuminosity]; !ok && failure == nil {
			known[logLuminosity], failure = f(math.Exp(logLuminosity))
		}
		return known[logLuminosity]
	}
	near, step := math.Log(start), math.Log(factor)
	if value(near) > 0 {
		step = -step
	}
	for ; failure == nil && value(near)*value(near+step) > 0; near += step {
		if far := math.Exp(near + step); far > highest || far < lowest {
			p.result.addNotes([]string{fmt.Sprintf("no luminosity up to %.3g/fb is the threshold for %s: the systematic uncertainties are too large, or there is no background to judge by", highest, goal)})
			return missing, nil
		}
	}
	if failure != nil {
		return missing, failure
	}
	root, err := minimize.Root(value, min(near, near+step), max(near, near+step), tolerance)
	return math.Exp(root), cmp.Or(failure, err)
}
