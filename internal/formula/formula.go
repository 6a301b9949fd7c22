// Package formula compiles arithmetic expressions, in the notation of ROOT's TFormula, to
// functions with exact derivatives.
package formula

import (
	"math"
	"slices"
)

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
	domain   domain // of the first operand
}

// A domain says for which arguments a function is defined.
type domain int

const (
	everywhere domain = iota
	notNegative
	withinOne
	fromOne
)

// Margins returns expressions in the same names, none of which may be negative if the formula is to have a value.
// It returns none for a formula with a choice, which may itself keep an argument out of harm's way.
func (f *Formula) Margins() (margins []*Formula) {
	if slices.ContainsFunc(f.steps, func(s step) bool { return s.kind == choice }) {
		return nil
	}
	for _, s := range f.steps {
		if s.domain != everywhere {
			margins = append(margins, f.subtree(s.operands[0], margin(s.domain)))
		}
	}
	return margins
}

// subtree returns a function of the value of one step. Steps are in postfix order, so those that it needs lie just before it.
func (f *Formula) subtree(last int, of function) *Formula {
	first := last
	for f.steps[first].kind == call {
		first = f.steps[first].operands[0]
	}
	steps := make([]step, first, last+2) // those before it become constants
	steps = append(steps, f.steps[first:last+1]...)
	return &Formula{append(steps, step{kind: call, operands: [3]int{last}, function: of})}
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

// steepest stands for the infinite slope at the edge of a domain, as that of sqrt(x) at 0, so that a fit can leave it.
const steepest = 1e6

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
				if math.IsInf(partial, 0) {
					partial = math.Copysign(steepest, partial)
				}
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
