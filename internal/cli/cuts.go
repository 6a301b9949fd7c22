package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/study"
)

func cutsCommand() *cobra.Command {
	var signals, backgrounds []string
	var binning hist.Binning
	var options study.CutOptions
	var out outputs[*study.CutsResult]
	cmd := &cobra.Command{
		Use:   "cuts",
		Short: "The best threshold or window on a histogram",
		Long: `Cuts scans a threshold or a window over the bin edges, and finds the one at which
counting events has the best significance on Asimov data. The errors that the background
stores count as an uncertainty, so a cut gains little from a lucky gap in the simulation.`,
		Example: `  wilks cuts --signal 1,3,6,4 --background 900,120,14,3 --background-error 10%
  wilks cuts --signal h.root:zprime --background h.root:dy --keep window --plot cuts.pdf --plot-roc roc.pdf`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if signals == nil || backgrounds == nil {
				return usageErrorf("give histograms with --signal and --background")
			}
			signal, background, err := readRebinned(signals, backgrounds, binning)
			if err != nil {
				return err
			}
			r, err := study.Cuts(signal, background, options)
			if err != nil {
				return err
			}
			return out.show(cmd, r)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&signals, "signal", nil, "the signal, as `H`: file.root:dir/name, file.csv:column or 12,11 (repeatable)")
	flags.StringArrayVar(&backgrounds, "background", nil, "a background histogram `H` (repeatable)")
	choiceFlag(cmd, &options.Keep, "keep", "which events a cut keeps", "above", "below", "window")
	flags.Func("background-error", "the whole error on the background that passes, a `PERCENT` such as 10%", setPercent(&options.BackgroundError))
	flags.Float64Var(&options.MinBackground, "min-background", 0, "choose only among cuts that leave `N` background events")
	flags.Func("rebin", "new `BINS`: a factor, or edges such as 100,200,500", func(text string) error {
		_, err := quantity.Rebin(text, &binning)
		return err
	})
	out.words = func(r *study.CutsResult) ([]string, present.Text) { return r.Notes, present.CutText(r) }
	out.offer(cmd, present.CutsKind)
	return cmd
}

func readRebinned(signals, backgrounds []string, binning hist.Binning) (signal, background *hist.Histogram, err error) {
	var r load.Reader
	defer r.Close()
	signal, signalErr := readSum(&r, "--signal", signals...)
	background, err = readSum(&r, "--background", backgrounds...)
	if err = errors.Join(signalErr, err); err != nil {
		return nil, nil, err
	}
	aligned, err := hist.Align(background, signal)
	if err != nil {
		return nil, nil, err
	}
	signal, signalErr = aligned[1].Rebin(binning)
	background, err = aligned[0].Rebin(binning)
	return signal, background, errors.Join(signalErr, err)
}
