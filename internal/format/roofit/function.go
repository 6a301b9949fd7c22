package roofit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/formula"
)

// term returns a variable or a function as an expression.
func (t *Translator) term(n *Node) term {
	if text, known := t.terms[n]; known {
		return text
	}
	defer t.leave()
	if !t.enter(n) {
		return "1"
	}
	var text term
	if f, found := t.scope.Replace(n); found {
		text = term("(" + f.Text(func(name string) string { return string(t.parameterTerm(name)) }) + ")")
	} else {
		text = t.function(n)
	}
	if t.tooLong(len(text)) {
		return "1"
	}
	t.terms[n] = text
	return text
}

// tooLong refuses an expression of too many characters, and reports whether there has been any error.
func (t *Translator) tooLong(length int) bool {
	if length > formula.MaxLength {
		t.failf("with the functions that it uses written out, it is longer than the limit of %d characters", formula.MaxLength)
	}
	return t.err != nil
}

// functions holds those that are one expression in their members.
var functions = map[string]string{
	"RooLinearVar": "offset+var*slope",
	"RooRatio":     "numerator/denominator",
	"AsymPow":      kappaExpression("theta", "kappaLow", "kappaHigh"),
}

// kappaExpression writes Combine's asymmetric log-normal, which is down at -1 and up at 1, as a formula in t.
func kappaExpression(t, down, up string) string {
	const step = "(T>=0.5 ? 1 : (T<=-0.5 ? -1 : T*(3.75+T*T*(12*T*T-10))))" // h(2T)
	return strings.NewReplacer("T", t, "D", down, "U", up).Replace("exp(0.5*T*(log(U/D)+log(U*D)*" + step + "))")
}

func (t *Translator) function(n *Node) term {
	switch n.Class {
	case ConstVar:
		return t.literal(n.Value)
	case RealVar, Category:
		return t.variable(n)
	case "RooFormulaVar":
		return t.userFormula(n)
	case "RooProduct", "RooCheapProduct", "ProcessNormalization":
		return t.joined("*", "1", t.termsOf(t.factors(n)))
	case "RooAddition":
		return t.joined("+", "0", t.termsOf(n.list("set")))
	case "RooFracRemainder":
		return "(1-" + t.joined("+", "0", t.termsOf(n.list("set1"))) + ")"
	case "RooRecursiveFraction": // a0 (1 - a1) (1 - a2) ...
		terms := t.termsOf(n.list("list"))
		for i := 1; i < len(terms); i++ {
			terms[i] = "(1-" + terms[i] + ")"
		}
		return t.joined("*", "1", terms)
	case "RooRealSumFunc":
		return t.weightedSum(n)
	case "RooPolyVar":
		return t.polynomial(n)
	case "RooSpline1D":
		return t.spline(n)
	case "RooHistFunc":
		return t.tabulated(n)
	case flexibleInterpVar:
		return t.interpolated(n)
	}
	switch {
	case functions[n.Class] != "":
		return t.inMembers(n, functions[n.Class])
	case n.IsPDF:
		t.failf("a pdf cannot be the argument of a function, since its normalisation would be in doubt; use a RooAddPdf or a RooProdPdf")
	default:
		t.refuse(n, "a function")
	}
	return "1"
}

func (t *Translator) termsOf(nodes []*Node) []term {
	terms, length := make([]term, len(nodes)), 0
	for i, n := range nodes {
		terms[i] = t.term(n)
		length += len(terms[i])
		t.tooLong(length)
	}
	if t.err != nil {
		return slices.Repeat([]term{"1"}, len(nodes))
	}
	return terms
}

func (t *Translator) joined(operator string, none term, terms []term) term {
	var text strings.Builder
	for _, one := range terms {
		text.WriteString(operator + string(one))
		if t.tooLong(text.Len()) {
			return "1"
		}
	}
	return "(" + cmp.Or(term(strings.TrimPrefix(text.String(), operator)), none) + ")"
}

// substituted puts a term in the place of each word of an expression for which replace gives one.
func (t *Translator) substituted(expression string, replace func(word string) term) term {
	var text strings.Builder
	for word := range words(expression) {
		text.WriteString(cmp.Or(string(replace(word)), word))
		if t.tooLong(text.Len()) {
			return "1"
		}
	}
	return term("(" + text.String() + ")")
}

// inMembers writes out an expression in a node's members. LOW and HIGH are the ends of the observable's range.
func (t *Translator) inMembers(n *Node, expression string) term {
	members := Names(expression)
	if len(members) == 1 && members[0] == expression {
		return t.term(t.argument(n, expression))
	}
	return t.substituted(expression, func(word string) term {
		switch {
		case word == "LOW":
			return number(t.x.Edges[0])
		case word == "HIGH":
			return number(t.x.Edges[t.x.bins()])
		case slices.Contains(members, word):
			return t.term(t.argument(n, word))
		}
		return ""
	})
}

// userExpression returns that of a RooFormulaVar or a RooGenericPdf in @0, @1 and so on, once it is known to be sound.
func (t *Translator) userExpression(n *Node) string {
	expression, arguments := positional(n), len(n.list("actualVars"))
	if key := strconv.Itoa(arguments) + " " + expression; !t.checked[key] && t.err == nil {
		_, err := formula.Compile(expression, make([]string, arguments))
		for _, name := range Names(expression) {
			if !strings.EqualFold(name, "pi") {
				err = fmt.Errorf("it uses %q, which is not defined", name)
			}
		}
		if strings.ContainsAny(expression, "#$") {
			err = errors.New("its formula has a # or a $; refer to its arguments by their names")
		}
		t.check(cmp.Or(err, formula.CheckTFormula(expression)))
		t.checked[key] = true
	}
	if t.err != nil {
		return "1"
	}
	return expression
}

