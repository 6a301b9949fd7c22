package cli

import (
	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
)

func testCommand() *cobra.Command {
	var c inference[*infer.TestResult]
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
				return c.out.show(cmd, r, r.Notes, present.TestText(r))
			})
		},
	}
	c.register(cmd, "the distributions of both test statistics", present.Test)
	c.out.plot(cmd, "plot-discovery", "the distribution of the discovery statistic", present.Discovery)
	c.out.plot(cmd, "plot-exclusion", "the distribution of the exclusion statistic", present.Exclusion)
	c.flags.registerExclusion(cmd)
	c.flags.registerQuestion(cmd)
	cmd.Flags().BoolVar(&c.flags.options.Power, "power", false, "also give the size and power of both tests")
	return cmd
}
