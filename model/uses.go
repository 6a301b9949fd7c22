package model

import (
	"math"
	"slices"
	"strconv"

	"github.com/wilks-hep/wilks/internal/formula"
)

// Uses reports whether a parameter scales the sample, as a factor or in a formula.
func (s *Sample) Uses(parameter string) bool {
	return slices.Contains(s.Factors, Factor{parameter}) || s.inFormula(parameter)
}

func (s *Sample) inFormula(parameter string) bool {
	return slices.ContainsFunc(s.Formulas, func(f Formula) bool { return slices.Contains(f.Parameters, parameter) })
}

func (s *Sample) isVariedBy(parameter string) bool {
	return s.Density.takes(parameter) || s.interpolates(parameter)
}

// interpolates reports whether a parameter drives a Rate or a Shape.
func (s *Sample) interpolates(parameter string) bool {
	return slices.ContainsFunc(s.Rates, func(r Rate) bool { return r.Parameter == parameter }) ||
		slices.ContainsFunc(s.Shapes, func(shape Shape) bool { return shape.Parameter == parameter })
}

// Starts returns the parameters' initial values, by name.
func (m *Model) Starts() map[string]float64 {
	starts := make(map[string]float64, len(m.Parameters))
	for _, p := range m.Parameters {
		starts[p.Name] = p.Init
	}
	return starts
}

// samples yields those of all channels.
func (m *Model) samples(yield func(*Sample) bool) {
	m.anySample(func(s *Sample) bool { return !yield(s) })
}

func (m *Model) anySample(holds func(*Sample) bool) bool {
	for _, c := range m.Channels {
		for i := range c.Samples {
			if holds(&c.Samples[i]) {
				return true
			}
		}
	}
	return false
}

// InFormula reports whether a formula of some sample takes a parameter.
func (m *Model) InFormula(parameter string) bool {
	return m.anySample(func(s *Sample) bool { return s.inFormula(parameter) })
}

// HasSignal reports whether a parameter of interest can change a yield: whether it scales a sample that is not empty, or acts in some other way.
func (m *Model) HasSignal() bool {
	return !m.anySample(m.IsSignal) || m.anySample(func(s *Sample) bool {
		return m.IsSignal(s) && slices.ContainsFunc(s.Yields, func(yield float64) bool { return yield != 0 })
	})
}

// Scale returns the product of the sample's Factors and Formulas where the parameters have some values.
// It is NaN if a formula is not well formed.
func (s *Sample) Scale(value func(parameter string) float64) float64 {
	scale := 1.0
	for _, f := range s.Factors {
		scale *= value(f.Parameter)
	}
	for _, f := range s.Formulas {
		names, values := make([]string, len(f.Parameters)), make([]float64, len(f.Parameters))
		for i, name := range f.Parameters {
			names[i], values[i] = "x"+strconv.Itoa(i), value(name)
		}
		compiled, err := formula.Compile(f.Expression, names)
		if err != nil {
			return math.NaN()
		}
		scale *= compiled.Eval(values, nil)
	}
	return scale
}

// usedParameters returns the set of names that the modifiers and the penalties hold.
func (m *Model) usedParameters() map[string]bool {
	used := make(map[string]bool, len(m.Parameters))
	mark := func(names ...string) {
		for _, name := range names {
			used[name] = true
		}
	}
	for _, p := range m.Penalties {
		mark(p.Parameters...)
	}
	for s := range m.samples {
		mark(s.Density.Parameters()...)
		for _, f := range s.Factors {
			mark(f.Parameter)
		}
		for _, r := range s.Rates {
			mark(r.Parameter)
		}
		for _, shape := range s.Shapes {
			mark(shape.Parameter)
		}
		for _, f := range s.Formulas {
			mark(f.Parameters...)
		}
		for _, f := range s.BinFactors {
			mark(f.Parameters...)
		}
		for _, e := range s.BinErrors {
			mark(e.Parameters...)
		}
	}
	return used
}

// ChannelNames returns the channels' names, in order.
func (m *Model) ChannelNames() []string {
	names := make([]string, len(m.Channels))
	for i, c := range m.Channels {
		names[i] = c.Name
	}
	return names
}

// sampleNames returns each name that a sample has in some channel, in sorted order.
func (m *Model) sampleNames() []string {
	var names []string
	for s := range m.samples {
		names = append(names, s.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// parameterAndSetNames returns each name of a parameter or a per-bin set once, with those of the sets' elements last.
func (m *Model) parameterAndSetNames() []string {
	var names, elements []string
	seen := make(map[string]bool, len(m.Parameters))
	for _, p := range m.Parameters {
		set, _, isElement := SplitElement(p.Name)
		if !seen[set] {
			names, seen[set] = append(names, set), true
		}
		if isElement {
			elements = append(elements, p.Name)
		}
	}
	return append(names, elements...)
}
