package study

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

// A Point holds the figures of infer.TestResult and infer.LimitResult for one signal.
type Point struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
	// Error says why the point has no figures.
	Error string `json:"error,omitempty"`

	// Events is the nominal signal yield, in all the channels that were fitted. Only a signal strength has one.
	Events float64 `json:"signal_events"`

	P0          float64    `json:"p0_obs"`
	Log10P0     float64    `json:"log10_p0_obs"`
	Z           float64    `json:"Z_obs"`
	ExpectedZ   float64    `json:"Z_exp"`
	AsimovZ     float64    `json:"Z_asimov"`
	CLs         float64    `json:"CLs_obs"`
	CLsb        float64    `json:"CLsb"`
	CLb         float64    `json:"CLb"`
	ExpectedCLs infer.Band `json:"CLs_exp"`
	MuHat       float64    `json:"mu_hat"`

	Limit         float64    `json:"limit_obs"`
	ExpectedLimit infer.Band `json:"limit_exp"`
	// Lower is nil unless the parameter of interest may go below its null.
	Lower *LowerLimits `json:"lower,omitempty"`
	// CrossSection is the signal's in pb, or NaN. The limits that follow are in pb too.
	CrossSection              float64    `json:"cross_section"`
	CrossSectionLimit         float64    `json:"cross_section_limit_obs"`
	ExpectedCrossSectionLimit infer.Band `json:"cross_section_limit_exp"`
	// Theory holds the cross section's relative uncertainty, downwards and upwards.
	// In a plane, TheoryCLs is the observed CLs with the signal changed by those.
	Theory    [2]float64 `json:"theory_error"`
	TheoryCLs [2]float64 `json:"CLs_obs_theory"`

	// Region names the region that the figures come from, and RegionLimits has
	// the median pre-fit limit of each, by which it was chosen.
	Region       string             `json:"region,omitempty"`
	RegionLimits map[string]float64 `json:"region_limits_exp,omitempty"`

	// Method is the later of TestMethod and LimitMethod, in the order of the constants.
	Method      infer.Method `json:"method"`
	TestMethod  infer.Method `json:"test_method"`
	LimitMethod infer.Method `json:"limit_method"`
	// ApproximateTest and ApproximateLimit are always false. Stored results may have them set, for figures that are not to be quoted.
	ApproximateTest  bool              `json:"test_approximate"`
	ApproximateLimit bool              `json:"limit_approximate"`
	Expected         infer.Expectation `json:"expected"`
	// Asimov says that the observed results are those of Asimov data.
	Asimov bool `json:"asimov,omitempty"`
	// Errors is nil unless toys were thrown.
	Errors  *PointErrors `json:"mc_error,omitempty"`
	ToyFits int          `json:"toy_fits,omitempty"`
	Notes   []string     `json:"notes"`
}

// PointErrors holds the Monte Carlo errors of a Point's figures: 0 for one that is not from toys.
type PointErrors struct {
	infer.TestErrors
	infer.LimitErrors
}

func emptyPoint(p model.Point) Point {
	return Point{
		Name: p.Name, Values: p.Values, Events: missing,
		P0: missing, Log10P0: missing, Z: missing, ExpectedZ: missing, AsimovZ: missing, MuHat: missing,
		CLs: missing, CLsb: missing, CLb: missing, ExpectedCLs: missingBand, Limit: missing, ExpectedLimit: missingBand,
		CrossSection: cmp.Or(p.CrossSection, missing), CrossSectionLimit: missing, ExpectedCrossSectionLimit: missingBand,
		Theory: [2]float64{p.TheoryDown, p.TheoryUp}, TheoryCLs: [2]float64{missing, missing},
	}
}

// A visit is the work at one point.
type visit struct {
	*survey
	ctx    context.Context
	own    infer.Options
	work   Work
	source model.Point
}

// compile returns a model ready for questions, and the options with which to ask them.
func (v visit) compile(m *model.Model) (*infer.Compiled, infer.Options, error) {
	c, err := v.compiler.Compile(m)
	return c, v.work.Batches(m, v.own), err
}

func (v visit) evaluate(m *model.Model) (Point, error) {
	p := emptyPoint(v.source)
	p.Events = signalEvents(m, m.ChannelNames())
	if p.Events == 0 && !m.HasSignal() {
		return v.unseen(p, m.HasData()), nil
	}
	if v.subject.Null != nil {
		p.Events = missing
	}
	c, options, err := v.compile(m)
	if err != nil {
		return p, err
	}
	if v.projection {
		err = v.project(&p, c, options)
		return p, err
	}
	err = toys.Each(
		func() error { return v.test(&p, c, options) },
		func() error { return v.limit(&p, c, options) },
		func() error { return v.varyTheory(&p, c, options, 0) },
		func() error { return v.varyTheory(&p, c, options, 1) },
	)
	return p, err
}

