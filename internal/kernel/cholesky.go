package kernel

import "math"

// A Cholesky factors a symmetric matrix as LL', in place and without allocating.
type Cholesky struct {
	// Values holds the lower triangle by row: the matrix before Factor; after it,
	// L with its diagonal inverted.
	Values    []float64
	N, Stride int
}

// NewCholesky returns room for an n by n matrix, with the stride that Gram writes.
func NewCholesky(n int) Cholesky {
	stride := Padded(n)
	return Cholesky{Values: make([]float64, stride*stride), N: n, Stride: stride}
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
		row := c.Row(i)
		c.SolveLower(row[:i])
		pivot, least := row[i]-dot(row[:i], row), floor*math.Abs(row[i])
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

// SolveLower replaces v by inverse(L) v, using the first len(v) rows.
func (c *Cholesky) SolveLower(v []float64) {
	for i := range v {
		row := c.Row(i)
		v[i] = (v[i] - dot(row[:i], v)) * row[i]
	}
}

// SolveUpper replaces v by inverse(L') v.
func (c *Cholesky) SolveUpper(v []float64) {
	for i := len(v) - 1; i >= 0; i-- {
		row := c.Row(i)
		x := v[i] * row[i]
		v[i] = x
		if i >= shortVector {
			AddScaled(v[:i], -x, row[:i])
			continue
		}
		for j, l := range row[:i] {
			v[j] -= x * l
		}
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
