package present

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/contour"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/report"
	"github.com/wilks-hep/wilks/study"
)

// layers returns a panel's layers of one type whose label begins with some text.
func layers[L plot.Layer](p plot.Panel, label string) (found []L) {
	for _, layer := range p.Layers {
		if l, ok := layer.(L); ok && (label == "" || strings.HasPrefix(reflect.ValueOf(l).FieldByName("Label").String(), label)) {
			found = append(found, l)
		}
	}
	return found
}

// layer returns the first of them.
func layer[L plot.Layer](t *testing.T, p plot.Panel, label string) L {
	t.Helper()
	found := layers[L](p, label)
	if len(found) == 0 {
		t.Fatalf("there is no %T %q", *new(L), label)
	}
	return found[0]
}

// panels returns those of a figure that can be drawn.
func panels(f plot.Figure) []plot.Panel {
	must(f.Encode(".svg"))
	return f.Panels
}

func checkLine(t *testing.T, p plot.Panel, label string, x, y []float64) {
	t.Helper()
	line := layer[plot.Line](t, p, label)
	same(t, label+" x", line.X, x)
	same(t, label+" y", line.Y, y)
}

// checkBands compares the expected line and bands with a band of the rows' JSON, times a scale.
func checkBands[T any](t *testing.T, p plot.Panel, x []float64, rows []T, key string, scale float64) {
	t.Helper()
	entry := func(i int) []float64 { return times(scale, field(rows, fmt.Sprint(key, ".", i))) }
	checkLine(t, p, "Expected", x, entry(2))
	for width, color := range map[int]plot.Color{1: plot.Green, 2: plot.Yellow} {
		band := layer[plot.Band](t, p, fmt.Sprintf(`Expected $\pm %d`, width))
		same(t, band.Label, slices.Concat(band.X, band.Lo, band.Hi), slices.Concat(x, entry(2-width), entry(2+width)))
		equal(t, band.Label, band.Color, color)
	}
}

func TestLimitFigure(t *testing.T) {
	r := must(infer.Limit(t.Context(), resonance(), infer.Options{Method: infer.Asymptotic, CL: 0.9}))
	p, mu := panels(Limit(r))[0], field(r.Scan, "mu")
	checkLine(t, p, "Observed", mu, field(r.Scan, "CLs_obs"))
	checkBands(t, p, mu, r.Scan, "CLs_exp", 1)
	same(t, "level", []float64{layer[plot.Rule](t, p, "90").At}, []float64{0.1})
}

func TestTestFigures(t *testing.T) {
	r := must(infer.Test(t.Context(), resonance(), asymptotic))
	for i, h := range []*infer.Hypotheses{r.Discovery, r.Exclusion} {
		p := panels(Test(r))[i]
		equal(t, "alone", []plot.Figure{Discovery(r), Exclusion(r)}[i].Panels, []plot.Panel{p})
		same(t, "edges", layer[plot.Steps](t, p, "Signal").Edges, h.Edges)
		same(t, "signal", layer[plot.Steps](t, p, "Signal").Y, h.Signal)
		same(t, "background", layer[plot.Steps](t, p, "Background").Y, h.Background)
		equal(t, "observed", layer[plot.Rule](t, p, "Observed").At, h.Observed)
	}
}

func TestIntervalFigure(t *testing.T) {
	r := must(infer.Interval(t.Context(), resonance(), asymptotic))
	bar := layer[plot.Points](t, panels(Interval(r))[0], "")
	same(t, "interval", []float64{bar.X[0] - bar.Left[0], bar.X[0], bar.X[0] + bar.Right[0]}, []float64{r.Interval[0], r.MuHat, r.Interval[1]})
}

func checkPulls[T any](t *testing.T, p plot.Panel, rows []T) {
	t.Helper()
	points := layer[plot.Points](t, p, "")
	same(t, "pulls", points.X, field(rows, "pull"))
	same(t, "constraints", slices.Concat(points.Left, points.Right), slices.Repeat(each(field(rows, "constraint"), orZero), 2))
	same(t, "rows", points.Y, plot.Positions(len(rows)))
}

