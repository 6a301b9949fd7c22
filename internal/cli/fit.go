package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
)

func fitCommand() *cobra.Command {
	var in modelInput
	var out output
	cmd := &cobra.Command{
		Use:   "fit [FILE]",
		Short: "The best fit, with its errors",
		Long: `Fit finds the maximum of the likelihood, each parameter's Hessian error, their
correlations, and the profile interval of the signal strength. The signal strength
keeps the file's lower bound, so it can be negative.`,
		Example: `  wilks fit --signal 12,11 --background 50,52 --background-error 3,7 --data 63,60
  wilks fit workspace.json --fix lumi=1 --json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := in.load(args)
			if err != nil {
				return err
			}
			r, err := infer.Fit(cmd.Context(), m, infer.FitOptions{})
			if err != nil {
				return aboutModel(args, err)
			}
			return out.write(cmd, r, r.Notes, func(t *text) { describeFit(t, r) })
		},
	}
	in.register(cmd)
	out.register(cmd)
	return cmd
}

func describeFit(t *text, r *infer.FitResult) {
	if !math.IsNaN(r.MuHat) {
		t.line("Best fit: %s = %s ± %s, with the 68%% profile interval from %s to %s.",
			r.POI, number(r.MuHat), number(r.MuError), number(r.MuInterval[0]), number(r.MuInterval[1]))
	}
	t.line("Twice the negative log-likelihood is %.4f.", r.TwiceNLL)
	t.line("")
	t.row("Parameter", "Value", "Error")
	for _, p := range r.Parameters {
		state := ""
		if p.Fixed {
			state = "fixed"
		} else if p.AtBound {
			state = "at a bound"
		}
		t.row(p.Name, p.Value, p.Error, state)
	}
	t.line("")
	describeChannels(t, r.Channels)
}
