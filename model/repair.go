package model

import (
	"fmt"
	"slices"
)

// withoutNegativeBackground empties the backgrounds of each bin where their nominal total
// is negative. index gives each parameter's position.
func (m *Model) withoutNegativeBackground(index map[string]int) *Model {
	repaired := m
	for i := range m.Channels {
		c := &m.Channels[i]
		bins := m.negativeBins(c, index)
		if len(bins) == 0 {
			continue
		}
		if repaired == m {
			repaired = m.clone()
		}
		samples := slices.Clone(c.Samples)
		for j := range samples {
			if !samples[j].Uses(m.POI) {
				samples[j].emptyBins(bins)
			}
		}
		repaired.Channels[i].Samples = samples
		repaired.Notes = append(repaired.Notes, fmt.Sprintf(
			"channel %q: the background total is negative in %s, so the backgrounds and their variations are set to zero there",
			c.Name, describeBins(bins, c.Edges)))
	}
	return repaired
}

// negativeBins returns the bins whose backgrounds, times their factors' initial values, sum to less than zero.
func (m *Model) negativeBins(c *Channel, index map[string]int) []int {
	if !slices.ContainsFunc(c.Samples, func(s Sample) bool { return slices.Min(s.Yields) < 0 }) {
		return nil
	}
	totals := make([]float64, c.Bins())
	for i := range c.Samples {
		s := &c.Samples[i]
		if s.Uses(m.POI) {
			continue
		}
		scale := s.Scale(func(name string) float64 { return m.Parameters[index[name]].Init })
		for bin, y := range s.Yields {
			if s.Morph.Clip {
				y = max(y, 0)
			}
			totals[bin] += scale * y
		}
	}
	var bins []int
	for bin, total := range totals {
		if total < 0 {
			bins = append(bins, bin)
		}
	}
	return bins
}

// emptyBins gives the sample yields, variations and errors of its own that are zero in the given bins.
func (s *Sample) emptyBins(bins []int) {
	emptied := func(values []float64) []float64 {
		values = slices.Clone(values)
		for _, bin := range bins {
			values[bin] = 0
		}
		return values
	}
	s.Yields = emptied(s.Yields)
	s.Shapes = slices.Clone(s.Shapes)
	for i := range s.Shapes {
		s.Shapes[i].Up, s.Shapes[i].Down = emptied(s.Shapes[i].Up), emptied(s.Shapes[i].Down)
	}
	s.BinErrors = slices.Clone(s.BinErrors)
	for i := range s.BinErrors {
		s.BinErrors[i].Errors = emptied(s.BinErrors[i].Errors)
	}
}
