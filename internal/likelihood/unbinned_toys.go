package likelihood

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
)

// A pointProcess is the law of an unbinned term's events at one set of parameters.
type pointProcess struct {
	term               *unbinned
	signal, background float64
	shape              shape
	mean, expected     []float64 // by node, and laid out as data
	// roofs bound the continuum's intensity in each panel of the grid. They are +Inf in a crowded one.
	roofs []float64
}

// crowded is the number of expected events from which a panel's toy events lie on its nodes.
const crowded = 2 * nodesPerPanel

// law's Asimov data are the nodes of the quadrature, each counted as often as x predicts.
func (l *unbinned) law(x, means []float64) law {
	p := &pointProcess{
		term: l, signal: x[signalYield], background: x[backgroundYield], shape: l.continuum.at(x[firstShape:]),
		mean: means, expected: slices.Clone(l.grid), roofs: make([]float64, len(l.knots)-1),
	}
	p.expected[0] = floats.Sum(means)
	for node, mean := range means {
		p.expected[1+node*placeLength] = mean
	}
	for i := range p.roofs {
		p.roofs[i] = p.roof(i)
	}
	return p
}

func (p *pointProcess) asimov() []float64 { return p.expected }
func (p *pointProcess) means() []float64  { return p.mean }

// nodes returns the places of a panel in the Asimov data.
func (p *pointProcess) nodes(panel int) []float64 {
	const length = nodesPerPanel * placeLength
	return p.expected[1+panel*length:][:length]
}

func (p *pointProcess) roof(panel int) float64 {
	const looks, margin = 32, 1.02 // between looks, no allowed shape rises by more than the margin
	events := 0.0
	for node := range slices.Chunk(p.nodes(panel), placeLength) {
		events += node[0]
	}
	if events >= crowded {
		return math.Inf(1)
	}
	l, highest := p.term, 0.0
	from, to := l.continuum.u(l.knots[panel]), l.continuum.u(l.knots[panel+1])
	for j := range looks + 1 {
		highest = max(highest, p.shape.density(from+(to-from)*float64(j)/looks))
	}
	return margin * p.background * highest
}

// draw gives each node of a crowded panel a Poisson count. Any sum over those events of a smooth function
// then has the right cumulants, as they are integrals, and a toy's size does not grow with its events.
// Other panels get events anywhere.
func (p *pointProcess) draw(dst []float64, rng *rand.Rand) []float64 {
	l := p.term
	dst = append(dst[:0], 0)
	for i, roof := range p.roofs {
		if !math.IsInf(roof, 1) {
			dst = p.thin(dst, i, rng)
			continue
		}
		for node := range slices.Chunk(p.nodes(i), placeLength) {
			count := dist.Poisson{Mean: node[0]}.Rand(rng)
			dst = append(dst, count, node[1], node[2])
			dst[0] += count
		}
	}
	for range int(dist.Poisson{Mean: max(p.signal, 0)}.Rand(rng)) {
		x := l.signal.Rand(rng)
		if panel, _ := slices.BinarySearch(l.knots[1:len(p.roofs)], x); !math.IsInf(p.roofs[panel], 1) {
			dst = l.add(dst, x, 1)
		}
	}
	return dst
}

// thin adds a panel's events by thinning a flat process under its roof down to the continuum, less any negative signal.
func (p *pointProcess) thin(dst []float64, panel int, rng *rand.Rand) []float64 {
	l, roof := p.term, p.roofs[panel]
	from, width := l.knots[panel], l.knots[panel+1]-l.knots[panel]
	for range int(dist.Poisson{Mean: roof * width}.Rand(rng)) {
		x := from + width*rng.Float64()
		intensity := p.background * p.shape.density(l.continuum.u(x))
		if p.signal < 0 {
			intensity += p.signal * dist.PDF(l.signal, x)
		}
		if roof*rng.Float64() < intensity {
			dst = l.add(dst, x, 1)
		}
	}
	return dst
}

func (p *pointProcess) logDensity(data []float64) float64 {
	sum := -p.signal - p.background
	for place := range slices.Chunk(data[1:], placeLength) {
		intensity := p.signal*place[1] + p.background*p.shape.density(place[2])
		sum += place[0] * max(math.Log(max(intensity, 0)), logZero)
	}
	return sum
}
