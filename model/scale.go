package model

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Scale multiplies some samples by a formula, in place of the signal strength.
type Scale struct {
	// Samples is SAMPLE or CHANNEL/SAMPLE, each a pattern as for WithChannels.
	Samples string
	// Formula is arithmetic in the names of parameters, such as "r_ggH" or "1 + 0.3*c + 0.1*c^2".
	Formula string
}

func (s Scale) String() string { return fmt.Sprintf("the scale %.80q", s.Samples+"="+s.Formula) }

// WithScales scales samples by formulas, and makes each name in those a parameter of interest. A new one starts at 1.
// It is a signal strength if it only ever stands alone, and otherwise has no bounds. As in Combine's multiSignalModel,
// the last scale that matches a sample holds, and a signal that none matches stays at its nominal yields.
func (m *Model) WithScales(scales ...Scale) (*Model, error) {
	if len(scales) == 0 {
		return m, nil
	}
	edited := m.clone()
	chosen := make(map[*Sample]int)
	formulas := make([]Formula, len(scales))
	for i, scale := range scales {
		samples, err := edited.matchSamples(scale.Samples)
		if err == nil {
			formulas[i], err = NewFormula("", scale.Formula, anyName)
		}
		if err != nil {
			return nil, fmt.Errorf("%v: %w", scale, err)
		}
		for _, s := range samples {
			chosen[s] = i
		}
	}
	strengths := slices.DeleteFunc(m.POIs(), func(name string) bool { return !m.hasNominalAtOne(name) })
	isUsed := make([]bool, len(scales))
	var nominal []string
	for s := range edited.samples {
		if i, matched := chosen[s]; matched {
			s.dropScales(m.POIs())
			s.scaleBy(formulas[i], scales[i].String())
			isUsed[i] = true
		} else if slices.ContainsFunc(strengths, s.Uses) {
			s.dropScales(strengths)
			nominal = append(nominal, s.Name)
		}
	}
	if i := slices.Index(isUsed, false); i >= 0 {
		return nil, fmt.Errorf("%v: later scales take every sample that it matches, as the last match holds; put it after them, or leave it out", scales[i])
	}
	if nominal != nil {
		edited.Notes = append(edited.Notes, "where no scale matches them, these signals stay at their nominal yields: "+suggest.List(slices.Compact(slices.Sorted(slices.Values(nominal)))))
	}
	used := edited.usedParameters()
	pois := slices.DeleteFunc(m.POIs(), func(name string) bool { return !used[name] })
	for i, f := range formulas {
		for _, name := range f.Parameters {
			if err := edited.defineForScale(name); err != nil {
				return nil, fmt.Errorf("%v: %w", scales[i], err)
			}
		}
		pois = append(pois, f.Parameters...)
	}
	return edited.withPOIsNamed(pois...).dropUnused(m.usedParameters()), nil
}

// anyName takes every name for that of a parameter.
func anyName(name string) (Formula, error) {
	if isKeyword(name) || strings.ContainsAny(name, "@[:") {
		return Formula{}, fmt.Errorf("%q is no name; write each parameter by its name, in letters, digits and underscores", name)
	}
	return Variable(name), nil
}

// hasNominalAtOne reports whether a parameter is a plain signal strength, and no coefficient that is declared to start at zero.
func (m *Model) hasNominalAtOne(name string) bool {
	return m.IsStrength(name) && !m.InFormula(name) &&
		!slices.ContainsFunc(m.Parameters, func(p Parameter) bool { return p.Name == name && p.Strict && p.Init == 0 })
}

// defineForScale adds a parameter to a clone that lacks it.
func (m *Model) defineForScale(name string) error {
	for _, p := range m.Parameters {
		if set, _, isElement := SplitElement(p.Name); set == name && isElement {
			return fmt.Errorf("%q is a set of per-bin parameters; choose another name", name)
		} else if p.Name == name {
			return nil
		}
	}
	p := Parameter{Name: name, Init: 1, Max: math.Inf(1)}
	if m.InFormula(name) {
		p.Min, p.Strict = math.Inf(-1), true
	}
	m.Parameters = append(m.Parameters, p)
	return nil
}

// matchSamples returns the samples that match SAMPLE or CHANNEL/SAMPLE.
func (m *Model) matchSamples(pattern string) (samples []*Sample, err error) {
	within := &Model{Channels: m.Channels}
	if i := strings.LastIndexByte(pattern, '/'); i >= 0 && !slices.Contains(m.sampleNames(), pattern) {
		channels, err := matchNames("channel", []string{pattern[:i]}, m.ChannelNames())
		if err != nil {
			return nil, err
		}
		within.Channels = slices.DeleteFunc(slices.Clone(m.Channels), func(c Channel) bool { return !channels[c.Name] })
		pattern = pattern[i+1:]
	}
	names, err := matchNames("sample", []string{pattern}, within.sampleNames())
	for s := range within.samples {
		if names[s.Name] {
			samples = append(samples, s)
		}
	}
	return samples, err
}

// dropScales removes the Factors and Formulas that take one of some parameters.
func (s *Sample) dropScales(parameters []string) {
	among := func(name string) bool { return slices.Contains(parameters, name) }
	s.Factors = slices.DeleteFunc(slices.Clone(s.Factors), func(f Factor) bool { return among(f.Parameter) })
	s.Formulas = slices.DeleteFunc(slices.Clone(s.Formulas), func(f Formula) bool { return slices.ContainsFunc(f.Parameters, among) })
}

// scaleBy gives a sample that is being built a Factor for a bare name, and otherwise the Formula, which it names by its text.
func (s *Sample) scaleBy(f Formula, place string) {
	s.ScaledAt = place
	switch f.Expression {
	case "1":
	case "x0":
		s.MultiplyBy(f.Parameters[0])
	default:
		f.Name = f.inNames()
		s.Formulas = append(s.Formulas, f)
	}
}
