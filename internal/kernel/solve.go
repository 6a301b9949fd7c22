package kernel

// Solve replaces v by the inverse of the matrix times v. Several goroutines may solve at once.
func (c *Cholesky) Solve(v []float64) {
	c.SolveLower(v[:c.N])
	c.SolveUpper(v[:c.N])
}

// SolveLower replaces v by inverse(L) v.
func (c *Cholesky) SolveLower(v []float64) {
	for i := range v {
		first := c.leading[i]
		row := c.span(i, first, i+1)
		v[i] = (v[i] - dot(row[:i-first], v[first:])) * row[i-first]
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
