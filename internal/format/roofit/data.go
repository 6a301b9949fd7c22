package roofit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// Data are a RooDataSet, or a RooDataHist whose entries are its bins, with the last axis running fastest.
type Data struct {
	Name     string
	Axes     []*Node
	IsBinned bool
	// Column returns each entry's value on an axis. A histogram needs none.
	Column func(axis string) ([]float64, error)
	// Weights is nil if each is 1.
	Weights   []float64
	variances []float64
	// parts holds the entries of each state of the category index, if they are stored apart.
	index string
	parts map[int]*Data
	// globals are the auxiliary measurements that belong to these data.
	globals []*Node
}

// Axis returns the variable of some name, or nil.
func (d *Data) Axis(name string) *Node {
	if i := slices.IndexFunc(d.Axes, func(axis *Node) bool { return axis.Name == name }); i >= 0 {
		return d.Axes[i]
	}
	return nil
}

// IsAsimov reports whether data of some name are a prediction.
func IsAsimov(name string) bool { return strings.Contains(strings.ToLower(name), "asimov") }

func (d *Data) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the data %q: %w", d.Name, err)
}

// column returns the values on an axis, of which there are as many as weights.
func (d *Data) column(axis string) (values []float64, err error) {
	if d.Column == nil {
		return d.centres(axis)
	}
	if values, err = d.Column(axis); err == nil && d.Weights != nil && len(values) != len(d.Weights) {
		err = fmt.Errorf("there are %d weights for %d entries; give one for each", len(d.Weights), len(values))
	}
	return values, err
}

// centres returns the middle of each of a histogram's bins on an axis, or its state.
func (d *Data) centres(name string) ([]float64, error) {
	var own []float64
	bins, stride := 1, 0
	for _, axis := range slices.Backward(d.Axes) {
		points, err := axis.points()
		if err != nil {
			return nil, err
		}
		if axis.Name == name {
			own, stride = points, bins
		}
		bins = min(bins*len(points), math.MaxInt32)
	}
	if own == nil || bins != len(d.Weights) {
		return nil, fmt.Errorf("their %d contents do not match their axes and %q", len(d.Weights), name)
	}
	values := make([]float64, bins)
	for i := range values {
		values[i] = own[i/stride%len(own)]
	}
	return values, nil
}

// points returns the centres of a variable's bins, or the states of a category.
func (n *Node) points() (points []float64, err error) {
	if n.Class == Category {
		for _, state := range n.states {
			points = append(points, float64(state))
		}
		return points, nil
	}
	edges, err := n.Edges()
	for i := 1; i < len(edges); i++ {
		points = append(points, (edges[i-1]+edges[i])/2)
	}
	return points, err
}

// split returns the entries of each state of a category, by its label.
func (d *Data) split(name string) (map[string]*Data, error) {
	category := d.Axis(name)
	if category == nil || d.parts != nil && d.index != name {
		return nil, d.named(fmt.Errorf("they are not split by the category %q, which tells the channels apart", name))
	}
	parts := make(map[string]*Data, len(category.Labels))
	rows := map[int][]int32{}
	var states []float64
	if d.parts == nil {
		var err error
		if states, err = d.column(name); err != nil {
			return nil, d.named(err)
		}
	}
	for start, end := 0, 0; start < len(states); start = end { // The entries of a state mostly lie together.
		end = start + 1
		for end < len(states) && states[end] == states[start] {
			end++
		}
		rows[int(states[start])] = append(rows[int(states[start])], int32(start), int32(end))
	}
	for state, label := range category.Labels {
		parts[label] = cmp.Or(d.parts[state], d.selection(rows[state], len(states)))
	}
	return parts, nil
}

// selection returns some of all the entries. runs holds the start and the end of each run of them.
func (d *Data) selection(runs []int32, entries int) *Data {
	selected := func(all []float64) (some []float64) {
		if len(runs) == 2 && all != nil {
			return all[runs[0]:runs[1]:runs[1]]
		}
		for i := 0; i < len(runs) && all != nil; i += 2 {
			some = append(some, all[runs[i]:runs[i+1]]...)
		}
		return some
	}
	part := &Data{Name: d.Name, Axes: d.Axes, IsBinned: d.IsBinned, Weights: selected(d.Weights)}
	part.Column = func(axis string) ([]float64, error) {
		if runs == nil {
			return nil, nil
		}
		all, err := d.column(axis)
		if err != nil || len(all) != entries {
			return nil, cmp.Or(err, errors.New("their columns differ in length"))
		}
		return selected(all), nil
	}
	return part
}

// An Axis is an observable with its bins.
type Axis struct {
	Name  string
	Edges []float64
}

// AxisOf returns a variable with its own bins.
func AxisOf(variable *Node) (Axis, error) {
	edges, err := variable.Edges()
	return Axis{variable.Name, edges}, err
}

func (a Axis) bins() int { return len(a.Edges) - 1 }

func (a Axis) ends() (low, high float64) { return a.Edges[0], a.Edges[a.bins()] }

// bin returns that of a value within the axis. It tries the one that equal bins would give first.
func (a Axis) bin(x float64) int {
	low, high := a.ends()
	if i := int((x - low) / (high - low) * float64(a.bins())); i >= 0 && i < a.bins() && a.Edges[i] <= x && x < a.Edges[i+1] {
		return i
	}
	return hist.FindBin(a.Edges, x)
}

