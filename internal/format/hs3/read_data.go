package hs3

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/model"
)

// An axis is one observable of a channel. In a list of bins, the last axis runs fastest.
type axis struct {
	name  string
	edges []float64
}

func (a axis) bins() int { return len(a.edges) - 1 }

// readAxes returns the axes of an object, if it has any. They must make the given number of bins.
func readAxes(object jsondoc.Value, bins int) []axis {
	var axes []axis
	total := 1.0
	for _, v := range object.Get("axes").Objects() {
		a := axis{v.Get("name").Text(), v.Get("edges").Numbers()}
		if a.edges == nil {
			n := v.Need("nbins").Number()
			if n < 1 || n > float64(bins) || n != math.Trunc(n) {
				v.Failf("the axis has %g bins, but the first sample has %d; they must agree", n, bins)
				return nil
			}
			a.edges = hist.Uniform(int(n), v.Need("min").Number(), v.Need("max").Number())
		}
		if a.bins() < 1 || !slices.IsSorted(a.edges) {
			v.Failf("an axis needs two or more edges, which increase")
		}
		axes, total = append(axes, a), total*float64(a.bins())
	}
	if axes != nil && total != float64(bins) {
		object.Failf("the axes make %g bins, but the first sample has %d; they must agree", total, bins)
	}
	if object.Err() != nil {
		return nil
	}
	return axes
}

// counts returns the data in the bins of a HistFactory channel. ROOT writes those of a TH2 or TH3 as unbinned, with a weighted entry for each bin.
func (r *reader) counts(data jsondoc.Value, axes []axis, bins int) []float64 {
	if data.Need("type").Text() == "binned" {
		contents := data.Need("contents").Numbers()
		if len(contents) == bins && axes != nil && data.Get("axes").Exists() && !sameAxes(readAxes(data, bins), axes) {
			data.Failf("the data have other axes than their distribution; give both the same edges, in the same order")
		}
		return contents
	}
	entries := r.data(data)
	if axes == nil {
		data.Failf("unbinned data need the axes of their distribution, by name")
	}
	if data.Err() != nil {
		return nil
	}
	var fastestFirst []roofit.Axis
	for _, a := range slices.Backward(axes) {
		fastestFirst = append(fastestFirst, roofit.Axis{Name: a.name, Edges: a.edges})
	}
	counts, err := entries.Counts(fastestFirst...)
	check(data, err)
	return counts
}

func sameAxes(a, b []axis) bool {
	return slices.EqualFunc(a, b, func(x, y axis) bool {
		return (len(a) == 1 || x.name == y.name) && roofit.SameEdges(y.edges, x.edges)
	})
}

// data reads a data set. Its axes become variables, unless the document declares them.
func (r *reader) data(v jsondoc.Value) *roofit.Data {
	switch kind := v.Need("type").Text(); kind {
	case "binned":
		return r.binned(v)
	case "unbinned":
		return r.unbinned(v)
	default:
		v.Failf(`data of type %q are not supported, only "binned" and "unbinned"`, kind)
		return &roofit.Data{}
	}
}

func (r *reader) addAxis(d *roofit.Data, variable *roofit.Node) {
	d.Axes = append(d.Axes, variable)
	if own := r.named(variable.Name, 0); own == nil || own.Class == roofit.RealVar && math.IsInf(own.Max-own.Min, 0) {
		r.nodes[variable.Name] = variable
	} else if variable.Bins > 0 {
		own.Bins = variable.Bins
	}
}

func (r *reader) binned(v jsondoc.Value) *roofit.Data {
	d := &roofit.Data{Name: v.Get("name").Text(), IsBinned: true, Weights: v.Need("contents").Numbers()}
	for _, a := range readAxes(v, len(d.Weights)) {
		r.addAxis(d, &roofit.Node{Name: a.name, Class: roofit.RealVar, Min: a.edges[0], Max: a.edges[a.bins()], Boundaries: a.edges})
	}
	return d
}

func (r *reader) unbinned(v jsondoc.Value) *roofit.Data {
	d := &roofit.Data{Name: v.Get("name").Text(), Weights: v.Get("weights").Numbers()}
	for _, a := range v.Need("axes").Objects() {
		low, high, bins := numberOr(a.Get("min"), math.Inf(-1)), numberOr(a.Get("max"), math.Inf(1)), numberOr(a.Get("nbins"), defaultBins)
		r.addAxis(d, &roofit.Node{Name: a.Need("name").Text(), Class: roofit.RealVar, Min: low, Max: high, Bins: int(bins)})
	}
	columns := make([][]float64, len(d.Axes))
	for _, entry := range v.Need("entries").Items() {
		point := entry.Numbers()
		if len(point) != len(columns) {
			entry.Failf("an entry needs %d numbers, one for each axis", len(columns))
			break
		}
		for i, x := range point {
			columns[i] = append(columns[i], x)
		}
	}
	d.Column = func(name string) ([]float64, error) { return columns[slices.Index(d.Axes, d.Axis(name))], nil }
	return d
}

// inBinOrder puts the parameters of a per-bin factor in the order of the bins. Before version 0.3, ROOT lists those of
// a TH2 or TH3, and their errors, with the first axis fastest; their names, such as gamma_x_bin_1_0, tell the bin.
func inBinOrder(m jsondoc.Value, names []string, axes []axis) model.BinFactor {
	ordered := make([]string, len(names))
	for _, name := range names {
		indices, bin := strings.Split(name[strings.LastIndex(name, "_bin_")+1:], "_")[1:], 0
		known := len(indices) == len(axes)
		for d := 0; known && d < len(axes); d++ {
			i, err := strconv.Atoi(indices[d])
			known, bin = err == nil && i >= 0 && i < axes[d].bins(), bin*axes[d].bins()+i
		}
		if !known || ordered[bin] != "" {
			m.Failf("the name %q does not tell its bin, and either the first axis or the last may run fastest in the list; name each as in gamma_x_bin_1_0", name)
			break
		}
		ordered[bin] = name
	}
	return model.BinFactor{Parameters: ordered}
}

// A term is a channel's distribution and its data.
type term struct{ distribution, data jsondoc.Value }

// terms returns the channels of a likelihood. A combined distribution stands for its components, paired with the data's by key.
func (r *reader) terms(likelihood jsondoc.Value) []term {
	distributions, data := likelihood.Need("distributions").Items(), likelihood.Need("data").Items()
	if len(data) != len(distributions) {
		likelihood.Failf("the likelihood has %d distributions and %d data sets; give one of each per channel", len(distributions), len(data))
		return nil
	}
	dataSets := byName(r.root.Get("data"))
	key := func(component jsondoc.Value) (joined string) {
		for _, label := range component.Need("key").Items() {
			joined += strconv.Quote(label.Text())
		}
		return joined
	}
	var terms []term
	for i := range distributions {
		whole := term{r.distributions.find(distributions[i], "distribution"), dataSets.find(data[i], "data set")}
		if whole.distribution.Get("type").Text() != "combined_dist" {
			terms = append(terms, whole)
			continue
		}
		parts := index{}
		for _, component := range whole.data.Need("components").Objects() {
			parts[key(component)] = dataSets.find(component.Need("dataset"), "data set")
		}
		for _, component := range whole.distribution.Need("components").Objects() {
			part, found := parts[key(component)]
			if !found {
				component.Failf("the data have no component with the key %s", key(component))
				return nil
			}
			terms = append(terms, term{r.distributions.find(component.Need("dist"), "distribution"), part})
		}
	}
	return terms
}
