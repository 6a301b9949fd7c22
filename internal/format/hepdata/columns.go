package hepdata

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/lazy"
)

// The sides that a heading can name, by its ending.
const (
	plain = iota
	low
	high
	plus
	minus
	sides
)

var ending = lazy.Regexp(`(?i)( low)$|( high)$|(\+)$|(-)$`)

// cutSide splits a heading such as "m LOW" or "stat +".
func cutSide(heading string) (stem string, side int) {
	match := ending().FindStringSubmatch(heading)
	if match == nil {
		return heading, plain
	}
	return strings.TrimSpace(strings.TrimSuffix(heading, match[0])), 1 + slices.Index(match[1:], match[0])
}

// A group holds the column of each side of one axis or one error, or -1.
type group [sides]int

func only(column int) group { return group{column, -1, -1, -1, -1} }

// A layout says what the columns of a section hold. A spreadsheet may have moved them.
type layout struct {
	axes, errors []group
	value        int
}

// readLayout pairs the columns by their headings. The values are in the last that is no part of a pair.
func readLayout(header []string, isUsed func(column int) bool) (l layout, err error) {
	var groups []*group
	byStem := map[string][]*group{}
	for column, heading := range header {
		if !isUsed(column) {
			continue
		}
		stem, side := cutSide(strings.ToLower(heading))
		i := slices.IndexFunc(byStem[stem], func(g *group) bool { return g[side] < 0 })
		if i < 0 {
			g := only(-1)
			i, byStem[stem], groups = len(byStem[stem]), append(byStem[stem], &g), append(groups, &g)
		}
		byStem[stem][i][side] = column
	}
	var lone []int
	for _, g := range groups {
		if g[plus] >= 0 && g[minus] >= 0 {
			l.errors = append(l.errors, *g)
			g[plus], g[minus] = -1, -1
		}
		if g[low] >= 0 && g[high] >= 0 {
			l.axes = append(l.axes, *g)
			g[plain], g[low], g[high] = -1, -1, -1
		}
		lone = append(lone, slices.DeleteFunc(g[:], func(column int) bool { return column < 0 })...)
	}
	slices.Sort(lone)
	if slices.ContainsFunc(lone, func(i int) bool { return strings.HasSuffix(header[i], " +") || strings.HasSuffix(header[i], " -") }) {
		return l, errors.New("the header does not end with its errors in pairs of + and -; use the file as HEPData wrote it")
	}
	if len(lone) == 0 {
		return l, errors.New("the header has no column of values")
	}
	l.value = lone[len(lone)-1]
	isMoved := slices.ContainsFunc(l.axes, func(g group) bool { return g[high] > l.value }) ||
		slices.ContainsFunc(l.errors, func(g group) bool { return g[plus] < l.value })
	if isMoved && len(lone) > 1 {
		return l, errors.New("the header does not tell the values from the axes; keep the columns in HEPData's order")
	}
	for _, column := range lone[:len(lone)-1] {
		l.axes = append(l.axes, only(column))
	}
	slices.SortFunc(l.axes, func(a, b group) int { return max(a[plain], a[low]) - max(b[plain], b[low]) })
	return l, nil
}

// A section is one dependent variable: its qualifiers, a header and the rows.
type section struct {
	qualifiers, header []string
	rows               [][]string
	// lines has the number of the header's line, and then of each row's.
	lines []int
	layout
}

// findHeader takes the header from the rows, and leaves out titles above it and a row below it that repeats its units.
func (s *section) findHeader() error {
	header, data := table.FindHeader(s.rows)
	for _, heading := range s.rows[header] {
		s.header = append(s.header, strings.Join(strings.Fields(heading), " "))
	}
	for k := header + 1; k < data; k++ {
		for column, cell := range s.rows[k][:min(len(s.rows[k]), len(s.header))] {
			if unit := strings.Trim(cell, "[]()-"); !strings.Contains(s.header[column], unit) {
				return fmt.Errorf("line %d: the unit %q is not in the heading %q; put it there, and delete this row", s.lines[k], unit, s.header[column])
			}
		}
	}
	s.rows, s.lines = s.rows[data:], append([]int{s.lines[header]}, s.lines[data:]...)
	return nil
}

// arrange finds the layout, and checks that each row fits it. A column without a heading counts only if it is the first or has numbers.
func (s *section) arrange(remarks []int) (err error) {
	if len(s.rows) == 0 || len(s.header) < 2 && strings.ContainsAny(s.header[0], ";\t") {
		return fmt.Errorf("line %d: the header %q has no rows of cells parted by commas; use the file as HEPData wrote it", s.lines[0], s.header[0])
	}
	s.layout, err = readLayout(s.header, func(column int) bool {
		isLabels := func() bool { return column == 0 && slices.Max(s.column(0)) != "" }
		return !slices.Contains(remarks, column) && (s.header[column] != "" || isLabels() || table.HasNumber(s.column(column)))
	})
	if err != nil {
		return fmt.Errorf("line %d: %w", s.lines[0], err)
	}
	for k, row := range s.rows {
		endsInPlus := k == len(s.rows)-1 && len(row) < len(s.rows[0]) && slices.ContainsFunc(s.errors, func(g group) bool { return g[plus] == len(row)-1 })
		if len(row) > len(s.header) || len(row) <= s.value || endsInPlus {
			return fmt.Errorf("line %d: the row has %d cells, but its header has %d; the file may be cut short", s.lines[k+1], len(row), len(s.header))
		}
	}
	return nil
}

// column returns the cells of a column, which are empty if that is -1.
func (s *section) column(i int) []string {
	cells := make([]string, len(s.rows))
	for k, row := range s.rows {
		if i >= 0 && i < len(row) {
			cells[k] = row[i]
		}
	}
	return cells
}
