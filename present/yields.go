package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present/plot"
)

// Stacks draws a fit's channels as stacked histograms, with the data, an uncertainty band and a ratio panel.
// A sample has one colour in all of them.
type Stacks struct {
	channels []infer.ChannelYields
	parts    []plot.Part
	partOf   map[string]int        // by sample, for what it has at the null hypothesis; the last part is the signal
	colorOf  map[string]plot.Color // by background, for when it has a part of its own
}

// NewStacks gives each sample its colour, and draws all that differs from the null hypothesis as one signal. Past ten, the smallest backgrounds are drawn as one.
func NewStacks(r *infer.FitResult) *Stacks {
	const mostParts = 10
	var backgrounds, signals []string
	shares := map[string]float64{}
	for _, c := range r.Yields {
		for _, y := range c.PreFit.Samples {
			if y.Signal && !slices.Contains(signals, y.Name) {
				signals = append(signals, y.Name)
			}
			if y.Signal && y.AtNull == nil {
				continue
			}
			if _, seen := shares[y.Name]; !seen {
				backgrounds = append(backgrounds, y.Name)
			}
			shares[y.Name] += math.Abs(y.Sum) / cmp.Or(c.PreFit.Total.Sum, 1)
		}
	}
	slices.SortStableFunc(backgrounds, func(a, b string) int { return cmp.Compare(shares[a], shares[b]) })
	s := &Stacks{channels: r.Yields, partOf: map[string]int{}, colorOf: map[string]plot.Color{}}
	add := func(name, label string, color plot.Color, names ...string) {
		for _, sample := range names {
			s.partOf[sample] = len(s.parts)
		}
		s.parts = append(s.parts, plot.Part{Name: name, Label: label, Color: color, Signal: color == plot.Red})
	}
	for i, name := range backgrounds {
		s.colorOf[name] = plot.SampleColor(len(backgrounds) - 1 - i)
	}
	if merged := len(backgrounds) - (mostParts - 2); merged > 1 {
		add("others", "All others", plot.Palette(8), backgrounds[:merged]...)
		backgrounds = backgrounds[merged:]
	}
	for _, name := range backgrounds {
		add(name, shortName(name), s.colorOf[name], name)
	}
	if len(signals) == 1 && shares[signals[0]] == 0 {
		add(signals[0], shortName(signals[0]), plot.Red)
	} else {
		add("signal", "Signal", plot.Red)
	}
	return s
}

// split shares a prediction out among the parts. Each has its samples as members, so that a style can regroup them.
func (s *Stacks) split(prediction infer.Prediction) []plot.Part {
	parts := s.emptyParts(len(prediction.Total.Bins))
	add := func(part *plot.Part, name string, color plot.Color, bins []float64) {
		floats.Add(part.Y, bins)
		part.Members = append(part.Members, plot.Part{Y: bins, Name: name, Label: shortName(name), Color: color, Signal: part.Signal})
	}
	for _, y := range prediction.Samples {
		own, signal := &parts[s.partOf[y.Name]], &parts[len(parts)-1]
		switch {
		case !y.Signal:
			add(own, y.Name, s.colorOf[y.Name], y.Bins)
		case y.AtNull == nil:
			add(signal, y.Name, plot.Red, y.Bins)
		default: // The name stands for the known process.
			add(own, y.Name, s.colorOf[y.Name], y.AtNull)
			add(signal, "", plot.Red, floats.SubTo(make([]float64, len(y.Bins)), y.Bins, y.AtNull))
		}
	}
	return parts
}

// addAt adds a channel's share of a part to bin i of the part that has a bin for each channel.
func addAt(sum *plot.Part, i int, part plot.Part) {
	sum.Y[i] += floats.Sum(part.Y)
	for _, member := range part.Members {
		k := slices.IndexFunc(sum.Members, func(m plot.Part) bool { return m.Name == member.Name })
		if k < 0 {
			k, sum.Members = len(sum.Members), append(sum.Members, member)
			sum.Members[k].Y = make([]float64, len(sum.Y))
		}
		addAt(&sum.Members[k], i, member)
	}
}

