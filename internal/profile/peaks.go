package profile

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
)

// tryPeaks moves x, which is a minimum, to any lower one at which a peak with a free position lies elsewhere.
func (f *Fit) tryPeaks(x []float64, value float64) float64 {
	if f.Objective == nil {
		return value
	}
	for _, peak := range f.Objective.Peaks {
		i := peak.Parameter
		if f.Holds(i) {
			continue
		}
		signed := slices.ContainsFunc(f.Objective.POIs, func(poi likelihood.Interest) bool { return poi.Strength && f.Lower[poi.Parameter] < 0 })
		start := slices.Clone(x)
		for _, at := range f.Objective.AppendPeakRivals(nil, peak, x, f.Lower[i], f.Upper[i], signed) {
			f.trial = append(f.trial[:0], start...)
			f.trial[i] = at
			if lower, found := f.descendBelow(f.trial, value); found {
				value = lower
				f.adopt(x, f.trial, i)
			}
		}
	}
	return value
}
