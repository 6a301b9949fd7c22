// Package hist holds a one-dimensional histogram and the ways to rebin and scale it.
//
// Histograms share slices freely. Treat one as immutable: every operation returns a new one.
package hist

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/finite"
)

// A Histogram holds the sum of weights in each bin.
type Histogram struct {
	Name string
	// Edges has one more entry than Sums. It is nil where the source states none.
	Edges []float64
	// Axes holds the edges of each axis of a histogram that was unrolled from several
	// dimensions, the first axis running fastest. Such a histogram has no Edges.
	Axes [][]float64
	// Labels names each bin where the source does, as "ee" and "mumu". It is nil otherwise.
	// Labelled bins are matched by label, not by position: see Align.
	Labels []string
	Sums   []float64
	// Variances holds the sum of squared weights. It is nil where the source stores no errors.
	Variances []float64
	// Systematics holds the errors that are correlated between bins. Variances does not include them.
	Systematics []Systematic
	// Masked lists the bins that the source leaves out, and which are empty. Align empties them in other histograms too.
	Masked []int
	// Underflow and Overflow hold what fell outside the edges.
	Underflow, Overflow Bin
}

// A Bin is a sum of weights and its variance.
type Bin struct {
	Sum, Variance float64
}

func (b Bin) plus(c Bin) Bin { return Bin{b.Sum + c.Sum, b.Variance + c.Variance} }

func (b Bin) times(factor float64) Bin { return Bin{b.Sum * factor, b.Variance * factor * factor} }

// Total returns the sum of all bins, without underflow and overflow.
func (h *Histogram) Total() Bin { return Bin{floats.Sum(h.Sums), floats.Sum(h.Variances)} }

// Scale returns the histogram with every weight multiplied by factor.
func (h *Histogram) Scale(factor float64) *Histogram {
	scaled := h.ScaleBins(func(int) float64 { return factor })
	scaled.Underflow, scaled.Overflow = h.Underflow.times(factor), h.Overflow.times(factor)
	return scaled
}

// ScaleBins returns the histogram with the weights in each bin multiplied by that bin's factor.
func (h *Histogram) ScaleBins(factor func(bin int) float64) *Histogram {
	times := func(values []float64) []float64 {
		values = slices.Clone(values)
		for i := range values {
			values[i] *= factor(i)
		}
		return values
	}
	scaled := h.mapped(times)
	scaled.Variances = times(scaled.Variances)
	return scaled
}

// Moved returns the histogram in the bins of another, with the contents of its bin i added to the bin to[i].
// Those with a negative destination are dropped.
func (h *Histogram) Moved(to []int, other *Histogram) *Histogram {
	moved := h.mapped(func(values []float64) []float64 {
		sums := make([]float64, len(other.Sums))
		for i, x := range values {
			if to[i] >= 0 {
				sums[to[i]] += x
			}
		}
		return sums
	})
	moved.Edges, moved.Axes, moved.Labels, moved.Masked = other.Edges, other.Axes, other.Labels, nil
	for _, i := range h.Masked {
		if to[i] >= 0 {
			moved.Masked = append(moved.Masked, to[i])
		}
	}
	return moved
}

// mapped returns the histogram with a function applied to its sums, to any variances and to each side of its Systematics.
func (h *Histogram) mapped(f func(values []float64) []float64) *Histogram {
	c := *h
	c.Sums, c.Systematics = f(h.Sums), nil
	if h.Variances != nil {
		c.Variances = f(h.Variances)
	}
	for _, s := range h.Systematics {
		c.Systematics = append(c.Systematics, Systematic{s.Name, f(s.Up), f(s.Down)})
	}
	return &c
}

// notableShare is the part of a histogram whose loss is worth a note: it changes a limit by about as much.
const notableShare = 0.05

