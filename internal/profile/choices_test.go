package profile

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/synthetic"
)

const seeds = 10

// eachCombination returns a searched Fit for every combination of choices.
func eachCombination(t *testing.T, like *Fit) []*Fit {
	t.Helper()
	fits := []*Fit{like.On(like.Fitter)}
	for _, e := range like.Objective.Envelopes {
		var more []*Fit
		for _, fit := range fits {
			for value := range e.Parts {
				more = append(more, fit.On(fit.Fitter))
				more[len(more)-1].Hold(e.Index, float64(value))
			}
		}
		fits = more
	}
	for _, fit := range fits {
		fit.points = nil
		if err := fit.Minimize(fit.Objective.Nominal()); err != nil {
			t.Fatal(err)
		}
	}
	return fits
}

// lowestAt returns the least of their profiles, and -ln of the sum of their likelihoods.
func lowestAt(t *testing.T, fits []*Fit, at float64) (lowest, summed float64) {
	t.Helper()
	lowest = math.Inf(1)
	for _, fit := range fits {
		p, err := fit.At(at)
		if err != nil {
			t.Fatal(err)
		}
		lowest, summed = min(lowest, p.Value), summed+math.Exp(fits[0].Best.Value-p.Value)
	}
	return lowest, fits[0].Best.Value - math.Log(summed)
}

func categories(t *testing.T, c synthetic.Categories, seed uint64) *Fit {
	t.Helper()
	fit := fitterOf(t, c.Model(0.5, rand.New(rand.NewPCG(seed, 1))))
	fit.Lower[0] = math.Inf(-1)
	return fit
}

func TestEnvelopeIsTheLowestOfAllCombinations(t *testing.T) {
	for seed := range uint64(seeds) {
		fit := categories(t, synthetic.Categories{Channels: 3, Bins: 20, Functions: 3, Signal: 20, Background: 600}, seed)
		all, best := eachCombination(t, fit), math.Inf(1)
		for _, one := range all {
			best = min(best, one.Best.Value)
		}
		toy := fit.On(NewFitter(t.Context(), fit.Objective.Likelihood))
		toy.Options = minimize.Options{Tolerance: 1e-6, Quick: true}
		if fit.Search(nil) != nil || toy.Minimize(toy.Objective.Nominal()) != nil {
			t.Fatalf("seed %d: no fit", seed)
		}
		if math.Abs(fit.Best.Value-best) > 1e-6 || math.Abs(toy.Best.Value-best) > 1e-4 {
			t.Errorf("seed %d: the search ends at %v and a toy's fit at %v; the lowest is %v", seed, fit.Best.Value, toy.Best.Value, best)
		}
		index := fit.Objective.Envelopes[1].Index
		for value, height := range fit.Heights(index) {
			want := math.Inf(1)
			for _, one := range all {
				if one.Lower[index] == float64(value) {
					want = min(want, 2*(one.Best.Value-best))
				}
			}
			if math.Abs(height-want) > 1e-3 {
				t.Errorf("seed %d: choice %d lies at %v, not %v", seed, value, height, want)
			}
		}
		for _, at := range []float64{-0.5, 0, 1, 2} {
			want, wantSum := lowestAt(t, all, at)
			p, _ := fit.At(at)
			q, _ := toy.At(at)
			sum, _ := fit.Summed(at)
			if math.Abs(p.Value-want) > 1e-6 || math.Abs(q.Value-want) > 1e-4 || math.Abs(sum.Value-wantSum) > 1e-3 {
				t.Errorf("seed %d at %v: %v, for a toy %v, summed %v; want %v and %v", seed, at, p.Value, q.Value, sum.Value, want, wantSum)
			}
		}
	}
}

func TestEnvelopeKeepsItsKinksAndValleys(t *testing.T) {
	kinks, split := 0, 0
	for seed := range uint64(seeds) {
		fit := categories(t, synthetic.Categories{Channels: 1, Bins: 20, Functions: 4, Signal: 60, Background: 3000}, seed)
		all := eachCombination(t, fit)
		if err := fit.Search(nil); err != nil {
			t.Fatal(err)
		}
		height := func(at float64) float64 {
			lowest, _ := lowestAt(t, all, at)
			return 2 * (lowest - fit.Best.Value)
		}
		curve := fit.Along(0)
		for _, at := range []float64{-1, -0.25, 0.5, 1.25, 2} {
			_, _ = curve.At(at)
		}
		tangents := curve.Kinked()
		kinks += len(tangents) - len(curve.Tangents())
		for at := -1.0; at < 2; at += 0.07 {
			if got, want := Spline(tangents, at), height(at); math.Abs(got-want) > 0.02+0.002*want {
				t.Errorf("seed %d: the curve at %v is %v, not %v", seed, at, got, want)
			}
		}
		// Just above the second lowest minimum, its valley is at its narrowest.
		level := 2*(fit.Alternatives()[0].Value-fit.Best.Value) + 0.01
		regions, err := fit.Along(0).Regions(level)
		if err != nil {
			t.Fatal(err)
		}
		split += len(regions) - 1
		for at := -1.0; at < 2; at += 0.01 {
			inside := slices.ContainsFunc(regions, func(ends [2]float64) bool { return at > ends[0] && at < ends[1] })
			if h := height(at); inside != (h < level) && math.Abs(h-level) > 1e-3 {
				t.Errorf("seed %d: %v has the height %v, and the regions below %v are %v", seed, at, h, level, regions)
			}
		}
	}
	if kinks == 0 || split == 0 {
		t.Errorf("the models had %d kinks and %d second valleys; the test needs both", kinks, split)
	}
}

func TestAFunctionStaysWhileItsOwnParameterIsProfiled(t *testing.T) {
	fit := categories(t, synthetic.Categories{Channels: 1, Bins: 20, Functions: 3, Signal: 20, Background: 600}, 1)
	if err := fit.Search(nil); err != nil {
		t.Fatal(err)
	}
	e := fit.Objective.Envelopes[0]
	own, held := e.Parts[int(fit.Best.X[e.Index])][0], fit.On(fit.Fitter)
	held.Hold(e.Index, fit.Best.X[e.Index])
	got, _ := fit.Along(own).Interval(3)
	if want, _ := held.Along(own).Interval(3); !(math.Abs(got[0]/want[0]-1)+math.Abs(got[1]/want[1]-1) < 1e-5) {
		t.Errorf("its interval is %v, and %v with the index held", got, want)
	}
}
