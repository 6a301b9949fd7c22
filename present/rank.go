package present

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
)

// Ranking draws the largest impacts on each parameter of interest, with their parameters' pulls.
func Ranking(r *infer.RankResult, most int) plot.Figure {
	return sideBySide(each(r.Rankings(), func(r infer.Ranking) plot.Panel { return rankingPanel(r, most) }))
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
		p.Y.Categories, p.Caption = []string{""}, []string{"There is no nuisance parameter"}
		return p
	}
	bars := []plot.Bars{
		{Color: plot.Blue, Label: `Post-fit, $+1\sigma$`}, {Color: plot.Orange, Label: `Post-fit, $-1\sigma$`},
		{Color: plot.Blue, Label: `Pre-fit, $+1\sigma$`, Open: true}, {Color: plot.Orange, Label: `Pre-fit, $-1\sigma$`, Open: true},
	}
	for _, impact := range impacts {
		p.Y.Categories = append(p.Y.Categories, shortName(impact.Name))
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
	pulls := pullMarkers(each(impacts, func(i infer.Impact) infer.FittedParameter { return i.FittedParameter }))
	pulls.Label = "Pull"
	p.Layers = append(p.Layers, plot.Rule{At: -1, Vertical: true, Dash: plot.Dashed}, plot.Rule{At: 1, Vertical: true, Dash: plot.Dashed}, pulls)
	return p
}

// Breakdown draws the parts of each parameter of interest's uncertainty.
func Breakdown(r *infer.RankResult) plot.Figure {
	return sideBySide(each(r.Rankings(), breakdownPanel))
}

func breakdownPanel(r infer.Ranking) plot.Panel {
	const most = 30
	p := plot.Panel{X: plot.Axis{Label: "Uncertainty of " + parameterSymbol(r.POI), Symmetric: true}}
	parts := r.Parts()
	up, down := plot.Bars{Color: plot.Blue}, plot.Bars{Color: plot.Orange}
	for _, part := range parts[:min(most, len(parts))] {
		p.Y.Categories = append(p.Y.Categories, shortName(part.Name))
		up.Values, down.Values = append(up.Values, part.Up), append(down.Values, -part.Down)
	}
	p.Layers = []plot.Layer{up, down, plot.Rule{Vertical: true, Color: plot.Black}}
	if len(r.Groups) > 0 {
		p.Layers = append(p.Layers, plot.Rule{At: 2.5, Dash: plot.Dashed})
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
	t.Line("Best fit: %v = %v", r.POI, r.MuHat)
	t.Line("")
	t.Row("Uncertainty", "Down", "Up")
	part := func(name string, u infer.Uncertainty) { t.Row(name, signed(-u.Down), signed(u.Up)) }
	part("Total", r.Total)
	part("Statistical", r.Statistical)
	part("Systematic", r.Systematic)
	for _, g := range r.Groups {
		part(fmt.Sprintf("  %s (%d)", g.Name, len(g.Parameters)), g.Uncertainty)
	}
	if len(r.Impacts) > 0 {
		t.Line("")
		t.Row("Impact on "+r.POI, "Post-fit down", "Post-fit up", "Pre-fit down", "Pre-fit up", "Pull", "Constraint")
	}
	for _, i := range r.Impacts[:min(top, len(r.Impacts))] {
		t.Row(i.Name, signed(i.PostFit.Down), signed(i.PostFit.Up), signed(i.PreFit.Down), signed(i.PreFit.Up), inSigmas(i.Pull), inSigmas(i.Constraint))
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
	}
}
