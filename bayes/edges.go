package bayes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The edge of a formula such as sqrt(1 + x + y) is no bound on one parameter, so chains bounce off it as a wall.

// nearEdge is the margin within which the curvature at a fit may say little of the posterior.
const nearEdge = 0.01

// offEdge returns a copy of a fit. Near such an edge, it is moved to the mode in the logarithm of the margin.
func (p *problem) offEdge(x []float64) []float64 {
	const shortest = 1e-12
	best, normal := slices.Clone(x), make([]float64, len(x))
	if !(p.likelihood.Margin(x, normal) < nearEdge) {
		return best
	}
	moved, least := make([]float64, len(x)), math.Inf(1)
	for step := shortest; step < 1; step *= 2 {
		floats.AddScaledTo(moved, x, step/floats.Dot(normal, normal), normal)
		for i := range moved {
			moved[i] = min(max(moved[i], p.profile.Lower[i]), p.profile.Upper[i])
		}
		moved[p.poi] = x[p.poi]
		if value := p.profile.Value(moved) - math.Log(p.likelihood.Margin(moved, nil)); value < least {
			least = value
			copy(best, moved)
		}
	}
	return best
}

// newMargin returns the likelihood's Margin as a function of the coordinates, for one goroutine.
func (t *target) newMargin() func(u, gradient []float64) float64 {
	var x []float64
	return func(u, gradient []float64) float64 {
		x = t.parameters(x, u)
		margin := t.likelihood.Margin(x, gradient)
		for _, s := range t.transforms {
			if gradient != nil {
				gradient[s.index] *= s.slope(x[s.index])
			}
		}
		return margin
	}
}
