package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Renaming maps old names to new ones. The name of a per-bin set stands for all its elements.
type Renaming struct {
	Channels, Samples, Parameters map[string]string
}

// withNames changes names, each of which must exist. Parameters that end with the same name
// become one, which correlates them; their constraints must agree.
func (m *Model) withNames(r Renaming) (*Model, error) {
	err := cmp.Or(
		requireNames("channel", r.Channels, m.ChannelNames()),
		requireNames("sample", r.Samples, m.sampleNames()),
		requireNames("parameter", r.Parameters, m.parameterAndSetNames()),
	)
	if err != nil {
		return nil, err
	}
	renamed := m.renamed(r)
	if err := renamed.mergeParameters(); err != nil {
		return nil, err
	}
	return renamed, renamed.Validate()
}

func requireNames(kind string, renaming map[string]string, names []string) error {
	for _, old := range slices.Sorted(maps.Keys(renaming)) {
		if !slices.Contains(names, old) {
			return fmt.Errorf("there is no %s %q to rename; %s", kind, old, suggest.Phrase(old, names))
		}
	}
	return nil
}

func (r Renaming) parameter(name string) string {
	if renamed, ok := r.Parameters[name]; ok {
		return renamed
	}
	if set, i, ok := SplitElement(name); ok && r.Parameters[set] != "" {
		return Element(r.Parameters[set], i)
	}
	return name
}

func (m *Model) renamed(r Renaming) *Model {
	edited := m.withOwnSamples()
	edited.POI = r.parameter(m.POI)
	for i := range edited.Parameters {
		edited.Parameters[i].Name = r.parameter(m.Parameters[i].Name)
	}
	for i := range edited.Channels {
		c := &edited.Channels[i]
		c.Name = cmp.Or(r.Channels[c.Name], c.Name)
		for j := range c.Samples {
			s := &c.Samples[j]
			s.Name = cmp.Or(r.Samples[s.Name], s.Name)
			for name := range s.references() {
				*name = r.parameter(*name)
			}
		}
	}
	return edited
}

// withOwnSamples is clone, but the samples, their modifiers and the names in those may be changed too.
func (m *Model) withOwnSamples() *Model {
	edited := m.clone()
	for i := range edited.Channels {
		samples := slices.Clone(m.Channels[i].Samples)
		for j := range samples {
			s := &samples[j]
			s.Factors, s.Rates, s.Shapes = slices.Clone(s.Factors), slices.Clone(s.Rates), slices.Clone(s.Shapes)
			s.Formulas, s.BinFactors, s.BinErrors = slices.Clone(s.Formulas), slices.Clone(s.BinFactors), slices.Clone(s.BinErrors)
			for k := range s.Formulas {
				s.Formulas[k].Parameters = slices.Clone(s.Formulas[k].Parameters)
			}
			for k := range s.BinFactors {
				s.BinFactors[k].Parameters = slices.Clone(s.BinFactors[k].Parameters)
			}
			for k := range s.BinErrors {
				s.BinErrors[k].Parameters = slices.Clone(s.BinErrors[k].Parameters)
			}
		}
		edited.Channels[i].Samples = samples
	}
	return edited
}

// mergeParameters makes one parameter of those with the same name. It has the first's initial value and the widest bounds.
func (m *Model) mergeParameters() error {
	var merged []Parameter
	var widened []string
	index := make(map[string]int)
	for _, p := range m.Parameters {
		i, seen := index[p.Name]
		if !seen {
			index[p.Name], merged = len(merged), append(merged, p)
			continue
		}
		first := &merged[i]
		const remedy = "keep them apart with --separate, or make them agree"
		switch {
		case first.Constraint != p.Constraint:
			return fmt.Errorf("the parameters named %q have different constraints; %s", p.Name, remedy)
		case first.Fixed != p.Fixed || p.Fixed && first.Init != p.Init:
			return fmt.Errorf("the parameters named %q are not fixed alike; %s", p.Name, remedy)
		case first.Min != p.Min || first.Max != p.Max:
			first.Min, first.Max, widened = min(first.Min, p.Min), max(first.Max, p.Max), append(widened, p.Name)
		}
		first.Groups = slices.Compact(slices.Sorted(slices.Values(slices.Concat(first.Groups, p.Groups))))
	}
	if m.Parameters = merged; widened != nil {
		m.Notes = append(m.Notes, "parameters of one name had different bounds, and now have the widest: "+suggest.List(widened))
	}
	return nil
}
