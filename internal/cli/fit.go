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
	var in modelInput
	var options infer.FitOptions
	var yields bool
	var out outputs[*infer.FitResult]
	cmd := &cobra.Command{
		Use:   "fit [FILE]",
		Short: "The best fit: errors, pulls, yields and goodness of fit",
		Long: `Fit finds the maximum of the likelihood, each parameter's Hessian error, pull and
constraint, their correlations, the profile interval of the signal strength, the
yields before and after the fit, and the goodness of fit. The signal strength keeps
the file's lower bound, so it can be negative.`,
		Example: `  wilks fit --signal 12,11 --background 50,52 --background-error 3,7 --data 63,60
  wilks fit workspace.json --minos 'mu_*' --yields --plot pulls.pdf
  wilks fit workspace.json --blind 'SR*' --fix mu=0 --plot-postfit 'postfit_{channel}.pdf'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := diagnose(cmd, args, &in, "fits", &options, &options.Progress, infer.Fit)
			if err != nil {
				return err
			}
			return out.show(cmd, r, r.Notes, present.FitText(r, yields))
		},
	}
	in.register(cmd)
	in.data.register(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&options.Profile, "minos", nil, "give profile intervals for the parameters that match these `PATTERNS` too; '*' is all")
	flags.BoolVar(&yields, "yields", false, "print each sample's yield before and after the fit (the JSON always has them)")
	choiceFlag(cmd, &options.Method, "method", "how the goodness of fit's p-values are found; auto uses toys at low counts", "auto", "asymptotic", "exact", "toys")
	flags.IntVar(&options.Toys, "toys", 0, "throw `N` toys if the goodness of fit needs them (default: a few milliseconds' worth)")
	registerRandomness(cmd, &options.Seed, &options.Threads)
	out.register(cmd, "the pulls and constraints", present.Pulls)
	out.plot(cmd, "plot-correlation", "the correlation matrix", present.Correlations)
	out.plotWith(cmd, "plot-prefit", "the data over the nominal yields (each channel if the name has {channel})", saveStacks(&out.style, false))
	out.plotWith(cmd, "plot-postfit", "the data over the fitted yields (each channel if the name has {channel})", saveStacks(&out.style, true))
	out.table(cmd, "table", "the parameters", present.ParameterTable)
	out.table(cmd, "table-yields", "the yields", present.YieldTable)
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
