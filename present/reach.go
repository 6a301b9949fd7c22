package present

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
	"github.com/wilks-hep/wilks/study"
)

func luminosityAxis(luminosities []float64) plot.Axis {
	return plot.Axis{Label: `Integrated luminosity [fb$^{-1}$]`, Log: spansDecades(luminosities, 0.9)}
}

// Reach draws the expected significance above the expected limit, against luminosity.
func Reach(r *study.ReachResult) plot.Figure {
	x := each(r.Points, func(p study.ReachPoint) float64 { return p.Luminosity })
	significance := plot.Panel{
		X: luminosityAxis(x), Y: plot.Axis{Label: `Expected $Z$ [$\sigma$]`, Min: new(0.0)},
		Layers: []plot.Layer{
			plot.Rule{At: 3, Text: `$3\sigma$`, Dash: plot.Dashed, Optional: true}, plot.Rule{At: 5, Text: `$5\sigma$`, Dash: plot.Dashed, Optional: true},
			plot.Line{X: x, Y: each(r.Points, func(p study.ReachPoint) float64 { return p.ExpectedZ }), Name: "expected", Color: plot.Blue, Markers: true},
		},
	}
	limit := plot.Panel{
		Y: limitAxis(r.Subject, r.CL), Height: 1,
		Layers: append(expectedBands(x, each(r.Points, func(p study.ReachPoint) infer.Band { return p.ExpectedLimit })),
			plot.Rule{At: r.Mu, Color: plot.Red, Width: plot.DataLine}),
	}
	if reachesBelow(r) {
		limit.Y.Log = false
		limit.Layers = append(expectedBands(x, each(r.Points, lowerBand)), limit.Layers...)
	}
	if !r.HasTarget() {
		limit.X, limit.Height = significance.X, 0
		return plot.Single(limit).Of("reach")
	}
	return plot.Figure{Kind: "reach", Panels: []plot.Panel{significance, limit}, Height: 170}
}

func reachesBelow(r *study.ReachResult) bool {
	return slices.ContainsFunc(r.Points, func(p study.ReachPoint) bool { return p.Lower != nil })
}

func lowerBand(p study.ReachPoint) infer.Band { return p.Lower.OrMissing().ExpectedLimit }

// ReachText words the luminosities that a signal needs.
func ReachText(r *study.ReachResult) (t Text) {
	needed := func(luminosity, mcError float64) string {
		return either(math.IsNaN(luminosity), "out of reach", measured(luminosity, mcError)+" /fb")
	}
	if r.TwoSided && r.HasTarget() {
		t.Line("The luminosities that tell %s = %v from the null hypothesis %s:", r.POI, r.Mu, r.Null.String())
	}
	if r.HasTarget() {
		t.Row("Exclusion at "+round.Percent(r.CL)+" CL", needed(r.Exclusion, r.ExclusionError))
		t.Row("Evidence, 3 sigma", needed(r.Evidence, 0))
		t.Row("Discovery, 5 sigma", needed(r.Discovery, 0))
		t.Line("")
	}
	ifLower := func(cell any) any { return either(reachesBelow(r), cell, "") }
	t.Row("Luminosity [/fb]", "Expected Z", "Expected limit", "-1 sigma", "+1 sigma", "Method", ifLower("Expected lower limit"))
	for _, p := range r.Points {
		mcErrors := cmp.Or(p.Errors, &infer.LimitErrors{}).ExpectedLimit
		t.Row(p.Luminosity, measured(p.ExpectedZ, p.ZError), measured(p.ExpectedLimit[median], mcErrors[median]), p.ExpectedLimit[1], p.ExpectedLimit[3],
			p.Method, ifLower(lowerBand(p)[median]))
	}
	t.addProjection(r.Projection)
	return t
}

func (t *Text) addProjection(p study.Projection) {
	t.Line("")
	t.Line("Scaled from the %v expectation at %v /fb.", expectationWord(p.Expected), p.Luminosity)
	if len(p.Shrink) == 0 {
		t.Line("Relative uncertainties stay fixed; see the option Shrink.")
	} else {
		t.Line("Uncertainties that shrink as the square root: %s", strings.Join(p.Shrink, ", "))
	}
}

// ReachTable has a row for each luminosity.
func ReachTable(r *study.ReachResult) table.Table {
	type point = study.ReachPoint
	rows := rowsOf[point](r.Points)
	return slices.Concat(
		table.Table{
			independent(rows.numbers("lumi", "Luminosity", "1/fb", func(p point) float64 { return p.Luminosity })),
			rows.numbers("Z_exp", `$Z^{\mathrm{exp}}$`, "", func(p point) float64 { return p.ExpectedZ }),
		},
		rows.band("limit_exp", limitSymbol(r.Subject), "", func(p point) infer.Band { return p.ExpectedLimit }),
		either(reachesBelow(r), rows.band("lower_limit_exp", lowerSymbol, "", lowerBand), nil),
		table.Table{rows.words("method", func(p point) string { return p.Method.String() })})
}
