package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/present"
)

func posteriorCommand() *cobra.Command {
	q := question[bayes.Options, *bayes.Result]{call: bayes.Posterior}
	var priors []string
	var chains string
	cmd := &cobra.Command{
		Use:   "posterior [FILE...]",
		Short: "The Bayesian answer: credible limits, Bayes factors and a decision",
		Long: `Posterior integrates the nuisance parameters out over their constraints, by quadrature where they
are few and by NUTS elsewhere. The default prior is flat on a signal strength of 0 or more,
and on the range of any other parameter of interest. It gives no result from chains that did not converge.`,
		Example: `  wilks posterior --signal 1 --background 1.5 --data 3
  wilks posterior --signal 5 --background 10 --data 21 --prior exponential:1 --prior-odds 0.01
  wilks posterior workspace.json --prior jeffreys --chains chains.csv --plot posterior.pdf
  wilks posterior eft.yaml --prior c1=normal:0,1 --plot-plane regions.pdf`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := completePosterior(cmd, &q.options, priors, chains); err != nil {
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
	flags.StringArrayVar(&priors, "prior", nil,
		"the `[NAME=]PRIOR`: flat (default), jeffreys, log-uniform, a distribution such as normal:1,0.5, or a formula in mu (repeatable)")
	completeFlag(cmd, "prior", cobra.FixedCompletions([]string{"flat", "jeffreys", "log-uniform"}, cobra.ShellCompDirectiveNoFileComp))
	flags.Float64Var(&o.Prior.Min, "prior-min", 0, "cut the prior below `MU`; log-uniform needs it")
	flags.Float64Var(&o.Prior.Max, "prior-max", 0, "cut the prior above `MU` (default: no bound)")
	flags.Float64Var(&o.CL, "cl", 0.95, "the credibility `LEVEL`")
	flags.Func("test-poi", "the `MU`, or values such as c1=0.5,c2=0, that the Bayes factor compares with the null (default: signal strengths of 1)", func(text string) (err error) {
		if strings.Contains(text, "=") {
			return parameterValues{(*map[string]float64)(&o.Tested)}.Set(text)
		}
		if o.Mu, err = quantity.Number(text); err == nil && o.Mu == 0 {
			return errors.New("give a positive number, or name the parameter, as in kappa=0")
		}
		return err
	})
	flags.Float64Var(&o.PriorOdds, "prior-odds", 1, "the `ODDS` of a signal against none, before the data")
	flags.Float64Var(&o.FalseClaimLoss, "loss-false-claim", 1, "the `LOSS` from claiming a signal that is not there")
	flags.Float64Var(&o.MissLoss, "loss-miss", 1, "the `LOSS` from rejecting a signal that is there")
	choiceFlag(cmd, &o.Method, "method", "how nuisance parameters are integrated out", "auto", "quadrature", "nuts")
	flags.IntVar(&o.EffectiveSamples, "effective-samples", 0, "stop NUTS at `N` effective samples of each parameter of interest (default: 1000 or more)")
	flags.Func("chains", "save the draws as CSV in `FILE`; it implies --method nuts", func(path string) error {
		chains = path
		return cmp.Or(checkFolderOf(path), claim(cmd, "chains", path))
	})
	registerRandomness(cmd, &o.Seed, &o.Threads)
	q.out.words = func(r *bayes.Result) ([]string, present.Text) { return r.Notes, present.PosteriorText(r) }
	q.out.offer(cmd, present.PosteriorKind)
	return cmd
}

// completePosterior puts the priors and the method into the options, or returns the mistake in the flags.
func completePosterior(cmd *cobra.Command, o *bayes.Options, priors []string, chains string) error {
	if err := refuseZero(cmd, "give a positive number", "cl", "prior-odds", "loss-false-claim", "loss-miss"); err != nil {
		return err
	}
	err := setPriors(cmd, o, priors)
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

// setPriors reads each [NAME=]PRIOR, and cuts them all as --prior-min and --prior-max say.
func setPriors(cmd *cobra.Command, o *bayes.Options, priors []string) error {
	from, to := o.Prior.Min, o.Prior.Max
	o.Priors = map[string]bayes.Prior{}
	for _, text := range append([]string{"flat"}, priors...) {
		name, rest, named := strings.Cut(text, "=")
		var aliases []string
		named = named && !strings.ContainsAny(name, "<>!:") && !strings.HasPrefix(rest, "=") // or it is a comparison in a formula
		if named {
			name, text = strings.TrimSpace(name), rest
			aliases = []string{name}
		}
		prior, err := bayes.ParsePrior(text, aliases...)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("prior-min") {
			prior = prior.From(from)
		}
		if cmd.Flags().Changed("prior-max") {
			prior = prior.To(to)
		}
		if named {
			o.Priors[name] = prior
		} else {
			o.Prior = prior
		}
	}
	return nil
}
