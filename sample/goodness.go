package sample

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
)

// Goodness says how well a fit describes the observations.
type Goodness struct {
	// ChiSquare is Pearson's, or for least squares the sum of squared residuals over their errors.
	ChiSquare float64 `json:"chi2"`
	DOF       int     `json:"dof"`
	P         float64 `json:"p"`
	// KS is the Kolmogorov-Smirnov distance of an unbinned fit. It comes without a p-value, since
	// its usual tables do not hold for fitted parameters.
	KS float64 `json:"ks,omitempty"`
}

const minExpected = 5

// test is Pearson's, in bins that each expect at least five values. It fits the parameters again
// to those bins: only then does the statistic follow chi-square with one degree less for each.
func (c *candidate) test(ctx context.Context) Goodness {
	g := Goodness{ChiSquare: math.NaN(), P: math.NaN()}
	b := c.bins
	if b == nil {
		b, g.KS = c.sample.bin(c.sample.equalChances(c.distribution)), c.sample.distance(c.distribution)
	}
	b = b.expecting(c.distribution, c.sample.size)
	d, dof := c.refit(ctx, b, b.cost)
	if d == nil {
		return g
	}
	g.ChiSquare, g.DOF = 0, dof
	for i, count := range b.counts {
		expected := c.sample.size * math.Exp(logChance(d, b.edges[i], b.edges[i+1]))
		g.ChiSquare += (count - expected) * (count - expected) / expected
	}
	g.P = dist.Survival(dist.ChiSquare(float64(dof)), g.ChiSquare)
	return g
}

// refit minimises a cost over the regular parameters, and counts the degrees of freedom that the
// bins have left. It returns nil if there are none.
func (c *candidate) refit(ctx context.Context, b *bins, cost func(dist.Distribution) float64) (d dist.Distribution, dof int) {
	refit, x := c.problem, slices.Clone(c.x)
	refit.cost = c.costOf(ctx, cost)
	dof = len(b.counts) - 1
	for i, role := range c.roles {
		if role == edge || c.x[i] == maxDOF {
			refit = refit.fix(i, x[i])
		}
		if role == regular || role == searched {
			dof--
		}
	}
	if dof < 1 {
		return nil, 0
	}
	refit.newFit(x).Descend(x) // a search that stops short has still come closer than the unbinned fit
	d, _ = c.build(x)
	return d, dof
}

// testWeighted is the least-squares test, with each bin's sum of squared weights as its variance.
// That is an estimate, so a bin needs more values than in Pearson's test.
func (c *candidate) testWeighted(ctx context.Context) Goodness {
	const fewest = 100
	g := Goodness{ChiSquare: math.NaN(), P: math.NaN()}
	b := c.bins
	if b == nil {
		b = c.sample.bin(c.sample.equalChances(c.distribution))
	}
	reached := append([]float64{0}, floats.CumSum(make([]float64, len(b.counts)), b.counts)...)
	b = b.merged(func(from, to int) bool { return reached[to]-reached[from] >= fewest })
	if slices.Min(b.variances) <= 0 {
		return g
	}
	squares := func(d dist.Distribution) float64 { // least over the total number
		var counts, shared, chances float64
		for i, count := range b.counts {
			chance, variance := math.Exp(logChance(d, b.edges[i], b.edges[i+1])), b.variances[i]
			counts, shared, chances = counts+count*count/variance, shared+count*chance/variance, chances+chance*chance/variance
		}
		return max(counts-shared*shared/chances, 0)
	}
	if d, dof := c.refit(ctx, b, func(d dist.Distribution) float64 { return squares(d) / 2 }); d != nil {
		g.ChiSquare, g.DOF = squares(d), dof
		g.P = dist.Survival(dist.ChiSquare(float64(dof)), g.ChiSquare)
	}
	return g
}

