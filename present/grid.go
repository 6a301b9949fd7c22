package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/contour"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/study"
)

// GridExclusion draws a grid's contours of exclusion if it has two axes, and otherwise its limits.
func GridExclusion(r *study.GridResult) plot.Figure {
	return gridFigure(r, either(len(r.Axes) == 2, exclusionContours, limitCurves)(r))
}

// GridDiscovery draws a grid's contours of 3 and 5 sigma if it has two axes, and otherwise its local p-values.
func GridDiscovery(r *study.GridResult) plot.Figure {
	panel := either(len(r.Axes) == 2, discoveryContours, localPValues)(r)
	if g := r.Global; g != nil && g.Q0 > 0 {
		panel.Title = fmt.Sprintf(`Largest %s: %s$\sigma$ local, %s$\sigma$ global`, excessWord(r), round.Significance(g.LocalZ), round.Significance(g.Z))
	}
	return gridFigure(r, panel)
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
	return points, x, plot.Axis{Label: plot.Literal(r.Heading(r.Axes[0])), Log: spansDecades(x, 2)}
}

func spansDecades(x []float64, decades float64) bool {
	return len(x) > 0 && slices.Min(x) > 0 && slices.Max(x) >= slices.Min(x)*math.Pow(10, decades)
}

func limitCurves(r *study.GridResult) plot.Panel {
	points, x, axis := alongAxis(r)
	panel := plot.Panel{X: axis, Y: limitAxis(r.Subject, r.CL)}
	scale := func(study.Point) float64 { return 1 }
	crossSections := each(points, func(p study.Point) float64 { return p.CrossSection })
	absolute := len(points) > 0 && !slices.ContainsFunc(crossSections, math.IsNaN)
	if absolute {
		unit, perPicobarn := "pb", 1.0
		if slices.Min(crossSections) < 0.01 || r.CrossSectionUnit == "fb" {
			unit, perPicobarn = "fb", 1000
		}
		panel.Y.Label = confidence(r.CL) + ` limit on $\sigma$ [` + unit + `]`
		scale = func(p study.Point) float64 { return p.CrossSection * perPicobarn }
	}
	bandX := either(len(r.Axes) == 0, plot.CategoryEdges(len(x)), x)
	bands := each(points, func(p study.Point) infer.Band {
		return infer.Band(each(p.ExpectedLimit[:], func(mu float64) float64 { return mu * scale(p) }))
	})
	observed := each(points, func(p study.Point) float64 { return p.Limit * scale(p) })
	panel.Layers = gridBands(r, bandX, bands)
	if r.Null == nil {
		panel.Layers = append(panel.Layers, theoryCurve(points, x, r, scale, absolute)...)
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
		return append(layers, plot.Rule{At: mu, Label: label, Color: plot.Red, Width: plot.DataLine})
	}
	return append(layers, plot.Line{X: x, Y: each(points, func(p study.Point) float64 { return mu * scale(p) }), Name: "theory", Label: "Theory", Color: plot.Red})
}

func localPValues(r *study.GridResult) plot.Panel {
	const smallest = 1e-300 // stands for a p-value that underflows
	points, x, axis := alongAxis(r)
	expected := each(points, func(p study.Point) float64 { return max(math.Erfc(p.ExpectedZ/math.Sqrt2)/2, smallest) })
	observed := each(points, func(p study.Point) float64 { return max(p.P0, smallest) })
	layers := append(sigmaRules(), plot.Line{X: x, Y: expected, Label: "Expected with signal", Color: plot.Blue, Dash: plot.Dashed})
	// The axis follows the observed curve, as the expected one can be hundreds of decades down.
	// It reaches nearly 6 sigma, which leaves room for the legend below the rule at 5.
	floor := 2e-9
	if seen := only(observed, isNumber); len(seen) > 0 {
		floor = min(floor, slices.Min(seen)/100)
		layers = append(layers, observedCurve(r, x, observed))
	}
	return plot.Panel{X: axis, Y: plot.Axis{Label: `Local $p_0$`, Log: true, Min: &floor, Max: new(1.0)}, Layers: layers}
}

