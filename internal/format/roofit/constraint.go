package roofit

import (
	"maps"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/model"
)

// SetGlobal makes a variable an auxiliary measurement with some value, whether or not it is constant.
func (t *Translator) SetGlobal(name string, value float64) { t.globals[name] = value }

// AddConstraint keeps a pdf that depends on no observable, or each factor of one, for Constrain.
func (t *Translator) AddConstraint(pdf *Node) {
	if t.isKept[pdf] {
		return
	}
	t.isKept[pdf] = true
	if pdf.Class != "RooProdPdf" {
		t.constraints = append(t.constraints, pdf)
		return
	}
	for _, factor := range pdf.list("pdfList") {
		t.AddConstraint(factor)
	}
}

// Constrain gives the parameters the constraints that have been kept. It passes over those on which the model does not depend.
func (t *Translator) Constrain() {
	t.observe()
	for _, pdf := range t.constraints {
		if slices.ContainsFunc(pdf.Variables(), func(v *Node) bool { return t.used(v) != nil && (t.isFree(v) || isConstraint(pdf)) }) {
			t.Apply(pdf, "")
		}
	}
	t.constraints = nil
	for _, name := range slices.Sorted(maps.Keys(t.logarithms)) {
		if t.used(&Node{Name: name}) != nil {
			t.failf("%q has a log-normal constraint, which is not supported for the parameter of a modifier", name)
		}
	}
}

func isConstraint(pdf *Node) bool {
	return slices.Contains([]string{"RooGaussian", "SimpleGaussianConstraint", "RooBifurGauss", "RooPoisson", "SimplePoissonConstraint", "RooGamma"}, pdf.Class)
}

// used returns the parameter of a variable, or nil if the model has none so far.
func (t *Translator) used(variable *Node) *model.Parameter {
	if _, isGlobal := t.globals[variable.Name]; isGlobal {
		return nil
	}
	return t.scope.Find(histfactory.ElementName(variable.Name))
}

func (t *Translator) isFree(variable *Node) bool {
	_, isGlobal := t.globals[variable.Name]
	return !variable.IsConstant && !isGlobal
}

// Apply gives a constraint to the variable that has some name or, without one, to the variable that it has as its parameter.
func (t *Translator) Apply(pdf *Node, name string) {
	defer t.leave()
	if !t.enter(pdf) || t.isReplaced[pdf] {
		return
	}
	var variable *Node
	c := model.Constraint{Shape: model.Gaussian}
	switch pdf.Class {
	case "RooUniform":
		return
	case "RooGaussian", "SimpleGaussianConstraint":
		variable, c.Observed = t.sides(name, t.argument(pdf, "x"), t.argument(pdf, "mean"))
		c.Sigma = math.Abs(t.constant(t.argument(pdf, "sigma")))
		t.noteTruncation(pdf, c)
	case "RooBifurGauss":
		variable, c.Observed = t.sides(name, t.argument(pdf, "x"), t.argument(pdf, "mean"))
		c.SigmaBelow, c.Sigma = t.constant(t.argument(pdf, "sigmaL")), t.constant(t.argument(pdf, "sigmaR"))
		if variable != t.argument(pdf, "x") {
			c.SigmaBelow, c.Sigma = c.Sigma, c.SigmaBelow
		}
	case "RooPoisson", "SimplePoissonConstraint":
		c = model.Constraint{Shape: model.Poisson, Observed: count(pdf, t.constant(t.argument(pdf, "x")))}
		variable, c.Tau = t.multiple(name, t.argument(pdf, "mean"))
	case "RooGamma": // x^(gamma-1) exp(-x/beta) is in proportion to Poisson(gamma-1 | x/beta).
		variable = t.argument(pdf, "x")
		c = model.Constraint{Shape: model.Poisson, Observed: t.constant(t.argument(pdf, "gamma")) - 1, Tau: 1 / t.constant(t.argument(pdf, "beta"))}
		if t.constant(t.argument(pdf, "mu")) != 0 {
			t.failf("as a constraint, it must have mu = 0")
		}
	default:
		t.failf("its class is not supported as a constraint, only Gaussian, two-width Gaussian, Poisson, gamma, log-normal and uniform ones; " +
			"a log-normal must be of a nuisance parameter, with a median and a factor")
		return
	}
	t.SetConstraint(variable, c)
}

// noteTruncation tells of a Gaussian that RooFit cuts off nearby, as it normalises a constraint over the range of its global observable.
func (t *Translator) noteTruncation(pdf *Node, c model.Constraint) {
	const near = 3 // widths
	for _, side := range slices.Concat(pdf.list("x"), pdf.list("mean")) {
		if _, isGlobal := t.globals[side.Name]; isGlobal && pdf.Class == "RooGaussian" && min(c.Observed-side.Min, side.Max-c.Observed) < near*c.Sigma {
			t.notef("some Gaussian constraints are not cut off at the ends of their global observables' ranges, which lie within %d sigma, so results differ from RooFit's", near)
		}
	}
}

