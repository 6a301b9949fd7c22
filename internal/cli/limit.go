package cli

import (
	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
)

func limitCommand() *cobra.Command {
	var c inference[*infer.LimitResult]
	cmd := &cobra.Command{
		Use:   "limit [FILE]",
		Short: "How much signal is still allowed?",
		Long: `Limit gives the observed and expected upper limits on the signal strength, by CLs.
There is no range to choose. A file's bound on the signal strength clips the result
only if a formula depends on that parameter.`,
		Example: `  wilks limit --signal 12,11 --background 50,52 --background-error 3,7 --data 51,48
  wilks limit --signal 1 --background 0 --data 0 --cl 0.9
  wilks limit workspace.json --patchset patchset.json --point gluino_1400 --json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.run(cmd, args, infer.Limit, func(r *infer.LimitResult) error {
				return c.out.show(cmd, r, r.Notes, present.LimitText(r))
			})
		},
	}
	c.register(cmd, "CLs against the signal strength", present.Limit)
	c.flags.registerExclusion(cmd)
	return cmd
}