// TestFit is Pearson's test of a distribution that was fitted to the sample by other means. Each fitted
// parameter has a change: how it moves the probability between two values, up to a factor. What those
// changes could absorb is taken out of the statistic, which costs a degree of freedom for each.
// The p-value is NaN for too few values, and for event weights.
func (s *Sample) TestFit(ctx context.Context, d dist.Distribution, changes ...func(from, to float64) float64) Goodness {
	untested := Goodness{ChiSquare: math.NaN(), P: math.NaN()}
	if s.eventWeights {
		return untested
	}
	b := s.bin(s.equalChances(d)).expecting(d, s.size)
	var slopes [][]float64
	var errors []float64
	for i := range b.counts {
		from, to := b.edges[i], b.edges[i+1]
		row := []float64{math.Exp(logChance(d, from, to))}
		for _, change := range changes {
			row = append(row, change(from, to))
		}
		slopes, errors = append(slopes, row), append(errors, math.Sqrt(s.size*row[0]))
	}
	linear := Curve{make([]string, len(slopes[0])), make([]float64, len(slopes[0])), func(i int, x, gradient []float64) float64 {
		copy(gradient, slopes[i])
		return floats.Dot(x, gradient)
	}}
	r, err := Regress(ctx, linear, b.counts, RegressOptions{Errors: errors})
	if err != nil {
		return untested
	}
	return r.Goodness
}

// equalChances returns the inner edges of about 2 n^0.4 bins that are equally likely under a distribution.
func (s *Sample) equalChances(d dist.Distribution) []float64 {
	n := math.Floor(min(s.size/minExpected, 2*math.Pow(s.size, 0.4), 100))
	var edges []float64
	for i := 1.0; i < n; i++ {
		edge := dist.Quantile(d, i/n)
		if d.Support().Discrete {
			edges = append(edges, edge-0.5, edge+0.5)
			continue
		}
		// Between values that were rounded, the true boundary lies half way.
		if j := s.firstFrom(edge); j > 0 && j < s.Len() && (s.repeats(j-1) || s.repeats(j)) {
			edge = (s.values[j-1] + s.values[j]) / 2
		}
		edges = append(edges, edge)
	}
	slices.Sort(edges)
	return slices.Compact(edges)
}

func (s *Sample) repeats(i int) bool {
	return s.before(s.firstAbove(s.values[i]))-s.before(s.firstFrom(s.values[i])) > 1
}

// expecting joins neighbouring bins until each expects enough of n values.
func (b *bins) expecting(d dist.Distribution, n float64) *bins {
	return b.merged(func(from, to int) bool {
		return n*math.Exp(logChance(d, b.edges[from], b.edges[to])) > minExpected-1e-6
	})
}

// merged joins neighbouring bins until there is enough between the edges of each, given by their indices.
func (b *bins) merged(enough func(from, to int) bool) *bins {
	joined := &bins{edges: []float64{b.edges[0]}}
	for from, to, last := 0, 1, len(b.counts); to <= last; to++ {
		if to == last || enough(from, to) && enough(to, last) {
			joined.edges, joined.counts = append(joined.edges, b.edges[to]), append(joined.counts, floats.Sum(b.counts[from:to]))
			joined.variances, from = append(joined.variances, floats.Sum(b.variances[from:to])), to
		}
	}
	return joined
}

// distance returns the largest gap between the sample's CDF and a distribution's. Both rise, so
// their values at the ends of a stretch bound the gap within it, and most stretches need no look.
func (s *Sample) distance(d dist.Distribution) float64 {
	largest := 0.0
	look := func(i int) float64 {
		x := s.values[i]
		at := dist.CDF(d, x)
		below := at
		if d.Support().Discrete {
			below = dist.CDF(d, x-1)
		}
		largest = max(largest, s.before(i+1)/s.size-at, below-s.before(i)/s.size)
		return at
	}
	type stretch struct {
		from, to  int
		low, high float64
	}
	for queue := []stretch{{0, s.Len() - 1, look(0), look(s.Len() - 1)}}; len(queue) > 0; queue = queue[1:] {
		q := queue[0]
		bound := max(s.before(q.to)/s.size-q.low, q.high-s.before(q.from+1)/s.size)
		if q.to-q.from > 1 && bound > largest && s.values[q.from] < s.values[q.to] {
			middle := (q.from + q.to) / 2
			at := look(middle)
			queue = append(queue, stretch{q.from, middle, q.low, at}, stretch{middle, q.to, at, q.high})
		}
	}
	return largest
}