// Channel draws the bins of one channel. After the fit, one with densities is drawn as a spectrum: curves, above a panel of residuals.
func (s *Stacks) Channel(index int, postFit bool) plot.Figure {
	c := s.channels[index]
	caption := either(postFit, "Post-fit", "Pre-fit") + either(c.Blinded, ", blinded", "") + either(c.Validation, ", not fitted", "")
	if postFit && isSpectrum(c) {
		return newSpectrum(c).figure(func(sample string) plot.Color { return s.parts[s.partOf[sample]].Color }, shortName(c.Name), caption)
	}
	prediction := either(postFit, c.PostFit, c.PreFit)
	b := binningOf(c)
	figure := s.draw(stackOf(b.drawn, s.split(prediction)), prediction.Total, c.Data, b.axis, "Events / bin", append([]string{shortName(c.Name), caption}, b.remarks...)...)
	figure.Kind, figure.Panels[0].Channel, figure.Panels[0].Edges = "yields", c.Name, b.edges
	if postFit && c.Significance != nil {
		figure.Panels = append(figure.Panels, significancePanel(b.drawn, c.Significance.Bins))
	}
	s.addUnstacked(figure, prediction.Background, c.Data)
	return figure
}

// Overview draws what shows a fit best. The totals of a few channels tell little, so of those it takes the bins of the one that
// is most sensitive to the signal. It is the Summary if there are more, if some were not fitted, or if each has one bin.
func (s *Stacks) Overview(postFit bool) plot.Figure {
	const few = 4
	hasBins := func(c infer.ChannelYields) bool { return len(c.PreFit.Total.Bins) > 1 }
	isValidation := func(c infer.ChannelYields) bool { return c.Validation }
	if len(s.channels) > few || slices.ContainsFunc(s.channels, isValidation) || !slices.ContainsFunc(s.channels, hasBins) {
		return s.Summary(postFit)
	}
	best := falling(len(s.channels), func(i int) float64 { return sensitivity(s.channels[i]) })[0]
	if !hasBins(s.channels[best]) && sensitivity(s.channels[best]) > 0 { // a count is the point, and the spectra are its controls
		return s.Summary(postFit)
	}
	if sensitivity(s.channels[best]) == 0 {
		best = slices.IndexFunc(s.channels, hasBins)
	}
	return s.Channel(best, postFit)
}

// sensitivity is the sum of s²/(s+b) over a channel's bins, before the fit.
func sensitivity(c infer.ChannelYields) (sum float64) {
	for i, background := range c.PreFit.Background.Bins {
		if total := c.PreFit.Total.Bins[i]; total > 0 {
			sum += (total - background) * (total - background) / total
		}
	}
	return sum
}

// Summary draws the total of each channel, or the bins of the only one. Very many channels go in order of yield, without names.
func (s *Stacks) Summary(postFit bool) plot.Figure {
	const mostNamed = 80
	n := len(s.channels)
	if n == 1 {
		return s.Channel(0, postFit)
	}
	var total, background infer.Yield // with a bin for each channel
	var data []float64
	parts := s.emptyParts(n)
	channels := s.channels
	if n > mostNamed {
		channels = pick(channels, falling(n, func(i int) float64 { return channels[i].PreFit.Total.Sum }))
	}
	for i, c := range channels {
		prediction := either(postFit, c.PostFit, c.PreFit)
		for k, part := range s.split(prediction) {
			addAt(&parts[k], i, part)
		}
		total.Bins, total.Errors = append(total.Bins, prediction.Total.Sum), append(total.Errors, prediction.Total.SumError)
		background.Bins, background.Errors = append(background.Bins, prediction.Background.Sum), append(background.Errors, prediction.Background.SumError)
		data = append(data, either(c.Data == nil, math.NaN(), floats.Sum(c.Data)))
	}
	x := plot.Axis{Categories: each(channels, func(c infer.ChannelYields) string { return shortName(c.Name) })}
	edges := plot.CategoryEdges(n)
	if n > mostNamed {
		x, edges = plot.Axis{Label: "Channel, in order of yield"}, numberedEdges(n)
	}
	figure := s.draw(stackOf(edges, parts), total, data, x, "Events", either(postFit, "Post-fit", "Pre-fit"))
	figure.Panels[0].Channels = each(channels, func(c infer.ChannelYields) string { return c.Name })
	significances := each(channels, func(c infer.ChannelYields) float64 {
		return cmp.Or(c.Significance, &infer.Significance{Sum: math.NaN()}).Sum
	})
	if postFit && slices.ContainsFunc(significances, isNumber) {
		figure.Panels = append(figure.Panels, significancePanel(edges, significances))
	}
	s.addUnstacked(figure, background, data)
	return figure.Of("summary")
}

