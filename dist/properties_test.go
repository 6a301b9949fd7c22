package dist

import (
	"maps"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func named() []string {
	return strings.Fields(`normal:1,2 lognormal:0.5,0.6 uniform:-1,3 exponential:2 erlang:3,1.5 gamma:0.4,2 gamma:0.15,1
		gamma:5000,3 beta:2,5 beta:0.6,1 beta:300,200 chi2:1 chi2:7 noncentral-chi2:3,5 noncentral-chi2:2,400 student:1.5 student:7
		scaled-student:9,10,2 cauchy:91,1.2 landau:3,2 pareto:2,6 pareto:1,0.8 discrete-uniform:-2,9 bernoulli:0.3
		binomial:20,0.7 binomial:100,0.004 binomial:5000,0.3 binomial:1e12,3e-11 geometric:0.2 pascal:4,0.6
		poisson:0.3 poisson:9.9 poisson:10 poisson:250 poisson:2e5`)
}

func everyDistribution() map[string]Distribution {
	reciprocal := Map{
		Forward: func(x float64) float64 { return 1 / x },
		Inverse: func(y float64) float64 { return 1 / y },
		Slope:   func(x float64) float64 { return -1 / (x * x) },
	}
	all := map[string]Distribution{
		"mixture":            must(Mix([]Distribution{Normal{0, 1}, Gamma{9, 2}}, []float64{1, 3})),
		"discrete mixture":   must(Mix([]Distribution{Poisson{2}, Binomial{30, 0.5}}, []float64{1, 1})),
		"falling line":       Linear(Gamma{3, 1}, -2, 5),
		"falling lattice":    Linear(Poisson{4}, -0.1, 0.3),
		"reciprocal":         Transform(Gamma{9, 2}, reciprocal),
		"truncated":          must(Truncate(Cauchy{0, 1}, -1, 4)),
		"truncated far out":  must(Truncate(Normal{0, 1}, 8, 12)),
		"truncated discrete": must(Truncate(Poisson{4}, 2, 7)),
		"sum":                Sum(Normal{0, 1}, Uniform{0, 3}),
		"discrete sum":       Sum(Binomial{6, 0.3}, DiscreteUniform{1, 6}),
		"mixed sum":          Sum(Normal{0, 0.6}, Binomial{3, 0.4}),
		"density":            must(FromDensity(func(x float64) float64 { return 1 + x*x }, -1, 2)),
	}
	for _, text := range named() {
		all[text] = must(Parse(text))
	}
	return all
}

func TestEveryFamilyIsInTheSuite(t *testing.T) {
	for _, f := range Families() {
		if !slices.ContainsFunc(named(), func(text string) bool { return strings.HasPrefix(text, f.Name+":") }) {
			t.Errorf("%s is missing", f.Name)
		}
	}
}

func TestProperties(t *testing.T) {
	all := everyDistribution()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) {
			d := all[name]
			near(t, "total probability", Expect(d, func(float64) float64 { return 1 }), 1, 1e-9)
			checkEnds(t, d)
			checkQuantiles(t, d)
			checkMoments(t, d)
			checkCharacteristic(t, d)
			checkSamples(t, d, 20000)
		})
	}
}

func checkEnds(t *testing.T, d Distribution) {
	inf := math.Inf(1)
	for i, got := range []float64{CDF(d, -inf), Survival(d, inf), PDF(d, -inf), PDF(d, inf), 1 - CDF(d, inf), 1 - Survival(d, -inf)} {
		if !(math.Abs(got) < 1e-14) {
			t.Errorf("limit %d is off by %v", i, got)
		}
	}
}

