package bayes

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mathext"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/model"
)

// counting has one bin, with n events, where mu s + b are expected.
func counting(s, b, n float64) *model.Model {
	return &model.Model{
		POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu")},
		Channels: []model.Channel{{Name: "SR", Data: []float64{n}, Samples: []model.Sample{
			{Name: "signal", Yields: []float64{s}, Factors: []model.Factor{{Parameter: "mu"}}},
			{Name: "background", Yields: []float64{b}},
		}}},
	}
}

// scaled multiplies a sample by a new parameter.
func scaled(m *model.Model, sample int, p model.Parameter) *model.Model {
	s := &m.Channels[0].Samples[sample]
	s.Factors, m.Parameters = append(s.Factors, model.Factor{Parameter: p.Name}), append(m.Parameters, p)
	return m
}

func counted(name string, tau float64) model.Parameter {
	return model.Parameter{Name: name, Init: 1, Max: 100, Constraint: model.Constraint{Shape: model.Poisson, Observed: tau, Tau: tau}}
}

// twoBins has a factor on each bin's background, and a lopsided rate uncertainty on both.
func twoBins() *model.Model {
	return &model.Model{
		POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu"), counted("a", 3), counted("b", 50), model.Systematic("rate")},
		Channels: []model.Channel{{Name: "SR", Data: []float64{9, 48}, Samples: []model.Sample{
			{Name: "signal", Yields: []float64{4, 11}, Factors: []model.Factor{{Parameter: "mu"}}},
			{
				Name: "background", Yields: []float64{3, 40}, BinFactors: []model.BinFactor{{Parameters: []string{"a", "b"}}},
				Rates: []model.Rate{{Parameter: "rate", Up: 1.3, Down: 0.9}},
			},
		}}},
	}
}

func posterior(t *testing.T, m *model.Model, o Options) *Result {
	t.Helper()
	r, err := Posterior(t.Context(), m, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.7g, want %.7g within %.2g", what, got, want, tolerance)
	}
}

func parsed(t *testing.T, text string, from, to float64) Prior {
	t.Helper()
	p, err := ParsePrior(text)
	if err != nil {
		t.Fatal(err)
	}
	p.Min, p.Max = from, to
	return p
}

// In each case mu s + b has a gamma posterior, cut below at b.
func TestGammaPosteriors(t *testing.T) {
	for _, c := range []struct {
		prior                      string
		from, s, b, n, shape, rate float64
	}{
		{"flat", 0, 1, 1.5, 3, 4, 1},
		{"flat", 0, 1, 0, 0, 1, 1},
		{"flat", 0, 1e-6, 5, 0, 1, 1},
		{"flat", 0, 300, 1e6, 1.01e6, 1.01e6 + 1, 1},
		{"jeffreys", 0, 2, 3, 7, 7.5, 1},
		{"jeffreys", 0, 2, 0, 0, 0.5, 1},
		{"log-uniform", 1e-7, 2, 0, 4, 4, 1},
		{"exponential:3", 0, 2, 1, 6, 7, 2.5},
		{"exp(-3*mu)", 0, 2, 1, 6, 7, 2.5},
		{"mu^2", 0, 1, 0, 2, 5, 1},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			quantile := func(p float64) float64 {
				above := (1 - p) * mathext.GammaIncRegComp(c.shape, c.rate*c.b)
				return (mathext.GammaIncRegCompInv(c.shape, above)/c.rate - c.b) / c.s
			}
			mean := (c.shape/c.rate*mathext.GammaIncRegComp(c.shape+1, c.rate*c.b)/mathext.GammaIncRegComp(c.shape, c.rate*c.b) - c.b) / c.s
			mode, width := max((c.shape-1)/c.rate-c.b, 0)/c.s, quantile(0.84)-quantile(0.16)
			for _, method := range []Method{Quadrature, NUTS} {
				r := posterior(t, counting(c.s, c.b, c.n), Options{Prior: parsed(t, c.prior, c.from, 0), Method: method, EffectiveSamples: 3000})
				e := r.Errors
				if e == nil {
					e = &Estimates{}
				}
				near(t, "limit", r.Limit, quantile(0.95), 1e-4*width+4*e.Limit)
				near(t, "median", r.Median, quantile(0.5), 1e-4*width+4*e.Median)
				near(t, "lower end", r.Interval[0], quantile(0.025), 1e-4*width+4*e.Interval[0])
				near(t, "upper end", r.Interval[1], quantile(0.975), 1e-4*width+4*e.Interval[1])
				near(t, "mean", r.Mean, mean, 1e-4*width+4*e.Mean)
				near(t, "mode", r.MAP, mode, 1e-3*width+4*e.MAP)
			}
		})
	}
}

