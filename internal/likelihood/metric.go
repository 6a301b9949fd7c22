package likelihood

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/frontal"
)

// A Metric is the Fisher matrix M = D + J'WJ at one point, as the precision of a normal
// distribution over the parameters that are not held. It belongs to one goroutine.
type Metric struct {
	fisher
	held   []bool
	stated []float64 // D, as the constraints give it
}

// NewMetric returns the Metric of a data set at x. If slopes is not nil, it is for other coordinates, by
// which the parameters have those derivatives. Stiffen must be called before it is used.
func (l *Likelihood) NewMetric(data Data, x, slopes []float64, held []bool) *Metric {
	o := l.NewObjective()
	o.SetData(data)
	o.Evaluate(x, make([]float64, len(x)))
	o.Linearise(true)
	for row, weight := range o.weights {
		if !(weight > 0 && weight < 1/faint) { // a bin with events may predict none here
			o.weights[row] = 1 / faint
		}
	}
	o.constraints.curvature(o.diagonal, x, o.aux, true)
	clear(o.stiffness)
	if slopes != nil {
		for p, slope := range slopes {
			o.diagonal[p] *= slope * slope
		}
		for _, b := range o.blocks {
			for k, p := range b.Variables {
				floats.Scale(slopes[p], o.byGlobal[b.offset+k*b.width:][:b.width])
			}
		}
		for k, local := range o.locals {
			o.byLocal[k] *= slopes[local.parameter]
		}
	}
	o.complete(x)
	return &Metric{*o.fisher, held, append([]float64(nil), o.diagonal...)}
}

// Stiffen sets D to the constraints' own plus extra, but no less than a quarter of their own.
func (m *Metric) Stiffen(extra []float64) {
	for p, base := range m.stated {
		d := larger(base+extra[p], base/4)
		m.whole[p], m.diagonal[p] = larger(m.whole[p]+d-m.diagonal[p], d), d
	}
	m.factor(m.held, 0)
}

// Factor holds other parameters, until the next call of Stiffen.
func (m *Metric) Factor(held []bool, damping float64) { m.factor(held, damping) }

// Solve writes inverse(M) v.
func (m *Metric) Solve(dst, v []float64) { m.solve(dst, v) }

// Share returns the same matrix for another goroutine. Neither may be stiffened afterwards.
func (m *Metric) Share() *Metric {
	shared := *m
	shared.room = m.newRoom()
	return &shared
}

// Draw writes a normal vector whose covariance is M: sqrt(D) z + J' sqrt(W) z'.
func (m *Metric) Draw(dst []float64, rng *rand.Rand) {
	for p, d := range m.diagonal {
		dst[p] = math.Sqrt(d) * rng.NormFloat64()
	}
	y := m.overBins
	clear(y)
	for bin, weight := range m.weights {
		y[bin] = math.Sqrt(weight) * rng.NormFloat64()
	}
	m.addTransposed(dst, 1, y)
	for k, l := range m.locals {
		dst[l.parameter] += m.byLocal[k] * y[l.target]
	}
}

// Square returns v'Mv, for a v that is zero where held.
func (m *Metric) Square(v []float64) (sum float64) {
	y := m.overBins
	clear(y)
	m.addProduct(y, v)
	for k, l := range m.locals {
		y[l.target] += m.byLocal[k] * v[l.parameter]
	}
	for bin, weight := range m.weights {
		sum += weight * y[bin] * y[bin]
	}
	for p, d := range m.diagonal {
		sum += d * v[p] * v[p]
	}
	return sum
}

// LogDet returns ln det M. By the determinant lemma that is det D det W det(V + J inverse(D) J') in bin
// space; in parameter space, the locals' det D times det W det V det(D + J' inverse(V) J).
func (m *Metric) LogDet() (sum float64) {
	for p, inverse := range m.inverse {
		if inverse > 0 && (m.inBinSpace || !m.isGlobal(p)) {
			sum -= math.Log(inverse)
		}
	}
	for bin, weight := range m.weights {
		if !m.inBinSpace {
			weight /= m.variance[bin]
		}
		sum += math.Log(weight)
	}
	if m.inBinSpace {
		return sum + frontal.LogDet(&m.binSystem)
	}
	return sum + m.matrix.LogDet()
}

// Information returns the Fisher information that the bins hold on a parameter at x, with
// the others known: the sum of (d mean / d parameter)^2 / mean.
func (o *Objective) Information(x []float64, parameter int) float64 {
	o.SetData(o.Asimov(x))
	o.Evaluate(x, make([]float64, len(x)))
	o.Linearise(true)
	slot := int(o.slot[parameter])
	if slot < 0 || slot == inert {
		return o.whole[parameter] - o.diagonal[parameter]
	}
	unit, slopes := make([]float64, len(x)), make([]float64, len(o.overBins))
	unit[parameter] = 1
	o.addProduct(slopes, unit)
	for _, at := range o.leftOut {
		slopes[o.terms[at.term].firstRow+at.bin] = 0
	}
	sum := 0.0
	for i := range o.parts {
		t := &o.parts[i]
		for bin, mean := range t.predict(t.x) {
			if row := t.firstRow + bin; mean > 0 && bin < t.rows() {
				sum += slopes[row] * slopes[row] / mean
			}
		}
	}
	return sum
}
