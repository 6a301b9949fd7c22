package sample

import (
	"math"

	"github.com/wilks-hep/wilks/hist"
)

// Edges proposes equal bins for a histogram. With bins = 0 their width follows Freedman and
// Diaconis. They cover the sample, but for a far tail that would squeeze the rest into a few
// bins. Whole numbers get bins of a whole width, and lie at no edge.
func (s *Sample) Edges(bins int) []float64 {
	first, third := s.Quantile(0.25), s.Quantile(0.75)
	spread, low, high := third-first, s.Min(), s.Max()
	if spread > 0 {
		low, high = max(low, min(first-8*spread, s.Quantile(0.05))), min(high, max(third+8*spread, s.Quantile(0.95)))
		low, high = s.values[s.firstFrom(low)], s.values[s.firstAbove(high)-1]
	}
	whole := s.Whole() && max(-low, high) < 1e15
	switch count := math.Ceil((high - low) / (2 * spread) * math.Cbrt(s.size)); {
	case bins > 0:
	case whole && high-low < 30 || !isFinite(count):
		bins = 30
	default:
		bins = int(min(max(count, 5), 100))
	}
	if whole {
		low -= 0.5
		width := math.Ceil((high - low) / float64(bins))
		n := math.Ceil((high - low) / width)
		return hist.Uniform(int(n), low, low+n*width)
	}
	if low == high {
		return hist.Uniform(bins, low-math.Abs(low)/2, high+math.Abs(high)/2)
	}
	return hist.Uniform(bins, low, high)
}

// Histogram sorts the sample into bins with the given rising edges. A bin includes its lower edge,
// and the last one its upper edge too. Event weights are scaled to add up to their effective number.
func (s *Sample) Histogram(edges []float64) *hist.Histogram {
	bin := func(from, to int) hist.Bin {
		sum := s.before(to) - s.before(from)
		if !s.eventWeights {
			return hist.Bin{Sum: sum, Variance: sum}
		}
		variance := 0.0
		for _, w := range s.weights[from:to] {
			variance += w * w
		}
		return hist.Bin{Sum: sum, Variance: variance}
	}
	from, end := s.firstFrom(edges[0]), s.firstAbove(edges[len(edges)-1])
	h := &hist.Histogram{Edges: edges, Underflow: bin(0, from), Overflow: bin(end, s.Len())}
	for i, edge := range edges[1:] {
		to := s.firstFrom(edge)
		if i == len(edges)-2 {
			to = end
		}
		b := bin(from, to)
		h.Sums, h.Variances, from = append(h.Sums, b.Sum), append(h.Variances, b.Variance), to
	}
	return h
}

// Thinned returns the different values in order or, of more than about n, every one near the
// two ends and ever fewer towards the middle. It suits a drawing of the CDF.
func (s *Sample) Thinned(n int) []float64 {
	var values []float64
	for i := 0; i < s.Len(); {
		values = append(values, s.values[i])
		stride := min(min(i, s.Len()-1-i)/100, s.Len()/max(n, 1))
		i = max(s.firstAbove(s.values[i]), i+stride)
	}
	return values
}
