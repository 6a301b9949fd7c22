package model

import (
	"fmt"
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
	if err := m.checkPredicted(matched, "blinded"); err != nil {
		return nil, err
	}
	edited := m.clone()
	for i, c := range edited.Channels {
		if matched[c.Name] {
			edited.Channels[i].Data, edited.Channels[i].Blinded = make([]float64, c.Bins()), true
			if c.Events != nil {
				edited.Channels[i].Events = &Events{}
			}
		}
	}
	edited.Notes = append(edited.Notes, "blinded, so that their data play no part: "+suggest.List(slices.Sorted(maps.Keys(matched))))
	return edited, nil
}

// checkPredicted refuses to set aside the data of channels whose prediction would repeat them.
func (m *Model) checkPredicted(channels map[string]bool, role string) error {
	for _, c := range m.Channels {
		if i := slices.IndexFunc(c.Samples, func(s Sample) bool { return s.FromData }); i >= 0 && channels[c.Name] {
			return fmt.Errorf("channel %q cannot be %s, as the yield of %q starts from its data; give that sample a yield", c.Name, role, c.Samples[i].Name)
		}
	}
	return nil
}

// HasOpenData reports whether some channel has data that may be fitted.
func (m *Model) HasOpenData() bool {
	return m.HasData() && slices.ContainsFunc(m.Channels, func(c Channel) bool { return !c.Blinded && !c.Validation })
}

// HasBlinded reports whether some channel that would be fitted is blinded.
func (m *Model) HasBlinded() bool {
	return slices.ContainsFunc(m.Channels, func(c Channel) bool { return c.Blinded && !c.Validation })
}

// WithValidation makes validation regions of the channels that match a pattern, as for WithChannels.
// Every result is then that of the other channels alone, and a fit also predicts these.
func (m *Model) WithValidation(patterns ...string) (*Model, error) {
	matched, err := matchNames("channel", patterns, m.ChannelNames())
	if err != nil || len(matched) == 0 {
		return m, err
	}
	if err := m.checkPredicted(matched, "a validation region"); err != nil {
		return nil, err
	}
	edited := m.clone()
	for i, c := range edited.Channels {
		edited.Channels[i].Validation = c.Validation || matched[c.Name]
	}
	edited.Notes = append(edited.Notes, "validation regions, whose data are never fitted: "+suggest.List(slices.Sorted(maps.Keys(matched))))
	return edited, nil
}

// WithoutValidation drops the validation regions, and the parameters that only they use. It returns m if there are none.
func (m *Model) WithoutValidation() *Model {
	isValidation := func(c Channel) bool { return c.Validation }
	if !slices.ContainsFunc(m.Channels, isValidation) {
		return m
	}
	edited := m.clone()
	edited.Channels = slices.DeleteFunc(edited.Channels, isValidation)
	return edited.dropUnused(m.usedParameters())
}
