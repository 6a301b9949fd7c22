package hepdata

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/lazy"
)

// DetectCSV reports whether text has HEPData's mark for metadata near its start.
func DetectCSV(text string) bool {
	start := text[:min(len(text), 1000)]
	return strings.HasPrefix(strings.TrimLeft(text, "\" \r\n"), "#: ") || strings.Contains(start, "#: table_doi:") || strings.Contains(start, "\n#: name:")
}

// maxCells bounds a table in CSV.
const maxCells = 5_000_000

// ParseCSV lists the dependent variables of a table.
func ParseCSV(text string) ([]series.Entry, error) {
	if strings.Count(text, ",")+strings.Count(text, ";")+strings.Count(text, "\t")+strings.Count(text, "\n") > maxCells {
		return nil, fmt.Errorf("the table has more than the limit of %d cells", maxCells)
	}
	lines := withoutMetadata(text)
	separator := table.Separator(lines)
	if separator != ';' && separator != '\t' { // A spreadsheet saves no others.
		separator = ','
	}
	sections, err := splitSections(lines, separator)
	if err != nil {
		return nil, err
	}
	var variables []*variable
	var numbers [][]string
	var remarks []int
	for k, s := range sections {
		if err := s.findHeader(); err != nil {
			return nil, err
		}
		for column, heading := range s.header {
			if k == 0 && column > 1 && table.IsRemark(heading) { // It follows an axis and a value, in every section.
				remarks = append(remarks, column)
			}
		}
		if err := s.arrange(remarks); err != nil {
			return nil, err
		}
		if len(s.rows) < len(sections[0].rows) {
			return nil, fmt.Errorf("line %d: this variable has %d rows, but the first has %d; the file may be cut short",
				s.lines[0], len(s.rows), len(sections[0].rows))
		}
		v, columns := s.variable(separator)
		variables, numbers = append(variables, v), append(numbers, columns...)
	}
	if err := table.UsePoints(numbers); err != nil {
		return nil, err
	}
	return entries(variables)
}

// metadata matches the lines about the whole table, such as "#: name: Table 1". Other remarks are qualifiers.
var metadata = lazy.Regexp(`^[" ]*#:? *(table_doi|name|description|data_file|data_license|keyword [^:]*):`)

// withoutMetadata returns the lines of a text, blank where they hold a title or metadata. HEPData writes a description
// with its line breaks, unquoted, so one runs on to the next line of metadata that does not begin a table.
func withoutMetadata(text string) []string {
	lines := strings.Split(text, "\n")
	previous := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, `" `), "#") })
	clear(lines[:max(previous, 0)])
	previous = -1
	for i, line := range lines {
		if !strings.Contains(line, "#") {
			continue
		}
		key := metadata().FindStringSubmatch(line)
		if key == nil {
			continue
		}
		if previous < 0 || key[1] == "table_doi" || key[1] == "name" {
			previous = i
		}
		clear(lines[previous : i+1])
		previous = i
	}
	return lines
}

func splitSections(lines []string, separator byte) ([]*section, error) {
	var sections []*section
	current, previous := new(section), -1
	for i, line := range lines {
		cells, whole := table.Split(line, separator)
		if last := len(cells) - 1; last > 0 && strings.HasPrefix(cells[last], "#: ") { // The columns were reversed.
			slices.Reverse(cells)
			line = strings.Join(cells, string(separator))
		}
		isRemark := strings.HasPrefix(strings.TrimLeft(line, `" `), "#")
		if !whole && !isRemark {
			return nil, fmt.Errorf("line %d: a quote is never closed", i+1)
		}
		if len(cells) == 0 && !isRemark || strings.HasPrefix(line, "```") {
			continue
		}
		if current.rows != nil && (isRemark || current.endsBefore(cells, i > previous+1)) {
			current = new(section)
		}
		previous = i
		if isRemark {
			current.qualifiers = append(current.qualifiers, strings.ReplaceAll(line, string(separator), ","))
			continue
		}
		if current.rows == nil {
			sections = append(sections, current)
		}
		current.rows, current.lines = append(current.rows, cells), append(current.lines, i+1)
	}
	return sections, nil
}

// endsBefore reports whether a row is the header of another variable: it begins as this one's does,
// or it has only words, and a blank line parts it from a row of numbers.
func (s *section) endsBefore(row []string, afterBlank bool) bool {
	return row[0] != "" && table.Fold(row[0]) == table.Fold(s.rows[0][0]) ||
		afterBlank && table.AreWords(row) && table.HasNumber(s.rows[len(s.rows)-1])
}

// variable returns the section's variable, and those of its columns that hold numbers, still as the file writes them.
func (s *section) variable(separator byte) (v *variable, numbers [][]string) {
	numeric := func(column int) []string {
		numbers = append(numbers, s.column(column))
		return numbers[len(numbers)-1]
	}
	v = &variable{name: s.header[s.value], values: numeric(s.value)}
	axisColumns := 0
	for _, g := range s.axes {
		label := g[plain]
		if label < 0 {
			label = g[low]
		}
		heading, _ := cutSide(s.header[label])
		a := axis{name: heading, unit: unitOf(heading), labels: s.column(label), lows: numeric(g[low]), highs: numeric(g[high])}
		if separator != ',' || label == g[low] { // Between commas, a comma in a label is no decimal mark.
			a.labels = numeric(label)
		}
		v.axes = append(v.axes, a)
		axisColumns += len(slices.DeleteFunc(g[:plus], func(column int) bool { return column < 0 }))
	}
	for _, line := range s.qualifiers {
		// Commas move the value to its column, and HEPData does not quote those within it.
		_, qualifier, _ := strings.Cut(strings.NewReplacer(`"`, "", " ,", ",").Replace(line), strings.Repeat(",", axisColumns))
		v.qualifiers = append(v.qualifiers, strings.Trim(qualifier, ", \t\r"))
	}
	for _, g := range s.errors {
		label, _ := cutSide(s.header[g[plus]])
		if e := (statedError{label, numeric(g[plus]), numeric(g[minus])}); slices.Max(e.plus)+slices.Max(e.minus) != "" {
			v.errors = append(v.errors, e)
		}
	}
	return v, numbers
}

func unitOf(heading string) string {
	_, unit := table.SplitUnit(heading)
	return unit
}
