package synthetic

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/model"
)

// An EFT describes a measurement of the coefficients c1, c2, ... of an effective field theory, in one channel.
type EFT struct {
	Coefficients, Bins int
	// Systematics counts the luminosity, which comes first, and the shapes of the background.
	Systematics int
	// Events is the Standard Model's yield in the first bin. It falls by a factor of 20 to the last.
	Events float64
	// Interference is the share of the Standard Model's amplitude that the operators can interfere with. At 0 the model is purely quadratic.
	Interference float64
}

// Model returns the measurement, with data drawn where every coefficient is zero. Its samples are "background", "SM", and the
// templates "linear_i" and "quadratic_i_j". All but the first add up to a sum of squared amplitudes, so no yield is ever negative.
func (e EFT) Model(rng *rand.Rand) *model.Model {
	b := &builder{defined: map[string]bool{}}
	standard := tabulate(e.Bins, func(x float64) float64 { return e.Events * math.Exp(-3*x) })
	background := model.Sample{Name: "background", Yields: tabulate(e.Bins, func(x float64) float64 { return 0.3 * e.Events * math.Exp(-4*x) })}
	samples := []model.Sample{{Name: "SM", Yields: standard}}
	var names []string
	var amplitudes [][]float64
	for i := range e.Coefficients {
		names = append(names, b.define(model.Parameter{Name: fmt.Sprint("c", i+1), Min: math.Inf(-1), Max: math.Inf(1)}))
		amplitudes = append(amplitudes, e.amplitudes(rng))
		linear := floats.MulTo(make([]float64, e.Bins), standard, amplitudes[i][:e.Bins])
		floats.Scale(2*e.Interference, linear)
		if e.Interference != 0 {
			samples = append(samples, scaled(fmt.Sprint("linear_", i+1), linear, "x0", names[i]))
		}
		for j := range i + 1 {
			name, yields := fmt.Sprint("quadratic_", j+1, "_", i+1), make([]float64, e.Bins)
			for k, amplitude := range amplitudes[i] {
				yields[k%e.Bins] += standard[k%e.Bins] * amplitude * amplitudes[j][k]
			}
			if j == i {
				samples = append(samples, scaled(name, yields, "x0^2", names[i]))
			} else {
				floats.Scale(2, yields)
				samples = append(samples, scaled(name, yields, "x0*x1", names[j], names[i]))
			}
		}
	}
	for k := range e.Systematics {
		if k == 0 {
			for i := range samples {
				samples[i].Rates = []model.Rate{{Parameter: b.define(model.Systematic("luminosity")), Up: 1.02, Down: 1 / 1.02}}
			}
			continue
		}
		change := wave(rng, e.Bins, 0.05, 2*float64(k))
		floats.Mul(change, background.Yields)
		background.Shapes = append(background.Shapes, model.Shape{
			Parameter: b.define(model.Systematic(fmt.Sprint("shape", k))),
			Up:        floats.AddTo(make([]float64, e.Bins), background.Yields, change),
			Down:      floats.SubTo(make([]float64, e.Bins), background.Yields, change),
		})
	}
	channel := model.Channel{Name: "SR", Samples: append([]model.Sample{background}, samples...)}
	for i, yield := range standard {
		channel.Data = append(channel.Data, dist.Poisson{Mean: yield + background.Yields[i]}.Rand(rng))
	}
	b.Channels, b.POI, b.OtherPOIs = []model.Channel{channel}, names[0], names[1:]
	return &b.Model
}

// amplitudes returns those of one operator over the Standard Model's, by helicity and bin. Only the first helicity interferes.
// They grow with the energy, and vary fast enough for the bins to tell the operators apart.
func (e EFT) amplitudes(rng *rand.Rand) (all []float64) {
	const helicities = 3
	growth := tabulate(e.Bins, func(x float64) float64 { return 0.5 + x })
	for range helicities {
		amplitude := wave(rng, e.Bins, 0.1+0.2*rng.Float64(), 2*math.Pi*float64(e.Coefficients))
		all = append(all, floats.MulTo(amplitude, amplitude, growth)...)
	}
	return all
}

// wave returns a cosine of random phase, which turns by up to some radians across the bins.
func wave(rng *rand.Rand, bins int, height, mostRadians float64) []float64 {
	phase, radians := 2*math.Pi*rng.Float64(), mostRadians*rng.Float64()
	return tabulate(bins, func(x float64) float64 { return height * math.Cos(phase+radians*x) })
}

func scaled(name string, yields []float64, expression string, parameters ...string) model.Sample {
	return model.Sample{Name: name, Yields: yields, Formulas: []model.Formula{{Name: name, Expression: expression, Parameters: parameters}}}
}

// Couplings returns a measurement of k1, k2, ..., which are 1 in the Standard Model, with data drawn there. Each channel counts a signal that
// goes as the squares of a production and a decay amplitude, each of which takes up to two couplings. A width that takes them all may divide it.
func Couplings(rng *rand.Rand, couplings, channels int, events float64, width bool) *model.Model {
	b := &builder{defined: map[string]bool{}}
	var names, squares []string
	for i := range couplings {
		names = append(names, b.define(model.Parameter{Name: fmt.Sprint("k", i+1), Init: 1, Min: math.Inf(-1), Max: math.Inf(1)}))
		squares = append(squares, fmt.Sprintf("x%d^2", i))
	}
	amplitude := func(leading int) string {
		share := float64(rng.IntN(2)) * 0.5 * rng.NormFloat64()
		return fmt.Sprintf("(%g*x%d + %g*x%d)^2", 1-share, leading%couplings, share, rng.IntN(couplings))
	}
	for c := range channels {
		expression := amplitude(c) + "*" + amplitude(rng.IntN(couplings))
		if width {
			expression += fmt.Sprintf("*%d/(%s)", couplings, strings.Join(squares, " + "))
		}
		yield := events * (0.2 + rng.Float64())
		background := model.Sample{Name: "background", Yields: []float64{events}}
		background.Rates = []model.Rate{{Parameter: b.define(model.Systematic(fmt.Sprint("rate", c%2))), Up: 1.05, Down: 1 / 1.05}}
		b.Channels = append(b.Channels, model.Channel{
			Name: fmt.Sprint("channel", c), Data: []float64{dist.Poisson{Mean: events + yield}.Rand(rng)},
			Samples: []model.Sample{background, scaled("signal", []float64{yield}, expression, names...)},
		})
	}
	b.POI, b.OtherPOIs = names[0], names[1:]
	return &b.Model
}
