// Package formula compiles arithmetic expressions, in the notation of ROOT's TFormula, to
// functions with exact derivatives.
package formula

import (
	"math"
	"slices"
	"sync"
)

// A Formula is a compiled expression. It is immutable and safe for concurrent use.
type Formula struct {
	steps []step
}

// A step computes one value from those of earlier steps.
type step struct {
	kind       kind
	which      int32
	operands   [3]int // steps; for a variable, operands[0] is its index
	constant   float64
	*operation // of a call. One of a single operand is given it twice
}

type kind int32

const (
	constant kind = iota
	variable
	call
	choice // operands[0] ? operands[1] : operands[2]

	// Only a program has these.
	fused   // operands[0] operands[1] + operands[2], where the first is a scalar and the second a row
	partial // the derivative of the call operands[0] by its operand which
)

// A cell holds a step's value, its derivatives in its operands, and the result's derivative in it.
type cell struct {
	value, adjoint float64
	partials       [2]float64
}

// Eval returns the value of the formula, given one value for each name passed to Compile. If
// gradient is not nil, it is overwritten with the derivatives in those values. Eval does not allocate.
func (f *Formula) Eval(values, gradient []float64) float64 {
	value, _ := f.Rounded(values, gradient, 0)
	return value
}

// Rounded is Eval with the kinks of abs, min, max and choices rounded over a width. It reports whether one was within that.
func (f *Formula) Rounded(values, gradient []float64, width float64) (value float64, rounded bool) {
	if len(f.steps) <= 16 {
		var tape [16]cell
		return f.run(tape[:len(f.steps)], values, gradient, width)
	}
	if len(f.steps) <= 128 {
		var tape [128]cell
		return f.run(tape[:len(f.steps)], values, gradient, width)
	}
	return f.runLong(values, gradient, width)
}

var longTapes = sync.Pool{New: func() any { return new([]cell) }}

func (f *Formula) runLong(values, gradient []float64, width float64) (value float64, rounded bool) {
	tape := longTapes.Get().(*[]cell)
	defer longTapes.Put(tape)
	*tape = slices.Grow((*tape)[:0], len(f.steps))[:len(f.steps)]
	clear(*tape)
	return f.run(*tape, values, gradient, width)
}

// HasKinks reports whether Rounded can differ from Eval.
func (f *Formula) HasKinks() bool {
	return slices.ContainsFunc(f.steps, func(s step) bool { return s.kind == call && (s.ordering || s.kink.weight != 0) })
}

// Uses reports whether the formula refers to the name at the given index.
func (f *Formula) Uses(index int) bool { return slices.Contains(f.Variables(), index) }

// Variables lists the indices of the names that the formula refers to.
func (f *Formula) Variables() (indices []int) {
	for _, s := range f.steps {
		if s.kind == variable {
			indices = append(indices, s.operands[0])
		}
	}
	return indices
}

func (f *Formula) run(tape []cell, values, gradient []float64, width float64) (value float64, rounded bool) {
	for i := range f.steps {
		s, c := &f.steps[i], &tape[i]
		switch s.kind {
		case constant:
			c.value = s.constant
		case variable:
			c.value = values[s.operands[0]]
		case call:
			x, y := tape[s.operands[0]].value, tape[s.operands[1]].value
			c.value, c.partials[0], c.partials[1] = s.function(x, y)
			if s.kink.weight != 0 && math.Abs(x-s.kink.second*y) < width {
				s.kink.round(c, x, y, width)
				rounded = true
			}
		case choice:
			c.value, c.partials = tape[s.chosen(tape)].value, [2]float64{}
			if condition := &f.steps[s.operands[0]]; width > 0 && condition.kind == call && condition.ordering {
				rounded = s.roundChoice(c, tape, tape[condition.operands[0]].value-tape[condition.operands[1]].value, width) || rounded
			}
		}
	}
	if gradient != nil {
		f.differentiate(tape, gradient)
	}
	return tape[len(tape)-1].value, rounded
}

// A kink is the term weight |d| of a function, where d = x - second y. The rest of the function is second (x + y)/2.
type kink struct{ weight, second float64 }

var kinks = map[string]kink{"abs": {1, 0}, "max": {0.5, 1}, "min": {-0.5, 1}}

// round puts a cubic in the place of |d|, which meets it at 0 and, with its slope, at the width.
func (k kink) round(c *cell, x, y, width float64) {
	d := x - k.second*y
	share := math.Abs(d) / width
	slope := k.weight * d / width * (4 - 3*share)
	c.value = k.second*(x+y)/2 + k.weight*width*share*share*(2-share)
	c.partials = [2]float64{k.second/2 + slope, k.second * (0.5 - slope)}
}

// roundChoice does likewise for x < y ? a : b, where d = x - y, if a and b meet at d = 0 and do not jump.
// The cell's partials are then by the branch that was not chosen, and by d.
func (s *step) roundChoice(c *cell, tape []cell, d, width float64) (rounded bool) {
	const sharpest = 10 // change of slope that is not taken for a jump
	gap := tape[s.operands[1]+s.operands[2]-s.chosen(tape)].value - c.value
	rest := 1 - math.Abs(d)/width
	if !(rest > 0 && math.Abs(gap) <= sharpest*math.Abs(d)) {
		return false
	}
	c.partials = [2]float64{rest * rest / 2, -gap * math.Copysign(rest/width, d)}
	c.value += gap * c.partials[0]
	return true
}

func (f *Formula) differentiate(tape []cell, gradient []float64) {
	clear(gradient)
	tape[len(tape)-1].adjoint = 1
	for i := len(tape) - 1; i >= 0; i-- {
		switch s := &f.steps[i]; s.kind {
		case constant:
		case variable:
			gradient[s.operands[0]] += tape[i].adjoint
		default:
			f.propagate(tape, i)
		}
	}
}

// propagate hands the adjoint of a step on to its operands.
func (f *Formula) propagate(tape []cell, place int) {
	switch s, c := &f.steps[place], &tape[place]; {
	case c.adjoint == 0: // a branch that was not taken may hold NaN
	case s.kind == call:
		if c.partials[0] != 0 {
			tape[s.operands[0]].adjoint += c.adjoint * tamed(c.partials[0])
		}
		if c.partials[1] != 0 {
			tape[s.operands[1]].adjoint += c.adjoint * tamed(c.partials[1])
		}
	case s.kind == choice:
		chosen, compared := s.chosen(tape), f.steps[s.operands[0]].operands
		tape[chosen].adjoint += c.adjoint * (1 - c.partials[0])
		if c.partials[0] != 0 {
			tape[s.operands[1]+s.operands[2]-chosen].adjoint += c.adjoint * c.partials[0]
			tape[compared[0]].adjoint += c.adjoint * c.partials[1]
			tape[compared[1]].adjoint -= c.adjoint * c.partials[1]
		}
	}
}

func (s *step) chosen(tape []cell) int {
	if tape[s.operands[0]].value != 0 {
		return s.operands[1]
	}
	return s.operands[2]
}
