package present

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
)

// CLsScan draws CLs against the signal strength, with its expected bands.
func CLsScan(r *infer.LimitResult) Figure {
	mu := each(r.Scan, func(p infer.CLsPoint) float64 { return p.Mu })
	layers := expectedBands(mu, each(r.Scan, func(p infer.CLsPoint) infer.Band { return p.ExpectedCLs }))
	if !math.IsNaN(r.Limit) {
		layers = append(layers, Line{X: mu, Y: each(r.Scan, func(p infer.CLsPoint) float64 { return p.CLs }), Label: "Observed", Color: Black})
	}
	return Single(Panel{
		X: Axis{Label: strengthLabel(r.POI)}, Y: Axis{Label: `$\mathrm{CL}_s$`, Min: new(0.0)},
		Layers:  append(layers, Rule{At: 1 - r.CL, Color: Red, Label: confidence(r.CL)}),
		Caption: []string{methodCaption(r.Method)},
	})
}

// Statistics draws both of a test's statistics, side by side.
func Statistics(r *infer.TestResult) Figure {
	return Figure{Panels: []Panel{Discovery(r), Exclusion(r)}, Columns: 2, Width: 300, Height: 230}
}

// Discovery draws the distributions of the statistic that tests the background.
func Discovery(r *infer.TestResult) Panel {
	if r.Statistic == infer.Ratio {
		return statistic(r.Discovery, "Discovery", `$-2\ln(L_b/L_{s+b})$`)
	}
	return statistic(r.Discovery, "Discovery", `$q_0$`)
}

// Exclusion draws the distributions of the statistic that tests the signal.
func Exclusion(r *infer.TestResult) Panel {
	name := [...]string{infer.QTilde: `$\tilde{q}_\mu$`, infer.Q: `$q_\mu$`, infer.Ratio: `$-2\ln(L_{s+b}/L_b)$`}[r.Statistic]
	return statistic(r.Exclusion, fmt.Sprintf(`Exclusion of $\mu$ = %.4g`, r.Mu), name)
}

func statistic(h *infer.Hypotheses, question, name string) Panel {
	panel := Panel{X: Axis{Label: name}, Y: Axis{Label: "Probability per bin", Log: true}, Caption: []string{question + ": no test"}}
	if h == nil {
		return panel
	}
	panel.Caption = []string{question, methodCaption(h.Method)}
	panel.Layers = []Layer{
		Steps{Edges: h.Edges, Y: h.Background, Label: "Background", Color: Blue, Filled: true},
		Steps{Edges: h.Edges, Y: h.Signal, Label: "Signal + background", Color: Red, Filled: true},
	}
	const faintest = 1e-6
	if slices.ContainsFunc(slices.Concat(h.Background, h.Signal), func(p float64) bool { return p > 0 && p < faintest }) {
		panel.Y.Min = new(faintest)
	}
	if math.Abs(h.Observed) < math.Inf(1) {
		panel.Layers = append(panel.Layers, Rule{At: h.Observed, Vertical: true, Label: "Observed", Color: Black, Width: DataLine})
	}
	return panel
}

// ConfidenceInterval draws an interval around the best fit.
func ConfidenceInterval(r *infer.IntervalResult) Figure {
	high := r.Interval[1]
	if math.IsNaN(high) {
		high = math.Inf(1)
	}
	return Single(Panel{
		X: Axis{Label: strengthLabel(r.POI), Include: []float64{0, 1.1 * r.Interval[1]}}, Y: Axis{Categories: []string{confidence(r.CL)}},
		Layers: []Layer{Points{X: []float64{r.MuHat}, Y: []float64{0}, Left: []float64{r.MuHat - r.Interval[0]}, Right: []float64{high - r.MuHat}}},
	})
}

// expectedBands returns the yellow and green bands, and their median.
func expectedBands(x []float64, bands []infer.Band) []Layer {
	entry := func(i int) []float64 { return each(bands, func(b infer.Band) float64 { return b[i] }) }
	return []Layer{
		Band{X: x, Lo: entry(0), Hi: entry(4), Label: `Expected $\pm 2\sigma$`, Color: Yellow},
		Band{X: x, Lo: entry(1), Hi: entry(3), Label: `Expected $\pm 1\sigma$`, Color: Green},
		Line{X: x, Y: entry(2), Label: "Expected", Color: Black, Dash: Dashed},
	}
}

func strengthLabel(poi string) string {
	if poi == "mu" {
		return `Signal strength $\mu$`
	}
	return "Signal strength " + Literal(poi)
}

func confidence(cl float64) string { return Literal(fmt.Sprintf("%.10g%% CL", 100*cl)) }

func methodCaption(m infer.Method) string {
	return [...]string{infer.Asymptotic: "Asymptotic", infer.Exact: "Exact sum", infer.Toys: "Toys"}[m]
}

// each returns one value for each item.
func each[T, V any](items []T, value func(T) V) []V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return values
}
