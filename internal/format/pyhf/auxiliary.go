package pyhf

import (
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/model"
)

// An auxiliary channel stands for Poisson constraints that pyhf has no modifier for.
// These names mark it.
const (
	auxiliaryPrefix = "constraint_"
	auxiliarySample = "constraint"
)

// addAuxiliaryChannel writes Poisson constraints as what they are: counts whose means are tau times the factors.
func (w *writer) addAuxiliaryChannel(factor modifierJSON, parameters []*model.Parameter) {
	means, counts := make([]float64, len(parameters)), make([]float64, len(parameters))
	for i, p := range parameters {
		if means[i], counts[i] = 1, 1; p != nil {
			means[i], counts[i] = p.Constraint.Tau, p.Constraint.Observed
		}
	}
	name := w.auxiliaryNames.Fresh(auxiliaryPrefix + factor.Name)
	w.auxiliary = append(w.auxiliary, channelJSON{name, []sampleJSON{{auxiliarySample, means, []modifierJSON{factor}}}})
	w.out.Observations = append(w.out.Observations, observationJSON{name, counts})
	w.Change("Poisson constraints that pyhf has no modifier for become extra channels, which leaves the likelihood as it is", name)
}

// foldAuxiliaryChannels turns auxiliary channels back into constraints. The likelihood stays
// as it is, but choosing channels or combining models can then no longer lose or share them.
func (b *builder) foldAuxiliaryChannels() {
	b.model.Channels = slices.DeleteFunc(b.model.Channels, func(c model.Channel) bool {
		set := b.auxiliarySet(c)
		if set == nil {
			return false
		}
		for i, tau := range c.Samples[0].Yields {
			set.elements[i].Constraint = model.Constraint{Shape: model.Poisson, Observed: c.Data[i], Tau: tau}
		}
		return true
	})
}

// auxiliarySet returns the free factors that a channel measures, or nil if it is an ordinary channel.
func (b *builder) auxiliarySet(c model.Channel) *parameterSet {
	if !strings.HasPrefix(c.Name, auxiliaryPrefix) || len(c.Samples) != 1 || c.Samples[0].Name != auxiliarySample {
		return nil
	}
	s := c.Samples[0]
	if len(s.Factors)+len(s.BinFactors) != 1 || s.Rates != nil || s.Shapes != nil || len(c.Data) != len(s.Yields) || len(s.Yields) == 0 || slices.Min(s.Yields) <= 0 {
		return nil
	}
	var name string
	if s.Factors != nil {
		name = s.Factors[0].Parameter
	} else {
		name, _, _ = model.SplitElement(s.BinFactors[0].Parameters[0])
	}
	set := b.byName[name]
	if set == nil || len(set.elements) != len(s.Yields) || set.elements[0].Constraint.Shape != model.Unconstrained {
		return nil
	}
	return set
}
