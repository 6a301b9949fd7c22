package infer

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

func setEvents(m *model.Model, events *model.Events) *model.Model {
	c := &m.Channels[0]
	c.Events, c.Data = events, events.Histogram(c.Edges)
	return m
}

func fittedParameter(r *FitResult, name string) FittedParameter {
	return r.Parameters[slices.IndexFunc(r.Parameters, func(p FittedParameter) bool { return p.Name == name })]
}

var fitAsymptotically = FitOptions{Method: Asymptotic}

// Bins that are far narrower than the peak lose nothing.
func TestEventsAgreeWithVeryFineBins(t *testing.T) {
	var figures [2][]float64
	for k, bins := range []int{30, 6000} {
		m := synthetic.Bump{Bins: bins, Signal: 40, Background: 600, SignalNorm: 0.1, MassError: 0.5, Unbinned: k == 0}.Model(1, mc.Stream(1))
		c := must(Compile(m))
		fit, test := must(c.Fit(t.Context(), fitAsymptotically)), must(c.Test(t.Context(), asymptotically))
		limit, rank := must(c.Limit(t.Context(), asymptotically)), must(c.Rank(t.Context(), RankOptions{}))
		total, global := fit.Yields[0].PostFit.Total, rank.Rankings()[0].Global
		figures[k] = append(limit.ExpectedLimit[:], fit.MuHat, fit.MuError, fit.MuInterval[0], test.Z, test.ExpectedZ, limit.Limit,
			total.Sum, total.SumError, global.Statistical, global.Systematic)
	}
	for i, want := range figures[1] {
		expectNear(t, "a figure", figures[0][i], want, 3e-3)
	}
}

// A Gaussian alone has its best fit at the mean and the deviation of the events, however far from those it starts.
func TestAWidthMayEndFarNarrowerThanItStarts(t *testing.T) {
	const n, width = 50_000, 0.03
	rng, values := mc.Stream(2), make([]float64, n)
	for i := range values {
		values[i] = 126.3 + width*rng.NormFloat64()
	}
	m := setEvents(synthetic.Bump{Bins: 10, Signal: 1000, Background: 1, FreeMass: true, FreeWidth: true}.Model(0, rng), &model.Events{Values: values})
	m.Channels[0].Samples = m.Channels[0].Samples[:1]
	c := must(Compile(m.WithoutUnused()))
	r := must(c.Fit(t.Context(), fitAsymptotically))
	mean, deviation := stat.PopMeanStdDev(values, nil)
	for name, want := range map[string][2]float64{"mu": {n / 1000, math.Sqrt(n) / 1000}, "mass": {mean, deviation / math.Sqrt(n)}, "width": {deviation, deviation / math.Sqrt(2*n)}} {
		got := fittedParameter(r, name)
		within(t, name, got.Value, want[0], 1e-3*want[1])
		expectNear(t, "the error of "+name, got.Error, want[1], 1e-4)
	}
	// Asimov data lie on the nodes, which must have followed the peak.
	x, l := must(c.BestFit(t.Context(), nil)), c.inner().Likelihood()
	expectNear(t, "the information on the width", l.NewObjective().Information(x, 2), 2*n/deviation/deviation, 1e-4)
}

func TestFitsConvergeFromPoorStarts(t *testing.T) {
	for _, unbinned := range []bool{false, true} {
		m := synthetic.Bump{Bins: 120, Signal: 3000, Background: 1e5, FreeMass: true, FreeWidth: true, Unbinned: unbinned}.Model(1, mc.Stream(3))
		lowest := func(m *model.Model) float64 {
			c := must(Compile(m))
			value, _, _ := c.NLL(must(c.BestFit(t.Context(), nil)))
			return value
		}
		want := lowest(m)
		for _, start := range []Hypothesis{{"mu": 0, "mass": 150}, {"mu": 1e3, "norm": 1e-5}, {"slope": 0.4, "norm": 1e3}, {"width": 0.05, "mass": 105}, {"width": 10, "slope": 0}} {
			moved := m
			for name, value := range start {
				moved = must(moved.WithStart(name, value))
			}
			within(t, start.String(), lowest(moved), want, 1e-4)
		}
	}
}

