package present

import (
	"cmp"
	"fmt"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
)

// Posterior draws the posterior density of the signal strength with its central interval and its
// upper limit, the prior, and a histogram of any chains.
func Posterior(r *bayes.Result) plot.Figure {
	d, level := r.Density, plot.Literal(round.Percent(r.CL))
	priorLabel := "Prior: " + plot.Literal(r.Prior) + either(r.AnySignal == nil, " (any scale)", "")
	p := plot.Panel{
		X: plot.Axis{Label: parameterSymbol(r.POI), Min: new(d.Mu[0]), Max: new(d.Mu[len(d.Mu)-1])},
		Y: plot.Axis{Label: "Probability density", Min: new(0.0)},
		Layers: []plot.Layer{
			plot.Shade{X: d.Mu, Y: d.Posterior, From: r.Interval[0], To: r.Interval[1], Label: level + " central interval", Color: plot.Blue.Alpha(0.35)},
		},
	}
	if d.Drawn != nil {
		p.Layers = append(p.Layers, plot.Steps{Edges: d.Edges, Y: d.Drawn, Label: "Draws", Color: plot.Gray, Width: 0.8})
	}
	p.Layers = append(p.Layers,
		plot.Line{X: d.Mu, Y: d.Prior, Label: priorLabel, Color: plot.Orange, Dash: plot.Dashed, Optional: true},
		plot.Line{X: d.Mu, Y: d.Posterior, Label: "Posterior", Color: plot.Blue},
		plot.Rule{At: cmp.Or(r.AsimovLimit, r.Limit), Vertical: true, Label: level + " upper limit: " + credibleLimit(r), Color: plot.Red, Width: 1.2},
	)
	if r.AsimovLimit != 0 {
		p.Caption = []string{"Expected with no signal"}
	}
	return plot.Single(p)
}

func credibleLimit(r *bayes.Result) string {
	return measured(cmp.Or(r.AsimovLimit, r.Limit), cmp.Or(r.Errors, &bayes.Estimates{}).Limit)
}

// PosteriorText words a posterior's estimates and Bayes factors.
func PosteriorText(r *bayes.Result) (t Text) {
	e, level := cmp.Or(r.Errors, &bayes.Estimates{}), round.Percent(r.CL)
	lead := either(r.AsimovLimit != 0, "Expected credible limit", "Credible limit")
	t.Line("%s: %s is below %s with probability %s.", lead, r.POI, credibleLimit(r), level)
	t.Line("")
	t.Row("Mode (MAP)", measured(r.MAP, e.MAP))
	t.Row("Mean", measured(r.Mean, e.Mean))
	t.Row("Standard deviation", measured(r.Std, e.Std))
	t.Row("Median", measured(r.Median, e.Median))
	t.Row(level+" central interval", measured(r.Interval[0], e.Interval[0])+" to "+measured(r.Interval[1], e.Interval[1]))
	t.Row(level+" shortest interval", measured(r.Shortest[0], e.Shortest[0])+" to "+measured(r.Shortest[1], e.Shortest[1]))
	t.Line("")
	t.addComparisons(r)
	t.Line("")
	t.Line("Prior: %s, from %v to %v. Prior odds %v; losses %v for a false claim and %v for a miss.",
		r.Prior, r.PriorRange[0], r.PriorRange[1], r.PriorOdds, r.FalseClaimLoss, r.MissLoss)
	t.Line("Method: %s (%s).", r.Method, r.Reason)
	if d := r.Diagnostics; d != nil {
		t.Line("Chains: %d, with %d draws in all, seed %d; ± is the Monte Carlo error.", d.Chains, d.Draws, d.Seed)
		t.Line("R-hat %s (worst %s, for %s), %s effective samples, %d divergences.",
			round.Decimals(d.RHat, 3), round.Decimals(d.WorstRHat, 3), d.WorstParameter, round.Decimals(d.EffectiveSamples, 0), d.Divergences)
	}
	t.Add(channelText(r.Channels))
	return t
}

func (t *Text) addComparisons(r *bayes.Result) {
	logarithm := func(value, err float64) string {
		const decimals, negligible = 3, 1e-3
		return either(err >= negligible, measured(value, err), round.Decimals(value, decimals))
	}
	row := func(name string, c *bayes.Comparison) {
		t.Row(name, logarithm(c.LogLikelihood, c.LogLikelihoodError), c.BayesFactor,
			logarithm(c.LogBayesFactor, c.LogBayesFactorError), c.Probability, c.Decision)
	}
	t.Row("Hypothesis", "ln marginal likelihood", "Bayes factor", "ln Bayes factor", "Probability", "Decision")
	row(fmt.Sprintf("%s = %g", r.POI, r.Mu), &r.Comparison)
	if r.AnySignal != nil {
		row("Any signal", r.AnySignal)
	}
	t.Row("No signal", logarithm(r.LogNullLikelihood, r.LogNullLikelihoodError))
}
