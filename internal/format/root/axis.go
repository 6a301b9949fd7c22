package root

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/hist"
)

// Bits of a TAxis: of its TObject, and of fBits2.
const (
	hasZoom   = 1 << 11 // kAxisRange
	isInteger = 1 << 22 // kIsInteger

	isAlphanumeric = 1 << 0 // kAlphanumeric
	canExtend      = 1 << 1 // kCanExtend
)

// A Zoom is the part of an axis that SetRange or SetRangeUser chose, and over which TH1::Integral sums.
// Bins count from 1 and both ends belong; 0 is the underflow, and one past the last bin the overflow.
type Zoom struct {
	First, Last int
}

// An axis is a TAxis.
type axis struct {
	bins      int
	low, high float64
	// edges is nil for equal bins.
	edges []float64
	// labels is nil, or has an entry for each bin, which is empty for a bin without a label.
	labels      []string
	zoom        *Zoom
	bits, bits2 int64
}

// axis reads the members of a TAxis, and reports whether they are sound.
func (r record) axis(c *cursor, maxBins int) (a axis, ok bool) {
	_, a.bits = c.object().identity()
	c.object() // TAttAxis.
	a.bins, a.low, a.high = int(c.int32()), c.float64(), c.float64()
	if edges := c.array('D'); len(edges) > 0 {
		a.edges = edges
	}
	if c.failed || a.bins < 1 || a.bins > maxBins || a.edges != nil && len(a.edges) != a.bins+1 {
		return a, false
	}
	zoom := Zoom{int(c.int32()), int(c.int32())}
	if a.bits&hasZoom != 0 {
		a.zoom = &Zoom{max(zoom.First, 0), min(zoom.Last, a.bins+1)}
	}
	if c.version < 7 { // Geant4's has no labels.
		return a, !c.failed
	}
	if c.version >= 8 {
		a.bits2 = c.int16()
	}
	c.take(1) // Whether it shows times, and how.
	c.text()
	class, list := r.pointer(c)
	if class == "" {
		return a, !c.failed
	}
	for _, object := range r.items(class, list) {
		label := object.object()
		bin, _ := label.identity()
		text := label.text()
		list.failed = list.failed || label.failed
		if text == "" || bin < 1 || bin > int64(a.bins) { // Rebinning leaves labels past the end.
			continue
		}
		if a.labels == nil {
			a.labels = make([]string, a.bins)
		}
		a.labels[bin-1] = text
	}
	return a, !list.failed
}

// isAutomatic reports whether the axis was booked without a range, for ROOT to choose one from the entries.
func (a *axis) isAutomatic() bool { return a.edges == nil && a.low >= a.high }

func (a *axis) allEdges() []float64 {
	if a.edges != nil {
		return a.edges
	}
	return hist.Uniform(a.bins, a.low, a.high)
}

// named returns the number of bins up to the last label. An axis that Fill("ee") fills has spare ones after it.
func (a *axis) named() int {
	n := a.bins
	for n > 1 && a.labels != nil && a.bits2&isAlphanumeric != 0 && a.labels[n-1] == "" {
		n--
	}
	return n
}

// cellLabels names the bins of several axes, unrolled, as in "ee, 0 to 10". It is nil if no axis has labels.
func cellLabels(axes []axis, bins []int) []string {
	if !slices.ContainsFunc(axes, func(a axis) bool { return a.labels != nil }) {
		return nil
	}
	if len(axes) == 1 {
		return axes[0].labels[:bins[0]]
	}
	cells := []string{""}
	for d, a := range axes {
		var longer []string
		edges := a.allEdges()
		for i := range bins[d] {
			name := fmt.Sprintf("%.6g to %.6g", edges[i], edges[i+1])
			if a.labels != nil && a.labels[i] != "" {
				name = fmt.Sprintf("%.*s", longestName, a.labels[i])
			}
			if d > 0 {
				name = ", " + name
			}
			for _, cell := range cells {
				longer = append(longer, cell+name)
			}
		}
		cells = longer
	}
	return cells
}
