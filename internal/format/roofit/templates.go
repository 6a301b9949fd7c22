package roofit

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/model"
)

// This file reads the channels that HistFactory makes: a RooRealSumPdf of products of histograms.

const flexibleInterpVar = "RooStats::HistFactory::FlexibleInterpVar"

// codes returns the interpolation of each of a node's parameters.
func (t *Translator) codes(n *Node, parameters int) []Code {
	codes, numbers := make([]Code, parameters), n.member("interpCode").Numbers
	for i := range min(parameters, len(numbers)) {
		var err error
		codes[i], err = CodeOf(numbers[i], n.Class == flexibleInterpVar)
		t.check(err)
	}
	return codes
}

// rates returns those of a FlexibleInterpVar, relative to its nominal value and as yet without their parameters.
func (t *Translator) rates(n *Node) (rates []CodedRate) {
	low, high, nominal, parameters := n.member("low").Numbers, n.member("high").Numbers, n.number("nominal"), len(n.list("paramList"))
	switch boundary := n.member("interpBoundary").Numbers; {
	case len(low) != parameters || len(high) != parameters || !(nominal > 0):
		t.failf("it needs a nominal value above zero, and a low and a high one for each parameter")
		return nil
	case boundary != nil && n.number("interpBoundary") != 1:
		t.failf("it interpolates up to %g, and only 1 is supported", n.number("interpBoundary"))
	}
	for i, code := range t.codes(n, parameters) {
		rates = append(rates, CodedRate{model.Rate{Up: high[i] / nominal, Down: low[i] / nominal}, code})
	}
	return rates
}

// addRates gives a sample those of a FlexibleInterpVar, and reports whether it could: each needs a plain parameter of its own.
func (t *Translator) addRates(s *model.Sample, n *Node) bool {
	rates, taken := t.rates(n), map[string]bool{"": true}
	for _, r := range s.Rates {
		taken[r.Parameter] = true
	}
	for i := range rates {
		name := t.plain(n.list("paramList")[i])
		if taken[name] {
			return false
		}
		rates[i].Parameter, taken[name] = name, true
	}
	t.check(AddRates(s, rates))
	return true
}

// interpolated writes a FlexibleInterpVar as an expression.
func (t *Translator) interpolated(n *Node) term {
	var positions []string
	for _, position := range t.termsOf(n.list("paramList")) {
		positions = append(positions, string(position))
	}
	return "(" + t.literal(n.number("nominal")) + "*" + term(inOrder(t.rates(n), positions)) + ")"
}

// templateAxes returns the bins of the first histogram in a RooRealSumPdf, or nil if it is not made of histograms of the observables.
func (t *Translator) templateAxes(sum *Node) (axes []Axis) {
	var first *Node
	sum.Walk(map[*Node]bool{}, func(n *Node) {
		if first == nil && (n.Class == "RooHistFunc" && !n.flag("intOrder") || n.Class == "ParamHistFunc") && t.isVarying(n) {
			first = n
		}
	})
	if first == nil || sum.Class != "RooRealSumPdf" {
		return nil
	}
	for _, variable := range slices.Concat(first.list("depList"), first.list("dataVars")) {
		binned := variable
		if data := first.member("dataHist").Data; data != nil && data.Axis(first.axisName(variable.Name)) != nil {
			binned = data.Axis(first.axisName(variable.Name))
		}
		edges, err := binned.Edges()
		t.check(err)
		axes = append(axes, Axis{variable.Name, edges})
	}
	return axes
}

// axisName returns what the histogram of a RooHistFunc calls one of its variables.
func (n *Node) axisName(variable string) string {
	names := n.member("histObsList").Names
	if i := slices.IndexFunc(n.list("depList"), func(v *Node) bool { return v.Name == variable }); i >= 0 && i < len(names) {
		return names[i]
	}
	return variable
}

// A template gathers the factors of one sample.
type template struct {
	*Translator
	model.Sample
	axes []Axis
	// volumes holds the size of each bin. The yields are their powers, times the contents and any morphed histogram.
	volumes, contents []float64
	power             int
	morph             *Node
}

// templates returns the samples of a RooRealSumPdf.
func (t *Translator) templates(sum *Node, channel string, axes []Axis) (samples []model.Sample) {
	functions, coefficients := sum.list("funcList"), sum.list("coefList")
	if len(functions) != len(coefficients) {
		t.failf("it has %d coefficients for %d templates; give one for each", len(coefficients), len(functions))
	}
	volumes := []float64{1}
	for _, a := range axes {
		lower := volumes
		volumes = nil
		for bin := range a.bins() {
			volumes = append(volumes, floats.ScaleTo(make([]float64, len(lower)), a.Edges[bin+1]-a.Edges[bin], lower)...)
		}
	}
	for i := 0; i < len(functions) && t.err == nil; i++ {
		b := &template{Translator: t, axes: axes, volumes: volumes, contents: slices.Repeat([]float64{1}, len(volumes)), power: 1}
		b.Name = sampleName(functions[i].Name, channel)
		b.multiply(coefficients[i])
		b.multiply(functions[i])
		samples = append(samples, b.samples()...)
	}
	return samples
}

