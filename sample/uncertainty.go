package sample

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/minimize"
)

// addErrors fills in the parameters, their covariance, and notes on what they lack.
func (c *candidate) addErrors(fit *Fit) {
	deltaNLL := dist.Quantile(dist.ChiSquare(1), fit.CL) / 2
	edgeCost := c.least - math.Log1p(-fit.CL) // at an end of the support, -2 delta ln L is chi-square with two degrees of freedom
	fit.Covariance = c.covariance
	if c.weighted {
		fit.Covariance = c.sandwich()
		fit.Notes = append(fit.Notes, "the errors and intervals are corrected for the event weights, which holds for large samples")
	}
	for i, p := range c.family.Parameters {
		estimate := Parameter{p.Name, c.x[i], math.Sqrt(fit.Covariance[i][i]), [2]float64{math.NaN(), math.NaN()}, c.roles[i] == fixed}
		widening := 1.0
		if c.weighted {
			widening = fit.Covariance[i][i] / c.covariance[i][i]
		}
		switch {
		case !(widening > 0), c.weighted && c.roles[i] == edge:
		case c.roles[i] == regular:
			estimate.Interval = c.interval(i, c.least+widening*deltaNLL)
		case c.roles[i] == edge && p.Whole:
			estimate.Interval = c.wholeEdge(i, edgeCost)
		case c.roles[i] == edge:
			estimate.Interval = c.interval(i, edgeCost)
		}
		if p.Name == "dof" && estimate.Interval[1] == maxDOF {
			estimate.Interval[1] = math.Inf(1)
		}
		fit.Parameters = append(fit.Parameters, estimate)
	}
	if c.roles[0] == searched {
		c.widenOverWhole(fit, c.least+deltaNLL)
	}
	c.noteGaps(fit)
}

// interval is that of the problem, and takes note of a lower minimum.
func (c *candidate) interval(i int, cost float64) [2]float64 {
	ends, lowest := c.problem.interval(c.x, i, cost)
	if lowest.Value < c.least-beyondRounding {
		c.better = lowest.X
	}
	return ends
}

func (c *candidate) noteGaps(fit *Fit) {
	for _, p := range fit.Parameters {
		if !p.Fixed && math.IsNaN(p.Error) {
			fit.Notes = append(fit.Notes, p.Name+" has no symmetric error, as the likelihood is no parabola there")
		}
		if c.weighted && !p.Fixed && math.IsNaN(p.Error) {
			fit.Notes = append(fit.Notes, "with event weights, "+p.Name+" has no interval either")
		} else if !p.Fixed && !finite.Is(p.Interval[1]-p.Interval[0]) {
			fit.Notes = append(fit.Notes, "the profile likelihood does not close the interval of "+p.Name)
		}
	}
}

// sandwich returns the covariance of a weighted fit, C J C. C is the inverse Hessian, and J is the sum
// of g g' times the squared weight, where g is the gradient of a value's log-likelihood (White, Econometrica 50 (1982) 1).
func (c *candidate) sandwich() [][]float64 {
	free, steps := c.problem.inside(c.x), minimize.Steps(c.problem.cost, c.x, c.problem.lower, c.problem.upper, c.problem.spread)
	result, sides := square(len(c.x)), make([][2]dist.Distribution, len(c.x))
	for i, row := range result {
		floats.ScaleTo(row, 0, c.covariance[i]) // which keeps the NaN of a parameter that is not free
	}
	for _, i := range free {
		steps[i] = min(steps[i], (c.x[i]-c.problem.lower[i])/2, (c.problem.upper[i]-c.x[i])/2)
		for side, sign := range []float64{-1, 1} {
			x := slices.Clone(c.x)
			x[i] += sign * steps[i]
			sides[i][side], _ = c.build(x) // it is within the bounds, and the Hessian was found there
		}
	}
	influence := make([]float64, len(c.x))
	for _, term := range c.squaredWeights() {
		clear(influence)
		for _, i := range free {
			floats.AddScaled(influence, (term.logChance(sides[i][1])-term.logChance(sides[i][0]))/(2*steps[i]), c.covariance[i])
		}
		for i, row := range result {
			floats.AddScaled(row, term.count*influence[i], influence)
		}
	}
	return result
}

// squaredWeights returns the bins or the nodes, with the sum of the squared weights in each as its count.
func (c *candidate) squaredWeights() (cells []cell) {
	if c.bins == nil {
		cells = c.sample.reweighted(func(w float64) float64 { return w * w }).condense(math.Inf(1))
		if c.discrete() {
			return onLattice(cells)
		}
	}
	for _, b := range c.bins {
		if b.variance > 0 {
			cells = append(cells, cell{from: b.from, to: b.to, count: b.variance})
		}
	}
	return cells
}
