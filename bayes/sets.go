package bayes

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/contour"
	"github.com/wilks-hep/wilks/internal/nuts"
)

// A shape is a marginal posterior that may have several modes. Its grid resolves them all.
type shape struct {
	grid            []float64
	logDensity, cdf func(float64) float64
}

// highest returns the pieces in which the density is highest, which together hold a probability, and the mode
// (Hyndman, Am. Stat. 50 (1996) 120).
func (s shape) highest(probability float64) (pieces [][2]float64, mode float64) {
	const halvings = 60
	heights := make([]float64, len(s.grid))
	for i, x := range s.grid {
		heights[i] = math.Exp(min(s.logDensity(x), math.Log(math.MaxFloat64)/2))
	}
	top := floats.MaxIdx(heights)
	// A slight tilt sets equal heights in order, so that a flat density has a set too.
	for i := range heights {
		heights[i] *= 1 - 1e-9*math.Abs(float64(i-top))
	}
	low, high := 0.0, heights[top]
	for range halvings {
		if level := (low + high) / 2; floats.Sum(s.probabilities(s.above(heights, level))) > probability {
			low = level
		} else {
			high = level
		}
	}
	return s.above(heights, low), maximise(s.logDensity, s.grid[max(top-1, 0)], s.grid[min(top+1, len(s.grid)-1)])
}

// above returns the stretches in which heights on the grid, joined by straight lines, pass a level.
func (s shape) above(heights []float64, level float64) (pieces [][2]float64) {
	crossing := func(inner, outer int) float64 {
		if outer < 0 || outer == len(heights) {
			return s.grid[inner]
		}
		return s.grid[inner] + (s.grid[outer]-s.grid[inner])*(heights[inner]-level)/(heights[inner]-heights[outer])
	}
	for i, height := range heights {
		if height <= level {
			continue
		}
		if i == 0 || heights[i-1] <= level {
			pieces = append(pieces, [2]float64{crossing(i, i-1)})
		}
		if i+1 == len(heights) || heights[i+1] <= level {
			pieces[len(pieces)-1][1] = crossing(i, i+1)
		}
	}
	return pieces
}

func (s shape) probabilities(pieces [][2]float64) (within []float64) {
	for _, piece := range pieces {
		within = append(within, s.cdf(piece[1])-s.cdf(piece[0]))
	}
	return within
}

// addSet puts the credible set and the mode into the estimates, and tabulates the density so that it shows every piece.
func (s summary) addSet(r *Estimates, posterior shape, from, to float64) Density {
	const points = 100
	r.Intervals, r.MAP = posterior.highest(s.cl)
	r.Probabilities = posterior.probabilities(r.Intervals)
	var more []float64
	for _, piece := range r.Intervals {
		margin := (piece[1] - piece[0]) / 2
		more = append(more, floats.Span(make([]float64, points), max(piece[0]-margin, s.prior.from), min(piece[1]+margin, s.prior.to))...)
	}
	return s.tabulate(posterior.logDensity, min(from, slices.Min(more)), max(to, slices.Max(more)), more...)
}

// clusters splits sorted draws at each wide stretch that holds hardly any.
func clusters(sorted []float64) [][]float64 {
	const (
		fewest, hardlyAny = 50, 400 // draws in a cluster; and one in so many
		wide              = 0.2     // as a share of the range without its tails
	)
	span := max(len(sorted)/hardlyAny, 1)
	least, cut, widest := max(2*span, fewest), 0, 0.0
	for i := least; i+span+least < len(sorted); i++ {
		if width := sorted[i+span] - sorted[i]; width > widest {
			cut, widest = i, width
		}
	}
	if cut == 0 || widest < wide*(sorted[len(sorted)-span]-sorted[span]) {
		return [][]float64{sorted}
	}
	for i, end := cut, cut+span; i < end; i++ { // to the widest gap in that stretch
		if sorted[i+1]-sorted[i] > sorted[cut+1]-sorted[cut] {
			cut = i
		}
	}
	return append(clusters(sorted[:cut+1]), clusters(sorted[cut+1:])...)
}

