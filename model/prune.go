package model

import (
	"cmp"
	"fmt"
	"slices"
)

// WithoutSamples drops the samples that match a pattern, as WithoutChannels drops channels.
func (m *Model) WithoutSamples(patterns ...string) (*Model, error) {
	matched, err := matchNames("sample", patterns, m.sampleNames())
	if err != nil {
		return nil, err
	}
	edited := m.clone()
	for i := range edited.Channels {
		c := &edited.Channels[i]
		c.Samples = slices.DeleteFunc(c.Samples, func(s Sample) bool { return matched[s.Name] })
		if len(c.Samples) == 0 {
			return nil, fmt.Errorf("no sample is left in channel %q; keep one, or drop the channel", c.Name)
		}
	}
	return edited.dropUnused(m.usedParameters()), nil
}

// WithoutParameters drops the parameters and per-bin sets that match a pattern, with their
// modifiers: a factor becomes 1, and a systematic leaves its samples nominal.
func (m *Model) WithoutParameters(patterns ...string) (*Model, error) {
	positions, err := m.MatchParameters(patterns...)
	if err != nil {
		return nil, err
	}
	blank := Renaming{Parameters: map[string]string{}}
	for _, i := range positions {
		blank.Parameters[m.Parameters[i].Name] = ""
	}
	dropped := func(name string) bool { return blank.parameter(name) != name }
	if i := slices.IndexFunc(m.POIs(), dropped); i >= 0 {
		return nil, fmt.Errorf("%q is a parameter of interest, and cannot be dropped", m.POIs()[i])
	}
	for s := range m.samples {
		if i := slices.IndexFunc(s.Density.Parameters(), dropped); i >= 0 {
			return nil, fmt.Errorf("the density of %q needs %q; fix that parameter instead of dropping it", s.Name, s.Density.Parameters()[i])
		}
		for _, f := range s.Formulas {
			if i := slices.IndexFunc(f.Parameters, dropped); i >= 0 {
				return nil, fmt.Errorf("the formula %q needs %q; fix that parameter instead of dropping it", f.Name, f.Parameters[i])
			}
		}
	}
	for _, p := range m.Penalties {
		if i := slices.IndexFunc(p.Parameters, dropped); i >= 0 {
			return nil, fmt.Errorf("the penalty %q needs %q; fix that parameter instead of dropping it", p.Name, p.Parameters[i])
		}
	}
	edited := m.renamed(blank)
	edited.Parameters = slices.DeleteFunc(edited.Parameters, func(p Parameter) bool { return p.Name == "" })
	for s := range edited.samples {
		s.Factors = slices.DeleteFunc(s.Factors, func(f Factor) bool { return f.Parameter == "" })
		s.Rates = slices.DeleteFunc(s.Rates, func(r Rate) bool { return r.Parameter == "" })
		s.Shapes = slices.DeleteFunc(s.Shapes, func(shape Shape) bool { return shape.Parameter == "" })
		s.BinFactors = slices.DeleteFunc(s.BinFactors, func(f BinFactor) bool { return cmp.Or(f.Parameters...) == "" })
		s.BinErrors = slices.DeleteFunc(s.BinErrors, func(e BinError) bool { return cmp.Or(e.Parameters...) == "" })
	}
	return edited, nil
}

// WithoutUnused drops the parameters that no sample names, except those of interest.
func (m *Model) WithoutUnused() *Model {
	used, pruned := m.usedParameters(), m.clone()
	pruned.Parameters = slices.DeleteFunc(pruned.Parameters, func(p Parameter) bool { return !used[p.Name] && !m.IsPOI(p.Name) })
	return pruned
}

// WithoutIdlePOI drops a parameter of interest that no sample uses, with a note, so that the background can be fitted.
func (m *Model) WithoutIdlePOI() *Model {
	if len(m.POIs()) != 1 || m.usedParameters()[m.POI] {
		return m
	}
	edited := m.withPOIsNamed()
	edited.Notes = append(edited.Notes, fmt.Sprintf("no sample uses the parameter of interest %q, so this is a fit of the background alone", m.POI))
	return edited
}
