package bayes

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/model"
)

// A term is a sample that a formula in the coefficients x0 and x1 scales.
type term struct {
	expression string
	yields     []float64
}

func coefficient(name string, null, from, to float64) model.Parameter {
	return model.Parameter{Name: name, Init: null, Min: from, Max: to, Strict: true}
}

func polynomial(coefficients []model.Parameter, data, background []float64, terms ...term) *model.Model {
	var names []string
	for _, p := range coefficients {
		names = append(names, p.Name)
	}
	samples := []model.Sample{{Name: "background", Yields: background}}
	for _, t := range terms {
		formula := model.Formula{Name: t.expression, Expression: t.expression, Parameters: names}
		samples = append(samples, model.Sample{Name: t.expression, Yields: t.yields, Formulas: []model.Formula{formula}})
	}
	return &model.Model{POI: names[0], OtherPOIs: names[1:], Parameters: coefficients, Channels: []model.Channel{{Name: "SR", Data: data, Samples: samples}}}
}

func chance(n, mean float64) float64 {
	if mean <= 0 {
		return 0
	}
	logFactorial, _ := math.Lgamma(n + 1)
	return math.Exp(n*math.Log(mean) - mean - logFactorial)
}

// A bruteForce is a density at the middles of equal steps.
type bruteForce struct {
	xs, shares       []float64
	total, mean, std float64
}

func tabulated(f func(float64) float64, from, to float64, steps int) (b bruteForce) {
	step := (to - from) / float64(steps)
	for i := range steps {
		x := from + (float64(i)+0.5)*step
		b.xs, b.shares = append(b.xs, x), append(b.shares, f(x)*step)
		b.total += b.shares[i]
	}
	for i, x := range b.xs {
		b.shares[i] /= b.total
		b.mean += x * b.shares[i]
		b.std += x * x * b.shares[i]
	}
	b.std = math.Sqrt(b.std - b.mean*b.mean)
	return b
}

// set returns the steps of highest density that hold 95%, joined into pieces, and the probability of each.
func (b bruteForce) set() (pieces [][2]float64, within []float64) {
	sorted, level := slices.Sorted(slices.Values(b.shares)), 0.0
	for i, left := 0, 0.05; left > 0; i++ {
		level, left = sorted[i], left-sorted[i]
	}
	for i, x := range b.xs {
		if b.shares[i] < level {
			continue
		}
		if i == 0 || b.shares[i-1] < level {
			pieces, within = append(pieces, [2]float64{x, x}), append(within, 0)
		}
		pieces[len(pieces)-1][1] = x
		within[len(pieces)-1] += b.shares[i]
	}
	return pieces, within
}

// check compares a marginal with the table, within a share of each piece's width, and for chains within their errors.
func (b bruteForce) check(t *testing.T, m Marginal, share float64) {
	t.Helper()
	pieces, within := b.set()
	if len(m.Intervals) != len(pieces) {
		t.Fatalf("the set of %s is %v, want %v", m.POI, m.Intervals, pieces)
	}
	e := m.Errors
	if e == nil {
		e = &Estimates{Intervals: make([][2]float64, len(pieces)), Probabilities: make([]float64, len(pieces))}
	}
	near(t, "the mean", m.Mean, b.mean, 4*e.Mean+share*b.std)
	near(t, "the standard deviation", m.Std, b.std, 4*e.Std+share*b.std)
	for k, piece := range pieces {
		near(t, "a piece's probability", m.Probabilities[k], within[k], 4*e.Probabilities[k]+share)
		for side, end := range piece {
			near(t, "a piece's end", m.Intervals[k][side], end, 4*e.Intervals[k][side]+share*(piece[1]-piece[0]))
		}
	}
}

