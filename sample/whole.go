package sample

import (
	"fmt"
	"math"
	"slices"
	"sort"
)

// atWhole fits the other parameter with the first at k.
func (c *candidate) atWhole(k int) (x []float64, cost float64) {
	x = c.rough.given(c.family.Name, float64(k))
	if c.bins != nil || c.window != nil || c.roles[1] == fixed { // or else matching the mean is the best fit
		c.problem.fix(0, float64(k)).newFit(x).Descend(x) // the fit at the k that wins is checked
	}
	return x, c.problem.cost(x)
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
	if c.weighted {
		return fmt.Errorf("with event weights, fix the whole number %s", c.family.Parameters[0].Name)
	}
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
	whole.Interval = [2]float64{float64(low), float64(high - 1)}
	if !closed {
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
		ends, _ := c.problem.fix(0, float64(k)).interval(x, 1, cost)
		other.Interval = [2]float64{min(other.Interval[0], ends[0]), max(other.Interval[1], ends[1])}
	}
}

// wholeEdge returns the interval of an end of a discrete support, which is parameter 0 below the values and 1 above.
func (c *candidate) wholeEdge(i int, cost float64) [2]float64 {
	outwards, x := float64(2*i-1), slices.Clone(c.x)
	reach := math.Inf(1)
	if k, found := firstWhole(1, int(c.x[1]-c.x[0])+1, func(k int) bool {
		x[i] = c.x[i] + outwards*float64(k)
		return c.problem.cost(x) > cost
	}); found {
		reach = float64(k - 1)
	}
	end := c.x[i] + outwards*reach
	return [2]float64{min(c.x[i], end), max(c.x[i], end)}
}