func TestShortestIntervalHasEqualDensities(t *testing.T) {
	r, law := posterior(t, counting(1, 0, 5), Options{CL: 0.9}), dist.Gamma{Shape: 6, Rate: 1}
	near(t, "log-density", law.LogPDF(r.Shortest[0]), law.LogPDF(r.Shortest[1]), 1e-3)
	near(t, "content", math.Exp(dist.LogProbability(law, r.Shortest[0], r.Shortest[1])), 0.9, 1e-5)
	near(t, "std", r.Std, math.Sqrt(6), 1e-4)
}

func poisson(n, mean float64) float64 { return dist.PDF(dist.Poisson{Mean: mean}, n) }

// With a gamma-distributed background and an exponential signal, the count is a sum of
// a negative binomial and a Poisson or geometric variable.
func TestMarginalLikelihoods(t *testing.T) {
	const s, b, n, tau, rate = 3.0, 2.0, 7.0, 4.0, 0.5
	background := func(k float64) float64 { return dist.PDF(dist.Pascal{K: tau + 1, P: tau / (tau + b)}, k+tau+1) }
	var tested, anySignal float64
	for k := 0.0; k <= n; k++ {
		tested += background(k) * poisson(n-k, 2*s)
		anySignal += background(k) * rate / (rate + s) * math.Pow(s/(rate+s), n-k)
	}
	for _, method := range []Method{Quadrature, NUTS} {
		m := scaled(counting(s, b, n), 1, counted("gamma", tau))
		r := posterior(t, m, Options{Prior: parsed(t, "exponential:0.5", 0, 0), Mu: 2, Method: method, EffectiveSamples: 2000})
		near(t, "null", r.LogNullLikelihood, math.Log(background(n)), 1e-5+4*r.LogNullLikelihoodError)
		near(t, "tested", r.LogLikelihood, math.Log(tested), 1e-5+4*r.LogLikelihoodError)
		near(t, "factor", r.LogBayesFactor, math.Log(tested/background(n)), 1e-5+4*r.LogBayesFactorError)
		near(t, "any signal", r.AnySignal.LogLikelihood, math.Log(anySignal), 1e-5+4*r.AnySignal.LogLikelihoodError)
		near(t, "error", r.AnySignal.LogBayesFactorError, 0, 0.02)
	}
}

func TestBoundsCutAConstraint(t *testing.T) {
	cut := model.Parameter{Name: "k", Init: 1, Min: 0.9, Max: 1.5, Constraint: model.Constraint{Shape: model.Gaussian, Observed: 1, Sigma: 0.4}}
	free := model.Parameter{Name: "k", Init: 1, Min: 0.9, Max: 1.5}
	for p, weight := range map[*model.Parameter]func(float64) float64{
		&cut:  func(k float64) float64 { return math.Exp(-(k - 1) * (k - 1) / 0.32) },
		&free: func(float64) float64 { return 1 },
	} {
		want := quad.Fixed(func(k float64) float64 { return weight(k) * poisson(6, 10*k) }, 0.9, 1.5, 40, nil, 0) / quad.Fixed(weight, 0.9, 1.5, 40, nil, 0)
		for _, method := range []Method{Quadrature, NUTS} {
			r := posterior(t, scaled(counting(1, 10, 6), 1, *p), Options{Method: method, EffectiveSamples: 400})
			near(t, "null", r.LogNullLikelihood, math.Log(want), 1e-6+4*r.LogNullLikelihoodError)
		}
	}
}

