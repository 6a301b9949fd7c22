package hs3

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/hist"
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

// readData returns the counts in a channel's bins.
func readData(data jsondoc.Value, axes []axis, bins int) []float64 {
	switch kind := data.Need("type").Text(); kind {
	case "binned":
		contents := data.Need("contents").Numbers()
		if len(contents) == bins && axes != nil && data.Get("axes").Exists() && !sameAxes(readAxes(data, bins), axes) {
			data.Failf("the data have other axes than their distribution; give both the same edges, in the same order")
		}
		return contents
	case "unbinned":
		return fill(data, axes, bins)
	default:
		data.Failf(`data of type %q are not supported, only "binned" and "unbinned"`, kind)
		return nil
	}
}

func sameAxes(a, b []axis) bool {
	return slices.EqualFunc(a, b, func(x, y axis) bool {
		tolerance := 1e-6 * (y.edges[y.bins()] - y.edges[0]) // for edges that have been through single precision
		return (len(a) == 1 || x.name == y.name) && slices.EqualFunc(x.edges, y.edges, func(u, v float64) bool { return math.Abs(u-v) <= tolerance })
	})
}

// fill counts the entries of unbinned data. ROOT writes the data of a TH2 or TH3 so, with a weighted entry for each bin.
func fill(data jsondoc.Value, axes []axis, bins int) []float64 {
	var names []string
	for _, v := range data.Need("axes").Objects() {
		names = append(names, v.Need("name").Text())
	}
	entries, weights := data.Need("entries").Items(), data.Get("weights").Numbers()
	switch {
	case axes == nil || slices.ContainsFunc(axes, func(a axis) bool { return !slices.Contains(names, a.name) }):
		data.Failf("unbinned data need the axes of their distribution, by name")
	case weights != nil && len(weights) != len(entries):
		data.Failf("there are %d weights for %d entries; give one for each", len(weights), len(entries))
	}
	counts := make([]float64, bins)
	for i := 0; i < len(entries) && data.Err() == nil; i++ {
		point, bin := entries[i].Numbers(), 0
		if len(point) != len(names) {
			entries[i].Failf("an entry needs %d numbers, one for each axis", len(names))
			break
		}
		for _, a := range axes {
			x := point[slices.Index(names, a.name)]
			if !(x >= a.edges[0] && x <= a.edges[a.bins()]) {
				entries[i].Failf("%s = %g lies outside the bins; remove the entry", a.name, x)
			}
			bin = bin*a.bins() + sort.Search(a.bins()-1, func(k int) bool { return x < a.edges[k+1] })
		}
		if weights == nil {
			counts[bin]++
		} else {
			counts[bin] += weights[i]
		}
	}
	return counts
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
