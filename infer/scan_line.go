package infer

import (
	"cmp"
	"context"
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

func (f *bestFit) line(ctx context.Context, parameter int, values []float64, progress func(done, total int)) (*ScanLine, error) {
	line, systematics := &ScanLine{Rise: make([]float64, len(values))}, f.systematics(parameter)
	rises := [][]float64{line.Rise}
	if len(systematics) > 0 {
		line.Statistical = make([]float64, len(values))
		rises = append(rises, line.Statistical)
	}
	middle, _ := slices.BinarySearch(values, f.curve.Best.X[parameter])
	err := f.refit(ctx, 2*len(rises), progress, func(r *refitter, task int) error {
		if task >= 2 {
			for _, i := range systematics {
				r.hold(i, f.curve.Best.X[i])
			}
		}
		curve, err := r.along(parameter)
		if err != nil {
			return err
		}
		from, to := [...]int{0, middle}[task%2], [...]int{middle, len(values)}[task%2]
		return r.walk(ctx, curve, values[from:to], rises[task/2][from:to])
	})
	if err != nil {
		return nil, err
	}
	f.noteGaps(line.Rise)
	for _, cl := range []float64{oneSigmaCL, ninetyFiveCL} {
		line.Regions = append(line.Regions, LineRegion{CL: cl, Level: lineLevel(cl)})
	}
	err = f.refit(ctx, len(line.Regions), nil, func(r *refitter, k int) (err error) {
		line.Regions[k].Intervals, err = r.below(ctx, parameter, values, line.Rise, line.Regions[k].Level)
		return err
	})
	if slices.ContainsFunc(line.Regions[1].Intervals, func(ends [2]float64) bool { return math.IsNaN(ends[0] + ends[1]) }) || line.Regions[1].Intervals == nil {
		f.note("the 95%% region of %q reaches beyond the scan; give a wider range", f.name(parameter))
	}
	return line, err
}

// below returns the intervals in which a scanned profile is under a level. Further fits find their ends.
func (r *refitter) below(ctx context.Context, parameter int, values, rise []float64, level float64) (intervals [][2]float64, err error) {
	curve, err := r.along(parameter)
	if err != nil {
		return nil, err
	}
	if k, found := slices.BinarySearch(values, curve.Best.At); !found && k > 0 && k < len(values) {
		values, rise = slices.Insert(slices.Clone(values), k, curve.Best.At), slices.Insert(slices.Clone(rise), k, 0)
	}
	// end finds the crossing between an inner point and its neighbour.
	end := func(inner, outer int) (float64, error) {
		if outer < 0 || outer == len(values) {
			if values[inner] == r.best.bounds(parameter)[min(outer+1, 1)] {
				return values[inner], nil
			}
			return missing, nil
		}
		return profile.Climb(values[inner], (values[inner]+values[outer])/2, values[outer], func(at float64) (value, slope float64, err error) {
			knot, err := curve.Approach(ctx, at, level)
			return knot.Value - level, knot.Slope, err
		})
	}
	for first := 0; first < len(values); first++ {
		if !(rise[first] <= level) {
			continue
		}
		last := first
		for last+1 < len(values) && rise[last+1] <= level {
			last++
		}
		low, lowErr := end(first, first-1)
		high, highErr := end(last, last+1)
		if err := cmp.Or(lowErr, highErr); err != nil {
			return nil, err
		}
		intervals, first = append(intervals, [2]float64{low, high}), last
	}
	r.saw(curve.Best.X, curve.Best.Value)
	return intervals, nil
}
