package minimize

// Layers yields directions v whose outer products vv' add up to the covariance, so that the variance of f
// is the sum of (v . gradient of f)^2. Each is valid until the next. A vector that is flagged
// as local holds one direction of every block at once: its parts in different blocks are independent.
func (c *Covariance) Layers(yield func(v []float64, local bool) bool) {
	v := make([]float64, len(c.root))
	for k := range c.global {
		for i, row := range c.root {
			if row != nil {
				v[i] = row[k]
			}
		}
		if !yield(v, false) {
			return
		}
	}
	for k := 0; ; k++ {
		clear(v)
		found := false
		for _, b := range c.blocks {
			if k >= len(b.variables) {
				continue
			}
			column := make([]float64, len(b.variables))
			column[k], found = 1, true
			b.factor.SolveUpper(column)
			for j, i := range b.variables {
				v[i] = column[j]
			}
		}
		if !found || !yield(v, true) {
			return
		}
	}
}
