package roofit

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/model"
)

// Scale multiplies a sample by a function, and returns the constant that is left for its yields.
// A product is taken apart, so that a parameter in it is a Factor, and a systematic a Rate.
func (t *Translator) Scale(s *model.Sample, n *Node) (constant float64) {
	t.steps = 0
	return t.scale(s, n)
}

func (t *Translator) scale(s *model.Sample, n *Node) (constant float64) {
	defer t.leave()
	if !t.enter(n) || !t.step() {
		return 1
	}
	if _, replaced := t.scope.Replace(n); !replaced && !t.isVarying(n) {
		if constant, done := t.scaleByParts(s, n); done {
			return constant
		}
	}
	f := t.Formula(n)
	if f.Parameters == nil {
		return t.Start(f)
	}
	s.Formulas = append(s.Formulas, f)
	return 1
}

// scaleByParts is scale for the nodes that need no formula of their own.
func (t *Translator) scaleByParts(s *model.Sample, n *Node) (constant float64, done bool) {
	switch {
	case n.Class == ConstVar, n.IsConstant && strings.HasPrefix(n.Name, "binWidth_"): // HistFactory's, until ROOT 6.24
		return n.Value, true
	case t.plain(n) != "":
		s.MultiplyBy(t.plain(n))
		t.floor(n)
		return 1, true
	case n.Class == "AsymPow":
		return 1, t.addKappa(s, n)
	case n.Class == flexibleInterpVar:
		return n.number("nominal"), t.addRates(s, n)
	}
	factors := t.factors(n)
	constant = 1
	for _, factor := range factors {
		constant *= t.scale(s, factor)
	}
	return constant, factors != nil
}

// floor keeps a free factor that has no range at or above zero, unless it is of interest.
func (t *Translator) floor(n *Node) {
	p := t.scope.Parameter(n)
	if math.IsInf(p.Min, -1) && math.IsInf(p.Max, 1) && p.Init > 0 && !p.Fixed && p.Constraint.Shape == model.Unconstrained && !t.scope.IsPOI(p.Name) {
		*p, t.floored[n.Name] = p.Unbounded(0), true
	}
}

func hasRate(s *model.Sample, parameter string) bool {
	return slices.ContainsFunc(s.Rates, func(r model.Rate) bool { return r.Parameter == parameter })
}

// addKappa gives a sample the Rate of an AsymPow, and reports whether it is one.
func (t *Translator) addKappa(s *model.Sample, n *Node) bool {
	name, down, up := t.plain(t.argument(n, "theta")), t.argument(n, "kappaLow"), t.argument(n, "kappaHigh")
	if name == "" || hasRate(s, name) || down.Class != ConstVar || up.Class != ConstVar {
		return false
	}
	s.Rates = append(s.Rates, model.Rate{Parameter: name, Down: down.Value, Up: up.Value, Interpolation: model.LogPolynomial})
	return true
}

// factors returns those of a product, or nil for any other node.
func (t *Translator) factors(n *Node) []*Node {
	switch n.Class {
	case "RooProduct":
		return slices.Concat(n.list("compRSet"), n.list("compCSet"))
	case "RooCheapProduct":
		return append([]*Node{Constant(n.number("offset"))}, n.list("terms")...)
	case "ProcessNormalization":
		return t.normalisation(n)
	case "RooFormulaVar":
		factors := t.operands(n, "*/", "+-?<>=!&|%")
		if slices.ContainsFunc(factors, func(factor *Node) bool { return factor.Name != n.Name && factor.Class != ConstVar }) {
			return factors
		}
	}
	return nil
}

// summands returns those of a sum, or else the node itself.
func (t *Translator) summands(n *Node) []*Node {
	switch n.Class {
	case "RooAddition":
		return n.list("set")
	case "RooFormulaVar":
		return t.operands(n, "+-", "?<>=!&|")
	}
	return []*Node{n}
}

// operands takes a RooFormulaVar apart at some operators. A part that is neither an argument nor a number has the name of the whole.
func (t *Translator) operands(n *Node, operators, looser string) (parts []*Node) {
	for _, text := range operands(t.userExpression(n), operators, looser) {
		text = strings.TrimSpace(strings.TrimLeft(text, "*+"))
		if rest, divides := strings.CutPrefix(text, "/"); divides {
			text = "1.0/" + rest
		}
		if i, err := strconv.Atoi(strings.TrimPrefix(text, "@")); err == nil && text[0] == '@' {
			parts = append(parts, n.list("actualVars")[i])
		} else if x, err := strconv.ParseFloat(text, 64); err == nil {
			parts = append(parts, Constant(x))
		} else {
			parts = append(parts, &Node{Name: n.Name, Class: n.Class, members: []Member{n.member("actualVars"), {Name: "formExpr", Text: text}}})
		}
	}
	return parts
}

// normalisation returns the factors of Combine's ProcessNormalization.
func (t *Translator) normalisation(n *Node) []*Node {
	symmetric, asymmetric := n.member("logKappa").Numbers, n.member("logAsymmKappa").Numbers
	thetas := slices.Concat(n.list("thetaList"), n.list("asymmThetaList"))
	if len(symmetric) != len(n.list("thetaList")) || len(asymmetric) != 2*len(n.list("asymmThetaList")) {
		t.failf("it does not have one kappa for each nuisance, so it is damaged")
		return nil
	}
	lows, highs := slices.Concat(symmetric, asymmetric[:len(asymmetric)/2]), slices.Concat(symmetric, asymmetric[len(asymmetric)/2:])
	factors := []*Node{Constant(n.number("nominalValue"))}
	for i, theta := range thetas {
		if i < len(symmetric) {
			lows[i] = -lows[i]
		}
		factors = append(factors, &Node{Name: n.Name, Class: "AsymPow", members: []Member{
			{Name: "theta", Nodes: []*Node{theta}},
			{Name: "kappaLow", Nodes: []*Node{Constant(math.Exp(lows[i]))}},
			{Name: "kappaHigh", Nodes: []*Node{Constant(math.Exp(highs[i]))}},
		}})
	}
	return append(factors, n.list("otherFactorList")...)
}
