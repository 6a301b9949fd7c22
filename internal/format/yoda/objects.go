package yoda

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/series"
)

func (b *block) read() (*series.Series, error) {
	c, err := b.contents()
	if err != nil {
		return nil, err
	}
	s := new(series.Series)
	switch {
	case strings.Contains(b.kind, "ESTIMATE") || b.kind == "COUNTER" || strings.Contains(b.kind, "HISTO") && c.edges != nil:
		err = c.binned(s, b.kind)
	case b.kind == "HISTO1D":
		err = c.listed1D(s)
	case b.kind == "HISTO2D":
		err = c.listed2D(s)
	case b.kind == "SCATTER1D" || b.kind == "SCATTER2D":
		err = c.scatter(s, b.kind == "SCATTER2D")
	default:
		err = fmt.Errorf("a %q holds no yields", b.kind)
	}
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", b.line, err)
	}
	return s, nil
}

func (c *contents) requireColumns(n int) error {
	if len(c.rows) == 0 {
		return errors.New("it has no bins")
	}
	if len(c.rows[0]) < n {
		return fmt.Errorf("its rows have %d numbers, and need %d", len(c.rows[0]), n)
	}
	return nil
}

func column(rows [][]float64, i int) []float64 {
	values := make([]float64, len(rows))
	for k, row := range rows {
		values[k] = row[i]
	}
	return values
}

// An axis of version 3 has a cell before its bins, and if it is continuous, one after.
type axis struct {
	bins, cells int
	// A continuous axis has edges, and a discrete one labels.
	edges  []float64
	labels []string
}

// axes reads the lists of edges. A kind such as BINNEDHISTO<D,S> gives each axis's type; D is continuous.
func (c *contents) axes(kind string) ([]axis, error) {
	_, types, mixed := strings.Cut(strings.ReplaceAll(kind, ",", ""), "<")
	var axes []axis
	for i, list := range c.edges {
		var labels []string
		if err := yaml.Unmarshal([]byte(list), &labels); err != nil || len(labels) == 0 {
			return nil, fmt.Errorf("the edges of axis %d are not a list", i+1)
		}
		if mixed && (i >= len(types) || types[i] != 'D') {
			axes = append(axes, axis{bins: len(labels), cells: len(labels) + 1, labels: labels})
			continue
		}
		edges, err := series.Floats(labels)
		if err != nil {
			return nil, err
		}
		axes = append(axes, axis{len(edges) - 1, len(edges) + 1, edges, nil})
	}
	return axes, nil
}

// binned reads an object of version 3, which has a row for every cell with the first axis running fastest.
// A histogram's rows begin with the sums of weights and of their squares, and an estimate's with its value.
func (c *contents) binned(s *series.Series, kind string) error {
	isEstimate := strings.Contains(kind, "ESTIMATE")
	columns, content := 2, func(row []float64) hist.Bin { return hist.Bin{Sum: row[0], Variance: row[1]} }
	if isEstimate {
		columns, content = 1, c.estimate
	}
	axes, err := c.axes(kind)
	if err = errors.Join(err, c.requireColumns(columns)); err != nil {
		return err
	}
	cells := 1.0
	for _, a := range axes {
		cells *= float64(a.cells)
	}
	if cells != float64(len(c.rows)) {
		return fmt.Errorf("it has %d rows, but its edges call for %g", len(c.rows), cells)
	}
	masked, err := c.emptyMasked()
	if err != nil {
		return err
	}
	setAxes(s, axes)
	var inner [][]float64
	for i, row := range c.rows {
		if !isInner(axes, i) {
			flow := &s.Overflow // With several axes or a discrete one, it takes all that fell outside.
			if i == 0 && s.Edges != nil {
				flow = &s.Underflow
			}
			if !math.IsNaN(row[0]) { // An estimate that was never set is NaN.
				outside := content(row)
				flow.Sum, flow.Variance = flow.Sum+outside.Sum, flow.Variance+outside.Variance
			}
			continue
		}
		if masked[i] {
			s.Masked = append(s.Masked, len(inner))
		}
		if s.Edges == nil && s.Axes == nil && axes != nil {
			s.Labels = append(s.Labels, labelOf(axes, i))
		}
		inner = append(inner, row)
	}
	s.Sums = column(inner, 0)
	if !isEstimate {
		s.Variances = column(inner, 1)
		return nil
	}
	if slices.ContainsFunc(axes, axis.isContinuous) {
		mayBeDensity(s)
	}
	sources, err := c.estimateErrors(inner)
	s.SetErrors(sources)
	return err
}

// estimate reads a value outside the bins, with its whole error.
func (c *contents) estimate(row []float64) hist.Bin {
	var s series.Series
	s.Sums = row[:1]
	sources, _ := c.estimateErrors([][]float64{row}) // The bins report what is wrong with them.
	s.SetErrors(sources)
	return hist.Bin{Sum: row[0], Variance: floats.Sum(s.TotalVariances())}
}

