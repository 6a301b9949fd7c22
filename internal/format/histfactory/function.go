package histfactory

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/lazy"
	"github.com/wilks-hep/wilks/model"
)

// defineFunction reads a <Function>, whose Dependents are names, or new parameters such as k[1,0,10].
func (b *builder) defineFunction(e *element) {
	var dependents []string
	for _, match := range dependentPattern().FindAllStringSubmatch(e.need("Dependents"), -1) {
		if dependents = append(dependents, match[1]); match[2] != "" {
			b.defineDependent(e, match[1], match[2])
		}
	}
	f, err := NewFormula(e.need("Name"), e.need("Expression"), func(word string) (model.Formula, bool) {
		if i, err := strconv.Atoi(strings.Trim(word, "@x[]")); err == nil && strings.ContainsAny(word, "@[") && i < len(dependents) {
			word = dependents[i]
		}
		if f, ok := b.functions[word]; ok {
			return f, true
		}
		return Variable(word), slices.Contains(dependents, word)
	})
	if err != nil {
		e.failf("%w", err)
	}
	if _, repeated := b.functions[f.Name]; repeated {
		e.failf("%q is defined twice; remove or rename one", f.Name)
	}
	b.functions[f.Name] = f
}

// defineDependent reads RooFit's [value], [low,high] or [value,low,high].
func (b *builder) defineDependent(e *element, name, list string) {
	var x []float64
	for field := range strings.SplitSeq(list, ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil {
			e.failf("the dependent %q has %q where a number belongs", name, field)
		}
		x = append(x, number)
	}
	switch len(x) {
	case 1:
		b.define(model.Parameter{Name: name, Init: x[0], Min: math.Inf(-1), Max: math.Inf(1), Fixed: true})
	case 2:
		b.define(model.Parameter{Name: name, Init: (x[0] + x[1]) / 2, Min: x[0], Max: x[1]})
	case 3:
		b.define(model.Parameter{Name: name, Init: x[0], Min: x[1], Max: x[2]})
	default:
		e.failf("write the dependent %q as %s[value,low,high]", name, name)
	}
}

var (
	dependentPattern = lazy.Regexp(`([^\s,\[\]]+)\s*(?:\[([^\]]*)\])?`)
	// A word is a number, a reference by position, or a name.
	wordPattern = lazy.Regexp(`[\d.]+(?:[eE][-+]?\d+)?|@\d+|x\[\d+\]|[A-Za-z_]\w*(?:::\w+)*`)
)

// maxExpression bounds a formula with others substituted into it, each of which can double it.
const maxExpression = 8192

// Variable returns the formula that is just one parameter.
func Variable(name string) model.Formula {
	return model.Formula{Name: name, Expression: "x0", Parameters: []string{name}}
}

// NewFormula converts an expression of RooFit's. For each word in it, resolve returns
// the parameter or the function that the word stands for, if any.
func NewFormula(name, expression string, resolve func(word string) (model.Formula, bool)) (model.Formula, error) {
	f := model.Formula{Name: name}
	var variables []string
	variable := func(parameter string) string {
		i := slices.Index(f.Parameters, parameter)
		if i < 0 {
			i = len(f.Parameters)
			f.Parameters, variables = append(f.Parameters, parameter), append(variables, "x"+strconv.Itoa(i))
		}
		return variables[i]
	}
	if err := formula.CheckTFormula(expression); err != nil {
		return f, fmt.Errorf("function %q: %w", name, err)
	}
	size, unknown := len(expression), ""
	f.Expression = wordPattern().ReplaceAllStringFunc(expression, func(word string) string {
		if size > maxExpression {
			return word
		}
		inner, ok := resolve(word)
		switch size += len(inner.Expression); {
		case !ok && strings.TrimRight(word, "0123456789") == "x":
			unknown = word // It would pass for one of the formula's own variables.
		case inner.Expression == "x0" && ok:
			return variable(inner.Parameters[0])
		case ok:
			return "(" + Expression(inner, variable) + ")"
		}
		return word
	})
	if size > maxExpression {
		return f, fmt.Errorf("function %q is longer than the limit of %d characters", name, maxExpression)
	}
	if unknown != "" {
		return f, fmt.Errorf("function %q uses %q, which is not defined", name, unknown)
	}
	if _, err := formula.Compile(f.Expression, variables); err != nil {
		return f, fmt.Errorf("function %q: %w", name, err)
	}
	return f, nil
}

// Expression returns a formula's expression with each parameter spelt as spell says.
func Expression(f model.Formula, spell func(parameter string) string) string {
	return wordPattern().ReplaceAllStringFunc(f.Expression, func(word string) string {
		if i, err := strconv.Atoi(word[1:]); err == nil && (word[0] == 'x' || word[0] == '@') && i < len(f.Parameters) {
			return spell(f.Parameters[i])
		}
		return word
	})
}

// WithDecimals writes each whole number of an expression with a decimal point, so that ROOT does not divide integers.
func WithDecimals(expression string) string {
	return wordPattern().ReplaceAllStringFunc(expression, func(word string) string {
		if strings.Trim(word, "0123456789") == "" {
			return word + ".0"
		}
		return word
	})
}
