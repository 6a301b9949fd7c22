package present

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/sample"
)

// Density draws a histogram of a sample with unit area. If d is not nil, it is drawn on top.
func Density(s *sample.Sample, bins int, name string, d dist.Distribution, label string) plot.Panel {
	h := s.Histogram(s.Edges(bins))
	outside := h.Underflow.Sum + h.Overflow.Sum
	total := floats.Sum(h.Sums) + outside
	y := indexed(len(h.Sums), func(i int) float64 { return h.Sums[i] / total / (h.Edges[i+1] - h.Edges[i]) })
	p := plot.Panel{
		X: plot.Axis{Label: plot.Literal(name)}, Y: plot.Axis{Label: "Probability density", Include: []float64{0}},
		Layers: []plot.Layer{plot.Steps{Edges: h.Edges, Y: y, Filled: true, Color: plot.Blue}},
	}
	if outside > 0 {
		p.Caption = []string{plot.Literal(round.Significant(100*outside/total, 2) + "% outside")}
	}
	if d != nil {
		p.Layers = append(p.Layers, lawLayer(d, h.Edges[0], h.Edges[len(y)], 1, plot.Line{Label: label, Color: plot.Red}))
	}
	return p
}

// Contrast draws the densities of two samples of one variable.
func Contrast(samples [2]*sample.Sample, labels [2]string, name string) plot.Panel {
	var both plot.Panel
	for i, s := range samples {
		p := Density(s, 0, name, nil, "")
		steps := p.Layers[0].(plot.Steps)
		steps.Label, steps.Color = plot.Literal(labels[i]), plot.Palette(i)
		both.X, both.Y, both.Layers = p.X, p.Y, append(both.Layers, steps)
	}
	return both
}

// EmpiricalCDF draws the share of a sample at or below each value or, as its complement on a
// logarithmic axis, the share above.
func EmpiricalCDF(s *sample.Sample, name string, complement bool) plot.Panel {
	x := s.Thinned(2000)
	y := each(x, s.CDF)
	p := plot.Panel{X: plot.Axis{Label: plot.Literal(name)}, Y: plot.Axis{Label: "Share at or below", Include: []float64{0, 1}}}
	margin := (s.Max() - s.Min()) / 30
	edges := slices.Concat([]float64{s.Min() - margin}, x, []float64{s.Max() + margin})
	y = append([]float64{0}, y...)
	if complement {
		edges, y = edges[:len(edges)-1], each(y[:len(y)-1], func(share float64) float64 { return 1 - share })
		p.Y = plot.Axis{Label: "Share above", Log: true}
		if p.X.Log = s.Min() > 0 && s.Max() > 100*s.Quantile(0.5); p.X.Log { // a power law is then straight
			edges[0] = s.Min() / 1.2
		}
	}
	p.Layers = []plot.Layer{plot.Steps{Edges: edges, Y: y, Color: plot.Blue}}
	return p
}

// TimeSeries draws values in their order. Of very many it draws the mean and the range of each block.
func TimeSeries(values []float64, name string) plot.Panel {
	const most = 1000
	block := (len(values) + most - 1) / most
	var x, mean, low, high []float64
	for part := range slices.Chunk(values, block) {
		x, mean = append(x, float64(len(x)*block)+float64(len(part)+1)/2), append(mean, floats.Sum(part)/float64(len(part)))
		low, high = append(low, floats.Min(part)), append(high, floats.Max(part))
	}
	p := plot.Panel{X: plot.Axis{Label: "Entry"}, Y: plot.Axis{Label: plot.Literal(name)}}
	line := plot.Line{X: x, Y: mean, Color: plot.Blue, Width: 0.8, Markers: len(values) <= 100}
	if block > 1 {
		line.Label = fmt.Sprintf("Mean of %d", block)
		p.Layers = []plot.Layer{plot.Band{X: x, Lo: low, Hi: high, Color: plot.Blue.Alpha(0.3), Label: "Range"}}
	}
	p.Layers = append(p.Layers, line)
	return p
}

// Shares draws a bar for each of the most frequent categories.
func Shares(frequencies []sample.Frequency[string], name string) plot.Panel {
	p := plot.Panel{Title: plot.Literal(name), X: plot.Axis{Label: "Share"}}
	var shares []float64
	for _, f := range frequencies[:min(len(frequencies), 30)] {
		p.Y.Categories, shares = append(p.Y.Categories, plot.Literal(f.Value)), append(shares, f.Share)
	}
	p.Layers = []plot.Layer{plot.Bars{Values: shares, Color: plot.Blue}}
	return p
}

// StudentTest draws the distribution of t under the null hypothesis, with the p-value shaded.
func StudentTest(test *sample.TTest) plot.Panel {
	inf, label := math.Inf(1), plot.Literal("p = "+round.Number(test.P))
	tails := map[sample.Alternative][]Tail{
		sample.TwoSided: {{-inf, -math.Abs(test.T), label}, {math.Abs(test.T), inf, label}},
		sample.Less:     {{-inf, test.T, label}},
		sample.Greater:  {{test.T, inf, label}},
	}
	p := Law(dist.Student{DOF: test.DOF}, "", "$t$", tails[test.Alternative]...).Panels[0]
	p.Layers = append(p.Layers, plot.Rule{At: test.T, Vertical: true, Optional: true, Color: plot.Black, Label: plot.Literal("t = " + round.Number(test.T))})
	return p
}

