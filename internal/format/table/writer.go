package table

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/lazy"
)

// A Writer writes CSV in which no text can become a spreadsheet formula.
type Writer struct {
	csv    *csv.Writer
	record []string
}

// NewWriter returns a Writer, which must be flushed.
func NewWriter(w io.Writer) *Writer {
	return &Writer{csv: csv.NewWriter(w)}
}

// Row writes one row. A float64 keeps every digit; NaN is an empty cell.
// Anything else is text, with an apostrophe before it if a spreadsheet would evaluate it.
func (w *Writer) Row(cells ...any) {
	w.record = w.record[:0]
	for _, cell := range cells {
		w.record = append(w.record, format(cell))
	}
	_ = w.csv.Write(w.record) // Flush returns the error.
}

// Header writes a row of text.
func (w *Writer) Header(names ...string) {
	cells := make([]any, len(names))
	for i, name := range names {
		cells[i] = name
	}
	w.Row(cells...)
}

// Flush writes what is buffered and returns the first error.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

func format(cell any) string {
	switch x := cell.(type) {
	case float64:
		if math.IsNaN(x) {
			return ""
		}
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+"))
	case int:
		return strconv.Itoa(x)
	}
	return formulaStart().ReplaceAllString(fmt.Sprint(cell), "$1'$2")
}

// formulaStart matches where a spreadsheet would begin a formula: at the start of a text,
// and wherever one that splits at semicolons or tabs would start a new cell.
var formulaStart = lazy.Regexp(`((?:^|[;\t\r\n])[ "]*)([=+@-])`)