// ranges returns the bulk of each cluster, short of its neighbours.
func (s summary) ranges(parts [][]float64) (ranges [][2]float64) {
	for k, part := range parts {
		from, to := s.bulk(quantileOf(part))
		if k > 0 {
			from = max(from, part[0])
		}
		if k+1 < len(parts) {
			to = min(to, part[len(part)-1])
		}
		ranges = append(ranges, [2]float64{from, to})
	}
	return ranges
}

func quantileOf(sorted []float64) func(float64) float64 {
	return func(share float64) float64 { return stat.Quantile(share, stat.Empirical, sorted, nil) }
}

// smoothed estimates the density of sorted draws, cluster by cluster. It starts from the prior or from the guess, if that fits clearly better.
func (s summary) smoothed(sorted []float64, effectiveSize float64) shape {
	const (
		points, shares, perShare = 400, 100, 8 // of the grid: evenly spaced, and within each equal share of the draws
		clearly                  = 3           // in Akaike's score
	)
	parts, total := clusters(sorted), float64(len(sorted))
	ranges := s.ranges(parts)
	var grid []float64
	var logDensities []func(float64) float64
	for k, part := range parts {
		from, to := ranges[k][0], ranges[k][1]
		grid = append(grid, floats.Span(make([]float64, points), from, to)...)
		for share := range shares {
			low, high := part[share*(len(part)-1)/shares], part[(share+1)*(len(part)-1)/shares]
			grid = append(grid, floats.Span(make([]float64, perShare), max(low, from), max(min(high, to), from))...)
		}
		if k+1 < len(parts) { // where the density is zero
			grid = append(grid, math.Nextafter(to, math.Inf(1)), math.Nextafter(ranges[k+1][0], math.Inf(-1)))
		}
		size := effectiveSize * float64(len(part)) / total
		logDensity, score := newSmoother(s.prior, quantileOf(part), from, to).choose(part, size)
		if s.guess != nil {
			if guided, its := newSmoother(priorDensity{logDensity: s.guess}, quantileOf(part), from, to).choose(part, size); its > score+clearly {
				logDensity = guided
			}
		}
		logDensities = append(logDensities, logDensity)
	}
	logDensity := func(x float64) float64 {
		for k, part := range parts {
			// Beyond the draws the smooth density is a guess, which serves only up to a bound that is next to them.
			step := (ranges[k][1] - ranges[k][0]) / 20
			if x >= max(ranges[k][0], part[0]-step) && x <= min(ranges[k][1], part[len(part)-1]+step) {
				return logDensities[k](x) + math.Log(float64(len(part))/total)
			}
		}
		return math.Inf(-1)
	}
	slices.Sort(grid)
	return shape{slices.Compact(grid), logDensity, func(x float64) float64 { return float64(sort.SearchFloat64s(sorted, x)) / total }}
}

// setOfDraws is addSet for chains. The errors are from the spread among half chains, of the end that is nearest to each.
func (s summary) setOfDraws(r, e *Estimates, draws nuts.Series, effectiveSize, from, to float64) Density {
	d := s.addSet(r, s.smoothed(draws.Sorted(), effectiveSize), from, to)
	halves := draws.Halves()
	e.Intervals, e.MAP = make([][2]float64, len(r.Intervals)), 0
	for _, half := range halves {
		part := s.smoothed(nuts.Series{half}.Sorted(), effectiveSize/float64(len(halves)))
		pieces, _ := part.highest(s.cl)
		for k, piece := range r.Intervals {
			for side, end := range piece {
				distance := math.Inf(1)
				for _, other := range pieces {
					distance = min(distance, math.Abs(other[side]-end))
				}
				e.Intervals[k][side] = math.Hypot(e.Intervals[k][side], distance/float64(len(halves)))
			}
			if r.MAP >= piece[0] && r.MAP <= piece[1] {
				e.MAP = math.Hypot(e.MAP, (maximise(part.logDensity, piece[0], piece[1])-r.MAP)/math.Sqrt(float64(len(halves))))
			}
		}
	}
	e.MAP /= math.Cbrt(float64(len(halves)))
	for _, piece := range r.Intervals {
		_, mcError := draws.Map(func(x float64) float64 {
			if x >= piece[0] && x <= piece[1] {
				return 1
			}
			return 0
		}).Mean()
		e.Probabilities = append(e.Probabilities, mcError)
	}
	return d
}

