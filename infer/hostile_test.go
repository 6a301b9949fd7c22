package infer

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/mc"
)

var stress = flag.Int("stress", 60, "the number of hostile models to test")

// A hostile model may get an error, but never a panic or a figure that cannot be.
func TestHostileModels(t *testing.T) {
	failed := 0
	for seed := range uint64(*stress) {
		m := synthetic.Hostile(mc.Stream(seed, 2))
		test, err := Test(t.Context(), m, asymptotically)
		var limit *LimitResult
		if err == nil {
			limit, err = Limit(t.Context(), m, asymptotically)
		}
		if err != nil {
			failed++
			t.Logf("seed %d: %v", seed, err)
			continue
		}
		for _, p := range append(test.ExpectedCLs[:], test.CLs, test.CLsb, test.CLb) {
			if !(p >= 0 && p <= 1) {
				t.Errorf("seed %d: a probability of %v", seed, p)
			}
		}
		if band := slices.DeleteFunc(limit.ExpectedLimit[:], math.IsNaN); !slices.IsSorted(band) || limit.Limit <= 0 {
			t.Errorf("seed %d: the limit %v, with the band %v", seed, limit.Limit, band)
		}
	}
	if t.Logf("%d of %d models got an error", failed, *stress); failed > *stress/20 {
		t.Fail()
	}
}
