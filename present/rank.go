package present

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present/plot"
)

// Ranking draws the largest impacts, with their parameters' pulls.
func Ranking(r *infer.RankResult, most int) plot.Figure {
	impacts := r.Impacts[:min(most, len(r.Impacts))]
	p := plot.Panel{
		X: plot.Axis{Label: pullLabel, Symmetric: true, Include: []float64{2}}, Top: plot.Axis{Label: "Impact on " + parameterSymbol(r.POI), Symmetric: true},
	}
	if len(impacts) == 0 {
		p.Y.Categories, p.Caption = []string{""}, []string{"There is no nuisance parameter"}
		return plot.Single(p)
	}
	bars := []plot.Bars{
		{Color: plot.Blue, Label: `Post-fit, $+1\sigma$`}, {Color: plot.Orange, Label: `Post-fit, $-1\sigma$`},
		{Color: plot.Blue, Label: `Pre-fit, $+1\sigma$`, Open: true}, {Color: plot.Orange, Label: `Pre-fit, $-1\sigma$`, Open: true},
	}
	var parameters []infer.FittedParameter
	for _, impact := range impacts {
		p.Y.Categories, parameters = append(p.Y.Categories, shortName(impact.Name)), append(parameters, impact.FittedParameter)
		for k, change := range []float64{impact.PostFit.Up, impact.PostFit.Down, impact.PreFit.Up, impact.PreFit.Down} {
			bars[k].Values = append(bars[k].Values, change)
		}
	}
	// Where both shifts go the same way, the shorter bar is drawn again on top.
	hidden := plot.Bars{Color: plot.Blue, Values: slices.Clone(bars[0].Values)}
	for i, up := range hidden.Values {
		if down := bars[1].Values[i]; !(up*down > 0 && math.Abs(up) < math.Abs(down)) {
			hidden.Values[i] = math.NaN()
		}
	}
	for _, b := range slices.Insert(bars, 2, hidden) {
		b.Top = true
		p.Layers = append(p.Layers, b)
	}
	pulls := pullMarkers(parameters)
	pulls.Label = "Pull"
	p.Layers = append(p.Layers, plot.Rule{At: -1, Vertical: true, Dash: plot.Dashed}, plot.Rule{At: 1, Vertical: true, Dash: plot.Dashed}, pulls)
	return plot.Single(p)
}

// Breakdown draws the parts of the signal strength's uncertainty.
func Breakdown(r *infer.RankResult) plot.Figure {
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
	return plot.Single(p)
}
