package present

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/contour"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/study"
)

// A plane is a grid's two axes, and where its points lie on them.
type plane struct {
	study.Coordinates
	x, y []float64
}

func newPlane(c study.Coordinates, values [][]float64) plane {
	along := func(k int) []float64 { return each(values, func(v []float64) float64 { return v[c.Axes[k]] }) }
	return plane{c, along(0), along(1)}
}

func planeOf(r *study.GridResult) plane {
	return newPlane(r.Coordinates, each(r.Points, func(p study.Point) []float64 { return p.Values }))
}

// panel spans the grid and no more, except upwards, where a legend may need room. It draws the kinematic edge over some layers.
func (p plane) panel(layers ...[]plot.Layer) plot.Panel {
	panel := plot.Panel{X: coordinateAxis(p.Coordinates, 0), Y: coordinateAxis(p.Coordinates, 1), Layers: slices.Concat(layers...), Legend: observedFirst}
	panel.X.Log, panel.Y.Log = p.LogAxes[0], p.LogAxes[1]
	if len(p.x) == 0 { // a reach that the first version stored
		return panel
	}
	panel.X.Min, panel.X.Max, panel.Y.Min = new(slices.Min(p.x)), new(slices.Max(p.x)), new(slices.Min(p.y))
	panel.Y.Include = []float64{slices.Max(p.y)}
	panel.Layers = append(panel.Layers, p.edgeLine()...)
	return panel
}

// edgeLine draws the edge as far as the grid goes, if there is one.
func (p plane) edgeLine() []plot.Layer {
	const steps = 50 // as logarithmic axes bend it
	gap, found := p.edge()
	from, to := max(slices.Min(p.x), slices.Min(p.y)+gap), min(slices.Max(p.x), slices.Max(p.y)+gap)
	if !found || from >= to {
		return nil
	}
	x := floats.Span(make([]float64, steps), from, to)
	label := `$\Delta m = ` + round.TeX(round.Coordinate(math.Abs(gap))) + "$ " + plot.Literal(coordinateAxis(p.Coordinates, 0).Unit)
	return []plot.Layer{plot.Line{X: x, Y: each(x, func(x float64) float64 { return x - gap }), Name: "edge", Label: label, Color: plot.Gray, Dash: plot.DashDotted, Width: 1}}
}

// edge returns x - y along the edge that was given, or else along a diagonal on which the points stop.
func (p plane) edge() (gap float64, found bool) {
	const leastPoints, rounding = 3, 1e-9
	if p.Edge != nil {
		return *p.Edge, true
	}
	if x, y := coordinateAxis(p.Coordinates, 0).Unit, coordinateAxis(p.Coordinates, 1).Unit; x != y && x != "" && y != "" {
		return 0, false
	}
	gaps := floats.SubTo(make([]float64, len(p.x)), p.x, p.y)
	gap = slices.Min(gaps)
	if slices.Max(gaps) <= 0 { // the heavier particle is on the second axis
		gap = slices.Max(gaps)
	}
	onIt := floats.Count(func(g float64) bool { return math.Abs(g-gap) <= rounding*slices.Max(p.x) }, gaps)
	return gap, onIt >= leastPoints
}

// colorMap shows positive values at the points on a logarithmic scale, interpolated as contours are. A NaN is a missing
// point, and an infinity takes the last colour. It is empty if the values cover no area.
func (p plane) colorMap(values []float64, scale plot.Axis) []plot.Layer {
	const shades, widest, narrowest = 32, 1e6, 2 // the last two are factors that the scale spans
	values = each(values, func(v float64) float64 { return either(v > 0, v, math.NaN()) })
	known := only(values, finite.Is)
	if len(known) == 0 {
		return nil
	}
	low := slices.Min(known)
	high := min(max(slices.Max(known), narrowest*low), widest*low)
	surface, err := contour.NewBounded(p.x, p.y, each(values, math.Log), math.Log(max(high, slices.Max(known))))
	if err != nil {
		return nil
	}
	scale.Log = true
	levels := plot.Levels{Values: floats.LogSpan(make([]float64, shades+1), low, high), Scale: scale, Name: "map"}
	levels.Above = indexed(shades, func(i int) [][]plot.XY { return surface.Above(math.Log(levels.Values[i]) - either(i == 0, 1.0, 0)) })
	return []plot.Layer{levels}
}

