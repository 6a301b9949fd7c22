package likelihood

import (
	"github.com/wilks-hep/wilks/internal/frontal"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// A fisher matrix is M = D + J'WJ: a diagonal D from the constraints, and one term of weight W
// for each bin. To solve M x = r, put y = WJx. Each local is then x = (r - jy)/d, which leaves
//
//	D x + J'y = r  and  J x + c = V y,  with  c = sum of j r/d  and  V = 1/W + sum of j^2/d
//
// for the globals, the sums running over a bin's locals. The smaller of two systems finishes the job:
//
//	(V + J inverse(D) J') y = c + J inverse(D) r         in bin space
//	(D + J' inverse(V) J) x = r - J' inverse(V) c        in parameter space
type fisher struct {
	*layout
	byGlobal, byLocal []float64 // J: the blocks, and a number for each local
	weights           []float64 // W
	opened            []float64 // by row: zeros, but between a jacobian's open and close

	// By parameter:
	stiffness []float64 // the scale of damping
	diagonal  []float64 // D
	whole     []float64 // the diagonal of M

	// mixed is what the Hessian in the globals has beyond M, or nil. Unless far is set, it counts wherever the sum is positive definite.
	mixed *pairs
	far   bool

	// scales are the terms', where it was built. Only a costly Objective keeps them.
	scales []float64

	factorisation
	room
}

// pairs lists second derivatives by two globals. A nil one drops them.
type pairs struct {
	entries    []pair
	parameters []int // those of the term that is adding
}

type pair struct {
	p, q  int
	value float64
}

func (m *pairs) reset() {
	if m != nil {
		m.entries = m.entries[:0]
	}
}

func (m *pairs) numberAs(parameters []int) {
	if m != nil {
		m.parameters = parameters
	}
}

func (m *pairs) add(p, q int, value float64) {
	if m != nil {
		m.entries = append(m.entries, pair{m.parameters[p], m.parameters[q], value})
	}
}

func (m *pairs) addTo(matrix *frontal.Matrix) {
	for _, e := range m.entries {
		matrix.Add(e.p, e.q, e.value)
	}
}

// room is the scratch space of one goroutine.
type room struct {
	overBins, scaled   []float64 // by row
	ofBlock, ofGlobals []float64 // by a block's rows, and by its Variables
	forMatrix          []float64
}

func (f *fisher) newRoom() room {
	width, height := 0, 0
	for _, b := range f.blocks {
		width, height = max(width, b.width), max(height, kernel.Padded(len(b.Variables)))
	}
	rows := kernel.Padded(len(f.weights))
	return room{overBins: make([]float64, rows), scaled: make([]float64, rows), ofBlock: make([]float64, width), ofGlobals: make([]float64, height)}
}

func newFisher(l *layout, rows int, mixed bool) *fisher {
	byParameter := func() []float64 { return make([]float64, len(l.slot)) }
	f := &fisher{
		layout: l, byGlobal: make([]float64, l.size, l.size+kernel.Lanes), byLocal: make([]float64, len(l.locals)), weights: make([]float64, rows),
		stiffness: byParameter(), diagonal: byParameter(), whole: byParameter(),
	}
	f.room = f.newRoom()
	if l.segments != nil {
		f.opened = make([]float64, rows+kernel.Padded(1))
	}
	if mixed && !l.inBinSpace {
		f.mixed = new(pairs)
	}
	return f
}

// of returns a block's part of J.
func (f *fisher) of(b *block) []float64 {
	return f.byGlobal[b.offset:][:b.width*kernel.Padded(len(b.Variables))]
}

// rowsOf returns a block's entries of a vector over all rows, Padded with zeros. They are valid until the next call.
func (f *fisher) rowsOf(b *block, y []float64) []float64 {
	own := f.ofBlock[:0]
	for _, r := range b.runs {
		own = append(own, y[r.first:r.end()]...)
	}
	clear(own[b.Rows:b.width])
	return own[:b.width]
}

// addProduct adds J x to y, for the globals of x.
func (f *fisher) addProduct(y, x []float64) {
	for k := range f.blocks {
		b := &f.blocks[k]
		v, own := f.ofGlobals[:kernel.Padded(len(b.Variables))], f.rowsOf(b, y)
		for g, p := range b.Variables {
			v[g] = x[p]
		}
		clear(v[len(b.Variables):])
		kernel.Combine(own, f.of(b), v)
		for _, r := range b.runs {
			own = own[copy(y[r.first:r.end()], own):]
		}
	}
}

// addTransposed adds a multiple of J'y to the globals of x.
func (f *fisher) addTransposed(x []float64, multiple float64, y []float64) {
	for k := range f.blocks {
		b := &f.blocks[k]
		for g, sum := range f.transposed(b, y)[:len(b.Variables)] {
			x[b.Variables[g]] += multiple * sum
		}
	}
}

// transposed returns a block's part of J'y, by its Variables. It is valid until the next call.
func (f *fisher) transposed(b *block, y []float64) []float64 {
	v := f.ofGlobals[:kernel.Padded(len(b.Variables))]
	clear(v)
	kernel.Multiply(v, f.of(b), f.rowsOf(b, y))
	return v
}

// complete makes D positive, once the Jacobian, the weights, and the stiffness and diagonal of the constraints are set.
func (f *fisher) complete(x []float64) {
	// A free normalisation has no D of its own. This share of its data term stands in:
	// too little to change a step, and enough to keep the solution's leading digits.
	const ridge = 1e-10
	clear(f.whole)
	for k, l := range f.locals {
		f.whole[l.parameter] = f.weights[l.target] * f.byLocal[k] * f.byLocal[k]
	}
	for k := range f.blocks {
		b := &f.blocks[k]
		weights, derivatives := f.rowsOf(b, f.weights)[:b.Rows], f.of(b)
		for g, p := range b.Variables {
			sum := 0.0
			for row, derivative := range derivatives[g*b.width:][:len(weights)] {
				sum += weights[row] * derivative * derivative
			}
			f.whole[p] += sum
		}
	}
	for p, data := range f.whole {
		positive := larger(larger(f.diagonal[p], f.stiffness[p]/2), ridge*data)
		if f.mixed != nil && f.isGlobal(p) {
			f.mixed.entries = append(f.mixed.entries, pair{p, p, f.diagonal[p] - positive + ridge*data})
		}
		f.diagonal[p] = positive
		f.whole[p] += f.diagonal[p]
		if f.stiffness[p] == 0 {
			f.stiffness[p] = data / (1 + data*x[p]*x[p]) // trust a free parameter over its own size
		}
	}
}

// larger is max without its care for NaN, which costs more than the rest of a loop.
func larger(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

// Diagonal implements minimize.Objective.
func (f *fisher) Diagonal(dst []float64) {
	copy(dst, f.whole)
}
