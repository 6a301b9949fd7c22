package present

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
)

// TestText words the tests of the background and of the signal.
func TestText(r *infer.TestResult) (t Text) {
	mcErrors := cmp.Or(r.Errors, &infer.TestErrors{})
	t.Line("Discovery: %s", discoveryVerdict(r.Z))
	if !math.IsNaN(r.Z) {
		p0 := round.WithError(r.P0, mcErrors.P0)
		if r.P0 < 1e-300 {
			p0 = fmt.Sprintf("10^%.2f", r.Log10P0)
		}
		t.Row("  Significance Z", round.WithError(r.Z, mcErrors.Z))
		t.Row("  p-value p0", p0)
	}
	t.Row(fmt.Sprintf("  Expected Z at %s = 1 (%s)", r.POI, expectationWord(r.Expected)), r.ExpectedZ)
	if !math.IsNaN(r.MuHat) {
		t.Row("  Best-fit "+r.POI, r.MuHat)
	}
	t.addPower(r.Discovery)

	t.Line("")
	t.Line("Exclusion: %s", exclusionVerdict(r))
	if !math.IsNaN(r.CLs) {
		t.Row("  CLs", round.WithError(r.CLs, mcErrors.CLs))
		t.Row("  CLs+b", round.WithError(r.CLsb, mcErrors.CLsb))
		t.Row("  CLb", round.WithError(r.CLb, mcErrors.CLb))
	}
	t.addPower(r.Exclusion)
	t.addBand("CLs", r.Expected, r.ExpectedCLs, mcErrors.ExpectedCLs)
	t.addMethod(r.Summary)
	return t
}

func (t *Text) addPower(h *infer.Hypotheses) {
	if h != nil && h.Power != nil {
		t.Row("  Size", round.WithError(h.Power.Size, h.Power.SizeError))
		t.Row("  Power", round.WithError(h.Power.Power, h.Power.PowerError))
	}
}

func discoveryVerdict(significance float64) string {
	switch z := math.Floor(100*significance) / 100; { // rounded down, so that 2.998 is not called 3
	case math.IsNaN(z):
		return "there is no observed significance."
	case z >= 5:
		return fmt.Sprintf("an excess of %.2f sigma, which passes the 5 sigma of an observation.", z)
	case z >= 3:
		return fmt.Sprintf("an excess of %.2f sigma: evidence, short of the 5 sigma of an observation.", z)
	case z > 0:
		return fmt.Sprintf("no significant excess (%.2f sigma).", z)
	}
	return "no excess over the background."
}

func exclusionVerdict(r *infer.TestResult) string {
	cls, verb := r.CLs, "is %sexcluded"
	if math.IsNaN(cls) {
		cls, verb = r.ExpectedCLs[median], "is %sexpected to be excluded"
	}
	negation := "not "
	if cls < 1-r.CL {
		negation = ""
	}
	return fmt.Sprintf("%s = %s %s at %s CL.", r.POI, round.Number(r.Mu), fmt.Sprintf(verb, negation), round.Percent(r.CL))
}

// LimitText words an upper limit.
func LimitText(r *infer.LimitResult) (t Text) {
	mcErrors := cmp.Or(r.Errors, &infer.LimitErrors{})
	switch expected := r.ExpectedLimit[median]; {
	case !math.IsNaN(r.Limit):
		t.Line("%s limit: %s above %s is excluded at %s CL.", observedLabel(r.Asimov), r.POI, round.WithError(r.Limit, mcErrors.Limit), round.Percent(r.CL))
	case !math.IsNaN(expected):
		t.Line("With no signal, %s above %s is expected to be excluded at %s CL.", r.POI, round.Number(expected), round.Percent(r.CL))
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
		round.WithError(r.Interval[0], mcErrors[0]), round.WithError(r.Interval[1], mcErrors[1]), round.Number(r.MuHat))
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
	t.addChannels(s.Channels)
}

func (t *Text) addChannels(channels []string) {
	if len(channels) > 0 {
		t.Line("Channels: %s", strings.Join(channels, ", "))
	}
}

// addBand adds the rows of an expected band.
func (t *Text) addBand(what string, expected infer.Expectation, band, mcErrors infer.Band) {
	t.Line("")
	t.Row("", "-2 sigma", "-1 sigma", "median", "+1 sigma", "+2 sigma")
	cells := []any{fmt.Sprintf("Expected %s (%s)", what, expectationWord(expected))}
	for i, value := range band {
		cells = append(cells, round.WithError(value, mcErrors[i]))
	}
	t.Row(cells...)
}