func TestOneCoefficient(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		name                 string
		null, from, to       float64
		n, b, linear, square float64
		prior                string
		density              func(c float64) float64
	}{
		{name: "a square", from: -10, to: 10, n: 160, b: 100, square: 10},
		{name: "a square in a deficit", from: -10, to: 10, n: 95, b: 100, square: 10},
		{name: "a square with narrow modes", from: -3, to: 10, n: 2e5, b: 1e5, square: 2.5e4},
		{name: "a square without bounds", from: -inf, to: inf, n: 9, b: 2, square: 1},
		{name: "a far mode by interference", from: -12, to: 12, n: 10_050, b: 1e4, linear: -2000, square: 200},
		{name: "a yield that turns negative", from: -10, to: 10, n: 2, b: 5, linear: 2},
		{name: "a null of one", null: 1, from: -1.5, to: 5, n: 40, b: 10, square: 20},
		{name: "a prior that prefers a sign", from: -inf, to: inf, n: 160, b: 100, square: 10, prior: "normal:-1,2",
			density: func(c float64) float64 { return math.Exp(-square(c+1)/8) / math.Sqrt(8*math.Pi) }},
		{name: "a formula as the prior", from: -inf, to: inf, n: 160, b: 100, linear: 8, square: 10, prior: "exp(-abs(mu))",
			density: func(c float64) float64 { return math.Exp(-math.Abs(c)) / 2 }},
		{name: "Jeffreys", from: -10, to: 10, n: 110, b: 100, square: 10, prior: "jeffreys",
			density: func(c float64) float64 { return math.Abs(c) / math.Sqrt(100+10*c*c) / ((math.Sqrt(1100) - 10) / 5) }},
	} {
		likelihood := func(x float64) float64 { return chance(c.n, c.b+c.linear*x+c.square*x*x) }
		m := polynomial([]model.Parameter{coefficient("c", c.null, c.from, c.to)}, []float64{c.n}, []float64{c.b},
			term{"x0", []float64{c.linear}}, term{"x0*x0", []float64{c.square}})
		options, from, to := Options{Mu: -1.25}, max(c.from, -12), min(c.to, 12)
		if c.prior == "" {
			c.density = func(float64) float64 { return 1 / (to - from) }
		} else {
			options.Priors = map[string]Prior{"c": parsed(t, c.prior, 0, 0)}
		}
		want := tabulated(func(x float64) float64 { return likelihood(x) * c.density(x) }, from, to, 1_000_000)
		for _, options.Method = range []Method{Quadrature, NUTS} {
			t.Run(fmt.Sprint(c.name, " by ", options.Method), func(t *testing.T) {
				r := posterior(t, m, options)
				want.check(t, r.Marginal, 2e-3)
				if null := likelihood(c.null); null > 0 {
					near(t, "the ln Bayes factor", r.LogBayesFactor, math.Log(likelihood(-1.25)/null), 1e-6)
				}
				if proper := c.prior != "" || c.to < inf; proper != (r.AnySignal != nil) {
					t.Fatalf("the comparison over the prior is %v", r.AnySignal)
				} else if proper {
					near(t, "the ln marginal likelihood", r.AnySignal.LogLikelihood, math.Log(want.total), 4*r.AnySignal.LogLikelihoodError+1e-4)
				}
			})
		}
	}
}

// A rate uncertainty on the background is integrated by brute force too.
func TestACoefficientWithANuisance(t *testing.T) {
	m := polynomial([]model.Parameter{coefficient("c", 0, -10, 10)}, []float64{190, 52}, []float64{100, 50},
		term{"x0", []float64{-10, 1}}, term{"x0*x0", []float64{10, 0}})
	m.Parameters = append(m.Parameters, model.Systematic("rate"))
	m.Channels[0].Samples[0].Rates = []model.Rate{{Parameter: "rate", Up: 1.1, Down: 1 / 1.1}}
	want := tabulated(func(c float64) float64 {
		return tabulated(func(a float64) float64 {
			k := math.Pow(1.1, a)
			return math.Exp(-a*a/2) * chance(190, 100*k-10*c+10*c*c) * chance(52, 50*k+c)
		}, -7, 7, 60).total
	}, -6, 6, 24_000)
	for _, method := range []Method{Quadrature, NUTS} {
		want.check(t, posterior(t, m, Options{Method: method}).Marginal, 2e-3)
	}
}

