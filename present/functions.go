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
)

// FunctionsText words the comparison of each discrete parameter's functions.
func FunctionsText(r *infer.FunctionsResult) (t Text) {
	for _, set := range r.Indices {
		var heading Text
		heading.Line("The functions of %s, fitted to %s without a signal:", set.Index, strings.Join(set.Channels, ", "))
		t.Section(heading)
		t.Section(functionFitText(set.Functions))
		t.Section(orderText(set))
		t.Section(biasText(r, set.Biases))
	}
	return t
}

func yesOrNo(holds bool) string { return either(holds, "yes", "no") }

func testP(test infer.GoodnessTest) string {
	return either(isNumber(test.P), measured(test.P, test.Error), "-")
}

func twoDecimals(x float64) string {
	return either(isNumber(x), round.Decimals(x, heightDecimals), "-")
}

func functionFitText(functions []infer.FunctionFit) (t Text) {
	t.Row("Function", "-2 ln L", "Penalty", "Above the lowest", "Deviance", "Degrees of freedom", "p-value", "In the envelope")
	for _, f := range functions {
		g := f.Goodness
		t.Row(f.Name, twoDecimals(f.TwiceNLL), f.Penalty, twoDecimals(f.TwiceDeltaNLL), twoDecimals(g.Saturated.Statistic), g.DOF, testP(g.Saturated), yesOrNo(f.InEnvelope))
	}
	t.Line("")
	for _, f := range functions {
		values := each(f.Parameters, func(p infer.FittedParameter) string { return p.Name + " = " + valueCell(p) })
		t.Row(f.Name, cmp.Or(strings.Join(values, ", "), "has no parameters of its own"))
	}
	return t
}

func orderText(set infer.FunctionSet) (t Text) {
	if len(set.Tests) == 0 {
		t.Line("There is no F-test, as no two functions are orders of one family.")
		return t
	}
	t.Row("F-test", "Against", "Fall in -2 ln L", "p-value", "Fisher's F", "p-value", "Method")
	for _, test := range set.Tests {
		method := either(test.Method == infer.Toys, sentence("%d toys", test.Toys), test.Method.String())
		t.Row(test.Higher, test.Lower, twoDecimals(test.Ratio.Statistic), testP(test.Ratio), twoDecimals(test.F.Statistic), testP(test.F), method)
	}
	recommended := only(set.Functions, func(f infer.FunctionFit) bool { return f.Recommended })
	t.Line("Recommended orders: %s.", strings.Join(each(recommended, func(f infer.FunctionFit) string { return f.Name }), ", "))
	return t
}

// decimalsFor returns those that show a hundredth of an error.
func decimalsFor(sigma float64) int {
	return either(sigma > 0 && isNumber(sigma), max(2-int(math.Floor(math.Log10(sigma))), 0), 3)
}

func fittedName(b infer.FunctionBias) string { return cmp.Or(b.Fitted, "(envelope)") }

func biasText(r *infer.FunctionsResult, biases []infer.FunctionBias) (t Text) {
	if len(biases) == 0 {
		return nil
	}
	toys := biases[0].FromToys
	t.Line("With a true %s of %v%s:", r.POI, r.Injected, either(toys == nil, "", sentence(", and toys of seed %d", r.Seed)))
	t.list("Truth", append([]string{"Fitted with", "Spurious " + r.POI, "Events", "Share of the error"},
		either(toys == nil, nil, []string{"Bias", "Mean pull", "68% covers", "95% covers"})...))
	for _, b := range biases {
		cells := []string{fittedName(b), round.Decimals(b.Spurious, decimalsFor(b.Error)), twoDecimals(b.Events), inSigmas(b.Share)}
		if toys := b.FromToys; toys != nil {
			figures := []infer.Measured{toys.Bias, toys.PullMean, toys.Coverage[0].Measured, toys.Coverage[1].Measured}
			cells = append(cells, each(figures, func(m infer.Measured) string { return measured(m.Value, m.Error) })...)
		}
		t.list(b.True, cells)
	}
	return t
}

