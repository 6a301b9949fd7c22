package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/wilks-hep/wilks/internal/lazy"
)

// The layout is judged from the first sampleRows rows. Past sampleBytes, leastRows are enough.
// They are sought in the first maxPreamble lines, blank ones and comments included.
const sampleRows, sampleBytes, leastRows, maxPreamble = 200, 64 << 10, 10, 100_000

func firstLines(r records) (lines []string, err error) {
	size, rows := 0, 0
	for rows < sampleRows && len(lines) < maxPreamble && (size < sampleBytes || rows < leastRows && size < maxLine) && r.nextLine() {
		line := r.lines.Text()
		if strings.Contains(line, "\x00") {
			return nil, fmt.Errorf("%s is not a text table; save it as CSV", r.file)
		}
		if line != "" && !isComment(r.lines.Bytes()) {
			rows++
		}
		lines = append(lines, line)
		size += len(line) + 1
	}
	return lines, r.err
}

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

// readingsOf returns the separators that a line could have, the likeliest first. Its commas and spaces may be parts of numbers.
func readingsOf(line string) []byte {
	spaced, _ := Split(line, whitespace)
	choices := []byte{likeliestSeparator(line, spaced)}
	hasOwnComma := func(cell string) bool { return strings.Contains(cell, ",") && !isNumber(cell) }
	if choices[0] == ',' && len(spaced) > 1 && !slices.ContainsFunc(spaced, hasOwnComma) { // SR 1,5
		choices = append(choices, whitespace)
		if first := slices.IndexFunc(spaced, isNumber); slices.ContainsFunc(spaced[first+1:], isNumber) { // 1,5 2,5
			slices.Reverse(choices)
		}
	}
	if isNumber(strings.TrimSpace(line)) { // 1,5 or 1 200
		choices = append(choices, single)
	}
	return choices
}

// likeliestSeparator returns the one that sets off a number in a line or, failing that, any words.
// Those that can stand beside decimal commas come first.
func likeliestSeparator(line string, spaced []string) byte {
	betweenWords := byte(single)
	for _, separator := range []byte("\t;|, ") {
		cells, _ := split(nil, []byte(line), separator)
		switch {
		case len(cells) < 2:
		case separator == whitespace && (len(spaced) < 2 || slices.ContainsFunc(spaced, isPlusMinus)): // 12 ± 3
		case slices.ContainsFunc(texts(cells), isNumber):
			return separator
		case betweenWords == single && separator != whitespace:
			betweenWords = separator
		}
	}
	return betweenWords
}

func isPlusMinus(cell string) bool { return cell == "±" || cell == "+-" || cell == "+/-" }

func allNumbers(cells []string) bool {
	return !slices.ContainsFunc(cells, isWord) && slices.ContainsFunc(cells, isNumber)
}

// readHeader judges a file's first lines. It also returns how many come before the first row of data.
func readHeader(file string, lines []string, separator byte) (h Header, skip int, err error) {
	var rows [][]string
	var above []int // the number of lines above each row
	r := newRecords(file, strings.NewReader(strings.Join(lines, "\n")), separator)
	for r.err == nil && r.nextLine() {
		if first := r.line; !isComment(r.lines.Bytes()) {
			r.cut()
			if len(r.cells) > 0 && r.err == nil {
				rows, above = append(rows, texts(r.cells)), append(above, first-1)
			}
		}
	}
	if rows == nil { // A quote left open in a later row may yet close, after these lines.
		return h, 0, cmp.Or(r.err, fmt.Errorf("%s holds no table", file))
	}
	header, data := findHeader(rows)
	skip = append(above, len(lines))[data]
	h.source = file
	columns := 0
	for _, row := range rows[data:] {
		columns = max(columns, len(row))
		h.marks.learn(row)
	}
	if header >= 0 {
		h.written = rows[header]
	} else if skip > 0 {
		h.written = commentedHeader(lines[skip-1], separator, columns)
	}
	if header > 0 && len(h.written) == 1 && above[header-1]+1 == above[header] && rows[header-1][0] != "sep=" {
		h.Title = rows[header-1][0]
	}
	h.names = make([]string, cmp.Or(len(h.written), columns))
	if len(h.names) > maxColumns {
		return h, 0, fmt.Errorf("%s has more than the limit of %d columns", file, maxColumns)
	}
	copy(h.names, h.written)
	for i, name := range h.names {
		h.names[i] = cmp.Or(width.Fold.String(name), strconv.Itoa(i+1))
	}
	if header >= 0 {
		if err := h.addUnits(rows[header+1 : data]); err != nil {
			return h, 0, fmt.Errorf("%s: %w", file, err)
		}
	}
	h.index()
	return h, skip, nil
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

// addUnits puts what stands in the rows between the header and the data into the names, as in "mass [GeV]".
func (h *Header) addUnits(rows [][]string) error {
	for _, row := range rows {
		for i, cell := range row[:min(len(row), len(h.names))] {
			unit := strings.Trim(width.Fold.String(cell), "[]() ")
			switch own := h.Unit(i); {
			case !isWord(unit) || isRule(row) || strings.EqualFold(unit, own):
			case knownUnit().MatchString(own):
				return fmt.Errorf("column %q has the unit %q below it; keep one of the two", h.names[i], unit)
			default:
				h.names[i] += " [" + unit + "]"
			}
		}
	}
	return nil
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
	onlyWords := func(i int) bool { return i < len(rows) && heads(rows[i]) && !slices.ContainsFunc(rows[i], isNumeral) }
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
	lengths, balance := map[int]int{}, map[int]int{}
	for _, row := range rows {
		lengths[len(row)]++
		if slices.ContainsFunc(row, isNumber) {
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
