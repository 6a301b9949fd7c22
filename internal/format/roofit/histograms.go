package roofit

import (
	"slices"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/model"
)

func (t *Translator) histogramDensity(n *Node) model.Density {
	argument, edges, contents := t.histogram(n)
	t.needObservable(argument)
	for i, content := range contents {
		contents[i] = max(content, 0)
		if n.flag("unitNorm") { // Its contents are densities already.
			contents[i] *= edges[i+1] - edges[i]
		}
	}
	return model.Density{Kind: model.Histogram, Edges: edges, Contents: contents, Linear: n.flag("intOrder")}
}

// Template returns the histogram of a RooHistPdf that is no more than that, or else nil.
func (n *Node) Template() *Data {
	isPlain := !slices.ContainsFunc(n.list("pdfObsList"), func(x *Node) bool { return x.Class != RealVar })
	if n.Class != "RooHistPdf" || !isPlain || n.flag("intOrder") || n.flag("unitNorm") || n.member("normRange").Text != "" {
		return nil
	}
	return n.member("dataHist").Data
}

func (t *Translator) parametricHistogram(n *Node) model.Density {
	t.needObservable(t.argument(n, "x"))
	if n.flag("hasMorphs") {
		t.failf("it holds shape systematics of its own, which is not supported; state them in a datacard")
	}
	edges, bins := n.member("bins").Numbers, n.list("pars")
	if len(edges) != len(bins)+1 {
		t.failf("it has %d edges for %d bins", len(edges), len(bins))
	}
	d := model.Density{Kind: model.Histogram, Edges: edges, Arguments: t.formulas(bins)}
	if SameEdges(edges, t.x.Edges) {
		d.Edges = t.x.Edges
	}
	for _, bin := range bins {
		if t.plain(bin) != "" {
			t.floor(bin)
		}
	}
	return d
}

// IsSumOfBins reports whether a function adds up the bins of a RooParametricHist.
func IsSumOfBins(sum, pdf *Node) bool {
	return pdf.Class == "RooParametricHist" && sum.Class == "RooAddition" && slices.Equal(sum.list("set"), pdf.list("pars"))
}

// kernelEstimate states a RooKeysPdf, which RooFit evaluates by straight lines through a table.
func (t *Translator) kernelEstimate(n *Node) model.Density {
	t.needObservable(t.argument(n, "x"))
	table, low, width := slices.Clone(n.member("lookupTable").Numbers), n.number("lo"), n.number("binWidth")
	if len(table) < 2 {
		t.failf("it lacks its table of values")
		return model.Density{}
	}
	for i, value := range table {
		table[i] = max(value, 0)
	}
	edges := hist.Uniform(len(table), low-width/2, low+width*(float64(len(table))-0.5))
	return model.Density{Kind: model.Histogram, Edges: edges, Contents: table, Linear: true}
}
