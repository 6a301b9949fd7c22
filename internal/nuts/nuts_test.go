package nuts

import (
	"math"
	"math/rand/v2"
	"testing"
)

type identity struct{}

func (identity) Solve(dst, v []float64) { copy(dst, v) }

func (identity) Draw(dst []float64, rng *rand.Rand) {
	for i := range dst {
		dst[i] = rng.NormFloat64()
	}
}

// In Neal's funnel the width of x[1] is exp(x[0]), so steps must divide. x[0] is half normal: it ends at a bound.
func TestFunnelWithABound(t *testing.T) {
	funnel := func(x, gradient []float64) float64 {
		precision := math.Exp(-2 * x[0])
		gradient[0], gradient[1] = x[0]+1-x[1]*x[1]*precision, x[1]*precision
		return x[0]*x[0]/2 + x[0] + x[1]*x[1]*precision/2
	}
	draws, halved := make(Series, 4), 0.0
	for c := range draws {
		chain := New(funnel, []float64{math.Inf(-1), math.Inf(-1)}, []float64{0, math.Inf(1)}, []float64{-1, 0}, rand.New(rand.NewPCG(1, uint64(c))))
		chain.SetMetric(identity{})
		chain.Step = 0.5
		for range 20000 {
			halved += chain.Next().Halved
			x, _ := chain.At()
			draws[c] = append(draws[c], x[0])
		}
	}
	if mean, mcError := draws.Mean(); math.Abs(mean+math.Sqrt(2/math.Pi)) > 4*mcError || mcError > 0.015 || halved == 0 {
		t.Errorf("the mean is %v ± %v, with %v steps halved", mean, mcError, halved)
	}
	if tail, mcError := draws.Quantile(draws.Sorted(), 0.05); math.Abs(tail+1.959964) > 4*mcError {
		t.Errorf("the 5%% quantile is %v ± %v", tail, mcError)
	}
}

func autoregressive(correlation float64) Series {
	rng, s := rand.New(rand.NewPCG(2, 3)), make(Series, 4)
	for c := range s {
		x := 0.0
		for range 20000 {
			x = correlation*x + rng.NormFloat64()
			s[c] = append(s[c], x)
		}
	}
	return s
}

func TestEffectiveSize(t *testing.T) {
	for _, correlation := range []float64{-0.3, 0, 0.8} {
		rHat, size := autoregressive(correlation).Bulk()
		if want := 80000 * (1 - correlation) / (1 + correlation); math.Abs(size/want-1) > 0.1 || rHat > 1.005 {
			t.Errorf("correlation %v: R-hat %v and size %v, want %v", correlation, rHat, size, want)
		}
	}
}

func TestRHatSeesAChainApart(t *testing.T) {
	for name, change := range map[string]func(float64) float64{
		"shifted": func(x float64) float64 { return x + 1 },
		"wider":   func(x float64) float64 { return 3 * x },
		"stuck":   func(float64) float64 { return 0 },
	} {
		s := autoregressive(0)
		s[0] = s[:1].Map(change)[0]
		if rHat, _ := s.Bulk(); rHat < 1.05 {
			t.Errorf("%s: R-hat is %v", name, rHat)
		}
	}
}
