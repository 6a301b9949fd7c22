// Package table reads and writes CSV and its relatives.
//
// The separator (comma, semicolon, tab, bar or spaces), the decimal mark and the header are found
// from a file's first lines. Titles above the header, comments and blank rows are passed over.
// A Reader streams a file of any size; a Table holds a small one whole.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/wilks-hep/wilks/internal/files"
)

const (
	sampleBytes = 64 << 10
	sampleLines = 200
	// maxPreamble is the most lines, blank ones and comments included, in which the layout is sought.
	maxPreamble = 100_000
	// maxLine is the longest line in bytes, and maxCellLines the most line breaks within a row.
	maxLine      = 16 << 20
	maxCellLines = 20
	maxColumns   = 250_000
)

// A Reader reads a table row by row, allocating nothing for a plain row.
type Reader struct {
	Header
	closer io.Closer
	lines  *bufio.Scanner
	// ahead holds the lines that were read to find the layout.
	ahead [][]byte
	line  int
	cells [][]byte
	// blanks counts the blank lines between rows.
	blanks int
	err    error
}

// Open starts reading the file at path, which may be "-" or gzipped.
func Open(path string) (*Reader, error) {
	source, err := files.OpenText(path)
	if err != nil {
		return nil, err
	}
	r, err := NewReader(files.Name(path), source)
	if err != nil {
		_ = source.Close()
		return nil, err
	}
	r.closer = source
	return r, nil
}

// NewReader starts reading UTF-8 text. Errors call it by name.
func NewReader(name string, source io.Reader) (*Reader, error) {
	r := &Reader{Header: Header{file: name}, lines: bufio.NewScanner(source)}
	r.lines.Buffer(make([]byte, 32<<10), maxLine)
	r.lines.Split(scanLines)
	var ahead [][]byte
	for size, rows := 0, 0; rows < sampleLines && len(ahead) < maxPreamble && (size < sampleBytes || rows < 10 && size < maxLine); {
		line, ok := r.nextLine()
		if !ok {
			break
		}
		if bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("%s is not a text table; save it as CSV", name)
		}
		if size += len(line) + 1; len(line) > 0 && !isComment(line) {
			rows++
		}
		ahead = append(ahead, bytes.Clone(line))
	}
	if r.err != nil {
		return nil, r.err
	}
	if r.layout = sniff(ahead); len(r.names) == 0 {
		return nil, fmt.Errorf("%s holds no table", name)
	}
	if len(r.names) > maxColumns {
		return nil, fmt.Errorf("%s has more than the limit of %d columns", name, maxColumns)
	}
	r.index()
	r.ahead, r.line = ahead[r.skip:], r.skip
	return r, nil
}

// scanLines splits at LF, CRLF or a lone CR.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, c := range data {
		switch {
		case c > '\r':
		case c == '\n':
			return i + 1, data[:i], nil
		case c != '\r':
		case i+1 == len(data) && !atEOF:
			return 0, nil, nil
		case i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i], nil
		default:
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// Title returns the line above the header of a single column, where it could be the header itself.
func (r *Reader) Title() string { return r.title }

// Close releases the file.
func (r *Reader) Close() {
	if r.closer != nil {
		_ = r.closer.Close() // It was only read.
	}
}

func (r *Reader) nextLine() (line []byte, ok bool) {
	r.line++
	if len(r.ahead) > 0 {
		line, r.ahead = r.ahead[0], r.ahead[1:]
		return line, true
	}
	if r.lines.Scan() {
		return r.lines.Bytes(), true
	}
	if err := r.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		r.fail(fmt.Errorf("the line exceeds the limit of %d MiB", maxLine>>20))
	} else if err != nil {
		r.fail(err)
	}
	return nil, false
}

func (r *Reader) fail(err error) {
	if r.err == nil {
		r.err = fmt.Errorf("%s, line %d: %w", r.file, r.line, err)
	}
}

// next moves to the next row. It returns false at the end and after an error.
func (r *Reader) next() bool {
	for blanks := 0; r.err == nil; {
		line, ok := r.nextLine()
		if !ok {
			break
		}
		if isComment(line) {
			continue
		}
		if r.cells, ok = split(r.cells[:0], line, r.separator); !ok {
			r.finishQuoted(line)
		}
		switch n := len(r.cells); {
		case n == 0:
			blanks++
		case n > len(r.names) || n < len(r.names) && r.separator == whitespace:
			r.fail(fmt.Errorf("the row has %d cells, but the table has %d columns; check its separators and quotes", n, len(r.names)))
		case r.hasHeader && n > 1 && string(r.cells[n-1]) == r.names[n-1] && string(r.cells[0]) == r.names[0]:
			// The header again, as in files that were joined.
		default:
			r.blanks += blanks
			return r.err == nil
		}
	}
	return false
}

// finishQuoted reads on until the quotes that a line leaves open are closed.
func (r *Reader) finishQuoted(line []byte) {
	record, first := bytes.Clone(line), r.line
	for range maxCellLines {
		more, ok := r.nextLine()
		if !ok {
			break
		}
		record = append(append(record, ' '), more...)
		if r.cells, ok = split(r.cells[:0], record, r.separator); ok {
			return
		}
	}
	r.line = first
	r.fail(errors.New("a quote is never closed"))
}

// Bytes returns a cell of the current row, trimmed and unquoted. It is valid until the next.
func (r *Reader) Bytes(column int) []byte {
	if column >= len(r.cells) {
		return nil
	}
	return r.cells[column]
}

// Number returns a cell of the current row. The value means nothing unless the kind is Number.
// An ambiguous number ends reading with an error.
func (r *Reader) Number(column int) (float64, Kind) {
	x, kind := r.marks.parse(r.Bytes(column))
	if kind == ambiguous {
		r.fail(ambiguity(string(r.Bytes(column))))
		return 0, Text
	}
	return x, kind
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
			var kind Kind
			if values[i], kind = r.Number(column); kind == Number {
				continue
			}
			if kind == Empty {
				skipped.Empty++
			} else if skipped.Text++; skipped.Text == 1 {
				skipped.FirstText, skipped.FirstLine = string(r.Bytes(column)), r.line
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
