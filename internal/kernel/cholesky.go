package kernel

import "math"

// A Cholesky factors a symmetric matrix as LL', in place. It skips the zeros that each row
// starts with, which L keeps, so it is quick where the rows that couple everything come last.
type Cholesky struct {
	// Values holds the lower triangle by row: the matrix before Factor; after it,
	// L with its diagonal inverted.
	Values    []float64
	N, Stride int
	first     []int // by row: its first column that is not zero
}

// NewCholesky returns room for an n by n matrix, with the stride that Gram writes.
func NewCholesky(n int) Cholesky {
	stride := Padded(n)
	return Cholesky{make([]float64, stride*stride), n, stride, make([]int, n)}
}

// Row returns row i up to and including the diagonal.
func (c *Cholesky) Row(i int) []float64 {
	return c.Values[i*c.Stride:][:i+1]
}

// Factor returns the first row whose pivot is not above floor times its diagonal entry, or -1.
// It goes on with that pivot replaced by a positive one, so the factor can always be used.
func (c *Cholesky) Factor(floor float64) (deficient int) {
	deficient = -1
	for i := range c.N {
		row, first := c.Row(i), 0
		for first < i && row[first] == 0 {
			first++
		}
		c.first[i] = first
		c.solveLower(row[:i], first)
		pivot, least := row[i]-dot(row[first:i], row[first:]), floor*math.Abs(row[i])
		if !(pivot > least) {
			if deficient < 0 {
				deficient = i
			}
			pivot = max(-pivot, least, 1e-300)
		}
		row[i] = 1 / math.Sqrt(pivot)
	}
	return deficient
}

// Solve replaces v by the inverse of the matrix times v.
func (c *Cholesky) Solve(v []float64) {
	c.SolveLower(v[:c.N])
	c.SolveUpper(v[:c.N])
}

// SolveLower replaces v by inverse(L) v.
func (c *Cholesky) SolveLower(v []float64) {
	c.solveLower(v, 0)
}

// solveLower uses the first len(v) rows. v is zero before start.
func (c *Cholesky) solveLower(v []float64, start int) {
	for i := start; i < len(v); i++ {
		row, first := c.Row(i), max(c.first[i], start)
		v[i] = (v[i] - dot(row[first:i], v[first:])) * row[i]
	}
}

// SolveUpper replaces v by inverse(L') v.
func (c *Cholesky) SolveUpper(v []float64) {
	for i := len(v) - 1; i >= 0; i-- {
		row := c.Row(i)
		x := v[i] * row[i]
		v[i] = x
		rest, row := v[c.first[i]:i], row[c.first[i]:i]
		if len(row) >= shortVector {
			AddScaled(rest, -x, row)
			continue
		}
		for j, l := range row {
			rest[j] -= x * l
		}
	}
}

// MultiplyUpper replaces v by L'v.
func (c *Cholesky) MultiplyUpper(v []float64) {
	for i, x := range v {
		row := c.Row(i)
		AddScaled(v[:i], x, row[:i])
		v[i] = x / row[i]
	}
}

// Below this length a vector call costs more than it saves.
const shortVector = 24

func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	if len(a) >= shortVector {
		return Dot(a, b)
	}
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}
