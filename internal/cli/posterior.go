package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/plot"
)

func posteriorCommand() *cobra.Command {
	var in modelInput
	var flags posteriorFlags
	var plots plotFlags
	var out output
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
			r, err := flags.run(cmd, args, &in)
			if err != nil {
				return err
			}
			if flags.chains != "" {
				err = files.WriteFrom(flags.chains, r.Chains.WriteCSV)
			}
			return errors.Join(err,
				out.write(cmd, r, r.Notes, func(t *text) { describeCredible(t, r) }),
				plots.save(func() plot.Figure { return plot.Posterior(r) }))
		},
	}
	in.register(cmd)
	in.data.registerForTests(cmd)
	flags.register(cmd)
	plots.register(cmd, "the posterior")
	out.register(cmd)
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
	return o, cmp.Or(err, o.Check())
}

func (f *posteriorFlags) run(cmd *cobra.Command, args []string, in *modelInput) (*bayes.Result, error) {
	options, err := f.checked(cmd)
	if err != nil {
		return nil, usageError{err}
	}
	m, err := in.load(args)
	if err != nil {
		return nil, err
	}
	report, erase := progress(cmd, "draws")
	defer erase()
	options.Progress = report
	r, err := bayes.Posterior(cmd.Context(), m, options)
	return r, aboutModel(args, err)
}

func describeCredible(t *text, r *bayes.Result) {
	e, level, lead := cmp.Or(r.Errors, &bayes.Estimates{}), percent(r.CL), "Credible limit"
	if r.AsimovLimit != 0 {
		lead = "Expected credible limit"
	}
	t.line("%s: %s is below %s with probability %s.", lead, r.POI, withError(cmp.Or(r.AsimovLimit, r.Limit), e.Limit), level)
	t.line("")
	t.row("Mode (MAP)", withError(r.MAP, e.MAP))
	t.row("Mean", withError(r.Mean, e.Mean))
	t.row("Standard deviation", withError(r.Std, e.Std))
	t.row("Median", withError(r.Median, e.Median))
	t.row(level+" central interval", withError(r.Interval[0], e.Interval[0])+" to "+withError(r.Interval[1], e.Interval[1]))
	t.row(level+" shortest interval", withError(r.Shortest[0], e.Shortest[0])+" to "+withError(r.Shortest[1], e.Shortest[1]))
	t.line("")
	describeComparisons(t, r)
	t.line("")
	t.line("Prior: %s, from %s to %s. Prior odds %g; losses %g for a false claim and %g for a miss.",
		r.Prior, number(r.PriorRange[0]), number(r.PriorRange[1]), r.PriorOdds, r.FalseClaimLoss, r.MissLoss)
	t.line("Method: %s (%s).", r.Method, r.Reason)
	if d := r.Diagnostics; d != nil {
		t.line("Chains: %d, with %d draws in all, seed %d; ± is the Monte Carlo error.", d.Chains, d.Draws, d.Seed)
		t.line("R-hat %.3f (worst %.3f, for %s), %.0f effective samples, %d divergences.",
			d.RHat, d.WorstRHat, d.WorstParameter, d.EffectiveSamples, d.Divergences)
	}
	describeChannels(t, r.Channels)
}

func describeComparisons(t *text, r *bayes.Result) {
	logarithm := func(value, err float64) string {
		switch {
		case math.IsNaN(value):
			return number(value)
		case err < 1e-3:
			return fmt.Sprintf("%.3f", value)
		}
		return fmt.Sprintf("%.3f ± %.2g", value, err)
	}
	row := func(name string, c *bayes.Comparison) {
		t.row(name, logarithm(c.LogLikelihood, c.LogLikelihoodError), c.BayesFactor,
			logarithm(c.LogBayesFactor, c.LogBayesFactorError), c.Probability, c.Decision)
	}
	t.row("Hypothesis", "ln marginal likelihood", "Bayes factor", "ln Bayes factor", "Probability", "Decision")
	row(fmt.Sprintf("%s = %g", r.POI, r.Mu), &r.Comparison)
	if r.AnySignal != nil {
		row("Any signal", r.AnySignal)
	}
	t.row("No signal", logarithm(r.LogNullLikelihood, r.LogNullLikelihoodError))
}
