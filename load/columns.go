package load

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/quantity"
)

// ErrNoNumbers is the error for columns in which no row holds numbers.
var ErrNoNumbers = errors.New("no row holds numbers")

// Rows are columns of numbers that belong together, row by row.
type Rows struct {
	Names   []string
	Columns [][]float64
	// Empty counts the rows that were left out for an empty cell, and Text those left out for a cell
	// that is no finite number. Notes report both.
	Empty, Text int
	Notes       []string
}

// Columns reads columns of numbers, each given as any of
//
//	1.5,2,4           the numbers themselves
//	file.csv          a table's only column
//	file.csv:mass     a column, by name or by number
//	file.csv:x,y      several
//	:weight           another column of the file before
//
// A table is streamed, so it may be of any size. A row is left out unless it has a number in every column.
func Columns(specs ...string) (*Rows, error) {
	rows, sources := new(Rows), 0
	for len(specs) > 0 {
		sources++
		if numbers, err := quantity.List(specs[0]); err == nil {
			rows.Names, rows.Columns = append(rows.Names, strings.TrimSuffix(fmt.Sprint("list ", len(rows.Names)+1), " 1")), append(rows.Columns, numbers)
			specs = specs[1:]
			continue
		}
		path, names, err := leadingColumns(specs)
		if err == nil {
			err = rows.readNamed(path, names)
		}
		if err != nil {
			return nil, err
		}
		specs = specs[len(names):]
	}
	for i, column := range rows.Columns {
		if len(column) != len(rows.Columns[0]) {
			return nil, fmt.Errorf("%q has %d numbers, but %q has %d; they must match row by row", rows.Names[0], len(rows.Columns[0]), rows.Names[i], len(column))
		}
	}
	if sources > 1 && rows.Empty+rows.Text > 0 {
		return nil, fmt.Errorf("%s, so its rows cannot be matched to others; put the columns in one file", rows.Notes[0])
	}
	return rows, nil
}

// leadingColumns returns the file of the first spec, and a column for each spec in a row that refers to it.
func leadingColumns(specs []string) (path string, names []string, err error) {
	path, name, err := cutPath(specs[0], isFile)
	names = []string{name}
	for _, spec := range specs[1:] {
		name, ok := strings.CutPrefix(strings.TrimPrefix(spec, path+":"), ":")
		if !ok && name == spec {
			break
		}
		names = append(names, name)
	}
	return path, names, err
}

// streamColumns opens a table and gives it to use, with the columns of some names, of which each may be a list.
func streamColumns(path string, names []string, use func(r *table.Reader, file string, columns []int) error) error {
	text, err := files.OpenText(path)
	if err != nil {
		return err
	}
	defer text.Close() //nolint:errcheck // It was only read.
	r, err := table.NewReader(files.Name(path), text)
	if err != nil {
		return err
	}
	var columns []int
	for _, name := range names {
		if column, err := r.Column(name); err == nil {
			columns = append(columns, column)
			continue
		}
		for part := range strings.SplitSeq(name, ",") {
			column, err := r.Column(part)
			if err != nil {
				return err
			}
			columns = append(columns, column)
		}
	}
	return use(r, files.Name(path), columns)
}

// chunkRows is the length of the pieces in which a column grows. Growing one slice would leave
// several times the column as garbage.
const chunkRows = 1 << 16

func (rows *Rows) read(r *table.Reader, file string, columns []int) error {
	full, growing := make([][][]float64, len(columns)), make([][]float64, len(columns))
	n, endsInTotal := 0, false
	skipped, err := r.Scan(columns, func(values []float64) {
		for i, x := range values {
			if len(growing[i]) == chunkRows {
				full[i], growing[i] = append(full[i], growing[i]), make([]float64, 0, chunkRows)
			}
			growing[i] = append(growing[i], x)
		}
		n, endsInTotal = n+1, columns[0] > 0 && table.IsTotal(r.Bytes(0))
	})
	if err != nil {
		return err
	}
	rows.noteSkipped(file, skipped)
	if r.Title != "" {
		rows.Notes = append(rows.Notes, fmt.Sprintf("%s: %.40q is taken for a title, and %.40q for the column's name", file, r.Title, r.Names()[0]))
	}
	if n == 0 {
		return fmt.Errorf("%s: %w under %q", file, ErrNoNumbers, r.Names()[columns[0]])
	}
	if endsInTotal && n > 1 {
		n--
		rows.Notes = append(rows.Notes, file+": the last row is a total, and is left out")
	}
	for i, column := range columns {
		rows.Names, rows.Columns = append(rows.Names, r.Names()[column]), append(rows.Columns, slices.Concat(append(full[i], growing[i])...)[:n])
		full[i] = nil
	}
	return nil
}

func (rows *Rows) noteSkipped(file string, s table.Skipped) {
	rows.Empty, rows.Text = rows.Empty+s.Empty, rows.Text+s.Text
	if s.Empty > 0 {
		rows.Notes = append(rows.Notes, fmt.Sprintf("%s: %d row(s) with an empty cell are left out", file, s.Empty))
	}
	if s.Text > 0 {
		rows.Notes = append(rows.Notes, fmt.Sprintf("%s: %d row(s) with a cell that is no number are left out, the first for %.40q on line %d",
			file, s.Text, s.FirstText, s.FirstLine))
	}
}

// Categories adds up how often each text occurs in a table's column, given as for Columns. A
// second spec, in the same file, weights the rows. The Rows returned have no columns.
func Categories(specs ...string) (counts map[string]float64, rows *Rows, err error) {
	counts, rows = map[string]float64{}, new(Rows)
	path, names, err := leadingColumns(specs)
	if err != nil {
		return nil, nil, err
	}
	return counts, rows, streamColumns(path, names, func(r *table.Reader, file string, columns []int) error {
		if len(columns) != len(specs) || len(columns) > 2 {
			return errors.New("categories come from one column, with any weights in the same file")
		}
		return rows.count(r, file, columns, counts)
	})
}

func (rows *Rows) count(r *table.Reader, file string, columns []int, counts map[string]float64) error {
	unlabelled := 0
	skipped, err := r.Scan(columns[1:], func(weights []float64) {
		if label := r.Bytes(columns[0]); len(label) > 0 {
			counts[string(label)] += floats.Prod(weights)
		} else {
			unlabelled++
		}
	})
	rows.Names = []string{r.Names()[columns[0]]}
	skipped.Empty += unlabelled
	rows.noteSkipped(file, skipped)
	rows.joinSpellings(file, counts)
	if err == nil && len(counts) == 0 {
		return fmt.Errorf("%s has nothing under %q", file, rows.Names[0])
	}
	return err
}

// joinSpellings joins the categories that are one text in two forms of Unicode, and notes those that only look alike.
func (rows *Rows) joinSpellings(file string, counts map[string]float64) {
	first := map[string]string{}
	var alike []string
	for _, label := range slices.Sorted(maps.Keys(counts)) {
		composed := norm.NFC.String(label)
		if composed != label {
			counts[composed] += counts[label]
			delete(counts, label)
		}
		key := strings.Join(strings.Fields(strings.ToLower(strings.TrimRight(norm.NFKC.String(label), "."))), " ")
		if other, seen := first[key]; !seen {
			first[key] = composed
		} else if other != composed && alike == nil {
			alike = []string{other, composed}
		}
	}
	if alike != nil {
		rows.Notes = append(rows.Notes, fmt.Sprintf("%s: %.40q and %.40q are counted apart; spell them alike if they are one category", file, alike[0], alike[1]))
	}
}
