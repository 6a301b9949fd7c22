package synthetic

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/model"
)

// A Sparse model has many channels, whose systematics are mostly their own.
type Sparse struct {
	Channels, Bins int
	// Own is the number of systematics that only one channel has. Each channel also has Chosen of the Shared ones, at random.
	Own, Shared, Chosen int
}

// Model returns it with data that have no signal. Each bin has a factor for its Monte Carlo statistics.
func (c Sparse) Model(rng *rand.Rand) *model.Model {
	b := newBuilder()
	for k := range c.Channels {
		channel, height := model.Channel{Name: fmt.Sprint("region", k)}, 500+2000*rng.Float64()
		background := model.Sample{Name: "background", Yields: tabulate(c.Bins, func(x float64) float64 { return height * math.Exp(-2*x) })}
		for _, shared := range rng.Perm(c.Shared)[:c.Chosen] {
			rate := 1 + 0.03*rng.Float64()
			background.Rates = append(background.Rates, model.Rate{Parameter: b.define(model.Systematic(fmt.Sprint("shared", shared))), Up: rate, Down: 1 / rate})
		}
		b.addWaves(rng, &background, channel.Name, c.Own, 0.02)
		var statistics model.BinFactor
		for i, yield := range background.Yields {
			statistics.Parameters = append(statistics.Parameters, b.define(gaussianFactor(model.Element("stat_"+channel.Name, i), 0.5/math.Sqrt(yield))))
			channel.Data = append(channel.Data, dist.Poisson{Mean: yield}.Rand(rng))
		}
		background.BinFactors = []model.BinFactor{statistics}
		channel.Samples = []model.Sample{bump(c.Bins, 3*math.Sqrt(height/float64(c.Channels))), background}
		b.Channels = append(b.Channels, channel)
	}
	return &b.Model
}

// Precision returns a measurement of one channel with many events, in which every systematic moves every bin. Its data have mu = 1.
func Precision(rng *rand.Rand, bins, systematics int) *model.Model {
	b := newBuilder()
	background, signal := model.Sample{Name: "background", Yields: tabulate(bins, func(x float64) float64 { return 3e4 * (1.5 - x) })}, bump(bins, 4e3)
	b.addWaves(rng, &background, "systematic", systematics, 0.002)
	channel := model.Channel{Name: "all", Samples: []model.Sample{signal, background}}
	for i, yield := range background.Yields {
		channel.Data = append(channel.Data, dist.Poisson{Mean: yield + signal.Yields[i]}.Rand(rng))
	}
	b.Channels = []model.Channel{channel}
	return &b.Model
}

func bump(bins int, height float64) model.Sample {
	const centre, width = 0.6, 0.1
	return signal(tabulate(bins, func(x float64) float64 {
		offset := (x - centre) / width
		return height * math.Exp(-offset*offset)
	}))
}

// addWaves gives a sample some symmetric shapes, each a cosine of up to some relative size.
func (b *builder) addWaves(rng *rand.Rand, s *model.Sample, prefix string, count int, largest float64) {
	for k := range count {
		size, frequency, phase := largest*rng.Float64(), float64(len(s.Yields))*rng.Float64(), 2*math.Pi*rng.Float64()
		shape := model.Shape{Parameter: b.define(model.Systematic(fmt.Sprint(prefix, "_", k)))}
		for i, shift := range tabulate(len(s.Yields), func(x float64) float64 { return size * math.Cos(frequency*x+phase) }) {
			shape.Up, shape.Down = append(shape.Up, s.Yields[i]*(1+shift)), append(shape.Down, s.Yields[i]*(1-shift))
		}
		s.Shapes = append(s.Shapes, shape)
	}
}