// inside reports whether a point lies within an odd number of rings.
func inside(rings [][][2]float64, x, y float64) (odd bool) {
	for _, ring := range rings {
		for i, a := range ring {
			if b := ring[(i+1)%len(ring)]; (a[1] > y) != (b[1] > y) && x < a[0]+(y-a[1])/(b[1]-a[1])*(b[0]-a[0]) {
				odd = !odd
			}
		}
	}
	return odd
}

func TestTwoCoefficients(t *testing.T) {
	for _, c := range []struct {
		name  string
		data  []float64
		terms []term
		means func(a, b float64) (float64, float64)
	}{
		{"linear", []float64{80, 130}, []term{{"x0", []float64{15, 5}}, {"x1", []float64{8, 14}}},
			func(a, b float64) (float64, float64) { return 15*a + 8*b, 5*a + 14*b }},
		{"four equal modes", []float64{300, 250}, []term{{"x0*x0", []float64{30, 5}}, {"x1*x1", []float64{5, 30}}},
			func(a, b float64) (float64, float64) { return 30*a*a + 5*b*b, 5*a*a + 30*b*b }},
		{"two unequal modes", []float64{400, 140}, []term{{"x0*x0", []float64{40, 0}}, {"x1", []float64{0, 30}}, {"x0*x1", []float64{0, 6}}},
			func(a, b float64) (float64, float64) { return 40 * a * a, 30*b + 6*a*b }},
	} {
		t.Run(c.name, func(t *testing.T) {
			likelihood := func(a, b float64) float64 {
				first, second := c.means(a, b)
				return chance(c.data[0], 100+first) * chance(c.data[1], 100+second)
			}
			m := polynomial([]model.Parameter{coefficient("a", 0, -8, 8), coefficient("b", 0.5, -8, 8)}, c.data, []float64{100, 100}, c.terms...)
			r := posterior(t, m, Options{Tested: infer.Hypothesis{"a": -1}})
			const steps = 1600
			ofA := tabulated(func(a float64) float64 {
				return tabulated(func(b float64) float64 { return likelihood(a, b) }, -8, 8, steps/4).total
			}, -8, 8, steps*4)
			ofB := tabulated(func(b float64) float64 {
				return tabulated(func(a float64) float64 { return likelihood(a, b) }, -8, 8, steps/4).total
			}, -8, 8, steps*4)
			ofA.check(t, r.Marginal, 0.01)
			ofB.check(t, r.Others[0], 0.01)
			near(t, "the ln Bayes factor", r.LogBayesFactor, math.Log(likelihood(-1, 0.5)/likelihood(0, 0.5)), 1e-6)
			near(t, "the ln marginal likelihood", r.AnySignal.LogLikelihood, math.Log(ofA.total/256), 4*r.AnySignal.LogLikelihoodError+1e-3)
			covariance, held := 0.0, make([]float64, len(r.Regions))
			for a := -7.99; a < 8; a += 0.02 {
				for b := -7.99; b < 8; b += 0.02 {
					share := likelihood(a, b) * 0.02 * 0.02 / ofA.total
					covariance += share * (a - ofA.mean) * (b - ofB.mean)
					for k, region := range r.Regions {
						if share > 1e-9 && inside(region.Rings, a, b) {
							held[k] += share
						}
					}
				}
			}
			near(t, "the correlation", r.Correlation.Matrix[0][1], covariance/ofA.std/ofB.std, 0.04)
			near(t, "the inner region's probability", held[0], 0.6827, 0.02)
			near(t, "the outer region's probability", held[1], 0.95, 0.01)

			var back Result
			text, err := r.MarshalJSON()
			if err = errors.Join(err, back.UnmarshalJSON(text)); err != nil || !reflect.DeepEqual(back.Others, r.Others) || !reflect.DeepEqual(back.Regions, r.Regions) {
				t.Errorf("the JSON does not read back: %v", err)
			}
		})
	}
}

