package infer

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wilks-hep/wilks/model"
)

func withFormula(name, expression string, parameters []string, yields ...float64) model.Sample {
	return model.Sample{Name: name, Yields: yields, Formulas: []model.Formula{{Name: name, Expression: expression, Parameters: parameters}}}
}

// region has a signal strength that is not negative, and other parameters.
func region(data []float64, samples []model.Sample, others ...model.Parameter) *model.Model {
	return &model.Model{
		POI: "mu", Parameters: append([]model.Parameter{model.Normalisation("mu")}, others...),
		Channels: []model.Channel{{Name: "SR", Data: data, Samples: samples}},
	}
}

func gaussianOf(name string, sigma float64) model.Parameter {
	p := model.Systematic(name)
	p.Constraint.Sigma = sigma
	return p
}

// least returns the minimum of a function in a range, by ever finer grids.
func least(f func(float64) float64, low, high float64) float64 {
	best, value := low, math.Inf(1)
	for from, to := low, high; to-from > 1e-13*(high-low); {
		for _, x := range evenly(101, from, to) {
			if v := f(x); v < value {
				best, value = x, v
			}
		}
		step := (to - from) / 100
		from, to = max(best-step, low), min(best+step, high)
	}
	return value
}

// expectProfile holds a test and a scan against a profile of -ln L that is known.
func expectProfile(t *testing.T, m *model.Model, profile func(mu float64) float64, highest float64) {
	t.Helper()
	lowest := least(profile, 0, highest)
	within(t, "q0", math.Pow(answer(t, Test, m, asymptotically).Z, 2), 2*(profile(0)-lowest), 2e-4)
	scan := diagnosed(t, Scan, m, ScanOptions{Points: 9})
	for i, mu := range scan.Axes[0].Values {
		within(t, fmt.Sprint("the rise at ", mu), scan.Line.Rise[i], 2*(profile(mu)-lowest), 2e-4)
	}
	intervals := scan.Line.Regions[1].Intervals
	within(t, "the rise where the 95% region ends", 2*(profile(intervals[len(intervals)-1][1])-lowest), 3.841459, 1e-3)
	if limit := answer(t, Limit, m, asymptotically); !(limit.Limit > 0) || !slices.IsSorted(limit.ExpectedLimit[:]) {
		t.Errorf("the limit is %v, and the band %v", limit.Limit, limit.ExpectedLimit)
	}
}

func hasNote(notes []string, words ...string) bool {
	return slices.ContainsFunc(notes, func(note string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(note, word) })
	})
}

// The background is 100 f(x), and x is measured to be 0 +- 0.5.
func TestFormulasAtTheEdgeOfTheirDomain(t *testing.T) {
	for expression, c := range map[string]struct {
		f            func(float64) float64
		low, high, n float64
		onEdge       bool
	}{
		"sqrt(1+x0)":         {func(x float64) float64 { return math.Sqrt(1 + x) }, -1, 5, 0, true},
		"0.5+sqrt(1+x0)":     {func(x float64) float64 { return 0.5 + math.Sqrt(1+x) }, -1, 5, 40, true},
		"0.5+acos(x0)":       {func(x float64) float64 { return 0.5 + math.Acos(x) }, -1, 1, 30, true},
		"0.2+pow(1+x0,1.5)":  {func(x float64) float64 { return 0.2 + math.Pow(1+x, 1.5) }, -1, 5, 5, false},
		"0.3+log(1+x0)^2":    {func(x float64) float64 { return 0.3 + math.Pow(math.Log1p(x), 2) }, -1, 5, 55, false},
		"0.5+0.5/(1+x0)":     {func(x float64) float64 { return 0.5 + 0.5/(1+x) }, -0.999, 5, 140, false},
		"0.5+sqrt(1-x0*x0)":  {func(x float64) float64 { return 0.5 + math.Sqrt(1-x*x) }, 0, 1, 45, true},
		"0.5+acosh(2+x0)/10": {func(x float64) float64 { return 0.5 + math.Acosh(2+x)/10 }, -1, 5, 10, true},
	} {
		t.Run(expression, func(t *testing.T) {
			m := region([]float64{c.n}, []model.Sample{scaled("s", "mu", 10), withFormula("b", expression, []string{"x"}, 100)}, gaussianOf("x", 0.5))
			expectProfile(t, m, func(mu float64) float64 {
				return least(func(x float64) float64 { return halfDeviance(c.n, 10*mu+100*c.f(x)) + 2*x*x }, c.low, c.high)
			}, 20)
			// No option can widen such an edge, so no note may say so.
			notes := answer(t, Test, m, Options{Method: Toys, Toys: 100}).Notes
			if hasNote(notes, "widen") || c.onEdge && !hasNote(notes, `"x"`, "edge") {
				t.Errorf("the notes are %q", notes)
			}
		})
	}
}