func TestPullsAndCorrelations(t *testing.T) {
	r := fitted()
	byLabel, position := map[string]infer.FittedParameter{}, map[string]int{}
	for _, p := range r.Parameters {
		byLabel[plot.Literal(p.Name)], position[plot.Literal(p.Name)] = p, slices.Index(r.Correlation.Names, p.Name)
	}
	shown := 0
	for _, p := range panels(Pulls(r)) {
		names := only(p.Y.Categories, func(name string) bool { return name != "" })
		checkPulls(t, p, each(names, func(name string) infer.FittedParameter { return byLabel[name] }))
		shown += len(names)
	}
	equal(t, "pulls shown", shown, len(r.Parameters)-floats.Count(math.IsNaN, field(r.Parameters, "pull")))

	p := panels(Correlations(r))[0]
	equal(t, "first name", p.Y.Categories[0], "mu")
	for i, row := range layer[plot.HeatMap](t, p, "").Z {
		same(t, "correlations", row, each(p.X.Categories, func(name string) float64 { return r.Correlation.Matrix[position[p.Y.Categories[i]]][position[name]] }))
	}
}

func checkStack(t *testing.T, f plot.Figure, samples map[string][]float64, total, errors, data []float64) {
	t.Helper()
	upper, lower := panels(f)[0], f.Panels[1]
	parts := layer[plot.Stack](t, upper, "").Parts
	equal(t, "samples", len(parts), len(samples))
	for _, part := range parts {
		same(t, part.Label, part.Y, samples[part.Label])
	}
	band, points := layer[plot.Band](t, upper, "Uncertainty"), layer[plot.Points](t, upper, "Data")
	same(t, "data", points.Y, data)
	same(t, "band", slices.Concat(band.Lo, band.Hi), slices.Concat(
		indexed(len(total), func(i int) float64 { return max(total[i]-errors[i], 0) }), floats.AddTo(make([]float64, len(total)), total, errors)))
	over := func(y []float64) []float64 { return floats.DivTo(make([]float64, len(y)), y, total) }
	same(t, "ratio", layer[plot.Points](t, lower, "").Y, over(data))
	same(t, "ratio's errors", layer[plot.Points](t, lower, "").Up, over(points.Up))
	same(t, "ratio's band", layer[plot.Band](t, lower, "").Hi, over(band.Hi))
}

func TestStacks(t *testing.T) {
	r := fitted()
	for stage, postFit := range map[string]bool{"prefit": false, "postfit": true} {
		sums := map[string][]float64{}
		for i, c := range r.Yields {
			prediction, samples := map[string]infer.Prediction{"prefit": c.PreFit, "postfit": c.PostFit}[stage], map[string][]float64{}
			for _, y := range prediction.Samples {
				label := plot.Literal(y.Name)
				if sums[label] == nil {
					sums[label] = make([]float64, len(r.Yields))
				}
				samples[label], sums[label][i] = y.Bins, y.Sum
			}
			f := NewStacks(r).Channel(i, postFit)
			checkStack(t, f, samples, prediction.Total.Bins, prediction.Total.Errors, c.Data)
			same(t, "edges", layer[plot.Stack](t, f.Panels[0], "").Edges, c.Edges)
			equal(t, "caption", strings.ToLower(strings.ReplaceAll(f.Panels[0].Caption[1], "-", "")), stage)
		}
		data := each(r.Yields, func(c infer.ChannelYields) float64 { return floats.Sum(c.Data) })
		checkStack(t, NewStacks(r).Summary(postFit), sums, field(r.Yields, stage+".total.sum"), field(r.Yields, stage+".total.sum_error"), data)
	}
}

// Garwood's interval is 0 to 1.841 for no event, and 0.173 to 3.300 for one.
func TestCountErrors(t *testing.T) {
	down, up := countErrors([]float64{0, 1})
	if !floats.EqualApprox(slices.Concat(down, up), []float64{0, 0.827, 1.841, 2.300}, 1e-3) {
		t.Errorf("got %v and %v", down, up)
	}
}

func TestAsimovDataAreNotCalledObserved(t *testing.T) {
	asimov := func(m *model.Model) *model.Model { return must(infer.Asimov(t.Context(), m, infer.Truth{Mu: 1})) }
	r := must(report.Model(t.Context(), asimov(resonance()), report.Options{Options: asymptotic}))
	grid := must(exampleGrid("stop").Where(map[string]float64{"m_neutralino": 0}))
	for i, point := range grid.Points {
		grid.Points[i].Model = func() (*model.Model, error) { return asimov(must(point.Model())), nil }
	}
	r.Grid = gridOf(grid)
	shown := string(must(Report("", r).HTML(t.Context(), 1))) + FitText(r.Fit, true).String() + regionText(r.Grid).String()
	if word := regexp.MustCompile(`.{0,40}(\bData\b|>data<|>Observed<|Observed limit).{0,40}`).FindString(shown); word != "" {
		t.Errorf("Asimov data are shown as %q", word)
	}
}

