// Package suggest finds the names that a user may have meant.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxNearest = 3
	maxListed  = 8
	// maxCompared bounds the quadratic cost of comparing two names.
	maxCompared = 200
)

// Nearest returns up to three candidates that resemble name, the closest first.
// A candidate resembles it if, case aside, few edits separate them or it contains name.
func Nearest(name string, candidates []string) []string {
	type match struct {
		name  string
		edits int
	}
	lower := strings.ToLower(name)
	wanted := []rune(lower)
	var matches []match
	for _, candidate := range candidates {
		other := strings.ToLower(candidate)
		edits := distance(wanted, []rune(other))
		if edits <= max(1, len(wanted)/3) || len(wanted) >= 3 && strings.Contains(other, lower) {
			matches = append(matches, match{candidate, edits})
		}
	}
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(a.edits, b.edits), cmp.Compare(a.name, b.name))
	})
	matches = slices.Compact(matches)
	var names []string
	for _, m := range matches[:min(len(matches), maxNearest)] {
		names = append(names, m.name)
	}
	return names
}

// Phrase returns a clause to end an error with, after a semicolon:
// `did you mean "a" or "b"?`, or `the choices are "x", "y" and "z"` if none is near.
func Phrase(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); len(nearest) > 0 {
		return "did you mean " + join(nearest, "or") + "?"
	}
	switch len(candidates) {
	case 0:
		return "there are none"
	case 1:
		return "the only choice is " + List(candidates)
	}
	return "the choices are " + List(candidates)
}

// List quotes names as `"a", "b" and "c"`. Of a long list it gives the first few and a count.
func List(names []string) string {
	return join(names, "and")
}

func join(names []string, conjunction string) string {
	var words []string
	for _, name := range names[:min(len(names), maxListed)] {
		words = append(words, strconv.Quote(name))
	}
	if rest := len(names) - len(words); rest > 0 {
		words = append(words, fmt.Sprintf("%d more", rest))
	}
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

// distance counts the insertions, deletions, substitutions and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	if longest := max(len(a), len(b)); longest > maxCompared {
		return longest
	}
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			substitution := previous[j]
			if a[i] != b[j] {
				substitution++
			}
			row[j+1] = min(substitution, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
