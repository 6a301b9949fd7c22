package sample

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wilks-hep/wilks/dist"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, what string, got, want, relative float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= relative*math.Abs(want)) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func of(values ...float64) *Sample { return must(New(values, Weights{})) }

func draw(d dist.Distribution, n int, seed uint64) []float64 {
	r, values := rand.New(rand.NewPCG(seed, 7)), make([]float64, n)
	for i := range values {
		values[i] = d.Rand(r)
	}
	return values
}

func TestSortAgreesWithTheLibrary(t *testing.T) {
	for _, d := range []dist.Distribution{
		dist.Normal{Sigma: 1}, dist.Cauchy{Scale: 1}, dist.Poisson{Mean: 3}, dist.LogNormal{Sigma: 100},
		dist.Normal{Sigma: 3e307}, dist.Normal{Sigma: 1e-320},
	} {
		for _, n := range []int{1, 20, 300, 50000} {
			values := draw(d, n, 1)
			p := pairs{slices.Clone(values), slices.Clone(values)}
			p.sort(0)
			if slices.Sort(values); !slices.Equal(p.values, values) || !slices.Equal(p.weights, values) {
				t.Errorf("%v, %d values: not sorted", d, n)
			}
		}
	}
}

func TestDescribeByHand(t *testing.T) {
	d := must(of(9, 2, 4, 4, 4, 5, 5, 7).Describe(DescribeOptions{Percentiles: []float64{90}}))
	const student = 2.364624251592784 // SciPy's t.ppf(0.975, 7)
	for what, pair := range map[string][2]float64{
		"mean": {d.Mean, 5}, "variance": {d.Variance, 32.0 / 7}, "median": {d.Median, 4.5}, "mode": {d.Mode, 4},
		"skewness": {d.Skewness, 42.0 / 64}, "kurtosis": {d.ExcessKurtosis, 356.0/128 - 3}, "third raw": {d.RawMoments[2], 1522.0 / 8},
		"fourth raw": {d.RawMoments[3], 10996.0 / 8}, "percentile": {d.Percentiles[0].Value, 7.6}, "gini": {d.Gini, 68.0 / 320},
		"fence": {d.Outliers.Fences[1], 7.75}, "outliers": {float64(d.Outliers.Above), 1}, "share": {d.Frequencies[1].Share, 0.375},
		"mean interval": {d.MeanInterval[1], 5 + student*math.Sqrt(4.0/7)}, "prediction": {d.PredictionInterval[1], 5 + student*math.Sqrt(36.0/7)},
	} {
		near(t, what, pair[0], pair[1], 1e-12)
	}
}

func TestOffsetAndScaleCostNoDigits(t *testing.T) {
	near(t, "offset", of(1e15+1, 1e15+2, 1e15+3).moments().std, 1, 1e-15)
	near(t, "tiny", of(1e-200, 2e-200, 3e-200).moments().std, 1e-200, 1e-15)
	near(t, "huge", of(1e200, 2e200, 3e200).moments().std, 1e200, 1e-15)
}

func TestWeightsReduceToRepeats(t *testing.T) {
	same := func(a, b *Sample) {
		t.Helper()
		x, y := must(a.Describe(DescribeOptions{})), must(b.Describe(DescribeOptions{}))
		for i := range x.Percentiles {
			near(t, "percentile", x.Percentiles[i].Value, y.Percentiles[i].Value, 1e-12)
		}
		for _, pair := range [][2]float64{{x.Mean, y.Mean}, {x.Std, y.Std}, {x.MeanError, y.MeanError}, {x.Gini, y.Gini}, {x.Max, y.Max}} {
			near(t, "statistic", pair[0], pair[1], 1e-12)
		}
	}
	same(must(New([]float64{5, 1, 99, 2}, Weights{[]float64{3, 2, 0, 1}, true})), of(1, 1, 2, 5, 5, 5))
	same(must(New([]float64{5, 1, 2, 8}, Weights{Values: []float64{0.1, 0.1, 0.1, 0.1}})), of(1, 2, 5, 8))
}

