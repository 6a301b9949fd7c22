package model

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
)

// Checked returns the model as inference needs it, or an error that names the place of a fault. Where a bin's nominal
// background total is negative, it sets the bin's backgrounds and their variations to zero, with a note.
// A negative total that comes of a scale is an error instead.
// It does not change m, and returns it if all is well.
func (m *Model) Checked() (*Model, error) {
	v := validator{Model: m}
	if err := v.validate(); err != nil {
		return nil, err
	}
	start := func(name string) float64 { return m.Parameters[v.index[name]].Init }
	repaired := m
	for i, c := range m.Channels {
		bins, err := m.negativeBins(&c, start)
		if err != nil {
			return nil, err
		}
		if len(bins) == 0 || slices.ContainsFunc(c.Samples, func(s Sample) bool { return s.Density != nil }) { // which a fit may raise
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

// CheckStart is the part of Checked that refuses a scale which has no value, or makes a bin's total negative, where the parameters start.
func (m *Model) CheckStart() error {
	if !m.anySample(m.isSigned) {
		return nil
	}
	starts := m.Starts()
	for _, c := range m.Channels {
		if _, err := m.negativeBins(&c, func(name string) float64 { return starts[name] }); err != nil {
			return err
		}
	}
	return nil
}

// isSigned reports whether a sample's negative yields are meant, as those of interference are.
func (m *Model) isSigned(s *Sample) bool {
	return s.ScaledAt != "" || slices.ContainsFunc(s.Formulas, func(f Formula) bool { return slices.ContainsFunc(f.Parameters, m.IsPOI) })
}

// A tally adds up the yields of a bin where the parameters start.
type tally struct {
	signal, background float64
	// lowest is the signed sample with the most negative yield, if there is one. isMeant says that a signed background is negative.
	lowest  *Sample
	yield   float64
	isMeant bool
}

// negativeBins returns the bins whose plain backgrounds make the background total negative at the start.
// It is an error if a signed sample makes the whole total negative.
func (m *Model) negativeBins(c *Channel, start func(parameter string) float64) (bins []int, err error) {
	if !slices.ContainsFunc(c.Samples, func(s Sample) bool { return slices.Min(s.Yields) < 0 || m.isSigned(&s) }) {
		return nil, nil
	}
	tallies := make([]tally, c.Bins())
	for i := range c.Samples {
		s := &c.Samples[i]
		scale, isSignal, isSigned := s.Scale(start), m.IsSignal(s), m.isSigned(s)
		if isSigned && !finite.Is(scale) {
			return nil, s.faultAtStart(c.Name, start, "its scale is %g", scale)
		}
		for bin, y := range s.Yields {
			if s.Morph.Clip {
				y = max(y, 0)
			}
			t := &tallies[bin]
			if y *= scale; isSignal {
				t.signal += y
			} else {
				t.background, t.isMeant = t.background+y, t.isMeant || isSigned && y < 0
			}
			if isSigned && y < t.yield {
				t.lowest, t.yield = s, y
			}
		}
	}
	const rounding = 1e-12 // of templates that cancel exactly
	for bin, t := range tallies {
		if t.background < 0 && !t.isMeant {
			bins, t.background = append(bins, bin), 0
		}
		if total := t.signal + t.background; t.lowest != nil && total < rounding*t.yield {
			return nil, t.lowest.faultAtStart(c.Name, start, "its yield of %.6g in %s brings the total there to %.6g", t.yield, describeBins([]int{bin}, c.Edges), total)
		}
	}
	return bins, nil
}

// faultAtStart names a sample's place, with its channel if that is given, and the values of the parameters that scale it.
func (s *Sample) faultAtStart(channel string, start func(parameter string) float64, format string, args ...any) error {
	var names []string
	for _, f := range s.Factors {
		names = append(names, f.Parameter)
	}
	for _, f := range s.Formulas {
		names = append(names, f.Parameters...)
	}
	var values string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		values += fmt.Sprintf(", %s = %g", name, start(name))
	}
	place := fmt.Sprintf("sample %q", s.Name)
	if channel != "" {
		place = fmt.Sprintf("channel %q: %s", channel, place)
	}
	if s.ScaledAt != "" {
		place = s.ScaledAt + ": " + place
	}
	return fmt.Errorf("%s: at the start%s, %s; correct the scale, or start where every bin expects zero events or more, in the file or with the option Set",
		place, values, fmt.Sprintf(format, args...))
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
