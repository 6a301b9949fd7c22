package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
)

func intervalCommand() *cobra.Command {
	var in modelInput
	var flags inferenceFlags
	var out output
	cmd := &cobra.Command{
		Use:   "interval [FILE]",
		Short: "A two-sided interval on the signal strength",
		Long: `Interval makes the Neyman construction with Feldman and Cousins's ordering, and the
nuisance parameters profiled. It turns from an upper limit into a two-sided interval
as an excess grows, and keeps its coverage.`,
		Example: `  wilks interval --signal 1 --background 3 --data 10 --cl 0.9
  wilks interval workspace.json --cl 0.68`,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := runInference(cmd, args, &in, &flags, infer.Interval)
			if err != nil {
				return err
			}
			return out.write(cmd, r, r.Notes, func(t *text) {
				mcErrors := cmp.Or(r.Errors, &infer.IntervalErrors{}).Interval
				t.line("At %s CL, %s lies between %s and %s. The best fit is %s.", percent(r.CL), r.POI,
					withError(r.Interval[0], mcErrors[0]), withError(r.Interval[1], mcErrors[1]), number(r.MuHat))
				describeMethod(t, r.Summary)
			})
		},
	}
	in.register(cmd)
	flags.register(cmd)
	out.register(cmd)
	return cmd
}