// SpuriousSignals draws, for each discrete parameter, the share of the statistical error that each function finds where each is the truth.
func SpuriousSignals(r *infer.FunctionsResult) plot.Figure {
	const columns = 2
	var panels []plot.Panel
	for _, set := range only(r.Indices, func(set infer.FunctionSet) bool { return len(set.Biases) > 0 }) {
		heat := plot.HeatMap{Numbers: true, Scale: plot.Axis{Label: "Spurious signal / error", Symmetric: true}}
		truths := each(set.Functions, func(f infer.FunctionFit) string { return shortName(f.Name) })
		for row := range slices.Chunk(set.Biases, len(truths)+1) {
			heat.Z = append(heat.Z, each(row, func(b infer.FunctionBias) float64 { return b.Share }))
		}
		panels = append(panels, plot.Panel{
			X: plot.Axis{Label: "Fitted with", Categories: append(slices.Clip(truths), "envelope")}, Y: plot.Axis{Label: "Truth", Categories: truths},
			Layers: []plot.Layer{heat}, Title: shortName(set.Index),
		})
	}
	if panels == nil {
		return plot.Single(plot.Panel{Caption: []string{"No channel with a choice has a signal"}})
	}
	return plot.Figure{Columns: min(len(panels), columns), Panels: panels}
}

// FunctionTable has a row for each function, with its F-test against the one before it.
func FunctionTable(r *infer.FunctionsResult) table.Table {
	type row struct {
		infer.FunctionFit
		index string
		test  infer.OrderTest
	}
	var rows rowsOf[row]
	none := infer.GoodnessTest{Statistic: math.NaN(), P: math.NaN()}
	for _, set := range r.Indices {
		for _, f := range set.Functions {
			tests := only(set.Tests, func(test infer.OrderTest) bool { return test.Higher == f.Name })
			rows = append(rows, row{f, set.Index, append(tests, infer.OrderTest{Ratio: none, F: none})[0]})
		}
	}
	return table.Table{
		independent(rows.words("Index", func(f row) string { return f.index })),
		independent(rows.words("Function", func(f row) string { return f.Name })),
		rows.plain("Parameters", func(f row) float64 { return float64(f.Free) }),
		detail(true, rows.plain("Twice NLL", func(f row) float64 { return f.TwiceNLL })),
		rows.plain("Penalty", func(f row) float64 { return f.Penalty }),
		rows.plain("Above the lowest", func(f row) float64 { return f.TwiceDeltaNLL }),
		rows.plain("Deviance", func(f row) float64 { return f.Goodness.Saturated.Statistic }),
		rows.plain("Degrees of freedom", func(f row) float64 { return float64(f.Goodness.DOF) }),
		rows.plain("Goodness p-value", func(f row) float64 { return f.Goodness.Saturated.P }),
		rows.plain("Likelihood ratio p-value", func(f row) float64 { return f.test.Ratio.P }),
		rows.plain("Fisher p-value", func(f row) float64 { return f.test.F.P }),
		rows.words("Recommended", func(f row) string { return yesOrNo(f.Recommended) }),
		rows.words("In the envelope", func(f row) string { return yesOrNo(f.InEnvelope) }),
	}
}

// BiasTable has a row for each pair of a true and a fitted function.
func BiasTable(r *infer.FunctionsResult) table.Table {
	type row struct {
		infer.FunctionBias
		index string
	}
	var rows rowsOf[row]
	for _, set := range r.Indices {
		rows = append(rows, each(set.Biases, func(b infer.FunctionBias) row { return row{b, set.Index} })...)
	}
	columns := table.Table{
		independent(rows.words("Index", func(b row) string { return b.index })),
		independent(rows.words("Truth", func(b row) string { return b.True })),
		independent(rows.words("Fitted with", func(b row) string { return fittedName(b.FunctionBias) })),
		rows.plain("Spurious signal", func(b row) float64 { return b.Spurious }),
		rows.plain("Events", func(b row) float64 { return b.Events }),
		pullColumn(rows.plain("Share of the error", func(b row) float64 { return b.Share })),
	}
	if len(rows) == 0 || rows[0].FromToys == nil {
		return columns
	}
	fromToys := func(name string, figure func(*infer.ToyBias) infer.Measured) table.Column {
		return rows.withErrors(name, func(b row) float64 { return figure(b.FromToys).Value }, func(b row) float64 { return figure(b.FromToys).Error })
	}
	return append(columns,
		fromToys("Bias", func(t *infer.ToyBias) infer.Measured { return t.Bias }),
		fromToys("Mean pull", func(t *infer.ToyBias) infer.Measured { return t.PullMean }),
		fromToys("Coverage at 68%", func(t *infer.ToyBias) infer.Measured { return t.Coverage[0].Measured }),
		fromToys("Coverage at 95%", func(t *infer.ToyBias) infer.Measured { return t.Coverage[1].Measured }))
}
