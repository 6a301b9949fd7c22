package likelihood

import (
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A jacobian is one term's view of the derivatives of its rows, by its own parameters.
type jacobian struct {
	*fisher
	slots    []int32
	firstRow int
}

// from returns the derivatives by a global, from one of the rows that it acts on to the end of that piece.
func (j *jacobian) from(parameter int32, row int) []float64 {
	if j.segments == nil {
		return j.open(parameter)[row:]
	}
	row += j.firstRow
	segments := j.segments[j.slots[parameter]]
	s := segments[sort.Search(len(segments), func(k int) bool { return segments[k].end() > row })]
	return j.byGlobal[s.offset+row-s.first:]
}

// open returns a vector over all the term's rows, for adding to the derivatives by a global. A call of close must follow.
// It has room for a last whole tile, since a term's rows need not start at a multiple of the lanes.
func (j *jacobian) open(parameter int32) []float64 {
	if j.segments == nil {
		return j.byGlobal[int(j.slots[parameter])*j.blocks[0].width+j.firstRow : cap(j.byGlobal)]
	}
	return j.opened[j.firstRow:]
}

func (j *jacobian) close(parameter int32) {
	if j.segments != nil {
		j.store(j.segments[j.slots[parameter]])
	}
}

func (j *jacobian) store(segments []segment) {
	for _, s := range segments {
		added := j.opened[s.first:s.end()]
		kernel.AddScaled(j.byGlobal[s.offset:][:s.length], 1, added)
		clear(added)
	}
}

func (j *jacobian) add(parameter, row int32, derivative float64) {
	if slot := j.slots[parameter]; slot < 0 {
		j.byLocal[^slot] += derivative
	} else {
		j.from(parameter, int(row))[0] += derivative
	}
}

// differentiate fills j at the last prediction.
func (y *templateState) differentiate(j jacobian) {
	for _, f := range y.binFactors {
		j.add(f.parameter, y.binOfCell[f.target], y.yield[f.target]/y.x[f.parameter])
	}
	for k, e := range y.binErrors {
		j.add(int32(e.parameter), int32(e.bin), y.errorSizes[k])
	}
	y.respond()
	for _, f := range y.factors {
		y.addSample(j, f.parameter, int(f.target), 1/y.x[f.parameter])
	}
	for k, f := range y.formulas {
		for i, p := range f.parameters {
			y.addSample(j, int32(p), f.sample, y.formulaSlopes[k][i])
		}
	}
	y.tileResponses()
	y.differentiateRates(j, &y.rates.slopes, y.rates.parameters, nil)
	y.differentiateRates(j, &y.logRates.Sparse, y.logRates.parameters, y.logRates.derivatives)
	y.differentiateFamilies(j)
	y.differentiateDensities(j)
	y.differentiateShapes(j)
	y.differentiateRenormalisation(j)
}

// addSample adds a sample's response, times slope, to its bins' derivatives by a parameter.
func (y *templateState) addSample(j jacobian, parameter int32, index int, slope float64) {
	s := y.samples[index]
	row := j.from(parameter, s.bin)[:s.length]
	for i, response := range y.response[s.cell:][:len(row)] {
		row[i] += slope * response
	}
}

// differentiateRates adds log-derivatives of samples: the first plane of a table, plus
// the second times derivatives[2k] if that is given.
func (y *templateState) differentiateRates(j jacobian, table *kernel.Sparse, parameters []int32, derivatives []float64) {
	offsets, values := table.Offsets, table.Values
	for k, p := range parameters {
		blocks, mix := int(table.Counts[k]), 0.0
		if derivatives != nil {
			mix = derivatives[2*k]
		}
		y.responses.Combine(j.open(p), mix, offsets[:blocks], values)
		j.close(p)
		offsets, values = offsets[blocks:], values[2*kernel.Lanes*blocks:]
	}
}

// tileResponses copies the cells' responses to a matrix of samples by bins.
func (y *templateState) tileResponses() {
	if y.responses == nil {
		runs := make([]kernel.Run, len(y.samples))
		for index, s := range y.samples {
			runs[index] = kernel.Run{First: s.bin, Length: s.length}
		}
		y.responses = kernel.NewTiles(runs)
	}
	for index, s := range y.samples {
		y.responses.SetRow(index, y.response[s.cell:])
	}
}

func (y *templateState) differentiateShapes(j jacobian) {
	for c, stretch := range y.stretch {
		y.response[c] = stretch * y.scale[c]
	}
	offsets, values := y.shapes.Offsets, y.shapes.Values
	for k, p := range y.shapes.parameters {
		blocks := int(y.shapes.Counts[k])
		addShifts(j.open(p), y.shapes.derivatives[2*k], offsets[:blocks], values, y.binOfCell, y.response)
		j.close(p)
		offsets, values = offsets[blocks:], values[2*kernel.Lanes*blocks:]
	}
}

// addShifts adds a column's first plane, plus mix times its second, to the cells' bins, times their responses.
func addShifts(row []float64, mix float64, offsets []int32, values []float64, binOfCell []int32, response []float64) {
	for k, first := range offsets {
		v := (*[2 * kernel.Lanes]float64)(values[2*kernel.Lanes*k:])
		bins, r := (*[kernel.Lanes]int32)(binOfCell[first:]), (*[kernel.Lanes]float64)(response[first:])
		row[bins[0]] += (v[0] + mix*v[4]) * r[0]
		row[bins[1]] += (v[1] + mix*v[5]) * r[1]
		row[bins[2]] += (v[2] + mix*v[6]) * r[2]
		row[bins[3]] += (v[3] + mix*v[7]) * r[3]
	}
}

// differentiateRenormalisation takes from each bin of a renormalised sample its share of what a Shape adds to the sum.
func (y *templateState) differentiateRenormalisation(j jacobian) {
	for _, m := range y.morphs {
		if m.Renormalise && m.total > 0 {
			if y.shares == nil {
				y.shares = make([]float64, len(y.stretch))
			}
			floats.ScaleTo(y.shares[m.cell:][:m.length], 1/m.total, y.stretch[m.cell:][:m.length])
			floats.Mul(y.shares[m.cell:][:m.length], m.counted)
		}
	}
	shares := y.shares
	if shares == nil {
		return
	}
	copy(y.response, y.yield)
	offsets, values := y.shapes.Offsets, y.shapes.Values
	for k, p := range y.shapes.parameters {
		mix, sample, growth := y.shapes.derivatives[2*k], int32(0), 0.0
		for _, first := range offsets[:y.shapes.Counts[k]] {
			for i, s := range y.sampleOfCell[first:][:kernel.Lanes] {
				if s != sample && growth != 0 {
					y.addSample(j, p, int(sample), -growth)
					growth = 0
				}
				sample, growth = s, growth+(values[i]+mix*values[kernel.Lanes+i])*shares[int(first)+i]
			}
			values = values[2*kernel.Lanes:]
		}
		if growth != 0 {
			y.addSample(j, p, int(sample), -growth)
		}
		offsets = offsets[y.shapes.Counts[k]:]
	}
}
