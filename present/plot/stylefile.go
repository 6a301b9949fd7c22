package plot

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/internal/yamldoc"
)

// The largest file in bytes, and the most entries in a list of samples, curves or channels.
const maxStyleSize, maxEntries = 4 << 20, 1000

// ReadStyle returns a preset by its name, the style in a YAML file, or that of an analysis file.
func ReadStyle(path string) (Style, error) {
	if preset := strings.ToLower(path); slices.Contains(Presets, preset) {
		return Style{Preset: preset}, nil
	}
	text, err := readStyleFile(path)
	if err != nil {
		return Style{}, err
	}
	return ParseStyle(path, text)
}

func readStyleFile(path string) ([]byte, error) {
	file, err := files.OpenText(path)
	if err != nil {
		if filepath.Ext(path) == "" {
			err = fmt.Errorf("%w; nor is it a preset: %s", err, suggest.Phrase(path, Presets))
		}
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	return io.ReadAll(io.LimitReader(file, maxStyleSize+1))
}

// ParseStyle reads a style from the YAML text of the file at path, which errors name with the line. In an analysis file it is
// under the key style, which may instead name a preset, or a file of a style beside it.
func ParseStyle(path string, text []byte) (Style, error) { return parseStyle(path, text, true) }

func parseStyle(path string, text []byte, mayRefer bool) (Style, error) {
	name := files.Name(path)
	if len(text) > maxStyleSize {
		return Style{}, fmt.Errorf("%s: a style may have at most %d MiB", name, maxStyleSize>>20)
	}
	v, err := yamldoc.Decode(text, "a style")
	if errors.As(err, new(yamldoc.SyntaxError)) {
		err = fmt.Errorf("%w; write keys and values, indent with spaces, and put single quotes around LaTeX, patterns and colours", err)
	}
	if err != nil {
		return Style{}, located(name, err)
	}
	if top := v.AnyMapping(); top.Get("version").Given() && top.Get("backgrounds").Given() {
		v = top.Get("style")
	}
	var s Style
	switch {
	case v.Is(yaml.ScalarNode) && v.Err() == nil && mayRefer:
		s, err = referredStyle(filepath.Dir(path), v.Text())
		v.Check(err)
	case v.Given():
		s = styleReader{name}.section(v.Mapping(styleKeys("channels", "figures")...))
	}
	return s, located(name, v.Err())
}

func referredStyle(folder, name string) (Style, error) {
	if filepath.Ext(name) == "" {
		var s Style
		return s, s.Set("preset", name)
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(folder, name)
	}
	text, err := readStyleFile(name)
	if err != nil {
		return Style{}, err
	}
	return parseStyle(name, text, false)
}

// styleKeys lists the keys of any section, and some more.
func styleKeys(more ...string) []string {
	keys := []string{"caption", "legend_order", "samples", "curves"}
	for _, o := range options() {
		keys = append(keys, o.key)
	}
	return append(keys, more...)
}

type styleReader struct{ file string }

func (r styleReader) source(v yamldoc.Value) string {
	return fmt.Sprintf("%s: line %d", r.file, v.Line)
}

func (r styleReader) section(m yamldoc.Mapping) (s Style) {
	if m.Err() != nil {
		return s
	}
	for _, o := range options() {
		if v := m.Get(o.key); v.Given() && o.isList {
			v.Check(o.set(&s, strings.Join(v.Texts(), ",")))
		} else if v.Given() {
			v.Check(o.set(&s, scalar(v)))
		}
	}
	s.Caption, s.Legend.Order = m.Get("caption").Texts(), m.Get("legend_order").Texts()
	s.Samples = r.layers(m.Get("samples"), "a sample", func(string) error { return nil }, "overlay", "scale")
	s.Curves = r.layers(m.Get("curves"), "a curve", checkCurve)
	for _, v := range entries(m.Get("channels"), "a channel") {
		c := v.Mapping(styleKeys("name", "label", "edges")...)
		section := r.section(c)
		section.Edges = yamldoc.Parsed(c.Get("edges"), parseEdges)
		for _, name := range c.Require("name").Texts() {
			s.Channels = append(s.Channels, ChannelStyle{Name: name, Label: scalar(c.Get("label")), Style: section, Source: r.source(v)})
		}
	}
	if v := m.Get("figures"); v.Given() {
		kinds := v.Mapping(Kinds...)
		s.Figures = map[string]Style{}
		for _, kind := range kinds.Keys {
			s.Figures[kind] = r.section(kinds.Get(kind).Mapping(styleKeys("channels")...))
		}
	}
	return s
}

func entries(v yamldoc.Value, item string) []yamldoc.Value {
	list := v.List(item)
	if len(list) > maxEntries {
		v.Failf("%s has %d entries, and the limit is %d", v.Key, len(list), maxEntries)
		return nil
	}
	return list
}

// scalar reads a text, and explains the empty one that a colour without quotes gives.
func scalar(v yamldoc.Value) string {
	if v.IsNull() {
		v.Failf("%s is empty; put quotes around a value that begins with #", v.Key)
	}
	return v.Text()
}

// curveNames are the usual names of layers.
var curveNames = []string{
	"data", "total", "background", "signal", "uncertainty", "observed", "observed_theory", "expected", "expected_1sigma", "expected_2sigma", "theory",
	"excluded", "edge", "exclusion", "evidence", "evidence_expected", "evidence_observed", "discovery", "discovery_expected", "discovery_observed", "best_fit",
}

// checkCurve refuses what looks like a usual name misspelt. Any other may be the text of a legend, which only a figure knows.
func checkCurve(name string) error {
	isWord := strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_12") == ""
	if isWord && !slices.Contains(curveNames, name) && len(suggest.Nearest(name, curveNames)) > 0 {
		return fmt.Errorf("no curve is called %q; %s", name, suggest.Phrase(name, curveNames))
	}
	return nil
}

// layers reads a list in which each entry is a name, or a mapping with one.
func (r styleReader) layers(list yamldoc.Value, item string, checkName func(string) error, moreKeys ...string) (styles []LayerStyle) {
	for _, v := range entries(list, item) {
		if v.Is(yaml.ScalarNode) {
			styles = append(styles, LayerStyle{Names: v.Texts(), Source: r.source(v)})
			continue
		}
		m := v.Mapping(append([]string{"name", "label", "color", "colour", "line"}, moreKeys...)...)
		e := LayerStyle{Names: m.Require("name").Texts(), Label: scalar(m.Get("label")), Source: r.source(m.Get("name"))}
		for _, name := range e.Names {
			m.Get("name").Check(checkName(name))
		}
		for _, v := range []yamldoc.Value{m.Get("color"), m.Get("colour")} {
			scalar(v)
			e.Color = cmp.Or(yamldoc.Parsed(v, ParseColor), e.Color)
		}
		e.Dash = yamldoc.Parsed(m.Get("line"), parseDash)
		e.Overlay, e.Scale = m.Get("overlay").Flag(), m.Get("scale").Positive()
		if e.Scale != 0 && !e.Overlay {
			m.Get("scale").Failf("only an overlaid sample can be scaled; add overlay: true")
		}
		styles = append(styles, e)
	}
	return styles
}
