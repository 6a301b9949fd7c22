package hepdata

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/quantity"
)

// curve returns the values against the independent variable, or against the centres of its bins. A missing value leaves a gap.
func (v *variable) curve() (*series.Curve, error) {
	if len(v.axes) != 1 {
		return nil, fmt.Errorf("a curve needs one independent variable, and the table has %d", len(v.axes))
	}
	a := v.axes[0]
	xName, _ := table.SplitUnit(a.name)
	yName, yUnit := table.SplitUnit(v.name)
	c := &series.Curve{Names: [2]string{xName, yName}, Units: [2]string{a.unit, cmp.Or(v.unit, yUnit)}}
	afterGap := false
	for row, cell := range v.values {
		if cell = strings.TrimSpace(cell); cell == "-" || cell == "" {
			afterGap = true
			continue
		}
		x, xErr := a.place(row)
		y, yErr := quantity.Number(cell)
		if err := cmp.Or(xErr, yErr); err != nil {
			return nil, fmt.Errorf("value %d: %w", row+1, err)
		}
		c.Add(x, y, afterGap)
		afterGap = false
	}
	return c, nil
}

// place returns a point's value, or the centre of a bin that has none.
func (a axis) place(row int) (float64, error) {
	x, err := quantity.Number(a.labels[row])
	if err != nil || a.labels[row] != a.lows[row] || a.highs[row] == "" {
		return x, err
	}
	high, err := quantity.Number(a.highs[row])
	return (x + high) / 2, err
}
