package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/plot"
)

func testCommand() *cobra.Command {
	var c inference[*infer.TestResult]
	var discovery, exclusion plotFiles
	cmd := &cobra.Command{
		Use:   "test [FILE]",
		Short: "Is there a signal? Is this signal excluded?",
		Long: `Test gives the p-value and significance of any excess over the background, and
the CLs of the signal, each beside what is expected.`,
		Example: `  wilks test --signal 12,11 --background 50,52 --background-error 3,7 --data 51,48
  wilks test --signal h.root:zprime --background h.root:ttbar --background h.root:dy --data h.root:data
  wilks test workspace.json --patch signal.json --json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.run(cmd, args, infer.Test, func(r *infer.TestResult) error {
				return errors.Join(
					c.out.show(cmd, r, r.Notes, func(t *text) { describeTest(t, r) }, func() plot.Figure { return plot.Statistics(r) }),
					c.out.plots.saveTo(discovery, func() plot.Figure { return plot.Single(plot.Discovery(r)) }),
					c.out.plots.saveTo(exclusion, func() plot.Figure { return plot.Single(plot.Exclusion(r)) }))
			})
		},
	}
	c.register(cmd, "the distributions of both test statistics")
	discovery.register(cmd, "plot-discovery", "the distribution of the discovery statistic")
	exclusion.register(cmd, "plot-exclusion", "the distribution of the exclusion statistic")
	c.flags.registerExclusion(cmd)
	cmd.Flags().BoolVar(&c.flags.options.Power, "power", false, "also give the size and power of both tests")
	return cmd
}

func describeTest(t *text, r *infer.TestResult) {
	mcErrors := cmp.Or(r.Errors, &infer.TestErrors{})
	t.line("Discovery: %s", discoveryVerdict(r))
	if !math.IsNaN(r.Z) {
		p0 := withError(r.P0, mcErrors.P0)
		if r.P0 < 1e-300 {
			p0 = fmt.Sprintf("10^%.2f", r.Log10P0)
		}
		t.row("  Significance Z", withError(r.Z, mcErrors.Z))
		t.row("  p-value p0", p0)
	}
	t.row(fmt.Sprintf("  Expected Z at %s = 1 (%s)", r.POI, expectationWord(r.Expected)), r.ExpectedZ)
	if !math.IsNaN(r.MuHat) {
		t.row("  Best-fit "+r.POI, r.MuHat)
	}
	describePower(t, r.Discovery)

	t.line("")
	t.line("Exclusion: %s", exclusionVerdict(r))
	if !math.IsNaN(r.CLs) {
		t.row("  CLs", withError(r.CLs, mcErrors.CLs))
		t.row("  CLs+b", withError(r.CLsb, mcErrors.CLsb))
		t.row("  CLb", withError(r.CLb, mcErrors.CLb))
	}
	describePower(t, r.Exclusion)
	t.line("")
	describeBand(t, "CLs", r.Expected, r.ExpectedCLs, mcErrors.ExpectedCLs)
	describeMethod(t, r.Summary)
}

func describePower(t *text, h *infer.Hypotheses) {
	if h != nil && h.Power != nil {
		t.row("  Size", withError(h.Power.Size, h.Power.SizeError))
		t.row("  Power", withError(h.Power.Power, h.Power.PowerError))
	}
}

func discoveryVerdict(r *infer.TestResult) string {
	switch z := math.Floor(100*r.Z) / 100; { // rounded down, so that 2.998 is not called 3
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
		cls, verb = r.ExpectedCLs[2], "is %sexpected to be excluded"
	}
	negation := "not "
	if cls < 1-r.CL {
		negation = ""
	}
	return fmt.Sprintf("%s = %s %s at %s CL.", r.POI, number(r.Mu), fmt.Sprintf(verb, negation), percent(r.CL))
}
