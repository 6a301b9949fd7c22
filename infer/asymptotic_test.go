package infer

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

var asymptotically = Options{Method: Asymptotic}

func answer[R any](t testing.TB, f func(context.Context, *model.Model, Options) (R, error), m *model.Model, o Options) R {
	t.Helper()
	r, err := f(t.Context(), m, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func expectNear(t *testing.T, what string, got, want, relative float64) {
	t.Helper()
	if !(math.Abs(got-want) <= relative*math.Abs(want)) {
		t.Errorf("%s = %.8g, want %.8g to %g", what, got, want, relative)
	}
}

// counted returns a one-bin model with n events. If tau is not 0, a count of tau constrains the background.
func counted(s, b, n, tau float64) *model.Model {
	m := synthetic.Counting{Bins: 1, Signal: s, Background: b, Simulated: tau}.Model(0)
	m.Channels[0].Data[0] = n
	return m
}

func halfDeviance(n, mean float64) float64 {
	if n == 0 {
		return mean
	}
	return mean - n - n*math.Log(mean/n)
}

// onOff profiles the background factor of counted in closed form, for the counts n and m and a signal s.
func onOff(s, b, tau, n, m float64) (value, factor float64) {
	a, p, c := b*(b+tau), s*(b+tau)-b*(n+m), -m*s
	factor = (-p + math.Sqrt(p*p-4*a*c)) / (2 * a)
	return halfDeviance(n, s+factor*b) + halfDeviance(m, factor*tau), factor
}

// onOffQ is q-tilde for that model, or q if the best fit may be negative.
func onOffQ(s, b, tau, n, m float64, tilde bool) float64 {
	best := n - b*m/tau
	if best > s {
		return 0
	}
	value, _ := onOff(s, b, tau, n, m)
	if best < 0 && tilde {
		null, _ := onOff(0, b, tau, n, m)
		value -= null
	}
	return 2 * value
}

func bisect(f func(float64) float64, low, high float64) float64 {
	for range 60 {
		if middle := (low + high) / 2; f(middle) > 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

func TestAsymptoticResultsMatchClosedForms(t *testing.T) {
	const s, b, tau = 25.0, 100.0, 150.0
	phi := distuv.UnitNormal.CDF
	for _, n := range []float64{80, 104, 140} {
		for _, statistic := range []Statistic{QTilde, Q} {
			null, factor := onOff(0, b, tau, n, tau)
			rootA := func(mu float64) float64 { return math.Sqrt(onOffQ(mu*s, b, tau, factor*b, factor*tau, true)) }
			cls := func(mu float64) float64 {
				q, a := onOffQ(mu*s, b, tau, n, tau, statistic == QTilde), rootA(mu)
				if statistic == QTilde && q > a*a {
					return phi(-(q+a*a)/(2*a)) / phi(-(q-a*a)/(2*a))
				}
				return phi(-math.Sqrt(q)) / phi(a-math.Sqrt(q))
			}
			m, options := counted(s, b, n, tau), Options{Method: Asymptotic, Statistic: statistic, CL: 0.9}
			test, limit := answer(t, Test, m, options), answer(t, Limit, m, options)
			expectNear(t, "CLs", test.CLs, cls(1), 1e-6)
			expectNear(t, "limit", limit.Limit, bisect(func(mu float64) float64 { return cls(mu) - 0.1 }, 0.01, 9), 1e-5)
			for i, sigmas := range bandSigmas {
				expected := func(mu float64) float64 { return phi(sigmas-rootA(mu)) / phi(sigmas) }
				expectNear(t, "expected CLs", test.ExpectedCLs[i], expected(1), 1e-6)
				expectNear(t, "expected limit", limit.ExpectedLimit[i], bisect(func(mu float64) float64 { return expected(mu) - 0.1 }, 0.01, 9), 1e-5)
			}
			for _, point := range limit.Scan {
				if math.Abs(point.CLs-cls(point.Mu)) > 0.01 {
					t.Errorf("n = %v: the scan has CLs = %v at %v, want %v", n, point.CLs, point.Mu, cls(point.Mu))
				}
			}
			if n > b {
				expectNear(t, "Z", test.Z, math.Sqrt(2*null), 1e-6)
				expectNear(t, "best fit", test.MuHat, (n-b)/s, 1e-4)
			} else if test.Z != 0 || test.P0 != 0.5 || test.MuHat != 0 {
				t.Errorf("a deficit gives Z = %v, p0 = %v, mu = %v", test.Z, test.P0, test.MuHat)
			}
		}
	}
}

func TestPreFitExpectationsIgnoreTheData(t *testing.T) {
	blind := counted(25, 100, 0, 150)
	blind.Channels[0].Data = nil
	want := answer(t, Test, blind, asymptotically)
	rise, _ := onOff(0, 100, 150, 125, 150)
	expectNear(t, "expected Z", want.ExpectedZ, math.Sqrt(2*rise), 1e-6)
	if !math.IsNaN(want.CLs) || !math.IsNaN(want.Z) || want.Expected != PreFit {
		t.Errorf("without data: %+v", want)
	}
	m := counted(25, 100, 140, 150)
	got := answer(t, Test, m, Options{Method: Asymptotic, Expected: PreFit})
	expectNear(t, "pre-fit CLs", got.ExpectedCLs[median], want.ExpectedCLs[median], 1e-6)
	expectNear(t, "observed CLs", got.CLs, answer(t, Test, m, asymptotically).CLs, 1e-6)
}

func TestSignificanceBeyondUnderflow(t *testing.T) {
	r := answer(t, Test, counted(1, 1000, 3000, 0), Options{})
	z := math.Sqrt(2 * halfDeviance(3000, 1000))
	expectNear(t, "Z", r.Z, z, 1e-9)
	expectNear(t, "log10 p0", r.Log10P0, (-z*z/2-math.Log(z*math.Sqrt(2*math.Pi)))/math.Ln10, 1e-6)
	expectNear(t, "best fit, far past the file's bound", r.MuHat, 2000, 1e-6)
}

func TestOrderAndScaleChangeNothing(t *testing.T) {
	for seed := range uint64(8) {
		m := synthetic.Search(mc.Stream(seed), synthetic.Size{Channels: 3, Bins: 4, Backgrounds: 3, Systematics: 12})
		test, limit := answer(t, Test, m, asymptotically), answer(t, Limit, m, asymptotically)

		scale := math.Pow(10, 3*float64(seed%5)-6)
		slices.Reverse(m.Channels)
		slices.Reverse(m.Parameters)
		for i := range m.Channels {
			slices.Reverse(m.Channels[i].Samples)
			floats.Scale(scale, m.Channels[i].Samples[0].Yields)
		}
		other := answer(t, Test, m, Options{Method: Asymptotic, Mu: 1 / scale})
		expectNear(t, "CLs", other.CLs, test.CLs, 1e-6)
		expectNear(t, "p0", other.P0, test.P0, 1e-4)
		otherLimit := answer(t, Limit, m, asymptotically)
		expectNear(t, "limit", otherLimit.Limit*scale, limit.Limit, 1e-5)
		expectNear(t, "expected limit", otherLimit.ExpectedLimit[0]*scale, limit.ExpectedLimit[0], 1e-5)
	}
}

func TestBinWithoutBackground(t *testing.T) {
	m := synthetic.Counting{Bins: 2, Signal: 10, Background: 20}.Model(0)
	c := &m.Channels[0]
	c.Samples[0].Yields, c.Samples[1].Yields, c.Data = []float64{8, 2}, []float64{20, 0}, []float64{20, 1}
	r := answer(t, Test, m, asymptotically)
	expectNear(t, "expected Z, from the first bin alone", r.ExpectedZ, math.Sqrt(2*halfDeviance(28, 20)), 1e-6)
	expectNear(t, "median CLs, from both", r.ExpectedCLs[median], 2*distuv.UnitNormal.CDF(-math.Sqrt(2*(halfDeviance(20, 28)+2))), 1e-6)
	if !math.IsNaN(r.Z) || !strings.Contains(strings.Join(r.Notes, " "), "SR bin 2") {
		t.Errorf("Z = %v, with the notes %q", r.Z, r.Notes)
	}
}

func TestNoLimitWhereTheBackgroundCanMakeUpForAnySignal(t *testing.T) {
	m := counted(5, 100, 100, 0)
	m.Parameters = append(m.Parameters, model.Parameter{Name: "k", Init: 1, Min: math.Inf(-1), Max: math.Inf(1)})
	m.Channels[0].Samples[1].Factors = []model.Factor{{Parameter: "k"}}
	if _, err := Limit(t.Context(), m, Options{}); err == nil || !strings.Contains(err.Error(), `"mu" from "k"`) {
		t.Errorf("got %v, want an error that names both", err)
	}
}

// Feldman and Cousins, Phys. Rev. D 57 (1998) 3873, table X: a unit Gaussian with a non-negative mean, at 90%.
func TestIntervalNearTheBoundary(t *testing.T) {
	for x, want := range map[float64][2]float64{-1: {0, 0.81}, 0: {0, 1.64}, 1.5: {0.22, 3.14}, 2: {0.58, 3.64}, 5: {3.36, 6.64}} {
		r := answer(t, Interval, counted(1e4, 1e8, 1e8+1e4*x, 0), Options{CL: 0.9})
		if !floats.EqualFunc(r.Interval[:], want[:], func(a, b float64) bool { return math.Abs(a-b) < 0.006 }) || r.Method != Asymptotic {
			t.Errorf("x = %v: %v by %v, want %v", x, r.Interval, r.Method, want)
		}
	}
}

func TestBadOptionsAndCancelling(t *testing.T) {
	m := counted(3, 2, 2, 0)
	for _, o := range []Options{{CL: 95}, {CL: math.NaN()}, {Mu: -1}, {Toys: 3}, {Threads: -1}, {Method: 9}} {
		if _, err := Test(t.Context(), m, o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Limit(ctx, m, Options{Method: Toys, Toys: 100_000, Progress: func(int, int) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("error %v after cancelling", err)
	}
}

func benchmarkQuestion[R any](b *testing.B, f func(context.Context, *model.Model, Options) (R, error), o Options) {
	for _, size := range synthetic.BenchmarkSizes() {
		b.Run(size.String(), func(b *testing.B) {
			m := synthetic.Search(mc.Stream(1), size)
			for b.Loop() {
				answer(b, f, m, o)
			}
		})
	}
}

func BenchmarkTest(b *testing.B)  { benchmarkQuestion(b, Test, asymptotically) }
func BenchmarkLimit(b *testing.B) { benchmarkQuestion(b, Limit, asymptotically) }
func BenchmarkToys(b *testing.B) {
	benchmarkQuestion(b, Test, Options{Method: Toys, Toys: 100, Threads: 1})
}
