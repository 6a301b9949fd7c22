package present

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
)

// Goodness draws the toys' distribution of each statistic of the goodness of fit, with the observed value.
// A result has those distributions if it was made with the option ShapeTests.
func Goodness(r *infer.FitResult) plot.Figure {
	g := r.Goodness
	names := []string{"Saturated likelihood", `Pearson's $\chi^2$`, "Kolmogorov-Smirnov", "Anderson-Darling"}
	var panels []plot.Panel
	for k, test := range []*infer.GoodnessTest{&g.Saturated, &g.Pearson, g.KolmogorovSmirnov, g.AndersonDarling} {
		if test == nil || test.Distribution == nil {
			continue
		}
		p := toyDensity(test.Distribution, nil, "")
		p.X.Label, p.Caption = names[k], append(p.Caption, pValueCaption(*test))
		if len(p.Layers) > 0 {
			toys := p.Layers[0].(plot.Steps)
			toys.Label = "Toys"
			p.Layers[0] = toys
		}
		p.Layers = append(p.Layers, plot.Rule{At: test.Statistic, Vertical: true, Width: plot.DataLine, Color: plot.Black, Label: observedLabel(hasAsimov(r.Yields))})
		panels = append(panels, p)
	}
	if panels == nil {
		return plot.Single(plot.Panel{Caption: []string{"The goodness of fit has no toys"}})
	}
	return plot.Figure{Columns: 2, Panels: panels, Width: 300, Height: 240}
}

func pValueCaption(test infer.GoodnessTest) string {
	if test.Error == 0 {
		return "$p = " + round.TeX(round.Number(test.P)) + "$"
	}
	return "$p = " + round.Measure(test.P, test.Error, test.Error).TeX() + "$"
}

// pValueHeading says where some p-values come from.
func pValueHeading(test infer.GoodnessTest, method infer.Method, toys int, seed uint64) string {
	source := either(method == infer.Toys, fmt.Sprintf("%d toys, seed %d", toys, seed), "the chi-square distribution")
	return "p-value (" + either(isNumber(test.P), source, "none") + ")"
}

// goodnessText is empty if there is no test.
func goodnessText(g infer.Goodness) (t Text) {
	if math.IsNaN(g.Saturated.P) && g.DOF <= 0 {
		return t
	}
	t.Row("Goodness of fit", "Statistic", "Degrees of freedom", pValueHeading(g.Saturated, g.Method, g.Toys, g.Seed))
	t.Row("Saturated likelihood", g.Saturated.Statistic, g.DOF, measured(g.Saturated.P, g.Saturated.Error))
	t.Row("Pearson's chi-square", g.Pearson.Statistic, g.DOF, measured(g.Pearson.P, g.Pearson.Error))
	if g.Channels == nil {
		return t
	}
	t.Line("")
	t.Row("Shape", "Kolmogorov-Smirnov", "p-value", "Anderson-Darling", pValueHeading(*g.AndersonDarling, infer.Toys, g.Toys, g.Seed))
	sum := infer.ChannelGoodness{Name: "Sum", KolmogorovSmirnov: *g.KolmogorovSmirnov, AndersonDarling: *g.AndersonDarling}
	for _, c := range either(len(g.Channels) > 1, append(slices.Clip(g.Channels), sum), g.Channels) {
		ks, ad := c.KolmogorovSmirnov, c.AndersonDarling
		t.Row(c.Name, ks.Statistic, measured(ks.P, ks.Error), ad.Statistic, measured(ad.P, ad.Error))
	}
	return t
}

