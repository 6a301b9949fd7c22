package analysis

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/yamldoc"
	"github.com/wilks-hep/wilks/model"
)

// The largest file in bytes, and the most channels, backgrounds, signals or parameters, entries of systematics, and arguments of densities in it.
const (
	maxSize        = 4 << 20
	maxItems       = 1000
	maxSystematics = 20_000
	maxArguments   = 50_000
)

// A parser builds a File.
type parser struct {
	File
	scope
	channels, samples []string
	pending           []pendingFormula
	argumentCount     int
}

// Parse reads an analysis file. Errors give the line.
func Parse(text []byte) (*File, error) {
	node, err := decode(text)
	if err != nil {
		return nil, err
	}
	var fault error
	top := value{node, "an analysis file", 1, &fault}
	checkVersion(top.anyMapping())
	m := top.mapping("version", "luminosity", "mc_stat", "parameters", "poi", "channels", "overlapping", "validation", "backgrounds", "signal", "systematics")

	var p parser
	p.Luminosity = parsed(m.get("luminosity"), quantity.Luminosity)
	mcStat := parsed(m.get("mc_stat"), parseMCStat)
	for _, v := range items(m.require("channels"), "a channel", maxItems) {
		p.Channels = append(p.Channels, p.channel(v, mcStat))
	}
	if v := m.get("validation"); v.given() {
		p.Validation = v.among("channel", p.channels)
	}
	if v := m.get("overlapping"); v.given() {
		p.Overlapping = v.among("channel", p.channels)
	}
	for _, v := range items(m.require("backgrounds"), "a background", maxItems) {
		p.Backgrounds = append(p.Backgrounds, p.background(v))
	}
	for _, v := range items(m.get("signal"), "the signal", maxItems) {
		p.Signals = append(p.Signals, p.signal(v))
	}
	if v := m.get("signal"); v.given() && p.Signals == nil {
		v.failf("signal is empty")
	}
	for _, v := range items(m.get("systematics"), "a systematic", maxSystematics) {
		p.Systematics = append(p.Systematics, p.systematic(v))
	}
	p.parameters(m)
	if fault != nil {
		return nil, fault
	}
	return &p.File, nil
}

func decode(text []byte) (*yaml.Node, error) {
	if len(text) > maxSize {
		return nil, fmt.Errorf("an analysis file may have at most %d MiB", maxSize>>20)
	}
	var document, extra yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(yamldoc.Unpasted(string(text))))
	if err := decoder.Decode(&document); err != nil {
		return nil, fmt.Errorf("%w; indent with spaces, and put quotes around a value with {placeholders} if it begins with one or stands in brackets", err)
	}
	if err := decoder.Decode(&extra); !errors.Is(err, io.EOF) && (err != nil || extra.Content[0].Tag != "!!null") {
		return nil, errors.New("text follows the end of the YAML document; check the indentation, and remove any --- after the first line")
	}
	return document.Content[0], yamldoc.Check(&document)
}

func checkVersion(top mapping) {
	switch v := top.get("version"); {
	case !v.given():
		top.failf("an analysis file begins with \"version: %d\"", Version)
	case v.positive() != Version:
		v.failf("this wilks reads version %d of the analysis file, not %s; upgrade it", Version, strconv.Quote(v.text()))
	}
}

func items(v value, item string, limit int) []value {
	list := v.list(item)
	if len(list) > limit {
		v.failf("%s has %d entries, and the limit is %d", v.key, len(list), limit)
		return nil
	}
	return list
}

func parseMCStat(word string) (model.MCStat, error) {
	i := slices.Index([]string{"lite", "full", "off"}, strings.ToLower(word))
	if i < 0 {
		return 0, fmt.Errorf("%q is not lite, full or off", word)
	}
	return model.MCStat(i), nil
}

// define adds a name to a list that must not have it yet.
func define(names *[]string, name string, at value) string {
	if slices.Contains(*names, name) {
		at.failf("the name %q is used twice; rename one", name)
	}
	*names = append(*names, name)
	return name
}

