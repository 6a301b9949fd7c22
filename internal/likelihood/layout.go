package likelihood

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/frontal"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// A layout splits the parameters into locals, which act on one bin alone, and globals. It splits the Jacobian of the globals
// into dense blocks, each for some rows and the globals that act on them. A model that is small or dense is one block.
type layout struct {
	globals []int32
	locals  []use // the target is the bin
	// slot finds a parameter: its index in globals, or the complement of its index in locals, or inert.
	slot []int32

	pattern *frontal.Pattern // whose variables are the parameters
	blocks  []block
	// segments finds the derivatives by each global, in order of row. It is nil for one block, which has the globals and the rows in order.
	segments [][]segment
	// inBinSpace says that the Fisher matrix is factored with a row for each of the Jacobian's, and not by the pattern.
	inBinSpace bool
	// derivatives is the number of entries in the blocks, and size that with their padding.
	derivatives, size int
	// work is that of forming and factoring the Fisher matrix.
	work float64
}

// A run is a range of rows.
type run struct{ first, length int }

func (r run) end() int { return r.first + r.length }

// A piece is some rows of a term, and the parameters that act on them. Those may be listed more than once.
type piece struct {
	runs       []run
	parameters []int
}

// A block has a vector over its runs for each of its Variables. The vectors and their number are Padded.
type block struct {
	*frontal.Block
	runs          []run
	offset, width int
}

// A segment is the derivatives of a run by one global.
type segment struct {
	run
	offset int
}

// inert is the slot of a parameter that acts on nothing.
const inert = 1<<31 - 1

func (l *layout) isGlobal(parameter int) bool {
	return l.slot[parameter] >= 0 && l.slot[parameter] != inert
}

// A reach is the range of bins that a parameter acts on. The zero value is none.
type reach struct {
	first, end int32
	global     bool // it acts other than through a BinFactor or a BinError
}

func (r reach) isGlobal() bool { return r.global || r.end > r.first+1 }

func (r *reach) extend(by reach) {
	switch {
	case by.end == 0:
	case r.end == 0:
		*r = by
	default:
		*r = reach{min(r.first, by.first), max(r.end, by.end), r.global || by.global}
	}
}

// mostNumbers bounds the Jacobian with the factor of the Fisher matrix, and likewise the Hessian's: 2 GB.
const mostNumbers = 250_000_000

// denseWork returns the work of a Fisher matrix that is one block.
func denseWork(rows, globals int) float64 {
	return frontal.BlockWork(min(rows, globals), max(rows, globals))
}

// leastDivided is the denseWork below which a model is not worth dividing: about half a millisecond's.
const leastDivided = 3e7

// layOut sets the layout, and each term's slots in it. If divided is set, each piece is a block.
func (l *Likelihood) layOut(divided bool) error {
	l.pivotRows = make(map[int]int)
	for _, e := range l.edges {
		for _, p := range e.used {
			if _, known := l.pivotRows[p]; !known {
				l.pivotRows[p] = l.rows
				l.rows++
			}
		}
	}
	reaches := make([]reach, len(l.Parameters))
	for _, t := range l.terms {
		for k, r := range t.reaches() {
			if r.end > 0 {
				reaches[t.parameters[k]].extend(reach{r.first + int32(t.firstRow), r.end + int32(t.firstRow), r.global})
			}
		}
	}
	l.layout = newLayout(reaches)
	if divided || denseWork(l.rows, len(l.layout.globals)) > leastDivided {
		l.layout.divide(l.pieces(), divided)
	}
	if l.layout.pattern == nil {
		l.layout.keepWhole(l.rows, l.mixed)
	}
	for i := range l.terms {
		t := &l.terms[i]
		t.slots = gather(nil, l.layout.slot, t.parameters)
	}
	l.findPrice()
	return l.layout.checkSize(l.rows)
}

func (l *layout) checkSize(rows int) error {
	numbers := l.size + l.pattern.Size()
	if l.inBinSpace {
		numbers = l.size + rows*rows/2
	}
	if numbers <= mostNumbers {
		return nil
	}
	const perGigabyte = 125e6
	return fmt.Errorf("the model's %d bins and %d parameters that act across bins need %.1f GB for their derivatives, and the limit is %.0f GB; "+
		"merge bins, or prune small systematics", rows, len(l.globals), float64(numbers)/perGigabyte, mostNumbers/perGigabyte)
}

// newLayout puts the globals in order of the last bin that they act on, with the widest last. Those of
// one channel then lie together, which leaves the Fisher matrix mostly zeros.
func newLayout(reaches []reach) layout {
	l := layout{slot: make([]int32, len(reaches))}
	for p, r := range reaches {
		switch {
		case r.end == 0:
			l.slot[p] = inert
		case r.isGlobal():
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

// keepWhole makes one block. mixed says that the second derivatives by pairs of parameters are wanted.
func (l *layout) keepWhole(rows int, mixed bool) {
	const fewGlobals = 32 // so many are factored quickly, however few the bins
	set := frontal.Set{Variables: make([]int, len(l.globals)), Rows: rows}
	for g, p := range l.globals {
		set.Variables[g] = int(p)
	}
	l.pattern, l.work = frontal.NewPattern(len(l.slot), []frontal.Set{set}, [][]int{{0}}), denseWork(rows, len(l.globals))
	l.inBinSpace = rows < len(l.globals) && (!mixed || len(l.globals) > fewGlobals)
	l.addBlock(&l.pattern.Blocks[0], []run{{0, rows}})
}

func (l *layout) addBlock(b *frontal.Block, runs []run) block {
	added := block{b, runs, l.size, kernel.Padded(b.Rows)}
	l.blocks = append(l.blocks, added)
	l.derivatives += b.Rows * len(b.Variables)
	l.size += added.width * kernel.Padded(len(b.Variables))
	return added
}
