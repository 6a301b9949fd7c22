package cli

import (
	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
)

func intervalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "interval [FILE...]",
		Short: "A two-sided interval on each parameter of interest",
		Long: `Interval makes the Neyman construction with Feldman and Cousins's ordering, and the
nuisance parameters profiled. It turns from an upper limit into a two-sided interval
as an excess grows, and keeps its coverage. It gives every accepted piece, for each
parameter of interest.`,
		Example: `  wilks interval --signal 1 --background 3 --data 10 --cl 0.9
  wilks interval workspace.json --cl 0.68`,
	}
	c := newInference(cmd, infer.Interval)
	c.out.words = func(r *infer.IntervalResult) ([]string, present.Text) { return r.Notes, present.IntervalText(r) }
	c.out.offer(cmd, present.IntervalKind)
	registerInference(cmd, &c.options)
	return cmd
}
