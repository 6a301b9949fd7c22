package bayes

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/nuts"
)

// A summary turns the marginal posterior of one parameter into estimates at a credibility level. It sees no model.
type summary struct {
	prior priorDensity
	cl    float64
	// measures asks for the credible set, and allows for several modes.
	measures bool
	// guess, if set, is the logarithm of a density with the posterior's modes, gaps and tails.
	guess func(float64) float64
}

// ofLaw takes the distribution of the parameter's coordinate on an axis.
func (s summary) ofLaw(law dist.Distribution, a axis) (r Estimates, d Density) {
	const (
		nearZero = 8    // in ln mu below the median
		points   = 8000 // on which a credible set is sought
	)
	low, high := law.Support().Min, law.Support().Max
	within := func(y float64) float64 { return min(max(a.x(y), s.prior.from), s.prior.to) }
	quantile := func(share float64) float64 {
		if share == 0 && !a.signed() && low < dist.Median(law)-nearZero {
			return s.prior.from // which the curve stops short of
		}
		return within(dist.Quantile(law, share))
	}
	logDensity := a.logDensity(law)
	cl := s.cl
	r.Limit, r.Median = quantile(cl), quantile(0.5)
	r.Interval = [2]float64{quantile((1 - cl) / 2), quantile((1 + cl) / 2)}
	r.Mean = dist.Expect(law, a.x)
	r.Std = math.Sqrt(dist.Expect(law, func(y float64) float64 { return square(a.x(y) - r.Mean) }))
	below := maximise(func(share float64) float64 { return quantile(share) - quantile(min(share+cl, 1)) }, 0, 1-cl)
	r.Shortest = [2]float64{quantile(below), quantile(min(below+cl, 1))}
	from, to := s.bulk(quantile)
	if !s.measures {
		r.MAP = maximise(logDensity, quantile(0), quantile(0.999))
		return r, s.tabulate(logDensity, from, to)
	}
	grid := floats.Span(make([]float64, points), low, high)
	for i, y := range grid {
		grid[i] = within(y)
	}
	d = s.addSet(&r, shape{slices.Compact(grid), logDensity, func(x float64) float64 { return dist.CDF(law, a.y(x)) }}, from, to)
	return r, d
}

// ofDraws takes the parameter's chains, which may have either sign, and returns the Monte Carlo errors too.
func (s summary) ofDraws(draws nuts.Series, effectiveSize float64) (r Estimates, e *Estimates, d Density) {
	const histogramBins = 40
	sorted, cl, e := draws.Sorted(), s.cl, new(Estimates)
	r.Limit, e.Limit = draws.Quantile(sorted, cl)
	r.Median, e.Median = draws.Quantile(sorted, 0.5)
	r.Interval[0], e.Interval[0] = draws.Quantile(sorted, (1-cl)/2)
	r.Interval[1], e.Interval[1] = draws.Quantile(sorted, (1+cl)/2)
	r.Mean, e.Mean = draws.Mean()
	variance, varianceError := draws.Map(func(mu float64) float64 { return square(mu - r.Mean) }).Mean()
	r.Std, e.Std = math.Sqrt(variance), varianceError/(2*math.Sqrt(variance))

	r.Shortest = s.shortest(sorted)
	halves := draws.Halves()
	// The mode and the shortest interval have no formula for their errors: take the spread among half chains.
	// The place of a flat extremum converges as the cube root (Kim and Pollard, Ann. Stat. 18 (1990) 191).
	spread := func(of func(sorted []float64) float64) float64 {
		values := make([]float64, len(halves))
		for k, half := range halves {
			values[k] = of(half)
		}
		return stat.StdDev(values, nil) / math.Cbrt(float64(len(values)))
	}
	for k, half := range halves {
		halves[k] = nuts.Series{half}.Sorted()
	}
	for side := range e.Shortest {
		e.Shortest[side] = spread(func(part []float64) float64 { return s.shortest(part)[side] })
	}

	from, to := s.bulk(quantileOf(sorted))
	if s.measures {
		d = s.setOfDraws(&r, e, draws, effectiveSize, from, to)
	} else {
		smoother := newSmoother(s.prior, quantileOf(sorted), from, to)
		mode := func(logDensity func(float64) float64) float64 {
			lowest := max(from, sorted[0]) // below the draws, the smooth density is a guess
			if best := maximise(logDensity, lowest, to); best > lowest {
				return best
			}
			return from
		}
		logDensity, _ := smoother.choose(sorted, effectiveSize)
		r.MAP, d = mode(logDensity), s.tabulate(logDensity, from, to)
		e.MAP = spread(func(part []float64) float64 {
			logDensity, _ := smoother.fit(part)
			return mode(logDensity)
		})
	}
	d.Edges = hist.Uniform(histogramBins, from, to)
	d.Drawn = sharesBetween(d.Edges, sorted)
	floats.Scale(histogramBins/(to-from), d.Drawn)
	return r, e, d
}

