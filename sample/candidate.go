package sample

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/wilks-hep/wilks/dist"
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

func (o *observations) fitFamily(ctx context.Context, family dist.Family, values map[string]float64, r rough) (*candidate, error) {
	if err := checkFixed(family, values); err != nil {
		return nil, err
	}
	c := &candidate{observations: o, family: family, rough: r, x: r.start(family.Name)}
	c.problem = problem{cost: c.costOf(ctx, o.cost), spread: r.spread}
	if family.Name == "lognormal" {
		c.problem.spread = 1
	}
	for i, p := range family.Parameters {
		c.addParameter(i, p, values)
	}
	if !isFinite(c.problem.cost(c.x)) {
		return nil, impossible(family, o.sample)
	}
	if err := c.maximise(); err != nil {
		return nil, fmt.Errorf("%s: %w", family.Name, err)
	}
	c.goodness = c.test(ctx)
	return c, nil
}

// maximise finds the best fit, and refuses one that is no proper maximum.
func (c *candidate) maximise() (err error) {
	if c.roles[0] == searched {
		if err := c.searchWhole(); err != nil {
			return err
		}
	}
	if c.least, err = c.problem.minimise(c.x); err != nil {
		return err
	}
	if c.problem.upper[0] == maxDOF && c.x[0] > 1000 { // the search may stop on the last, almost flat, slope
		x := slices.Clone(c.x)
		if least, err := c.problem.fix(0, maxDOF).minimise(x); err == nil && least < c.least+1e-3 {
			c.x, c.least = x, least
		}
	}
	if c.distribution, err = c.build(c.x); err != nil {
		return err
	}
	if !c.discrete() && dist.Quantile(c.distribution, 0.75)-dist.Quantile(c.distribution, 0.25) < 1e-9*c.rough.spread {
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
	if role == regular && len(values) > 0 && !(c.x[i] >= bounds[0] && isFinite(c.x[i])) {
		c.x[i] = min(c.rough.spread, bounds[1]) // the values have no spread to start from, but a fixed parameter may make up for it
	}
	c.roles = append(c.roles, role)
	c.problem.lower, c.problem.upper = append(c.problem.lower, bounds[0]), append(c.problem.upper, bounds[1])
}

func (c *candidate) build(x []float64) (dist.Distribution, error) {
	d, err := c.family.New(x...)
	if err != nil {
		return nil, err
	}
	return c.restrict(d)
}

// costOf turns a cost of distributions into one of parameters. After cancellation it is infinite
// everywhere, which ends any search at once.
func (c *candidate) costOf(ctx context.Context, cost func(dist.Distribution) float64) func([]float64) float64 {
	return func(x []float64) float64 {
		if d, err := c.build(x); err == nil && ctx.Err() == nil {
			if value := cost(d); isFinite(value) {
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

// atWhole fits the other parameter with the first at k.
func (c *candidate) atWhole(k int) (x []float64, cost float64) {
	x = c.rough.given(c.family.Name, float64(k))
	if c.bins == nil && c.window == nil && c.roles[1] != fixed { // then matching the mean is the best fit
		return x, c.problem.cost(x)
	}
	cost, _ = c.problem.fix(0, float64(k)).minimise(x) // the fit at the k that wins is checked
	return x, cost
}

// wholeLimit is how far the search for a whole number goes, in multiples of its start.
const wholeLimit = 1024

// firstWhole returns the first k from a start at which a condition holds, if there is one in reach.
func firstWhole(start, scale int, holds func(k int) bool) (k int, found bool) {
	for low, high := start, max(start, scale); high <= wholeLimit*scale; low, high = high+1, 2*high {
		if holds(high) {
			return low + sort.Search(high-low, func(i int) bool { return holds(low + i) }), true
		}
	}
	return 0, false
}

// searchWhole sets the first parameter to the whole number at which the profile stops falling.
func (c *candidate) searchWhole() error {
	start := 1
	if c.family.Name == "binomial" {
		start = int(c.x[0])
	}
	k, found := firstWhole(start, int(c.x[0]), func(k int) bool {
		_, here := c.atWhole(k)
		_, next := c.atWhole(k + 1)
		return next > here || math.IsInf(here, 1)
	})
	overdispersed := c.family.Name == "binomial" && c.roles[1] != fixed && c.window == nil && c.rough.variance >= c.rough.mean
	if !found || overdispersed && c.rough.mean > 0 {
		return fmt.Errorf("the likelihood grows with %s for ever; fix it", c.family.Parameters[0].Name)
	}
	c.x, _ = c.atWhole(k)
	c.problem = c.problem.fix(0, float64(k))
	return nil
}

// addErrors fills in the parameters, their covariance, and notes on what they lack.
func (c *candidate) addErrors(fit *Fit) {
	rise := dist.Quantile(dist.ChiSquare(1), fit.CL) / 2
	fit.Covariance = c.covariance
	for i, p := range c.family.Parameters {
		estimate := Parameter{p.Name, c.x[i], math.Sqrt(fit.Covariance[i][i]), [2]float64{math.NaN(), math.NaN()}, c.roles[i] == fixed}
		switch {
		case c.roles[i] == regular:
			estimate.Interval = c.problem.interval(c.x, i, c.least+rise, estimate.Error)
		case c.roles[i] == edge && !p.Whole: // here twice the rise is chi-square with two degrees of freedom
			estimate.Interval = c.problem.interval(c.x, i, c.least-math.Log1p(-fit.CL), 0)
		}
		if estimate.Interval[1] == maxDOF {
			estimate.Interval[1] = math.Inf(1)
		}
		fit.Parameters = append(fit.Parameters, estimate)
	}
	if c.roles[0] == searched {
		c.widenOverWhole(fit, c.least+rise)
	}
	for _, p := range fit.Parameters {
		if !p.Fixed && math.IsNaN(p.Error) {
			fit.Notes = append(fit.Notes, p.Name+" has no symmetric error, as the likelihood is no parabola there")
		}
		if !p.Fixed && !isFinite(p.Interval[1]-p.Interval[0]) {
			fit.Notes = append(fit.Notes, "the profile likelihood does not close the interval of "+p.Name)
		}
	}
}

// widenOverWhole gives the whole parameter its interval, and lets the other's span every k in it.
func (c *candidate) widenOverWhole(fit *Fit, cost float64) {
	beyond := func(k int) bool {
		_, profile := c.atWhole(k)
		return !(profile < cost)
	}
	best := int(c.x[0])
	low := 1 + sort.Search(best-1, func(i int) bool { return !beyond(1 + i) })
	high, closed := firstWhole(best, best, beyond)
	whole, other := &fit.Parameters[0], &fit.Parameters[1]
	if whole.Interval = [2]float64{float64(low), float64(high - 1)}; !closed {
		whole.Interval[1], high = math.Inf(1), wholeLimit*best
	}
	if other.Fixed || low == high-1 {
		return
	}
	other.Error, fit.Covariance[1][1] = math.NaN(), math.NaN()
	const tries = 16
	var ks []int
	for i := range tries + 1 {
		ks = append(ks, low+(high-1-low)*i/tries)
	}
	for _, k := range slices.Compact(ks) {
		x, _ := c.atWhole(k)
		ends := c.problem.fix(0, float64(k)).interval(x, 1, cost, 0)
		other.Interval = [2]float64{min(other.Interval[0], ends[0]), max(other.Interval[1], ends[1])}
	}
}
