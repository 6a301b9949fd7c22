package infer

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

// The models run from a poorly known background of a few events to a well known one of hundreds.
func TestDefaultLimitsAreWithinThreePercentOfBruteForce(t *testing.T) {
	for _, c := range []struct{ b, tau, n float64 }{{11, 3, 19}, {40, 10, 30}, {150, 100, 170}, {300, 400, 290}} {
		limit := answer(t, Limit, counted(1, c.b, c.n, c.tau), Options{}).Limit
		if onOffCLs(0.97*limit, c.b, c.tau, c.n) < 0.05 || onOffCLs(1.03*limit, c.b, c.tau, c.n) > 0.05 {
			t.Errorf("%+v: CLs does not cross 0.05 near the limit %v", c, limit)
		}
	}
}

func TestTheWholeBandHoldsAtEveryCount(t *testing.T) {
	for _, b := range []float64{30, 99, 101, 300, 3000, 30_000} {
		r := answer(t, Limit, counted(1, b, b, 0), Options{})
		for i, sigmas := range bandSigmas {
			p := math.Erfc(-sigmas/math.Sqrt2) / 2
			n := math.Floor(b - 3*math.Sqrt(b))
			for poissonCDF(n, b) < p {
				n++
			}
			want := bisect(func(s float64) float64 { return poissonCDF(n, s+b)/poissonCDF(n, b) - 0.05 }, 0, 1000)
			expectNear(t, fmt.Sprintf("limit %d for b = %v", i, b), r.ExpectedLimit[i], want, 0.03)
		}
	}
}

// The median experiment sees two events, where the Asimov data have 2.605.
func TestTheExpectedSignificanceIsTheMedian(t *testing.T) {
	const s, b = 2.6, 0.005
	r := answer(t, Test, counted(s, b, 0, 0), Options{})
	expectNear(t, "Z_exp", r.ExpectedZ, distuv.UnitNormal.Quantile(poissonCDF(1, b)), 1e-4)
	expectNear(t, "Z_asimov", r.AsimovZ, math.Sqrt(2*((s+b)*math.Log1p(s/b)-s)), 1e-6)
}

func TestAsimovDataGiveTheMedianLimit(t *testing.T) {
	m := counted(1, 0.4, 0.4, 0)
	m.Asimov = true
	expectNear(t, "limit", answer(t, Limit, m, Options{}).Limit, -math.Log(0.05), 1e-3)
}

// The other bins have thousands of events, and carry all the information.
func TestAStrayEventInATailLeavesTheFormulae(t *testing.T) {
	m := synthetic.Counting{Bins: 5, Signal: 300, Background: 20_000}.Model(0)
	for _, sample := range m.Channels[0].Samples {
		sample.Yields[4] = 0.02
	}
	m.Channels[0].Data[4] = 0
	if r := answer(t, Limit, m, Options{}); r.Method != Asymptotic {
		t.Errorf("the method is %v: %s", r.Method, r.Reason)
	}
}

func TestTheSimpleRatioHasNoAsymptoticSignificanceWithoutBackground(t *testing.T) {
	m := region([]float64{0, 5}, []model.Sample{scaled("s", "mu", 1, 1), {Name: "b", Yields: []float64{0, 5}}})
	if _, err := Test(t.Context(), m, Options{Statistic: Ratio, Method: Asymptotic}); err == nil {
		t.Error("the formulae gave a significance")
	}
	// Five or more events have a probability of 0.56, which is no excess.
	if z := answer(t, Test, m, Options{Statistic: Ratio}).Z; z != 0 {
		t.Errorf("Z = %v", z)
	}
}
