package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present/plot"
)

// A spectrum is a fitted channel with densities, in the bins in which it is drawn.
type spectrum struct {
	infer.ChannelYields
	edges, centres, widths []float64
	// These are events by bin. data is nil if there are none, and variances unless they are weighted.
	data, variances, total, background, backgroundErrors []float64
	// per is the stretch of the observable whose events are drawn: the width of even bins, or else 1.
	per    float64
	isEven bool
}

// isSpectrum reports whether a channel has curves, of which those of signals vanish at the null hypothesis.
func isSpectrum(c infer.ChannelYields) bool {
	return c.Curves != nil && !slices.ContainsFunc(c.PostFit.Samples, func(y infer.Yield) bool { return y.AtNull != nil })
}

// binsToJoin returns how many neighbours make one point. Many points would hide the curves, and few the signal's peak.
func binsToJoin(c infer.ChannelYields) int {
	const manyPoints, pointsInPeak = 80, 2
	bins := len(c.Edges) - 1
	fewest, most := (bins+mostErrorBars-1)/mostErrorBars, (bins+manyPoints-1)/manyPoints
	signal := floats.SubTo(make([]float64, bins), c.PostFit.Total.Bins, c.PostFit.Background.Bins)
	if top := floats.Norm(signal, math.Inf(1)); top > 0 {
		inPeak := floats.Count(func(events float64) bool { return math.Abs(events) > top/2 }, signal)
		most = min(most, max(inPeak/pointsInPeak, fewest))
	}
	for length := most; length >= max(fewest, (most+1)/2); length-- {
		if bins%length == 0 {
			return length
		}
	}
	return most
}

func newSpectrum(c infer.ChannelYields) *spectrum {
	const rounding = 1e-4
	bins, length := len(c.Edges)-1, binsToJoin(c)
	joined := func(values []float64) (sums []float64) {
		for run := range slices.Chunk(values, length) {
			sums = append(sums, floats.Sum(run))
		}
		return sums
	}
	// A function's errors in neighbouring bins are fully correlated, so they add up too.
	s := &spectrum{
		ChannelYields: c, data: joined(c.Data), variances: joined(c.DataVariances), total: joined(c.PostFit.Total.Bins),
		background: joined(c.PostFit.Background.Bins), backgroundErrors: joined(c.PostFit.Background.Errors), per: 1,
	}
	for first := 0; first < bins; first += length {
		low, high := c.Edges[first], c.Edges[min(first+length, bins)]
		s.edges, s.centres, s.widths = append(s.edges, low), append(s.centres, (low+high)/2), append(s.widths, high-low)
	}
	s.edges = append(s.edges, c.Edges[bins])
	if s.isEven = slices.Max(s.widths) < (1+rounding)*slices.Min(s.widths); s.isEven {
		s.per = s.widths[0]
	}
	return s
}

// figure draws the data with the fitted curves, above what the data have beyond the background.
func (s *spectrum) figure(colorOf func(sample string) plot.Color, caption ...string) plot.Figure {
	const steep = 100 // the fall that needs a logarithmic axis
	filled := only(s.perUnit(s.total), func(y float64) bool { return y > 0 })
	isSteep := len(filled) > 0 && slices.Max(filled) > steep*slices.Min(filled) && (!s.isMostlySignal() || hidesItsTails(s.data))
	upper := plot.Panel{X: s.xAxis(), Y: plot.Axis{Label: s.yLabel(), Log: isSteep}, Caption: caption, Layers: s.curveLayers(colorOf, isSteep)}
	upper.Channel, upper.Edges, upper.Y.Per = s.Name, s.edges, s.per
	if !isSteep {
		upper.Y.Include = []float64{0}
	}
	if s.data == nil {
		return plot.Single(upper).Of("yields")
	}
	points := s.points(s.data)
	points.Name, points.Label = "data", dataLabel(s.Asimov)
	upper.Layers = append(upper.Layers, points)
	lower := either((isSteep || !s.isEven) && s.variances == nil, s.significances, s.differences)()
	lower.Height = 0.4
	return plot.Figure{Kind: "yields", Panels: []plot.Panel{upper, lower}}
}

// isMostlySignal reports whether a peak is what the channel mainly holds. That shows best on a linear axis, unless it hides its tails.
func (s *spectrum) isMostlySignal() bool { return floats.Sum(s.total) > 2*floats.Sum(s.background) }

func (s *spectrum) xAxis() plot.Axis {
	low, high := s.edges[0], s.edges[len(s.edges)-1]
	return plot.Axis{Label: observableLabel(s.Observable), Min: &low, Max: &high, Log: suitsLogarithm(s.edges)}
}

// observableLabel takes a name for LaTeX only if it has some between dollar signs.
func observableLabel(name string) string {
	if dollars := strings.Count(name, "$"); dollars > 0 && dollars%2 == 0 {
		return name
	}
	return shortName(cmp.Or(name, "Observable"))
}

// yLabel has the unit that ends the observable's name, as in "mass [GeV]".
func (s *spectrum) yLabel() string {
	unit := ""
	if open := strings.LastIndex(s.Observable, "["); open > 0 && strings.HasSuffix(s.Observable, "]") {
		unit = observableLabel(s.Observable[open+1 : len(s.Observable)-1])
	}
	if s.per == 1 {
		return "Events / " + cmp.Or(unit, either(s.isEven, "bin", "unit width"))
	}
	return strings.TrimSpace(fmt.Sprintf("Events / %.4g %s", s.per, unit))
}

// perUnit turns the events of bins into heights.
func (s *spectrum) perUnit(events []float64) []float64 {
	return indexed(len(events), func(i int) float64 { return events[i] * s.per / s.widths[i] })
}

