package infer

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wilks-hep/wilks/model"
)

func coefficient(name string, start float64) model.Parameter {
	return model.Parameter{Name: name, Init: start, Min: math.Inf(-1), Max: math.Inf(1), Strict: true}
}

// measuring returns a model that has one channel, and in which each of the parameters is of interest.
func measuring(data []float64, samples []model.Sample, parameters ...model.Parameter) *model.Model {
	return &model.Model{
		POI: parameters[0].Name, OtherPOIs: namesOf(parameters[1:]), Parameters: parameters,
		Channels: []model.Channel{{Name: "SR", Data: data, Samples: samples}},
	}
}

// A parabola is one bin whose mean is b + a c + q c^2.
type parabola struct{ b, a, q float64 }

func (p parabola) mean(c float64) float64 { return p.b + p.a*c + p.q*c*c }

func (p parabola) model(n float64) *model.Model {
	return measuring([]float64{n}, []model.Sample{
		{Name: "b", Yields: []float64{p.b}}, scaled("linear", "c", p.a), withFormula("square", "x0^2", []string{"c"}, p.q),
	}, coefficient("c", 0))
}

// pValue sums Feldman and Cousins's ordering over every count.
func (p parabola) pValue(c, n float64) (sum float64) {
	statistic := func(k float64) float64 {
		return halfDeviance(k, p.mean(c)) - halfDeviance(k, max(k, p.mean(-p.a/(2*p.q))))
	}
	for k := 0.0; k < 3*p.mean(c)+50; k++ {
		if statistic(k) >= statistic(n)-1e-9 {
			sum += distuv.Poisson{Lambda: p.mean(c)}.Prob(k)
		}
	}
	return sum
}

func TestIntervalsOfAParabolaAreThoseOfNeyman(t *testing.T) {
	for _, c := range []struct {
		parabola
		n, cl  float64
		pieces int
	}{
		{parabola{3, 0, 2}, 2, 0.95, 1}, {parabola{3, 0, 2}, 12, 0.95, 2}, {parabola{100, 0, 10}, 112, 0.68, 2},
		{parabola{100, 0, 10}, 95, 0.68, 1}, {parabola{60, -20, 4}, 58, 0.95, 2}, {parabola{8, -4, 1}, 5, 0.9, 1},
	} {
		for _, method := range []Method{Auto, Toys} {
			r := answer(t, Interval, c.model(c.n), Options{CL: c.cl, Method: method})
			var accepted []float64
			vertex := -c.a / (2 * c.q)
			for x := vertex; x < vertex+8; x += 0.002 {
				if c.pValue(x, c.n) > 1-c.cl {
					accepted = append(accepted, x)
				}
			}
			low, high := accepted[0], slices.Max(accepted)
			want := [][2]float64{{2*vertex - high, 2*vertex - low}, {low, high}}
			if low == vertex {
				want = [][2]float64{{2*vertex - high, high}}
			}
			if len(r.Intervals) != c.pieces || len(want) != c.pieces || r.Interval != [2]float64{r.Intervals[0][0], r.Intervals[c.pieces-1][1]} {
				t.Fatalf("%v: got %v within %v, want %v", c, r.Intervals, r.Interval, want)
			}
			for k, ends := range want {
				for side, end := range ends {
					within(t, fmt.Sprint(c, method, ": an end"), r.Intervals[k][side], end, map[Method]float64{Auto: 0.015, Toys: 0.04}[method]*(ends[1]-ends[0]))
				}
			}
		}
	}
}

func TestTheNullOfAParabola(t *testing.T) {
	for _, p := range []parabola{{3, 0, 2}, {60, -20, 4}} {
		for _, null := range []float64{0, 1.5} {
			n := math.Round(p.b + 3*math.Sqrt(p.b))
			r := answer(t, Test, p.model(n), Options{Null: Hypothesis{"c": null}, Only: Discovery})
			expectNear(t, fmt.Sprint(p, ": p0 of ", null), r.P0, p.pValue(null, n), 0.01)
		}
	}
}

