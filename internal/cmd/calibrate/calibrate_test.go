package main

import (
	"math"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/synthetic"
)

func TestCoverage(t *testing.T) {
	for _, c := range []struct {
		synthetic.Counting
		experiments int
		allowance   float64 // for profiling
	}{
		{lowCountModels()[0], 4000, 0},
		{lowCountModels()[4], 4000, 0},
		{lowCountModels()[8], 1000, 0.01},
		{lowCountModels()[13], 30, 0.01},
	} {
		limits, intervals, err := coverage(t.Context(), c.Counting, c.experiments)
		if err != nil {
			t.Fatal(err)
		}
		for level, got := range map[float64]float64{0.95: limits, 0.9: intervals} {
			if got < level-c.allowance-2*math.Sqrt(level*(1-level)/float64(c.experiments)) {
				t.Errorf("%+v: coverage %v at the level %v", c.Counting, got, level)
			}
		}
	}
}

// This rung is about the lowest that auto leaves to the asymptotic formulae.
func TestAsymptoticRung(t *testing.T) {
	limit, cls, z, err := climb(t.Context(), synthetic.Counting{Bins: 1, Signal: 1, Background: 100})
	if err != nil {
		t.Fatal(err)
	}
	if limit.method != infer.Asymptotic || math.Abs(limit.auto/limit.converged-1) > 0.05 ||
		math.Abs(cls.auto/cls.converged-1) > 0.2 || math.Abs(z.auto-z.converged) > 0.1 {
		t.Errorf("limit %+v, CLs %+v, Z %+v", limit, cls, z)
	}
}
