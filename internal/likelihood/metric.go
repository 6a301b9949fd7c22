package likelihood

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A Metric is the Fisher matrix M = D + J'WJ at one point, as the precision of a normal
// distribution over the parameters that are not held. It belongs to one goroutine.
type Metric struct {
	fisher
	held []bool
	base []float64 // D, as the constraints give it
}

// NewMetric returns the Metric of a data set at x. If slopes is not nil, it is for other coordinates, by
// which the parameters have those derivatives. Stiffen must be called before it is used.
func (b *Binned) NewMetric(data Data, x, slopes []float64, held []bool) *Metric {
	o := b.NewObjective().(*binnedObjective)
	o.SetData(data)
	o.Predict(x)
	for bin, total := range o.total { // so that no weight is negative or infinite
		o.total[bin] = larger(total, faint)
	}
	o.Linearise(true)
	if slopes != nil {
		for p, slope := range slopes {
			o.diagonal[p], o.stiffness[p] = o.diagonal[p]*slope*slope, 0
		}
		for _, p := range o.globals {
			floats.Scale(slopes[p], o.row(p))
		}
		for k, l := range o.locals {
			o.byLocal[k] *= slopes[l.parameter]
		}
		o.complete(x)
	}
	return &Metric{o.fisher, held, append([]float64(nil), o.diagonal...)}
}

// Stiffen sets D to the constraints' own plus extra, but no less than a quarter of their own.
func (m *Metric) Stiffen(extra []float64) {
	for p, base := range m.base {
		d := larger(base+extra[p], base/4)
		m.whole[p], m.diagonal[p] = larger(m.whole[p]+d-m.diagonal[p], d), d
	}
	m.Factor(m.held, 0)
}

// Share returns the same matrix for another goroutine. Neither may be stiffened afterwards.
func (m *Metric) Share() *Metric {
	shared := *m
	shared.overBins, shared.scaled = make([]float64, m.width), make([]float64, m.width)
	shared.overGlobals = make([]float64, m.height)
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
	clear(m.overGlobals)
	kernel.Combine(m.overGlobals, m.byBin, y)
	for g, p := range m.globals {
		dst[p] += m.overGlobals[g]
	}
	for k, l := range m.locals {
		dst[l.parameter] += m.byLocal[k] * y[l.target]
	}
}

// Square returns v'Mv, for a v that is zero where held.
func (m *Metric) Square(v []float64) (sum float64) {
	y := m.overBins
	clear(y)
	clear(m.overGlobals)
	for g, p := range m.globals {
		m.overGlobals[g] = v[p]
	}
	kernel.Combine(y, m.byGlobal, m.overGlobals)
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
		if global := m.slot[p] >= 0 && m.slot[p] != inert; inverse > 0 && (m.inBinSpace || !global) {
			sum -= math.Log(inverse)
		}
	}
	for bin, weight := range m.weights {
		if !m.inBinSpace {
			weight /= m.variance[bin]
		}
		sum += math.Log(weight)
	}
	for i := range m.factor.N {
		sum -= 2 * math.Log(m.factor.Row(i)[i])
	}
	return sum
}

// Information returns the Fisher information that the bins hold on a parameter at x, with
// the others known: the sum of (d total / d parameter)^2 / total.
func (y *Yields) Information(x []float64, parameter int) (sum float64) {
	at, step := x[parameter], 1e-3*math.Abs(x[parameter])
	y.Predict(x)
	below := append([]float64(nil), y.Cells()...)
	x[parameter] = at + step
	y.Predict(x)
	slopes := make([]float64, y.bins)
	for c, yield := range y.Cells() { // by cell, so that a large background costs no digits
		slopes[y.binOfCell[c]] += (yield - below[c]) / step
	}
	x[parameter] = at
	y.Predict(x)
	for bin, slope := range slopes {
		if y.total[bin] > 0 {
			sum += slope * slope / y.total[bin]
		}
	}
	return sum
}
