package present

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
)

// A landmark is a value that a measurement is compared with.
type landmark struct {
	at          float64
	name, label string
	color       plot.Color
}

// landmarks lists those of a parameter, with the prediction last.
func landmarks(r infer.Reference) []landmark {
	switch {
	case r.Null == nil:
		return nil
	case r.Strength:
		return []landmark{{*r.Null, "null", "No signal", plot.Purple}, {1, "nominal", "Nominal signal", plot.Red}}
	}
	return []landmark{{*r.Null, "null", "SM (null)", plot.Red}}
}

func landmarksWithin(r infer.Reference, ends [2]float64) []landmark {
	return only(landmarks(r), func(l landmark) bool { return l.at >= ends[0] && l.at <= ends[1] })
}

func (l landmark) rule(vertical bool) plot.Rule {
	return plot.Rule{At: l.at, Vertical: vertical, Name: l.name, Label: l.label, Color: l.color, Dash: plot.DashDotted}
}

func (l landmark) upright(from, to float64) plot.Line {
	return plot.Line{X: []float64{l.at, l.at}, Y: []float64{from, to}, Name: l.name, Label: l.label, Color: l.color, Width: 1}
}

// valueRows is a figure with a row for each of some named values. It adds their error bars to a panel, and their texts beside it.
// Some blank rows may come first, for a legend.
func valueRows(p plot.Panel, blank int, names []string, values plot.Points, texts []string) plot.Figure {
	const rowHeight, leastHeight, margin = 28, 70, 0.08 // in points, and as a share of the range
	p.Y.Categories = append(make([]string, blank), each(names, parameterSymbol)...)
	values.Y = plot.Positions(len(p.Y.Categories))[blank:]
	ends := slices.Clone(p.X.Include)
	for i, x := range values.X {
		ends = append(ends, x-orZero(values.Left[i]), x+orZero(values.Right[i]))
	}
	if room := margin * (slices.Max(ends) - slices.Min(ends)); !p.X.Log {
		p.X.Include = []float64{slices.Min(ends) - room, slices.Max(ends) + room}
	}
	p.Layers = append(p.Layers, values, plot.Remarks{X: values.X, Y: values.Y, Texts: texts, Name: "values"})
	return plot.Figure{Kind: "parameters", Panels: []plot.Panel{p}, Width: 280, Height: max(leastHeight, rowHeight*float64(len(p.Y.Categories)))}
}

// ParameterSummary draws each parameter of interest with its total and statistical errors, beside its prediction.
func ParameterSummary(r *infer.RankResult) plot.Figure {
	const halfBox, legendRows = 0.2, 2 // in rows
	all := r.Rankings()
	p := plot.Panel{X: plot.Axis{Label: "Best fit"}}
	total := plot.Points{Name: "total", Label: "Total"}
	statistical := plot.Region{Name: "statistical", Label: "Statistical", Color: plot.Orange}
	var predictions []plot.Layer
	for i, one := range all {
		row := float64(legendRows + i)
		total.X, total.Left, total.Right = append(total.X, one.MuHat), append(total.Left, orZero(one.Total.Down)), append(total.Right, orZero(one.Total.Up))
		low, high := one.MuHat-orZero(one.Statistical.Down), one.MuHat+orZero(one.Statistical.Up)
		statistical.Rings = append(statistical.Rings, []plot.XY{{low, row - halfBox}, {high, row - halfBox}, {high, row + halfBox}, {low, row + halfBox}})
		if marks := landmarks(one.Reference); marks != nil {
			l := marks[len(marks)-1]
			p.X.Include = append(p.X.Include, l.at)
			predictions = append(predictions, l.upright(row-0.5, row+0.5))
		}
	}
	p.Layers = append([]plot.Layer{statistical}, predictions...)
	p.Legend.Order = []string{"total", "statistical"}
	return valueRows(p, legendRows, each(all, func(one infer.Ranking) string { return one.POI }), total, each(all, splitErrorsText))
}

// splitErrorsText gives a best fit with its total error, and then the two parts of that, to the same decimals.
func splitErrorsText(r infer.Ranking) string {
	total := measureTeX(r.MuHat, r.Total.Down, r.Total.Up)
	sizes := only([]float64{r.Total.Down, r.Total.Up}, func(size float64) bool { return size > 0 })
	if len(sizes) == 0 {
		return "$" + total + "$"
	}
	part := func(u infer.Uncertainty) string {
		down, up := errorTeX(u.Down, slices.Min(sizes)), errorTeX(u.Up, slices.Min(sizes))
		return either(down == up, `\pm `+up, knownSides(fmt.Sprintf("{}^{+%s}_{-%s}", up, down)))
	}
	return fmt.Sprintf("$%s$  (stat. $%s$, syst. $%s$)", total, part(r.Statistical), part(r.Systematic))
}

// errorTeX shows part of an error to the second digit of the whole.
func errorTeX(part, whole float64) string {
	if math.IsNaN(part) {
		return "?"
	}
	return round.Decimals(part, max(0, 1-int(math.Floor(math.Log10(whole)))))
}

func measureTeX(value, down, up float64) string {
	return knownSides(round.Measure(value, down, up).TeX())
}

// knownSides leaves out an error that does not exist, as where a bound cuts an interval short.
func knownSides(tex string) string { return strings.NewReplacer("^{+?}", "", "_{-?}", "").Replace(tex) }

// Normalisations draws the free factors on whole samples, with their profile intervals where they have those, and else their Hessian errors.
func Normalisations(r *infer.FitResult) plot.Figure {
	const most = 60
	factors := only(r.Parameters, func(p infer.FittedParameter) bool { return p.Normalisation && !p.Fixed && !p.Unchosen })
	if len(factors) == 0 {
		return plot.Single(plot.Panel{X: plot.Axis{Label: "Normalisation"}, Y: plot.Axis{Categories: []string{""}}, Caption: []string{"The result names no free normalisation"}})
	}
	p := plot.Panel{X: plot.Axis{Label: "Normalisation", Include: []float64{1}}}
	if len(factors) > most {
		p.Title, factors = fmt.Sprintf("The first %d of %d", most, len(factors)), factors[:most]
	}
	values := plot.Points{Name: "best_fit"}
	var texts []string
	for _, f := range factors {
		down, up := f.Error, f.Error
		if f.Interval != nil {
			down, up = f.Value-f.Interval[0], f.Interval[1]-f.Value
		}
		values.X, values.Left, values.Right = append(values.X, f.Value), append(values.Left, orZero(down)), append(values.Right, orZero(up))
		texts = append(texts, "$"+measureTeX(f.Value, down, up)+"$"+either(f.AtBound, " (at a bound)", ""))
	}
	p.X.Log = slices.Max(values.X) > 10 && spansDecades(append([]float64{1}, values.X...), 2) // as where a factor is a number of events
	p.Layers = []plot.Layer{plot.Rule{At: 1, Vertical: true, Name: "nominal", Dash: plot.Dashed}}
	return valueRows(p, 0, each(factors, func(f infer.FittedParameter) string { return f.Name }), values, texts)
}
