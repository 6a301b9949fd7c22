package present

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
)

// Ranking draws the largest impacts on each parameter of interest, with their parameters' pulls.
func Ranking(r *infer.RankResult, most int) plot.Figure {
	return sideBySide(each(r.Rankings(), func(r infer.Ranking) plot.Panel { return rankingPanel(r, most) })).Of("ranking")
}

// sideBySide has a panel for each parameter of interest.
func sideBySide(panels []plot.Panel) plot.Figure {
	if len(panels) == 1 {
		return plot.Single(panels[0])
	}
	return plot.Gallery(panels...)
}

func rankingPanel(r infer.Ranking, most int) plot.Panel {
	impacts := r.Impacts[:min(most, len(r.Impacts))]
	p := plot.Panel{
		X: plot.Axis{Label: pullLabel, Symmetric: true, Include: []float64{2}}, Top: plot.Axis{Label: "Impact on " + parameterSymbol(r.POI), Symmetric: true},
	}
	if len(impacts) == 0 {
		p.Y.Categories, p.Caption = []string{""}, []string{"No nuisance parameter is ranked"}
		return p
	}
	bars := []plot.Bars{
		{Color: plot.Blue, Label: `Post-fit, $+1\sigma$`}, {Color: plot.Orange, Label: `Post-fit, $-1\sigma$`},
		{Color: plot.Blue, Label: `Pre-fit, $+1\sigma$`, Open: true}, {Color: plot.Orange, Label: `Pre-fit, $-1\sigma$`, Open: true},
	}
	for _, impact := range impacts {
		p.Y.Categories = append(p.Y.Categories, shortName(impact.Name)+estimateMark(impact))
		for k, change := range []float64{impact.PostFit.Up, impact.PostFit.Down, impact.PreFit.Up, impact.PreFit.Down} {
			bars[k].Values = append(bars[k].Values, change)
		}
	}
	// Where both shifts go the same way, the shorter bar is drawn again on top.
	hidden := plot.Bars{Color: plot.Blue, Values: each(impacts, func(i infer.Impact) float64 {
		up, down := i.PostFit.Up, i.PostFit.Down
		return either(up*down > 0 && math.Abs(up) < math.Abs(down), up, math.NaN())
	})}
	for _, b := range slices.Insert(bars, 2, hidden) {
		b.Top = true
		p.Layers = append(p.Layers, b)
	}
	if slices.ContainsFunc(r.Impacts, isEstimated) {
		p.Title = fmt.Sprintf("The %d largest of %d impacts", len(impacts), len(r.Impacts))
	}
	pulls := pullMarkers(each(impacts, func(i infer.Impact) infer.FittedParameter { return i.FittedParameter }))
	pulls.Label = "Pull"
	p.Layers = append(p.Layers, plot.Rule{At: -1, Vertical: true, Dash: plot.Dashed}, plot.Rule{At: 1, Vertical: true, Dash: plot.Dashed}, pulls)
	if r.Global != nil {
		p.Layers = append(p.Layers, globalMarkers(impacts))
	}
	return p
}

func isEstimated(i infer.Impact) bool { return i.Estimated }

func estimateMark(i infer.Impact) string { return either(i.Estimated, " (estimated)", "") }

// globalMarkers has a circle for each impact. It lies a little low, where no pull hides it.
func globalMarkers(impacts []infer.Impact) plot.Points {
	const offset, size = 0.22, 5 // in rows, and in points
	points := plot.Points{Y: plot.Positions(len(impacts)), Label: `Global, $+1\sigma$`, Color: plot.Purple, Size: size, Open: true, Top: true}
	points.X = each(impacts, func(i infer.Impact) float64 { return i.Global })
	floats.AddConst(offset, points.Y)
	return points
}

// An uncertainty has wholeParts before its groups. A figure or a text shows mostSources in all.
const (
	wholeParts  = 3
	mostSources = wholeParts + 30
)

// Breakdown draws the parts of each parameter of interest's uncertainty.
func Breakdown(r *infer.RankResult) plot.Figure {
	return sideBySide(each(r.Rankings(), breakdownPanel)).Of("ranking")
}

func breakdownPanel(r infer.Ranking) plot.Panel {
	p := plot.Panel{X: plot.Axis{Label: "Uncertainty of " + parameterSymbol(r.POI), Symmetric: true}}
	parts := r.Parts()
	if len(parts) > mostSources {
		parts, p.Title = parts[:mostSources], fmt.Sprintf("The largest of %d groups", len(r.Groups))
	}
	up, down := plot.Bars{Color: plot.Blue}, plot.Bars{Color: plot.Orange}
	for _, part := range parts {
		p.Y.Categories = append(p.Y.Categories, shortName(part.Name))
		up.Values, down.Values = append(up.Values, part.Up), append(down.Values, -part.Down)
	}
	p.Layers = []plot.Layer{up, down, plot.Rule{Vertical: true, Color: plot.Black}}
	if r.Global != nil {
		global := each(parts, func(part infer.GroupImpact) float64 { return part.Global })
		negated := each(global, func(size float64) float64 { return -size })
		for _, side := range [][]float64{global, negated} {
			p.Layers = append(p.Layers, plot.Bars{Values: side, Label: "Global", Color: plot.Purple, Open: true})
		}
	}
	if len(r.Groups) > 0 {
		p.Layers = append(p.Layers, plot.Rule{At: wholeParts - 0.5, Dash: plot.Dashed})
	}
	return p
}

