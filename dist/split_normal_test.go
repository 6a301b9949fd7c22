package dist_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/wilks-hep/wilks/dist"
)

func TestSplitNormalAgreesWithSumsOfItsDensity(t *testing.T) {
	const step, draws = 1e-4, 40_000
	d, rng := dist.SplitNormal{Mode: 1, Below: 0.5, Above: 2}, rand.New(rand.NewPCG(1, 1))
	m := d.Moments()
	var central [5]float64
	var below [2]float64
	places := [2]float64{0.5, 3}
	for x := -5 + step/2; x < 25; x += step {
		mass := step * dist.PDF(d, x)
		for k := range central {
			central[k] += mass * math.Pow((x-m.Mean)/math.Sqrt(m.Variance), float64(k))
		}
		for k, place := range places {
			if x < place {
				below[k] += mass
			}
		}
	}
	for k, want := range []float64{1, 0, 1, m.Skewness, m.ExcessKurtosis + 3} {
		if math.Abs(central[k]-want) > 1e-7 {
			t.Errorf("standardised moment %d is %v by sums, and %v by Moments", k, central[k], want)
		}
	}
	for k, place := range places {
		share := 0.0
		for range draws {
			if d.Rand(rng) < place {
				share += 1.0 / draws
			}
		}
		if math.Abs(dist.CDF(d, place)-below[k]) > 1e-7 || math.Abs(dist.Survival(d, place)+below[k]-1) > 1e-7 || math.Abs(share-below[k]) > 0.008 {
			t.Errorf("below %v: CDF %v, sums %v, draws %v", place, dist.CDF(d, place), below[k], share)
		}
	}
}
