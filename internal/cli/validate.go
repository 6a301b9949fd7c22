package cli

import (
	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
)

func validateCommand() *cobra.Command {
	var in modelInput
	var options infer.ValidateOptions
	var out outputs[*infer.ValidateResult]
	cmd := &cobra.Command{
		Use:   "validate [FILE]",
		Short: "Does the fit recover an injected signal?",
		Long: `Validate injects a signal into toys, fits each as wilks fit does, and gives the bias of the
estimate, its variance beside the Cramer-Rao bound, its pulls, and the coverage of
its profile intervals.`,
		Example: `  wilks validate --signal 12,11 --background 50,52 --background-error 3,7 --inject 2
  wilks validate workspace.json --toys 5000 --nuisances fitted --plot toys.pdf`,
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Truth = in.data.truth()
			r, err := diagnose(cmd, args, &in, "toys", &options, &options.Progress, infer.Validate)
			if err != nil {
				return err
			}
			return out.show(cmd, r, r.Notes, present.ValidationText(r))
		},
	}
	in.register(cmd)
	in.data.registerBlinding(cmd)
	cmd.Flags().Float64Var(&in.data.mu, "inject", 1, "the true signal strength `MU` of the toys")
	cmd.Flags().IntVar(&options.Toys, "toys", 0, "throw `N` toys (default: 200 to 10000, by the model's size)")
	registerRandomness(cmd, &options.Seed, &options.Threads)
	out.register(cmd, "the estimates and their pulls", present.Validation)
	return cmd
}