func TestAFreeMassFindsTheLargestExcess(t *testing.T) {
	for seed := range uint64(16) {
		m := synthetic.Bump{Bins: 60, Signal: 5, Background: []float64{20, 2000}[seed/2%2], FreeMass: true, Unbinned: seed%2 == 0}.Model(0, mc.Stream(seed))
		c, lowest := must(Compile(m)), math.Inf(1)
		for mass := 104.0; mass <= 156; mass++ {
			value, _, _ := c.NLL(must(c.BestFit(t.Context(), Hypothesis{"mass": mass})))
			lowest = min(lowest, value)
		}
		if value, _, _ := c.NLL(must(c.BestFit(t.Context(), nil))); !(value < lowest+1e-6) {
			t.Errorf("seed %d: the fit is %v above the best of a scan", seed, value-lowest)
		}
	}
}

// Far out, the p-value is the local one plus the mean number of upward crossings, which Rice's formula gives: for a Gaussian peak,
// it is the range over 2 pi sqrt(2) sigma, times exp(-Z^2/2). The free background adds about 5% to that.
func TestAFreeMassGetsTheGlobalSignificance(t *testing.T) {
	m := synthetic.Bump{Bins: 60, Signal: 1200, Background: 5e5, FreeMass: true}.Model(1, mc.Stream(1))
	local, r := answer(t, Test, m, Options{Method: Asymptotic, Only: Discovery}).Z, answer(t, Test, m, Options{Only: Discovery})
	p := dist.Survival(unitNormal, local) + 1.05*52/(2*math.Pi*math.Sqrt2*synthetic.BumpWidth)*math.Exp(-local*local/2)
	if want := dist.UpperQuantile(unitNormal, p); r.Method != Toys || local < 4 || !(math.Abs(r.Z-want) < 0.06) {
		t.Errorf("%v: Z = %v, want %v; locally it is %v", r.Method, r.Z, want, local)
	}
}

// The weights grow along x, and a tenth of them are negative. Their mean is 1 at the peak.
func TestWeightedEventsHaveTheRightErrors(t *testing.T) {
	const experiments = 300
	c := synthetic.Bump{Bins: 10, Signal: 300, Background: 3000}
	pulls := map[string][]float64{}
	for seed := range uint64(experiments) {
		const oversampling = 2
		rng, events := mc.Stream(seed), &model.Events{}
		for range oversampling {
			for _, x := range c.Events(1, rng) {
				if kept := math.Exp((synthetic.BumpLow - x) / 25); rng.Float64() < kept {
					weight := (0.5 + rng.Float64()) / (0.8 * oversampling * kept)
					if rng.IntN(10) == 0 {
						weight *= -1
					}
					events.Values, events.Weights = append(events.Values, x), append(events.Weights, weight)
				}
			}
		}
		r := diagnosed(t, Fit, setEvents(c.Model(0, rng), events), fitAsymptotically)
		for name, truth := range map[string]float64{"mu": 1, "norm": 1, "slope": synthetic.BumpSlope} {
			p := fittedParameter(r, name)
			pulls[name] = append(pulls[name], (p.Value-truth)/p.Error)
		}
	}
	for name, values := range pulls {
		mean, deviation := stat.MeanStdDev(values, nil)
		within(t, "the mean pull of "+name, mean, 0, 3/math.Sqrt(experiments))
		within(t, "the deviation of the pull of "+name, deviation, 1, 3/math.Sqrt(2*experiments))
	}
}

func TestAsimovEventsGiveBackTheirParameters(t *testing.T) {
	m := synthetic.Bump{Bins: 10, Signal: 4, Background: 6, SignalNorm: 0.1, FreeWidth: true, Unbinned: true}.Model(1, mc.Stream(1))
	c := must(Compile(m))
	x := must(c.Values(Hypothesis{"mu": 1.5, "width": 0.2, "slope": -0.07}))
	data := must(c.Asimov(x))
	expectNear(t, "the events", floats.Sum(data.Events[0].Weights), 12, 1e-6)
	expectNear(t, "the counts", floats.Sum(data.Counts[0]), 12, 1e-9)
	expectEqual(t, "the best fit", must(must(c.WithData(data)).BestFit(t.Context(), nil)), x, 1e-4)
	if _, err := c.WithData(Data{Counts: data.Counts}); err == nil {
		t.Error("counts stand for events")
	}
}