// mayBeDensity leaves the meaning open unless it makes no difference. Rivet divides by the width when
// it makes an estimate or a scatter from a histogram, while HEPData copies a table as it is.
func mayBeDensity(s *series.Series) {
	if !s.AllWidths(1) {
		s.Meaning = series.Unstated
	}
}

// emptyMasked clears the rows that MaskedBins lists, and returns which they are.
func (c *contents) emptyMasked() (map[int]bool, error) {
	var cells []int
	if err := c.decode("MaskedBins", &cells); err != nil {
		return nil, err
	}
	masked := map[int]bool{}
	for _, cell := range cells {
		if cell < 0 || cell >= len(c.rows) {
			return nil, fmt.Errorf("it masks the bin %d, but has %d rows, counted from 0", cell, len(c.rows))
		}
		clear(c.rows[cell])
		masked[cell] = true
	}
	return masked, nil
}

func (a axis) isContinuous() bool { return a.edges != nil }

// setAxes gives the series its edges, if every axis has some.
func setAxes(s *series.Series, axes []axis) {
	for _, a := range axes {
		if !a.isContinuous() {
			s.Axes = nil
			return
		}
		s.Axes = append(s.Axes, a.edges)
	}
	if len(axes) == 1 {
		s.Edges, s.Axes = axes[0].edges, nil
	}
}

// labelOf names an inner cell by its place on each axis.
func labelOf(axes []axis, cell int) string {
	var parts []string
	for _, a := range axes {
		if i := cell % a.cells; a.isContinuous() {
			parts = append(parts, fmt.Sprintf("%g to %g", a.edges[i-1], a.edges[i]))
		} else {
			parts = append(parts, a.labels[i-1])
		}
		cell /= a.cells
	}
	return strings.Join(parts, ", ")
}

func isInner(axes []axis, cell int) bool {
	for _, a := range axes {
		if i := cell % a.cells; i < 1 || i > a.bins {
			return false
		}
		cell /= a.cells
	}
	return true
}

// listed1D reads the rows "xlow xhigh sumw sumw2 ..." of versions 1 and 2.
func (c *contents) listed1D(s *series.Series) (err error) {
	if err := c.requireColumns(4); err != nil {
		return err
	}
	s.Sums, s.Variances = column(c.rows, 2), column(c.rows, 3)
	for label, bin := range map[string]*hist.Bin{"Underflow": &s.Underflow, "Overflow": &s.Overflow} {
		if row := c.flows[label]; len(row) >= 2 {
			*bin = hist.Bin{Sum: row[0], Variance: row[1]}
		}
	}
	s.Edges, err = hist.Edges(column(c.rows, 0), column(c.rows, 1))
	return err
}

// listed2D reads the rows "xlow xhigh ylow yhigh sumw sumw2 ...", in any order.
func (c *contents) listed2D(s *series.Series) error {
	if err := c.requireColumns(6); err != nil {
		return err
	}
	for _, low := range []int{0, 2} {
		edges := append(column(c.rows, low), slices.Max(column(c.rows, low+1)))
		slices.Sort(edges)
		s.Axes = append(s.Axes, slices.Compact(edges))
	}
	nx, ny := len(s.Axes[0])-1, len(s.Axes[1])-1
	if nx*ny != len(c.rows) {
		return errors.New("its bins do not fill a rectangular grid")
	}
	s.Sums, s.Variances = make([]float64, nx*ny), make([]float64, nx*ny)
	seen := make([]bool, nx*ny)
	for _, row := range c.rows {
		x, _ := slices.BinarySearch(s.Axes[0], row[0])
		y, _ := slices.BinarySearch(s.Axes[1], row[2])
		if x >= nx || y >= ny || seen[y*nx+x] {
			return errors.New("its bins do not fill a rectangular grid")
		}
		s.Sums[y*nx+x], s.Variances[y*nx+x], seen[y*nx+x] = row[4], row[5], true
	}
	if total := c.flows["Total"]; len(total) >= 2 { // These versions keep no other record of what fell outside.
		inside := s.Total()
		s.Overflow = hist.Bin{Sum: total[0] - inside.Sum, Variance: max(total[1]-inside.Variance, 0)}
	}
	return nil
}

// scatter reads the rows "value err- err+", after "x xerr- xerr+" if the points have positions.
func (c *contents) scatter(s *series.Series, positioned bool) error {
	value := 0
	if positioned {
		value = 3
	}
	if err := c.requireColumns(value + 3); err != nil {
		return err
	}
	var lows, highs []float64
	for _, row := range c.rows {
		s.Sums = append(s.Sums, row[value])
		lows, highs = append(lows, row[0]-row[1]), append(highs, row[0]+row[2])
	}
	if positioned {
		s.Edges, _ = hist.Edges(lows, highs) // Points need not be bins.
		mayBeDensity(s)
	}
	sources, err := c.scatterErrors(value + 1)
	s.SetErrors(sources)
	return err
}
