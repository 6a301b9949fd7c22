package present

import (
	"fmt"
	"math"
	"strings"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
)

// FitText words a fit, with each sample's yield if that is asked for.
func FitText(r *infer.FitResult, yields bool) (t Text) {
	switch {
	case !math.IsNaN(r.MuInterval[0]) || !math.IsNaN(r.MuInterval[1]):
		t.Line("Best fit: %s = %s, with the 68%% profile interval from %s to %s.",
			r.POI, round.WithError(r.MuHat, r.MuError), round.Number(r.MuInterval[0]), round.Number(r.MuInterval[1]))
	case !math.IsNaN(r.MuHat):
		t.Line("The fit has %s = %s.", r.POI, round.Number(r.MuHat))
	}
	t.Line("Twice the negative log-likelihood is %.4f.", r.TwiceNLL)
	t.Section(goodnessText(r.Goodness))
	t.Line("")
	t.Row("Parameter", "Value", "Pull", "Constraint", "Profile interval")
	for _, p := range r.Parameters {
		var remarks []string
		if p.Interval != nil {
			remarks = append(remarks, fromTo(*p.Interval))
		}
		if s := state(p); s != "" {
			remarks = append(remarks, "("+s+")")
		}
		t.Row(p.Name, round.WithError(p.Value, p.Error), inSigmas(p.Pull), inSigmas(p.Constraint), strings.Join(remarks, " "))
	}
	for _, c := range either(yields, r.Yields, nil) {
		t.Section(yieldText(c))
	}
	t.Line("")
	t.addChannels(r.Channels)
	return t
}

// goodnessText is empty if there is no test.
func goodnessText(g infer.Goodness) (t Text) {
	if math.IsNaN(g.Saturated.P) && g.DOF <= 0 {
		return t
	}
	method := "the chi-square distribution"
	if g.Method == infer.Toys {
		method = fmt.Sprintf("%d toys, seed %d", g.Toys, g.Seed)
	}
	if math.IsNaN(g.Saturated.P) {
		method = "none"
	}
	t.Row("Goodness of fit", "Statistic", "Degrees of freedom", "p-value ("+method+")")
	t.Row("Saturated likelihood", g.Saturated.Statistic, g.DOF, round.WithError(g.Saturated.P, g.Saturated.Error))
	t.Row("Pearson's chi-square", g.Pearson.Statistic, g.DOF, round.WithError(g.Pearson.P, g.Pearson.Error))
	return t
}

func yieldText(c infer.ChannelYields) (t Text) {
	t.Row(c.Name, "Pre-fit", "Post-fit")
	for _, y := range yieldRows(c) {
		t.Row("  "+y.sample, round.WithError(y.pre.Sum, y.pre.SumError), round.WithError(y.post.Sum, y.post.SumError))
	}
	if c.Blinded {
		t.Row("  Data", "blinded", "blinded")
	}
	return t
}

// RankText words the parts of the uncertainty, and the top impacts.
func RankText(r *infer.RankResult, top int) (t Text) {
	t.Line("Best fit: %s = %s", r.POI, round.Number(r.MuHat))
	t.Line("")
	t.Row("Uncertainty", "Down", "Up")
	part := func(name string, u infer.Uncertainty) { t.Row(name, signed(-u.Down), signed(u.Up)) }
	part("Total", r.Total)
	part("Statistical", r.Statistical)
	part("Systematic", r.Systematic)
	for _, g := range r.Groups {
		part(fmt.Sprintf("  %s (%d)", g.Name, len(g.Parameters)), g.Uncertainty)
	}
	if len(r.Impacts) > 0 {
		t.Line("")
		t.Row("Impact on "+r.POI, "Post-fit down", "Post-fit up", "Pre-fit down", "Pre-fit up", "Pull", "Constraint")
	}
	for _, i := range r.Impacts[:min(top, len(r.Impacts))] {
		t.Row(i.Name, signed(i.PostFit.Down), signed(i.PostFit.Up), signed(i.PreFit.Down), signed(i.PreFit.Up), inSigmas(i.Pull), inSigmas(i.Constraint))
	}
	if len(r.Impacts) > top {
		t.Line("%d more are smaller.", len(r.Impacts)-top)
	}
	t.Line("")
	t.addChannels(r.Channels)
	return t
}

func signed(x float64) string { return either(x > 0, "+", "") + round.Number(x) }

// inSigmas shows a pull or a constraint, with room for a sign.
func inSigmas(x float64) string {
	return either(math.IsNaN(x), "-", fmt.Sprintf("%5s", round.Decimals(x, pullDecimals)))
}