// As the signal grows, the fit must jump from its valley to the steep edge of the formula.
func TestAnEdgeThatHoldsAMinimumOfItsOwn(t *testing.T) {
	m := region([]float64{50}, []model.Sample{scaled("s", "mu", 10), withFormula("b", "1+(1+x0)^0.3", []string{"x"}, 20)}, gaussianOf("x", 0.4))
	expectProfile(t, m, func(mu float64) float64 {
		return least(func(u float64) float64 {
			return halfDeviance(50, 10*mu+20+20*u) + math.Pow((math.Pow(u, 1/0.3)-1)/0.4, 2)/2
		}, 0, 2)
	}, 10)
}

// The sum of a and b is measured to be 0 +- 0.5.
func TestAnEdgeInTwoParameters(t *testing.T) {
	for _, n := range []float64{40, 70} {
		m := region([]float64{n}, []model.Sample{scaled("s", "mu", 10), withFormula("b", "1+sqrt(1+x0+x1)", []string{"a", "b"}, 50)}, gaussianOf("a", 0.3), gaussianOf("b", 0.4))
		expectProfile(t, m, func(mu float64) float64 {
			return least(func(x float64) float64 { return halfDeviance(n, 10*mu+50+50*math.Sqrt(1+x)) + 2*x*x }, -1, 5)
		}, 20)
		if notes := diagnosed(t, Fit, m, FitOptions{Method: Asymptotic}).Notes; hasNote(notes, "cannot settle") {
			t.Errorf("a model that is not degenerate has the notes %q", notes)
		}
	}
}

// With a free k, the yields are 30 mu + i sqrt(mu k) + 200 k and 1000 k.
func TestInterference(t *testing.T) {
	for _, c := range []struct{ interference, n float64 }{{-40, 190}, {-40, 205}, {-40, 240}, {40, 190}, {40, 215}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			m := region([]float64{c.n, 1000}, []model.Sample{
				scaled("s", "mu", 30, 0), withFormula("i", fmt.Sprint(c.interference, "*sqrt(x0*x1)"), []string{"mu", "k"}, 1, 0), scaled("b", "k", 200, 1000),
			}, model.Normalisation("k"))
			expectProfile(t, m, func(mu float64) float64 {
				return least(func(k float64) float64 {
					return halfDeviance(c.n, 30*mu+c.interference*math.Sqrt(mu*k)+200*k) + halfDeviance(1000, 1000*k)
				}, 0.5, 2)
			}, 10)
			if r := answer(t, Test, m, Options{Method: Toys, Toys: 200}); r.ToysFailed > 0 {
				t.Errorf("%d toys failed", r.ToysFailed)
			}
			answer(t, Limit, m, Options{Method: Asymptotic, Statistic: Q})
		})
	}
}

// The yield 30 + 6 c - 14 sqrt(c), for c = scale mu, has a minimum of the likelihood at 0 for any excess, and a lower one
// far out. It can fit any count above its least value, so q0 is that of the count against 30.
func TestDestructiveInterferenceOnAnyScale(t *testing.T) {
	const b, n, fewest = 30, 42, 30 - 14*14/24.0
	p := 0.0
	for count := range 150 {
		k := float64(count)
		if halfDeviance(k, b)-halfDeviance(k, max(k, fewest)) >= halfDeviance(n, b) {
			p += distuv.Poisson{Lambda: b}.Prob(k)
		}
	}
	for _, scale := range []float64{1e-4, 0.01, 1, 100} {
		m := region([]float64{n}, []model.Sample{
			scaled("s", "mu", 6*scale), withFormula("i", "-sqrt(x0)", []string{"mu"}, 14*math.Sqrt(scale)), {Name: "b", Yields: []float64{b}},
		})
		within(t, "the asymptotic Z", answer(t, Test, m, Options{Method: Asymptotic, Only: Discovery}).Z, math.Sqrt(2*halfDeviance(n, b)), 1e-5)
		expectNear(t, "the exact p0", answer(t, Test, m, Options{Method: Exact, Only: Discovery}).P0, p, 1e-4)
	}
}

