package roofit

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/model"
)

// Channels states the likelihood of some data under a pdf. That has the given name, unless it is a RooSimultaneous or a product of counts.
// The constraints in it wait for Constrain. The densities are not yet filled into the samples' yields.
func (t *Translator) Channels(name string, pdf *Node, data *Data) (channels []model.Channel) {
	defer t.leave()
	t.enter(pdf)
	t.FindLogNormals(pdf, data)
	var observables []string
	for _, variable := range data.Observables(pdf) {
		if _, isGlobal := t.globals[variable.Name]; !isGlobal {
			observables = append(observables, variable.Name)
		}
	}
	t.observe(observables...)
	t.steps = 0
	terms := t.measurements(pdf)
	switch {
	case t.err != nil:
	case len(terms) == 0:
		_, err := data.Observable(pdf)
		t.failf("it is all constraints: %v", err)
	case len(terms) == 1 && terms[0].has("indexCat"):
		return t.simultaneous(terms[0], data)
	case slices.ContainsFunc(terms, t.isCount):
		return t.counts(terms, data)
	case len(terms) == 1:
		return []model.Channel{t.channel(name, terms[0], data)}
	default:
		return []model.Channel{t.channel(name, pdf, data)}
	}
	return nil
}

// measurements returns the factors of a pdf that depend on the observables, however its products are nested.
func (t *Translator) measurements(pdf *Node) (terms []*Node) {
	switch {
	case !t.isVarying(pdf):
		t.AddConstraint(pdf)
	case !t.step():
	case pdf.Class != "RooProdPdf" || pdf.member("normRange").Text != "":
		terms = append(terms, pdf)
	default:
		for _, factor := range pdf.list("pdfList") {
			terms = append(terms, t.measurements(factor)...)
		}
	}
	return terms
}

func (t *Translator) simultaneous(n *Node, data *Data) (channels []model.Channel) {
	defer t.leave()
	t.enter(n)
	index, pdfs := t.argument(n, "indexCat"), n.member("pdfProxyList")
	if index.Class != Category || len(pdfs.Names) != len(pdfs.Nodes) {
		t.failf("its index %v is not supported; split the channels by one %s", index, Category)
	}
	if ranges := n.member("normRange").Text; ranges != "" {
		t.failf("it is normalised in the range %q, and only whole ranges are supported; clear that setting before writing it", ranges)
	}
	for _, constraint := range n.list("extraConstraints") { // Combine's RooSimultaneousOpt has these, and masks.
		t.AddConstraint(constraint)
	}
	parts, err := data.split(index.Name)
	t.check(err)
	for i := 0; i < len(pdfs.Nodes) && t.err == nil; i++ {
		label := pdfs.Names[i]
		if parts[label] == nil || pdfs.Nodes[i].has("indexCat") {
			t.failf("the data %q do not know its state %q, or that has a RooSimultaneous of its own", data.Name, label)
			break
		}
		more := t.Channels(label, pdfs.Nodes[i], parts[label])
		for state, mask := range n.list("channelMasks") {
			for k := 0; k < len(more) && index.Labels[state] == label; k++ {
				more[k].Blinded = mask.Value != 0
			}
		}
		channels = append(channels, more...)
	}
	return channels
}

func withDistinctNames(c model.Channel) model.Channel {
	uses := map[string]int{}
	for i, s := range c.Samples {
		uses[s.Name]++
		if uses[s.Name] > 1 {
			c.Samples[i].Name = fmt.Sprintf("%s_%d", s.Name, uses[s.Name])
		}
	}
	return c
}

func (t *Translator) channel(name string, pdf *Node, data *Data) (c model.Channel) {
	defer t.leave()
	t.enter(pdf)
	isSampled, isExtended := pdf.Class == "RooBinSamplingPdf", true
	if isSampled {
		pdf = t.argument(pdf, "pdf")
	}
	if axes := t.templateAxes(pdf); axes != nil {
		c, isExtended = t.templateChannel(name, pdf, data, axes), pdf.flag("extended")
	} else if c = t.densityChannel(name, pdf, data); t.err == nil {
		if isSampled {
			integrateOverBins(&c)
		}
		c.Samples = t.samples(pdf)
		isExtended = c.Samples != nil
		if !isExtended {
			c.Samples = []model.Sample{t.sample(pdf)}
		}
		for i := range c.Samples {
			Spread(&c.Samples[i], &c)
		}
	}
	if !isExtended && t.err == nil {
		t.freeTotal(&c)
	}
	return withDistinctNames(c)
}

// integrateOverBins gives a channel the likelihood of a RooBinSamplingPdf. That is flat within each bin, so only the counts
// of events matter. Weighted events stay as they are, since their sums are no Poisson counts.
func integrateOverBins(c *model.Channel) {
	c.AtCentres = false
	if c.Events != nil && (c.Events.Weights == nil || c.Events.Counts) {
		c.Events = nil
	}
}

func (t *Translator) templateChannel(name string, sum *Node, data *Data, axes []Axis) (c model.Channel) {
	if len(axes) != len(t.observables) {
		t.failf("its first histogram must have all its observables, which are %q", t.observables)
	}
	if t.err != nil {
		return c
	}
	counts, err := data.Counts(axes...)
	t.check(err)
	if err != nil {
		return c
	}
	c = model.Channel{Name: name, Data: counts}
	if len(axes) == 1 {
		c.Edges, t.x, t.xVariable = axes[0].Edges, axes[0], data.Observables(sum)[0]
	}
	t.checkRange("is normalised in", sum.member("normRange").Text)
	c.Samples = t.templates(sum, name, axes)
	return c
}

