package present

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/present/plot"
)

// hasRows reports whether a panel has a row for each of some names, as pulls have.
func hasRows(p plot.Panel) bool { return p.Y.Categories != nil && p.X.Categories == nil }

// onRow moves what lies on a panel's rows. Bands and rules span them all, and stay.
func onRow(layer plot.Layer, move func(row float64) float64) plot.Layer {
	if is[plot.Rule](layer) {
		return layer
	}
	return motion{func(x float64) float64 { return x }, move}.moved(layer)
}

func onRows(layers []plot.Layer, move func(row float64) float64) []plot.Layer {
	return each(layers, func(layer plot.Layer) plot.Layer { return onRow(layer, move) })
}

// inOneColumn undoes the setting of a long list of rows in columns. The last of those has the legend.
func inOneColumn(f plot.Figure) plot.Figure {
	if f.Columns < 2 || len(f.Panels) < 2 || slices.ContainsFunc(f.Panels, func(p plot.Panel) bool {
		return !hasRows(p) || p.X.Label != pullLabel || len(p.Layers) != len(f.Panels[0].Layers)
	}) {
		return f
	}
	whole, last := f.Panels[0], f.Panels[len(f.Panels)-1]
	whole.Y.Categories, whole.Layers = nil, nil
	for column, p := range f.Panels {
		above := float64(len(whole.Y.Categories))
		for i, layer := range onRows(p.Layers, func(row float64) float64 { return row + above }) {
			if role, k := describe(last.Layers[i]); role == dots {
				whole.Layers = append(whole.Layers, dressed(layer, k))
			} else if column == 0 {
				whole.Layers = append(whole.Layers, layer)
			}
		}
		whole.Y.Categories = append(whole.Y.Categories, only(p.Y.Categories, func(name string) bool { return name != "" })...)
	}
	f.Panels, f.Columns = []plot.Panel{whole}, 1
	return f
}

// inColumns sets a long list of rows in columns.
func inColumns(f plot.Figure) plot.Figure {
	const mostRows = 40
	if len(f.Panels) != 1 || !hasRows(f.Panels[0]) || len(f.Panels[0].Y.Categories) <= mostRows {
		return f
	}
	whole := f.Panels[0]
	n := len(whole.Y.Categories)
	f.Columns = (n + mostRows - 1) / mostRows
	rows := (n + f.Columns - 1) / f.Columns
	names := slices.Concat(whole.Y.Categories, make([]string, rows*f.Columns-n))
	f.Panels = indexed(f.Columns, func(column int) plot.Panel {
		p := whole
		p.Y.Categories = names[column*rows:][:rows]
		p.Layers = onRows(p.Layers, func(row float64) float64 {
			row -= float64(column * rows)
			return either(row > -0.5 && row < float64(rows)-0.5, row, math.NaN())
		})
		if column > 0 {
			p.Title, p.Caption = "", nil
		}
		if column < f.Columns-1 {
			p.Layers = each(p.Layers, unlabelled)
		}
		return p
	})
	return f
}

func unlabelled(layer plot.Layer) plot.Layer {
	_, k := describe(layer)
	k.label = ""
	return dressed(layer, k)
}

// alignRows gives every panel the rows of all, and each scenario its own height within a row.
func (o *overlaying) alignRows() {
	const spread = 0.8 // of a row
	type rowName struct {
		text   string
		repeat int // as long names that are cut short may look the same
	}
	var names []string
	rowOf, share := map[rowName]int{}, spread/float64(len(o.panels))
	for i, p := range o.panels {
		seen := map[string]int{}
		rows := each(p.Y.Categories, func(text string) int {
			seen[text]++
			name := rowName{text, seen[text]}
			if _, known := rowOf[name]; !known {
				rowOf[name], names = len(names), append(names, text)
			}
			return rowOf[name]
		})
		shift := func(y float64) float64 { // from the panel's own row to that of all
			row := math.Round(y)
			if !(row >= 0 && row < float64(len(rows))) {
				return 0
			}
			return float64(rows[int(row)]) - row
		}
		o.panels[i].Layers = each(p.Layers, func(layer plot.Layer) plot.Layer {
			if line, ok := layer.(plot.Line); ok && isLandmark(layer) { // It spans its row.
				return onRow(layer, func(y float64) float64 { return y + shift(stat.Mean(line.Y, nil)) })
			}
			return onRow(layer, func(y float64) float64 {
				return math.Round(y) + shift(y) + (float64(i)+0.5+y-math.Round(y))*share - spread/2
			})
		})
	}
	for i := range o.panels {
		o.panels[i].Y.Categories = names
	}
}
