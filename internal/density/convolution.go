package density

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/kernel"
)

const (
	// farthest is the largest shift, in units of the range. Tails that both fall as 1/x^2 leave out 1e-12 beyond it.
	farthest = 1e4
	// A resolution is taken for zero where it is below this share of its integral, and the convolution needs no digits below this share of its peak.
	negligibleShift, negligibleValue = 1e-40, 1e-16
	// tablePrecision bounds the last coefficients of each piece.
	tablePrecision = 1e-11
	// These bound the work: the pieces that are tried, their halvings, and the pairs of marks.
	maxPieces, maxPieceDepth, maxPairs = 4000, 40, 100_000
)

// A convolution is tabulated for each set of parameters, as a Legendre series on each of some pieces, whatever the number of places.
// At each node of a piece, the integral of shape(x - t) resolution(t) and those of its derivatives are found by quadrature.
type convolution struct {
	*node
	pieces []piece
	// series holds the coefficients of each piece's values, and then of each of its derivatives.
	series   []float64
	logScale float64

	// outline makes the first pieces, and open are those that are still to be tried.
	outline cutter
	open    []panel
	// shifts finds the panels of the resolution, which span the window. smearing does the integrals at the nodes of a piece.
	shifts, smearing quadrature
	window           [2]float64
	nodes            [longNodes]float64

	shapeMarks, shiftMarks, nodeMarks, peaks []mark
	factors                                  [2]frame
	integrand, integrated                    frame
	shifted                                  []float64
	polynomials                              [longNodes]float64
}

type piece struct {
	panel
	logScale float64
	first    int // in the series
}

func (c *convolution) prepare() bool {
	c.shapeMarks, c.shiftMarks = c.children[0].marks(c.shapeMarks[:0]), c.children[1].marks(c.shiftMarks[:0])
	return c.resolveShifts() && c.sketch() && c.tabulate()
}

// spread appends breaks on both sides of a place, at distances that grow from the first up to the farthest shift.
func (c *convolution) spread(breaks []float64, centre, first float64) []float64 {
	for step := first; step < farthest*(c.high-c.low); step *= grading {
		breaks = append(breaks, centre-step, centre+step)
	}
	return breaks
}

// resolveShifts leaves in shifts.accepted the panels on which the resolution is smooth and not negligible.
func (c *convolution) resolveShifts() bool {
	q, span := &c.shifts, c.high-c.low
	q.rule, q.tolerance, q.record = longRule(), precision, true
	q.marks, q.breaks = append(q.marks[:0], c.shiftMarks...), c.spread(append(q.breaks, 0), 0, span/8)
	c.window = [2]float64{-farthest * span, farthest * span}
	q.first = q.cut(q.first[:0], c.window[:], 0, span)
	if !q.run(c.children[1], &c.integrated, 1, c.children[1]) {
		return false
	}
	least := math.Log(negligibleShift*q.sizes[0]) + c.integrated.logScale
	q.accepted = slices.DeleteFunc(q.accepted, func(p acceptedPanel) bool { return !(p.logSize > least) })
	margin := 1e3 * clearance * max(span, math.Abs(c.low), math.Abs(c.high)) // for the panels of a border at either end
	c.window = [2]float64{math.Inf(1), math.Inf(-1)}
	for _, p := range q.accepted {
		c.window = [2]float64{min(c.window[0], p.from-margin), max(c.window[1], p.to+margin)}
	}
	return len(q.accepted) > 0 || c.children[1].fail(errIntegral)
}

// smear sets integrated to the convolution at the nodes of a piece.
func (c *convolution) smear(from, to float64) bool {
	q := &c.smearing
	q.rule, q.tolerance, q.first = longRule(), precision, q.first[:0]
	marks := slices.Grow(c.nodeMarks[:0], longNodes*(len(c.shapeMarks)+len(c.shiftMarks)))
	for j, t := range q.rule.Nodes {
		x, start := from+t*(to-from), len(marks)
		for _, m := range c.shapeMarks {
			m.at, m.direction = x-m.at, -m.direction
			marks = append(marks, m)
		}
		for _, m := range c.shiftMarks {
			if m.clearance > 0 {
				m.width = 0 // as the accepted panels are graded already
				marks = append(marks, m)
			}
		}
		for _, p := range c.shifts.accepted {
			q.breaks = append(q.breaks, p.from, p.to)
		}
		c.nodes[j], q.marks = x, marks[start:]
		q.first = q.cut(q.first, c.window[:], j, 2*(c.high-c.low))
	}
	c.nodeMarks = marks
	return q.run(c.node, &c.integrated, longNodes, c)
}

