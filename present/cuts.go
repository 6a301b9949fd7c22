package present

import (
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
	"github.com/wilks-hep/wilks/study"
)

// Cuts draws the expected significance above the efficiencies, against the cut.
func Cuts(r *study.CutsResult) plot.Figure {
	edge, label := func(c study.Cut) float64 { return c.Low }, "Keep events above"
	switch r.Keep {
	case study.Below:
		edge, label = func(c study.Cut) float64 { return c.High }, "Keep events below"
	case study.Window:
		label = "Lower edge, with the best upper edge"
	}
	x := each(r.Points, edge)
	best := plot.Rule{At: edge(r.Best), Vertical: true, Dash: plot.Dashed}
	significance := plot.Panel{
		X: plot.Axis{Label: label}, Y: plot.Axis{Label: `Asimov $Z$ [$\sigma$]`, Min: new(0.0)},
		Layers: []plot.Layer{
			best, plot.Line{X: x, Y: each(r.Points, func(c study.Cut) float64 { return c.ExpectedZ }), Color: plot.Black},
			plot.Points{X: []float64{best.At}, Y: []float64{r.Best.ExpectedZ}, Color: plot.Red, Label: "Best: " + cutLabel(r.Best)},
		},
	}
	efficiency := plot.Panel{Y: plot.Axis{Label: "Efficiency", Log: true}, Height: 0.8, Layers: []plot.Layer{
		best,
		plot.Line{X: x, Y: each(r.Points, func(c study.Cut) float64 { return c.SignalEfficiency }), Label: "Signal", Color: plot.Red},
		plot.Line{X: x, Y: each(r.Points, func(c study.Cut) float64 { return c.BackgroundEfficiency }), Label: "Background", Color: plot.Blue},
	}}
	return plot.Figure{Panels: []plot.Panel{significance, efficiency}, Height: 190}.Of("cuts")
}

// ROC draws the background's efficiency against the signal's.
func ROC(r *study.CutsResult) plot.Figure {
	coordinate := func(k int) []float64 { return each(r.ROC, func(p plot.XY) float64 { return p[k] }) }
	return plot.Single(plot.Panel{
		X: plot.Axis{Label: "Signal efficiency", Include: []float64{0, 1}}, Y: plot.Axis{Label: "Background efficiency", Log: true},
		Layers: []plot.Layer{
			plot.Line{X: coordinate(0), Y: coordinate(1), Color: plot.Blue},
			plot.Points{X: []float64{r.Best.SignalEfficiency}, Y: []float64{r.Best.BackgroundEfficiency}, Color: plot.Red, Label: "Best: " + cutLabel(r.Best)},
		},
	}).Of("cuts")
}

// cutLabel says what a cut keeps. An open end is infinite, or NaN once it has been through JSON.
func cutLabel(c study.Cut) string {
	switch low, high := finite.Is(c.Low), finite.Is(c.High); {
	case low && high:
		return round.Coordinate(c.Low) + " to " + round.Coordinate(c.High)
	case low:
		return "above " + round.Coordinate(c.Low)
	case high:
		return "below " + round.Coordinate(c.High)
	}
	return "everything"
}

// CutText words the best cut, and lists some of the others.
func CutText(r *study.CutsResult) (t Text) {
	t.Line("The best cut keeps %s, for an Asimov significance of %s; with no cut it is %s.", cutLabel(r.Best), sigmas(r.Best.ExpectedZ), sigmas(r.Uncut.ExpectedZ))
	t.Line("The median experiment sees %s with that cut.", sigmas(r.MedianZ))
	t.Line("")
	t.Row("Keep", "Signal", "Background", "Error", "Signal eff.", "Background eff.", "Asimov Z")
	const mostRows = 25
	stride := (len(r.Points) + mostRows - 1) / mostRows
	for i, c := range r.Points {
		if best := cutLabel(c) == cutLabel(r.Best); best || i%stride == 0 {
			z := round.Number(c.ExpectedZ) + either(best, " (best)", "")
			t.Row(cutLabel(c), c.Signal, c.Background, c.BackgroundError, c.SignalEfficiency, c.BackgroundEfficiency, z)
		}
	}
	if stride > 1 {
		t.Line("One cut in %d is shown; the table and the JSON have all.", stride)
	}
	return t
}

// CutTable has a row for each cut.
func CutTable(r *study.CutsResult) table.Table {
	rows := rowsOf[study.Cut](r.Points)
	return table.Table{
		independent(rows.plain("low", func(c study.Cut) float64 { return c.Low })),
		independent(rows.plain("high", func(c study.Cut) float64 { return c.High })),
		rows.plain("signal", func(c study.Cut) float64 { return c.Signal }),
		rows.plain("background", func(c study.Cut) float64 { return c.Background }),
		rows.numbers("background_error", `$\sigma_b$`, "", func(c study.Cut) float64 { return c.BackgroundError }),
		rows.numbers("signal_efficiency", `$\epsilon_s$`, "", func(c study.Cut) float64 { return c.SignalEfficiency }),
		rows.numbers("background_efficiency", `$\epsilon_b$`, "", func(c study.Cut) float64 { return c.BackgroundEfficiency }),
		rows.numbers("Z_exp", `$Z^{\mathrm{exp}}$`, "", func(c study.Cut) float64 { return c.ExpectedZ }),
	}
}
