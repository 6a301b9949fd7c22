package study

import (
	"cmp"
	"context"
	"fmt"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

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
		r.Points[i].Method = max(pair[ofSignificance].Method, pair[ofLimit].Method)
		r.count(pair[ofSignificance])
		r.count(pair[ofLimit])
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
