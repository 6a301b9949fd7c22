package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// envelopes returns the first columns of n rows in several patterns.
func envelopes(rng *rand.Rand, n int) map[string][]int {
	band, arrow, ragged := make([]int, n), make([]int, n), make([]int, n)
	for i := range n {
		band[i] = max(i-n/5, 0)
		if i < n-n/4 {
			arrow[i] = i - i%11
		}
		ragged[i] = i - rng.IntN(1+i)*rng.IntN(2)*rng.IntN(2)
	}
	return map[string][]int{"dense": make([]int, n), "band": band, "arrow": arrow, "ragged": ragged}
}

// forEnvelopes runs a test on a random positive matrix of each pattern and of awkward sizes.
func forEnvelopes(t *testing.T, test func(t *testing.T, rng *rand.Rand, c *Cholesky, full *mat.SymDense)) {
	for _, n := range []int{1, 7, 8, 25, 97, 203, 411} {
		for name, first := range envelopes(rand.New(rand.NewPCG(5, 6)), n) {
			onEveryPath(t, fmt.Sprint(name, n), func(t *testing.T) {
				rng := rand.New(rand.NewPCG(7, 8))
				c, full := NewSkyline(first), mat.NewSymDense(n, nil)
				for i := range n {
					for j := first[i]; j < i; j++ {
						full.SetSym(i, j, rng.NormFloat64())
						c.Add(j, i, full.At(i, j))
					}
					full.SetSym(i, i, 4*math.Sqrt(float64(n))+rng.Float64())
					c.Add(i, i, full.At(i, i))
				}
				test(t, rng, &c, full)
			})
		}
	}
}

func sameEnvelope(t *testing.T, what string, got *Cholesky, want mat.Matrix) {
	t.Helper()
	for i := range got.N {
		for k, value := range got.Row(i) {
			j := got.First(i) + k
			if !(math.Abs(value-want.At(i, j)) < 1e-12*(1+math.Abs(value))) {
				t.Fatalf("%s (%d, %d) = %v, want %v", what, i, j, value, want.At(i, j))
			}
		}
	}
}

func TestSkylineSolvesAndInverts(t *testing.T) {
	forEnvelopes(t, func(t *testing.T, rng *rand.Rand, c *Cholesky, full *mat.SymDense) {
		var factor mat.Cholesky
		if row := c.Factor(1e-12); row >= 0 || !factor.Factorize(full) {
			t.Fatalf("row %d of a positive matrix is deficient", row)
		}
		x := random(rng, c.N)
		var want mat.VecDense
		want.MulVec(factor.RawU(), mat.NewVecDense(c.N, x))
		got := slices.Clone(x)
		c.MultiplyUpper(got)
		same(t, "MultiplyUpper", got, want.RawVector().Data)
		want.MulVec(full, mat.NewVecDense(c.N, x))
		c.Solve(want.RawVector().Data)
		same(t, "Solve", want.RawVector().Data, x)

		var inverse mat.SymDense
		if err := factor.InverseTo(&inverse); err != nil {
			t.Fatal(err)
		}
		c.InverseDiagonal(got)
		for i := range x {
			x[i] = inverse.At(i, i)
		}
		same(t, "InverseDiagonal", got, x)
		c.Invert()
		sameEnvelope(t, "Invert", c, &inverse)
	})
}

func TestGramAddsToSomeRows(t *testing.T) {
	forEnvelopes(t, func(t *testing.T, rng *rand.Rand, c *Cholesky, full *mat.SymDense) {
		var index []int // rows that all reach one column, so that the envelope holds their product
		for i := c.N / 7; i < c.N; i++ {
			if index == nil || c.First(i) <= c.N/7 && rng.IntN(8) > 0 {
				index = append(index, i)
			}
		}
		w, stride := random(rng, 1+rng.IntN(c.N)), Padded(len(index))
		a := mat.NewDense(len(w), stride, random(rng, len(w)*stride))
		var product mat.Dense
		product.Product(a.T(), mat.NewDiagDense(len(w), w), a)
		for k, i := range index {
			for l, j := range index[:k+1] {
				full.SetSym(i, j, full.At(i, j)+product.At(k, l))
			}
		}
		other := c.Clone()
		c.AddGram(index, a.RawMatrix().Data, w, stride)
		sameEnvelope(t, "AddGram", c, full)
		other.AddRowGram(index, mat.DenseCopyOf(a.T()).RawMatrix().Data, w, len(w))
		sameEnvelope(t, "AddRowGram", &other, full)
	})
}

func TestThreadsChangeNoBit(t *testing.T) {
	const n = 811
	rng := rand.New(rand.NewPCG(9, 10))
	a, w := random(rng, Padded(n)*Padded(n)), random(rng, 300)
	var index []int
	for i := range n {
		if i%9 > 0 {
			index = append(index, i)
		}
	}
	for name, first := range envelopes(rng, n) {
		results := func(threads int) []float64 {
			c, diagonal := NewSkyline(first), make([]float64, n)
			c.Threads = threads
			c.AddGram(nil, a, w, Padded(n))
			c.AddRowGram(index, a, w, Padded(n))
			for i := range n {
				c.Add(i, i, 1e4)
			}
			if row := c.Factor(1e-12); row >= 0 {
				t.Fatalf("row %d of a positive matrix is deficient", row)
			}
			c.InverseDiagonal(diagonal)
			c.Invert()
			for i := range n {
				diagonal = append(diagonal, c.Row(i)...)
			}
			return diagonal
		}
		if one := results(1); !slices.Equal(one, results(2)) || !slices.Equal(one, results(7)) {
			t.Errorf("%s: the results depend on the threads", name)
		}
	}
}

func TestFactorNamesTheFirstDeficientRow(t *testing.T) {
	const n, stride = 500, 600
	rng := rand.New(rand.NewPCG(11, 12))
	for _, row := range []int{1, 8, 96, 403} {
		a := random(rng, n*stride)
		copy(a[row*stride:][:stride], a[row/2*stride:])
		clear(a[(n-2)*stride:][:stride])
		c := NewCholesky(n)
		c.Threads = 3
		c.AddRowGram(nil, a, slices.Repeat([]float64{1}, stride), stride)
		if got := c.Factor(1e-9); got != row {
			t.Errorf("deficient row = %d, want %d", got, row)
		}
	}
}

func TestRefactoringAllocatesNothing(t *testing.T) {
	const n, depth = 121, 150
	rng := rand.New(rand.NewPCG(13, 14))
	c, a, w, index := NewCholesky(n), random(rng, Padded(n)*depth), slices.Repeat([]float64{1}, depth), []int{3, 5, 90}
	allocations := testing.AllocsPerRun(3, func() {
		c.Clear()
		c.AddGram(nil, a, w, Padded(n))
		c.AddRowGram(index, a[:len(index)*depth], w, depth)
		c.Factor(1e-12)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
