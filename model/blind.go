package model

import (
	"maps"
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// WithBlinded erases the data of the channels that match a pattern, as for WithChannels.
// Such a channel takes no part in a fit, but its yields are still predicted.
func (m *Model) WithBlinded(patterns ...string) (*Model, error) {
	matched, err := matchNames("channel", patterns, m.channelNames())
	if err != nil || len(matched) == 0 || !m.HasData() {
		return m, err
	}
	edited := m.clone()
	for i, c := range edited.Channels {
		if matched[c.Name] {
			edited.Channels[i].Data, edited.Channels[i].Blinded = make([]float64, c.Bins()), true
		}
	}
	edited.Notes = append(edited.Notes, "blinded, so that their data play no part: "+suggest.List(slices.Sorted(maps.Keys(matched))))
	return edited, nil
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

// HasOpenData reports whether some channel has data that are not blinded.
func (m *Model) HasOpenData() bool {
	return m.HasData() && slices.ContainsFunc(m.Channels, func(c Channel) bool { return !c.Blinded })
}
