package integrate

import (
	"math"
	"testing"
)

func TestClosedForms(t *testing.T) {
	inf := math.Inf(1)
	for name, c := range map[string]struct {
		f      func(float64) float64
		points []float64
		want   float64
	}{
		"gaussian":    {func(x float64) float64 { return math.Exp(-x * x) }, []float64{-inf, -1, 1, inf}, math.SqrtPi},
		"heavy tails": {func(x float64) float64 { return 1 / (1 + x*x) }, []float64{-inf, 0, 1, inf}, math.Pi},
		"singularity": {func(x float64) float64 { return 1 / math.Sqrt(x) }, []float64{0, 1}, 2},
		"kink":        {func(x float64) float64 { return math.Abs(x - 0.3) }, []float64{0, 1}, 0.29},
	} {
		if got := Over(c.f, c.points...); !(math.Abs(got/c.want-1) < 1e-11) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestDivergenceIsNaN(t *testing.T) {
	reciprocal := func(x float64) float64 { return 1 / x }
	for _, points := range [][]float64{{0, 1}, {1, 2, math.Inf(1)}} {
		if got := Over(reciprocal, points...); !math.IsNaN(got) {
			t.Errorf("over %v: got %v", points, got)
		}
	}
}