// Counts sums the weights in the bins of some axes, of which the first runs fastest. A histogram must have those bins itself.
func (d *Data) Counts(axes ...Axis) ([]float64, error) {
	counts, _, err := d.fill(axes)
	return counts, d.named(err)
}

// fill is Counts, and also returns the values on the last axis.
func (d *Data) fill(axes []Axis) (counts, values []float64, err error) {
	var bins []int32
	stride := 1
	for _, a := range axes {
		if own := d.Axis(a.Name); own == nil {
			return nil, nil, fmt.Errorf("they lack the observable %q", a.Name)
		} else if edges, _ := own.Edges(); d.IsBinned && !SameEdges(edges, a.Edges) {
			return nil, nil, fmt.Errorf("they have other bins of %q than their channel; give all the same edges", a.Name)
		}
		if values, err = d.column(a.Name); err != nil {
			return nil, nil, err
		}
		if bins == nil {
			bins = make([]int32, len(values))
		}
		if err := model.CheckSize(stride*a.bins(), 0); err != nil || len(values) != len(bins) {
			return nil, nil, cmp.Or(err, errors.New("their columns differ in length"))
		}
		low, high := a.ends()
		for i, x := range values {
			if !(x >= low && x <= high) {
				return nil, nil, fmt.Errorf("entry %d has %s = %g, which lies outside the bins from %g to %g; remove it, or widen the range", i+1, a.Name, x, low, high)
			}
			bins[i] += int32(stride * a.bin(x))
		}
		stride *= a.bins()
	}
	counts = make([]float64, stride)
	for i, bin := range bins {
		if d.Weights == nil {
			counts[bin]++
		} else {
			counts[bin] += d.Weights[i]
		}
	}
	return counts, values, nil
}

// Histogram returns a RooDataHist. Several axes are unrolled, with the first running fastest.
func (d *Data) Histogram() (*hist.Histogram, error) {
	axes := make([]Axis, len(d.Axes))
	var err error
	for i := 0; i < len(axes) && err == nil; i++ {
		axes[i], err = AxisOf(d.Axes[i])
	}
	h := &hist.Histogram{Name: d.Name}
	if err == nil {
		h.Sums, _, err = d.fill(axes)
	}
	if err == nil && len(d.variances) == len(d.Weights) {
		h.Variances, _, err = (&Data{Axes: d.Axes, Weights: d.variances}).fill(axes)
	}
	if len(axes) == 1 {
		h.Edges = axes[0].Edges
	}
	return h, d.named(err)
}

// Observables returns the variables of some pdfs that the data have values of. Categories are not among them.
func (d *Data) Observables(pdfs ...*Node) (observables []*Node) {
	seen := map[*Node]bool{}
	for _, pdf := range pdfs {
		pdf.Walk(seen, func(n *Node) {
			isKnown := func(known *Node) bool { return known.Name == n.Name }
			if n.Class == RealVar && d.Axis(n.Name) != nil && !slices.ContainsFunc(observables, isKnown) {
				observables = append(observables, n)
			}
		})
	}
	return observables
}

// Observable returns the one variable of some pdfs that the data have values of.
func (d *Data) Observable(pdfs ...*Node) (*Node, error) {
	observables := d.Observables(pdfs...)
	switch len(observables) {
	case 0:
		return nil, fmt.Errorf("%v depends on none of the variables of the data %q, which are %s", pdfs[0], d.Name, listOf(d.Axes))
	case 1:
		return observables[0], nil
	}
	culprit := pdfs[max(0, slices.IndexFunc(pdfs, func(pdf *Node) bool { return len(d.Observables(pdf)) > 1 }))]
	return nil, fmt.Errorf("%v is in a channel with the observables %s, and a density can have only one; give templates instead", culprit, listOf(observables))
}

func listOf(nodes []*Node) string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.Name
	}
	return suggest.List(names)
}

// Channel returns one with the data and no samples. Where a data set has one weighted entry at each bin's centre, the weights are counts.
func (d *Data) Channel(name string, x Axis) (model.Channel, error) {
	c := model.Channel{Name: name, Observable: x.Name, Edges: x.Edges}
	counts, values, err := d.fill([]Axis{x})
	if err != nil {
		return c, d.named(err)
	}
	c.Data, c.AtCentres = counts, d.IsBinned || d.Weights != nil && x.areCentres(values)
	if d.IsBinned {
		return c, nil
	}
	c.Events = &model.Events{Values: values}
	if slices.ContainsFunc(d.Weights, func(weight float64) bool { return weight != 1 }) {
		c.Events.Weights, c.Events.Counts = d.Weights, (c.AtCentres || IsAsimov(d.Name)) && slices.Min(d.Weights) >= 0
	}
	for bin, count := range counts { // Negative weights may outweigh the others in a bin.
		counts[bin] = max(count, 0)
	}
	return c, nil
}

// areCentres reports whether some values are the centres of different bins.
func (a Axis) areCentres(values []float64) bool {
	const rounding = 1e-6 // of a bin's width
	taken := make([]bool, a.bins())
	for _, x := range values {
		i := a.bin(x)
		if taken[i] || math.Abs(x-(a.Edges[i]+a.Edges[i+1])/2) > rounding*(a.Edges[i+1]-a.Edges[i]) {
			return false
		}
		taken[i] = true
	}
	return len(values) > 0
}