// RankText words the parts of the uncertainty, and the top impacts.
func RankText(r *infer.RankResult, top int) (t Text) {
	for _, ranking := range r.Rankings() {
		t.Section(rankingText(ranking, top))
	}
	t.Section(channelText(r.Channels))
	return t
}

func rankingText(r infer.Ranking, top int) (t Text) {
	t.Line("Best fit: %v = %v", r.POI, round.Resolved(r.MuHat, r.Total.Up))
	t.Line("")
	row := func(name string, before []string, global string, after ...string) {
		t.list(name, slices.Concat(before, either(r.Global == nil, nil, []string{global}), after))
	}
	row("Uncertainty", []string{"Down", "Up"}, "Global")
	parts := r.Parts()
	for k, part := range parts[:min(max(mostSources, top), len(parts))] {
		name := either(k < wholeParts, "", "  ") + part.Name + either(part.Parameters == nil, "", fmt.Sprintf(" (%d)", len(part.Parameters)))
		row(name, []string{signed(-part.Down), signed(part.Up)}, round.Number(part.Global))
	}
	if left := len(parts) - max(mostSources, top); left > 0 {
		t.Line("%d more are smaller.", left)
	}
	if len(r.Impacts) > 0 {
		t.Line("")
		row("Impact on "+r.POI, []string{"Post-fit down", "Post-fit up", "Pre-fit down", "Pre-fit up"}, "Global", "Pull", "Constraint")
	}
	for _, i := range r.Impacts[:min(top, len(r.Impacts))] {
		changes := each([]float64{i.PostFit.Down, i.PostFit.Up, i.PreFit.Down, i.PreFit.Up}, signed)
		row(i.Name+estimateMark(i), changes, signed(i.Global), inSigmas(i.Pull), inSigmas(i.Constraint))
	}
	if len(r.Impacts) > top {
		t.Line("%d more are smaller.", len(r.Impacts)-top)
	}
	return t
}

func signed(x float64) string { return either(x > 0, "+", "") + round.Number(x) }

// forEachRanking stacks the tables of several parameters of interest, with a column that names them.
func forEachRanking(r *infer.RankResult, build func(infer.Ranking) table.Table) table.Table {
	if len(r.Others) == 0 {
		return build(r.Ranking)
	}
	whole := build(r.Ranking)
	names := table.Column{Name: "Parameter of interest", Independent: true, Text: slices.Repeat([]string{r.POI}, whole.Rows())}
	for _, other := range r.Others {
		part := build(other)
		names.Text = append(names.Text, slices.Repeat([]string{other.POI}, part.Rows())...)
		for i, c := range part {
			whole[i].Text, whole[i].Values = append(whole[i].Text, c.Text...), append(whole[i].Values, c.Values...)
		}
	}
	return slices.Insert(whole, 0, names)
}

// ImpactTable has a row for each ranked parameter and parameter of interest.
func ImpactTable(r *infer.RankResult) table.Table { return forEachRanking(r, impactTable) }

func impactTable(r infer.Ranking) table.Table {
	type row = infer.Impact
	rows := rowsOf[row](r.Impacts)
	return table.Table{
		independent(rows.words("Parameter", func(i row) string { return i.Name })),
		rows.plain("Post-fit down", func(i row) float64 { return i.PostFit.Down }),
		rows.plain("Post-fit up", func(i row) float64 { return i.PostFit.Up }),
		rows.plain("Pre-fit down", func(i row) float64 { return i.PreFit.Down }),
		rows.plain("Pre-fit up", func(i row) float64 { return i.PreFit.Up }),
		pullColumn(rows.plain("Pull", func(i row) float64 { return i.Pull })),
		pullColumn(rows.plain("Constraint", func(i row) float64 { return i.Constraint })),
		rows.plain("Global", func(i row) float64 { return either(r.Global == nil, math.NaN(), i.Global) }),
		rows.words("Method", func(i row) string { return either(i.Estimated, "estimated", "refitted") }),
	}
}

// BreakdownTable has a row for each part of each parameter of interest's uncertainty.
func BreakdownTable(r *infer.RankResult) table.Table { return forEachRanking(r, breakdownTable) }

func breakdownTable(r infer.Ranking) table.Table {
	type row = infer.GroupImpact
	rows := rowsOf[row](r.Parts())
	return table.Table{
		independent(rows.words("Source", func(g row) string { return g.Name })),
		rows.plain("Down", func(g row) float64 { return g.Down }),
		rows.plain("Up", func(g row) float64 { return g.Up }),
		rows.plain("Global", func(g row) float64 { return either(r.Global == nil, math.NaN(), g.Global) }),
	}
}
