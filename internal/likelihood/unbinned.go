package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/model"
)

// unbinned is the term of events in a range, whose intensity is
//
//	signal s(x) + background f(x)
//
// with a fixed density s, and a Continuum f. Its parameters are the two yields, then the continuum's.
// Its data hold the number of events, then for each place a count, s, and the continuum's u.
type unbinned struct {
	continuum *Continuum
	signal    dist.Distribution
	events    float64
	// grid integrates any intensity over the panels between the knots. It is laid out as the data, with weights for counts.
	grid, knots []float64
}

// The parameters of an unbinned term.
const (
	signalYield = iota
	backgroundYield
	firstShape
)

// placeLength is the number of entries that a place takes in the data.
const placeLength = 3

// NewUnbinned returns the extended likelihood of events that were seen so many times each at some places.
// The places and the support of the signal must lie in the continuum's range.
func NewUnbinned(places, counts []float64, signal dist.Distribution, continuum *Continuum) (*Likelihood, error) {
	t := &unbinned{continuum: continuum, signal: signal, events: floats.Sum(counts), knots: continuum.knots()}
	for p := 0.5; p > 1e-12; p /= 3 {
		t.knots = append(t.knots, dist.Quantile(signal, p), dist.UpperQuantile(signal, p))
	}
	slices.Sort(t.knots)
	t.knots = slices.Compact(t.knots)
	t.grid = t.data(quadrature(t.knots))
	parameters := t.parameters()
	l := link(parameters, []Interest{{Parameter: signalYield, Strength: true}}, t)
	l.Observed = Data{auxiliaryOf(parameters), t.data(places, counts)}
	return l, l.layOut(false)
}

func (l *unbinned) parameters() []model.Parameter {
	return append([]model.Parameter{
		{Name: "signal", Init: 1, Max: math.Inf(1)},
		{Name: "background", Init: max(l.events, 1), Max: math.Inf(1)},
	}, l.continuum.parameters()...)
}

func (l *unbinned) data(places, counts []float64) []float64 {
	data := make([]float64, 1, 1+placeLength*len(places))
	for i, x := range places {
		data = l.add(data, x, counts[i])
	}
	return data
}

func (l *unbinned) add(data []float64, x, count float64) []float64 {
	data[0] += count
	return append(data, count, dist.PDF(l.signal, x), l.continuum.u(x))
}

func (l *unbinned) names() (names []string) {
	for _, p := range l.parameters() {
		names = append(names, p.Name)
	}
	return names
}

func (l *unbinned) reaches() []reach {
	return slices.Repeat([]reach{{0, int32(l.rows()), true}}, firstShape+l.continuum.degree)
}

func (l *unbinned) pieces() []piece { return []piece{wholePiece(l)} }

func (l *unbinned) bins() int { return len(l.grid) / placeLength }
func (l *unbinned) rows() int { return firstShape + l.continuum.degree }

func (l *unbinned) cost() float64 {
	const perPlace = 40 // an exponential and a logarithm
	return perPlace * (min(l.events, float64(l.bins())) + float64(len(l.continuum.weights))) * float64(l.rows())
}

func (l *unbinned) newState() state { return &unbinnedState{unbinned: l} }

type unbinnedState struct {
	*unbinned
	seen float64
	// near holds the places that the signal reaches, laid out as in the data.
	near []float64
	// Elsewhere the log-intensity is linear in the polynomials, so their sums stand for the far events.
	far     float64
	farSums terms
	// unit is the mean intensity of the data. Relative to it, the terms of the sum stay small.
	unit float64
	// x and gradient are those last evaluated.
	x, gradient [firstShape + MaxDegree]float64
}

func (o *unbinnedState) predict(x []float64) (means []float64) {
	f := o.continuum.at(x[firstShape:])
	for place := range slices.Chunk(o.grid[1:], placeLength) {
		means = append(means, place[0]*(x[signalYield]*place[1]+x[backgroundYield]*f.density(place[2])))
	}
	return means
}

// Events have no samples to list by bin, no residuals, and no one-sided systematics.
func (*unbinnedState) appendYields(dst []float64) []float64                        { return dst }
func (*unbinnedState) pearson() float64                                            { return math.NaN() }
func (*unbinnedState) appendRivals(dst []Rival, _, _ []float64, _ float64) []Rival { return dst }

func (o *unbinnedState) evaluate(x, gradient []float64, _ float64) (value float64, rounded bool) {
	copy(o.x[:], x)
	value = o.deviance(x, o.gradient[:len(x)])
	floats.Add(gradient, o.gradient[:len(x)])
	return value, false
}

// linearise takes the Hessian H from differences of the gradient, and gives its Cholesky factor for J.
func (o *unbinnedState) linearise(j jacobian, weights, _ []float64, _ bool) {
	root := math.Sqrt(max(o.events, 1))
	scales := []float64{math.Sqrt(root), root}
	for k := range o.continuum.degree {
		scales = append(scales, 1/math.Abs(o.continuum.factor(k))/root)
	}
	n := len(scales)
	factor := minimize.FactorHessian(o.deviance, o.x[:n], o.gradient[:n], scales)
	for p := range n {
		row := j.from(int32(p), 0)
		copy(row, factor.Row(p)[:p])
		row[p] = 1 / factor.Row(p)[p] // the factor stores the inverse of its diagonal
		weights[p] = 1
	}
}

func (o *unbinnedState) curve(r *remainder, weights []float64) {
	clear(weights)
	r.addDifferences(o.deviance, wholePiece(o).parameters, o.x[:], 1)
}

func (*unbinnedState) appendScales(dst []float64) []float64 { return dst }
func (*unbinnedState) curveRows(*element, run)              {}
func (*unbinnedState) addLeastCurvature([]float64) bool     { return false }

func (o *unbinnedState) setData(data []float64) {
	c := o.continuum
	o.seen, o.unit = data[0], max(data[0], 1)/(c.high-c.low)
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

func (o *unbinnedState) constant() float64 { return o.seen * (1 - math.Log(o.unit)) }

func (o *unbinnedState) deviance(x, gradient []float64) float64 {
	signal, background := x[signalYield], x[backgroundYield]
	f := o.continuum.at(x[firstShape:])
	if background < 0 || signal < 0 && !o.positive(signal, background, &f) {
		return math.Inf(1)
	}
	value, bySignal, byBackground := signal+background-o.seen, 0.0, 0.0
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
		gradient[firstShape+k] = background * (byBackground*f.means[k] - byShape[k]) * o.continuum.factor(k)
	}
	return value
}

// positive reports whether a negative signal leaves some intensity everywhere.
func (l *unbinned) positive(signal, background float64, f *shape) bool {
	for place := range slices.Chunk(l.grid[1:], placeLength) {
		if signal*place[1]+background*f.density(place[2]) < 0 {
			return false
		}
	}
	return true
}
