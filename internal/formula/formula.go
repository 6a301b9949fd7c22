// Package formula compiles arithmetic expressions, in the notation of ROOT's TFormula, to
// functions with exact derivatives.
package formula

// A Formula is a compiled expression. It is immutable and safe for concurrent use.
type Formula struct {
	steps []step
}

// A step computes one value from those of earlier steps.
type step struct {
	kind     kind
	operands [3]int // steps; for a variable, operands[0] is its index
	constant float64
	function function
}

type kind int

const (
	constant kind = iota
	variable
	call
	choice // operands[0] ? operands[1] : operands[2]
)

// A cell holds a step's value, its derivatives in its operands, and the result's derivative in it.
type cell struct {
	value, adjoint float64
	partials       [2]float64
}

// Eval returns the value of the formula, given one value for each name passed to Compile. If
// gradient is not nil, it is overwritten with the derivatives in those values. Eval does not allocate.
func (f *Formula) Eval(values, gradient []float64) float64 {
	if len(f.steps) <= 16 {
		var tape [16]cell
		return f.run(tape[:len(f.steps)], values, gradient)
	}
	return f.runLong(values, gradient)
}

// runLong is apart from Eval so that short formulas do not pay for its large stack frame.
//
//go:noinline
func (f *Formula) runLong(values, gradient []float64) float64 {
	var tape [maxSteps]cell
	return f.run(tape[:len(f.steps)], values, gradient)
}

// Uses reports whether the formula refers to the name at the given index.
func (f *Formula) Uses(index int) bool {
	for _, s := range f.steps {
		if s.kind == variable && s.operands[0] == index {
			return true
		}
	}
	return false
}

func (f *Formula) run(tape []cell, values, gradient []float64) float64 {
	for i := range f.steps {
		s, c := &f.steps[i], &tape[i]
		switch s.kind {
		case constant:
			c.value = s.constant
		case variable:
			c.value = values[s.operands[0]]
		case call:
			c.value, c.partials[0], c.partials[1] = s.function(tape[s.operands[0]].value, tape[s.operands[1]].value)
		case choice:
			c.value = tape[s.chosen(tape)].value
		}
	}
	if gradient != nil {
		f.differentiate(tape, gradient)
	}
	return tape[len(tape)-1].value
}

func (f *Formula) differentiate(tape []cell, gradient []float64) {
	clear(gradient)
	tape[len(tape)-1].adjoint = 1
	for i := len(tape) - 1; i >= 0; i-- {
		s, c := &f.steps[i], &tape[i]
		switch {
		case c.adjoint == 0: // a branch that was not taken may hold NaN
		case s.kind == variable:
			gradient[s.operands[0]] += c.adjoint
		case s.kind == choice:
			tape[s.chosen(tape)].adjoint += c.adjoint
		case s.kind == call:
			for j, partial := range c.partials {
				if partial != 0 {
					tape[s.operands[j]].adjoint += c.adjoint * partial
				}
			}
		}
	}
}

func (s *step) chosen(tape []cell) int {
	if tape[s.operands[0]].value != 0 {
		return s.operands[1]
	}
	return s.operands[2]
}
