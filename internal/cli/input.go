package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/lazy"
	"github.com/wilks-hep/wilks/internal/progress"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

// modelInput is the flag group that gives a command its model: the files that are the
// command's arguments or, without any, histograms.
type modelInput struct {
	options    load.Options
	histograms histogramInput
	data       dataFlags
}

// scalePattern splits at the last equals sign that is no part of a comparison, since a sample's name may hold one.
var scalePattern = lazy.Regexp(`^(.*[^<>!=])=([^=].*)$`)

func (in *modelInput) register(cmd *cobra.Command) {
	cmd.Args = cobra.ArbitraryArgs
	flags, o := cmd.Flags(), &in.options
	in.data.cmd = cmd
	flags.StringArrayVarP(&o.Patches, "patch", "p", nil, "apply the JSON Patch in `FILE` to a pyhf workspace (repeatable)")
	flags.StringVar(&o.Patchset, "patchset", "", "take the signal from the pyhf patchset in `FILE`")
	flags.StringVar(&o.SignalTable, "signal-table", "", "take signal points for a background-only model from the table in `FILE`")
	flags.StringVar(&o.Point, "point", "", "the `NAME` of a signal point in a patchset or an analysis file")
	flags.StringVar(&o.Measurement, "measurement", "", "the `NAME` of the measurement, or in a ROOT file WORKSPACE:MODELCONFIG:DATA or a part of that (default: the file's first)")
	registerJoin(cmd, o)
	registerRegularise(cmd, o)
	flags.StringVar(&o.POI, "poi", "", "the `NAMES` of the parameters of interest, such as c1,c2 or 'r_*' (default: the file's)")
	flags.Func("scale", "multiply the samples that match by a formula, in place of the signal strength, as `[CHANNEL/]SAMPLE=FORMULA`; the last match holds (repeatable)", func(text string) error {
		parts := scalePattern().FindStringSubmatch(text)
		if parts == nil {
			return errors.New("write a sample and a formula, such as 'ggH*=r_ggH' or 'SR/ttZ=1+0.3*c+0.1*c^2'")
		}
		o.Scales = append(o.Scales, model.Scale{Samples: strings.TrimSpace(parts[1]), Formula: parts[2]})
		return nil
	})
	flags.Func("fix", "hold parameters or groups, as `PATTERN[=VALUE]`: at the value or the named choice, at the best fit for =best, or else at their starts (repeatable)", in.addFixed)
	flags.Var(parameterValues{&o.ScaleSystematics}, "scale-systematic", "multiply the uncertainty of the systematics or groups that match; 0 removes them (repeatable)")
	flags.Var(parameterValues{&o.Set}, "set", "give the parameters that match a start and nominal value (repeatable)")
	flags.Func("bounds", "give the parameters that match a range, as `PATTERN=LOW,HIGH`; either end may be left out (repeatable)", func(text string) error {
		i := strings.LastIndexByte(text, '=')
		r, err := quantity.Range(text[i+1:])
		if i < 1 || err != nil {
			return errors.New("write a pattern and two numbers, the lower first, such as k=0,10 or 'norm_*=0,'")
		}
		if o.Bounds == nil {
			o.Bounds = make(map[string][2]float64)
		}
		o.Bounds[text[:i]] = [2]float64{r.Low, r.High}
		return nil
	})
	flags.StringSliceVar(&o.Channels, "channels", nil, "keep only the channels that match these `PATTERNS`, such as 'SR*,CR1'")
	flags.StringSliceVar(&o.DropChannels, "drop-channels", nil, "leave out the channels that match these `PATTERNS`")
	flags.StringSliceVar(&o.Validation, "validation", nil, "fit none of the channels that match these `PATTERNS`; wilks fit predicts them and shows their data")
	in.histograms.register(cmd)
	in.registerCompletions(cmd)
}

