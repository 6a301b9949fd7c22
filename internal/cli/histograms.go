package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/serve"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

// histogramInput is the flag group that states a model as histograms, or adds a signal to a file's.
type histogramInput struct {
	signals, backgrounds                            []string
	data, backgroundError, covariance, thirdMoments string
	options                                         model.HistogramOptions
	flags                                           *pflag.FlagSet
}

func (h *histogramInput) register(cmd *cobra.Command) {
	h.flags = cmd.Flags()
	flags, o := h.flags, &h.options
	flags.StringArrayVar(&h.signals, "signal", nil,
		"the signal, as `H`: file.root:dir/name, file.csv:column or 12,11; with a background-only file, CHANNEL=H (repeatable)")
	flags.StringArrayVar(&h.backgrounds, "background", nil, "a background histogram `H` (repeatable)")
	flags.Var(once(&h.data), "data", "the observed counts `H`; without them, only expected results are given")
	flags.Var(once(&h.backgroundError), "background-error", "the whole error on the total background in each bin, as `H` or as 20%")
	flags.Func("background-norm", "a rate uncertainty on the background, a `PERCENT` such as 10%", setPercent(&o.BackgroundNorm))
	flags.Func("signal-norm", "a rate uncertainty on the signal, a `PERCENT` such as 5%", setPercent(&o.SignalNorm))
	choiceFlag(cmd, &o.MCStat, "mc-stat", "how the errors that histograms store are used", "lite", "full", "off")
	flags.Var(once(&h.covariance), "covariance", "the background's covariance between bins: a `FILE` with a matrix, a HEPData table or a TH2")
	flags.Var(once(&h.thirdMoments), "third-moments", "the background's third central moments `H`, with --covariance")
	flags.Func("rebin", "new `BINS`: a factor, edges such as 100,200,500, or none to keep bins without background", func(text string) error {
		keepEmpty, err := quantity.Rebin(text, &o.Binning)
		o.KeepEmptyBins = o.KeepEmptyBins || keepEmpty
		return err
	})
	flags.Func("range", "use only the bins between two edges, `LOW,HIGH`", func(text string) (err error) {
		o.Binning.Range, err = quantity.Range(text)
		return err
	})
	flags.BoolVar(&o.Binning.Overflow, "overflow", false, "add what lies above the last edge to the last bin")
	flags.BoolVar(&o.Binning.Underflow, "underflow", false, "add what lies below the first edge to the first bin")
}

func setPercent(fraction *float64) func(string) error {
	return func(text string) (err error) {
		*fraction, err = quantity.Percent(text)
		return err
	}
}

// A single is the value of a flag that would lose its first value if it were repeated.
type single struct{ value *string }

func once(value *string) single { return single{value} }

func (s single) String() string { return *s.value }
func (single) Type() string     { return "string" }

func (s single) Set(value string) error {
	switch {
	case *s.value != "":
		return fmt.Errorf("it is already %q; give it once", *s.value)
	case value == "":
		return errors.New("it is empty")
	}
	*s.value = value
	return nil
}

// firstGiven returns the first of some flags that is on the command line, or "".
func (h *histogramInput) firstGiven(names ...string) string {
	for _, name := range names {
		if h.flags.Changed(name) {
			return name
		}
	}
	return ""
}

