package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/lazy"
)

// hepData writes a data file of HEPData's schema 1.1.1.
func (t Table) hepData(out *bytes.Buffer) error {
	independent := slices.DeleteFunc(slices.Clone(t), func(c Column) bool { return !c.Independent })
	dependent := slices.DeleteFunc(slices.Clone(t), func(c Column) bool { return c.Independent })
	if len(dependent) == 0 {
		return errors.New("HEPData needs a column that is not independent")
	}
	writeVariables(out, "independent_variables", independent)
	writeVariables(out, "dependent_variables", dependent)
	return nil
}

func writeVariables(out *bytes.Buffer, key string, columns Table) {
	openList(out, key, len(columns))
	for _, c := range columns {
		fmt.Fprintf(out, "- header: {name: %s", yamlText(cmp.Or(c.TeX, c.Name)))
		if c.Unit != "" {
			fmt.Fprintf(out, ", units: %s", yamlText(c.Unit))
		}
		out.WriteString("}\n")
		openList(out, "  values", c.rows())
		for row := range c.rows() {
			fmt.Fprintf(out, "  - {%s}\n", c.hepDataCell(row))
		}
	}
}

func openList(out *bytes.Buffer, key string, length int) {
	if length == 0 {
		fmt.Fprintf(out, "%s: []\n", key)
	} else {
		fmt.Fprintf(out, "%s:\n", key)
	}
}

// numberRange matches text such as 100-200, which HEPData refuses as an independent value unless the dash is long.
var numberRange = lazy.Regexp(`^(` + numberPattern + `\s*)-(\s*` + numberPattern + `)$`)

const numberPattern = `[+-]?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?`

func (c Column) hepDataCell(row int) string {
	switch {
	case c.Text != nil && c.Independent:
		return "value: " + yamlText(numberRange().ReplaceAllString(c.Text[row], "$1–$2"))
	case c.Text != nil:
		return "value: " + yamlText(c.Text[row])
	case math.IsNaN(c.Values[row]):
		return `value: "-"`
	case c.High != nil:
		return "low: " + yamlNumber(c.Values[row]) + ", high: " + yamlNumber(c.High[row])
	}
	value := "value: " + yamlNumber(c.Values[row])
	if c.Up == nil {
		return value
	}
	switch down, up := c.Down[row], c.Up[row]; {
	case down == 0 && up == 0, math.IsNaN(down) && math.IsNaN(up): // HEPData refuses errors that are all zero
		return value
	case down == up:
		return value + ", errors: [{symerror: " + yamlNumber(up) + "}]"
	default:
		return value + ", errors: [{asymerror: {minus: " + yamlNumber(0-down) + ", plus: " + yamlNumber(up) + "}}]"
	}
}

// yamlText relies on Go's escapes being a subset of those of YAML's double quotes.
func yamlText(s string) string { return strconv.Quote(strings.ToValidUTF8(s, "\ufffd")) }

// yamlNumber writes 1e-05 as 1.0e-05: HEPData reads YAML 1.1, in which the former is a string. NaN becomes the
// empty string that marks the missing side of an error.
func yamlNumber(v float64) string {
	switch {
	case math.IsNaN(v):
		return `""`
	case math.IsInf(v, 1):
		return ".inf"
	case math.IsInf(v, -1):
		return "-.inf"
	}
	s := strconv.FormatFloat(v, 'g', -1, 64)
	if !strings.Contains(s, ".") {
		s = strings.Replace(s, "e", ".0e", 1)
	}
	return s
}
