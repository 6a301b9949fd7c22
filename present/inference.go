package present

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
)

// Limit draws CLs against the signal strength, with its expected bands.
func Limit(r *infer.LimitResult) plot.Figure {
	mu := each(r.Scan, func(p infer.CLsPoint) float64 { return p.Mu })
	layers := expectedBands(mu, each(r.Scan, func(p infer.CLsPoint) infer.Band { return p.ExpectedCLs }))
	if !math.IsNaN(r.Limit) {
		layers = append(layers, plot.Line{X: mu, Y: each(r.Scan, func(p infer.CLsPoint) float64 { return p.CLs }), Label: observedLabel(r.Asimov), Color: plot.Black})
	}
	return plot.Single(plot.Panel{
		X: plot.Axis{Label: strengthLabel(r.POI)}, Y: plot.Axis{Label: `$\mathrm{CL}_s$`, Min: new(0.0)},
		Layers:  append(layers, plot.Rule{At: 1 - r.CL, Color: plot.Red, Label: confidence(r.CL)}),
		Caption: []string{methodCaption(r.Method)},
	})
}

// Test draws both of a test's statistics, side by side.
func Test(r *infer.TestResult) plot.Figure {
	return plot.Figure{Panels: []plot.Panel{Discovery(r).Panels[0], Exclusion(r).Panels[0]}, Columns: 2, Width: 300, Height: 230}
}

// Discovery draws the distributions of the statistic that tests the background.
func Discovery(r *infer.TestResult) plot.Figure {
	return plot.Single(statistic(r.Discovery, r.Asimov, "Discovery", either(r.Statistic == infer.Ratio, `$-2\ln(L_b/L_{s+b})$`, `$q_0$`)))
}

// Exclusion draws the distributions of the statistic that tests the signal.
func Exclusion(r *infer.TestResult) plot.Figure {
	name := [...]string{infer.QTilde: `$\tilde{q}_\mu$`, infer.Q: `$q_\mu$`, infer.Ratio: `$-2\ln(L_{s+b}/L_b)$`}[r.Statistic]
	return plot.Single(statistic(r.Exclusion, r.Asimov, `Exclusion of $\mu$ = `+round.Number(r.Mu), name))
}

func statistic(h *infer.Hypotheses, asimov bool, question, name string) plot.Panel {
	panel := plot.Panel{X: plot.Axis{Label: name}, Y: plot.Axis{Label: "Probability per bin", Log: true}, Caption: []string{question + ": no test"}}
	if h == nil {
		return panel
	}
	panel.Caption = []string{question, methodCaption(h.Method)}
	panel.Layers = []plot.Layer{
		plot.Steps{Edges: h.Edges, Y: h.Background, Label: "Background", Color: plot.Blue, Filled: true},
		plot.Steps{Edges: h.Edges, Y: h.Signal, Label: "Signal + background", Color: plot.Red, Filled: true},
	}
	const faintest = 1e-6
	if slices.ContainsFunc(slices.Concat(h.Background, h.Signal), func(p float64) bool { return p > 0 && p < faintest }) {
		panel.Y.Min = new(faintest)
	}
	if math.Abs(h.Observed) < math.Inf(1) {
		panel.Layers = append(panel.Layers, plot.Rule{At: h.Observed, Vertical: true, Label: observedLabel(asimov), Color: plot.Black, Width: plot.DataLine})
	}
	return panel
}

// Interval draws an interval around the best fit.
func Interval(r *infer.IntervalResult) plot.Figure {
	high := either(math.IsNaN(r.Interval[1]), math.Inf(1), r.Interval[1])
	return plot.Single(plot.Panel{
		X: plot.Axis{Label: strengthLabel(r.POI), Include: []float64{0, 1.1 * r.Interval[1]}}, Y: plot.Axis{Categories: []string{confidence(r.CL)}},
		Layers: []plot.Layer{plot.Points{X: []float64{r.MuHat}, Y: []float64{0}, Left: []float64{r.MuHat - r.Interval[0]}, Right: []float64{high - r.MuHat}}},
	})
}

// expectedBands returns the yellow and green bands, and their median.
func expectedBands(x []float64, bands []infer.Band) []plot.Layer {
	entry := func(i int) []float64 { return each(bands, func(b infer.Band) float64 { return b[i] }) }
	return []plot.Layer{
		plot.Band{X: x, Lo: entry(0), Hi: entry(4), Label: `Expected $\pm 2\sigma$`, Color: plot.Yellow},
		plot.Band{X: x, Lo: entry(1), Hi: entry(3), Label: `Expected $\pm 1\sigma$`, Color: plot.Green},
		plot.Line{X: x, Y: entry(2), Label: "Expected", Color: plot.Black, Dash: plot.Dashed},
	}
}

func strengthLabel(poi string) string { return "Signal strength " + parameterSymbol(poi) }

func confidence(cl float64) string { return plot.Literal(round.Percent(cl) + " CL") }

func methodCaption(m infer.Method) string {
	return [...]string{infer.Asymptotic: "Asymptotic", infer.Exact: "Exact sum", infer.Toys: "Toys"}[m]
}
