package present

import (
	"slices"

	csv "github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
	"github.com/wilks-hep/wilks/study"
)

// goalLines draws what discovery, evidence and exclusion each need or reach, in that order.
func goalLines(cl float64, x []float64, y func(i int) [3]float64) []plot.Layer {
	const mostMarked = 20
	lines := []plot.Line{
		{Name: "discovery", Label: `$5\sigma$ discovery`, Color: plot.Purple},
		{Name: "evidence", Label: `$3\sigma$ evidence`, Color: plot.Blue, Dash: plot.Dotted},
		{Name: "exclusion", Label: confidence(cl) + " exclusion", Color: plot.Black, Dash: plot.Dashed},
	}
	return indexed(len(lines), func(goal int) plot.Layer {
		line := lines[goal]
		line.X, line.Y, line.Markers = x, indexed(len(x), func(i int) float64 { return y(i)[goal] }), len(x) <= mostMarked
		return line
	})
}

// MassReach draws a grid's reach against luminosity or, if it has two axes, the contours at a few luminosities.
func MassReach(r *study.GridReachResult) plot.Figure {
	if len(r.Axes) == 2 {
		return plot.Single(reachContours(r)).Of("plane")
	}
	x, y := each(r.Points, func(p study.GridReachPoint) float64 { return p.Luminosity }), coordinateAxis(r.Coordinates, 0)
	y.Label = "Reach in " + y.Label
	return plot.Single(plot.Panel{X: luminosityAxis(x), Y: y, Layers: goalLines(r.CL, x, func(i int) [3]float64 {
		return [3]float64{r.Points[i].Discovery, r.Points[i].Evidence, r.Points[i].Exclusion}
	})}).Of("reach")
}

func planeOfReach(r *study.GridReachResult) plane {
	return newPlane(r.Coordinates, each(r.Signals, func(s study.SignalReach) []float64 { return s.Values }))
}

// fewLuminosities picks those whose contours are drawn.
func fewLuminosities(r *study.GridReachResult) []study.GridReachPoint {
	shown := min(len(r.Points), 5)
	return indexed(shown, func(i int) study.GridReachPoint { return r.Points[i*(len(r.Points)-1)/max(shown-1, 1)] })
}

func luminosityLabel(luminosity float64) string { return round.Number(luminosity) + ` fb$^{-1}$` }

func reachContours(r *study.GridReachResult) plot.Panel {
	var layers []plot.Layer
	for i, p := range fewLuminosities(r) {
		layers = append(layers, plot.Curves{Lines: p.Contours[0].Lines, Name: "exclusion", Label: luminosityLabel(p.Luminosity), Color: plot.Palette(i)})
		layers = append(layers, traced(&p.Contours[2], plot.Curves{Name: "discovery", Color: plot.Palette(i), Dash: plot.Dashed})...)
	}
	panel := planeOfReach(r).panel(layers)
	panel.Caption = []string{"Solid: " + confidence(r.CL) + " exclusion", `Dashed: $5\sigma$ discovery`}
	return panel
}

// LuminosityNeeded draws the luminosities for 5 sigma, 3 sigma and exclusion against mass. In a plane it draws the first in colour.
func LuminosityNeeded(r *study.GridReachResult) plot.Figure {
	if len(r.Axes) == 2 {
		return plot.Single(luminosityMap(r)).Of("plane")
	}
	mass := func(s study.SignalReach) float64 { return s.Values[r.Axes[0]] }
	signals := orderedSignals(r)
	x, y := each(signals, mass), luminosityAxis(nil)
	y.Log = true
	layers := goalLines(r.CL, x, func(i int) [3]float64 {
		return [3]float64{signals[i].Discovery, signals[i].Evidence, signals[i].Exclusion}
	})
	present := plot.Rule{At: r.Luminosity, Name: "luminosity", Label: luminosityLabel(r.Luminosity)}
	return plot.Single(plot.Panel{X: massAxis(r.Coordinates, x), Y: y, Layers: append(layers, present)}).Of("reach")
}

// orderedSignals sorts them along the grid's axes.
func orderedSignals(r *study.GridReachResult) []study.SignalReach {
	return slices.SortedStableFunc(slices.Values(r.Signals), func(a, b study.SignalReach) int {
		return slices.Compare(pick(a.Values, r.Axes), pick(b.Values, r.Axes))
	})
}

