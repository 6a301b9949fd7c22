package likelihood

import (
	"context"
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/internal/parallel"
)

// A pass over a large table is the most of an evaluation. It is shared among threads, or skipped for the columns that have not moved.

// A slab is some columns of a linearTable, with room for the sum of their shifts.
type slab struct {
	run
	kernel.Sparse
	shifts []float64
}

// cut divides a large table into slabs. Their number depends on the table alone, so that threads change no digit.
func (l *linearState) cut(rows int) {
	const most, leastValues, valuesPerRow = 16, 1 << 18, 64
	count := min(len(l.Values)/max(leastValues, valuesPerRow*rows), most, len(l.Counts))
	for k := 0; k < count && count > 1; k++ {
		first := k * len(l.Counts) / count
		columns := run{first, (k+1)*len(l.Counts)/count - first}
		l.slabs = append(l.slabs, slab{columns, l.columns(columns), make([]float64, rows)})
	}
}

// columns returns some of the table's.
func (l *linearState) columns(r run) kernel.Sparse {
	if l.starts == nil {
		l.starts = make([]int, 1+len(l.Counts))
		for k, count := range l.Counts {
			l.starts[k+1] = l.starts[k] + int(count)
		}
	}
	first, end := l.starts[r.first], l.starts[r.end()]
	return kernel.Sparse{Counts: l.Counts[r.first:r.end()], Offsets: l.Offsets[first:end], Values: l.Values[2*kernel.Lanes*first : 2*kernel.Lanes*end]}
}

func (l *linearState) forSlabs(task func(s *slab)) {
	threads := 1
	if l.threads != nil {
		threads = max(*l.threads, 1)
	}
	_ = parallel.For(context.Background(), threads, len(l.slabs), func(_, k int) error {
		task(&l.slabs[k])
		return nil
	})
}

// spreadAll adds the shifts of the basis to dst.
func (l *linearState) spreadAll(dst []float64) {
	if l.slabs == nil {
		l.Spread(dst, l.basis)
		return
	}
	l.forSlabs(func(s *slab) {
		clear(s.shifts)
		s.Spread(s.shifts, l.basis[2*s.first:2*s.end()])
	})
	for _, s := range l.slabs {
		kernel.AddScaled(dst, 1, s.shifts)
	}
}

// projectAll sets the sums.
func (l *linearState) projectAll(v []float64) {
	if l.slabs == nil {
		l.Project(l.sums, v)
		return
	}
	l.forSlabs(func(s *slab) { s.Project(l.sums[2*s.first:2*s.end()], v) })
}

// An anchor is a point at which a table's shifts are known.
type anchor struct{ basis, shifts []float64 }

// anchorAt returns that of a point, for a table of some rows.
func (l *linearState) anchorAt(x []float64, rounding float64, rows int) *anchor {
	a := &anchor{basis: make([]float64, len(l.basis)), shifts: make([]float64, rows)}
	shifts := make([]float64, rows)
	l.spread(shifts, x, rounding, a)
	return &anchor{slices.Clone(l.basis), shifts}
}

// spreadFrom is spreadAll in less time, if few columns differ from an anchor's. Otherwise it does nothing, and reports false.
func (l *linearState) spreadFrom(dst []float64, a *anchor) bool {
	const columnsPerMove = 4
	l.moved = l.moved[:0]
	for k := range l.Counts {
		if l.basis[2*k] != a.basis[2*k] || l.basis[2*k+1] != a.basis[2*k+1] {
			l.moved = append(l.moved, k)
		}
	}
	if columnsPerMove*len(l.moved) > len(l.Counts) {
		return false
	}
	kernel.AddScaled(dst, 1, a.shifts)
	for _, k := range l.moved {
		l.move = [2]float64{l.basis[2*k] - a.basis[2*k], l.basis[2*k+1] - a.basis[2*k+1]}
		column := l.columns(run{k, 1})
		column.Spread(dst, l.move[:])
	}
	return true
}
