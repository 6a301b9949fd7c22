package table

import (
	"bytes"
	"cmp"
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
	columns [][]string
	// lines has the number of each row in the file, if it comes from one.
	lines []int
	// headings has the words of each name, once they are asked for.
	headings [][]string
	// low and high are the columns of the bin edges, or -1.
	low, high int
	// errors and labels are found when the first histogram is read.
	errors *Errors
	labels []string
	// namedAfter finds the columns whose names begin with another name, once they are asked for.
	namedAfter map[string][]int

	// Uses, if not nil, tells what the user has said that a column is for.
	Uses func(name string) Use
}

// A Use settles what a column holds, where its heading leaves a doubt.
type Use int

// The uses of a column.
const (
	Unstated Use = iota
	Yields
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
	t := &Table{Header: r.Header, columns: make([][]string, len(r.names))}
	for r.next() {
		if len(t.lines) == min(maxRows, maxCells/len(t.columns)) {
			return nil, fmt.Errorf("%s has more than the limit of %d rows or %d cells for a table of yields", name, maxRows, maxCells)
		}
		t.lines = append(t.lines, r.line)
		row := texts(r.cells)
		for i, column := range t.columns {
			t.columns[i] = append(column, cellOf(row, i))
		}
	}
	if r.err != nil || t.lines == nil {
		return nil, cmp.Or(r.err, fmt.Errorf("%s has no rows below its header", name))
	}
	if err := t.dropTotal(); err != nil {
		return nil, err
	}
	t.low, t.high = t.edgeColumns()
	return t, nil
}

// dropTotal leaves out a row that is labelled as a total, and is the sum of the others in some column.
func (t *Table) dropTotal() error {
	var labelled []int
	for row := range t.lines {
		if slices.ContainsFunc(t.columns, func(cells []string) bool { return IsTotal([]byte(cells[row])) }) {
			labelled = append(labelled, row)
		}
	}
	if len(labelled) == 0 || t.Rows() == 1 {
		return nil
	}
	for column := range t.columns {
		values := t.anyNumbers(column)
		sum := floats.Sum(values)
		for _, row := range slices.Backward(labelled) {
			if IsSum(values[row], sum-values[row]) {
				t.lines = slices.Delete(t.lines, row, row+1)
				for i, cells := range t.columns {
					t.columns[i] = slices.Delete(cells, row, row+1)
				}
				return nil
			}
		}
	}
	if last := t.Rows() - 1; IsTotal([]byte(t.Text(last, 0))) {
		return t.Errorf(last, "%q may be a total or a row of its own, as it is not the sum of the rows above; delete or rename it", t.Text(last, 0))
	}
	return nil
}

// IsSum reports whether a total equals the sum of some cells, but for their rounding.
func IsSum(total, sum float64) bool {
	const tolerance = 0.05
	return total != 0 && math.Abs(sum-total) <= tolerance*math.Abs(total)
}

// IsTotal reports whether a row's label begins with the word "total" or "sum".
func IsTotal(label []byte) bool {
	word, _, _ := bytes.Cut(label, []byte(" "))
	word = bytes.TrimRight(word, "sS:")
	return bytes.EqualFold(word, []byte("total")) || bytes.EqualFold(word, []byte("sum"))
}

// Rows returns the number of rows.
func (t *Table) Rows() int { return len(t.lines) }

// Text returns a cell, trimmed and unquoted.
func (t *Table) Text(row, column int) string { return cellOf(t.columns[column], row) }

// Select returns a table of some rows.
func (t *Table) Select(rows []int) *Table {
	part := &Table{Header: t.Header, columns: make([][]string, len(t.columns))}
	for _, row := range rows {
		part.lines = append(part.lines, t.lines[row])
		for i, cells := range t.columns {
			part.columns[i] = append(part.columns[i], cells[row])
		}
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
	values = make([]float64, len(t.columns[column]))
	for row := range values {
		if values[row], err = t.Number(row, column); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// anyNumbers returns a column in which text counts as zero.
func (t *Table) anyNumbers(column int) []float64 {
	values := make([]float64, t.Rows())
	for row, cell := range t.columns[column] {
		values[row], _ = t.marks.parse([]byte(cell))
	}
	return values
}

func (t *Table) isNumeric(column int) bool { return HasNumber(t.columns[column]) }

// HasDigits reports whether a column holds numbers, even flawed ones such as "5%" or "400 GeV".
func (t *Table) HasDigits(column int) bool {
	return t.isNumeric(column) || slices.ContainsFunc(t.columns[column], leadingDigit().MatchString)
}

func (t *Table) use(column int) Use {
	if t.Uses == nil {
		return Unstated
	}
	return max(t.Uses(t.names[column]), t.Uses(bare(t.names[column])), t.Uses(strconv.Itoa(column+1)))
}
