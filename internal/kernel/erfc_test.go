package kernel

import (
	"math"
	"testing"
)

func TestErfc(t *testing.T) {
	a := []float64{0, math.Inf(1), math.Inf(-1), 40, -40}
	for x := -7.0; x < erfcEnd; x += 0.00371 {
		a = append(a, x)
	}
	got := make([]float64, len(a))
	Erfc(got, a)
	for i, x := range a {
		if want := math.Erfc(x); !(math.Abs(got[i]-want) <= (2e-15+2e-16*min(x*x, 700))*want) {
			t.Fatalf("erfc(%v) is %v, want %v", x, got[i], want)
		}
	}
	if Erfc(got[:1], []float64{math.NaN()}); !math.IsNaN(got[0]) {
		t.Errorf("NaN gave %v", got[0])
	}
}
