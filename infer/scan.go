package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// ScanOptions adjusts Scan.
type ScanOptions struct {
	// X is the first parameter, by default the signal strength. If Y names one too, the scan covers a plane.
	X, Y ScanRange
	// Points is the number of values of each. Zero means 41, or 25 in a plane.
	Points int
	// Threads and Progress are as in Options.
	Threads  int
	Progress func(done, total int)
}

// A ScanRange names a parameter. If From and To are both zero, it is scanned to 3 sigma or to its bounds.
type ScanRange struct {
	Name     string
	From, To float64
}

// Check reports an option that is out of range.
func (o ScanOptions) Check() error {
	most := 10_001
	if o.Y.Name != "" {
		most = 301
	}
	if o.Points != 0 && (o.Points < 5 || o.Points > most) {
		return fmt.Errorf("the number of points is %d; give 5 to %d", o.Points, most)
	}
	for _, r := range []ScanRange{o.X, o.Y} {
		if width := r.To - r.From; r.given() && !(width > 0 && width < math.Inf(1)) {
			return fmt.Errorf("the range of the scan is %v to %v; give two finite numbers, the lower first", r.From, r.To)
		}
	}
	return Options{Threads: o.Threads}.Check()
}

func (r ScanRange) given() bool { return r.From != 0 || r.To != 0 }

// A ScanResult holds the rise of twice the negative log-likelihood above its
// minimum, with the other parameters profiled. It has either a Line or a Plane.
type ScanResult struct {
	Axes  []ScanAxis `json:"parameters"`
	Line  *ScanLine  `json:"line,omitempty"`
	Plane *ScanPlane `json:"plane,omitempty"`

	Channels []string `json:"channels"`
	Fits     Fits     `json:"fits"`
	Notes    []string `json:"notes"`
}

// A ScanAxis describes a scanned parameter.
type ScanAxis struct {
	Name string  `json:"name"`
	Best float64 `json:"best_fit"`
	// Interval is the 68% profile interval around Best, with every other parameter free.
	Interval [2]float64 `json:"interval"`
	Values   []float64  `json:"values"`
}

// The confidence levels of regions: one standard deviation, and 95%.
const oneSigmaCL, ninetyFiveCL = 0.6826894921370859, 0.95

