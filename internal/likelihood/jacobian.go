package likelihood

import "github.com/wilks-hep/wilks/internal/kernel"

// A jacobian is one term's view of the derivatives of the bins' totals, by that term's own parameters.
type jacobian struct {
	slot     []int32
	stride   int
	byGlobal []float64 // a row of bins for each global, from the term's first bin on
	byLocal  []float64
	mixed    *mixedPart // or nil
}

// addMixed adds a second derivative of the term by two of its parameters, which act across bins.
func (j *jacobian) addMixed(p, q int, curvature float64) {
	if j.mixed != nil {
		g, h := int(j.slot[p]), int(j.slot[q])
		j.mixed.values[max(g, h)*j.mixed.stride+min(g, h)] += curvature
	}
}

func (j *jacobian) row(parameter int32) []float64 {
	return j.byGlobal[int(j.slot[parameter])*j.stride:]
}

func (j *jacobian) add(parameter, bin int32, derivative float64) {
	if slot := j.slot[parameter]; slot < 0 {
		j.byLocal[^slot] += derivative
	} else {
		j.row(parameter)[bin] += derivative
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
		y.addSample(j.row(f.parameter), int(f.target), 1/y.x[f.parameter])
	}
	for k, f := range y.formulas {
		for i, p := range f.parameters {
			y.addSample(j.row(int32(p)), f.sample, y.formulaSlopes[k][i])
		}
	}
	y.tileResponses()
	y.differentiateRates(j, &y.rates.slopes, y.rates.parameters, nil)
	y.differentiateRates(j, &y.logRates.Sparse, y.logRates.parameters, y.logRates.derivatives)
	y.differentiateFamilies(j)
	y.differentiateShapes(j)
	y.differentiateRenormalisation(j)
}

// addSample adds a sample's response, times slope, to its bins of a row.
func (y *templateState) addSample(row []float64, index int, slope float64) {
	s := y.samples[index]
	row = row[s.bin:][:s.length]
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
		y.responses.Combine(j.row(p), mix, offsets[:blocks], values)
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
		row, mix := j.row(p), y.shapes.derivatives[2*k]
		for _, first := range offsets[:y.shapes.Counts[k]] {
			block := (*[2 * kernel.Lanes]float64)(values)
			bins, responses := (*[kernel.Lanes]int32)(y.binOfCell[first:]), (*[kernel.Lanes]float64)(y.response[first:])
			for i, bin := range bins {
				row[bin] += (block[i] + mix*block[kernel.Lanes+i]) * responses[i]
			}
			values = values[len(block):]
		}
		offsets = offsets[y.shapes.Counts[k]:]
	}
}

// differentiateRenormalisation takes from each bin of a renormalised sample its share of what a Shape adds to the sum.
func (y *templateState) differentiateRenormalisation(j jacobian) {
	var shares []float64 // by cell: the derivative of the log of its sample's sum by its shift
	for _, m := range y.morphs {
		if m.Renormalise && m.total > 0 {
			if shares == nil {
				shares = y.byShift // the last pull-back is spent
				clear(shares)
			}
			kernel.AddScaled(shares[m.cell:][:m.length], 1/m.total, y.stretch[m.cell:])
		}
	}
	if shares == nil {
		return
	}
	copy(y.response, y.yield)
	offsets, values := y.shapes.Offsets, y.shapes.Values
	for k, p := range y.shapes.parameters {
		row, mix, sample, growth := j.row(p), y.shapes.derivatives[2*k], int32(0), 0.0
		for _, first := range offsets[:y.shapes.Counts[k]] {
			for i, s := range y.sampleOfCell[first:][:kernel.Lanes] {
				if s != sample && growth != 0 {
					y.addSample(row, int(sample), -growth)
					growth = 0
				}
				sample, growth = s, growth+(values[i]+mix*values[kernel.Lanes+i])*shares[int(first)+i]
			}
			values = values[2*kernel.Lanes:]
		}
		y.addSample(row, int(sample), -growth)
		offsets = offsets[y.shapes.Counts[k]:]
	}
}
