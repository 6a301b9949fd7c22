package infer

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

func poissonCDF(n, mean float64) float64 {
	if mean == 0 {
		return 1
	}
	return distuv.Poisson{Lambda: mean}.CDF(n)
}

// With no nuisance parameters, CLs is a ratio of Poisson sums.
func poissonLimit(n, b float64) float64 {
	return bisect(func(s float64) float64 { return poissonCDF(n, s+b)/poissonCDF(n, b) - 0.05 }, 0, 100)
}

func TestCountingLimitsAreExact(t *testing.T) {
	for _, c := range [][2]float64{{0, 0}, {0, 3}, {1, 0.04}, {2, 3}, {9, 3}, {3, 0}, {12, 0.5}} {
		n, b := c[0], c[1]
		r := answer(t, Limit, counted(1, b, n, 0), Options{})
		if r.Method != Exact || r.Errors != nil {
			t.Errorf("n = %v, b = %v: method %v", n, b, r.Method)
		}
		expectNear(t, fmt.Sprint("limit for ", c), r.Limit, poissonLimit(n, b), 1e-3)
		for i, sigmas := range bandSigmas {
			p := math.Erfc(-sigmas/math.Sqrt2) / 2
			quantile := 0.0
			for poissonCDF(quantile, b) < p {
				quantile++
			}
			expectNear(t, fmt.Sprint("expected limit for ", c), r.ExpectedLimit[i], poissonLimit(quantile, b), 1e-3)
		}
	}
}

// onOffCLs sums over both counts, with the background at its conditional fits.
func onOffCLs(s, b, tau, n float64) float64 {
	observed := onOffQ(s, b, tau, n, tau, true)
	tail := func(signal float64) (p float64) {
		_, factor := onOff(signal, b, tau, n, tau)
		for i := 0.0; i < 60+2*(s+b); i++ {
			for j := 0.0; j < 60+2*tau; j++ {
				if onOffQ(s, b, tau, i, j, true) >= observed-1e-9 {
					p += distuv.Poisson{Lambda: signal + factor*b}.Prob(i) * distuv.Poisson{Lambda: factor * tau}.Prob(j)
				}
			}
		}
		return p
	}
	return tail(s) / tail(0)
}

func TestToysAndSumsMatchBruteForce(t *testing.T) {
	const s, b, tau, n = 6, 2.5, 7, 3
	m, want := counted(s, b, n, tau), onOffCLs(s, b, tau, n)
	expectNear(t, "exact CLs", answer(t, Test, m, Options{}).CLs, want, 1e-4)
	limit := answer(t, Limit, m, Options{}).Limit
	if onOffCLs(s*limit*0.995, b, tau, n) < 0.05 || onOffCLs(s*limit*1.005, b, tau, n) > 0.05 {
		t.Errorf("CLs does not cross 0.05 at the exact limit %v", limit)
	}

	// The errors must be honest: over many seeds the pulls are those of a unit Gaussian.
	var pulls []float64
	for seed := range uint64(40) {
		r := answer(t, Test, m, Options{Method: Toys, Toys: 500, Seed: seed})
		pulls = append(pulls, (r.CLs-want)/r.Errors.CLs)
	}
	if mean, sigma := stat.MeanStdDev(pulls, nil); math.Abs(mean) > 0.5 || sigma < 0.65 || sigma > 1.45 {
		t.Errorf("pulls have the mean %v and the width %v", mean, sigma)
	}
	r := answer(t, Limit, m, Options{Method: Toys})
	if expectNear(t, "limit from toys", r.Limit, limit, 0.03); r.Errors.Limit > 0.01*limit || r.ToyFits == 0 {
		t.Errorf("error %v after %d fits", r.Errors.Limit, r.ToyFits)
	}
}

func TestFarTails(t *testing.T) {
	for _, n := range []float64{16, 40} { // 6 and 13 sigma
		p := 0.0
		for k := n; k < 200; k++ {
			p += distuv.Poisson{Lambda: 2}.Prob(k)
		}
		expectNear(t, "exact p0", answer(t, Test, counted(3, 2, n, 0), Options{}).P0, p, 1e-5)
		r := answer(t, Test, counted(3, 2, n, 0), Options{Method: Toys})
		if want := -distuv.UnitNormal.Quantile(p); math.Abs(r.Z-want) > 0.06 || r.Errors.Z > 0.02 {
			t.Errorf("Z = %v ± %v from %d toys, want %v", r.Z, r.Errors.Z, r.Toys, want)
		}
	}
	// A deficit of 5 sigma, where plain toys would give 0/0.
	r := answer(t, Test, counted(5, 30, 6, 0), Options{Method: Toys})
	expectNear(t, "CLs", r.CLs, poissonCDF(6, 35)/poissonCDF(6, 30), 0.08)
}

