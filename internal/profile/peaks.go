package profile

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
)

// tryPeaks moves x, which is a minimum, to any lower one at which a free peak or an end point lies elsewhere.
func (f *Fit) tryPeaks(x []float64, value float64) float64 {
	if f.Objective == nil {
		return value
	}
	for _, peak := range f.Objective.Peaks {
		if i := peak.Parameter; !f.Holds(i) {
			signed := slices.ContainsFunc(f.Objective.POIs, func(poi likelihood.Interest) bool { return poi.Strength && f.Lower[poi.Parameter] < 0 })
			f.Tally.Evaluations += len(peak.Positions())
			value = f.tryValues(x, value, i, f.Objective.AppendPeakRivals(nil, peak, x, f.Lower[i], f.Upper[i], signed)...)
		}
	}
	for _, nudge := range f.Objective.Nudges() {
		const far = 4
		if i, step := nudge.Parameter, nudge.Step; !f.Holds(i) {
			value = f.tryValues(x, value, i, x[i]+far*step, x[i]-far*step, x[i]+step, x[i]-step)
		}
	}
	return value
}

// tryValues starts from x with each of some values for one parameter.
func (f *Fit) tryValues(x []float64, value float64, parameter int, values ...float64) float64 {
	start := slices.Clone(x)
	for _, at := range values {
		f.trial = append(f.trial[:0], start...)
		f.trial[parameter] = at
		if lower, found := f.descendBelow(f.trial, value); found {
			value = lower
			f.adopt(x, f.trial, parameter)
		}
	}
	return value
}
