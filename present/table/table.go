// Package export writes a table of results as CSV, LaTeX or a HEPData data file.
package table

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/table"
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
	High     []float64 // optional, in an independent column: the upper edges of bins, whose lower edges are Values
}

// CheckPath reports whether a table can be written under this name, so that a command can refuse before it works.
func CheckPath(path string) error {
	_, err := encoderFor(path)
	return err
}

func encoderFor(path string) (func(Table, *bytes.Buffer) error, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		return Table.csv, nil
	case ".tex":
		return Table.latex, nil
	case ".yaml", ".yml":
		return Table.hepData, nil
	}
	return nil, fmt.Errorf("cannot tell the format of the table %q: end its name in .csv, .tex or .yaml (for HEPData)", path)
}

// Encode returns the table in the format that the extension of path names.
func (t Table) Encode(path string) ([]byte, error) {
	encode, err := encoderFor(path)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if err = t.check(); err == nil {
		err = encode(t, &out)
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

func (c Column) rows() int { return len(c.Text) + len(c.Values) }

func (t Table) check() error {
	if len(t) == 0 {
		return errors.New("the table has no column")
	}
	for _, c := range t {
		optional := func(v []float64) bool { return v == nil || len(v) == len(c.Values) && c.Text == nil }
		switch {
		case c.rows() != t[0].rows():
			return fmt.Errorf("column %q has %d rows, and the first has %d", c.Name, c.rows(), t[0].rows())
		case c.Text != nil && c.Values != nil:
			return fmt.Errorf("column %q has both text and numbers", c.Name)
		case !optional(c.Down) || !optional(c.Up) || !optional(c.High) || (c.Down == nil) != (c.Up == nil):
			return fmt.Errorf("the errors or bin edges of column %q do not match its values", c.Name)
		case c.Independent && c.Up != nil || !c.Independent && c.High != nil:
			return fmt.Errorf("column %q: bins belong to independent columns, and errors to the others", c.Name)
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

// csv keeps every digit, and gives errors and bin edges columns of their own.
func (t Table) csv(out *bytes.Buffer) error {
	var flat Table
	for _, c := range t {
		part := func(suffix string, values []float64) Column {
			return Column{Name: c.Name + suffix, Unit: c.Unit, Values: values}
		}
		switch {
		case c.High != nil:
			flat = append(flat, part("_low", c.Values), part("_high", c.High))
		case c.Up != nil:
			flat = append(flat, c, part("_error_down", c.Down), part("_error_up", c.Up))
		default:
			flat = append(flat, c)
		}
	}
	w := table.NewWriter(out)
	cells := make([]any, len(flat))
	for i, c := range flat {
		cells[i] = withUnit(c.Name, c.Unit)
	}
	w.Row(cells...)
	for row := range t[0].rows() {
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
