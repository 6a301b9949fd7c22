package model

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/finite"
)

// Repeated returns the constraint of n such measurements that agree, whose uncertainty is less by the root of n.
func (c Constraint) Repeated(n float64) Constraint {
	switch c.Shape {
	case Poisson:
		c.Tau, c.Observed = n*c.Tau, n*c.Observed
	case Gaussian:
		c.Sigma, c.SigmaBelow = c.Sigma/math.Sqrt(n), c.SigmaBelow/math.Sqrt(n)
	}
	return c
}

// WithSystematicsScaled multiplies the uncertainties of the systematics that match some patterns, as for MatchParameters.
// The narrowest pattern holds. A factor of 0 fixes a parameter at its measured value. Free factors and parameters of interest stay as they are.
func (m *Model) WithSystematicsScaled(factors map[string]float64) (*Model, error) {
	if len(factors) == 0 {
		return m, nil
	}
	edited := m.clone()
	var settings []string
	for _, pattern := range m.WidestFirst(slices.Collect(maps.Keys(factors))) {
		factor := factors[pattern]
		if !(factor >= 0) || !finite.Is(factor) {
			return nil, fmt.Errorf("the uncertainty of %q is to be multiplied by %g; give a finite factor of zero or more", pattern, factor)
		}
		found, err := m.MatchParameters(pattern)
		if err != nil {
			return nil, err
		}
		if found = slices.DeleteFunc(found, func(i int) bool { return !m.isSystematic(m.Parameters[i]) }); len(found) == 0 {
			return nil, fmt.Errorf("%q matches only free parameters, which have no uncertainty to scale; name a systematic, or use the option Fix", pattern)
		}
		for _, i := range found {
			edited.Parameters[i] = m.Parameters[i].withUncertaintyTimes(factor)
			if err := edited.Parameters[i].validate(); err != nil {
				return nil, fmt.Errorf("parameter %q, with its uncertainty times %g: %w", m.Parameters[i].Name, factor, err)
			}
		}
		settings = append(settings, fmt.Sprintf("%s by %g", pattern, factor))
	}
	edited.Notes = append(edited.Notes, "systematic uncertainties are scaled: "+strings.Join(settings, ", "))
	return edited, nil
}

// isSystematic reports whether a nuisance parameter has a constraint, or moves a rate or a shape within a range, as Combine's lnU does.
func (m *Model) isSystematic(p Parameter) bool {
	return !m.IsPOI(p.Name) && (p.Constraint.Shape != Unconstrained ||
		finite.Is(p.Max-p.Min) && m.anySample(func(s *Sample) bool { return s.interpolates(p.Name) }))
}

func (p Parameter) withUncertaintyTimes(factor float64) Parameter {
	c := p.Constraint
	measured := (p.Min + p.Max) / 2
	switch c.Shape {
	case Gaussian:
		measured = c.Observed
	case Poisson:
		measured = c.Observed / c.Tau
	}
	switch {
	case p.Fixed:
	case factor == 0:
		p.fixAt(min(max(measured, p.Min), p.Max))
	case c.Shape == Unconstrained:
		stretch := func(x float64) float64 { return measured + factor*(x-measured) }
		p.Init, p.Min, p.Max = stretch(p.Init), stretch(p.Min), stretch(p.Max)
	case c.Shape == Poisson && c.Observed == 0: // The uncertainty of no events falls as 1/n.
		p.Constraint = c.Repeated(1 / factor)
	default:
		p.Constraint = c.Repeated(1 / (factor * factor))
	}
	return p
}
