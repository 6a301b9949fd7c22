package sample

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
)

// weightedDecays returns lifetimes of rate 2, drawn at rate 1 and weighted. One in ten has a negative weight.
func weightedDecays(n int, seed uint64) (values, weights []float64) {
	values = draw(dist.Exponential(1), n, seed)
	for i, x := range values {
		if weights = append(weights, math.Exp(-x)); i%10 == 0 {
			weights[i] *= -1
		}
	}
	return values, weights
}

func TestWeightedFitMatchesClosedForm(t *testing.T) {
	values, weights := weightedDecays(50000, 1)
	mean, variance := stat.Mean(values, weights), 0.0
	for i, x := range values {
		variance += math.Pow(weights[i]*(x-mean)/floats.Sum(weights), 2)
	}
	s := must(New(values, Weights{Values: weights}))
	rate := must(s.Fit(t.Context(), family("exponential"))).Parameters[0]
	near(t, "rate", rate.Value, 1/mean, 1e-7)
	near(t, "its error", rate.Error, math.Sqrt(variance)/mean/mean, 1e-4)
	near(t, "its interval", (rate.Interval[1]-rate.Interval[0])/2, rate.Error, 1e-3)
	near(t, "error of a mean", must(s.Fit(t.Context(), family("normal"))).Parameters[0].Error, math.Sqrt(variance), 1e-4)
}

func TestWeightedFitsCover(t *testing.T) {
	const trials = 200
	for _, binned := range []bool{false, true} {
		var pulls, excess, variance float64
		for seed := range uint64(trials) {
			values, weights := weightedDecays(2000, seed)
			s := must(New(values, Weights{Values: weights}))
			var fit *Fit
			if binned {
				fit = must(FitHistogram(t.Context(), s.Histogram(hist.Uniform(20, 0, 4)), family("exponential")))
			} else {
				fit = must(s.Fit(t.Context(), family("exponential")))
			}
			rate, g := fit.Parameters[0], fit.Goodness
			pull := (rate.Value - 2) / rate.Error
			pulls += pull * pull / trials
			excess, variance = excess+g.ChiSquare-float64(g.DOF), variance+2*float64(g.DOF)
		}
		near(t, "variance of the pulls", pulls, 1, 3*math.Sqrt(2.0/trials))
		if !(math.Abs(excess) < 3*math.Sqrt(variance)) {
			t.Errorf("binned %v: chi2 exceeds its degrees of freedom by %v on average", binned, excess/trials)
		}
	}
}

func TestErrorsSurviveALargeOffset(t *testing.T) {
	for _, n := range []int{10, 100000} {
		p := must(of(draw(dist.Normal{Mean: 9192631770, Sigma: 0.1}, n, 1)...).Fit(t.Context(), family("normal"))).Parameters
		near(t, "error of the mean", p[0].Error, p[1].Value/math.Sqrt(float64(n)), 0.01)
	}
}

// The likelihood of three values falls to 5% when the 100 whole numbers become 100 / 0.05^(1/3) = 271.4.
func TestIntervalOfADiscreteEnd(t *testing.T) {
	options := family("discrete-uniform")
	options.CL = 0.95
	p := must(of(1, 40, 100).Fit(t.Context(), options)).Parameters
	if p[0].Interval != [2]float64{-170, 1} || p[1].Interval != [2]float64{100, 271} {
		t.Errorf("%+v", p)
	}
}

func TestBinsHoldWholeStepsOfRoundedValues(t *testing.T) {
	var values []float64
	for i := range 61 * 50 {
		values = append(values, float64(i%61)/10)
	}
	s := of(values...)
	for _, bins := range []int{0, 25, 200} {
		counts := s.Histogram(s.Edges(bins)).Sums
		if full := counts[:len(counts)-1]; slices.Min(full) != slices.Max(full) {
			t.Errorf("equally frequent values give the counts %v", counts)
		}
	}
}

// The errors of a family with a location cannot depend on where the values lie.
func TestErrorsIgnoreAnOffset(t *testing.T) {
	values := draw(dist.Student{DOF: 12}, 2000, 3)
	for _, bins := range []int{0, 30} {
		options := family("scaled-student")
		options.Bins = bins
		want := must(must(New(slices.Clone(values), Weights{})).Fit(t.Context(), options))
		for _, offset := range []float64{1e7, -1e10} {
			moved := slices.Clone(values)
			floats.AddConst(offset, moved)
			for i, p := range must(must(New(moved, Weights{})).Fit(t.Context(), options)).Parameters {
				near(t, "the error of "+p.Name, p.Error, want.Parameters[i].Error, 1e-4)
			}
		}
	}
}
