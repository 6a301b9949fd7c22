package present

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
)

// Stacks draws a fit's channels as stacked histograms, with the data, an uncertainty band and a ratio panel.
// A sample has one colour in all of them.
type Stacks struct {
	channels []infer.ChannelYields
	parts    []stackPart
	partOf   map[string]int // by sample
}

type stackPart struct {
	label string
	color plot.Color
}

// NewStacks gives each sample its colour. Past ten, the smallest backgrounds are drawn as one.
func NewStacks(r *infer.FitResult) *Stacks {
	const mostParts = 10
	var backgrounds, signals []string
	shares := map[string]float64{}
	for _, c := range r.Yields {
		for _, y := range c.PreFit.Samples {
			if _, seen := shares[y.Name]; !seen && y.Signal {
				signals = append(signals, y.Name)
			} else if !seen {
				backgrounds = append(backgrounds, y.Name)
			}
			shares[y.Name] += math.Abs(y.Sum) / cmp.Or(c.PreFit.Total.Sum, 1)
		}
	}
	slices.SortStableFunc(backgrounds, func(a, b string) int { return cmp.Compare(shares[a], shares[b]) })
	s := &Stacks{channels: r.Yields, partOf: map[string]int{}}
	add := func(label string, color plot.Color, names ...string) {
		for _, name := range names {
			s.partOf[name] = len(s.parts)
		}
		s.parts = append(s.parts, stackPart{label, color})
	}
	colors := []int{0, 1, 3, 4, 5, 9, 7, 6, 8} // red is for the signal
	if merged := len(backgrounds) - (mostParts - 2); merged > 1 {
		add("All others", plot.Palette(8), backgrounds[:merged]...)
		backgrounds = backgrounds[merged:]
	}
	for i, name := range backgrounds {
		add(shortName(name), plot.Palette(colors[len(backgrounds)-1-i]), name)
	}
	if len(signals) == 1 {
		add(shortName(signals[0]), plot.Red, signals...)
	} else {
		add("Signal", plot.Red, signals...)
	}
	return s
}

// A comparison is what one figure shows, with an entry for each bin.
type comparison struct {
	edges, total, errors, data []float64
	parts                      [][]float64
}

func stage(c infer.ChannelYields, postFit bool) (infer.Prediction, string) {
	if postFit {
		return c.PostFit, "Post-fit"
	}
	return c.PreFit, "Pre-fit"
}

// Channel draws the bins of one channel.
func (s *Stacks) Channel(index int, postFit bool) plot.Figure {
	channel := s.channels[index]
	prediction, caption := stage(channel, postFit)
	bins := len(prediction.Total.Bins)
	c := comparison{channel.Edges, prediction.Total.Bins, prediction.Total.Errors, channel.Data, make([][]float64, len(s.parts))}
	for _, y := range prediction.Samples {
		floats.Add(c.part(s.partOf[y.Name], bins), y.Bins)
	}
	x := plot.Axis{Label: "Observable"}
	if len(c.edges) != bins+1 || math.IsInf(c.edges[bins]-c.edges[0], 0) {
		x, c.edges = plot.Axis{Label: "Bin"}, floats.Span(make([]float64, bins+1), 0.5, float64(bins)+0.5)
		if bins <= 12 {
			x.Categories, c.edges = each(plot.Positions(bins), func(i float64) string { return round.Number(i + 1) }), plot.CategoryEdges(bins)
		}
	}
	if channel.Blinded {
		caption += ", blinded"
	}
	return s.draw(c, x, "Events / bin", shortName(channel.Name), caption)
}

// Summary draws the total of each channel, or the bins of the only one.
func (s *Stacks) Summary(postFit bool) plot.Figure {
	n := len(s.channels)
	if n == 1 {
		return s.Channel(0, postFit)
	}
	c, x, caption := comparison{edges: plot.CategoryEdges(n), parts: make([][]float64, len(s.parts))}, plot.Axis{}, ""
	for i, channel := range s.channels {
		var prediction infer.Prediction
		prediction, caption = stage(channel, postFit)
		for _, y := range prediction.Samples {
			c.part(s.partOf[y.Name], n)[i] += y.Sum
		}
		count := math.NaN()
		if channel.Data != nil {
			count = floats.Sum(channel.Data)
		}
		c.total, c.errors, c.data = append(c.total, prediction.Total.Sum), append(c.errors, prediction.Total.SumError), append(c.data, count)
		x.Categories = append(x.Categories, shortName(channel.Name))
	}
	if floats.Count(math.IsNaN, c.data) == n {
		c.data = nil
	}
	return s.draw(c, x, "Events", caption)
}

