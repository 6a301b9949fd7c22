package profile

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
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

// peakModes returns the minima within slack of the best fit at which a free peak lies elsewhere.
func (f *Fit) peakModes(slack float64) (modes []Mode) {
	if f.Objective == nil {
		return nil
	}
	for _, peak := range f.Objective.Peaks {
		i, known := peak.Parameter, []Point{f.Best}
		for _, at := range peak.Positions() {
			if f.Holds(i) || at < f.Lower[i] || at > f.Upper[i] {
				continue
			}
			x := slices.Clone(f.Best.X)
			x[i] = at
			summary := f.descend(x, minimize.Options{Tolerance: rough, Quick: true})
			found := Point{X: x, Value: summary.Value, At: x[f.along]}
			vanished := slices.ContainsFunc(f.Objective.POIs, func(poi likelihood.Interest) bool { return poi.Strength && x[poi.Parameter] == 0 })
			if summary.Status != minimize.Converged || vanished || found.Value > f.Best.Value+slack {
				continue
			}
			if !slices.ContainsFunc(known, func(p Point) bool { return f.joined(p, found) }) {
				known, modes = append(known, found), append(modes, Mode{found, i})
			}
		}
	}
	return modes
}

// visitPeaks makes a point of the profile at each of those that is below a level.
func (f *Fit) visitPeaks(level float64) {
	for _, mode := range f.peakModes(level / 2) {
		_, _ = f.At(mode.At) // a failure leaves the profile as it was
	}
}
