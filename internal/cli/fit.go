package cli

import (
	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
)

func fitCommand() *cobra.Command {
	q := question[infer.FitOptions, *infer.FitResult]{call: infer.Fit}
	var yields bool
	cmd := &cobra.Command{
		Use:   "fit [FILE...]",
		Short: "The best fit: errors, pulls, yields and goodness of fit",
		Long: `Fit finds the maximum of the likelihood, each parameter's Hessian error, pull and
constraint, their correlations, the profile interval of each parameter of interest,
the yields before and after the fit, and the goodness of fit. A signal strength keeps
the file's lower bound, so it can be negative.`,
		Example: `  wilks fit --signal 12,11 --background 50,52 --background-error 3,7 --data 63,60
  wilks fit workspace.json --minos 'mu_*' --yields --plot pulls.pdf
  wilks fit workspace.json --blind 'SR*' --fix mu=0 --plot-postfit 'postfit_{channel}.pdf'
  wilks fit workspace.json --validation 'VR*' --plot-postfit summary.pdf --hepdata fit.zip
  wilks fit datacard.txt --per-channel --shape-tests --without-signal`,
		RunE: func(cmd *cobra.Command, args []string) error {
			o, given := &q.options, cmd.Flags().Changed
			o.PerChannel = o.PerChannel || given("plot-channels") || given("table-channels")
			o.ShapeTests = o.ShapeTests || given("plot-goodness")
			o.SampleGroup = func(channel string, y infer.Yield) string { return present.SampleGroup(q.out.style, channel, y) }
			return q.ask(cmd, args, "", &q.options.Progress)
		},
	}
	q.in.register(cmd)
	q.in.data.register(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&q.options.Profile, "minos", nil, "give profile intervals for the parameters that match these `PATTERNS` too; '*' is all")
	flags.StringSliceVar(&q.options.Correlations, "correlations", nil, "keep the correlations of the parameters that match these `PATTERNS`, even in a large model; '*' is all")
	flags.BoolVar(&yields, "yields", false, "print each sample's yield before and after the fit (the JSON always has them)")
	flags.BoolVar(&q.options.PerChannel, "per-channel", false, "fit the parameter of interest in each channel too, and test whether they agree")
	groupFlag(cmd, &q.options.ChannelGroups, "channel-group", "as --per-channel, with one value for the channels that match, as `NAME=PATTERNS` (repeatable)", "muons=*_mu,*_mumu")
	flags.BoolVar(&q.options.ShapeTests, "shape-tests", false, "add the Kolmogorov-Smirnov and Anderson-Darling tests, which throw toys")
	flags.BoolVar(&q.options.WithoutSignal, "without-signal", false, "fit without signal too, and show both sets of pulls")
	choiceFlag(cmd, &q.options.Method, "method", "how the p-values of goodness and compatibility are found; auto uses toys at low counts", methods...)
	flags.IntVar(&q.options.Toys, "toys", 0, "throw `N` toys if a p-value needs them (default: by the model's size)")
	registerRandomness(cmd, &q.options.Seed, &q.options.Threads)
	q.out.words = func(r *infer.FitResult) ([]string, present.Text) { return r.Notes, present.FitText(r, yields) }
	q.out.offer(cmd, present.FitKind)
	flags.Lookup("plot-channels").Usage += "; it implies --per-channel"
	flags.Lookup("table-channels").Usage += "; it implies --per-channel"
	flags.Lookup("plot-goodness").Usage += "; it implies --shape-tests"
	q.out.record(cmd, "those tables", present.FitHEPData)
	return cmd
}
