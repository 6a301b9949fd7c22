package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Header names the columns of a file.
type Header struct {
	// Title is the line right above the header of a single column, where it could be the header itself.
	Title  string
	source string
	marks  marks
	// written is the header as the file has it, or nil. names has an entry for each column, with its unit.
	written, names []string
	// index finds columns by their folded names, with and without a unit.
	index map[string][]int
}

// setNames names the columns. What stands in the rows of units goes into the names, as in "mass [GeV]".
func (h *Header) setNames(columns int, units [][]string) error {
	if columns > maxColumns {
		return fmt.Errorf("%s has more than the limit of %d columns", h.source, maxColumns)
	}
	h.names, h.index = make([]string, columns), make(map[string][]int, columns)
	copy(h.names, h.written)
	units = slices.DeleteFunc(units, isRule)
	for i, name := range h.names {
		name = cmp.Or(width.Fold.String(name), strconv.Itoa(i+1))
		for _, row := range units {
			unit := strings.Trim(width.Fold.String(cellOf(row, i)), "[]() ")
			switch _, own := SplitUnit(name); {
			case !isWord(unit) || strings.EqualFold(unit, own):
			case knownUnit().MatchString(own):
				return fmt.Errorf("%s: column %q has the unit %q below it; keep one of the two", h.source, name, unit)
			default:
				name += " [" + unit + "]"
			}
		}
		h.names[i] = name
		for _, key := range slices.Compact([]string{Fold(name), bare(name)}) {
			h.index[key] = append(h.index[key], i)
		}
	}
	return nil
}

// Names returns the columns' names. A column without one is called by its number, from 1.
func (h *Header) Names() []string { return h.names }

// Unit returns what stands in brackets at the end of a column's name. The column may be -1.
func (h *Header) Unit(column int) (unit string) {
	if column >= 0 {
		_, unit = SplitUnit(h.names[column])
	}
	return unit
}

// Column returns the index of a column. It is found by its exact name; else by its name without
// regard to case, spacing and a unit in brackets; else by its number, from 1.
// The empty name finds the only column, remarks aside.
func (h *Header) Column(name string) (int, error) {
	if name == "" {
		names := slices.DeleteFunc(slices.Clone(h.names), IsRemark)
		if len(names) != 1 && len(h.names) > 1 {
			return 0, fmt.Errorf("%s has several columns; name one of %s", h.source, suggest.List(h.names))
		}
		return max(0, slices.IndexFunc(h.names, func(name string) bool { return !IsRemark(name) })), nil
	}
	// Brackets may be left out on one side only: "SR[1]" is not "SR[0]".
	folded := Fold(name)
	for _, try := range []struct {
		key   string
		agree func(heading string) bool
	}{
		{folded, func(heading string) bool { return heading == strings.TrimSpace(name) }},
		{folded, func(heading string) bool { return Fold(heading) == folded }},
		{folded, func(string) bool { return true }},
		{bare(name), func(heading string) bool { return Fold(heading) == bare(name) }},
	} {
		found := slices.DeleteFunc(slices.Clone(h.index[try.key]), func(column int) bool { return !try.agree(h.names[column]) })
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return 0, fmt.Errorf("%s: columns %d and %d are both called %q; rename one, or give its number", h.source, found[0]+1, found[1]+1, name)
		}
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(h.names) {
		return number - 1, nil
	}
	if h.written == nil {
		return 0, fmt.Errorf("%s has no column %q, as no header names all its %d columns; add one, or give the column's number", h.source, name, len(h.names))
	}
	return 0, fmt.Errorf("%s has no column %q; %s", h.source, name, suggest.Phrase(name, h.names))
}

// Find returns the index of the column that has the earliest of some names, without
// regard to case, spacing and a unit in brackets, or -1.
func (h *Header) Find(names ...string) int {
	for _, name := range names {
		if found := h.index[bare(name)]; found != nil {
			return found[0]
		}
	}
	return -1
}

// Fold returns a name in lower case, without spaces, underscores and hyphens.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// SplitUnit splits a heading such as "mass [GeV]" or "mass (GeV)". The unit may be empty.
func SplitUnit(heading string) (name, unit string) {
	open := strings.LastIndexAny(heading, "[(")
	if open < 1 || !strings.ContainsAny(heading[len(heading)-1:], "])") {
		return heading, ""
	}
	return strings.TrimSpace(heading[:open]), strings.TrimSpace(heading[open+1 : len(heading)-1])
}

func bare(heading string) string {
	name, _ := SplitUnit(heading)
	return Fold(name)
}