func (c *comparison) part(index, bins int) []float64 {
	if c.parts[index] == nil {
		c.parts[index] = make([]float64, bins)
	}
	return c.parts[index]
}

func (s *Stacks) draw(c comparison, x plot.Axis, yLabel string, caption ...string) plot.Figure {
	stack := plot.Stack{Edges: c.edges}
	for i, y := range c.parts {
		if slices.ContainsFunc(y, func(v float64) bool { return v != 0 }) {
			stack.Parts = append(stack.Parts, plot.Part{Y: y, Label: s.parts[i].label, Color: s.parts[i].color})
		}
	}
	sortParts(stack.Parts)
	if x.Categories == nil {
		x.Min, x.Max = &c.edges[0], &c.edges[len(c.edges)-1]
	}
	n, asimov := len(c.total), slices.ContainsFunc(s.channels, func(c infer.ChannelYields) bool { return c.Asimov })
	low, high := floats.SubTo(make([]float64, n), c.total, c.errors), floats.AddTo(make([]float64, n), c.total, c.errors)
	ratio := func(y []float64) []float64 {
		return each(plot.Positions(n), func(i float64) float64 { return y[int(i)] / cmp.Or(c.total[int(i)], math.NaN()) })
	}
	low = each(low, func(y float64) float64 { return max(y, 0) })
	filled := slices.DeleteFunc(slices.Clone(c.total), func(y float64) bool { return y <= 0 })
	upper := plot.Panel{
		X: x, Y: plot.Axis{Label: yLabel, Log: len(filled) > 0 && slices.Max(filled) > 30*slices.Min(filled)}, Caption: caption,
		Layers: []plot.Layer{stack, plot.Band{X: c.edges, Lo: low, Hi: high, Hatched: true, Label: "Uncertainty"}},
	}
	lower := plot.Panel{Layers: []plot.Layer{plot.Band{X: c.edges, Lo: ratio(low), Hi: ratio(high), Hatched: true}, plot.Rule{At: 1}}}
	spread, highestRatio := slices.Concat(ratio(low), ratio(high)), 1.0
	if c.data != nil {
		centres := each(plot.Positions(n), func(i float64) float64 { return (c.edges[int(i)] + c.edges[int(i)+1]) / 2 })
		down, up := countErrors(c.data)
		size := min(plot.DotSize, max(2, 200/float64(n)))
		upper.Layers = append(upper.Layers, plot.Points{X: centres, Y: c.data, Down: down, Up: up, Label: dataLabel(asimov), Size: size})
		lower.Layers = append(lower.Layers, plot.Points{X: centres, Y: ratio(c.data), Down: ratio(down), Up: ratio(up), Size: size})
		highestRatio = slices.Max(each(ratio(c.data), orZero))
		spread = slices.Concat(spread, ratio(floats.SubTo(make([]float64, n), c.data, down)), ratio(floats.AddTo(make([]float64, n), c.data, up)))
	}
	lower.Y = ratioAxis(spread, highestRatio)
	lower.Y.Label = either(asimov, "Asimov", "Data") + " / Pred."
	return plot.Figure{Panels: []plot.Panel{upper, lower}}
}

// sortParts puts the largest of a figure's backgrounds on top, under any signal.
func sortParts(parts []plot.Part) {
	size := func(p plot.Part) float64 {
		if p.Color == plot.Red {
			return math.Inf(1)
		}
		return floats.Sum(p.Y)
	}
	slices.SortStableFunc(parts, func(a, b plot.Part) int { return cmp.Compare(size(a), size(b)) })
}

// ratioAxis is centred on 1, and holds the ends of error bars as far as a ratio of 2, and the highest point as far as 10.
func ratioAxis(ends []float64, highest float64) plot.Axis {
	needed, reach := 0.0, 1.25
	for _, r := range ends {
		needed = max(needed, math.Abs(orZero(r-1)))
	}
	for _, smaller := range []float64{0.65, 0.26, 0.13, 0.065, 0.026} {
		if smaller > 1.05*needed {
			reach = smaller
		}
	}
	return plot.Axis{Min: new(max(1-reach, 0)), Max: new(max(1+reach, min(highest+(highest-1)/5, 10)))}
}

// countErrors returns the distances to the ends of each count's central 68% Poisson interval.
func countErrors(counts []float64) (down, up []float64) {
	const tail = 0.15865525393145707
	down, up = make([]float64, len(counts)), make([]float64, len(counts))
	for i, n := range counts {
		if n > 1e-3 {
			down[i] = n - dist.Quantile(dist.Gamma{Shape: n, Rate: 1}, tail)
		}
		if n >= 0 {
			up[i] = dist.UpperQuantile(dist.Gamma{Shape: n + 1, Rate: 1}, tail) - n
		}
	}
	return down, up
}
