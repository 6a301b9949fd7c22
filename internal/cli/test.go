package cli

import (
	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
)

func testCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [FILE...]",
		Short: "Is there a signal? Is this signal excluded?",
		Long: `Test gives the p-value and significance of any excess over the background, and
the CLs of the signal, each beside what is expected. With several parameters of
interest, or one that is no signal strength, it compares the best fit with the null.`,
		Example: `  wilks test --signal 12,11 --background 50,52 --background-error 3,7 --data 51,48
  wilks test --signal h.root:zprime --background h.root:ttbar --background h.root:dy --data h.root:data
  wilks test workspace.json --patch signal.json --json`,
	}
	c := newInference(cmd, infer.Test)
	c.out.words = func(r *infer.TestResult) ([]string, present.Text) { return r.Notes, present.TestText(r) }
	c.out.offer(cmd, present.TestKind)
	registerTests(cmd, &c.options)
	registerNull(cmd, &c.options)
	cmd.Flags().BoolVar(&c.options.Power, "power", false, "also give the size and power of both tests")
	return cmd
}
