package nuts

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// Series holds one quantity's draws, by chain. The chains are equally long, with four draws or more.
type Series [][]float64

// Map returns f of each draw.
func (s Series) Map(f func(float64) float64) Series {
	mapped := make(Series, len(s))
	for c, chain := range s {
		mapped[c] = make([]float64, len(chain))
		for i, x := range chain {
			mapped[c][i] = f(x)
		}
	}
	return mapped
}

// Sorted pools the chains.
func (s Series) Sorted() []float64 {
	all := slices.Concat(s...)
	slices.Sort(all)
	return all
}

// Halves splits each chain in two, so that a drift shows as a difference between chains.
func (s Series) Halves() (halves Series) {
	for _, chain := range s {
		n := len(chain) / 2
		halves = append(halves, chain[:n], chain[len(chain)-n:])
	}
	return halves
}

// variances returns the mean variance within a chain, and the estimate that adds that between chains.
func (s Series) variances() (within, total float64) {
	means, n := make([]float64, len(s)), float64(len(s[0]))
	for c, chain := range s {
		mean, variance := stat.MeanVariance(chain, nil)
		means[c], within = mean, within+variance/float64(len(s))
	}
	return within, within*(n-1)/n + stat.Variance(means, nil)
}

// RHat is the split potential scale reduction: near 1 if the chains agree, and NaN if none moves.
func (s Series) RHat() float64 {
	within, total := s.Halves().variances()
	return math.Sqrt(total / within)
}

// normalScores replaces each draw by the normal quantile of its rank, which makes heavy tails harmless.
func (s Series) normalScores() Series {
	type draw struct {
		value float64
		index int
	}
	all := slices.Concat(s...)
	draws := make([]draw, len(all))
	for i, x := range all {
		draws[i] = draw{x, i}
	}
	slices.SortFunc(draws, func(a, b draw) int { return cmp.Compare(a.value, b.value) })
	for first, end := 0, 0; first < len(draws); first = end {
		for end = first + 1; end < len(draws) && draws[end].value == draws[first].value; {
			end++
		}
		score := math.Sqrt2 * math.Erfinv(float64(first+end)/float64(len(draws))-1)
		for _, tied := range draws[first:end] {
			all[tied.index] = score
		}
	}
	return slices.Collect(slices.Chunk(all, len(s[0])))
}

// Bulk returns the rank-normalised R-hat, the worse of that for location and that for scale, and the
// effective size of the ranks.
func (s Series) Bulk() (rHat, size float64) {
	scores := s.normalScores()
	return max(scores.RHat(), scores.Map(math.Abs).RHat()), scores.effectiveSize()
}

// effectiveSize returns the number of independent draws whose mean would be as precise. It sums
// autocorrelations in pairs while those are positive and falling (Geyer, Stat. Sci. 7 (1992) 473), and is 0 if no chain moves.
func (s Series) effectiveSize() float64 {
	const longestLag = 2000 // beyond it the rest are taken to stay as high
	halves := s.Halves()
	within, total := halves.variances()
	if !(within > 0) {
		return 0
	}
	n := len(halves[0])
	draws := float64(n * len(halves))
	for c, chain := range halves {
		mean := stat.Mean(chain, nil)
		halves[c] = Series{chain}.Map(func(x float64) float64 { return x - mean })[0]
	}
	correlation := func(lag int) float64 {
		sum := 0.0
		for _, chain := range halves {
			sum += kernel.Dot(chain[:n-lag], chain[lag:])
		}
		return 1 - (within-sum/draws)/total
	}
	time, pair := -1.0, math.Inf(1)
	for lag := 0; lag+1 < n; lag += 2 {
		if lag < longestLag {
			pair = min(pair, correlation(lag)+correlation(lag+1))
		}
		if pair <= 0 {
			break
		}
		time += 2 * pair
	}
	return draws / max(time, 1/math.Log10(draws))
}

// Average returns the mean of the draws.
func (s Series) Average() (mean float64) {
	for _, chain := range s {
		mean += stat.Mean(chain, nil) / float64(len(s))
	}
	return mean
}

// Mean returns the mean of the draws and its Monte Carlo error.
func (s Series) Mean() (mean, mcError float64) {
	mean, variance := stat.MeanVariance(slices.Concat(s...), nil)
	if variance == 0 {
		return mean, 0
	}
	return mean, math.Sqrt(variance / s.effectiveSize())
}

// Quantile returns a quantile of the draws, given s.Sorted(), and its Monte Carlo error: that of
// the share of draws below it, carried through their distribution.
func (s Series) Quantile(sorted []float64, p float64) (value, mcError float64) {
	at := func(p float64) float64 { return sorted[min(max(int(p*float64(len(sorted))), 0), len(sorted)-1)] }
	value = at(p)
	_, shareError := s.Map(func(x float64) float64 {
		if x <= value {
			return 1
		}
		return 0
	}).Mean()
	return value, (at(p+2*shareError) - at(p-2*shareError)) / 4
}