// SetConstraint gives a variable's parameter a constraint.
func (t *Translator) SetConstraint(variable *Node, c model.Constraint) {
	if variable.Class != RealVar {
		t.failf("the constraint is on the function %q, and only parameters can be constrained", variable.Name)
	} else if t.logarithms[variable.Name] != "" {
		t.failf("parameter %q has two different constraints, and can have only one", variable.Name)
	}
	if t.err != nil {
		return
	}
	p := t.scope.Parameter(variable)
	if p.Constraint.Shape != model.Unconstrained && p.Constraint != c {
		t.failf("parameter %q has two different constraints, and can have only one", variable.Name)
	}
	p.Constraint = c
	if c.Shape == model.Gaussian && t.floored[variable.Name] {
		p.Min = math.Inf(-1)
	}
}

// sides tells the parameter from the constant among two arguments of a constraint. Without
// its name, the parameter is the one that is not constant, or else the one that a sample uses.
func (t *Translator) sides(name string, a, b *Node) (variable *Node, constant float64) {
	isFixed := func(n *Node) bool { return !slices.ContainsFunc(n.Variables(), t.isFree) }
	isUsed := b.Class == RealVar && t.used(b) != nil
	if b.Name == name || name == "" && (isFixed(a) && (isUsed || !isFixed(b) || a.Class != RealVar) || isUsed && t.used(a) == nil) {
		a, b = b, a
	}
	if name != "" && a.Name != name {
		t.failf("the constraint must have the parameter %q itself as an argument", name)
	}
	return a, t.constant(b)
}

// multiple returns the parameter and the constant of which the mean of a Poisson constraint is the product.
func (t *Translator) multiple(name string, mean *Node) (variable *Node, tau float64) {
	switch factors := t.factors(mean); len(factors) {
	case 0:
		return mean, 1
	case 2:
		return t.sides(name, factors[0], factors[1])
	}
	t.failf("the mean of a Poisson constraint must be a parameter, or one times a constant")
	return mean, 1
}

// constant returns the value of an argument that no fit moves. Its variables do not become parameters.
func (t *Translator) constant(n *Node) float64 {
	fixed := NewTranslator(nothing{})
	for _, variable := range n.Variables() {
		value, isGlobal := t.globals[variable.Name]
		if !isGlobal {
			value = variable.Value
		}
		fixed.globals[variable.Name] = value
		if t.isFree(variable) {
			t.failf("%q must be constant to serve in a constraint", variable.Name)
		}
	}
	if n.Class == RealVar {
		return fixed.globals[n.Name]
	}
	value := fixed.start(n)
	t.check(fixed.err)
	return value
}

// nothing is the scope of a function that has no parameters.
type nothing struct{ Scope }

func (nothing) Replace(*Node) (model.Formula, bool) { return model.Formula{}, false }

// FindLogNormals puts its logarithm, which has a Gaussian constraint, in the place of each variable with a log-normal one.
// That must be known before any sample uses the variable.
func (t *Translator) FindLogNormals(pdf *Node, data *Data) {
	pdf.Walk(t.searched, func(n *Node) {
		isMeasured := func(v *Node) bool { return data.Axis(v.Name) != nil }
		if n.Class == "RooLognormal" && !n.flag("useStandardParametrization") && !slices.ContainsFunc(n.Variables(), isMeasured) {
			t.addLogNormal(n)
		}
	})
}

func (t *Translator) addLogNormal(pdf *Node) {
	defer t.leave()
	t.enter(pdf)
	if !slices.ContainsFunc(pdf.Variables(), t.isFree) {
		return
	}
	x := t.argument(pdf, "x")
	variable, median := t.sides("", x, t.argument(pdf, "m0"))
	if variable.Class != RealVar || t.scope.IsPOI(variable.Name) || t.used(variable) != nil || t.logarithms[variable.Name] != "" {
		return
	}
	c := model.Constraint{Shape: model.Gaussian, Observed: math.Log(median), Sigma: math.Abs(math.Log(t.constant(t.argument(pdf, "k"))))}
	if variable == x { // The density's factor 1/x moves its peak.
		c.Observed -= c.Sigma * c.Sigma
	}
	logarithm := &Node{Name: "log_" + variable.Name, Class: RealVar, Value: math.Log(variable.Value), Min: math.Log(max(variable.Min, 0)), Max: math.Log(variable.Max)}
	t.SetConstraint(logarithm, c)
	t.logarithms[variable.Name], t.isReplaced[pdf] = histfactory.ElementName(logarithm.Name), true
	t.notef("%q has a log-normal constraint, so its logarithm %q is the parameter", variable.Name, logarithm.Name)
}
