package formula

import (
	"errors"
	"fmt"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/wilks-hep/wilks/internal/lazy"
)

var negation = lazy.Regexp(`!=?|\bnot\b`)

// Parse returns the tree of an expression. A negation binds as tightly as a sign, as in C++, so that !a*b is (!a)*b.
// The parser binds it less tightly than a product, so it is given a plus sign in its place, which is then changed back.
func Parse(expression string) (ast.Node, error) {
	if err := checkText(expression); err != nil {
		return nil, err
	}
	text := strings.NewReplacer("TMath::", "", "std::", "", "@", positional).Replace(expression)
	signed := negation().ReplaceAllStringFunc(text, func(word string) string {
		if word == "!=" {
			return word
		}
		return fmt.Sprintf("%-*s", len(word), "+")
	})
	tree, err := parser.Parse(signed)
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		return nil, fmt.Errorf("%s; check the parentheses, and write a product as 2*x", syntax.Message)
	} else if err != nil {
		return nil, err
	}
	written := []rune(text)
	misplaced := ast.Find(tree.Node, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.UnaryNode:
			if n.Operator == "+" && written[n.Location().From] != '+' {
				n.Operator = "!"
			}
		case *ast.BinaryNode:
			return n.Operator == "+" && written[n.Location().From] != '+'
		}
		return false
	})
	if misplaced != nil {
		return nil, errors.New("a negation follows a value; write it before one, as in a && !b")
	}
	return tree.Node, nil
}

func checkText(expression string) error {
	if len(expression) > maxLength {
		return fmt.Errorf("longer than %d characters", maxLength)
	}
	if strings.Contains(expression, "//") || strings.Contains(expression, "/*") {
		return errSyntax // the parser would drop the rest as a comment
	}
	depth := 0
	for _, r := range expression {
		switch r {
		case '(':
			if depth++; depth > maxNesting {
				return fmt.Errorf("parentheses nested more than %d deep", maxNesting)
			}
		case ')':
			depth--
		}
	}
	return nil
}