// plane returns a panel over a grid's two axes.
func plane(c study.Coordinates) plot.Panel {
	axis := func(i int) plot.Axis { return plot.Axis{Label: plot.Literal(c.Heading(c.Axes[i])), Log: c.LogAxes[i]} }
	return plot.Panel{X: axis(0), Y: axis(1)}
}

// signalPoints shows where a plane was sampled.
func signalPoints(r *study.GridResult) plot.Layer {
	dots := plot.Points{Color: plot.Gray, Size: 2}
	for _, p := range r.Points {
		if p.Error == "" {
			dots.X, dots.Y = append(dots.X, p.Values[r.Axes[0]]), append(dots.Y, p.Values[r.Axes[1]])
		}
	}
	return dots
}

// traced returns a contour in a style, or nothing if the grid has no such line.
func traced(c *study.Contour, style plot.Curves) []plot.Layer {
	if c == nil || len(c.Lines) == 0 {
		return nil
	}
	style.Lines = c.Lines
	return []plot.Layer{style}
}

func exclusionContours(r *study.GridResult) plot.Panel {
	panel := plane(r.Coordinates)
	panel.Caption = []string{"Exclusion at " + confidence(r.CL)}
	band := func(width string, color plot.Color) []plot.Layer {
		outer, inner := r.Contour("expected_minus"+width), r.Contour("expected_plus"+width)
		if outer == nil || inner == nil || len(outer.Lines)+len(inner.Lines) == 0 {
			return nil
		}
		return []plot.Layer{plot.Region{Rings: contour.Between(outer.Rings, inner.Rings), Label: `Expected $\pm ` + width + `\sigma$`, Color: color}}
	}
	theory := plot.Curves{Label: observedLabel(isAsimov(r)) + ` $\pm 1\sigma_{\mathrm{theory}}$`, Color: plot.Red, Dash: plot.Dotted, Width: 1.1}
	panel.Layers = slices.Concat(band("2", plot.Yellow), band("1", plot.Green), []plot.Layer{signalPoints(r)},
		traced(r.Contour("expected"), plot.Curves{Name: "expected", Label: "Expected", Color: plot.Black, Dash: plot.Dashed}),
		traced(r.Contour("observed_theory_down"), theory), traced(r.Contour("observed_theory_up"), theory),
		traced(r.Contour("observed"), plot.Curves{Name: "observed", Label: observedLabel(isAsimov(r)), Color: plot.Red, Width: 2.2}))
	if c := cmp.Or(r.Contour("observed"), r.Contour("expected")); c != nil && len(c.Lines) == 0 {
		panel.Caption = append(panel.Caption, either(len(c.Rings) > 0, "Every point is excluded", "No point is excluded"))
	}
	return panel
}

func discoveryContours(r *study.GridResult) plot.Panel {
	panel := plane(r.Coordinates)
	panel.Layers = slices.Concat([]plot.Layer{signalPoints(r)},
		traced(r.Contour("evidence_expected"), plot.Curves{Label: `Expected $3\sigma$`, Color: plot.Blue, Dash: plot.Dashed}),
		traced(r.Contour("discovery_expected"), plot.Curves{Label: `Expected $5\sigma$`, Color: plot.Red, Dash: plot.Dashed}),
		traced(r.Contour("evidence_observed"), plot.Curves{Label: observedLabel(isAsimov(r)) + ` $3\sigma$`, Color: plot.Blue}),
		traced(r.Contour("discovery_observed"), plot.Curves{Label: observedLabel(isAsimov(r)) + ` $5\sigma$`, Color: plot.Red}))
	if len(panel.Layers) == 1 {
		panel.Caption = []string{`No contour of $3\sigma$ or $5\sigma$ crosses the grid`}
	}
	return panel
}

// sigmaRules returns the lines of a p-value plot at one-sided significances of 1σ, 2σ and so on. Those within the
// range of the axis are drawn.
func sigmaRules() []plot.Layer {
	var rules []plot.Layer
	for n := 1; n <= 37; n++ {
		p := math.Erfc(float64(n)/math.Sqrt2) / 2
		rules = append(rules, plot.Rule{At: p, Text: fmt.Sprintf(`$%d\sigma$`, n), Optional: true, Color: plot.Red, Dash: plot.Dashed, Width: plot.ThinLine})
	}
	return rules
}
