package mc

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/dist"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func within(t *testing.T, what string, got, want, distance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= distance) {
		t.Errorf("%s = %v, want %v within %v", what, got, want, distance)
	}
}

// follows is Kolmogorov's test at the 0.1% level.
func follows(t *testing.T, what string, values []float64, cdf func(float64) float64) {
	t.Helper()
	n, distance := float64(len(values)), 0.0
	for i, x := range slices.Sorted(slices.Values(values)) {
		distance = max(distance, math.Abs(cdf(x)-(float64(i)+0.5)/n))
	}
	within(t, what+": Kolmogorov distance", distance, 0, 1.95/math.Sqrt(n))
}

func TestNeighbouringStreamsAreIndependent(t *testing.T) {
	const n = 20000
	var first [5][]float64
	for i := range uint64(n) {
		for j, r := range []*rand.Rand{Stream(1, 0, i), Stream(1, 1, i), Stream(2, 0, i), Stream(1, i+2, 0), Stream(1, 0, i, 0)} {
			first[j] = append(first[j], r.Float64())
		}
	}
	for _, values := range first {
		follows(t, "first values", values, func(x float64) float64 { return x })
		within(t, "correlation with the next key", stat.Correlation(values[1:], values[:n-1], nil), 0, 4/math.Sqrt(n))
	}
	for _, values := range first[1:] {
		within(t, "correlation between tuples", stat.Correlation(values, first[0], nil), 0, 4/math.Sqrt(n))
	}
	within(t, "the same tuple again", Stream(1, 1, 7).Float64(), first[1][7], 0)
}

func TestParkMiller(t *testing.T) {
	g := must(NewParkMiller(1))
	for range 9999 {
		g.Next()
	}
	within(t, "value 10,000", float64(g.Next()), 1043618065, 0)
	follows(t, "as a source", must(Draw(t.Context(), dist.Uniform{Max: 1}, 5000, rand.New(g))), func(x float64) float64 { return x })
}

func TestSamplingADensity(t *testing.T) {
	cdf := func(x float64) float64 { return (1 - math.Cos(x)) / 2 }
	follows(t, "inverse transform", must(Invert(t.Context(), must(dist.FromDensity(math.Sin, 0, math.Pi)), 20000, Stream(1))), cdf)
	values, acceptance, err := Reject(t.Context(), math.Sin, dist.Uniform{Max: math.Pi}, math.Pi, 20000, Stream(1))
	if err != nil {
		t.Fatal(err)
	}
	follows(t, "rejection", values, cdf)
	within(t, "acceptance", acceptance, 2/math.Pi, 0.01)
	if _, _, err := Reject(t.Context(), math.Sin, dist.Uniform{Max: math.Pi}, 3, 1000, Stream(1)); err == nil {
		t.Error("a bound that is too low was accepted")
	}
}

func TestIntegralHasHonestErrors(t *testing.T) {
	var pulls []float64
	for seed := range uint64(300) {
		e := must(Integrate(t.Context(), func(x []float64) float64 { return x[0] * x[1] }, []dist.Uniform{{Max: 1}, {Min: 1, Max: 3}}, 500, Stream(seed)))
		pulls = append(pulls, (e.Value-2)/e.Error)
	}
	follows(t, "pulls", pulls, func(x float64) float64 { return dist.CDF(dist.Normal{Sigma: 1}, x) })
}

func TestMergingAndSplitting(t *testing.T) {
	r := Stream(1)
	kept, _ := Merge(must(PoissonProcess(1, 5000, r)), must(PoissonProcess(3, 5000, r))).Split(0.25, r)
	var waits []float64
	for i := range len(kept) - 1 {
		waits = append(waits, kept[i+1]-kept[i])
	}
	follows(t, "waits", waits, func(x float64) float64 { return -math.Expm1(-x) })
	successes := Merge(must(BernoulliProcess(0.5, 1e4, r)), must(BernoulliProcess(0.2, 1e4, r)))
	within(t, "successes", float64(len(successes)), 6000, 200)
}

func TestLaws(t *testing.T) {
	_, running, _ := RunningMean(t.Context(), dist.Exponential(1), 40000, Stream(1))
	within(t, "large numbers", running[len(running)-1], 1, 0.02)
	means, limit, _ := Means(t.Context(), dist.Uniform{Max: 1}, 30, 3000, Stream(1))
	follows(t, "central limit", means, func(x float64) float64 { return dist.CDF(limit, x) })
	means, limit, _ = Means(t.Context(), dist.Cauchy{Scale: 1}, 30, 3000, Stream(1))
	follows(t, "means of Cauchy values", means, func(x float64) float64 { return 0.5 + math.Atan(x)/math.Pi })
	if limit != nil {
		t.Error("Cauchy has a normal limit")
	}
	within(t, "small numbers", PoissonDistance(dist.Bernoulli(0.3)), 0.3*-math.Expm1(-0.3), 1e-15)
}

func TestPropagate(t *testing.T) {
	inputs := []Input{{"n", dist.Poisson{Mean: 400}}, {"a", dist.Normal{Mean: 5, Sigma: 0.3}}, {"b", dist.Normal{Mean: 1, Sigma: 0.4}}}
	functions := []Function{
		{Name: "sum", Value: func(x []float64) float64 { return x[1] + x[2] }},
		{Name: "difference", Value: func(x []float64) float64 { return x[1] - x[2] }},
		{Name: "root", Value: func(x []float64) float64 { return math.Sqrt(x[0]) }},
	}
	for _, rho := range []float64{-1, 0, 0.5, 1} {
		p := must(Propagate(t.Context(), functions, inputs, PropagateOptions{Correlations: []Correlation{{"b", "a", rho}}, Draws: 20000}))
		for i, want := range []float64{math.Sqrt(0.25 + 0.24*rho), math.Sqrt(0.25 - 0.24*rho), 0.5} {
			within(t, "linear error", p.Outputs[i].Error, want, 1e-9)
			within(t, "Monte Carlo error", p.Outputs[i].MonteCarlo.Std, want, 0.02*want)
		}
		within(t, "covariance", p.Covariance[0][1], 0.09-0.16, 1e-9)
		within(t, "Monte Carlo correlation", p.DrawnCorrelation[0][1], p.Correlation[0][1], 0.03)
		if len(p.Notes) > 0 {
			t.Error(p.Notes)
		}
	}
}

func TestPropagateFlagsWhatIsNotLinear(t *testing.T) {
	square := []Function{{Name: "square", Value: func(x []float64) float64 { return x[0] * x[0] }}}
	unit := dist.Normal{Sigma: 1}
	inputs := []Input{{"a", unit}, {"b", unit}, {"c", unit}}
	p := must(Propagate(t.Context(), square, inputs, PropagateOptions{}))
	within(t, "mean", p.Outputs[0].MonteCarlo.Mean, 1, 0.02)
	if len(p.Notes) != 1 {
		t.Error(p.Notes)
	}
	_, err := Propagate(t.Context(), square, inputs, PropagateOptions{Correlations: []Correlation{{"a", "b", 0.9}, {"b", "c", 0.9}}})
	if err == nil || !strings.Contains(err.Error(), "contradict") {
		t.Error(err)
	}
}
