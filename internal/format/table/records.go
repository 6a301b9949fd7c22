package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxLine is the longest line in bytes, and maxCellLines the most line breaks within a row.
	maxLine      = 16 << 20
	maxCellLines = 20
	maxColumns   = 250_000
)

// Separators that are not one literal byte.
const (
	// whitespace separates cells by runs of spaces and tabs.
	whitespace = ' '
	// single leaves each line as one cell.
	single = '\n'
)

// records cuts text into rows of cells, and allocates nothing for a row.
type records struct {
	file      string
	separator byte
	lines     *bufio.Scanner
	// line is the number of the last line read.
	line  int
	cells [][]byte
	// joined holds a row that spans several lines.
	joined []byte
	err    error
}

func newRecords(file string, source io.Reader, separator byte) records {
	lines := bufio.NewScanner(source)
	lines.Buffer(make([]byte, 32<<10), maxLine)
	lines.Split(scanLines)
	return records{file: file, separator: separator, lines: lines}
}

// scanLines splits at LF, CRLF or a lone CR.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, c := range data {
		switch {
		case c > '\r' || c != '\r' && c != '\n':
		case c == '\r' && i+1 == len(data) && !atEOF:
			return 0, nil, nil
		case c == '\r' && i+1 < len(data) && data[i+1] == '\n':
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

func (r *records) nextLine() bool {
	r.line++
	if r.lines.Scan() {
		return true
	}
	if err := r.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		r.fail(fmt.Errorf("the line exceeds the limit of %d MiB", maxLine>>20))
	} else if err != nil {
		r.fail(err)
	}
	return false
}

func (r *records) fail(err error) {
	if r.err == nil {
		r.err = fmt.Errorf("%s, line %d: %w", r.file, r.line, err)
	}
}

// cut sets the cells to those of the current line, and of the next ones if it leaves a quote open.
// Empty cells at the end are dropped.
func (r *records) cut() {
	record := r.lines.Bytes()
	for first := r.line; ; record = r.joined {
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
		r.joined = append(r.joined, r.lines.Bytes()...)
	}
}

// split appends the trimmed cells of a record to cells. It reports false if the record ends inside quotes.
func split(cells [][]byte, record []byte, separator byte) ([][]byte, bool) {
	if separator == whitespace && bytes.IndexByte(record, '\t') >= 0 {
		record = bytes.ReplaceAll(record, []byte("\t"), []byte(" "))
	}
	for more := true; more && len(cells) <= maxColumns; {
		for len(record) > 0 && (record[0] == ' ' || record[0] == '\t' && separator != '\t') {
			record = record[1:]
		}
		start := 0
		for start < len(record) && record[start] == '"' { // A doubled quote closes one run and opens the next.
			length := bytes.IndexByte(record[start+1:], '"')
			if length < 0 {
				return cells, false
			}
			start += length + 2
		}
		end := len(record)
		if i := bytes.IndexByte(record[start:], separator); i >= 0 {
			end = start + i
		}
		cell := record[:end]
		if start > 0 {
			cell = unquote(cell[1:start-1], cell[start:])
		}
		cells = append(cells, bytes.TrimSpace(cell))
		more = end < len(record)
		record = record[min(end+1, len(record)):]
	}
	return cells, true
}

// unquote joins what stood within quotes to what followed them.
func unquote(quoted, rest []byte) []byte {
	if len(rest) == 0 && bytes.IndexByte(quoted, '"') < 0 {
		return quoted
	}
	return append(bytes.ReplaceAll(quoted, []byte(`""`), []byte(`"`)), rest...)
}

func trimEmpty(cells [][]byte) [][]byte {
	for len(cells) > 0 && len(cells[len(cells)-1]) == 0 {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// Split returns the trimmed cells of a line without the empty ones at its end, and false if it leaves a quote open.
func Split(line string, separator byte) ([]string, bool) {
	cells, whole := split(nil, []byte(line), separator)
	return texts(trimEmpty(cells)), whole
}

func texts(cells [][]byte) []string {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = norm.NFC.String(string(cell)) // macOS may save an accent apart from its letter.
	}
	return row
}

// isComment reports whether a line is a Markdown fence, or starts with # and no spreadsheet's error value.
func isComment(line []byte) bool {
	return len(line) > 0 && (line[0] == '#' && !errorValue().Match(line) || line[0] == '`' && bytes.HasPrefix(line, []byte("```")))
}