// Bins of a million events are Gaussian, so the statistic is a chi-square by every method.
func TestAJointTestOfGaussianBins(t *testing.T) {
	for _, pulls := range [][]float64{{-2.5}, {1, 0.5}, {3, -2}, {2, -2, 1.5, 2}} {
		var parameters []model.Parameter
		samples := []model.Sample{{Name: "b", Yields: slices.Repeat([]float64{1e6}, len(pulls))}}
		data, null, chiSquare := make([]float64, len(pulls)), Hypothesis{}, 0.0
		for i, pull := range pulls {
			name, yields := fmt.Sprint("c", i), make([]float64, len(pulls))
			yields[i], null[name] = 1000, 0.5
			data[i], chiSquare = 1e6+1000*(0.5+pull), chiSquare+pull*pull
			parameters, samples = append(parameters, coefficient(name, 2.5)), append(samples, scaled(name, name, yields...))
		}
		law := distuv.ChiSquared{K: float64(len(pulls))}
		for _, method := range []Method{Asymptotic, Auto, Toys} {
			r := answer(t, Test, measuring(data, samples, parameters...), Options{Null: null, Method: method, Only: Discovery})
			within(t, fmt.Sprint(pulls, method, ": Z"), r.Z, max(distuv.UnitNormal.Quantile(law.CDF(chiSquare)), 0), 0.05)
			// The initial values are 2 sigma from the null in each parameter. The median of a noncentral chi-square is near its mean less 1.
			within(t, fmt.Sprint(pulls, method, ": Z_exp"), r.ExpectedZ, distuv.UnitNormal.Quantile(law.CDF(5*law.K-1)), 0.06)
			if r.Degrees != len(pulls) || math.Abs(r.BestFit["c0"]-0.5-pulls[0]) > 1e-3 {
				t.Errorf("%v: %d degrees, and the best fit %v", pulls, r.Degrees, r.BestFit)
			}
		}
	}
}

// A coupling k that scales 1e6 events by k^2 is measured to 0.0005. With the data on the null, CLs excludes 1.96 of those either way.
func TestLimitsAboutANullOfOne(t *testing.T) {
	k := coefficient("k", 1)
	k.Min = 0
	m := measuring([]float64{1e6}, []model.Sample{withFormula("s", "x0^2", []string{"k"}, 1e6)}, k)
	for _, method := range []Method{Asymptotic, Auto} {
		r := answer(t, Limit, m, Options{Method: method})
		for side, limits := range map[float64]Limits{1: r.Limits, -1: *r.Lower} {
			expectNear(t, fmt.Sprint(method, " limit"), (limits.Limit-1)*side, 1.96*0.0005, 0.03)
			expectNear(t, fmt.Sprint(method, " median limit"), (limits.ExpectedLimit[median]-1)*side, 1.96*0.0005, 0.03)
		}
		test := answer(t, Test, m, Options{Method: method, Mu: 1 - 1.96*0.0005})
		expectNear(t, fmt.Sprint(method, " CLs"), test.CLs, 0.05, 0.1)
	}
}

// The yields of k^2 are the same at -k, so the sign of k must change no test, whichever of the two minima the data's fit finds.
func TestAMirrorOfTheNullHidesNoExclusion(t *testing.T) {
	const null, tested = 1200, 1050 // the means at k = 1 and 0.5
	for _, n := range []float64{1160, 1200, 1230} {
		m := measuring([]float64{n}, []model.Sample{{Name: "b", Yields: []float64{1000}}, withFormula("s", "x0^2", []string{"k"}, 200)}, coefficient("k", 1))
		want := distuv.Poisson{Lambda: tested}.Survival(n-1) / distuv.Poisson{Lambda: null}.Survival(n-1)
		for _, k := range []float64{0.5, -0.5} {
			expectNear(t, fmt.Sprint("CLs of ", k, " for ", n), answer(t, Test, m, Options{Mu: k}).CLs, want, 1e-6)
			expectNear(t, fmt.Sprint("asymptotic CLs of ", k, " for ", n), answer(t, Test, m, Options{Mu: k, Method: Asymptotic}).CLs, want, 0.1)
		}
	}
}

