package density

import (
	"github.com/tphakala/simd/f64"

	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/model"
)

// A mixture is a sum of normalised parts, or the one part of a choice.
type mixture struct {
	*node
	parts []*node
	// shares are the parts' coefficients over their total.
	shares []float64
	total  float64
}

func (m *mixture) prepare(parts []*node) bool {
	m.parts, m.shares = parts, append(m.shares[:0], m.run.Values...)
	m.total = f64.Sum(m.shares)
	if len(m.shares) < len(parts) {
		m.shares, m.total = append(m.shares, 1-m.total), 1
	}
	if !(m.total > tiny) {
		return m.fail(errShares)
	}
	for i := range m.shares {
		m.shares[i] /= m.total
	}
	return true
}

func (m *mixture) compute(f *frame, mode mode) bool {
	inner := f.inner(m.node)
	if m.Kind == model.Choice {
		chosen := &inner[int(m.evaluator.x[m.index])]
		ok := m.parts[0].compute(chosen, mode)
		f.Rows, f.logScale = chosen.Rows, chosen.logScale
		return ok
	}
	if mode == unnormalised {
		mode = normalised
	}
	for i, part := range m.parts {
		if !part.compute(&inner[i], mode) {
			return false
		}
	}
	f.layOut(m.node, len(inner[0].Values))
	sum := combination{dst: f.Values}
	for i, share := range m.shares {
		sum.add(share, inner[i].Values)
	}
	sum.finish()
	// Whatever one coefficient gains, the last part loses if it takes the rest, and otherwise the whole sum.
	loser := f.Values
	if m.arguments < len(m.parts) {
		loser = inner[m.arguments].Values
	}
	for _, k := range m.active {
		slope, gain := combination{dst: f.Slopes[k]}, 0.0
		for i, share := range m.shares {
			if row := inner[i].Slopes[k]; row != nil {
				slope.add(share, row)
			}
		}
		for _, u := range m.entries[k] {
			rate := m.derivative(u) / m.total
			slope.add(rate, inner[u.argument].Values)
			gain += rate
		}
		slope.add(-gain, loser)
		slope.finish()
	}
	return true
}

// A combination sets a row to a sum of multiples of others.
type combination struct {
	dst []float64
	// The first row waits, so that the constant can be added with it.
	first           []float64
	scale, constant float64
	started         bool
}

// add takes a nil row for one of ones.
func (c *combination) add(scale float64, row []float64) {
	switch {
	case scale == 0:
	case row == nil:
		c.constant += scale
	case c.first == nil:
		c.first, c.scale = row, scale
	case !c.started:
		kernel.Affine(c.dst, c.first, c.scale, c.constant)
		c.started, c.constant = true, 0
		fallthrough
	default:
		kernel.ScaleAdd(c.dst, row, c.dst, scale)
	}
}

func (c *combination) finish() {
	switch {
	case c.first == nil:
		kernel.Fill(c.dst, c.constant)
	case !c.started:
		kernel.Affine(c.dst, c.first, c.scale, c.constant)
	case c.constant != 0:
		kernel.Affine(c.dst, c.dst, 1, c.constant)
	}
}

// finishTimes also multiplies by a row, unless that is nil.
func (c *combination) finishTimes(factor []float64) {
	switch {
	case factor == nil:
		c.finish()
	case c.first == nil:
		kernel.Affine(c.dst, factor, c.constant, 0)
	default:
		c.finish()
		kernel.Product(c.dst, c.dst, factor)
	}
}

// A product multiplies its parts, whose own normalisations cancel.
type product struct{ *node }

func (p *product) prepare() bool { return true }

func (p *product) marks(marks []mark) []mark { return marksOf(p.children, marks) }

func (p *product) integrals(f *frame) bool { return p.integrate(f) }

func (p *product) values(f *frame, by *norm) bool {
	inner := f.inner(p.node)
	for i, child := range p.children {
		if !child.compute(&inner[i], unnormalised) {
			return false
		}
	}
	p.multiply(f, inner)
	p.divide(f, by)
	return true
}

// multiply sets a frame to the product of others.
func (n *node) multiply(f *frame, factors []frame) {
	f.layOut(n, len(factors[0].Values))
	copy(f.Values, factors[0].Values)
	f.logScale = factors[0].logScale
	for _, k := range n.active {
		clear(f.Slopes[k][copy(f.Slopes[k], factors[0].Slopes[k]):])
	}
	n.scratch = resized(n.scratch, len(f.Values))
	for i := 1; i < len(factors); i++ {
		factor := &factors[i]
		for _, k := range n.active {
			kernel.Product(f.Slopes[k], f.Slopes[k], factor.Values)
			if factor.Slopes[k] != nil {
				kernel.Product(n.scratch, f.Values, factor.Slopes[k])
				f64.Add(f.Slopes[k], f.Slopes[k], n.scratch)
			}
		}
		kernel.Product(f.Values, f.Values, factor.Values)
		f.logScale += factor.logScale
	}
}
