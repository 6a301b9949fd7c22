package roofit

import (
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/model"
)

// Density returns a pdf's shape in the observable. It refuses a pdf that holds a constraint, or a number of events of its own.
func (t *Translator) Density(pdf *Node) model.Density {
	t.steps = 0
	d := t.density(pdf)
	const rounding = 1e-4 // as in Combine
	if pdf.Class != "RooProdPdf" && isExtended(pdf) && math.Abs(t.Start(t.formula("", t.expected(pdf)))-1) > rounding {
		t.failf("%v has a number of events of its own; give its shape alone, and that number as %s_norm", pdf, pdf.Name)
	}
	if len(t.constraints) > 0 {
		t.failf("%v has the factor %v, which does not depend on %q; remove it, and state a constraint apart", pdf, t.constraints[0], t.x.Name)
	}
	return d
}

func (t *Translator) density(n *Node) (d model.Density) {
	defer t.leave()
	if !t.enter(n) || !t.step() {
		return d
	}
	if !t.isVarying(n) {
		t.failf("it does not depend on the observable %q", t.x.Name)
	}
	t.checkRange("is normalised in", n.member("normRange").Text)
	d = t.composite(n)
	if d.Kind == "" {
		d = t.simple(n)
	}
	d.Name = n.Name
	return d
}

// checkRange refuses a named range of the observable, unless it is the whole, as it is if it is not defined.
func (t *Translator) checkRange(verb, name string) {
	if name == "" || t.xVariable == nil {
		return
	}
	low, high := t.x.ends()
	if ends, defined := t.xVariable.ranges[name]; strings.Contains(name, ",") || defined && !SameEdges([]float64{low, high}, ends[:]) {
		t.failf("it %s the range %q, and only the whole range of %q is supported; clear that setting before writing it", verb, name, t.x.Name)
	}
}

// composite returns the density of a pdf that is made of others, or else the zero value.
func (t *Translator) composite(n *Node) (d model.Density) {
	switch n.Class {
	case "RooAddPdf":
		t.checkCoefficients(n)
		d = model.Density{Kind: model.Sum, Parts: t.densities(n.list("pdfList")), Arguments: t.formulas(n.list("coefList"))}
		if d.Arguments == nil && len(d.Parts) > 1 {
			for _, part := range n.list("pdfList") {
				d.Arguments = append(d.Arguments, t.formula(part.Name, t.expected(part)))
			}
		}
	case "RooProdPdf":
		d = model.Density{Kind: model.Product, Parts: t.densities(t.shapeFactors(n))}
	case "RooEffProd":
		d = model.Density{Kind: model.Product, Parts: []model.Density{t.density(t.argument(n, "pdf")), t.expression(n, t.inMembers(n, "eff"))}}
	case "RooExtendPdf":
		return t.density(t.argument(n, "pdf"))
	case "RooMultiPdf":
		return t.choice(n)
	case "RooFFTConvPdf":
		return t.convolution(n, "x", "pdf1", "pdf2")
	case "RooNumConvPdf":
		return t.convolution(n, "origVar", "origPdf", "origModel")
	}
	if len(d.Parts) == 1 {
		return d.Parts[0]
	}
	return d
}

func (t *Translator) densities(pdfs []*Node) []model.Density {
	parts := make([]model.Density, len(pdfs))
	for i, pdf := range pdfs {
		parts[i] = t.density(pdf)
	}
	return parts
}

func (t *Translator) formulas(nodes []*Node) (formulas []model.Formula) {
	for _, n := range nodes {
		formulas = append(formulas, t.Formula(n))
	}
	return formulas
}

// checkCoefficients refuses a RooAddPdf whose coefficients count events in another range or in other variables.
func (t *Translator) checkCoefficients(n *Node) {
	t.checkRange("has coefficients that hold in", n.member("refCoefRangeName").Text)
	if names := n.member("refCoefNorm").Names; len(names) > 0 && !slices.Contains(names, t.x.Name) {
		t.failf("its coefficients are fixed to a normalisation in %s, and not in the observable %q", strings.Join(names, ", "), t.x.Name)
	}
	if parts, coefficients := len(n.list("pdfList")), len(n.list("coefList")); coefficients > parts || coefficients > 0 && coefficients < parts-1 {
		t.failf("it has %d coefficients for %d pdfs", coefficients, parts)
	}
}

// shapeFactors returns the factors of a RooProdPdf that depend on an observable, and keeps the others as constraints.
func (t *Translator) shapeFactors(n *Node) (factors []*Node) {
	for _, factor := range n.list("pdfList") {
		if t.isVarying(factor) {
			factors = append(factors, factor)
		} else {
			t.AddConstraint(factor)
		}
	}
	if len(factors) > 1 && n.member("pdfNSetList").Names != nil {
		t.failf("it has conditional factors, which are not supported")
	}
	return factors
}

// usualPenalty is that of a RooMultiPdf from before it stored its own, for each parameter.
const usualPenalty = 0.5

