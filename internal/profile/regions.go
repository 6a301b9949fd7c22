package profile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/minimize"
)

// Regions returns every interval in which TwiceDeltaNLL is below a level. An end is a crossing, a bound, or NaN if there is neither.
func (f *Fit) Regions(level float64) (regions [][2]float64, err error) {
	err = f.Settle(func() (err error) {
		regions, err = f.Below(f.Survey(level), level)
		return err
	})
	return regions, err
}

// Survey returns points of the profile in order, with each of its minima and maxima below a level among them. An impossible value has +Inf.
func (f *Fit) Survey(level float64) []Tangent {
	known := slices.Concat(f.walkOut(f.Best.At, level, -1), f.walkOut(f.Best.At, level, 1))
	walked := endsOf(f.Tangents())
	f.visitValleys(level)
	f.visitPeaks(level)
	for side, t := range endsOf(f.Tangents()) {
		if t.Value <= level && t.At != walked[side].At { // a valley that lies beyond the walk needs its outer flank
			known = append(known, f.walkOut(t.At, level, float64(2*side-1))...)
		}
	}
	f.Kinked()
	explored := f.Explore(f.Lower[f.along], f.Upper[f.along])
	for k := 1; k < len(explored); k++ {
		if a, b := explored[k-1], explored[k]; a.Slope > 0 && b.Slope < 0 && min(a.Value, b.Value) < level && !f.kinkAt(a, b) {
			f.turningPoint(a, b)
		}
	}
	known = append(known, f.Tangents()...)
	slices.SortFunc(known, func(a, b Tangent) int { return cmp.Compare(a.At, b.At) })
	return known
}

func endsOf(points []Tangent) [2]Tangent { return [2]Tangent{points[0], points[len(points)-1]} }

// walkOut fits in growing steps from a place, and returns the places where that failed. It stops past the
// level, unless a formula may have another valley. It then goes far out, and from there downhill into the outermost.
func (f *Fit) walkOut(from, level, direction float64) (impossible []Tangent) {
	const farthest, fastFrom = 1e6, 16 // in units of Sigma
	sigma, extent := f.Sigma(), f.extentOfValleys(direction)
	var outermost []float64
	accepted := true // at the last step
	for distance, at := 1.0, from; distance < farthest; distance *= 2 {
		if distance > fastFrom {
			distance *= 2
		}
		next := min(max(from+direction*distance*sigma, f.Lower[f.along]), f.Upper[f.along])
		if next == at {
			break
		}
		at = next
		point, err := f.At(at)
		if err != nil && accepted {
			point, err = f.walkTo(at, level)
		}
		accepted = err == nil && 2*(point.Value-f.Best.Value) <= level
		if err != nil {
			impossible = append(impossible, Tangent{At: at, Value: math.Inf(1)})
		} else {
			outermost = point.X
		}
		if extent == 0 && !accepted {
			return impossible
		}
		if err == nil && (at-from)*direction > extent && point.Slope*direction > 0 && !accepted {
			break
		}
	}
	if x := slices.Clone(outermost); x != nil && f.Descend(x) {
		_, _ = f.At(x[f.along]) // a failure leaves the survey as it was
	}
	return impossible
}

// Below returns the intervals in which the profile is under a level, given some of its points. Further fits find their ends.
func (f *Fit) Below(known []Tangent, level float64) (intervals [][2]float64, err error) {
	bounds := [2]float64{f.Lower[f.along], f.Upper[f.along]}
	// end finds the crossing between an inner point and its neighbour.
	end := func(inner, outer int) (float64, error) {
		if outer < 0 || outer == len(known) {
			if known[inner].At == bounds[min(outer+1, 1)] {
				return known[inner].At, nil
			}
			return math.NaN(), nil
		}
		return f.CrossingBetween(known[inner].At, known[outer].At, level)
	}
	for first := 0; first < len(known); first++ {
		if !(known[first].Value <= level) {
			continue
		}
		last := first
		for last+1 < len(known) && known[last+1].Value <= level {
			last++
		}
		low, lowErr := end(first, first-1)
		high, highErr := end(last, last+1)
		if err := cmp.Or(lowErr, highErr); err != nil {
			return nil, err
		}
		intervals, first = append(intervals, [2]float64{low, high}), last
	}
	return intervals, nil
}

// CrossingBetween returns where the profile passes a level, between a value at which it is lower and one at which it is not.
func (f *Fit) CrossingBetween(inner, outer, level float64) (float64, error) {
	return minimize.Crossing(func(at float64) (value, slope float64, err error) {
		t, err := f.Approach(at, level)
		return t.Value - level, t.Slope, err
	}, inner, (inner+outer)/2, outer, Precision)
}

// Given returns the minimum that a fit reaches from x with some parameters held there. The best fit improves if that beats it.
func (f *Fit) Given(x []float64, held []int) (Point, error) {
	lower, upper := f.copyOf(f.Lower), f.copyOf(f.Upper)
	x = f.copyOf(x)
	for _, i := range held {
		f.Hold(i, x[i])
	}
	value, err := f.solve(x, false)
	copy(f.Lower, lower)
	copy(f.Upper, upper)
	f.spare = append(f.spare, lower, upper)
	if err != nil {
		return Point{}, fmt.Errorf("the fit with %s = %g %w", f.Parameters[held[0]].Name, x[held[0]], err)
	}
	if value < f.Best.Value-f.clearlyLower() {
		err = f.Minimize(x)
	}
	return Point{X: x, Value: value, At: x[f.along]}, err
}
