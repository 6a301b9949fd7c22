package present

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
)

// Posterior draws the marginal posterior of each parameter of interest, with the prior and a histogram of any chains.
// One signal strength has its central interval and its upper limit, and any other parameter its credible set.
func Posterior(r *bayes.Result) plot.Figure {
	return sideBySide(each(r.Marginals(), func(m bayes.Marginal) plot.Panel { return marginalPanel(r, m) })).Of("posterior")
}

func marginalPanel(r *bayes.Result, m bayes.Marginal) plot.Panel {
	d, level := m.Density, plot.Literal(round.Percent(r.CL))
	priorLabel := "Prior: " + plot.Literal(m.Prior) + either(r.AnySignal == nil, " (any scale)", "")
	p := plot.Panel{
		X: plot.Axis{Label: parameterSymbol(m.POI), Min: new(d.Mu[0]), Max: new(d.Mu[len(d.Mu)-1])},
		Y: plot.Axis{Label: "Probability density", Min: new(0.0)},
	}
	shaded, label := m.Intervals, " credible set"
	mark := plot.Rule{At: r.Null[m.POI], Vertical: true, Label: "Null", Dash: plot.Dotted, Color: plot.Black, Optional: true}
	if r.Null == nil {
		shaded, label = [][2]float64{m.Interval}, " central interval"
		mark = plot.Rule{At: cmp.Or(r.AsimovLimit, r.Limit), Vertical: true, Label: level + " upper limit: " + credibleLimit(r), Color: plot.Red, Width: 1.2}
	}
	for k, piece := range shaded {
		p.Layers = append(p.Layers, plot.Shade{X: d.Mu, Y: d.Posterior, From: piece[0], To: piece[1], Label: either(k == 0, level+label, ""), Color: plot.Blue.Alpha(0.35)})
	}
	if d.Drawn != nil {
		p.Layers = append(p.Layers, plot.Steps{Edges: d.Edges, Y: d.Drawn, Label: "Draws", Color: plot.Gray, Width: 0.8})
	}
	p.Layers = append(p.Layers,
		plot.Line{X: d.Mu, Y: d.Prior, Label: priorLabel, Color: plot.Orange, Dash: plot.Dashed, Optional: true},
		plot.Line{X: d.Mu, Y: d.Posterior, Label: "Posterior", Color: plot.Blue},
		mark,
	)
	if m.AsimovLimit != 0 {
		p.Caption = []string{"Expected with no signal"}
	}
	return p
}

// CredibleRegions draws those of the first two parameters of interest.
func CredibleRegions(r *bayes.Result) plot.Figure {
	if len(r.Others) == 0 {
		return plot.Single(plot.Panel{Caption: []string{"A plane needs two parameters of interest"}})
	}
	x, y := r.POI, r.Others[0].POI
	p := plot.Panel{X: plot.Axis{Label: parameterSymbol(x)}, Y: plot.Axis{Label: parameterSymbol(y)}}
	for k, region := range slices.Backward(r.Regions) {
		label := plot.Literal(round.Percent(region.CL)) + " credible"
		p.Layers = append(p.Layers, plot.Region{Rings: region.Rings, Label: label, Color: plot.Blue.Alpha(either(k == 0, 0.7, 0.3))})
	}
	const margin = 0.05 // as a share of the outer region's width
	if xs := each(slices.Concat(r.Regions[len(r.Regions)-1].Rings...), func(at plot.XY) float64 { return at[0] }); len(xs) > 0 {
		low, high := slices.Min(xs), slices.Max(xs)
		p.X.Include = []float64{low - margin*(high-low), high + margin*(high-low)}
	}
	p.Layers = append(p.Layers, plot.Points{X: []float64{r.Null[x]}, Y: []float64{r.Null[y]}, Label: "Null", Open: true})
	return plot.Single(p).Of("posterior")
}

func credibleLimit(r *bayes.Result) string {
	return measured(cmp.Or(r.AsimovLimit, r.Limit), cmp.Or(r.Errors, &bayes.Estimates{}).Limit)
}

// credibleSet words the pieces, with the probability of each if they are several.
func credibleSet(m bayes.Marginal) string {
	return strings.Join(indexed(len(m.Intervals), func(k int) string {
		var mcErrors [2]float64
		if m.Errors != nil {
			mcErrors = m.Errors.Intervals[k]
		}
		return measuredRange(m.Intervals[k], mcErrors) + either(len(m.Intervals) > 1, " ("+wholePercent(m.Probabilities[k])+")", "")
	}), ", or from ")
}

func measuredRange(ends, mcErrors [2]float64) string {
	return measuredWithin(ends[0], mcErrors[0], ends) + " to " + measuredWithin(ends[1], mcErrors[1], ends)
}

func marginalText(r *bayes.Result, m bayes.Marginal) (t Text) {
	e, level := cmp.Or(m.Errors, &bayes.Estimates{}), round.Percent(r.CL)
	lead := either(m.AsimovLimit != 0, "Expected credible", "Credible")
	if r.Null == nil {
		t.Line("%s limit: %s is below %s with probability %s.", lead, r.POI, credibleLimit(r), level)
	} else {
		t.Line("%s set: with probability %s, %s is from %s.", lead, level, m.POI, credibleSet(m))
	}
	t.Line("")
	spread := [2]float64{-m.Std, m.Std}
	t.Row("Mode (MAP)", measuredWithin(m.MAP, e.MAP, spread))
	t.Row("Mean", measuredWithin(m.Mean, e.Mean, spread))
	t.Row("Standard deviation", measured(m.Std, e.Std))
	t.Row("Median", measuredWithin(m.Median, e.Median, spread))
	t.Row(level+" central interval", measuredRange(m.Interval, e.Interval))
	if r.Null == nil {
		t.Row(level+" shortest interval", measuredRange(m.Shortest, e.Shortest))
	} else {
		t.Row(level+" are below", measured(cmp.Or(m.AsimovLimit, m.Limit), e.Limit))
	}
	return t
}

// PosteriorText words a posterior's estimates and Bayes factors.
func PosteriorText(r *bayes.Result) (t Text) {
	for _, m := range r.Marginals() {
		t.Section(marginalText(r, m))
	}
	if c := r.Correlation; c != nil {
		t.Line("")
		t.list("Correlation", c.Names)
		for k, row := range c.Matrix {
			t.list(c.Names[k], each(row, func(rho float64) string { return round.Decimals(rho, 2) }))
		}
	}
	t.Line("")
	t.addComparisons(r)
	t.Line("")
	stakes := sentence("Prior odds %v; losses %v for a false claim and %v for a miss.", r.PriorOdds, r.FalseClaimLoss, r.MissLoss)
	if r.Null == nil {
		t.Line("Prior: %s, from %v to %v. %s", r.Prior, r.PriorRange[0], r.PriorRange[1], stakes)
	} else {
		for _, m := range r.Marginals() {
			t.Line("Prior of %s: %s, from %v to %v.", m.POI, m.Prior, m.PriorRange[0], m.PriorRange[1])
		}
		t.Line("%s", stakes)
	}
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
	if r.Null == nil {
		row(fmt.Sprintf("%s = %g", r.POI, r.Mu), &r.Comparison)
	} else if r.Tested != nil {
		row(r.Tested.String(), &r.Comparison)
	}
	if r.AnySignal != nil {
		row(either(r.Null == nil, "Any signal", "The whole prior"), r.AnySignal)
	}
	t.Row(either(r.Null == nil, "No signal", "Null: "+r.Null.String()), logarithm(r.LogNullLikelihood, r.LogNullLikelihoodError))
}
