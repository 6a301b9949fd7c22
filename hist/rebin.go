package hist

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// A Binning says which bins to use and which to join. The zero value changes nothing.
type Binning struct {
	// Range keeps the bins between two edges. Nil keeps all.
	Range *Range
	// Factor joins this many neighbours. The last bin takes those that are left.
	Factor int
	// Edges are the new edges, each one of the old. They exclude Range and Factor.
	Edges []float64
	// Underflow adds all that lies below the first edge to the first bin,
	// and Overflow all that lies above the last edge to the last.
	Underflow, Overflow bool
}

// A Range runs between two bin edges. An end beyond the histogram stands for the histogram's own.
type Range struct {
	Low, High float64
}

// A Partition is a Binning resolved for one set of edges.
type Partition struct {
	// Bounds rise: new bin i joins the old bins from Bounds[i] up to, but without, Bounds[i+1].
	Bounds              []int
	Underflow, Overflow bool
}

// Bin returns the new bin that an old one is a part of, or -1.
func (p Partition) Bin(old int) int {
	above, _ := slices.BinarySearch(p.Bounds, old+1)
	if above == 0 && !p.Underflow || above == len(p.Bounds) && !p.Overflow {
		return -1
	}
	return min(max(above, 1), len(p.Bounds)-1) - 1
}

// Rebin returns the histogram in a new binning.
func (h *Histogram) Rebin(b Binning) (*Histogram, error) {
	p, err := h.Partition(b)
	if err != nil {
		return nil, err
	}
	return h.Join(p), nil
}

// Partition resolves a binning, for use with h and every histogram that has the same bins.
func (h *Histogram) Partition(b Binning) (Partition, error) {
	bounds, err := h.bounds(b)
	if err != nil {
		return Partition{}, fmt.Errorf("cannot rebin %s: %w", h.label(), err)
	}
	return Partition{bounds, b.Underflow, b.Overflow}, nil
}

func (h *Histogram) bounds(b Binning) (bounds []int, err error) {
	byEdges := b.Range != nil || b.Edges != nil
	switch {
	case h.Axes != nil && (byEdges || b.Factor > 1 || b.Underflow || b.Overflow):
		return nil, errors.New("it has several dimensions; give it its final bins where it is made")
	case byEdges && h.Edges == nil:
		return nil, errors.New("it has no bin edges")
	case b.Factor < 0:
		return nil, fmt.Errorf("the factor %d is negative", b.Factor)
	case b.Edges != nil && (b.Range != nil || b.Factor > 1):
		return nil, errors.New("new edges state the range and the bins; give no range or factor with them")
	case b.Edges != nil:
		return locate(h.Edges, b.Edges)
	}
	ends := []int{0, len(h.Sums)}
	if b.Range != nil {
		first, last := h.Edges[0], h.Edges[len(h.Sums)]
		if b.Range.Low >= last || b.Range.High <= first {
			return nil, fmt.Errorf("the range misses its bins, which run from %g to %g", first, last)
		}
		if ends, err = locate(h.Edges, []float64{max(b.Range.Low, first), min(b.Range.High, last)}); err != nil {
			return nil, err
		}
	}
	for i := ends[0]; i < ends[1]; i += min(max(b.Factor, 1), ends[1]) {
		bounds = append(bounds, i)
	}
	return append(bounds, ends[1]), nil
}

// locate returns the index among edges of each wanted one.
func locate(edges, wanted []float64) ([]int, error) {
	if len(wanted) < 2 {
		return nil, errors.New("a bin needs two edges")
	}
	indices := make([]int, len(wanted))
	for k, x := range wanted {
		i, _ := slices.BinarySearch(edges, x)
		switch {
		case i < len(edges) && isEdge(edges, i, x):
		case i > 0 && isEdge(edges, i-1, x):
			i--
		case i == 0 || i == len(edges):
			return nil, fmt.Errorf("%g is outside its bins, which run from %g to %g", x, edges[0], edges[len(edges)-1])
		default:
			return nil, fmt.Errorf("%g is not a bin edge; the nearest are %g and %g", x, edges[i-1], edges[i])
		}
		if k > 0 && i <= indices[k-1] {
			return nil, fmt.Errorf("edges must rise, but %g follows %g", x, wanted[k-1])
		}
		indices[k] = i
	}
	return indices, nil
}

// Join returns the histogram in the bins of a partition that was made for its edges.
// Bins outside the partition become underflow and overflow.
func (h *Histogram) Join(p Partition) *Histogram {
	n, to := len(p.Bounds)-1, make([]int, len(h.Sums))
	for i := range to {
		to[i] = p.Bin(i)
	}
	joined := h.Moved(to, &Histogram{Sums: make([]float64, n)})
	joined.Underflow = joined.takeIn(p.Underflow, 0, h.Underflow, h.between(0, p.Bounds[0]))
	joined.Overflow = joined.takeIn(p.Overflow, n-1, h.Overflow, h.between(p.Bounds[n], len(h.Sums)))
	for i, bound := range p.Bounds {
		if h.Edges != nil {
			joined.Edges = append(joined.Edges, h.Edges[bound])
		}
		if h.Labels != nil && i < n {
			labels := slices.DeleteFunc(slices.Clone(h.Labels[bound:p.Bounds[i+1]]), func(label string) bool { return label == "" })
			joined.Labels = append(joined.Labels, strings.Join(labels, " + "))
		}
	}
	if n == len(h.Sums) {
		joined.Axes = h.Axes
	} else {
		joined.Masked = nil
	}
	return joined
}

// takeIn adds a flow to an end bin if that is asked for. If not, it returns the flow with the bins that were cut off.
func (h *Histogram) takeIn(asked bool, end int, flow, cutOff Bin) Bin {
	if !asked {
		return flow.plus(cutOff)
	}
	h.Sums[end] += flow.Sum
	if h.Variances != nil {
		h.Variances[end] += flow.Variance
	}
	return Bin{}
}

func (h *Histogram) between(from, to int) Bin {
	total := Bin{Sum: floats.Sum(h.Sums[from:to])}
	if h.Variances != nil {
		total.Variance = floats.Sum(h.Variances[from:to])
	}
	return total
}
