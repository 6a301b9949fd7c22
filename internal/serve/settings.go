package serve

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/model"
)

// settings are what pyhf and spey keep beside a model's file: whole vectors about the parameters, and how to interpolate.
type settings struct {
	// Names lists the parameters that the vectors are about. Their bounds hold in every calculation.
	Names              []string
	Init, Lower, Upper []float64
	Fixed              []bool
	// Auxiliary, unless it is empty, replaces the measurements of those that are constrained, even if they are fixed.
	Auxiliary []float64
	// POI, Rates and Shapes, unless they are empty, replace the parameters of interest and the interpolations, by pyhf's codes.
	POI, Rates, Shapes string
	// Clip keeps each sample's bins at or above zero.
	Clip bool
}

var interpolations = map[string]model.Interpolation{
	"code0": model.Piecewise, "code1": model.Piecewise, "code2": model.Parabolic, "code4": model.Polynomial, "code4p": model.Polynomial,
}

// apply returns a copy of a model with the settings. Compiling checks it.
func (s settings) apply(source *model.Model) (*model.Model, error) {
	m := *source
	if s.POI != "" {
		m.POI, m.OtherPOIs = s.POI, nil
	}
	m.Parameters = slices.Clone(m.Parameters)
	if err := s.setParameters(m.Parameters); err != nil {
		return nil, err
	}
	if s.Rates == "" && s.Shapes == "" && !s.Clip {
		return &m, nil
	}
	m.Channels = slices.Clone(m.Channels)
	for i := range m.Channels {
		samples := slices.Clone(m.Channels[i].Samples)
		for j := range samples {
			s.setSample(&samples[j])
		}
		m.Channels[i].Samples = samples
	}
	return &m, nil
}

func (s settings) setParameters(parameters []model.Parameter) error {
	n := len(s.Names)
	if len(s.Init) != n || len(s.Lower) != n || len(s.Upper) != n || len(s.Fixed) != n || len(s.Auxiliary) != n && len(s.Auxiliary) != 0 {
		return errors.New("the settings need an entry for each parameter that they name")
	}
	byName := make(map[string]*model.Parameter, len(parameters))
	for i := range parameters {
		byName[parameters[i].Name] = &parameters[i]
	}
	for i, name := range s.Names {
		p := byName[name]
		if p == nil {
			return fmt.Errorf("the model has no parameter %q", name)
		}
		if p.Min != s.Lower[i] || p.Max != s.Upper[i] {
			p.Customary = [2]float64{}
		}
		p.Init, p.Min, p.Max, p.Strict = s.Init[i], s.Lower[i], s.Upper[i], true
		p.Fixed = s.Fixed[i] || p.Min == p.Max
		if len(s.Auxiliary) > 0 && p.Constraint.Shape != model.Unconstrained {
			p.Constraint.Observed = s.Auxiliary[i]
		}
	}
	return nil
}

func (s settings) setSample(sample *model.Sample) {
	sample.Morph.Clip = sample.Morph.Clip || s.Clip
	if code, given := interpolations[s.Rates]; given {
		sample.Rates = slices.Clone(sample.Rates)
		for i := range sample.Rates {
			sample.Rates[i].Interpolation = code
		}
	}
	if code, given := interpolations[s.Shapes]; given {
		sample.Shapes = slices.Clone(sample.Shapes)
		for i := range sample.Shapes {
			sample.Shapes[i].Interpolation = code
		}
	}
}
