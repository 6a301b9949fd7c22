package infer

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// must unwraps a result that cannot fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// everyKind has a free factor k, a shape a with a Gaussian constraint, and a factor g with a Poisson one. Its signal is not the first sample.
func everyKind() *model.Model {
	top := scaled("top", "k", 50, 20)
	top.Shapes = []model.Shape{{Parameter: "a", Up: []float64{55, 18}, Down: []float64{45, 22}}}
	g := model.Parameter{Name: "g", Init: 1, Max: math.Inf(1), Constraint: model.Constraint{Shape: model.Poisson, Observed: 25, Tau: 25}}
	return &model.Model{
		POI: "mu", Parameters: []model.Parameter{model.Normalisation("k"), model.Normalisation("mu"), model.Systematic("a"), g},
		Channels: []model.Channel{
			{Name: "SR", Data: []float64{61, 38}, Samples: []model.Sample{top, scaled("signal", "mu", 4, 10), scaled("fakes", "g", 3, 1)}},
			{Name: "CR", Data: []float64{210}, Samples: []model.Sample{scaled("top", "k", 200)}},
		},
	}
}

func everyKindYields(x []float64) [][][]float64 {
	k, mu, a, g := x[0], x[1], x[2], x[3]
	return [][][]float64{{{k * (50 + 5*a), k * (20 - 2*a)}, {4 * mu, 10 * mu}, {3 * g, g}}, {{200 * k}}}
}

func everyKindMeans(x []float64) []float64 {
	y := everyKindYields(x)
	return []float64{y[0][0][0] + y[0][1][0] + y[0][2][0], y[0][0][1] + y[0][1][1] + y[0][2][1], y[1][0][0]}
}

// everyKindNLL is the likelihood of whole counts, and of the measurements of a and g.
func everyKindNLL(counts []float64, a, g float64) func([]float64) float64 {
	return func(x []float64) float64 {
		sum := distuv.Normal{Mu: x[2], Sigma: 1}.LogProb(a) + distuv.Poisson{Lambda: 25 * x[3]}.LogProb(g)
		for bin, mean := range everyKindMeans(x) {
			sum += distuv.Poisson{Lambda: mean}.LogProb(counts[bin])
		}
		return -sum
	}
}

func slopesOf(f func([]float64) float64, x []float64) []float64 {
	return fd.Gradient(nil, f, x, &fd.Settings{Formula: fd.Central, Step: 1e-5})
}

func expectEqual(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, tolerance) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectLikelihood(t *testing.T, c *Compiled, want func([]float64) float64, x []float64) {
	t.Helper()
	value, gradient, err := c.NLL(x)
	if err != nil {
		t.Fatal(err)
	}
	within(t, "the NLL", value, want(x), 1e-10)
	expectEqual(t, "the gradient", gradient, slopesOf(want, x), 1e-6)
}

func TestCompiledMatchesABruteForceLikelihood(t *testing.T) {
	c, nll := must(Compile(everyKind())), everyKindNLL([]float64{61, 38, 210}, 0, 25)
	x := must(c.Values(Hypothesis{"mu": 2, "a": -0.7, "k": 1.1}))
	expectEqual(t, "the values", x, []float64{1.1, 2, -0.7, 1}, 0)
	expectLikelihood(t, c, nll, x)
	for channel, samples := range must(c.Yields(x)) {
		for i, yields := range samples {
			expectEqual(t, "the yields", yields, everyKindYields(x)[channel][i], 1e-12)
		}
	}
	expectEqual(t, "the slopes at the free fit", slopesOf(nll, must(c.BestFit(t.Context(), nil))), make([]float64, 4), 1e-3)
	held := must(c.BestFit(t.Context(), Hypothesis{"mu": 0, "g": 1.5}))
	slopes := slopesOf(nll, held)
	expectEqual(t, "a fit with two held", []float64{slopes[0], held[1], slopes[2], held[3]}, []float64{0, 0, 0, 1.5}, 1e-3)

	other := must(c.WithData(Data{Counts: [][]float64{{40, 0}, {190}}, Auxiliary: []float64{9, 9, 0.3, 31}}))
	expectLikelihood(t, other, everyKindNLL([]float64{40, 0, 190}, 0.3, 31), x)
	expectLikelihood(t, c, nll, x)
	if value, gradient, _ := c.NLL([]float64{0, 0, 0, 0}); !math.IsInf(value, 1) || !math.IsNaN(gradient[0]) {
		t.Errorf("impossible data have the NLL %v and the gradient %v", value, gradient)
	}
}

func TestCompiledDataFollowTheirParameters(t *testing.T) {
	const toys = 4000
	c, x := must(Compile(must(everyKind().WithBlinded("SR")))), []float64{1.1, 2, -0.7, 1.2}
	flat := func(d Data) []float64 { return append(slices.Concat(d.Counts...), d.Auxiliary[2:]...) }
	means := append(everyKindMeans(x), -0.7, 30)
	asimov := must(c.Asimov(x))
	expectEqual(t, "the Asimov data", flat(asimov), means, 1e-12)
	expectEqual(t, "the fit to them", must(must(c.WithData(asimov)).BestFit(t.Context(), nil)), x, 1e-4)

	columns := make([][]float64, len(means))
	for index := range uint64(toys) {
		for i, value := range flat(must(c.Toy(x, 3, index))) {
			columns[i] = append(columns[i], value)
		}
	}
	for i, column := range columns {
		want := means[i]
		if i == 3 {
			want = 1
		}
		mean, variance := stat.MeanVariance(column, nil)
		within(t, "a mean", mean, means[i], 4*math.Sqrt(want/toys))
		expectNear(t, "a variance", variance, want, 4*math.Sqrt(2.0/toys))
	}
	if again := flat(must(c.Toy(x, 3, 7))); again[3] != columns[3][7] || again[3] == flat(must(c.Toy(x, 4, 7)))[3] {
		t.Error("a toy does not depend on just its seed and index")
	}
}

