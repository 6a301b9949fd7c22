package cli

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/format/export"
	"github.com/wilks-hep/wilks/internal/plot"
	"github.com/wilks-hep/wilks/internal/report/tables"
)

// fitFlags holds what wilks fit has beyond its model.
type fitFlags struct {
	options                       infer.FitOptions
	yields                        bool
	plots                         plotFlags
	correlations, preFit, postFit plotFiles
	parameterTable, yieldTable    tableFiles
}

func fitCommand() *cobra.Command {
	var in modelInput
	var f fitFlags
	var out output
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
			if err := f.options.Check(); err != nil {
				return usageError{err}
			}
			r, err := diagnose(cmd, args, &in, "fits", &f.options, &f.options.Progress, infer.Fit)
			if err != nil {
				return err
			}
			return errors.Join(out.write(cmd, r, r.Notes, func(t *text) { describeFit(t, r, f.yields) }), f.save(r))
		},
	}
	in.register(cmd)
	in.data.register(cmd)
	f.register(cmd)
	out.register(cmd)
	return cmd
}

func (f *fitFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	flags.StringSliceVar(&o.Profile, "minos", nil, "give profile intervals for the parameters that match these `PATTERNS` too; '*' is all")
	flags.BoolVar(&f.yields, "yields", false, "print each sample's yield before and after the fit (the JSON always has them)")
	choiceFlag(cmd, &o.Method, "method", "how the goodness of fit's p-values are found; auto uses toys at low counts", "auto", "asymptotic", "exact", "toys")
	flags.IntVar(&o.Toys, "toys", 0, "throw `N` toys if the goodness of fit needs them (default: a few milliseconds' worth)")
	registerRandomness(cmd, &o.Seed, &o.Threads)
	f.plots.register(cmd, "the pulls and constraints")
	f.correlations.register(cmd, "plot-correlation", "the correlation matrix")
	f.preFit.register(cmd, "plot-prefit", "the data over the nominal yields (each channel if the name has {channel})")
	f.postFit.register(cmd, "plot-postfit", "the data over the fitted yields (each channel if the name has {channel})")
	f.parameterTable.register(cmd, "table", "the parameters")
	f.yieldTable.register(cmd, "table-yields", "the yields")
}

func (f *fitFlags) save(r *infer.FitResult) error {
	return errors.Join(
		f.plots.save(func() plot.Figure { return plot.Pulls(r.Parameters) }),
		f.plots.saveTo(f.correlations, func() plot.Figure { return plot.Correlations(r.Correlation, r.POI) }),
		f.saveStacks(f.preFit, r.Yields, false),
		f.saveStacks(f.postFit, r.Yields, true),
		f.parameterTable.save(func() export.Table { return tables.Parameters(r.Parameters) }),
		f.yieldTable.save(func() export.Table { return tables.Yields(r.Yields) }),
	)
}

// saveStacks draws each channel into a name that has {channel}, and the totals of all into any other.
func (f *fitFlags) saveStacks(files plotFiles, channels []infer.ChannelYields, postFit bool) error {
	const placeholder = "{channel}"
	for _, file := range files {
		stacks := plot.NewStacks(channels)
		if !strings.Contains(file, placeholder) {
			if err := f.plots.saveTo(plotFiles{file}, func() plot.Figure { return stacks.Summary(postFit) }); err != nil {
				return err
			}
			continue
		}
		for i, name := range channelFileNames(channels) {
			path := strings.ReplaceAll(file, placeholder, name)
			if err := f.plots.saveTo(plotFiles{path}, func() plot.Figure { return stacks.Channel(i, postFit) }); err != nil {
				return err
			}
		}
	}
	return nil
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

func describeFit(t *text, r *infer.FitResult, yields bool) {
	switch {
	case !math.IsNaN(r.MuInterval[0]) || !math.IsNaN(r.MuInterval[1]):
		t.line("Best fit: %s = %s, with the 68%% profile interval from %s to %s.",
			r.POI, plusMinus(r.MuHat, r.MuError), number(r.MuInterval[0]), number(r.MuInterval[1]))
	case !math.IsNaN(r.MuHat):
		t.line("The fit has %s = %s.", r.POI, number(r.MuHat))
	}
	t.line("Twice the negative log-likelihood is %.4f.", r.TwiceNLL)
	describeFitQuality(t, r.Goodness)
	t.line("")
	t.row("Parameter", "Value", "Error", "Pull", "Constraint", "Profile interval")
	for _, p := range r.Parameters {
		var remarks []string
		if p.Interval != nil {
			remarks = append(remarks, fromTo(*p.Interval))
		}
		if state := tables.State(p); state != "" {
			remarks = append(remarks, "("+state+")")
		}
		t.row(p.Name, p.Value, p.Error, twoDecimals(p.Pull), twoDecimals(p.Constraint), strings.Join(remarks, " "))
	}
	if yields {
		describeYields(t, r.Yields)
	}
	t.line("")
	describeChannels(t, r.Channels)
}

func describeFitQuality(t *text, g infer.Goodness) {
	if math.IsNaN(g.Saturated.P) && g.DOF <= 0 {
		return
	}
	method := "the chi-square distribution"
	if g.Method == infer.Toys {
		method = fmt.Sprintf("%d toys, seed %d", g.Toys, g.Seed)
	}
	if math.IsNaN(g.Saturated.P) {
		method = "none"
	}
	t.line("")
	t.row("Goodness of fit", "Statistic", "Degrees of freedom", "p-value ("+method+")")
	t.row("Saturated likelihood", g.Saturated.Statistic, g.DOF, withError(g.Saturated.P, g.Saturated.Error))
	t.row("Pearson's chi-square", g.Pearson.Statistic, g.DOF, withError(g.Pearson.P, g.Pearson.Error))
}

func describeYields(t *text, channels []infer.ChannelYields) {
	for _, c := range channels {
		t.line("")
		t.row(c.Name, "Pre-fit", "Post-fit")
		for i, pre := range c.PreFit.Samples {
			post := c.PostFit.Samples[i]
			t.row("  "+pre.Name, plusMinus(pre.Sum, pre.SumError), plusMinus(post.Sum, post.SumError))
		}
		t.row("  Total", plusMinus(c.PreFit.Total.Sum, c.PreFit.Total.SumError), plusMinus(c.PostFit.Total.Sum, c.PostFit.Total.SumError))
		if c.Blinded {
			t.row("  Data", "blinded", "blinded")
		} else if c.Data != nil {
			t.row("  Data", floats.Sum(c.Data), floats.Sum(c.Data))
		}
	}
}
