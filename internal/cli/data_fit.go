package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/sample"
)

type dataFitFlags struct {
	weightFlags
	options   sample.FitOptions
	families  []string
	histogram bool
	peak      peakFlags
	out       illustrated
}

type distributionFit struct {
	*sample.Fit
	skipped
	Histogram plottedHistogram `json:"histogram"`
}

func dataFitCommand() *cobra.Command {
	var f dataFitFlags
	cmd := &cobra.Command{
		Use:   "fit COLUMN",
		Short: "Fit and rank distributions, or search for a peak",
		Long: "Fit finds the parameters of a distribution by maximum likelihood. Without --dist it ranks the usual ones.\n" +
			"For least squares see wilks data regress, and for MAP and posterior means wilks data bayes.\n\n" + familyList(),
		Example: `  wilks data fit 0.5,1.5,2,4 --dist exponential
  wilks data fit losses.csv --plot losses.pdf
  wilks data fit h.root:mass --histogram --dist cauchy --range 80,100
  wilks data fit events.csv:mass --range 100,160 --signal normal:125,2 --background exponential`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.families, "dist", nil, "the `NAMES` of the distributions to fit")
	flags.Var(parameterValues{&f.options.Fixed}, "fix", "hold a parameter at a value, as `NAME=VALUE` (repeatable)")
	parsedFlag(cmd, &f.options.Range, "range", "fit only the values in `LOW,HIGH`, with the distribution truncated to match", quantity.Range)
	flags.IntVar(&f.options.Bins, "bins", 0, "make the fit binned, in `N` bins")
	flags.BoolVar(&f.histogram, "histogram", false, "read the argument as a histogram, given as for wilks test")
	f.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("histogram", "bins")
	cmd.MarkFlagsMutuallyExclusive("histogram", "counts")
	cmd.MarkFlagsMutuallyExclusive("histogram", "weights")
	f.peak.register(cmd)
	levelFlag(cmd, &f.options.CL, "0.6827, or 0.95 for the limit on a peak")
	f.out.register(cmd, "the fit over the data")
	return cmd
}

func (f *dataFitFlags) run(cmd *cobra.Command, args []string) error {
	if f.peak.signal != "" {
		return f.searchPeak(cmd, args[0])
	}
	if slices.ContainsFunc([]string{"background", "method", "toys"}, cmd.Flags().Changed) {
		return usageErrorf("--background, --method and --toys belong to a search for a peak; give its --signal")
	}
	for _, name := range f.families {
		family, err := dist.Lookup(name)
		if err != nil {
			return usageError{err}
		}
		f.options.Families = append(f.options.Families, family)
	}
	fit, d, h, err := f.fit(cmd, args[0])
	if err != nil {
		return err
	}
	result := distributionFit{fit, d.skipped(), plottedHistogram{h.Edges, h.Sums}}
	return f.out.show(cmd, result, slices.Concat(d.Notes, fit.Notes), present.DistributionFitText(fit), func() plot.Figure {
		events := fit.N
		if f.histogram { // its weights keep their scale
			events = floats.Sum(h.Sums)
		}
		return present.DistributionFit(fit, events, h, d.Names[0])
	})
}

// fit also returns what was read, and a histogram of it to draw.
func (f *dataFitFlags) fit(cmd *cobra.Command, spec string) (*sample.Fit, *dataTable, *hist.Histogram, error) {
	if f.histogram {
		h, err := load.Histogram(spec)
		if err != nil {
			return nil, nil, nil, err
		}
		fit, err := sample.FitHistogram(cmd.Context(), h, f.options)
		if err != nil {
			return nil, nil, nil, fmt.Errorf("%s: %w", spec, err)
		}
		d := &dataTable{Rows: &load.Rows{Names: []string{h.Name}}}
		h, err = h.Rebin(hist.Binning{Range: f.options.Range})
		return fit, d, h, err
	}
	d, s, err := f.loadOne(spec)
	if err == nil && f.options.Range != nil {
		s, err = s.Within(*f.options.Range)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	fit, err := s.Fit(cmd.Context(), f.options)
	if err != nil {
		return nil, nil, nil, d.about(0, err)
	}
	return fit, d, s.Histogram(s.Edges(f.options.Bins)), nil
}
