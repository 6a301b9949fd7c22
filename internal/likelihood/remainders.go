package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// Remainders says how far from linear the bins' means nu are in each parameter, as that alone moves from one value to another:
//
//	sum over bins of s (nu(to) - nu(from) - (to - from) nu'(from)),
//
// where s is the objective's derivative by nu. All else is as at the point last evaluated, which must lie at or next to from.
// It takes one pass over the model for all the parameters. Where a bin's own error takes it past its floor, that counts too.
func (o *Objective) Remainders(from, to []float64) []float64 {
	remainders := make([]float64, len(from))
	for i := range o.parts {
		t := &o.parts[i]
		if y := templatesOf(t.state); y != nil && y.data != nil {
			t.addTo(remainders, y.remainders(gather(nil, from, t.parameters), gather(nil, to, t.parameters)))
		}
	}
	return remainders
}

func (y *templateState) remainders(from, to []float64) []float64 {
	dst := make([]float64, len(from))
	for k, p := range y.shapes.parameters {
		change, tangent := evenChange(from[p], to[p], y.shapes.widths[k])
		dst[p] += y.shapes.sums[2*k+1] * (change - tangent)
	}
	y.addMorphRemainders(dst, from, to)
	y.addDensityRemainders(dst, from, to)
	for k, e := range y.binErrors {
		if n := y.data[e.bin]; e.bin < len(y.counts) && n >= 0 && n < faint {
			total, change := y.total[e.bin], (to[e.parameter]-from[e.parameter])*y.errorSizes[k]
			here, slope, _ := y.faintTerm(n, total)
			there, _, _ := y.faintTerm(n, total+change)
			dst[e.parameter] += there - here - slope*change
		}
	}
	y.addRateRemainders(dst, from, to, y.logRates.Sparse, y.logRates.parameters, y.logRates.widths)
	// Code 4 is close to the same form.
	y.addRateRemainders(dst, from, to, y.rates.parts, y.rates.parameters, slices.Repeat([]float64{1}, len(y.rates.parameters)))
	for _, f := range y.formulas {
		arguments, slopes := gather(nil, from, f.parameters), make([]float64, len(f.parameters))
		value := f.formula.Eval(arguments, slopes)
		weight := y.byNorm[f.sample] / nonzero(f.formula.Eval(gather(nil, y.x, f.parameters), nil))
		for k, p := range f.parameters {
			arguments[k] = to[p]
			dst[p] += weight * (f.formula.Eval(arguments, nil) - value - slopes[k]*(to[p]-from[p]))
			arguments[k] = from[p]
		}
	}
	for k, parameters := range y.monomials {
		for place, p := range parameters {
			if slices.Index(parameters, p) == place {
				dst[p] += y.byMonomial[k] * y.monomialRemainder(parameters, p, from[p], to[p])
			}
		}
	}
	return dst
}

// evenChange returns the change of an interpolation's even part g, and that of its tangent.
func evenChange(from, to, width float64) (change, tangent float64) {
	here, slope, _ := smoothAbs(from, width)
	there, _, _ := smoothAbs(to, width)
	return there - here, slope * (to - from)
}

// addMorphRemainders adds what the Morphs make of each Shape's shift, beyond their tangents. That is most where a cell meets its clip.
func (y *templateState) addMorphRemainders(dst, from, to []float64) {
	if len(y.morphs) == 0 {
		return
	}
	unmorphed, morphOf := slices.Clone(y.nominal), make([]*morph, len(y.nominal))
	y.shapes.Spread(unmorphed, y.shapes.basis)
	for i := range y.morphs {
		m := &y.morphs[i]
		for cell := range m.length {
			morphOf[m.cell+cell] = m
		}
	}
	shifts := make([]float64, len(y.nominal))
	offsets, values := y.shapes.Offsets, y.shapes.Values
	for k, p := range y.shapes.parameters {
		change, _ := evenChange(from[p], to[p], y.shapes.widths[k])
		var shifted []*morph
		for _, first := range offsets[:y.shapes.Counts[k]] {
			for lane, m := range morphOf[first:][:kernel.Lanes] {
				if shift := values[lane]*(to[p]-from[p]) + values[kernel.Lanes+lane]*change; m != nil && shift != 0 {
					shifts[int(first)+lane] += shift
					shifted = append(shifted, m)
				}
			}
			values = values[2*kernel.Lanes:]
		}
		offsets = offsets[y.shapes.Counts[k]:]
		for _, m := range slices.Compact(shifted) {
			dst[p] += y.morphRemainder(m, unmorphed[m.cell:][:m.length], shifts[m.cell:][:m.length])
			clear(shifts[m.cell:][:m.length])
		}
	}
}

func (y *templateState) morphRemainder(m *morph, unmorphed, shifts []float64) (sum float64) {
	yields := floats.AddTo(make([]float64, m.length), unmorphed, shifts)
	m.apply(yields, make([]float64, m.length), nil, y.rounding, nil)
	for i, yield := range yields {
		cell := m.cell + i
		sum += y.slopes[m.bin+i]*y.scale[cell]*(yield-y.shape[cell]) - y.byShift[cell]*shifts[i]
	}
	return sum
}

// addRateRemainders takes a table of the odd and even parts of the Rates' logarithms.
func (y *templateState) addRateRemainders(dst, from, to []float64, table kernel.Sparse, parameters []int32, widths []float64) {
	offsets, values := table.Offsets, table.Values
	for k, p := range parameters {
		change, tangent := evenChange(from[p], to[p], widths[k])
		for _, first := range offsets[:table.Counts[k]] {
			for lane, weight := range y.byNorm[first:][:kernel.Lanes] {
				odd, even := values[lane]*(to[p]-from[p]), values[kernel.Lanes+lane]
				dst[p] += weight * (math.Expm1(odd+even*change) - odd - even*tangent)
			}
			values = values[2*kernel.Lanes:]
		}
		offsets = offsets[table.Counts[k]:]
	}
}

// monomialRemainder is that of a product of parameters, as one of them moves.
func (y *templateState) monomialRemainder(parameters []int, moved int, from, to float64) float64 {
	power, others := 0.0, 1.0
	for _, p := range parameters {
		if p == moved {
			power++
		} else {
			others *= y.x[p]
		}
	}
	return others * (math.Pow(to, power) - math.Pow(from, power) - power*math.Pow(from, power-1)*(to-from))
}