func luminosityMap(r *study.GridReachResult) plot.Panel {
	p := planeOfReach(r)
	if len(r.Signals) == 0 {
		return p.panel()
	}
	scale := luminosityAxis(nil)
	scale.Label = `Luminosity for $5\sigma$ [fb$^{-1}$]`
	layers := p.colorMap(each(r.Signals, func(s study.SignalReach) float64 { return beyondAll(s.Discovery, s.Error) }), scale)
	for i, at := range []study.GridReachPoint{r.Points[0], r.Points[len(r.Points)-1]}[:min(len(r.Points), 2)] {
		layers = append(layers, traced(&at.Contours[2], plot.Curves{Name: "discovery", Label: `$5\sigma$ at ` + luminosityLabel(at.Luminosity), Color: plot.Red, Dash: plot.Dash(i)})...)
	}
	panel := withHeadroom(p.panel(layers))
	if slices.ContainsFunc(r.Signals, func(s study.SignalReach) bool { return !isNumber(s.Discovery) && s.Error == "" }) {
		panel.Caption = []string{"Darkest: out of reach"}
	}
	return panel
}

// MassReachText lists the highest mass within reach at each luminosity, and any luminosities that each signal needs.
func MassReachText(r *study.GridReachResult) (t Text) {
	exclusion := "Exclusion at " + round.Percent(r.CL) + " CL"
	t.Line("The highest %s within reach:", r.Heading(r.Axes[0]))
	t.Row("Luminosity [/fb]", exclusion, "3 sigma", "5 sigma", "Method")
	for _, p := range r.Points {
		t.Row(p.Luminosity, p.Exclusion, p.Evidence, p.Discovery, p.Method)
	}
	if r.PerPoint {
		t.Line("")
		t.Line("The luminosity that each signal needs, in 1/fb:")
		t.Row("Point", exclusion, "3 sigma", "5 sigma", "Method")
		for _, s := range orderedSignals(r) {
			t.Row(s.Name, measured(s.Exclusion, s.ExclusionError), s.Evidence, s.Discovery, signalMethod(s))
		}
	}
	t.addProjection(r.Projection)
	return t
}

// MassReachTable has a row for each luminosity of a grid.
func MassReachTable(r *study.GridReachResult) table.Table {
	type point = study.GridReachPoint
	rows := rowsOf[point](r.Points)
	_, unit := csv.SplitUnit(r.Heading(r.Axes[0]))
	return table.Table{
		independent(rows.numbers("lumi", "Luminosity", "1/fb", func(p point) float64 { return p.Luminosity })),
		rows.numbers("mass_exclusion", "Exclusion", unit, func(p point) float64 { return p.Exclusion }),
		rows.numbers("mass_evidence", `$3\sigma$`, unit, func(p point) float64 { return p.Evidence }),
		rows.numbers("mass_discovery", `$5\sigma$`, unit, func(p point) float64 { return p.Discovery }),
		rows.words("method", func(p point) string { return p.Method.String() }),
	}
}

// LuminosityTable has a row for each signal of a grid, with the luminosities that it needs.
func LuminosityTable(r *study.GridReachResult) table.Table {
	type signal = study.SignalReach
	rows := rowsOf[signal](orderedSignals(r))
	columns := table.Table{detail(true, rows.words("name", func(s signal) string { return s.Name }))}
	for i := range r.Labels {
		columns = append(columns, rows.coordinate(r.Heading(i), func(s signal) float64 { return s.Values[i] }))
	}
	return append(columns,
		rows.numbers("lumi_exclusion", "Exclusion", "1/fb", func(s signal) float64 { return s.Exclusion }),
		rows.numbers("lumi_evidence", `$3\sigma$`, "1/fb", func(s signal) float64 { return s.Evidence }),
		rows.numbers("lumi_discovery", `$5\sigma$`, "1/fb", func(s signal) float64 { return s.Discovery }),
		rows.words("method", signalMethod))
}

func signalMethod(s study.SignalReach) string {
	return either(s.Error == "", s.Method.String(), "failed")
}