// The construction of Feldman and Cousins, by brute force on a grid.
func unifiedInterval(n, b, cl float64) (ends [2]float64) {
	ends[0] = math.Inf(1)
	for s := 0.0005; s < 25; s += 0.001 {
		order := func(k float64) float64 { return halfDeviance(k, s+b) - halfDeviance(k, max(k, b)) }
		p := 0.0
		for k := 0.0; k < 70+1.5*b; k++ {
			if order(k) >= order(n) {
				p += distuv.Poisson{Lambda: s + b}.Prob(k)
			}
		}
		if p > 1-cl {
			ends = [2]float64{min(ends[0], s), s}
		}
	}
	return ends
}

func TestFeldmanCousins(t *testing.T) {
	for _, c := range [][2]float64{{0, 0}, {1, 0}, {0, 3}, {2, 3}, {6, 3}, {10, 3}, {3, 0.5}, {4, 1.7}} {
		got, want := answer(t, Interval, counted(1, c[1], c[0], 0), Options{CL: 0.9}).Interval, unifiedInterval(c[0], c[1], 0.9)
		if math.Abs(got[0]-want[0]) > 0.005 || math.Abs(got[1]-want[1]) > 0.005 {
			t.Errorf("n, b = %v: interval %v, want %v", c, got, want)
		}
	}
}

func TestNeymanPearson(t *testing.T) {
	// In one bin the ratio orders by the count. With b = 3, the test at 5% rejects 7 events or more.
	r := answer(t, Test, counted(8, 3, 5, 0), Options{Statistic: Ratio, Power: true})
	expectNear(t, "p0", r.P0, 1-poissonCDF(4, 3), 1e-5)
	expectNear(t, "CLs", r.CLs, poissonCDF(5, 11)/poissonCDF(5, 3), 1e-5)
	expectNear(t, "size", r.Discovery.Power.Size, 1-poissonCDF(6, 3), 1e-5)
	expectNear(t, "power", r.Discovery.Power.Power, 1-poissonCDF(6, 11), 1e-5)
	expectNear(t, "size of the exclusion", r.Exclusion.Power.Size, poissonCDF(5, 11), 1e-5)
	expectNear(t, "limit", answer(t, Limit, counted(1, 3, 5, 0), Options{Statistic: Ratio}).Limit, poissonLimit(5, 3), 1e-3)

	// With a million events it is a test between two Gaussians 3 sigma apart.
	r = answer(t, Test, counted(3e3, 1e6, 1e6+2e3, 0), Options{Statistic: Ratio, Power: true})
	expectNear(t, "asymptotic Z", r.Z, 2, 2e-3)
	expectNear(t, "asymptotic power", r.Discovery.Power.Power, distuv.UnitNormal.CDF(3-1.644854), 2e-3)
}

func lowCounts() *model.Model {
	return synthetic.Counting{Bins: 4, Signal: 6, Background: 5, BackgroundNorm: 0.3, Tilt: 0.2, Simulated: 9}.Model(0.5)
}

func TestThreadsChangeNoDigit(t *testing.T) {
	all := func(o Options) string {
		test, limit, interval := answer(t, Test, lowCounts(), o), answer(t, Limit, lowCounts(), o), answer(t, Interval, lowCounts(), o)
		return fmt.Sprint(test.Z, test.CLs, test.ExpectedCLs, *test.Errors, limit.Limit, limit.Scan, *limit.Errors, interval.Interval)
	}
	one := all(Options{Seed: 5, Threads: 1, Toys: 300})
	if eight := all(Options{Seed: 5, Threads: 8, Toys: 300}); one != eight {
		t.Errorf("1 thread:  %s\n8 threads: %s", one, eight)
	}
	if one == all(Options{Seed: 6, Toys: 300}) {
		t.Error("the seed changes nothing")
	}
	// The default number of toys follows their errors.
	if one, eight := jsonOf(t, answer(t, Test, lowCounts(), Options{Threads: 1})), jsonOf(t, answer(t, Test, lowCounts(), Options{Threads: 8})); one != eight {
		t.Errorf("1 thread:  %s\n8 threads: %s", one, eight)
	}
}

