package table

import (
	"math"

	"github.com/wilks-hep/wilks/internal/round"
)

// Heading returns the column's name with its unit.
func (c Column) Heading() string { return withUnit(c.Name, c.Unit) }

// Cell returns a row of the column as people read it, rounded. It is empty where there is no value.
func (c Column) Cell(row int) string {
	if c.Text != nil {
		return c.Text[row]
	}
	return c.rounded(row, round.Measurement.String, func(number string) string { return number })
}

// rounded chooses the digits of a cell, and has a measurement or a plain number written in the caller's notation.
func (c Column) rounded(row int, measurement func(round.Measurement) string, number func(string) string) string {
	value := c.Values[row]
	switch {
	case math.IsNaN(value):
		return ""
	case c.Independent:
		return number(round.Coordinate(value))
	case c.Decimals > 0:
		return number(round.Decimals(value, c.Decimals))
	case c.Up != nil:
		return measurement(round.Measure(value, c.Down[row], c.Up[row]))
	}
	return number(round.Number(value))
}
