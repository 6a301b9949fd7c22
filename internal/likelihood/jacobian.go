package likelihood

import "github.com/wilks-hep/wilks/internal/kernel"

// A layout splits the parameters into locals, which act on one bin alone, and globals.
type layout struct {
	globals []int32
	locals  []use // the target is the bin
	// slot finds a parameter: its index in globals, or the complement of its index in locals, or inert.
	slot []int32
}

// inert is the slot of a parameter that acts on nothing.
const inert = 1<<31 - 1

func newLayout(b *Binned) layout {
	const nowhere, everywhere = -1, -2
	reach := make([]int32, len(b.model.Parameters))
	for p := range reach {
		reach[p] = nowhere
	}
	act := func(p, bin int32) {
		if reach[p] != nowhere && reach[p] != bin {
			bin = everywhere
		}
		reach[p] = bin
	}
	for _, f := range b.binFactors {
		act(f.parameter, b.binOfCell[f.target])
	}
	for _, e := range b.binErrors {
		act(int32(e.parameter), int32(e.bin))
	}
	for _, f := range b.factors {
		act(f.parameter, everywhere)
	}
	for _, f := range b.formulas {
		for _, p := range f.parameters {
			act(int32(p), everywhere)
		}
	}
	for _, parameters := range [][]int32{b.rates.parameters, b.logRates.parameters, b.shapes.parameters} {
		for _, p := range parameters {
			act(p, everywhere)
		}
	}

	l := layout{slot: make([]int32, len(reach))}
	for p, bin := range reach {
		switch bin {
		case nowhere:
			l.slot[p] = inert
		case everywhere:
			l.slot[p], l.globals = int32(len(l.globals)), append(l.globals, int32(p))
		default:
			l.slot[p], l.locals = ^int32(len(l.locals)), append(l.locals, use{int32(p), bin})
		}
	}
	return l
}

// A jacobian holds the derivatives of the bins' totals by the parameters.
type jacobian struct {
	*layout
	width    int       // the padded number of bins
	byGlobal []float64 // a row of bins for each global
	byLocal  []float64
}

func (j *jacobian) row(parameter int32) []float64 {
	return j.byGlobal[int(j.slot[parameter])*j.width:][:j.width]
}

func (j *jacobian) add(parameter, bin int32, derivative float64) {
	if slot := j.slot[parameter]; slot < 0 {
		j.byLocal[^slot] += derivative
	} else {
		j.row(parameter)[bin] += derivative
	}
}

// differentiate fills j at the last prediction. It serves the minimiser's M alone, and leaves out
// two small terms: the renormalisation of a morph, and how bin errors follow normalisations.
func (y *Yields) differentiate(j *jacobian) {
	clear(j.byGlobal)
	clear(j.byLocal)
	for _, f := range y.binFactors {
		j.add(f.parameter, y.binOfCell[f.target], y.yield[f.target]/nonzero(y.x[f.parameter]))
	}
	for k, e := range y.binErrors {
		j.add(int32(e.parameter), int32(e.bin), y.errorSizes[k])
	}
	for _, f := range y.factors {
		y.addSample(j.row(f.parameter), int(f.target), 1/nonzero(y.x[f.parameter]))
	}
	for k, f := range y.formulas {
		for i, p := range f.parameters {
			y.addSample(j.row(int32(p)), f.sample, y.formulaSlopes[k][i])
		}
	}
	y.differentiateRates(j, &y.rates.slopes, y.rates.parameters, nil)
	y.differentiateRates(j, &y.logRates.Sparse, y.logRates.parameters, y.logRates.derivatives)
	y.differentiateShapes(j)
}

// addSample adds a sample's yields, times slope, to its bins of a row.
func (y *Yields) addSample(row []float64, index int, slope float64) {
	s := y.samples[index]
	row = row[s.bin:][:s.length]
	for i, yield := range y.yield[s.cell:][:len(row)] {
		row[i] += slope * yield
	}
}

// differentiateRates adds log-derivatives of samples: the first plane of a table, plus
// the second times derivatives[2k] if that is given.
func (y *Yields) differentiateRates(j *jacobian, table *kernel.Sparse, parameters []int32, derivatives []float64) {
	offsets, values := table.Offsets, table.Values
	for k, p := range parameters {
		row, mix := j.row(p), 0.0
		if derivatives != nil {
			mix = derivatives[2*k]
		}
		for _, first := range offsets[:table.Counts[k]] {
			block := (*[2 * kernel.Lanes]float64)(values)
			for i := range kernel.Lanes {
				if slope := block[i] + mix*block[kernel.Lanes+i]; slope != 0 {
					y.addSample(row, int(first)+i, slope)
				}
			}
			values = values[len(block):]
		}
		offsets = offsets[table.Counts[k]:]
	}
}

func (y *Yields) differentiateShapes(j *jacobian) {
	// The last pull-back is spent, so its room can hold each cell's derivative by its shift.
	byShift := y.byShift
	for c, stretch := range y.stretch {
		byShift[c] = stretch * y.scale[c]
	}
	offsets, values := y.shapes.Offsets, y.shapes.Values
	for k, p := range y.shapes.parameters {
		row, mix := j.row(p), y.shapes.derivatives[2*k]
		for _, first := range offsets[:y.shapes.Counts[k]] {
			block := (*[2 * kernel.Lanes]float64)(values)
			bins, scales := (*[kernel.Lanes]int32)(y.binOfCell[first:]), (*[kernel.Lanes]float64)(byShift[first:])
			for i, bin := range bins {
				row[bin] += (block[i] + mix*block[kernel.Lanes+i]) * scales[i]
			}
			values = values[len(block):]
		}
		offsets = offsets[y.shapes.Counts[k]:]
	}
}