// addFixed reads a value of --fix, which may hold several settings with commas between them.
func (in *modelInput) addFixed(settings string) error {
	o := &in.options
	for setting := range strings.SplitSeq(settings, ",") {
		pattern, value := setting, ""
		if i := strings.LastIndexByte(setting, '='); i >= 0 {
			pattern, value = setting[:i], setting[i:]
		}
		pattern = strings.TrimSpace(pattern)
		switch {
		case pattern == "":
			return errors.New("write a pattern and perhaps a value, such as lumi, lumi=1.02 or 'JES*=best'")
		case value == "":
			o.FixAtStart = append(o.FixAtStart, pattern)
		case strings.EqualFold(strings.TrimSpace(value[1:]), "best"):
			in.data.fixAtBest = append(in.data.fixAtBest, pattern)
		case isName(value[1:]):
			if o.Choose == nil {
				o.Choose = map[string]string{}
			}
			o.Choose[pattern] = strings.TrimSpace(value[1:])
		default:
			if err := (parameterValues{&o.Fix}).Set(setting); err != nil {
				return err
			}
		}
		_, hasValue := o.Fix[pattern]
		if atStart, atBest := slices.Contains(o.FixAtStart, pattern), slices.Contains(in.data.fixAtBest, pattern); atStart && atBest || hasValue && (atStart || atBest) {
			return fmt.Errorf("%q is already held at another value", pattern)
		}
	}
	return nil
}

// isName reports whether a value begins as the name of a choice does, and as no number does.
func isName(value string) bool {
	value = strings.TrimSpace(value)
	first, _ := utf8.DecodeRuneInString(value)
	_, noNumber := strconv.ParseFloat(value, 64)
	return noNumber != nil && (unicode.IsLetter(first) || first == '_')
}

// load returns the model that the flags and the command's arguments describe.
func (in *modelInput) load(args []string) (*model.Model, error) {
	m, err := in.read(args)
	if err != nil {
		return nil, err
	}
	if err := in.checkStyle(m, args); err != nil {
		return nil, err
	}
	if kept, style := in.kept(), styleOf(in.data.cmd); kept != nil && style != nil { // That was checked as it was read.
		*style.bottom = kept.Style
	}
	m, err = in.data.apply(m)
	return m, aboutModel(args, err)
}

func (in *modelInput) read(args []string) (*model.Model, error) {
	defer in.beginReading()()
	if kept := in.kept(); kept != nil {
		return in.edit(kept)
	}
	if len(args) == 0 {
		m, err := in.histograms.load()
		if err != nil {
			return nil, err
		}
		return in.options.Apply(m)
	}
	options, err := in.fileOptions(args)
	if err != nil {
		return nil, err
	}
	return load.Join(args, options)
}

func (in *modelInput) beginReading() (end func()) {
	return progress.Begin(in.data.cmd.Context(), "reading")
}

// loadGrid returns the signal points of an analysis file, or of a workspace and its patchset.
func (in *modelInput) loadGrid(args []string) (*model.Grid, error) {
	if len(args) == 0 {
		return nil, usageErrorf("give an analysis file, datacards, a pattern such as 'card_{mass}.txt', or a workspace with --patchset or --signal-table")
	}
	options, err := in.fileOptions(args)
	if err != nil {
		return nil, err
	}
	defer in.beginReading()()
	grid, err := load.JoinGrid(args, options)
	if err == nil {
		in.data.applyToGrid(grid)
	}
	return grid, err
}

// fileOptions returns the options for reading the files that the arguments name.
func (in *modelInput) fileOptions(args []string) (load.Options, error) {
	options := in.options
	options.OnAnalysis = func(path string, text []byte) error {
		if call := callOf(in.data.cmd); call != nil && call.Words[0] == "load" && !slices.Contains(call.Analyses, path) {
			call.Analyses = append(call.Analyses, path)
		}
		return styleOf(in.data.cmd).readAnalysis(path, text)
	}
	paths := slices.Concat(unlabelled(args), []string{options.Patchset, options.SignalTable}, options.Patches)
	if i := slices.Index(paths, "-"); i >= 0 && slices.Contains(paths[i+1:], "-") {
		return options, usageErrorf("only one file can come from standard input")
	}
	err := in.histograms.addSignal(&options)
	return options, err
}

// parameterValues is the value of --set and its like.
type parameterValues struct{ values *map[string]float64 }

func (parameterValues) String() string { return "" }
func (parameterValues) Type() string   { return "PATTERN=VALUE" }

// Set also takes several settings with commas between them, as Combine's --setParameters does.
func (f parameterValues) Set(settings string) error {
	if *f.values == nil {
		*f.values = make(map[string]float64)
	}
	for setting := range strings.SplitSeq(settings, ",") {
		i := strings.LastIndexByte(setting, '=')
		value, err := quantity.Number(setting[i+1:])
		if i < 1 || err != nil {
			return errors.New("write a name and a finite number, such as lumi=1.02")
		}
		name := strings.TrimSpace(setting[:i])
		if earlier, ok := (*f.values)[name]; ok && earlier != value {
			return fmt.Errorf("%q is already given the value %g", name, earlier)
		}
		(*f.values)[name] = value
	}
	return nil
}
