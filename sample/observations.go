package sample

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/finite"
)

// observations are what a fit sees, binned or not.
type observations struct {
	// sample holds the values in the window, or for a histogram the centres of its bins.
	sample *Sample
	// window, if not nil, is the range to which the distribution is truncated.
	window *hist.Range
	// bins is nil for an unbinned fit.
	bins *bins
	// lattice and condensed are the nodes for discrete and for continuous families.
	lattice, condensed func() []node
	whole              bool
	// weighted is set for event weights, which are scaled to add up to their effective number.
	weighted bool
}

// bins holds counts between edges, of which the outer two may be infinite. A bin includes its lower edge.
type bins struct{ edges, counts, variances []float64 }

var errEventWeights = errors.New("this needs observed events or plain counts, not event weights")

func observe(s *Sample, window *hist.Range, b *bins) *observations {
	o := &observations{sample: s, window: window, bins: b, whole: s.Whole(), weighted: s.eventWeights}
	o.condensed = sync.OnceValue(func() []node { return s.condense(math.Inf(1)) })
	o.lattice = sync.OnceValue(func() []node { return onLattice(o.condensed()) })
	return o
}

func (s *Sample) observe(options FitOptions) (*observations, error) {
	window := options.Range
	if window != nil {
		var err error
		if s, err = s.Within(*window); err != nil {
			return nil, err
		}
	}
	if options.Bins == 0 {
		return observe(s, window, nil), nil
	}
	if options.Bins < 2 || options.Bins > maxBins {
		return nil, fmt.Errorf("a binned fit takes from 2 to %d bins, not %d", maxBins, options.Bins)
	}
	edges := s.Edges(options.Bins)
	if window != nil && finite.Is(window.High-window.Low) && !s.Whole() {
		edges = hist.Uniform(options.Bins, window.Low, window.High)
	}
	return observe(s, window, s.bin(edges[1:len(edges)-1])), nil
}

// Within returns the part of the sample in a range, ends included.
func (s *Sample) Within(r hist.Range) (*Sample, error) {
	from, to := s.firstFrom(r.Low), s.firstAbove(r.High)
	switch {
	case from >= to || !(r.Low < r.High):
		return nil, fmt.Errorf("no value lies in the range %g to %g; they run from %g to %g", r.Low, r.High, s.Min(), s.Max())
	case s.weights == nil:
		return &Sample{values: s.values[from:to], size: float64(to - from)}, nil
	}
	return New(slices.Clone(s.values[from:to]), Weights{s.weights[from:to], !s.eventWeights})
}

// bin counts the values between the given inner edges and beyond them.
func (s *Sample) bin(inner []float64) *bins {
	edges := slices.Concat([]float64{math.Inf(-1)}, inner, []float64{math.Inf(1)})
	h := s.Histogram(edges)
	return &bins{edges, h.Sums, h.Variances}
}

func observeHistogram(h *hist.Histogram, options FitOptions) (*observations, error) {
	if err := h.Validate(); err != nil {
		return nil, err
	}
	if h.Edges == nil {
		return nil, errors.New(`the histogram has no bin edges; in a table, add the columns "low" and "high"`)
	}
	h, err := h.Rebin(hist.Binning{Range: options.Range})
	if err != nil {
		return nil, err
	}
	h.Variances = h.TotalVariances()
	b, weighted, err := binsOf(h)
	if err != nil {
		return nil, err
	}
	centres, counts := make([]float64, len(h.Sums)), make([]float64, len(h.Sums))
	for i, count := range b.counts {
		centres[i], counts[i] = (h.Edges[i]+h.Edges[i+1])/2, max(count, 0)
	}
	s, err := New(centres, Weights{counts, true})
	if err != nil {
		return nil, errors.New("the histogram is empty")
	}
	last := h.Edges[len(h.Sums)]
	window := &hist.Range{Low: h.Edges[0], High: math.Nextafter(last, math.Inf(-1))}
	o := observe(s, window, b)
	o.weighted = weighted
	o.whole = o.whole && last-h.Edges[0] == float64(len(h.Sums))
	return o, nil
}

// binsOf returns a histogram's counts or, if its errors are not those of counts, its weights scaled to their effective number.
func binsOf(h *hist.Histogram) (b *bins, weighted bool, err error) {
	for i, count := range h.Sums {
		plain := count >= 0 && count == math.Floor(count)
		if !plain && h.Variances == nil {
			return nil, false, fmt.Errorf("bin %d does not hold a plain count; give the errors of weighted bins too", i+1)
		}
		weighted = weighted || !plain || h.Variances != nil && math.Abs(h.Variances[i]-count) > 0.1*count && count > 0
	}
	if !weighted {
		return &bins{h.Edges, h.Sums, h.Sums}, false, nil
	}
	scale := floats.Sum(h.Sums) / floats.Sum(h.Variances)
	if !(scale > 0) || !finite.Is(scale) {
		return nil, false, errors.New("weighted bins need a positive total, and errors")
	}
	b = &bins{h.Edges, slices.Clone(h.Sums), slices.Clone(h.Variances)}
	floats.Scale(scale, b.counts)
	floats.Scale(scale*scale, b.variances)
	return b, true, nil
}

// restrict truncates a distribution to the window.
func (o *observations) restrict(d dist.Distribution) (dist.Distribution, error) {
	if o.window == nil {
		return d, nil
	}
	return dist.Truncate(d, o.window.Low, o.window.High)
}

// cost returns the negative log-likelihood; for bins, less a term that depends on the counts alone.
func (o *observations) cost(d dist.Distribution) float64 {
	if o.bins != nil {
		return o.bins.cost(d)
	}
	nodes := o.condensed
	if d.Support().Discrete && o.whole {
		nodes = o.lattice
	}
	// A compensated sum, since differences of it serve as derivatives.
	var sum, lost float64
	for _, n := range nodes() {
		term := -n.count*d.LogPDF(n.x) - lost
		next := sum + term
		sum, lost = next, next-sum-term
	}
	return sum
}

func (b *bins) cost(d dist.Distribution) float64 {
	sum := 0.0
	for i, count := range b.counts {
		if count != 0 {
			sum -= count * logChance(d, b.edges[i], b.edges[i+1])
		}
	}
	return sum
}

// logChance returns ln P(from <= X < to).
func logChance(d dist.Distribution, from, to float64) float64 {
	if d.Support().Discrete {
		from, to = math.Ceil(from)-1, math.Ceil(to)-1
	}
	return dist.LogProbability(d, from, to)
}

// extremes returns the ranges in which the lower and the upper end of a support may lie.
func (o *observations) extremes() (lowest, highest [2]float64) {
	s := o.sample
	if o.bins == nil {
		return [2]float64{math.Inf(-1), s.Min()}, [2]float64{s.Max(), math.Inf(1)}
	}
	binOf := func(x float64) [2]float64 {
		i := slices.IndexFunc(o.bins.edges, func(edge float64) bool { return edge > x })
		return [2]float64(o.bins.edges[i-1:])
	}
	return binOf(s.Min()), binOf(s.Max())
}
