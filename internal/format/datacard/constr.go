package datacard

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/model"
)

// A constr is a line that holds a formula near zero, as Gaussian(0 | formula, width).
type constr struct {
	variable
	// sigma is the width. If a parameter is that, sigma is 1 and the formula is divided by its last argument.
	sigma        float64
	hasParameter bool
}

// readConstr reads "formula [arguments] width". The arguments may stand in braces. Any of them, and the width, may be a constant NAME[VALUE].
func (c *card) readConstr(line int, name string, args []string) (err error) {
	if len(args) != 2 && len(args) != 3 {
		return errors.New("write NAME constr FORMULA WIDTH or NAME constr FORMULA a,b WIDTH, with no spaces in the formula or the list")
	}
	arguments := namesIn(args[0])
	if len(args) == 3 {
		arguments = strings.Split(strings.Trim(args[1], "{}"), ",")
	}
	k := &constr{variable: variable{place: place{c.name, line}, Parameter: model.Parameter{Name: name}}, sigma: 1}
	expression, width := args[0], args[len(args)-1]
	if k.hasParameter = !isNumber(width); k.hasParameter {
		expression, arguments = "("+expression+")/@"+strconv.Itoa(len(arguments)), append(arguments, width)
	} else if k.sigma, _ = number(width); k.sigma <= 0 {
		return fmt.Errorf("the width of %q is %g; give one above zero", name, k.sigma)
	}
	for i := range arguments {
		if arguments[i], err = c.readConstant(line, arguments[i]); err != nil {
			return err
		}
	}
	if len(arguments) == 0 {
		return fmt.Errorf("the formula of %q names no parameter; list its arguments after it, as in a,b,c", name)
	}
	c.constrs = append(c.constrs, k)
	return k.readFormula([]string{expression, strings.Join(arguments, ",")})
}

// namesIn returns the names in a formula, other than those of functions.
func namesIn(expression string) (names []string) {
	for _, span := range termPattern().FindAllStringIndex(expression, -1) {
		term := expression[span[0]:span[1]]
		if !isNumber(term) && !strings.ContainsAny(term, "@[") && !strings.HasPrefix(expression[span[1]:], "(") && !slices.Contains(names, term) {
			names = append(names, term)
		}
	}
	return names
}

// readConstant returns the name in a word, and defines it if the word is NAME[VALUE].
func (c *card) readConstant(line int, word string) (string, error) {
	name, rest, hasValue := strings.Cut(word, "[")
	text, closed := strings.CutSuffix(rest, "]")
	if name == "" || isNumber(name) || strings.ContainsAny(name, ",]") || hasValue && (!closed || !isNumber(text)) {
		return "", fmt.Errorf("%.40q is neither a name nor a constant such as delta[0.01]", word)
	}
	if !hasValue {
		return name, nil
	}
	value, _ := number(text)
	if i := slices.IndexFunc(c.variables, func(v *variable) bool { return v.Name == name }); i >= 0 {
		if v := c.variables[i]; !v.Fixed || v.Init != value {
			return "", fmt.Errorf("line %d defines %q otherwise; make the two agree, or rename one", v.line, name)
		}
		return name, nil
	}
	return name, c.readExtArg(line, name, []string{text, "[const]"})
}

// penalties states the constr lines. A name that no line defines is left for a physics model, as multiSignalModel defines r_1 in Combine.
func (c *card) penalties(s *scope) (penalties []model.Penalty, err error) {
	for _, k := range c.constrs {
		if earlier := s.constrs[k.Name]; earlier != nil && (!k.sameAs(&earlier.variable) || k.sigma != earlier.sigma) {
			return nil, at(k.line, fmt.Errorf("%s has another constr called %q; rename one", c.cite(earlier.place), k.Name))
		} else if earlier != nil {
			continue
		}
		s.constrs[k.Name] = k
		if width := k.arguments[len(k.arguments)-1]; k.hasParameter {
			if i, defined := s.index[width]; !defined || !s.parameters[i].Fixed || s.parameters[i].Init <= 0 {
				return nil, at(k.line, fmt.Errorf("the width %q must be a constant above zero; write a number, or %s[0.01]", width, width))
			}
		}
		f := &function{Formula: model.Formula{Name: k.Name}}
		f.Expression = replacePositions(k.expression, "@", func(i int) string {
			if inner := s.formulas[k.arguments[i]]; inner != nil {
				return f.embed(inner)
			}
			return f.place(k.arguments[i])
		})
		penalties = append(penalties, model.Penalty{Formula: f.Formula, Sigma: k.sigma})
	}
	return penalties, nil
}
