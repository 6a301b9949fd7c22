package infer

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/profile"
)

// A ScanLine is the profile in one parameter.
type ScanLine struct {
	// Rise has an entry for each of the axis's Values. It is NaN where the model cannot produce the data.
	Rise []float64 `json:"twice_delta_nll"`
	// Statistical is the Rise with every other constrained parameter held at its best fit, if there are any.
	Statistical []float64 `json:"twice_delta_nll_stat,omitempty"`
	// Regions has the 68% region, then the 95% one.
	Regions []LineRegion `json:"regions"`
}

// A LineRegion is where the profile lies below a Level.
type LineRegion struct {
	CL    float64 `json:"cl"`
	Level float64 `json:"level"`
	// Intervals are several if the profile has several minima. An end beyond the scan is NaN.
	Intervals [][2]float64 `json:"intervals"`
}

// lineLevel is the chi-square quantile for one degree of freedom.
func lineLevel(cl float64) float64 {
	root := math.Erfinv(cl)
	return 2 * root * root
}

// line scans one axis. It adds to the axis's values any minimum whose region would fall between them.
func (d *diagnosis) line(parameter int, axis *ScanAxis, progress func(done, total int)) (*ScanLine, error) {
	line := &ScanLine{Rise: make([]float64, len(axis.Values))}
	middle, _ := slices.BinarySearch(axis.Values, d.Best.X[parameter])
	var sides [2][]profile.Tangent
	err := d.Each(d.threads, len(sides), progress, func(fit *profile.Fit, side int) error {
		curve, from, to := fit.Along(parameter), [...]int{0, middle}[side], [...]int{middle, len(axis.Values)}[side]
		d.walk(curve, axis.Values[from:to], line.Rise[from:to])
		if from < to {
			sides[side] = curve.Explore(axis.Values[0], axis.Values[len(axis.Values)-1])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	d.noteGaps(line.Rise)
	known := slices.Concat(sides[:]...)
	for k, value := range axis.Values {
		known = append(known, profile.Tangent{At: value, Value: line.Rise[k]})
	}
	slices.SortStableFunc(known, func(a, b profile.Tangent) int { return cmp.Compare(a.At, b.At) })
	known = slices.CompactFunc(known, func(a, b profile.Tangent) bool { return a.At == b.At })
	line.showMinima(axis, known)

	line.Regions = []LineRegion{{CL: oneSigmaCL, Level: lineLevel(oneSigmaCL)}, {CL: ninetyFiveCL, Level: lineLevel(ninetyFiveCL)}}
	systematics := d.systematics(parameter)
	err = d.Each(d.threads, len(line.Regions)+min(len(systematics), 1), nil, func(fit *profile.Fit, k int) (err error) {
		if k < len(line.Regions) {
			line.Regions[k].Intervals, err = fit.Along(parameter).Below(known, line.Regions[k].Level)
			return err
		}
		for _, i := range systematics {
			fit.Hold(i, d.Best.X[i])
		}
		line.Statistical = make([]float64, len(axis.Values))
		d.walk(fit.Along(parameter), axis.Values, line.Statistical)
		return nil
	})
	outer := line.Regions[1].Intervals
	if outer == nil || slices.ContainsFunc(outer, func(ends [2]float64) bool { return math.IsNaN(ends[0] + ends[1]) }) {
		d.notes.add("the 95%% region of %q reaches beyond the scan; give a wider range", d.name(parameter))
	}
	return line, err
}

// showMinima adds each minimum of the known points that lies in the 95% region, if the values beside it do not.
func (l *ScanLine) showMinima(axis *ScanAxis, known []profile.Tangent) {
	level := lineLevel(ninetyFiveCL)
	for i := 1; i+1 < len(known); i++ {
		p := known[i]
		k, found := slices.BinarySearch(axis.Values, p.At)
		if !found && p.Value < min(level, known[i-1].Value, known[i+1].Value) && !(l.Rise[k-1] < level || l.Rise[k] < level) {
			axis.Values, l.Rise = slices.Insert(axis.Values, k, p.At), slices.Insert(l.Rise, k, p.Value)
		}
	}
}
