// Package synthetic makes seeded models for tests, benchmarks and calibration.
package synthetic

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/model"
)

// Size gives the dimensions of a Search.
type Size struct {
	Channels, Bins, Backgrounds, Systematics int
}

func (s Size) String() string {
	return fmt.Sprintf("%dx%d bins, %d systematics", s.Channels, s.Bins, s.Systematics)
}

// Search returns a model like a published one: a bump over falling backgrounds, with a factor for the Monte
// Carlo statistics of each bin, and systematics that each move the rate and shape of a third of the samples.
func Search(rng *rand.Rand, size Size) *model.Model {
	b := newBuilder()
	for c := range size.Channels {
		channel := model.Channel{Name: fmt.Sprint("region", c), Data: make([]float64, size.Bins)}
		totals, statistics := make([]float64, size.Bins), make([]string, size.Bins)
		for k := range size.Backgrounds {
			height, slope := 50+500*rng.Float64(), 1+3*rng.Float64()
			sample := model.Sample{Name: fmt.Sprint("background", k), BinFactors: []model.BinFactor{{Parameters: statistics}}}
			sample.Yields = tabulate(size.Bins, func(x float64) float64 { return height * math.Exp(-slope*x) })
			b.addSystematics(rng, &sample, size.Systematics)
			for i, yield := range sample.Yields {
				totals[i] += yield
			}
			channel.Samples = append(channel.Samples, sample)
		}
		for i, total := range totals {
			statistics[i] = b.define(gaussianFactor(model.Element("stat_"+channel.Name, i), 0.5/math.Sqrt(total)))
			channel.Data[i] = dist.Poisson{Mean: total}.Rand(rng)
		}
		height := 6 * math.Sqrt(totals[size.Bins/2]/float64(size.Channels*size.Bins))
		channel.Samples = append(channel.Samples, signal(tabulate(size.Bins, func(x float64) float64 {
			offset := (x - 0.5) / 0.15
			return height * math.Exp(-offset*offset)
		})))
		b.Channels = append(b.Channels, channel)
	}
	return &b.Model
}

func (b *builder) addSystematics(rng *rand.Rand, s *model.Sample, count int) {
	for k := range count {
		if rng.IntN(3) > 0 {
			continue
		}
		name := b.define(model.Systematic(fmt.Sprint("systematic", k)))
		rate, tilt := 0.03*rng.NormFloat64(), 0.05*rng.NormFloat64()
		s.Rates = append(s.Rates, model.Rate{Parameter: name, Up: 1 + rate, Down: 1 - 0.9*rate})
		s.Shapes = append(s.Shapes, model.Shape{Parameter: name, Up: tilted(s.Yields, tilt), Down: tilted(s.Yields, -0.8*tilt)})
	}
}

// tabulate returns f at the centres of bins that cover 0 to 1.
func tabulate(bins int, f func(x float64) float64) []float64 {
	values := make([]float64, bins)
	for i := range values {
		values[i] = f((float64(i) + 0.5) / float64(bins))
	}
	return values
}

func tilted(yields []float64, tilt float64) []float64 {
	varied := tabulate(len(yields), func(x float64) float64 { return 1 + tilt*(2*x-1) })
	for i, yield := range yields {
		varied[i] *= yield
	}
	return varied
}

// BenchmarkSizes returns sizes from a small search to a very large one.
func BenchmarkSizes() []Size {
	return []Size{{3, 3, 8, 60}, {6, 6, 12, 180}, {4, 50, 6, 150}, {40, 50, 6, 150}}
}
