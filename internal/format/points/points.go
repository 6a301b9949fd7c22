// Package points reads the tables that have a row for each signal point: those of cross sections, and those of yields.
package points

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/lazy"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// Max is the most signal points in a grid.
const Max = 100_000

// pointColumns holds the columns of a table with a row per signal point. One that is absent is -1.
type pointColumns struct {
	*table.Table
	path               string
	name, crossSection int
	// unit is that of the cross section, and picobarns its size.
	unit      string
	picobarns float64
}

func readPointTable(path string) (*pointColumns, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	c := &pointColumns{Table: t, path: path, name: t.Find("name", "point"), crossSection: t.Find("cross_section", "xsec", "xs", "sigma", "σ")}
	if c.crossSection >= 0 {
		c.unit = strings.ToLower(t.Unit(c.crossSection))
		if c.picobarns = quantity.Picobarns(c.unit); c.picobarns == 0 {
			return nil, fmt.Errorf("%s: column %q needs a unit, as in \"cross_section [pb]\"", path, t.Names()[c.crossSection])
		}
	}
	return c, nil
}

// columnsBut returns the columns other than the name, the cross section, remarks and those given.
func (c *pointColumns) columnsBut(taken []int) (columns []int) {
	isTaken := map[int]bool{c.name: true, c.crossSection: true}
	for _, column := range taken {
		isTaken[column] = true
	}
	for column, name := range c.Names() {
		if !isTaken[column] && !table.IsRemark(name) {
			columns = append(columns, column)
		}
	}
	return columns
}

// crossSections returns a point for each row, with its cross section and the errors that some columns give it.
// Those add in quadrature. It also returns the columns that are no errors.
func (c *pointColumns) crossSections(among []int) (points []model.Point, others []int, err error) {
	values := slices.Repeat([]float64{1}, c.Rows())
	if c.crossSection >= 0 {
		if values, err = c.Numbers(c.crossSection); err != nil {
			return nil, nil, err
		}
	}
	errors := c.Errors([]int{c.crossSection}, among)
	errors.NeedUnits = true
	sources, err := errors.Sources(c.crossSection, values)
	if err != nil {
		return nil, nil, err
	}
	for i, s := range sources { // A systematic keeps its two sides, and one without a cause may be the total.
		sources[i].Label = "syst " + strings.ReplaceAll(s.Label, "theory", "")
	}
	var band series.Series
	band.Sums = values
	band.SetErrors(sources)
	for row, value := range values {
		p := model.Point{CrossSection: value * c.picobarns}
		if band.Variances != nil {
			p.TheoryUp = math.Sqrt(band.Variances[row]) / value
			p.TheoryDown = p.TheoryUp
		}
		for _, s := range band.Systematics {
			p.TheoryUp, p.TheoryDown = math.Hypot(p.TheoryUp, s.Up[row]/value), math.Hypot(p.TheoryDown, s.Down[row]/value)
		}
		switch {
		case value <= 0:
			return nil, nil, c.Errorf(row, "the cross section must be above zero")
		case p.TheoryDown >= 1:
			return nil, nil, c.Errorf(row, "the downward uncertainty must be below 100%%")
		}
		points = append(points, p)
	}
	return points, slices.DeleteFunc(slices.Clone(among), errors.Holds), nil
}

// These match the folded headings of factors that a cross section or a yield may or may not include.
var (
	kFactor   = lazy.Regexp(`^k(fac|n*lo|$)`)
	reduction = lazy.Regexp(`^br($|[^a-z])|branching|^filt|^eff|efficiency|^acc`)
)

// ReadCrossSections looks up each point by its coordinates, or else by its name. The table may lack
// some labels, as a cross section often depends on one mass alone. Nothing is interpolated.
// A point that has a cross section already needs no row.
func ReadCrossSections(path string, grid *model.Grid) error {
	t, err := readPointTable(path)
	if err != nil {
		return err
	}
	if t.crossSection < 0 {
		return fmt.Errorf("%s needs a column such as \"cross_section [pb]\"; it has %s", path, suggest.List(t.Names()))
	}
	grid.CrossSectionUnit = t.unit
	var shared, coordinates []int
	grid.Units = make([]string, len(grid.Labels))
	for i, label := range grid.Labels {
		if column := t.Find(label); column >= 0 && t.HasDigits(column) {
			shared, coordinates = append(shared, i), append(coordinates, column)
			grid.Units[i] = t.Unit(column)
		}
	}
	if shared == nil && t.name < 0 {
		return fmt.Errorf("%s: it needs one of the columns %s", path, suggest.List(append(slices.Clip(grid.Labels), "name")))
	}
	index, err := t.index(coordinates)
	if err != nil {
		return err
	}
	var found []*model.Point
	var rows []int
	for i := range grid.Points {
		point := &grid.Points[i]
		var values []float64
		for _, k := range shared {
			values = append(values, point.Values[k])
		}
		if row, hasRow := index[cmp.Or(pointName(values), point.Name)]; hasRow {
			found, rows = append(found, point), append(rows, row)
		} else if point.CrossSection == 0 {
			return fmt.Errorf("%s has no row for the point %q; add one", path, point.Name)
		}
	}
	if rows == nil {
		return nil
	}
	t.Table = t.Select(rows) // A gap in another row does no harm.
	return t.setCrossSections(found, t.columnsBut(coordinates))
}

// setCrossSections gives each point the cross section in its row, and the errors if there are any.
func (c *pointColumns) setCrossSections(points []*model.Point, columns []int) error {
	read, others, err := c.crossSections(columns)
	if err != nil {
		return err
	}
	for _, column := range others {
		switch heading := c.Names()[column]; {
		case !c.HasDigits(column):
		case quantity.Picobarns(c.Unit(column)) > 0:
			return fmt.Errorf("%s: the cross section may be %q or %q; keep one", c.path, c.Names()[c.crossSection], heading)
		case kFactor().MatchString(table.Fold(heading)) || reduction().MatchString(table.Fold(heading)):
			return fmt.Errorf("%s: the cross sections may or may not include the factor %q; give them with it, and delete that column", c.path, heading)
		}
	}
	for i, point := range points {
		point.CrossSection = read[i].CrossSection
		if len(others) < len(columns) {
			point.TheoryUp, point.TheoryDown = read[i].TheoryUp, read[i].TheoryDown
		}
	}
	return nil
}

// index finds each row by its coordinates, as pointName joins them, or without any by its name.
func (c *pointColumns) index(coordinates []int) (map[string]int, error) {
	rows := map[string]int{}
	for row := range c.Rows() {
		values, err := c.cells(row, coordinates)
		if err != nil {
			return nil, err
		}
		key := pointName(values)
		if coordinates == nil {
			key = c.Text(row, c.name)
		}
		if _, repeated := rows[key]; repeated {
			return nil, fmt.Errorf("%s: it has two rows for %q", c.path, key)
		}
		rows[key] = row
	}
	return rows, nil
}

// pointName names a point by its coordinates: "1500" or "800_100".
func pointName(values []float64) string {
	parts := make([]string, len(values))
	for i, x := range values {
		parts[i] = strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strings.Join(parts, "_")
}

// cells returns some numbers of a row.
func (c *pointColumns) cells(row int, columns []int) (values []float64, err error) {
	for _, column := range columns {
		x, err := c.Number(row, column)
		if err != nil {
			return nil, err
		}
		values = append(values, x)
	}
	return values, nil
}
