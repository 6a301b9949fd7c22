package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/finite"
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
	if finite.Is(h.Observed) {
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

// TestText words the tests of the background and of the signal.
func TestText(r *infer.TestResult) (t Text) {
	mcErrors := cmp.Or(r.Errors, &infer.TestErrors{})
	if !math.IsNaN(r.ExpectedZ) {
		t.addDiscovery(r, mcErrors)
	}
	if !math.IsNaN(r.ExpectedZ) && r.Exclusion != nil {
		t.Line("")
	}
	if r.Exclusion != nil {
		t.addExclusion(r, mcErrors)
	}
	t.addMethod(r.Summary)
	return t
}

func (t *Text) addDiscovery(r *infer.TestResult, mcErrors *infer.TestErrors) {
	t.Line("Discovery: %s", discoveryVerdict(r.Z))
	if !math.IsNaN(r.Z) {
		const smallest = 1e-300 // below it a p-value underflows, and only its logarithm is known
		p0 := either(r.P0 < smallest, "10^"+round.Decimals(r.Log10P0, 2), measured(r.P0, mcErrors.P0))
		t.Row("  Significance Z", measured(r.Z, mcErrors.Z))
		t.Row("  p-value p0", p0)
	}
	t.Row(fmt.Sprintf("  Expected Z at %s = 1 (%s)", r.POI, expectationWord(r.Expected)), measured(r.ExpectedZ, mcErrors.ExpectedZ))
	if r.AsimovZ > 0 && r.AsimovZ != r.ExpectedZ {
		t.Row("  The same, of the Asimov data", r.AsimovZ)
	}
	if !math.IsNaN(r.MuHat) {
		t.Row("  Best-fit "+r.POI, r.MuHat)
	}
	t.addPower(r.Discovery)
}

func (t *Text) addExclusion(r *infer.TestResult, mcErrors *infer.TestErrors) {
	t.Line("Exclusion: %s", exclusionVerdict(r))
	if !math.IsNaN(r.CLs) {
		t.Row("  CLs", measured(r.CLs, mcErrors.CLs))
		t.Row("  CLs+b", measured(r.CLsb, mcErrors.CLsb))
		t.Row("  CLb", measured(r.CLb, mcErrors.CLb))
	}
	t.addPower(r.Exclusion)
	t.addBand("CLs", r.Expected, r.ExpectedCLs, mcErrors.ExpectedCLs)
}

func (t *Text) addPower(h *infer.Hypotheses) {
	if h != nil && h.Power != nil {
		t.Row("  Size", measured(h.Power.Size, h.Power.SizeError))
		t.Row("  Power", measured(h.Power.Power, h.Power.PowerError))
	}
}

// leastExcess is the smallest significance that is not shown as 0.
const leastExcess = 0.005

func discoveryVerdict(z float64) string {
	switch {
	case math.IsNaN(z):
		return "there is no observed significance."
	case z >= 5:
		return "an excess of " + sigmas(z) + ", which passes the 5 sigma of an observation."
	case z >= 3:
		return "an excess of " + sigmas(z) + ": evidence, short of the 5 sigma of an observation."
	case z >= leastExcess:
		return "no significant excess (" + sigmas(z) + ")."
	}
	return "no excess over the background."
}

func exclusionVerdict(r *infer.TestResult) string {
	cls := either(isNumber(r.CLs), r.CLs, r.ExpectedCLs[median])
	verdict := either(cls < 1-r.CL, "", "not ") + either(isNumber(r.CLs), "excluded", "expected to be excluded")
	return sentence("%s = %v is %s at %s CL.", r.POI, r.Mu, verdict, round.Percent(r.CL))
}

// LimitText words an upper limit.
func LimitText(r *infer.LimitResult) (t Text) {
	mcErrors := cmp.Or(r.Errors, &infer.LimitErrors{})
	switch expected := r.ExpectedLimit[median]; {
	case !math.IsNaN(r.Limit):
		t.Line("%s limit: %s above %s is excluded at %s CL.", observedLabel(r.Asimov), r.POI, measured(r.Limit, mcErrors.Limit), round.Percent(r.CL))
	case !math.IsNaN(expected):
		t.Line("With no signal, %s above %s is expected to be excluded at %s CL.", r.POI, measured(expected, mcErrors.ExpectedLimit[median]), round.Percent(r.CL))
	default:
		t.Line("No value of %s is excluded at %s CL.", r.POI, round.Percent(r.CL))
	}
	t.addBand("limit", r.Expected, r.ExpectedLimit, mcErrors.ExpectedLimit)
	t.addMethod(r.Summary)
	return t
}

// IntervalText words an interval.
func IntervalText(r *infer.IntervalResult) (t Text) {
	mcErrors := cmp.Or(r.Errors, &infer.IntervalErrors{}).Interval
	t.Line("At %s CL, %s lies between %s and %s. The best fit is %s.", round.Percent(r.CL), r.POI,
		measured(r.Interval[0], mcErrors[0]), measured(r.Interval[1], mcErrors[1]), round.Number(r.MuHat))
	t.addMethod(r.Summary)
	return t
}

// addMethod closes a readable result with how it was reached.
func (t *Text) addMethod(s infer.Summary) {
	t.Line("")
	method := s.Method.String()
	switch s.Method {
	case infer.Exact:
		method = fmt.Sprintf("exact sum over %d outcomes", s.Outcomes)
	case infer.Toys:
		method = fmt.Sprintf("%d toys, seed %d; ± is the Monte Carlo error", s.Toys, s.Seed)
	}
	t.Line("Method: %s (%s).", method, s.Reason)
	t.Add(channelText(s.Channels))
}

func channelText(channels []string) Text {
	return either(len(channels) > 0, Text{{"Channels: " + strings.Join(channels, ", ")}}, nil)
}

// addBand adds the rows of an expected band.
func (t *Text) addBand(what string, expected infer.Expectation, band, mcErrors infer.Band) {
	t.Line("")
	t.Row("", "-2 sigma", "-1 sigma", "median", "+1 sigma", "+2 sigma")
	label := fmt.Sprintf("Expected %s (%s)", what, expectationWord(expected))
	t.list(label, indexed(len(band), func(i int) string { return measured(band[i], mcErrors[i]) }))
}
