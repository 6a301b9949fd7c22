package present

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
)

// Limit draws CLs against each parameter of interest, with its expected bands.
func Limit(r *infer.LimitResult) plot.Figure {
	return sideBySide(each(append([]infer.ParameterLimits{r.ParameterLimits}, r.Others...), limitPanel)).Of("test")
}

func limitPanel(r infer.ParameterLimits) plot.Panel {
	scan, observed := r.Scan, isNumber(r.Limit)
	if r.Lower != nil {
		none := math.NaN() // which parts the two sides
		gap := infer.CLsPoint{Mu: r.Null, CLs: none, ExpectedCLs: infer.Band{none, none, none, none, none}}
		scan, observed = slices.Concat(r.Lower.Scan, []infer.CLsPoint{gap}, r.Scan), observed || isNumber(r.Lower.Limit)
		slices.Reverse(scan[:len(r.Lower.Scan)])
	}
	mu := each(scan, func(p infer.CLsPoint) float64 { return p.Mu })
	layers := expectedBands(mu, each(scan, func(p infer.CLsPoint) infer.Band { return p.ExpectedCLs }))
	if observed {
		layers = append(layers, plot.Line{X: mu, Y: each(scan, func(p infer.CLsPoint) float64 { return p.CLs }), Name: "observed", Label: observedLabel(r.Asimov), Color: plot.Black})
	}
	return plot.Panel{
		X:      plot.Axis{Label: either(r.Lower != nil || r.Null != 0, parameterSymbol(r.POI), strengthLabel(r.POI))},
		Y:      plot.Axis{Label: `$\mathrm{CL}_s$`, Min: new(0.0)},
		Legend: observedFirst,
		Layers: append(layers, plot.Rule{At: 1 - r.CL, Color: plot.Red, Label: confidence(r.CL)}), Caption: []string{methodCaption(r.Method)},
	}
}

// Test draws both of a test's statistics, side by side.
func Test(r *infer.TestResult) plot.Figure {
	if r.Null != nil && r.Exclusion == nil {
		return Discovery(r)
	}
	return plot.Figure{Panels: []plot.Panel{Discovery(r).Panels[0], Exclusion(r).Panels[0]}, Columns: 2, Width: 300, Height: 230}.Of("test")
}

// Discovery draws the distributions of the statistic that tests the background.
func Discovery(r *infer.TestResult) plot.Figure {
	if r.Null != nil {
		names := [2]string{"Null hypothesis", either(isNumber(r.P0), "Best fit", "Initial values")}
		return plot.Single(statistic(r.Discovery, r.Asimov, "Test of the null hypothesis", riseLabel, names)).Of("test")
	}
	return plot.Single(statistic(r.Discovery, r.Asimov, "Discovery", either(r.Statistic == infer.Ratio, `$-2\ln(L_b/L_{s+b})$`, `$q_0$`), searchNames)).Of("test")
}

// Exclusion draws the distributions of the statistic that tests the signal.
func Exclusion(r *infer.TestResult) plot.Figure {
	name := [...]string{infer.QTilde: `$\tilde{q}_\mu$`, infer.Q: `$q_\mu$`, infer.Ratio: `$-2\ln(L_{s+b}/L_b)$`}[r.Statistic]
	return plot.Single(statistic(r.Exclusion, r.Asimov, "Exclusion of "+either(r.Null == nil, `$\mu$`, parameterSymbol(r.POI))+" = "+round.Number(r.Mu), name, searchNames)).Of("test")
}

var searchNames = [2]string{"Background", "Signal + background"}

