package table

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Header names the columns of a file.
type Header struct {
	file string
	layout
	// indexes finds columns by each of the forms of their names.
	indexes [3]map[string][]int
}

// forms lists the ways to compare names, from the strictest.
func forms() [3]func(string) string { return [3]func(string) string{strings.TrimSpace, Fold, bare} }

func (h *Header) index() {
	for k, form := range forms() {
		h.indexes[k] = make(map[string][]int, len(h.names))
		for column, name := range h.names {
			h.indexes[k][form(name)] = append(h.indexes[k][form(name)], column)
		}
	}
}

// bareColumn returns the first column whose name has a bare form, or -1.
func (h *Header) bareColumn(name string) int {
	if found := h.indexes[len(h.indexes)-1][name]; found != nil {
		return found[0]
	}
	return -1
}

// Names returns the columns' names. A column without one is called by its number, from 1.
func (h *Header) Names() []string { return h.names }

// Column returns the index of a column. It is found by its exact name; else by its name without
// regard to case, spacing and a unit in brackets; else by its number, from 1.
// The empty name finds the only column.
func (h *Header) Column(name string) (int, error) {
	if name == "" {
		if len(h.names) > 1 {
			return 0, fmt.Errorf("%s has several columns; name one of %s", h.file, suggest.List(h.names))
		}
		return 0, nil
	}
	for k, form := range forms() {
		switch found := h.indexes[k][form(name)]; len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return 0, fmt.Errorf("%s: columns %d and %d are both called %q; rename one, or give its number", h.file, found[0]+1, found[1]+1, name)
		}
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(h.names) {
		return number - 1, nil
	}
	if !h.hasHeader {
		return 0, fmt.Errorf("%s has no column %q, as no header names all its %d columns; add one, or give the column's number", h.file, name, len(h.names))
	}
	return 0, fmt.Errorf("%s has no column %q; %s", h.file, name, suggest.Phrase(name, h.names))
}

// Find returns the index of the column that has the earliest of some names, without
// regard to case, spacing and a unit in brackets, or -1.
func (h *Header) Find(names ...string) int {
	for _, name := range names {
		if column := h.bareColumn(bare(name)); column >= 0 {
			return column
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
