package likelihood

import (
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
	width, height int       // the padded numbers of bins and of globals
	byGlobal      []float64 // J: a row of bins for each global
	byLocal       []float64
	byBin         []float64 // the transpose of byGlobal
	weights       []float64 // W

	// By parameter:
	stiffness []float64 // the scale of damping
	diagonal  []float64 // D
	whole     []float64 // the diagonal of M
	inverse   []float64 // 1/D with damping, or 0 if held

	variance   []float64 // V in bin space, 1/V in parameter space
	inBinSpace bool
	mixed      *mixedPart // or nil
	factor     kernel.Cholesky

	overBins, scaled, overGlobals []float64 // room for Solve
}

// A mixedPart is what the Hessian in the globals has beyond M, as a lower triangle. It counts wherever the sum is positive definite.
type mixedPart struct {
	values, gram []float64 // gram is room for J' inverse(V) J
	stride       int
	known        bool
}

func (m *mixedPart) reset(far bool) {
	if m != nil {
		clear(m.values)
		m.known = !far
	}
}

func newFisher(l *layout, bins int, mixed bool) *fisher {
	const fewGlobals = 32 // so many are factored quickly, however few the bins
	width, height := kernel.Padded(bins), kernel.Padded(len(l.globals))
	byParameter := func() []float64 { return make([]float64, len(l.slot)) }
	order := min(bins, len(l.globals))
	if mixed && len(l.globals) <= fewGlobals {
		order = len(l.globals)
	}
	f := &fisher{
		layout: l, width: width, height: height,
		byGlobal: make([]float64, width*height), byLocal: make([]float64, len(l.locals)),
		byBin: make([]float64, width*height), weights: make([]float64, bins),
		stiffness: byParameter(), diagonal: byParameter(), whole: byParameter(), inverse: byParameter(),
		variance: make([]float64, width), inBinSpace: order < len(l.globals),
		factor:   kernel.NewCholesky(order),
		overBins: make([]float64, width), scaled: make([]float64, width), overGlobals: make([]float64, height),
	}
	if mixed && !f.inBinSpace {
		f.mixed = &mixedPart{values: make([]float64, height*height), stride: height}
	}
	return f
}

// complete makes D positive, once the Jacobian, the weights, and the stiffness and diagonal of the constraints are set.
func (f *fisher) complete(x []float64) {
	// A free normalisation has no D of its own. This share of its data term stands in:
	// too little to change a step, and enough to keep the solution's leading digits.
	const ridge = 1e-10
	clear(f.whole)
	clear(f.byBin)
	for k, l := range f.locals {
		f.whole[l.parameter] = f.weights[l.target] * f.byLocal[k] * f.byLocal[k]
	}
	for g, p := range f.globals {
		sum := 0.0
		for bin, derivative := range f.byGlobal[g*f.width:][:len(f.weights)] {
			if derivative != 0 {
				f.byBin[bin*f.height+g] = derivative
				sum += f.weights[bin] * derivative * derivative
			}
		}
		f.whole[p] = sum
	}
	for p, data := range f.whole {
		positive := larger(larger(f.diagonal[p], f.stiffness[p]/2), ridge*data)
		if g := int(f.slot[p]); f.mixed != nil && g >= 0 && g != inert {
			f.mixed.values[g*f.height+g] = f.diagonal[p] - positive + ridge*data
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

func (f *fisher) Diagonal(dst []float64) {
	copy(dst, f.whole)
}

func (f *fisher) Factor(held []bool, damping float64) {
	for p, d := range f.diagonal {
		// Nothing depends on a parameter with no curvature at all.
		f.inverse[p] = 0
		if !held[p] && f.whole[p] > negligible {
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
		f.formBinSystem()
	} else {
		f.formParameterSystem()
		if f.factorHessian() {
			return
		}
		f.addDiagonal()
	}
	f.factor.Factor(1e-15)
}

// factorHessian takes in the mixedPart, if that leaves the matrix clearly positive definite.
func (f *fisher) factorHessian() bool {
	const leastPivot = 1e-6
	m := f.mixed
	if m == nil || !m.known {
		return false
	}
	m.gram = append(m.gram[:0], f.factor.Values...)
	for g := range f.globals {
		kernel.AddScaled(f.factor.Row(g), 1, m.values[g*m.stride:][:g+1])
	}
	f.addDiagonal()
	if f.factor.Factor(leastPivot) < 0 {
		return true
	}
	copy(f.factor.Values, m.gram)
	return false
}

func (f *fisher) formBinSystem() {
	for g, p := range f.globals {
		f.overGlobals[g] = f.inverse[p]
	}
	f.factor.Clear()
	f.factor.AddGram(nil, f.byGlobal, f.overGlobals[:len(f.globals)], f.width)
	for bin := range f.weights {
		f.factor.Row(bin)[bin] += f.variance[bin]
	}
}

func (f *fisher) formParameterSystem() {
	for bin := range f.weights {
		f.variance[bin] = 1 / f.variance[bin]
	}
	f.factor.Clear()
	f.factor.AddGram(nil, f.byBin, f.variance[:len(f.weights)], f.height)
}

// addDiagonal completes the parameters' system with D, and takes out those that are held.
func (f *fisher) addDiagonal() {
	for g, p := range f.globals {
		row := f.factor.Row(g)
		if f.inverse[p] > 0 {
			row[g] += 1 / f.inverse[p]
			continue
		}
		clear(row)
		row[g] = 1
		for below := g + 1; below < len(f.globals); below++ {
			f.factor.Row(below)[g] = 0
		}
	}
}

func (f *fisher) Solve(x, r []float64) {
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
	v := f.overGlobals[:len(f.globals)]
	for g, p := range f.globals {
		v[g] = x[p]
	}
	kernel.Combine(y, f.byGlobal, f.overGlobals)
	f.factor.Solve(y)
	clear(v)
	kernel.Combine(f.overGlobals, f.byBin, y)
	for g, p := range f.globals {
		x[p] -= f.inverse[p] * v[g]
	}
}

// solveInParameterSpace takes y = c, and finishes y and the globals of x.
func (f *fisher) solveInParameterSpace(x, y, r []float64) {
	for bin, weight := range f.variance {
		f.scaled[bin] = weight * y[bin]
	}
	v := f.overGlobals
	clear(v)
	kernel.Combine(v, f.byBin, f.scaled)
	for g, p := range f.globals {
		v[g] = r[p] - v[g]
		if f.inverse[p] == 0 {
			v[g] = 0
		}
	}
	f.factor.Solve(v)
	for g, p := range f.globals {
		x[p] = v[g]
	}
	kernel.Combine(y, f.byGlobal, v)
	for bin, weight := range f.variance {
		y[bin] *= weight
	}
}
