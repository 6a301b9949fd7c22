package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/series"
)

// Matrix returns the table as a covariance matrix, and the labels of its bins if it has any. One triangle is enough.
// A longer table is read as a row, a column and a value per line.
func (t *Table) Matrix() ([][]float64, []string, error) {
	var columns, covariances []int
	correlations := -1
	for column, name := range t.names {
		switch heading := Fold(name); {
		case IsRemark(name):
		case strings.HasPrefix(heading, "corr") || heading == "rho" || strings.HasPrefix(heading, "rel") && strings.Contains(heading, "cov") || strings.Contains(t.Unit(column), "%"):
			correlations = column
		default:
			columns = append(columns, column)
			if strings.HasPrefix(heading, "cov") || heading == "value" {
				covariances = append(covariances, column)
			}
		}
	}
	isNamed := len(covariances) == 1 && t.isNumeric(covariances[0])
	switch {
	case len(columns) == 3 && isNamed && t.Rows() > 2:
		return t.longMatrix(slices.DeleteFunc(columns, func(column int) bool { return column == covariances[0] }), covariances[0])
	case correlations >= 0:
		return nil, nil, fmt.Errorf("%s: column %q holds correlations or relative errors; give the covariance in events squared", t.source, t.names[correlations])
	case len(columns) == 3 && t.Rows() > 3:
		return t.longMatrix(columns[:2], columns[2])
	}
	return t.squareMatrix(columns)
}

func (t *Table) squareMatrix(columns []int) ([][]float64, []string, error) {
	names, firstRow := t.names, 0
	if t.written == nil && t.Rows() == len(columns) && t.Text(0, 0) == "" { // Numbers label the columns.
		names, firstRow = nil, 1
		for _, cells := range t.columns {
			names = append(names, cells[0])
		}
	}
	n := t.Rows() - firstRow
	var labels []string
	if len(columns) == n+1 {
		at := slices.IndexFunc(columns, func(column int) bool { return !t.isNumeric(column) })
		if at >= 0 || t.written != nil || firstRow > 0 {
			at = max(at, 0)
			labels = t.columns[columns[at]][firstRow:]
			columns = inOrder(slices.Delete(columns, at, at+1), names, labels)
		}
	}
	if len(columns) != n {
		return nil, nil, fmt.Errorf("%s has %d rows and %d columns, and so is not a square matrix", t.source, t.Rows(), len(columns))
	}
	if labels == nil && t.written != nil {
		for _, column := range columns {
			labels = append(labels, names[column])
		}
	}
	matrix := make([][]float64, n)
	for i := range matrix {
		matrix[i] = make([]float64, n)
		for j := range n {
			row, column := firstRow+i, columns[j]
			if t.Text(row, column) == "" {
				row, column = firstRow+j, columns[i]
			}
			var err error
			if matrix[i][j], err = t.Number(row, column); err != nil {
				return nil, nil, err
			}
		}
	}
	return matrix, labels, nil
}

// inOrder returns columns in the order of the rows' labels, if each of those names one, and otherwise as they are.
func inOrder(columns []int, names, labels []string) []int {
	byName := map[string]int{}
	for _, column := range columns {
		byName[Fold(names[column])] = column
	}
	var ordered []int
	for _, label := range labels {
		column, found := byName[Fold(label)]
		if !found {
			return columns
		}
		delete(byName, Fold(label))
		ordered = append(ordered, column)
	}
	return ordered
}

func (t *Table) longMatrix(bins []int, value int) ([][]float64, []string, error) {
	values, err := t.Numbers(value)
	if err != nil {
		return nil, nil, err
	}
	matrix, labels, err := series.Matrix(t.columns[bins[0]], t.columns[bins[1]], values)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", t.source, err)
	}
	return matrix, labels, nil
}
