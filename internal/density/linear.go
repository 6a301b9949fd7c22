package density

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/integrate"
	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/model"
)

// A polynomial is a sum of its arguments times the polynomials of a basis. A frame keeps a row for each of those.
type polynomial struct {
	*node
	// terms counts the basis. Chebychev's has a last one, T0, with no argument.
	terms int
	// rule integrates them exactly.
	rule                   integrate.Rule
	places, widths, sample []float64
}

func newPolynomial(n *node) *polynomial {
	p := &polynomial{node: n, terms: n.arguments}
	if n.Kind == model.Chebychev {
		p.terms++
	}
	return p
}

func (p *polynomial) prepare() bool { return true }

func (p *polynomial) marks(marks []mark) []mark { return marks }

func (p *polynomial) values(f *frame, by *norm) bool {
	if !f.settled {
		f.basis, f.settled = p.basisAt(f.basis, f.x), true
	}
	p.combine(f, len(f.x), by)
	return true
}

func (p *polynomial) integrals(f *frame) bool {
	bins := len(f.x) - 1
	if !f.settled {
		if p.rule.Nodes == nil {
			p.rule = integrate.NewRule(p.terms/2 + 1)
		}
		f.basis, p.places, p.widths = resized(f.basis, p.terms*bins), resized(p.places, bins), resized(p.widths, bins)
		clear(f.basis)
		kernel.ScaleAdd(p.widths, f.x, f.x[1:], -1)
		for j, t := range p.rule.Nodes {
			kernel.ScaleAdd(p.places, p.widths, f.x, t)
			p.sample = p.basisAt(p.sample, p.places)
			kernel.ScaleAdd(f.basis, p.sample, f.basis, p.rule.Weights[j])
		}
		for row := range slices.Chunk(f.basis, bins) {
			kernel.Product(row, row, p.widths)
		}
		f.settled = true
	}
	p.combine(f, bins, nil)
	return true
}

// basisAt returns a row for each polynomial, in the memory of rows.
func (p *polynomial) basisAt(rows, x []float64) []float64 {
	n, span := len(x), p.high-p.low
	rows, p.scratch = resized(rows, p.terms*n), resized(p.scratch, 2*n)
	row := func(k int) []float64 { return rows[k*n:][:n] }
	rising, falling := p.scratch[:n], p.scratch[n:]
	kernel.Affine(rising, x, 1, -p.low)
	kernel.Affine(falling, x, -1, p.high)
	kernel.Affine(p.scratch, p.scratch, 1/span, 0)
	if p.Kind == model.Chebychev { // T(k+1) = 2 u T(k) - T(k-1)
		before := row(p.terms - 1)
		kernel.Fill(before, 1)
		if p.terms > 1 {
			kernel.ScaleAdd(row(0), falling, rising, -1)
			kernel.Affine(rising, row(0), 2, 0)
		}
		for k := 1; k < p.terms-1; k++ {
			kernel.Product(row(k), rising, row(k-1))
			kernel.ScaleAdd(row(k), before, row(k), -1)
			before = row(k - 1)
		}
		return rows
	}
	kernel.Fill(row(0), 1) // C(n, k) t^k (1 - t)^(n-k)
	for k := 1; k < p.terms; k++ {
		kernel.Product(row(k), row(k-1), rising)
		kernel.Affine(row(k), row(k), float64(p.terms-k)/float64(k), 0)
	}
	copy(rising, falling)
	for k := p.terms - 2; k >= 0; k-- {
		kernel.Product(row(k), row(k), falling)
		kernel.Product(falling, falling, rising)
	}
	return rows
}

func (p *polynomial) combine(f *frame, n int, by *norm) {
	f.layOut(p.node, n)
	factor := 1.0
	if by != nil {
		factor = 1 / by.total
	}
	value := combination{dst: f.Values}
	for k, coefficient := range p.run.Values {
		value.add(factor*coefficient, f.basis[k*n:][:n])
	}
	if p.terms > p.arguments {
		value.add(factor, f.basis[p.arguments*n:])
	}
	value.finish()
	for _, k := range p.active {
		slope := combination{dst: f.Slopes[k]}
		for _, u := range p.entries[k] {
			slope.add(factor*p.derivative(u), f.basis[u.argument*n:][:n])
		}
		if by != nil {
			slope.add(-by.slopes[k], f.Values)
		}
		slope.finish()
	}
}

// A histogram is flat within each bin, or else straight between their centres and flat beyond the outer ones. It is zero beyond its edges.
type histogram struct {
	*node
	// knots are where it is not smooth.
	knots []float64
}

// A weight is what one of a histogram's bins gives to a place, or to a bin of the channel, for each unit of its content.
type weight struct {
	from, to int
	value    float64
}

func newHistogram(n *node) *histogram {
	h := &histogram{n, n.Edges}
	if n.Linear {
		h.knots = []float64{n.Edges[0]}
		for i, high := range n.Edges[1:] {
			h.knots = append(h.knots, (n.Edges[i]+high)/2)
		}
		h.knots = append(h.knots, n.Edges[len(n.Edges)-1])
	}
	return h
}

func (h *histogram) prepare() bool { return true }

func (h *histogram) marks(marks []mark) []mark {
	for _, x := range h.knots {
		marks = append(marks, mark{at: x})
	}
	return marks
}

// piece returns the last knot that is not above x, or -1.
func (h *histogram) piece(x float64) int {
	i, isKnot := slices.BinarySearch(h.knots, x)
	if isKnot && i < len(h.knots)-1 {
		return i
	}
	return i - 1
}

// weigh adds the density at x, times a factor, to one of a frame's results.
func (h *histogram) weigh(f *frame, to int, x, factor float64) {
	add := func(bin int, share float64) {
		f.weights = append(f.weights, weight{bin, to, share * factor / (h.Edges[bin+1] - h.Edges[bin])})
	}
	switch i, last := h.piece(x), len(h.knots)-2; {
	case i < 0 || i > last:
	case !h.Linear || i == 0:
		add(i, 1)
	case i == last:
		add(i-1, 1)
	default:
		t := (x - h.knots[i]) / (h.knots[i+1] - h.knots[i])
		add(i-1, 1-t)
		add(i, t)
	}
}

func (h *histogram) values(f *frame, by *norm) bool {
	if !f.settled {
		f.weights, f.settled = f.weights[:0], true
		for i, x := range f.x {
			h.weigh(f, i, x, 1)
		}
	}
	h.combine(f, len(f.x))
	h.divide(f, by)
	return true
}

// integrals uses the midpoint rule, which is exact between knots.
func (h *histogram) integrals(f *frame) bool {
	if !f.settled {
		f.weights, f.settled = f.weights[:0], true
		for bin, end := range f.x[1:] {
			from := f.x[bin]
			for next := h.piece(from) + 1; from < end && next < len(h.knots); next++ {
				to := min(end, h.knots[next])
				h.weigh(f, bin, (from+to)/2, to-from)
				from = to
			}
		}
	}
	h.combine(f, len(f.x)-1)
	return true
}

func (h *histogram) combine(f *frame, n int) {
	f.layOut(h.node, n)
	clear(f.store)
	contents := h.Contents
	if h.arguments > 0 {
		contents = h.run.Values
	}
	for _, w := range f.weights {
		f.Values[w.to] += w.value * contents[w.from]
		if len(h.active) == 0 {
			continue
		}
		gradient := h.run.Gradient(w.from)
		for i, k := range h.tape.Variables(w.from) {
			if row := f.Slopes[k]; row != nil {
				row[w.to] += w.value * gradient[i]
			}
		}
	}
}
