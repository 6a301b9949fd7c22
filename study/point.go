package study

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/model"
)

// A Point holds the figures of infer.TestResult and infer.LimitResult for one signal.
type Point struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
	// Error says why the point has no figures.
	Error string `json:"error,omitempty"`

	// Events is the nominal signal yield, in all the channels that were fitted.
	Events float64 `json:"signal_events"`

	P0          float64    `json:"p0_obs"`
	Log10P0     float64    `json:"log10_p0_obs"`
	Z           float64    `json:"Z_obs"`
	ExpectedZ   float64    `json:"Z_exp"`
	CLs         float64    `json:"CLs_obs"`
	CLsb        float64    `json:"CLsb"`
	CLb         float64    `json:"CLb"`
	ExpectedCLs infer.Band `json:"CLs_exp"`
	MuHat       float64    `json:"mu_hat"`

	Limit         float64    `json:"limit_obs"`
	ExpectedLimit infer.Band `json:"limit_exp"`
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
	// ApproximateTest and ApproximateLimit mark asymptotic figures where the formulae do not hold.
	// The method Auto leaves those only where toys could change no conclusion.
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
		P0: missing, Log10P0: missing, Z: missing, ExpectedZ: missing, MuHat: missing,
		CLs: missing, CLsb: missing, CLb: missing, ExpectedCLs: missingBand, Limit: missing, ExpectedLimit: missingBand,
		CrossSection: cmp.Or(p.CrossSection, missing), CrossSectionLimit: missing, ExpectedCrossSectionLimit: missingBand,
		Theory: [2]float64{p.TheoryDown, p.TheoryUp}, TheoryCLs: [2]float64{missing, missing},
	}
}

// A focus says which figures count as conclusions, besides those near a contour.
type focus struct {
	everyTest, everyLimit bool
	// medianOnly leaves only the contour of median expected exclusion.
	medianOnly bool
}

// A visit is the work at one point.
type visit struct {
	ctx     context.Context
	options infer.Options
	work    Work
	focus   focus
	source  model.Point
	plane   bool
}

// How far toys may move an asymptotic result. The extreme is that of no background, where a 95% limit
// is 3.0 events and the formulae give 1.92, and where they can make too little of an excess by half a sigma.
const (
	limitMargin = 1.7
	bandMargin  = 1.2
	zMargin     = 1
)

func (v visit) evaluate(m *model.Model) (Point, error) {
	p := emptyPoint(v.source)
	if p.Events = signalEvents(m, m.ChannelNames()); p.Events == 0 {
		if l, err := likelihood.Compile(m); err == nil && !l.HasSignal() {
			return v.unseen(p, m.HasData()), nil
		}
	}
	limit, approximateLimit, err := withoutToys(v, m, infer.Limit)
	if err != nil {
		return p, err
	}
	test, approximateTest, err := withoutToys(v, m, infer.Test)
	if err != nil {
		return p, err
	}
	rough, near := limit, v.nearExclusion(limit)
	limitMatters, testMatters := near || v.focus.everyLimit, near || v.focus.everyTest || test.Z > evidence-zMargin
	if v.focus.medianOnly { // a contour comes from the tests in a plane, and from the limits along one axis
		limitMatters, testMatters = limitMatters && !v.plane, testMatters && v.plane
	}
	p.ApproximateLimit, p.ApproximateTest = approximateLimit && !limitMatters, approximateTest && !testMatters
	err = allOf(
		func() (err error) {
			if approximateLimit && !p.ApproximateLimit {
				limit, err = infer.Limit(v.ctx, m, v.work.Batches(m, v.options))
			}
			return err
		},
		func() (err error) {
			if approximateTest && !p.ApproximateTest {
				test, err = infer.Test(v.ctx, m, v.work.Batches(m, v.options))
			}
			return err
		},
		func() error { return v.varyTheory(&p, m, rough, 0) },
		func() error { return v.varyTheory(&p, m, rough, 1) },
	)
	if err == nil {
		p.fill(test, limit)
	}
	return p, err
}

const unseenNote = "the signal is zero in every bin, so it is not excluded and has no limit"

