package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/model"
)

// A morph is a sample whose yields are not just the nominal ones plus the shifts.
type morph struct {
	model.Morph
	sample
	nominal []float64
	// total is the sum of the nominal yields, each times what it is counted as.
	total   float64
	counted []float64
	// reach is the largest move of each yield under one Shape. It scales the rounding of the clip.
	reach []float64
}

func newMorph(source located, s sample) morph {
	reach := make([]float64, s.length)
	for _, shape := range source.Shapes {
		for i, yield := range source.Yields {
			reach[i] = max(reach[i], math.Abs(shape.Up[i]-yield), math.Abs(shape.Down[i]-yield))
		}
	}
	if rows := source.sampling; rows != nil && rows.counted != nil {
		return morph{source.Morph, s, source.Yields, source.total, rows.counted, reach}
	}
	return morph{source.Morph, s, source.Yields, floats.Sum(source.Yields), slices.Repeat([]float64{1}, s.length), reach}
}

// finestClip is the least share of its reach over which a fit rounds a cell's clip. Real models have
// hundreds of nearly empty cells; their kinks are slow to find, and move the likelihood by about 1e-4.
const finestClip = 1e-3

// apply turns nominal + shift into the sample's yields, in place, and writes each one's
// derivative by its own shift. It appends to kinks the cells that are within the rounding of their clip.
// Unless bend is nil, that gets each cell's second derivative over its first.
func (m *morph) apply(yields, stretch, bend []float64, rounding float64, kinks []kink) []kink {
	share, sum := rounding, 0.0
	if rounding > 0 {
		share = max(rounding, finestClip)
	}
	for i, nominal := range m.nominal {
		yield, slope, second := yields[i], 1.0, 0.0
		shift := yield - nominal
		if m.Logarithmic {
			yield = nominal * math.Exp(shift)
			slope, second = yield, yield
		}
		if m.Skew != nil {
			yield += m.Skew[i] * shift * shift
			slope += 2 * m.Skew[i] * shift
			second += 2 * m.Skew[i]
		}
		if width := share * m.reach[i]; m.Clip && !m.Logarithmic && yield < width {
			clipped, clipSlope, curvature := floor(yield, width)
			yield, slope, second = clipped, slope*clipSlope, second*clipSlope+curvature*slope*slope
			if curvature > 0 {
				kinks = append(kinks, kink{cell: m.cell + i, curvature: curvature, reach: m.reach[i]})
			}
		}
		yields[i], stretch[i] = yield, slope
		sum += m.counted[i] * yield
		if bend != nil {
			bend[m.cell+i] = second / nonzero(slope)
		}
	}
	if m.Renormalise && sum > 0 {
		floats.Scale(m.total/sum, yields)
		floats.Scale(m.total/sum, stretch)
	}
	return kinks
}

// pullBack turns derivatives by the yields into derivatives by the shifts, in place.
func (m *morph) pullBack(v, yields, stretch []float64) {
	mean := 0.0
	if m.Renormalise && m.total > 0 {
		mean = kernel.Dot(v, yields) / m.total
	}
	for i := range v {
		v[i] = (v[i] - mean*m.counted[i]) * stretch[i]
	}
}
