package table

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// A layout is how a file lays out its table, as judged from its first lines.
type layout struct {
	separator byte
	marks     marks
	// names has one entry per column. Without a header they are "1", "2" and so on.
	names     []string
	hasHeader bool
	// skip is the number of lines before the first row of data.
	skip int
	// title is the line right above the header of a single column.
	title string
}

// A sampled row is one of the file's first records, on the lines from first up to end.
type sampled struct {
	cells      []string
	first, end int
}

func sniff(lines [][]byte) layout {
	l := layout{separator: findSeparator(lines)}
	rows := sample(lines, l.separator)
	if len(rows) == 0 {
		return l
	}
	header, data := findHeader(rows)
	if l.skip = rows[len(rows)-1].end; data < len(rows) {
		l.skip = rows[data].first
	}
	width := 0
	for _, row := range rows[data:] {
		width = max(width, len(row.cells))
		for _, cell := range row.cells {
			l.marks.learn(cell)
		}
	}
	if header >= 0 {
		if l.names = rows[header].cells; header > 0 && len(l.names) == 1 && rows[header-1].end == rows[header].first && rows[header-1].cells[0] != "sep=" {
			l.title = rows[header-1].cells[0]
		}
	} else {
		l.names = commentedHeader(lines[:l.skip], l.separator, width)
	}
	if l.hasHeader = l.names != nil; !l.hasHeader {
		l.names = make([]string, width)
	}
	for i, name := range l.names {
		if name == "" {
			l.names[i] = strconv.Itoa(i + 1)
		}
	}
	return l
}

// sample splits the lines that are neither blank nor comments.
func sample(lines [][]byte, separator byte) []sampled {
	var rows []sampled
	for i := 0; i < len(lines); i++ {
		if isComment(lines[i]) {
			continue
		}
		first := i
		cells, whole := split(nil, lines[i], separator)
		for ; !whole && i+1 < len(lines) && i-first < maxCellLines; i++ {
			cells, whole = split(nil, bytes.Join(lines[first:i+2], []byte{' '}), separator)
		}
		if len(cells) > 0 {
			rows = append(rows, sampled{texts(cells), first, i + 1})
		}
	}
	return rows
}

// findSeparator prefers the separators that can stand beside decimal commas.
func findSeparator(lines [][]byte) byte {
	anyNumber := func(cells []string) bool { return slices.ContainsFunc(cells, isNumber) }
	// The spaces in "12 ± 3" separate nothing.
	spaced := func(cells []string) bool {
		return anyNumber(cells) && !slices.ContainsFunc(cells, func(cell string) bool { return cell == "±" || cell == "+-" || cell == "+/-" })
	}
	anything := func([]string) bool { return true }
	for _, try := range []struct {
		separators string
		fits       func(cells []string) bool
	}{{"\t;|", anyNumber}, {" ", allNumbers}, {",", anyNumber}, {" ", spaced}, {"\t;,", anything}, {" ", anyNumber}} {
		for _, separator := range []byte(try.separators) {
			if !slices.ContainsFunc(lines, func(line []byte) bool { return bytes.ContainsRune(line, rune(separator)) }) {
				continue
			}
			rows := sample(lines, separator)
			if separates(rows, try.fits) && (separator != ',' || !oneColumnOfDecimalCommas(lines)) {
				return separator
			}
		}
	}
	return single
}

// separates reports whether most rows, or most of the later ones, have several cells that fit.
func separates(rows []sampled, fits func([]string) bool) bool {
	fitting := func(rows []sampled) (n int) {
		for _, row := range rows {
			if len(row.cells) > 1 && fits(row.cells) {
				n++
			}
		}
		return n
	}
	if len(rows) == 0 {
		return false
	}
	// Below titles and a header, a short table may have a single row.
	last := len(rows) - 1
	oneRow := last > 0 && fitting(rows[last:]) == 1 && len(rows[last-1].cells) == len(rows[last].cells)
	return oneRow || 2*fitting(rows) > len(rows) || len(rows) > 2 && 2*fitting(rows[len(rows)/2:]) > len(rows)-len(rows)/2
}