func TestCompiledTakesASignal(t *testing.T) {
	m := everyKind()
	m.Channels[0].Samples = slices.Delete(m.Channels[0].Samples, 1, 2)
	background := must(Compile(m))
	if _, err := background.Limit(t.Context(), Options{}); err == nil {
		t.Error("a model without a signal has a limit")
	}
	c := must(background.WithSignal(model.Signal{Yields: map[string]*hist.Histogram{"SR": {Sums: []float64{4, 10}}}}))
	expectLikelihood(t, c, everyKindNLL([]float64{61, 38, 210}, 0, 25), []float64{0.9, 1.3, 0.4, 0.8})
}

func TestCompiledRefusesBadArguments(t *testing.T) {
	c := must(Compile(everyKind()))
	errorOf := func(_ any, err error) error { return err }
	_, _, shortErr := c.NLL([]float64{1})
	dataless := must(Compile(must(c.Baseline(t.Context(), Truth{}))))
	_, _, datalessErr := dataless.NLL(make([]float64, 4))
	for want, err := range map[string]error{
		"1 values for 4":     shortErr,
		"no data, and so":    datalessErr,
		"no data to fit":     errorOf(dataless.BestFit(t.Context(), nil)),
		"0 values for 4":     errorOf(c.Yields(nil)),
		`no parameter "muu"`: errorOf(c.Values(Hypothesis{"muu": 1})),
		"the value -1":       errorOf(c.BestFit(t.Context(), Hypothesis{"k": -1})),
		"the value NaN":      errorOf(c.Values(Hypothesis{"a": math.NaN()})),
		"1 channels":         errorOf(c.WithData(Data{Counts: [][]float64{{1, 2}}})),
		`"SR"`:               errorOf(c.WithData(Data{Counts: [][]float64{{1}, {2}}})),
		"negative":           errorOf(c.WithData(Data{Counts: [][]float64{{1, -2}, {2}}})),
		`"a" is NaN`:         errorOf(c.Toy([]float64{1, 1, math.NaN(), 1}, 1, 0)),
		`"k" is +Inf`:        errorOf(c.Toy([]float64{math.Inf(1), 1, 0, 1}, 1, 0)),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

// questions returns the JSON of every result, from one function each.
func questions(t *testing.T) []func(*Compiled) string {
	ctx, toys := t.Context(), Options{Method: Toys, Toys: 100}
	return []func(*Compiled) string{
		func(c *Compiled) string { return jsonOf(t, must(c.Test(ctx, toys))) },
		func(c *Compiled) string { return jsonOf(t, must(c.Limit(ctx, toys))) },
		func(c *Compiled) string {
			return jsonOf(t, must(c.Limit(ctx, Options{Method: Asymptotic, Statistic: Q})))
		},
		func(c *Compiled) string { return jsonOf(t, must(c.Interval(ctx, asymptotically))) },
		func(c *Compiled) string {
			return jsonOf(t, must(c.Fit(ctx, FitOptions{Toys: 100, Profile: []string{"*"}})))
		},
		func(c *Compiled) string { return jsonOf(t, must(c.Scan(ctx, ScanOptions{X: ScanRange{Name: "k"}}))) },
		func(c *Compiled) string { return jsonOf(t, must(c.Validate(ctx, ValidateOptions{Toys: 100}))) },
		func(c *Compiled) string { return jsonOf(t, must(c.Rank(ctx, RankOptions{}))) },
		func(c *Compiled) string { return fmt.Sprint(c.BestFit(ctx, Hypothesis{"mu": 3})) },
		func(c *Compiled) string { return fmt.Sprint(c.NLL([]float64{1, 2, 0.5, 1})) },
		func(c *Compiled) string { return fmt.Sprint(c.Toy([]float64{1, 2, 0.5, 1}, 1, 2)) },
	}
}

func TestNeitherOrderNorGoroutinesChangeADigit(t *testing.T) {
	fixed := must(everyKind().WithFixed("mu", 1))
	for name, m := range map[string]*model.Model{"open": everyKind(), "fixed": fixed, "blinded": must(everyKind().WithBlinded("CR"))} {
		all := questions(t)
		if name == "blinded" {
			all = slices.Delete(all, 3, 4) // an interval needs data
		}
		var want []string
		for _, ask := range all {
			want = append(want, ask(must(Compile(m))))
		}
		check := func(c *Compiled, i int) {
			if got := all[i](c); got != want[i] {
				t.Errorf("%s, question %d:\n got %s\nwant %s", name, i, got, want[i])
			}
		}
		for seed := range uint64(2) {
			c := must(Compile(m))
			for _, i := range mc.Stream(seed).Perm(len(all)) {
				check(c, i)
			}
		}
		c := must(Compile(m))
		var group sync.WaitGroup
		for i := range 2 * len(all) {
			group.Go(func() { check(c, i/2) })
		}
		group.Wait()
	}
}
