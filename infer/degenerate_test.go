package infer

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

// valley has the means 1e4 + 1000 (a + b) and 1e4 + slope b, and data that lie on a = b = 0.
func valley(slope float64) *model.Model {
	return measuring([]float64{1e4, 1e4}, []model.Sample{
		{Name: "known", Yields: []float64{1e4, 1e4}}, scaled("first", "a", 1000, 0), scaled("second", "b", 1000, slope),
	}, coefficient("a", 0), coefficient("b", 0))
}

// Only the second bin measures b. A step of its size in one coefficient alone would make the first bin negative.
func TestAnIntervalFollowsANarrowValley(t *testing.T) {
	for _, events := range []float64{20, 1e4} {
		m := valley(1)
		m.Channels[0].Data[0], m.Channels[0].Samples[0].Yields[0] = events, events
		b := answer(t, Interval, m, asymptotically).Others[0]
		for _, end := range b.Interval {
			within(t, "-2 ln L at an end", 2*halfDeviance(1e4, 1e4+end), 3.841459, 1e-3)
		}
	}
}

func TestANullThatOthersMustMakeUpFor(t *testing.T) {
	m := valley(1)
	m.POI, m.OtherPOIs = "b", nil
	r := answer(t, Test, m, Options{Method: Asymptotic, Null: Hypothesis{"b": -150}})
	within(t, "the statistic", r.Discovery.Observed, 2*halfDeviance(1e4, 1e4-150), 1e-6)
}

func TestAFlatDirection(t *testing.T) {
	joint := func(expression string) *model.Model {
		samples := []model.Sample{{Name: "known", Yields: []float64{60, 20}}, withFormula("s", expression, []string{"a", "b"}, 65, 31)}
		return measuring([]float64{135, 52}, samples, coefficient("a", 1), coefficient("b", 1))
	}
	few := valley(0)
	few.Channels[0].Data[0], few.Channels[0].Samples[0].Yields[0] = 20, 20
	for name, m := range map[string]*model.Model{"linear": few, "sum": joint("x0+x1"), "product": joint("x0*x1")} {
		_, testErr := Test(t.Context(), m, asymptotically)
		_, limitErr := Limit(t.Context(), m, asymptotically)
		_, intervalErr := Interval(t.Context(), m, asymptotically)
		for _, err := range []error{testErr, limitErr, intervalErr} {
			if err == nil || !strings.Contains(err.Error(), `cannot tell "a" from "b"`) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		r, err := Fit(t.Context(), m, FitOptions{Method: Asymptotic})
		if err != nil {
			t.Fatal(name, err)
		}
		if ends := r.Parameters[0].Interval; !math.IsNaN(ends[0]) || !math.IsNaN(ends[1]) {
			t.Errorf("%s: the interval is %v", name, *ends)
		}
	}
}

// The third channel's free background makes up for any signal there, so only two values are compared.
func TestAChannelThatMeasuresNothingHasNoDegreeOfFreedom(t *testing.T) {
	for _, counts := range [][]float64{{130, 160, 100}, {90, 95, 100}} {
		m := &model.Model{POI: "mu", Parameters: []model.Parameter{{Name: "mu", Init: 1, Max: math.Inf(1)}, {Name: "norm", Init: 1, Max: math.Inf(1)}}}
		for i, n := range counts {
			samples := []model.Sample{scaled("s", "mu", 30), {Name: "b", Yields: []float64{100}}}
			m.Channels = append(m.Channels, model.Channel{Name: fmt.Sprint("c", i), Data: []float64{n}, Samples: samples})
		}
		m.Channels[2].Samples[1] = scaled("b", "norm", 100)
		r, err := Fit(t.Context(), m, FitOptions{Method: Asymptotic, PerChannel: true})
		if err != nil {
			t.Fatal(err)
		}
		if r.Compatibility.DOF != 1 {
			t.Errorf("%v gave %d degrees of freedom", counts, r.Compatibility.DOF)
		}
	}
}

func TestTheGapBetweenTwoSigns(t *testing.T) {
	m := measuring([]float64{110}, []model.Sample{withFormula("s", "x0^2", []string{"k"}, 100)}, coefficient("k", 1))
	gaps := answer(t, Limit, m, asymptotically).Gaps
	if len(gaps) != 1 || !(gaps[0][0] < 0 && gaps[0][1] > 0 && gaps[0][1] < 1) {
		t.Fatalf("the gaps are %v", gaps)
	}
	for _, k := range gaps[0] {
		within(t, "-2 ln L at an end", 2*halfDeviance(110, 100*k*k), 3.841459, 1e-3)
	}
	// The simple ratio of 25 events to the null's 100 is normal, with the mean ±asimov and the variance 4 asimov.
	q, asimov := 2*(110*math.Log(4)-75), 2*(100*math.Log(4)-75)
	want := math.Erfc((q+asimov)/math.Sqrt(8*asimov)) / math.Erfc((q-asimov)/math.Sqrt(8*asimov))
	within(t, "CLs on the far side of the gap", answer(t, Test, m, Options{Method: Asymptotic, Mu: -0.5}).CLs, want, 1e-3*want)

	background := model.Sample{Name: "b", Yields: []float64{100}}
	m = measuring([]float64{200}, []model.Sample{withFormula("s", "x0^2", []string{"k"}, 100), background}, coefficient("k", 0))
	r := answer(t, Test, m, Options{Method: Asymptotic, Mu: -0.5})
	if notes := strings.Join(r.Notes, "\n"); !strings.Contains(notes, "between two valleys") {
		t.Errorf("CLs is %v, with the notes %q", r.CLs, notes)
	}
}

// The count measures mu = 0 ± 1, and the penalty says 8 ± 1. The Asimov data of no signal are thus fitted by 4 ± 1/sqrt(2).
func TestExpectedLimitsLieAboveTheBiasOfAPenalty(t *testing.T) {
	m := measuring([]float64{1e10}, []model.Sample{{Name: "b", Yields: []float64{1e10}}, scaled("s", "mu", 1e5)}, model.Parameter{Name: "mu", Init: 1, Max: math.Inf(1)})
	m.Penalties = []model.Penalty{{Formula: model.Formula{Name: "pull", Expression: "x0-8", Parameters: []string{"mu"}}, Sigma: 1}}
	r := answer(t, Limit, m, asymptotically)
	for i, sigmas := range [...]float64{1.0518, 1.4120, 1.9600, 2.7272, 3.6560} {
		within(t, "an expected limit", r.ExpectedLimit[i], 4+sigmas/math.Sqrt2, 1e-3)
	}
	within(t, "the median CLs below the bias", answer(t, Test, m, Options{Method: Asymptotic, Mu: 1}).ExpectedCLs[median], 1, 1e-3)
}

// The 95% region reaches to b = ±245, but lies within 0.02 of the line a + b = 0.
func TestAThinRegionIsWholeOrWithheld(t *testing.T) {
	m := valley(1)
	m.Channels[0].Data[0], m.Channels[0].Samples[0].Yields[0] = 20, 20
	r, err := Scan(t.Context(), m, ScanOptions{X: ScanRange{Name: "a"}, Y: ScanRange{Name: "b"}, Method: Asymptotic})
	if err != nil {
		t.Fatal(err)
	}
	points := slices.Concat(r.Plane.Regions[1].Contours...)
	whole := slices.ContainsFunc(points, func(p [2]float64) bool { return p[1] > 200 })
	if notes := strings.Join(r.Notes, "\n"); !whole && (len(points) > 0 || !strings.Contains(notes, "withheld")) {
		t.Errorf("the contour is %v, with the notes %q", points, notes)
	}
}