// With weights that depend on the value, the scatter of the mean is not std / sqrt(effective n).
func TestWeightedMeanErrorIsItsScatter(t *testing.T) {
	var pulls []float64
	for seed := range uint64(1000) {
		values := draw(dist.Uniform{Max: 1}, 200, seed)
		m := must(New(values, Weights{Values: slices.Clone(values)})).moments()
		pulls = append(pulls, (m.mean-2.0/3)/m.meanError)
	}
	near(t, "width of the pulls", of(pulls...).moments().std, 1, 0.06)
}

func TestMeansMatchSciPy(t *testing.T) {
	a, b := of(9, 2, 4, 4, 4, 5, 5, 7), of(1, 2, 4, 3.5)
	near(t, "two-sided", must(a.TestMean(3, TwoSided)).P, 0.03314550026377369, 1e-12)
	near(t, "less", must(a.TestMean(3, Less)).P, 0.9834272498681131, 1e-12)
	near(t, "Welch", must(CompareMeans(a, b, Greater)).P, 0.022647484716052903, 1e-12)
}

func TestEfficiency(t *testing.T) {
	none, some := must(NewEfficiency(0, 10, 0)), must(NewEfficiency(7, 20, 0.9))
	near(t, "none passed", none.Interval[1], 1-math.Pow(0.025, 0.1), 1e-12)
	near(t, "lower tail", dist.Survival(dist.Binomial{N: 20, P: some.Interval[0]}, 6), 0.05, 1e-12)
	near(t, "upper tail", dist.CDF(dist.Binomial{N: 20, P: some.Interval[1]}, 7), 0.05, 1e-12)
	p := some.Wilson[1]
	near(t, "Wilson's pull", (p-0.35)/math.Sqrt(p*(1-p)/20), 1.6448536269514722, 1e-12)
}

func TestCorrelationAndFisher(t *testing.T) {
	joint := must(NewJoint([][]float64{{1, 3, 2, 6}, {0, 1, 2, 3}}, Weights{}))
	near(t, "correlation", joint.Correlation[0][1], 7/math.Sqrt(70), 1e-14)

	covariance := [][]float64{{1, 0.5}, {0.5, 1}}
	f, separation, _ := Fisher(&Joint{Means: []float64{3, 0}, Covariance: covariance}, &Joint{Means: []float64{0, 0}, Covariance: covariance})
	near(t, "second coefficient", f.Coefficients[1], -1, 1e-14)
	near(t, "at the first mean", f.Apply([][]float64{{3}, {0}})[0], 3, 1e-14)
	near(t, "separation", separation, math.Sqrt(6), 1e-14)
}

func TestPosteriorIsPriorTimesLikelihood(t *testing.T) {
	s := of(3, 2, 5, 2)
	for _, c := range []struct {
		family, prior string
		fixed         map[string]float64
		values        func(float64) []float64
	}{
		{"poisson", "gamma:2,1", nil, func(x float64) []float64 { return []float64{x} }},
		{"geometric", "beta:2,3", nil, func(x float64) []float64 { return []float64{x} }},
		{"binomial", "beta:2,3", map[string]float64{"n": 6}, func(x float64) []float64 { return []float64{6, x} }},
		{"erlang", "gamma:2,1", map[string]float64{"k": 3}, func(x float64) []float64 { return []float64{3, x} }},
		{"normal", "normal:1,2", map[string]float64{"sigma": 3}, func(x float64) []float64 { return []float64{x, 3} }},
	} {
		family, prior := must(dist.Lookup(c.family)), must(dist.Parse(c.prior))
		got := must(Estimate(must(s.Posterior(family, c.fixed, prior)), 0))
		want := must(Estimate(must(dist.FromDensity(func(x float64) float64 {
			d, err := family.New(c.values(x)...)
			if err != nil {
				return 0
			}
			return dist.PDF(prior, x) * math.Exp(-observe(s, nil, nil).cost(d))
		}, max(prior.Support().Min, -20), min(prior.Support().Max, 20))), 0))
		near(t, c.family+" MAP", got.MAP, want.MAP, 1e-7)
		near(t, c.family+" mean", got.Mean, want.Mean, 1e-9)
		near(t, c.family+" interval", got.Interval[0], want.Interval[0], 1e-9)
	}
}

func BenchmarkDescribe(b *testing.B) {
	values := draw(dist.Normal{Sigma: 1}, 1e7, 1)
	for b.Loop() {
		must(of(slices.Clone(values)...).Describe(DescribeOptions{}))
	}
}
