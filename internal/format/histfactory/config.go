// Package histfactory reads HistFactory's XML configuration as ROOT does. It also holds
// the conventions of ROOT's that HS3 shares.
package histfactory

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// Files finds what a configuration refers to, by the paths that it gives.
type Files interface {
	Text(path string) ([]byte, error)
	Histogram(path, name string) (*hist.Histogram, error)
}

// A Config is a top-level file: a <Combination>.
type Config struct {
	top *element
}

// Read parses a top-level file, which messages call name.
func Read(name string, text []byte) (*Config, error) {
	top, err := parseXML(name, text)
	if err != nil {
		return nil, err
	}
	if top.name != "Combination" {
		top.failf("this is one channel; give the top-level file, whose <Combination> lists it")
	}
	if len(top.all("Measurement")) == 0 {
		top.failf("it has no <Measurement>; add one that names the parameter of interest")
	}
	return &Config{top}, top.file.err
}

// Measurements returns the names of the measurements, the default first.
func (c *Config) Measurements() []string {
	var names []string
	for _, m := range c.top.all("Measurement") {
		names = append(names, m.get("Name", ""))
	}
	return names
}

// Model reads the channels and builds the named measurement, or the first if the name is empty.
func (c *Config) Model(measurement string, files Files) (*model.Model, error) {
	i := slices.Index(c.Measurements(), measurement)
	if i < 0 && measurement != "" {
		return nil, fmt.Errorf("%s: there is no measurement %q; %s", c.top.file.name, measurement, suggest.Phrase(measurement, c.Measurements()))
	}
	settings := c.top.all("Measurement")[max(i, 0)]
	b := &builder{files: files, index: map[string]int{}, functions: map[string]model.Formula{}, terms: map[string]*element{}, systematics: map[string]bool{}}
	for _, f := range c.top.all("Function") {
		b.defineFunction(f)
	}
	b.defineLumi(settings)
	b.collectConstraintTerms(settings)
	for _, input := range c.top.all("Input") {
		if c.top.file.err == nil {
			b.readChannel(input)
		}
	}
	b.applySettings(settings)
	b.model.Notes = append(b.model.Notes, suggest.Outside(b.outside)...)
	if b.belowThreshold != nil {
		b.notef(`as in ROOT, statistical errors below 5%% are dropped, though some are notable beside the data's, in %s; `+
			`<StatErrorConfig RelErrorThreshold="0"/> keeps them`, suggest.List(b.belowThreshold))
	}
	if c.top.file.err != nil {
		return nil, c.top.file.err
	}
	return &b.model, nil
}

// A builder gathers one measurement's model.
type builder struct {
	files Files
	model model.Model
	// index gives each parameter's position in the model.
	index     map[string]int
	functions map[string]model.Formula
	// terms holds the <ConstraintTerm> of each systematic that has one.
	terms map[string]*element
	// systematics holds the names of the OverallSys and HistoSys.
	systematics map[string]bool
	// outside describes the histograms that hold much in their underflow or overflow.
	outside []string
	// belowThreshold lists the channels in which the default RelErrorThreshold drops an error that matters.
	belowThreshold []string
	// dataDriven lists the samples that say NormalizeByTheory="False".
	dataDriven []string
	// bins counts those of the channels so far.
	bins int
}

// define adds a parameter. As in ROOT, the first definition of a name counts.
func (b *builder) define(p model.Parameter) string {
	if _, defined := b.index[p.Name]; !defined {
		b.index[p.Name], b.model.Parameters = len(b.model.Parameters), append(b.model.Parameters, p)
	}
	return p.Name
}

// notef adds a note, once.
func (b *builder) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(b.model.Notes, note) {
		b.model.Notes = append(b.model.Notes, note)
	}
}

func (b *builder) readChannel(input *element) {
	path := strings.TrimSpace(string(input.text))
	text, err := b.files.Text(path)
	var channel *element
	if err == nil {
		channel, err = parseXML(path, text)
	}
	if err == nil {
		b.addChannel(channel)
		err = channel.file.err
	}
	if err != nil {
		input.failf("%w", err)
	}
}

const lumi = "Lumi"

func (b *builder) defineLumi(measurement *element) {
	nominal, relative := measurement.numberOr("Lumi", 1), measurement.numberOr("LumiRelErr", 0.1)
	p := model.Parameter{Name: lumi, Init: nominal, Max: 10 * nominal, Fixed: relative == 0}.Unbounded(0)
	if !p.Fixed {
		p.Constraint = model.Constraint{Shape: model.Gaussian, Observed: nominal, Sigma: nominal * relative}
	}
	b.define(p)
}

// applySettings applies a measurement's <POI> and <ParamSetting>s.
func (b *builder) applySettings(measurement *element) {
	var unknown []string
	for _, setting := range measurement.all("ParamSetting") {
		isConstant := setting.get("Const", "") == "True"
		if !isConstant && setting.flag("Const", false) {
			b.notef(`as in ROOT, the <ParamSetting> on line %d fixes nothing, since Const is %q; only "True" counts`, setting.line, setting.get("Const", ""))
		}
		for _, name := range b.listed(setting) {
			if p := b.parameter(name); p == nil {
				unknown = append(unknown, name)
			} else {
				p.Init, p.Fixed = setting.numberOr("Val", p.Init), p.Fixed || isConstant
			}
		}
	}
	for _, poi := range measurement.all("POI") {
		for name := range strings.FieldsSeq(string(poi.text)) {
			if p := b.parameter(name); p != nil {
				name = p.Name
			}
			AddPOI(&b.model, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.terms)) {
		if !b.systematics[name] {
			b.notef("the <ConstraintTerm> of %q is ignored, as no sample has such a systematic; %s", name, suggest.Phrase(name, slices.Sorted(maps.Keys(b.systematics))))
		}
	}
	names := slices.Sorted(maps.Keys(b.index))
	b.model.Notes = append(b.model.Notes, suggest.IgnoredSettings(unknown, names)...)
	if b.dataDriven != nil && !b.parameter(lumi).Fixed {
		b.notef(`as in ROOT, the uncertainty on Lumi applies to %s in spite of NormalizeByTheory="False"`, suggest.List(b.dataDriven))
	}
}

// AddPOI gives a model a parameter of interest. It passes over any but the first that is constant or changes nothing, and so cannot be measured.
func AddPOI(m *model.Model, name string) {
	switch {
	case m.POI == "":
		m.POI = name
	case m.IsPOI(name):
	case slices.ContainsFunc(m.WithoutUnused().Parameters, func(p model.Parameter) bool { return p.Name == name && !p.Fixed }):
		m.OtherPOIs = append(m.OtherPOIs, name)
	default:
		m.Notes = append(m.Notes, fmt.Sprintf("%q is constant or changes no yield, so it is left out of the parameters of interest", name))
	}
}

// listed returns the names in an element that ROOT reads.
func (b *builder) listed(e *element) []string {
	names, missed := e.words()
	if missed != nil {
		b.notef("as in ROOT, the <%s> on line %d passes over %s, for want of spaces around the names: a tab or a line break is none", e.name, e.line, suggest.List(missed))
	}
	return names
}

// parameter finds a parameter by ROOT's name for it, or returns nil.
func (b *builder) parameter(name string) *model.Parameter {
	for _, name := range []string{name, ElementName(name)} {
		if i, ok := b.index[name]; ok {
			return &b.model.Parameters[i]
		}
	}
	return nil
}
