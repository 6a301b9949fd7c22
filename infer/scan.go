package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// ScanOptions adjusts Scan.
type ScanOptions struct {
	// X is the first parameter, by default the signal strength. If Y names one too, the scan covers a plane.
	X, Y ScanRange
	// Points is the number of values of each. Zero means 41, or 25 in a plane.
	Points int
	// Method says how the regions are found. Auto takes Wilks' theorem on a line, and in a plane wherever it holds.
	// Toys and Exact give those of Feldman and Cousins, as Interval does; a plane has no exact sums.
	Method Method
	// Toys is the number that each point is held against. Zero means 1500 in a plane, within a budget.
	Toys int
	// Seed, Threads and Progress are as in Options.
	Seed     uint64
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
	if o.Method == Exact && o.Y.Name != "" {
		return errors.New("a plane has too many points for exact sums; use the option Method = toys or auto")
	}
	return o.inference().Check()
}

func (o ScanOptions) inference() Options {
	return Options{Method: o.Method, Toys: o.Toys, Seed: cmp.Or(o.Seed, mc.DefaultSeed), Threads: o.Threads, Progress: o.Progress}
}

func (r ScanRange) given() bool { return r.From != 0 || r.To != 0 }

// A ScanResult holds twice the negative log-likelihood above its
// minimum, with the other parameters profiled. It has either a Line or a Plane.
type ScanResult struct {
	Axes  []ScanAxis `json:"parameters"`
	Line  *ScanLine  `json:"line,omitempty"`
	Plane *ScanPlane `json:"plane,omitempty"`

	// Method says how the regions were found, and Reason why, if it was chosen.
	Method Method `json:"method"`
	Reason string `json:"method_reason,omitempty"`
	Toys   int    `json:"toys,omitempty"`
	Seed   uint64 `json:"seed,omitempty"`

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
	Reference
}

// The confidence levels of regions: one standard deviation, and 95%.
const oneSigmaCL, ninetyFiveCL = 0.6826894921370859, 0.95

// Scan compiles a model for Compiled.Scan.
func Scan(ctx context.Context, m *model.Model, options ScanOptions) (*ScanResult, error) {
	return ask(ctx, m, options, (*Compiled).Scan)
}

// Scan follows the profile likelihood in one or two parameters, within the bounds that Fit keeps.
func (c *Compiled) Scan(ctx context.Context, options ScanOptions) (*ScanResult, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	m, ranges := c.inner(), []ScanRange{options.X}
	ranges[0].Name = cmp.Or(options.X.Name, c.Model().POI)
	if options.Y.Name != "" {
		ranges = append(ranges, options.Y)
	}
	var err error
	if slices.ContainsFunc(ranges, func(r ScanRange) bool { return r.Name == c.Model().POI }) {
		if m, err = m.Asking(); err != nil {
			return nil, err
		}
	}
	d, err := diagnose(ctx, m, options.Threads)
	if err != nil {
		return nil, err
	}
	scanned, err := d.findScanned(ranges)
	if err != nil {
		return nil, err
	}
	r := &ScanResult{Method: Asymptotic, Channels: fittedChannels(d.source)}
	var fitted [][]float64
	err = d.settle(func() (err error) {
		if r.Axes, fitted, err = d.axes(scanned, ranges, options.Points); err != nil {
			return err
		}
		if len(scanned) == 1 {
			r.Line, err = d.line(scanned[0], &r.Axes[0], options.Progress)
		} else {
			r.Plane, err = d.plane(ctx, r, scanned, options.inference())
		}
		return err
	})
	if err == nil && r.Line != nil {
		err = d.calibrateLine(ctx, c, r, options.inference())
	}
	if err != nil {
		return nil, err
	}
	r.Fits, r.Notes = d.finish(fitted...)
	return r, nil
}

// findScanned returns the positions of the scanned parameters.
func (d *diagnosis) findScanned(ranges []ScanRange) (scanned []int, err error) {
	for _, r := range ranges {
		found := []int{slices.Index(namesOf(d.Parameters), r.Name)}
		if found[0] < 0 {
			if found, err = d.source.MatchParameters(r.Name); err != nil {
				return nil, err
			}
		}
		switch i := found[0]; {
		case len(found) > 1:
			return nil, fmt.Errorf("%q stands for %d parameters; choose one, such as %q", r.Name, len(found), d.name(i))
		case slices.Contains(scanned, i):
			return nil, fmt.Errorf("both axes are %q; choose two parameters", d.name(i))
		case !d.measured(i):
			return nil, d.checkMeasured(i)
		}
		scanned = append(scanned, found[0])
	}
	return scanned, nil
}

