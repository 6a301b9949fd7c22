package density

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/model"
)

// A node is the state of a part in one Evaluator.
type node struct {
	*part
	evaluator *Evaluator
	run       *formula.Run
	children  []*node
	// A mixture is a sum or a choice of normalised parts. Any other part has a shape.
	mixture *mixture
	shape   shape

	// seen has the part's parameters as they last were, and version counts their changes.
	seen    []seen
	version uint64
	// active lists the parameters by which the rows have derivatives, and entries has the uses of each.
	active  []int
	entries [][]use
	// valid says that the arguments lie in the domain. fault is the last reason for a failure in this version.
	valid bool
	fault error

	// whole holds the integral over the range, and norm what follows from it.
	whole frame
	ends  [2]float64
	norm  norm
	// binNorm is the sum of the bins that were last integrated.
	binNorm norm
	scratch []float64
}

type seen struct {
	bits   uint64
	wanted bool
}

// A shape is a density up to a factor. Its methods fill the rows of a frame.
type shape interface {
	// prepare takes in new arguments, and reports whether they are in the domain.
	prepare() bool
	// values divides by a norm. If that is nil, it may choose the frame's logScale.
	values(f *frame, by *norm) bool
	// integrals are over the bins between the frame's places.
	integrals(f *frame) bool
	// marks appends those that a quadrature must respect.
	marks(marks []mark) []mark
}

// A norm is an integral, total exp(logScale), with the derivatives of its logarithm.
type norm struct {
	total, logScale float64
	slopes          []float64
}

func newNode(p *part, e *Evaluator) *node {
	n := &node{part: p, evaluator: e, run: p.tape.NewRun(), seen: make([]seen, len(p.parameters)), ends: [2]float64{p.low, p.high}}
	n.entries = make([][]use, len(e.x))
	for k, uses := range p.uses {
		n.entries[k] = uses
	}
	n.whole.bind(n.ends[:])
	for _, inner := range p.parts {
		n.children = append(n.children, newNode(inner, e))
	}
	switch {
	case p.family != nil:
		n.shape = newCurve(n)
	case p.Kind == model.Histogram:
		n.shape = newHistogram(n)
	case p.Kind == model.Bernstein || p.Kind == model.Chebychev:
		n.shape = newPolynomial(n)
	case p.Kind == model.Product:
		n.shape = &product{n}
	case p.Kind == model.Convolution:
		n.shape = &convolution{node: n}
	default:
		n.mixture = &mixture{node: n}
	}
	return n
}

// update takes in the evaluator's parameters, if the part's have changed, and reports whether they lie in its domain.
func (n *node) update() bool {
	e, changed := n.evaluator, n.version == 0
	for i, k := range n.parameters {
		if now := (seen{math.Float64bits(e.x[k]), e.wanted[k]}); now != n.seen[i] {
			n.seen[i], changed = now, true
		}
	}
	if changed {
		n.version++
		n.fault = nil
		n.valid = n.prepare()
	}
	return n.valid
}

func (n *node) prepare() bool {
	e, moving := n.evaluator, false
	inUse := n.children
	if n.Kind == model.Choice {
		index := e.x[n.index]
		if index != math.Floor(index) || index < 0 || index >= float64(len(inUse)) {
			return n.fail(errIndex)
		}
		inUse = inUse[int(index):][:1]
	}
	n.run.Eval(e.x)
	if !finite.Is(f64.Sum(n.run.Values)) {
		return n.fail(errArgument)
	}
	for _, child := range inUse {
		if !child.update() {
			return false
		}
	}
	n.active = n.active[:0]
	for _, k := range n.parameters {
		entersHere := e.wanted[k] && n.entries[k] != nil
		if entersHere || e.wanted[k] && anyHas(inUse, k) {
			n.active, moving = append(n.active, k), moving || entersHere
		}
	}
	if moving {
		n.run.Differentiate()
	}
	if n.mixture != nil {
		return n.mixture.prepare(inUse)
	}
	return n.shape.prepare()
}