// With Asimov data for no signal, the observed limit is the median.
func TestAsimovEventsAreTheMedianOutcome(t *testing.T) {
	m := synthetic.Bump{Bins: 10, Signal: 4, Background: 10, Unbinned: true}.Model(1, mc.Stream(1))
	r := answer(t, Limit, must(Asimov(t.Context(), m, Truth{})), Options{})
	expectNear(t, "the limit", r.Limit, r.ExpectedLimit[2], 1e-3)
}

// Counts that are not whole, as condensed events have, are still no prediction: their own statistic is ranked, and not the median of their best fit.
func TestFractionalEventsAreNotAsimovData(t *testing.T) {
	m := synthetic.Bump{Bins: 10, Signal: 40, Background: 600, Unbinned: true}.Model(1, mc.Stream(4))
	whole, values := answer(t, Test, m, Options{Only: Discovery}), m.Channels[0].Events.Values
	halves := &model.Events{Values: slices.Concat(values, values), Weights: slices.Repeat([]float64{0.5}, 2*len(values)), Counts: true}
	halves.Weights[0] += 0.02
	r := answer(t, Test, setEvents(m, halves), Options{Only: Discovery})
	within(t, "Z", r.Z, whole.Z, 3*math.Hypot(r.Errors.Z, whole.Errors.Z))
}

// Without free parameters, CLs needs only the sum of ln(1 + s/b) over the events. Toys of real events give it without any grid.
func TestToysOnNodesAgreeWithRealEventsAtLowCounts(t *testing.T) {
	const toys = 200_000
	c := synthetic.Bump{Bins: 10, Signal: 3, Background: 2, Unbinned: true}
	peak, background := dist.Normal{Mean: synthetic.BumpMass, Sigma: synthetic.BumpWidth}, must(dist.Truncate(dist.Exponential(-synthetic.BumpSlope), synthetic.BumpLow, synthetic.BumpHigh))
	statistic := func(events []float64) (sum float64) {
		for _, x := range events {
			sum += math.Log1p(c.Signal * dist.PDF(peak, x) / (c.Background * dist.PDF(background, x)))
		}
		return sum
	}
	var statistics [2][]float64
	for mu, rng := 0, mc.Stream(1); mu < 2; mu++ {
		for range toys / (4 - 3*mu) {
			statistics[mu] = append(statistics[mu], statistic(c.Events(float64(mu), rng)))
		}
	}
	for _, events := range [][]float64{{110, 128.1}, {126.2}, {104, 123, 127.5}} {
		m := must(must(setEvents(c.Model(0, mc.Stream(1)), &model.Events{Values: events}).WithFixed("norm", 1)).WithFixed("slope", synthetic.BumpSlope))
		var shares [2]float64
		for mu, observed := 0, statistic(events); mu < 2; mu++ {
			shares[mu] = float64(floats.Count(func(s float64) bool { return s <= observed }, statistics[mu])) / float64(len(statistics[mu]))
		}
		r := answer(t, Test, m, Options{Method: Toys, Toys: 10_000, Statistic: Ratio, Only: Exclusion})
		expectNear(t, "CLs", r.CLs, shares[1]/shares[0], 0.04)
	}
}

func TestCurvesAddUpToTheYields(t *testing.T) {
	for _, unbinned := range []bool{false, true} {
		m := synthetic.Bump{Bins: 600, Signal: 100, Background: 1000, FreeMass: true, Unbinned: unbinned}.Model(1, mc.Stream(1))
		y := diagnosed(t, Fit, m, fitAsymptotically).Yields[0]
		for i, s := range y.Curves.Samples {
			expectNear(t, s.Name, integrate.Trapezoidal(y.Curves.X, s.Values), y.PostFit.Samples[i].Sum, 1e-3)
		}
		k, _ := slices.BinarySearch(y.Curves.X, 140)
		expectNear(t, "the error", y.Curves.Errors[k], 10*y.PostFit.Total.Errors[int(10*(y.Curves.X[k]-100))], 0.01)
	}
}

