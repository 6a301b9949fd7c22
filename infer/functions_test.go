package infer

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

const spectrumBins, spectrumSignal = 20, 60.0

// envelopeOf has an exponential, a power law, and Bernstein polynomials of degree 2 and 3. Its only nuisance parameters are theirs.
func envelopeOf(background, mu float64, seed uint64) *model.Model {
	m := synthetic.Categories{Channels: 1, Bins: spectrumBins, Functions: 4, Signal: spectrumSignal, Background: background}.Model(mu, rand.New(rand.NewPCG(seed, 1)))
	m = must(m.WithBounds("[ab]?_0", -100, 100))
	return must(must(m.WithFixed("scale", 0)).WithFixed("signal_norm", 0))
}

// bruteFunctions spans the same functions, each with a factor first. They are integrals from 100 to x.
var bruteFunctions = []struct {
	start    []float64
	integral func(p []float64, x float64) float64
}{
	{[]float64{2, -1.8}, func(p []float64, x float64) float64 { return p[0] * math.Exp(p[1]*(x-100)/60) / p[1] }},
	{[]float64{2, -4}, func(p []float64, x float64) float64 { return p[0] * math.Pow(x/100, p[1]+1) / (p[1] + 1) / 0.6 }},
	{[]float64{2, -1, 0.3}, powerSeries},
	{[]float64{2, -1, 0.3, 0}, powerSeries},
}

func powerSeries(p []float64, x float64) (sum float64) {
	for k, c := range p {
		sum += c * math.Pow((x-100)/60, float64(k+1))
	}
	return sum
}

// bruteFit returns the least deviance of a function with its means, and the signal strength. That is free if it is given as NaN.
func bruteFit(counts []float64, function int, mu float64) (deviance, muHat float64, means []float64) {
	f, total, peak := bruteFunctions[function], floats.Sum(counts), distuv.Normal{Mu: 125, Sigma: 2}
	means = make([]float64, spectrumBins)
	objective := func(p []float64) (sum float64) {
		if muHat = mu; math.IsNaN(mu) {
			muHat, p = p[len(p)-1], p[:len(p)-1]
		}
		for bin, n := range counts {
			low := 100 + 3*float64(bin)
			if means[bin] = total*(f.integral(p, low+3)-f.integral(p, low)) + muHat*spectrumSignal*(peak.CDF(low+3)-peak.CDF(low)); !(means[bin] > 0) {
				return math.Inf(1)
			}
			sum += poissonDeviance(n, means[bin])
		}
		return sum
	}
	x := slices.Clone(f.start)
	if math.IsNaN(mu) {
		x = append(x, 0)
	}
	for range 2 {
		x = must(optimize.Minimize(optimize.Problem{Func: objective}, x, nil, &optimize.NelderMead{})).X
	}
	deviance = objective(x)
	return deviance, muHat, means
}

// bruteEnvelope returns the lowest deviance with its penalty.
func bruteEnvelope(counts []float64, mu float64) (lowest, muHat float64, means []float64) {
	lowest = math.Inf(1)
	for k, f := range bruteFunctions {
		if deviance, at, fitted := bruteFit(counts, k, mu); deviance+float64(len(f.start)-1) < lowest {
			lowest, muHat, means = deviance+float64(len(f.start)-1), at, fitted
		}
	}
	return lowest, muHat, means
}

func TestFunctionsAgreeWithBruteForce(t *testing.T) {
	m := envelopeOf(30_000, 0, 1)
	counts, set := m.Channels[0].Data, diagnosed(t, Functions, m, FunctionsOptions{}).Indices[0]
	lowest, _, _ := bruteEnvelope(counts, 0)
	var deviances []float64
	for k, f := range set.Functions {
		deviance, _, asimov := bruteFit(counts, k, 0)
		free := len(bruteFunctions[k].start) - 1
		deviances = append(deviances, deviance)
		within(t, f.Name+"'s deviance", f.Goodness.Saturated.Statistic, deviance, 1e-5)
		within(t, f.Name+"'s height", f.TwiceDeltaNLL, deviance+float64(free)-lowest, 1e-5)
		if f.Free != free || f.Penalty != float64(free) || f.Goodness.DOF != spectrumBins-free-1 || len(f.Parameters) != free {
			t.Errorf("%s is %+v, with %d parameters", f.Name, f, free)
		}
		for fitted, b := range set.Biases[5*k:][:5] {
			_, want, _ := bruteEnvelope(asimov, math.NaN())
			if fitted < len(bruteFunctions) {
				_, want, _ = bruteFit(asimov, fitted, math.NaN())
			}
			within(t, b.True+" fitted with "+b.Fitted, b.Spurious, want, 1e-3)
			within(t, "its events", b.Events, want*spectrumSignal, 0.06)
		}
	}
	test, fall := set.Tests[0], deviances[2]-deviances[3]
	if len(set.Tests) != 1 || test.Lower != "bernstein2" || test.Method != Asymptotic || set.Functions[3].Recommended != (fall > 3.84) || set.Functions[2].Recommended == (fall > 3.84) {
		t.Fatalf("the tests are %+v, for a fall of %v", set.Tests, fall)
	}
	expectNear(t, "the ratio's p-value", test.Ratio.P, math.Erfc(math.Sqrt(fall/2)), 1e-4)
	expectNear(t, "Fisher's p-value", test.F.P, distuv.F{D1: 1, D2: 16}.Survival(fall/(deviances[3]/16)), 1e-4)
	if !set.Functions[0].InEnvelope || set.Functions[1].InEnvelope {
		t.Errorf("the envelope must have the true function and not the power law, which lies at %v", set.Functions[1].TwiceDeltaNLL)
	}
}

