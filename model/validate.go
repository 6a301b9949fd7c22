package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// The largest model that is accepted.
const (
	MaxBins       = 1_000_000
	maxParameters = 2_000_000
)

// Validate reports the first fault in the model's structure or numbers. A model may still await its signal.
func (m *Model) Validate() error { return (&validator{Model: m}).validate() }

// CheckPOI returns an error unless the model has a parameter of interest, and a sample that depends on each.
func (m *Model) CheckPOI() error {
	if m.POI == "" {
		return errors.New("the model has no parameter of interest; name one with the option POI")
	}
	unused := func(name string) bool {
		return !m.anySample(func(s *Sample) bool { return s.Uses(name) }) && !m.usedParameters()[name]
	}
	i := slices.IndexFunc(m.POIs(), unused)
	if i < 0 {
		return nil
	}
	poi := m.POIs()[i]
	var factors []string
	used := m.usedParameters()
	for _, p := range m.Parameters {
		if used[p.Name] && p.Constraint.Shape == Unconstrained {
			factors = append(factors, p.Name)
		}
	}
	remedy := "add a signal with the option Patches, the option Patchset or the option Signal"
	if len(factors) > 0 {
		remedy += ", or choose another with the option POI; " + suggest.Phrase(poi, factors)
	}
	return fmt.Errorf("no sample uses the parameter of interest %q: %s", poi, remedy)
}

// A validator walks a model once.
type validator struct {
	*Model
	index map[string]int
	// visited counts the samples so far. lastHolder has, by parameter and kind of modifier, the count at the last one that held it.
	visited    int32
	lastHolder [][modifierKinds]int32
}

func (v *validator) validate() error {
	if len(v.Channels) == 0 {
		return errors.New("the model has no channels")
	}
	if !slices.ContainsFunc(v.Channels, func(c Channel) bool { return !c.Validation }) {
		return errors.New("every channel is a validation region; leave at least one to fit")
	}
	bins := 0
	for _, c := range v.Channels {
		bins += c.Bins()
	}
	if err := CheckSize(bins, len(v.Parameters)); err != nil {
		return err
	}
	v.index, v.lastHolder = make(map[string]int, len(v.Parameters)), make([][modifierKinds]int32, len(v.Parameters))
	for i, p := range v.Parameters {
		v.index[p.Name] = i
		if len(v.index) <= i {
			return fmt.Errorf("parameter %q is defined twice; rename one", p.Name)
		}
		if err := p.validate(); err != nil {
			return fmt.Errorf("parameter %q: %w", p.Name, err)
		}
		if p.Choices != nil && v.IsPOI(p.Name) {
			return fmt.Errorf("%q is discrete, so it cannot be a parameter of interest; infer.Functions compares its choices", p.Name)
		}
	}
	if name, repeated := firstRepeated(v.ChannelNames()); repeated {
		return fmt.Errorf("channel %q appears twice; rename or remove one", name)
	}
	return checkEach("channel", v.Channels, func(c *Channel) (string, error) { return c.Name, v.channel(c) })
}

// checkEach returns the first error of a check on each item, after the items' kind and that one's name, if it has one.
func checkEach[T any](kind string, items []T, check func(*T) (name string, err error)) error {
	for i := range items {
		name, err := check(&items[i])
		if err != nil && name == "" {
			return fmt.Errorf("%s: %w", kind, err)
		} else if err != nil {
			return fmt.Errorf("%s %q: %w", kind, name, err)
		}
	}
	return nil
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
		if !finite.Is(c.Observed) || !finite.Is(c.Sigma) || c.Sigma <= 0 || !finite.Is(c.SigmaBelow) || c.SigmaBelow < 0 {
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
	return p.validateChoices()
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
	return cmp.Or(v.data(c.Data, bins), v.spectrum(c))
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
	first := v.Channels[0].Name
	switch {
	case data == nil && v.HasData():
		return fmt.Errorf("it has no data, but channel %q has; give data for every channel or for none", first)
	case data == nil:
		return nil
	case !v.HasData():
		return fmt.Errorf("it has data, but channel %q has none; give data for every channel or for none", first)
	}
	if err := cmp.Or(validatePerBin(data, bins), refuseNegative("a count", data)); err != nil {
		return fmt.Errorf("data: %w", err)
	}
	return nil
}

func refuseNegative(what string, values []float64) error {
	if i := slices.IndexFunc(values, func(x float64) bool { return x < 0 }); i >= 0 {
		return fmt.Errorf("bin %d holds %g; %s cannot be negative", i+1, values[i], what)
	}
	return nil
}

// validatePerBin requires one finite number per bin.
func validatePerBin(values []float64, bins int) error {
	if len(values) != bins {
		return fmt.Errorf("%d values for %d bins; give one per bin", len(values), bins)
	}
	if finite.Is(floats.Sum(values)) { // which is quicker than looking at each
		return nil
	}
	for i, x := range values {
		if !finite.Is(x) {
			return fmt.Errorf("bin %d holds %g; give a finite number", i+1, x)
		}
	}
	return nil
}
