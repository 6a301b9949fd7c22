package likelihood

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// Yields predicts a Binned likelihood's yields, and keeps what their derivatives need. It belongs to one goroutine.
type Yields struct {
	*Binned
	rates            rateState
	logRates, shapes linearState

	x             []float64 // the point, with no multiplier at 0
	norm          []float64 // by sample: the product of its factors and rates
	exponent      []float64 // by sample
	formulaSlopes [][]float64
	arguments     []float64
	shape         []float64 // by cell: the morphed yield
	stretch       []float64 // by cell: its derivative by the shift
	scale         []float64 // by cell: norm times the bin factors
	yield         []float64 // by cell: scale times shape
	response      []float64 // by cell: room for the derivatives that the Jacobian spreads
	errorSizes    []float64 // by binError
	total         []float64 // by bin, before the floor

	rounding float64
	rounded  bool // a finer rounding would change the last prediction
	corners  []corner

	// Derivatives of what is pulled back: by a sample's log-normalisation, and by a cell's shift.
	byNorm, byShift []float64
	byLog           []float64 // and by the logarithm of a multiplier
}

// A factor of 0 becomes tiny, so that the product over that factor is still its derivative.
const tiny, negligible = 1e-60, 1e-40

func nonzero(x float64) float64 {
	if x < tiny && x > -tiny {
		return tiny
	}
	return x
}

// NewYields returns room for predictions.
func (b *Binned) NewYields() *Yields {
	bySample := func() []float64 { return make([]float64, kernel.Padded(len(b.samples))) }
	byCell := func() []float64 { return make([]float64, len(b.nominal)) }
	y := &Yields{
		Binned: b, rates: b.rates.newState(), logRates: b.logRates.newState(), shapes: b.shapes.newState(),
		x:     make([]float64, len(b.model.Parameters)),
		byLog: make([]float64, len(b.model.Parameters)),
		norm:  bySample(), exponent: bySample(), byNorm: bySample(),
		shape: byCell(), stretch: byCell(), scale: byCell(), yield: byCell(), byShift: byCell(), response: byCell(),
		errorSizes: make([]float64, len(b.binErrors)), total: make([]float64, b.bins),
	}
	floats.AddConst(1, y.stretch)
	for _, f := range b.formulas {
		y.formulaSlopes = append(y.formulaSlopes, make([]float64, len(f.parameters)))
	}
	return y
}

// Bins returns the last prediction for each bin, before the floor at zero.
func (y *Yields) Bins() []float64 { return y.total }

// Cells returns the last prediction for each bin of each sample of each channel. It lacks the BinErrors, which belong to bins.
func (y *Yields) Cells() []float64 {
	last := y.samples[len(y.samples)-1]
	return y.yield[:last.cell+last.length]
}

// Predict finds the yields at x.
func (y *Yields) Predict(x []float64) {
	copy(y.x, x)
	for _, p := range y.multipliers {
		y.x[p] = nonzero(x[p])
	}
	y.rounded = false
	y.normalise(x)
	y.morph(x)
	y.addUp(x)
}

func (y *Yields) normalise(x []float64) {
	norm := y.norm
	for s := range norm {
		norm[s] = 1
	}
	clear(y.exponent)
	y.rates.apply(norm, y.exponent, x)
	for _, s := range y.clipped {
		norm[s] = larger(norm[s], tiny)
	}
	y.rounded = y.logRates.spread(y.exponent, x, y.rounding)
	kernel.ScaleByExp(norm, y.exponent)
	for _, f := range y.factors {
		norm[f.target] *= y.x[f.parameter]
	}
	for k, f := range y.formulas {
		y.arguments = y.arguments[:0]
		for _, p := range f.parameters {
			y.arguments = append(y.arguments, x[p])
		}
		value := nonzero(f.formula.Eval(y.arguments, y.formulaSlopes[k]))
		floats.Scale(1/value, y.formulaSlopes[k])
		norm[f.sample] *= value
	}
}

func (y *Yields) morph(x []float64) {
	copy(y.shape, y.nominal)
	y.rounded = y.shapes.spread(y.shape, x, y.rounding) || y.rounded
	y.corners = y.corners[:0]
	for i := range y.morphs {
		m := &y.morphs[i]
		y.corners = m.apply(y.shape[m.cell:][:m.length], y.stretch[m.cell:][:m.length], y.rounding, y.corners)
	}
	y.rounded = y.rounded || len(y.corners) > 0 && y.rounding > finestClip
}

func (y *Yields) addUp(x []float64) {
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
func (y *Yields) pullBack(gradient, weights []float64) {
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
func (y *Yields) errorByNorm(k, i int) float64 {
	e := &y.binErrors[k]
	size := y.norm[e.samples[i]] * e.errors[i]
	return y.x[e.parameter] * size * size / y.errorSizes[k]
}
