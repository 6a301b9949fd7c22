package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/plot"
)

func validateCommand() *cobra.Command {
	var (
		in      modelInput
		options infer.ValidateOptions
		plots   plotFlags
		out     output
	)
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
			if err := options.Check(); err != nil {
				return usageError{err}
			}
			r, err := diagnose(cmd, args, &in, "toys", &options, &options.Progress, infer.Validate)
			if err != nil {
				return err
			}
			return errors.Join(
				out.write(cmd, r, r.Notes, func(t *text) { describeValidation(t, r) }),
				plots.save(func() plot.Figure { return plot.Validation(r) }))
		},
	}
	in.register(cmd)
	in.data.registerBlinding(cmd)
	cmd.Flags().Float64Var(&in.data.mu, "inject", 1, "the true signal strength `MU` of the toys")
	cmd.Flags().IntVar(&options.Toys, "toys", 0, "throw `N` toys (default: 200 to 10000, by the model's size)")
	registerRandomness(cmd, &options.Seed, &options.Threads)
	plots.register(cmd, "the estimates and their pulls")
	out.register(cmd)
	return cmd
}

func describeValidation(t *text, r *infer.ValidateResult) {
	t.line("Toys with %s.", r.Truth)
	t.line("")
	t.row("", "Found", "Ideal")
	row := func(name string, m infer.Measured, ideal any) { t.row(name, withError(m.Value, m.Error), ideal) }
	row("Bias", r.Bias, 0)
	row("Variance", r.Variance, number(r.CramerRao)+" (the Cramer-Rao bound)")
	row("Efficiency", r.Efficiency, 1)
	row("Mean of the pulls", r.PullMean, 0)
	row("Width of the pulls", r.PullWidth, 1)
	for _, c := range r.Coverage {
		row(fmt.Sprintf("Coverage of the %.0f%% interval", 100*c.CL), c.Measured, c.CL)
	}
	t.line("")
	t.line("Method: %d toys, seed %d; ± is the Monte Carlo error.", r.Toys, r.Seed)
	describeChannels(t, r.Channels)
}
