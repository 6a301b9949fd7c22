package toys

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/synthetic"
)

// For one bin S = n ln(1 + s/b) - s, so halfway between two counts its distribution is a Poisson sum.
func TestTheStandInOfOneBinIsPoisson(t *testing.T) {
	for _, c := range []synthetic.Counting{{Bins: 1, Signal: 4, Background: 2}, {Bins: 1, Signal: 45, Background: 9}} {
		l, err := new(likelihood.Compiler).Compile(c.Model(0))
		check(t, err)
		objective := profile.NewFitter(t.Context(), l).Objective
		null := objective.Distribution([]float64{0})
		signal := objective.Distribution([]float64{1}).Contrast(null)
		law := newStandInLaw(signal, [2]likelihood.Contrast{signal, null.Contrast(null)})
		for n := math.Floor(c.Background / 2); n < c.Background+c.Signal; n++ {
			got := law.below((n+0.5)*math.Log1p(c.Signal/c.Background) - c.Signal)
			for h, mean := range [2]float64{c.Signal + c.Background, c.Background} {
				// The jitter, which is part of the law, carries a few per cent of a count's probability past the midpoint.
				poisson := distuv.Poisson{Lambda: mean}
				if want := poisson.CDF(n); math.Abs(got[h]-want) > 0.1*max(poisson.Prob(n), poisson.Prob(n+1))+1e-9*want {
					t.Errorf("P(N <= %v) for the mean %v is %v, want %v", n, mean, got[h], want)
				}
			}
		}
	}
}
