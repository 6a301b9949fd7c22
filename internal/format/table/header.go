package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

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
	// These find columns by their names: as they are, folded, and folded without a unit.
	exact, folded, bare map[string][]int
}

func (h *Header) index() {
	n := len(h.names)
	h.exact, h.folded, h.bare = make(map[string][]int, n), make(map[string][]int, n), make(map[string][]int, n)
	for column, name := range h.names {
		h.exact[name] = append(h.exact[name], column)
		folded, bare := Fold(name), bare(name)
		h.folded[folded] = append(h.folded[folded], column)
		h.bare[bare] = append(h.bare[bare], column)
	}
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
	if found := h.exact[name]; len(found) == 1 {
		return found[0], nil
	}
	// Brackets may be left out on one side only: "SR[1]" is not "SR[0]".
	for _, found := range [][]int{h.exact[strings.TrimSpace(name)], h.folded[Fold(name)], h.bare[Fold(name)], h.folded[bare(name)]} {
		switch len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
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
		if found := h.bare[bare(name)]; found != nil {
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
