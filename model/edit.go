package model

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// clone returns a model whose lists of channels, parameters and notes may be changed.
// The samples are still shared.
func (m *Model) clone() *Model {
	c := *m
	c.Channels, c.Parameters, c.Notes = slices.Clone(m.Channels), slices.Clone(m.Parameters), slices.Clip(m.Notes)
	return &c
}

// WithChannels keeps the channels that match a pattern, and drops the parameters that only
// the others used. A pattern is a name, in which * stands for any text, ? for any character
// and [abc] for one of those. Each pattern must match something.
func (m *Model) WithChannels(patterns ...string) (*Model, error) {
	return m.filterChannels(patterns, true)
}

// WithoutChannels drops the channels that match a pattern, as WithChannels keeps them.
func (m *Model) WithoutChannels(patterns ...string) (*Model, error) {
	return m.filterChannels(patterns, false)
}

func (m *Model) filterChannels(patterns []string, keep bool) (*Model, error) {
	matched, err := matchNames("channel", patterns, m.ChannelNames())
	if err != nil {
		return nil, err
	}
	edited := m.clone()
	edited.Channels = slices.DeleteFunc(edited.Channels, func(c Channel) bool { return matched[c.Name] != keep })
	if len(edited.Channels) == 0 {
		return nil, errors.New("no channel is left; keep at least one")
	}
	edited.dropParametersUnusedSince(m)
	return edited, nil
}

// dropParametersUnusedSince removes the parameters that an earlier model used and this one does not, except the POI.
func (m *Model) dropParametersUnusedSince(earlier *Model) {
	before, now := earlier.usedParameters(), m.usedParameters()
	m.Parameters = slices.DeleteFunc(m.Parameters, func(p Parameter) bool {
		return before[p.Name] && !now[p.Name] && p.Name != m.POI
	})
}

// MatchParameters returns the positions of the parameters that match a pattern, as for WithChannels.
// The name of a per-bin set matches all its elements.
func (m *Model) MatchParameters(patterns ...string) ([]int, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	names := m.parameterNames()
	sets := map[string]bool{}
	for _, p := range m.Parameters {
		if set, _, ok := SplitElement(p.Name); ok && !sets[set] {
			names, sets[set] = append(names, set), true
		}
	}
	matched, err := matchNames("parameter", patterns, names)
	var found []int
	for i, p := range m.Parameters {
		if set, _, _ := SplitElement(p.Name); matched[p.Name] || matched[set] {
			found = append(found, i)
		}
	}
	return found, err
}

// matchNames returns the set of names that match a pattern. kind says what they are the names of.
func matchNames(kind string, patterns, names []string) (map[string]bool, error) {
	matched := make(map[string]bool)
	for _, pattern := range patterns {
		found := false
		for _, name := range names {
			if matchesPattern(pattern, name) {
				matched[name], found = true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("no %s matches %q; %s", kind, pattern, suggest.Phrase(pattern, names))
		}
	}
	return matched, nil
}

func matchesPattern(pattern, name string) bool {
	// A slash is an ordinary character in a name, so it is hidden from path.Match.
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return ok || pattern == name
}

// WithFixed holds the parameters that match a pattern at a value, widening their bounds if need be. A constraint stays as it is.
func (m *Model) WithFixed(pattern string, value float64) (*Model, error) {
	return m.editParameters(pattern, func(p *Parameter) {
		p.Init, p.Fixed = value, true
		p.Min, p.Max = min(p.Min, value), max(p.Max, value)
	})
}

// WithBounds gives a range to the parameters that match a pattern, as for MatchParameters. An end may be infinite.
// The range holds in every calculation, even for a signal strength. An initial value outside it moves to the nearer end.
func (m *Model) WithBounds(pattern string, low, high float64) (*Model, error) {
	return m.editParameters(pattern, func(p *Parameter) {
		p.Min, p.Max, p.Customary, p.Strict = low, high, [2]float64{}, true
		if low <= high && !p.Fixed {
			p.Init = min(max(p.Init, low), high)
		}
	})
}

// WithStart sets the initial, or nominal, value of the parameters that match a pattern. A constraint stays as it is.
func (m *Model) WithStart(pattern string, value float64) (*Model, error) {
	return m.editParameters(pattern, func(p *Parameter) {
		p.Init = value
		if p.Fixed {
			p.Min, p.Max = min(p.Min, value), max(p.Max, value)
		}
	})
}

func (m *Model) editParameters(pattern string, edit func(*Parameter)) (*Model, error) {
	found, err := m.findParameters(pattern)
	if err != nil && strings.ContainsAny(pattern, "*?[") {
		found, err = m.MatchParameters(pattern)
	}
	if err != nil {
		return nil, err
	}
	edited := m.clone()
	for _, i := range found {
		p := &edited.Parameters[i]
		edit(p)
		if err := p.validate(); err != nil {
			return nil, fmt.Errorf("parameter %q: %w", p.Name, err)
		}
	}
	return edited, nil
}

// WithPOI makes another parameter the one of interest. The former one stays as a
// nuisance parameter, if any sample uses it.
func (m *Model) WithPOI(name string) (*Model, error) {
	found, err := m.findParameters(name)
	if err != nil {
		return nil, err
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%q is a set of %d parameters; choose one, such as %q", name, len(found), m.Parameters[found[0]].Name)
	}
	return m.withPOINamed(m.Parameters[found[0]].Name), nil
}

func (m *Model) withPOINamed(name string) *Model {
	edited := m.clone()
	edited.POI = name
	if name != m.POI && !m.usedParameters()[m.POI] {
		edited.Parameters = slices.DeleteFunc(edited.Parameters, func(p Parameter) bool { return p.Name == m.POI })
	}
	return edited
}

// findParameters returns the position of the parameter with a name, or else those of the per-bin set's elements.
func (m *Model) findParameters(name string) ([]int, error) {
	var elements []int
	sets := make(map[string]bool)
	for i, p := range m.Parameters {
		if p.Name == name {
			return []int{i}, nil
		}
		set, _, _ := SplitElement(p.Name)
		sets[set] = true
		if set == name {
			elements = append(elements, i)
		}
	}
	if elements != nil {
		return elements, nil
	}
	if set, _, ok := SplitElement(name); ok && sets[set] {
		return nil, fmt.Errorf("the set %q has no element %q; elements count from 0", set, name)
	}
	return nil, fmt.Errorf("the model has no parameter %q; %s", name, suggest.Phrase(name, slices.Sorted(maps.Keys(sets))))
}
