package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
)

const (
	maxLength  = 8192 // bytes
	maxNesting = 64   // parentheses
	maxSteps   = 1024 // numbers, names and operations

	// positional stands in for "@", which the parser does not accept in a name.
	positional = "$"
)

var errSyntax = errors.New("only numbers, names, arithmetic, comparisons, ?: and mathematical functions are allowed")

// Compile parses an expression in the given names, which may also be written @0, @1, ... by
// their position. All arithmetic is in floating point, and a comparison is 1 or 0.
func Compile(expression string, names []string) (*Formula, error) {
	c := compiler{names: names}
	tree, err := Parse(expression)
	if err == nil {
		err = c.add(tree)
	}
	if err != nil {
		return nil, fmt.Errorf("formula %.80q: %w", expression, err)
	}
	return &Formula{steps: c.steps}, nil
}

type compiler struct {
	names []string
	steps []step
}

// add appends the steps that compute a node; the last of them is its value.
func (c *compiler) add(node ast.Node) error {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return c.emit(step{constant: float64(n.Value)})
	case *ast.FloatNode:
		return c.emit(step{constant: n.Value})
	case *ast.IdentifierNode:
		return c.addName(n.Value)
	case *ast.UnaryNode:
		return c.addCall(n.Operator, n.Node)
	case *ast.BinaryNode:
		return c.addCall(n.Operator, n.Left, n.Right)
	case *ast.BuiltinNode:
		return c.addCall(n.Name, n.Arguments...)
	case *ast.ConditionalNode:
		return c.emit(step{kind: choice}, n.Cond, n.Exp1, n.Exp2)
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			return c.addCall(callee.Value, n.Arguments...)
		}
	}
	return errSyntax
}

func (c *compiler) addName(name string) error {
	index := slices.Index(c.names, name)
	if digits, ok := strings.CutPrefix(name, positional); ok {
		name = "@" + digits
		if position, err := strconv.Atoi(digits); err == nil && position < len(c.names) {
			index = position
		}
	}
	if index >= 0 {
		return c.emit(step{kind: variable, operands: [3]int{index}})
	}
	if strings.EqualFold(name, "pi") {
		return c.emit(step{constant: math.Pi})
	}
	return fmt.Errorf("%q is not defined; the names are %q", name, c.names)
}

func (c *compiler) addCall(name string, arguments ...ast.Node) error {
	key := canonical(name)
	s := step{kind: call, name: key, arity: len(arguments), kink: kinks[key], ends: ends[key]}
	switch value, isConstant := namedConstants[key]; {
	case len(arguments) == 0 && isConstant:
		return c.emit(step{constant: value})
	case len(arguments) == 1:
		s.function = unary[key]
	case len(arguments) == 2 && key == "pow" && constantOf(arguments[1]) == 2:
		return c.addCall("sq", arguments[0]) // which is many times quicker
	case len(arguments) == 2 && key == "pow":
		s.function, s.ends = power, endsOfPower(constantOf(arguments[1]))
	case len(arguments) == 2 && logical[key] != nil:
		s.function, s.ordering = logical[key], strings.ContainsAny(key, "<>")
	case len(arguments) == 2:
		s.function = binary[key]
	}
	if s.function == nil {
		return fmt.Errorf("no function %q takes %d argument(s)", name, len(arguments))
	}
	return c.emit(s, arguments...)
}

func (c *compiler) emit(s step, operands ...ast.Node) error {
	for i, operand := range operands {
		if err := c.add(operand); err != nil {
			return err
		}
		s.operands[i] = len(c.steps) - 1
	}
	if len(c.steps) == maxSteps {
		return fmt.Errorf("more than %d numbers, names and operations", maxSteps)
	}
	c.steps = append(c.steps, s)
	return nil
}

// constantOf returns the value of a node, or NaN if it holds a name.
func constantOf(node ast.Node) float64 {
	var c compiler
	if c.add(node) != nil {
		return math.NaN()
	}
	return (&Formula{c.steps}).Eval(nil, nil)
}
