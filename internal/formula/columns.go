package formula

// Columns evaluates a formula for many rows at a time, without derivatives. One goroutine at a time may use it.
type Columns struct {
	steps []step
	// values holds each step's value in every row.
	values [][]float64
}

// Columns returns an evaluator for up to the given number of rows at a time.
func (f *Formula) Columns(rows int) *Columns {
	c := &Columns{steps: f.steps, values: make([][]float64, len(f.steps))}
	for i, s := range f.steps {
		c.values[i] = make([]float64, rows)
		for row := range rows {
			c.values[i][row] = s.constant
		}
	}
	return c
}

// Eval returns the formula's value in each of the rows, given a column for each name passed to Compile.
// The result is valid until the next call, or until the columns change.
func (c *Columns) Eval(columns [][]float64, rows int) []float64 {
	for i, s := range c.steps {
		switch out := c.values[i]; s.kind {
		case variable:
			c.values[i] = columns[s.operands[0]]
		case call:
			x, y := c.values[s.operands[0]], c.values[s.operands[1]]
			for row := range rows {
				out[row], _, _ = s.function(x[row], y[row])
			}
		case choice:
			condition, yes, no := c.values[s.operands[0]], c.values[s.operands[1]], c.values[s.operands[2]]
			for row := range rows {
				out[row] = no[row]
				if condition[row] != 0 {
					out[row] = yes[row]
				}
			}
		}
	}
	return c.values[len(c.steps)-1][:rows]
}