// Over several seeds, NUTS must scatter about quadrature as its errors say.
func TestNUTSAgreesWithQuadrature(t *testing.T) {
	const seeds = 32
	o := Options{Prior: parsed(t, "lognormal:0,1", 0, 0), EffectiveSamples: 500}
	exact := posterior(t, twoBins(), o)
	if exact.Method != Quadrature {
		t.Fatalf("method %v (%s)", exact.Method, exact.Reason)
	}
	sums, squares := map[string]float64{}, 0.0
	for o.Method, o.Seed = NUTS, 0; o.Seed < seeds; o.Seed++ {
		r := posterior(t, twoBins(), o)
		for name, pull := range map[string]float64{
			"limit":      (r.Limit - exact.Limit) / r.Errors.Limit,
			"mean":       (r.Mean - exact.Mean) / r.Errors.Mean,
			"std":        (r.Std - exact.Std) / r.Errors.Std,
			"factor":     (r.LogBayesFactor - exact.LogBayesFactor) / r.LogBayesFactorError,
			"any signal": (r.AnySignal.LogLikelihood - exact.AnySignal.LogLikelihood) / r.AnySignal.LogLikelihoodError,
		} {
			sums[name], squares = sums[name]+pull, squares+pull*pull
		}
	}
	for name, sum := range sums {
		near(t, "mean pull of "+name, sum/seeds, 0, 4/math.Sqrt(seeds))
	}
	near(t, "rms pull", math.Sqrt(squares/seeds/float64(len(sums))), 1, 0.4)
}

func TestDecisions(t *testing.T) {
	factor := poisson(3, 2.5) / poisson(3, 1.5)
	for _, c := range []struct {
		o    Options
		want Decision
	}{
		{Options{}, Signal},
		{Options{PriorOdds: 0.5}, NoSignal},
		{Options{PriorOdds: 0.5, MissLoss: 2}, Signal},
		{Options{FalseClaimLoss: 2, Prior: Jeffreys()}, NoSignal},
	} {
		r := posterior(t, counting(1, 1.5, 3), c.o)
		odds := factor * r.PriorOdds
		near(t, "factor", r.BayesFactor, factor, 1e-9)
		near(t, "risk of a claim", r.ClaimRisk, r.FalseClaimLoss/(1+odds), 1e-9)
		near(t, "risk of rejecting", r.RejectRisk, r.MissLoss*odds/(1+odds), 1e-9)
		if r.Decision != c.want || r.AnySignal != nil {
			t.Errorf("%+v: decided %q, and with an improper prior compared %v", c.o, r.Decision, r.AnySignal)
		}
	}
	if r := posterior(t, counting(1, 0, 2), Options{}); r.Decision != Signal || !math.IsInf(r.BayesFactor, 1) {
		t.Errorf("events without background gave %+v", r.Comparison)
	}
}

func TestFormulaPriorInTwoParts(t *testing.T) {
	law := dist.Gamma{Shape: 6, Rate: 1}
	mass := math.Exp(dist.LogProbability(law, 3, 4)) + math.Exp(dist.LogProbability(law, 7, 7.5))
	r := posterior(t, counting(1, 3, 5), Options{Prior: parsed(t, "mu<1 || mu>4", 0, 4.5)})
	near(t, "marginal likelihood", r.AnySignal.LogLikelihood, math.Log(mass/1.5), 1e-4)
}

// A million events pin the product of two loose factors to a thin, curved ridge. Along it
// the count is the product of a gamma and a log-normal variable.
func TestQuadratureFollowsACurvedRidge(t *testing.T) {
	m := scaled(counting(1e4, 1e6, 1e6), 1, counted("gamma", 100))
	m.Parameters = append(m.Parameters, model.Systematic("rate"))
	m.Channels[0].Samples[1].Rates = []model.Rate{{Parameter: "rate", Up: 1.2, Down: 1 / 1.2, Interpolation: model.Piecewise}}
	want := quad.Fixed(func(rate float64) float64 {
		scale := 1e6 * math.Pow(1.2, rate)
		return dist.PDF(dist.Normal{Sigma: 1}, rate) * dist.PDF(dist.Gamma{Shape: 101, Rate: 100}, 1e6/scale) / scale
	}, -5, 5, 100, nil, 0)
	near(t, "null", posterior(t, m, Options{Method: Quadrature}).LogNullLikelihood, math.Log(want), 1e-3)
}

func TestImproperPosteriorsAreRefused(t *testing.T) {
	for _, method := range []Method{Auto, NUTS} {
		for name, c := range map[string]struct {
			m     *model.Model
			prior string
		}{
			"pole":           {counting(1, 2, 3), "1/mu"},
			"free factor":    {scaled(counting(1, 2, 3), 0, model.Normalisation("k")), "flat"},
			"no sensitivity": {counting(0, 2, 3), "flat"},
		} {
			if _, err := Posterior(t.Context(), c.m, Options{Prior: parsed(t, c.prior, 0, 0), Method: method}); !errors.Is(err, ErrImproper) {
				t.Errorf("%s by %v: %v", name, method, err)
			}
		}
	}
}

