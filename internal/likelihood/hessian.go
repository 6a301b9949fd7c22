package likelihood

import (
	"errors"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/frontal"
	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/internal/minimize"
)

// A remainder holds second derivatives that a term has beyond J'WJ, by its own parameters.
type remainder struct {
	pairs
	diagonal []float64
	steps    []float64 // for differences, by the Likelihood's parameters: 0 for one that is held
}

// addDifferences adds a multiple of the Hessian of a function of some of the term's globals, from differences of its gradient.
func (r *remainder) addDifferences(evaluate func(x, gradient []float64) float64, parameters []int, x []float64, multiple float64) {
	steps := gather(nil, r.steps, gather(nil, r.parameters, parameters))
	for i, row := range minimize.Hessian(evaluate, gather(nil, x, parameters), steps) {
		for j, curvature := range row {
			if p, q := parameters[i], parameters[j]; p == q {
				r.diagonal[p] += multiple * curvature
			} else if j < i {
				r.add(p, q, multiple*curvature)
			}
		}
	}
}

// addFormula does so for a formula, with a multiple that depends on its value.
func (r *remainder) addFormula(f formulaUse, x []float64, rounding float64, multiple func(value float64) float64) {
	evaluate := func(arguments, slopes []float64) float64 {
		value, _ := f.formula.Rounded(arguments, slopes, rounding)
		return value
	}
	r.addDifferences(evaluate, f.parameters, x, multiple(evaluate(gather(nil, x, f.parameters), nil)))
}

// An element is the part of the Hessian that a block gives, as one of its terms sees it.
type element struct {
	*kernel.Cholesky // over the block's Variables
	leaf             *leaf
	// places has, for each of the Likelihood's parameters in the block, its row; or for a local, the complement of its row in the leaf.
	places     []int
	parameters []int // those of the term

	// Room for the term:
	vectors  [2][]float64
	partials []partial
}

// heldLocal is the place of one that the leaf leaves out.
const heldLocal = math.MinInt

func (e *element) place(parameter int32) int { return e.places[e.parameters[parameter]] }

// zeros clears one of the vectors over the block's Variables, and returns it.
func (e *element) zeros(k int) []float64 {
	e.vectors[k] = append(e.vectors[k][:0], make([]float64, e.N)...)
	return e.vectors[k]
}

// scatter adds a multiple of some first derivatives to such a vector.
func (e *element) scatter(dst []float64, multiple float64, partials []partial) {
	for _, f := range partials {
		dst[e.place(f.parameter)] += multiple * f.first
	}
}

// addPair adds a value at two places, and again at their mirror image.
func (e *element) addPair(i, j int, value float64) {
	if i == j {
		value *= 2
	}
	switch i, j = min(i, j), max(i, j); {
	case i == heldLocal:
	case i >= 0:
		e.Add(i, j, value)
	case j >= 0:
		e.leaf.Border(^i)[j] += value
	default:
		e.leaf.Own.Add(^i, ^j, value)
	}
}

// addProducts adds a multiple of ab' + ba'.
func (e *element) addProducts(multiple float64, a, b []float64) {
	isSet := func(entry float64) bool { return entry != 0 }
	for _, pair := range [2][2][]float64{{a, b}, {b, a}} {
		first := slices.IndexFunc(pair[1], isSet)
		for i := first; first >= 0 && i < e.N; i++ {
			if entry := pair[0][i]; entry != 0 {
				kernel.AddScaled(e.Row(i)[first:], multiple*entry, pair[1][first:i+1])
			}
		}
	}
}

// A leaf is the part of the Hessian that has a block's free locals. They are eliminated before its Variables.
type leaf struct {
	frontal.Front
	locals []use // in order of bin
}

// newLeaves returns one for each block, with only its locals set.
func (l *layout) newLeaves(rows int, held []bool) []leaf {
	leaves, blockOf := make([]leaf, len(l.blocks)), make([]int32, rows)
	for k, b := range l.blocks {
		for _, r := range b.runs {
			for row := r.first; row < r.end(); row++ {
				blockOf[row] = int32(k)
			}
		}
	}
	for _, local := range l.locals {
		if own := &leaves[blockOf[local.target]]; !held[local.parameter] {
			own.locals = append(own.locals, local)
		}
	}
	for _, own := range leaves {
		slices.SortStableFunc(own.locals, func(a, b use) int { return int(a.target - b.target) })
	}
	return leaves
}

// ErrTooLarge says that a Hessian would not fit in memory.
var ErrTooLarge = errors.New("the Hessian is too large")

// An assembly is a Hessian that is being formed.
type assembly struct {
	*Objective
	*Covariance
	exact, onDiagonal []float64 // W, and what the constraints and the terms add to the diagonal
	element           element
}

