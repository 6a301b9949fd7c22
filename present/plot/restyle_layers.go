package plot

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/round"
)

// restyleLayers returns new layers with the style's labels, colours and dashes, and with its samples grouped.
func (s Style) restyleLayers(layers []Layer, overlaid bool) (styled []Layer) {
	var overlays []Layer
	for _, layer := range layers {
		if stack, ok := layer.(Stack); ok {
			stack, lines := s.regroup(stack, overlaid)
			styled, overlays = append(styled, stack), append(overlays, lines...)
			continue
		}
		if _, isData := layer.(Points); isData { // lines go under the points
			styled, overlays = append(styled, overlays...), nil
		}
		styled = append(styled, s.restyleLayer(layer))
	}
	return append(styled, overlays...)
}

// ownNames are those of layers that a pattern for samples must not catch.
var ownNames = []string{"data", "total", "background", "uncertainty", "signal"}

func (s Style) restyleLayer(layer Layer) Layer {
	name, label, color := field[string](layer, "Name"), field[string](layer, "Label"), field[Color](layer, "Color")
	var e LayerStyle
	if i := max(indexOf(s.Curves, name), indexOf(s.Curves, label)); i >= 0 {
		e = s.Curves[i]
	} else if i := indexOf(s.Samples, name); i >= 0 && (!slices.Contains(ownNames, name) || slices.Contains(s.Samples[i].Names, name)) {
		e = s.Samples[i]
	}
	if label != "" && e.Label != "" {
		layer = withField(layer, "Label", e.Label)
	}
	if e.Dash != nil {
		layer = withField(layer, "Dash", *e.Dash)
	}
	if e.Color != 0 && color.isTranslucent() {
		e.Color = e.Color.withAlphaOf(color)
	}
	return withField(layer, "Color", cmp.Or(e.Color, presets[s.Preset].recolor(color)))
}

// overlaysSignal reports whether the style takes a signal out of a panel's stack. Then all go, since the total is that of the background.
func (s Style) overlaysSignal(p Panel) (overlays bool, err error) {
	for _, layer := range p.Layers {
		for _, part := range s.pulledApart(field[[]Part](layer, "Parts")) {
			i := s.SampleIndex(part.Name, part.Signal)
			if i < 0 || !s.Samples[i].Overlay {
				continue
			}
			if !part.Signal {
				return false, located(s.Samples[i].Source, fmt.Errorf("only a signal can be overlaid, and %q is a background", part.Name))
			}
			overlays = true
		}
	}
	return overlays, nil
}

// regroup joins, orders and colours the parts of a stack, and returns those that are overlaid apart.
func (s Style) regroup(stack Stack, overlaid bool) (Stack, []Layer) {
	// The signals that it does not name come first, then its entries, and then the other backgrounds: from the top down.
	entries := slices.Concat([]LayerStyle{{}}, s.Samples, []LayerStyle{{}})
	parts := make([][]Part, len(entries))
	ofEntry, ofOthers := s.sampleColors()
	for _, part := range s.pulledApart(stack.Parts) {
		part.Color = cmp.Or(ofOthers[part.Color], presets[s.Preset].recolor(part.Color))
		i := 1 + s.SampleIndex(part.Name, part.Signal)
		if i == 0 && !part.Signal {
			i = len(entries) - 1
		}
		parts[i] = append(parts[i], part)
	}
	var overlays []Layer
	stack.Parts = nil
	for i, e := range entries {
		for _, part := range slices.Backward(e.restyleParts(parts[i], ofEntry[i-1])) {
			if overlaid && part.Signal {
				dash := [...]Dash{Dashed, Dotted, DashDotted, Solid}[len(overlays)%4] // which tells signals of one colour apart
				overlays = append(overlays, e.overlay(stack.Edges, part, dash))
			} else {
				stack.Parts = append(stack.Parts, part)
			}
		}
	}
	slices.Reverse(stack.Parts)
	return stack, overlays
}

// pulledApart gives a part of its own to each member that the style names, and leaves out what is then empty.
func (s Style) pulledApart(parts []Part) (apart []Part) {
	for _, part := range parts {
		var unnamed []Part
		for _, member := range part.Members {
			if member.Name == "" || s.SampleIndex(member.Name, member.Signal) == s.SampleIndex("", member.Signal) {
				unnamed = append(unnamed, member)
			} else if floats.Norm(member.Y, 1) != 0 {
				apart = append(apart, member)
			}
		}
		if len(unnamed) < len(part.Members) {
			if part.Y, part.Members = sumOf(unnamed), unnamed; floats.Norm(part.Y, 1) == 0 {
				continue
			}
		}
		apart = append(apart, part)
	}
	return apart
}

func sumOf(parts []Part) (sum []float64) {
	for _, part := range parts {
		sum = append(sum, make([]float64, max(0, len(part.Y)-len(sum)))...)
		floats.Add(sum[:len(part.Y)], part.Y)
	}
	return sum
}

// restyleParts joins the parts under a label. Unless they are signals, they then take the colour of a group.
func (e LayerStyle) restyleParts(parts []Part, groupColor Color) []Part {
	if e.Label != "" && len(parts) > 0 {
		group := parts[0]
		group.Y, group.Label, group.Members = sumOf(parts), e.Label, nil
		if slices.ContainsFunc(parts, func(p Part) bool { return !p.Signal }) {
			group.Color, group.Signal = cmp.Or(groupColor, group.Color), false
		}
		parts = []Part{group}
	}
	for i := range parts {
		parts[i].Color = cmp.Or(e.Color, parts[i].Color)
	}
	return parts
}

func (e LayerStyle) overlay(edges []float64, part Part, dash Dash) Steps {
	line := Steps{Edges: edges, Y: part.Y, Name: part.Name, Label: part.Label, Color: part.Color, Dash: *cmp.Or(e.Dash, &dash), Width: 2}
	if e.Scale != 0 && e.Scale != 1 {
		line.Y = floats.ScaleTo(make([]float64, len(part.Y)), e.Scale, part.Y)
		line.Label += ` $\times$ ` + round.Number(e.Scale)
	}
	return line
}

// sampleColors deals out the palette, but for the signal's red and what the style uses: first to the labelled samples that have no colour,
// and then in place of the colours that other samples have. So a sample has the same in every channel.
func (s Style) sampleColors() (ofEntry map[int]Color, ofOthers map[Color]Color) {
	var house, free []Color
	for i := range sampleColorCount {
		if c := SampleColor(i); c != Gray { // which is for the rest
			house = append(house, c)
		}
	}
	for _, c := range house {
		if c = presets[s.Preset].recolor(c); !slices.ContainsFunc(s.Samples, func(e LayerStyle) bool { return e.Color == c }) {
			free = append(free, c)
		}
	}
	free = append(free, Gray)
	next := func() Color {
		free = append(free[1:], free[0])
		return free[len(free)-1]
	}
	ofEntry, ofOthers = map[int]Color{}, map[Color]Color{}
	for i, e := range s.Samples {
		if e.Label != "" && e.Color == 0 && !e.Overlay && !slices.Contains(e.Names, "signal") {
			ofEntry[i] = next()
		}
	}
	for _, c := range house {
		ofOthers[c] = next()
	}
	return ofEntry, ofOthers
}