// significancePanel has a bar for each bin that was not fitted.
func significancePanel(edges, significances []float64) plot.Panel {
	const leastReach = 2.5
	bars := plot.Band{X: edges, Lo: each(significances, func(z float64) float64 { return min(z, 0) }), Color: plot.Blue}
	bars.Hi = each(significances, func(z float64) float64 { return max(z, 0) })
	return plot.Panel{Y: plot.Axis{Label: "Significance", Symmetric: true, Include: []float64{leastReach}}, Layers: []plot.Layer{bars, plot.Rule{}}}
}

func hasSignal(c infer.ChannelYields) bool {
	return c.PreFit.Background.Bins != nil && slices.ContainsFunc(c.PreFit.Samples, func(y infer.Yield) bool { return y.Signal })
}

func hasAsimov(channels []infer.ChannelYields) bool {
	return slices.ContainsFunc(channels, func(c infer.ChannelYields) bool { return c.Asimov })
}

func (s *Stacks) emptyParts(bins int) []plot.Part {
	return each(s.parts, func(p plot.Part) plot.Part {
		p.Y = make([]float64, bins)
		return p
	})
}

// stackOf puts the largest background on top, under any signal, and leaves out what is empty.
func stackOf(edges []float64, parts []plot.Part) plot.Stack {
	size := func(p plot.Part) float64 { return either(p.Color == plot.Red, math.Inf(1), floats.Sum(p.Y)) }
	slices.SortStableFunc(parts, func(a, b plot.Part) int { return cmp.Compare(size(a), size(b)) })
	return plot.Stack{Edges: edges, Parts: only(parts, func(p plot.Part) bool { return floats.Norm(p.Y, 1) != 0 })}
}

// stackLayers draws a signal that takes events away as the outline of the total, since it cannot lie on top of the stack.
func stackLayers(stack plot.Stack, total []float64) []plot.Layer {
	last := len(stack.Parts) - 1
	if last < 0 || stack.Parts[last].Color != plot.Red || slices.Min(stack.Parts[last].Y) >= 0 {
		return []plot.Layer{stack}
	}
	outline := plot.Steps{Edges: stack.Edges, Y: total, Label: "Total with " + strings.Replace(stack.Parts[last].Label, "Signal", "signal", 1), Color: plot.Red}
	stack.Parts = stack.Parts[:last]
	return []plot.Layer{stack, outline}
}