// densityChannel returns a channel without samples, and makes its observable the current one.
func (t *Translator) densityChannel(name string, pdf *Node, data *Data) (c model.Channel) {
	variable, err := data.Observable(pdf)
	t.check(err)
	if err != nil {
		return c
	}
	x, err := AxisOf(variable)
	if err == nil && data.IsBinned {
		low, high := x.ends()
		if x, err = AxisOf(data.Axis(x.Name)); err == nil && !SameEdges([]float64{low, high}, []float64{x.Edges[0], x.Edges[x.bins()]}) {
			err = fmt.Errorf("the bins of the data %q do not span the range of %q, from %g to %g; make the two agree", data.Name, x.Name, low, high)
		}
	}
	if err == nil {
		t.Observe(variable, x)
		c, err = data.Channel(name, x)
	}
	t.check(err)
	return c
}

// freeTotal gives a channel whose pdf is not extended a free number of events. Profiling that leaves the likelihood of the shape alone.
func (t *Translator) freeTotal(c *model.Channel) {
	expected := 0.0
	for _, s := range c.Samples {
		expected += floats.Sum(s.Yields) * s.Scale(func(name string) float64 { return t.scope.Find(name).Init })
	}
	start := max(floats.Sum(c.Data), 1) / expected
	name := t.scope.Parameter(&Node{Name: "events_" + c.Name, Class: RealVar, Value: start, Max: math.Inf(1)}).Name
	for i := range c.Samples {
		c.Samples[i].MultiplyBy(name)
	}
	t.notef("the pdf of channel %q is not extended, so its total is left free as %q, and varies in toys", c.Name, name)
}

// sample returns a pdf as one event, in a single bin as yet.
func (t *Translator) sample(pdf *Node) model.Sample {
	return model.Sample{Name: pdf.Name, Yields: []float64{1}, Density: new(t.density(pdf))}
}

// samples returns those of an extended pdf, with their yields in a single bin. It is nil for any other pdf.
func (t *Translator) samples(n *Node) (samples []model.Sample) {
	defer t.leave()
	if !t.enter(n) || !t.step() || !isExtended(n) {
		return nil
	}
	t.checkRange("is normalised in", n.member("normRange").Text)
	scaled := func(s model.Sample, yield *Node) model.Sample {
		s.Yields[0] *= t.scale(&s, yield)
		return s
	}
	switch pdfs, yields := n.list("pdfList"), n.list("coefList"); {
	case n.Class == "RooAddPdf":
		t.checkCoefficients(n)
		for i := 0; i < len(pdfs) && t.err == nil; i++ {
			if yields == nil {
				samples = append(samples, t.samples(pdfs[i])...)
			} else {
				samples = append(samples, scaled(t.sample(pdfs[i]), yields[i]))
			}
		}
	case n.Class == "RooExtendPdf":
		t.checkRange("counts its events in", n.member("rangeName").Text)
		samples = t.samples(t.argument(n, "pdf"))
		if samples == nil {
			samples = append(samples, t.sample(t.argument(n, "pdf")))
		}
		for i := range samples {
			samples[i] = scaled(samples[i], t.argument(n, "n"))
		}
	case n.Class == "RooProdPdf" && len(t.shapeFactors(n)) == 1:
		return t.samples(t.shapeFactors(n)[0])
	default:
		samples = append(samples, t.sample(n))
		samples[0].Formulas = []model.Formula{t.formula(n.Name+"_events", t.expected(n))}
	}
	return samples
}

// isExtended reports whether a pdf predicts its number of events.
func isExtended(n *Node) bool {
	pdfs, coefficients := n.list("pdfList"), n.list("coefList")
	switch n.Class {
	case "RooExtendPdf":
		return true
	case "RooRealSumPdf":
		return n.flag("extended")
	case "RooProdPdf":
		return slices.ContainsFunc(pdfs, isExtended)
	case "RooAddPdf":
		isRecursive := n.flag("recursive") || slices.ContainsFunc(coefficients, func(c *Node) bool { return c.Class == "RooRecursiveFraction" })
		return len(coefficients) == len(pdfs) && !isRecursive || coefficients == nil && !slices.ContainsFunc(pdfs, func(p *Node) bool { return !isExtended(p) })
	}
	return false
}

// expected returns an extended pdf's number of events.
func (t *Translator) expected(n *Node) term {
	defer t.leave()
	if !t.enter(n) || !t.step() {
		return "1"
	}
	var terms []term
	for _, part := range slices.Concat(n.list("pdfList"), n.list("pdf")) {
		if isExtended(part) && !n.has("coefList") {
			terms = append(terms, t.expected(part))
		}
	}
	switch {
	case !isExtended(n):
		t.failf("it must be extended, as the sum that it is in has no coefficients")
	case n.Class == "RooRealSumPdf":
		t.failf("its number of events is an integral, which is supported only for a channel of templates; use a RooAddPdf")
	case n.Class == "RooExtendPdf":
		t.checkRange("counts its events in", n.member("rangeName").Text)
		return t.joined("*", "1", append(terms, t.inMembers(n, "n")))
	}
	return t.joined("+", "0", append(terms, t.termsOf(n.list("coefList"))...))
}

// Spread shares the one yield of a sample with a density evenly among its channel's bins.
// A histogram with the bins of a binned channel becomes a plain template.
func Spread(s *model.Sample, c *model.Channel) {
	total, shares := s.Yields[0], slices.Repeat([]float64{1}, len(c.Edges)-1)
	if d := s.Density; c.Events == nil && d.Kind == model.Histogram && !d.Linear && floats.Sum(d.Contents) > 0 && SameEdges(d.Edges, c.Edges) {
		shares, s.Density = slices.Clone(d.Contents), nil
	}
	floats.Scale(total/floats.Sum(shares), shares)
	s.Yields = shares
}
