package present

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/present/table"
)

// A passage is a sentence of a Text, or one of its tables.
type passage struct {
	Sentence string
	Heading  []string
	Rows     [][]string
}

// passages parts a text where a terminal would. A table of more than two columns begins with its heading, and one of two lists names and values
// unless its first cell is empty.
func passages(t Text) (parts []passage) {
	inTable := false
	for _, cells := range t {
		cells = each(cells, Printable)
		switch {
		case len(cells) > 1 && inTable:
			last := &parts[len(parts)-1]
			last.Rows = append(last.Rows, cells)
		case len(cells) > 1:
			parts = append(parts, passage{Rows: [][]string{cells}})
		case len(cells) == 1 && cells[0] != "":
			parts = append(parts, passage{Sentence: cells[0]})
		}
		inTable = len(cells) > 1
	}
	for i, p := range parts {
		if len(p.Rows) > 1 && (len(p.Rows[0]) > 2 || p.Rows[0][0] == "") {
			parts[i].Heading, parts[i].Rows = p.Rows[0], p.Rows[1:]
		}
	}
	return parts
}

// shownParts leaves out the columns that have nothing to show, and cuts a table that is too wide for a laptop into several.
// Each has the columns that say what a row is about.
func shownParts(t PageTable) []table.Table {
	const mostColumns = 11
	shown := slices.DeleteFunc(t.Filled(), func(c table.Column) bool { return c.Values == nil && strings.Join(c.Text, "") == "" })
	if len(shown) <= mostColumns {
		return []table.Table{shown}
	}
	keys, rest := only(shown, isIndependent), slices.DeleteFunc(shown, isIndependent)
	room := max(mostColumns-len(keys), mostColumns/2)
	count := (len(rest) + room - 1) / room
	var parts []table.Table
	for columns := range slices.Chunk(rest, max(1, (len(rest)+count-1)/max(count, 1))) {
		parts = append(parts, slices.Concat(keys, columns))
	}
	return either(parts == nil, []table.Table{keys}, parts)
}

func isIndependent(c table.Column) bool { return c.Independent }

var headingWords = map[string]string{"obs": "observed", "exp": "expected", "minus2": "−2σ", "minus1": "−1σ", "plus1": "+1σ", "plus2": "+2σ"}

// pageHeading spells out a name that is made for CSV, such as limit_exp_minus2. An independent column has the user's name, which stays.
func pageHeading(c table.Column) string {
	if !c.Independent {
		c.Name = strings.Join(each(strings.Split(c.Name, "_"), func(word string) string {
			return either(headingWords[word] == "", word, headingWords[word])
		}), " ")
	}
	return c.Heading()
}

// laidOutRows is the number of a table's rows that the page starts with. A browser takes seconds to lay out ten thousand.
func laidOutRows(t table.Table) int {
	const mostInFull, first = 1000, 200
	return either(t.Rows() > mostInFull, first, t.Rows())
}

// isSearched reports whether a table is long enough to need a box to search it.
func isSearched(t table.Table) bool {
	const mostAtAGlance = 40
	return t.Rows() > mostAtAGlance
}

// storedRows returns the other rows, which the page's script shows on request. A cell is its text and, if that is not the number to sort by, its key.
func storedRows(t table.Table) [][]any {
	const keyDigits = 6
	first := laidOutRows(t)
	return indexed(t.Rows()-first, func(i int) []any {
		return each(t, func(c table.Column) any {
			text := c.Cell(first + i)
			if _, err := strconv.ParseFloat(text, 64); c.Values == nil || text == "" || err == nil {
				return text
			}
			return [2]string{text, strconv.FormatFloat(finiteKey(c.Values[first+i]), 'g', keyDigits, 64)}
		})
	})
}
