package likelihood

import (
	"cmp"
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A layout splits the parameters into locals, which act on one bin alone, and globals.
type layout struct {
	// globals are in order of the last bin that they act on, with the widest last. Those of
	// one channel then lie together, which leaves the Fisher matrix mostly zeros.
	globals []int32
	locals  []use // the target is the bin
	// slot finds a parameter: its index in globals, or the complement of its index in locals, or inert.
	slot []int32
}

// inert is the slot of a parameter that acts on nothing.
const inert = 1<<31 - 1

// A reach is the range of bins that a parameter acts on.
type reach struct {
	first, end int32
	global     bool // it acts other than through a BinFactor or a BinError
}

func newLayout(b *Binned) layout {
	reaches := findReaches(b)
	l := layout{slot: make([]int32, len(reaches))}
	for p, r := range reaches {
		switch {
		case r.end == 0:
			l.slot[p] = inert
		case r.global || r.end > r.first+1:
			l.globals = append(l.globals, int32(p))
		default:
			l.slot[p], l.locals = ^int32(len(l.locals)), append(l.locals, use{int32(p), r.first})
		}
	}
	slices.SortFunc(l.globals, func(p, q int32) int {
		return cmp.Or(int(reaches[p].end-reaches[q].end), int(reaches[q].first-reaches[p].first), int(p-q))
	})
	for g, p := range l.globals {
		l.slot[p] = int32(g)
	}
	return l
}

func findReaches(b *Binned) []reach {
	reaches := make([]reach, len(b.model.Parameters))
	extend := func(p int32, first, end int, global bool) {
		if r := &reaches[p]; r.end == 0 {
			*r = reach{int32(first), int32(end), global}
		} else {
			*r = reach{min(r.first, int32(first)), max(r.end, int32(end)), r.global || global}
		}
	}
	onSample := func(p int32, index int) {
		s := b.samples[min(index, len(b.samples)-1)]
		extend(p, s.bin, s.bin+s.length, true)
	}
	onRows := func(table *kernel.Sparse, parameters []int32, sampleOf func(row int32) int) {
		offsets := table.Offsets
		for k, p := range parameters {
			onSample(p, sampleOf(offsets[0]+kernel.Lanes/2))
			onSample(p, sampleOf(offsets[table.Counts[k]-1]+kernel.Lanes/2))
			offsets = offsets[table.Counts[k]:]
		}
	}
	for _, f := range b.binFactors {
		extend(f.parameter, int(b.binOfCell[f.target]), int(b.binOfCell[f.target])+1, false)
	}
	for _, e := range b.binErrors {
		extend(int32(e.parameter), e.bin, e.bin+1, false)
	}
	for _, f := range b.factors {
		onSample(f.parameter, int(f.target))
	}
	for _, f := range b.formulas {
		for _, p := range f.parameters {
			onSample(int32(p), f.sample)
		}
	}
	// A block's middle row stands for it: the order of globals matters only for speed.
	onRows(&b.rates.Sparse, b.rates.parameters, func(row int32) int { return int(row) })
	onRows(&b.logRates.Sparse, b.logRates.parameters, func(row int32) int { return int(row) })
	onRows(&b.shapes.Sparse, b.shapes.parameters, func(cell int32) int { return int(b.sampleOfCell[cell]) })
	return reaches
}
