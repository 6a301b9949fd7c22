package hepdata

import (
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
)

// withCommas undoes a spreadsheet's semicolons or tabs, and the decimal commas that go with them.
// The last row tells which were used: it has a number after one.
func withCommas(text string) string {
	body := strings.TrimRight(text, ";\t\r\n\" ")
	last := body[strings.LastIndexByte(body, '\n')+1:]
	for _, separator := range []rune{';', '\t'} {
		cells := splitAt(last, separator)
		if len(cells) < 2 || !slices.ContainsFunc(cells[1:], isNumber) {
			continue
		}
		var plain strings.Builder
		writer := csv.NewWriter(&plain)
		for line := range strings.Lines(text) {
			cells := splitAt(line, separator)
			for i, cell := range cells {
				if isNumber(cell) {
					cells[i] = strings.Replace(cell, ",", ".", 1)
				}
			}
			_ = writer.Write(cells) // a Builder takes every write
		}
		writer.Flush()
		return plain.String()
	}
	return text
}

// splitAt returns a line's cells, or none if it is blank or broken.
func splitAt(line string, separator rune) []string {
	r := csv.NewReader(strings.NewReader(line))
	r.Comma, r.LazyQuotes = separator, true
	cells, _ := r.Read()
	return cells
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(strings.Replace(strings.TrimRight(strings.TrimSpace(cell), "%"), ",", ".", 1), 64)
	return err == nil
}