func statistic(h *infer.Hypotheses, asimov bool, question, name string, hypotheses [2]string) plot.Panel {
	panel := plot.Panel{X: plot.Axis{Label: name}, Y: plot.Axis{Label: "Probability per bin", Log: true}, Caption: []string{question + ": no test"}}
	if h == nil {
		return panel
	}
	panel.Caption = []string{question, methodCaption(h.Method)}
	panel.Layers = []plot.Layer{
		plot.Steps{Edges: h.Edges, Y: h.Background, Label: hypotheses[0], Color: plot.Blue, Filled: true},
		plot.Steps{Edges: h.Edges, Y: h.Signal, Label: hypotheses[1], Color: plot.Red, Filled: true},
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

// Interval draws each piece of an interval, and the best fit: a row for each parameter of interest.
func Interval(r *infer.IntervalResult) plot.Figure {
	all := append([]infer.ParameterInterval{r.ParameterInterval}, r.Others...)
	panel := plot.Panel{X: plot.Axis{Label: parameterSymbol(r.POI)}, Y: plot.Axis{Categories: []string{confidence(r.CL)}}}
	switch {
	case r.Others != nil:
		panel.X.Label, panel.Caption = "Value", panel.Y.Categories
		panel.Y.Categories = each(all, func(r infer.ParameterInterval) string { return parameterSymbol(r.POI) })
	case r.Interval[0] >= 0 && len(r.Intervals) < 2:
		panel.X = plot.Axis{Label: strengthLabel(r.POI), Include: []float64{0, 1.1 * r.Interval[1]}}
	}
	for row, r := range all {
		for _, ends := range piecesOf(r) {
			low, high := either(isNumber(ends[0]), ends[0], math.Inf(-1)), either(isNumber(ends[1]), ends[1], math.Inf(1))
			y, margin := float64(row), 0.1*(ends[1]-ends[0])
			if r.Interval[0] != 0 {
				panel.X.Include = append(panel.X.Include, only([]float64{low - margin, high + margin}, finite.Is)...)
			}
			if low <= r.MuHat && r.MuHat <= high {
				panel.Layers = append(panel.Layers, plot.Points{X: []float64{r.MuHat}, Y: []float64{y}, Left: []float64{r.MuHat - low}, Right: []float64{high - r.MuHat}, Color: plot.Black})
			} else {
				panel.Layers = append(panel.Layers, plot.Line{X: ends[:], Y: []float64{y, y}, Color: plot.Black})
			}
		}
	}
	return plot.Single(panel).Of("test")
}

// piecesOf serves stored results too, which have only the span.
func piecesOf(r infer.ParameterInterval) [][2]float64 {
	return either(len(r.Intervals) > 0, r.Intervals, [][2]float64{r.Interval})
}

// observedFirst is the order of a legend of limits, whatever is painted on top.
var observedFirst = plot.Legend{Order: []string{"observed", "observed_theory", "expected", "expected_1sigma", "expected_2sigma"}}

// expectedBands returns the yellow and green bands, and their median.
func expectedBands(x []float64, bands []infer.Band) []plot.Layer {
	entry := func(i int) []float64 { return each(bands, func(b infer.Band) float64 { return b[i] }) }
	return []plot.Layer{
		plot.Band{X: x, Lo: entry(0), Hi: entry(4), Name: "expected_2sigma", Label: `Expected $\pm 2\sigma$`, Color: plot.Yellow},
		plot.Band{X: x, Lo: entry(1), Hi: entry(3), Name: "expected_1sigma", Label: `Expected $\pm 1\sigma$`, Color: plot.Green},
		plot.Line{X: x, Y: entry(2), Name: "expected", Label: "Expected", Color: plot.Black, Dash: plot.Dashed},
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
	if r.Null != nil && r.Discovery != nil {
		t.addNullTest(r, mcErrors)
	} else if !math.IsNaN(r.ExpectedZ) {
		t.addDiscovery(r, mcErrors)
	}
	if t != nil && r.Exclusion != nil {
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
	t.addSignificance(r, mcErrors)
	t.Row(fmt.Sprintf("  Expected Z at %s = 1 (%s)", r.POI, expectationWord(r.Expected)), measured(r.ExpectedZ, mcErrors.ExpectedZ))
	if r.AsimovZ > 0 && r.AsimovZ != r.ExpectedZ {
		t.Row("  The same, of the Asimov data", r.AsimovZ)
	}
	if !math.IsNaN(r.MuHat) {
		t.Row("  Best-fit "+r.POI, r.MuHat)
	}
	t.addPower(r.Discovery)
}

func (t *Text) addSignificance(r *infer.TestResult, mcErrors *infer.TestErrors) {
	if !math.IsNaN(r.Z) {
		const smallest = 1e-300 // below it a p-value underflows, and only its logarithm is known
		p0 := either(r.P0 < smallest, "10^"+round.Decimals(r.Log10P0, 2), measured(r.P0, mcErrors.P0))
		t.Row("  Significance Z", measured(r.Z, mcErrors.Z))
		t.Row("  p-value p0", p0)
	}
}

func (t *Text) addNullTest(r *infer.TestResult, mcErrors *infer.TestErrors) {
	verdict := either(r.P0 < 1-r.CL, "is", "is not") + " rejected at " + round.Percent(r.CL) + " CL"
	t.Line("The null hypothesis, %s, %s.", r.Null.String(), either(isNumber(r.P0), verdict, "has no observed test"))
	t.addSignificance(r, mcErrors)
	if isNumber(r.P0) {
		t.Row("  -2 ln L above the best fit", r.Discovery.Observed)
	}
	t.Row("  Degrees of freedom", r.Degrees)
	if isNumber(r.ExpectedZ) {
		t.Row(fmt.Sprintf("  Expected Z at the initial values (%s)", expectationWord(r.Expected)), measured(r.ExpectedZ, mcErrors.ExpectedZ))
	}
	for _, name := range slices.Sorted(maps.Keys(r.BestFit)) {
		t.Row("  Best-fit "+name, r.BestFit[name])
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

// LimitText words the limits on each parameter of interest.
func LimitText(r *infer.LimitResult) (t Text) {
	for _, one := range append([]infer.ParameterLimits{r.ParameterLimits}, r.Others...) {
		t.Section(limitText(one, "above"))
		if one.Lower != nil {
			one.Limits = *one.Lower
			t.Section(limitText(one, "below"))
		}
		if one.Gaps != nil {
			t.Line("")
			t.Line("Between the likelihood's valleys, Wilks' theorem also excludes %s from %s.", one.POI, strings.Join(each(one.Gaps, fromTo), " and from "))
		}
	}
	t.addMethod(r.Summary)
	return t
}

func limitText(r infer.ParameterLimits, side string) (t Text) {
	mcErrors := cmp.Or(r.Errors, &infer.LimitErrors{})
	switch expected := r.ExpectedLimit[median]; {
	case !math.IsNaN(r.Limit):
		t.Line("%s limit: %s %s %s is excluded at %s CL.", observedLabel(r.Asimov), r.POI, side, measured(r.Limit, mcErrors.Limit), round.Percent(r.CL))
	case !math.IsNaN(expected):
		t.Line("With no signal, %s %s %s is expected to be excluded at %s CL.", r.POI, side, measured(expected, mcErrors.ExpectedLimit[median]), round.Percent(r.CL))
	case side == "above" && r.Lower == nil:
		t.Line("No value of %s is excluded at %s CL.", r.POI, round.Percent(r.CL))
	default:
		t.Line("No value of %s %s %v is excluded at %s CL.", r.POI, side, r.Null, round.Percent(r.CL))
	}
	t.addBand("limit", r.Expected, r.ExpectedLimit, mcErrors.ExpectedLimit)
	return t
}

// IntervalText words the interval of each parameter of interest.
func IntervalText(r *infer.IntervalResult) (t Text) {
	for _, one := range append([]infer.ParameterInterval{r.ParameterInterval}, r.Others...) {
		pieces := piecesOf(one)
		t.Line("At %s CL, %s lies %s. The best fit is %s.", round.Percent(one.CL), one.POI, strings.Join(indexed(len(pieces), func(k int) string {
			mcErrors := cmp.Or(one.Errors, &infer.IntervalErrors{})
			sizes := mcErrors.Interval
			if k < len(mcErrors.Intervals) {
				sizes = mcErrors.Intervals[k]
			}
			return pieceText(pieces[k], sizes)
		}), ", or "), within(one.MuHat, one.Interval))
	}
	t.addMethod(r.Summary)
	return t
}

// pieceText says where a piece of an interval lies. Either end may be missing.
func pieceText(ends, mcErrors [2]float64) string {
	low, high := measuredWithin(ends[0], mcErrors[0], ends), measuredWithin(ends[1], mcErrors[1], ends)
	switch {
	case math.IsNaN(ends[0]) && math.IsNaN(ends[1]):
		return "anywhere"
	case math.IsNaN(ends[0]):
		return "below " + high
	case math.IsNaN(ends[1]):
		return "above " + low
	}
	return "between " + low + " and " + high
}

// addMethod closes a readable result with how it was reached.
func (t *Text) addMethod(s infer.Summary) {
	t.Section(choicesText(s.Choices))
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
	const most, named = 100, 20
	if len(channels) > most {
		return Text{{fmt.Sprintf("Channels: %s and %d more", strings.Join(channels[:named], ", "), len(channels)-named)}}
	}
	return either(len(channels) > 0, Text{{"Channels: " + strings.Join(channels, ", ")}}, nil)
}

// addBand adds the rows of an expected band.
func (t *Text) addBand(what string, expected infer.Expectation, band, mcErrors infer.Band) {
	t.Line("")
	t.Row("", "-2 sigma", "-1 sigma", "median", "+1 sigma", "+2 sigma")
	label := fmt.Sprintf("Expected %s (%s)", what, expectationWord(expected))
	t.list(label, indexed(len(band), func(i int) string { return measured(band[i], mcErrors[i]) }))
}
