package hepdata

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/lazy"
)

// tidy undoes what people do to a table in a spreadsheet: they add titles, units and remarks,
// move columns, and save numbers in their own way.
func tidy(sections []*section, separator byte) error {
	var numbers [][]string
	var remarks []int
	for k, s := range sections {
		if err := s.dropTitles(); err != nil {
			return err
		}
		header := s.rows[0]
		for column, heading := range header {
			if k == 0 && table.IsRemark(heading) && column > 0 && valueColumn(header[:column]) > 0 { // It follows an axis and a value.
				remarks = append(remarks, column)
			}
		}
		if err := s.arrange(remarks); err != nil {
			return err
		}
		first := 0
		if separator == ',' { // There, a comma in a label is no decimal mark.
			first = valueColumn(s.rows[0])
		}
		for _, row := range s.rows[1:] {
			numbers = append(numbers, row[first:])
			for column, heading := range s.rows[0][:first] {
				if edge().MatchString(heading) {
					numbers = append(numbers, row[column:][:1])
				}
			}
		}
	}
	return table.UsePoints(numbers)
}

// dropTitles leaves out the rows above the header, and a row below it that repeats its units.
func (s *section) dropTitles() error {
	header, data := table.FindHeader(s.rows)
	names := s.rows[header]
	for k := header + 1; k < data; k++ {
		for column, cell := range s.rows[k][:min(len(s.rows[k]), len(names))] {
			if unit := strings.Trim(cell, "[]()-"); !strings.Contains(names[column], unit) {
				return fmt.Errorf("line %d: the unit %q is not in the heading %q; put it there, and delete this row", s.lines[k], unit, names[column])
			}
		}
	}
	s.rows[data-1], s.lines[data-1] = names, s.lines[header]
	s.rows, s.lines = s.rows[data-1:], s.lines[data-1:]
	return nil
}

var edge = lazy.Regexp(`(?i) (LOW|HIGH)$`)

// stem returns what the headings of one axis, or of one error, have in common.
func stem(heading string) string {
	return strings.ToLower(strings.TrimRight(edge().ReplaceAllString(heading, ""), " +-"))
}

// arrange puts the columns in HEPData's order, without those of remarks, and checks the length of each row.
func (s *section) arrange(remarks []int) error {
	width := len(s.rows[0])
	order := columnOrder(s.rows[0], remarks)
	if len(order) == 0 {
		return fmt.Errorf("line %d: the header does not tell the values from the axes; keep the columns in HEPData's order", s.lines[0])
	}
	for k, row := range s.rows {
		var moved []string
		for _, column := range order {
			moved = append(moved, "")
			if column < len(row) {
				moved[len(moved)-1] = row[column]
			}
		}
		for k > 0 && len(moved) > 0 && moved[len(moved)-1] == "" {
			moved = moved[:len(moved)-1]
		}
		s.rows[k] = moved
		if len(row) > width || len(moved) <= valueColumn(s.rows[0]) {
			return fmt.Errorf("line %d: the row has %d cells, but its header has %d; the file may be cut short", s.lines[k], len(row), width)
		}
	}
	return nil
}

// columnOrder lists the axes, each with its LOW and HIGH, then the values, then the errors, each with its + and -.
// It is nil if columns were moved, and more than one could hold the values.
func columnOrder(header []string, remarks []int) []int {
	const values, errors = 1, 2 // The axes are class 0.
	type place struct{ column, class, group, side int }
	sideOf := func(heading string) int {
		return slices.IndexFunc([]string{" low", " high", "+", "-"}, func(end string) bool { return strings.HasSuffix(strings.ToLower(heading), end) })
	}
	const plain, low, plus = -1, 0, 2
	// The nth heading with a stem and a side goes with the nth of its other sides.
	uses, groups, sides := map[[2]any]int{}, map[[2]any]int{}, map[int][]int{}
	var places []place
	for column, heading := range header {
		if slices.Contains(remarks, column) || heading == "" && column+1 < len(header) && (column > 0 || header[1] == "" || sideOf(header[1]) >= plus) {
			continue
		}
		p := place{column: column, side: sideOf(heading)}
		uses[[2]any{stem(heading), p.side}]++
		key := [2]any{stem(heading), uses[[2]any{stem(heading), p.side}]}
		if _, known := groups[key]; !known {
			groups[key] = column
		}
		p.group = groups[key]
		places, sides[p.group] = append(places, p), append(sides[p.group], p.side)
	}
	candidates, last := 0, -1
	for i, p := range places {
		switch own := sides[p.group]; {
		case p.side >= plus && slices.Contains(own, plus) && slices.Contains(own, plus+1):
			places[i].class = errors
		case p.side >= plus || !slices.Contains(own, low) || !slices.Contains(own, low+1):
			places[i].group, places[i].side = p.column, plain
			candidates, last = candidates+1, i
		}
	}
	if last >= 0 {
		places[last].class = values
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Or(a.class-b.class, a.group-b.group, a.side-b.side) })
	var order []int
	for _, p := range places {
		order = append(order, p.column)
	}
	if candidates > 1 && !slices.IsSorted(order) {
		return nil
	}
	return order
}
