package model

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// clone returns a model whose lists of channels, samples, parameters and notes may be changed.
// The samples' yields and modifiers are still shared.
func (m *Model) clone() *Model {
	c := *m
	c.Channels, c.Parameters, c.Notes = slices.Clone(m.Channels), slices.Clone(m.Parameters), slices.Clip(m.Notes)
	c.Penalties = slices.Clip(m.Penalties)
	for i := range c.Channels {
		c.Channels[i].Samples = slices.Clone(c.Channels[i].Samples)
	}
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
	return edited.dropUnused(m.usedParameters()), nil
}

// dropUnused removes from a clone those of some parameters that no sample names, except those of interest.
func (m *Model) dropUnused(among map[string]bool) *Model {
	used := m.usedParameters()
	m.Parameters = slices.DeleteFunc(m.Parameters, func(p Parameter) bool { return among[p.Name] && !used[p.Name] && !m.IsPOI(p.Name) })
	return m
}

// MatchParameters returns the positions of the parameters that match a pattern, as for WithChannels.
// The name of a per-bin set matches all its elements, and that of a group its members. Where a parameter has a group's name, the group is group:NAME.
func (m *Model) MatchParameters(patterns ...string) (found []int, err error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	names := m.parameterAndSetNames()
	var groups []string
	for _, p := range m.Parameters {
		for _, group := range p.Groups {
			if !slices.Contains(groups, group) {
				groups = append(groups, group)
			}
		}
	}
	var ofNames, ofGroups []string
	for _, pattern := range patterns {
		if group := strings.TrimPrefix(pattern, "group:"); slices.Contains(groups, group) && !slices.Contains(names, pattern) {
			ofGroups = append(ofGroups, group)
			continue
		}
		ofNames = append(ofNames, pattern)
		if set, _, ok := SplitElement(pattern); ok && slices.Contains(names, set) && !slices.Contains(names, pattern) {
			return nil, fmt.Errorf("the set %q has no element %q; elements count from 0", set, pattern)
		}
	}
	matched, err := matchNames("parameter", ofNames, names, groups...)
	for i, p := range m.Parameters {
		if set, _, _ := SplitElement(p.Name); matched[p.Name] || matched[set] ||
			slices.ContainsFunc(p.Groups, func(group string) bool { return slices.Contains(ofGroups, group) }) {
			found = append(found, i)
		}
	}
	return found, err
}

// WidestFirst returns patterns in the order in which to apply them, so that the one that matches fewer parameters has the last word.
// Of equals, those with wildcards go first.
func (m *Model) WidestFirst(patterns []string) []string {
	if len(patterns) < 2 {
		return patterns
	}
	width := make(map[string]int)
	for _, pattern := range patterns {
		found, _ := m.MatchParameters(pattern) // Applying it reports a fault.
		if width[pattern] = 2 * len(found); strings.ContainsAny(pattern, "*?") {
			width[pattern]++
		}
	}
	return slices.SortedFunc(slices.Values(patterns), func(a, b string) int {
		return cmp.Or(width[b]-width[a], len(a)-len(b), strings.Compare(a, b))
	})
}

// matchNames returns the set of names that match a pattern. kind says what they are the names of. An error may also suggest the others.
func matchNames(kind string, patterns, names []string, others ...string) (map[string]bool, error) {
	matched := make(map[string]bool)
	for _, pattern := range patterns {
		found := slices.Contains(names, pattern)
		if found { // or "stat[1]" would match "stat1" too
			matched[pattern] = true
			continue
		}
		for _, name := range names {
			// A slash is an ordinary character in a name, so it is hidden from path.Match.
			if ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00")); ok {
				matched[name], found = true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("no %s matches %q; %s", kind, pattern, suggest.Phrase(pattern, slices.Concat(names, others)))
		}
	}
	return matched, nil
}

// WithFixed holds the parameters that match a pattern at a value, widening their bounds if need be. A constraint stays as it is.
func (m *Model) WithFixed(pattern string, value float64) (*Model, error) {
	return m.editParameters(pattern, func(p *Parameter) { p.fixAt(value) })
}

// WithFixedAt is WithFixed with a value for each parameter, by name. One that has none is held at its start.
func (m *Model) WithFixedAt(pattern string, values map[string]float64) (*Model, error) {
	return m.editParameters(pattern, func(p *Parameter) {
		value, given := values[p.Name]
		if !given {
			value = p.Init
		}
		p.fixAt(value)
	})
}

func (p *Parameter) fixAt(value float64) {
	p.Init, p.Fixed = value, true
	p.Min, p.Max = min(p.Min, value), max(p.Max, value)
}

// WithFreed lets the parameters that match a pattern float.
func (m *Model) WithFreed(pattern string) (*Model, error) {
	return m.editParameters(pattern, func(p *Parameter) { p.Fixed = false })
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
	found, err := m.MatchParameters(pattern)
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