// An efficiency known from one count leaves a tail of mu^-2.
func TestHeavyTailHasNoMean(t *testing.T) {
	r := posterior(t, scaled(counting(1, 0, 0), 0, counted("efficiency", 1)), Options{})
	near(t, "limit", r.Limit, 19, 0.02)
	if !math.IsNaN(r.Mean) {
		t.Errorf("the mean is %v", r.Mean)
	}
}

// The control bin fixes the size of a one-sided systematic but not its sign, on which the signal bin depends.
func TestBothSignsOfAOneSidedSystematic(t *testing.T) {
	m := counting(10, 100, 150)
	m.Parameters = append(m.Parameters, model.Systematic("sign"))
	c := &m.Channels[0]
	c.Data, c.Samples[0].Yields, c.Samples[1].Yields = []float64{150, 13000}, []float64{10, 0}, []float64{100, 10000}
	c.Samples[1].Shapes = []model.Shape{{Parameter: "sign", Up: []float64{120, 12000}, Down: []float64{80, 12400}}}
	integral := func(power float64) float64 {
		sum := 0.0
		for sign := -2.0; sign < 2; sign += 0.01 {
			control := poisson(13000, 10000+max(2000*sign, -2400*sign)) * math.Exp(-sign*sign/2)
			sum += control * quad.Fixed(func(mu float64) float64 { return math.Pow(mu, power) * poisson(150, 10*mu+100+20*sign) }, 0, 16, 60, nil, 0)
		}
		return sum
	}
	r := posterior(t, m, Options{EffectiveSamples: 1000})
	if r.Method != NUTS {
		t.Fatalf("quadrature around one mode gave the mean %v", r.Mean)
	}
	near(t, "mean", r.Mean, integral(1)/integral(0), 4*r.Errors.Mean)
}

func TestChainsInDifferentModesGiveNoResult(t *testing.T) {
	m := counting(1, 1e4, 2e4)
	m.Parameters = append(m.Parameters, model.Systematic("sign"))
	m.Channels[0].Samples[1].Shapes = []model.Shape{{Parameter: "sign", Up: []float64{2e4}, Down: []float64{2e4}}}
	p := problemOf(t, m)
	target, err := p.nuisancesAt(0)
	if err != nil {
		t.Fatal(err)
	}
	target.jumps = nil
	e := newEnsemble(target, 0)
	target.start.mean[1] *= -1
	e.walkers[0] = newEnsemble(target, 1).walkers[0]
	if _, err := e.run(goal{longest: 500, mostGradients: 1e6, shortfall: func(*Diagnostics) (_, _ float64) { return }}); !errors.Is(err, ErrNotConverged) {
		t.Errorf("got %v", err)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	run := func(threads int) *Result {
		return posterior(t, twoBins(), Options{Method: NUTS, EffectiveSamples: 400, Threads: threads})
	}
	if !reflect.DeepEqual(run(1), run(3)) {
		t.Error("the results differ")
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Posterior(ctx, twoBins(), Options{Method: NUTS, Progress: func(int, int) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestChainsAsCSV(t *testing.T) {
	r := posterior(t, scaled(counting(1, 2, 3), 1, counted("=1+1", 3)), Options{Method: NUTS, EffectiveSamples: 400, Prior: LogUniform(0.01)})
	var out bytes.Buffer
	if err := r.Chains.WriteCSV(&out); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(&out).ReadAll()
	if err != nil || len(rows) != r.Diagnostics.Draws+1 || !reflect.DeepEqual(rows[0], []string{"chain", "draw", "diverged", "mu", "'=1+1"}) {
		t.Fatal(err, len(rows), rows[0])
	}
	sum := 0.0
	for _, row := range rows[1:] {
		mu, _ := strconv.ParseFloat(row[3], 64)
		sum += mu
	}
	near(t, "mean", sum/float64(len(rows)-1), r.Mean, 1e-9)
}

func FuzzParsePrior(f *testing.F) {
	for _, text := range []string{"flat", "jeffreys", "normal:1,0.5", "mu<1?1:0", "1/sqrt(mu)", "poisson:3", "1-mu", "cauchy:0,1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		prior, err := ParsePrior(text)
		if err != nil {
			return
		}
		if r, err := Posterior(t.Context(), counting(1, 2, 3), Options{Prior: prior}); err == nil && !(r.Median >= 0 && r.Limit >= r.Median) {
			t.Errorf("median %v and limit %v", r.Median, r.Limit)
		}
	})
}
