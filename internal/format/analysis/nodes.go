package analysis

import (
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// A value is a YAML node, or nil for an absent key. Reading one that is wrong
// gives a zero and records the first such fault.
type value struct {
	node *yaml.Node
	// key is what the value is called in messages.
	key   string
	line  Line
	fault *error
}

func (v value) given() bool { return v.node != nil }

func (v value) is(kind yaml.Kind) bool { return v.given() && v.node.Kind == kind }

func (v value) failf(format string, args ...any) {
	if *v.fault == nil {
		*v.fault = v.line.Errorf(format, args...)
	}
}

func (v value) check(err error) {
	if err != nil {
		v.failf("%s: %w", v.key, err)
	}
}

func (v value) child(key string, node *yaml.Node) value {
	line := Line(node.Line)
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return value{node, key, line, v.fault}
}

// A mapping is a value's keys, in the file's order, and their values.
type mapping struct {
	value
	keys   []string
	values map[string]value
}

// anyMapping reads a mapping with any keys.
func (v value) anyMapping() mapping {
	m := mapping{value: v, values: map[string]value{}}
	if !v.is(yaml.MappingNode) {
		v.failf("%s needs keys and values, as in \"key: value\"", v.key)
		return m
	}
	for pair := range slices.Chunk(v.node.Content, 2) {
		key := pair[0].Value
		child := v.child(key, pair[1])
		child.line = Line(pair[0].Line)
		if _, repeated := m.values[key]; repeated {
			child.failf("the key %q appears twice", key)
		}
		if key != "<<" {
			m.keys, m.values[key] = append(m.keys, key), child
		}
	}
	if len(m.keys) < len(v.node.Content)/2 { // The library resolves merge keys.
		var merged map[string]yaml.Node
		v.check(v.node.Decode(&merged))
		own := len(m.keys)
		for key, node := range merged {
			if !m.get(key).given() {
				m.keys, m.values[key] = append(m.keys, key), v.child(key, &node)
			}
		}
		slices.Sort(m.keys[own:])
	}
	return m
}

// mapping reads a mapping that may have only the given keys.
func (v value) mapping(allowed ...string) mapping {
	m := v.anyMapping()
	for _, key := range m.keys {
		if !slices.Contains(allowed, key) {
			m.values[key].failf("%s has no key %q; %s", v.key, key, suggest.Phrase(key, allowed))
		}
	}
	return m
}

func (m mapping) get(key string) value {
	if v, found := m.values[key]; found {
		return v
	}
	return value{nil, key, m.line, m.fault}
}

func (m mapping) require(key string) value {
	v := m.get(key)
	if !v.given() {
		m.failf("%s needs the key %q", m.key, key)
	}
	return v
}

// list returns the items of a sequence, each called by the given name. Any other value is a list of one.
func (v value) list(item string) []value {
	if !v.given() || *v.fault != nil {
		return nil
	}
	if !v.is(yaml.SequenceNode) {
		return []value{{v.node, item, v.line, v.fault}}
	}
	var items []value
	for _, node := range v.node.Content {
		items = append(items, v.child(item, node))
	}
	return items
}

func (v value) text() string {
	switch {
	case !v.given():
		return ""
	case !v.is(yaml.ScalarNode):
		v.failf("%s needs a single value; put quotes around one that begins with a bracket", v.key)
	case strings.TrimSpace(v.node.Value) == "" || v.node.Tag == "!!null":
		v.failf("%s is empty", v.key)
	case v.node.Value == "FIXME":
		v.failf("%s is still FIXME; fill it in", v.key)
	}
	return v.node.Value
}

func (v value) texts() []string {
	var texts []string
	for _, item := range v.list(v.key) {
		texts = append(texts, item.text())
	}
	if v.given() && texts == nil {
		v.failf("%s is empty", v.key)
	}
	return texts
}

// parsed reads a value, or a list as if typed with commas, through a function. An absent one is zero.
func parsed[T any](v value, parse func(string) (T, error)) (result T) {
	if v.given() {
		var err error
		result, err = parse(strings.Join(v.texts(), ","))
		v.check(err)
	}
	return result
}

func (v value) positive() float64 {
	x := parsed(v, quantity.Number)
	if v.given() && x <= 0 {
		v.failf("%s must be above zero", v.key)
	}
	return x
}

// isFlag reports whether the value is true or false, which YAML also spells yes, no, on and off.
func (v value) isFlag() bool {
	return v.is(yaml.ScalarNode) && v.node.Tag != "!!null" && v.node.Decode(new(bool)) == nil
}

func (v value) flag() (set bool) {
	if v.given() && (v.text() == "" || v.node.Decode(&set) != nil) {
		v.failf("%s must be true or false", v.key)
	}
	return set
}

// among reads a list of names that must each be known. An absent list is all of them.
func (v value) among(kind string, known []string) []string {
	if !v.given() {
		return known
	}
	names := v.texts()
	for _, name := range names {
		v.requireKnown(kind, name, known)
	}
	return names
}

func (v value) requireKnown(kind, name string, known []string) {
	if *v.fault == nil && !slices.Contains(known, name) {
		v.failf("there is no %s %q; %s", kind, name, suggest.Phrase(name, known))
	}
}

// source reads a histogram, a list of histograms to add, or a list of numbers with one per bin.
func (v value) source() Source {
	specs := v.texts()
	joined := strings.Join(specs, ",")
	if numbers, err := quantity.List(joined); err == nil && len(numbers) == len(specs) {
		specs = []string{joined}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(specs)))) < len(specs) {
		v.failf("%s lists a histogram twice, which would count twice; remove one", v.key)
	}
	return Source{v.line, specs}
}

