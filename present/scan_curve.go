package present

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present/plot"
)

func zipped(l plot.Line) []plot.XY {
	return indexed(len(l.X), func(i int) plot.XY { return plot.XY{l.X[i], l.Y[i]} })
}

// levelCrossings returns the points of a profile at which its regions end, if Wilks' theorem gave those.
func levelCrossings(r *infer.ScanResult) (points []plot.XY) {
	for _, region := range either(r.Method <= infer.Asymptotic, r.Line.Regions, nil) {
		for _, ends := range region.Intervals {
			points = append(points, plot.XY{ends[0], region.Level}, plot.XY{ends[1], region.Level})
		}
	}
	return points
}

// refinedProfile adds further known points that lie within a scan, and fills in between all. It takes the root of
// the rise as linear, which is exact for a parabola through its minimum.
func refinedProfile(scan plot.Line, further []plot.XY) (refined plot.Line) {
	const stepInSigmas, mostSteps = 0.1, 400
	low, high := scan.X[0], scan.X[len(scan.X)-1]
	known := append(zipped(scan), only(further, func(at plot.XY) bool { return at[0] > low && at[0] < high })...)
	slices.SortStableFunc(known, func(a, b plot.XY) int { return cmp.Compare(a[0], b[0]) })
	for i, to := range known {
		from := known[max(i-1, 0)]
		first, last := math.Sqrt(from[1]), math.Sqrt(to[1])
		steps := math.Ceil(min(orZero(math.Abs(last-first))/stepInSigmas, mostSteps))
		for step := 1.0; step < steps; step++ {
			root := first + (last-first)*step/steps
			refined.X, refined.Y = append(refined.X, from[0]+(to[0]-from[0])*step/steps), append(refined.Y, root*root)
		}
		refined.X, refined.Y = append(refined.X, to[0]), append(refined.Y, to[1])
	}
	return refined
}

// stretchBelow spans all that a curve has below a ceiling, with a margin where the curve goes on.
func stretchBelow(curve plot.Line, ceiling float64) [2]float64 {
	const margin = 0.15 // of the span
	last := len(curve.X) - 1
	below := only(indexed(last+1, func(i int) int { return i }), func(i int) bool { return curve.Y[i] < ceiling })
	if len(below) == 0 {
		return [2]float64{curve.X[0], curve.X[last]}
	}
	low, high := curve.X[max(below[0]-1, 0)], curve.X[min(below[len(below)-1]+1, last)]
	room := margin * (high - low)
	return [2]float64{max(low-room, curve.X[0]), min(high+room, curve.X[last])}
}