func (s *Stacks) draw(stack plot.Stack, sum infer.Yield, data []float64, x plot.Axis, yLabel string, caption ...string) plot.Figure {
	edges, total, errors := stack.Edges, sum.Bins, sum.Errors
	if x.Categories == nil {
		x.Min, x.Max = &edges[0], &edges[len(edges)-1]
	}
	n, asimov := len(total), hasAsimov(s.channels)
	low := indexed(n, func(i int) float64 { return max(total[i]-errors[i], 0) })
	high := indexed(n, func(i int) float64 { return total[i] + errors[i] })
	ratio := func(y []float64) []float64 {
		return indexed(n, func(i int) float64 { return y[i] / cmp.Or(total[i], math.NaN()) })
	}
	filled := only(total, func(y float64) bool { return y > 0 })
	upper := plot.Panel{
		X: x, Y: plot.Axis{Label: yLabel, Log: len(filled) > 0 && slices.Max(filled) > 30*slices.Min(filled)}, Caption: caption,
		Layers: append(stackLayers(stack, total), plot.Band{X: edges, Lo: low, Hi: high, Hatched: true, Name: "uncertainty", Label: "Uncertainty"}),
	}
	lower := plot.Panel{Layers: []plot.Layer{plot.Band{X: edges, Lo: ratio(low), Hi: ratio(high), Hatched: true}, plot.Rule{At: 1}}}
	spread, highestRatio := slices.Concat(ratio(low), ratio(high)), 1.0
	if slices.ContainsFunc(data, isNumber) {
		centres := indexed(n, func(i int) float64 { return (edges[i] + edges[i+1]) / 2 })
		down, up := countErrors(data)
		size := min(plot.DotSize, max(2, 200/float64(n)))
		if n <= mostErrorBars {
			upper.Layers = append(upper.Layers, plot.Points{X: centres, Y: data, Down: down, Up: up, Name: "data", Label: dataLabel(asimov), Size: size})
			lower.Layers = append(lower.Layers, plot.Points{X: centres, Y: ratio(data), Down: ratio(down), Up: ratio(up), Size: size})
		} else {
			upper.Layers = append(upper.Layers, plot.Points{X: centres, Y: data, Name: "data", Label: dataLabel(asimov), Size: size / 2})
			lower.Layers = slices.Insert(lower.Layers, 0, plot.Layer(plot.Points{X: centres, Y: ratio(data), Color: plot.Gray.Alpha(0.5), Size: size / 2}))
			lower.Layers = append(lower.Layers, summedRatios(edges, data, total))
		}
		highestRatio = slices.Max(each(ratio(data), orZero))
		spread = slices.Concat(spread, ratio(floats.SubTo(make([]float64, n), data, down)), ratio(floats.AddTo(make([]float64, n), data, up)))
	}
	lower.Y = ratioAxis(spread, highestRatio)
	lower.Y.Label = either(asimov, "Asimov", "Data") + " / Pred."
	return plot.Figure{Panels: []plot.Panel{upper, lower}}
}

// addUnstacked gives a figure's two panels what they show if a style overlays the signal: the band and the ratio of the background.
func (s *Stacks) addUnstacked(figure plot.Figure, background infer.Yield, data []float64) {
	upper := figure.Panels[0]
	stack := upper.Layers[0].(plot.Stack)
	if len(background.Bins) != len(stack.Edges)-1 || !slices.ContainsFunc(stack.Parts, func(p plot.Part) bool { return p.Signal }) {
		return
	}
	panels := s.draw(stack, background, data, upper.X, upper.Y.Label).Panels
	panels[1].Y.Label = strings.Replace(panels[1].Y.Label, "Pred.", "Bkg.", 1)
	for i := range panels {
		figure.Panels[i].Unstacked = &panels[i]
	}
}

// mostErrorBars is the number of bins past which their bars would merge.
const mostErrorBars = 300

// summedRatios compares data with their prediction in runs of neighbouring bins, which shows a trend that single bins hide.
func summedRatios(edges, data, total []float64) plot.Points {
	const mostRuns, size = 60, 3
	length := (len(data) + mostRuns - 1) / mostRuns
	points := plot.Points{Label: fmt.Sprintf("Sums of %d bins", length), Size: size}
	var counts, means []float64
	for first := 0; first < len(data); first += length {
		end := min(first+length, len(data))
		points.X = append(points.X, (edges[first]+edges[end])/2)
		counts, means = append(counts, floats.Sum(data[first:end])), append(means, cmp.Or(floats.Sum(total[first:end]), math.NaN()))
	}
	points.Down, points.Up = countErrors(counts)
	points.Y = counts
	for _, values := range [][]float64{points.Y, points.Down, points.Up} {
		floats.Div(values, means)
	}
	return points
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