// load builds the model when there is no file.
func (h *histogramInput) load() (*model.Model, error) {
	if name := h.firstGiven("patch", "patchset", "point", "measurement", "signal-table"); name != "" {
		return nil, usageErrorf("--%s needs a file with a model", name)
	}
	switch {
	case h.signals == nil || h.backgrounds == nil:
		return nil, usageErrorf("give a file with a model, or histograms with --signal and --background")
	case h.thirdMoments != "" && h.covariance == "":
		return nil, usageErrorf("--third-moments needs --covariance")
	}
	var r load.Reader
	defer r.Close()
	r.ExpectBackgroundError(h.backgroundError)
	r.Expect(slices.Concat(h.backgrounds, []string{h.data, h.thirdMoments})...)
	signal, err := readSum(&r, "--signal", h.signals...)
	if err != nil {
		return nil, err
	}
	backgrounds, err := readEach(&r, "--background", h.backgrounds)
	if err != nil {
		return nil, err
	}
	var data *hist.Histogram
	if h.data != "" {
		if data, err = r.Histogram(h.data); err != nil {
			return nil, fmt.Errorf("--data: %w", err)
		}
		data.Name = cmp.Or(data.Name, "data")
	}
	options := h.options
	if h.backgroundError != "" {
		if err := r.BackgroundError(h.backgroundError, backgrounds, &options.RegionOptions); err != nil {
			return nil, fmt.Errorf("--background-error: %w", err)
		}
	}
	if h.covariance != "" {
		if options.Covariance, err = r.Covariance(h.covariance, h.thirdMoments); err != nil {
			return nil, fmt.Errorf("--covariance: %w", err)
		}
	}
	return model.FromHistograms(signal, backgrounds, data, options)
}

// readEach reads a flag's samples. Typed numbers are named after the flag.
func readEach(r *load.Reader, flag string, specs []string) ([]*hist.Histogram, error) {
	specs, names := slices.Clone(specs), make([]string, len(specs))
	for i, spec := range specs {
		if renamed, found := files.InMemory[serve.Renamed](spec); found {
			specs[i], names[i] = renamed.Spec, renamed.Name
		}
	}
	r.Expect(specs...)
	all := make([]*hist.Histogram, len(specs))
	for i, spec := range specs {
		h, err := r.Sample(spec)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		if h.Name != "" && slices.Contains(specs[:i], spec) {
			return nil, usageErrorf("%s %s is given twice, and would count twice; remove one", flag, spec)
		}
		h.Name, all[i] = cmp.Or(names[i], h.Name, strings.TrimPrefix(flag, "--")), h
	}
	return all, nil
}

func readSum(r *load.Reader, flag string, specs ...string) (*hist.Histogram, error) {
	all, err := readEach(r, flag, specs)
	if err != nil {
		return nil, err
	}
	if len(all) == 1 {
		return all[0], nil
	}
	return hist.Sum(strings.TrimPrefix(flag, "--"), all...)
}

// addSignal puts the signal that the flags give into the options for a background-only file.
func (h *histogramInput) addSignal(options *load.Options) error {
	name := h.firstGiven("background", "data", "background-error", "background-norm", "covariance", "third-moments")
	if name == "" && h.signals == nil {
		name = h.firstGiven("rebin", "range", "overflow", "underflow", "mc-stat")
	}
	switch {
	case name != "":
		return usageErrorf("--%s goes with histograms given by flags, not with a file that holds a model", name)
	case h.signals != nil && options.SignalTable != "":
		return usageErrorf("give --signal or --signal-table, not both")
	case h.signals == nil && options.SignalTable == "" && h.firstGiven("signal-norm") != "":
		return usageErrorf("with a file, --signal-norm needs --signal or --signal-table")
	}
	specs := map[string][]string{}
	var channels []string
	var r load.Reader
	defer r.Close()
	for _, setting := range h.signals {
		channel, spec, found := strings.Cut(setting, "=")
		if i := strings.LastIndexByte(setting, '='); found && namesMemory(setting) { // The channel's name may then hold that sign.
			channel, spec = setting[:i], setting[i+1:]
		}
		if !found || channel == "" {
			return usageErrorf("with a file, write --signal CHANNEL=H, such as --signal SR=12,11; wilks inspect lists the channels")
		}
		r.Expect(spec)
		if specs[channel] = append(specs[channel], spec); len(specs[channel]) == 1 {
			channels = append(channels, channel)
		}
	}
	options.Signal = model.Signal{Yields: map[string]*hist.Histogram{}, Norm: h.options.SignalNorm}
	for _, channel := range channels {
		signal, err := readSum(&r, "--signal", specs[channel]...)
		if err == nil {
			signal, err = signal.Rebin(h.options.Binning)
		}
		if err != nil {
			return err
		}
		if options.Signal.Yields[channel] = signal; h.options.MCStat == model.MCStatOff {
			signal.Variances = nil
		}
	}
	return nil
}
