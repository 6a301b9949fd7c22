package present

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/wilks-hep/wilks/present/plot"
)

// A look is what tells a layer from the others.
type look struct {
	name, label string
	color       plot.Color
	dash        plot.Dash
}

// A role is what an overlay does with a layer.
type role int

const (
	backdrop role = iota // drawn for the first scenario alone, as a band is
	curve                // drawn for each, in its colour
	dots                 // the same, but has no dash
	rule                 // a curve, unless every scenario has it in the same place
	content              // cannot be shared with another scenario, as a stack cannot
)

func describe(layer plot.Layer) (role, look) {
	switch l := layer.(type) {
	case plot.Line:
		return curve, look{l.Name, l.Label, l.Color, l.Dash}
	case plot.Curves:
		return curve, look{l.Name, l.Label, l.Color, l.Dash}
	case plot.Steps:
		return curve, look{l.Name, l.Label, l.Color, l.Dash}
	case plot.Points:
		return dots, look{l.Name, l.Label, l.Color, either(l.Open, plot.Dashed, plot.Solid)}
	case plot.Rule:
		return rule, look{l.Name, l.Label, l.Color, l.Dash}
	case plot.Band:
		return backdrop, look{l.Name, l.Label, l.Color, 0}
	case plot.Region:
		return backdrop, look{l.Name, l.Label, l.Color, 0}
	case plot.Shade:
		return backdrop, look{l.Name, l.Label, l.Color, 0}
	case plot.Stack, plot.Bars, plot.HeatMap, plot.Levels:
		return content, look{}
	}
	return backdrop, look{}
}

// dressed returns a layer with another look.
func dressed(layer plot.Layer, k look) plot.Layer {
	switch l := layer.(type) {
	case plot.Line:
		l.Name, l.Label, l.Color, l.Dash = k.name, k.label, k.color, k.dash
		return l
	case plot.Curves:
		l.Name, l.Label, l.Color, l.Dash = k.name, k.label, k.color, k.dash
		return l
	case plot.Steps:
		l.Name, l.Label, l.Color, l.Dash = k.name, k.label, k.color, k.dash
		return l
	case plot.Points:
		l.Name, l.Label, l.Color = k.name, k.label, k.color
		return l
	case plot.Rule:
		l.Name, l.Label, l.Color, l.Dash = k.name, k.label, k.color, k.dash
		return l
	case plot.Band:
		l.Label, l.Color = k.label, k.color
		return l
	case plot.Region:
		l.Label, l.Color = k.label, k.color
		return l
	case plot.Shade:
		l.Label, l.Color = k.label, k.color
		return l
	}
	return layer
}

// bare takes the dots off a line and the fill out of a histogram, as they would hide the other scenarios.
func bare(layer plot.Layer) plot.Layer {
	switch l := layer.(type) {
	case plot.Line:
		l.Markers = len(l.X) == 1
		return l
	case plot.Steps:
		l.Filled = false
		return l
	}
	return layer
}

// id tells apart the curves of a panel, several of which may share a name.
func (k look) id() string { return k.name + "\n" + k.label }

// key is the word by which a layer of the legend is chosen: its name, or else its label, as in "expected_2sigma".
func (k look) key() string {
	label := strings.NewReplacer(`\pm`, "", `\mathrm`, "", `\sigma`, "sigma").Replace(strings.ToLower(k.label))
	words := strings.FieldsFunc(label, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return cmp.Or(k.name, strings.Join(words, "_"))
}

// A motion maps each of the two coordinates.
type motion [2]func(float64) float64

func scaling(factors [2]float64) motion {
	return motion{func(x float64) float64 { return x * factors[0] }, func(y float64) float64 { return y * factors[1] }}
}

func (m motion) paths(paths [][]plot.XY) [][]plot.XY {
	return each(paths, func(path []plot.XY) []plot.XY {
		return each(path, func(p plot.XY) plot.XY { return plot.XY{m[0](p[0]), m[1](p[1])} })
	})
}

// moved returns a layer at other coordinates. Error bars are mapped as places are, which suits a change of unit.
func (m motion) moved(layer plot.Layer) plot.Layer {
	x := func(values []float64) []float64 { return either(values == nil, nil, each(values, m[0])) }
	y := func(values []float64) []float64 { return either(values == nil, nil, each(values, m[1])) }
	switch l := layer.(type) {
	case plot.Line:
		l.X, l.Y = x(l.X), y(l.Y)
		return l
	case plot.Curves:
		l.Lines = m.paths(l.Lines)
		return l
	case plot.Steps:
		l.Edges, l.Y = x(l.Edges), y(l.Y)
		return l
	case plot.Points:
		l.X, l.Left, l.Right, l.Y, l.Down, l.Up = x(l.X), x(l.Left), x(l.Right), y(l.Y), y(l.Down), y(l.Up)
		return l
	case plot.Region:
		l.Rings = m.paths(l.Rings)
		return l
	case plot.Remarks:
		l.X, l.Y = x(l.X), y(l.Y)
		return l
	case plot.Rule:
		l.At = m[either(l.Vertical, 0, 1)](l.At)
		return l
	}
	return layer
}

// coincide reports whether two layers lie in the same places, but for the rounding of a change of unit.
func coincide(a, b plot.Layer) bool {
	const tolerance = 1e-9
	places := func(layer plot.Layer) (all []float64) {
		record := func(x float64) float64 {
			all = append(all, x)
			return x
		}
		motion{record, record}.moved(layer)
		return all
	}
	return slices.EqualFunc(places(a), places(b), func(x, y float64) bool {
		return scalar.EqualWithinRel(x, y, tolerance) || math.IsNaN(x) && math.IsNaN(y)
	})
}