// The signal is 10 (1 + mu)^2, so the hypothesis mu = 0 expects 110 events.
func TestASignalThatRemainsAtZero(t *testing.T) {
	m := region([]float64{130}, []model.Sample{withFormula("s", "(1+x0)^2", []string{"mu"}, 10), {Name: "b", Yields: []float64{100}}})
	expectProfile(t, m, func(mu float64) float64 { return halfDeviance(130, 100+10*(1+mu)*(1+mu)) }, 5)
	m.Channels[0].Samples, m.Channels[0].Data = m.Channels[0].Samples[:1], []float64{20}
	within(t, "Z with no other sample", answer(t, Test, m, asymptotically).Z, math.Sqrt(2*halfDeviance(20, 10)), 1e-6)
}

// A free share of the signal has no effect at mu = 0, and must be fitted again beyond it.
func TestAParameterOfTheSignalAlone(t *testing.T) {
	m := region([]float64{108, 103}, []model.Sample{
		withFormula("left", "x0*x1", []string{"mu", "f"}, 10, 0), withFormula("right", "x0*(1-x1)", []string{"mu", "f"}, 0, 10), {Name: "b", Yields: []float64{100, 100}},
	}, model.Parameter{Name: "f", Init: 0.5, Max: 1})
	profile := func(mu float64) float64 {
		return least(func(f float64) float64 { return halfDeviance(108, 100+10*mu*f) + halfDeviance(103, 100+10*mu*(1-f)) }, 0, 1)
	}
	expectProfile(t, m, profile, 10)
	within(t, "the rise at the end of the interval", 2*profile(diagnosed(t, Fit, m, FitOptions{Method: Asymptotic}).MuInterval[1]), 1, 1e-5)

	m = region([]float64{110}, []model.Sample{scaled("s", "mu", 10), {Name: "b", Yields: []float64{100}}}, model.Normalisation("k"))
	m.Channels[0].Samples[0].MultiplyBy("k")
	if end := diagnosed(t, Fit, m, FitOptions{}).MuInterval[1]; !math.IsNaN(end) {
		t.Errorf("a free factor on the signal lets its interval end at %v", end)
	}
}

