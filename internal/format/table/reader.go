// Package table reads and writes CSV and its relatives.
//
// The separator (comma, semicolon, tab, bar or spaces), the decimal mark and the header are found
// from a file's first lines. Titles above the header, comments and blank rows are passed over.
// A Reader streams a file of any size; a Table holds a small one whole.
package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
)

// The longest line in bytes, the most line breaks within a row, and the most columns.
const maxLine, maxCellLines, maxColumns = 16 << 20, 20, 250_000

// The layout is judged from the first sampleRows rows. Past sampleBytes, leastRows are enough.
// They are sought in the first maxPreamble lines, blank ones and comments included.
const sampleRows, sampleBytes, leastRows, maxPreamble = 200, 64 << 10, 10, 100_000

// A Reader reads a table row by row, and allocates nothing for a row.
type Reader struct {
	Header
	separator byte
	scanner   *bufio.Scanner
	// head keeps the lines that are read until the header is known, to be read again.
	head []string
	// text is the last line read, and line its number.
	text []byte
	line int
	// cells is the current row, and joined its text if that spans several lines.
	cells  [][]byte
	joined []byte
	// blanks counts the blank lines between rows.
	blanks int
	err    error
}

// NewReader starts reading UTF-8 text. Errors call it by name.
func NewReader(name string, source io.Reader) (*Reader, error) {
	r := &Reader{Header: Header{source: name}, scanner: bufio.NewScanner(source)}
	r.scanner.Buffer(make([]byte, 32<<10), maxLine)
	r.scanner.Split(scanLines)
	for size, rows := 0, 0; rows < sampleRows && r.line < maxPreamble && (size < sampleBytes || rows < leastRows && size < maxLine) && r.nextLine(); {
		if bytes.IndexByte(r.text, 0) >= 0 {
			return nil, fmt.Errorf("%s is not a text table; save it as CSV", name)
		}
		if len(r.text) > 0 && !isComment(r.text) {
			rows++
		}
		size += len(r.text) + 1
	}
	r.separator = Separator(r.head)
	return r, r.readHeader()
}

func (r *Reader) nextLine() bool {
	r.line++
	if r.line <= len(r.head) {
		r.text = []byte(r.head[r.line-1])
		return true
	}
	if !r.scanner.Scan() {
		if err := r.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			r.fail(fmt.Errorf("the line exceeds the limit of %d MiB", maxLine>>20))
		} else if err != nil {
			r.fail(err)
		}
		return false
	}
	r.text = r.scanner.Bytes()
	if r.names == nil {
		r.head = append(r.head, string(r.text))
	}
	return true
}

func (r *Reader) fail(err error) {
	r.err = cmp.Or(r.err, fmt.Errorf("%s, line %d: %w", r.source, r.line, err))
}

// cut sets the cells to those of the current line, and of the next ones if it leaves a quote open.
// Empty cells at the end are dropped.
func (r *Reader) cut() {
	for first, record := r.line, r.text; ; record = r.joined {
		cells, whole := split(r.cells[:0], record, r.separator)
		if whole {
			r.cells = trimEmpty(cells)
			return
		}
		r.joined = append(append(r.joined[:0], record...), ' ')
		if r.line-first == maxCellLines || !r.nextLine() {
			r.line = first
			r.fail(errors.New("a quote is never closed"))
			return
		}
		r.joined = append(r.joined, r.text...)
	}
}

// next moves to the next row. It returns false at the end and after an error.
func (r *Reader) next() bool {
	for blanks := 0; r.err == nil && r.nextLine(); {
		if isComment(r.text) {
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
func (r *Reader) Bytes(column int) []byte { return cellOf(r.cells, column) }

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
