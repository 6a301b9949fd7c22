package infer

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

// logPoissonSum returns the logarithm of the probability of the counts from first to last, however small it is.
func logPoissonSum(first, last, mean float64) float64 {
	var terms []float64
	for n := first; n <= last; n++ {
		terms = append(terms, distuv.Poisson{Lambda: mean}.LogProb(n))
	}
	return floats.LogSumExp(terms)
}

// The deficits run from 5 to 300 sigma, and the signals down to a twentieth of a sigma.
func TestDeepDeficitsHaveTheirCLsAndLimit(t *testing.T) {
	for _, c := range []struct{ s, b, n float64 }{{3, 50, 5}, {1, 500, 385}, {10, 500, 350}, {10, 500, 200}, {10, 500, 0}, {100, 1e5, 0}} {
		cls := func(s float64) float64 { return math.Exp(logPoissonSum(0, c.n, s+c.b) - logPoissonSum(0, c.n, c.b)) }
		limit := bisect(func(s float64) float64 { return cls(s) - 0.05 }, 0, 100) / c.s
		median := bisect(func(s float64) float64 { return poissonCDF(c.b, s+c.b)/poissonCDF(c.b, c.b) - 0.05 }, 0, 1000) / c.s
		for _, options := range []Options{{}, {Method: Toys, Toys: 1000}, {Statistic: Ratio}} {
			name, m := fmt.Sprintf("%+v by %v and %v: ", c, options.Method, options.Statistic), counted(c.s, c.b, c.n, 0)
			options.Only = Exclusion
			expectNear(t, name+"CLs", answer(t, Test, m, options).CLs/cls(c.s), 1, 0.15)
			r := answer(t, Limit, m, options)
			expectNear(t, name+"limit", r.Limit/limit, 1, 0.03)
			expectNear(t, name+"median limit", r.ExpectedLimit[2]/median, 1, 0.03)
		}
	}
}

// In one bin the simple ratio ranks outcomes by their counts, whatever the signal.
func TestTheSimpleRatioSeesAnExcessFarAboveItsSignal(t *testing.T) {
	const b, n = 5, 30
	r := answer(t, Test, counted(1, b, n, 0), Options{Method: Toys, Statistic: Ratio, Only: Discovery})
	expectNear(t, "Z", r.Z, -distuv.UnitNormal.Quantile(math.Exp(logPoissonSum(n, 200, b))), 0.005)
}

// The data allow a yield of zero, which the background's Asimov data do not.
func TestANegativeSignalInAnEmptyBinHasAMedianLimit(t *testing.T) {
	const b = 5
	r := answer(t, Limit, counted(-1, b, 0, 0), Options{})
	want := bisect(func(s float64) float64 { return (1-poissonCDF(b-1, b-s))/(1-poissonCDF(b-1, b)) - 0.05 }, 0, b-0.01)
	expectNear(t, "median limit", r.ExpectedLimit[2], want, 0.01)
}

// So far out, CLs is the profile likelihood ratio of the signal to none. The background is fitted to the sum of both counts.
func TestADeepDeficitWithAPoorlyKnownBackground(t *testing.T) {
	const b, n, simulated = 500, 100, 400
	nll := func(s float64) float64 {
		rate := bisect(func(r float64) float64 { return n*b/(s+r*b) + simulated/r - b - simulated }, 0.01, 2)
		return halfDeviance(n, s+rate*b) + halfDeviance(simulated, rate*simulated)
	}
	want := bisect(func(s float64) float64 { return math.Exp(nll(0)-nll(s)) - 0.05 }, 0, 100)
	expectNear(t, "limit", answer(t, Limit, counted(1, b, n, simulated), Options{}).Limit/want, 1, 0.03)
}

// Every outcome of the background has fewer events, so CLb is 1.
func TestManyEventsWithoutBackgroundHaveALimit(t *testing.T) {
	for _, n := range []float64{10, 62} {
		want := bisect(func(s float64) float64 { return poissonCDF(n, s) - 0.05 }, 0, 200)
		expectNear(t, "limit", answer(t, Limit, counted(1, 0, n, 0), Options{Method: Toys}).Limit/want, 1, 0.01)
	}
}