// sources reads one source for all the channels, or a mapping with one for each channel that it names.
// A histogram may serve several channels only if they take different parts of it.
func (p *parser) sources(v value, channels []string) Sources {
	if !v.given() {
		return nil
	}
	sources := Sources{}
	if !v.is(yaml.MappingNode) {
		source := v.source()
		if slices.ContainsFunc(source.Specs, func(spec string) bool { return !strings.Contains(spec, "{channel}") }) && p.shareBins(channels) {
			v.failf("%s would be the same in %s; put {channel} in it, give one for each channel, list its channels, or give those ranges that do not overlap", v.key, suggest.List(channels))
		}
		for _, channel := range channels {
			sources[channel] = source
		}
		return sources
	}
	m := v.anyMapping()
	for _, channel := range m.keys {
		m.values[channel].requireKnown("channel", channel, channels)
		sources[channel] = m.values[channel].source()
	}
	if len(sources) == 0 {
		v.failf("%s is empty", v.key)
	}
	return sources
}

// shareBins reports whether two of some channels would take the same events from one histogram: they have the same
// binning, or the same data in ranges that overlap. Channels that are declared to overlap may, as no fit combines them.
func (p *parser) shareBins(channels []string) bool {
	var earlier []Channel
	for _, c := range p.Channels {
		if !slices.Contains(channels, c.Name) {
			continue
		}
		isDeclared := slices.Contains(p.Overlapping, c.Name)
		for _, other := range earlier {
			a, b := c.part(), other.part()
			alike := a == b && slices.Equal(c.Options.Binning.Edges, other.Options.Binning.Edges)
			overlap := a.Low < b.High && b.Low < a.High && c.data() == other.data()
			if (alike || overlap) && (!isDeclared || !slices.Contains(p.Overlapping, other.Name)) {
				return true
			}
		}
		earlier = append(earlier, c)
	}
	return false
}

func (c Channel) data() string {
	return Expand(strings.Join(c.Data.Specs, "\n"), map[string]string{"channel": c.Name})
}

// part returns the range of the events that a channel takes from a histogram.
func (c Channel) part() hist.Range {
	b := c.Options.Binning
	part := hist.Range{Low: math.Inf(-1), High: math.Inf(1)}
	if b.Range != nil {
		part = *b.Range
	} else if len(b.Edges) > 0 {
		part = hist.Range{Low: b.Edges[0], High: b.Edges[len(b.Edges)-1]}
	}
	if b.Underflow {
		part.Low = math.Inf(-1)
	}
	if b.Overflow {
		part.High = math.Inf(1)
	}
	return part
}
