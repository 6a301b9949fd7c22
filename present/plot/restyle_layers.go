package plot

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/round"
)

// restyleLayers returns new layers with the style's labels, colours and dashes, and with its samples grouped.
func (s Style) restyleLayers(layers []Layer) (styled []Layer) {
	var overlays []Layer
	for _, layer := range layers {
		if stack, ok := layer.(Stack); ok {
			stack, lines := s.regroup(stack)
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

func (s Style) restyleLayer(layer Layer) Layer {
	name, label, color := field[string](layer, "Name"), field[string](layer, "Label"), field[Color](layer, "Color")
	entries := slices.Concat(s.Curves, s.Samples)
	var e LayerStyle
	if i := indexOf(entries, name); i >= 0 {
		e = entries[i]
	} else if i := indexOf(s.Curves, label); i >= 0 {
		e = s.Curves[i]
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

// regroup joins, orders and colours the parts of a stack, and returns those that are overlaid apart.
func (s Style) regroup(stack Stack) (Stack, []Layer) {
	var rest []Part
	named := make([][]Part, len(s.Samples))
	for _, part := range s.pulledApart(stack.Parts) {
		part.Color = presets[s.Preset].recolor(part.Color)
		if i := s.SampleIndex(part.Name, part.Signal); i >= 0 {
			named[i] = append(named[i], part)
		} else {
			rest = append(rest, part)
		}
	}
	var overlays []Layer
	stack.Parts = slices.DeleteFunc(slices.Clone(rest), func(p Part) bool { return p.Signal })
	for i, e := range slices.Backward(s.Samples) {
		for _, part := range e.restyleParts(named[i]) {
			if e.Overlay {
				overlays = slices.Insert(overlays, 0, Layer(e.overlay(stack.Edges, part)))
			} else {
				stack.Parts = append(stack.Parts, part)
			}
		}
	}
	stack.Parts = append(stack.Parts, slices.DeleteFunc(rest, func(p Part) bool { return !p.Signal })...)
	s.keepColorsApart(stack.Parts)
	return stack, overlays
}

// pulledApart gives a part of its own to each member that the style names, and leaves out what is then empty.
func (s Style) pulledApart(parts []Part) (apart []Part) {
	for _, part := range parts {
		var unnamed []Part
		for _, member := range part.Members {
			if indexOf(s.Samples, member.Name) < 0 {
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

// restyleParts joins the parts under a label. Without a colour, a group takes that of its uppermost part.
func (e LayerStyle) restyleParts(parts []Part) []Part {
	if e.Label != "" && len(parts) > 0 {
		group := parts[len(parts)-1]
		group.Y, group.Label, group.Members = sumOf(parts), e.Label, nil
		parts = []Part{group}
	}
	for i := range parts {
		parts[i].Color = cmp.Or(e.Color, parts[i].Color)
	}
	return parts
}

func (e LayerStyle) overlay(edges []float64, part Part) Steps {
	line := Steps{Edges: edges, Y: part.Y, Name: part.Name, Label: part.Label, Color: part.Color, Dash: *cmp.Or(e.Dash, new(Dashed)), Width: 2}
	if e.Scale != 0 && e.Scale != 1 {
		line.Y = floats.ScaleTo(make([]float64, len(part.Y)), e.Scale, part.Y)
		line.Label += ` $\times$ ` + round.Number(e.Scale)
	}
	return line
}

// keepColorsApart moves a part off a colour that the style gives to another, or that an earlier part has.
func (s Style) keepColorsApart(parts []Part) {
	if s.Samples == nil {
		return
	}
	taken := map[Color]bool{}
	for _, e := range s.Samples {
		taken[e.Color] = true
	}
	isUsed := func(c Color) bool {
		return taken[c] || c == presets[s.Preset].recolor(Red) || slices.ContainsFunc(parts, func(p Part) bool { return p.Color == c })
	}
	for k := range slices.Backward(parts) {
		p := &parts[k]
		if i := s.SampleIndex(p.Name, p.Signal); i >= 0 && s.Samples[i].Color != 0 {
			continue
		}
		for i := 0; (p.Color == 0 || taken[p.Color]) && i < paletteSize; i++ {
			if c := presets[s.Preset].recolor(Palette(i)); !isUsed(c) {
				p.Color = c
			}
		}
		taken[p.Color] = true
	}
}

// replaceEdges moves the bins of stacked panels to the style's edges.
func (s Style) replaceEdges(panels []Panel) error {
	first := &panels[0]
	old := first.Edges
	if s.Edges == nil || len(old) < 2 || first.Channel == "" {
		return nil
	}
	if err := checkEdges(s.Edges, first.Channel, len(old)-1); err != nil {
		return err
	}
	move := func(x float64) float64 {
		i, _ := slices.BinarySearch(old, x)
		i = min(max(i, 1), len(old)-1)
		t := (x - old[i-1]) / (old[i] - old[i-1])
		return (1-t)*s.Edges[i-1] + t*s.Edges[i]
	}
	if first.Y.Per != 0 { // heights per width follow the widths
		first.scaleBins(func(i int) float64 { return (old[i+1] - old[i]) / (s.Edges[i+1] - s.Edges[i]) })
	}
	for _, p := range panels {
		for k, layer := range p.Layers {
			for _, name := range []string{"X", "Edges"} {
				layer = withField(layer, name, mapped(field[[]float64](layer, name), func(_ int, x float64) float64 { return move(x) }))
			}
			p.Layers[k] = withField(withField(layer, "Left", []float64(nil)), "Right", []float64(nil))
		}
	}
	if first.X.Label == "Bin" {
		first.X.Label = ""
	}
	first.Edges = s.Edges
	first.X.Categories, first.X.Log, first.X.Min, first.X.Max = nil, false, &s.Edges[0], &s.Edges[len(s.Edges)-1]
	return nil
}

// perWidth divides a panel's counts by the widths of their bins, if the style asks, and words the width in the unit of x.
// The x axis has just been multiplied by xFactor.
func (s Style) perWidth(p *Panel, xFactor float64) {
	if len(p.Edges) < 2 || p.X.Categories != nil || s.PerWidth == 0 && (p.Y.Per == 0 || xFactor == 1 && s.Edges == nil) {
		return
	}
	shown := cmp.Or(p.X.Factor, 1)
	per := cmp.Or(s.PerWidth/shown, p.Y.Per)
	if p.Y.Per == 0 {
		p.scaleBins(func(i int) float64 { return per / (p.Edges[i+1] - p.Edges[i]) })
		p.Y.Per = per
	} else if per != p.Y.Per {
		p.Y.Factor = per / p.Y.Per
	}
	_, unit := splitUnit(p.X.title())
	width := strings.TrimSpace(round.Coordinate(math.Round(per*shown*1e9)/1e9) + " " + unit)
	if width == "1" {
		width = "unit width"
	}
	counted, _, _ := strings.Cut(p.Y.Label, " / ")
	p.Y.Label = counted + " / " + strings.TrimPrefix(width, "1 ")
}

// scaleBins multiplies the heights in each bin by a weight.
func (p *Panel) scaleBins(weight func(bin int) float64) {
	scaled := func(heights []float64) []float64 {
		if len(heights) != len(p.Edges)-1 {
			return heights
		}
		return mapped(heights, func(bin int, y float64) float64 { return y * weight(bin) })
	}
	for k, layer := range p.Layers {
		if stack, ok := layer.(Stack); ok {
			stack.Parts = slices.Clone(stack.Parts)
			for i, part := range stack.Parts {
				stack.Parts[i].Y, stack.Parts[i].Members = scaled(part.Y), nil
			}
			layer = stack
		}
		for _, name := range []string{"Y", "Lo", "Hi", "Down", "Up"} {
			layer = withField(layer, name, scaled(field[[]float64](layer, name)))
		}
		p.Layers[k] = layer
	}
}

func mapped(values []float64, f func(int, float64) float64) []float64 {
	values = slices.Clone(values)
	for i, v := range values {
		values[i] = f(i, v)
	}
	return values
}
