package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/wilks-hep/wilks/internal/lazy"
)

// Separator finds what parts the cells of some lines. Each votes, and a later one counts for more, as titles come first.
func Separator(lines []string) byte {
	var votes [256]int
	winner, weight := byte(single), 0
	heading, pastHeading := "", false // The heading is the line above the first that can be cut in several ways.
	for _, line := range lines {
		if strings.Trim(line, " \t,;") == "" || isComment([]byte(line)) {
			continue
		}
		choices := readingsOf(line)
		pastHeading = pastHeading || len(choices) > 1
		if !pastHeading {
			heading = line
		}
		i := slices.IndexFunc(choices, func(choice byte) bool { return heading == "" || strings.IndexByte(heading+"\n", choice) >= 0 })
		choice := choices[max(i, 0)]
		weight++
		votes[choice] += weight
		if votes[choice] >= votes[winner] {
			winner = choice
		}
		if weight == sampleRows {
			break
		}
	}
	return winner
}

// readingsOf returns the separators that a line could have, the likeliest first. That is the one that sets off a number
// or, failing that, any words. Those that can stand beside decimal commas come first. Commas and spaces may be parts of numbers.
func readingsOf(line string) []byte {
	spaced, _ := Split(line, whitespace)
	choices := []byte{single}
	for _, separator := range []byte("\t;|, ") {
		cells, _ := split(nil, []byte(line), separator)
		if len(cells) < 2 || separator == whitespace && (len(spaced) < 2 || slices.ContainsFunc(spaced, isPlusMinus)) { // 12 ± 3
			continue
		}
		if slices.ContainsFunc(cells, func(cell []byte) bool { return isNumber(string(cell)) }) {
			choices[0] = separator
			break
		}
		if choices[0] == single && separator != whitespace {
			choices[0] = separator
		}
	}
	hasOwnComma := func(cell string) bool { return strings.Contains(cell, ",") && !isNumber(cell) }
	if choices[0] == ',' && len(spaced) > 1 && !slices.ContainsFunc(spaced, hasOwnComma) { // SR 1,5
		choices = append(choices, whitespace)
		if first := slices.IndexFunc(spaced, isNumber); HasNumber(spaced[first+1:]) { // 1,5 2,5
			slices.Reverse(choices)
		}
	}
	if isNumber(strings.TrimSpace(line)) { // 1,5 or 1 200
		choices = append(choices, single)
	}
	return choices
}

func isPlusMinus(cell string) bool { return cell == "±" || cell == "+-" || cell == "+/-" }

// HasNumber reports whether any of some cells is a number.
func HasNumber(cells []string) bool { return slices.ContainsFunc(cells, isNumber) }

// AreWords reports whether some cells could be headings: they have words, and nothing like a number.
func AreWords(cells []string) bool {
	return slices.ContainsFunc(cells, isWord) && !slices.ContainsFunc(cells, isNumeral)
}

func allNumbers(cells []string) bool { return HasNumber(cells) && !slices.ContainsFunc(cells, isWord) }

// readHeader judges the file's first lines, and goes back to the first row of data.
func (r *Reader) readHeader() error {
	var rows [][]string
	var above []int // the number of lines above each row
	end := len(r.head)
	for r.line = 0; r.line < end && r.nextLine(); {
		if first := r.line; !isComment(r.text) {
			r.cut()
			if len(r.cells) > 0 {
				rows, above = append(rows, texts(r.cells)), append(above, first-1)
			}
		}
		if r.err != nil {
			return r.err
		}
	}
	if rows == nil {
		return cmp.Or(r.err, fmt.Errorf("%s holds no table", r.source))
	}
	header, data := findHeader(rows)
	r.line = append(above, r.line)[data]
	r.marks = learnMarks(rows[data:])
	columns := 0
	for _, row := range rows[data:] {
		columns = max(columns, len(row))
	}
	var units [][]string
	if header >= 0 {
		r.written, units = rows[header], rows[header+1:data]
	} else if r.line > 0 {
		r.written = commentedHeader(r.head[r.line-1], r.separator, columns)
	}
	if header > 0 && len(r.written) == 1 && above[header-1]+1 == above[header] && rows[header-1][0] != "sep=" {
		r.Title = rows[header-1][0]
	}
	return r.setNames(cmp.Or(len(r.written), columns), units)
}

