package synthetic

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/model"
)

// The spectrum of a Bump: its range, the peak's mass and width, and the background's slope.
const (
	BumpLow   = 100.0
	BumpHigh  = 160.0
	BumpMass  = 125.0
	BumpWidth = 2.0
	BumpSlope = -0.03
)

// A Bump is a Gaussian peak over an exponential background, whose yield and slope are free.
type Bump struct {
	Bins               int
	Signal, Background float64
	// SignalNorm is a log-normal uncertainty, and MassError one on the peak's position.
	SignalNorm, MassError float64
	// FreeMass and FreeWidth leave those of the peak to the data.
	FreeMass, FreeWidth bool
	// Envelope lets the background be a power law or a parabola instead.
	Envelope bool
	Unbinned bool
}

// Model returns the experiment, with random events at a signal strength as its data.
func (c Bump) Model(mu float64, rng *rand.Rand) *model.Model {
	b, edges := newBuilder(), floats.Span(make([]float64, c.Bins+1), BumpLow, BumpHigh)
	free := func(name string, start, low, high float64) model.Formula {
		return model.ValueOf(b.define(model.Parameter{Name: name, Init: start, Min: low, Max: high}))
	}
	mass, width := model.Number(BumpMass), model.Number(BumpWidth)
	switch {
	case c.FreeMass:
		mass = free("mass", BumpMass, BumpLow+2*BumpWidth, BumpHigh-2*BumpWidth)
	case c.MassError > 0:
		mass = model.Formula{Expression: mass.Expression + "+x0*" + model.Number(c.MassError).Expression, Parameters: []string{b.define(model.Systematic("scale"))}}
	}
	if c.FreeWidth {
		width = free("width", BumpWidth, BumpWidth/100, 5*BumpWidth)
	}
	peak := signal(shares(dist.Normal{Mean: BumpMass, Sigma: BumpWidth}, edges, c.Signal))
	peak.Density = &model.Density{Kind: model.Normal, Arguments: []model.Formula{mass, width}}
	b.addNorm(&peak, c.SignalNorm)

	continuum := &model.Density{Kind: model.Exponential, Arguments: []model.Formula{free("slope", BumpSlope, -0.5, 0.5)}}
	if c.Envelope {
		index := b.define(model.Parameter{Name: "function", Max: 2, Choices: []string{"exponential", "power_law", "bernstein"}})
		continuum = &model.Density{Kind: model.Choice, Index: index, Penalty: 0.5, Parts: []model.Density{
			*continuum,
			{Kind: model.PowerLaw, Arguments: []model.Formula{free("power", -4, -50, 50)}},
			{Kind: model.Bernstein, Arguments: []model.Formula{model.Number(1), free("c1", 0.3, 0, 100), free("c2", 0.2, 0, 100)}},
		}}
	}
	background := model.Sample{
		Name: "background", Yields: shares(dist.Exponential(-BumpSlope), edges, c.Background), Density: continuum,
		Factors: []model.Factor{{Parameter: b.define(model.Normalisation("norm"))}},
	}
	channel := model.Channel{Name: "spectrum", Edges: edges, Samples: []model.Sample{peak, background}}
	events := &model.Events{Values: c.Events(mu, rng)}
	channel.Data = events.Histogram(edges)
	if c.Unbinned {
		channel.Events = events
	}
	b.Channels = []model.Channel{channel}
	return &b.Model
}

// Events draws those of one experiment. The peak lies so far within the range that none of it is lost.
func (c Bump) Events(mu float64, rng *rand.Rand) (events []float64) {
	for range int(dist.Poisson{Mean: mu * c.Signal}.Rand(rng)) {
		events = append(events, BumpMass+BumpWidth*rng.NormFloat64())
	}
	for range int(dist.Poisson{Mean: c.Background}.Rand(rng)) {
		events = append(events, BumpLow+math.Log1p(rng.Float64()*math.Expm1(BumpSlope*(BumpHigh-BumpLow)))/BumpSlope)
	}
	return events
}

// shares divides a total among some bins as a distribution does.
func shares(d dist.Distribution, edges []float64, total float64) (yields []float64) {
	for i, high := range edges[1:] {
		yields = append(yields, math.Exp(dist.LogProbability(d, edges[i], high)))
	}
	floats.Scale(total/floats.Sum(yields), yields)
	return yields
}
