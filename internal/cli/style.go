package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/present/plot"
)

// styleSources is the value of --style. Under the style of the other flags lie those of each --style, from the last to the first,
// and at the bottom that of the analysis file.
type styleSources struct{ top, bottom *plot.Style }

func (*styleSources) String() string { return "" }
func (*styleSources) Type() string   { return "STYLE" }

func (s *styleSources) Set(source string) (err error) {
	var style plot.Style
	if strings.Contains(source, ": ") {
		style, err = plot.ParseStyle("the style", []byte("{"+source+"}"))
	} else {
		style, err = plot.ReadStyle(source)
	}
	style.Base, s.top.Base = s.top.Base, &style
	return err
}

// A styleFlag sets the key of a style that has its name.
type styleFlag struct{ name, usage string }

var (
	// generalStyleFlags suit many figures at once.
	generalStyleFlags = []styleFlag{
		{"units", "show masses and cross sections in these `UNITS`, such as TeV,fb"},
		{"experiment", "label figures with the experiment's `NAME`, in bold"},
	}
	figureStyleFlags = []styleFlag{
		{"title", "put `TEXT`, which may hold LaTeX, above the plot"},
		{"x-label", "label the plot's x axis with `TEXT`"},
		{"y-label", "label the plot's y axis with `TEXT`"},
		{"x-range", "draw the x axis over `LOW,HIGH`; either end may be left out"},
		{"y-range", "draw the y axis over `LOW,HIGH`; either end may be left out"},
		{"x-scale", "give the x axis a `SCALE`: log or linear"},
		{"y-scale", "give the y axis a `SCALE`: log or linear"},
		{"legend", "put the legend at `PLACE`, such as top-left, outside or none"},
	}
)

// registerStyle adds --style and the flags that suit many figures at once. They, and any analysis file that the command loads, fill the style.
func registerStyle(cmd *cobra.Command, style *plot.Style) {
	style.Base = new(plot.Style)
	cmd.Flags().Var(&styleSources{style, style.Base}, "style", "take a style from a YAML file, a preset (atlas or cms), or keys such as 'status: Preliminary' (repeatable)")
	registerStyleFlags(cmd, style, generalStyleFlags)
}

// registerFigureStyle adds those, and the flags for the axes, the legend and the text of a figure.
func registerFigureStyle(cmd *cobra.Command, style *plot.Style) {
	registerStyle(cmd, style)
	registerStyleFlags(cmd, style, figureStyleFlags)
	cmd.Flags().StringArrayVar(&style.Caption, "caption", nil, "put a line of `TEXT` inside the plot (repeatable)")
	for name, words := range map[string][]string{"x-scale": {"log", "linear"}, "y-scale": {"log", "linear"}, "legend": plot.Places} {
		completeFlag(cmd, name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
	}
}

func registerStyleFlags(cmd *cobra.Command, style *plot.Style, flags []styleFlag) {
	for _, f := range flags {
		cmd.Flags().Func(f.name, f.usage, func(text string) error { return style.Set(strings.ReplaceAll(f.name, "-", "_"), text) })
	}
}

func isStyleFlag(name string) bool {
	return name == "style" || name == "caption" ||
		slices.ContainsFunc(slices.Concat(generalStyleFlags, figureStyleFlags), func(f styleFlag) bool { return f.name == name })
}

// styleOf returns a command's style, or nil if it has none.
func styleOf(cmd *cobra.Command) *styleSources {
	if flag := cmd.Flags().Lookup("style"); flag != nil {
		return flag.Value.(*styleSources)
	}
	return nil
}

// readAnalysis takes the style of an analysis file. Of several files, the last has its way.
func (s *styleSources) readAnalysis(path string, text []byte) error {
	style, err := plot.ParseStyle(path, text)
	if s != nil && err == nil {
		style.Base = new(*s.bottom)
		*s.bottom = style
	}
	return err
}

// checkStyle refuses a style that names what the model lacks. If the model is only a part of its file or has been joined to others,
// the style may well be right for the file, and gets a note.
func (in *modelInput) checkStyle(m *model.Model, args []string) error {
	s := styleOf(in.data.cmd)
	if s == nil {
		return nil
	}
	var samples, channels []string
	var bins []int
	seen := map[string]bool{}
	for _, c := range m.Channels {
		channels, bins = append(channels, c.Name), append(bins, c.Bins())
		for _, sample := range c.Samples {
			if !seen[sample.Name] {
				seen[sample.Name], samples = true, append(samples, sample.Name)
			}
		}
	}
	err := s.top.Check(samples, channels, bins)
	if o := in.options; err != nil && (len(args) > 1 || o.Channels != nil || o.DropChannels != nil || o.Point != "") {
		printNotes(in.data.cmd, []string{err.Error()})
		return nil
	}
	return err
}