// Scan follows the profile likelihood in one or two parameters. They keep the model's bounds,
// except that no upper bound clips the signal strength or a scanned free normalisation.
func Scan(ctx context.Context, m *model.Model, options ScanOptions) (*ScanResult, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	ranges := []ScanRange{options.X}
	if ranges[0].Name = cmp.Or(options.X.Name, m.POI); options.Y.Name != "" {
		ranges = append(ranges, options.Y)
	}
	m, scanned, err := withScanned(m, ranges)
	if err != nil {
		return nil, err
	}
	_, f, err := fitModel(ctx, m, options.Threads)
	if err != nil {
		return nil, err
	}
	for _, i := range scanned {
		if err := f.checkMeasured(i); err != nil {
			return nil, err
		}
	}
	r := &ScanResult{Channels: fittedChannels(m)}
	err = f.settle(func() (err error) {
		if r.Axes, err = f.axes(ctx, scanned, ranges, options.Points); err != nil {
			return err
		}
		if len(scanned) == 1 {
			r.Line, err = f.line(ctx, scanned[0], r.Axes[0].Values, options.Progress)
		} else {
			r.Plane, err = f.plane(ctx, scanned, r.Axes, options.Progress)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r.Fits, r.Notes = fitsOf(f.fitter.Tally), f.notes
	return r, nil
}

// withScanned finds the scanned parameters, and treats them as parameters of interest.
func withScanned(m *model.Model, ranges []ScanRange) (_ *model.Model, scanned []int, err error) {
	if slices.ContainsFunc(ranges, func(r ScanRange) bool { return r.Name == m.POI }) {
		m = likelihood.WithFreePOI(m)
	}
	edited := *m
	edited.Parameters = slices.Clone(m.Parameters)
	for _, r := range ranges {
		if r.Name == "" {
			return nil, nil, errors.New("the model has no parameter of interest; name the one to scan")
		}
		found := []int{slices.IndexFunc(m.Parameters, func(p model.Parameter) bool { return p.Name == r.Name })}
		if found[0] < 0 {
			if found, err = m.MatchParameters(r.Name); err != nil {
				return nil, nil, err
			}
		}
		p := &edited.Parameters[found[0]]
		switch {
		case len(found) > 1:
			return nil, nil, fmt.Errorf("%q stands for %d parameters; choose one, such as %q", r.Name, len(found), p.Name)
		case slices.Contains(scanned, found[0]):
			return nil, nil, fmt.Errorf("both axes are %q; choose two parameters", p.Name)
		case p.Constraint.Shape == model.Unconstrained && isFactor(m, p.Name):
			p.Max = math.Inf(1)
		}
		scanned = append(scanned, found[0])
	}
	return &edited, scanned, nil
}

func isFactor(m *model.Model, name string) bool {
	return slices.ContainsFunc(m.Channels, func(c model.Channel) bool {
		return slices.ContainsFunc(c.Samples, func(s model.Sample) bool { return slices.Contains(s.Factors, model.Factor{Parameter: name}) })
	})
}

// axes chooses the values to scan.
func (f *bestFit) axes(ctx context.Context, scanned []int, ranges []ScanRange, points int) ([]ScanAxis, error) {
	near, err := f.intervals(ctx, scanned, 1, nil)
	if err != nil {
		return nil, err
	}
	far, err := f.intervals(ctx, scanned, 3, nil)
	if err != nil {
		return nil, err
	}
	axes := make([]ScanAxis, len(scanned))
	for k, i := range scanned {
		best, bounds, ends := f.curve.Best.X[i], f.bounds(i), far[k]
		for side, end := range ends {
			// A profile may level off, or all but.
			reach := 10 * size(near[k][side]-best)
			if math.IsInf(reach, 1) {
				reach = 3 * max(math.Abs(best), 1)
			}
			ends[side] = min(max(end, best-reach), best+reach)
		}
		if r := ranges[k]; r.given() {
			if ends = [2]float64{max(r.From, bounds[0]), min(r.To, bounds[1])}; ends != [2]float64{r.From, r.To} {
				f.note("the scan of %q stops at its bounds, which are %g and %g", f.name(i), bounds[0], bounds[1])
			}
		}
		if !(ends[0] < ends[1]) {
			return nil, fmt.Errorf("there is nothing to scan of %q; give a range within its bounds, %g and %g", f.name(i), bounds[0], bounds[1])
		}
		values := floats.Span(make([]float64, cmp.Or(points, [...]int{41, 25}[len(scanned)-1])), ends[0], ends[1])
		values[len(values)-1] = ends[1]
		axes[k] = ScanAxis{Name: f.name(i), Best: best, Interval: f.explainEnds(near[k], i), Values: values}
	}
	return axes, nil
}

// walk fills in the rise at each value, going outwards from the curve's minimum so that every fit has a good start.
func (r *refitter) walk(ctx context.Context, curve *profile.Curve, values, rise []float64) error {
	const beyondRegions = 12 // past this rise, a gap is not worth more fits
	middle, _ := slices.BinarySearch(values, curve.Best.At)
	for _, side := range [][2]int{{middle, 1}, {middle - 1, -1}} {
		blocked := false
		for k := side[0]; k >= 0 && k < len(values); k += side[1] {
			if !blocked {
				_, err := curve.Approach(ctx, values[k], beyondRegions)
				blocked = err != nil
			}
			rise[k] = missing
			if point, err := curve.At(ctx, values[k]); err == nil {
				rise[k] = max(2*(point.Value-r.best.curve.Best.Value), 0)
			}
		}
	}
	r.saw(curve.Best.X, curve.Best.Value)
	return ctx.Err()
}

func (f *bestFit) noteGaps(rise []float64) {
	if gaps := floats.Count(math.IsNaN, rise); gaps > 0 {
		f.note("%d of %d points have no value: the model cannot produce the data there, or no fit converged", gaps, len(rise))
	}
}