// shortest returns the narrowest interval that holds the share CL of sorted draws (Chen and Shao,
// J. Comput. Graph. Stat. 8 (1999) 69). It starts at the prior's bound, if it is then about as narrow.
func (s summary) shortest(sorted []float64) [2]float64 {
	const aboutAsNarrow = 1.002
	span, best := min(int(s.cl*float64(len(sorted))), len(sorted)-1), 0
	for i := range len(sorted) - span {
		if sorted[i+span]-sorted[i] < sorted[best+span]-sorted[best] {
			best = i
		}
	}
	if width := sorted[best+span] - sorted[best]; sorted[span]-s.prior.from < aboutAsNarrow*width {
		return [2]float64{s.prior.from, sorted[span]}
	}
	return [2]float64{sorted[best], sorted[best+span]}
}

// bulk returns a range that shows the posterior and its interval, without the far part of a heavy tail.
func (s summary) bulk(quantile func(float64) float64) (from, to float64) {
	const leastTail, marginShare = 0.025, 0.4
	tail := min((1-s.cl)/2, leastTail)
	low, high := quantile(tail), quantile(1-tail)
	margin := marginShare * (high - low)
	return max(low-margin, s.prior.from), min(high+margin, s.prior.to)
}

func (s summary) tabulate(logDensity func(float64) float64, from, to float64, more ...float64) Density {
	const points = 200
	d := Density{Mu: floats.Span(make([]float64, points), from, to)}
	d.Mu = slices.Compact(slices.Sorted(slices.Values(append(d.Mu, more...))))
	if inside := (d.Mu[0] + d.Mu[1]) / 2; !(s.prior.logDensity(from) < s.prior.logDensity(inside)+1) {
		d.Mu[0] = inside // step off a pole
	}
	for _, mu := range d.Mu {
		d.Posterior, d.Prior = append(d.Posterior, math.Exp(logDensity(mu))), append(d.Prior, math.Exp(s.prior.logDensity(mu)))
	}
	switch {
	case s.prior.law != nil:
	case s.measures:
		floats.Scale(1/integrate.Trapezoidal(d.Mu, d.Prior), d.Prior)
	default:
		floats.Scale(1/(stat.Mean(d.Prior, nil)*(to-from)), d.Prior)
	}
	return d
}

// sharesBetween returns the share of sorted draws in each bin.
func sharesBetween(edges, sorted []float64) (shares []float64) {
	for i, edge := range edges[1:] {
		count := sort.SearchFloat64s(sorted, edge) - sort.SearchFloat64s(sorted, edges[i])
		shares = append(shares, float64(count)/float64(len(sorted)))
	}
	return shares
}

// maximise returns where f is greatest in a range, ends included, by ever finer grids.
// What only rounding sets apart from the lower end counts as that end.
func maximise(f func(float64) float64, from, to float64) (best float64) {
	const rounding = 2e-5 // as a share of the range
	end, resolution := from, rounding*(to-from)
	for _, points := range []int{129, 17, 17, 17, 17} {
		grid, top, greatest := floats.Span(make([]float64, points), from, to), 0, math.Inf(-1)
		for i, x := range grid {
			if value := f(x); value > greatest {
				top, greatest = i, value
			}
		}
		best, from, to = grid[top], grid[max(top-1, 0)], grid[min(top+1, points-1)]
	}
	if best < end+resolution {
		return end
	}
	return best
}
