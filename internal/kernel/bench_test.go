package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"
)

// measure reports the rate of a job's quickest run, which other processes disturb least. prepare may be nil.
func measure(b *testing.B, flops float64, prepare, job func()) {
	best := time.Duration(math.MaxInt64)
	for b.Loop() {
		if prepare != nil {
			prepare()
		}
		start := time.Now()
		job()
		best = min(best, time.Since(start))
	}
	b.ReportMetric(float64(best), "ns/op")
	b.ReportMetric(flops/float64(best), "GFLOP/s")
}

// benchmarkFactor measures Factor and the inverses. They count only the operations that the envelope needs.
func benchmarkFactor(b *testing.B, first []int) {
	matrix, rng := NewSkyline(first), rand.New(rand.NewPCG(1, 2))
	matrix.Threads = runtime.GOMAXPROCS(0)
	heights, flops := make([]float64, matrix.N), 0.0
	for i := range matrix.N {
		copy(matrix.Row(i), random(rng, i+1-first[i]))
		matrix.Add(i, i, float64(matrix.N))
		for j := first[i]; j <= i; j++ {
			flops += 2*heights[j] + 1
			heights[j]++
		}
	}
	c := matrix.Clone()
	reset := func() { copy(c.Values, matrix.Values) }
	b.Run("Factor", func(b *testing.B) { measure(b, flops, reset, func() { c.Factor(0) }) })
	reset()
	c.Factor(0)
	copy(matrix.Values, c.Values)
	b.Run("Solve", func(b *testing.B) {
		measure(b, 4*float64(len(c.Values)), func() { clear(heights) }, func() { c.Solve(heights) })
	})
	b.Run("InverseDiagonal", func(b *testing.B) { measure(b, flops, nil, func() { c.InverseDiagonal(heights) }) })
	b.Run("Invert", func(b *testing.B) { measure(b, 2*flops, reset, c.Invert) })
}

// BenchmarkDense uses as many threads as -cpu says. Compare it with BenchmarkPeak.
func BenchmarkDense(b *testing.B) {
	for _, n := range []int{4, 16, 48, 200, 1000, 3000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			rng, stride := rand.New(rand.NewPCG(1, 2)), Padded(n)
			c, a, w := NewCholesky(n), random(rng, stride*stride), random(rng, n)
			c.Threads = runtime.GOMAXPROCS(0)
			flops := float64(n * n * (n + 1))
			b.Run("AddGram", func(b *testing.B) { measure(b, flops, nil, func() { c.AddGram(nil, a, w, stride) }) })
			b.Run("AddRowGram", func(b *testing.B) { measure(b, flops, nil, func() { c.AddRowGram(nil, a, w, stride) }) })
			benchmarkFactor(b, make([]int, n))
		})
	}
}

// BenchmarkArrow has 50,000 rows in blocks of 10, and then some full ones.
func BenchmarkArrow(b *testing.B) {
	const short, block = 50_000, 10
	for _, full := range []int{100, 1000} {
		b.Run(fmt.Sprint(full), func(b *testing.B) {
			first := make([]int, short+full)
			for i := range short {
				first[i] = i - i%block
			}
			benchmarkFactor(b, first)
		})
	}
}