// A ruler is one side of a kernel estimate in a plane.
type ruler struct {
	grid []float64
	// widths are the kernel's at each point of the grid, and inside its share within the prior's range.
	widths, inside []float64
}

// newRuler has Scott's bandwidth within each cluster, times a factor (Multivariate Density Estimation, 1992, section 6.3).
func newRuler(prior priorDensity, draws []float64, factor float64) (r ruler) {
	const points, fewestPoints, cl = 80, 24, 0.99
	parts := clusters(slices.Sorted(slices.Values(draws)))
	for k, ends := range (summary{prior: prior, cl: cl}).ranges(parts) {
		grid := floats.Span(make([]float64, max(points/len(parts), fewestPoints)), ends[0], ends[1])
		quantile := quantileOf(parts[k])
		sigma := (quantile(0.84) - quantile(0.16)) / 2
		width := max(factor*sigma*math.Pow(float64(len(draws)), -1.0/6), (grid[1]-grid[0])/2)
		for _, x := range grid {
			r.grid, r.widths = append(r.grid, x), append(r.widths, width)
			r.inside = append(r.inside, math.Exp(dist.LogProbability(dist.Normal{Mean: x, Sigma: width}, prior.from, prior.to)))
		}
	}
	return r
}

// weights writes the kernel of a draw at each point of the grid.
func (r ruler) weights(dst []float64, x float64) {
	const reach = 4 // in widths
	for i, at := range r.grid {
		dst[i] = 0
		if z := (at - x) / r.widths[i]; math.Abs(z) < reach {
			dst[i] = math.Exp(-z*z/2) / (r.widths[i] * r.inside[i])
		}
	}
}

// place returns the cell that holds x and its place within, from 0 to 1. It reports whether the grid holds it.
func (r ruler) place(x float64) (cell int, share float64, held bool) {
	cell = sort.SearchFloat64s(r.grid, x) - 1
	if cell < 0 || cell+1 >= len(r.grid) {
		return 0, 0, false
	}
	return cell, (x - r.grid[cell]) / (r.grid[cell+1] - r.grid[cell]), true
}

// at undoes place, for a cell plus a share.
func (r ruler) at(position float64) float64 {
	cell := min(max(int(position), 0), len(r.grid)-2)
	return r.grid[cell] + (position-float64(cell))*(r.grid[cell+1]-r.grid[cell])
}

// credibleRegions returns those of highest density in two parameters. Each holds its share of the draws, whatever the kernel's bias.
func credibleRegions(priors [2]priorDensity, xs, ys []float64, levels ...float64) ([]Region, error) {
	const narrowest = 0.3 // A correlation narrows the kernel, down to this factor.
	factor := max(math.Sqrt(1-square(stat.Correlation(xs, ys, nil))), narrowest)
	across, up := newRuler(priors[0], xs, factor), newRuler(priors[1], ys, factor)
	columns := len(across.grid)
	heights := make([]float64, columns*len(up.grid))
	inRow, inColumn := make([]float64, columns), make([]float64, len(up.grid))
	for n := range xs {
		across.weights(inRow, xs[n])
		up.weights(inColumn, ys[n])
		for row, weight := range inColumn {
			if weight > 0 {
				floats.AddScaled(heights[row*columns:][:columns], weight, inRow)
			}
		}
	}
	atDraws := make([]float64, len(xs))
	for n := range xs {
		i, u, inX := across.place(xs[n])
		j, v, inY := up.place(ys[n])
		if h := heights[j*columns+i:]; inX && inY {
			atDraws[n] = (1-v)*((1-u)*h[0]+u*h[1]) + v*((1-u)*h[columns]+u*h[columns+1])
		}
	}
	slices.Sort(atDraws)
	is, js := make([]float64, len(heights)), make([]float64, len(heights))
	for n := range heights {
		is[n], js[n] = float64(n%columns), float64(n/columns)
	}
	surface, err := contour.New(is, js, heights)
	if err != nil {
		return nil, err
	}
	var regions []Region
	for _, cl := range levels {
		rings := surface.Above(quantileOf(atDraws)(1 - cl))
		for _, ring := range rings {
			for n, point := range ring {
				ring[n] = contour.Point{across.at(point[0]), up.at(point[1])}
			}
		}
		regions = append(regions, Region{cl, rings})
	}
	return regions, nil
}