func TestRankFigures(t *testing.T) {
	r := ranked()
	p, top := panels(Ranking(r, 5))[0], r.Impacts[:5]
	checkPulls(t, p, top)
	equal(t, "names", p.Y.Categories, each(top, func(i infer.Impact) string { return plot.Literal(i.Name) }))
	for label, path := range map[string]string{`Post-fit, $+`: "postfit.up", `Post-fit, $-`: "postfit.down", `Pre-fit, $+`: "prefit.up", `Pre-fit, $-`: "prefit.down"} {
		same(t, label, layer[plot.Bars](t, p, label).Values, field(top, path))
	}
	bars := layers[plot.Bars](panels(Breakdown(r))[0], "")
	same(t, "global impacts", layer[plot.Points](t, p, "Global").X, field(top, "global"))
	same(t, "global parts", bars[2].Values, field(r.Parts(), "global"))
	same(t, "up", bars[0].Values, field(r.Parts(), "up"))
	same(t, "down", bars[1].Values, times(-1, field(r.Parts(), "down")))
}

func TestScanFigures(t *testing.T) {
	r := scanned()
	p, mu := panels(Scan(r))[0], r.Axes[0]
	checkLine(t, p, "Total", mu.Values, r.Line.Rise)
	checkLine(t, p, "Statistical", mu.Values, r.Line.Statistical)
	same(t, "levels", each(layers[plot.Rule](p, ""), func(r plot.Rule) float64 { return r.At }), field(r.Line.Regions, "level"))
	equal(t, "caption", p.Caption[0], fmt.Sprintf(`$\mu$ = $%.2f^{+%.2f}_{-%.2f}$`, mu.Best, mu.Interval[1]-mu.Best, mu.Best-mu.Interval[0]))

	r = scannedPlane()
	p = panels(Scan(r))[0]
	heat, best := layer[plot.HeatMap](t, p, ""), layer[plot.Points](t, p, "Best fit")
	equal(t, "map", heat.Z, r.Plane.Rise)
	same(t, "cells", []float64{heat.X[1], heat.Y[1]}, each(r.Axes, func(a infer.ScanAxis) float64 { return (a.Values[0] + a.Values[1]) / 2 }))
	same(t, "best fit", slices.Concat(best.X, best.Y), field(r.Axes, "best_fit"))
	equal(t, "68%", layer[plot.Curves](t, p, "68").Lines, r.Plane.Regions[0].Contours)
	equal(t, "95%", layer[plot.Curves](t, p, "95").Lines, r.Plane.Regions[1].Contours)
}

func TestPosteriorFigure(t *testing.T) {
	m := must(model.FromHistograms(must(load.Histogram("2")), []*hist.Histogram{must(load.Histogram("3"))}, must(load.Histogram("9")), model.HistogramOptions{}))
	r := must(bayes.Posterior(t.Context(), m, bayes.Options{Method: bayes.NUTS}))
	p, d := panels(Posterior(r))[0], r.Density
	checkLine(t, p, "Posterior", d.Mu, d.Posterior)
	checkLine(t, p, "Prior", d.Mu, d.Prior)
	same(t, "draws", layer[plot.Steps](t, p, "Draws").Y, d.Drawn)
	shade, limit := layer[plot.Shade](t, p, "95"), layer[plot.Rule](t, p, "95")
	same(t, "interval and limit", []float64{shade.From, shade.To, limit.At}, append(r.Interval[:], r.Limit))
	equal(t, "label", limit.Label, "95% upper limit: "+round.WithError(r.Limit, r.Errors.Limit))
}