// unseen fills in a point whose signal is zero in every bin. Left out as a failure, it would let a contour exclude it.
func (v visit) unseen(p Point, hasData bool) Point {
	p.Method, p.TestMethod, p.LimitMethod = infer.Asymptotic, infer.Asymptotic, infer.Asymptotic
	p.ExpectedZ, p.ExpectedCLs, p.Expected = 0, infer.Band{1, 1, 1, 1, 1}, infer.PreFit
	if hasData {
		p.P0, p.Log10P0, p.Z, p.CLs, p.TheoryCLs, p.Expected = 0.5, math.Log10(0.5), 0, 1, [2]float64{1, 1}, v.options.Expected
	}
	p.Notes = []string{unseenNote}
	return p
}

// withoutToys answers a question by the chosen method, but where Auto would throw toys, by the asymptotic formulae.
func withoutToys[R any](v visit, m *model.Model, ask func(context.Context, *model.Model, infer.Options) (R, error)) (result R, approximate bool, err error) {
	options := v.options
	if options.Method != infer.Toys {
		options.Batch = func(string, int, func() ([]float64, error)) ([]float64, error) { return nil, infer.ErrPending }
		if result, err = ask(v.ctx, m, options); !errors.Is(err, infer.ErrPending) {
			return result, false, err
		}
	}
	options.Method = infer.Asymptotic
	result, err = ask(v.ctx, m, options)
	return result, true, err
}

// nearExclusion reports whether toys could move any of the limits across the tested signal, or its theory variations.
func (v visit) nearExclusion(r *infer.LimitResult) bool {
	low, high := v.strength(0), v.strength(1)
	near := func(limit, margin float64) bool { return low < limit*margin && high > limit/margin }
	if v.focus.medianOnly {
		return near(r.ExpectedLimit[median], limitMargin)
	}
	band := r.ExpectedLimit
	return near(r.Limit, limitMargin) || near(band[median], limitMargin) || low < band[len(band)-1]*bandMargin && high > band[0]/bandMargin
}

// strength returns the tested signal strength, varied by the theory's uncertainty down (side 0) or up (1).
func (v visit) strength(side int) float64 {
	return v.options.Mu * theoryFactor([2]float64{v.source.TheoryDown, v.source.TheoryUp}, side)
}

func theoryFactor(theory [2]float64, side int) float64 {
	return max(1+float64(2*side-1)*theory[side], 1e-6)
}

// varyTheory tests the signal at one end of its cross section's uncertainty.
func (v visit) varyTheory(p *Point, m *model.Model, rough *infer.LimitResult, side int) error {
	if !v.plane || !m.HasData() || p.Theory[side] == 0 {
		return nil
	}
	options := v.work.Batches(m, v.options)
	options.Mu = v.strength(side)
	if !v.focus.everyTest && !(math.Abs(math.Log(rough.Limit/options.Mu)) < math.Log(limitMargin)) {
		v.options.Mu = options.Mu
		test, _, err := withoutToys(v, m, infer.Test)
		if err == nil {
			p.TheoryCLs[side] = test.CLs
		}
		return err
	}
	test, err := infer.Test(v.ctx, m, options)
	if err == nil {
		p.TheoryCLs[side], p.ToyFits = test.CLs, p.ToyFits+test.ToyFits
	}
	return err
}

func (p *Point) fill(test *infer.TestResult, limit *infer.LimitResult) {
	p.P0, p.Log10P0, p.Z, p.ExpectedZ, p.MuHat = test.P0, test.Log10P0, test.Z, test.ExpectedZ, test.MuHat
	p.Asimov = test.Asimov
	p.CLs, p.CLsb, p.CLb, p.ExpectedCLs = test.CLs, test.CLsb, test.CLb, test.ExpectedCLs
	p.Limit, p.ExpectedLimit, p.CrossSectionLimit = limit.Limit, limit.ExpectedLimit, limit.Limit*p.CrossSection
	p.ExpectedCrossSectionLimit = scaleBand(limit.ExpectedLimit, p.CrossSection)
	p.Method, p.TestMethod, p.LimitMethod = max(test.Method, limit.Method), test.Method, limit.Method
	p.Expected, p.ToyFits = test.Expected, p.ToyFits+test.ToyFits+limit.ToyFits
	if p.Method == infer.Toys {
		p.Errors = &PointErrors{*cmp.Or(test.Errors, &infer.TestErrors{}), *cmp.Or(limit.Errors, &infer.LimitErrors{})}
	}
	p.Notes = union(nil, test.Notes, limit.Notes)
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
