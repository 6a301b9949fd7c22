package histfactory

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/lazy"
	"github.com/wilks-hep/wilks/internal/quantity"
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
		return model.Variable(word), slices.Contains(dependents, word)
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
		number, err := quantity.Float(strings.TrimSpace(field))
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
	// A word is a name or a number.
	wordPattern = lazy.Regexp(`[\d.]+(?:[eE][-+]?\d+)?|[@A-Za-z_]\w*`)
)

// NewFormula converts an expression of RooFit's. For each word in it, resolve returns
// the parameter or the function that the word stands for, if any.
func NewFormula(name, expression string, resolve func(word string) (model.Formula, bool)) (model.Formula, error) {
	f, err := model.NewFormula(name, expression, func(word string) (model.Formula, error) {
		if f, ok := resolve(word); ok {
			return f, nil
		}
		return model.Formula{}, fmt.Errorf("it uses %q, which is not defined", word)
	})
	if err = cmp.Or(formula.CheckTFormula(expression), err); err != nil {
		return f, fmt.Errorf("function %q: %w", name, err)
	}
	return f, nil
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
