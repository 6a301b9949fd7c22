package present

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/study"
)

// GridDiscovery draws a grid's contours of 3 and 5 sigma if it has two axes, and otherwise its local p-values.
func GridDiscovery(r *study.GridResult) plot.Figure {
	if len(r.Axes) == 2 {
		return withLargestExcess(r, gridFigure(r, discoveryContours(r))).Of("plane")
	}
	return withLargestExcess(r, gridFigure(r, localPValues(r))).Of("significance")
}

// GridSignificance draws the expected significance against mass, above the observed one. In a plane
// it draws the contours of 3 and 5 sigma with those of exclusion.
func GridSignificance(r *study.GridResult) plot.Figure {
	if len(r.Axes) == 2 {
		return withLargestExcess(r, gridFigure(r, discoveryWithExclusion(r))).Of("plane")
	}
	points, x, axis := alongAxis(r)
	expected, observed := each(points, func(p study.Point) float64 { return p.ExpectedZ }), each(points, func(p study.Point) float64 { return p.Z })
	upper := plot.Panel{X: axis, Y: expectedZAxis(expected), Layers: append(thresholdRules(), expectedCurve(r, x, expected))}
	figure := gridFigure(r, upper)
	if slices.ContainsFunc(observed, isNumber) {
		const leastTop = 3.5
		curve := observedCurve(r, x, observed)
		y := plot.Axis{Label: observedLabel(isAsimov(r)) + ` $Z$`, Include: []float64{0, leastTop}}
		figure.Panels = append(figure.Panels, plot.Panel{Y: y, Height: 0.55, Layers: append(thresholdRules(), unlabelled(curve))})
		figure.Height = 200
	}
	return withLargestExcess(r, figure).Of("significance")
}

func withLargestExcess(r *study.GridResult, f plot.Figure) plot.Figure {
	if g := r.Global; g != nil && g.Q0 > 0 {
		f.Panels[0].Title = fmt.Sprintf(`Largest %s: %s$\sigma$ local, %s$\sigma$ global`, excessWord(r), round.Significance(g.LocalZ), round.Significance(g.Z))
	}
	return f
}

// expectedZAxis is logarithmic if a linear one would crowd the lines at 3 and 5 sigma.
func expectedZAxis(z []float64) plot.Axis {
	const highestLinear, leastTop = 20, 5.5
	axis := plot.Axis{Label: `Expected $Z$`, Include: []float64{0, leastTop}}
	if axis.Log = slices.ContainsFunc(z, func(z float64) bool { return z > highestLinear }); axis.Log {
		axis.Include = []float64{2.5, leastTop}
	}
	return axis
}

// thresholdRules marks evidence and discovery on an axis of significances.
func thresholdRules() []plot.Layer {
	return each([]float64{3, 5}, func(z float64) plot.Layer { return sigmaRule(z, z) })
}

func sigmaRule(z, at float64) plot.Rule {
	return plot.Rule{At: at, Name: "level", Text: fmt.Sprintf(`$%g\sigma$`, z), Optional: true, Color: plot.Red, Dash: plot.Dashed, Width: plot.ThinLine}
}

func expectedCurve(r *study.GridResult, x, y []float64) plot.Layer {
	const label = "Expected with signal"
	if len(r.Axes) == 0 {
		return plot.Points{X: x, Y: y, Name: "expected", Label: label, Color: plot.Blue, Open: true}
	}
	return plot.Line{X: x, Y: y, Name: "expected", Label: label, Color: plot.Blue, Dash: plot.Dashed}
}

// smallestP stands for a p-value that underflows.
const smallestP = 1e-300

func tailOf(z float64) float64 { return max(math.Erfc(z/math.Sqrt2)/2, smallestP) }

func localPValues(r *study.GridResult) plot.Panel {
	// The axis reaches nearly 6 sigma at least, which leaves room for the legend below the rule at 5.
	const highestFloor, room = 2e-9, 100
	// An expected curve that goes past the first of these is followed only to the second, as it would flatten the observed one.
	const deepest, cutAt = 15, 8
	points, x, axis := alongAxis(r)
	expected := each(points, func(p study.Point) float64 { return tailOf(p.ExpectedZ) })
	observed := each(points, func(p study.Point) float64 { return max(p.P0, smallestP) })
	floorOf := func(p []float64) float64 { return slices.Min(append(only(p, isNumber), highestFloor*room)) / room }
	panel := plot.Panel{X: axis, Legend: observedFirst}
	curves, floor := []plot.Layer{expectedCurve(r, x, expected)}, floorOf(expected)
	if slices.ContainsFunc(observed, isNumber) {
		curves = append(curves, observedCurve(r, x, observed))
		floor = min(either(floor*room < tailOf(deepest), tailOf(cutAt)/2, floor), floorOf(observed))
	}
	panel.Y, panel.Layers = plot.Axis{Label: `Local $p_0$`, Log: true, Min: &floor, Max: new(1.0)}, append(sigmaRules(floor), curves...)
	return panel
}

// sigmaRules returns the lines of a p-value plot at one-sided significances of 1σ, 2σ and so on, or at every fifth if the axis reaches deep.
func sigmaRules(floor float64) (rules []plot.Layer) {
	const mostRules, mostSigmas = 16, 37
	step := either(floor < tailOf(mostRules), 5.0, 1.0)
	for z := step; z <= mostSigmas; z += step {
		rules = append(rules, sigmaRule(z, tailOf(z)))
	}
	return rules
}
