package toys

import (
	"iter"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A pullHistogram holds the distribution of the pull under both hypotheses, for each replica. It is
// a sum of convolutions, each of some toys' residuals with a piece of a distribution that is known.
type pullHistogram struct {
	step float64
	// Bin k begins at k*step. Each has its replicas side by side, so that a shift of a histogram is one of a vector.
	masses    [2]binRange
	residuals binRange
}

// A binRange holds the replicas of some consecutive bins.
type binRange struct {
	first  int
	values []float64
}

const replicaCount = len(replicas{})

func (b *binRange) end() int { return b.first + len(b.values)/replicaCount }

// cover returns the values from one bin up to another, and adds any that are missing.
func (b *binRange) cover(first, end int) []float64 {
	if len(b.values) == 0 {
		b.first = first
	}
	if first < b.first {
		more := max(b.first-first, b.end()-b.first) // doubling keeps the copies few
		b.first, b.values = b.first-more, append(make([]float64, more*replicaCount), b.values...)
	}
	b.values = append(b.values, make([]float64, max(end-b.end(), 0)*replicaCount)...)
	return b.values[(first-b.first)*replicaCount : (end-b.first)*replicaCount]
}

// at returns zeros for a bin that is missing.
func (b *binRange) at(k int) replicas {
	if k < b.first || k >= b.end() {
		return replicas{}
	}
	return replicas(b.values[(k-b.first)*replicaCount:])
}

func newPullHistogram(step float64) *pullHistogram { return &pullHistogram{step: step} }

// setResiduals chooses those that spread adds. Each is shared between the two nearest multiples of the step, which keeps their mean.
func (p *pullHistogram) setResiduals(toys []toy, weights, residuals []float64) {
	const farthest = 200 // in steps; one that lies beyond is as far out as any figure can tell
	steps := func(residual float64) float64 { return min(max(residual/p.step, -farthest), farthest) }
	low := int(math.Floor(steps(slices.Min(residuals))))
	p.residuals.values = p.residuals.values[:0]
	values := p.residuals.cover(low, int(math.Floor(steps(slices.Max(residuals))))+2)
	var totals replicas
	for i, w := range weights {
		place, group := steps(residuals[i]), int(toys[i].group)
		below := math.Floor(place)
		k, above := int(below)-low, w*(place-below)
		values[k*replicaCount+group] += w - above
		values[(k+1)*replicaCount+group] += above
		totals[group] += w
		totals[groups] += w
	}
	if totals[groups] == 0 {
		return
	}
	// Each replica omits its group and adds up to 1. A group that has all the weight cannot be omitted.
	var scales, omits replicas
	for group, own := range totals {
		scales[group] = 1 / totals[groups]
		if rest := totals[groups] - own; rest > noise*totals[groups] {
			scales[group], omits[group] = 1/rest, 1
		}
	}
	for ; len(values) > 0; values = values[replicaCount:] {
		bin, sum := (*replicas)(values), 0.0
		for _, w := range bin {
			sum += w
		}
		if sum == 0 {
			continue
		}
		for group, w := range bin {
			bin[group] = (sum - omits[group]*w) * scales[group]
		}
	}
}

// spread adds, under a hypothesis, the residuals plus a pull that runs from one value to another, in either direction.
// cumulative gives the probability up to a share of that way.
func (p *pullHistogram) spread(h int, from, to float64, cumulative func(share float64) float64) {
	const farthest = 20_000 // in steps, which only a wild regression reaches
	bin := func(pull float64) int { return int(math.Floor(min(max(pull/p.step, -farthest), farthest))) }
	first, last := bin(min(from, to)), bin(max(from, to))
	before, end := cumulative(0), cumulative(1)
	if to < from {
		before, end = end, before
	}
	for k := first; k <= last; k++ {
		after := end
		if k < last {
			after = cumulative((float64(k+1)*p.step - from) / (to - from))
		}
		kernel.AddScaled(p.masses[h].cover(k+p.residuals.first, k+p.residuals.end()), math.Abs(after-before), p.residuals.values)
		before = after
	}
}

// span returns the first bin that may be filled, and the one after the last.
func (p *pullHistogram) span() (first, end int) {
	return min(p.masses[0].first, p.masses[1].first), max(p.masses[0].end(), p.masses[1].end())
}

// bins yields the ends and the probabilities of each bin that is filled. One that holds a cut comes in parts.
func (p *pullHistogram) bins(cuts []float64) iter.Seq2[[2]float64, [2]replicas] {
	edges := append(slices.Sorted(slices.Values(cuts)), 0) // with room for the bin's own end
	return func(yield func([2]float64, [2]replicas) bool) {
		for k, end := p.span(); k < end; k++ {
			whole := [2]replicas{p.masses[tested].at(k), p.masses[alternative].at(k)}
			if whole[tested][groups]+whole[alternative][groups] == 0 {
				continue
			}
			from, to := float64(k)*p.step, float64(k+1)*p.step
			edges[len(cuts)] = to
			for _, edge := range edges {
				if !(edge > from && edge <= to) {
					continue
				}
				var part [2]replicas
				for h := range part {
					kernel.AddScaled(part[h][:], (edge-from)/p.step, whole[h][:])
				}
				if !yield([2]float64{from, edge}, part) {
					return
				}
				from = edge
			}
		}
	}
}
