package likelihood

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// The Hessian of templates is J'WJ plus the second derivatives of the bins' totals, each weighted by the term's slope in that total.
// A yield is a product, so most of those are products of the first derivatives of two of its factors. None is found as a difference
// of logarithmic derivatives, which are huge where a factor is zero.

// curve adds the second derivatives of the shifts and of the formulas.
func (y *templateState) curve(r *remainder, weights []float64) {
	clear(weights)
	for bin, n := range y.counts {
		if total := y.total[bin]; n >= faint {
			weights[bin] = n / (total * total)
		} else if n >= 0 {
			_, _, weights[bin] = y.faintTerm(n, total)
		}
	}
	y.weighNodes(weights, 1, 0, 1)
	y.curveShapes(r)
}

func (y *templateState) curveShapes(r *remainder) {
	y.shapes.addCurvature(r.diagonal)
	y.addFamilyCurvature(&r.pairs, r.diagonal)
	for _, f := range y.formulas {
		r.addFormula(f, y.x, y.rounding, func(value float64) float64 { return y.byNorm[f.sample] / nonzero(value) })
	}
	y.curveDensities(r)
	if y.morphs != nil {
		y.bend = make([]float64, len(y.shape))
		y.morph(y.x)
	}
}

func (y *templateState) curveRows(e *element, rows run) {
	d := y.newSampleDerivatives()
	for _, c := range d.within(rows) {
		for _, s := range c.samples {
			d.curveNorm(e, s)
			d.curveCells(e, s)
			d.curveMorph(e, s)
		}
		d.curveBinErrors(e, &c)
	}
}

// curveNorm adds the terms within a sample's normalisation. It leaves the gradient of ln N in the element's first vector.
func (d *sampleDerivatives) curveNorm(e *element, s int) {
	g, weight := e.zeros(0), d.byNorm[s]
	e.partials = d.appendSingles(e.partials[:0], s)
	for _, f := range e.partials {
		i := e.place(f.parameter)
		e.Add(i, i, weight*(f.second+2*f.first*g[i]))
		g[i] += f.first
	}
	for i, slope := range g {
		if slope != 0 {
			kernel.AddScaled(e.Row(i)[:i], weight*slope, g[:i])
		}
	}
	for _, k := range d.modifiersOf[s].formulas {
		own := e.zeros(1)
		e.partials = d.appendFormula(e.partials[:0], k)
		e.scatter(own, 1, e.partials)
		e.addProducts(weight, g, own)
		floats.Add(g, own)
	}
}

// curveCells follows curveNorm. It adds the terms between the normalisation, the shifts and the bin factors.
func (d *sampleDerivatives) curveCells(e *element, s int) {
	sample, factors := d.samples[s], d.modifiersOf[s].binFactors
	g, h := e.vectors[0], e.zeros(1)
	e.partials = d.appendRenormalisation(e.partials[:0], s)
	e.scatter(g, 1, e.partials)
	if factors == nil && floats.Norm(g, 1) == 0 {
		return
	}
	// Each bin factor has a weight on its cell's shift, and one on the logarithm of all the cell's other factors.
	onShift, onLog := make([]float64, len(factors)), make([]float64, len(factors))
	for k, f := range factors {
		weight := d.slopes[d.binOfCell[f.target]] / d.x[f.parameter]
		onShift[k], onLog[k] = weight*d.scale[f.target]*d.stretch[f.target], weight*d.yield[f.target]
		for _, other := range slices.Backward(factors[:k]) {
			if other.target != f.target {
				break
			}
			e.addPair(e.place(f.parameter), e.place(other.parameter), onLog[k]/d.x[other.parameter])
		}
	}
	for p, slopes := range d.shifts(s, run{0, sample.length}) {
		i := e.place(p)
		h[i] += kernel.Dot(slopes, d.byShift[sample.cell:][:sample.length])
		for k, f := range factors {
			e.addPair(e.place(f.parameter), i, onShift[k]*slopes[int(f.target)-sample.cell])
		}
	}
	e.addProducts(1, g, h)
	for i, slope := range g {
		for k := 0; k < len(factors) && slope != 0; k++ {
			e.addPair(e.place(factors[k].parameter), i, onLog[k]*slope)
		}
	}
}

// curveMorph adds the terms in the second derivative of f, which are a Gram matrix of the shifts' derivatives.
func (d *sampleDerivatives) curveMorph(e *element, s int) {
	m := d.modifiersOf[s].morph
	if m == nil {
		return
	}
	var bent []int
	var weights []float64
	for i := range m.length {
		if weight := d.byShift[m.cell+i] * d.bend[m.cell+i]; weight != 0 {
			bent, weights = append(bent, i), append(weights, weight)
		}
	}
	if bent == nil || e.N == 0 {
		return
	}
	derivatives := make([]float64, e.N*len(bent))
	for p, slopes := range d.shifts(s, run{0, m.length}) {
		row := derivatives[e.place(p)*len(bent):]
		for k, i := range bent {
			row[k] += slopes[i]
		}
	}
	e.AddRowGram(nil, derivatives, weights, len(bent))
}

// curveBinErrors adds what curveNorm lacks of their terms. With q the share of a sample in an error's size, and g the gradient of its
// ln N, the size has the gradient sum of q g. Its second derivatives lack the sum over pairs of q1 q2 (g1 - g2)(g1 - g2)' / size.
func (d *sampleDerivatives) curveBinErrors(e *element, c *channel) {
	if c.binErrors == nil {
		return
	}
	n := len(c.members)
	norms, coupling := make([][]partial, n), make([]float64, n*n)
	for _, s := range c.samples {
		norms[d.modifiersOf[s].member] = d.appendNorm(nil, s)
	}
	for _, k := range c.binErrors {
		pool := &d.binErrors[k]
		slope, own := d.slopes[pool.bin], e.place(int32(pool.parameter))
		for i, s := range pool.samples {
			a, share := d.modifiersOf[s].member, d.errorShare(k, i)
			for _, f := range norms[a] {
				e.addPair(own, e.place(f.parameter), slope*share*f.first)
			}
			for j, other := range pool.samples {
				coupling[a*n+d.modifiersOf[other].member] += slope * d.errorByNorm(k, j) * share / d.errorSizes[k]
			}
		}
	}
	for a := range n {
		g, v := e.zeros(0), e.zeros(1)
		e.scatter(g, 1, norms[a])
		for b, weight := range coupling[a*n:][:n] {
			if b != a && weight != 0 {
				e.scatter(v, weight, norms[a])
				e.scatter(v, -weight, norms[b])
			}
		}
		e.addProducts(0.5, g, v)
	}
}
