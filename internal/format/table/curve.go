package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// Curve returns one column against another. The choice is "Y" or "X,Y", and may be empty if there are only two besides errors.
// A column "piece" parts the line where it changes. If a column "contour" names several lines, the choice is one of those.
func (t *Table) Curve(choice string) (*series.Curve, error) {
	piece, contour := t.Find("piece"), t.Find("contour")
	if contour >= 0 && !t.HasDigits(contour) {
		chosen, err := t.contourRows(contour, choice)
		if err != nil {
			return nil, err
		}
		t, choice = t.Select(chosen), ""
	}
	columns, err := t.curveColumns(choice, piece)
	if err != nil {
		return nil, err
	}
	c := new(series.Curve)
	for k, column := range columns {
		c.Names[k], c.Units[k] = SplitUnit(t.Names()[column])
	}
	for row := range t.Rows() {
		x, xErr := t.Number(row, columns[0])
		y, yErr := t.Number(row, columns[1])
		if err := cmp.Or(xErr, yErr); err != nil {
			return nil, err
		}
		c.Add(x, y, piece >= 0 && row > 0 && t.Text(row, piece) != t.Text(row-1, piece))
	}
	return c, nil
}

func (t *Table) contourRows(column int, choice string) (rows []int, err error) {
	var names []string
	for row := range t.Rows() {
		if name := t.Text(row, column); choice == "" || name == choice {
			rows = append(rows, row)
		}
		names = append(names, t.Text(row, column))
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if rows == nil || choice == "" && len(names) > 1 {
		return nil, fmt.Errorf("%s: choose a contour by adding a colon and its name; it has %s", t.source, suggest.List(names))
	}
	return rows, nil
}

func (t *Table) curveColumns(choice string, piece int) (columns [2]int, err error) {
	if x, y, isPair := strings.Cut(choice, ","); isPair && t.Find(choice) < 0 {
		if columns[0], err = t.Column(x); err == nil {
			columns[1], err = t.Column(y)
		}
		return columns, err
	}
	var numeric []int
	var names []string
	for column, name := range t.Names() {
		if column != piece && t.HasDigits(column) && !IsError(name) && !IsRemark(name) && column != t.Find("name", "point") {
			numeric, names = append(numeric, column), append(names, name)
		}
	}
	switch {
	case len(numeric) < 2:
		return columns, fmt.Errorf("%s: a curve needs two columns of numbers, and it has %d", t.source, len(numeric))
	case choice != "":
		y, err := t.Column(choice)
		return [2]int{slices.DeleteFunc(numeric, func(column int) bool { return column == y })[0], y}, err
	case len(numeric) > 2:
		return columns, fmt.Errorf("%s: choose the curve by adding :Y or :X,Y to the file's name; its columns are %s", t.source, suggest.List(names))
	}
	return [2]int(numeric), nil
}
