package root

import (
	"fmt"
	"strings"

	"github.com/wilks-hep/wilks/hist"
)

// dimensions returns 1 for the classes TH1C to TH1D, 2 and 3 likewise, and 0 for any other.
func dimensions(class string) int {
	if len(class) != 4 || class[:2] != "TH" || !strings.ContainsAny(class[3:], "CSILFD") {
		return 0
	}
	return strings.IndexByte("123", class[2]) + 1
}

// maxCells bounds a histogram with its underflow and overflow. It allows for the largest covariance.
const maxCells = 5_000_000

// decodeHistogram reads a TH1F or its like, which begins with the members of TH1 and ends with an array of all cells.
func decodeHistogram(class string, payload []byte) (*hist.Histogram, error) {
	c := &cursor{data: payload}
	for range min(dimensions(class), 2) + 1 { // The class itself, TH2 or TH3, and TH1.
		c.enter()
	}
	for range 4 { // TNamed, and the attributes of lines, fills and markers.
		c.object()
	}
	if n := c.int32(); n > maxCells && !c.failed {
		return nil, fmt.Errorf("it has %d cells, and the limit is %d; rebin it where it is made", n, maxCells)
	}
	var axes [][]float64
	cells := 1
	for d := range 3 {
		if axis := c.object(); d < dimensions(class) {
			edges := decodeAxis(axis, min(len(payload), maxCells)/cells)
			axes, cells = append(axes, edges), cells*(len(edges)+1)
			c.failed = c.failed || edges == nil
		}
	}
	c.take(2*2 + 8*8) // The bars' geometry, the statistics and the plotting range.
	c.array('D')      // The contour levels.
	variances := c.array('D')
	c.take(int64(len(c.data)-4) - int64(cells)*cellSize(class[3]))
	sums := c.array(class[3])
	if c.failed || len(sums) != cells || len(variances) != cells && len(variances) != 0 {
		return nil, errDamaged
	}
	return assemble(axes, sums, variances), nil
}

// decodeAxis returns the edges of a TAxis, or nil if they are damaged.
func decodeAxis(axis *cursor, maxBins int) []float64 {
	axis.object() // TNamed and TAttAxis.
	axis.object()
	bins, low, high := int(axis.int32()), axis.float64(), axis.float64()
	edges := axis.array('D')
	switch {
	case axis.failed || bins < 1 || bins > maxBins:
		return nil
	case len(edges) == 0:
		return hist.Uniform(bins, low, high)
	case len(edges) != bins+1:
		return nil
	}
	return edges
}

func assemble(axes [][]float64, sums, variances []float64) *hist.Histogram {
	h := &hist.Histogram{Sums: inner(sums, axes)}
	if len(variances) > 0 {
		h.Variances = inner(variances, axes)
	}
	if len(axes) > 1 {
		h.Axes = axes
		return h
	}
	last := len(sums) - 1
	h.Edges, h.Underflow.Sum, h.Overflow.Sum = axes[0], sums[0], sums[last]
	if len(variances) > 0 {
		h.Underflow.Variance, h.Overflow.Variance = variances[0], variances[last]
	}
	return h
}

// inner returns the cells without the underflow and overflow of each axis.
func inner(cells []float64, axes [][]float64) []float64 {
	last := len(axes) - 1
	bins := len(axes[last]) - 1
	if last == 0 {
		return cells[1 : bins+1 : bins+1]
	}
	var kept []float64
	stride := len(cells) / (bins + 2)
	for i := 1; i <= bins; i++ {
		kept = append(kept, inner(cells[i*stride:(i+1)*stride], axes[:last])...)
	}
	return kept
}
