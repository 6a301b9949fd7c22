package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/internal/yamldoc"
	"github.com/wilks-hep/wilks/model"
)

// observable is what a density's formula calls the place in its channel.
const observable = "x"

// defaultPenalty is half a unit of -ln L for each parameter, as Dauncey et al. recommend.
const defaultPenalty = 0.5

// listKeys has the keys of the shapes that take lists.
var listKeys = map[model.DensityKind][]string{
	model.Bernstein:   {"coefficients"},
	model.Chebychev:   {"coefficients"},
	model.Sum:         {"parts", "fractions", "coefficients"},
	model.Product:     {"parts"},
	model.Convolution: {"parts"},
	model.Choice:      {"parts", "penalty", "index"},
}

func shapeNames() (names []string) {
	for _, known := range []map[model.DensityKind][]string{model.ArgumentNames, listKeys} {
		for kind := range known {
			names = append(names, string(kind))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// byChannel returns the value for each of some channels: its own in a mapping from their names, or else the whole.
func byChannel(v value, channels []string) map[string]value {
	values := map[string]value{}
	if !v.Is(yaml.MappingNode) {
		for _, channel := range channels {
			values[channel] = v
		}
		return values
	}
	m := v.AnyMapping()
	for _, channel := range m.Keys {
		own := m.Values[channel]
		own.RequireKnown("channel", channel, channels)
		own.Key = v.Key
		values[channel] = own
	}
	if len(values) == 0 {
		v.Failf("%s is empty", v.Key)
	}
	return values
}

// densities reads one density for all the channels, or a mapping with one for each channel that it names.
func (p *parser) densities(v value, sample string, channels []string, isSignal bool) map[string]*model.Density {
	densities := map[string]*model.Density{}
	read := func(v value, index string) *model.Density {
		d := new(model.Density)
		densityReader{p, index, isSignal}.read(v, d)
		return d
	}
	if !v.Is(yaml.MappingNode) || !slices.ContainsFunc(v.AnyMapping().Keys, func(key string) bool { return slices.Contains(p.channels, key) }) {
		common := read(v, sample+"_choice")
		for _, channel := range channels {
			densities[channel] = common
		}
		return densities
	}
	values := byChannel(v, channels)
	for _, channel := range v.AnyMapping().Keys {
		densities[channel] = read(values[channel], sample+"_choice_"+channel)
	}
	return densities
}

// A densityReader reads the densities of one sample. index is the default name of a choice's parameter.
type densityReader struct {
	*parser
	index    string
	isSignal bool
}

func (r densityReader) read(v value, d *model.Density) {
	switch {
	case v.Is(yaml.SequenceNode):
		v.Failf("a list of densities may be their sum or alternatives; write {shape: sum, parts: [...], fractions: [...]} or {shape: choice, parts: [...]}")
		return
	case !v.Is(yaml.MappingNode):
		d.Kind = model.Expression
		r.arguments(d, []value{v})
		return
	}
	d.Kind = kindOf(v.AnyMapping())
	if v.Err() != nil {
		return
	}
	v.Key = fmt.Sprintf("the shape %q", d.Kind)
	m := v.Mapping(slices.Concat([]string{"shape", "name"}, model.ArgumentNames[d.Kind], listKeys[d.Kind])...)
	d.Name = m.Get("name").Text()
	var arguments []value
	for _, name := range model.ArgumentNames[d.Kind] {
		arguments = append(arguments, m.Require(name))
	}
	if slices.Contains(listKeys[d.Kind], "parts") {
		r.parts(m, d)
	}
	switch d.Kind {
	case model.Bernstein, model.Chebychev:
		arguments = items(m.Require("coefficients"), "a coefficient", maxItems)
	case model.Sum:
		arguments = sharesOf(m, len(d.Parts))
	case model.Choice:
		r.choice(m, d)
	}
	r.arguments(d, arguments)
}

func kindOf(m mapping) model.DensityKind {
	shape := m.Get("shape")
	if !shape.Given() && m.Get("formula").Given() {
		return model.Expression
	}
	if !shape.Given() {
		m.Failf("a density is a formula in x, one for each channel, or has the key \"shape\", as in {shape: gaussian, mean: 125, sigma: 2}; "+
			"here it has %s", suggest.List(m.Keys))
	}
	shape.RequireKnown("shape", shape.Text(), shapeNames())
	return model.DensityKind(shape.Text())
}

func (r densityReader) parts(m mapping, d *model.Density) {
	parts := items(m.Require("parts"), "a part", maxItems)
	switch {
	case d.Kind == model.Convolution && len(parts) != 2:
		m.Get("parts").Failf("a convolution has two parts: the shape, and then the resolution")
	case len(parts) < 2:
		m.Get("parts").Failf("%s needs two parts or more", m.Key)
	}
	d.Parts = make([]model.Density, len(parts))
	for i, part := range parts {
		r.read(part, &d.Parts[i])
	}
}

// sharesOf returns the arguments of a sum.
func sharesOf(m mapping, parts int) []value {
	fractions, coefficients := m.Get("fractions").List("a fraction"), m.Get("coefficients").List("a coefficient")
	if fractions == nil && len(coefficients) == parts {
		return coefficients
	}
	if coefficients != nil || len(fractions) != parts-1 {
		m.Failf("a sum of %d parts needs either %d under fractions, of which the last part takes the rest, or %d under coefficients", parts, parts-1, parts)
	}
	return fractions
}

// choice reads a choice's penalty, and declares its discrete parameter. Choices that state the same index share it.
func (r densityReader) choice(m mapping, d *model.Density) {
	d.Index, d.Penalty = cmp.Or(m.Get("index").Text(), r.index), defaultPenalty
	if v := m.Get("penalty"); v.Given() {
		if d.Penalty = yamldoc.Parsed(v, quantity.Number); d.Penalty < 0 {
			v.Failf("penalty cannot be negative")
		}
	}
	index := model.Parameter{Name: d.Index, Max: float64(len(d.Parts) - 1)}
	for i, part := range d.Parts {
		name := cmp.Or(part.Name, string(part.Kind))
		if slices.Contains(index.Choices, name) || name == string(model.Expression) {
			name += " " + strconv.Itoa(i)
		}
		index.Choices = append(index.Choices, name)
	}
	switch i := slices.IndexFunc(r.Parameters, func(p model.Parameter) bool { return p.Name == d.Index }); {
	case i < 0:
		r.Parameters = append(r.Parameters, index)
	case !m.Get("index").Given() || len(r.Parameters[i].Choices) != len(d.Parts):
		m.Failf("another choice has the index %q; give this one an index of its own, or the same index and as many parts to choose both together", d.Index)
	}
}

func (r densityReader) arguments(d *model.Density, arguments []value) {
	if arguments == nil {
		return
	}
	if r.argumentCount += len(arguments); r.argumentCount > maxArguments {
		arguments[0].Failf("the densities have more than the limit of %d arguments", maxArguments)
		return
	}
	d.Arguments = make([]model.Formula, len(arguments))
	for i, v := range arguments {
		r.pending = append(r.pending, pendingFormula{value: v, formula: &d.Arguments[i], inSignal: r.isSignal, isDensity: d.Kind == model.Expression})
	}
}

// withObservable returns a formula in which x is no longer a parameter.
func withObservable(f model.Formula) model.Formula {
	others := slices.DeleteFunc(slices.Clone(f.Parameters), func(name string) bool { return name == observable })
	f.Expression = f.Text(func(name string) string {
		if name == observable {
			return observable
		}
		return "x" + strconv.Itoa(slices.Index(others, name))
	})
	f.Parameters = others
	return f
}

// readDensity sets what a mapping states of a sample with a density.
func (p *parser) readDensity(s *Sample, m mapping, channels []string, isSignal bool) {
	if v := m.Get("density"); v.Given() {
		s.Densities = p.densities(v, s.Name, channels, isSignal)
	}
	for _, key := range []string{"yield", "yields", "efficiency"} {
		if m.Get(key).Given() && s.Densities == nil {
			m.Get(key).Failf("%s belongs to a density; a histogram holds its own yields", key)
		}
	}
	own := slices.Sorted(maps.Keys(s.Densities))
	if v := m.Get("yield"); v.Given() {
		s.Yields = p.amounts(v, own, isSignal)
	}
	if v := m.Get("efficiency"); v.Given() {
		s.Efficiencies = p.amounts(v, own, isSignal)
	}
	if v := m.Get("yields"); v.Given() {
		s.YieldTables = Sources{}
		for channel, table := range everyChannel(v, own) {
			s.YieldTables[channel] = Source{table.Line, []string{table.Text()}}
		}
	}
}

// everyChannel is byChannel for a value that each channel needs. One value for several would be ambiguous, unless it names the channel.
func everyChannel(v value, channels []string) map[string]value {
	values := byChannel(v, channels)
	if len(values) < len(channels) || len(channels) > 1 && !v.Is(yaml.MappingNode) && !strings.Contains(v.Text(), "{channel}") {
		v.Failf("%s needs a value for each of the channels %s, as in {%s: ..., %s: ...}", v.Key, suggest.List(channels), channels[0], channels[len(channels)-1])
	}
	return values
}

// amounts reads a number, or a formula of a signal's coordinates, for each channel.
func (p *parser) amounts(v value, channels []string, isSignal bool) map[string]*Amount {
	amounts, values := map[string]*Amount{}, everyChannel(v, channels)
	for _, channel := range channels {
		if own, found := values[channel]; found {
			amounts[channel] = &Amount{Line: own.Line}
			p.pending = append(p.pending, pendingFormula{value: own, formula: &amounts[channel].Formula, inSignal: isSignal, isAmount: true})
		}
	}
	return amounts
}

// checkYield requires that a sample with a density states its number of events in exactly one way.
func (p *parser) checkYield(at value, s Sample, hasTable bool) {
	ways := 0
	for _, stated := range []bool{s.Yields != nil, s.YieldTables != nil, s.Efficiencies != nil} {
		if stated {
			ways++
		}
	}
	switch {
	case s.Histograms != nil:
		at.Failf("%s has both a histogram and a density; remove one, or make two samples", at.Key)
	case s.Weighted || s.Generated.Sum > 0 || s.Generated.Bin > 0:
		at.Failf("weighted and generated belong to a histogram; give a density its yield")
	case ways > 1:
		at.Failf("yield, yields and efficiency each settle the number of events; give one of them")
	case ways == 0 && s.Free == nil:
		at.Failf("%s with a density needs a yield, or a cross_section and an efficiency; a background may have \"free: true\" instead", at.Key)
	case s.Efficiencies != nil && s.CrossSection == 0 && !hasTable:
		at.Failf("an efficiency needs a cross_section; add one, or give a yield instead")
	case s.Efficiencies != nil && p.Luminosity == 0:
		at.Failf("scaling by a cross section needs the file's luminosity, such as \"luminosity: 140 /fb\"")
	}
}
