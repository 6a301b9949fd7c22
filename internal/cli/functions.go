package cli

import (
	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
)

func functionsCommand() *cobra.Command {
	q := question[infer.FunctionsOptions, *infer.FunctionsResult]{call: infer.Functions}
	o := &q.options
	cmd := &cobra.Command{
		Use:   "functions [FILE...]",
		Short: "Which background function? F-tests and spurious signals",
		Long: `Functions compares the densities among which a discrete parameter chooses. It fits each
to the data without a signal, tests each order of a family against the one before, and
gives the signal that each function finds where another is the truth.`,
		Example: `  wilks functions analysis.yaml --point 125
  wilks functions card.txt --mass 125 --bias --inject 1 --table-bias bias.tex`,
		RunE: func(cmd *cobra.Command, args []string) error { return q.ask(cmd, args, "toys", &o.Progress) },
	}
	q.in.register(cmd)
	q.in.data.register(cmd)
	cmd.Flags().StringSliceVar(&o.Parameters, "parameters", nil, "study only the discrete parameters that match these `PATTERNS`")
	cmd.Flags().BoolVar(&o.Bias, "bias", false, "also fit toys of each function with each, for the bias and the coverage")
	cmd.Flags().Float64Var(&o.Injected, "inject", 0, "add a signal of strength `MU` to each true function")
	choiceFlag(cmd, &o.Method, "method", "how p-values are found; auto uses the asymptotic formulae only where they hold", "auto", "asymptotic", "toys")
	cmd.Flags().IntVar(&o.Toys, "toys", 0, "throw `N` toys for each p-value or pair of functions that takes them (default: by the model's size)")
	registerRandomness(cmd, &o.Seed, &o.Threads)
	q.out.words = func(r *infer.FunctionsResult) ([]string, present.Text) { return r.Notes, present.FunctionsText(r) }
	q.out.offer(cmd, present.FunctionsKind)
	return cmd
}
