package load

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/model"
)

// pointColumns holds the columns of a table with a row per signal point. One that is absent is -1.
type pointColumns struct {
	*table.Table
	name, crossSection, up, down int
	// picobarns is the unit of the cross section.
	picobarns float64
}

func readPointTable(path string) (*pointColumns, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	c := &pointColumns{Table: t, name: t.Find("name", "point"), crossSection: t.Find("cross_section", "xsec", "sigma")}
	c.up = t.Find("theory_up", "theory_uncertainty", "uncertainty")
	c.down = t.Find("theory_down", "theory_uncertainty", "uncertainty")
	if (c.up < 0) != (c.down < 0) {
		return nil, fmt.Errorf("%s: give both theory_up and theory_down, or one theory_uncertainty", path)
	}
	if c.crossSection >= 0 {
		_, unit := table.SplitUnit(t.Names()[c.crossSection])
		if c.picobarns = quantity.Picobarns(unit); c.picobarns == 0 {
			return nil, fmt.Errorf("%s: column %q needs a unit, as in \"cross_section [pb]\"", path, t.Names()[c.crossSection])
		}
	}
	return c, nil
}

func (c *pointColumns) isKnown(column int) bool {
	return slices.Contains([]int{c.name, c.crossSection, c.up, c.down}, column)
}

// setCrossSection gives a point the cross section and uncertainties of a row, if the table has them.
func (c *pointColumns) setCrossSection(point *model.Point, row int) (err error) {
	if c.crossSection >= 0 {
		if point.CrossSection, err = c.Number(row, c.crossSection); err != nil {
			return err
		}
		if point.CrossSection *= c.picobarns; point.CrossSection <= 0 {
			return c.Errorf(row, "the cross section must be above zero")
		}
	}
	if c.up < 0 {
		return nil
	}
	if point.TheoryUp, err = c.relative(row, c.up, point.CrossSection); err != nil {
		return err
	}
	if point.TheoryDown, err = c.relative(row, c.down, point.CrossSection); err == nil && point.TheoryDown >= 1 {
		err = c.Errorf(row, "the downward uncertainty must be below 100%%")
	}
	return err
}

// relative reads an uncertainty in percent, or in the unit of cross section that its heading gives.
func (c *pointColumns) relative(row, column int, crossSection float64) (float64, error) {
	if cell := c.Text(row, column); strings.HasSuffix(cell, "%") {
		fraction, err := quantity.Percent(strings.Replace(strings.TrimLeft(cell, "+-"), ",", ".", 1))
		if err != nil {
			return 0, c.Errorf(row, "%w", err)
		}
		return fraction, nil
	}
	x, err := c.Number(row, column)
	x = max(x, -x)
	switch _, unit := table.SplitUnit(c.Names()[column]); {
	case unit == "%":
		return x / 100, err
	case quantity.Picobarns(unit) > 0 && crossSection > 0:
		return x * quantity.Picobarns(unit) / crossSection, err
	}
	return 0, c.Errorf(row, "column %q needs a unit, as in \"theory_up [%%]\"", c.Names()[column])
}

// pointName names a point by its coordinates: "1500" or "800_100".
func pointName(values []float64) string {
	parts := make([]string, len(values))
	for i, x := range values {
		parts[i] = strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strings.Join(parts, "_")
}

// cells returns some numbers of a row, with 0 for the column -1.
func (c *pointColumns) cells(row int, columns []int) (values []float64, err error) {
	for _, column := range columns {
		var x float64
		if column >= 0 {
			if x, err = c.Number(row, column); err != nil {
				return nil, err
			}
		}
		values = append(values, x)
	}
	return values, nil
}
