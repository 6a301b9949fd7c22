package present

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/sample"
)

// Validation draws the estimates and the pulls of toys, each with the normal distribution of an ideal estimate.
// Each parameter of interest has a row.
func Validation(r *infer.ValidateResult) plot.Figure {
	return plot.Figure{Columns: 2, Panels: slices.Concat(each(r.Recoveries(), recoveryPanels)...), Width: 300, Height: 240}
}

func recoveryPanels(r infer.Recovery) []plot.Panel {
	caption := func(name string, m infer.Measured) string {
		return name + " $" + round.Measure(m.Value, m.Error, m.Error).TeX() + "$"
	}
	var ideal dist.Distribution
	if r.CramerRao > 0 {
		ideal = dist.Normal{Mean: r.Injected, Sigma: math.Sqrt(r.CramerRao)}
	}
	estimates, pulls := toyDensity(r.Estimates, ideal, "Cramér-Rao"), toyDensity(r.Pulls, dist.Normal{Sigma: 1}, "Unit normal")
	estimates.X.Label, estimates.Caption = "Fitted "+parameterSymbol(r.POI), append(estimates.Caption, caption("Bias", r.Bias))
	estimates.Layers = append(estimates.Layers,
		plot.Rule{At: r.Injected, Vertical: true, Width: plot.DataLine, Color: plot.Black, Dash: plot.Dashed, Label: "Injected"})
	pulls.X.Label, pulls.Caption = "Pull", append(pulls.Caption, caption("Mean", r.PullMean), caption("Width", r.PullWidth))
	return []plot.Panel{estimates, pulls}
}

func toyDensity(values []float64, ideal dist.Distribution, label string) plot.Panel {
	s, err := sample.New(slices.Clone(values), sample.Weights{})
	if err != nil {
		return plot.Panel{Caption: []string{plot.Literal(err.Error())}}
	}
	return Density(s, 0, "", ideal, label)
}

// ValidationText words what the toys show, beside what is ideal.
func ValidationText(r *infer.ValidateResult) (t Text) {
	t.Line("Toys with %s.", r.Truth)
	for _, p := range r.Recoveries() {
		t.Section(recoveryText(p, either(r.Others == nil, "", p.POI)))
	}
	t.Line("")
	t.Line("Method: %d toys, seed %d; ± is the Monte Carlo error.", r.Toys, r.Seed)
	t.Add(channelText(r.Channels))
	return t
}

func recoveryText(r infer.Recovery, heading string) (t Text) {
	t.Row(heading, "Found", "Ideal")
	row := func(name string, m infer.Measured, ideal any) { t.Row(name, measured(m.Value, m.Error), ideal) }
	row("Bias", r.Bias, 0)
	row("Variance", r.Variance, either(isNumber(r.CramerRao), round.Number(r.CramerRao)+" (the Cramer-Rao bound)", "-"))
	row("Efficiency", r.Efficiency, 1)
	row("Mean of the pulls", r.PullMean, 0)
	row("Width of the pulls", r.PullWidth, 1)
	for _, c := range r.Coverage {
		row("Coverage of the "+wholePercent(c.CL)+" interval", c.Measured, c.CL)
	}
	return t
}