func checkQuantiles(t *testing.T, d Distribution) {
	top := d.LogPDF(Mode(d))
	for _, p := range []float64{1e-4, 0.03, 0.3, 0.5, 0.8, 0.999} {
		x := Quantile(d, p)
		near(t, "CDF + survival", CDF(d, x)+Survival(d, x), 1, 1e-11)
		near(t, "upper quantile", UpperQuantile(d, 1-p), x, 1e-9)
		if d.LogPDF(x) > top+1e-9 {
			t.Errorf("the density at %v exceeds that at the mode %v", x, Mode(d))
		}
		if d.Support().Discrete {
			before := CDF(d, x-0.01)
			near(t, "step of the CDF", CDF(d, x)-before, PDF(d, x), 1e-11)
			if !(before < p && p <= CDF(d, x)+1e-12) {
				t.Errorf("quantile(%v) = %v, where the CDF steps from %v to %v", p, x, before, CDF(d, x))
			}
			continue
		}
		near(t, "CDF(quantile)/p", CDF(d, x)/p, 1, 1e-9)
		from, to := Quantile(d, p*(1-1e-6)), Quantile(d, p*(1+1e-6))
		near(t, "density/slope of the CDF", PDF(d, x)*(to-from)/(2e-6*p), 1, 1e-3)
	}
}

func checkMoments(t *testing.T, d Distribution) {
	got, want := d.Moments(), expectedMoments(d)
	for i, pair := range [][2]float64{
		{got.Mean, want.Mean}, {got.Variance, want.Variance}, {got.Skewness, want.Skewness}, {got.ExcessKurtosis, want.ExcessKurtosis},
	} {
		if exists := !math.IsNaN(pair[0]) && !math.IsInf(pair[0], 0); exists {
			near(t, "moment", pair[0], pair[1], 1e-7)
		} else if !math.IsNaN(pair[1]) {
			t.Errorf("moment %d is said not to exist, but integrates to %v", i+1, pair[1])
		}
	}
	if k6 := Cumulant(d, 6); !math.IsNaN(k6) {
		k2, k3, k4 := Cumulant(d, 2), Cumulant(d, 3), Cumulant(d, 4)
		sixth := Expect(d, func(x float64) float64 { return math.Pow(x-got.Mean, 6) })
		near(t, "sixth central moment", k6+15*k4*k2+10*k3*k3+15*k2*k2*k2, sixth, 1e-8)
	}
}

func checkCharacteristic(t *testing.T, d Distribution) {
	frequency := 0.7 / (Quantile(d, 0.9) - Quantile(d, 0.1) + 1)
	got := Characteristic(d, frequency)
	if cmplx.IsNaN(got) {
		return
	}
	tolerance := 1e-9
	if math.IsNaN(d.Moments().Variance) {
		d, tolerance = must(Truncate(d, Quantile(d, 1e-3), Quantile(d, 1-1e-3))), 4e-3 // endless oscillation defeats quadrature
	}
	near(t, "Re characteristic", real(got), Expect(d, func(x float64) float64 { return math.Cos(frequency * x) }), tolerance)
	near(t, "Im characteristic", imag(got), Expect(d, func(x float64) float64 { return math.Sin(frequency * x) }), tolerance)
}

// checkSamples is Pearson's test, in bins that reach into both tails.
func checkSamples(t *testing.T, d Distribution, n int) {
	var edges []float64
	for _, p := range []float64{0.002, 0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.98, 0.998, 1} {
		edges = append(edges, Quantile(d, p))
	}
	edges = slices.Compact(edges)
	counts, r := make([]float64, len(edges)), rand.New(rand.NewPCG(1, 2))
	for range n {
		bin, _ := slices.BinarySearch(edges, d.Rand(r))
		counts[bin]++
	}
	chi2, below := 0.0, 0.0
	for i, edge := range edges {
		expected := float64(n) * (CDF(d, edge) - below)
		chi2, below = chi2+(counts[i]-expected)*(counts[i]-expected)/expected, CDF(d, edge)
	}
	if p := Survival(ChiSquare(float64(len(edges)-1)), chi2); !(p > 1e-4) {
		t.Errorf("samples fail the chi-square test: p = %v", p)
	}
}

func TestSamplesAtExtremeParameters(t *testing.T) {
	for _, d := range []Distribution{Poisson{1e12}, Poisson{3}, Poisson{12}, Poisson{1e3}, Binomial{1e9, 0.4}} {
		checkSamples(t, d, 200000)
	}
}

func TestPoissonRandDoesNotAllocate(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	if n := testing.AllocsPerRun(100, func() { _ = Poisson{2}.Rand(r) + Poisson{200}.Rand(r) + Poisson{0}.Rand(r) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkPoissonRand(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	for name, mean := range map[string]float64{"3": 3, "30": 30, "1e6": 1e6} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Poisson{mean}.Rand(r)
			}
		})
	}
}
