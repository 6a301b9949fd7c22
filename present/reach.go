package present

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/study"
)

func luminosityAxis(luminosities []float64) Axis {
	return Axis{Label: `Integrated luminosity [fb$^{-1}$]`, Log: spansDecades(luminosities, 0.9)}
}

// Reach draws the expected significance above the expected limit, against luminosity.
func Reach(r *study.ReachResult) Figure {
	x := each(r.Points, func(p study.ReachPoint) float64 { return p.Luminosity })
	significance := Panel{
		X: luminosityAxis(x), Y: Axis{Label: `Expected $Z$ [$\sigma$]`, Min: new(0.0)},
		Layers: []Layer{
			Rule{At: 3, Text: `$3\sigma$`, Dash: Dashed, Optional: true}, Rule{At: 5, Text: `$5\sigma$`, Dash: Dashed, Optional: true},
			Line{X: x, Y: each(r.Points, func(p study.ReachPoint) float64 { return p.ExpectedZ }), Color: Blue, Markers: true},
		},
	}
	limit := Panel{
		Y: Axis{Label: confidence(r.CL) + ` limit on $\mu$`, Log: true}, Height: 1,
		Layers: append(expectedBands(x, each(r.Points, func(p study.ReachPoint) infer.Band { return p.ExpectedLimit })), Rule{At: r.Mu, Color: Red, Width: DataLine}),
	}
	return Figure{Panels: []Panel{significance, limit}, Height: 170}
}

// MassReach draws a grid's reach against luminosity or, if it has two axes, the contours at a few luminosities.
func MassReach(r *study.GridReachResult) Figure {
	if len(r.Axes) == 2 {
		return Single(reachContours(r))
	}
	x := each(r.Points, func(p study.GridReachPoint) float64 { return p.Luminosity })
	line := func(label string, color Color, dash Dash, mass func(study.GridReachPoint) float64) Layer {
		return Line{X: x, Y: each(r.Points, mass), Label: label, Color: color, Dash: dash, Markers: true}
	}
	return Single(Panel{X: luminosityAxis(x), Y: Axis{Label: "Reach in " + Literal(r.Heading(r.Axes[0]))}, Layers: []Layer{
		line(confidence(r.CL)+" exclusion", Black, Solid, func(p study.GridReachPoint) float64 { return p.Exclusion }),
		line(`$3\sigma$ evidence`, Blue, Dashed, func(p study.GridReachPoint) float64 { return p.Evidence }),
		line(`$5\sigma$ discovery`, Red, DashDotted, func(p study.GridReachPoint) float64 { return p.Discovery }),
	}})
}

func reachContours(r *study.GridReachResult) Panel {
	panel := plane(r.Coordinates)
	panel.Caption = []string{"Solid: " + confidence(r.CL) + " exclusion", `Dashed: $5\sigma$ discovery`}
	shown := min(len(r.Points), 5)
	for i := range shown {
		p := r.Points[i*(len(r.Points)-1)/max(shown-1, 1)]
		panel.Layers = slices.Concat(panel.Layers,
			[]Layer{Curves{Lines: p.Contours[0].Lines, Label: fmt.Sprintf(`%.4g fb$^{-1}$`, p.Luminosity), Color: Palette(i)}},
			traced(&p.Contours[2], Curves{Color: Palette(i), Dash: Dashed}))
	}
	return panel
}

// CutScan draws the expected significance above the efficiencies, against the cut.
func CutScan(r *study.CutsResult) Figure {
	edge, label := func(c study.Cut) float64 { return c.Low }, "Keep events above"
	switch r.Keep {
	case study.Below:
		edge, label = func(c study.Cut) float64 { return c.High }, "Keep events below"
	case study.Window:
		label = "Lower edge, with the best upper edge"
	}
	x := each(r.Points, edge)
	best := Rule{At: edge(r.Best), Vertical: true, Dash: Dashed}
	significance := Panel{
		X: Axis{Label: label}, Y: Axis{Label: `Expected $Z$ [$\sigma$]`, Min: new(0.0)},
		Layers: []Layer{
			best, Line{X: x, Y: each(r.Points, func(c study.Cut) float64 { return c.ExpectedZ }), Color: Black},
			Points{X: []float64{best.At}, Y: []float64{r.Best.ExpectedZ}, Color: Red, Label: "Best: " + cutLabel(r.Best)},
		},
	}
	efficiency := Panel{Y: Axis{Label: "Efficiency", Log: true}, Height: 0.8, Layers: []Layer{
		best,
		Line{X: x, Y: each(r.Points, func(c study.Cut) float64 { return c.SignalEfficiency }), Label: "Signal", Color: Red},
		Line{X: x, Y: each(r.Points, func(c study.Cut) float64 { return c.BackgroundEfficiency }), Label: "Background", Color: Blue},
	}}
	return Figure{Panels: []Panel{significance, efficiency}, Height: 190}
}

func cutLabel(c study.Cut) string {
	switch {
	case math.IsInf(c.High, 1):
		return fmt.Sprintf("above %.6g", c.Low)
	case math.IsInf(c.Low, -1):
		return fmt.Sprintf("below %.6g", c.High)
	}
	return fmt.Sprintf("%.6g to %.6g", c.Low, c.High)
}

// ROC draws the background's efficiency against the signal's.
func ROC(r *study.CutsResult) Figure {
	coordinate := func(k int) []float64 { return each(r.ROC, func(p XY) float64 { return p[k] }) }
	return Single(Panel{
		X: Axis{Label: "Signal efficiency", Include: []float64{0, 1}}, Y: Axis{Label: "Background efficiency", Log: true},
		Layers: []Layer{
			Line{X: coordinate(0), Y: coordinate(1), Color: Blue},
			Points{X: []float64{r.Best.SignalEfficiency}, Y: []float64{r.Best.BackgroundEfficiency}, Color: Red, Label: "Best: " + cutLabel(r.Best)},
		},
	})
}
