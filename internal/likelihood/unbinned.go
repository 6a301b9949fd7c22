package likelihood

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/model"
)

// Unbinned is the extended likelihood of events in a range, whose intensity is
//
//	signal s(x) + background f(x)
//
// with a fixed density s, and a Continuum f. Its parameters are the two yields, then the continuum's.
// Its Data hold the number of events, then for each place a count, s, and the continuum's u.
type Unbinned struct {
	continuum  *Continuum
	signal     dist.Distribution
	parameters []model.Parameter
	observed   Data
	// grid integrates any intensity over the panels between the knots. It is laid out as Data, with weights for counts.
	grid  Data
	knots []float64
}

// The parameters of an Unbinned likelihood.
const (
	signalYield = iota
	backgroundYield
	firstShape
)

// placeLength is the number of entries that a place takes in the Data.
const placeLength = 3

// NewUnbinned returns the likelihood of events that were seen so many times each at some places.
// The places and the support of the signal must lie in the continuum's range.
func NewUnbinned(places, counts []float64, signal dist.Distribution, continuum *Continuum) *Unbinned {
	l := &Unbinned{continuum: continuum, signal: signal}
	l.observed = l.data(places, counts)
	knots := continuum.knots()
	for p := 0.5; p > 1e-12; p /= 3 {
		knots = append(knots, dist.Quantile(signal, p), dist.UpperQuantile(signal, p))
	}
	slices.Sort(knots)
	l.knots = slices.Compact(knots)
	l.grid = l.data(quadrature(l.knots))
	l.parameters = append([]model.Parameter{
		{Name: "signal", Init: 1, Max: math.Inf(1)},
		{Name: "background", Init: max(l.observed[0], 1), Max: math.Inf(1)},
	}, continuum.parameters()...)
	return l
}

func (l *Unbinned) data(places, counts []float64) Data {
	data := make(Data, 1, 1+placeLength*len(places))
	for i, x := range places {
		data = l.add(data, x, counts[i])
	}
	return data
}

func (l *Unbinned) add(data Data, x, count float64) Data {
	data[0] += count
	return append(data, count, dist.PDF(l.signal, x), l.continuum.u(x))
}

// Parameters implements Likelihood.
func (l *Unbinned) Parameters() []model.Parameter { return l.parameters }

// POI implements Likelihood.
func (*Unbinned) POI() int { return signalYield }

// Blocks implements Likelihood.
func (*Unbinned) Blocks() [][]int { return nil }

// Notes implements Likelihood.
func (*Unbinned) Notes() []string { return nil }

// Observed implements Likelihood.
func (l *Unbinned) Observed() Data { return l.observed }

// Background implements Likelihood. A continuum can explain any event.
func (*Unbinned) Background(data Data) (rest Data, hadEvents bool) { return data, false }

// Cost implements Likelihood. Differences for the curvature add to each toy's evaluations.
func (l *Unbinned) Cost() float64 {
	places := min(l.observed[0], float64(len(l.grid)/placeLength))
	return 40 * (places + float64(len(l.continuum.weights))) * float64(len(l.parameters))
}

// Asimov implements Likelihood: the nodes of a quadrature, each counted as often as x predicts.
func (l *Unbinned) Asimov(x []float64) Data {
	f, data := l.continuum.at(x[firstShape:]), slices.Clone(l.grid)
	data[0] = 0
	for place := range slices.Chunk(data[1:], placeLength) {
		place[0] *= max(x[signalYield]*place[1]+x[backgroundYield]*f.density(place[2]), 0)
		data[0] += place[0]
	}
	return data
}

// BackgroundDensity returns the continuum's density at the parameters x.
func (l *Unbinned) BackgroundDensity(x []float64) func(float64) float64 {
	f := l.continuum.at(x[firstShape:])
	return func(place float64) float64 { return f.density(l.continuum.u(place)) }
}

// NewObjective implements Likelihood.
func (l *Unbinned) NewObjective() Objective {
	o := &unbinnedObjective{likelihood: l}
	root := math.Sqrt(max(l.observed[0], 1))
	scales := []float64{math.Sqrt(root), root}
	for _, p := range l.parameters[firstShape:] {
		scales = append(scales, p.Max/steepest/root)
	}
	o.Objective = minimize.Dense(o.evaluate, scales)
	return o
}

type unbinnedObjective struct {
	minimize.Objective
	likelihood *Unbinned
	events     float64
	// near holds the places that the signal reaches, laid out as in Data.
	near []float64
	// Elsewhere the log-intensity is linear in the polynomials, so their sums stand for the far events.
	far     float64
	farSums terms
	// unit is the mean intensity of the data. Relative to it, the terms of the sum stay small.
	unit float64
}

func (o *unbinnedObjective) SetData(data Data) {
	c := o.likelihood.continuum
	o.events, o.unit = data[0], max(data[0], 1)/(c.high-c.low)
	o.near, o.far, o.farSums = o.near[:0], 0, terms{}
	for place := range slices.Chunk(data[1:], placeLength) {
		switch count := place[0]; {
		case count == 0:
		case place[1]*(c.high-c.low) > 1e-100:
			o.near = append(o.near, place...)
		default:
			o.far += count
			for k, p := range legendre(place[2]) {
				o.farSums[k] += count * p
			}
		}
	}
}

func (o *unbinnedObjective) Constant() float64 { return o.events * (1 - math.Log(o.unit)) }

func (o *unbinnedObjective) evaluate(x, gradient []float64) float64 {
	signal, background := x[signalYield], x[backgroundYield]
	f := o.likelihood.continuum.at(x[firstShape:])
	if background < 0 || signal < 0 && !o.likelihood.positive(signal, background, &f) {
		return math.Inf(1)
	}
	value, bySignal, byBackground := signal+background-o.events, 0.0, 0.0
	byShape := o.farSums
	if o.far > 0 {
		if background == 0 {
			return math.Inf(1)
		}
		value -= o.far*math.Log(background*f.norm/o.unit) + f.exponent(&o.farSums)
		byBackground = o.far / background
		for k := range byShape {
			byShape[k] /= background
		}
	}
	for place := range slices.Chunk(o.near, placeLength) {
		count, s, p := place[0], place[1], legendre(place[2])
		density := f.densityOf(&p)
		intensity := signal*s + background*density
		if !(intensity > 0) {
			return math.Inf(1)
		}
		value -= count * math.Log(intensity/o.unit)
		share := count * density / intensity
		bySignal, byBackground = bySignal+count*s/intensity, byBackground+share
		for k := range p {
			byShape[k] += share * p[k]
		}
	}
	gradient[signalYield], gradient[backgroundYield] = 1-bySignal, 1-byBackground
	for k := range gradient[firstShape:] {
		gradient[firstShape+k] = background * (byBackground*f.means[k] - byShape[k]) * o.likelihood.continuum.factor(k)
	}
	return value
}

// positive reports whether a negative signal leaves some intensity everywhere.
func (l *Unbinned) positive(signal, background float64, f *shape) bool {
	for place := range slices.Chunk(l.grid[1:], placeLength) {
		if signal*place[1]+background*f.density(place[2]) < 0 {
			return false
		}
	}
	return true
}
