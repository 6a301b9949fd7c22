package sample

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
)

// A candidate is the fit of one family.
type candidate struct {
	*observations
	family  dist.Family
	rough   rough
	roles   []role
	problem problem

	x            []float64
	least        float64
	covariance   [][]float64
	distribution dist.Distribution
	goodness     Goodness
	// better is a lower minimum that a profile has come upon.
	better []float64
}

// A role says how a parameter is estimated.
type role int

const (
	regular  role = iota
	fixed         // by the user
	edge          // an end of the support, which the most extreme value sets
	searched      // a whole number, always the family's first parameter
)

// maxDOF stands for infinitely many degrees of freedom, to which a Student fit to normal data runs.
const maxDOF = 1e6

// beyondRounding is the least change of ln L that sets two minima apart.
const beyondRounding = 1e-3

func (o *observations) fitFamily(ctx context.Context, family dist.Family, values map[string]float64, r rough) (*candidate, error) {
	if err := checkFixed(family, values); err != nil {
		return nil, err
	}
	c := &candidate{observations: o, family: family, rough: r, x: r.start(family.Name)}
	c.problem = problem{ctx: ctx, family: family, cost: c.costOf(o.cost), spread: r.spread}
	if family.Name == "lognormal" {
		c.problem.spread = 1
	}
	for i, p := range family.Parameters {
		c.addParameter(i, p, values)
	}
	if !finite.Is(c.problem.cost(c.x)) {
		return nil, impossible(family, o.sample)
	}
	return c, c.settle()
}

// settle fits from x, and tests the fit.
func (c *candidate) settle() error {
	if err := c.maximise(); err != nil {
		return fmt.Errorf("%s: %w", c.family.Name, err)
	}
	c.goodness = c.test()
	return nil
}

// maximise finds the best fit, and refuses one that is no proper maximum.
func (c *candidate) maximise() (err error) {
	const (
		nearlyNormal = 1000 // degrees of freedom
		collapsed    = 1e-9 // the interquartile range, over the values' own
	)
	if c.roles[0] == searched {
		if err := c.searchWhole(); err != nil {
			return err
		}
	}
	c.least, err = c.problem.minimise(c.x)
	if err != nil {
		return err
	}
	if c.problem.upper[0] == maxDOF && c.x[0] > nearlyNormal { // the search may stop on the last, almost flat, slope
		x := slices.Clone(c.x)
		if least, err := c.problem.fix(0, maxDOF).minimise(x); err == nil && least < c.least+beyondRounding {
			c.x, c.least = x, least
		}
	}
	c.distribution, err = c.build(c.x)
	if err != nil {
		return err
	}
	if !c.discrete() && dist.Quantile(c.distribution, 0.75)-dist.Quantile(c.distribution, 0.25) < collapsed*c.rough.spread {
		return errors.New("the fit shrinks to a point; it needs more values that differ")
	}
	c.covariance = c.problem.covariance(c.x)
	if slices.ContainsFunc(c.problem.inside(c.x), func(i int) bool { return math.IsNaN(c.covariance[i][i]) }) {
		return errors.New("the likelihood has no single maximum; fix a parameter, or use a wider range or more bins")
	}
	return nil
}

func (c *candidate) addParameter(i int, p dist.Parameter, values map[string]float64) {
	name, role, bounds := c.family.Name, regular, [2]float64{p.Min, p.Max}
	lowest, highest := c.extremes()
	switch value, isFixed := values[p.Name]; {
	case isFixed:
		role, bounds = fixed, [2]float64{value, value}
		if p.Whole && p.Name != "min" && p.Name != "max" {
			c.x = c.rough.given(name, value)
		}
	case name == "discrete-uniform":
		role, bounds = edge, [2]float64{math.Floor(c.x[i]), math.Floor(c.x[i])}
	case p.Whole:
		role, bounds = searched, [2]float64{c.x[i], c.x[i]}
	case p.Name == "min" || name == "pareto" && p.Name == "scale":
		role, bounds = edge, [2]float64{max(lowest[0], p.Min), lowest[1]}
	case p.Name == "max":
		role, bounds = edge, highest
	case p.Name == "dof" && (name == "student" || name == "scaled-student"):
		bounds[1] = maxDOF
		if name == "scaled-student" { // with fewer, a spike on any one value has an infinite likelihood
			bounds[0] = min(1, 2/(c.sample.size-1))
		}
	}
	if role == edge && c.bins != nil && !p.Whole { // within its bin, the likelihood is smooth
		role = regular
	}
	if role != regular || c.x[i] > bounds[1] {
		c.x[i] = min(max(c.x[i], bounds[0]), bounds[1])
	}
	if role == regular && len(values) > 0 && !(c.x[i] >= bounds[0] && finite.Is(c.x[i])) {
		c.x[i] = min(c.rough.spread, bounds[1]) // the values have no spread to start from, but a fixed parameter may make up for it
	}
	c.roles = append(c.roles, role)
	c.problem.lower, c.problem.upper = append(c.problem.lower, bounds[0]), append(c.problem.upper, bounds[1])
}

// build returns a member of the family, truncated to the window.
func (c *candidate) build(x []float64) (dist.Distribution, error) {
	d, err := c.family.New(x...)
	if err != nil || c.window == nil {
		return d, err
	}
	return dist.Truncate(d, c.window.Low, c.window.High)
}

// costOf turns a cost of distributions into one of parameters. After cancellation it is infinite
// everywhere, which ends any search at once.
func (c *candidate) costOf(cost func(dist.Distribution) float64) func([]float64) float64 {
	return func(x []float64) float64 {
		if d, err := c.build(x); err == nil && c.problem.ctx.Err() == nil {
			if value := cost(d); finite.Is(value) {
				return value
			}
		}
		return math.Inf(1)
	}
}

func (c *candidate) discrete() bool { return c.distribution.Support().Discrete }

func (c *candidate) rank() Rank {
	k := 0.0
	for _, role := range c.roles {
		if role != fixed {
			k++
		}
	}
	return Rank{Family: c.family.Name, Values: c.x, AIC: 2*k + 2*c.least, BIC: k*math.Log(c.sample.size) + 2*c.least, P: c.goodness.P}
}
