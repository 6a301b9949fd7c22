package likelihood

import (
	"github.com/wilks-hep/wilks/internal/frontal"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// A factorisation is what solving with a fisher matrix takes. The zero value has no room yet.
type factorisation struct {
	inverse  []float64 // by parameter: 1/D with damping, or 0 if held
	out      []bool    // by parameter: whether that is 0
	variance []float64 // V in bin space, 1/V in parameter space

	binSystem    kernel.Cholesky
	matrix, gram *frontal.Matrix // the system in parameter space, and room for J' inverse(V) J
	threads      int

	// base lists the parameters that it holds, and is empty if it is out of date. Only a costly Objective keeps track.
	base    []bool
	damping float64
}

func (f *fisher) factor(held []bool, damping float64) {
	if f.inverse == nil {
		f.makeFactorisation()
	}
	for p, d := range f.diagonal {
		// Nothing depends on a parameter with no curvature at all.
		f.inverse[p], f.out[p] = 0, held[p] || !(f.whole[p] > negligible)
		if !f.out[p] {
			f.inverse[p] = 1 / (d + damping*f.stiffness[p])
		}
	}
	for bin, weight := range f.weights {
		f.variance[bin] = 1 / weight
	}
	for k, l := range f.locals {
		f.variance[l.target] += f.byLocal[k] * f.byLocal[k] * f.inverse[l.parameter]
	}
	if f.inBinSpace {
		f.factorBinSystem()
		return
	}
	f.formParameterSystem()
	if !f.factorHessian() {
		f.factorParameterSystem(roundingError)
	}
}

// roundingError is the share of its diagonal entry below which a pivot is noise.
const roundingError = 1e-15

func (f *fisher) makeFactorisation() {
	f.inverse, f.out, f.variance = make([]float64, len(f.slot)), make([]bool, len(f.slot)), make([]float64, len(f.weights))
	if f.inBinSpace {
		f.binSystem = kernel.NewCholesky(len(f.weights))
		return
	}
	f.matrix = frontal.NewMatrix(f.pattern)
	if f.mixed != nil {
		f.gram = frontal.NewMatrix(f.pattern)
	}
}

func (f *fisher) factorBinSystem() {
	inverses := f.ofGlobals[:len(f.globals)]
	for g, p := range f.globals {
		inverses[g] = f.inverse[p]
	}
	f.binSystem.Threads = f.threads
	f.binSystem.Clear()
	f.binSystem.AddGram(nil, f.byGlobal, inverses, f.blocks[0].width)
	for bin, variance := range f.variance {
		f.binSystem.Row(bin)[bin] += variance
	}
	f.binSystem.Factor(roundingError)
}

func (f *fisher) formParameterSystem() {
	for bin, variance := range f.variance {
		f.variance[bin] = 1 / variance
	}
	f.matrix.Threads = f.threads
	f.matrix.Clear()
	for k := range f.blocks {
		f.matrix.AddElement(k, func(element *kernel.Cholesky) { f.addGram(element, &f.blocks[k], f.variance) })
	}
}

// addGram adds a block's part of J' diag(weights) J to its element.
func (f *fisher) addGram(element *kernel.Cholesky, b *block, weights []float64) {
	element.AddRowGram(nil, f.of(b), f.rowsOf(b, weights)[:b.Rows], b.width)
}

// factorParameterSystem completes it with D, and reports whether its pivots are above a share of their diagonal entries.
func (f *fisher) factorParameterSystem(floor float64) bool {
	for _, p := range f.globals {
		if !f.out[p] {
			f.matrix.Add(int(p), int(p), 1/f.inverse[p])
		}
	}
	return f.matrix.Factor(f.out, floor) < 0
}

// factorHessian takes in the mixed part, if that leaves the matrix clearly positive definite.
func (f *fisher) factorHessian() bool {
	const leastPivot = 1e-6
	if f.mixed == nil || f.far {
		return false
	}
	f.gram.Copy(f.matrix)
	f.mixed.addTo(f.matrix)
	if f.factorParameterSystem(leastPivot) {
		return true
	}
	f.matrix.Copy(f.gram)
	return false
}

func (f *fisher) solve(x, r []float64) {
	x, r = x[:len(f.inverse)], r[:len(f.inverse)]
	for p, inverse := range f.inverse {
		x[p] = inverse * r[p]
	}
	y := f.overBins
	clear(y)
	for k, l := range f.locals {
		y[l.target] += f.byLocal[k] * x[l.parameter]
	}
	if f.inBinSpace {
		f.solveInBinSpace(x, y)
	} else {
		f.solveInParameterSpace(x, y, r)
	}
	for k, l := range f.locals {
		x[l.parameter] -= f.inverse[l.parameter] * f.byLocal[k] * y[l.target]
	}
}

// solveInBinSpace takes x = inverse(D) r and y = c, and finishes y and the globals of x.
func (f *fisher) solveInBinSpace(x, y []float64) {
	f.addProduct(y, x)
	f.binSystem.Solve(y)
	v := f.transposed(&f.blocks[0], y)
	for g, p := range f.globals {
		x[p] -= f.inverse[p] * v[g]
	}
}

// solveInParameterSpace takes y = c, and finishes y and the globals of x. Without locals, y is not needed.
func (f *fisher) solveInParameterSpace(x, y, r []float64) {
	for _, p := range f.globals {
		x[p] = r[p]
	}
	if f.locals != nil {
		for bin, weight := range f.variance {
			f.scaled[bin] = weight * y[bin]
		}
		f.addTransposed(x, -1, f.scaled)
	}
	for _, p := range f.globals {
		if f.out[p] {
			x[p] = 0
		}
	}
	if f.forMatrix == nil {
		f.forMatrix = f.matrix.Room()
	}
	f.matrix.Solve(x, f.forMatrix)
	if f.locals != nil {
		f.addProduct(y, x)
		for bin, weight := range f.variance {
			y[bin] *= weight
		}
	}
}
