package formula

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxSteps bounds the numbers, names and operations of a formula. One that is repeated counts once.
const maxSteps = 1 << 14

// Compile parses an expression in the given names, which may also be written @0, @1, ... by
// their position. All arithmetic is in floating point, and a comparison is 1 or 0.
func Compile(expression string, names []string) (*Formula, error) {
	var g graph
	result, err := g.compile(expression, func(name string) (int, error) {
		index := position(name, "@", len(names))
		if index < 0 {
			index = slices.Index(names, name)
		}
		if index < 0 {
			return 0, fmt.Errorf("%q is not defined; the names are %q", name, names)
		}
		return g.variable(index), nil
	})
	if err != nil {
		return nil, err
	}
	return formulaOf(g.steps, result), nil
}

// position returns the number in a name such as @3, or -1 unless that is below the count.
func position(name, prefix string, count int) int {
	if digits, found := strings.CutPrefix(name, prefix); found && digits != "" {
		if i, err := strconv.Atoi(digits); err == nil && i < count {
			return i
		}
	}
	return -1
}

// compile adds an expression, and returns the place of its value. resolve gives that of a name.
func (g *graph) compile(expression string, resolve func(name string) (int, error)) (int, error) {
	before := len(g.steps)
	result, err := Fold(expression, func(term Term, operands []int) (int, error) {
		switch {
		case len(g.steps)-before >= maxSteps:
			return 0, fmt.Errorf("more than %d different numbers, names and operations", maxSteps)
		case term.Kind == Number:
			return g.constant(term.Value), nil
		case term.Kind == Operation:
			return g.apply(term.Text, operands)
		}
		place, err := resolve(term.Text)
		if err != nil && strings.EqualFold(term.Text, "pi") {
			return g.constant(math.Pi), nil
		}
		return place, err
	})
	if err != nil {
		return 0, fmt.Errorf("formula %.80q: %w", expression, err)
	}
	return result, nil
}

// apply adds an operator or a function, by its name.
func (g *graph) apply(name string, operands []int) (int, error) {
	key := canonical(name)
	if o := operationOf(key, len(operands)); o != nil {
		return g.call(o, operands...), nil
	}
	value, isConstant := namedConstants[key]
	switch definition, isDefined := definitions[key]; {
	case key == "?":
		return g.choice(operands[0], operands[1], operands[2]), nil
	case isConstant && len(operands) == 0:
		return g.constant(value), nil
	case key == "spline" || key == "interpolate":
		return g.addSpline(key, operands)
	case isDefined && definition.takes(len(operands)):
		return g.expand(definition, operands)
	}
	return 0, fmt.Errorf("no function %q takes %d argument(s)", name, len(operands))
}
