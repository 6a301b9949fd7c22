package present

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	csv "github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/present/plot"
)

// A Scenario is one of several figures of the same kind, such as the limits with other systematics. Its label may hold LaTeX.
type Scenario struct {
	Label string
	plot.Figure
}

// Overlay merges figures. Each gets a colour, and its curves keep their dashes, so observed ones are solid and expected ones dashed.
// Bands are those of the first, and so are the units. What all have in common, such as a theory curve, is drawn once.
// Rows of parameters are matched by name. Figures of different quantities are refused, and so are stacks, bars and matrices.
func Overlay(scenarios ...Scenario) (plot.Figure, error) {
	if len(scenarios) == 0 || len(scenarios[0].Panels) == 0 {
		return plot.Figure{}, errors.New("there is no figure to overlay")
	}
	if len(scenarios) == 1 {
		return scenarios[0].With(plot.Style{Caption: only([]string{scenarios[0].Label}, func(label string) bool { return label != "" })}), nil
	}
	scenarios = each(scenarios, func(s Scenario) Scenario { return Scenario{s.Label, inOneColumn(s.Figure)} })
	labels, merged := each(scenarios, func(s Scenario) string { return s.Label }), scenarios[0].Figure
	for i, s := range scenarios {
		if slices.Index(labels, s.Label) < i {
			return plot.Figure{}, fmt.Errorf("two figures have the label %q; give each its own", s.Label)
		}
		if len(s.Panels) != len(merged.Panels) {
			return plot.Figure{}, fmt.Errorf("%q has %d panels, and %q has %d; draw them apart", labels[0], len(merged.Panels), s.Label, len(s.Panels))
		}
	}
	merged.Panels = slices.Clone(merged.Panels)
	for i := range merged.Panels {
		o := overlaying{labels: labels, panels: each(scenarios, func(s Scenario) plot.Panel { return s.Panels[i] })}
		if err := o.align(); err != nil {
			return plot.Figure{}, err
		}
		panel, err := o.merge()
		if err != nil {
			return plot.Figure{}, err
		}
		merged.Panels[i] = panel
	}
	if rows := len(scenarios[0].Panels[0].Y.Categories); rows > 0 { // Each scenario needs its own line of text.
		merged.Height *= float64(len(merged.Panels[0].Y.Categories)*len(scenarios)) / float64(rows)
	}
	return inColumns(merged), nil
}

// An overlaying holds the same panel of each scenario.
type overlaying struct {
	labels []string
	panels []plot.Panel
}

// quantityOf returns what an axis shows, and in which unit.
func quantityOf(a plot.Axis) (name, unit string) {
	if a.Unit != "" || !strings.HasSuffix(a.Label, "]") {
		return a.Label, a.Unit
	}
	return csv.SplitUnit(a.Label)
}

func axisTitle(a plot.Axis) string {
	return cmp.Or(a.Label, strings.Join(a.Categories, ", ")) + either(a.Unit == "", "", " ["+a.Unit+"]")
}

// align brings every panel to the first one's units, and to the rows of all.
func (o *overlaying) align() error {
	first := o.panels[0]
	for i, p := range o.panels {
		var factors [2]float64
		for dim, pair := range [2][2]plot.Axis{{p.X, first.X}, {p.Y, first.Y}} {
			name, unit := quantityOf(pair[0])
			firstName, firstUnit := quantityOf(pair[1])
			factors[dim] = quantity.Factor(unit, firstUnit)
			sameCategories := slices.Equal(pair[0].Categories, pair[1].Categories) || dim == 1 && hasRows(p) && hasRows(first)
			if !strings.EqualFold(name, firstName) || factors[dim] == 0 || !sameCategories {
				return fmt.Errorf("%q shows %s where %q shows %s; overlay results of the same quantities, or draw them apart",
					o.labels[i], axisTitle(pair[0]), o.labels[0], axisTitle(pair[1]))
			}
		}
		m := scaling(factors)
		p.X, p.Y, p.Layers = movedAxis(p.X, m[0]), movedAxis(p.Y, m[1]), each(p.Layers, m.moved)
		o.panels[i] = p
	}
	if hasRows(first) {
		o.alignRows()
	}
	return nil
}

func movedAxis(a plot.Axis, move func(float64) float64) plot.Axis {
	for _, end := range []**float64{&a.Min, &a.Max} {
		if *end != nil {
			*end = new(move(**end))
		}
	}
	a.Include = each(a.Include, move)
	return a
}

// spanning returns the first axis, with room for all.
func spanning(axes []plot.Axis) plot.Axis {
	outer := func(a, b *float64, isBeyond func(a, b float64) bool) *float64 {
		if a == nil || b == nil {
			return nil
		}
		return either(isBeyond(*b, *a), b, a)
	}
	all := axes[0]
	for _, a := range axes[1:] {
		all.Min, all.Max = outer(all.Min, a.Min, cmp.Less), outer(all.Max, a.Max, func(a, b float64) bool { return a > b })
		all.Include, all.Log = slices.Concat(all.Include, a.Include), all.Log && a.Log
	}
	return all
}

