package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/present"
)

func posteriorCommand() *cobra.Command {
	var in modelInput
	var flags posteriorFlags
	var out outputs[*bayes.Result]
	cmd := &cobra.Command{
		Use:   "posterior [FILE]",
		Short: "The Bayesian answer: credible limits, Bayes factors and a decision",
		Long: `Posterior integrates the nuisance parameters out over their constraints, by quadrature where they
are few and by NUTS elsewhere. The default prior is flat on a signal strength of 0 or more.
It gives no result from chains that did not converge.`,
		Example: `  wilks posterior --signal 1 --background 1.5 --data 3
  wilks posterior --signal 5 --background 10 --data 21 --prior exponential:1 --prior-odds 0.01
  wilks posterior workspace.json --prior jeffreys --chains chains.csv --plot posterior.pdf`,
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := flags.checked(cmd)
			if err != nil {
				return usageError{err}
			}
			r, err := diagnose(cmd, args, &in, "draws", &options, &options.Progress, bayes.Posterior)
			if err != nil {
				return err
			}
			if flags.chains != "" {
				err = files.WriteFrom(flags.chains, r.Chains.WriteCSV)
			}
			return errors.Join(err, out.show(cmd, r, r.Notes, present.PosteriorText(r)))
		},
	}
	in.register(cmd)
	in.data.registerForTests(cmd)
	flags.register(cmd)
	out.register(cmd, "the posterior", present.Posterior)
	return cmd
}

type posteriorFlags struct {
	options       bayes.Options
	prior, chains string
	from, to      float64
}

func (f *posteriorFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	flags.StringVar(&f.prior, "prior", "flat", "the `PRIOR`: flat, jeffreys, log-uniform, a distribution such as normal:1,0.5, or a formula in mu")
	completeFlag(cmd, "prior", cobra.FixedCompletions([]string{"flat", "jeffreys", "log-uniform"}, cobra.ShellCompDirectiveNoFileComp))
	flags.Float64Var(&f.from, "prior-min", 0, "cut the prior below `MU`; log-uniform needs it")
	flags.Float64Var(&f.to, "prior-max", 0, "cut the prior above `MU` (default: no bound)")
	flags.Float64Var(&o.CL, "cl", 0.95, "the credibility `LEVEL`")
	flags.Float64Var(&o.Mu, "test-poi", 1, "the signal strength `MU` that the Bayes factor compares with none")
	flags.Float64Var(&o.PriorOdds, "prior-odds", 1, "the `ODDS` of a signal against none, before the data")
	flags.Float64Var(&o.FalseClaimLoss, "loss-false-claim", 1, "the `LOSS` from claiming a signal that is not there")
	flags.Float64Var(&o.MissLoss, "loss-miss", 1, "the `LOSS` from rejecting a signal that is there")
	choiceFlag(cmd, &o.Method, "method", "how nuisance parameters are integrated out", "auto", "quadrature", "nuts")
	flags.IntVar(&o.EffectiveSamples, "effective-samples", 0, "stop NUTS at `N` effective samples of the signal strength (default: 1000 or more)")
	flags.StringVar(&f.chains, "chains", "", "save the draws as CSV in `FILE`; it implies --method nuts")
	registerRandomness(cmd, &o.Seed, &o.Threads)
}

// checked returns the options, or the mistake in them.
func (f *posteriorFlags) checked(cmd *cobra.Command) (o bayes.Options, err error) {
	// To the library, zero stands for the default; typed by a user, it is a mistake.
	for _, name := range []string{"prior-max", "cl", "test-poi", "prior-odds", "loss-false-claim", "loss-miss"} {
		if value, _ := cmd.Flags().GetFloat64(name); value == 0 && cmd.Flags().Changed(name) {
			return o, fmt.Errorf("--%s is 0; give a positive number", name)
		}
	}
	o = f.options
	if o.Prior, err = bayes.ParsePrior(f.prior); err != nil {
		return o, fmt.Errorf("--prior: %w", err)
	}
	o.Prior.Min, o.Prior.Max = f.from, f.to
	if f.chains != "" {
		if o.Method == bayes.Quadrature {
			return o, fmt.Errorf("--method %s draws no chains; leave out that or --chains", o.Method)
		}
		o.Method, err = bayes.NUTS, checkFolderOf(f.chains)
	}
	return o, err
}