// choice states Combine's RooMultiPdf.
func (t *Translator) choice(n *Node) model.Density {
	d := model.Density{Kind: model.Choice, Parts: t.densities(n.list("c")), Penalty: n.number("cFactor")}
	if n.member("cFactor").Numbers == nil {
		d.Penalty = usualPenalty
	}
	index := t.argument(n, "x")
	if index.Class != Category {
		t.failf("its index %v is no %s", index, Category)
	}
	if t.err != nil {
		return d
	}
	p := t.scope.Parameter(index)
	d.Index = p.Name
	if p.Choices == nil {
		for _, part := range d.Parts {
			p.Choices = append(p.Choices, part.Name)
		}
		p.Min, p.Max = 0, float64(len(d.Parts)-1)
	}
	// RooFit counts the parameters once, when the pdf is made. Only the differences between the counts matter.
	excess := map[float64]bool{}
	for i, stored := range n.list("corr")[:min(len(n.list("corr")), len(d.Parts))] {
		free := slices.DeleteFunc(d.Parts[i].Parameters(), func(name string) bool { return t.scope.Find(name).Fixed })
		excess[stored.Value-float64(len(free))] = true
	}
	if len(excess) > 1 && d.Penalty > 0 {
		t.notef("the penalty of %v counts the parameters that are free in each pdf, while Combine would use other counts, stored when it was made", n)
	}
	return d
}

func (t *Translator) convolution(n *Node, x, shape, resolution string) model.Density {
	low, high := t.x.ends()
	const rounding = 1e-9 // of the range
	isShifted := n.flag("shift1") || math.Abs(n.number("shift2")-(low+high)/2) > rounding*(high-low)
	switch {
	case !t.isObservable(t.argument(n, x)) || n.has("xprime"):
		t.failf("it must be a convolution in the observable %q itself", t.x.Name)
	case n.member("shift2").Numbers != nil && isShifted:
		t.failf("it shifts its pdfs by %g and %g, and not by 0 and the middle of the range, which is not supported; move their means instead", n.number("shift1"), n.number("shift2"))
	case n.Class == "RooFFTConvPdf":
		t.notef("a RooFFTConvPdf is taken as the exact convolution, without RooFit's grid and its wrapping at the ends of the range")
	}
	return model.Density{Kind: model.Convolution, Parts: t.densities([]*Node{t.argument(n, shape), t.argument(n, resolution)})}
}

func (t *Translator) expression(n *Node, text term) model.Density {
	return model.Density{Kind: model.Expression, Arguments: []model.Formula{t.formula(n.Name, text)}}
}

// simple returns the density of a pdf that is made of no other.
func (t *Translator) simple(n *Node) model.Density {
	class, _, _ := strings.Cut(n.Class, "<")
	switch class {
	case "RooGenericPdf":
		return t.expression(n, t.userFormula(n))
	case "RooRealSumPdf":
		return t.expression(n, t.weightedSum(n))
	case "RooPolynomial":
		if n.flag("lowestOrder") {
			return t.expression(n, "1+"+t.polynomial(n))
		}
		return t.expression(n, t.polynomial(n))
	case "RooUniform":
		return model.Density{Kind: model.Bernstein, Arguments: []model.Formula{model.Number(1)}}
	case "RooBernstein":
		return t.series(n, model.Bernstein)
	case "RooBernsteinFast":
		return t.series(n, model.Bernstein, model.Number(1))
	case "RooChebychev":
		return t.series(n, model.Chebychev)
	case "RooHistPdf":
		return t.histogramDensity(n)
	case "RooParametricHist":
		return t.parametricHistogram(n)
	case "RooKeysPdf":
		return t.kernelEstimate(n)
	}
	if n.has("expList") { // RooPowerSum, which ROOT 6.28 calls RooPower
		return t.powerSum(n)
	}
	if s, known := shapeOf(n); known {
		return t.standard(n, s)
	}
	if text := muonFormula(n); text != "" {
		return t.expression(n, t.inMembers(n, text))
	}
	t.refuse(n, "a density")
	return model.Density{}
}

func (t *Translator) standard(n *Node, s shape) model.Density {
	d := model.Density{Kind: s.kind}
	if s.kind == model.Normal && n.Class != "RooGaussModel" && t.isObservable(t.argument(n, "mean")) {
		s.x, s.arguments = "mean", []string{"x", "sigma"}
	}
	fits := s.kind != "" && t.isObservable(t.argument(n, s.x))
	for _, argument := range s.arguments {
		text, name := t.inMembers(n, argument), n.Name
		if n.has(argument) {
			name = t.argument(n, argument).Name
		}
		d.Arguments, fits = append(d.Arguments, t.formula(name, text)), fits && !strings.Contains(string(text), "#")
	}
	switch {
	case fits:
		return d
	case s.formula == "":
		t.failf("its first argument must be the observable %q itself, and no other may depend on that", t.x.Name)
	}
	return t.expression(n, t.inMembers(n, s.formula))
}

// needObservable refuses a pdf of a function of the observable.
func (t *Translator) needObservable(argument *Node) {
	if !t.isObservable(argument) {
		t.failf("its variable must be the observable %q itself, and not %v", t.x.Name, argument)
	}
}

func (t *Translator) series(n *Node, kind model.DensityKind, first ...model.Formula) model.Density {
	t.needObservable(t.argument(n, "x"))
	t.checkRange("has polynomials over", n.member("refRangeName").Text)
	return model.Density{Kind: kind, Arguments: append(first, t.formulas(n.list("coefList"))...)}
}

func (t *Translator) powerSum(n *Node) model.Density {
	x, terms, powers := t.inMembers(n, "x"), t.termsOf(n.list("coefList")), t.termsOf(n.list("expList"))
	if len(terms) != len(powers) {
		t.failf("it has %d coefficients for %d powers", len(terms), len(powers))
	}
	for i := 0; i < len(terms) && !t.tooLong(i*len(x)); i++ {
		terms[i] += "*pow(" + x + "," + powers[i] + ")"
	}
	return t.expression(n, t.joined("+", "0", terms))
}
