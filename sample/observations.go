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
	bins []cell
	// lattice and condensed are the nodes for discrete and for continuous families.
	lattice, condensed func() []cell
	whole              bool
	// weighted is set for event weights, which are scaled to add up to their effective number.
	weighted bool
}

// A cell is one term of a log-likelihood. It is a bin, which includes its lower edge and may be infinite,
// or a node of a condensed sample, whose ends are equal and which has no variance.
type cell struct{ from, to, count, variance float64 }

func node(x, count float64) cell { return cell{from: x, to: x, count: count} }

// logChance returns the logarithm of a bin's probability, or of the density at a node.
func (c cell) logChance(d dist.Distribution) float64 {
	switch {
	case c.from == c.to:
		return d.LogPDF(c.from)
	case d.Support().Discrete:
		return dist.LogProbability(d, math.Ceil(c.from)-1, math.Ceil(c.to)-1)
	}
	return dist.LogProbability(d, c.from, c.to)
}

func (c cell) chance(d dist.Distribution) float64 { return math.Exp(c.logChance(d)) }

// cellsOf returns a histogram's bins, with its weights multiplied by a scale.
func cellsOf(h *hist.Histogram, scale float64) (bins []cell) {
	for i, sum := range h.Sums {
		bins = append(bins, cell{h.Edges[i], h.Edges[i+1], scale * sum, scale * scale * h.Variances[i]})
	}
	return bins
}

var errEventWeights = errors.New("this needs observed events or plain counts, not event weights")

func observe(s *Sample, window *hist.Range, bins []cell) *observations {
	o := &observations{sample: s, window: window, bins: bins, whole: s.Whole(), weighted: s.eventWeights}
	o.condensed = sync.OnceValue(func() []cell { return s.condense(math.Inf(1)) })
	o.lattice = sync.OnceValue(func() []cell { return onLattice(o.condensed()) })
	return o
}

func (s *Sample) observe(options FitOptions) (*observations, error) {
	window := options.Range
	if window != nil {
		var err error
		s, err = s.Within(*window)
		if err != nil {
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
func (s *Sample) bin(inner []float64) []cell {
	return cellsOf(s.Histogram(slices.Concat([]float64{math.Inf(-1)}, inner, []float64{math.Inf(1)})), 1)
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
	bins, weighted, err := binsOf(h)
	if err != nil {
		return nil, err
	}
	centres, counts := make([]float64, len(bins)), make([]float64, len(bins))
	for i, b := range bins {
		centres[i], counts[i] = (b.from+b.to)/2, max(b.count, 0)
	}
	s, err := New(centres, Weights{counts, true})
	if err != nil {
		return nil, errors.New("the histogram is empty")
	}
	last := h.Edges[len(h.Sums)]
	window := &hist.Range{Low: h.Edges[0], High: math.Nextafter(last, math.Inf(-1))}
	o := observe(s, window, bins)
	o.weighted = weighted
	o.whole = o.whole && last-h.Edges[0] == float64(len(h.Sums))
	return o, nil
}

// binsOf returns a histogram's counts or, if its errors are not those of counts, its weights scaled to their effective number.
func binsOf(h *hist.Histogram) (bins []cell, weighted bool, err error) {
	for i, count := range h.Sums {
		plain := count >= 0 && count == math.Floor(count)
		if !plain && h.Variances == nil {
			return nil, false, fmt.Errorf("bin %d does not hold a plain count; give the errors of weighted bins too", i+1)
		}
		weighted = weighted || !plain || h.Variances != nil && math.Abs(h.Variances[i]-count) > 0.1*count && count > 0
	}
	if !weighted {
		h.Variances = h.Sums
		return cellsOf(h, 1), false, nil
	}
	scale := floats.Sum(h.Sums) / floats.Sum(h.Variances)
	if !(scale > 0) || !finite.Is(scale) {
		return nil, false, errors.New("weighted bins need a positive total, and errors")
	}
	return cellsOf(h, scale), true, nil
}

// cost returns the negative log-likelihood; for bins, less a term that depends on the counts alone.
func (o *observations) cost(d dist.Distribution) float64 {
	switch {
	case o.bins != nil:
		return negativeLogLikelihood(o.bins, d)
	case d.Support().Discrete && o.whole:
		return negativeLogLikelihood(o.lattice(), d)
	}
	return negativeLogLikelihood(o.condensed(), d)
}

// negativeLogLikelihood is a compensated sum (Kahan, Commun. ACM 8 (1965) 40), since differences of it serve as derivatives.
func negativeLogLikelihood(cells []cell, d dist.Distribution) float64 {
	var sum, lost float64
	for _, c := range cells {
		if c.count != 0 {
			term := -c.count*c.logChance(d) - lost
			next := sum + term
			sum, lost = next, next-sum-term
		}
	}
	return sum
}

// extremes returns the ranges in which the lower and the upper end of a support may lie.
func (o *observations) extremes() (lowest, highest [2]float64) {
	s := o.sample
	if o.bins == nil {
		return [2]float64{math.Inf(-1), s.Min()}, [2]float64{s.Max(), math.Inf(1)}
	}
	binOf := func(x float64) [2]float64 {
		b := o.bins[slices.IndexFunc(o.bins, func(b cell) bool { return b.to > x })]
		return [2]float64{b.from, b.to}
	}
	return binOf(s.Min()), binOf(s.Max())
}
