package infer

import (
	"context"
	"maps"
	"slices"

	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A Truth is the hypothesis that pseudo-data come from. The zero value is the nominal background.
type Truth struct {
	// Mu is the value of each signal strength. Any other parameter of interest is at its null value.
	Mu float64
	// Values, if any, take the place of those. They may be those of nuisance parameters too.
	Values Hypothesis
	// Fitted takes the nuisance parameters from the fit to the data at Mu, in place of their nominal values.
	// Blinded channels play no part in that fit.
	Fitted bool
}

// hypothesis returns the values that a truth gives to the parameters of a model.
func (t Truth) hypothesis(m *model.Model) Hypothesis {
	h := m.Null()
	for name := range h {
		if m.IsStrength(name) {
			h[name] = t.Mu
		}
	}
	maps.Copy(h, t.Values)
	return h
}

func (t Truth) describe(m *model.Model) string {
	nuisances := "nominal nuisance parameters"
	if t.Fitted {
		nuisances = "nuisance parameters fitted to the data"
	}
	if h := t.hypothesis(m); len(h) > 0 {
		return h.String() + " and " + nuisances
	}
	return nuisances
}

// locate returns the parameters of a truth.
func (c *Compiled) locate(ctx context.Context, t Truth) ([]float64, error) {
	h := t.hypothesis(c.Model())
	if t.Fitted {
		return c.BestFit(ctx, h)
	}
	return c.Values(h)
}

// Asimov returns the model with its data, and its auxiliary measurements, replaced by what the truth
// predicts. That includes any blinded channels, which are then blinded no more.
func Asimov(ctx context.Context, m *model.Model, truth Truth) (*model.Model, error) {
	return ask(ctx, m, truth, func(c *Compiled, ctx context.Context, truth Truth) (*model.Model, error) {
		c, err := c.predicting()
		if err != nil {
			return nil, err
		}
		x, err := c.locate(ctx, truth)
		if err != nil {
			return nil, err
		}
		data, err := c.Asimov(x)
		asimov := c.withData(data)
		for i, channel := range m.Channels {
			asimov.Channels[i].Validation = channel.Validation
		}
		asimov.Asimov = true
		asimov.Notes = append(slices.Clip(asimov.Notes), "the data are replaced by the Asimov data for "+truth.describe(m)+", so nothing here is observed")
		if !truth.Fitted {
			asimov.Notes = append(asimov.Notes, startsAsTruth(m)...)
		}
		return asimov, err
	})
}

// startsAsTruth returns the note for a prediction from nominal parameters, if a background's shape rests on values that were never fitted.
func startsAsTruth(m *model.Model) []string {
	names := m.FreeShapes()
	if names == nil {
		return nil
	}
	return []string{"the expected background takes the starts of " + suggest.List(names) + " for the truth; make sure that they are fitted values"}
}

// WithoutData returns the model with no data, for which Test and Limit give only expected results. If fitted
// is set, its nominal nuisance parameters are those of the fit with no signal to the channels that are not blinded.
func WithoutData(ctx context.Context, m *model.Model, fitted bool) (*model.Model, error) {
	return ask(ctx, m, fitted, (*Compiled).withoutData)
}

func (c *Compiled) withoutData(ctx context.Context, fitted bool) (*model.Model, error) {
	m, err := c.Baseline(ctx, Truth{Fitted: fitted})
	if err == nil && fitted {
		m.Notes = append(slices.Clip(m.Notes), "the nominal, or pre-fit, nuisance parameters are here those of the fit with no signal to "+suggest.List(fittedChannels(c.Model())))
	}
	return m, err
}

// Baseline returns the model without data. If the truth is Fitted, its nuisance parameters and their measurements are moved there.
func (c *Compiled) Baseline(ctx context.Context, truth Truth) (*model.Model, error) {
	if !truth.Fitted {
		m := c.withData(Data{})
		m.Notes = slices.Concat(m.Notes, startsAsTruth(m))
		return m, nil
	}
	x, err := c.locate(ctx, truth)
	if err != nil {
		return nil, err
	}
	data, err := c.Asimov(x)
	m := c.withData(Data{Auxiliary: data.Auxiliary})
	for i := range m.Parameters {
		if p := &m.Parameters[i]; !m.IsPOI(p.Name) {
			p.Init = x[i]
		}
	}
	return m, err
}

// ForBlinded returns the model that Test and Limit work on. That is c itself, unless it has blinded channels:
// then it has no data, and is fitted to the open channels if there are any and expectations are PostFit.
func (c *Compiled) ForBlinded(ctx context.Context, expected Expectation) (*Compiled, error) {
	if !c.Model().HasBlinded() {
		return c, nil
	}
	return compiled.Remember(c.inner(), expected, func() (*Compiled, error) {
		m, err := c.withoutData(ctx, expected == PostFit && c.Model().HasOpenData())
		if err != nil {
			return nil, err
		}
		return public(c.inner().Compile(m))
	})
}

func fittedChannels(m *model.Model) (names []string) {
	for _, c := range m.Channels {
		if !c.Blinded && !c.Validation {
			names = append(names, c.Name)
		}
	}
	return names
}
