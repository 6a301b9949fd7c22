package dist

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestConvolutionMatchesClosedForms(t *testing.T) {
	for _, c := range []struct {
		got, want Distribution
		points    []float64
	}{
		{Sum(Normal{1, 3}, Normal{2, 4}), Normal{3, 5}, []float64{-150, 0, 4, 60, 180}},
		{Sum(Gamma{2, 3}, Gamma{1.5, 3}), Gamma{3.5, 3}, []float64{1e-20, 1, 200}},
		{Sum(Cauchy{0, 1}, Cauchy{5, 2}), Cauchy{5, 3}, []float64{-1e4, 3, 100}},
		{Sum(Poisson{2}, Poisson{5}), Poisson{7}, []float64{0, 7, 150}},
	} {
		for _, x := range c.points {
			near(t, "log density", c.got.LogPDF(x), c.want.LogPDF(x), 1e-10)
			near(t, "log CDF", c.got.LogCDF(x), c.want.LogCDF(x), 1e-10)
			near(t, "log survival", c.got.LogSurvival(x), c.want.LogSurvival(x), 1e-10)
		}
	}
}

func TestQuantilesFarOut(t *testing.T) {
	for _, d := range []Distribution{Normal{0, 1}, Student{4}, Cauchy{0, 1}, Landau{0, 1}, Gamma{3, 1}, LogNormal{0, 1}, NoncentralChiSquare{3, 5}} {
		near(t, "lower tail", CDF(d, Quantile(d, 1e-300))*1e300, 1, 1e-9)
		near(t, "upper tail", Survival(d, UpperQuantile(d, 1e-300))*1e300, 1, 1e-9)
	}
}

func TestQuantileAtAStep(t *testing.T) {
	near(t, "median of a die", Median(DiscreteUniform{1, 6}), 3, 0)
	near(t, "median of a negated die", Median(Linear(DiscreteUniform{1, 6}, -1, 0)), -4, 0)
	near(t, "two coins", Quantile(Binomial{2, 0.5}, 0.75), 1, 0)
}

func TestLandauPeak(t *testing.T) {
	d := Landau{0, 1}
	near(t, "peak", Mode(d), localMaximum(d, -0.3, -0.1), 1e-8)
}

func TestMultinomial(t *testing.T) {
	d := Multinomial{6, []float64{0.2, 0.3, 0, 0.5}}
	want := 60 * 0.2 * 0.3 * 0.3 * 0.125
	near(t, "mass", math.Exp(d.LogPDF([]float64{1, 2, 0, 3})), want, 1e-14)
	const n = 40000
	var hits, product float64
	for i, r := 0, rand.New(rand.NewPCG(1, 2)); i < n; i++ {
		k := d.Rand(r)
		if k[0] == 1 && k[1] == 2 && k[3] == 3 {
			hits++
		}
		product += (k[0] - 1.2) * (k[3] - 3)
	}
	near(t, "frequency", hits/n, want, 0.007)
	near(t, "covariance", product/n, d.Covariance(0, 3), 0.03)
}

func TestMultiNormal(t *testing.T) {
	d := must(NewMultiNormal([]float64{1, 2}, [][]float64{{4, 3}, {3, 9}}))
	given := must(d.Given([]int{0}, []float64{3})).Component(0)
	near(t, "conditional mean", given.Mean, 3.5, 1e-14)
	near(t, "conditional sigma", given.Sigma, math.Sqrt(6.75), 1e-14)
	near(t, "chain rule", d.LogPDF([]float64{3, 5}), must(d.Marginal(0)).LogPDF([]float64{3})+given.LogPDF(5), 1e-14)
	product := 0.0
	for i, r := 0, rand.New(rand.NewPCG(1, 2)); i < 40000; i++ {
		x := d.Rand(r)
		product += (x[0] - d.Mean()[0]) * (x[1] - d.Mean()[1]) / 40000
	}
	near(t, "covariance", product, d.Covariance()[1][0], 0.05)
	for _, bad := range [][][]float64{{{1, 2}, {2, 1}}, {{1, 0}, {0.5, 1}}, {{1}, {1}}} {
		if _, err := NewMultiNormal([]float64{0, 0}, bad); err == nil {
			t.Errorf("%v was accepted", bad)
		}
	}
}

func TestJoint(t *testing.T) {
	table := must(NewJoint([][]float64{{1, 3}, {2, 2}}))
	near(t, "P(Y=1)", table.Transpose().Marginal()[1], 5.0/8, 0)
	near(t, "P(Y=1 | X=0)", must(table.Given(0))[1], 0.75, 0)
	if table.Independent() || !must(NewJoint([][]float64{{1, 3, 0}, {7, 21, 0}})).Independent() {
		t.Error("independence is misjudged")
	}
}

func TestBoundsHold(t *testing.T) {
	near(t, "Markov", Markov(2, 8), 0.25, 0)
	near(t, "Chebyshev", Chebyshev(4, 6), 1.0/9, 1e-15)
	near(t, "Chebyshev within a sigma", Chebyshev(4, 1), 1, 0)
}

func TestParseRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"normal:0,-1": "sigma must be a positive", "normal": "normal:mean,sigma", "normal:1": "2 parameter", "poison:3": `"poisson"`,
		"binomial:2.5,0.1": "whole", "uniform:2,1": "below max", "poisson:NaN": "mean", "geometric:0": "above 0", "normal:inf,1": "finite",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range named() {
		f.Add(text, 1.0)
	}
	f.Fuzz(func(t *testing.T, text string, x float64) {
		if d, err := Parse(text); err == nil && (d.LogCDF(x) > 0 || d.LogSurvival(x) > 0) {
			t.Errorf("%s has a probability above 1 at %v", text, x)
		}
	})
}

func TestEdgesOfTheRange(t *testing.T) {
	if x := Quantile(Student{DOF: 0.01}, 1e-10); !math.IsInf(x, -1) {
		t.Errorf("a quantile near -1e970 is %v", x)
	}
	if x := Mode(NoncentralChiSquare{1, 3}); x != 0 {
		t.Errorf("the density is infinite at 0, but the mode is %v", x)
	}
	// As the shape vanishes, the tail becomes the shape times the exponential integral E1.
	if tail := Survival(Gamma{1e-14, 1}, 0.5); !(math.Abs(tail/0.5597735947761608e-14-1) < 1e-12) {
		t.Errorf("the tail of a tiny shape is %v", tail)
	}
}

func TestAwkwardSums(t *testing.T) {
	spike := Gamma{0.1, 1}
	if got, want := PDF(Sum(spike, spike), 1), PDF(Gamma{0.2, 1}, 1); !(math.Abs(got/want-1) < 1e-8) {
		t.Errorf("two infinite densities give %v, want %v", got, want)
	}
	difference := Sum(Poisson{2}, Linear(Poisson{3}, -1, 0))
	if median, mode := Median(difference), Mode(difference); median != -1 || mode != -1 {
		t.Errorf("a difference of counts has the median %v and the mode %v, want -1", median, mode)
	}
}
