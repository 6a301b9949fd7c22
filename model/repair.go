package model

import (
	"slices"
)

// Checked returns the model as inference needs it, or an error that names the place of a fault. Where a bin's nominal
// background total is negative, it sets the bin's backgrounds and their variations to zero, with a note.
// It does not change m, and returns it if all is well.
func (m *Model) Checked() (*Model, error) {
	v := validator{Model: m}
	if err := v.validate(); err != nil {
		return nil, err
	}
	repaired := m
	for i, c := range m.Channels {
		bins := m.negativeBins(&c, v.index)
		if len(bins) == 0 {
			continue
		}
		if repaired == m {
			repaired = m.clone()
		}
		for j := range c.Samples {
			if s := &repaired.Channels[i].Samples[j]; !m.IsSignal(s) {
				s.emptyBins(bins)
			}
		}
		repaired.note(c.Name, "the background total is negative in %s, so the backgrounds and their variations are set to zero there",
			describeBins(bins, c.Edges))
	}
	return repaired, nil
}

// negativeBins returns the bins whose backgrounds, times their factors' initial values, sum to less than zero.
func (m *Model) negativeBins(c *Channel, index map[string]int) []int {
	if !slices.ContainsFunc(c.Samples, func(s Sample) bool { return slices.Min(s.Yields) < 0 }) {
		return nil
	}
	totals := make([]float64, c.Bins())
	for i := range c.Samples {
		s := &c.Samples[i]
		if m.IsSignal(s) {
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
	s.Shapes = changed(s.Shapes, func(shape *Shape) { shape.Up, shape.Down = emptied(shape.Up), emptied(shape.Down) })
	s.BinErrors = changed(s.BinErrors, func(e *BinError) { e.Errors = emptied(e.Errors) })
}