func (t *Translator) userFormula(n *Node) term {
	return t.substituted(t.userExpression(n), func(word string) term {
		if digits, isArgument := strings.CutPrefix(word, "@"); isArgument {
			i, _ := strconv.Atoi(digits)
			return t.term(n.list("actualVars")[i])
		}
		return ""
	})
}

// weightedSum writes a RooRealSumFunc or a RooRealSumPdf. Without a last coefficient, that is 1 less the others.
func (t *Translator) weightedSum(n *Node) term {
	terms, coefficients := t.termsOf(n.list("funcList")), t.termsOf(n.list("coefList"))
	if len(coefficients) == len(terms)-1 {
		coefficients = append(coefficients, "(1-"+t.joined("+", "0", coefficients)+")")
	}
	if len(coefficients) != len(terms) {
		t.failf("it has %d coefficients for %d functions", len(coefficients), len(terms))
		return "1"
	}
	for i := range terms {
		terms[i] += "*" + coefficients[i]
	}
	if n.flag("doFloor") {
		return "max(0," + t.joined("+", "0", terms) + ")"
	}
	return t.joined("+", "0", terms)
}

// polynomial writes the sum of c_i x^(i + lowestOrder) by Horner's rule.
func (t *Translator) polynomial(n *Node) term {
	x, text := t.inMembers(n, "x"), term("0")
	for i, coefficient := range slices.Backward(t.termsOf(n.list("coefList"))) {
		if i == len(n.list("coefList"))-1 {
			text = coefficient
		} else {
			text = t.joined("+", "", []term{coefficient, x + "*" + text})
		}
	}
	if order := n.number("lowestOrder"); order > 0 {
		return "(pow(" + x + "," + number(order) + ")*" + text + ")"
	}
	return text
}

// spline writes Combine's RooSpline1D.
func (t *Translator) spline(n *Node) term {
	kind := n.member("type").Text
	function := map[string]term{"CSPLINE": "spline", "LINEAR": "interpolate"}[kind]
	if function == "" {
		t.failf("it is of the type %q, and only CSPLINE and LINEAR are supported", kind)
	}
	return t.throughPoints(function, t.argument(n, "xvar"), n.member("x").Numbers, n.member("y").Numbers)
}

// tabulated writes a RooHistFunc. Its straight lines join the bins' centres, and are level in the outer half bins.
func (t *Translator) tabulated(n *Node) term {
	argument, edges, contents := t.histogram(n)
	if t.err != nil {
		return "1"
	}
	x, y := []float64{edges[0]}, []float64{contents[0]}
	for i, content := range contents {
		x, y = append(x, (edges[i]+edges[i+1])/2), append(y, content)
	}
	if n.flag("intOrder") {
		return t.throughPoints("interpolate", argument, append(x, edges[len(contents)]), append(y, contents[len(contents)-1]))
	}
	at := t.term(argument)
	return "(" + at + "<" + number(edges[0]) + "||" + at + ">" + number(edges[len(contents)]) + " ? 0 : " + t.staircase(at, edges, contents) + ")"
}

// staircase finds the content of a term's bin by bisection.
func (t *Translator) staircase(at term, edges, contents []float64) term {
	half := len(contents) / 2
	if half == 0 || t.tooLong(len(at)*half) {
		return t.literal(contents[0])
	}
	return "(" + at + "<" + number(edges[half]) + " ? " + t.staircase(at, edges, contents[:half]) + " : " + t.staircase(at, edges[half:], contents[half:]) + ")"
}

// throughPoints writes a function that interpolates, and refuses an argument that lies beyond the points.
func (t *Translator) throughPoints(function term, argument *Node, x, y []float64) term {
	if len(x) < 2 || len(x) != len(y) {
		t.failf("it has %d values at %d points; give two or more of each", len(y), len(x))
		return "1"
	}
	if !t.isVarying(argument) {
		if value := t.start(argument); value < x[0] || value > x[len(x)-1] {
			t.failf("it is defined from %g to %g, but %s is %g; give a value within that", x[0], x[len(x)-1], argument.Name, value)
		}
	}
	terms := []term{t.term(argument)}
	for i := range x {
		terms = append(terms, t.literal(x[i]), t.literal(y[i]))
	}
	return function + t.joined(",", "", terms)
}

// histogram returns the argument and the bins of a RooHistFunc or a RooHistPdf.
func (t *Translator) histogram(n *Node) (argument *Node, edges, contents []float64) {
	arguments, data := slices.Concat(n.list("depList"), n.list("pdfObsList")), n.member("dataHist").Data
	switch order := n.number("intOrder"); {
	case data == nil:
		t.failf("it lacks its histogram")
	case len(arguments) != 1 || len(data.Axes) != 1:
		t.failf("it has the variables %s, and only one is supported", listOf(arguments))
	case order > 1 || order > 0 && n.flag("cdfBoundaries"):
		t.failf("its interpolation is of order %g, or for a cumulative distribution, and only plain orders 0 and 1 are supported", order)
	}
	if t.err != nil {
		return Constant(1), nil, nil
	}
	h, err := data.Histogram()
	t.check(err)
	return arguments[0], h.Edges, h.Sums
}
