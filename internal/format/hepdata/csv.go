package hepdata

import (
	"errors"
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

// A section is one dependent variable: its qualifiers, a header and the rows.
type section struct {
	qualifiers []string
	// rows begins with the header. lines has the number of each.
	rows  [][]string
	lines []int
}

// maxCells bounds a table in CSV.
const maxCells = 5_000_000

// ParseCSV lists the dependent variables of a table.
func ParseCSV(text string) ([]series.Entry, error) {
	if strings.Count(text, ",")+strings.Count(text, ";")+strings.Count(text, "\t")+strings.Count(text, "\n") > maxCells {
		return nil, fmt.Errorf("the table has more than the limit of %d cells", maxCells)
	}
	sections, err := splitSections(withoutMetadata(text))
	if err != nil {
		return nil, err
	}
	var variables []*variable
	for _, s := range sections {
		v, err := s.variable()
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", s.lines[0], err)
		}
		if variables = append(variables, v); len(v.values) < len(variables[0].values) {
			return nil, fmt.Errorf("line %d: this variable has %d rows, but the first has %d; the file may be cut short",
				s.lines[0], len(v.values), len(variables[0].values))
		}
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

func splitSections(lines []string) ([]*section, error) {
	separator := table.Separator(lines)
	if separator != ';' && separator != '\t' { // A spreadsheet saves no others.
		separator = ','
	}
	var sections []*section
	current := new(section)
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
		if current.rows != nil && (isRemark || cells[0] != "" && cells[0] == current.rows[0][0]) { // Every header begins alike.
			current = new(section)
		}
		if isRemark {
			current.qualifiers = append(current.qualifiers, strings.ReplaceAll(line, string(separator), ","))
			continue
		}
		if current.rows == nil {
			sections = append(sections, current)
		}
		current.rows, current.lines = append(current.rows, cells), append(current.lines, i+1)
	}
	return sections, tidy(sections, separator)
}

// valueColumn returns the column before the pairs "label +" and "label -" that end a header.
func valueColumn(header []string) int {
	column := len(header) - 1
	for column >= 2 && strings.HasSuffix(header[column], "-") && strings.HasSuffix(header[column-1], "+") {
		column -= 2
	}
	return column
}

func (s *section) variable() (*variable, error) {
	header, rows := s.rows[0], s.rows[1:]
	value := valueColumn(header)
	if len(rows) == 0 || len(header) < 2 && strings.ContainsAny(header[0], ";\t") {
		return nil, fmt.Errorf("the header %q has no rows of cells parted by commas; use the file as HEPData wrote it", header[0])
	}
	if slices.ContainsFunc(header[:value+1], func(h string) bool { return strings.HasSuffix(h, " +") || strings.HasSuffix(h, " -") }) {
		return nil, errors.New("the header does not end with its errors in pairs of + and -; use the file as HEPData wrote it")
	}
	if value > 0 && edge().MatchString(header[value]) && stem(header[value]) == stem(header[value-1]) {
		return nil, fmt.Errorf("the header ends with the bin edges %q, and has no column of values", header[value])
	}
	column := func(i int) []string {
		cells := make([]string, len(rows))
		for k, row := range rows {
			cells[k] = row[i]
		}
		return cells
	}
	v := &variable{name: header[value], values: column(value)}
	for _, line := range s.qualifiers {
		// Commas move the value to its column, and HEPData does not quote those within it.
		_, qualifier, _ := strings.Cut(strings.NewReplacer(`"`, "", " ,", ",").Replace(line), strings.Repeat(",", value))
		v.qualifiers = append(v.qualifiers, strings.Trim(qualifier, ", \t\r"))
	}
	for i := 0; i < value; i++ {
		a := axis{unit: unitOf(edge().ReplaceAllString(header[i], "")), labels: column(i)}
		if i+1 < value && strings.EqualFold(header[i+1], header[i]+" LOW") {
			i++
		}
		if i+1 < value && strings.HasSuffix(strings.ToUpper(header[i]), " LOW") {
			a.lows, a.highs = column(i), column(i+1)
			i++
		}
		v.axes = append(v.axes, a)
	}
	for k, row := range rows {
		if (len(row)-value)%2 == 0 && k == len(rows)-1 && len(rows[0]) > len(row) {
			return nil, fmt.Errorf("the last row of %q lacks an error; the file may be cut short", v.name)
		}
		var sources []statedError
		for pair := range slices.Chunk(row[value+1:], 2) {
			label := strings.TrimSpace(strings.TrimSuffix(header[value+1+2*len(sources)], "+"))
			sources = append(sources, statedError{label: label, plus: pair[0], minus: strings.Join(pair[1:], "")})
		}
		v.errors = append(v.errors, sources)
	}
	return v, nil
}

func unitOf(heading string) string {
	_, unit := table.SplitUnit(heading)
	return unit
}
