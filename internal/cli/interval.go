package cli

import (
	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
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
				return c.out.show(cmd, r, r.Notes, present.IntervalText(r))
			})
		},
	}
	c.register(cmd, "the interval", present.Interval)
	c.flags.register(cmd)
	return cmd
}
