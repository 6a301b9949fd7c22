package present

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/present/plot"
)

// A Tail is the part of a distribution from one value to another, which may be infinite.
// Of a discrete distribution it holds To but not From.
type Tail struct {
	From, To float64
	Label    string
}

// Law draws a distribution's density or mass, with some tails shaded, above its CDF.
func Law(d dist.Distribution, title, variable string, tails ...Tail) plot.Figure {
	low, high := bulk(d)
	for _, tail := range tails {
		for _, end := range []float64{tail.From, tail.To} {
			if margin := (high - low) / 10; end > low-10*margin && end < high+10*margin {
				low, high = min(low, end-margin), max(high, end+margin)
			}
		}
	}
	x := lawGrid(d, low, high)
	top := plot.Panel{Title: title, X: plot.Axis{Label: variable}, Y: densityAxis(d)}
	cdf := each(x, func(x float64) float64 { return dist.CDF(d, x) })
	bottom := plot.Panel{Y: plot.Axis{Label: "CDF", Include: []float64{0, 1}}, Height: 0.45, Layers: []plot.Layer{plot.Line{X: x, Y: cdf, Color: plot.Blue}}}
	for _, tail := range tails {
		top.Layers = append(top.Layers, shadedTail(d, x, tail))
	}
	top.Layers = append(top.Layers, lawLayer(d, low, high, 1, plot.Line{Color: plot.Blue}))
	if d.Support().Discrete {
		bottom.Layers = []plot.Layer{plot.Steps{Edges: append(slices.Clone(x), x[len(x)-1]+0.5), Y: cdf, Color: plot.Blue}}
	}
	return plot.Figure{Panels: []plot.Panel{top, bottom}}
}

func densityAxis(d dist.Distribution) plot.Axis {
	return plot.Axis{Label: either(d.Support().Discrete, "Probability", "Probability density"), Min: new(0.0)}
}

// bulk returns a range that shows a distribution, without the far part of a heavy tail.
func bulk(d dist.Distribution) (low, high float64) {
	first, third := dist.Quantile(d, 0.25), dist.Quantile(d, 0.75)
	reach := 5 * (third - first)
	if d.Support().Discrete {
		reach += 5
	}
	return max(dist.Quantile(d, 2e-4), first-reach), min(dist.Quantile(d, 1-2e-4), third+reach)
}

const curvePoints = 400

// lawGrid returns points at which to draw a distribution: whole ones if it is discrete.
func lawGrid(d dist.Distribution, low, high float64) []float64 {
	x := floats.Span(make([]float64, curvePoints+2), low, high)[1 : curvePoints+1] // the density may be infinite at an end
	if d.Support().Discrete {
		return slices.Compact(each(x, math.Round))
	}
	return x
}

// lawLayer draws a density as a line in a style, and a mass as steps, for some number of events.
func lawLayer(d dist.Distribution, low, high, events float64, line plot.Line) plot.Layer {
	line.X = lawGrid(d, low, high)
	line.Y = each(line.X, func(x float64) float64 { return events * dist.PDF(d, x) })
	if d.Support().Discrete {
		return plot.Steps{Edges: edgesAround(line.X), Y: line.Y, Label: line.Label, Color: line.Color, Dash: line.Dash}
	}
	return line
}

func shadedTail(d dist.Distribution, x []float64, tail Tail) plot.Layer {
	y := each(x, func(x float64) float64 { return dist.PDF(d, x) })
	if !d.Support().Discrete {
		return plot.Shade{X: x, Y: y, From: tail.From, To: tail.To, Label: tail.Label, Color: plot.Orange}
	}
	for i, k := range x {
		if k <= tail.From || k > tail.To {
			y[i] = 0
		}
	}
	return plot.Band{X: edgesAround(x), Lo: make([]float64, len(y)), Hi: y, Label: tail.Label, Color: plot.Orange.Alpha(0.6)}
}

func edgesAround(whole []float64) []float64 {
	return append(each(whole, func(k float64) float64 { return k - 0.5 }), whole[len(whole)-1]+0.5)
}