// at is the integrand over the shift.
func (c *convolution) at(b *batch) *frame {
	c.shifted = resized(c.shifted, len(b.x))
	for i := range b.width {
		c.shifted[i] = c.nodes[b.panels[min(i, len(b.panels)-1)].bin]
	}
	for first := len(b.x) - b.width; first >= 0; first -= b.width {
		kernel.ScaleAdd(c.shifted[first:][:b.width], b.x[first:], c.shifted, -1)
	}
	c.factors[0].bind(c.shifted)
	c.factors[1].bind(b.x)
	if !c.children[0].compute(&c.factors[0], unnormalised) || !c.children[1].compute(&c.factors[1], unnormalised) {
		return nil
	}
	c.multiply(&c.integrand, c.factors[:])
	return &c.integrand
}

// sketch sets the first pieces. The convolution can change abruptly only at the sum of a mark of each part, and on the scale of the wider.
func (c *convolution) sketch() bool {
	if len(c.shapeMarks)*len(c.shiftMarks) > maxPairs {
		return c.fail(errResolution)
	}
	o, span, ends := &c.outline, c.high-c.low, c.ends
	o.divide(ends[:], span/4)
	if c.uncut {
		o.breaks = c.spread(append(o.breaks, c.low, c.high), (c.low+c.high)/2, span)
		ends = [2]float64{c.low - farthest*span, c.high + farthest*span}
	}
	c.peaks = c.peaks[:0]
	for _, a := range c.shapeMarks {
		for _, b := range c.shiftMarks {
			if width := max(a.width, b.width); width > 0 {
				c.peaks = append(c.peaks, mark{at: a.at + b.at, width: width})
			} else {
				o.breaks = append(o.breaks, a.at+b.at)
			}
		}
	}
	c.open = o.cut(c.open[:0], ends[:], 0, 0)
	for i := 0; i < len(c.open) && len(c.open) <= maxPieces; {
		p := c.open[i]
		hides := func(m mark) bool { return p.to-p.from > grading*max(m.width, p.from-m.at, m.at-p.to) }
		if p.depth < maxPieceDepth && slices.ContainsFunc(c.peaks, hides) {
			left, right := p.halves()
			c.open = append(c.open, right)
			c.open[i] = left
		} else {
			i++
		}
	}
	return true
}

// tabulate halves pieces until the series of each has converged.
func (c *convolution) tabulate() bool {
	c.pieces, c.series, c.logScale = c.pieces[:0], c.series[:0], math.Inf(-1)
	for tried := 0; len(c.open) > 0; {
		tried += len(c.open)
		if tried > maxPieces {
			return c.fail(errResolution)
		}
		settled := len(c.pieces)
		for _, p := range c.open {
			if !c.addPiece(p) {
				return false
			}
		}
		c.open = c.open[:0]
		for _, p := range c.pieces[settled:] {
			series := c.series[p.first:][:longNodes]
			size := max(math.Abs(series[0]), negligibleValue*math.Exp(c.logScale-p.logScale), tiny)
			if math.Abs(series[longNodes-2])+math.Abs(series[longNodes-1]) <= tablePrecision*size || p.depth >= maxPieceDepth {
				c.pieces[settled] = p
				settled++
			} else {
				left, right := p.halves()
				c.open = append(c.open, left, right)
			}
		}
		c.pieces = c.pieces[:settled]
	}
	slices.SortFunc(c.pieces, func(a, b piece) int { return cmp.Compare(a.from, b.from) })
	for _, p := range c.pieces {
		series := c.series[p.first:][:longNodes*(1+len(c.active))]
		kernel.Affine(series, series, math.Exp(p.logScale-c.logScale), 0)
	}
	return finite.Is(c.logScale) || c.fail(errIntegral)
}

func (c *convolution) addPiece(p panel) bool {
	if !c.smear(p.from, p.to) {
		return false
	}
	f, first := &c.integrated, len(c.series)
	c.series = longRule().appendSeries(c.series, f.Values)
	for _, k := range c.active {
		c.series = longRule().appendSeries(c.series, f.Slopes[k])
	}
	c.pieces = append(c.pieces, piece{p, f.logScale, first})
	c.logScale = max(c.logScale, f.logScale+math.Log(math.Abs(c.series[first])))
	return true
}

func (c *convolution) values(f *frame, by *norm) bool {
	f.layOut(c.node, len(f.x))
	clear(f.store)
	f.logScale = c.logScale
	for i, x := range f.x {
		j := sort.Search(len(c.pieces), func(j int) bool { return x <= c.pieces[j].to })
		if j == len(c.pieces) || x < c.pieces[j].from {
			continue
		}
		p := &c.pieces[j]
		legendre(c.polynomials[:], (x-p.from)/(p.to-p.from))
		f.Values[i] = kernel.Dot(c.polynomials[:], c.series[p.first:])
		for row, k := range c.active {
			f.Slopes[k][i] = kernel.Dot(c.polynomials[:], c.series[p.first+(1+row)*longNodes:])
		}
	}
	c.divide(f, by)
	return true
}

func (c *convolution) integrals(f *frame) bool { return c.integrate(f) }

func (c *convolution) marks(marks []mark) []mark {
	for _, p := range c.pieces {
		marks = append(marks, mark{at: p.from})
	}
	return marks
}
