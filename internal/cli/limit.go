package cli

import (
	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
)

func limitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "limit [FILE...]",
		Short: "How much signal is still allowed?",
		Long: `Limit gives the observed and expected upper limits on the signal strength, by CLs.
There is no range to choose. A file's bound on the signal strength clips the result
only if a formula depends on that parameter. One that may go below its null value
gets a lower limit too.`,
		Example: `  wilks limit --signal 12,11 --background 50,52 --background-error 3,7 --data 51,48
  wilks limit --signal 1 --background 0 --data 0 --cl 0.9
  wilks limit workspace.json --patchset patchset.json --point gluino_1400 --json`,
	}
	c := newInference(cmd, infer.Limit)
	c.out.words = func(r *infer.LimitResult) ([]string, present.Text) { return r.Notes, present.LimitText(r) }
	c.out.offer(cmd, present.LimitKind)
	registerExclusion(cmd, &c.options)
	registerNull(cmd, &c.options)
	return cmd
}
