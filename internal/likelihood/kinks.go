package likelihood

import (
	"cmp"
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A fit often ends with a cell on the kink of its clip, which holds the cell's shift as firmly as data hold
// a bin's total. So the Fisher matrix has spare rows, and lends them to the sharpest such kinks.
const spareRows = 16

// A kink is a cell within the rounding of its clip.
type kink struct {
	cell int
	// curvature is that of the clip, and weight that of the objective, by the cell's shift.
	curvature, weight float64
	reach             float64
}

// kinkRows returns the number of spare rows.
func (t *templates) kinkRows() int {
	if slices.ContainsFunc(t.morphs, func(m morph) bool { return m.Clip }) {
		return spareRows
	}
	return 0
}

// lineariseKinks sets the weights and the Jacobian of the spare rows.
func (y *templateState) lineariseKinks(j jacobian, weights []float64) {
	first := y.binCount
	spare := weights[first:]
	if len(spare) == 0 {
		return
	}
	for i := range y.kinks {
		c := &y.kinks[i]
		c.weight = c.curvature * y.slopes[y.binOfCell[c.cell]] * y.scale[c.cell]
	}
	slices.SortFunc(y.kinks, func(a, b kink) int {
		return cmp.Or(cmp.Compare(b.weight*b.reach*b.reach, a.weight*a.reach*a.reach), a.cell-b.cell)
	})
	rowOfKink := y.response // by cell; 0 for none
	clear(rowOfKink)
	lent := 0
	for ; lent < min(len(spare), len(y.kinks)) && y.kinks[lent].weight > negligible; lent++ {
		spare[lent] = y.kinks[lent].weight
		rowOfKink[y.kinks[lent].cell] = float64(first + lent)
	}
	if lent == 0 {
		return
	}
	offsets, values := y.shapes.Offsets, y.shapes.Values
	for k, p := range y.shapes.parameters {
		for _, cell := range offsets[:y.shapes.Counts[k]] {
			for i, bin := range rowOfKink[cell:][:kernel.Lanes] {
				if bin > 0 {
					j.row(p)[int(bin)] += values[i] + y.shapes.derivatives[2*k]*values[kernel.Lanes+i]
				}
			}
			values = values[2*kernel.Lanes:]
		}
		offsets = offsets[y.shapes.Counts[k]:]
	}
}
