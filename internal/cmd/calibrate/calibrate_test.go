package main

import (
	"math"
	"slices"
	"testing"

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

func TestUnbinnedCoverage(t *testing.T) {
	const experiments = 12
	limits, intervals, err := coverage(t.Context(), sparseBumps()[1].Model(1, mc.Stream(0)), experiments)
	for level, got := range map[float64]float64{0.95: limits, 0.9: intervals} {
		if err != nil || got < level-2*math.Sqrt(level*(1-level)/experiments) {
			t.Errorf("coverage %v at the level %v: %v", got, level, err)
		}
	}
}

// Each experiment takes a third of a second, so this catches only a gross fault.
func TestEnvelopeCoverage(t *testing.T) {
	const functions, each = 3, 5
	var covered [2]float64
	for truth := range functions {
		m, err := envelope(truth)
		if err != nil {
			t.Fatal(err)
		}
		limits, intervals, err := coverage(t.Context(), m, each)
		if err != nil {
			t.Fatal(err)
		}
		covered[0], covered[1] = covered[0]+limits/functions, covered[1]+intervals/functions
	}
	for k, level := range [2]float64{0.95, 0.9} {
		if covered[k] < level-2*math.Sqrt(level*(1-level)/(functions*each)) {
			t.Errorf("coverage %v at the level %v", covered[k], level)
		}
	}
}

// The rungs are one that is summed, one with a few events, one that is smoothed, and one that the formulae describe.
func TestEveryDefaultFigureIsNearConvergedToys(t *testing.T) {
	rungs := ladder()
	subjects := slices.Concat([]subject{rungs[2], rungs[9], rungs[20], rungs[15]}, random(0, 2))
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
