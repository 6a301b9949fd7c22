package bayes

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/model"
)

// A mirror links two modes that no trajectory joins. A systematic whose two variations go the same way
// can explain the data with either sign, and the other parameters may follow it.
type mirror struct {
	index       int
	here, there []float64
}

// mirrors refits with the sign of each clearly pulled systematic turned over, and returns the rival modes that have any weight.
func (p *problem) mirrors(x []float64, held []bool) (found []mirror) {
	const clearly, mostTried, farBelow = 2.5, 16, 10
	metric := p.likelihood.NewMetric(p.data, x, nil, held)
	metric.Stiffen(p.stiffness(x))
	var pulled []int
	pulls, column := make([]float64, len(x)), make([]float64, len(x))
	for i, parameter := range p.likelihood.Parameters() {
		if !held[i] && parameter.Constraint.Shape == model.Gaussian && parameter.Min < 0 {
			covarianceColumn(column, metric, i)
			if pulls[i] = math.Abs(x[i]) / math.Sqrt(column[i]); pulls[i] > clearly {
				pulled = append(pulled, i)
			}
		}
	}
	slices.SortStableFunc(pulled, func(i, j int) int { return cmp.Compare(pulls[j], pulls[i]) })
	least := p.fitter.Value(x)
	for _, i := range pulled[:min(len(pulled), mostTried)] {
		other := slices.Clone(x)
		other[i] = -x[i]
		if value := p.descend(other, held[p.poi]); value < least+farBelow && other[i]*x[i] < 0 {
			found = append(found, mirror{i, slices.Clone(x), other})
		}
	}
	return found
}

// descend moves x to the nearest minimum, and returns the value there, or NaN.
func (p *problem) descend(x []float64, fixPOI bool) float64 {
	lower, upper := slices.Clone(p.fitter.Lower), slices.Clone(p.fitter.Upper)
	if lower[p.poi], upper[p.poi] = p.prior.from, p.prior.to; fixPOI {
		lower[p.poi], upper[p.poi] = x[p.poi], x[p.poi]
	}
	summary := minimize.New(p.fitter.Objective, lower, upper).Minimize(x, minimize.Options{Tolerance: p.fitter.Options.Tolerance, Quick: true})
	if p.fitter.Options.Warm = false; summary.Status != minimize.Converged {
		return math.NaN()
	}
	return summary.Value
}

// reflect carries x from either mode's side to the other's. It is its own inverse and keeps volumes, as a Metropolis move must.
func (m mirror) reflect(x []float64) {
	at, middle := x[m.index], (m.here[m.index]+m.there[m.index])/2
	sign := math.Copysign(1, (at-middle)*(m.here[m.index]-middle))
	for i := range x {
		x[i] += sign * (m.there[i] - m.here[i])
	}
	x[m.index] = 2*middle - at
}

// findMirrors looks for rivals to the mode nearest the fit, and puts them in the target's coordinates.
func (t *target) findMirrors() {
	x := slices.Clone(t.fit)
	if !t.held[t.poi] && math.IsNaN(t.descend(x, false)) {
		x = t.fit
	}
	t.links = t.mirrors(x, t.held)
	for _, m := range t.links {
		for _, s := range t.softened {
			least := min(1, (s.parameter(t.start.mean[s.index])-s.edge)/s.width) / 2 // the edge has no coordinate
			for _, x := range [][]float64{m.here, m.there} {
				x[s.index] = s.coordinate(s.edge + s.width*max((x[s.index]-s.edge)/s.width, least))
			}
		}
	}
}
