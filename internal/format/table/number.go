package table

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/lazy"
	"github.com/wilks-hep/wilks/internal/quantity"
)

// Why a cell is no number. Each is worded to follow the cell in a message.
var (
	errEmpty     = errors.New("is empty; write 0 if that is meant")
	errText      = errors.New("is not a finite number")
	errAmbiguous = errors.New("is ambiguous, as its mark may set off decimals or thousands; save the file with decimal points and no grouping")
)

// marks records which decimal marks a file is seen to use.
type marks struct {
	point, comma bool
}

// learnMarks finds the decimal marks of the cells that can be read in only one way.
func learnMarks(rows [][]string) (m marks) {
	for _, row := range rows {
		for _, cell := range row {
			if m.point && !strings.ContainsAny(cell, ",，") { // It has nothing more to teach.
				continue
			}
			_, _, withPoint, withComma := readings(strings.TrimSuffix(cell, "%"))
			m.point = m.point || withPoint && !withComma
			m.comma = m.comma || withComma && !withPoint
		}
	}
	return m
}

// parse reads a cell as a number, with either decimal mark and any grouping of thousands.
func (m marks) parse(cell []byte) (float64, error) {
	if len(cell) == 0 {
		return 0, errEmpty
	}
	if first := cell[0] | ' '; first >= 'a' && first <= 'z' { // A word in either case, as most headings are.
		return 0, errText
	}
	if x, ok := m.parsePlain(cell); ok {
		return x, nil
	}
	if !bytes.ContainsFunc(cell, unicode.IsDigit) {
		return 0, errText
	}
	switch x, y, withPoint, withComma := readings(string(cell)); {
	case withPoint && withComma && x != y && m.point == m.comma:
		return 0, errAmbiguous
	case withComma && (!withPoint || m.comma):
		return y, nil
	case withPoint:
		return x, nil
	}
	return 0, errText
}

// parsePlain quickly reads a number with the file's own decimal mark and no grouping.
func (m marks) parsePlain(cell []byte) (float64, bool) {
	if m.comma {
		if bytes.IndexByte(cell, '.') >= 0 {
			return 0, false
		}
		if i := bytes.IndexByte(cell, ','); !m.point && i >= 0 && i < len(cell)-1 {
			cell = append(make([]byte, 0, 32), cell...) // It stays on the stack.
			cell[i] = '.'
		}
	}
	if x, end := quantity.Decimal(cell); end == len(cell) {
		return x, true
	}
	x, err := quantity.Float(string(cell))
	return x, err == nil && finite.Is(x)
}

// UsePoints rewrites the numbers and percentages in some rows with decimal points and no grouping.
func UsePoints(rows [][]string) error {
	m := learnMarks(rows)
	for _, row := range rows {
		for i, cell := range row {
			number := strings.TrimSuffix(cell, "%")
			x, err := m.parse([]byte(number))
			if errors.Is(err, errAmbiguous) {
				return fmt.Errorf("%q %w", cell, err)
			}
			if err == nil {
				row[i] = strconv.FormatFloat(x, 'g', -1, 64) + cell[len(number):]
			}
		}
	}
	return nil
}

// spacing writes every sign that groups thousands as a space.
var spacing = strings.NewReplacer("\u00a0", " ", "\u2009", " ", "\u202f", " ", "'", " ", "’", " ", "−", "-")

// readings returns a cell's value with a decimal point and with a decimal comma, and whether each is possible.
func readings(cell string) (x, y float64, withPoint, withComma bool) {
	text := strings.TrimSpace(spacing.Replace(width.Fold.String(cell)))
	x, withPoint = parseWith(text, ".", ",")
	y, withComma = parseWith(text, ",", ".")
	return x, y, withPoint, withComma && !strings.HasSuffix(text, ",") // That one separates cells, as in "1, 2".
}

var grouped = lazy.Regexp(`^[+-]?[1-9]\d{0,2}(( \d{3})+|([.,]\d{3})+)$`)

// parseWith reads a number with the given decimal mark, whose thousands may be grouped by the other mark or spaces.
func parseWith(text, decimal, grouping string) (float64, bool) {
	whole, fraction, hasFraction := strings.Cut(text, decimal)
	if strings.ContainsAny(whole, " .,") {
		if !grouped().MatchString(whole) {
			return 0, false
		}
		whole = strings.ReplaceAll(strings.ReplaceAll(whole, grouping, ""), " ", "")
	}
	if hasFraction {
		whole += "." + fraction
	}
	x, err := quantity.Float(whole)
	return x, err == nil && finite.Is(x)
}

// isNumber reports whether a cell is a number in some convention.
func isNumber(cell string) bool {
	_, err := marks{point: true}.parse([]byte(cell))
	return err == nil
}

var (
	// errorValue matches what a spreadsheet writes for a formula that failed.
	errorValue   = lazy.Regexp(`^#(N/A|DIV/0!|VALUE!|REF!|NUM!|NAME\?|NULL!)`)
	standIn      = lazy.Regexp(`(?i)^(|n/?a|nan|null|none|--?|\?|[+-]?(inf|infinity|∞))$`)
	leadingDigit = lazy.Regexp(`^[^\pL]*\d`)
	// flawedNumber matches the likes of <1, 1O.5, 12 ± 3, 5% and "about 2.5".
	flawedNumber = lazy.Regexp(`^[<>≤≥~≈=+−± -]+\d|^\d.*[.,±]|^\d+ ?%$| [+-]?\d*\.\d+$`)
)

// isWord reports whether a cell is neither a number nor one of the usual stand-ins for one.
func isWord(cell string) bool {
	return !isNumber(cell) && !standIn().MatchString(cell) && !errorValue().MatchString(cell)
}

// isNumeral reports whether a cell is a number, a stand-in or a flawed number, and so no heading.
func isNumeral(cell string) bool {
	return cell != "" && !isWord(cell) || flawedNumber().MatchString(cell)
}
