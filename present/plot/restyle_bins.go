package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/round"
)

// BinNumber labels an axis that only counts bins. They have no widths, until a Style gives them edges.
const BinNumber = "Bin"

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
	if first.Y.Per != 0 {
		return fmt.Errorf("channel %q is a spectrum with an axis of its own; leave out its edges", first.Channel)
	}
	drawn := old // unless a stack shows its bins at other places
	for _, layer := range first.Layers {
		if stack, ok := layer.(Stack); ok && len(stack.Edges) == len(old) {
			drawn = stack.Edges
		}
	}
	move := func(x float64) float64 {
		i, _ := slices.BinarySearch(drawn, x)
		i = min(max(i, 1), len(drawn)-1)
		t := (x - drawn[i-1]) / (drawn[i] - drawn[i-1])
		return (1-t)*s.Edges[i-1] + t*s.Edges[i]
	}
	for _, p := range panels {
		for k, layer := range p.Layers {
			for _, name := range []string{"X", "Edges"} {
				layer = withField(layer, name, mapped(field[[]float64](layer, name), func(_ int, x float64) float64 { return move(x) }))
			}
			p.Layers[k] = layer
		}
	}
	if first.X.Label == BinNumber {
		first.X.Label = ""
	}
	first.Edges = s.Edges
	first.X.Categories, first.X.Log, first.X.Min, first.X.Max = nil, false, &s.Edges[0], &s.Edges[len(s.Edges)-1]
	return nil
}

// perWidth divides a panel's counts by the widths of their bins, if the style asks, and words the width in the unit of x.
// The x axis has just been multiplied by xFactor.
func (s Style) perWidth(p *Panel, xFactor float64) {
	if len(p.Edges) < 2 || s.PerWidth == 0 && (p.Y.Per == 0 || xFactor == 1) {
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
