// Package table reads and writes CSV and its relatives.
//
// The separator (comma, semicolon, tab, bar or spaces), the decimal mark and the header are found
// from a file's first lines. Titles above the header, comments and blank rows are passed over.
// A Reader streams a file of any size; a Table holds a small one whole.
package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// A Reader reads a table row by row.
type Reader struct {
	Header
	records
	// blanks counts the blank lines between rows.
	blanks int
}

// NewReader starts reading UTF-8 text. Errors call it by name.
func NewReader(name string, source io.Reader) (*Reader, error) {
	var seen bytes.Buffer
	lines, err := firstLines(newRecords(name, io.TeeReader(source, &seen), single))
	if err != nil {
		return nil, err
	}
	separator := Separator(lines)
	header, skip, err := readHeader(name, lines, separator)
	if err != nil {
		return nil, err
	}
	r := &Reader{Header: header, records: newRecords(name, io.MultiReader(&seen, source), separator)}
	for range skip {
		r.nextLine()
	}
	return r, nil
}

// next moves to the next row. It returns false at the end and after an error.
func (r *Reader) next() bool {
	for blanks := 0; r.err == nil && r.nextLine(); {
		if isComment(r.lines.Bytes()) {
			continue
		}
		r.cut()
		switch n := len(r.cells); {
		case n == 0:
			blanks++
		case n > len(r.names) || n < len(r.names) && r.separator == whitespace:
			r.fail(fmt.Errorf("the row has %d cells, but the table has %d columns; check its separators and quotes", n, len(r.names)))
		case n > 1 && n == len(r.written) && string(r.cells[n-1]) == r.written[n-1] && string(r.cells[0]) == r.written[0]:
			// The header again, as in files that were joined.
		default:
			r.blanks += blanks
			return r.err == nil
		}
	}
	return false
}

// Bytes returns a cell of the current row, trimmed and unquoted. It is valid until the next.
func (r *Reader) Bytes(column int) []byte {
	if column >= len(r.cells) {
		return nil
	}
	return r.cells[column]
}

// Skipped counts the rows that Scan left out.
type Skipped struct {
	// Empty counts rows with an empty cell, and Text those with a cell that is not a finite number.
	Empty, Text int
	// FirstText is the first such cell, on FirstLine.
	FirstText string
	FirstLine int
}

// Scan calls visit for each remaining row that has numbers in all the given columns.
// The slice is reused from row to row.
func (r *Reader) Scan(columns []int, visit func(values []float64)) (Skipped, error) {
	var skipped Skipped
	values := make([]float64, len(columns))
rows:
	for r.next() {
		for i, column := range columns {
			var err error
			values[i], err = r.marks.parse(r.Bytes(column))
			switch {
			case err == nil:
				continue
			case errors.Is(err, errEmpty):
				skipped.Empty++
			case errors.Is(err, errText):
				skipped.Text++
				if skipped.Text == 1 {
					skipped.FirstText, skipped.FirstLine = string(r.Bytes(column)), r.line
				}
			default:
				r.fail(fmt.Errorf("%q %w", r.Bytes(column), err))
			}
			continue rows
		}
		visit(values)
	}
	if len(r.names) == 1 { // There, an empty cell is a blank line.
		skipped.Empty += r.blanks
	}
	return skipped, r.err
}