// sampleName takes it from that of a product, which is SAMPLE_CHANNEL_shapes or L_x_SAMPLE_CHANNEL_overallSyst_x_Exp.
func sampleName(product, channel string) string {
	if end := strings.LastIndex(product, "_"+channel+"_"); end > 0 {
		return strings.TrimPrefix(product[:end], "L_x_")
	}
	return product
}

func (b *template) multiply(n *Node) {
	defer b.leave()
	if !b.enter(n) || !b.step() {
		return
	}
	switch {
	case !b.isVarying(n):
		floats.Scale(b.scale(&b.Sample, n), b.contents)
	case n.Class == "RooProduct":
		for _, factor := range b.factors(n) {
			b.multiply(factor)
		}
	case n.Class == "RooBinWidthFunction" && n.flag("divideByBinWidth"):
		b.power--
	case n.Class == "RooBinWidthFunction":
		b.power++
	case n.Class == "ParamHistFunc":
		b.addBinFactor(n)
	case n.Class == "PiecewiseInterpolation" && b.morph == nil:
		b.morph = n
	default:
		floats.Mul(b.contents, b.histogram(n))
	}
}

// histogram returns the contents of a RooHistFunc in the channel's bins.
func (b *template) histogram(n *Node) []float64 {
	defer b.leave()
	data := n.member("dataHist").Data
	if b.enter(n) && (n.Class != "RooHistFunc" || data == nil || n.flag("intOrder") || len(data.Axes) != len(b.axes)) {
		b.failf("in a sum of templates, only a RooHistFunc of all the observables, without interpolation, is supported here")
	}
	axes := slices.Clone(b.axes)
	for i := range axes {
		axes[i].Name = n.axisName(axes[i].Name)
	}
	if b.err == nil {
		contents, err := data.Counts(axes...)
		b.check(err)
		if err == nil {
			return contents
		}
	}
	return make([]float64, len(b.contents))
}

// addBinFactor reads a ParamHistFunc, among whose parameters the first variable runs fastest.
func (b *template) addBinFactor(n *Node) {
	parameters, variables := n.list("paramSet"), n.list("dataVars")
	if len(parameters) != len(b.contents) || !slices.EqualFunc(variables, b.axes, func(v *Node, a Axis) bool { return v.Name == a.Name }) {
		b.failf("it must have the variables of the channel's histograms in their order, and one parameter for each of the %d bins", len(b.contents))
		return
	}
	names := make([]string, len(parameters))
	for bin, p := range parameters {
		names[bin] = b.plain(p)
		if p.Class == ConstVar {
			b.contents[bin] *= p.Value
		} else if names[bin] == "" {
			b.failf("bin %d has %v, and only a plain parameter is supported there", bin+1, p)
		}
	}
	b.BinFactors = append(b.BinFactors, model.BinFactor{Parameters: names})
}

// samples returns the one that has been gathered, or its parts.
func (b *template) samples() []model.Sample {
	for range b.power {
		floats.Mul(b.contents, b.volumes)
	}
	for range -b.power {
		floats.Div(b.contents, b.volumes)
	}
	b.Yields = b.contents
	if b.morph == nil {
		return []model.Sample{b.Sample}
	}
	defer b.leave()
	b.enter(b.morph)
	yields := func(n *Node) []float64 {
		contents := b.histogram(n)
		return floats.MulTo(contents, contents, b.contents)
	}
	parameters, low, high := b.morph.list("paramSet"), b.morph.list("lowSet"), b.morph.list("highSet")
	if len(low) != len(parameters) || len(high) != len(parameters) {
		b.failf("it needs a low and a high histogram for each parameter")
		return nil
	}
	b.Yields = yields(b.argument(b.morph, "nominal"))
	var shapes []CodedShape
	for i, code := range b.codes(b.morph, len(parameters)) {
		name := b.plain(parameters[i])
		if name == "" {
			b.failf("it is morphed by %v, and only a plain parameter is supported there", parameters[i])
		}
		shapes = append(shapes, CodedShape{model.Shape{Parameter: name, Up: yields(high[i]), Down: yields(low[i])}, code})
	}
	samples, err := WithShapes(b.Sample, shapes)
	b.check(err)
	for i := range samples {
		samples[i].Morph.Clip = samples[i].Morph.Clip && b.morph.flag("positiveDefinite")
	}
	return samples
}
