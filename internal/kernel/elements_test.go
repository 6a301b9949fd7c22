package kernel

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var awkward = []float64{0, math.Copysign(0, -1), 1, -1, 2.5, math.Inf(1), math.Inf(-1), math.NaN(), 1e-310, -708.5, -707.9, 709.3, 711, math.MaxFloat64}

func withinUlps(got, want, ulps float64) bool {
	size := math.Abs(want)
	return got == want || math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) <= ulps*(math.Nextafter(size, math.Inf(1))-size)
}

// The standard library's own error takes up one of the two units that are allowed.
func TestExpAndLog(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	x := append([]float64(nil), awkward...)
	for range 5000 {
		x = append(x, 1400*r.Float64()-700, 2*r.Float64(), 1+1e-5*r.NormFloat64(), math.Exp(1400*r.Float64()-700))
	}
	onEveryPath(t, "accuracy", func(t *testing.T) {
		exps, logs := make([]float64, len(x)), make([]float64, len(x))
		Exp(exps, x)
		Log(logs, x)
		for i, v := range x {
			exp, log := math.Exp(v), math.Log(v)
			if v < lowestExponent {
				exp = 0
			}
			if v == 1e-310 && useAVX2 {
				log = -310 * math.Ln10 // the library does not scale a subnormal number on every processor
			}
			if !withinUlps(exps[i], exp, 2) || !withinUlps(logs[i], log, 2) {
				t.Fatalf("exp(%v) = %v, want %v; its logarithm is %v, want %v", v, exps[i], exp, logs[i], log)
			}
		}
	})
}

func TestElementsOnAwkwardNumbers(t *testing.T) {
	var a, b []float64
	for _, u := range awkward {
		for _, v := range awkward {
			a, b = append(a, u), append(b, v)
		}
	}
	onEveryPath(t, "pairs", func(t *testing.T) {
		got := make([]float64, len(a))
		check := func(name string, want func(u, v float64) float64) {
			for i := range got {
				if !withinUlps(got[i], want(a[i], b[i]), 1) {
					t.Errorf("%s(%v, %v) = %v", name, a[i], b[i], got[i])
				}
			}
		}
		Product(got, a, b)
		check("Product", Times)
		Less(got, a, b)
		check("Less", func(u, v float64) float64 { return truth(u < v) })
		AtMost(got, a, b)
		check("AtMost", func(u, v float64) float64 { return truth(u <= v) })
		Select(got, a, b, a)
		check("Select", func(u, v float64) float64 { return Times(truth(u != 0), v) })
		Ceiling(got, a, b)
		check("Ceiling", func(u, v float64) float64 {
			return slices.MaxFunc([]float64{u, v, -math.MaxFloat64}, cmp.Compare) // to which a NaN is the least
		})
		for _, scale := range []float64{0, 0.5, math.Inf(1), math.NaN()} {
			ScaleAdd(got, a, b, scale)
			check("ScaleAdd", func(u, v float64) float64 { return Times(scale, u) + v })
			Affine(got, a, scale, 3)
			check("Affine", func(u, _ float64) float64 { return Times(scale, u) + 3 })
		}
	})
}

func BenchmarkExpAndLog(b *testing.B) {
	x, dst := make([]float64, 512), make([]float64, 512)
	Fill(x, 1.7)
	for name, f := range map[string]func(dst, a []float64){"exp": Exp, "log": Log} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f(dst, x)
			}
		})
	}
}
