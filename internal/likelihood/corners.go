package likelihood

import (
	"cmp"
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A fit often ends with a cell on the corner of its clip, which holds the cell's shift as firmly as data hold
// a bin's total. So the Fisher matrix has spare bins, and lends them to the sharpest such corners.
const spareBins = 16

// A corner is a cell within the rounding of its clip.
type corner struct {
	cell int
	// curvature is that of the clip, and weight that of the objective, by the cell's shift.
	curvature, weight float64
	reach             float64
}

// fisherBins returns the number of bins in the Fisher matrix.
func (b *Binned) fisherBins() int {
	if slices.ContainsFunc(b.morphs, func(m morph) bool { return m.Clip }) {
		return b.bins + spareBins
	}
	return b.bins
}

// lineariseCorners sets the weights and the Jacobian of the spare bins.
func (o *binnedObjective) lineariseCorners() {
	spare := o.weights[o.bins:]
	for k := range spare {
		spare[k] = negligible
	}
	for i := range o.corners {
		c := &o.corners[i]
		c.weight = c.curvature * o.slopes[o.binOfCell[c.cell]] * o.scale[c.cell]
	}
	slices.SortFunc(o.corners, func(a, b corner) int {
		return cmp.Or(cmp.Compare(b.weight*b.reach*b.reach, a.weight*a.reach*a.reach), a.cell-b.cell)
	})
	binOfCorner := o.response // by cell; 0 for none
	clear(binOfCorner)
	lent := 0
	for ; lent < min(len(spare), len(o.corners)) && o.corners[lent].weight > negligible; lent++ {
		spare[lent], binOfCorner[o.corners[lent].cell] = o.corners[lent].weight, float64(o.bins+lent)
	}
	if lent == 0 {
		return
	}
	offsets, values := o.shapes.Offsets, o.shapes.Values
	for k, p := range o.shapes.parameters {
		for _, first := range offsets[:o.shapes.Counts[k]] {
			for i, bin := range binOfCorner[first:][:kernel.Lanes] {
				if bin > 0 {
					o.row(p)[int(bin)] += values[i] + o.shapes.derivatives[2*k]*values[kernel.Lanes+i]
				}
			}
			values = values[2*kernel.Lanes:]
		}
		offsets = offsets[o.shapes.Counts[k]:]
	}
}
