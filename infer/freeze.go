package infer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// FixAtBest returns the model with the parameters that match some patterns, as for model.Model.MatchParameters,
// held at the values that Fit gives them. Blinded channels play no part in that fit.
func FixAtBest(ctx context.Context, m *model.Model, patterns ...string) (*model.Model, error) {
	if len(patterns) == 0 {
		return m, nil
	}
	if !m.HasData() {
		return nil, errors.New("the model has no data, and so no best fit to hold parameters at; hold them at their starts, or use infer.Asimov")
	}
	c, err := Compile(m)
	if err != nil {
		return nil, err
	}
	open, err := c.forPredictions()
	if err != nil {
		return nil, err
	}
	d, err := diagnose(ctx, open.inner(), 0)
	if err != nil {
		return nil, err
	}
	best := make(Hypothesis, len(d.Parameters))
	for i, p := range d.Parameters {
		best[p.Name] = d.Best.X[i]
	}
	var settings []string
	held := m
	for _, pattern := range patterns {
		found, err := m.MatchParameters(pattern)
		if err != nil {
			return nil, err
		}
		if found = slices.DeleteFunc(found, func(i int) bool { return m.Parameters[i].Fixed }); len(found) == 0 {
			return nil, fmt.Errorf("%q matches only parameters that are fixed already, and so have no best fit; leave out one of the two settings", pattern)
		}
		for _, i := range found {
			name := m.Parameters[i].Name
			settings = append(settings, fmt.Sprintf("%s = %.4g", name, best[name]))
		}
		if held, err = held.WithFixedAt(pattern, best); err != nil {
			return nil, err
		}
	}
	held.Notes = append(held.Notes, "held at the best fit to "+suggest.List(fittedChannels(m))+": "+suggest.List(settings))
	return held, nil
}
