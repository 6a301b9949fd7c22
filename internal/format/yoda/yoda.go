// Package yoda reads the histograms of YODA files, versions 1 to 3, as Rivet and HEPData write them.
package yoda

import (
	"fmt"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/series"
)

const begin, end = "BEGIN YODA_", "END YODA_"

// The most objects in a file, and the most bytes and lines in one.
const maxObjects, maxObject, maxLines = 1_000_000, 64 << 20, 1_000_000

// Detect reports whether the first line that is not blank or a comment opens a YODA object.
func Detect(text string) bool {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(uncommented(line), begin) {
			return true
		}
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			break
		}
	}
	return false
}

// uncommented trims a line. The earliest files put a # before BEGIN and END.
func uncommented(line string) string {
	return strings.TrimSpace(strings.TrimLeft(line, "# \t"))
}

// A block is the text of one object.
type block struct {
	// kind is the type without its version, such as HISTO1D.
	kind string
	// line is that of BEGIN.
	line int
	body string
}

// Parse lists the objects of a file.
func Parse(text string) ([]series.Entry, error) {
	var entries []series.Entry
	var open *block
	var tag, name string
	number, offset, bodyStart := 0, 0, 0
	for line := range strings.Lines(text) {
		number, offset = number+1, offset+len(line)
		switch trimmed := uncommented(line); {
		case len(entries) > maxObjects:
			return nil, fmt.Errorf("it has more than the limit of %d objects", maxObjects)
		case strings.HasPrefix(trimmed, begin) && open == nil:
			tag = strings.Fields(trimmed)[1][len("YODA_"):]
			name = strings.TrimSpace(trimmed[len(begin)+len(tag):])
			kind, _, _ := strings.Cut(tag, "_V")
			open, bodyStart = &block{kind: strings.ToUpper(kind), line: number}, offset
		case open != nil && trimmed == end+tag:
			open.body = text[bodyStart : offset-len(line)]
			entries, open = append(entries, series.Entry{Name: name, Kind: open.kind, Read: open.read}), nil
		case strings.HasPrefix(trimmed, begin):
			return nil, fmt.Errorf("line %d: %q has no END; the file is damaged", open.line, name)
		case open == nil && trimmed != "" && strings.TrimSpace(line)[0] != '#':
			return nil, fmt.Errorf("line %d: there is text outside BEGIN and END; the file is cut short or damaged", number)
		}
	}
	if open != nil {
		return nil, fmt.Errorf("line %d: %q has no END; the file is cut short", open.line, name)
	}
	return entries, nil
}

// contents is a block's data.
type contents struct {
	// edges holds the text of each axis's list, which only version 3 has.
	edges []string
	rows  [][]float64
	// flows holds the rows labelled Underflow and Overflow in versions 1 and 2.
	flows map[string][]float64
	// values holds the text after each "key:" or "key=", such as an annotation.
	values map[string]string
}

func (b *block) contents() (*contents, error) {
	if len(b.body) > maxObject || strings.Count(b.body, "\n") > maxLines {
		return nil, fmt.Errorf("line %d: an object may have at most %d MiB and %d lines", b.line, maxObject>>20, maxLines)
	}
	c := &contents{flows: map[string][]float64{}, values: map[string]string{}}
	// From version 2 on, a line of dashes ends the annotations. Before, each has an equals sign.
	annotating := strings.Contains(b.body, "---\n") || strings.Contains(b.body, "---\r") || strings.Contains(b.body, "--- ")
	number, offset := b.line, 0
	key, valueStart := "", 0
	for line := range strings.Lines(b.body) {
		number, offset = number+1, offset+len(line)
		fields := strings.Fields(line)
		var err error
		switch {
		case len(fields) == 0 || fields[0][0] == '#':
		case annotating && len(fields) == 1 && fields[0] == "---":
			annotating = false
		case annotating && (line[0] == ' ' || line[0] == '-' || !strings.Contains(line, ":")): // A long value runs over several lines.
			c.values[key] = b.body[valueStart:offset]
		case !annotating && strings.HasPrefix(fields[0], "Edges(A"):
			_, list, _ := strings.Cut(line, ":")
			c.edges = append(c.edges, list)
		case strings.ContainsAny(line, "=:"):
			end := strings.IndexAny(line, "=:")
			key, valueStart = strings.TrimSpace(line[:end]), offset-len(line)+end+1
			c.values[key] = b.body[valueStart:offset]
		case len(fields) > 2 && fields[0] == fields[1] && fields[0][0] >= 'A' && fields[0][0] <= 'Z':
			c.flows[fields[0]], err = series.Floats(fields[2:])
		default:
			err = c.addRow(fields)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	return c, nil
}

func (c *contents) addRow(fields []string) error {
	for i := 1; i < len(fields); i++ {
		if fields[i] == "---" { // An error source that this bin lacks.
			fields[i] = "0"
		}
	}
	row, err := series.Floats(fields)
	if err == nil && c.rows != nil && len(row) != len(c.rows[0]) {
		err = fmt.Errorf("the row has %d numbers, but the first has %d", len(row), len(c.rows[0]))
	}
	c.rows = append(c.rows, row)
	return err
}