func (s *spectrum) heights(curve []float64) []float64 {
	return each(curve, func(y float64) float64 { return y * s.per })
}

// points draws some events with the errors of the data.
func (s *spectrum) points(events []float64) plot.Points {
	down, up := countErrors(s.data)
	if s.variances != nil {
		down = each(s.variances, math.Sqrt)
		up = down
	}
	points := plot.Points{X: s.centres, Y: s.perUnit(events), Down: s.perUnit(down), Up: s.perUnit(up), Size: min(plot.DotSize, 220/float64(len(events))+0.5)}
	if !s.isEven {
		points.Left = each(s.widths, func(width float64) float64 { return width / 2 })
		points.Right = points.Left
	}
	return points
}

// sumOfCurves returns the heights of all signals, or of all backgrounds, and which those are.
func (s *spectrum) sumOfCurves(signal bool) (sum []float64, curves []infer.Curve) {
	sum = make([]float64, len(s.Curves.X))
	curves = only(s.Curves.Samples, func(c infer.Curve) bool { return c.Signal == signal })
	for _, c := range curves {
		floats.AddScaled(sum, s.per, c.Values)
	}
	return sum, curves
}

// curveLayers has the total with its band, the background, the largest of its components, and the signal.
func (s *spectrum) curveLayers(colorOf func(sample string) plot.Color, isSteep bool) (layers []plot.Layer) {
	const mostComponents = 5
	x, total, errors := s.Curves.X, s.heights(s.Curves.Total), s.heights(s.Curves.Errors)
	background, backgrounds := s.sumOfCurves(false)
	signal, signals := s.sumOfCurves(true)
	hasSignal := floats.Norm(signal, 1) > 0
	totalLabel := either(hasSignal, "Signal + background", "Fit")
	if slices.ContainsFunc(errors, func(e float64) bool { return e > 0 }) {
		low := indexed(len(x), func(i int) float64 { return max(total[i]-errors[i], 0) })
		layers = append(layers, plot.Band{X: x, Lo: low, Hi: floats.AddTo(make([]float64, len(x)), total, errors), Name: "total", Label: totalLabel, Color: plot.Red.Alpha(0.2), Minor: true})
	}
	layers = append(layers, plot.Line{X: x, Y: total, Name: "total", Label: totalLabel, Color: plot.Red, Optional: isSteep && s.data != nil})
	if hasSignal && len(backgrounds) > 0 {
		layers = append(layers, plot.Line{X: x, Y: background, Name: "background", Label: "Background", Color: plot.Blue, Dash: plot.Dashed, Optional: isSteep})
	}
	if len(backgrounds) > 1 {
		largest := falling(len(backgrounds), func(i int) float64 { return floats.Norm(backgrounds[i].Values, 1) })
		for _, c := range pick(backgrounds, largest[:min(len(largest), mostComponents)]) {
			color := colorOf(c.Name)
			layers = append(layers, plot.Line{X: x, Y: s.heights(c.Values), Name: c.Name, Label: shortName(c.Name), Color: either(color == plot.Blue, plot.Gray, color), Dash: plot.Dotted, Optional: true})
		}
	}
	if slices.Max(signal) > 0 && len(backgrounds) > 0 {
		label := "Signal"
		if len(signals) == 1 && signals[0].Name != "signal" {
			label = shortName(signals[0].Name)
		}
		layers = append(layers, plot.Line{X: x, Y: signal, Name: either(len(signals) == 1, signals[0].Name, "signal"), Label: label, Color: plot.Purple, Dash: plot.DashDotted, Optional: true})
	}
	return layers
}

// differences has the data less the background, with that one's error and the signal's curve.
func (s *spectrum) differences() plot.Panel {
	errors := s.perUnit(s.backgroundErrors)
	signal, _ := s.sumOfCurves(true)
	band := plot.Band{X: s.centres, Lo: each(errors, func(e float64) float64 { return -e }), Hi: errors, Color: plot.Blue.Alpha(0.3)}
	// It runs on to the sides of the frame.
	ends := func(y []float64) []float64 { return slices.Concat(y[:1], y, y[len(y)-1:]) }
	band.X, band.Lo, band.Hi = slices.Concat(s.edges[:1], s.centres, s.edges[len(s.centres):]), ends(band.Lo), ends(band.Hi)
	layers := []plot.Layer{band, plot.Rule{Color: plot.Blue, Dash: plot.Dashed}}
	if floats.Norm(signal, 1) > 0 {
		layers = append(layers, plot.Line{X: s.Curves.X, Y: signal, Color: plot.Red})
	}
	layers = append(layers, s.points(floats.SubTo(make([]float64, len(s.data)), s.data, s.background)))
	return plot.Panel{Y: plot.Axis{Label: either(s.Asimov, "Asimov", "Data") + " $-$ bkg.", Per: s.per}, Layers: layers}
}

// significances has a bar for each bin's departure from the background, and a line for what the signal would give.
func (s *spectrum) significances() plot.Panel {
	against := func(events []float64) []float64 {
		return indexed(len(events), func(i int) float64 { return devianceResidual(events[i], s.background[i]) })
	}
	panel := significancePanel(s.edges, against(s.data))
	if !slices.Equal(s.total, s.background) {
		panel.Layers = append(panel.Layers, plot.Steps{Edges: s.edges, Y: against(s.total), Color: plot.Red})
	}
	return panel
}

// devianceResidual is the signed root of twice the log-likelihood ratio of a count to its mean.
func devianceResidual(count, mean float64) float64 {
	if !(mean > 0) {
		return math.NaN()
	}
	return math.Copysign(math.Sqrt(max(poissonDeviance(count, mean), 0)), count-mean)
}

func poissonDeviance(count, mean float64) float64 {
	return 2 * (mean - count + either(count > 0, count*math.Log(count/mean), 0))
}
