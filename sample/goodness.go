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

const (
	minExpected = 5
	// A bin's sum of squared weights only estimates its variance, so it needs more values.
	minWeighted = 100
)

var untested = Goodness{ChiSquare: math.NaN(), P: math.NaN()}

func chiSquareTest(chiSquare float64, dof int) Goodness {
	return Goodness{ChiSquare: chiSquare, DOF: dof, P: dist.Survival(dist.ChiSquare(float64(dof)), chiSquare)}
}

// test is Pearson's, or for event weights that of least squares. It fits the parameters again to its bins: only then does
// the statistic follow chi-square with one degree less for each (Chernoff and Lehmann, Ann. Math. Stat. 25 (1954) 579).
func (c *candidate) test() Goodness {
	bins := c.bins
	if bins == nil {
		bins = c.sample.equallyLikelyBins(c.distribution)
	}
	if c.weighted {
		return c.refit(merged(bins, func(b cell) bool { return b.count >= minWeighted }), leastSquares, leastSquares)
	}
	g := c.refit(expecting(bins, c.distribution, c.sample.size), negativeLogLikelihood, c.halfPearson)
	if c.bins == nil {
		g.KS = c.sample.distance(c.distribution)
	}
	return g
}

// refit minimises a cost over the regular parameters, and tests twice a statistic there, if the bins have degrees of freedom left.
func (c *candidate) refit(bins []cell, cost, statistic func([]cell, dist.Distribution) float64) Goodness {
	refit, x := c.problem, slices.Clone(c.x)
	refit.cost = c.costOf(func(d dist.Distribution) float64 { return cost(bins, d) })
	dof := len(bins) - 1
	for i, role := range c.roles {
		if role == edge || c.x[i] == maxDOF {
			refit = refit.fix(i, x[i])
		}
		if role == regular || role == searched {
			dof--
		}
	}
	if dof < 1 || c.weighted && slices.ContainsFunc(bins, func(b cell) bool { return b.variance <= 0 }) {
		return untested
	}
	refit.newFit(x).Descend(x) // a search that stops short has still come closer than the unbinned fit
	d, err := c.build(x)
	if err != nil {
		return untested
	}
	return chiSquareTest(2*statistic(bins, d), dof)
}

func (c *candidate) halfPearson(bins []cell, d dist.Distribution) (sum float64) {
	for _, b := range bins {
		expected := c.sample.size * b.chance(d)
		sum += (b.count - expected) * (b.count - expected) / expected
	}
	return sum / 2
}

// leastSquares returns half the sum of squared residuals over their variances, at the total number that makes it least.
func leastSquares(bins []cell, d dist.Distribution) float64 {
	var counts, shared, chances float64
	for _, b := range bins {
		chance := b.chance(d)
		counts += b.count * b.count / b.variance
		shared += b.count * chance / b.variance
		chances += chance * chance / b.variance
	}
	return max(counts-shared*shared/chances, 0) / 2
}

// TestFit is Pearson's test of a distribution that was fitted to the sample by other means. Each fitted
// parameter has a change: how it moves the probability between two values, up to a factor. What those
// changes could absorb is taken out of the statistic, which costs a degree of freedom for each.
// The p-value is NaN for too few values, and for event weights.
func (s *Sample) TestFit(ctx context.Context, d dist.Distribution, changes ...func(from, to float64) float64) Goodness {
	if s.eventWeights {
		return untested
	}
	bins := expecting(s.equallyLikelyBins(d), d, s.size)
	var slopes [][]float64
	var counts, errors []float64
	for _, b := range bins {
		row := []float64{b.chance(d)}
		for _, change := range changes {
			row = append(row, change(b.from, b.to))
		}
		slopes = append(slopes, row)
		counts, errors = append(counts, b.count), append(errors, math.Sqrt(s.size*row[0]))
	}
	linear := Curve{make([]string, len(slopes[0])), make([]float64, len(slopes[0])), func(i int, x, gradient []float64) float64 {
		copy(gradient, slopes[i])
		return floats.Dot(x, gradient)
	}}
	r, err := Regress(ctx, linear, counts, RegressOptions{Errors: errors})
	if err != nil {
		return untested
	}
	return r.Goodness
}

// equallyLikelyBins counts the values in about 2 n^0.4 bins that are equally likely under a distribution.
func (s *Sample) equallyLikelyBins(d dist.Distribution) []cell {
	const mostBins = 100
	n := math.Floor(min(s.size/minExpected, 2*math.Pow(s.size, 0.4), mostBins))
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
	return s.bin(slices.Compact(edges))
}

func (s *Sample) repeats(i int) bool {
	return s.before(s.firstAbove(s.values[i]))-s.before(s.firstFrom(s.values[i])) > 1
}

// expecting joins neighbouring bins until each expects enough of n values.
func expecting(bins []cell, d dist.Distribution, n float64) []cell {
	const rounding = 1e-6
	return merged(bins, func(b cell) bool { return b.from < b.to && n*b.chance(d) > minExpected-rounding })
}

// merged joins neighbouring bins until each has enough.
func merged(bins []cell, enough func(cell) bool) (joined []cell) {
	open, rest := cell{from: bins[0].from}, cell{to: bins[len(bins)-1].to, count: totalCount(bins)}
	for i, b := range bins {
		open = cell{open.from, b.to, open.count + b.count, open.variance + b.variance}
		rest.from, rest.count = b.to, rest.count-b.count
		if i == len(bins)-1 || enough(open) && enough(rest) {
			joined, open = append(joined, open), cell{from: b.to}
		}
	}
	return joined
}

func totalCount(bins []cell) (sum float64) {
	for _, b := range bins {
		sum += b.count
	}
	return sum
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
