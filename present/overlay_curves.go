package present

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	csv "github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/present/plot"
)

// A Reference is a curve from elsewhere to compare with: a prediction, or an earlier limit or contour. Its label may hold LaTeX.
type Reference struct {
	Label string
	*load.Curve
	// IsTheory draws it in a warm colour and lets it run off the frame. Any other is grey, and the axes make room for it.
	IsTheory bool
}

// WithReferences adds curves to a figure's first panel, in its units.
func WithReferences(f plot.Figure, references ...Reference) (plot.Figure, error) {
	if len(references) == 0 {
		return f, nil
	}
	if len(f.Panels) == 0 || f.Panels[0].X.Categories != nil || f.Panels[0].Y.Categories != nil {
		return f, errors.New("the figure has names along an axis, so no curve can be added to it")
	}
	f.Panels = slices.Clone(f.Panels)
	p, drawn := &f.Panels[0], map[bool]int{}
	p.Layers = slices.Clip(p.Layers)
	inPlane := isPlane(f)
	for _, r := range references {
		pieces, err := inUnitsOf(*p, inPlane, *r.Curve)
		if err != nil {
			return f, fmt.Errorf("the curve %q: %w", r.Label, err)
		}
		p.Layers = append(p.Layers, referenceLayers(r, pieces, inPlane, drawn[r.IsTheory])...)
		drawn[r.IsTheory]++
	}
	return f, nil
}

// isPlane reports whether a figure's curves are contours.
func isPlane(f plot.Figure) bool {
	return f.Kind == "plane" || slices.ContainsFunc(f.Panels[0].Layers, func(layer plot.Layer) bool {
		_, isContour := layer.(plot.Curves)
		return isContour
	})
}

// inUnitsOf converts a curve. An axis of mass that states no unit counts as in that of the other axis, or else in GeV.
func inUnitsOf(p plot.Panel, inPlane bool, c load.Curve) ([][]plot.XY, error) {
	xName, xUnit := quantityOf(p.X)
	yName, yUnit := quantityOf(p.Y)
	isNamed := func(dim int, name string) bool { return csv.Fold(plot.Literal(c.Names[dim])) == csv.Fold(name) }
	if isNamed(0, yName) || isNamed(1, xName) {
		slices.Reverse(c.Names[:])
		slices.Reverse(c.Units[:])
		c.Pieces = each(c.Pieces, func(piece []plot.XY) []plot.XY {
			return each(piece, func(p plot.XY) plot.XY { return plot.XY{p[1], p[0]} })
		})
	}
	var factors [2]float64
	for dim, unit := range [2]string{xUnit, yUnit} {
		if unit == "" && c.Units[dim] != "" && (dim == 0 || inPlane) {
			unit = cmp.Or(xUnit, either(inPlane, yUnit, ""), "GeV")
		}
		factors[dim] = quantity.Factor(asPlain(c.Units[dim]), asPlain(unit))
		axis := axisTitle([2]plot.Axis{p.X, p.Y}[dim])
		if factors[dim] == 0 && c.Units[dim] == "" {
			return nil, fmt.Errorf("its column %q has no unit, and the axis is %s; head it as in %q", c.Names[dim], axis, c.Names[dim]+" ["+asPlain(unit)+"]")
		}
		if factors[dim] == 0 {
			return nil, fmt.Errorf("its column %q is in %s, which does not suit the axis %s; give a curve of that quantity", c.Names[dim], c.Units[dim], axis)
		}
	}
	return scaling(factors).paths(c.Pieces), nil
}

// asPlain spells the unit of luminosity in one way.
func asPlain(unit string) string {
	return either(slices.Contains([]string{`fb$^{-1}$`, "fb^-1", "fb-1", "/fb"}, unit), "1/fb", unit)
}

// referenceLayers draws the curve that comes after some others of its sort.
func referenceLayers(r Reference, pieces [][]plot.XY, inPlane bool, others int) []plot.Layer {
	const crimson, brown, darkGray plot.Color = 0xd6336cff, 0x8a4b08ff, 0x404040ff
	colors := either(r.IsTheory, []plot.Color{crimson, brown, plot.Red}, []plot.Color{plot.Gray, darkGray})
	dashes := []plot.Dash{plot.DashDotted, plot.Dotted, plot.Solid, plot.Dashed}
	name, color, dash := either(r.IsTheory, "other_theory", "reference"), colors[others%len(colors)], dashes[others%len(dashes)]
	if inPlane {
		return []plot.Layer{plot.Curves{Lines: pieces, Name: name, Label: r.Label, Color: color, Dash: dash}}
	}
	return each(pieces, func(piece []plot.XY) plot.Layer {
		slices.SortStableFunc(piece, func(a, b plot.XY) int { return cmp.Compare(a[0], b[0]) })
		return plot.Line{
			X: each(piece, func(p plot.XY) float64 { return p[0] }), Y: each(piece, func(p plot.XY) float64 { return p[1] }),
			Name: name, Label: r.Label, Color: color, Dash: dash, Optional: r.IsTheory, Markers: len(piece) == 1,
		}
	})
}