func TestShardedBatchesGiveThePlainResult(t *testing.T) {
	stored := map[string][]float64{}
	sharded := func(shard int) Options {
		return Options{Toys: 1000, Batch: func(key string, index int, compute func() ([]float64, error)) (numbers []float64, err error) {
			if stored[key] == nil && index > 0 && index%2 != shard {
				return nil, ErrPending
			}
			if stored[key] == nil {
				stored[key], err = compute()
			}
			return slices.Clone(stored[key]), err
		}}
	}
	if _, err := Test(t.Context(), lowCounts(), sharded(0)); !errors.Is(err, ErrPending) {
		t.Fatalf("the first shard returned %v", err)
	}
	got, want := answer(t, Test, lowCounts(), sharded(1)), answer(t, Test, lowCounts(), Options{Toys: 1000})
	if got.CLs != want.CLs || got.Z != want.Z {
		t.Errorf("sharded: %v, %v; plain: %v, %v", got.CLs, got.Z, want.CLs, want.Z)
	}
}

func TestAutoChoosesByTheModel(t *testing.T) {
	// Forty systematics that can only raise the background bias every toy, however many events there are.
	biased := counted(300, 1e4, 1e4+100, 0)
	for k := range 40 {
		name := fmt.Sprint("t", k)
		biased.Parameters = append(biased.Parameters, model.Systematic(name))
		s := &biased.Channels[0].Samples[1]
		s.Rates = append(s.Rates, model.Rate{Parameter: name, Up: 1.002, Down: 1.002})
	}
	for name, c := range map[string]struct {
		model *model.Model
		want  Method
	}{
		"few events":           {counted(5, 2, 2, 4), Exact},
		"continuous nuisances": {lowCounts(), Toys},
		"many events":          {counted(70, 1000, 1010, 3000), Asymptotic},
		"a published search":   {synthetic.Search(mc.Stream(1), synthetic.BenchmarkSizes()[0]), Asymptotic},
		"one-sided effects":    {biased, Toys},
	} {
		if r := answer(t, Test, c.model, Options{}); r.Method != c.want || r.Reason == "" {
			t.Errorf("%s: method %v because %q, want %v", name, r.Method, r.Reason, c.want)
		}
	}
}

func TestAwkwardCountsMatchPoissonSums(t *testing.T) {
	negative := counted(-1, 8, 8, 0)
	for name, c := range map[string]struct {
		model   *model.Model
		options Options
		want    float64
	}{
		"fractional data round to the nearest": {counted(1, 0.9, 0.9, 0), Options{}, poissonLimit(1, 0.9)},
		"q after a deficit":                    {counted(1, 100, 70, 0), Options{Statistic: Q}, poissonLimit(70, 100)},
		"a background known to 1e-9":           {counted(1, 3, 1, 1e18), Options{Toys: 3000}, poissonLimit(1, 3)},
		"a negative signal": {negative, Options{}, bisect(func(s float64) float64 {
			return (1-poissonCDF(7, 8-s))/(1-poissonCDF(7, 8)) - 0.05
		}, 0, 7.9)},
	} {
		expectNear(t, name, answer(t, Limit, c.model, c.options).Limit, c.want, 0.015)
	}
	expectNear(t, "CLb under a huge signal", answer(t, Test, counted(1e4, 3, 9, 0), Options{}).CLb, poissonCDF(9, 3), 1e-4)
}

// A signal whose efficiency may well be zero cannot always be excluded, and its toys' best fits run off to infinity.
func TestPoorlyKnownSignal(t *testing.T) {
	m := counted(5, 3, 3, 0)
	m.Parameters = append(m.Parameters, model.Parameter{
		Name: "efficiency", Init: 1, Min: 1e-10, Max: 10, Constraint: model.Constraint{Shape: model.Gaussian, Observed: 1, Sigma: 0.5},
	})
	m.Channels[0].Samples[0].Factors = append(m.Channels[0].Samples[0].Factors, model.Factor{Parameter: "efficiency"})
	r := answer(t, Limit, m, Options{Toys: 500})
	if r.Method != Toys || r.ToysFailed > 0 || !math.IsNaN(r.ExpectedLimit[4]) {
		t.Errorf("method %v, %d toys failed, band %v", r.Method, r.ToysFailed, r.ExpectedLimit)
	}
	expectNear(t, "CLs at the limit", answer(t, Test, m, Options{Method: Toys, Mu: r.Limit}).CLs, 0.05, 0.15)
}
