package root

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/model"
)

// dimensions returns 1 for the classes TH1C to TH1D, 2 and 3 likewise, and 0 for any other.
func dimensions(class string) int {
	if len(class) != 4 || class[:2] != "TH" || !strings.ContainsAny(class[3:], "CSILFD") {
		return 0
	}
	return strings.IndexByte("123", class[2]) + 1
}

// maxCells bounds a histogram with its underflow and overflow. It allows for the largest covariance.
const maxCells = 5_000_000

// A Stored is a histogram with what ROOT keeps beside its bins.
type Stored struct {
	hist.Histogram
	// Zoom is the range that was saved with the x axis, or nil. The Histogram has all bins even so.
	Zoom *Zoom
	// Doubt says why the contents may not be numbers of events. It is usually empty.
	Doubt string

	cells *th1
}

// Trimmed returns the histogram without the empty spare bins that Fill("ee") leaves after an axis's last label.
func (s *Stored) Trimmed() *hist.Histogram {
	bins := s.cells.usedBins()
	if slices.Equal(bins, s.cells.allBins()) {
		return &s.Histogram
	}
	h := s.cells.unrolled(bins)
	h.Name = s.Name
	return &h
}

// AxisLabels returns the labels of the x axis, for 0, or of a later one. They are nil if it has none.
func (s *Stored) AxisLabels(axis int) []string { return s.cells.axes[axis].labels }

// Bits of a TH1's TObject.
const (
	isAverage          = 1 << 18 // kIsAverage
	isNotWeighted      = 1 << 19 // kIsNotW
	hasPowerOfTwoRange = 1 << 20 // kAutoBinPTwo
)

// A th1 is a TH1F or its like. Its cells include the underflow and overflow of each axis, and x runs fastest.
type th1 struct {
	axes            []axis
	sums, variances []float64
	bits            int64
	// drawnTotal is fNormFactor, to which ROOT scales the histogram in pictures alone. It is 0 if unset.
	drawnTotal float64
}

// histogram reads a TH1F or its like, which begins with the members of TH1 and ends with an array of all cells.
func (r record) histogram(class string, c *cursor) (*Stored, error) {
	h, size := new(th1), len(c.data)
	for range min(dimensions(class), 2) + 1 { // The class itself, TH2 or TH3, and TH1.
		c.version = c.enter()
	}
	_, h.bits = c.object().identity()
	for range 3 { // The attributes of lines, fills and markers.
		c.object()
	}
	if n := c.int32(); n > maxCells && !c.failed {
		return nil, fmt.Errorf("it has %d cells, and the limit is %d; rebin it where it is made", n, maxCells)
	}
	cells := 1
	for d := range 3 {
		members := c.object()
		if d >= dimensions(class) {
			continue
		}
		a, ok := r.axis(members, min(size, maxCells)/cells)
		if !ok {
			return nil, errDamaged
		}
		h.axes, cells = append(h.axes, a), cells*(a.bins+2)
	}
	c.take(2*2 + 7*8) // The bars' geometry, the statistics and the plotting range.
	h.drawnTotal = c.float64()
	c.array('D') // The contour levels.
	h.variances = c.array('D')
	var buffer []float64
	if c.version >= 4 { // Geant4's has none.
		c.text() // How to draw it, and its fitted functions.
		c.object()
		buffer = pending(c, len(h.axes))
	}
	c.take(int64(len(c.data)-4) - int64(cells)*cellSize(class[3]))
	h.sums = c.array(class[3])
	if c.failed || len(h.sums) != cells || len(h.variances) != cells && len(h.variances) != 0 {
		return nil, errDamaged
	}
	if len(buffer) > 0 {
		if err := h.fill(buffer, class[3]); err != nil {
			return nil, err
		}
	}
	stored := &Stored{Histogram: h.unrolled(h.allBins()), Zoom: h.axes[0].zoom, cells: h}
	stored.Doubt = h.doubt(class, stored.Sums)
	return stored, nil
}