// Compatibility draws the first parameter of interest in each channel, over the band of its shared value.
func Compatibility(r *infer.FitResult) plot.Figure {
	c := r.Compatibility
	if c == nil {
		return plot.Single(plot.Panel{Caption: []string{"The channels were not compared"}})
	}
	p := plot.Panel{X: plot.Axis{Label: "Best fit of " + parameterSymbol(r.POI)}}
	if isNumber(c.P) {
		p.Title = fmt.Sprintf("Compatibility: $q = %s$, %s", round.TeX(round.Number(c.Statistic)), pValueCaption(c.GoodnessTest))
	}
	low, high := math.Inf(-1), math.Inf(1)
	if isNumber(r.MuInterval[0] + r.MuInterval[1]) {
		p.Layers = append(p.Layers, plot.Band{X: r.MuInterval[:], Lo: []float64{low, low}, Hi: []float64{high, high}, Color: plot.Green.Alpha(0.5), Label: "Shared"})
	}
	points := plot.Points{Y: plot.Positions(len(c.Channels)), Label: "Each channel"}
	var others plot.Curves
	for row, channel := range c.Channels {
		ends := [2]float64{low, high}
		for side := range ends {
			if channel.Interval != nil && isNumber(channel.Interval[side]) {
				ends[side] = channel.Interval[side]
			}
		}
		p.Y.Categories, points.X = append(p.Y.Categories, shortName(channel.Name)), append(points.X, channel.Value)
		points.Left, points.Right = append(points.Left, channel.Value-ends[0]), append(points.Right, ends[1]-channel.Value)
		for _, piece := range channel.Intervals {
			others.Lines = append(others.Lines, []plot.XY{{piece[0], float64(row)}, {piece[1], float64(row)}})
		}
	}
	p.X.Min, p.X.Max = channelRange(r, points)
	for row, x := range points.X {
		if p.X.Min != nil && (x < *p.X.Min || x > *p.X.Max) {
			p.Y.Categories[row] += " (off scale: $" + round.TeX(round.Number(x)) + "$)"
		}
	}
	others.Color, others.Width = plot.Black, plot.ThinLine
	p.Layers = append(p.Layers, plot.Rule{At: r.MuHat, Vertical: true, Color: plot.Black, Dash: plot.Dashed, Label: "Shared"}, others, points)
	return plot.Single(p).Of("parameters")
}

// channelRange leaves a margin about the intervals. A channel with a mere trace of signal may lie beyond it.
func channelRange(r *infer.FitResult, points plot.Points) (low, high *float64) {
	const margin, widest = 0.08, 30 // as a share of the range, and in units of the second narrowest interval
	widths := slices.Sorted(slices.Values(floats.AddTo(make([]float64, len(points.X)), points.Left, points.Right)))
	ends := []float64{r.MuHat, r.MuInterval[0], r.MuInterval[1]}
	for i, channel := range r.Compatibility.Channels {
		if points.Left[i]+points.Right[i] <= widest*widths[min(1, len(widths)-1)] {
			ends = append(ends, points.X[i], points.X[i]-points.Left[i], points.X[i]+points.Right[i])
			ends = append(ends, slices.Concat(each(channel.Intervals, func(piece [2]float64) []float64 { return piece[:] })...)...)
		}
	}
	if ends = only(ends, finite.Is); len(ends) == 0 || slices.Min(ends) == slices.Max(ends) {
		return nil, nil
	}
	room := margin * (slices.Max(ends) - slices.Min(ends))
	return new(slices.Min(ends) - room), new(slices.Max(ends) + room)
}

// compatibilityText is empty if the channels were not compared.
func compatibilityText(r *infer.FitResult) (t Text) {
	c := r.Compatibility
	if c == nil {
		return t
	}
	t.Row("Channel", r.POI, "68% profile interval")
	for _, channel := range c.Channels {
		name := channel.Name
		if !slices.Equal(channel.Channels, []string{name}) {
			name += " (" + strings.Join(channel.Channels, ", ") + ")"
		}
		t.Row(name, measured(channel.Value, channel.Error), intervalAndState(channel.FittedParameter))
	}
	t.Line("")
	t.Row("", "Statistic", "Degrees of freedom", pValueHeading(c.GoodnessTest, c.Method, c.Toys, c.Seed))
	t.Row("Compatibility", c.Statistic, c.DOF, measured(c.P, c.Error))
	return t
}

// CompatibilityTable has a row for each channel that was compared.
func CompatibilityTable(r *infer.FitResult) table.Table {
	var fits []infer.FittedParameter
	if r.Compatibility != nil {
		fits = each(r.Compatibility.Channels, func(c infer.ChannelFit) infer.FittedParameter { return c.FittedParameter })
	}
	return parameterTable("Channel", fits, nil)
}
