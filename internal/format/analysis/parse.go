package analysis

import (
	"errors"
	"fmt"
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
	top, err := decode(text)
	if err != nil {
		return nil, err
	}
	checkVersion(top.AnyMapping())
	m := top.Mapping("version", "luminosity", "mc_stat", "parameters", "poi", "channels", "overlapping", "validation", "backgrounds", "signal", "systematics", "style")

	var p parser
	p.Luminosity = yamldoc.Parsed(m.Get("luminosity"), quantity.Luminosity)
	mcStat := yamldoc.Parsed(m.Get("mc_stat"), parseMCStat)
	for _, v := range items(m.Require("channels"), "a channel", maxItems) {
		p.Channels = append(p.Channels, p.channel(v, mcStat))
	}
	if v := m.Get("validation"); v.Given() {
		p.Validation = v.Among("channel", p.channels)
	}
	if v := m.Get("overlapping"); v.Given() {
		p.Overlapping = v.Among("channel", p.channels)
	}
	for _, v := range items(m.Require("backgrounds"), "a background", maxItems) {
		p.Backgrounds = append(p.Backgrounds, p.background(v))
	}
	for _, v := range items(m.Get("signal"), "the signal", maxItems) {
		p.Signals = append(p.Signals, p.signal(v))
	}
	if v := m.Get("signal"); v.Given() && p.Signals == nil {
		v.Failf("signal is empty")
	}
	for _, v := range items(m.Get("systematics"), "a systematic", maxSystematics) {
		p.Systematics = append(p.Systematics, p.systematic(v))
	}
	p.parameters(m)
	if top.Err() != nil {
		return nil, top.Err()
	}
	return &p.File, nil
}

func decode(text []byte) (value, error) {
	if len(text) > maxSize {
		return value{}, fmt.Errorf("an analysis file may have at most %d MiB", maxSize>>20)
	}
	top, err := yamldoc.Decode(text, "an analysis file")
	if errors.As(err, new(yamldoc.SyntaxError)) {
		err = fmt.Errorf("%w; indent with spaces, and put quotes around a value with {placeholders} if it begins with one or stands in brackets", err)
	}
	return top, err
}

func checkVersion(top mapping) {
	switch v := top.Get("version"); {
	case !v.Given():
		top.Failf("an analysis file begins with \"version: %d\"", Version)
	case v.Positive() != Version:
		v.Failf("this wilks reads version %d of the analysis file, not %s; upgrade it", Version, strconv.Quote(v.Text()))
	}
}

func items(v value, item string, limit int) []value {
	list := v.List(item)
	if len(list) > limit {
		v.Failf("%s has %d entries, and the limit is %d", v.Key, len(list), limit)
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
		at.Failf("the name %q is used twice; rename one", name)
	}
	*names = append(*names, name)
	return name
}

func (p *parser) channel(v value, mcStat model.MCStat) Channel {
	m := v.Mapping("name", "data", "events", "bins", "observable", "rebin", "range", "overflow", "underflow", "background_error", "covariance", "third_moments")
	c := Channel{
		Line: v.Line, Name: define(&p.channels, m.Require("name").Text(), v),
		Data: readSource(m.Get("data")), BackgroundError: readSource(m.Get("background_error")),
		Covariance: readSource(m.Get("covariance")), ThirdMoments: readSource(m.Get("third_moments")),
	}
	for _, source := range []Source{c.BackgroundError, c.Covariance, c.ThirdMoments} {
		if len(source.Specs) > 1 {
			m.Failf("background_error, covariance and third_moments each take one value, not a list of histograms")
		}
	}
	if c.ThirdMoments.Specs != nil {
		m.Require("covariance")
	}
	o := &c.Options
	o.MCStat = mcStat
	o.KeepEmptyBins = yamldoc.Parsed(m.Get("rebin"), func(text string) (bool, error) { return quantity.Rebin(text, &o.Binning) })
	o.Binning.Range = yamldoc.Parsed(m.Get("range"), quantity.Range)
	o.Binning.Overflow, o.Binning.Underflow = m.Get("overflow").Flag(), m.Get("underflow").Flag()
	readAxis(m, &c)
	return c
}

func (p *parser) systematic(v value) Systematic {
	m := v.Mapping("name", "rate", "shape", "samples", "channels")
	s := Systematic{
		Line: v.Line, Name: m.Require("name").Text(),
		Samples: p.samplesOf(m.Get("samples")), Channels: m.Get("channels").Among("channel", p.channels),
	}
	rate, shape := m.Get("rate"), m.Get("shape")
	if !rate.Given() && !shape.Given() {
		m.Failf("a systematic needs a rate or a shape")
	}
	if rate.Given() {
		s.Rate = parseRate(rate, s.Name)
	}
	if shape.Given() {
		sides := shape.Mapping("up", "down")
		s.Up, s.Down = p.sources(sides.Require("up"), s.Channels), p.sources(sides.Get("down"), s.Channels)
		for _, sources := range []Sources{s.Up, s.Down} {
			for _, source := range sources {
				if len(s.Samples) > 1 && !strings.Contains(strings.Join(source.Specs, ""), "{sample}") {
					shape.Failf("the shape would be the same for several samples; put {sample} in it, or list one under samples")
				}
			}
		}
		for channel := range s.Down {
			if _, paired := s.Up[channel]; !paired {
				shape.Failf("a channel has a down histogram, but none for up")
			}
		}
	}
	if !p.acts(s) {
		m.Failf("the systematic %q acts on nothing, as none of its samples is in its channels; correct one of the two", s.Name)
	}
	return s
}

// samplesOf reads a list of samples, in which "signal" stands for all the signals unless it is the name of one sample.
func (p *parser) samplesOf(v value) []string {
	if !v.Given() || p.Signals == nil || slices.Contains(p.samples, "signal") {
		return v.Among("sample", p.samples)
	}
	names := v.Among("sample", append(slices.Clip(p.samples), "signal"))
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
	if !v.Is(yaml.MappingNode) {
		up := 1 + yamldoc.Parsed(v, signedPercent)
		return &model.Rate{Parameter: name, Up: up, Down: 1 / up}
	}
	m := v.Mapping("up", "down")
	up, down := yamldoc.Parsed(m.Require("up"), signedPercent), yamldoc.Parsed(m.Require("down"), signedPercent)
	if up > 0 && down > 0 && !strings.HasPrefix(m.Get("down").Text(), "+") {
		m.Get("down").Failf("down needs a sign: - if the yield falls, + if it rises on both sides")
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
