package table

import (
	"math"
	"slices"
	"strconv"

	"github.com/wilks-hep/wilks/internal/format/export"
)

// A grid is a table by rows.
type grid struct {
	Headings []cell
	Rows     [][]cell
}

type cell struct {
	Text    string
	Numeric bool
	// Key has every digit of a number, to sort by. It is empty where there is none.
	Key string
}

// gridOf leaves out the columns that have nothing to show.
func gridOf(t Table) (g grid) {
	for _, c := range t.Table {
		cells := cellsOf(c)
		if !slices.ContainsFunc(cells, func(c cell) bool { return c.Text != "" }) {
			continue
		}
		heading := cell{Text: c.Name, Numeric: c.Text == nil}
		if c.Unit != "" {
			heading.Text += " [" + c.Unit + "]"
		}
		if g.Headings = append(g.Headings, heading); g.Rows == nil {
			g.Rows = make([][]cell, len(cells))
		}
		for i := range g.Rows {
			g.Rows[i] = append(g.Rows[i], cells[i])
		}
	}
	return g
}

func cellsOf(c export.Column) (cells []cell) {
	for _, text := range c.Text {
		cells = append(cells, cell{Text: text})
	}
	for i, value := range c.Values {
		number := cell{Numeric: true}
		if math.Abs(value) < math.Inf(1) {
			number.Text, number.Key = rounded(value, 4), strconv.FormatFloat(value, 'g', -1, 64)
			if c.Up != nil && c.Up[i] > 0 {
				number.Text = withError(value, c.Up[i])
			}
		}
		cells = append(cells, number)
	}
	return cells
}

func rounded(x float64, digits int) string {
	if size := math.Abs(x); size >= 1e3 && size < 1e9 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

// withError shows a value to the second digit of its error, or the third if the first is small.
func withError(value, sigma float64) string {
	decimals := max(1-int(math.Floor(math.Log10(sigma/2.5))), 0)
	if decimals > 6 || math.Abs(value)+sigma > 1e9 {
		return rounded(value, 4) + " ± " + rounded(sigma, 2)
	}
	unit := math.Pow10(decimals)
	return strconv.FormatFloat(math.Round(value*unit)/unit+0, 'f', decimals, 64) + " ± " + strconv.FormatFloat(sigma, 'f', decimals, 64)
}
