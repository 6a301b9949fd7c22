package likelihood

import (
	"cmp"
	"slices"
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

// A reach is the range of bins that a parameter acts on. The zero value is none.
type reach struct {
	first, end int32
	global     bool // it acts other than through a BinFactor or a BinError
}

func (r *reach) extend(by reach) {
	switch {
	case by.end == 0:
	case r.end == 0:
		*r = by
	default:
		*r = reach{min(r.first, by.first), max(r.end, by.end), r.global || by.global}
	}
}

// layOut sets the layout, and each term's slots in it.
func (l *Likelihood) layOut() {
	reaches := make([]reach, len(l.Parameters))
	for _, t := range l.terms {
		for k, r := range t.reaches() {
			if r.end > 0 {
				reaches[t.parameters[k]].extend(reach{r.first + int32(t.firstRow), r.end + int32(t.firstRow), r.global})
			}
		}
	}
	l.layout = newLayout(reaches)
	for i := range l.terms {
		t := &l.terms[i]
		for _, p := range t.parameters {
			t.slots = append(t.slots, l.layout.slot[p])
		}
	}
}

func newLayout(reaches []reach) layout {
	l := layout{slot: make([]int32, len(reaches))}
	for p, r := range reaches {
		switch {
		case r.end == 0:
			l.slot[p] = inert
		case r.global || r.end > r.first+1:
			l.globals = append(l.globals, int32(p))
		default:
			l.slot[p] = ^int32(len(l.locals))
			l.locals = append(l.locals, use{int32(p), r.first})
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
