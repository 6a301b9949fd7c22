package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/plot"
)

func intervalCommand() *cobra.Command {
	var c inference[*infer.IntervalResult]
	cmd := &cobra.Command{
		Use:   "interval [FILE]",
		Short: "A two-sided interval on the signal strength",
		Long: `Interval makes the Neyman construction with Feldman and Cousins's ordering, and the
nuisance parameters profiled. It turns from an upper limit into a two-sided interval
as an excess grows, and keeps its coverage.`,
		Example: `  wilks interval --signal 1 --background 3 --data 10 --cl 0.9
  wilks interval workspace.json --cl 0.68`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.run(cmd, args, infer.Interval, func(r *infer.IntervalResult) error {
				return c.out.show(cmd, r, r.Notes, func(t *text) { describeInterval(t, r) }, func() plot.Figure { return plot.ConfidenceInterval(r) })
			})
		},
	}
	c.register(cmd, "the interval")
	c.flags.register(cmd)
	return cmd
}

func describeInterval(t *text, r *infer.IntervalResult) {
	mcErrors := cmp.Or(r.Errors, &infer.IntervalErrors{}).Interval
	t.line("At %s CL, %s lies between %s and %s. The best fit is %s.", percent(r.CL), r.POI,
		withError(r.Interval[0], mcErrors[0]), withError(r.Interval[1], mcErrors[1]), number(r.MuHat))
	describeMethod(t, r.Summary)
}
