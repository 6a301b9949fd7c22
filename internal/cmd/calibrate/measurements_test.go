package main

import (
	"math"
	"testing"

	"github.com/wilks-hep/wilks/infer"
)

func TestIntervalsCoverWithTwoMinima(t *testing.T) {
	const experiments, sigmas = 40, 2.5
	shares, err := couplings[2].covered(t.Context(), 1, 4000, infer.Auto, experiments)
	if err != nil {
		t.Fatal(err)
	}
	for k, level := range levels {
		if math.Abs(shares[k]-level) > sigmas*math.Sqrt(level*(1-level)/experiments) {
			t.Errorf("the %g interval covers in %g of the experiments", level, shares[k])
		}
	}
}
