package yoda

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/series"
)

func (b *block) read() (*series.Series, error) {
	c, err := b.contents()
	if err != nil {
		return nil, err
	}
	s := new(series.Series)
	isEstimate := strings.Contains(b.kind, "ESTIMATE")
	switch {
	case isEstimate:
		err = c.binned(s, b.kind, 1, estimate)
	case b.kind == "COUNTER" || strings.Contains(b.kind, "HISTO") && c.edges != nil:
		err = c.binned(s, b.kind, 2, func(row []float64) hist.Bin { return hist.Bin{Sum: row[0], Variance: row[1]} })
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
	if isEstimate && len(c.rows[0]) == 1 {
		s.Variances = nil
	}
	// Rivet divides by the width when it makes these from a histogram; HEPData copies a table as it is.
	if (b.kind == "SCATTER2D" || isEstimate && s.Volumes() != nil) && !s.AllWidths(1) {
		s.Meaning = series.Unstated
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

func (c *contents) column(i int) []float64 {
	values := make([]float64, len(c.rows))
	for k, row := range c.rows {
		values[k] = row[i]
	}
	return values
}

// estimate reads a value and the pairs of errors that follow it, which add in quadrature.
func estimate(row []float64) hist.Bin {
	bin := hist.Bin{Sum: row[0]}
	for i := 1; i+1 < len(row); i += 2 {
		bin.Variance += series.Variance(row[i], row[i+1])
	}
	return bin
}

// An axis of version 3 has a cell before its bins, and if it is continuous, one after.
type axis struct {
	bins, cells int
	edges       []float64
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
			axes = append(axes, axis{bins: len(labels), cells: len(labels) + 1})
			continue
		}
		edges, err := series.Floats(labels)
		if err != nil {
			return nil, err
		}
		axes = append(axes, axis{len(edges) - 1, len(edges) + 1, edges})
	}
	return axes, nil
}

// binned reads an object of version 3, which has a row for every cell with the first axis running fastest.
func (c *contents) binned(s *series.Series, kind string, columns int, cell func([]float64) hist.Bin) error {
	axes, err := c.axes(kind)
	if err = errors.Join(err, c.requireColumns(columns)); err != nil {
		return err
	}
	cells := 1.0
	for _, a := range axes {
		cells *= float64(a.cells)
		s.Axes = append(s.Axes, a.edges)
	}
	if cells != float64(len(c.rows)) {
		return fmt.Errorf("it has %d rows, but its edges call for %g", len(c.rows), cells)
	}
	for i, row := range c.rows {
		if isInner(axes, i) {
			bin := cell(row)
			s.Sums, s.Variances = append(s.Sums, bin.Sum), append(s.Variances, bin.Variance)
		}
	}
	switch {
	case slices.ContainsFunc(axes, func(a axis) bool { return a.edges == nil }):
		s.Axes = nil
	case len(axes) == 1:
		s.Edges, s.Axes = axes[0].edges, nil
		s.Underflow, s.Overflow = orEmpty(cell(c.rows[0])), orEmpty(cell(c.rows[len(c.rows)-1]))
	}
	return nil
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

// orEmpty replaces the NaN of an estimate that was never set.
func orEmpty(b hist.Bin) hist.Bin {
	if math.IsNaN(b.Sum + b.Variance) {
		return hist.Bin{}
	}
	return b
}

// listed1D reads the rows "xlow xhigh sumw sumw2 ..." of versions 1 and 2.
func (c *contents) listed1D(s *series.Series) (err error) {
	if err := c.requireColumns(4); err != nil {
		return err
	}
	s.Sums, s.Variances = c.column(2), c.column(3)
	for label, bin := range map[string]*hist.Bin{"Underflow": &s.Underflow, "Overflow": &s.Overflow} {
		if row := c.flows[label]; len(row) >= 2 {
			*bin = hist.Bin{Sum: row[0], Variance: row[1]}
		}
	}
	s.Edges, err = hist.Edges(c.column(0), c.column(1))
	return err
}

// listed2D reads the rows "xlow xhigh ylow yhigh sumw sumw2 ...", in any order.
func (c *contents) listed2D(s *series.Series) error {
	if err := c.requireColumns(6); err != nil {
		return err
	}
	for _, low := range []int{0, 2} {
		edges := append(c.column(low), slices.Max(c.column(low+1)))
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
		s.Sums, s.Variances = append(s.Sums, row[value]), append(s.Variances, series.Variance(row[value+1], row[value+2]))
		lows, highs = append(lows, row[0]-row[1]), append(highs, row[0]+row[2])
	}
	if positioned {
		s.Edges, _ = hist.Edges(lows, highs) // Points need not be bins.
	}
	return nil
}