// Two signal strengths that only add up have a posterior, as neither is negative: n + 2 is the mean of their sum.
func TestStrengthsThatTheDataCannotTellApart(t *testing.T) {
	m := scaled(counting(1, 1, 6), 1, model.Normalisation("nu"))
	m.OtherPOIs = []string{"nu"}
	for _, marginal := range posterior(t, m, Options{}).Marginals() {
		near(t, "the mean", marginal.Mean, 4, 4*marginal.Errors.Mean)
	}
}

func TestMeasurementsThatAreRefused(t *testing.T) {
	free := func(name string) model.Parameter { return coefficient(name, 0, math.Inf(-1), math.Inf(1)) }
	m := polynomial([]model.Parameter{free("a"), free("b")}, []float64{110}, []float64{100}, term{"x0+x1", []float64{10}})
	for want, options := range map[string]Options{
		`weight in "a" does not fall off`:   {},
		`weight in "b" does not fall off`:   {Prior: parsed(t, "normal:0,1", 0, 0), Priors: map[string]Prior{"b": parsed(t, "1/abs(mu)", 0, 0)}},
		"quadrature is for one":             {Method: Quadrature},
		"Jeffreys prior is for one":         {Prior: Jeffreys()},
		`"a" has two priors`:                {Priors: map[string]Prior{"a": {}, "*": {}}},
		"is no free parameter of interest;": {Tested: infer.Hypothesis{"c": 1}},
	} {
		if _, err := Posterior(t.Context(), m, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, expression := range []string{"x0*x1", "1/(x0*x0) + x1*x1"} {
		m := polynomial([]model.Parameter{free("a"), free("b")}, []float64{110}, []float64{100}, term{expression, []float64{10}})
		m.Parameters[0].Init = 1
		if _, err := Posterior(t.Context(), m, Options{}); !errors.Is(err, ErrImproper) {
			t.Errorf("%s gives %v", expression, err)
		}
	}
	unused := counting(1, 1, 1)
	unused.Channels[0].Samples[0].Factors = nil
	if _, err := Posterior(t.Context(), unused, Options{}); err == nil || errors.Is(err, ErrImproper) {
		t.Errorf("a parameter that nothing uses gives %v", err)
	}
	// A proper prior on one is enough. The other is then the measured sum less that one, so their variances add.
	r := posterior(t, m, Options{Priors: map[string]Prior{"b": parsed(t, "normal:3,2", 0, 0)}})
	near(t, "the mean", r.Mean, 1.1-3, 4*r.Errors.Mean)
	near(t, "the standard deviation", r.Std, math.Sqrt(1.11+4), 4*r.Errors.Std)
}

// A scale c in the denominator leaves a hole about 0, and a plateau that only the prior ends.
func TestAScaleInTheDenominator(t *testing.T) {
	m := polynomial([]model.Parameter{coefficient("c", 1, math.Inf(-1), math.Inf(1))}, []float64{115}, []float64{100}, term{"1/(x0*x0)", []float64{25}})
	want := tabulated(func(c float64) float64 { return chance(115, 100+25/(c*c)) * math.Exp(-math.Abs(c)/3) }, -60, 60, 1_000_000)
	for _, method := range []Method{Quadrature, NUTS} {
		want.check(t, posterior(t, m, Options{Method: method, Prior: parsed(t, "exp(-abs(mu)/3)", 0, 0)}).Marginal, 2e-3)
	}
}

func TestTheFirstParameterOfInterestIsFixed(t *testing.T) {
	m := polynomial([]model.Parameter{coefficient("a", 1, -8, 8), coefficient("b", 0, -8, 8)}, []float64{80}, []float64{100}, term{"2*x0+x1", []float64{5}})
	m.Parameters[0].Fixed = true
	r := posterior(t, m, Options{})
	tabulated(func(b float64) float64 { return chance(80, 110+5*b) }, -8, 8, 100_000).check(t, r.Marginal, 2e-3)
	if r.POI != "b" || r.Others != nil {
		t.Errorf("the posterior is of %q and %v", r.POI, r.Others)
	}
}
