package sample

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mathext"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
)

func family(name string) FitOptions {
	return FitOptions{Families: []dist.Family{must(dist.Lookup(name))}}
}

func members() []string {
	return strings.Fields(`normal:1000,2 lognormal:0.5,0.6 uniform:-1,3 exponential:2e-9 erlang:3,1.5 gamma:0.4,2 beta:2,0.7 chi2:7
		noncentral-chi2:3,5 student:3 scaled-student:4,10,2 cauchy:91,1.2 landau:3,2 pareto:2,1.5 discrete-uniform:-2,9
		bernoulli:0.3 binomial:10,0.7 geometric:0.2 pascal:4,0.6 poisson:12`)
}

func TestEveryFamilyRecoversItsParameters(t *testing.T) {
	for _, text := range members() {
		name, list, _ := strings.Cut(text, ":")
		s := of(draw(must(dist.Parse(text)), 400, 1)...)
		for _, bins := range []int{0, 30} {
			options := family(name)
			options.Bins, options.CL = bins, 0.9999
			fit, err := s.Fit(t.Context(), options)
			if err != nil {
				t.Errorf("%s in %d bins: %v", text, bins, err)
				continue
			}
			for i, field := range strings.Split(list, ",") {
				truth, p := must(strconv.ParseFloat(field, 64)), fit.Parameters[i]
				if p.Value != truth && !(p.Interval[0] <= truth && truth <= p.Interval[1]) {
					t.Errorf("%s in %d bins: %+v", text, bins, p)
				}
			}
			if !(fit.Goodness.P > 1e-3) && name != "bernoulli" {
				t.Errorf("%s in %d bins: %+v", text, bins, fit.Goodness)
			}
		}
	}
}

func TestErrorsAndIntervalsMatchClosedForms(t *testing.T) {
	rate := must(of(0.5, 1.5, 2, 4).Fit(t.Context(), family("exponential"))).Parameters[0]
	near(t, "rate", rate.Value, 0.5, 1e-12)
	near(t, "its error", rate.Error, 0.25, 1e-5)
	for _, end := range rate.Interval {
		near(t, "rise at an end", 8*(end-0.5)-4*math.Log(end/0.5), 0.5, 1e-5)
	}
	mean := must(of(1e7+1, 1e7+2, 1e7+6).Fit(t.Context(), family("normal"))).Parameters[0]
	near(t, "profile of a mean", mean.Interval[1]-mean.Value, math.Sqrt(14.0/3*math.Expm1(1.0/3)), 1e-5)
	zero := must(of(0, 0, 0, 0).Fit(t.Context(), family("poisson"))).Parameters[0]
	near(t, "no events", zero.Interval[1], 0.125, 1e-5)
}

func TestStronglyCorrelatedParameters(t *testing.T) {
	for _, shape := range []float64{3, 1e4, 1e7} {
		p := must(of(draw(dist.Gamma{Shape: shape, Rate: 5}, 100, 1)...).Fit(t.Context(), family("gamma"))).Parameters[0]
		near(t, "error of the shape", p.Error, 1/math.Sqrt(100*(mathext.Zeta(2, p.Value)-1/p.Value)), 1e-3)
	}
}

// The likelihood of a narrow Cauchy peak has a maximum at each cluster, and the fit starts at the lesser one.
func TestProfileLeadsToTheHigherMaximum(t *testing.T) {
	s, options := of(-2.4, -1.6, 0, 2, 2.1), family("cauchy")
	options.Fixed, options.CL = map[string]float64{"scale": 0.3}, 0.95
	best, highest := 0.0, math.Inf(-1)
	for location := -3.0; location < 3; location += 1e-4 {
		if height := -observe(s, nil, nil).cost(dist.Cauchy{Location: location, Scale: 0.3}); height > highest {
			best, highest = location, height
		}
	}
	near(t, "location", must(s.Fit(t.Context(), options)).Parameters[0].Value, best, 1e-4)
}

// A parabola would put the lower ends below zero, where the likelihood is singular.
func TestIntervalEndsNearASingularBound(t *testing.T) {
	s, options := of(0.02, 0.3, 0.45, 0.97), family("beta")
	options.Bins = 8
	fit := must(s.Fit(t.Context(), options))
	for _, p := range fit.Parameters {
		for _, end := range p.Interval {
			options.Fixed = map[string]float64{p.Name: end}
			near(t, "fall at an end of "+p.Name, fit.LogLikelihood-must(s.Fit(t.Context(), options)).LogLikelihood, 0.5, 1e-5)
		}
	}
}

func TestCondensingKeepsTheLikelihood(t *testing.T) {
	peaks := must(dist.Mix([]dist.Distribution{dist.Cauchy{Location: 5, Scale: 0.01}, dist.Normal{Sigma: 1}}, []float64{1, 4}))
	for _, d := range []dist.Distribution{
		dist.Gamma{Shape: 0.3, Rate: 1}, dist.Beta{Alpha: 2, Beta: 0.5}, dist.Cauchy{Scale: 1}, dist.Landau{Scale: 1}, peaks,
		dist.Poisson{Mean: 1e8}, dist.Pascal{K: 2, P: 1e-3},
	} {
		s := of(draw(d, 200000, 1)...)
		exact := 0.0
		for _, x := range s.values {
			exact -= d.LogPDF(x)
		}
		if got := observe(s, nil, nil).cost(d); !(math.Abs(got-exact) < 1e-3) || len(s.condense(math.Inf(1))) > 5000 {
			t.Errorf("%v: %v on %d nodes, want %v", d, got, len(s.condense(math.Inf(1))), exact)
		}
	}
}