// Outside describes the underflow and overflow that hold a notable share of the histogram,
// as "12% in its overflow". It is empty if neither does.
func (h *Histogram) Outside() string {
	under, over := math.Abs(h.Underflow.Sum), math.Abs(h.Overflow.Sum)
	whole := under + floats.Norm(h.Sums, 1) + over
	var parts []string
	if under > notableShare*whole {
		parts = append(parts, fmt.Sprintf("%.0f%% in its underflow", 100*under/whole))
	}
	if over > notableShare*whole {
		parts = append(parts, fmt.Sprintf("%.0f%% in its overflow", 100*over/whole))
	}
	return strings.Join(parts, " and ")
}

// PoissonErrors returns the range of the error bars that are drawn on a count: from its square root to the upper side of
// its central interval, which is 1 + sqrt(n + 0.75) (Gehrels, Astrophys. J. 303 (1986) 336).
func PoissonErrors(n float64) (least, most float64) {
	const rounding = 1.15 // An error may be given to one or two digits.
	return math.Sqrt(n) / rounding, rounding * (1 + math.Sqrt(n+0.75))
}

// ExceedsPoisson reports whether some bin stores a larger error than a count has, as one of weighted events may.
func (h *Histogram) ExceedsPoisson() bool {
	for i, variance := range h.Variances {
		if _, most := PoissonErrors(h.Sums[i]); variance > most*most {
			return true
		}
	}
	return false
}

// Sum adds one or more histograms with the same bins, matching labelled bins by label. Their Variances are
// independent, and one that stores none counts as exact. Systematics of one cause add linearly.
func Sum(name string, terms ...*Histogram) (*Histogram, error) {
	if len(terms) == 0 {
		return nil, fmt.Errorf("%q is a sum of no histograms", name)
	}
	terms, err := Align(terms...)
	if err != nil {
		return nil, err
	}
	sum := *terms[0]
	for _, h := range terms[1:] {
		if err := sum.SameBins(h); err != nil {
			return nil, err
		}
		if sum.axes() == nil {
			sum.Name, sum.Edges, sum.Axes = h.Name, h.Edges, h.Axes
		}
		if sum.Labels == nil {
			sum.Labels = h.Labels
		}
		sum.Systematics = addSystematics(sum.Systematics, h.Systematics)
		sum.Sums, sum.Variances = add(sum.Sums, h.Sums), add(sum.Variances, h.Variances)
		sum.Underflow, sum.Overflow = sum.Underflow.plus(h.Underflow), sum.Overflow.plus(h.Overflow)
	}
	sum.Name = name
	return &sum, nil
}

func add(a, b []float64) []float64 {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return floats.AddTo(make([]float64, len(a)), a, b)
}

// SameBins returns an error that says how the bins of two histograms differ, or nil if they agree.
// Edges agree to a thousandth of a bin's width. Where one states none, only the numbers of bins count.
func (h *Histogram) SameBins(other *Histogram) error {
	if len(h.Sums) != len(other.Sums) {
		return fmt.Errorf("%s and %s differ in length, with %d and %d bins", h.label(), other.label(), len(h.Sums), len(other.Sums))
	}
	if i := labelConflict(h.Labels, other.Labels); i >= 0 {
		return fmt.Errorf("the bin labels differ: bin %d is %q in %s and %q in %s", i+1, h.Labels[i], h.label(), other.Labels[i], other.label())
	}
	own, others := h.axes(), other.axes()
	if own == nil || others == nil {
		return nil
	}
	if !slices.EqualFunc(own, others, func(a, b []float64) bool { return len(a) == len(b) }) {
		return fmt.Errorf("%q and %q have different axes", h.Name, other.Name)
	}
	for axis, edges := range own {
		for i, edge := range others[axis] {
			if !isEdge(edges, i, edge) {
				return fmt.Errorf("the bin edges differ: %q has %g where %q has %g", h.Name, edges[i], other.Name, edge)
			}
		}
	}
	return nil
}

