package table

import (
	"fmt"

	"github.com/wilks-hep/wilks/internal/format/series"
)

// Matrix returns the table as a square matrix. Its rows and columns may have labels.
// A longer table of three columns is read as a row, a column and a value per line.
func (t *Table) Matrix() ([][]float64, error) {
	rows, columns := len(t.rows), len(t.names)
	if columns == 3 && rows > 3 {
		return t.longMatrix()
	}
	firstRow := 0
	if t.written == nil && rows == columns && t.Text(0, 0) == "" { // Numbers label the columns.
		firstRow = 1
	}
	n := rows - firstRow
	if columns != n && columns != n+1 || columns == n+1 && t.written == nil && firstRow == 0 && t.IsNumeric(0) {
		return nil, fmt.Errorf("%s has %d rows and %d columns, and so is not a square matrix", t.source, rows, columns)
	}
	matrix := make([][]float64, n)
	for i := range matrix {
		matrix[i] = make([]float64, n)
		for j := range n {
			var err error
			if matrix[i][j], err = t.Number(firstRow+i, columns-n+j); err != nil {
				return nil, err
			}
		}
	}
	return matrix, nil
}

func (t *Table) longMatrix() ([][]float64, error) {
	values, err := t.Numbers(2)
	if err != nil {
		return nil, err
	}
	rows, columns := make([]string, len(values)), make([]string, len(values))
	for i := range values {
		rows[i], columns[i] = t.Text(i, 0), t.Text(i, 1)
	}
	matrix, err := series.Matrix(rows, columns, values)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.source, err)
	}
	return matrix, nil
}
