package likelihood

import (
	"cmp"
	"slices"
	"sort"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A fit often ends with a cell on the kink of its clip, which holds the cell's shift as firmly as data hold
// a bin's total. So the Fisher matrix has spare rows, and lends them to the sharpest such kinks.
const spareRows = 16

// A section is some channels' bins, and the spare rows for their kinks. A large model has one for each channel.
type section struct{ bins, spare run }

// A kink is a cell within the rounding of its clip.
type kink struct {
	cell int
	// curvature is that of the clip, and weight that of the objective, by the cell's shift.
	curvature, weight float64
	reach             float64
}

// sectionOf returns the section of a bin.
func (t *templates) sectionOf(bin int) int {
	return sort.Search(len(t.sections), func(k int) bool { return t.sections[k].bins.end() > bin })
}

// addSpareRows gives some to each section with a clip. They follow the last bin.
func (t *templates) addSpareRows() {
	const binsPerRow = 4 // so that they add little to the size of many small channels
	for _, m := range t.morphs {
		s := &t.sections[t.sectionOf(m.bin)]
		if m.Clip && len(t.sections) == 1 {
			s.spare.length = spareRows
		} else if m.Clip {
			s.spare.length = min(1+s.bins.length/binsPerRow, spareRows)
		}
	}
	next := t.binCount
	for k := range t.sections {
		t.sections[k].spare.first = next
		next += t.sections[k].spare.length
	}
}

// lineariseKinks sets the weights and the Jacobian of the spare rows.
func (y *templateState) lineariseKinks(j jacobian, weights []float64) {
	if len(y.kinks) == 0 {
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
	y.lent = append(y.lent[:0], make([]int, len(y.sections))...)
	for _, c := range y.kinks {
		k := y.sectionOf(int(y.binOfCell[c.cell]))
		if spare := y.sections[k].spare; c.weight > negligible && y.lent[k] < spare.length {
			row := spare.first + y.lent[k]
			weights[row], rowOfKink[c.cell] = c.weight, float64(row)
			y.lent[k]++
		}
	}
	if slices.Max(y.lent) == 0 {
		return
	}
	offsets, values := y.shapes.Offsets, y.shapes.Values
	for k, p := range y.shapes.parameters {
		for _, cell := range offsets[:y.shapes.Counts[k]] {
			for i, bin := range rowOfKink[cell:][:kernel.Lanes] {
				if bin > 0 && (values[i] != 0 || values[kernel.Lanes+i] != 0) {
					j.add(p, int32(bin), values[i]+y.shapes.derivatives[2*k]*values[kernel.Lanes+i])
				}
			}
			values = values[2*kernel.Lanes:]
		}
		offsets = offsets[y.shapes.Counts[k]:]
	}
}