// label names the histogram in a message, by its first values if need be.
func (h *Histogram) label() string {
	switch {
	case h.Name != "":
		return fmt.Sprintf("%q", h.Name)
	case len(h.Sums) > 4:
		return fmt.Sprintf("the numbers that begin %g", h.Sums[:4])
	}
	return fmt.Sprintf("the numbers %g", h.Sums)
}

func (h *Histogram) axes() [][]float64 {
	if h.Edges != nil {
		return [][]float64{h.Edges}
	}
	return h.Axes
}

// isEdge reports whether x is edges[i], but for the rounding of single precision or of text.
func isEdge(edges []float64, i int, x float64) bool {
	width := math.Inf(1)
	if i > 0 {
		width = edges[i] - edges[i-1]
	}
	if i+1 < len(edges) {
		width = min(width, edges[i+1]-edges[i])
	}
	return math.Abs(x-edges[i]) <= 1e-3*width
}

// Validate refuses a histogram without bins, with lengths that disagree,
// with edges that do not rise, or with contents that are not finite.
func (h *Histogram) Validate() error {
	n := len(h.Sums)
	if n == 0 {
		return fmt.Errorf("%q has no bins", h.Name)
	}
	if h.Edges != nil && len(h.Edges) != n+1 || h.Variances != nil && len(h.Variances) != n {
		return fmt.Errorf("%q has %d bins, %d edges and %d variances", h.Name, n, len(h.Edges), len(h.Variances))
	}
	if h.Labels != nil && len(h.Labels) != n {
		return fmt.Errorf("%q has %d bins and %d labels", h.Name, n, len(h.Labels))
	}
	if slices.ContainsFunc(h.Masked, func(i int) bool { return i < 0 || i >= n }) {
		return fmt.Errorf("%q has %d bins, but masks the bins %d", h.Name, n, h.Masked)
	}
	for i, sum := range h.Sums {
		switch {
		case !finite.Is(sum):
			return fmt.Errorf("%q: bin %d holds %g", h.Name, i+1, sum)
		case h.Variances != nil && (!finite.Is(h.Variances[i]) || h.Variances[i] < 0):
			return fmt.Errorf("%q: bin %d has a variance of %g", h.Name, i+1, h.Variances[i])
		case h.Edges != nil && (!finite.Is(h.Edges[i+1]-h.Edges[i]) || h.Edges[i+1] <= h.Edges[i]):
			return fmt.Errorf("%q: bin %d runs from %g to %g; edges must be finite and rise", h.Name, i+1, h.Edges[i], h.Edges[i+1])
		}
	}
	return h.validateSystematics()
}

// Uniform returns the edges of equal bins from low to high.
func Uniform(bins int, low, high float64) []float64 {
	edges := make([]float64, bins+1)
	for i := range bins {
		edges[i] = low + (high-low)*float64(i)/float64(bins)
	}
	edges[bins] = high
	return edges
}

// FindBin returns the bin that holds x, among some edges. Each has its lower edge, and the outer ones also have all that lies beyond them.
func FindBin(edges []float64, x float64) int {
	low, high := 0, len(edges)-2
	for low < high {
		if middle := (low + high) / 2; x < edges[middle+1] {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// Edges returns the edges of bins that are given by their two ends.
// Bins that leave gaps or have no end have none; bins that overlap or are out of order are an error.
func Edges(lows, highs []float64) ([]float64, error) {
	if len(lows) == 0 {
		return nil, nil
	}
	edges := append(slices.Clone(lows), highs[len(highs)-1])
	contiguous := true
	for i, high := range highs {
		touches := isEdge(edges, i+1, high) || high == edges[i+1]
		if high <= lows[i] || high > edges[i+1] && !touches {
			return nil, fmt.Errorf("bin %d, from %g to %g, is out of order or overlaps the next; sort the bins by their edges", i+1, lows[i], high)
		}
		contiguous = contiguous && touches && finite.Is(high-lows[i])
	}
	if !contiguous {
		return nil, nil
	}
	return edges, nil
}