func anyHas(nodes []*node, parameter int) bool {
	for _, n := range nodes {
		if _, found := slices.BinarySearch(n.active, parameter); found {
			return true
		}
	}
	return false
}

// fail notes a reason, and returns false.
func (n *node) fail(reason error) bool {
	n.fault = reason
	return false
}

func (n *node) firstFault() error {
	children := n.children
	if n.Kind == model.Choice && n.fault == nil {
		children = children[int(n.evaluator.x[n.index]):][:1]
	}
	if n.fault != nil {
		return n.named(n.fault)
	}
	for _, child := range children {
		if err := child.firstFault(); err != nil {
			return err
		}
	}
	return nil
}

// derivative returns that of an argument by a parameter.
func (n *node) derivative(u use) float64 { return n.run.Gradient(u.argument)[u.position] }

// compute brings a frame up to date. A frame is only ever used in one mode.
func (n *node) compute(f *frame, m mode) bool {
	if f.version == n.version {
		return f.ok
	}
	switch {
	case !n.valid:
		f.ok = false
	case n.mixture != nil:
		f.ok = n.mixture.compute(f, m)
	case m == binned:
		f.ok = n.shape.integrals(f) && n.share(f)
	case m == unnormalised:
		f.ok = n.values(f, nil)
	default:
		f.ok = n.normalise() && n.values(f, &n.norm) && (finite.Is(f64.Sum(f.Values)) || n.fail(errValue))
	}
	f.version = n.version
	return f.ok
}

// values takes an uncut part for zero where it has no value beyond its range, as for sqrt(x) below zero.
func (n *node) values(f *frame, by *norm) bool {
	ok := n.shape.values(f, by)
	if !ok || !n.uncut || finite.Is(f64.Sum(f.Values)) {
		return ok
	}
	for i, x := range f.x {
		if math.IsNaN(f.Values[i]) && (x < n.low || x > n.high) {
			f.Values[i] = 0
			for _, k := range n.active {
				f.Slopes[k][i] = 0
			}
		}
	}
	return true
}

func (n *node) normalise() bool {
	if f := &n.whole; f.version != n.version {
		f.version, f.ok = n.version, n.shape.integrals(f) && n.addUp(f, &n.norm)
	}
	return n.whole.ok
}

// share turns the integrals of bins that cover the range into probabilities.
func (n *node) share(f *frame) bool {
	if !n.addUp(f, &n.binNorm) {
		return false
	}
	n.divide(f, &n.binNorm)
	return true
}

func (n *node) addUp(f *frame, sum *norm) bool {
	sum.total, sum.logScale = f64.Sum(f.Values), f.logScale
	if math.IsNaN(sum.total) {
		return n.fail(errValue)
	}
	if !finite.Is(sum.total) || !(sum.total > tiny) {
		return n.fail(errIntegral)
	}
	sum.slopes = resized(sum.slopes, len(f.Slopes))
	for _, k := range n.active {
		sum.slopes[k] = f64.Sum(f.Slopes[k]) / sum.total
	}
	return true
}

// divide does nothing if the norm is nil.
func (n *node) divide(f *frame, by *norm) {
	if by == nil {
		return
	}
	factor := 1 / by.total
	if f.logScale != by.logScale {
		factor *= math.Exp(f.logScale - by.logScale)
	}
	kernel.Affine(f.Values, f.Values, factor, 0)
	for _, k := range n.active {
		kernel.Affine(f.Slopes[k], f.Slopes[k], factor, 0)
		kernel.ScaleAdd(f.Slopes[k], f.Values, f.Slopes[k], -by.slopes[k])
	}
	f.logScale = 0
}

func (n *node) marks(marks []mark) []mark {
	if n.mixture != nil {
		return marksOf(n.mixture.parts, marks)
	}
	return n.shape.marks(marks)
}

func marksOf(nodes []*node, marks []mark) []mark {
	for _, n := range nodes {
		marks = n.marks(marks)
	}
	return marks
}
