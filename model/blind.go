package model

import (
	"maps"
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// WithBlinded erases the data of the channels that match a pattern, as for WithChannels.
// Such a channel takes no part in a fit, but its yields are still predicted. Tests and limits are then only expected ones.
func (m *Model) WithBlinded(patterns ...string) (*Model, error) {
	matched, err := matchNames("channel", patterns, m.ChannelNames())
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

// HasOpenData reports whether some channel has data that are not blinded.
func (m *Model) HasOpenData() bool {
	return m.HasData() && slices.ContainsFunc(m.Channels, func(c Channel) bool { return !c.Blinded })
}

// HasBlinded reports whether some channel is blinded.
func (m *Model) HasBlinded() bool {
	return slices.ContainsFunc(m.Channels, func(c Channel) bool { return c.Blinded })
}
