// Package table holds a table as a value, and writes it as CSV, LaTeX or a HEPData data file. It knows no statistics.
package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/finite"
	csv "github.com/wilks-hep/wilks/internal/format/table"
)

// A Table is columns of equal length.
type Table []Column

// A Column holds numbers or text. Its name, unit and text are written literally in every format.
type Column struct {
	Name, Unit string
	// TeX, such as `$\mathrm{CL}_s$`, stands for Name in LaTeX and HEPData. It is written as it is, so it must never
	// hold anything from an input file.
	TeX string
	// Independent marks what was chosen, like a mass or a region, rather than found. HEPData lists those first.
	Independent bool

	Text     []string  // either this,
	Values   []float64 // or these, where NaN is an empty cell
	Down, Up []float64 // optional errors, as distances from the values

	// High, if set, has the upper edges of bins whose lower ones are the Values of an independent column.
	High []float64

	// Decimals, if not zero, is how many are shown where the values are rounded.
	Decimals int
	// Detail leaves the column out of LaTeX, which must fit a page, unless it is independent.
	Detail bool
	// BandLow and BandHigh, if set, are the ends of a band about the values, which LaTeX shows as their errors.
	BandLow, BandHigh []float64

	typeset []string // the texts that are LaTeX
}

var encoders = map[string]func(Table, *bytes.Buffer) error{".csv": Table.writeCSV, ".tex": Table.latex, ".yaml": Table.hepData, ".yml": Table.hepData}

// CheckPath reports whether a table can be written under this name, so that a command can refuse before it works.
func CheckPath(path string) error {
	if encoders[files.Extension(path)] == nil {
		return fmt.Errorf("cannot tell the format of the table %q: end its name in .csv, .tex or .yaml (for HEPData)", path)
	}
	return nil
}

// Encode returns the table in the format that the extension of path names.
func (t Table) Encode(path string) ([]byte, error) {
	if err := CheckPath(path); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err := t.check()
	if err == nil {
		err = encoders[files.Extension(path)](t.Filled(), &out)
	}
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", path, err)
	}
	return out.Bytes(), nil
}

// Save writes the table to a file, atomically.
func (t Table) Save(path string) error {
	data, err := t.Encode(path)
	if err != nil {
		return err
	}
	return files.Write(path, data)
}

// Rows returns the number of rows.
func (t Table) Rows() int {
	if len(t) == 0 {
		return 0
	}
	return t[0].rows()
}

func (c Column) rows() int { return len(c.Text) + len(c.Values) }

// Filled returns the table without the columns of numbers that have none. Every file is written from that.
func (t Table) Filled() Table {
	return slices.DeleteFunc(slices.Clone(t), func(c Column) bool {
		return len(c.Values) > 0 && !slices.ContainsFunc(c.Values, finite.Is)
	})
}

func (t Table) check() error {
	if len(t) == 0 {
		return errors.New("the table has no column")
	}
	for _, c := range t {
		optional := func(a, b []float64) bool {
			return a == nil && b == nil || len(a) == len(c.Values) && len(b) == len(a) && c.Text == nil
		}
		switch {
		case c.rows() != t.Rows():
			return fmt.Errorf("column %q has %d rows, and the first has %d", c.Name, c.rows(), t.Rows())
		case c.Text != nil && c.Values != nil:
			return fmt.Errorf("column %q has both text and numbers", c.Name)
		case !optional(c.Down, c.Up) || !optional(c.BandLow, c.BandHigh):
			return fmt.Errorf("the errors or the band of column %q do not match its values", c.Name)
		case c.High != nil && (!c.Independent || !optional(c.High, c.High)):
			return fmt.Errorf("column %q has upper edges, so it must be independent and have a lower one for each", c.Name)
		case c.Independent && c.Up != nil:
			return fmt.Errorf("column %q is independent, so it can have no errors", c.Name)
		}
	}
	return nil
}

func withUnit(name, unit string) string {
	if unit == "" {
		return name
	}
	return name + " [" + unit + "]"
}

// withEdgesApart gives the two edges of bins a column each.
func (t Table) withEdgesApart() (apart Table) {
	for _, c := range t {
		if c.High == nil {
			apart = append(apart, c)
			continue
		}
		apart = append(apart,
			Column{Name: c.Name + " from", Unit: c.Unit, Independent: true, Values: c.Values},
			Column{Name: c.Name + " to", Unit: c.Unit, Independent: true, Values: c.High})
	}
	return apart
}

// csv keeps every digit, and gives errors columns of their own.
func (t Table) writeCSV(out *bytes.Buffer) error {
	var flat Table
	for _, c := range t.withEdgesApart() {
		flat = append(flat, c)
		if c.Up != nil {
			flat = append(flat, Column{Name: c.Name + "_error_down", Unit: c.Unit, Values: c.Down}, Column{Name: c.Name + "_error_up", Unit: c.Unit, Values: c.Up})
		}
	}
	w := csv.NewWriter(out)
	cells := make([]any, len(flat))
	for i, c := range flat {
		cells[i] = c.Heading()
	}
	w.Row(cells...)
	for row := range t.Rows() {
		for i, c := range flat {
			if c.Text != nil {
				cells[i] = c.Text[row]
			} else {
				cells[i] = c.Values[row]
			}
		}
		w.Row(cells...)
	}
	return w.Flush()
}
