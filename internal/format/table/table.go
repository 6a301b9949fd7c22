package table

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/wilks-hep/wilks/internal/files"
)

// A Table is a whole file in memory, in which every number that is asked for must be there.
type Table struct {
	Header
	rows  [][]string
	lines []int
	// low and high are the columns of the bin edges, or -1.
	low, high int
}

// The largest Table. It allows for the largest covariance, with a row per pair of bins.
const maxRows, maxCells = 4_000_000, 20_000_000

// Read reads the file at path, which may be "-" or gzipped.
func Read(path string) (*Table, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(files.Name(path), text)
}

// Parse reads UTF-8 text. Errors call it by name. A last row labelled "total" or "sum" is left out.
func Parse(name string, text []byte) (*Table, error) {
	r, err := NewReader(name, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	t := &Table{Header: r.Header}
	for cells := 0; r.next(); {
		if cells += len(r.cells); cells > maxCells || len(t.rows) == maxRows {
			return nil, fmt.Errorf("%s has more than the limit of %d rows or %d cells for a table of yields", name, maxRows, maxCells)
		}
		t.rows, t.lines = append(t.rows, texts(r.cells)), append(t.lines, r.line)
	}
	if r.err != nil {
		return nil, r.err
	}
	if last := len(t.rows) - 1; last > 0 && IsTotal([]byte(t.rows[last][0])) {
		t.rows = t.rows[:last]
	}
	if len(t.rows) == 0 {
		return nil, fmt.Errorf("%s has no rows below its header", name)
	}
	t.low, t.high = t.edgeColumns()
	return t, nil
}

// IsTotal reports whether a row's label begins with the word "total" or "sum".
func IsTotal(label []byte) bool {
	word, _, _ := bytes.Cut(label, []byte(" "))
	word = bytes.TrimRight(word, "sS:")
	return bytes.EqualFold(word, []byte("total")) || bytes.EqualFold(word, []byte("sum"))
}

// Rows returns the number of rows.
func (t *Table) Rows() int { return len(t.rows) }

// Text returns a cell, trimmed and unquoted.
func (t *Table) Text(row, column int) string {
	if column >= len(t.rows[row]) {
		return ""
	}
	return t.rows[row][column]
}

// Errorf returns an error that names the file and a row's line.
func (t *Table) Errorf(row int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", t.source, t.lines[row], fmt.Errorf(format, args...))
}

// Number returns a cell that must hold a number.
func (t *Table) Number(row, column int) (float64, error) {
	cell := t.Text(row, column)
	x, err := t.marks.parse([]byte(cell))
	switch {
	case errors.Is(err, errEmpty):
		return 0, t.Errorf(row, "column %q %w", t.names[column], err)
	case err != nil:
		return 0, t.Errorf(row, "column %q holds %q, which %w", t.names[column], cell, err)
	}
	return x, nil
}

// Numbers returns a column that must hold a number in every row.
func (t *Table) Numbers(column int) (values []float64, err error) {
	values = make([]float64, len(t.rows))
	for row := range values {
		if values[row], err = t.Number(row, column); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// IsNumeric reports whether a column holds any number.
func (t *Table) IsNumeric(column int) bool {
	for row := range t.rows {
		if isNumber(t.Text(row, column)) {
			return true
		}
	}
	return false
}