func (p *parser) channel(v value, mcStat model.MCStat) Channel {
	m := v.mapping("name", "data", "events", "bins", "observable", "rebin", "range", "overflow", "underflow", "background_error", "covariance", "third_moments")
	c := Channel{
		Line: v.line, Name: define(&p.channels, m.require("name").text(), v),
		Data: m.get("data").source(), BackgroundError: m.get("background_error").source(),
		Covariance: m.get("covariance").source(), ThirdMoments: m.get("third_moments").source(),
	}
	for _, source := range []Source{c.BackgroundError, c.Covariance, c.ThirdMoments} {
		if len(source.Specs) > 1 {
			m.failf("background_error, covariance and third_moments each take one value, not a list of histograms")
		}
	}
	if c.ThirdMoments.Specs != nil {
		m.require("covariance")
	}
	o := &c.Options
	o.MCStat = mcStat
	o.KeepEmptyBins = parsed(m.get("rebin"), func(text string) (bool, error) { return quantity.Rebin(text, &o.Binning) })
	o.Binning.Range = parsed(m.get("range"), quantity.Range)
	o.Binning.Overflow, o.Binning.Underflow = m.get("overflow").flag(), m.get("underflow").flag()
	readAxis(m, &c)
	return c
}

func (p *parser) systematic(v value) Systematic {
	m := v.mapping("name", "rate", "shape", "samples", "channels")
	s := Systematic{
		Line: v.line, Name: m.require("name").text(),
		Samples: p.samplesOf(m.get("samples")), Channels: m.get("channels").among("channel", p.channels),
	}
	rate, shape := m.get("rate"), m.get("shape")
	if !rate.given() && !shape.given() {
		m.failf("a systematic needs a rate or a shape")
	}
	if rate.given() {
		s.Rate = parseRate(rate, s.Name)
	}
	if shape.given() {
		sides := shape.mapping("up", "down")
		s.Up, s.Down = p.sources(sides.require("up"), s.Channels), p.sources(sides.get("down"), s.Channels)
		for _, sources := range []Sources{s.Up, s.Down} {
			for _, source := range sources {
				if len(s.Samples) > 1 && !strings.Contains(strings.Join(source.Specs, ""), "{sample}") {
					shape.failf("the shape would be the same for several samples; put {sample} in it, or list one under samples")
				}
			}
		}
		for channel := range s.Down {
			if _, paired := s.Up[channel]; !paired {
				shape.failf("a channel has a down histogram, but none for up")
			}
		}
	}
	if !p.acts(s) {
		m.failf("the systematic %q acts on nothing, as none of its samples is in its channels; correct one of the two", s.Name)
	}
	return s
}

// samplesOf reads a list of samples, in which "signal" stands for all the signals unless it is the name of one sample.
func (p *parser) samplesOf(v value) []string {
	if !v.given() || p.Signals == nil || slices.Contains(p.samples, "signal") {
		return v.among("sample", p.samples)
	}
	names := v.among("sample", append(slices.Clip(p.samples), "signal"))
	if i := slices.Index(names, "signal"); i >= 0 {
		return slices.Concat(names[:i], names[i+1:], p.samples[len(p.Backgrounds):])
	}
	return names
}

// acts reports whether a systematic meets one of its samples in one of its channels.
func (p *parser) acts(s Systematic) bool {
	meets := func(sample Sample) bool {
		return slices.ContainsFunc(s.Channels, func(channel string) bool {
			_, varied := s.Up[channel]
			return sample.isIn(channel) && (s.Rate != nil || varied)
		})
	}
	for _, signal := range p.Signals {
		if slices.Contains(s.Samples, signal.Name) &&
			(meets(signal.Sample) || slices.ContainsFunc(signal.Points, func(point Point) bool { return meets(point.Sample) })) {
			return true
		}
	}
	return slices.ContainsFunc(p.Backgrounds, func(b Sample) bool { return meets(b) && slices.Contains(s.Samples, b.Name) })
}

// parseRate reads "10%", a factor of 1.1 up and 1/1.1 down, or the signed changes {up: +10%, down: -8%}.
func parseRate(v value, name string) *model.Rate {
	if !v.is(yaml.MappingNode) {
		up := 1 + parsed(v, signedPercent)
		return &model.Rate{Parameter: name, Up: up, Down: 1 / up}
	}
	m := v.mapping("up", "down")
	up, down := parsed(m.require("up"), signedPercent), parsed(m.require("down"), signedPercent)
	if up > 0 && down > 0 && !strings.HasPrefix(m.get("down").text(), "+") {
		m.get("down").failf("down needs a sign: - if the yield falls, + if it rises on both sides")
	}
	return &model.Rate{Parameter: name, Up: 1 + up, Down: 1 + down}
}

func signedPercent(text string) (float64, error) {
	size, negative := strings.CutPrefix(text, "-")
	fraction, err := quantity.Percent(size)
	if !negative {
		return fraction, err
	}
	if fraction >= 1 {
		return 0, fmt.Errorf("%q leaves no yield; a change must be above -100%%", text)
	}
	return -fraction, err
}