// Each of two unbinned channels has a signal strength of its own, and then another background function supplies the toys.
func TestUnbinnedModelsShareToys(t *testing.T) {
	c := synthetic.Bump{Bins: 10, Signal: 100, Background: 1000, Unbinned: true}
	m := c.Model(1, mc.Stream(1))
	m.Channels = append(m.Channels, c.Model(1.3, mc.Stream(2)).Channels[0])
	m.Channels[1].Name = "other"
	byToys, byFormula := diagnosed(t, Fit, m, FitOptions{PerChannel: true, Toys: 400, Method: Toys}), diagnosed(t, Fit, m, FitOptions{PerChannel: true, Method: Asymptotic})
	within(t, "the compatibility", byToys.Compatibility.P, byFormula.Compatibility.P, 3*byToys.Compatibility.Error)

	truth := c.Model(1, mc.Stream(3))
	truth.Channels[0].Samples[0].Density.Arguments[1] = model.Number(synthetic.BumpWidth / 4)
	fitted := c.Model(1, mc.Stream(1))
	data := must(must(Compile(truth)).Asimov([]float64{1, synthetic.BumpSlope, 1}))
	want := must(must(must(Compile(fitted)).WithData(data)).BestFit(t.Context(), nil))[0]
	r := diagnosed(t, Validate, fitted, ValidateOptions{Truth: Truth{Mu: 1}, Model: truth, Toys: 400})
	within(t, "the mean estimate", stat.Mean(r.Estimates, nil), want, 3*stat.StdDev(r.Estimates, nil)/20)
}

// The likelihood of an ARGUS function's end point is steep beside the last event, and a sum over nodes would have a cusp at each.
func TestAnEndPointMayBeFree(t *testing.T) {
	const low, end, curvature = 5.2, 5.2913, -20
	m := synthetic.Bump{Bins: 10, Signal: 1, Background: 2e4, Unbinned: true}.Model(0, mc.Stream(1))
	c := &m.Channels[0]
	c.Edges, c.Events, c.Data, c.Samples = floats.Span(make([]float64, 11), low, 5.3), &model.Events{}, nil, c.Samples[1:]
	c.Samples[0].Density = &model.Density{Kind: model.Argus, Arguments: []model.Formula{model.ValueOf("end"), model.Number(curvature), model.Number(0.5)}}
	m.Parameters, m.POI = []model.Parameter{{Name: "end", Init: 5.298, Min: 5.28, Max: 5.3}, model.Normalisation("norm")}, "end"
	data := must(must(Compile(m)).Toy([]float64{end, 1}, 1, 0))
	nll := func(end float64) (sum float64) {
		const nodes = 200
		shape := func(x float64) float64 { return x * math.Sqrt(1-x*x/end/end) * math.Exp(curvature*(1-x*x/end/end)) }
		norm := quad.Fixed(func(u float64) float64 { return 2 * u * shape(end-u*u) }, 0, math.Sqrt(end-low), nodes, nil, 0)
		for _, x := range data.Events[0].Values {
			sum -= math.Log(shape(x) / norm)
		}
		return sum
	}
	want := bisect(func(end float64) float64 { return nll(end) - nll(end+1e-9) }, slices.Max(data.Events[0].Values)+1e-9, 5.3)
	fitted := must(must(Compile(m)).WithData(data))
	r := must(fitted.Fit(t.Context(), fitAsymptotically))
	within(t, "the end", r.MuHat, want, r.MuError/20)
	checked := must(fitted.Validate(t.Context(), ValidateOptions{Truth: Truth{Fitted: true, Values: Hypothesis{"end": end}}, Toys: 100}))
	within(t, "its mean over toys", stat.Mean(checked.Estimates, nil), end, r.MuError)
}
