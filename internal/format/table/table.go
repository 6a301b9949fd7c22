package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/files"
)

// A Table is a whole file in memory, in which every number that is asked for must be there.
type Table struct {
	Header
	rows [][]string
	// lines has the number of each row in the file, if it comes from one.
	lines []int
	// headings has the words of each name, once they are asked for.
	headings [][]string
	// low and high are the columns of the bin edges, or -1.
	low, high int
	// errors and labels are found when the first histogram is read.
	errors *Errors
	labels []string

	// Uses, if not nil, tells what the user has said that a column is for.
	Uses func(name string) Use
}

// A Use settles what a column holds, where its heading leaves a doubt.
type Use int

// The uses of a column.
const (
	Unstated Use = iota
	WholeError
	Variation
)

// The largest Table. It allows for the largest covariance, with a row per pair of bins.
const maxRows, maxCells = 4_000_000, 20_000_000

// Read reads the file at path, which may be "-" or gzipped.
func Read(path string) (*Table, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(files.Name(path), text)
}

// Parse reads UTF-8 text. Errors call it by name. A row labelled "total" or "sum" is left out.
func Parse(name string, text []byte) (*Table, error) {
	r, err := NewReader(name, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	t := &Table{Header: r.Header}
	for cells := 0; r.next(); {
		if cells += len(r.cells); cells > maxCells || len(t.rows) == maxRows {
			return nil, fmt.Errorf("%s has more than the limit of %d rows or %d cells for a table of yields", name, maxRows, maxCells)
		}
		t.rows, t.lines = append(t.rows, texts(r.cells)), append(t.lines, r.line)
	}
	if r.err != nil {
		return nil, r.err
	}
	if err := t.dropTotals(); err != nil {
		return nil, err
	}
	if len(t.rows) == 0 {
		return nil, fmt.Errorf("%s has no rows below its header", name)
	}
	t.low, t.high = t.edgeColumns()
	return t, nil
}

// dropTotals leaves out a row that is labelled as a total, and is the sum of the others in some column.
func (t *Table) dropTotals() error {
	var labelled []int
	for row, cells := range t.rows {
		if slices.ContainsFunc(cells, func(cell string) bool { return IsTotal([]byte(cell)) }) {
			labelled = append(labelled, row)
		}
	}
	if len(labelled) == 0 || len(t.rows) == 1 {
		return nil
	}
	const tolerance = 0.05 // for rounded cells
	for column := range t.names {
		values := make([]float64, len(t.rows))
		for row := range values {
			values[row], _ = t.marks.parse([]byte(t.Text(row, column))) // Text counts as zero.
		}
		sum := floats.Sum(values)
		for _, row := range slices.Backward(labelled) {
			if x := values[row]; x != 0 && math.Abs(sum-2*x) <= tolerance*math.Abs(x) {
				t.rows, t.lines = slices.Delete(t.rows, row, row+1), slices.Delete(t.lines, row, row+1)
				return nil
			}
		}
	}
	if last := len(t.rows) - 1; IsTotal([]byte(t.Text(last, 0))) {
		return t.Errorf(last, "%q may be a total or a row of its own, as it is not the sum of the rows above; delete or rename it", t.Text(last, 0))
	}
	return nil
}

// IsTotal reports whether a row's label begins with the word "total" or "sum".
func IsTotal(label []byte) bool {
	word, _, _ := bytes.Cut(label, []byte(" "))
	word = bytes.TrimRight(word, "sS:")
	return bytes.EqualFold(word, []byte("total")) || bytes.EqualFold(word, []byte("sum"))
}

// Rows returns the number of rows.
func (t *Table) Rows() int { return len(t.rows) }

// Text returns a cell, trimmed and unquoted.
func (t *Table) Text(row, column int) string {
	if column >= len(t.rows[row]) {
		return ""
	}
	return t.rows[row][column]
}

// Texts returns a column's cells.
func (t *Table) Texts(column int) []string {
	cells := make([]string, len(t.rows))
	for row := range cells {
		cells[row] = t.Text(row, column)
	}
	return cells
}

// Select returns a table of some rows.
func (t *Table) Select(rows []int) *Table {
	part := &Table{Header: t.Header, low: t.low, high: t.high}
	for _, row := range rows {
		part.rows, part.lines = append(part.rows, t.rows[row]), append(part.lines, t.lines[row])
	}
	return part
}

// Errorf returns an error that names the file and a row's line.
func (t *Table) Errorf(row int, format string, args ...any) error {
	if t.lines == nil {
		return fmt.Errorf("bin %d: %w", row+1, fmt.Errorf(format, args...))
	}
	return fmt.Errorf("%s, line %d: %w", t.source, t.lines[row], fmt.Errorf(format, args...))
}

// Number returns a cell that must hold a number.
func (t *Table) Number(row, column int) (float64, error) {
	return t.number(row, column, t.Text(row, column))
}

func (t *Table) number(row, column int, cell string) (float64, error) {
	x, err := t.marks.parse([]byte(cell))
	switch {
	case errors.Is(err, errEmpty):
		return 0, t.Errorf(row, "column %q %w", t.names[column], err)
	case err != nil:
		return 0, t.Errorf(row, "column %q holds %q, which %w", t.names[column], cell, err)
	}
	return x, nil
}

// Numbers returns a column that must hold a number in every row.
func (t *Table) Numbers(column int) (values []float64, err error) {
	values = make([]float64, len(t.rows))
	for row := range values {
		if values[row], err = t.Number(row, column); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// IsNumeric reports whether a column holds any number.
func (t *Table) IsNumeric(column int) bool { return t.anyCell(column, isNumber) }

// HasDigits reports whether a column holds numbers, even flawed ones such as "5%" or "400 GeV".
func (t *Table) HasDigits(column int) bool {
	return t.anyCell(column, func(cell string) bool { return isNumber(cell) || leadingDigit().MatchString(cell) })
}

func (t *Table) anyCell(column int, test func(string) bool) bool {
	return slices.ContainsFunc(t.rows, func(row []string) bool { return column < len(row) && test(row[column]) })
}

func (t *Table) use(column int) Use {
	if t.Uses == nil {
		return Unstated
	}
	return max(t.Uses(t.names[column]), t.Uses(bare(t.names[column])), t.Uses(strconv.Itoa(column+1)))
}