// beyondAll makes an infinity of a figure that a point lacks although it did not fail.
func beyondAll(value float64, failure string) float64 {
	return either(math.IsNaN(value) && failure == "", math.Inf(1), value)
}

// withHeadroom leaves room for a legend above a map in colour.
func withHeadroom(p plot.Panel) plot.Panel {
	const stretch = 1.45
	low, high := *p.Y.Min, p.Y.Include[0]
	p.Y.Include = []float64{either(p.Y.Log, low*math.Pow(high/low, stretch), low+(high-low)*stretch)}
	return p
}

// traced returns a contour in a style, or nothing if the grid has no such line.
func traced(c *study.Contour, style plot.Curves) []plot.Layer {
	if c == nil || len(c.Lines) == 0 {
		return nil
	}
	style.Lines = c.Lines
	return []plot.Layer{style}
}

// shaded tints the side of a contour on which its conclusion holds.
func shaded(c *study.Contour, style plot.Curves) []plot.Layer {
	const opacity = 0.13
	if c == nil || len(c.Rings) == 0 {
		return nil
	}
	return []plot.Layer{plot.Region{Rings: c.Rings, Name: style.Name, Label: style.Label, Color: style.Color.Alpha(opacity)}}
}

func observedStyle(r *study.GridResult) plot.Curves {
	return plot.Curves{Name: "observed", Label: observedLabel(isAsimov(r)), Color: plot.Red, Width: 2.2}
}

var expectedStyle = plot.Curves{Name: "expected", Label: "Expected", Color: plot.Black, Dash: plot.Dashed}

// excludedSide shades what the data exclude, or without them what is expected to be.
func excludedSide(r *study.GridResult, observed, expected plot.Curves) []plot.Layer {
	if c := r.Contour("observed"); c != nil {
		return shaded(c, observed)
	}
	return shaded(r.Contour("expected"), expected)
}

// exclusionLines has the expected and the observed contour, with the theory's uncertainty.
func exclusionLines(r *study.GridResult) []plot.Layer {
	observed := observedStyle(r)
	theory := plot.Curves{Name: "observed_theory", Label: observed.Label + ` $\pm 1\sigma_{\mathrm{theory}}$`, Color: plot.Red, Dash: plot.Dotted, Width: 1.1}
	return slices.Concat(traced(r.Contour("expected"), expectedStyle), traced(r.Contour("observed"), observed),
		traced(r.Contour("observed_theory_down"), theory), traced(r.Contour("observed_theory_up"), theory))
}

func exclusionCaption(r *study.GridResult) []string {
	caption := []string{"Exclusion at " + confidence(r.CL)}
	if c := cmp.Or(r.Contour("observed"), r.Contour("expected")); c != nil && len(c.Lines) == 0 {
		caption = append(caption, either(len(c.Rings) > 0, "Every point is excluded", "No point is excluded"))
	}
	return caption
}

func exclusionContours(r *study.GridResult) plot.Panel {
	band := func(width string, color plot.Color) []plot.Layer {
		outer, inner := r.Contour("expected_minus"+width), r.Contour("expected_plus"+width)
		if outer == nil || inner == nil || len(outer.Lines)+len(inner.Lines) == 0 {
			return nil
		}
		return []plot.Layer{plot.Region{Rings: contour.Between(outer.Rings, inner.Rings), Name: "expected_" + width + "sigma", Label: `Expected $\pm ` + width + `\sigma$`, Color: color}}
	}
	under, over := slices.Concat(band("2", plot.Yellow), band("1", plot.Green)), excludedSide(r, observedStyle(r), expectedStyle)
	if r.Contour("observed") == nil { // The bands mark the expected edge, and grey would dull them.
		under, over = over, under
	}
	panel := planeOf(r).panel(under, over, exclusionLines(r))
	panel.Caption = exclusionCaption(r)
	return panel
}

