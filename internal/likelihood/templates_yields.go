package likelihood

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A factor of 0 becomes tiny, so that the product over that factor is still its derivative.
const tiny, negligible = 1e-60, 1e-40

func nonzero(x float64) float64 {
	if x < tiny && x > -tiny {
		return tiny
	}
	return x
}

func (y *templateState) predict(x []float64) []float64 {
	if y.atInitial == nil && y.initial != nil {
		y.atInitial = y.shapes.anchorAt(y.initial, 0, len(y.shape))
	}
	y.rounding, y.near, y.fitting = 0, y.atInitial, false
	y.addUp(x)
	return y.total
}

// appendYields shares each binError among its samples in proportion to their variances, as a fit
// with an error for each sample would (Barlow and Beeston, Comput. Phys. Commun. 77 (1993) 219).
func (y *templateState) appendYields(dst []float64) []float64 {
	y.respond()
	for _, index := range y.order {
		m := y.members[index]
		s, scale := y.samples[m.sample], 0.0
		if s.bin >= y.firstNode {
			break
		}
		if m.polynomial == nil {
			dst = append(dst, y.response[s.cell:][:s.length]...)
		}
		for _, term := range m.polynomial {
			scale += term.Coefficient * productWithout(y.x, term.Variables, -1, -1)
		}
		for i, yield := range m.yields {
			dst = append(dst, scale*yield*y.scale[s.cell+i])
		}
	}
	return dst
}

// respond sets each cell's response to the logarithm of its sample's normalisation: its yield, and its share of the binErrors.
func (y *templateState) respond() {
	copy(y.response, y.yield)
	for k, e := range y.binErrors {
		for i, s := range e.samples {
			y.response[y.samples[s].cell+e.bin-y.samples[s].bin] += y.errorByNorm(k, i)
		}
	}
}

func (y *templateState) normalise(x []float64) {
	norm := y.norm
	for s := range norm {
		norm[s] = 1
	}
	clear(y.exponent)
	y.rates.apply(norm, y.exponent, x)
	for _, s := range y.clipped {
		norm[s] = larger(norm[s], tiny)
	}
	y.rounded = y.logRates.spread(y.exponent, x, y.rounding, nil)
	kernel.ScaleByExp(norm, y.exponent)
	for _, f := range y.factors {
		norm[f.target] *= y.x[f.parameter]
	}
	for k, f := range y.formulas {
		y.arguments = gather(y.arguments, x, f.parameters)
		value, rounded := f.formula.Rounded(y.arguments, y.formulaSlopes[k], y.rounding)
		value, y.rounded = nonzero(value), y.rounded || rounded
		floats.Scale(1/value, y.formulaSlopes[k])
		norm[f.sample] *= value
	}
}

func (y *templateState) morph(x []float64) {
	copy(y.shape, y.nominal)
	y.shapeFamilies()
	y.shapeDensities(x)
	y.rounded = y.shapes.spread(y.shape, x, y.rounding, y.near) || y.rounded
	y.kinks = y.kinks[:0]
	for i := range y.morphs {
		m := &y.morphs[i]
		y.kinks = m.apply(y.shape[m.cell:][:m.length], y.stretch[m.cell:][:m.length], y.bend, y.rounding, y.kinks)
	}
	y.rounded = y.rounded || len(y.kinks) > 0 && y.rounding > finestClip
}

// addUp finds the yields at x.
func (y *templateState) addUp(x []float64) {
	copy(y.x, x)
	for _, p := range y.multipliers {
		y.x[p] = nonzero(x[p])
	}
	y.normalise(x)
	y.morph(x)
	scale, total := y.scale, y.total
	for c, s := range y.sampleOfCell {
		scale[c] = y.norm[s]
	}
	for _, f := range y.binFactors {
		scale[f.target] *= y.x[f.parameter]
	}
	clear(total)
	shape, yield := y.shape[:len(y.binOfCell)], y.yield[:len(y.binOfCell)]
	for c, bin := range y.binOfCell {
		yield[c] = scale[c] * shape[c]
		total[bin] += yield[c]
	}
	for k := range y.binErrors {
		e, variance := &y.binErrors[k], 0.0
		for i, s := range e.samples {
			size := y.norm[s] * e.errors[i]
			variance += size * size
		}
		y.errorSizes[k] = math.Sqrt(variance + 1e-300)
		total[e.bin] += x[e.parameter] * y.errorSizes[k]
	}
}

// pullBack adds to gradient the derivatives of the sum over bins of weight * total, at the last prediction.
func (y *templateState) pullBack(gradient, weights []float64) {
	byNorm, byShift, byLog, yield := y.byNorm, y.byShift, y.byLog, y.yield
	for index, s := range y.samples {
		w, sum := weights[s.bin:][:s.length], 0.0
		shifts, scales, yields := byShift[s.cell:][:len(w)], y.scale[s.cell:][:len(w)], yield[s.cell:][:len(w)]
		for i, weight := range w {
			shifts[i] = weight * scales[i]
			sum += weight * yields[i]
		}
		byNorm[index] = sum
	}
	for _, f := range y.binFactors {
		byLog[f.parameter] += weights[y.binOfCell[f.target]] * yield[f.target]
	}
	for k := range y.binErrors {
		e := &y.binErrors[k]
		gradient[e.parameter] += weights[e.bin] * y.errorSizes[k]
		for i, s := range e.samples {
			byNorm[s] += weights[e.bin] * y.errorByNorm(k, i)
		}
	}
	for i := range y.morphs {
		m := &y.morphs[i]
		m.pullBack(byShift[m.cell:][:m.length], y.shape[m.cell:][:m.length], y.stretch[m.cell:][:m.length])
	}
	y.pullBackFamilies(gradient)
	y.pullBackDensities(gradient)
	y.shapes.pullBack(gradient, y.byShift)
	y.rates.pullBack(gradient, byNorm)
	y.logRates.pullBack(gradient, byNorm)
	for _, f := range y.factors {
		byLog[f.parameter] += byNorm[f.target]
	}
	for _, p := range y.multipliers {
		gradient[p] += byLog[p] / y.x[p]
		byLog[p] = 0
	}
	for k, f := range y.formulas {
		for i, p := range f.parameters {
			gradient[p] += byNorm[f.sample] * y.formulaSlopes[k][i]
		}
	}
}

// errorByNorm is the derivative of binError k's term by the log-normalisation of its i-th sample.
func (y *templateState) errorByNorm(k, i int) float64 {
	e := &y.binErrors[k]
	size := y.norm[e.samples[i]] * e.errors[i]
	return y.x[e.parameter] * size * size / y.errorSizes[k]
}