// axes chooses the values to scan. It also returns the fits within three sigma along each.
func (d *diagnosis) axes(scanned []int, ranges []ScanRange, points int) (axes []ScanAxis, fitted [][]float64, err error) {
	near, err := d.intervals(scanned, 1, nil)
	if err != nil {
		return nil, nil, err
	}
	axes = make([]ScanAxis, len(scanned))
	for k, i := range scanned {
		far := d.defaultRange(i, near[k])
		best, bounds, ends := d.Best.X[i], d.bounds(i), far.ends
		if r := ranges[k]; r.given() {
			ends = [2]float64{max(r.From, bounds[0]), min(r.To, bounds[1])}
			if ends != [2]float64{r.From, r.To} {
				d.notes.add("the scan of %q stops at its bounds, which are %g and %g", d.name(i), bounds[0], bounds[1])
			}
		}
		if !(ends[0] < ends[1]) {
			return nil, nil, fmt.Errorf("there is nothing to scan of %q; give a range within its bounds, %g and %g", d.name(i), bounds[0], bounds[1])
		}
		values := evenly(cmp.Or(points, [...]int{41, 25}[len(scanned)-1]), ends[0], ends[1])
		axes[k] = ScanAxis{Name: d.name(i), Best: best, Interval: d.explainEnds(near[k].ends, i), Values: values, Reference: d.reference(i)}
		fitted = append(fitted, far.fitted...)
	}
	return axes, fitted, nil
}

// evenly returns n values from low to high, with both to the last digit.
func evenly(n int, low, high float64) []float64 {
	values := floats.Span(make([]float64, n), low, high)
	values[n-1] = high
	return values
}

// defaultRange reaches to three sigma. A profile may level off before that, or all but: the range then ends
// at many times the one-sigma interval, or just past the 95% region if that is wider.
func (d *diagnosis) defaultRange(parameter int, near interval) interval {
	const most, pastRegion = 10, 2.1 // in units of that interval, and in sigmas
	within := func(sigmas float64) interval {
		found, err := d.intervals([]int{parameter}, sigmas, nil)
		if err != nil { // fits fail that far out
			return interval{ends: d.bounds(parameter)}
		}
		return found[0]
	}
	best, far := d.Best.X[parameter], within(3)
	for side, end := range far.ends {
		reach := most * size(near.ends[side]-best)
		if math.IsInf(reach, 1) {
			reach = 3 * max(math.Abs(best), 1)
		}
		if math.Abs(end-best) <= reach {
			continue
		}
		if wider := math.Abs(within(pastRegion).ends[side] - best); !math.IsInf(wider, 1) {
			reach = max(reach, wider)
		}
		far.ends[side] = min(max(end, best-reach), best+reach)
	}
	if d.Objective.MayHaveValleys(parameter) {
		far.ends = d.withOtherValleys(parameter, far.ends)
	}
	return far
}

// withOtherValleys widens a range to three sigma in each valley that it lacks.
func (d *diagnosis) withOtherValleys(parameter int, ends [2]float64) [2]float64 {
	const threeSigma = 9
	regions, _ := d.Along(parameter).Regions(threeSigma) // where fits fail, the range stays
	for _, region := range regions {
		if region[1] < ends[0] && !math.IsNaN(region[0]) || region[0] > ends[1] && !math.IsNaN(region[1]) {
			ends = [2]float64{min(ends[0], region[0]), max(ends[1], region[1])}
		}
	}
	return ends
}

// walk fills in -2 delta ln L at each value, going outwards from the curve's minimum so that every fit has a good start.
func (d *diagnosis) walk(curve *profile.Fit, values, heights []float64) {
	const beyondRegions = 12 // past this, a gap is not worth more fits
	curve.Follow(values)
	middle, _ := slices.BinarySearch(values, curve.Best.At)
	for _, side := range [][2]int{{middle, 1}, {middle - 1, -1}} {
		blocked := false
		for k := side[0]; k >= 0 && k < len(values); k += side[1] {
			if !blocked {
				_, err := curve.Approach(values[k], beyondRegions)
				blocked = err != nil
			}
			heights[k] = missing
			if point, err := curve.At(values[k]); err == nil {
				heights[k] = d.height(point.Value)
			}
		}
	}
}

// height returns -2 delta ln L for a value of the objective.
func (d *diagnosis) height(value float64) float64 { return max(2*(value-d.Best.Value), 0) }

func (d *diagnosis) noteGaps(heights []float64) {
	if gaps := floats.Count(math.IsNaN, heights); gaps > 0 {
		d.notes.add("%d of %d points have no value: the model cannot produce the data there, or no fit converged", gaps, len(heights))
	}
}
