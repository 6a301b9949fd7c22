package toys

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/mc"
)

func logNormalTail(z float64) float64 { return math.Log(math.Erfc(z/math.Sqrt2) / 2) }

const separation = 3

// gaussianBin returns the fit to one bin of 1e8 events, whose data have a share of a signal of that separation.
func gaussianBin(t *testing.T, share float64) *profile.Fit {
	t.Helper()
	const sigma = 1e4
	l, err := new(likelihood.Compiler).Compile(synthetic.Counting{Bins: 1, Signal: separation * sigma, Background: sigma * sigma}.Model(share))
	check(t, err)
	fit := profile.NewFitter(t.Context(), l).NewFit(l.Observed)
	check(t, fit.Search(nil))
	return fit
}

// The statistic of one bin with 1e8 events is a function of S alone, so smoothing must add no noise and no width of its own.
func TestFewSmoothedToysGiveTheGaussianTails(t *testing.T) {
	fit := gaussianBin(t, 0.3)
	none, signal := []float64{0}, []float64{1}
	for _, statistic := range []Statistic{Upper, Ratio, TwoSided} {
		e, err := New(Plan{Observed: fit, Smooth: true, Design: Design{
			Statistic: statistic, Tested: [][]float64{signal}, Alternative: none, Base: none, Guides: [][]float64{signal},
			Sources: []Source{{signal, signal, -1.6}, {signal, signal, -1}, {signal, signal, -0.3}, {signal, signal, 0.6}},
		}}, Runner{})
		check(t, err)
		check(t, e.Grow(t.Context(), 600))
		bandSigmas := []float64{-2, -1, 0, 1}
		got, want := e.At(1).Rank().Figures(bandSigmas, true), logNormalTail(separation*(1-fit.Best.At))
		if statistic == TwoSided {
			want, got.Band = want+math.Ln2, nil
		}
		if math.Abs(got.P.Log-want) > 0.005 || got.P.Error > 0.005 {
			t.Errorf("statistic %d: ln p is %v, want %v", statistic, got.P, want)
		}
		if size, power := e.At(1).Rank().Power(0.05, false); statistic != TwoSided &&
			(math.Abs(size.Log-math.Log(0.05)) > 1e-5 || math.Abs(power.Log-logNormalTail(1.6448536-separation)) > 0.002) {
			t.Errorf("statistic %d: the logarithms of size and power are %v and %v", statistic, size, power)
		}
		if statistic == Upper {
			edges := floats.Span(make([]float64, 41), 0.5, 8.5)
			// The density is flat within a bin of the pull, so it may be off by its change over half of one.
			masses, _ := e.At(1).Rank().Histogram(edges)
			for k, mass := range masses {
				if want := (math.Erfc(math.Sqrt(edges[k]/2)) - math.Erfc(math.Sqrt(edges[k+1]/2))) / 2; math.Abs(mass/want-1) > 0.04*math.Sqrt(edges[k+1]) {
					t.Errorf("the bin from q = %v has the probability %v, want %v", edges[k], mass, want)
				}
			}
		}
		for k, cls := range got.Band {
			if want := logNormalTail(separation-bandSigmas[k]) - logNormalTail(-bandSigmas[k]); math.Abs(cls.Log-want) > 0.02 {
				t.Errorf("statistic %d: ln CLs at %v sigma is %v, want %v", statistic, bandSigmas[k], cls, want)
			}
		}
	}
}

// A pull that is uniform from 1 to 0 gets residuals of 0, 0 and 2, with weights of 1, 2 and 1. Each is in a group of its own.
func TestAReplicaOfThePullsOmitsItsGroup(t *testing.T) {
	p := newPullHistogram(0.25)
	p.setResiduals([]toy{{entry: entry{group: 0}}, {entry: entry{group: 1}}, {entry: entry{group: 2}}}, []float64{1, 2, 1}, []float64{0, 0, 2})
	p.spread(tested, 1, 0, func(share float64) float64 { return share })
	var above replicas
	for ends, masses := range p.bins([]float64{0.6}) {
		for omitted, mass := range masses[tested] {
			if ends[0] >= 0.6 {
				above[omitted] += mass
			}
		}
	}
	for omitted, want := range map[int]float64{0: (2*0.4 + 1) / 3, 1: (0.4 + 1) / 2, 2: 0.4, 3: (3*0.4 + 1) / 4, groups: (3*0.4 + 1) / 4} {
		if math.Abs(above[omitted]-want) > 1e-12 {
			t.Errorf("without group %d the tail is %v, want %v", omitted, above[omitted], want)
		}
	}
}

// Whatever the residuals and the range, every replica keeps the whole probability.
func TestThePullsKeepTheirProbability(t *testing.T) {
	for seed := range uint64(100) {
		rng := mc.Stream(seed)
		wild := func() float64 { return rng.NormFloat64() * math.Pow(10, float64(rng.IntN(23)-20)) }
		p, n := newPullHistogram(0.08), 1+rng.IntN(30)
		toys, weights, residuals := make([]toy, n), make([]float64, n), make([]float64, n)
		for range 3 {
			for i := range toys {
				toys[i].group, weights[i], residuals[i] = rng.Int32N(groups), rng.ExpFloat64(), wild()
			}
			p.setResiduals(toys, weights, residuals)
			p.spread(alternative, wild(), wild(), func(share float64) float64 { return min(max(share, 0), 1) / 3 })
		}
		var totals replicas
		for _, masses := range p.bins([]float64{wild(), 0}) {
			floats.Add(totals[:], masses[alternative][:])
		}
		if low, high := floats.Min(totals[:]), floats.Max(totals[:]); math.Abs(low-1)+math.Abs(high-1) > 1e-9 {
			t.Errorf("seed %d: the replicas hold from %v to %v", seed, low, high)
		}
	}
}

// The simple ratio is S itself, so whole strata can make up its tail. No toy that is left out then changes it.
func TestATailThatEndsBetweenStrataHasAnError(t *testing.T) {
	fit := gaussianBin(t, 0)
	none, signal := []float64{0}, []float64{1}
	for seed := range uint64(40) {
		e, err := New(Plan{Observed: fit, Design: Design{
			Statistic: Ratio, Tested: [][]float64{signal}, Alternative: none, Base: none, Guides: [][]float64{signal},
			Sources: []Source{{signal, signal, -1}, {signal, signal, 0}}, Seed: seed,
		}}, Runner{})
		check(t, err)
		check(t, e.Grow(t.Context(), 400))
		if got := e.At(1).Rank().Figures(nil, true).P; math.Abs(got.Log-logNormalTail(separation)) > 6*got.Error {
			t.Errorf("seed %d: ln p is %v, want %v", seed, got, logNormalTail(separation))
		}
	}
}
