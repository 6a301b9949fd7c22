package density

import (
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// A mode says what a frame holds.
type mode int

const (
	normalised mode = iota
	unnormalised
	binned
)

// A frame is a set of places, with all that one node has computed there.
type frame struct {
	x []float64
	// version is that of the node for which the rows hold. They stand for their values times exp(logScale).
	version uint64
	ok      bool
	Rows
	logScale float64
	store    []float64

	// settled says that what depends on the places alone has been computed.
	settled  bool
	children []frame
	block    formula.Block
	basis    []float64
	weights  []weight
	grid     *quadrature
}

func (f *frame) bind(x []float64) { f.x, f.version, f.settled = x, 0, false }

// layOut makes room for the values, and for a node's active derivatives.
func (f *frame) layOut(n *node, length int) {
	stride := kernel.Padded(length)
	f.store, f.Slopes = resized(f.store, (1+len(n.active))*stride), resized(f.Slopes, len(n.evaluator.x))
	f.Values, f.logScale = f.store[:length], 0
	clear(f.Slopes)
	for i, k := range n.active {
		f.Slopes[k] = f.store[(1+i)*stride:][:length]
	}
}

// inner returns the frames of a node's children, at the same places.
func (f *frame) inner(n *node) []frame {
	if !f.settled {
		f.children, f.settled = resized(f.children, len(n.children)), true
		for i := range f.children {
			f.children[i].bind(f.x)
		}
	}
	return f.children
}
