package infer

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/jsonio"
	"github.com/wilks-hep/wilks/model"
)

func diagnosed[O, R any](t testing.TB, call func(context.Context, *model.Model, O) (R, error), m *model.Model, options O) R {
	t.Helper()
	r, err := call(t.Context(), m, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.8g, want %.8g within %.2g", what, got, want, tolerance)
	}
}

func jsonOf(t *testing.T, result any) string {
	t.Helper()
	text, err := jsonio.Marshal(result)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func scaled(name, factor string, yields ...float64) model.Sample {
	return model.Sample{Name: name, Yields: yields, Factors: []model.Factor{{Parameter: factor}}}
}

func signedStrength() model.Parameter {
	return model.Parameter{Name: "mu", Init: 1, Min: -100, Max: 10}
}

// controlled has a signal region that expects 10 mu + 50 k, and a control region that expects 200 k.
// Its fit is exact: k = m/200 and mu = (n - m/4)/10.
func controlled(n, m float64) *model.Model {
	return &model.Model{
		POI: "mu", Parameters: []model.Parameter{signedStrength(), model.Normalisation("k")},
		Channels: []model.Channel{
			{Name: "SR", Data: []float64{n}, Samples: []model.Sample{scaled("signal", "mu", 10), scaled("top", "k", 50)}},
			{Name: "CR", Data: []float64{m}, Samples: []model.Sample{scaled("top", "k", 200)}},
		},
	}
}

// shifted has one bin that expects 10 mu + 100 + 6 a + 8 b, where a and b have unit Gaussian constraints.
func shifted(n float64) *model.Model {
	shape := func(name string, size float64) model.Shape {
		return model.Shape{Parameter: name, Up: []float64{100 + size}, Down: []float64{100 - size}}
	}
	return &model.Model{
		POI: "mu", Parameters: []model.Parameter{signedStrength(), model.Systematic("a"), model.Systematic("b")},
		Channels: []model.Channel{{Name: "SR", Data: []float64{n}, Samples: []model.Sample{
			scaled("signal", "mu", 10), {Name: "background", Yields: []float64{100}, Shapes: []model.Shape{shape("a", 6), shape("b", 8)}},
		}}},
	}
}

// falling has a peak on a falling background with a free normalisation, a rate uncertainty
// on the peak's side, and a Poisson-constrained factor in each bin.
func falling(scale float64) *model.Model {
	m := &model.Model{POI: "mu", Parameters: []model.Parameter{signedStrength(), model.Normalisation("k"), model.Systematic("rate")}}
	signal, main := scaled("signal", "mu"), scaled("main", "k")
	minor := model.Sample{Name: "minor", Rates: []model.Rate{{Parameter: "rate", Up: 1.2, Down: 0.85}}}
	var factors []string
	for bin := range 8 {
		x := float64(bin)
		signal.Yields = append(signal.Yields, scale*math.Exp(-(x-4)*(x-4)/2)/2)
		main.Yields, minor.Yields = append(main.Yields, 3*scale*math.Exp(-x/5)), append(minor.Yields, scale*x/8)
		factors = append(factors, model.Element("stat", bin))
		m.Parameters = append(m.Parameters, model.Parameter{
			Name: factors[bin], Init: 1, Max: 10, Constraint: model.Constraint{Shape: model.Poisson, Observed: 400, Tau: 400},
		})
	}
	main.BinFactors = []model.BinFactor{{Parameters: factors}}
	m.Channels = []model.Channel{{Name: "SR", Samples: []model.Sample{signal, main, minor}}}
	return m
}

// thrownFrom draws the data and the auxiliary measurements of falling, at its nominal parameters.
func thrownFrom(scale float64, rng *rand.Rand) *model.Model {
	m := falling(scale)
	c := &m.Channels[0]
	for bin := range c.Bins() {
		c.Data = append(c.Data, dist.Poisson{Mean: c.Samples[0].Yields[bin] + c.Samples[1].Yields[bin] + c.Samples[2].Yields[bin]}.Rand(rng))
		m.Parameters[3+bin].Constraint.Observed = dist.Poisson{Mean: 400}.Rand(rng)
	}
	m.Parameters[2].Constraint.Observed = rng.NormFloat64()
	return m
}

func poissonDeviance(n, mean float64) float64 { return 2 * (mean - n + n*math.Log(n/mean)) }

func TestFitPropagatesErrorsToYields(t *testing.T) {
	const n, m = 90.0, 240.0
	r := diagnosed(t, Fit, controlled(n, m), FitOptions{Profile: []string{"k"}})
	within(t, "mu", r.MuHat, (n-m/4)/10, 1e-4)
	within(t, "its error", r.MuError, math.Sqrt(n+m/16)/10, 1e-4)
	within(t, "the correlation", r.Correlation.Matrix[0][1], -math.Sqrt(m/16/(n+m/16)), 1e-4)
	for _, end := range r.Parameters[1].Interval {
		within(t, "the rise at an end of k's interval", poissonDeviance(m, 200*end), 1, 1e-4)
	}
	sr := r.Yields[0].PostFit
	within(t, "the background", sr.Samples[1].Sum, m/4, 1e-3)
	within(t, "its error", sr.Samples[1].SumError, math.Sqrt(m)/4, 1e-3)
	within(t, "the signal's error", sr.Samples[0].Errors[0], math.Sqrt(n+m/16), 1e-3)
	within(t, "the total's error, in which the two cancel", sr.Total.Errors[0], math.Sqrt(n), 1e-3)
	if g := r.Goodness; g.DOF != 0 || !math.IsNaN(g.Saturated.P) {
		t.Errorf("an exact fit has the goodness %+v", g)
	}
}

func TestPreFitErrorsAddBinsInQuadratureAndRatesLinearly(t *testing.T) {
	m := falling(10)
	pre := diagnosed(t, Fit, m, FitOptions{}).Yields[0].PreFit
	var statistical, rate float64
	for bin, y := range m.Channels[0].Samples[1].Yields {
		shift := 0.175 * m.Channels[0].Samples[2].Yields[bin]
		statistical, rate = math.Hypot(statistical, y/20), rate+shift
		within(t, "a bin's error", pre.Total.Errors[bin], math.Hypot(y/20, shift), 1e-9)
	}
	within(t, "the error of a sample's sum", pre.Samples[1].SumError, statistical, 1e-9)
	within(t, "the error of the total", pre.Total.SumError, math.Hypot(statistical, rate), 1e-9)
}

func TestPerBinErrorsAfterTheFit(t *testing.T) {
	// Each bin measures its own factor twice, with n and with tau events: the variance is (n + tau)/(b + tau)^2.
	const b, tau = 30.0, 50.0
	data, factors := []float64{20, 45}, []string{"g[0]", "g[1]"}
	m := &model.Model{Channels: []model.Channel{{Name: "SR", Data: data, Samples: []model.Sample{
		{Name: "background", Yields: []float64{b, b}, BinFactors: []model.BinFactor{{Parameters: factors}}},
	}}}}
	for _, name := range factors {
		m.Parameters = append(m.Parameters, model.Parameter{Name: name, Init: 1, Max: 10, Constraint: model.Constraint{Shape: model.Poisson, Observed: tau, Tau: tau}})
	}
	r := diagnosed(t, Fit, m, FitOptions{})
	var saturated, pearson float64
	for bin, n := range data {
		g := (n + tau) / (b + tau)
		within(t, "a pull", r.Parameters[bin].Pull, (g-1)*math.Sqrt(tau), 1e-4)
		within(t, "a constraint", r.Parameters[bin].Constraint, math.Sqrt((n+tau)*tau)/(b+tau), 1e-4)
		saturated += poissonDeviance(n, b*g) + poissonDeviance(tau, tau*g)
		pearson += (n-b*g)*(n-b*g)/(b*g) + tau*(1-g)*(1-g)/g
	}
	within(t, "the total's error", r.Yields[0].PostFit.Total.SumError, b*math.Sqrt(20+45+2*tau)/(b+tau), 1e-3)
	within(t, "the saturated statistic", r.Goodness.Saturated.Statistic, saturated, 1e-6)
	within(t, "Pearson's statistic", r.Goodness.Pearson.Statistic, pearson, 1e-4)
	within(t, "the p-value for two degrees of freedom", r.Goodness.Saturated.P, math.Exp(-saturated/2), 1e-6)
}

func TestGoodnessIsUniformOnToys(t *testing.T) {
	for _, c := range []struct {
		scale  float64
		method Method
	}{{100, Asymptotic}, {1, Toys}} {
		const experiments = 300
		rng := rand.New(rand.NewPCG(1, 2))
		var saturated, pearson []float64
		for i := range experiments {
			g := diagnosed(t, Fit, thrownFrom(c.scale, rng), FitOptions{Toys: 100, Seed: uint64(i), Threads: 1}).Goodness
			if g.Method != c.method || g.DOF < 6 {
				t.Fatalf("at the scale %v, the goodness is %+v", c.scale, g)
			}
			saturated, pearson = append(saturated, g.Saturated.P), append(pearson, g.Pearson.P)
		}
		for name, values := range map[string][]float64{"saturated": saturated, "Pearson": pearson} {
			slices.Sort(values)
			distance := 0.0
			for i, p := range values {
				distance = max(distance, math.Abs(p-(float64(i)+0.5)/experiments))
			}
			t.Logf("%s by %v: distance %.3f", name, c.method, distance)
			within(t, fmt.Sprint("Kolmogorov's distance for ", name, " by ", c.method), distance, 0, 1.63/math.Sqrt(experiments)) // its 99% point
		}
	}
}

func TestAParameterAtABoundTakesNoDegreeOfFreedom(t *testing.T) {
	m := controlled(40, 240)
	m.Parameters[0].Min = 0
	r := diagnosed(t, Fit, m, FitOptions{})
	k := 280.0 / 250
	if !r.Parameters[0].AtBound || r.MuInterval[0] != 0 || r.Goodness.DOF != 1 {
		t.Errorf("the fit is %+v", r)
	}
	within(t, "the statistic", r.Goodness.Saturated.Statistic, poissonDeviance(40, 50*k)+poissonDeviance(240, 200*k), 1e-6)
}

func TestTwoFactorsOnOneSampleHaveNoErrors(t *testing.T) {
	background := scaled("background", "k1", 50, 20, 10)
	background.Factors = append(background.Factors, model.Factor{Parameter: "k2"})
	m := &model.Model{
		POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu"), model.Normalisation("k1"), model.Normalisation("k2")},
		Channels: []model.Channel{{Name: "SR", Data: []float64{60, 33, 9}, Samples: []model.Sample{scaled("signal", "mu", 5, 10, 2), background}}},
	}
	r := diagnosed(t, Fit, m, FitOptions{Toys: 2000})
	if !math.IsNaN(r.Parameters[1].Error) || r.Goodness.Method != Toys {
		t.Fatalf("the fit is %+v", r)
	}
	// Only their product counts, which leaves one degree of freedom.
	g := r.Goodness.Saturated
	within(t, "the p-value", g.P, math.Erfc(math.Sqrt(g.Statistic/2)), 0.05)
}

func TestBlindedDataInfluenceNothing(t *testing.T) {
	var results []string
	for _, n := range []float64{0, 777} {
		m, err := controlled(n, 240).WithBlinded("S*")
		if err != nil {
			t.Fatal(err)
		}
		r := diagnosed(t, Fit, m, FitOptions{})
		within(t, "the blinded region's background", r.Yields[0].PostFit.Samples[1].Sum, 60, 1e-3)
		within(t, "its error", r.Yields[0].PostFit.Samples[1].SumError, math.Sqrt(240)/4, 1e-3)
		if r.Yields[0].Data != nil || !math.IsNaN(r.MuHat) || !slices.Equal(r.Channels, []string{"CR"}) {
			t.Errorf("the blinded fit is %+v", r)
		}
		asimov := diagnosed(t, Asimov, m, Truth{Mu: 2, Fitted: true})
		within(t, "the Asimov count", asimov.Channels[0].Data[0], 80, 1e-3)
		limit := diagnosed(t, Limit, m, Options{Method: Asymptotic})
		if !math.IsNaN(limit.Limit) {
			t.Errorf("a blinded model has the observed limit %v", limit.Limit)
		}
		asExpected := diagnosed(t, Limit, controlled(60, 240), Options{Method: Asymptotic})
		within(t, "the expected limit", limit.ExpectedLimit[median], asExpected.Limit, 1e-3)
		results = append(results, jsonOf(t, []any{r, asimov, limit}))
	}
	if results[0] != results[1] {
		t.Errorf("the results differ:\n%s\n%s", results[0], results[1])
	}
}

func TestAFactorOfBlindedChannelsAloneLeavesTheirErrorsUnknown(t *testing.T) {
	m := controlled(90, 240)
	m.Parameters = append(m.Parameters, model.Normalisation("fakes"))
	m.Channels[0].Samples = append(m.Channels[0].Samples, scaled("fakes", "fakes", 5))
	m, _ = m.WithBlinded("SR")
	r := diagnosed(t, Fit, m, FitOptions{})
	if sr := r.Yields[0].PostFit; !math.IsNaN(sr.Total.SumError) || !math.IsNaN(sr.Samples[2].Errors[0]) || !(sr.Samples[1].SumError > 0) {
		t.Errorf("the prediction is %+v", sr)
	}
}

func TestAsimovDataGiveBackTheirTruth(t *testing.T) {
	m := thrownFrom(20, rand.New(rand.NewPCG(3, 4)))
	for _, truth := range []Truth{{Mu: 1.5}, {Mu: -0.5, Fitted: true}} {
		r := diagnosed(t, Fit, diagnosed(t, Asimov, m, truth), FitOptions{})
		within(t, "mu", r.MuHat, truth.Mu, 1e-4)
		within(t, "the saturated statistic", r.Goodness.Saturated.Statistic, 0, 1e-8)
	}
}

func TestDiagnosticsDoNotDependOnThreads(t *testing.T) {
	m := thrownFrom(2, rand.New(rand.NewPCG(5, 6)))
	all := func(threads int) string {
		return jsonOf(t, []any{
			diagnosed(t, Fit, m, FitOptions{Profile: []string{"*"}, Threads: threads}),
			diagnosed(t, Rank, m, RankOptions{Threads: threads}),
			diagnosed(t, Scan, m, ScanOptions{Threads: threads}),
			diagnosed(t, Scan, m, ScanOptions{Y: ScanRange{Name: "k"}, Points: 9, Threads: threads}),
			diagnosed(t, Validate, m, ValidateOptions{Truth: Truth{Mu: 1}, Toys: 100, Threads: threads}),
		})
	}
	if one := all(1); all(3) != one || all(7) != one {
		t.Error("the results differ")
	}
}
