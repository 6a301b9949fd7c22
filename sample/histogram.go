package sample

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/finite"
)

// Edges proposes equal bins for a histogram. With bins = 0 their width follows Freedman and
// Diaconis (Z. Wahrscheinlichkeitstheorie verw. Gebiete 57 (1981) 453). They cover the sample,
// but for a far tail that would squeeze the rest into a few bins.
// Values that are whole, or rounded to some step, get bins of whole steps, and lie at no edge.
func (s *Sample) Edges(bins int) []float64 {
	first, third := s.Quantile(0.25), s.Quantile(0.75)
	spread, low, high := third-first, s.Min(), s.Max()
	if spread > 0 {
		low, high = max(low, min(first-8*spread, s.Quantile(0.05))), min(high, max(third+8*spread, s.Quantile(0.95)))
		low, high = s.values[s.firstFrom(low)], s.values[s.firstAbove(high)-1]
	}
	step := 1.0
	if !s.Whole() || max(-low, high) >= 1e15 {
		step = s.rounding(low, high)
	}
	switch count := math.Ceil((high - low) / (2 * spread) * math.Cbrt(s.size)); {
	case bins > 0:
	case high-low < 30*step || !finite.Is(count):
		bins = 30
	default:
		bins = int(min(max(count, 5), 100))
	}
	if step > 0 {
		low -= step / 2
		width := step * math.Ceil((high-low)/step/float64(bins))
		n := math.Ceil((high - low) / width)
		return hist.Uniform(int(n), low, low+n*width)
	}
	if low == high {
		return hist.Uniform(bins, low-math.Abs(low)/2, high+math.Abs(high)/2)
	}
	return hist.Uniform(bins, low, high)
}

// rounding returns the step of the lattice on which the values from low to high lie, or 0 if none shows in their ties.
func (s *Sample) rounding(low, high float64) float64 {
	most := min(int(s.size/2), 2000)
	var offsets []float64
	step := math.Inf(1)
	for i := s.firstAbove(low); i < s.Len() && s.values[i] <= high; i = s.firstAbove(s.values[i]) {
		if len(offsets) >= most {
			return 0
		}
		offsets, step = append(offsets, s.values[i]-low), min(step, s.values[i]-s.values[i-1])
	}
	steps := math.Round((high - low) / step)
	step = (high - low) / steps
	if !(steps >= 1 && steps <= 4*float64(len(offsets))) ||
		slices.ContainsFunc(offsets, func(x float64) bool { return math.Abs(math.Remainder(x, step)) > 1e-3*step }) {
		return 0
	}
	return step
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
