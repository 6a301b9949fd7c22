package synthetic

import (
	"math"

	"github.com/wilks-hep/wilks/model"
)

// A builder is a model in the making, whose first parameter is the signal strength.
type builder struct {
	model.Model
	defined map[string]bool
}

func newBuilder() *builder {
	b := &builder{Model: model.Model{POI: "mu"}, defined: map[string]bool{}}
	b.define(model.Normalisation("mu"))
	return b
}

// define adds a parameter unless its name is taken, and returns the name.
func (b *builder) define(p model.Parameter) string {
	if !b.defined[p.Name] {
		b.defined[p.Name], b.Parameters = true, append(b.Parameters, p)
	}
	return p.Name
}

func signal(yields []float64) model.Sample {
	return model.Sample{Name: "signal", Yields: yields, Factors: []model.Factor{{Parameter: "mu"}}}
}

func gaussianFactor(name string, sigma float64) model.Parameter {
	return model.Parameter{Name: name, Init: 1, Min: 1e-10, Max: math.Inf(1), Constraint: model.Constraint{Shape: model.Gaussian, Observed: 1, Sigma: sigma}}
}

func poissonFactor(name string, tau float64) model.Parameter {
	return model.Parameter{Name: name, Init: 1, Min: 1e-10, Max: math.Inf(1), Constraint: model.Constraint{Shape: model.Poisson, Observed: tau, Tau: tau}}
}
