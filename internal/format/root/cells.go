package root

import (
	"errors"
	"fmt"
)

// Cells is a histogram that a program holds in memory, laid out as ROOT's are.
type Cells struct {
	Name string
	Axes []struct {
		Edges []float64
		// Labels is empty, or has an entry for each bin.
		Labels []string
	}
	// Sums and any Variances include the underflow and overflow of each axis, and the first axis runs fastest.
	Sums, Variances []float64
}

// Stored returns the histogram as a file would give it.
func (c Cells) Stored() (*Stored, error) {
	h, cells := &th1{sums: c.Sums, variances: c.Variances}, 1
	for _, given := range c.Axes {
		a := axis{bins: len(given.Edges) - 1, edges: given.Edges, bits2: isAlphanumeric}
		if len(given.Labels) > 0 {
			a.labels = given.Labels
		}
		if a.bins < 1 || a.labels != nil && len(a.labels) != a.bins {
			return nil, errors.New("an axis has no bins, or not one label for each")
		}
		h.axes, cells = append(h.axes, a), min(cells*(a.bins+2), maxCells+1)
	}
	switch {
	case cells > maxCells:
		return nil, fmt.Errorf("it has more than the limit of %d cells; rebin it", maxCells)
	case h.axes == nil || len(c.Sums) != cells || len(c.Variances) != cells && len(c.Variances) != 0:
		return nil, errors.New("its contents do not fit its axes")
	}
	stored := &Stored{Histogram: h.unrolled(h.allBins()), cells: h}
	stored.Name = c.Name
	return stored, nil
}
