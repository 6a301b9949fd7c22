package present

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	csv "github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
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
	if len(scenarios) == 0 {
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
	merged.Legend.Order = nil
	var behind, above []plot.Layer
	dashes, err := o.dashes()
	if err != nil {
		return merged, err
	}
	for i, p := range o.panels {
		for _, layer := range p.Layers {
			switch role, k := describe(layer); {
			case o.isOwn(layer):
				k.label = either(len(dashes) > 1 && k.label != "", o.labels[i]+": "+uncapitalised(k.label), o.labels[i])
				k.color, k.dash = scenarioColor(i), cmp.Or(dashes[keyOf(layer)], either(role == rule, k.dash, plot.Solid))
				above = append(above, dressed(layer, k))
			case i > 0 || role == content:
			case role == backdrop || isVariation(k):
				behind = append(behind, o.ofFirst(layer, k))
			default:
				behind = append(behind, layer)
			}
		}
	}
	merged.Layers = slices.Concat(behind, above)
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

func isTheory(k look) bool { return strings.HasPrefix(k.key(), "theory") }

// isVariation reports whether a curve is the edge of a band, as the contours with the theory's errors are.
func isVariation(k look) bool { return !isTheory(k) && strings.Contains(k.key(), "theory") }

// isOwn reports whether a layer is a scenario's result, and no band and nothing that all have in common.
func (o *overlaying) isOwn(layer plot.Layer) bool {
	role, k := describe(layer)
	switch {
	case role == backdrop || role == content || isVariation(k):
		return false
	case role == dots && k.color == plot.Gray && k.label == "": // where a plane was sampled
		return false
	case role != rule && !isTheory(k) && k.color != plot.Gray:
		return true
	}
	return slices.ContainsFunc(o.panels, func(p plot.Panel) bool {
		return !slices.ContainsFunc(p.Layers, func(other plot.Layer) bool { return keyOf(other) == k.key() && coincide(layer, other) })
	})
}

// dashes gives each kind of curve a pattern of its own, since colours now tell the scenarios apart. It keeps the curve's if that is free.
func (o *overlaying) dashes() (map[string]plot.Dash, error) {
	dashes, free := map[string]plot.Dash{}, []plot.Dash{plot.Solid, plot.Dashed, plot.Dotted, plot.DashDotted}
	all := slices.Concat(each(o.panels, func(p plot.Panel) []plot.Layer { return p.Layers })...)
	own := only(all, o.isOwn)
	if slices.ContainsFunc(all, func(layer plot.Layer) bool {
		role, _ := describe(layer)
		_, isMap := layer.(plot.HeatMap)
		return role == content && (!isMap || len(own) == 0)
	}) {
		return nil, errors.New("stacks, bars and matrices cannot be overlaid; draw each result apart")
	}
	theoryLast := slices.Concat(only(own, func(l plot.Layer) bool { return !strings.HasPrefix(keyOf(l), "theory") }), own)
	for _, layer := range theoryLast {
		role, k := describe(layer)
		if _, has := dashes[k.key()]; has {
			continue
		}
		if role != curve {
			dashes[k.key()] = k.dash
			continue
		}
		if len(free) == 0 {
			return nil, fmt.Errorf("the figures have too many curves to tell apart; choose among %s with present.Showing", suggest.List(curveNames(own)))
		}
		i := slices.Index(free, k.dash)
		if i < 0 {
			i = max(0, slices.Index(free, either(k.dash == plot.Dashed || isTheory(k), plot.DashDotted, plot.Dotted)))
		}
		dashes[k.key()] = free[i]
		free = slices.Delete(free, i, i+1)
	}
	return dashes, nil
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

// curveNames lists the keys of the layers that a legend shows. Reference lines are no curves.
func curveNames(layers []plot.Layer) (names []string) {
	for _, layer := range layers {
		if role, k := describe(layer); role != rule && k.label != "" && !slices.Contains(names, k.key()) {
			names = append(names, k.key())
		}
	}
	return names
}

// Showing keeps only some of the curves and bands of figures, such as "observed", "expected" and "expected_1sigma".
func Showing(names []string, scenarios ...Scenario) ([]Scenario, error) {
	var all []plot.Layer
	shown := each(scenarios, func(s Scenario) Scenario {
		s.Panels = each(s.Panels, func(p plot.Panel) plot.Panel {
			all = append(all, p.Layers...)
			hidden := only(curveNames(p.Layers), func(name string) bool { return !slices.Contains(names, name) })
			p.Layers = only(p.Layers, func(layer plot.Layer) bool { return !slices.Contains(hidden, keyOf(layer)) })
			return p
		})
		return s
	})
	for _, name := range names {
		if known := curveNames(all); !slices.Contains(known, name) {
			return nil, fmt.Errorf("the figure has no curve %q; %s", name, suggest.Phrase(name, known))
		}
	}
	return shown, nil
}