// With many events, toys must give what the formulae and the Asimov data do.
func TestFunctionsByToys(t *testing.T) {
	m := envelopeOf(3000, 0, 2)
	formulae := diagnosed(t, Functions, m, FunctionsOptions{Method: Asymptotic}).Indices[0].Tests[0]
	set := diagnosed(t, Functions, m, FunctionsOptions{Method: Toys, Toys: 200, Bias: true, Injected: 1}).Indices[0]
	test := set.Tests[0]
	within(t, "the ratio's p-value", test.Ratio.P, formulae.Ratio.P, 3*test.Ratio.Error)
	within(t, "Fisher's p-value", test.F.P, formulae.F.P, 3*test.F.Error)
	for _, b := range set.Biases {
		if toys := b.FromToys; b.Fitted != "" {
			within(t, "the bias of "+b.Fitted, toys.Bias.Value, b.Spurious, 3*toys.Bias.Error)
			covers := distuv.UnitNormal.CDF(1-b.Share) - distuv.UnitNormal.CDF(-1-b.Share)
			within(t, "its coverage", toys.Coverage[0].Value, covers, 0.12)
		}
	}
}

func TestFunctionsOfEvents(t *testing.T) {
	m := synthetic.Bump{Bins: 20, Signal: 50, Background: 2000, Envelope: true, Unbinned: true}.Model(0, rand.New(rand.NewPCG(1, 1)))
	b := diagnosed(t, Functions, m, FunctionsOptions{Method: Asymptotic}).Indices[0].Biases[1]
	if !(b.Spurious > 0.05) {
		t.Errorf("a power law lies below an exponential at the peak, but the spurious signal is %v", b.Spurious)
	}
	expectNear(t, "its events", b.Events, 50*b.Spurious, 1e-6)
}

func TestFunctionsRefusals(t *testing.T) {
	m := envelopeOf(3000, 0, 1)
	for want, ask := range map[string]func() (*FunctionsResult, error){
		"no functions to compare": func() (*FunctionsResult, error) {
			return Functions(t.Context(), counted(1, 1, 1, 1), FunctionsOptions{})
		},
		"no discrete parameter": func() (*FunctionsResult, error) {
			return Functions(t.Context(), m, FunctionsOptions{Parameters: []string{"mu"}})
		},
		"fits to data": func() (*FunctionsResult, error) {
			return Functions(t.Context(), must(WithoutData(t.Context(), m, false)), FunctionsOptions{})
		},
	} {
		if _, err := ask(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, not about %q", err, want)
		}
	}
}

func TestEnvelopeResultsAgreeWithBruteForce(t *testing.T) {
	switched := false
	for _, seed := range []uint64{9, 14, 36} {
		m := envelopeOf(3000, 1, seed)
		counts := m.Channels[0].Data
		best, muHat, _ := bruteEnvelope(counts, math.NaN())
		null, _, asimov := bruteEnvelope(counts, 0)
		rise := func(data []float64, from, mu float64) float64 {
			lowest, _, _ := bruteEnvelope(data, mu)
			return lowest - from
		}
		within(t, "Z", answer(t, Test, m, Options{Method: Asymptotic}).Z, math.Sqrt(null-best), 1e-4)

		asimovBest, bias, _ := bruteEnvelope(asimov, math.NaN())
		if bias < 0 {
			asimovBest = rise(asimov, 0, 0)
		}
		limit := answer(t, Limit, m, Options{Method: Asymptotic})
		within(t, "the Asimov statistic at the median limit", rise(asimov, asimovBest, limit.ExpectedLimit[median]), 3.8415, 1e-3)
		q, qA := math.Sqrt(rise(counts, best, limit.Limit)), math.Sqrt(rise(asimov, asimovBest, limit.Limit))
		within(t, "CLs at the limit", distuv.UnitNormal.Survival(q)/distuv.UnitNormal.CDF(qA-q), 0.05, 1e-4)

		m = must(m.WithBounds("mu", -10, 10))
		fit := diagnosed(t, Fit, m, FitOptions{Method: Asymptotic})
		within(t, "the best fit", fit.MuHat, muHat, 1e-3)
		for _, end := range fit.MuInterval {
			within(t, "the profile at an end", rise(counts, best, end), 1, 1e-4)
		}
		for k, height := range fit.Choices[0].TwiceDeltaNLL {
			deviance, _, _ := bruteFit(counts, k, math.NaN())
			within(t, "a function's height", height, deviance+float64(len(bruteFunctions[k].start)-1)-best, 1e-3)
		}
		chosen := slices.Index(fit.Choices[0].Functions, fit.Choices[0].Chosen)
		used := floats.Count(func(sigma float64) bool { return sigma > 0 }, mapped(fit.Parameters, func(p FittedParameter) float64 { return p.Error }))
		if used != len(bruteFunctions[chosen].start)+1 {
			t.Errorf("%d parameters have errors with %s", used, fit.Choices[0].Chosen)
		}
		held := diagnosed(t, Fit, must(m.WithChoice("function_0", fit.Choices[0].Chosen)), FitOptions{Method: Asymptotic})
		within(t, "the error with the function held", held.MuError, fit.MuError, 1e-5)
		switched = switched || math.Abs(held.MuInterval[0]-fit.MuInterval[0])+math.Abs(held.MuInterval[1]-fit.MuInterval[1]) > 0.01
	}
	if !switched {
		t.Error("no interval crossed a kink; the test needs one")
	}
}

func mapped[T any](items []T, value func(T) float64) (values []float64) {
	for _, item := range items {
		values = append(values, value(item))
	}
	return values
}
