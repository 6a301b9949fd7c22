package synthetic

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/model"
)

// Random returns a small model with modifiers of every kind, of moderate size, and some tight bounds.
func Random(rng *rand.Rand) *model.Model {
	return (&randomizer{builder: newBuilder(), rng: rng}).build()
}

// Hostile returns a small model that is built to hurt: yields from 1e-6 to 1e9, empty and
// negative bins, one-sided and huge systematics, and normalisations that the data cannot tell apart.
func Hostile(rng *rand.Rand) *model.Model {
	return (&randomizer{builder: newBuilder(), rng: rng, hostile: true}).build()
}

type randomizer struct {
	*builder
	rng     *rand.Rand
	hostile bool
}

func (r *randomizer) chance(p float64) bool { return r.rng.Float64() < p }

// hurts is chance for a hostile model, and never for another.
func (r *randomizer) hurts(p float64) bool { return r.hostile && r.chance(p) }

func (r *randomizer) logUniform(low, high float64) float64 {
	return low * math.Pow(high/low, r.rng.Float64())
}

func (r *randomizer) build() *model.Model {
	for c := range 1 + r.rng.IntN(3) {
		r.Channels = append(r.Channels, r.channel(fmt.Sprint("channel", c), 1+r.rng.IntN(6)))
	}
	return &r.Model
}

func (r *randomizer) channel(name string, bins int) model.Channel {
	scale := r.logUniform(20, 500)
	if r.hostile {
		scale = r.logUniform(1e-6, 1e9)
	}
	channel := model.Channel{Name: name, Data: make([]float64, bins)}
	channel.Samples = append(channel.Samples, signal(r.yields(bins, math.Sqrt(scale)+scale/20)))
	for k := range 1 + r.rng.IntN(3) {
		channel.Samples = append(channel.Samples, model.Sample{Name: fmt.Sprint("background", k), Yields: r.yields(bins, scale)})
	}
	for k := range channel.Samples {
		s := &channel.Samples[k]
		r.addScalings(s, k > 0)
		r.addShapes(s)
		r.addPerBin(s, name)
		truth := max(1+0.1*r.rng.NormFloat64(), 0)
		for i, yield := range s.Yields {
			channel.Data[i] += truth * yield
		}
	}
	for i, mean := range channel.Data {
		channel.Data[i] = dist.Poisson{Mean: max(mean, 0)}.Rand(r.rng)
		if r.hurts(0.05) && mean < 30 {
			channel.Data[i] = float64(r.rng.IntN(3))
		}
	}
	return channel
}

func (r *randomizer) yields(bins int, scale float64) []float64 {
	return tabulate(bins, func(float64) float64 {
		switch {
		case r.hurts(0.08):
			return 0
		case r.hurts(0.04):
			return -0.1 * scale * r.rng.Float64()
		}
		return scale * r.logUniform(0.2, 1)
	})
}

// variation returns the relative changes of a systematic's two sides.
func (r *randomizer) variation() (up, down float64) {
	up = 0.1 * r.rng.NormFloat64()
	if r.hurts(0.15) {
		up *= 10
	}
	if r.hurts(0.2) {
		return up, up * r.rng.Float64()
	}
	return up, -up * (0.7 + 0.6*r.rng.Float64())
}

func (r *randomizer) systematic() string {
	p := model.Systematic(fmt.Sprint("systematic", r.rng.IntN(8)))
	if r.chance(0.2) {
		p.Min, p.Max = -0.1, 0.15
	}
	return r.define(p)
}

func (r *randomizer) addScalings(s *model.Sample, background bool) {
	if background && (r.chance(0.1) || r.hurts(0.2)) {
		s.Factors = append(s.Factors, model.Factor{Parameter: r.define(model.Normalisation(fmt.Sprint("norm", r.rng.IntN(3))))})
	}
	if r.chance(0.3) {
		s.Factors = append(s.Factors, model.Factor{Parameter: r.define(gaussianFactor("lumi", 0.03))})
	}
	if r.chance(0.1) {
		parameters := []string{r.define(gaussianFactor("a", 0.1)), r.define(gaussianFactor("b", 0.05))}
		s.Formulas = append(s.Formulas, model.Formula{Name: "ratio", Expression: "x0*x0/x1", Parameters: parameters})
	}
	seen := map[string]bool{}
	for range r.rng.IntN(4) {
		up, down := r.variation()
		rate := model.Rate{Parameter: r.systematic(), Up: math.Exp(up), Down: math.Exp(down), Interpolation: model.Interpolation(r.rng.IntN(3))}
		if r.hurts(0.02) {
			rate.Down, rate.Interpolation = 0, model.Polynomial
		}
		if !seen[rate.Parameter] {
			seen[rate.Parameter], s.Rates = true, append(s.Rates, rate)
		}
	}
}

func (r *randomizer) addShapes(s *model.Sample) {
	seen := map[string]bool{}
	for range r.rng.IntN(4) {
		shape := model.Shape{Parameter: r.systematic()}
		for _, yield := range s.Yields {
			up, down := r.variation()
			shape.Up, shape.Down = append(shape.Up, yield*max(1+up, 0)), append(shape.Down, yield*max(1+down, 0))
		}
		if r.chance(0.1) {
			shape.Interpolation = model.Piecewise
		} else if r.chance(0.1) {
			shape.Width = 0.5
		}
		if !seen[shape.Parameter] {
			seen[shape.Parameter], s.Shapes = true, append(s.Shapes, shape)
		}
	}
	switch r.rng.IntN(8) {
	case 0:
		s.Morph = model.Morph{Logarithmic: true, Renormalise: true}
	case 1:
		s.Morph = model.Morph{Clip: true, Renormalise: r.chance(0.5)}
	case 2:
		for _, yield := range s.Yields {
			s.Morph.Skew = append(s.Morph.Skew, 0.3/(1+math.Abs(yield)))
		}
	}
}

func (r *randomizer) addPerBin(s *model.Sample, channel string) {
	names, own := make([]string, len(s.Yields)), channel+"_"+s.Name
	kind := r.rng.IntN(7)
	for i := range names {
		switch kind {
		case 0:
			names[i] = r.define(gaussianFactor(model.Element("stat_"+channel, i), r.logUniform(0.01, 0.3)))
		case 1:
			names[i] = r.define(poissonFactor(model.Element("shape_"+own, i), r.logUniform(2, 1000)))
		case 2:
			names[i] = r.define(model.Systematic(model.Element("error_"+channel, i)))
		case 3:
			if s.Name == "background1" {
				names[i] = r.define(model.Normalisation(model.Element("free", i))) // shared between channels
			}
		}
	}
	if kind != 2 {
		s.BinFactors = append(s.BinFactors, model.BinFactor{Parameters: names})
		return
	}
	sizes := make([]float64, len(names))
	for i, yield := range s.Yields {
		sizes[i] = math.Abs(yield) * r.logUniform(0.02, 0.2)
	}
	s.BinErrors = append(s.BinErrors, model.BinError{Parameters: names, Errors: sizes})
}
