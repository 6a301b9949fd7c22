package plot

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Style is what a user may change in any figure. Its zero value changes nothing.
type Style struct {
	Title, XLabel, YLabel string
	// Caption holds lines that go before the figure's own.
	Caption []string
	// X and Y are the axes of the first panel, Z is a colour bar, and Lower is the y axis of the second of stacked panels.
	X, Y, Z, Lower AxisStyle
	// Units lists those to convert to, such as "TeV" and "fb". Of two that measure the same, the later holds.
	Units []string
	// Width and Height size the frame, in points.
	Width, Height float64

	// Preset is one of Presets. It chooses the colours, the size, and where the experiment's label goes.
	Preset string
	// Experiment is set in bold, with a Status such as "Preliminary", an Energy such as "13 TeV", and a Luminosity in 1/fb.
	Experiment, Status, Energy string
	Luminosity                 float64

	// Samples restyles the samples of a model. In a stack they come in this order from the top down, above the others.
	Samples []LayerStyle
	// Curves restyles any other layers.
	Curves []LayerStyle
	Legend Legend

	// Edges replace those of a channel's bins.
	Edges []float64
	// PerWidth, if not zero, shows counts for this width of the x axis in place of each bin.
	PerWidth float64

	// Figures has sections by the Kind of a figure, and Channels by the Channel of a panel. They override the rest, in that order.
	Figures  map[string]Style
	Channels []ChannelStyle
	// Base, if not nil, gives what this style leaves open. All of this style overrides all of that one, its sections included.
	Base *Style
}

// An AxisStyle changes an axis. Min and Max are in the units shown.
type AxisStyle struct {
	Min, Max *float64
	Log      *bool
}

// A LayerStyle changes the layers that it names. Several samples of a stack become one, if it has a Label.
type LayerStyle struct {
	// Names holds names, or patterns such as "W*".
	Names []string
	Label string
	Color Color
	Dash  *Dash
	// Overlay takes the signals out of their stack and draws this one as a line, multiplied by Scale if that is not zero.
	Overlay bool
	Scale   float64
	// Source is where a file states it, for errors.
	Source string
}

// A ChannelStyle is the section for the channels that match a name or a pattern.
type ChannelStyle struct {
	Name string
	// Label replaces the channel's name, inside its panel and on an axis of channels.
	Label string
	Style
	// Source is where a file states it, for errors.
	Source string
}

// For returns the style that holds for a kind of figure and a channel, either of which may be empty. It has no Base and no Figures.
func (s Style) For(kind, channel string) Style {
	var flat Style
	if s.Base != nil {
		flat = s.Base.For(kind, channel)
	}
	flat.override(s)
	section := s.Figures[kind]
	flat.override(section)
	for _, c := range slices.Concat(s.Channels, section.Channels) {
		if channel != "" && matches(c.Name, channel) {
			flat.override(c.Style)
		}
	}
	return flat
}

// override takes over all that is set in another style, but for its Base and its Figures.
func (s *Style) override(o Style) {
	s.Title, s.XLabel, s.YLabel = cmp.Or(o.Title, s.Title), cmp.Or(o.XLabel, s.XLabel), cmp.Or(o.YLabel, s.YLabel)
	s.X, s.Y, s.Z, s.Lower = o.X.over(s.X), o.Y.over(s.Y), o.Z.over(s.Z), o.Lower.over(s.Lower)
	s.Width, s.Height, s.PerWidth = cmp.Or(o.Width, s.Width), cmp.Or(o.Height, s.Height), cmp.Or(o.PerWidth, s.PerWidth)
	s.Preset, s.Experiment, s.Status = cmp.Or(o.Preset, s.Preset), cmp.Or(o.Experiment, s.Experiment), cmp.Or(o.Status, s.Status)
	s.Energy, s.Luminosity = cmp.Or(o.Energy, s.Energy), cmp.Or(o.Luminosity, s.Luminosity)
	s.Caption, s.Edges, s.Legend = listOr(o.Caption, s.Caption), listOr(o.Edges, s.Edges), o.Legend.over(s.Legend)
	s.Units, s.Channels = slices.Concat(s.Units, o.Units), slices.Concat(s.Channels, o.Channels)
	s.Samples, s.Curves = layersOver(o.Samples, s.Samples), layersOver(o.Curves, s.Curves)
}