// FindHeader returns the index of the header among some rows, and that of the first row of data. Units may lie between.
// The header is the first row, unless that is a title above a fuller one.
func FindHeader(rows [][]string) (header, data int) {
	header, data = findHeader(rows[:min(len(rows), sampleRows)])
	if header < 0 || header > 0 && filled(rows[header]) <= filled(rows[0]) {
		return 0, 1
	}
	return header, data
}

// findHeader returns the index of the header, or -1, and that of the first row of data.
// Titles are narrower than the data, or have a fuller row of words below them.
func findHeader(rows [][]string) (header, data int) {
	columns, numeric := shape(rows)
	header = max(0, slices.IndexFunc(rows, func(row []string) bool { return len(row) >= columns && 2*filled(row) >= columns }))
	if len(numeric) == 0 {
		return header, header + 1
	}
	heads := func(row []string) bool {
		return slices.ContainsFunc(numeric, func(column int) bool { return column < len(row) && isWord(row[column]) })
	}
	onlyWords := func(i int) bool { return i < len(rows) && heads(rows[i]) && AreWords(rows[i]) }
	first := rows[header]
	if !heads(first) && slices.ContainsFunc(first, isNumeral) && !isLabel(first[0]) && (allNumbers(first) || !onlyWords(header+1)) {
		for data = header; data > 0 && allNumbers(rows[data-1]); {
			data--
		}
		return -1, data
	}
	for data = header + 1; data < len(rows); data++ {
		switch row := rows[data]; {
		case columns > 1 && isRule(row) || areUnits(row, columns):
		case onlyWords(data) && filled(row) >= filled(rows[header]):
			header = data
		default:
			return header, data
		}
	}
	return header, data
}

// shape returns the commonest number of cells, and the columns that hold mostly numbers below their first.
func shape(rows [][]string) (columns int, numeric []int) {
	lengths := map[int]int{}
	balance := make([]int, len(slices.MaxFunc(rows, func(a, b []string) int { return len(a) - len(b) })))
	for _, row := range rows {
		lengths[len(row)]++
		if HasNumber(row) {
			lengths[len(row)] += len(rows) // These outvote any number of titles.
		}
		if lengths[len(row)] >= lengths[columns] {
			columns = len(row)
		}
		for column, cell := range row {
			if isNumber(cell) {
				balance[column] += 2
			} else if isWord(cell) && balance[column] > 0 {
				balance[column]--
			}
		}
	}
	for column, b := range balance {
		if b > 0 {
			numeric = append(numeric, column)
		}
	}
	return columns, numeric
}

func filled(row []string) int {
	return len(slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return cell == "" }))
}

// isRule reports whether a row is a line of dashes, as under a header in Markdown.
func isRule(row []string) bool { return strings.Trim(strings.Join(row, ""), "-:") == "" }

// isLabel reports whether a heading is that of a column of names.
func isLabel(heading string) bool {
	return slices.Contains([]string{"name", "bin", "region", "point", "channel", "sample", "label", "category", "binlabel", "binname"}, Fold(heading))
}

// knownUnit matches the units that are recognised without brackets. The plainUnits could also be names.
var (
	knownUnit = lazy.Regexp(`(?i)^(%|percent|[kmgt]?ev(/c.*)?|[muµμnpfa]b|[muµμnpf]s|[cmuµμn]m|m?rad|deg|(events|entries|1|[npf]b) ?/.+)$`)
	plainUnit = lazy.Regexp(`(?i)^(events|entries|counts|units?|a\.?u\.?|[ms])$`)
)

func areUnits(row []string, columns int) bool {
	units := 0
	for _, cell := range row {
		switch {
		case cell == "" || cell == "-" || cell == "–":
		case strings.ContainsAny(width.Fold.String(cell)[:1], "[(") && !isNumeral(cell[1:]),
			knownUnit().MatchString(cell), columns > 1 && plainUnit().MatchString(cell):
			units++
		default:
			return false
		}
	}
	return units > 0
}

// commentedHeader returns the names in a comment such as "# x y", as NumPy writes them, or nil.
func commentedHeader(line string, separator byte, columns int) []string {
	for _, s := range []byte{separator, whitespace} {
		if names, _ := Split(strings.TrimLeft(line, "#"), s); strings.HasPrefix(line, "#") && len(names) == columns {
			return names
		}
	}
	return nil
}