func TestDistanceMatchesBruteForce(t *testing.T) {
	for _, d := range []dist.Distribution{dist.Normal{Mean: 3, Sigma: 2}, dist.Poisson{Mean: 4}, dist.Poisson{Mean: 4.2}} {
		for _, source := range []dist.Distribution{d, dist.Poisson{Mean: 4}} {
			s, want := of(draw(source, 3000, 1)...), 0.0
			for _, x := range s.values {
				want = max(want, math.Abs(s.CDF(x)-dist.CDF(d, x)), math.Abs(s.CDF(x-1e-12)-dist.CDF(d, x-1e-12)))
			}
			near(t, "distance", s.distance(d), want, 1e-9)
		}
	}
}

func TestGoodnessHasItsNominalSize(t *testing.T) {
	const trials = 600
	rejected := 0.0
	for seed := range uint64(trials) {
		o := observe(of(draw(dist.Normal{Sigma: 1}, 60, seed)...), nil, nil)
		if must(o.fitFamily(t.Context(), family("normal").Families[0], nil, o.rough())).goodness.P < 0.1 {
			rejected++
		}
	}
	near(t, "share rejected at 10%", rejected/trials, 0.1, 0.35) // three standard deviations
}

func TestRankingFindsTheSource(t *testing.T) {
	for _, text := range strings.Fields("landau:30,2 lognormal:0,0.8 normal:5,1 uniform:1,2 pareto:1,3 poisson:4 pascal:3,0.3") {
		fit := must(of(draw(must(dist.Parse(text)), 3000, 2)...).Fit(t.Context(), FitOptions{}))
		if !strings.HasPrefix(text, fit.Family) {
			t.Errorf("%s: %+v", text, fit.Ranking)
		}
		for _, r := range fit.Ranking {
			if strings.Contains(r.Failure, "converge") {
				t.Errorf("%s: %s", text, r.Failure)
			}
		}
	}
}

func TestRangeTruncates(t *testing.T) {
	options := family("exponential")
	options.Range = &hist.Range{Low: 10, High: math.Inf(1)}
	near(t, "unbinned", must(of(3, 11, 12, 13).Fit(t.Context(), options)).Parameters[0].Value, 0.5, 1e-5)
	halving := &hist.Histogram{Edges: []float64{5, 6, 7, 8}, Sums: []float64{40, 20, 10}}
	near(t, "binned", must(FitHistogram(t.Context(), halving, family("exponential"))).Parameters[0].Value, math.Ln2, 1e-5)
}

func TestFitRefusals(t *testing.T) {
	runaway := family("normal")
	runaway.Range = &hist.Range{Low: 2, High: math.Inf(1)}
	if fit, err := of(2, 3, 9).Fit(t.Context(), runaway); err == nil {
		t.Errorf("a mean that runs to minus infinity: %+v", fit)
	}
	for name, s := range map[string]*Sample{
		"normal": of(2, 2), "lognormal": of(-1, 2), "poisson": of(1.5, 2), "beta": of(0.5, 3), "binomial": of(0, 0, 9), "gamma": of(0, 1, 9),
		"cauchy": of(2, 2, 2), "landau": of(1),
	} {
		if fit, err := s.Fit(t.Context(), family(name)); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %+v, %v", name, fit, err)
		}
	}
}

func TestRegress(t *testing.T) {
	x, y := []float64{0, 1, 2, 3}, []float64{1, 3, 2, 6}
	line := Curve{[]string{"a", "b"}, []float64{0, 0}, func(i int, p, gradient []float64) float64 {
		gradient[0], gradient[1] = 1, x[i]+1e6
		return p[0] + p[1]*(x[i]+1e6)
	}}
	slope := must(Regress(t.Context(), line, y, RegressOptions{})).Parameters[1]
	near(t, "slope", slope.Value, 1.4, 1e-9)
	near(t, "its error from the scatter", slope.Error, math.Sqrt(4.2/2/5), 1e-9)
	known := must(Regress(t.Context(), line, y, RegressOptions{Errors: []float64{2, 2, 2, 2}}))
	near(t, "its error from the errors", known.Parameters[1].Error, 2/math.Sqrt(5), 1e-9)
	near(t, "p", known.Goodness.P, math.Exp(-4.2/4/2), 1e-8)

	decay := Curve{[]string{"a", "b"}, []float64{1, 1}, func(i int, p, gradient []float64) float64 {
		gradient[0] = math.Exp(-p[1] * x[i])
		gradient[1] = -x[i] * p[0] * gradient[0]
		return p[0] * gradient[0]
	}}
	near(t, "rate", must(Regress(t.Context(), decay, []float64{800, 400, 200, 100}, RegressOptions{})).Parameters[1].Value, math.Ln2, 1e-10)
}
