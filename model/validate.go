package model

import (
	"errors"
	"fmt"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// The largest model that is accepted.
const (
	MaxBins       = 100_000
	maxParameters = 500_000
)

// Checked returns the model as inference needs it, or an error that names the place of a fault. Where a bin's nominal
// background total is negative, it sets the bin's backgrounds and their variations to zero, with a note.
// It does not change m, and returns it if all is well.
func (m *Model) Checked() (*Model, error) {
	v, err := m.validated()
	if err != nil {
		return nil, err
	}
	return m.withoutNegativeBackground(v.index), nil
}

// Validate reports the first fault in the model's structure or numbers. A model may still await its signal.
func (m *Model) Validate() error {
	_, err := m.validated()
	return err
}

// CheckPOI returns an error unless the model has a parameter of interest, and a sample that depends on it.
func (m *Model) CheckPOI() error {
	if m.POI == "" {
		return errors.New("the model has no parameter of interest; name one with the option POI")
	}
	if m.anySample(func(s *Sample) bool { return s.Uses(m.POI) }) {
		return nil
	}
	used := m.usedParameters()
	if used[m.POI] {
		return nil
	}
	var factors []string
	for _, p := range m.Parameters {
		if used[p.Name] && p.Constraint.Shape == Unconstrained {
			factors = append(factors, p.Name)
		}
	}
	remedy := "add a signal with the option Patches, the option Patchset or the option Signal"
	if len(factors) > 0 {
		remedy += ", or choose another with the option POI; " + suggest.Phrase(m.POI, factors)
	}
	return fmt.Errorf("no sample uses the parameter of interest %q: %s", m.POI, remedy)
}

// A validator walks a model once.
type validator struct {
	model *Model
	index map[string]int
	uses  []parameterUse
	// sample counts the samples visited so far.
	sample int32
}

// A parameterUse records for each kind of modifier
// that a sample may hold only once per parameter, the last sample that did.
type parameterUse struct {
	factor, rate, shape int32
}

func (m *Model) validated() (*validator, error) {
	if err := m.validateSize(); err != nil {
		return nil, err
	}
	n := len(m.Parameters)
	v := &validator{model: m, index: make(map[string]int, n), uses: make([]parameterUse, n)}
	for i := range m.Parameters {
		p := &m.Parameters[i]
		v.index[p.Name] = i
		if len(v.index) <= i {
			return nil, fmt.Errorf("parameter %q is defined twice; rename one", p.Name)
		}
		if err := p.validate(); err != nil {
			return nil, fmt.Errorf("parameter %q: %w", p.Name, err)
		}
	}
	names := make(map[string]bool, len(m.Channels))
	for i := range m.Channels {
		c := &m.Channels[i]
		if names[c.Name] {
			return nil, fmt.Errorf("channel %q appears twice; rename or remove one", c.Name)
		}
		names[c.Name] = true
		if err := v.channel(c); err != nil {
			return nil, fmt.Errorf("channel %q: %w", c.Name, err)
		}
	}
	return v, nil
}

func (m *Model) validateSize() error {
	bins := 0
	for i := range m.Channels {
		bins += m.Channels[i].Bins()
	}
	if len(m.Channels) == 0 {
		return errors.New("the model has no channels")
	}
	return CheckSize(bins, len(m.Parameters))
}

// CheckSize refuses a model that is too large. A reader can call it before it has built all of one.
func CheckSize(bins, parameters int) error {
	switch {
	case bins > MaxBins:
		return fmt.Errorf("the model has more than the limit of %d bins; rebin or drop channels", MaxBins)
	case parameters > maxParameters:
		return fmt.Errorf("the model has more than the limit of %d parameters; rebin or drop per-bin factors", maxParameters)
	}
	return nil
}

func (p *Parameter) validate() error {
	switch {
	case p.Name == "":
		return errors.New("it needs a name")
	case !finite.Is(p.Init):
		return fmt.Errorf("its initial value is %g; give a finite number", p.Init)
	case !(p.Min <= p.Max):
		return fmt.Errorf("its bounds are [%g, %g]; give two numbers, the lower first", p.Min, p.Max)
	case p.Init < p.Min || p.Init > p.Max:
		return fmt.Errorf("its initial value %g lies outside its bounds [%g, %g]; change one of them", p.Init, p.Min, p.Max)
	}
	switch c := p.Constraint; c.Shape {
	case Unconstrained:
	case Gaussian:
		if !finite.Is(c.Observed) || !finite.Is(c.Sigma) || c.Sigma <= 0 {
			return fmt.Errorf("its Gaussian constraint is %g +- %g; both must be finite, and the width above zero", c.Observed, c.Sigma)
		}
	case Poisson:
		if !finite.Is(c.Observed) || !finite.Is(c.Tau) || c.Observed < 0 || c.Tau <= 0 {
			return fmt.Errorf("its Poisson constraint has the count %g and the mean %g; both must be finite, the count zero or more and the mean above zero", c.Observed, c.Tau)
		}
		if p.Init < 0 || p.Init == 0 && c.Observed > 0 {
			return fmt.Errorf("its Poisson constraint rules out the value %g; give one above zero", p.Init)
		}
	default:
		return fmt.Errorf("its constraint has the unknown shape %d", c.Shape)
	}
	return nil
}

func (v *validator) channel(c *Channel) error {
	if len(c.Samples) == 0 {
		return errors.New("it has no samples; add one or remove the channel")
	}
	bins := c.Bins()
	if bins == 0 {
		return fmt.Errorf("sample %q has no bins", c.Samples[0].Name)
	}
	names := make(map[string]bool, len(c.Samples))
	for i := range c.Samples {
		s := &c.Samples[i]
		if names[s.Name] {
			return fmt.Errorf("sample %q appears twice; rename one, or add the two together", s.Name)
		}
		names[s.Name] = true
		if len(s.Yields) != bins {
			return fmt.Errorf("sample %q has %d bins, but sample %q has %d; they must agree", s.Name, len(s.Yields), c.Samples[0].Name, bins)
		}
		if err := v.modifiedSample(s); err != nil {
			return fmt.Errorf("sample %q: %w", s.Name, err)
		}
	}
	if err := validateEdges(c.Edges, bins); err != nil {
		return err
	}
	return v.data(c.Data, bins)
}

func validateEdges(edges []float64, bins int) error {
	if edges != nil && len(edges) != bins+1 {
		return fmt.Errorf("it has %d edges for %d bins; it needs %d", len(edges), bins, bins+1)
	}
	for i := 1; i < len(edges); i++ {
		if !(edges[i-1] < edges[i]) {
			return fmt.Errorf("bin %d runs from %g to %g; edges must increase", i, edges[i-1], edges[i])
		}
	}
	return nil
}

func (v *validator) data(data []float64, bins int) error {
	first := v.model.Channels[0].Name
	switch {
	case data == nil && v.model.HasData():
		return fmt.Errorf("it has no data, but channel %q has; give data for every channel or for none", first)
	case data == nil:
		return nil
	case !v.model.HasData():
		return fmt.Errorf("it has data, but channel %q has none; give data for every channel or for none", first)
	}
	if err := validatePerBin(data, bins); err != nil {
		return fmt.Errorf("data: %w", err)
	}
	for i, n := range data {
		if n < 0 {
			return fmt.Errorf("data: bin %d holds %g; a count cannot be negative", i+1, n)
		}
	}
	return nil
}

// validatePerBin requires one finite number per bin.
func validatePerBin(values []float64, bins int) error {
	if len(values) != bins {
		return fmt.Errorf("%d values for %d bins; give one per bin", len(values), bins)
	}
	for i, x := range values {
		if !finite.Is(x) {
			return fmt.Errorf("bin %d holds %g; give a finite number", i+1, x)
		}
	}
	return nil
}