// capacity returns the number at which a cell of some kind stops counting.
func capacity(kind byte) float64 {
	switch kind {
	case 'F':
		return 1 << 24
	case 'D':
		return 1 << 53
	}
	return math.Ldexp(1, 8*int(cellSize(kind))-1) - 1
}

func (h *th1) doubt(class string, sums []float64) string {
	switch full := slices.Index(sums, capacity(class[3])); {
	case h.bits&isAverage != 0:
		return "it is marked with kIsAverage, so its contents are averages and not sums"
	case h.drawnTotal != 0:
		return fmt.Sprintf("SetNormFactor has ROOT draw it with a total of %g, but its bins hold %g", h.drawnTotal, floats.Sum(sums))
	case full >= 0:
		return fmt.Sprintf("bin %d holds %.0f, where a %s stops counting, so entries may be lost", full+1, sums[full], class)
	}
	return ""
}

func (h *th1) cell(i int) hist.Bin {
	if len(h.variances) == 0 {
		return hist.Bin{Sum: h.sums[i]}
	}
	return hist.Bin{Sum: h.sums[i], Variance: h.variances[i]}
}

// eachCell visits the cells in order, each with its bin on every axis; 0 is the underflow.
func (h *th1) eachCell(visit func(cell hist.Bin, at []int)) {
	at := make([]int, len(h.axes))
	for i := range h.sums {
		visit(h.cell(i), at)
		for d := range at {
			if at[d]++; at[d] < h.axes[d].bins+2 {
				break
			}
			at[d] = 0
		}
	}
}

func (h *th1) allBins() (bins []int) {
	for _, a := range h.axes {
		bins = append(bins, a.bins)
	}
	return bins
}

// usedBins returns the number of bins on each axis, less the spare ones that follow its labels and hold nothing.
func (h *th1) usedBins() []int {
	bins, spare := make([]int, len(h.axes)), false
	for d, a := range h.axes {
		bins[d] = a.named()
		spare = spare || bins[d] < a.bins
	}
	if !spare {
		return bins
	}
	h.eachCell(func(cell hist.Bin, at []int) {
		for d, bin := range at {
			if cell != (hist.Bin{}) && bin <= h.axes[d].bins {
				bins[d] = max(bins[d], bin)
			}
		}
	})
	return bins
}

// unrolled returns the first bins of each axis in one row. A cell outside them counts for the first axis that it lies outside of.
func (h *th1) unrolled(bins []int) hist.Histogram {
	var flat hist.Histogram
	total := 1
	for d, a := range h.axes {
		flat.Axes, total = append(flat.Axes, a.allEdges()[:bins[d]+1]), total*bins[d]
	}
	if slices.ContainsFunc(h.axes, func(a axis) bool { return a.isAutomatic() }) { // It had no entries to choose a range from.
		flat.Axes = nil
	} else if len(h.axes) == 1 {
		flat.Edges, flat.Axes = flat.Axes[0], nil
	}
	if total <= model.MaxBins { // A larger one can only be a covariance, which takes the labels of its axes.
		flat.Labels = cellLabels(h.axes, bins)
	}
	flat.Sums = make([]float64, 0, total)
	if len(h.variances) > 0 {
		flat.Variances = make([]float64, 0, total)
	}
	h.eachCell(func(cell hist.Bin, at []int) {
		for d, bin := range at {
			if bin >= 1 && bin <= bins[d] {
				continue
			}
			outside := &flat.Overflow
			if bin == 0 {
				outside = &flat.Underflow
			}
			outside.Sum += cell.Sum
			outside.Variance += cell.Variance
			return
		}
		flat.Sums = append(flat.Sums, cell.Sum)
		if flat.Variances != nil {
			flat.Variances = append(flat.Variances, cell.Variance)
		}
	})
	return flat
}
