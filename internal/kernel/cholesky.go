package kernel

import "math"

// Factor returns the first row whose pivot is not above floor times its diagonal entry, or -1.
// It goes on with that pivot replaced by a positive one, so the factor can always be used.
func (c *Cholesky) Factor(floor float64) (deficient int) {
	deficient = -1
	for i := range c.N {
		row := c.Row(i)
		for len(row) > 1 && row[0] == 0 {
			row = row[1:]
		}
		last := len(row) - 1
		c.leading[i] = i - last
		c.solveLower(row[:last], i-last)
		pivot, least := row[last]-dot(row[:last], row), floor*math.Abs(row[last])
		if !(pivot > least) {
			if deficient < 0 {
				deficient = i
			}
			pivot = max(-pivot, least, 1e-300)
		}
		row[last] = 1 / math.Sqrt(pivot)
	}
	return deficient
}

// Solve replaces v by the inverse of the matrix times v. Several goroutines may solve at once.
func (c *Cholesky) Solve(v []float64) {
	c.SolveLower(v[:c.N])
	c.SolveUpper(v[:c.N])
}

// SolveLower replaces v by inverse(L) v.
func (c *Cholesky) SolveLower(v []float64) {
	c.solveLower(v, 0)
}

// solveLower solves for the rows from start on, with which v begins. The vector is zero before them.
func (c *Cholesky) solveLower(v []float64, start int) {
	for k := range v {
		i := start + k
		first := max(c.leading[i], start)
		row := c.span(i, first, i+1)
		v[k] = (v[k] - dot(row[:i-first], v[first-start:])) * row[i-first]
	}
}

// SolveUpper replaces v by inverse(L') v.
func (c *Cholesky) SolveUpper(v []float64) {
	for i := len(v) - 1; i >= 0; i-- {
		x := v[i] * c.Values[c.origin[i]+i]
		v[i] = x
		rest, row := v[c.leading[i]:i], c.span(i, c.leading[i], i)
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
		AddScaled(v[c.first[i]:i], x, c.span(i, c.first[i], i))
		v[i] = x / c.Values[c.origin[i]+i]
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
