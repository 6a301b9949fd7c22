package cli

import (
	"cmp"
	"math"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/plot"
)

func limitCommand() *cobra.Command {
	var c inference[*infer.LimitResult]
	cmd := &cobra.Command{
		Use:   "limit [FILE]",
		Short: "How much signal is still allowed?",
		Long: `Limit gives the observed and expected upper limits on the signal strength, by CLs.
There is no range to choose, and no bound in a file clips the result.`,
		Example: `  wilks limit --signal 12,11 --background 50,52 --background-error 3,7 --data 51,48
  wilks limit --signal 1 --background 0 --data 0 --cl 0.9
  wilks limit workspace.json --patchset patchset.json --point gluino_1400 --json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.run(cmd, args, infer.Limit, func(r *infer.LimitResult) error {
				return c.out.show(cmd, r, r.Notes, func(t *text) { describeLimit(t, r) }, func() plot.Figure { return plot.CLsScan(r) })
			})
		},
	}
	c.register(cmd, "CLs against the signal strength")
	c.flags.registerExclusion(cmd)
	return cmd
}

func describeLimit(t *text, r *infer.LimitResult) {
	mcErrors := cmp.Or(r.Errors, &infer.LimitErrors{})
	switch expected := r.ExpectedLimit[2]; {
	case !math.IsNaN(r.Limit):
		t.line("Observed limit: %s above %s is excluded at %s CL.", r.POI, withError(r.Limit, mcErrors.Limit), percent(r.CL))
	case !math.IsNaN(expected):
		t.line("With no signal, %s above %s is expected to be excluded at %s CL.", r.POI, number(expected), percent(r.CL))
	default:
		t.line("No value of %s is excluded at %s CL.", r.POI, percent(r.CL))
	}
	t.line("")
	describeBand(t, "limit", r.Expected, r.ExpectedLimit, mcErrors.ExpectedLimit)
	describeMethod(t, r.Summary)
}
