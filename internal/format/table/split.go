package table

import (
	"bytes"

	"golang.org/x/text/unicode/norm"
)

// Two separators are not one literal byte: whitespace is any run of spaces and tabs, and single leaves each line as one cell.
const whitespace, single = ' ', '\n'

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

// split appends the trimmed cells of a record to cells. It reports false if the record ends inside quotes.
func split(cells [][]byte, record []byte, separator byte) ([][]byte, bool) {
	if separator == whitespace && bytes.IndexByte(record, '\t') >= 0 {
		record = bytes.ReplaceAll(record, []byte("\t"), []byte(" "))
	}
	for len(cells) <= maxColumns {
		for len(record) > 0 && (record[0] == ' ' || record[0] == '\t' && separator != '\t') {
			record = record[1:]
		}
		quoted := 0
		for quoted < len(record) && record[quoted] == '"' { // A doubled quote closes one run and opens the next.
			length := bytes.IndexByte(record[quoted+1:], '"')
			if length < 0 {
				return cells, false
			}
			quoted += length + 2
		}
		end := len(record)
		if i := bytes.IndexByte(record[quoted:], separator); i >= 0 {
			end = quoted + i
		}
		cell := record[:end]
		if quoted > 0 {
			cell = unquote(cell[1:quoted-1], cell[quoted:])
		}
		cells = append(cells, bytes.TrimSpace(cell))
		if end == len(record) {
			break
		}
		record = record[end+1:]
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

// cellOf returns the empty text past the end of a row.
func cellOf[T ~string | ~[]byte](row []T, column int) (cell T) {
	if column < len(row) {
		return row[column]
	}
	return cell
}

// isComment reports whether a line is a Markdown fence, or starts with # and no spreadsheet's error value.
func isComment(line []byte) bool {
	return len(line) > 0 && (line[0] == '#' && !errorValue().Match(line) || line[0] == '`' && bytes.HasPrefix(line, []byte("```")))
}
