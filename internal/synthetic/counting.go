package synthetic

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/model"
)

// A Counting experiment has one signal and one background. Over several bins the background falls and the signal rises.
type Counting struct {
	Bins               int
	Signal, Background float64 // in all bins together
	// BackgroundNorm and SignalNorm are log-normal uncertainties, and Tilt one on the background's slope.
	BackgroundNorm, SignalNorm, Tilt float64
	// Simulated is the number of Monte Carlo events behind each background bin, or 0 for no such uncertainty.
	Simulated float64
}

// Model returns the experiment, with the counts nearest to those expected at a signal strength as its data.
func (c Counting) Model(mu float64) *model.Model {
	spread := func(total, slope float64) []float64 {
		yields := tabulate(c.Bins, func(x float64) float64 { return math.Exp(slope * x) })
		floats.Scale(total/floats.Sum(yields), yields)
		return yields
	}
	b := newBuilder()
	s, background := signal(spread(c.Signal, 1.5)), model.Sample{Name: "background", Yields: spread(c.Background, -2)}
	b.addNorm(&s, c.SignalNorm)
	b.addNorm(&background, c.BackgroundNorm)
	if c.Tilt > 0 {
		up, down := tilted(background.Yields, c.Tilt), tilted(background.Yields, -c.Tilt)
		background.Shapes = []model.Shape{{Parameter: b.define(model.Systematic("tilt")), Up: up, Down: down}}
	}
	if c.Simulated > 0 {
		names := make([]string, c.Bins)
		for i := range names {
			names[i] = b.define(poissonFactor(model.Element("stat", i), c.Simulated))
		}
		background.BinFactors = []model.BinFactor{{Parameters: names}}
	}
	// Rounding the running sum keeps the total, where each bin expects less than half an event.
	data, sum := make([]float64, c.Bins), 0.0
	for i := range data {
		before := math.Round(sum)
		sum += mu*s.Yields[i] + background.Yields[i]
		data[i] = math.Round(sum) - before
	}
	b.Channels = []model.Channel{{Name: "SR", Data: data, Samples: []model.Sample{s, background}}}
	return &b.Model
}

func (b *builder) addNorm(s *model.Sample, size float64) {
	if size > 0 {
		s.Rates = []model.Rate{{Parameter: b.define(model.Systematic(s.Name + "_norm")), Up: 1 + size, Down: 1 / (1 + size)}}
	}
}