func TestANegativeStrengthIsTestedIfItsRangeHasIt(t *testing.T) {
	const n = 10100
	m := measuring([]float64{n}, []model.Sample{{Name: "b", Yields: []float64{1e4}}, scaled("s", "mu", 100)}, model.Normalisation("mu"))
	if _, err := Test(t.Context(), m, Options{Mu: -2}); err == nil || !strings.Contains(err.Error(), "option Bounds") {
		t.Errorf("with a floor at zero, got %v", err)
	}
	m.Parameters[0].Min, m.Parameters[0].Strict = -20, true
	want := distuv.Poisson{Lambda: 9800}.Survival(n-1) / distuv.Poisson{Lambda: 1e4}.Survival(n-1)
	expectNear(t, "CLs", answer(t, Test, m, Options{Mu: -2}).CLs, want, 1e-6)
	if _, err := Test(t.Context(), m, Options{Mu: -30}); err == nil || !strings.Contains(err.Error(), "-30") {
		t.Errorf("beyond the range, got %v", err)
	}
}

// The mean 1e6 - 1e4 c + 100 c^2 is back at 1e6 by c = 100, with the same slope, so nothing short of that can be excluded for good.
func TestALimitLiesPastEveryValley(t *testing.T) {
	r := answer(t, Limit, parabola{1e6, -1e4, 100}.model(1e6), asymptotically)
	if !(r.Limit > 100 && r.Limit < 100.25) || math.Abs(r.Lower.Limit+0.196) > 0.002 {
		t.Errorf("the limits are %v and %v", r.Lower.Limit, r.Limit)
	}
}

func TestEachParameterOfInterestIsAnswered(t *testing.T) {
	m := measuring([]float64{1e6 + 1000, 1e6 - 4000}, []model.Sample{
		{Name: "b", Yields: []float64{1e6, 1e6}}, scaled("first", "a", 1000, 0), scaled("second", "c", 0, 2000),
	}, coefficient("a", 0), coefficient("c", 0))
	text, err := json.Marshal(answer(t, Interval, m, Options{}))
	var r IntervalResult
	if err != nil || json.Unmarshal(text, &r) != nil || len(r.Others) != 1 || r.Others[0].POI != "c" {
		t.Fatalf("got %s, %v", text, err)
	}
	within(t, "a's upper end", r.Interval[1], 1+1.96, 0.02)
	within(t, "c's lower end", r.Others[0].Interval[0], -2-0.98, 0.01)
	m.Parameters[1].Fixed = true
	if r := answer(t, Test, m, Options{Null: Hypothesis{"a": -1}, Method: Asymptotic}); r.Degrees != 1 || math.Abs(r.Discovery.Observed-4) > 0.01 {
		t.Errorf("with c fixed, %d degrees and the statistic %v", r.Degrees, r.Discovery.Observed)
	}
	if _, err := Test(t.Context(), m, Options{Null: Hypothesis{"b": 1}}); err == nil || !strings.Contains(err.Error(), `"b"`) {
		t.Errorf("an unknown name gave %v", err)
	}
}

// The mean 1e6 + 1000 (x^2 + y^2) has one degree of freedom where Wilks' theorem would count two. Far
// from the origin the region is a ring, whose edges are where the count is 1 and 1.96 sigma off.
func TestThePlaneOfARing(t *testing.T) {
	m := measuring([]float64{1e6 + 6000}, []model.Sample{
		{Name: "b", Yields: []float64{1e6}}, withFormula("s", "x0^2+x1^2", []string{"x", "y"}, 1000),
	}, coefficient("x", 1), coefficient("y", 1))
	r := diagnosed(t, Scan, m, ScanOptions{X: ScanRange{"x", -3.2, 3.2}, Y: ScanRange{"y", -3.2, 3.2}, Points: 31})
	for k, sigmas := range []float64{1, 1.96} {
		points, squares := slices.Concat(r.Plane.Regions[k].Contours...), 0.0
		for _, p := range points {
			squares += square(math.Abs(p[0]*p[0]+p[1]*p[1]-6) - sigmas)
		}
		if rms := math.Sqrt(squares / float64(len(points))); r.Method != Toys || !(rms < 0.08) {
			t.Errorf("by %v, the contour at %v sigma is off by %v", r.Method, sigmas, rms)
		}
	}
}
