package bayes

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/nuts"
)

// A summary turns the marginal posterior of one parameter into estimates at a credibility level. It sees no model.
type summary struct {
	prior priorDensity
	cl    float64
}

// ofLog takes the distribution of the parameter's logarithm.
func (s summary) ofLog(ofLog dist.Distribution) (r Estimates, _ Density) {
	const (
		nearZero = 8     // in ln mu below the median
		inside   = 1e-12 // in ln mu, against rounding at the curve's ends
	)
	quantile := func(share float64) float64 {
		if share == 0 && ofLog.Support().Min < dist.Median(ofLog)-nearZero {
			return s.prior.from // which the curve stops short of
		}
		return min(max(math.Exp(dist.Quantile(ofLog, share)), s.prior.from), s.prior.to)
	}
	logDensity := func(mu float64) float64 {
		y := min(max(math.Log(mu), ofLog.Support().Min+inside), ofLog.Support().Max-inside)
		return ofLog.LogPDF(y) - y
	}
	cl := s.cl
	r.Limit, r.Median = quantile(cl), quantile(0.5)
	r.Interval = [2]float64{quantile((1 - cl) / 2), quantile((1 + cl) / 2)}
	r.Mean = dist.Expect(ofLog, math.Exp)
	r.Std = math.Sqrt(dist.Expect(ofLog, func(y float64) float64 { return square(math.Exp(y) - r.Mean) }))
	r.MAP = maximise(logDensity, quantile(0), quantile(0.999))
	below := maximise(func(share float64) float64 { return quantile(share) - quantile(min(share+cl, 1)) }, 0, 1-cl)
	r.Shortest = [2]float64{quantile(below), quantile(min(below+cl, 1))}
	from, to := s.bulk(quantile)
	return r, s.tabulate(logDensity, from, to)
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

	quantile := func(share float64) float64 { return stat.Quantile(share, stat.Empirical, sorted, nil) }
	from, to := s.bulk(quantile)
	smoother := newSmoother(s.prior, quantile, from, to)
	mode := func(logDensity func(float64) float64) float64 {
		lowest := max(from, sorted[0]) // below the draws, the smooth density is a guess
		if best := maximise(logDensity, lowest, to); best > lowest {
			return best
		}
		return from
	}
	logDensity := smoother.choose(sorted, effectiveSize)
	r.MAP, r.Shortest = mode(logDensity), s.shortest(sorted)
	d = s.tabulate(logDensity, from, to)
	d.Edges = hist.Uniform(histogramBins, from, to)
	d.Drawn = sharesBetween(d.Edges, sorted)
	floats.Scale(histogramBins/(to-from), d.Drawn)

	// The mode and the shortest interval have no formula for their errors: take the spread among half chains.
	var modes, lows, highs []float64
	for _, half := range draws.Halves() {
		part := nuts.Series{half}.Sorted()
		logDensity, _ := smoother.fit(part)
		ends := s.shortest(part)
		modes, lows, highs = append(modes, mode(logDensity)), append(lows, ends[0]), append(highs, ends[1])
	}
	// The place of a flat extremum converges as the cube root (Kim and Pollard, Ann. Stat. 18 (1990) 191).
	gain := math.Cbrt(float64(len(modes)))
	e.MAP, e.Shortest = stat.StdDev(modes, nil)/gain, [2]float64{stat.StdDev(lows, nil) / gain, stat.StdDev(highs, nil) / gain}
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

func (s summary) tabulate(logDensity func(float64) float64, from, to float64) Density {
	const points = 200
	d := Density{Mu: floats.Span(make([]float64, points), from, to)}
	if inside := (d.Mu[0] + d.Mu[1]) / 2; !(s.prior.logDensity(from) < s.prior.logDensity(inside)+1) {
		d.Mu[0] = inside // step off a pole
	}
	for _, mu := range d.Mu {
		d.Posterior, d.Prior = append(d.Posterior, math.Exp(logDensity(mu))), append(d.Prior, math.Exp(s.prior.logDensity(mu)))
	}
	if s.prior.ofLog == nil {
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