// The second bin is empty in 99 experiments of 100, so it cannot make the median CLs zero.
func TestASignalThatEmptiesARareBinIsRefused(t *testing.T) {
	m := synthetic.Counting{Bins: 2, Signal: 55, Background: 100}.Model(0)
	c := &m.Channels[0]
	copy(c.Samples[0].Yields, []float64{55, -0.022})
	copy(c.Samples[1].Yields, []float64{100, 0.01})
	copy(c.Data, []float64{120, 0})
	if _, err := Test(t.Context(), m, Options{}); err == nil || !strings.Contains(err.Error(), "often empty") {
		t.Errorf("the error is %v", err)
	}
}

// The second bin is emptied at mu = 5, and holds an event in one experiment of a hundred. So it hardly changes the first bin's results.
func TestANegativeSignalInARareBin(t *testing.T) {
	withRareBin := func(simulated float64) *model.Model {
		m := synthetic.Counting{Bins: 2, Signal: 1, Background: 1, Simulated: simulated}.Model(0)
		c := m.Channels[0]
		copy(c.Samples[0].Yields, []float64{5, -0.002})
		copy(c.Samples[1].Yields, []float64{100, 0.01})
		copy(c.Data, []float64{100, 0})
		return m
	}
	events := 5 * answer(t, Limit, withRareBin(100), Options{}).Limit
	if onOffCLs(0.97*events, 100, 100, 100) < 0.05 || onOffCLs(1.03*events, 100, 100, 100) > 0.05 {
		t.Errorf("CLs does not cross 0.05 near %v events", events)
	}
	expectNear(t, "upper end", answer(t, Interval, withRareBin(0), Options{}).Interval[1], unifiedInterval(100, 100, 0.95)[1]/5, 0.04)
	if _, err := Limit(t.Context(), withRareBin(0), Options{}); err == nil || !strings.Contains(err.Error(), "merge that bin") {
		t.Errorf("the error is %v", err)
	}
}

// The yields go as mu - sqrt(mu), whose slope at zero is infinite.
func TestTheDefaultSignificanceWithInterference(t *testing.T) {
	signal, interference, background, data := []float64{20, 30}, []float64{45, 10}, []float64{500, 200}, []float64{480, 215}
	q0 := func(n []float64) float64 {
		nll := func(root float64) (sum float64) {
			for i := range n {
				sum += halfDeviance(n[i], background[i]+root*(root*signal[i]-interference[i]))
			}
			return sum
		}
		lowest := nll(0)
		for root := 0.01; root < 2.5; root += 0.01 {
			lowest = min(lowest, nll(root))
		}
		return 2 * (nll(0) - lowest)
	}
	p, observed := 0.0, q0(data)
	for i := 410.0; i < 600; i++ {
		for j := 140.0; j < 270; j++ {
			if q0([]float64{i, j}) >= observed {
				p += distuv.Poisson{Lambda: background[0]}.Prob(i) * distuv.Poisson{Lambda: background[1]}.Prob(j)
			}
		}
	}
	m := region(data, []model.Sample{scaled("s", "mu", signal...), withFormula("i", "-sqrt(x0)", []string{"mu"}, interference...), {Name: "b", Yields: background}})
	// A slight uncertainty rules out an exact sum.
	m.Channels[0].Samples[2].Rates = []model.Rate{{Parameter: "norm", Up: 1.0001, Down: 0.9999}}
	m.Parameters = append(m.Parameters, gaussianOf("norm", 1))
	if z := answer(t, Test, m, Options{Only: Discovery}).Z; math.Abs(z+distuv.UnitNormal.Quantile(p)) > 0.05 {
		t.Errorf("Z = %v, want %v", z, -distuv.UnitNormal.Quantile(p))
	}
}

// With no events, CLs is about exp(-s) by any statistic. The signal's uncertainty moves that by a few per cent.
func TestToysOfQReachAnEmptyBin(t *testing.T) {
	m := synthetic.Counting{Bins: 1, Signal: 3, Background: 20, Simulated: 89, SignalNorm: 0.2}.Model(0)
	m.Channels[0].Data[0] = 0
	got := answer(t, Test, m, Options{Method: Toys, Toys: 4000, Statistic: Q, Only: Exclusion})
	expectNear(t, "CLs", got.CLs/math.Exp(-3), 1, 0.15)
}

