package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/toys"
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
	// Edge is as there too. PerPoint also finds the luminosities that each signal of a grid needs.
	Edge     *float64
	PerPoint bool
	Work     Work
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
	Subject
	Luminosity float64  `json:"lumi"`
	Shrink     []string `json:"shrink"`
	// Method is the last, in the order of the constants, that any figure used.
	Method   infer.Method      `json:"method"`
	Expected infer.Expectation `json:"expected"`
	CL       float64           `json:"cl"`
	Mu       float64           `json:"test_poi"`
	ToyFits  int               `json:"toy_fits,omitempty"`
	Notes    []string          `json:"notes"`
}

// A ReachPoint holds the expected results at one luminosity.
type ReachPoint struct {
	Luminosity    float64    `json:"lumi"`
	ExpectedZ     float64    `json:"Z_exp"`
	ZError        float64    `json:"Z_exp_mc_error,omitempty"`
	AsimovZ       float64    `json:"Z_asimov"`
	ExpectedLimit infer.Band `json:"limit_exp"`
	// Lower is nil unless the parameter of interest may go below its null.
	Lower  *LowerLimits `json:"lower,omitempty"`
	Method infer.Method `json:"method"`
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

// searched returns the ends of that search.
func (o ReachOptions) searched() (lowest, highest float64) {
	all, _ := o.luminosities()
	return min(all[0], o.Luminosity) / (searchFactor * searchFactor), max(all[len(all)-1], o.Luminosity) * searchFactor
}

func (o ReachOptions) luminosities() ([]float64, error) {
	const widest = 1e8
	from := cmp.Or(o.From, o.Luminosity)
	if o.From == 0 && o.To != 0 && o.To <= from {
		from = o.To / 100
	}
	to, steps := cmp.Or(o.To, 100*from), cmp.Or(o.Steps, 11)
	switch {
	case !(o.Luminosity > 0) || math.IsInf(o.Luminosity, 1):
		return nil, errors.New("give the luminosity of the inputs in 1/fb, as in the option Luminosity = 140")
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

func (o ReachOptions) projection(m *model.Model, subject Subject) Projection {
	p := Projection{Subject: subject, Luminosity: o.Luminosity, Shrink: o.Shrink, Expected: o.Expected, CL: cmp.Or(o.CL, 0.95), Mu: cmp.Or(o.Mu, 1)}
	if !m.HasData() {
		p.Expected = infer.PreFit
	}
	return p
}

// Reach gives the expected significance and limit against luminosity, and the luminosities that a search needs.
func Reach(ctx context.Context, m *model.Model, options ReachOptions) (*ReachResult, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	options.ExpectedOnly = true
	compiler := new(infer.Compiler)
	m, err := forBlinded(ctx, compiler, m, options.Expected)
	if err != nil {
		return nil, err
	}
	subject, err := subjectOf(compiler, m, options.Options)
	if err != nil {
		return nil, err
	}
	if len(subject.Null) > 1 {
		return nil, subject.errSeveral("a reach")
	}
	options.Null = subject.Null // which then outlasts a change of the start
	background, err := baseline(ctx, compiler, m, options.Expected, subject.at(m, subject.Null[subject.POI]))
	signal, signalErr := options.signalBaseline(ctx, compiler, m, subject)
	if err = cmp.Or(err, signalErr, checkShrink(m, options.Shrink)); err != nil {
		return nil, err
	}
	luminosities, _ := options.luminosities()
	r := &ReachResult{Projection: options.projection(m, subject), Points: make([]ReachPoint, len(luminosities))}
	p := projector{ctx, background, signal, options, r, make([][2]infer.Summary, len(luminosities))}
	var ends, between []int
	for i, luminosity := range luminosities {
		r.Points[i].Luminosity = luminosity
		if i == 0 || i == len(luminosities)-1 {
			ends = append(ends, i)
		} else {
			between = append(between, i)
		}
	}
	if err := toys.Each(func() error { return p.fill(ends) }, func() error { return p.fill(between) }); err != nil {
		return nil, err
	}
	for i, pair := range p.summaries {
		r.Points[i].Method = max(pair[0].Method, pair[1].Method)
		r.count(pair[0])
		r.count(pair[1])
	}
	if !r.HasTarget() {
		r.Evidence, r.Discovery, r.Exclusion = missing, missing, missing
		r.Notes = append(r.Notes, "the tested value is the null, so there is nothing to discover or exclude; choose another with the option Mu")
		return r, nil
	}
	return r, toys.Each(
		func() error { return p.findSignificance(&r.Evidence, evidence) },
		func() error { return p.findSignificance(&r.Discovery, discovery) },
		p.findExclusion,
	)
}

// HasTarget reports whether the tested value differs from the null.
func (p Projection) HasTarget() bool { return p.Mu != p.Null[p.POI] }

// signalBaseline returns that of the significances. They are for a signal strength of 1, or for a measurement's tested value.
func (o ReachOptions) signalBaseline(ctx context.Context, compiler *infer.Compiler, m *model.Model, subject Subject) (*model.Model, error) {
	if !subject.TwoSided {
		return baseline(ctx, compiler, m, o.Expected, subject.at(m, 1))
	}
	tested := cmp.Or(o.Mu, 1)
	m, err := baseline(ctx, compiler, m, o.Expected, subject.at(m, tested))
	if err != nil {
		return nil, fmt.Errorf("the tested value, which is the option Mu: %w", err)
	}
	return m.WithStart(subject.POI, tested)
}

func (p *Projection) count(s infer.Summary) {
	p.Method, p.Notes = max(p.Method, s.Method), union(p.Notes, s.Notes)
	p.ToyFits += s.ToyFits
}

// A projector asks about the baselines at any luminosity.
type projector struct {
	ctx                context.Context
	background, signal *model.Model
	options            ReachOptions
	result             *ReachResult
	// summaries has those of each point's significance and limit.
	summaries [][2]infer.Summary
}

// fill finds the results at some of the points.
func (p projector) fill(points []int) error {
	return share(p.ctx, p.options.Options, p.options.Work, len(points), func(k int, own infer.Options, work Work) error {
		point, summaries := &p.result.Points[points[k]], &p.summaries[points[k]]
		return toys.Each(func() error {
			test, err := p.significance(point.Luminosity, own, work)
			if err == nil {
				point.ExpectedZ, point.AsimovZ, summaries[0] = test.ExpectedZ, test.AsimovZ, test.Summary
				point.ZError = cmp.Or(test.Errors, &infer.TestErrors{}).ExpectedZ
			}
			return err
		}, func() error {
			limit, err := p.limit(point.Luminosity, own, work)
			if err == nil {
				point.ExpectedLimit, point.Errors, summaries[1] = limit.ExpectedLimit, limit.Errors, limit.Summary
				point.Lower = lowerOf(limit)
			}
			return err
		})
	})
}

// confirmed reports whether the formulae held for a question at both ends of the range, and a luminosity lies between. They then
// hold there too: their error from few events falls with the luminosity, and that from systematics rises.
func (p projector) confirmed(question int, luminosity float64) bool {
	points, last := p.result.Points, len(p.summaries)-1
	return luminosity > points[0].Luminosity && luminosity < points[last].Luminosity &&
		p.summaries[0][question].Method == infer.Asymptotic && p.summaries[last][question].Method == infer.Asymptotic
}

// project asks a question about a baseline at a luminosity.
func project[R any](p projector, base *model.Model, luminosity float64, options infer.Options, work Work,
	question func(context.Context, *model.Model, infer.Options) (R, error),
) (R, error) {
	m := scaled(base, luminosity/p.options.Luminosity, p.options.Shrink)
	options.Progress = nil
	result, err := question(p.ctx, m, work.Batches(m, options))
	if err != nil {
		err = fmt.Errorf("at %.4g/fb: %w", luminosity, err)
	}
	return result, err
}

func (p projector) significance(luminosity float64, options infer.Options, work Work) (*infer.TestResult, error) {
	options.Only, options.Mu = infer.Discovery, 1
	if p.confirmed(0, luminosity) {
		options.Method = infer.Asymptotic
	}
	return project(p, p.signal, luminosity, options, work, infer.Test)
}

func (p projector) limit(luminosity float64, options infer.Options, work Work) (*infer.LimitResult, error) {
	if p.confirmed(1, luminosity) {
		options.Method = infer.Asymptotic
	}
	return project(p, p.background, luminosity, options, work, infer.Limit)
}

// A gain is the logarithm of how far a goal is passed at a luminosity, with its Monte Carlo error and its method.
type gain struct {
	value, mcError float64
	infer.Summary
}

func (p projector) findSignificance(luminosity *float64, z float64) (err error) {
	*luminosity, _, err = p.find(fmt.Sprintf("%g sigma", z), func(luminosity float64, options infer.Options) (gain, error) {
		test, err := p.significance(luminosity, options, p.options.Work)
		if err != nil {
			return gain{}, err
		}
		return significanceGain(test.ExpectedZ, z, test.Summary), nil
	})
	return err
}

// hopeless is the gain where nothing is excluded.
const hopeless = -100

func significanceGain(z, goal float64, s infer.Summary) gain {
	return gain{value: math.Log(max(z, 1e-9) / goal), Summary: s}
}

func limitGain(limit, mcError, tested float64, s infer.Summary) gain {
	if math.IsNaN(limit) {
		return gain{value: hopeless}
	}
	return gain{math.Log(tested / limit), mcError / limit, s}
}

// gainInCLs tests the value itself, since a formula can exclude one that lies within its limits.
func (p projector) gainInCLs(luminosity float64, options infer.Options) (gain, error) {
	options.Only = infer.Exclusion
	test, err := project(p, p.background, luminosity, options, p.options.Work, infer.Test)
	if err != nil {
		return gain{}, err
	}
	over := func(cls float64) float64 {
		return max(logSignificance(max(cls, beyondToys))-logSignificance(1-p.result.CL), hopeless)
	}
	cls, mcError := test.ExpectedCLs[median], cmp.Or(test.Errors, &infer.TestErrors{}).ExpectedCLs[median]
	return gain{over(cls), over(cls) - over(cls+mcError), test.Summary}, nil
}

func (p projector) findExclusion() (err error) {
	r := p.result
	r.Exclusion, r.ExclusionError, err = p.find("exclusion", func(luminosity float64, options infer.Options) (gain, error) {
		if r.Null != nil {
			return p.gainInCLs(luminosity, options)
		}
		limit, err := p.limit(luminosity, options, p.options.Work)
		if err != nil {
			return gain{}, err
		}
		mcError := cmp.Or(limit.Errors, &infer.LimitErrors{}).ExpectedLimit[median]
		return limitGain(limit.ExpectedLimit[median], mcError, r.Mu, limit.Summary), nil
	})
	return err
}

// find returns the luminosity at which a goal is first reached, and its Monte Carlo error.
// It solves by the asymptotic formulae, and from there by the chosen method.
func (p projector) find(goal string, measure func(luminosity float64, options infer.Options) (gain, error)) (luminosity, mcError float64, err error) {
	const toyPrecision, precision, tooth, firstStep = 0.01, 1e-6, 1.02, 4
	var last gain
	by := func(method infer.Method) minimize.Sloped {
		options := p.options.Options
		options.Method = method
		known := map[float64]gain{} // each search begins where the last one ended
		return func(logLuminosity float64) (value, slope float64, err error) {
			var found bool
			if last, found = known[logLuminosity]; found {
				return last.value, missing, nil
			}
			if last, err = measure(math.Exp(logLuminosity), options); err == nil {
				known[logLuminosity] = last
			}
			p.result.count(last.Summary)
			return last.value, missing, err
		}
	}
	asymptotic, chosen := by(infer.Asymptotic), by(p.options.Method)
	start, err := stepDown(asymptotic, math.Log(p.options.Luminosity), math.Log(firstStep))
	if err != nil {
		return missing, 0, err
	}
	rough, err := p.solve(goal, asymptotic, start, math.Log(firstStep), precision)
	if err != nil || math.IsNaN(rough) {
		return missing, 0, err
	}
	if _, _, err := chosen(rough); err != nil || last.Method == infer.Asymptotic {
		return math.Exp(rough), 0, err
	}
	if last.Method == infer.Toys {
		found, err := p.solve(goal, chosen, rough, math.Log(1.2), toyPrecision/math.Log(1.2))
		if err != nil || math.IsNaN(found) {
			return missing, 0, err
		}
		// The gain's error moves the luminosity by the slope of the asymptotic curve.
		gainError := last.mcError
		rise, _, err := asymptotic(rough + 0.1)
		return math.Exp(found), math.Exp(found) * math.Hypot(0.1*gainError/rise, toyPrecision/2), err
	}
	// The median count rises in steps, so an exact gain is a sawtooth, and may have passed zero before.
	found, err := p.solve(goal, chosen, rough, math.Log(1.2), precision)
	for at, first := found, found; err == nil && at > first-math.Log(1.5); at -= math.Log(tooth) {
		var value float64
		if value, _, err = chosen(at - math.Log(tooth)); value >= 0 && err == nil {
			found, err = p.solve(goal, chosen, at-math.Log(tooth), math.Log(tooth), precision)
		}
	}
	return math.Exp(found), 0, err
}

// stepDown lowers a start in even steps for as long as a goal is passed one step below. Growing steps would overshoot
// to luminosities at which the uncertainties that shrink are huge, and fits very slow.
func stepDown(f minimize.Sloped, start, step float64) (float64, error) {
	const mostSteps = 8
	for i := range mostSteps {
		if value, _, err := f(start - float64(i)*step); err != nil || value < 0 {
			return start - float64(max(i-1, 0))*step, err
		}
	}
	return start - (mostSteps-1)*step, nil
}

// solve returns the logarithm of the luminosity at which a rising function passes zero. It looks from
// start in growing steps. If there is none, it says so in a note and returns NaN.
func (p projector) solve(goal string, f minimize.Sloped, start, step, share float64) (float64, error) {
	lowest, highest := p.options.searched()
	value, _, err := f(start)
	if err != nil {
		return missing, err
	}
	sign, bound := 1.0, math.Log(highest)
	if value >= 0 {
		sign, bound = -1, math.Log(lowest)
	}
	root, err := minimize.Crossing(func(at float64) (value, slope float64, err error) {
		value, slope, err = f(at)
		return sign * value, slope, err
	}, start, start+sign*step, bound, share)
	if root == bound {
		p.result.Notes = append(p.result.Notes, fmt.Sprintf("no luminosity up to %.3g/fb is the threshold for %s: "+
			"the systematic uncertainties are too large, or there is no background to judge by", highest, goal))
		return missing, err
	}
	return root, err
}
