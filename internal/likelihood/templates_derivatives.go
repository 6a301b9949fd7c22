package likelihood

import (
	"iter"
	"sort"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// sampleDerivatives gives those of one sample at a time, at a state's last prediction. A cell's yield is
//
//	N(x) times its bin factors times f(u(x)),
//
// where N is the sample's normalisation, u the cell's shift, and f its Morph.
type sampleDerivatives struct {
	*templateState
	*index
	row []float64
}

// A partial holds a factor's first and second derivatives by one parameter, each over the factor.
type partial struct {
	parameter     int32
	first, second float64
}

func (y *templateState) newSampleDerivatives() *sampleDerivatives {
	return &sampleDerivatives{templateState: y, index: y.index()}
}

// appendSingles adds the factors of a sample's normalisation that have one parameter each.
func (d *sampleDerivatives) appendSingles(dst []partial, s int) []partial {
	m, lane := &d.modifiersOf[s], s%kernel.Lanes
	for _, p := range m.factors {
		dst = append(dst, partial{p, 1 / d.x[p], 0})
	}
	for _, e := range m.rates {
		slopes := d.rates.slopes.Values[2*kernel.Lanes*int(e.block)+lane:]
		dst = append(dst, partial{d.rates.parameters[e.column], slopes[0], slopes[kernel.Lanes]})
	}
	for _, e := range m.logRates {
		parts, g := d.logRates.Values[2*kernel.Lanes*int(e.block)+lane:], d.logRates.derivatives[2*e.column:]
		first := parts[0] + g[0]*parts[kernel.Lanes]
		dst = append(dst, partial{d.logRates.parameters[e.column], first, first*first + g[1]*parts[kernel.Lanes]})
	}
	return dst
}

// appendFormula adds the first derivatives of one of its other factors.
func (d *sampleDerivatives) appendFormula(dst []partial, k int) []partial {
	for i, p := range d.formulas[k].parameters {
		dst = append(dst, partial{parameter: int32(p), first: d.formulaSlopes[k][i]})
	}
	return dst
}

// appendNorm adds the first derivatives of them all.
func (d *sampleDerivatives) appendNorm(dst []partial, s int) []partial {
	dst = d.appendSingles(dst, s)
	for _, k := range d.modifiersOf[s].formulas {
		dst = d.appendFormula(dst, k)
	}
	return dst
}

// appendRenormalisation adds those of the factor that takes a sample's sum back to the nominal one, if it has that.
func (d *sampleDerivatives) appendRenormalisation(dst []partial, s int) []partial {
	m := d.modifiersOf[s].morph
	if m == nil || !m.Renormalise || !(m.total > 0) {
		return dst
	}
	growths := make([]float64, m.length)
	kernel.Product(growths, d.stretch[m.cell:][:m.length], m.counted)
	for p, slopes := range d.shifts(s, run{0, m.length}) {
		dst = append(dst, partial{parameter: p, first: -kernel.Dot(slopes, growths) / m.total})
	}
	return dst
}

// shifts yields the derivatives of the shifts in some of a sample's bins, by each parameter that they may have one by.
// A parameter may come more than once. Each vector is valid until the next.
func (d *sampleDerivatives) shifts(s int, bins run) iter.Seq2[int32, []float64] {
	return func(yield func(int32, []float64) bool) {
		m := &d.modifiersOf[s]
		if m.family != nil {
			for _, p := range m.family.byParameter {
				if !yield(p.parameter, d.familySlopes(m.family, p)[bins.first:bins.end()]) {
					return
				}
			}
		}
		for _, k := range m.densities {
			for p, slopes := range d.shapers[k].derivatives() {
				if !yield(p, slopes[bins.first:bins.end()]) {
					return
				}
			}
		}
		cells := run{d.samples[s].cell + bins.first, bins.length}
		for _, e := range m.shapes {
			if slopes := d.shapeSlopes(e, cells); slopes != nil && !yield(d.shapes.parameters[e.column], slopes) {
				return
			}
		}
	}
}

// shapeSlopes returns an extent's derivatives in some cells, or nil if it lies outside them.
func (d *sampleDerivatives) shapeSlopes(e extent, cells run) []float64 {
	const lanes = kernel.Lanes
	offsets, origin := d.shapes.Offsets[e.block:][:e.blocks], cells.first&^(lanes-1)
	first := 0
	if int(offsets[0]) < origin {
		first = sort.Search(len(offsets), func(k int) bool { return int(offsets[k]) >= origin })
	}
	if first == len(offsets) || int(offsets[first]) >= cells.end() {
		return nil
	}
	d.row = append(d.row[:0], make([]float64, cells.length+2*lanes)...)
	values, mix := d.shapes.Values[2*lanes*(int(e.block)+first):], d.shapes.derivatives[2*e.column]
	for _, offset := range offsets[first:] {
		if int(offset) >= cells.end() {
			break
		}
		v := (*[2 * lanes]float64)(values)
		*(*[lanes]float64)(d.row[int(offset)-origin:]) = [lanes]float64{v[0] + mix*v[4], v[1] + mix*v[5], v[2] + mix*v[6], v[3] + mix*v[7]}
		values = values[len(v):]
	}
	return d.row[cells.first-origin:][:cells.length]
}

// errorShare returns the part of a binError's size that its i-th sample has, which is also the size's derivative by that sample's ln N.
func (d *sampleDerivatives) errorShare(k, i int) float64 {
	e := &d.binErrors[k]
	size := d.norm[e.samples[i]] * e.errors[i]
	return size * size / d.errorSizes[k]
}
