package present

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	csv "github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/study"
)

// GridExclusion draws a grid's contours of exclusion if it has two axes, and otherwise its limits.
func GridExclusion(r *study.GridResult) plot.Figure {
	if len(r.Axes) == 2 {
		return gridFigure(r, exclusionContours(r)).Of("plane")
	}
	return gridFigure(r, limitCurves(r)).Of("limits")
}

// gridFigure warns of the approximate points that a result stored by the first version may have.
func gridFigure(r *study.GridResult, panel plot.Panel) plot.Figure {
	if anyPoint(r, func(p study.Point) bool { return p.ApproximateTest || p.ApproximateLimit }) {
		panel.Caption = append(panel.Caption, "Some points are only approximate")
	}
	return plot.Single(panel)
}

// alongAxis returns the points that did not fail, in order, with their places on the axis. Without an axis they go by name.
func alongAxis(r *study.GridResult) (points []study.Point, x []float64, axis plot.Axis) {
	points = only(r.Points, func(p study.Point) bool { return p.Error == "" })
	if len(r.Axes) == 0 {
		return points, plot.Positions(len(points)), plot.Axis{Categories: each(points, func(p study.Point) string { return plot.Literal(p.Name) })}
	}
	place := func(p study.Point) float64 { return p.Values[r.Axes[0]] }
	slices.SortFunc(points, func(a, b study.Point) int { return cmp.Compare(place(a), place(b)) })
	x = each(points, place)
	return points, x, massAxis(r.Coordinates, x)
}

// coordinateAxis is that of a grid's first axis (0) or second (1).
func coordinateAxis(c study.Coordinates, k int) plot.Axis {
	name, unit := csv.SplitUnit(c.Heading(c.Axes[k]))
	return plot.Axis{Label: plot.Literal(name), Unit: unit}
}

// massAxis is that of a grid with one, whose points lie at x.
func massAxis(c study.Coordinates, x []float64) plot.Axis {
	axis := coordinateAxis(c, 0)
	axis.Log = spansDecades(x, 2)
	return axis
}

func spansDecades(x []float64, decades float64) bool {
	return len(x) > 0 && slices.Min(x) > 0 && slices.Max(x) >= slices.Min(x)*math.Pow(10, decades)
}

func limitCurves(r *study.GridResult) plot.Panel {
	points, x, axis := alongAxis(r)
	y, scale := limitScale(r, points)
	panel := plot.Panel{X: axis, Y: y, Legend: observedFirst}
	bandX := either(len(r.Axes) == 0, plot.CategoryEdges(len(x)), x)
	bands := each(points, func(p study.Point) infer.Band {
		return infer.Band(each(p.ExpectedLimit[:], func(mu float64) float64 { return mu * scale(p) }))
	})
	observed := each(points, func(p study.Point) float64 { return p.Limit * scale(p) })
	panel.Layers = gridBands(r, bandX, bands)
	if r.Null == nil {
		panel.Layers = append(panel.Layers, theoryCurve(points, x, r, scale, y.Unit != "")...)
	}
	if anyPoint(r, hasLower) {
		lower := each(points, func(p study.Point) study.LowerLimits { return p.Lower.OrMissing() })
		panel.Y.Log = false
		panel.Layers = append(panel.Layers, gridBands(r, bandX, each(lower, func(l study.LowerLimits) infer.Band { return l.ExpectedLimit }))...)
		if limits := each(lower, func(l study.LowerLimits) float64 { return l.Limit }); slices.ContainsFunc(limits, isNumber) {
			panel.Layers = append(panel.Layers, observedCurve(r, x, limits))
		}
	}
	if slices.ContainsFunc(observed, isNumber) {
		panel.Layers = append(panel.Layers, observedCurve(r, x, observed))
	}
	return panel
}

// limitScale returns the axis of some points' limits, and what turns a limit into its unit. They are cross sections if every point has one.
func limitScale(r *study.GridResult, points []study.Point) (axis plot.Axis, scale func(study.Point) float64) {
	axis = limitAxis(r.Subject, r.CL)
	crossSections := each(points, func(p study.Point) float64 { return p.CrossSection })
	if len(points) == 0 || slices.ContainsFunc(crossSections, math.IsNaN) {
		return axis, func(study.Point) float64 { return 1 }
	}
	unit, perPicobarn := "pb", 1.0
	if slices.Min(crossSections) < 0.01 || r.CrossSectionUnit == "fb" {
		unit, perPicobarn = "fb", 1000
	}
	axis.Label, axis.Unit = confidence(r.CL)+` limit on $\sigma$`, unit
	return axis, func(p study.Point) float64 { return p.CrossSection * perPicobarn }
}

// gridBands is expectedBands, with steps if the points go by name.
func gridBands(r *study.GridResult, x []float64, bands []infer.Band) []plot.Layer {
	layers := expectedBands(x, bands)
	if len(r.Axes) == 0 {
		medians := each(bands, func(b infer.Band) float64 { return b[median] })
		layers[2] = plot.Steps{Edges: x, Y: medians, Name: "expected", Label: "Expected", Color: plot.Black, Dash: plot.Dashed}
	}
	return layers
}

func hasLower(p study.Point) bool { return p.Lower != nil }

// limitAxis is logarithmic for a parameter that reaches upwards from zero.
func limitAxis(s study.Subject, cl float64) plot.Axis {
	return plot.Axis{Qualifier: confidence(cl), Label: confidence(cl) + " limit on " + parameterSymbol(cmp.Or(s.POI, "mu")), Log: !s.TwoSided}
}

func observedCurve(r *study.GridResult, x, y []float64) plot.Layer {
	if len(r.Axes) == 0 {
		return plot.Points{X: x, Y: y, Name: "observed", Label: observedLabel(isAsimov(r))}
	}
	return plot.Line{X: x, Y: y, Name: "observed", Label: observedLabel(isAsimov(r)), Color: plot.Black, Markers: len(x) <= 60}
}

// theoryCurve returns the tested signal, with its uncertainty.
func theoryCurve(points []study.Point, x []float64, r *study.GridResult, scale func(study.Point) float64, absolute bool) (layers []plot.Layer) {
	mu := r.Mu
	if slices.ContainsFunc(points, func(p study.Point) bool { return p.Theory != [2]float64{} }) {
		layers = append(layers, plot.Band{
			X: x, Name: "theory", Label: "Theory", Color: plot.Red.Alpha(0.3),
			Lo: each(points, func(p study.Point) float64 { return mu * scale(p) * (1 - p.Theory[0]) }),
			Hi: each(points, func(p study.Point) float64 { return mu * scale(p) * (1 + p.Theory[1]) }),
		})
	}
	if !absolute {
		label := parameterSymbol(cmp.Or(r.POI, "mu")) + " = " + round.Number(mu)
		return append(layers, plot.Rule{At: mu, Name: "theory", Label: label, Color: plot.Red, Width: plot.DataLine})
	}
	return append(layers, plot.Line{X: x, Y: each(points, func(p study.Point) float64 { return mu * scale(p) }), Name: "theory", Label: "Theory", Color: plot.Red})
}
