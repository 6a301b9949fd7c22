package cli

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/sample"
)

type conjugateFlags struct {
	weightFlags
	family, prior string
	fixed         map[string]float64
	cl            float64
	out           illustrated
}

type conjugatePosterior struct {
	Posterior string `json:"posterior"`
	*sample.Estimates
	skipped
}

func conjugateCommand() *cobra.Command {
	var f conjugateFlags
	cmd := &cobra.Command{
		Use:   "bayes COLUMN --dist NAME --prior NAME:P1,P2",
		Short: "Update a conjugate prior: MAP, mean and interval",
		Long: `Bayes gives the posterior of the one parameter that is not fixed: with a beta prior on p,
a gamma prior on a rate or a Poisson mean, or a normal prior on a normal mean.`,
		Example: `  wilks data bayes 3,5,2 --dist poisson --prior gamma:2,0.5
  wilks data bayes 48 --dist binomial --fix n=50 --prior beta:1,1`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.family, "dist", "", "the `NAME` of the data's distribution")
	cmd.Flags().StringVar(&f.prior, "prior", "", "the prior, as `NAME:P1,P2`")
	cmd.Flags().Var(parameterValues{&f.fixed}, "fix", "hold a parameter at a value, as `NAME=VALUE`")
	f.registerCounts(cmd)
	levelFlag(cmd, &f.cl, "0.95")
	f.out.register(cmd, "the posterior")
	return cmd
}

func (f *conjugateFlags) run(cmd *cobra.Command, args []string) error {
	if f.family == "" || f.prior == "" {
		return usageErrorf("give --dist and --prior, such as --dist poisson --prior gamma:2,0.5")
	}
	family, err := dist.Lookup(f.family)
	if err != nil {
		return usageError{err}
	}
	prior, err := dist.Parse(f.prior)
	if err != nil {
		return usageError{err}
	}
	d, s, err := f.loadOne(args[0])
	if err != nil {
		return err
	}
	posterior, err := s.Posterior(family, f.fixed, prior)
	if err != nil {
		return err
	}
	e, err := sample.Estimate(posterior, f.cl)
	if err != nil {
		return err
	}
	name := conjugateName(posterior)
	result := conjugatePosterior{name, e, d.skipped()}
	return f.out.show(cmd, result, d.Notes, present.EstimateText(name, e), func() plot.Figure {
		credible := present.Tail{From: e.Interval[0], To: e.Interval[1], Label: plot.Literal("Central " + round.Percent(e.CL))}
		return present.Law(posterior, plot.Literal(name), "Parameter", credible)
	})
}

// conjugateName writes a posterior so that it can serve as the next prior.
func conjugateName(d dist.Distribution) string {
	switch d := d.(type) {
	case dist.Beta:
		return fmt.Sprintf("beta:%g,%g", d.Alpha, d.Beta)
	case dist.Gamma:
		return fmt.Sprintf("gamma:%g,%g", d.Shape, d.Rate)
	}
	m := d.Moments()
	return fmt.Sprintf("normal:%g,%g", m.Mean, math.Sqrt(m.Variance))
}
