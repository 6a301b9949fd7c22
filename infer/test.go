package infer

import (
	"context"
	"math"

	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

// A TestResult says whether the data show a signal, and whether they exclude the tested one.
type TestResult struct {
	// P0 is the probability of an excess at least as large without a signal, capped at 1/2.
	// Past 38 sigma it underflows, and only Log10P0 has it.
	P0      float64 `json:"p0_obs"`
	Log10P0 float64 `json:"log10_p0_obs"`
	Z       float64 `json:"Z_obs"`
	// ExpectedZ is the median significance if mu = 1, and AsimovZ the square root of q0 for the Asimov data there.
	ExpectedZ float64 `json:"Z_exp"`
	AsimovZ   float64 `json:"Z_asimov"`

	// Mu is the tested signal strength. It is excluded where CLs is below 1 - CL.
	Mu          float64 `json:"test_poi"`
	CLs         float64 `json:"CLs_obs"`
	CLsb        float64 `json:"CLsb"`
	CLb         float64 `json:"CLb"`
	ExpectedCLs Band    `json:"CLs_exp"`

	// MuHat is the best fit at mu >= 0.
	MuHat float64 `json:"mu_hat"`
	// Null is set if the test is of a measurement. P0 is then the p-value of that hypothesis against any other values, with some Degrees
	// of freedom, and can be up to 1. The expected significances are for the initial values, if those differ.
	Null    Hypothesis `json:"null,omitempty"`
	Degrees int        `json:"dof,omitempty"`
	BestFit Hypothesis `json:"best_fit,omitempty"`
	// Errors is nil unless toys were thrown.
	Errors *TestErrors `json:"mc_error,omitempty"`

	// Discovery and Exclusion describe the two tests. One is nil if it was not made.
	Discovery *Hypotheses `json:"discovery"`
	Exclusion *Hypotheses `json:"exclusion"`
	Summary
}

// TestErrors holds the Monte Carlo errors of a TestResult's figures: 0 for one that is not from toys.
type TestErrors struct {
	P0          float64 `json:"p0_obs"`
	Z           float64 `json:"Z_obs"`
	ExpectedZ   float64 `json:"Z_exp"`
	CLs         float64 `json:"CLs_obs"`
	CLsb        float64 `json:"CLsb"`
	CLb         float64 `json:"CLb"`
	ExpectedCLs Band    `json:"CLs_exp"`
}

// Hypotheses describes a test between a signal and none.
type Hypotheses struct {
	Method Method `json:"method"`
	// Observed is the test statistic of the data.
	Observed float64 `json:"observed"`
	// Signal and Background hold the probability of each bin of the statistic.
	Edges      []float64 `json:"edges"`
	Signal     []float64 `json:"signal"`
	Background []float64 `json:"background"`
	// Power is set if Options.Power is.
	Power *Power `json:"power,omitempty"`
}

// Power describes a test that rejects where its p-value, or CLs, is at most 1 - CL.
type Power struct {
	// Size is how often it rejects a true hypothesis, and Power how often it rejects when the other one holds.
	Size       float64 `json:"size"`
	Power      float64 `json:"power"`
	SizeError  float64 `json:"size_mc_error"`
	PowerError float64 `json:"power_mc_error"`
}

// Test compiles a model for Compiled.Test.
func Test(ctx context.Context, m *model.Model, options Options) (*TestResult, error) {
	return ask(ctx, m, options, (*Compiled).Test)
}

// Test gives the p-values for discovery and for exclusion.
func (c *Compiled) Test(ctx context.Context, options Options) (*TestResult, error) {
	c, err := c.withFreePOIs()
	if err != nil {
		return nil, err
	}
	null, search, err := c.classify(options)
	switch {
	case err != nil:
		return nil, err
	case !search:
		r, err := c.testMeasurement(ctx, null, options)
		if err == nil {
			c.noteGap(ctx, r, options)
		}
		return r, err
	case c.Model().Null()[c.Model().POI] != 0:
		if c, err = c.outwards(0, 1); err != nil {
			return nil, err
		}
	}
	return c.testSearch(ctx, options)
}

func emptyTestResult(mu float64) *TestResult {
	return &TestResult{
		P0: missing, Log10P0: missing, Z: missing, ExpectedZ: missing, AsimovZ: missing, Mu: mu, MuHat: missing,
		CLs: missing, CLsb: missing, CLb: missing, ExpectedCLs: Band{missing, missing, missing, missing, missing}, Errors: &TestErrors{},
	}
}

func (c *Compiled) testSearch(ctx context.Context, options Options) (*TestResult, error) {
	a, err := c.analyse(ctx, options)
	if err != nil {
		return nil, err
	}
	r := emptyTestResult(a.options.Mu)
	// Exclusion goes first, as its fits may improve the free fit that discovery is judged by.
	var parts []func() error
	if options.Only != Discovery {
		parts = append(parts, func() error { return a.exclude(r) })
	}
	if options.Only != Exclusion {
		parts = append(parts, func() error { return a.expectDiscovery(r) }, func() error { return a.discover(r) })
	}
	if err := toys.Each(parts...); err != nil {
		return nil, err
	}
	if a.observed != nil {
		r.MuHat = a.observed.Best.At
		if !a.Parameters[a.poi].Strict {
			r.MuHat = max(r.MuHat, 0)
		}
	}
	r.Summary = a.finish(max(r.Mu, 1))
	if r.Method != Toys {
		r.Errors = nil
	}
	return r, nil
}

// histogramBins is the number of bins in which a statistic's distribution is given.
const histogramBins = 50

// histogramEdges covers a range, and the observed value if that is finite.
func histogramEdges(low, high, observed float64) []float64 {
	if math.Abs(observed) < math.Inf(1) {
		low, high = min(low, observed), max(high, observed)
	}
	width := max(high-low, 1e-3) * 1.02 / histogramBins
	edges := make([]float64, histogramBins+1)
	for i := range edges {
		edges[i] = low + float64(i)*width
	}
	return edges
}

// histogram returns the asymptotic distribution of a statistic, under the tested hypothesis and the alternative.
func (g gaussianLaw) histogram(observed float64) (edges, tested, alternative []float64) {
	edges = histogramEdges(g.value(-g.separation-3), g.value(3), observed)
	lastTested, lastAlternative := g.logTails(g.deficit(edges[0]))
	if !g.ratio {
		lastTested, lastAlternative = 0, 0 // the first bin has the spike at 0
	}
	for _, edge := range edges[1:] {
		t, b := g.logTails(g.deficit(edge))
		tested = append(tested, math.Exp(lastTested)-math.Exp(t))
		alternative = append(alternative, math.Exp(lastAlternative)-math.Exp(b))
		lastTested, lastAlternative = t, b
	}
	return edges, tested, alternative
}

// describe returns the distributions of a test's statistic in an ensemble, and its power if that is wanted.
func (a *analysis) describe(ensemble *toys.Ensemble, mu, observed float64, exclusion bool) *Hypotheses {
	ranking := ensemble.At(mu).Rank()
	low, high := ranking.Span()
	h := &Hypotheses{Method: methodOf(ensemble), Observed: observed, Edges: histogramEdges(low, high, observed)}
	h.Signal, h.Background = ranking.Histogram(h.Edges)
	if !exclusion {
		h.Signal, h.Background = h.Background, h.Signal
	}
	if a.options.Power {
		size, power := ranking.Power(a.alpha(), exclusion)
		h.Power = &Power{}
		h.Power.Size, h.Power.SizeError = probability(size)
		h.Power.Power, h.Power.PowerError = probability(power)
	}
	return h
}

// probability returns an estimate's value and its absolute error.
func probability(e toys.Estimate) (value, mcError float64) {
	value = math.Exp(e.Log)
	if value == 0 {
		return 0, 0
	}
	return value, value * e.Error
}
