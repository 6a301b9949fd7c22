package present

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/present/plot"
)

// dashes gives each kind of curve a pattern of its own, since colours now tell the scenarios apart. It keeps the curve's if that is free.
func (o *overlaying) dashes() (map[string]plot.Dash, error) {
	dashes, free := map[string]plot.Dash{}, []plot.Dash{plot.Solid, plot.Dashed, plot.Dotted, plot.DashDotted}
	all := slices.Concat(each(o.panels, func(p plot.Panel) []plot.Layer { return p.Layers })...)
	own := only(all, o.isOwn)
	if slices.ContainsFunc(all, func(layer plot.Layer) bool {
		role, _ := describe(layer)
		isMap := is[plot.HeatMap](layer) || is[plot.Levels](layer)
		return role == content && (!isMap || len(own) == 0)
	}) {
		return nil, errors.New("stacks, bars and matrices cannot be overlaid; draw each result apart")
	}
	colors := map[string]plot.Color{}
	for _, layer := range only(o.panels[0].Layers, o.isOwn) {
		_, k := describe(layer)
		if colors[k.key()] = cmp.Or(colors[k.key()], k.color); colors[k.key()] != k.color {
			return nil, errors.New("the figure already tells its curves apart by colour; draw each result apart")
		}
	}
	theoryLast := slices.Concat(only(own, func(l plot.Layer) bool { return !strings.HasPrefix(keyOf(l), "theory") }), own)
	for _, layer := range theoryLast {
		role, k := describe(layer)
		if _, has := dashes[k.id()]; has {
			continue
		}
		if role != curve || is[plot.Line](layer) && hasRows(o.panels[0]) {
			dashes[k.id()] = k.dash
			continue
		}
		if len(free) == 0 {
			return nil, fmt.Errorf("the figures have too many curves to tell apart; choose among %s with present.Showing", suggest.List(curveNames(own)))
		}
		i := slices.Index(free, k.dash)
		if i < 0 {
			i = max(0, slices.Index(free, either(k.dash == plot.Dashed || isTheory(k), plot.DashDotted, plot.Dotted)))
		}
		dashes[k.id()] = free[i]
		free = slices.Delete(free, i, i+1)
	}
	return dashes, nil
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