// The fits to this deficit expect 1.5 simulated events, and those few decide the statistic. The signal's uncertainty is too small to matter.
func TestAnIntervalThatRestsOnAFewSimulatedEvents(t *testing.T) {
	const s, b, tau, n = 140, 1113, 6.75, 237
	twoSided := func(signal, n, m float64) float64 {
		value, _ := onOff(signal, b, tau, n, m)
		best, _ := onOff(max(n-b*m/tau, 0), b, tau, n, m)
		return 2 * (value - best)
	}
	want := bisect(func(mu float64) (p float64) {
		_, factor := onOff(mu*s, b, tau, n, tau)
		counts, simulated := dist.Poisson{Mean: mu*s + factor*b}, dist.Poisson{Mean: factor * tau}
		for k := 150.0; k < 350; k++ {
			for m := 0.0; m < 20; m++ {
				if twoSided(mu*s, k, m) >= twoSided(mu*s, n, tau) {
					p += math.Exp(counts.LogPDF(k) + simulated.LogPDF(m))
				}
			}
		}
		return p - 0.05
	}, 0.1, 1)
	m := synthetic.Counting{Bins: 1, Signal: s, Background: b, Simulated: tau, SignalNorm: 0.01}.Model(0)
	m.Channels[0].Data[0] = n
	expectNear(t, "upper end", answer(t, Interval, m, Options{}).Interval[1]/want, 1, 0.04)
}

// The ratio of a counting experiment ranks its outcomes by their events, whatever signal is tested. Here that is far above the data.
func TestTheRatioFindsAnExcessFarBelowItsSignal(t *testing.T) {
	const b, n = 2000, 2130
	m := synthetic.Counting{Bins: 1, Signal: 400, Background: b, SignalNorm: 0.01}.Model(0)
	m.Channels[0].Data[0] = n
	want := significance(math.Log(1 - (poissonCDF(n-1, b)+poissonCDF(n, b))/2))
	for seed := range uint64(3) {
		within(t, "Z", answer(t, Test, m, Options{Statistic: Ratio, Only: Discovery, Method: Toys, Toys: 500, Seed: 1 + seed}).Z, want, 0.05)
	}
}

// The background is known, so no excess can change what it is expected to exclude. The Asimov data's profile has a closed form
// but for the signal's pull, and with this many events it gives the median.
func TestAHugeExcessLeavesTheExpectedLimits(t *testing.T) {
	const s, b, uncertainty = 30, 1000, 0.5
	m := synthetic.Counting{Bins: 1, Signal: s, Background: b, SignalNorm: uncertainty}.Model(0)
	want := bisect(func(mu float64) float64 {
		q := math.Inf(1)
		for pull := -3.0; pull < 0; pull += 0.01 {
			q = min(q, 2*halfDeviance(b, b+mu*s*math.Pow(1+uncertainty, pull))+pull*pull)
		}
		return square(significance(math.Log(0.025))) - q
	}, 1, 10)
	usual := answer(t, Limit, m, Options{Method: Toys, Toys: 2000}).ExpectedLimit
	for _, n := range []float64{1250, 1475, 2000} {
		m.Channels[0].Data[0] = n
		band := answer(t, Limit, m, Options{}).ExpectedLimit
		expectNear(t, "median", band[median], want, 0.03)
		for i, limit := range band {
			expectNear(t, "limit", limit, usual[i], 0.05)
		}
		expectNear(t, "CLs", answer(t, Test, m, Options{Only: Exclusion, Mu: band[0]}).ExpectedCLs[0], 0.05, 0.17)
	}
}

// With no events, CLs is exp(-s). Few toys are as empty as that in a bin that the signal hardly touches.
func TestToysGoOnUntilTheyReachEmptyData(t *testing.T) {
	m := synthetic.Counting{Bins: 2, Signal: 15, Background: 13.5, SignalNorm: 0.01}.Model(0)
	region := &m.Channels[0]
	region.Data, region.Samples[0].Yields, region.Samples[1].Yields = []float64{0, 0}, []float64{0.5, 14.5}, []float64{7.6, 5.9}
	for seed := range uint64(3) {
		expectNear(t, "limit", answer(t, Limit, m, Options{Statistic: Ratio, CL: 0.9, Seed: 1 + seed}).Limit, math.Log(10)/15, 0.03)
	}
}

// The power is an expected result, so before a fit it cannot depend on the data. With this many events it is nearly Gaussian.
func TestPowerFollowsTheExpectation(t *testing.T) {
	const s, b, tau = 400, 1e4, 1e4
	want := math.Exp(unitNormal.LogCDF(s/math.Sqrt(2*b) - 1.645))
	r := answer(t, Test, counted(s, b, 1.5*b, tau), Options{Method: Asymptotic, Expected: PreFit, Only: Exclusion, Power: true})
	expectNear(t, "power", r.Exclusion.Power.Power, want, 0.02)
}