func TestLimitsAgainstMass(t *testing.T) {
	const femtobarns = 1000
	r := massScan()
	p, mass := panels(GridExclusion(r))[0], field(r.Points, "values.0")
	equal(t, "unit", p.Y.Unit, "fb")
	checkLine(t, p, "Observed", mass, times(femtobarns, field(r.Points, "cross_section_limit_obs")))
	checkBands(t, p, mass, r.Points, "cross_section_limit_exp", femtobarns)
	checkLine(t, p, "Theory", mass, times(femtobarns, field(r.Points, "cross_section")))

	heavy := *r
	heavy.Points, heavy.CrossSectionUnit = slices.Clone(r.Points[:3]), ""
	heavy.Points[0].Theory = [2]float64{0.1, 0.3}
	p = panels(GridExclusion(&heavy))[0]
	equal(t, "unit", p.Y.Unit, "pb")
	checkLine(t, p, "Observed", mass[:3], field(heavy.Points, "cross_section_limit_obs"))
	theory := layer[plot.Band](t, p, "Theory")
	same(t, "theory", []float64{theory.Lo[0], theory.Hi[0]}, times(r.Points[0].CrossSection, []float64{0.9, 1.3}))

	relative := *r
	relative.Points = each(r.Points, func(p study.Point) study.Point { p.CrossSection = math.NaN(); return p })
	p = panels(GridExclusion(&relative))[0]
	checkLine(t, p, "Observed", mass, field(r.Points, "limit_obs"))
	checkBands(t, p, mass, r.Points, "limit_exp", 1)
	equal(t, "the tested value", layer[plot.Rule](t, p, `$\mu$ = 1`).At, 1.0)

	relative.Axes = nil
	p = panels(GridExclusion(&relative))[0]
	same(t, "by name", layer[plot.Points](t, p, "Observed").Y, field(r.Points, "limit_obs"))
	same(t, "expected by name", layer[plot.Steps](t, p, "Expected").Y, field(r.Points, "limit_exp.2"))
}

func TestPValuesAgainstMass(t *testing.T) {
	r := *massScan()
	r.Global = &study.Global{Q0: 9, LocalZ: 2.998, Z: 2.347}
	p, mass := panels(GridDiscovery(&r))[0], field(r.Points, "values.0")
	checkLine(t, p, "Observed", mass, field(r.Points, "p0_obs"))
	normal := dist.Normal{Sigma: 1}
	checkLine(t, p, "Expected", mass, each(field(r.Points, "Z_exp"), func(z float64) float64 { return math.Exp(normal.LogSurvival(z)) }))
	fifth := layers[plot.Rule](p, "")[4]
	equal(t, "5 sigma", fmt.Sprintf("%s %.3g", fifth.Text, fifth.At), `$5\sigma$ 2.87e-07`)
	equal(t, "title", p.Title, `Largest excess: 2.99$\sigma$ local, 2.35$\sigma$ global`)
}

func TestContourFigures(t *testing.T) {
	r := *massPlane()
	r.Contours = slices.Clone(r.Contours)
	r.Contour("evidence_observed").Lines, r.Contour("discovery_observed").Lines = [][]plot.XY{{{500, 1}, {600, 2}}}, [][]plot.XY{{{500, 3}, {600, 4}}}
	exclusion, drawn := panels(GridExclusion(&r))[0], map[string][][]plot.XY{}
	for _, c := range append(layers[plot.Curves](exclusion, ""), layers[plot.Curves](panels(GridDiscovery(&r))[0], "")...) {
		drawn[c.Label] = append(drawn[c.Label], c.Lines...)
	}
	equal(t, "contours", drawn, map[string][][]plot.XY{
		"Observed": r.Contour("observed").Lines, "Expected": r.Contour("expected").Lines,
		`Observed $\pm 1\sigma_{\mathrm{theory}}$`: slices.Concat(r.Contour("observed_theory_down").Lines, r.Contour("observed_theory_up").Lines),
		`Expected $3\sigma$`:                       r.Contour("evidence_expected").Lines, `Expected $5\sigma$`: r.Contour("discovery_expected").Lines,
		`Observed $3\sigma$`: r.Contour("evidence_observed").Lines, `Observed $5\sigma$`: r.Contour("discovery_observed").Lines,
	})
	for _, width := range []string{"1", "2"} {
		want := contour.Between(r.Contour("expected_minus"+width).Rings, r.Contour("expected_plus"+width).Rings)
		equal(t, "band "+width, layer[plot.Region](t, exclusion, `Expected $\pm `+width).Rings, want)
	}
	dots := layer[plot.Points](t, panels(GridPoints(withoutRegions(r)))[0], "Signal points")
	equal(t, "dots unasked", len(layers[plot.Points](exclusion, "")), 0)
	same(t, "points", slices.Concat(dots.X, dots.Y), slices.Concat(field(r.Points, "values.0"), field(r.Points, "values.1")))
}

func TestReachFigures(t *testing.T) {
	r := reached()
	both, luminosity := panels(Reach(r)), field(r.Points, "lumi")
	checkLine(t, both[0], "", luminosity, field(r.Points, "Z_exp"))
	checkBands(t, both[1], luminosity, r.Points, "limit_exp", 1)

	points := massReached().Points
	for label, key := range map[string]string{"95": "mass_exclusion", "$3": "mass_evidence", "$5": "mass_discovery"} {
		checkLine(t, panels(MassReach(massReached()))[0], label, field(points, "lumi"), field(points, key))
	}
	plane := reachOf("stop")
	curves := layers[plot.Curves](panels(MassReach(plane))[0], "")
	for i, point := range plane.Points {
		result := study.GridResult{Contours: point.Contours}
		equal(t, "label", curves[2*i].Label, fmt.Sprintf("%.4g fb$^{-1}$", point.Luminosity))
		equal(t, "exclusion", curves[2*i].Lines, result.Contour("expected").Lines)
		equal(t, "discovery", curves[2*i+1].Lines, result.Contour("discovery_expected").Lines)
	}
}

