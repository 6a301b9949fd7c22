package profile

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/internal/minimize"
)

// Follow makes the points of the profile at a rising list of values, for At to return, if the model has coefficients. Looking for other
// minima costs many fits there. So it stays in one valley between searches, and goes back along any lower one that a search finds.
// It leaves to At whatever lies beyond a fit that fails.
func (f *Fit) Follow(values []float64) {
	if f.Objective == nil || f.Objective.Coefficients == nil || f.chart != nil || f.deceptive || f.ctx.Err() != nil {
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
	// Searches lie at most so many points apart, and so many standard deviations. That is less where there are several valleys.
	const calmPoints, calmSigmas, closer = 12, 1.5, 4
	searched, skipped, valley := f.Best, 0, 0 // points[valley:] are in one
	f.Options.Warm = false
	for k, at := range values {
		p, ok := f.continueTo(at, points[valley:], f.Best)
		if !ok {
			break
		}
		points, skipped = append(points, p), skipped+1
		spacing := 1.0
		if !f.search.calm {
			spacing /= closer
		}
		sigmas := math.Sqrt(math.Abs((p.Slope - searched.Slope) * (p.At - searched.At)))
		if k < len(values)-1 && float64(skipped) < spacing*calmPoints && sigmas < spacing*calmSigmas {
			continue
		}
		searched, skipped = p, 0
		if value := f.tryRivals(p.X, p.Value); value < p.Value {
			points[k], valley = Point{p.X, value, at, f.slopes[f.along]}, k
			f.goBack(points)
		}
	}
	return points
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

// continueTo fits in one valley. It starts on the parabola through the last points there, or from another if there are none.
func (f *Fit) continueTo(at float64, known []Point, other Point) (p Point, ok bool) {
	const nodes = 3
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
	f.minimizer.Polish(x) // or the parabola would magnify the fits' errors
	return Point{x, summary.Least(), at, f.minimizer.Gradient()[f.along]}, true
}
