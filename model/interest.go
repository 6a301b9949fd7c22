package model

import "slices"

// POIs returns the names of the parameters of interest.
func (m *Model) POIs() []string {
	if m.POI == "" {
		return nil
	}
	return append([]string{m.POI}, m.OtherPOIs...)
}

// IsPOI reports whether a parameter is of interest.
func (m *Model) IsPOI(name string) bool { return name == m.POI || slices.Contains(m.OtherPOIs, name) }

// IsSignal reports whether a parameter of interest scales a sample.
func (m *Model) IsSignal(s *Sample) bool {
	return s.Uses(m.POI) || slices.ContainsFunc(m.OtherPOIs, s.Uses)
}

// IsStrength reports whether a parameter would be a signal strength if it were of interest: whether it only multiplies samples.
// One that a formula takes as well, as sqrt(mu) does for interference, still is if it has the usual floor at zero.
func (m *Model) IsStrength(name string) bool {
	i := slices.IndexFunc(m.Parameters, func(p Parameter) bool { return p.Name == name })
	if i < 0 {
		return false
	}
	p := m.Parameters[i]
	if m.InFormula(name) {
		multiplies := m.anySample(func(s *Sample) bool { return slices.Contains(s.Factors, Factor{name}) })
		return !p.Strict && p.Min == 0 && (multiplies || p.Customary != [2]float64{})
	}
	return !m.anySample(func(s *Sample) bool {
		return s.isVariedBy(name) || slices.ContainsFunc(s.BinErrors, func(e BinError) bool { return slices.Contains(e.Parameters, name) })
	})
}

// Null returns the hypothesis of no new signal: 0 for each signal strength, and the initial value of any other parameter of interest.
func (m *Model) Null() map[string]float64 {
	null := make(map[string]float64)
	for _, p := range m.Parameters {
		if m.IsPOI(p.Name) {
			null[p.Name] = p.Init
			if m.IsStrength(p.Name) {
				null[p.Name] = 0
			}
		}
	}
	return null
}

// WithPOI makes the parameters that match some patterns, as for MatchParameters, those of interest.
// The former ones stay as nuisance parameters, if any sample uses them.
func (m *Model) WithPOI(patterns ...string) (*Model, error) {
	var names []string
	for _, pattern := range patterns {
		found, err := m.MatchParameters(pattern)
		if err != nil {
			return nil, err
		}
		for _, i := range found {
			names = append(names, m.Parameters[i].Name)
		}
	}
	return m.withPOIsNamed(names...), nil
}

func (m *Model) withPOIsNamed(names ...string) *Model {
	edited, former := m.clone(), make(map[string]bool)
	for _, name := range m.POIs() {
		former[name] = true
	}
	edited.setPOIs(names)
	return edited.dropUnused(former)
}

// setPOIs takes each name once.
func (m *Model) setPOIs(names []string) {
	m.POI, m.OtherPOIs = "", nil
	for _, name := range names {
		if m.POI == "" {
			m.POI = name
		} else if !m.IsPOI(name) {
			m.OtherPOIs = append(m.OtherPOIs, name)
		}
	}
}
