package cli

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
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
	q.out.register(cmd, "the pulls and constraints", present.Pulls)
	q.out.plot(cmd, "plot-correlation", "the correlation matrix", present.Correlations)
	q.out.plotWith(cmd, "plot-prefit", "the data over the nominal yields (each channel if the name has {channel})", saveStacks(&q.out.style, false))
	q.out.plotWith(cmd, "plot-postfit", "the data over the fitted yields (each channel if the name has {channel})", saveStacks(&q.out.style, true))
	q.out.plot(cmd, "plot-channels", "the parameter of interest in each channel, which implies --per-channel,", present.Compatibility)
	q.out.plot(cmd, "plot-goodness", "the toys of the goodness of fit, which implies --shape-tests,", present.Goodness)
	q.out.table(cmd, "table", "the parameters", present.ParameterTable)
	q.out.table(cmd, "table-yields", "the yields", present.YieldTable)
	q.out.table(cmd, "table-bins", "the data and the yields in each bin", present.BinTable)
	q.out.table(cmd, "table-correlation", "the correlations", present.CorrelationTable)
	q.out.table(cmd, "table-channels", "the parameter of interest in each channel, which implies --per-channel,", present.CompatibilityTable)
	q.out.record(cmd, "those tables", present.FitHEPData)
	return cmd
}

// saveStacks draws each channel into a name that has {channel}, and the totals of all into any other.
func saveStacks(style *plot.Style, postFit bool) func(*infer.FitResult, string) error {
	const placeholder = "{channel}"
	return func(r *infer.FitResult, path string) error {
		stacks := present.NewStacks(r)
		if !strings.Contains(path, placeholder) {
			return stacks.Summary(postFit).With(*style).Save(path)
		}
		for i, name := range channelFileNames(r.Yields) {
			if err := stacks.Channel(i, postFit).With(*style).Save(strings.ReplaceAll(path, placeholder, name)); err != nil {
				return err
			}
		}
		return nil
	}
}

// channelFileNames returns names that stay within a folder, and differ even where case does not count.
func channelFileNames(channels []infer.ChannelYields) []string {
	names, taken := make([]string, len(channels)), map[string]bool{}
	for i, c := range channels {
		names[i] = strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
				return r
			}
			return '_'
		}, c.Name)
		for taken[strings.ToLower(names[i])] {
			names[i] += fmt.Sprint("_", i+1)
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}