// LimitMap draws a plane's upper limits in colour, under the contours of exclusion. They are the observed ones if there are data.
func LimitMap(r *study.GridResult) plot.Figure {
	if len(r.Axes) != 2 {
		return GridExclusion(r)
	}
	axis, scale := limitScale(r, only(r.Points, func(p study.Point) bool { return p.Error == "" }))
	hasObserved := anyPoint(r, func(p study.Point) bool { return isNumber(p.Limit) })
	axis.Label = either(hasObserved, observedLabel(isAsimov(r)), "Expected") + " " + axis.Label
	limits := each(r.Points, func(p study.Point) float64 {
		return beyondAll(scale(p)*either(hasObserved, p.Limit, p.ExpectedLimit[median]), p.Error)
	})
	band := plot.Curves{Name: "expected_1sigma", Label: `Expected $\pm 1\sigma$`, Color: plot.Black, Dash: plot.Dotted, Width: 1.1}
	p := planeOf(r)
	panel := withHeadroom(p.panel(p.colorMap(limits, axis), traced(r.Contour("expected_minus1"), band), traced(r.Contour("expected_plus1"), band), exclusionLines(r)))
	panel.Caption = exclusionCaption(r)[1:]
	return gridFigure(r, panel).Of("plane")
}

// GridPoints draws where a plane was sampled, under the contours of exclusion. Each region has a colour, and a point that failed is a circle.
func GridPoints(r *study.GridResult) plot.Figure {
	const margin = 0.02 // of each axis, so that the frame hides no point
	if len(r.Axes) != 2 {
		return GridExclusion(r)
	}
	p := planeOf(r)
	var groups []plot.Points
	for i, point := range r.Points {
		label := either(point.Error != "", "Failed", cmp.Or(shortName(point.Region), "Signal points"))
		k := slices.IndexFunc(groups, func(g plot.Points) bool { return g.Label == label })
		if k < 0 {
			k = len(groups)
			color := either(point.Region == "", plot.Gray, plot.Palette(k+either(k >= 2, 1, 0))) // red is for the observed contour
			groups = append(groups, plot.Points{Name: cmp.Or(point.Region, "points"), Label: label, Color: color, Open: point.Error != ""})
		}
		groups[k].X, groups[k].Y = append(groups[k].X, p.x[i]), append(groups[k].Y, p.y[i])
	}
	panel := p.panel(exclusionLines(r), each(groups, func(g plot.Points) plot.Layer { return g }))
	panel.Caption, panel.X.Min, panel.X.Max = exclusionCaption(r), nil, nil
	if low := *panel.Y.Min; low != 0 && !panel.Y.Log {
		lower := low - margin*(panel.Y.Include[0]-low)
		panel.Y.Min = new(either(low > 0, max(lower, 0), lower))
	}
	return gridFigure(r, panel).Of("plane")
}

func discoveryLines(r *study.GridResult) []plot.Layer {
	observed := observedLabel(isAsimov(r))
	return slices.Concat(
		traced(r.Contour("evidence_observed"), plot.Curves{Name: "evidence_observed", Label: observed + ` $3\sigma$`, Color: plot.Blue}),
		traced(r.Contour("discovery_observed"), plot.Curves{Name: "discovery_observed", Label: observed + ` $5\sigma$`, Color: plot.Purple}),
		traced(r.Contour("evidence_expected"), plot.Curves{Name: "evidence_expected", Label: `Expected $3\sigma$`, Color: plot.Blue, Dash: plot.Dotted}),
		traced(r.Contour("discovery_expected"), plot.Curves{Name: "discovery_expected", Label: `Expected $5\sigma$`, Color: plot.Purple, Dash: plot.Dashed}))
}

func discoveryCaption(r *study.GridResult) []string {
	return either(discoveryLines(r) == nil, []string{`No contour of $3\sigma$ or $5\sigma$ crosses the grid`}, nil)
}

func discoveryContours(r *study.GridResult) plot.Panel {
	panel := planeOf(r).panel(discoveryLines(r))
	panel.Caption = discoveryCaption(r)
	return panel
}

func discoveryWithExclusion(r *study.GridResult) plot.Panel {
	observed, expected := observedStyle(r), expectedStyle
	for _, style := range []*plot.Curves{&observed, &expected} {
		style.Label += " " + confidence(r.CL) + " exclusion"
	}
	panel := planeOf(r).panel(excludedSide(r, observed, expected), traced(r.Contour("observed"), observed), traced(r.Contour("expected"), expected), discoveryLines(r))
	panel.Caption = discoveryCaption(r)
	return panel
}
