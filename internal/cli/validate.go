package cli

import (
	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
)

func validateCommand() *cobra.Command {
	q := question[infer.ValidateOptions, *infer.ValidateResult]{call: infer.Validate}
	cmd := &cobra.Command{
		Use:   "validate [FILE]",
		Short: "Does the fit recover an injected signal?",
		Long: `Validate injects a signal into toys, fits each as wilks fit does, and gives the bias of the
estimate, its variance beside the Cramer-Rao bound, its pulls, and the coverage of
its profile intervals.`,
		Example: `  wilks validate --signal 12,11 --background 50,52 --background-error 3,7 --inject 2
  wilks validate workspace.json --toys 5000 --nuisances fitted --plot toys.pdf`,
		RunE: func(cmd *cobra.Command, args []string) error {
			q.options.Truth.Fitted = q.in.data.fitted()
			return q.ask(cmd, args, "toys", &q.options.Progress)
		},
	}
	q.in.register(cmd)
	q.in.data.registerBlinding(cmd)
	cmd.Flags().Float64Var(&q.options.Truth.Mu, "inject", 1, "the true signal strength `MU` of the toys")
	cmd.Flags().IntVar(&q.options.Toys, "toys", 0, "throw `N` toys (default: 200 to 10000, by the model's size)")
	registerRandomness(cmd, &q.options.Seed, &q.options.Threads)
	q.out.words = func(r *infer.ValidateResult) ([]string, present.Text) { return r.Notes, present.ValidationText(r) }
	q.out.register(cmd, "the estimates and their pulls", present.Validation)
	return cmd
}
