package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// CheckTFormula refuses an expression that ROOT's TFormula, which follows C++, evaluates otherwise
// than Compile: a division of integers that leaves a remainder, or a chain of comparisons.
// Faults of syntax are left to Compile.
func CheckTFormula(expression string) error {
	var fault error
	if tree, err := Parse(expression); err == nil {
		ast.Find(tree, func(node ast.Node) bool {
			if n, ok := node.(*ast.BinaryNode); ok && fault == nil {
				fault = checkOperation(n)
			}
			return false
		})
	}
	return fault
}

func checkOperation(n *ast.BinaryNode) error {
	if n.Operator == "/" && hasIntegerType(n) && math.Mod(constantOf(n), 1) != 0 {
		return fmt.Errorf("%q divides integers, which ROOT rounds towards zero, so that 1/2 is 0 and not 0.5; "+
			"write a decimal point, as in 1./2, or the whole number that is meant", strings.ReplaceAll(n.String(), positional, "@"))
	}
	// The parser turns a < b < c into a < b && b < c, with one node for b.
	left, _ := n.Left.(*ast.BinaryNode)
	right, _ := n.Right.(*ast.BinaryNode)
	if n.Operator == "&&" && left != nil && right != nil && left.Right == right.Left {
		return errors.New("ROOT reads a<b<c as (a<b)<c and not as a<b && b<c; write the one that is meant")
	}
	return nil
}

// hasIntegerType reports whether C++ gives a node the type int or bool.
func hasIntegerType(node ast.Node) bool {
	all := func(nodes ...ast.Node) bool {
		return !slices.ContainsFunc(nodes, func(n ast.Node) bool { return !hasIntegerType(n) })
	}
	keepsType := func(name string) bool { return slices.Contains([]string{"abs", "min", "max"}, strings.ToLower(name)) }
	switch n := node.(type) {
	case *ast.IntegerNode:
		return true
	case *ast.UnaryNode:
		return n.Operator == "!" || all(n.Node)
	case *ast.BinaryNode:
		return logical[canonical(n.Operator)] != nil || canonical(n.Operator) != "pow" && all(n.Right, n.Left)
	case *ast.ConditionalNode:
		return all(n.Exp1, n.Exp2)
	case *ast.BuiltinNode:
		return keepsType(n.Name) && all(n.Arguments...)
	case *ast.CallNode:
		return keepsType(n.Callee.String()) && all(n.Arguments...)
	}
	return false
}
