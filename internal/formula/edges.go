package formula

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
)

// Floating point cannot bring 1 + x nearer to zero than 1e-16, where its logarithm is still -37 and its tenth root 0.025.
// So the values that a function takes over a thin layer along its edge are spread out over that layer, which
// makes each of them reachable. That is a change of variable, and moves no x by more than the layer's width.
const (
	// layer is that width, as a share of the terms that cancel at the edge.
	layer = 1e-7
	// thinnestLayer is that of a logarithm in which nothing cancels. The square of its slope there is still finite.
	thinnestLayer = 1e-100
	// Across the layer a logarithm falls by exp(depth)/depth, or 4e8.
	depth = 23
)

// An end is where the domain of a function's first argument x ends: sign * (x - at) may not be negative.
// Near it the function goes as that power of the distance, or as its logarithm if power is 0.
type end struct{ at, sign, power float64 }

var ends = map[string][]end{
	"sqrt":  {{0, 1, 0.5}},
	"log":   {{0, 1, 0}},
	"log2":  {{0, 1, 0}},
	"log10": {{0, 1, 0}},
	"asin":  {{-1, 1, 0.5}, {1, -1, 0.5}},
	"acos":  {{-1, 1, 0.5}, {1, -1, 0.5}},
	"atanh": {{-1, 1, 0}, {1, -1, 0}},
	"acosh": {{1, 1, 0.5}},
	"log1p": {{-1, 1, 0}},
}

// endsOf returns those of the first operand of a step.
func endsOf(steps []step, s step) []end {
	switch {
	case s.kind != call:
		return nil
	case s.operation == opPower:
		return endsOfPower((&graph{steps: steps}).valueOf(s.operands[1]))
	}
	return ends[s.name]
}

// endsOfPower takes NaN for an exponent that varies.
func endsOfPower(exponent float64) []end {
	switch {
	case exponent == math.Round(exponent): // any base has a whole power
		return nil
	case exponent > 0 && exponent < 1:
		return []end{{0, 1, exponent}}
	}
	return []end{{0, 1, 1}}
}

// An Edge is where a formula ceases to have a value.
type Edge struct {
	// Margin is an expression in the same names that may not be negative.
	Margin *Formula
	// Scale is the size of the terms that cancel where the Margin is zero. It is 0 if none do.
	Scale float64
	// Power is that of the Margin in which the formula is smooth, or 0 for its logarithm.
	Power float64
}

// ForFitting returns the formula with a layer along each of its edges, and those edges.
// It finds none in a formula with a choice, which may itself keep an argument out of harm's way.
func (f *Formula) ForFitting() (*Formula, []Edge) {
	spread := &Formula{slices.Clone(f.steps)}
	if slices.ContainsFunc(f.steps, func(s step) bool { return endsOf(f.steps, s) != nil }) {
		for i, s := range f.steps {
			if s.kind == call {
				own := *s.operation
				own.kink, own.ordering = kink{}, false // rounding could push the argument of sqrt(max(x, 0)) over its edge
				spread.steps[i].operation = &own
			}
		}
	}
	if slices.ContainsFunc(f.steps, func(s step) bool { return s.kind == choice }) {
		return spread, nil
	}
	var edges []Edge
	for i, s := range f.steps {
		for _, end := range endsOf(f.steps, s) {
			margin := spread.subtree(s.operands[0], func(x, _ float64) (_, _, _ float64) { return end.sign * (x - end.at), end.sign, 0 })
			edge := Edge{margin, margin.cancellingScale(), end.power}
			if end.power == 0 {
				edge.Scale = max(edge.Scale, thinnestLayer/layer)
			}
			spread.steps[i].function = end.spread(spread.steps[i].function, layer*edge.Scale)
			edges = append(edges, edge)
		}
	}
	return spread, edges
}

// subtree returns a function of the value of one step.
func (f *Formula) subtree(last int, of function) *Formula {
	steps := formulaOf(f.steps, last).steps
	return &Formula{append(steps, step{kind: call, operands: [3]int{len(steps) - 1}, operation: &operation{function: of, arity: 1}})}
}

// cancellingScale returns the size of the constant in 1 + x, or of a coefficient in x - y.
// It is 0 for x and for exp(x), which keep their digits however small they are.
func (f *Formula) cancellingScale() float64 {
	variables := f.Variables()
	if variables == nil {
		return 0
	}
	x := make([]float64, slices.Max(variables)+1)
	constant, coefficient, changesSign := f.Eval(x, nil), 0.0, false
	for _, i := range variables {
		for _, x[i] = range []float64{-1e9, -1e3, -10, 1e9, 1e3, 10, -1, 1} {
			changesSign = changesSign || f.Eval(x, nil) < 0
		}
		if value := f.Eval(x, nil); finite.Is(value) && len(variables) > 1 {
			coefficient = max(coefficient, math.Abs(value))
		}
		x[i] = 0
	}
	switch {
	case !changesSign:
		return 0
	case constant != 0 && finite.Is(constant):
		return math.Abs(constant)
	}
	return coefficient
}

// spread returns a function that is linear over a layer at the end, or falls exponentially there if it is a logarithm.
func (e end) spread(f function, width float64) function {
	return func(x, y float64) (value, dx, dy float64) {
		share := e.sign * (x - e.at) / width
		if !(share >= 0 && share < 1) {
			return f(x, y)
		}
		inner, slope, innerDy := f(e.at+e.sign*width, y)
		if e.power == 0 {
			growth := math.Exp(depth * (1 - share))
			return inner - slope*e.sign*width*(growth-1)/depth, slope * growth, 0
		}
		outer, _, outerDy := f(e.at, y)
		if !finite.Is(outer) { // a pole, which is steep enough as it is
			return f(x, y)
		}
		return outer + share*(inner-outer), e.sign * (inner - outer) / width, outerDy + share*(innerDy-outerDy)
	}
}

// Least is the smallest margin that rounding errors cannot turn negative.
func (e Edge) Least() float64 { return 2e-14 * e.Scale }

// Coordinate returns the function of a margin in which the formula is smooth right up to the edge, and its slope.
func (e Edge) Coordinate(margin float64) (coordinate, slope float64) {
	f := power
	if e.Power == 0 {
		f = logarithm
	}
	coordinate, slope, _ = end{0, 1, e.Power}.spread(f, layer*e.Scale)(margin, e.Power)
	return coordinate, slope
}

// MarginAt undoes Coordinate.
func (e Edge) MarginAt(coordinate float64) float64 {
	width := layer * e.Scale
	switch inner, _ := e.Coordinate(width); {
	case e.Power == 0 && coordinate < inner:
		return width * (1 - math.Log1p(depth*(inner-coordinate))/depth)
	case e.Power == 0:
		return math.Exp(coordinate)
	case coordinate < inner:
		return width * coordinate / inner
	}
	return math.Pow(coordinate, 1/e.Power)
}