func TestDegenerateModelsNameTheirParameters(t *testing.T) {
	onSignal := controlled(90, 240)
	onSignal.Parameters = append(onSignal.Parameters, model.Normalisation("twin"))
	onSignal.Channels[0].Samples[0].MultiplyBy("twin")
	sameShape := region([]float64{110, 220}, []model.Sample{scaled("s", "mu", 10, 20), scaled("b", "twin", 100, 200)},
		model.Parameter{Name: "twin", Init: 1, Min: math.Inf(-1), Max: math.Inf(1)})
	for name, m := range map[string]*model.Model{"a free factor on the signal": onSignal, "a background of the same shape": sameShape} {
		_, testErr := Test(t.Context(), m, Options{})
		_, limitErr := Limit(t.Context(), m, Options{})
		_, intervalErr := Interval(t.Context(), m, Options{})
		_, validateErr := Validate(t.Context(), m, ValidateOptions{Truth: Truth{Mu: 1}})
		for _, err := range []error{testErr, limitErr, intervalErr, validateErr} {
			if !strings.Contains(fmt.Sprint(err), `"mu" from "twin",`) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		if notes := diagnosed(t, Fit, m, FitOptions{Method: Asymptotic}).Notes; !hasNote(notes, `"mu"`, `"twin"`) {
			t.Errorf("%s: the fit has the notes %q", name, notes)
		}
	}

	// With a floor on the background, the signal cannot be more than all the events.
	sameShape.Parameters[1].Min = 0
	r := answer(t, Limit, sameShape, asymptotically)
	within(t, "the rise at the limit", poissonDeviance(330, 30*r.Limit), 3.841459, 1e-4)
	if !hasNote(r.Notes, `"mu" from "twin"`) {
		t.Errorf("a limit that only a floor sets has the notes %q", r.Notes)
	}
	if notes := answer(t, Limit, counted(1e10, 1e12, 1e12, 100), asymptotically).Notes; notes != nil {
		t.Errorf("a limit that a systematic error sets has the notes %q", notes)
	}
}

func TestABackgroundOfZeroWithAnError(t *testing.T) {
	background := model.Sample{Name: "b", Yields: []float64{0}, BinErrors: []model.BinError{{Parameters: []string{"x"}, Errors: []float64{1}}}}
	m := region([]float64{2}, []model.Sample{scaled("s", "mu", 5), background}, model.Systematic("x"))
	expectProfile(t, m, func(mu float64) float64 {
		return least(func(x float64) float64 { return halfDeviance(2, 5*mu+x) + x*x/2 }, -5*mu, 10)
	}, 3)
}

// The control region saw nothing, so the factor rests on its floor, and the signal has no background.
func TestAFreeBackgroundThroughAnEmptyControlRegion(t *testing.T) {
	m := region([]float64{2, 0}, []model.Sample{scaled("s", "mu", 4, 0), scaled("b", "k", 1, 3)}, model.Normalisation("k"))
	expectProfile(t, m, func(mu float64) float64 {
		return least(func(k float64) float64 { return halfDeviance(2, 4*mu+k) + 3*k }, 0, 5)
	}, 3)
	if r := answer(t, Limit, m, asymptotically); 4*r.ExpectedLimit[median] < 1.92 || hasNote(r.Notes, "bound") {
		t.Errorf("the expected limit is %v events, with the notes %q", 4*r.ExpectedLimit[median], r.Notes)
	}
}

// twoValleys expects 1000 + 300 c + 30 c^2, which is 1000 at c = 0 and -10, and 500 k in a second bin.
func twoValleys() *model.Model {
	return &model.Model{
		POI: "c", Parameters: []model.Parameter{{Name: "c", Min: math.Inf(-1), Max: math.Inf(1)}, model.Normalisation("k")},
		Channels: []model.Channel{{Name: "SR", Data: []float64{1000, 500}, Samples: []model.Sample{
			withFormula("s", "1000+300*x0+30*x0*x0", []string{"c"}, 1, 0), scaled("b", "k", 0, 500),
		}}},
	}
}

func twoValleysRise(c, k float64) float64 {
	return poissonDeviance(1000, 1000+300*c+30*c*c) + poissonDeviance(500, 500*k)
}

func TestScansFindASecondRegion(t *testing.T) {
	for _, ends := range [][2]float64{{-20, 20}, {-12, 300}, {-200, 200}, {-1e5, 1e5}} {
		c, k := ScanRange{"c", ends[0], ends[1]}, ScanRange{Name: "k"}
		for _, r := range diagnosed(t, Scan, twoValleys(), ScanOptions{X: c}).Line.Regions {
			if len(r.Intervals) != 2 {
				t.Fatalf("in %v the intervals are %v", ends, r.Intervals)
			}
			for _, end := range append(r.Intervals[0][:], r.Intervals[1][:]...) {
				within(t, "the rise at an end", twoValleysRise(end, 1), r.Level, 1e-4)
			}
		}
		for axis, options := range []ScanOptions{{X: c, Y: k}, {X: k, Y: c}, {X: c, Y: ScanRange{"k", 0, 10}}} {
			options.Method = Asymptotic
			for _, r := range diagnosed(t, Scan, twoValleys(), options).Plane.Regions {
				if len(r.Contours) != 2 {
					t.Errorf("%+v: there are %d contours", options, len(r.Contours))
					continue
				}
				for _, point := range slices.Concat(r.Contours...) {
					within(t, fmt.Sprint(options, ": the sigmas on a contour"), math.Sqrt(twoValleysRise(point[axis%2], point[1-axis%2])), math.Sqrt(r.Level), 0.05)
				}
			}
		}
	}
}

// One error serves both samples of each bin. The second bin saw nothing, and its error lets the fit empty it.
func TestAFitThatEmptiesABin(t *testing.T) {
	sample := func(name string, yields, errors []float64) model.Sample {
		return model.Sample{Name: name, Yields: yields, BinErrors: []model.BinError{{Parameters: []string{"e[0]", "e[1]", "e[2]"}, Errors: errors}}}
	}
	m := region([]float64{130, 0, 70}, []model.Sample{
		scaled("s", "mu", 10, 0, 0), sample("b", []float64{60, 1, 30}, []float64{3, 3, 6}), sample("c", []float64{40, 1, 20}, []float64{4, 4, 8}),
	}, model.Systematic("e[0]"), model.Systematic("e[1]"), model.Systematic("e[2]"))
	r := diagnosed(t, Fit, m, FitOptions{Method: Asymptotic})
	within(t, "the error of mu", r.MuError, math.Sqrt(130+25)/10, 1e-4)
	// In the third bin, nu = 50 + 10 x with x = 10 (70/nu - 1).
	want := []float64{130, 0, (-50 + math.Sqrt(2500+28000)) / 2}
	fit, sums := r.Yields[0].PostFit, make([]float64, 3)
	for _, s := range fit.Samples {
		floats.Add(sums, s.Bins)
	}
	if !floats.EqualApprox(fit.Total.Bins, want, 1e-4) || !floats.EqualApprox(sums, want, 1e-4) || hasNote(r.Notes, "Hessian") {
		t.Errorf("the samples add up to %v and the total is %v, want %v; the notes are %q", sums, fit.Total.Bins, want, r.Notes)
	}
}

// Near its pole the formula cancels any signal, at a cost of one sigma, so -2 delta ln L levels off at about 1.
func TestAPoleThatCancelsAnySignal(t *testing.T) {
	for expression, nominal := range map[string]float64{"1+0.1*log(1+x0)": 0, "1+0.1*log(x0)": 1, "1.1-0.1/(1+x0)": 0} {
		x := gaussianOf("x", 1)
		x.Init, x.Constraint.Observed = nominal, nominal
		m := region([]float64{61}, []model.Sample{scaled("s", "mu", 9), withFormula("b", expression, []string{"x"}, 50)}, x)
		scan := diagnosed(t, Scan, m, ScanOptions{X: ScanRange{"mu", 1000, 2000}, Points: 5})
		within(t, expression+": the plateau", scan.Line.Rise[len(scan.Line.Rise)-1], 1, 1e-3)
		if r := answer(t, Limit, m, asymptotically); !math.IsNaN(r.Limit) || strings.Contains(expression, "log") && !hasNote(r.Notes, `"x"`) {
			t.Errorf("%s: the limit is %v, with the notes %q", expression, r.Limit, r.Notes)
		}
	}
}

// The kink is at the best fit, or beside it, however small the signal strength's unit is.
func TestAKinkInTheSignalOnAnyScale(t *testing.T) {
	for _, unit := range []float64{1, 1e-4, 1e-8} {
		for _, n := range []float64{90, 115} {
			expression := fmt.Sprintf("abs(x0-%v)", unit)
			m := region([]float64{n}, []model.Sample{withFormula("s", expression, []string{"mu"}, 10/unit), {Name: "b", Yields: []float64{100}}})
			r := diagnosed(t, Fit, m, FitOptions{Method: Asymptotic})
			within(t, fmt.Sprint("the yield for ", n, " events in units of ", unit), 100+10*math.Abs(r.MuHat/unit-1), max(n, 100), 1e-3)
		}
	}
}

// The margins u = 1 + a + b and v = 1 + a - b are each measured to be 1 +- 0.5, independently. A large signal drives both to zero.
func TestTwoEdgesThatMeet(t *testing.T) {
	sigma := 0.5 / math.Sqrt2
	m := region([]float64{70, 60}, []model.Sample{
		scaled("s", "mu", 10, 6),
		withFormula("u", "1+sqrt(1+x0+x1)", []string{"a", "b"}, 40, 0), withFormula("v", "1+(1+x0-x1)^0.3", []string{"a", "b"}, 0, 30),
	}, gaussianOf("a", sigma), gaussianOf("b", sigma))
	bin := func(n, signal, background, power float64) float64 {
		return least(func(g float64) float64 {
			return halfDeviance(n, signal+background*(1+g)) + 2*math.Pow(math.Pow(g, 1/power)-1, 2)
		}, 0, 2)
	}
	expectProfile(t, m, func(mu float64) float64 { return bin(70, 10*mu, 40, 0.5) + bin(60, 6*mu, 30, 0.3) }, 20)
	scan := diagnosed(t, Scan, m, ScanOptions{X: ScanRange{"mu", 15, 20}, Points: 5})
	want := 2 * (bin(70, 200, 40, 0.5) + bin(60, 120, 30, 0.3) - bin(70, 150, 40, 0.5) - bin(60, 90, 30, 0.3))
	within(t, "the rise along the corner", scan.Line.Rise[len(scan.Line.Rise)-1]-scan.Line.Rise[0], want, 1e-3)
}