func allNumbers(cells []string) bool {
	return !slices.ContainsFunc(cells, isWord) && slices.ContainsFunc(cells, isNumber)
}

// oneColumnOfDecimalCommas reports whether a header without a comma stands over lines such as 1,5.
func oneColumnOfDecimalCommas(lines [][]byte) bool {
	rows := sample(lines, single)
	first := slices.IndexFunc(rows, func(row sampled) bool { return isNumber(row.cells[0]) })
	return first > 0 && !strings.Contains(rows[first-1].cells[0], ",") &&
		!slices.ContainsFunc(rows[first:], func(row sampled) bool {
			return strings.Contains(row.cells[0], ",") && !isNumber(row.cells[0])
		})
}

// findHeader returns the index of the header, or -1, and that of the first row of data.
// Titles above the header and a row of units below it are passed over.
func findHeader(rows []sampled) (header, data int) {
	width, numeric := shape(rows)
	header = slices.IndexFunc(rows, func(row sampled) bool { return len(row.cells) >= width && 2*filled(row.cells) >= width })
	if header = max(header, 0); !slices.Contains(numeric, true) {
		return header, header + 1
	}
	// heads reports whether a row has words above numbers.
	heads := func(cells []string) bool {
		for i, cell := range cells {
			if i < len(numeric) && numeric[i] && isWord(cell) {
				return true
			}
		}
		return false
	}
	onlyWords := func(i int) bool {
		if i >= len(rows) {
			return false
		}
		cells := rows[i].cells
		return heads(cells) && !isRule(cells) && !slices.ContainsFunc(cells, isNumber) && (areUnits(cells) || !slices.ContainsFunc(cells, isNumeral))
	}
	first := rows[header].cells
	if !heads(first) && slices.ContainsFunc(first, isNumeral) && !isLabel(first[0]) && (allNumbers(first) || !onlyWords(header+1)) {
		for data = header; data > 0 && allNumbers(rows[data-1].cells); {
			data--
		}
		return -1, data
	}
	for data = header + 1; onlyWords(data) || data < len(rows) && width > 1 && isRule(rows[data].cells); data++ {
		if cells := rows[data].cells; onlyWords(data) && filled(cells) >= filled(rows[header].cells) && !areUnits(cells) {
			header = data
		}
	}
	return header, data
}

// isRule reports whether a row is a line of dashes, as under a header in Markdown.
func isRule(cells []string) bool { return strings.Trim(strings.Join(cells, ""), "-:") == "" }

// shape returns the commonest number of cells, and which columns hold mostly numbers.
func shape(rows []sampled) (width int, numeric []bool) {
	widths := map[int]int{}
	var balance []int
	for i, row := range rows {
		if slices.ContainsFunc(row.cells, isNumber) {
			widths[len(row.cells)] += len(rows) // These outvote any number of titles.
		}
		if widths[len(row.cells)]++; widths[len(row.cells)] >= widths[width] {
			width = len(row.cells)
		}
		balance = append(balance, make([]int, max(0, len(row.cells)-len(balance)))...)
		for column, cell := range row.cells {
			if isNumber(cell) {
				balance[column] += 2
			} else if isWord(cell) && i > 0 && balance[column] != 0 {
				balance[column]--
			}
		}
	}
	for _, b := range balance {
		numeric = append(numeric, b > 0)
	}
	return width, numeric
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// isLabel reports whether a cell heads a column of names, so that the numbers beside it are headings too.
func isLabel(cell string) bool {
	return slices.Contains([]string{"name", "bin", "region", "point", "channel", "sample"}, strings.ToLower(cell))
}

func areUnits(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return isWord(cell) && !strings.ContainsAny(cell[:1], "[(") })
}

// commentedHeader returns the names in a last comment such as "# x y", as NumPy writes them, or nil.
func commentedHeader(above [][]byte, separator byte, width int) []string {
	if len(above) == 0 || !isComment(above[len(above)-1]) {
		return nil
	}
	for _, s := range []byte{separator, whitespace} {
		if cells, _ := split(nil, bytes.TrimLeft(above[len(above)-1], "#"), s); len(cells) == width {
			return texts(cells)
		}
	}
	return nil
}
