// Package tables lays results out as columns, for files and for the report.
package present

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/format/export"
)

// Save writes a table in the format that the extension of path names.
func Save(columns export.Table, path string) error {
	if columns = Filled(columns); strings.EqualFold(filepath.Ext(path), ".tex") {
		columns = forPage(columns)
	}
	return columns.Save(path)
}

// Filled returns a table without the columns of numbers that have none.
func Filled(columns export.Table) export.Table {
	return slices.DeleteFunc(columns, func(c export.Column) bool {
		return len(c.Values) > 0 && !slices.ContainsFunc(c.Values, func(x float64) bool { return math.Abs(x) < math.Inf(1) })
	})
}

// forPage narrows a table to fit a page. A band becomes its median with errors of one sigma,
// and a column goes if another says much the same.
func forPage(columns export.Table) (narrow export.Table) {
	find := func(name string) int {
		return slices.IndexFunc(columns, func(c export.Column) bool { return c.Name == name })
	}
	replacements := map[string]string{
		"p0_obs": "Z_obs", "signal_events": "Z_exp", "CLs_exp": "limit_exp", "limit_obs": "cross_section_limit_obs", "limit_exp": "cross_section_limit_exp",
	}
	for _, c := range columns {
		replacement, replaceable := replacements[c.Name]
		inBand := strings.Contains(c.Name, "_exp_minus") || strings.Contains(c.Name, "_exp_plus")
		if !c.Independent && (inBand || c.Name == "name" || replaceable && find(replacement) >= 0) {
			continue
		}
		if low, high := find(c.Name+"_minus1"), find(c.Name+"_plus1"); low >= 0 && high >= 0 {
			c.Down = floats.SubTo(make([]float64, len(c.Values)), c.Values, columns[low].Values)
			c.Up = floats.SubTo(make([]float64, len(c.Values)), columns[high].Values, c.Values)
		}
		narrow = append(narrow, c)
	}
	return narrow
}

// rowsOf makes columns from a list of results.
type rowsOf[T any] []T

func (rows rowsOf[T]) numbers(name, tex, unit string, value func(T) float64) export.Column {
	c := export.Column{Name: name, TeX: tex, Unit: unit}
	for _, row := range rows {
		c.Values = append(c.Values, value(row))
	}
	return c
}

func (rows rowsOf[T]) words(name string, value func(T) string) export.Column {
	c := export.Column{Name: name}
	for _, row := range rows {
		c.Text = append(c.Text, value(row))
	}
	return c
}

// band returns a column for each entry of an expected band. symbol is TeX, without a superscript.
func (rows rowsOf[T]) band(name, symbol, unit string, value func(T) infer.Band) (columns export.Table) {
	for i, entry := range [][2]string{{"_minus2", `-2\sigma`}, {"_minus1", `-1\sigma`}, {"", `\mathrm{exp}`}, {"_plus1", `+1\sigma`}, {"_plus2", `+2\sigma`}} {
		columns = append(columns, rows.numbers(name+entry[0], fmt.Sprintf("$%s^{%s}$", symbol, entry[1]), unit, func(row T) float64 { return value(row)[i] }))
	}
	return columns
}

func independent(c export.Column) export.Column {
	c.Independent = true
	return c
}

func (rows rowsOf[T]) withErrors(name string, value func(T) (value, sigma float64)) export.Column {
	c := export.Column{Name: name, Values: make([]float64, len(rows)), Up: make([]float64, len(rows))}
	for i, row := range rows {
		c.Values[i], c.Up[i] = value(row)
	}
	c.Down = c.Up
	return c
}
