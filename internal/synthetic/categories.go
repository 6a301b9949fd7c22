package synthetic

import (
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/model"
)

// Categories are several spectra like that of a Bump, with one signal. Each has its own choice among some background functions.
type Categories struct {
	Channels, Bins int
	// Functions takes so many of an exponential, a power law, Bernstein polynomials of degree 2 and 3, and a sum of two exponentials.
	Functions          int
	Signal, Background float64 // in each channel
}

// Model returns the experiment. Its data are random counts at a signal strength, over the exponential.
func (c Categories) Model(mu float64, rng *rand.Rand) *model.Model {
	const massError, signalNorm = 0.4, 0.1
	b, edges := newBuilder(), floats.Span(make([]float64, c.Bins+1), BumpLow, BumpHigh)
	mass := model.Formula{Expression: model.Number(BumpMass).Expression + "+x0*" + model.Number(massError).Expression, Parameters: []string{b.define(model.Systematic("scale"))}}
	for n := range c.Channels {
		suffix := "_" + strconv.Itoa(n)
		peak := signal(shares(dist.Normal{Mean: BumpMass, Sigma: BumpWidth}, edges, c.Signal))
		peak.Density = &model.Density{Kind: model.Normal, Arguments: []model.Formula{mass, model.Number(BumpWidth)}}
		b.addNorm(&peak, signalNorm)
		background := model.Sample{
			Name: "background", Yields: shares(dist.Exponential(-BumpSlope), edges, c.Background), Density: c.envelope(b, suffix),
			Factors: []model.Factor{{Parameter: b.define(model.Normalisation("norm" + suffix))}},
		}
		channel := model.Channel{Name: "category" + suffix, Edges: edges, Samples: []model.Sample{peak, background}}
		for bin, mean := range background.Yields {
			channel.Data = append(channel.Data, dist.Poisson{Mean: mean + mu*peak.Yields[bin]}.Rand(rng))
		}
		b.Channels = append(b.Channels, channel)
	}
	return &b.Model
}

func (c Categories) envelope(b *builder, suffix string) *model.Density {
	free := func(name string, start, low, high float64) model.Formula {
		return model.ValueOf(b.define(model.Parameter{Name: name + suffix, Init: start, Min: low, Max: high}))
	}
	of := func(kind model.DensityKind, arguments ...model.Formula) model.Density {
		return model.Density{Kind: kind, Arguments: arguments}
	}
	functions := []func() model.Density{
		func() model.Density { return of(model.Exponential, free("slope", BumpSlope, -0.5, 0.5)) },
		func() model.Density { return of(model.PowerLaw, free("power", -4, -50, 50)) },
		func() model.Density {
			return of(model.Bernstein, model.Number(1), free("a1", 0.3, 0, 100), free("a2", 0.2, 0, 100))
		},
		func() model.Density {
			return of(model.Bernstein, model.Number(1), free("b1", 0.4, 0, 100), free("b2", 0.3, 0, 100), free("b3", 0.2, 0, 100))
		},
		func() model.Density {
			sum := of(model.Sum, free("fraction", 0.3, 0, 1))
			sum.Parts = []model.Density{of(model.Exponential, free("steep", -0.06, -0.5, 0.5)), of(model.Exponential, free("gentle", -0.02, -0.5, 0.5))}
			return sum
		},
	}
	names := []string{"exponential", "power_law", "bernstein2", "bernstein3", "exponentials"}[:c.Functions]
	index := b.define(model.Parameter{Name: "function" + suffix, Max: float64(c.Functions - 1), Choices: names})
	choice := &model.Density{Kind: model.Choice, Index: index, Penalty: 0.5}
	for _, function := range functions[:c.Functions] {
		choice.Parts = append(choice.Parts, function())
	}
	return choice
}
