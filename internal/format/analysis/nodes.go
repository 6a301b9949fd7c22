package analysis

import (
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/internal/yamldoc"
)

type (
	value   = yamldoc.Value
	mapping = yamldoc.Mapping
)

// readSource reads a histogram, a list of histograms to add, or a list of numbers with one per bin.
func readSource(v value) Source {
	specs := v.Texts()
	joined := strings.Join(specs, ",")
	if numbers, err := quantity.List(joined); err == nil && len(numbers) == len(specs) {
		specs = []string{joined}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(specs)))) < len(specs) {
		v.Failf("%s lists a histogram twice, which would count twice; remove one", v.Key)
	}
	return Source{v.Line, specs}
}

// sources reads one source for all the channels, or a mapping with one for each channel that it names.
// A histogram may serve several channels only if they take different parts of it.
func (p *parser) sources(v value, channels []string) Sources {
	if !v.Given() {
		return nil
	}
	sources := Sources{}
	if !v.Is(yaml.MappingNode) {
		source := readSource(v)
		if slices.ContainsFunc(source.Specs, func(spec string) bool { return !strings.Contains(spec, "{channel}") }) && p.shareBins(channels) {
			v.Failf("%s would be the same in %s; put {channel} in it, give one for each channel, list its channels, or give those ranges that do not overlap", v.Key, suggest.List(channels))
		}
		for _, channel := range channels {
			sources[channel] = source
		}
		return sources
	}
	m := v.AnyMapping()
	for _, channel := range m.Keys {
		m.Values[channel].RequireKnown("channel", channel, channels)
		sources[channel] = readSource(m.Values[channel])
	}
	if len(sources) == 0 {
		v.Failf("%s is empty", v.Key)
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
