package synthetic

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/model"
)

// Varied returns a search of 1 to 20 bins and 0.5 to 5,000 background events, with any mix of constraint shapes,
// one-sided systematics and a control region. Its data are a random outcome, with a deficit or an excess of up to a few sigma.
func Varied(rng *rand.Rand) *model.Model {
	between := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	c := Counting{Bins: int(between(1, 21)), Signal: 1, Background: between(0.5, 5000)}
	sometimes := func(size *float64, chance, low, high float64) {
		if rng.Float64() < chance {
			*size = between(low, high)
		}
	}
	sometimes(&c.BackgroundNorm, 0.6, 0.02, 0.6)
	sometimes(&c.SignalNorm, 0.4, 0.02, 0.25)
	sometimes(&c.Simulated, 0.3, 3, 300)
	if c.Bins > 1 {
		sometimes(&c.Tilt, 0.4, 0.02, 0.3)
	}
	// About as much signal as gives 1 to 5 sigma.
	c.Signal = between(1, 5) * (1 + math.Sqrt(c.Background/math.Min(float64(c.Bins), 4)+math.Pow(c.BackgroundNorm*c.Background/float64(c.Bins), 2)))
	b := &builder{Model: *c.Model(0), defined: map[string]bool{}}
	region := &b.Channels[0]
	signal, background := &region.Samples[0], &region.Samples[1]
	if c.Simulated == 0 && rng.IntN(3) == 0 {
		names, sigma := make([]string, c.Bins), between(0.02, 0.3)
		for i := range names {
			names[i] = b.define(gaussianFactor(model.Element("stat", i), sigma))
		}
		background.BinFactors = []model.BinFactor{{Parameters: names}}
	}
	for k := range max(rng.IntN(6)-2, 0) {
		name, size := b.define(model.Systematic(fmt.Sprint("one_sided", k))), between(0.02, 0.2)
		if c.Bins > 1 && rng.IntN(2) == 0 {
			background.Shapes = append(background.Shapes, model.Shape{Parameter: name, Up: tilted(background.Yields, size), Down: tilted(background.Yields, size*rng.Float64())})
		} else {
			background.Rates = append(background.Rates, model.Rate{Parameter: name, Up: 1 + size, Down: 1 + size*rng.Float64()})
		}
	}
	strength := [...]float64{-0.5, 0, 0, 0.3, 1}[rng.IntN(5)]
	for i, yield := range background.Yields {
		region.Data[i] = dist.Poisson{Mean: max(yield+strength*signal.Yields[i], yield/3)}.Rand(rng)
	}
	if rng.IntN(5) == 0 {
		background.Factors = []model.Factor{{Parameter: b.define(model.Normalisation("norm"))}}
		control := model.Sample{Name: background.Name, Yields: []float64{between(1, 30)*floats.Sum(background.Yields) + 5}, Factors: background.Factors}
		b.Channels = append(b.Channels, model.Channel{Name: "CR", Data: []float64{dist.Poisson{Mean: control.Yields[0]}.Rand(rng)}, Samples: []model.Sample{control}})
	}
	return &b.Model
}