// Covariance inverts the Hessian at the minimum x, with kinks rounded as they are now. Held parameters get no variance.
// The error is ErrTooLarge, or a *minimize.FlatError.
func (o *Objective) Covariance(x []float64, held []bool) (*Covariance, error) {
	l := &o.Likelihood.layout
	c := &Covariance{likelihood: o.Likelihood, held: slices.Clone(held), leaves: l.newLeaves(o.rows, held), variances: make([]float64, len(x))}
	if c.size() > mostNumbers {
		return nil, ErrTooLarge
	}
	o.Evaluate(x, c.variances)
	o.Linearise(true)
	h, matrix := &assembly{Objective: o, Covariance: c}, frontal.NewMatrix(l.pattern)
	matrix.Threads = o.Threads
	h.addRemainders(matrix)
	h.element.places = slices.Repeat([]int{heldLocal}, len(x))
	flat := -1
	for k := 0; k < len(l.blocks) && flat < 0; k++ {
		matrix.AddElement(k, func(element *kernel.Cholesky) { flat = h.addBlock(element, &l.blocks[k], &c.leaves[k]) })
	}
	if flat < 0 {
		flat = matrix.Factor(held, minimize.FlatPivot)
	}
	for p, slot := range l.slot {
		c.variances[p] = 1 / h.onDiagonal[p]
		if slot == inert && !held[p] && !(h.onDiagonal[p] > 0) {
			flat = p
		}
	}
	if flat >= 0 {
		return nil, &minimize.FlatError{Variable: flat}
	}
	c.inverse = matrix.Invert()
	c.findVariances()
	return c, nil
}

// addRemainders sets W, and adds all that is not formed by blocks.
func (h *assembly) addRemainders(matrix *frontal.Matrix) {
	r := remainder{steps: minimize.HessianSteps(h.whole)}
	for p, held := range h.held {
		if held {
			r.steps[p] = 0
		}
	}
	h.exact, h.onDiagonal = make([]float64, h.rows), h.constraints.hessian(h.x, h.aux)
	for i := range h.parts {
		t := &h.parts[i]
		clear(t.own)
		r.parameters, r.diagonal = t.parameters, t.own
		t.curve(&r, h.exact[t.firstRow:][:t.rows()])
		t.addTo(h.onDiagonal, t.own)
	}
	r.addTo(matrix)
	for _, p := range h.globals {
		matrix.Add(int(p), int(p), h.onDiagonal[p])
	}
}

// addBlock adds its element, with its locals eliminated. It returns one of those in which the Hessian is flat, or -1.
func (h *assembly) addBlock(matrix *kernel.Cholesky, b *block, leaf *leaf) (flat int) {
	e := &h.element
	e.Cholesky, e.leaf = matrix, leaf
	for i, p := range b.Variables {
		e.places[p] = i
	}
	h.addGram(matrix, b, h.exact)
	h.startLeaf(b, leaf)
	for _, r := range b.runs {
		for _, t := range h.parts {
			if first, end := max(r.first-t.firstRow, 0), min(r.end()-t.firstRow, t.rows()); first < end {
				e.parameters = t.parameters
				t.curveRows(e, run{first, end - first})
			}
		}
	}
	for i, p := range b.Variables {
		if h.held[p] {
			leaf.HoldShared(i)
		}
	}
	if row := leaf.Eliminate(minimize.FlatPivot, matrix, nil); row >= 0 {
		return int(leaf.locals[row].parameter)
	}
	return -1
}

// startLeaf gives it the locals' rows of J'WJ and of the diagonal.
func (h *assembly) startLeaf(b *block, leaf *leaf) {
	if leaf.locals == nil {
		return
	}
	first := make([]int, len(leaf.locals))
	for i, local := range leaf.locals {
		first[i], h.element.places[local.parameter] = i, ^i
		if i > 0 && leaf.locals[i-1].target == local.target {
			first[i] = first[i-1]
		}
	}
	leaf.Front = frontal.NewFront(kernel.NewSkyline(first), len(b.Variables))
	leaf.Own.Threads = h.Threads
	slope := func(i int) float64 { return h.byLocal[^h.slot[leaf.locals[i].parameter]] }
	derivatives := h.of(b)
	for _, r := range b.runs {
		for i := leaf.from(r.first); i < len(leaf.locals) && int(leaf.locals[i].target) < r.end(); i++ {
			local := leaf.locals[i]
			weighted, border := h.exact[local.target]*slope(i), leaf.Border(i)
			leaf.Own.Add(i, i, h.onDiagonal[local.parameter])
			for j := first[i]; j <= i; j++ {
				leaf.Own.Add(i, j, weighted*slope(j))
			}
			for g := range b.Variables {
				border[g] = weighted * derivatives[g*b.width+int(local.target)-r.first]
			}
		}
		derivatives = derivatives[min(r.length, len(derivatives)):]
	}
}

// from returns the first local that acts on a row or on a later one.
func (l *leaf) from(row int) int {
	i, _ := slices.BinarySearchFunc(l.locals, row, func(local use, row int) int { return int(local.target) - row })
	return i
}
