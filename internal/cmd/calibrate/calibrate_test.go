package main

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/mc"
)

func TestCoverage(t *testing.T) {
	for _, c := range []struct {
		row, experiments int
		allowance        float64 // for profiling
	}{{0, 4000, 0}, {4, 4000, 0}, {8, 1000, 0.01}, {13, 60, 0.01}} {
		limits, intervals, err := coverage(t.Context(), lowCountModels()[c.row].Model(1), c.experiments)
		if err != nil {
			t.Fatal(err)
		}
		for level, got := range map[float64]float64{0.95: limits, 0.9: intervals} {
			if got < level-c.allowance-2*math.Sqrt(level*(1-level)/float64(c.experiments)) {
				t.Errorf("row %d: coverage %v at the level %v", c.row, got, level)
			}
		}
	}
}

func TestUnbinnedLimitsCover(t *testing.T) {
	const experiments, level = 30, 0.95
	truth, err := infer.Compile(sparseBumps()[1].Model(1, mc.Stream(0)))
	if err != nil {
		t.Fatal(err)
	}
	x, _ := truth.Values(nil)
	missed := 0.0
	for i := range uint64(experiments) {
		data, _ := truth.Toy(x, 3, i)
		c, err := truth.WithData(data)
		if err != nil {
			t.Fatal(err)
		}
		holds, err := limitCovers(t.Context(), c, infer.Options{Seed: 1 + i})
		if err != nil {
			t.Fatal(err)
		}
		if !holds {
			missed++
		}
	}
	if missed > experiments*(1-level)+2*math.Sqrt(experiments*level*(1-level)) {
		t.Errorf("%v of %d limits miss the true signal", missed, experiments)
	}
}

// The rungs are one that is summed, one with a few events, one that is smoothed, and one that the formulae describe.
// The model of seed 1050 expects over 10 sigma, where the formulae are off by 0.14. That of 3168 needs many toys for its Z.
func TestEveryDefaultFigureIsNearConvergedToys(t *testing.T) {
	rungs := ladder()
	subjects := slices.Concat([]subject{rungs[2], rungs[9], rungs[20], rungs[15]}, random(0, 2), random(1050, 1), random(3168, 1))
	records, err := compare(t.Context(), subjects, converged(t.Context(), 2000))
	if err != nil {
		t.Fatal(err)
	}
	for i, r := range records {
		if r.beyond > 0 || r.count != len(subjects) {
			t.Errorf("%s: %+v", kinds[i].name, r)
		}
	}
}

// A deep deficit pulls the signal's uncertainty so far that the stand-in is poor, and smoothing would put the band 12% too high.
func TestTheBandAfterADeepDeficitIsNearConvergedToys(t *testing.T) {
	m := synthetic.Counting{Bins: 1, Signal: 40, Background: 1089, BackgroundNorm: 0.003, SignalNorm: 0.5}.Model(0)
	m.Channels[0].Data[0] = 822
	got, err := infer.Limit(t.Context(), m, infer.Options{})
	want, otherErr := infer.Limit(t.Context(), m, infer.Options{Method: infer.Toys, Toys: 4000, Seed: 2})
	if err = errors.Join(err, otherErr); err != nil {
		t.Fatal(err)
	}
	for i, limit := range got.ExpectedLimit {
		if !(math.Abs(limit/want.ExpectedLimit[i]-1) < kinds[i].tolerance) {
			t.Errorf("%s is %v, want %v", kinds[i].name, limit, want.ExpectedLimit[i])
		}
	}
}
