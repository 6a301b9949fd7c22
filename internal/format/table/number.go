package table

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/quantity"
)

// A Kind is what a cell holds.
type Kind int

// The kinds of cell. NaN and infinities are Text.
const (
	Number Kind = iota
	Empty
	Text
	// ambiguous is a number such as 1,234 in a file that does not show its decimal mark.
	ambiguous
)

// marks records which decimal marks a file is seen to use.
type marks struct {
	point, comma bool
}

// learn notes the decimal mark of a cell that can be read in only one way.
func (m *marks) learn(cell string) {
	cell = plain(cell)
	_, withPoint := parseWith(cell, ".", ",")
	_, withComma := parseWith(cell, ",", ".")
	m.point = m.point || withPoint && !withComma
	m.comma = m.comma || withComma && !withPoint
}

// parse reads a cell as a number, with either decimal mark and any grouping of thousands.
func (m marks) parse(cell []byte) (float64, Kind) {
	if len(cell) == 0 {
		return 0, Empty
	}
	if !m.comma || bytes.IndexByte(cell, '.') < 0 {
		sign, digits := 1.0, cell
		if cell[0] == '-' {
			sign, digits = -1, cell[1:]
		}
		if x, ok := quantity.ShortDecimal(digits); ok {
			return sign * x, Number
		}
		if x, err := strconv.ParseFloat(string(cell), 64); err == nil && x-x == 0 {
			return x, Number
		}
	}
	if !bytes.ContainsAny(cell, "0123456789") {
		return 0, Text
	}
	text := plain(string(cell))
	x, withPoint := parseWith(text, ".", ",")
	y, withComma := parseWith(text, ",", ".")
	switch {
	case withPoint && withComma && x != y && m.point == m.comma:
		return 0, ambiguous
	case withComma && (!withPoint || m.comma):
		return y, Number
	case withPoint:
		return x, Number
	}
	return 0, Text
}

func ambiguity(cell string) error {
	return fmt.Errorf("%q is ambiguous, as its mark may set off decimals or thousands; save the file with decimal points and no grouping", cell)
}

// plain replaces the typographer's minus, and every space or apostrophe that groups thousands by a space.
func plain(cell string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '−':
			return '-'
		case '\u00a0', '\u2009', '\u202f', '\'', '’':
			return ' '
		}
		return r
	}, cell)
}

// parseWith reads a number with the given decimal mark, whose thousands may be grouped by the other mark or spaces.
func parseWith(text, decimal, grouping string) (float64, bool) {
	whole, fraction, hasFraction := strings.Cut(strings.TrimSpace(text), decimal)
	if !strings.Contains(whole, grouping) {
		grouping = " "
	}
	if first, rest, grouped := strings.Cut(whole, grouping); grouped {
		if lead := strings.TrimLeft(first, "+-"); lead == "" || len(lead) > 3 || lead[0] == '0' {
			return 0, false
		}
		for group := range strings.SplitSeq(rest, grouping) {
			if len(group) != 3 || strings.Trim(group, "0123456789") != "" {
				return 0, false
			}
		}
		whole = strings.ReplaceAll(whole, grouping, "")
	}
	if hasFraction && fraction == "" && decimal == "," { // It separates cells, as in "1, 2".
		return 0, false
	}
	if hasFraction {
		whole += "." + fraction
	}
	x, err := strconv.ParseFloat(whole, 64)
	return x, err == nil && x-x == 0
}

// isNumber reports whether a cell is a number in some convention.
func isNumber(cell string) bool {
	_, kind := marks{}.parse([]byte(cell))
	return kind == Number || kind == ambiguous
}

// isWord reports whether a cell is neither a number nor one of the usual stand-ins for one.
func isWord(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "nan", "null", "none", "-", "--", "?", "inf", "+inf", "-inf":
		return false
	}
	return !isNumber(cell) && !isErrorValue(cell)
}

// isNumeral reports whether a cell is a stand-in or a flawed number, such as <1, 1O.5 or "about 2.5", and so no heading.
func isNumeral(cell string) bool {
	rest := strings.TrimLeft(cell, "<>≤≥~≈=+-− ")
	last := rest[strings.LastIndexByte(rest, ' ')+1:]
	begins := rest != "" && rest[0]-'0' <= 9
	return cell != "" && !isWord(cell) || begins && (rest != cell || strings.ContainsAny(rest, ".,±")) || strings.Contains(last, ".") && isNumber(last)
}
