package model

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/lazy"
)

// A word of a formula is a number, a reference by position, or a name. That of a function comes with its parenthesis.
var wordPattern = lazy.Regexp(`[\d.]+(?:[eE][-+]?\d+)?|@\d+|x\[\d+\]|[\pL_][\pL\d_]*(?:::\w+)*(?:\s*\()?`)

// Variable returns the formula that is just one parameter.
func Variable(name string) Formula {
	return Formula{Name: name, Expression: "x0", Parameters: []string{name}}
}

// NewFormula converts an expression in names, such as "kappa^2/width". For each name, resolve returns
// the Variable or the formula that it stands for. It may refuse pi, and, or and not, which then keep their meaning.
func NewFormula(name, expression string, resolve func(name string) (Formula, error)) (Formula, error) {
	f := Formula{Name: name}
	var variables []string
	variable := func(parameter string) string {
		i := slices.Index(f.Parameters, parameter)
		if i < 0 {
			i = len(f.Parameters)
			f.Parameters, variables = append(f.Parameters, parameter), append(variables, "x"+strconv.Itoa(i))
		}
		return variables[i]
	}
	var fault error
	size := len(expression)
	f.Expression = wordPattern().ReplaceAllStringFunc(strings.TrimSpace(expression), func(word string) string {
		if fault != nil || strings.ContainsAny(word[:1], ".0123456789") || strings.HasSuffix(word, "(") {
			return word
		}
		inner, err := resolve(word)
		if err != nil && isKeyword(word) {
			return word
		}
		fault = err
		if size += len(inner.Expression); size > formula.MaxLength { // each substitution can double it
			fault = fmt.Errorf("it is longer than the limit of %d characters", formula.MaxLength)
		}
		if inner.Expression == "x0" {
			return variable(inner.Parameters[0])
		}
		return "(" + inner.Text(variable) + ")"
	})
	if fault != nil {
		return f, fault
	}
	if _, err := formula.Compile(f.Expression, variables); err != nil {
		reason := Formula{Expression: errors.Unwrap(err).Error(), Parameters: f.Parameters} // in the user's names
		return f, fmt.Errorf("formula %.80q: %s", expression, reason.inNames())
	}
	return f, nil
}

func isKeyword(word string) bool {
	return strings.EqualFold(word, "pi") || slices.Contains([]string{"and", "or", "not"}, word)
}

func (f Formula) inNames() string { return f.Text(func(parameter string) string { return parameter }) }

// Text returns the expression with each parameter spelt as spell says.
func (f Formula) Text(spell func(parameter string) string) string {
	return wordPattern().ReplaceAllStringFunc(f.Expression, func(word string) string {
		if i, err := strconv.Atoi(word[1:]); err == nil && (word[0] == 'x' || word[0] == '@') && i < len(f.Parameters) {
			return spell(f.Parameters[i])
		}
		return word
	})
}
