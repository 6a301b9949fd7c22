package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/model"
)

// A Quadric is a weighted sum of the bins' means, where those are quadratic in the Coefficients c:
//
//	T(c) = constant + Slopes . c + c' Curvatures c / 2.
//
// The weights are those with which the data best measure the quadratic terms, and T has unit variance. Any two minima
// of the likelihood predict much the same data, and so much the same T: they all lie near one ellipsoid.
type Quadric struct {
	Slopes     []float64
	Curvatures [][]float64
}

// IsQuadratic reports whether the Quadric covers every parameter that may have several minima.
func (l *Likelihood) IsQuadratic() bool {
	return l.Quadric != nil && len(l.Coefficients) == len(l.Multimodal)
}

// findCoefficients sets the Coefficients, and the Quadric if there is one.
func (l *Likelihood) findCoefficients() {
	for _, i := range l.Multimodal {
		atEdge := slices.ContainsFunc(l.edges, func(e edge) bool { return slices.Contains(e.used, i) })
		if l.Parameters[i].Constraint.Shape == model.Unconstrained && !atEdge {
			l.Coefficients = append(l.Coefficients, i)
		}
	}
	if l.Coefficients == nil || l.HasEdges || l.HasKinkedFormula || l.Penalties > 0 {
		return
	}
	p := probe{l, &l.terms[0], l.terms[0].newState().(*templateState), l.generic(genericValue)}
	for i, parameter := range l.Parameters {
		switch {
		case l.layout.slot[i] < 0:
			p.x[i] = parameter.Init // a bin's error adds in quadrature
		case p.x[i] == 0 && !parameter.Fixed:
			p.x[i] = genericValue * parameter.Constraint.Sigma
		}
	}
	if p.isQuadratic() {
		l.Quadric = p.quadric(p.weights())
	}
}

// A probe evaluates the templates with only the Coefficients moved.
type probe struct {
	*Likelihood
	term  *placedTerm
	state *templateState
	x     []float64 // at which no other parameter switches a sample off
}

func (p probe) means(coefficients []float64) []float64 {
	for k, i := range p.Coefficients {
		p.x[i] = coefficients[k]
	}
	return slices.Clone(p.state.predict(gather(nil, p.x, p.term.parameters)))
}

// roundoff is the share of its terms below which a difference is taken for zero.
const roundoff = 1e-13

// difference returns the means' difference of some order along a direction, from zero.
func (p probe) difference(order int, direction []float64) []float64 {
	sums, sizes := make([]float64, p.state.binCount), make([]float64, p.state.binCount)
	for k, binomial := 0, 1; k <= order; k++ {
		for bin, mean := range p.means(floats.ScaleTo(make([]float64, len(direction)), float64(order-k), direction)) {
			sums[bin] += float64(binomial) * mean
			sizes[bin] += math.Abs(float64(binomial) * mean)
		}
		binomial = -binomial * (order - k) / (k + 1)
	}
	for bin, size := range sizes {
		if math.Abs(sums[bin]) <= roundoff*size {
			sums[bin] = 0
		}
	}
	return sums
}

// oblique returns a step in no special direction.
func (p probe) oblique(length float64) []float64 {
	direction := make([]float64, len(p.Coefficients))
	for k := range direction {
		direction[k] = length * math.Cos(genericValue*float64(1+k*k))
	}
	return direction
}

// isQuadratic looks over a short and a long distance.
func (p probe) isQuadratic() bool {
	for _, length := range []float64{-1, long} {
		if floats.Norm(p.difference(3, p.oblique(length)), 1) != 0 { // as NaN is too
			return false
		}
	}
	return true
}

// long is a step over which quadratic terms show even if they are tiny, as they are for a coefficient in small units.
const long = 1 << 10

func (p probe) axis(k int) []float64 {
	direction := make([]float64, len(p.Coefficients))
	direction[k] = long
	return direction
}

// weights returns each bin's quadratic terms over its variance, with an equal say for each coefficient.
func (p probe) weights() []float64 {
	variances := p.means(gather(nil, p.Nominal(), p.Coefficients))
	for bin, mean := range variances {
		variances[bin] = max(mean, 1)
	}
	weights := make([]float64, len(variances))
	deviation := func(w []float64) float64 {
		return math.Sqrt(floats.Dot(floats.MulTo(make([]float64, len(w)), w, w), variances)) + negligible
	}
	for k := range p.Coefficients {
		own := p.difference(2, p.axis(k))
		floats.Div(own, variances)
		floats.AddScaled(weights, 1/deviation(own), own)
	}
	floats.Scale(1/deviation(weights), weights)
	return weights
}

// quadric returns nil if the sum has a saddle in two coefficients, as it does for their product without their squares.
func (p probe) quadric(weights []float64) *Quadric {
	slopesAt := func(coefficients []float64) []float64 {
		own, all := make([]float64, len(p.term.parameters)), make([]float64, len(p.Parameters))
		p.means(coefficients)
		p.state.pullBack(own, weights)
		p.term.addTo(all, own)
		return gather(nil, all, p.Coefficients)
	}
	q := &Quadric{Slopes: slopesAt(make([]float64, len(p.Coefficients)))}
	for k := range p.Coefficients {
		row := slopesAt(p.axis(k))
		floats.Sub(row, q.Slopes)
		floats.Scale(1.0/long, row)
		for other, slope := range q.Slopes {
			if math.Abs(row[other]) <= roundoff*math.Abs(slope) {
				row[other] = 0
			}
		}
		q.Curvatures = append(q.Curvatures, row)
	}
	for k, row := range q.Curvatures {
		for other, mixed := range row {
			const slack = 1.001 // for rounding errors where the terms make a perfect square
			if row[k] < 0 || mixed*mixed > slack*row[k]*q.Curvatures[other][other]+negligible {
				return nil
			}
		}
	}
	if floats.Norm(weights, 1) == 0 && floats.Norm(p.difference(2, p.oblique(long)), 1) != 0 {
		return nil
	}
	return q
}