func (o *overlaying) merge() (plot.Panel, error) {
	merged := o.panels[0]
	merged.X = spanning(each(o.panels, func(p plot.Panel) plot.Axis { return p.X }))
	merged.Y = spanning(each(o.panels, func(p plot.Panel) plot.Axis { return p.Y }))
	merged.Title, merged.Caption = o.words()
	dashes, err := o.dashes()
	if err != nil {
		return merged, err
	}
	var behind, above []plot.Layer
	var order []string
	for i, p := range o.panels {
		first := len(order)
		for _, layer := range p.Layers {
			switch role, k := describe(layer); {
			case o.isOwn(layer):
				k.color, k.dash = scenarioColor(i), dashes[k.id()]
				k.label = either(len(dashes) > 1 && k.label != "", o.labels[i]+": "+uncapitalised(k.label), o.labels[i])
				above = append(above, dressed(bare(layer), k))
				order = slices.Insert(order, either(k.name == "observed", first, len(order)), k.label)
			case is[plot.Remarks](layer) || isLandmark(layer) && !hasTwin(behind, layer):
				behind = append(behind, layer)
			case is[plot.Region](layer) && hasRows(p): // a box on each row
				const opacity = 0.4
				k.color, k.label = scenarioColor(i).Alpha(opacity), o.labels[i]+": "+uncapitalised(k.label)
				behind = append(behind, dressed(layer, k))
			case i > 0 || role == content:
			case role == backdrop || isVariation(k):
				behind = append(behind, o.ofFirst(layer, k))
			default:
				behind = append(behind, layer)
			}
		}
	}
	merged.Layers, merged.Legend.Order = slices.Concat(behind, above), order
	return merged, nil
}

// ofFirst marks a band as the first scenario's, in a pale tint of its colour on which every curve shows. The bands behind pulls, which are everyone's, turn grey.
func (o *overlaying) ofFirst(layer plot.Layer, k look) plot.Layer {
	const inner, outer = 0.3, 0.15 // opacities
	role, _ := describe(layer)
	opacity := either(role != backdrop, 1, either(k.color == plot.Yellow, outer, inner))
	switch {
	case k.label == "" && (k.color == plot.Yellow || k.color == plot.Green):
		k.color = plot.Gray.Alpha(outer)
	case k.name == "observed" || k.name == "expected": // the excluded side, whose contour has the entry in the legend
		k.label, k.color = "", scenarioColor(0).Alpha(outer/3)
	case k.label != "" && !isTheory(k):
		k.label, k.color = o.labels[0]+": "+uncapitalised(k.label), scenarioColor(0).Alpha(opacity)
	}
	return dressed(layer, k)
}

// scenarioColor leaves red to the theory, and pale grey to the last.
func scenarioColor(i int) plot.Color {
	order := []int{0, 1, 4, 5, 8, 6, 7, 9, 3}
	return plot.Palette(order[i%len(order)] + i/len(order)*(len(order)+1))
}

func uncapitalised(label string) string {
	if strings.HasPrefix(label, "Asimov") || len(label) < 2 || label[0] < 'A' || label[0] > 'Z' || label[1] < 'a' || label[1] > 'z' {
		return label
	}
	return strings.ToLower(label[:1]) + label[1:]
}

func keyOf(layer plot.Layer) string {
	_, k := describe(layer)
	return k.key()
}

// isLandmark reports whether a layer marks a prediction or a kinematic edge, which keeps its look.
func isLandmark(layer plot.Layer) bool {
	_, k := describe(layer)
	return slices.Contains([]string{"null", "nominal", "edge"}, k.name)
}

func hasTwin(layers []plot.Layer, layer plot.Layer) bool {
	return slices.ContainsFunc(layers, func(other plot.Layer) bool { return keyOf(other) == keyOf(layer) && coincide(layer, other) })
}

func isTheory(k look) bool { return strings.HasPrefix(k.key(), "theory") }

// isVariation reports whether a curve is the edge of a band, as the contours with the theory's errors are.
func isVariation(k look) bool { return !isTheory(k) && strings.Contains(k.key(), "theory") }

// isOwn reports whether a layer is a scenario's result, and no band and nothing that all have in common.
func (o *overlaying) isOwn(layer plot.Layer) bool {
	role, k := describe(layer)
	switch {
	case role == backdrop || role == content || isVariation(k) || isLandmark(layer):
		return false
	case role != rule && !isTheory(k):
		return true
	}
	return slices.ContainsFunc(o.panels, func(p plot.Panel) bool { return !hasTwin(p.Layers, layer) })
}

// words keeps a title or a line of the caption that all have, and puts its scenario's label before any other.
func (o *overlaying) words() (title string, caption []string) {
	isCommon := func(has func(plot.Panel) bool) bool { return len(only(o.panels, has)) == len(o.panels) }
	title = o.panels[0].Title
	if !isCommon(func(p plot.Panel) bool { return p.Title == title }) {
		title = ""
	}
	var own []string
	for i, p := range o.panels {
		for _, line := range slices.Concat(p.Caption, only([]string{p.Title}, func(t string) bool { return t != title })) {
			if !isCommon(func(p plot.Panel) bool { return slices.Contains(p.Caption, line) }) {
				own = append(own, o.labels[i]+": "+line)
			} else if i == 0 {
				caption = append(caption, line)
			}
		}
	}
	return title, append(caption, own...)
}