func TestCutFigures(t *testing.T) {
	r := cutScan()
	both, edges := panels(Cuts(r)), field(r.Points, "low")
	checkLine(t, both[0], "", edges, field(r.Points, "Z_exp"))
	checkLine(t, both[1], "Signal", edges, field(r.Points, "signal_efficiency"))
	checkLine(t, both[1], "Background", edges, field(r.Points, "background_efficiency"))
	roc := panels(ROC(r))[0]
	checkLine(t, roc, "", field(r.ROC, "0"), field(r.ROC, "1"))
	best, onCurve := layer[plot.Points](t, both[0], "Best: above 2"), layer[plot.Points](t, roc, "Best: above 2")
	same(t, "best", slices.Concat(best.X, best.Y, onCurve.X, onCurve.Y), []float64{2, r.Best.ExpectedZ, r.Best.SignalEfficiency, r.Best.BackgroundEfficiency})
}

func TestStyleLeavesTheOriginalAlone(t *testing.T) {
	original := Scan(scanned())
	styled := original.With(plot.Style{Title: "T", XLabel: "X", YLabel: "Y", Caption: []string{"C"}}).Panels[0]
	equal(t, "labels", []string{styled.Title, styled.X.Label, styled.Y.Label, styled.Caption[0]}, []string{"T", "X", "Y", "C"})
	equal(t, "original", original, Scan(scanned()))
}

func TestAStoredGridWarnsOfApproximatePoints(t *testing.T) {
	for _, approximate := range []bool{false, true} {
		r := &study.GridResult{Points: []study.Point{{Name: "a", ApproximateLimit: approximate}}}
		equal(t, "caption", len(GridExclusion(r).Panels[0].Caption) > 0, approximate)
		equal(t, "text", strings.Contains(GridText(r).String(), "approximate"), approximate)
	}
}

func TestFiguresOfAMeasurement(t *testing.T) {
	m := must(load.Model("../examples/eft.yaml", load.Options{}))
	interval := must(infer.Interval(t.Context(), m, asymptotic))
	p, pieces := panels(Interval(interval))[0], 0
	for row, one := range append([]infer.ParameterInterval{interval.ParameterInterval}, interval.Others...) {
		var drawn [][2]float64
		for _, bar := range only(layers[plot.Points](p, ""), func(bar plot.Points) bool { return bar.Y[0] == float64(row) }) {
			equal(t, "best fit", bar.X[0], one.MuHat)
			drawn = append(drawn, [2]float64{bar.X[0] - bar.Left[0], bar.X[0] + bar.Right[0]})
		}
		for _, line := range only(layers[plot.Line](p, ""), func(line plot.Line) bool { return line.Y[0] == float64(row) }) {
			drawn = append(drawn, [2]float64(line.X))
		}
		slices.SortFunc(drawn, func(a, b [2]float64) int { return int(math.Copysign(1, a[0]-b[0])) })
		for k, ends := range one.Intervals {
			same(t, one.POI, drawn[k][:], ends[:])
			pieces++
		}
	}
	equal(t, "pieces", pieces, 3)

	limit := must(infer.Limit(t.Context(), m, asymptotic))
	other := limit.Others[0]
	scan := slices.Concat(other.Lower.Scan, other.Scan)
	slices.SortFunc(scan, func(a, b infer.CLsPoint) int { return int(math.Copysign(1, a.Mu-b.Mu)) })
	line := layer[plot.Line](t, panels(Limit(limit))[1], "Observed")
	same(t, "values", only(line.X, func(x float64) bool { return x != 0 }), field(scan, "mu"))
	same(t, "CLs", only(line.Y, isNumber), field(scan, "CLs_obs"))

	test := must(infer.Test(t.Context(), m, asymptotic))
	p = panels(Test(test))[0]
	same(t, "null", layer[plot.Steps](t, p, "Null").Y, test.Discovery.Background)
	same(t, "best fit", layer[plot.Steps](t, p, "Best fit").Y, test.Discovery.Signal)
}