// project finds only what the contour of median exclusion, or those of discovery, need. Far from them, the formulae will do.
func (v visit) project(p *Point, c *infer.Compiled, options infer.Options) error {
	// Toys can move an asymptotic limit from 1.92 events to 3.0, and a significance by a sigma or more.
	const limitMargin, zMargin = 1.7, 2
	rough := options
	rough.Method = infer.Asymptotic
	if options.Only == infer.Discovery {
		if err := v.test(p, c, rough); err != nil || p.ExpectedZ < evidence-zMargin || p.ExpectedZ > discovery+2*zMargin {
			return err
		}
		return v.test(p, c, options)
	}
	if err := cmp.Or(v.test(p, c, rough), v.limit(p, c, rough)); err != nil {
		return err
	}
	switch {
	case math.Abs(math.Log(p.ExpectedLimit[median]/options.Mu)) > math.Log(limitMargin):
		return nil
	case len(v.axes) == 2:
		return v.test(p, c, options)
	}
	return v.limit(p, c, options)
}

// unseen fills in a point whose signal is zero in every bin. Left out as a failure, it would let a contour exclude it.
func (v visit) unseen(p Point, hasData bool) Point {
	p.Method, p.TestMethod, p.LimitMethod = infer.Asymptotic, infer.Asymptotic, infer.Asymptotic
	p.ExpectedZ, p.AsimovZ, p.ExpectedCLs, p.Expected = 0, 0, infer.Band{1, 1, 1, 1, 1}, infer.PreFit
	if hasData {
		p.P0, p.Log10P0, p.Z, p.CLs, p.TheoryCLs, p.Expected = 0.5, math.Log10(0.5), 0, 1, [2]float64{1, 1}, v.own.Expected
	}
	if hasData && v.subject.TwoSided {
		p.P0, p.Log10P0 = 1, 0
	}
	p.Notes = []string{"the signal is zero in every bin, so it is not excluded and has no limit"}
	return p
}

// fitted reports whether the point has a signal, and its figures come from fits.
func (p *Point) fitted() bool { return p.Error == "" && (p.Events != 0 || p.ExpectedCLs[0] != 1) }

func theoryFactor(theory [2]float64, side int) float64 {
	return max(1+float64(2*side-1)*theory[side], 1e-6)
}

// varyTheory tests the signal at the lower (side 0) or upper end of its cross section's uncertainty.
func (v visit) varyTheory(p *Point, c *infer.Compiled, options infer.Options, side int) error {
	if len(v.axes) != 2 || !c.Model().HasData() || p.Theory[side] == 0 || options.Only == infer.Discovery {
		return nil
	}
	options.Mu, options.Only = options.Mu*theoryFactor(p.Theory, side), infer.Exclusion
	test, err := c.Test(v.ctx, options)
	if err == nil {
		p.TheoryCLs[side] = test.CLs
		p.ToyFits += test.ToyFits
	}
	return err
}

func (v visit) test(p *Point, c *infer.Compiled, options infer.Options) error {
	test, err := c.Test(v.ctx, options)
	if err != nil {
		return err
	}
	p.P0, p.Log10P0, p.Z, p.ExpectedZ, p.AsimovZ = test.P0, test.Log10P0, test.Z, test.ExpectedZ, test.AsimovZ
	p.CLs, p.CLsb, p.CLb, p.ExpectedCLs = test.CLs, test.CLsb, test.CLb, test.ExpectedCLs
	p.MuHat, p.TestMethod = test.MuHat, test.Method
	if p.count(test.Summary) {
		p.Errors.TestErrors = *test.Errors
	}
	return nil
}

func (v visit) limit(p *Point, c *infer.Compiled, options infer.Options) error {
	if options.Only == infer.Discovery {
		p.LimitMethod = p.TestMethod
		return nil
	}
	limit, err := c.Limit(v.ctx, options)
	if err != nil {
		return err
	}
	p.Limit, p.ExpectedLimit, p.LimitMethod = limit.Limit, limit.ExpectedLimit, limit.Method
	p.Lower = lowerOf(limit)
	p.CrossSectionLimit, p.ExpectedCrossSectionLimit = limit.Limit*p.CrossSection, scaleBand(limit.ExpectedLimit, p.CrossSection)
	if p.count(limit.Summary) {
		p.Errors.LimitErrors = *limit.Errors
	}
	return nil
}

// count takes over how a result was reached, and reports whether that was by toys.
func (p *Point) count(s infer.Summary) (byToys bool) {
	p.Method, p.Expected, p.Asimov = max(p.Method, s.Method), s.Expected, s.Asimov
	p.ToyFits += s.ToyFits
	p.Notes = union(p.Notes, s.Notes)
	if s.Method == infer.Toys {
		p.Errors = cmp.Or(p.Errors, &PointErrors{})
	}
	return s.Method == infer.Toys
}

func scaleBand(band infer.Band, factor float64) infer.Band {
	for i := range band {
		band[i] *= factor
	}
	return band
}

// union appends the texts that are new.
func union(texts []string, more ...[]string) []string {
	for _, text := range slices.Concat(more...) {
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}