// DistributionFit draws a histogram of a named column under the distribution that was fitted to so many events.
// The fit must not have been through JSON, which does not hold the distribution.
func DistributionFit(fit *sample.Fit, events float64, h *hist.Histogram, name string) plot.Figure {
	return overlay(h, fit.Weighted, name, parameterCaption(fit.Parameters), yield{events, fit.Distribution, fit.Family})
}

// Peak draws a histogram of a named column under the fitted peak and background. The result must not have been through JSON.
func Peak(r *infer.PeakResult, h *hist.Histogram, name string) plot.Figure {
	signal, background := r.Parameters[0], r.Parameters[1]
	yields := []yield{{background.Value, r.Background, "Background"}}
	if r.Total != nil {
		yields = slices.Insert(yields, 0, yield{signal.Value + background.Value, r.Total, "Signal + background"})
	}
	caption := []string{plot.Literal("Signal: " + measured(signal.Value, signal.Error)), `Local $Z$ = ` + round.Significance(r.Z)}
	return overlay(h, false, name, caption, yields...)
}

func parameterCaption(parameters []sample.Parameter) []string {
	return each(parameters, func(p sample.Parameter) string { return plot.Literal(p.Name + " = " + estimated(p)) })
}

// A yield is a number of events with a distribution.
type yield struct {
	Events float64
	Shape  dist.Distribution
	Label  string
}

// overlay draws counts and what the yields predict, above the pulls of the counts against the first yield.
// Weighted bins have the errors that the histogram holds, and no pull where few events leave those too uncertain.
func overlay(h *hist.Histogram, weighted bool, name string, caption []string, yields ...yield) plot.Figure {
	n := len(h.Sums)
	width := (h.Edges[n] - h.Edges[0]) / float64(n)
	points, pulls := plot.Points{Name: "data", Label: "Data", Size: 3}, make([]float64, n)
	downs, ups := countErrors(h.Sums)
	for i, count := range h.Sums {
		from, to := h.Edges[i], h.Edges[i+1]
		scale := width / (to - from)
		expected := yields[0].Events * math.Exp(dist.LogProbability(yields[0].Shape, from-1e-9*width, to-1e-9*width))
		down, up := downs[i], ups[i]
		if !weighted {
			pulls[i] = countPull(count, expected)
		} else if down, up = math.Sqrt(h.Variances[i]), math.Sqrt(h.Variances[i]); up > 0 && count > 3*up {
			pulls[i] = (count - expected) / up
		}
		points.X, points.Y = append(points.X, (from+to)/2), append(points.Y, scale*count)
		points.Down, points.Up = append(points.Down, scale*down), append(points.Up, scale*up)
	}
	entries := plot.Axis{Label: plot.Literal("Entries / " + round.Significant(width, 3)), Min: new(0.0)}
	if hidesItsTails(points.Y) {
		const room = 3 // below the lowest point, as a factor
		entries.Log, entries.Min = true, new(slices.Min(only(points.Y, func(y float64) bool { return y > 0 }))/room)
	}
	top := plot.Panel{X: plot.Axis{Label: plot.Literal(name)}, Y: entries, Caption: caption}
	for i, y := range slices.Backward(yields) {
		style := either(i == 0, plot.Line{Label: y.Label, Color: plot.Red}, plot.Line{Label: y.Label, Color: plot.Blue, Dash: plot.Dashed})
		top.Layers = append(top.Layers, lawLayer(y.Shape, h.Edges[0], h.Edges[n], y.Events*width, style))
	}
	top.Layers = append(top.Layers, points)
	return plot.Figure{Panels: []plot.Panel{top, {
		Y:      plot.Axis{Label: "Pull", Symmetric: true, Include: []float64{3}},
		Layers: []plot.Layer{plot.Rule{}, plot.Steps{Edges: h.Edges, Y: pulls, Filled: true, Color: plot.Gray}},
	}}}
}

// countPull is the signed root of the deviance, which stays near normal at low counts.
func countPull(count, expected float64) float64 {
	deviance := expected - count
	if count > 0 {
		deviance += count * math.Log(count/expected)
	}
	return math.Copysign(math.Sqrt(2*max(deviance, 0)), count-expected)
}

// Regression draws points, with their errors if any, and the fitted curve, above the residuals.
func Regression(r *sample.Regression, x, y, errors []float64, xName, yName string, curve func(float64) float64) plot.Figure {
	grid := floats.Span(make([]float64, curvePoints), floats.Min(x), floats.Max(x))
	points := plot.Points{Label: "Data", Size: 3}
	for i := 0; i < len(x); i += 1 + len(x)/5000 { // more would only blot the page
		if points.X, points.Y = append(points.X, x[i]), append(points.Y, y[i]); errors != nil {
			points.Down, points.Up = append(points.Down, errors[i]), append(points.Up, errors[i])
		}
	}
	residuals := points
	residuals.Label, residuals.Y = "", floats.SubTo(make([]float64, len(points.Y)), points.Y, each(points.X, curve))
	fit := plot.Line{X: grid, Y: each(grid, curve), Label: "Fit", Color: plot.Red}
	return plot.Figure{Panels: []plot.Panel{
		{X: plot.Axis{Label: plot.Literal(xName)}, Y: plot.Axis{Label: plot.Literal(yName)},
			Layers: []plot.Layer{fit, points}, Caption: parameterCaption(r.Parameters)},
		{Y: plot.Axis{Label: "Residual", Symmetric: true}, Layers: []plot.Layer{plot.Rule{}, residuals}},
	}}
}
