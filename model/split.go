package model

import (
	"fmt"
	"maps"
	"slices"
)

// A ChannelGroup is some channels that share a Parameter.
type ChannelGroup struct {
	Name, Parameter string
	Channels        []string
}

// WithPOIPerChannel gives each fitted channel that has signal a free copy of the first parameter of interest, in its place.
// The channels that match the patterns of a name, as for WithChannels, share one. The copies are the new parameters of interest.
func (m *Model) WithPOIPerChannel(patterns map[string][]string) (*Model, []ChannelGroup, error) {
	groupOf, err := m.channelGroups(patterns)
	if err != nil {
		return nil, nil, err
	}
	edited := m.clone()
	original := slices.IndexFunc(m.Parameters, func(p Parameter) bool { return p.Name == m.POI })
	if original < 0 {
		return nil, nil, m.CheckPOI()
	}
	penalised := slices.ContainsFunc(m.Penalties, func(p Penalty) bool { return slices.Contains(p.Parameters, m.POI) })
	if penalised || m.Parameters[original].Constraint.Shape != Unconstrained {
		return nil, nil, fmt.Errorf("%q has a constraint or a penalty, which cannot be shared out among the channels; choose another with the option POI", m.POI)
	}
	edited.Parameters[original].Fixed = true // it stays in the other channels
	var groups []ChannelGroup
	var copies []string
	for i, c := range m.Channels {
		one := &Model{Channels: m.Channels[i : i+1], POI: m.POI}
		if c.Blinded || c.Validation || !one.usedParameters()[m.POI] || !one.HasSignal() {
			continue
		}
		p := m.Parameters[original]
		p.Name, p.Fixed = m.POI+" in "+groupOf[c.Name], false
		k := slices.Index(copies, p.Name)
		if k < 0 {
			k, copies = len(copies), append(copies, p.Name)
			groups = append(groups, ChannelGroup{Name: groupOf[c.Name], Parameter: p.Name})
			edited.Parameters = append(edited.Parameters, p)
		}
		groups[k].Channels = append(groups[k].Channels, c.Name)
		edited.Channels[i] = one.renamed(Renaming{Parameters: map[string]string{m.POI: p.Name}}).Channels[0]
	}
	edited.setPOIs(slices.Concat(copies, m.OtherPOIs))
	return edited, groups, nil
}

// channelGroups returns the name of each channel's group, which is its own if no pattern matches it.
func (m *Model) channelGroups(patterns map[string][]string) (map[string]string, error) {
	groupOf, names := make(map[string]string), m.ChannelNames()
	for _, group := range slices.Sorted(maps.Keys(patterns)) {
		matched, err := matchNames("channel", patterns[group], names)
		if err != nil {
			return nil, fmt.Errorf("the group %q: %w", group, err)
		}
		for _, name := range slices.Sorted(maps.Keys(matched)) {
			if other, taken := groupOf[name]; taken {
				return nil, fmt.Errorf("channel %q is in the groups %q and %q; keep it in one", name, other, group)
			}
			groupOf[name] = group
		}
	}
	for _, name := range names {
		if _, grouped := groupOf[name]; !grouped {
			if patterns[name] != nil {
				return nil, fmt.Errorf("the group %q has the name of a channel that is not in it; rename the group", name)
			}
			groupOf[name] = name
		}
	}
	return groupOf, nil
}
