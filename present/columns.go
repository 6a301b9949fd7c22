package present

import (
	"fmt"

	"github.com/wilks-hep/wilks/infer"
	csv "github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/present/table"
)

// rowsOf makes columns from a list of results.
type rowsOf[T any] []T

func (rows rowsOf[T]) numbers(name, tex, unit string, value func(T) float64) table.Column {
	return table.Column{Name: name, TeX: tex, Unit: unit, Values: each(rows, value)}
}

func (rows rowsOf[T]) plain(name string, value func(T) float64) table.Column {
	return rows.numbers(name, "", "", value)
}

func (rows rowsOf[T]) words(name string, value func(T) string) table.Column {
	return table.Column{Name: name, Text: each(rows, value)}
}

// coordinate returns an independent column, under a heading that may hold its unit.
func (rows rowsOf[T]) coordinate(heading string, value func(T) float64) table.Column {
	name, unit := csv.SplitUnit(heading)
	return independent(rows.numbers(name, "", unit, value))
}

func (rows rowsOf[T]) withErrors(name string, value, sigma func(T) float64) table.Column {
	return table.Column{Name: name, Values: each(rows, value), Down: each(rows, sigma), Up: each(rows, sigma)}
}

// band returns a column for each entry of an expected band. symbol is TeX, without a superscript.
// In LaTeX the band becomes its median, with errors of one sigma.
func (rows rowsOf[T]) band(name, symbol, unit string, value func(T) infer.Band) (columns table.Table) {
	for i, entry := range [][2]string{{"_minus2", `-2\sigma`}, {"_minus1", `-1\sigma`}, {"", `\mathrm{exp}`}, {"_plus1", `+1\sigma`}, {"_plus2", `+2\sigma`}} {
		column := rows.numbers(name+entry[0], fmt.Sprintf("$%s^{%s}$", symbol, entry[1]), unit, func(row T) float64 { return value(row)[i] })
		columns = append(columns, detail(i != median, column))
	}
	columns[median].BandLow, columns[median].BandHigh = columns[median-1].Values, columns[median+1].Values
	if symbol == lowerSymbol { // whose band runs downwards
		columns[median].BandLow, columns[median].BandHigh = columns[median].BandHigh, columns[median].BandLow
	}
	return columns
}

// median is its place in an infer.Band.
const median = 2

func independent(c table.Column) table.Column {
	c.Independent = true
	return c
}

// detail leaves a column out of LaTeX if another says much the same.
func detail(redundant bool, c table.Column) table.Column {
	c.Detail = c.Detail || redundant
	return c
}
