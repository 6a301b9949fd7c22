package infer

import (
	"context"
	"errors"
	"math"

	"github.com/wilks-hep/wilks/model"
)

// A TestResult says whether the data show a signal, and whether they exclude the tested one.
type TestResult struct {
	// P0 is the probability of an excess at least as large without a signal, capped at 1/2.
	// Past 38 sigma it underflows, and only Log10P0 has it.
	P0      float64 `json:"p0_obs"`
	Log10P0 float64 `json:"log10_p0_obs"`
	Z       float64 `json:"Z_obs"`
	// ExpectedZ is the significance of the Asimov data at mu = 1.
	ExpectedZ float64 `json:"Z_exp"`

	// Mu is the tested signal strength. It is excluded where CLs is below 1 - CL.
	Mu          float64 `json:"test_poi"`
	CLs         float64 `json:"CLs_obs"`
	CLsb        float64 `json:"CLsb"`
	CLb         float64 `json:"CLb"`
	ExpectedCLs Band    `json:"CLs_exp"`

	// MuHat is the best fit at mu >= 0.
	MuHat float64 `json:"mu_hat"`
	// Errors is nil unless toys were thrown.
	Errors *TestErrors `json:"mc_error,omitempty"`

	// Discovery and Exclusion describe the two tests. Discovery is nil if there is nothing to test.
	Discovery *Hypotheses `json:"discovery"`
	Exclusion *Hypotheses `json:"exclusion"`
	Summary
}

// TestErrors holds the Monte Carlo errors of a TestResult's figures: 0 for one that is not from toys.
type TestErrors struct {
	P0          float64 `json:"p0_obs"`
	Z           float64 `json:"Z_obs"`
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

// Test gives the p-values for discovery and for exclusion.
func Test(ctx context.Context, m *model.Model, options Options) (*TestResult, error) {
	return analyse(ctx, m, options, (*analysis).test)
}

func (a *analysis) test() (*TestResult, error) {
	r := &TestResult{
		P0: missing, Log10P0: missing, Z: missing, Mu: a.options.Mu,
		CLs: missing, CLsb: missing, CLb: missing, MuHat: missing, Errors: &TestErrors{},
	}
	var pending error
	// Exclusion goes first, as its fits may improve the free fit that discovery is judged by.
	for _, part := range []func(*TestResult) error{a.exclude, a.expectDiscovery, a.discover} {
		if err := part(r); errors.Is(err, ErrPending) {
			pending = err
		} else if err != nil {
			return nil, err
		}
	}
	if pending != nil {
		return nil, pending
	}
	if a.observed != nil {
		r.MuHat = max(a.observed.Best.At, 0)
	}
	if r.Summary = a.finish(); r.Method != Toys {
		r.Errors = nil
	}
	return r, nil
}

// histogramBins is the number of bins in which a statistic's distribution is given.
const histogramBins = 50

func histogramEdges(low, high float64) []float64 {
	width := max(high-low, 1e-3) * 1.02 / histogramBins
	edges := make([]float64, histogramBins+1)
	for i := range edges {
		edges[i] = low + float64(i)*width
	}
	return edges
}

// histogram returns the asymptotic distribution of a statistic, under the tested hypothesis and the alternative.
func (g gaussianLaw) histogram(observed float64) (edges, tested, alternative []float64) {
	low, high := g.value(-g.separation-3), g.value(3)
	if math.Abs(observed) < math.Inf(1) {
		low, high = min(low, observed), max(high, observed)
	}
	edges = histogramEdges(low, high)
	lastTested, lastAlternative := g.logTails(g.deficit(low))
	if g.statistic != Ratio {
		lastTested, lastAlternative = 0, 0 // the first bin has the spike at 0
	}
	for _, edge := range edges[1:] {
		t, b := g.logTails(g.deficit(edge))
		tested, alternative = append(tested, math.Exp(lastTested)-math.Exp(t)), append(alternative, math.Exp(lastAlternative)-math.Exp(b))
		lastTested, lastAlternative = t, b
	}
	return edges, tested, alternative
}
