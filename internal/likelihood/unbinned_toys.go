package likelihood

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/wilks-hep/wilks/dist"
)

// A pointProcess is the law of an Unbinned likelihood's events at one set of parameters.
type pointProcess struct {
	likelihood         *Unbinned
	signal, background float64
	shape              shape
	asimov             Data
	// roofs bound the continuum's density between the knots.
	knots, roofs []float64
}

// Distribution implements Likelihood.
func (l *Unbinned) Distribution(x []float64) Distribution {
	c := l.continuum
	p := &pointProcess{
		likelihood: l, signal: x[signalYield], background: x[backgroundYield], shape: c.at(x[firstShape:]),
		asimov: l.Asimov(x), knots: c.knots(), roofs: make([]float64, panels),
	}
	const looks, margin = 32, 1.02 // between looks, no allowed shape rises by more than the margin
	for i := range p.roofs {
		for j := range looks + 1 {
			u := 2*(float64(i)+float64(j)/looks)/panels - 1
			p.roofs[i] = max(p.roofs[i], margin*p.shape.density(u))
		}
	}
	return p
}

// Draw thins a flat process under each roof down to the continuum, less any negative signal.
func (p *pointProcess) Draw(dst Data, rng *rand.Rand) Data {
	l := p.likelihood
	dst = append(dst[:0], 0)
	for i, roof := range p.roofs {
		roof *= p.background
		width := p.knots[i+1] - p.knots[i]
		for range int(dist.Poisson{Mean: roof * width}.Rand(rng)) {
			x := p.knots[i] + width*rng.Float64()
			intensity := p.background * p.shape.density(l.continuum.u(x))
			if p.signal < 0 {
				intensity += p.signal * dist.PDF(l.signal, x)
			}
			if roof*rng.Float64() < intensity {
				dst = l.add(dst, x, 1)
			}
		}
	}
	for range int(dist.Poisson{Mean: max(p.signal, 0)}.Rand(rng)) {
		dst = l.add(dst, l.signal.Rand(rng), 1)
	}
	return dst
}

func (p *pointProcess) LogDensity(data Data) float64 {
	sum := -p.signal - p.background
	for place := range slices.Chunk(data[1:], placeLength) {
		intensity := p.signal*place[1] + p.background*p.shape.density(place[2])
		sum += place[0] * max(math.Log(max(intensity, 0)), -1e100) // finite, so that 0 ln 0 is 0
	}
	return sum
}

// Contrast takes each node of the quadrature as a narrow bin.
func (p *pointProcess) Contrast(other Distribution) (c Contrast) {
	means := other.(*pointProcess).asimov
	for i := 1; i < len(means); i += placeLength {
		c.addCount(p.asimov[i], means[i])
	}
	return c
}
