package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/present"
)

func posteriorCommand() *cobra.Command {
	q := question[bayes.Options, *bayes.Result]{call: bayes.Posterior}
	var prior, chains string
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
			if err := completePosterior(cmd, &q.options, prior, chains); err != nil {
				return usageError{err}
			}
			if chains != "" {
				q.out.saves = append(q.out.saves, func(r *bayes.Result) error { return files.WriteFrom(chains, r.Chains.WriteCSV) })
			}
			return q.ask(cmd, args, "draws", &q.options.Progress)
		},
	}
	q.in.register(cmd)
	q.in.data.registerForTests(cmd)
	flags, o := cmd.Flags(), &q.options
	flags.StringVar(&prior, "prior", "flat", "the `PRIOR`: flat, jeffreys, log-uniform, a distribution such as normal:1,0.5, or a formula in mu")
	completeFlag(cmd, "prior", cobra.FixedCompletions([]string{"flat", "jeffreys", "log-uniform"}, cobra.ShellCompDirectiveNoFileComp))
	flags.Float64Var(&o.Prior.Min, "prior-min", 0, "cut the prior below `MU`; log-uniform needs it")
	flags.Float64Var(&o.Prior.Max, "prior-max", 0, "cut the prior above `MU` (default: no bound)")
	flags.Float64Var(&o.CL, "cl", 0.95, "the credibility `LEVEL`")
	flags.Float64Var(&o.Mu, "test-poi", 1, "the signal strength `MU` that the Bayes factor compares with none")
	flags.Float64Var(&o.PriorOdds, "prior-odds", 1, "the `ODDS` of a signal against none, before the data")
	flags.Float64Var(&o.FalseClaimLoss, "loss-false-claim", 1, "the `LOSS` from claiming a signal that is not there")
	flags.Float64Var(&o.MissLoss, "loss-miss", 1, "the `LOSS` from rejecting a signal that is there")
	choiceFlag(cmd, &o.Method, "method", "how nuisance parameters are integrated out", "auto", "quadrature", "nuts")
	flags.IntVar(&o.EffectiveSamples, "effective-samples", 0, "stop NUTS at `N` effective samples of the signal strength (default: 1000 or more)")
	flags.StringVar(&chains, "chains", "", "save the draws as CSV in `FILE`; it implies --method nuts")
	registerRandomness(cmd, &o.Seed, &o.Threads)
	q.out.words = func(r *bayes.Result) ([]string, present.Text) { return r.Notes, present.PosteriorText(r) }
	q.out.register(cmd, "the posterior", present.Posterior)
	return cmd
}

// completePosterior puts the prior and the method into the options, or returns the mistake in the flags.
func completePosterior(cmd *cobra.Command, o *bayes.Options, prior, chains string) error {
	if err := refuseZero(cmd, "give a positive number", "prior-max", "cl", "test-poi", "prior-odds", "loss-false-claim", "loss-miss"); err != nil {
		return err
	}
	parsed, err := bayes.ParsePrior(prior)
	parsed.Min, parsed.Max = o.Prior.Min, o.Prior.Max
	o.Prior = parsed
	switch {
	case err != nil:
		return fmt.Errorf("--prior: %w", err)
	case chains == "":
		return nil
	case o.Method == bayes.Quadrature:
		return fmt.Errorf("--method %s draws no chains; leave out that or --chains", o.Method)
	}
	o.Method = bayes.NUTS
	return checkFolderOf(chains)
}