func (a AxisStyle) over(under AxisStyle) AxisStyle {
	return AxisStyle{cmp.Or(a.Min, under.Min), cmp.Or(a.Max, under.Max), cmp.Or(a.Log, under.Log)}
}

func (l Legend) over(under Legend) Legend {
	return Legend{listOr(l.Order, under.Order), cmp.Or(l.Place, under.Place), cmp.Or(l.Columns, under.Columns), cmp.Or(l.Title, under.Title)}
}

// layersOver amends the entries that have the same names, and puts new ones first, where they take precedence.
func layersOver(entries, under []LayerStyle) (fresh []LayerStyle) {
	under = slices.Clone(under)
	for _, e := range entries {
		i := slices.IndexFunc(under, func(u LayerStyle) bool { return slices.Equal(u.Names, e.Names) })
		if i < 0 {
			fresh = append(fresh, e)
			continue
		}
		u := &under[i]
		u.Label, u.Color, u.Dash = cmp.Or(e.Label, u.Label), cmp.Or(e.Color, u.Color), cmp.Or(e.Dash, u.Dash)
		u.Overlay, u.Scale = e.Overlay || u.Overlay, cmp.Or(e.Scale, u.Scale)
	}
	return append(fresh, under...)
}

func listOr[T any](list, otherwise []T) []T {
	if list != nil {
		return list
	}
	return otherwise
}

// matches reports whether a name is the pattern, or matches it as a shell's would. A slash is an ordinary character.
func matches(pattern, name string) bool {
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return name != "" && (ok || pattern == name)
}

// SampleIndex returns the place among the Samples of the first that names a sample, or -1.
// Any signal also has the name "signal", and the pattern "*" stands for backgrounds alone.
func (s Style) SampleIndex(name string, isSignal bool) int {
	if !isSignal {
		return indexOf(s.Samples, name)
	}
	return slices.IndexFunc(s.Samples, func(e LayerStyle) bool {
		return slices.ContainsFunc(e.Names, func(pattern string) bool { return pattern == "signal" || pattern != "*" && matches(pattern, name) })
	})
}

func indexOf(entries []LayerStyle, name string) int {
	return slices.IndexFunc(entries, func(e LayerStyle) bool {
		return slices.ContainsFunc(e.Names, func(pattern string) bool { return matches(pattern, name) })
	})
}

// Check reports the first name or pattern, in any section, that matches none of a model's samples or channels,
// and edges that do not suit a channel. It takes the channels' names with their numbers of bins.
func (s Style) Check(samples, channels []string, bins []int) error {
	var faults []error
	require := func(source, kind, pattern string, names []string) {
		if !slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) }) {
			faults = append(faults, located(source, fmt.Errorf("no %s matches %q; %s", kind, pattern, suggest.Phrase(pattern, names))))
		}
	}
	for _, e := range s.Samples {
		for _, pattern := range e.Names {
			require(e.Source, "sample", pattern, append(slices.Clip(samples), "signal"))
		}
	}
	for _, c := range s.Channels {
		require(c.Source, "channel", c.Name, channels)
		for i, name := range channels {
			if matches(c.Name, name) {
				faults = append(faults, located(c.Source, checkEdges(c.Edges, name, bins[i])))
			}
		}
		faults = append(faults, c.Check(samples, channels, bins))
	}
	for _, kind := range Kinds {
		if section, ok := s.Figures[kind]; ok {
			faults = append(faults, section.Check(samples, channels, bins))
		}
	}
	if s.Base != nil {
		faults = append(faults, s.Base.Check(samples, channels, bins))
	}
	return cmp.Or(faults...)
}

func checkEdges(edges []float64, channel string, bins int) error {
	if edges != nil && len(edges) != bins+1 {
		return fmt.Errorf("channel %q has %d bins, which need %d edges, not %d", channel, bins, bins+1, len(edges))
	}
	return nil
}

func located(source string, err error) error {
	if source == "" || err == nil {
		return err
	}
	return fmt.Errorf("%s: %w", source, err)
}
