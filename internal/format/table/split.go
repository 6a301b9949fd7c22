package table

import (
	"bytes"
	"slices"
	"strings"
)

// Separators that are not one literal byte.
const (
	// whitespace separates cells by runs of spaces and tabs.
	whitespace = ' '
	// single leaves each line as one cell.
	single = '\n'
)

// split appends the trimmed cells of a record to cells.
// It reports false if the record ends inside quotes, and so goes on in the next line.
func split(cells [][]byte, record []byte, separator byte) ([][]byte, bool) {
	for {
		for len(record) > 0 && isBlank(record[0]) && (record[0] != separator || separator == whitespace) {
			record = record[1:]
		}
		var quoted []byte
		if len(record) > 0 && record[0] == '"' {
			end := closingQuote(record)
			if end < 0 {
				return cells, false
			}
			quoted, record = record[1:end], record[end+1:]
		}
		end := -1
		if separator == whitespace {
			end = bytes.IndexAny(record, " \t")
		} else if separator != single {
			end = bytes.IndexByte(record, separator)
		}
		cell := record
		if end >= 0 {
			cell, record = record[:end], record[end+1:]
		}
		if separator == single { // A spreadsheet may end each line with separators.
			cell = bytes.TrimRight(cell, ",; \t")
		}
		if quoted != nil {
			cell = bytes.TrimSpace(append(bytes.ReplaceAll(quoted, []byte(`""`), []byte(`"`)), cell...))
		}
		for len(cell) > 0 && isBlank(cell[len(cell)-1]) {
			cell = cell[:len(cell)-1]
		}
		cells = append(cells, cell)
		if end < 0 || len(cells) > maxColumns {
			return trimEmpty(cells), true
		}
	}
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

func trimEmpty(cells [][]byte) [][]byte {
	for len(cells) > 0 && len(cells[len(cells)-1]) == 0 {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// closingQuote returns the index of the quote that closes the one at the start, or -1.
func closingQuote(record []byte) int {
	for i := 1; i < len(record); i++ {
		if record[i] == '"' {
			if i+1 == len(record) || record[i+1] != '"' {
				return i
			}
			i++
		}
	}
	return -1
}

func texts(cells [][]byte) []string {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = string(cell)
	}
	return row
}

// isComment reports whether a line starts with #, other than a spreadsheet's error value such as #N/A.
func isComment(line []byte) bool {
	return len(line) > 0 && line[0] == '#' && !isErrorValue(string(line))
}

func isErrorValue(text string) bool {
	return slices.ContainsFunc([]string{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}, func(value string) bool {
		return strings.HasPrefix(text, value)
	})
}
