package present

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// A text is a readable result in the making: lines, and tables whose columns line up.
// Nothing written to it can reach a terminal as a control code.
type text struct {
	buffer bytes.Buffer
	table  *tabwriter.Writer
}

func newText() *text {
	t := new(text)
	t.table = tabwriter.NewWriter(&t.buffer, 0, 0, 2, ' ', 0)
	return t
}

// line adds one line, which ends any table above it. line("") leaves a gap.
func (t *text) line(format string, args ...any) {
	fmt.Fprintln(t.table, printable(fmt.Sprintf(format, args...)))
}

// row adds a row to a table. A float64 is shown as by number, any other cell as by fmt.Sprint.
func (t *text) row(cells ...any) {
	shown := make([]string, len(cells))
	for i, cell := range cells {
		if x, ok := cell.(float64); ok {
			cell = number(x)
		}
		shown[i] = printable(fmt.Sprint(cell))
	}
	fmt.Fprintln(t.table, strings.TrimRight(strings.Join(shown, "\t"), "\t"))
}

func (t *text) bytes() []byte {
	_ = t.table.Flush() // a bytes.Buffer takes every write
	return t.buffer.Bytes()
}

// number shows x to four significant digits, or to the unit if it has up to seven.
// NaN, a value that does not exist, is a dash.
func number(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "-"
	case size >= 1e3 && size < 1e7:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}

// printable spells out control codes, line breaks and text-direction marks as Go escapes.
func printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// printableLines is printable for a message that may have several lines.
func printableLines(s string) string {
	lines := strings.Split(strings.TrimSpace(s), "\n")
	for i, line := range lines {
		lines[i] = printable(strings.ReplaceAll(line, "\t", "  "))
	}
	return strings.Join(lines, "\n")
}
