package profile

import (
	"errors"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/internal/minimize"
)

// Follow makes the points of the profile at a rising list of values, for At to return, if the model has coefficients. Looking for other
// minima costs many fits there. So it stays in one valley within the reach of the last search.
// It leaves to At whatever lies beyond a fit that fails.
func (f *Fit) Follow(values []float64) {
	if f.Objective == nil || f.Objective.Coefficients == nil || f.chart != nil || f.deceptive || f.switching() {
		return
	}
	const tolerance = 1e-7 // the estimated rest is taken off, so the error is smaller yet
	middle, _ := slices.BinarySearch(values, f.Best.At)
	below := slices.Clone(values[:middle])
	slices.Reverse(below)
	lower, upper, options := f.Lower[f.along], f.Upper[f.along], f.Options
	f.Options = minimize.Options{Tolerance: tolerance, Quick: true}
	points := slices.Concat(f.followOut(values[middle:]), f.followOut(below))
	f.Lower[f.along], f.Upper[f.along], f.Options = lower, upper, options
	f.Options.Warm = false
	for _, p := range points {
		if i, found := f.find(p.At); !found {
			f.points = slices.Insert(f.points, i, p)
		}
	}
	for _, p := range points {
		if p.Value < f.Best.Value-10*tolerance && p.At >= lower && p.At <= upper {
			best := f.Best
			if f.Minimize(p.X) != nil || best.Value < f.Best.Value {
				f.Best = best
			}
		}
	}
}

// followOut goes through values that lead away from the best fit.
func (f *Fit) followOut(values []float64) (points []Point) {
	const pointsPerSigma = 6                     // at most, as a profile may be flat
	searched, unsearched, valley := f.Best, 0, 0 // the last two are places in points
	reach := f.reach
	f.Options.Warm = false
	for k, at := range values {
		p, ok := f.continueTo(at, points[valley:], f.Best)
		if !ok || f.ctx.Err() != nil {
			return points[:unsearched]
		}
		points = append(points, p)
		sigmas := max(math.Sqrt(math.Abs((p.Slope-searched.Slope)*(p.At-searched.At))), float64(k+1-unsearched)/pointsPerSigma)
		if sigmas < reach && k < len(values)-1 || f.vouched > 0 && reach > 0 {
			continue
		}
		changed := f.searchLast(points)
		reach = f.search.reach
		if changed {
			valley, reach = k, 0
		}
		for skipped := k - 1; skipped >= unsearched && reach == 0; skipped-- {
			if _, ok := f.continueTo(values[skipped], nil, points[skipped]); ok && f.searchLast(points[:skipped+1]) {
				valley = k
			}
		}
		searched, unsearched = p, k+1
	}
	return points
}

// searchLast looks for other minima at the last point, where the last fit ended, and reports whether one is lower.
func (f *Fit) searchLast(points []Point) bool {
	p := &points[len(points)-1]
	value := f.tryRivals(p.X, p.Value)
	if !(value < p.Value) {
		return false
	}
	p.Value, p.Slope, f.reach = value, f.slopes[f.along], 0
	f.goBack(points)
	return true
}

// goBack follows the valley of the last point through the others, for as long as it is lower.
func (f *Fit) goBack(points []Point) {
	f.Options.Warm = false
	for k := len(points) - 2; k >= 0; k-- {
		p, ok := f.continueTo(points[k].At, nil, points[k+1])
		if !ok || p.Value > points[k].Value-f.clearlyLower() {
			break
		}
		points[k] = p
	}
	f.Options.Warm = false
}

// continueTo fits in one valley. It starts on the cubic through the last points there, or from another if there are none.
func (f *Fit) continueTo(at float64, known []Point, other Point) (p Point, ok bool) {
	const nodes = 4
	x := f.copyOf(other.X)
	if known = known[max(len(known)-nodes, 0):]; len(known) > 0 {
		clear(x)
	}
	for _, node := range known {
		weight := 1.0 // Lagrange's
		for _, rest := range known {
			if rest.At != node.At {
				weight *= (at - rest.At) / (node.At - rest.At)
			}
		}
		kernel.AddScaled(x, weight, node.X)
	}
	f.Hold(f.along, at)
	summary := f.descend(x, f.Options)
	if summary.Status != minimize.Converged {
		if len(known) > 1 {
			return f.continueTo(at, known[len(known)-1:], other)
		}
		return p, false
	}
	f.Tally.Fits++
	f.Tally.WorstDistance = max(f.Tally.WorstDistance, summary.Distance)
	f.minimizer.Polish(x) // or the cubic would magnify the fits' errors
	return Point{x, summary.Least(), at, f.minimizer.Gradient()[f.along]}, true
}

// EachRow is Each for the rows of a plane, which lie evenly. A task's Fit follows the first parameter, and holds the second
// at the row's value. Rows at a short reach from each other come first. Those between search less, if those vouch for them.
func (f *Fit) EachRow(threads int, parameters [2]int, rows []float64, progress func(done, total int), task func(curve *Fit, row int) error) error {
	const mostApart = 4
	last, apart := len(rows)-1, 1
	if f.Objective.Coefficients != nil && last > 0 {
		apart = int(min(max(shortReach*f.Along(parameters[1]).Sigma()/(rows[1]-rows[0]), 1), mostApart))
	}
	var leading, between []int
	for row := range rows {
		if row%apart == 0 || row == last {
			leading = append(leading, row)
		} else {
			between = append(between, row)
		}
	}
	reaches := make([]float64, len(rows))
	run := func(chosen []int, before int) error {
		return f.Each(threads, len(chosen), func(done, _ int) {
			if progress != nil {
				progress(before+done, len(rows))
			}
		}, func(fit *Fit, k int) error {
			row, curve := chosen[k], fit.Along(parameters[0])
			curve.Hold(parameters[1], rows[row])
			curve.reach = longReach
			if below := row - row%apart; before > 0 {
				curve.vouched = min(reaches[below], reaches[min(below+apart, last)])
			}
			defer func() { reaches[row] = curve.reach }()
			return task(curve, row)
		})
	}
	return errors.Join(run(leading, 0), run(between, len(leading)))
}
