package infer

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/contour"
)

// A ScanPlane is the profile in two parameters.
type ScanPlane struct {
	// Rise has a row for each value of the second axis. It is NaN where the model cannot produce the data.
	Rise [][]float64 `json:"twice_delta_nll"`
	// Regions has the 68% region, then the 95% one.
	Regions []PlaneRegion `json:"regions"`
}

// A PlaneRegion is where the profile lies below a Level.
type PlaneRegion struct {
	CL    float64 `json:"cl"`
	Level float64 `json:"level"`
	// Contours are lists of points (x, y). Each is closed, or ends at the edge of the scan.
	Contours [][][2]float64 `json:"contours"`
}

func (f *bestFit) plane(ctx context.Context, scanned []int, axes []ScanAxis, progress func(done, total int)) (*ScanPlane, error) {
	columns, rows := axes[0].Values, axes[1].Values
	plane := &ScanPlane{Rise: make([][]float64, len(rows))}
	err := f.refit(ctx, len(rows), progress, func(r *refitter, row int) error {
		plane.Rise[row] = slices.Repeat([]float64{missing}, len(columns))
		r.hold(scanned[1], rows[row])
		// The model may be unable to produce the data at one start, or in the whole row.
		start := slices.Clone(f.curve.Best.X)
		for _, x := range []float64{start[scanned[0]], columns[len(columns)-1], columns[0]} {
			start[scanned[0]] = x
			if curve, err := r.Fit(f.curve.Data, scanned[0], start); err == nil {
				return r.walk(ctx, curve, columns, plane.Rise[row])
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var x, y []float64
	for _, value := range rows {
		x, y = append(x, columns...), append(y, slices.Repeat([]float64{value}, len(columns))...)
	}
	rise := slices.Concat(plane.Rise...)
	f.noteGaps(rise)
	surface, err := contour.New(x, y, rise)
	if err != nil {
		return nil, fmt.Errorf("%w; scan nearer to the best fit", err)
	}
	for _, cl := range []float64{oneSigmaCL, ninetyFiveCL} {
		level := -2 * math.Log1p(-cl) // the chi-square quantile for two degrees of freedom
		plane.Regions = append(plane.Regions, PlaneRegion{cl, level, surface.Lines(level)})
	}
	outer := plane.Regions[1].Contours
	if outer == nil || slices.ContainsFunc(outer, func(c contour.Curve) bool { return c[0] != c[len(c)-1] }) {
		f.note("the 95%% region is not closed within the scan: it meets a bound or the end of a range, or the points are too few")
	}
	return plane, nil
}
