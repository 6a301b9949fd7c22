package toys

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/minimize"
)

// An Estimate is the logarithm of a probability, or of a ratio of two, with that logarithm's Monte Carlo error.
type Estimate struct {
	Log, Error float64
}

// replicas holds a quantity as found without each group of toys in turn, and last with them all.
type replicas [groups + 1]float64

// The hypotheses.
const (
	tested = iota
	alternative
)

// estimate applies the jackknife (Efron and Tibshirani, An Introduction to the Bootstrap, chapter 11). An exact sum has no error.
func (s *Sample) estimate(r replicas) Estimate {
	if s.exact {
		return Estimate{Log: r[groups]}
	}
	mean, squares := 0.0, 0.0
	for _, x := range r[:groups] {
		mean += x / groups
	}
	for _, x := range r[:groups] {
		squares += (x - mean) * (x - mean)
	}
	if math.IsNaN(squares) {
		squares = math.Inf(1) // one group holds the whole tail
	}
	return Estimate{r[groups], math.Sqrt(squares * (groups - 1) / groups)}
}

// A Ranking holds the tail probabilities of each entry of a Sample, to say what each data set would give if it were observed.
type Ranking struct {
	*Sample
	lastTie []int // by entry: the last entry of its tail
	// observed is the last entry of the data's tail, or -1.
	observed int
	// tails and totals belong to the replica last summed.
	tails  [][2]float64
	totals [2]float64
}

// Rank prepares a Sample for questions.
func (s *Sample) Rank() *Ranking {
	n := len(s.entries)
	r := &Ranking{Sample: s, lastTie: make([]int, n), tails: make([][2]float64, n), observed: -1}
	last := 0
	for i, e := range s.entries {
		if e.statistic >= s.Observed-s.tie {
			r.observed = i
		}
		last = max(last, i)
		for last+1 < n && s.entries[last+1].statistic >= e.statistic-s.tie {
			last++
		}
		r.lastTie[i] = last
	}
	return r
}

// sum finds the tails without one group of toys.
func (r *Ranking) sum(omitted int) {
	var sum [2]float64
	for i := range r.entries {
		if e := &r.entries[i]; int(e.group) != omitted {
			factors := &r.factors[e.stratum]
			sum[tested] += factors[tested][omitted] * e.weights[tested]
			sum[alternative] += factors[alternative][omitted] * e.weights[alternative]
		}
		r.tails[i] = sum
	}
	r.totals = sum
	if r.offset > 0 {
		r.totals[tested] = 1 // the sum has overflowed
	}
}

// An end says where a tail stops: after the entry last, and a share of the next. Only a bin of a smooth Sample can be shared.
type end struct {
	last  int
	share float64
}

// divisible reports whether a tail may end within the entry after one. It may not among the ties at a statistic of 0.
func (r *Ranking) divisible(last int) bool {
	return r.smooth && last >= 0 && last+1 < len(r.entries) && r.entries[last+1].statistic != 0
}

// logTails returns the logarithms of both probabilities of the entries up to an end.
func (r *Ranking) logTails(to end) (ofTested, ofAlternative float64) {
	if to.last < 0 {
		return math.Inf(-1), math.Inf(-1)
	}
	tail := r.tails[to.last]
	if to.share > 0 {
		for h, next := range r.tails[to.last+1] {
			tail[h] += to.share * (next - tail[h])
		}
	}
	return min(math.Log(tail[tested]/r.totals[tested])-r.offset, 0), math.Log(tail[alternative] / r.totals[alternative])
}

// quantile returns the end of the tail at which the alternative's probability reaches p.
func (r *Ranking) quantile(p float64) end {
	mass := p * r.totals[alternative]
	i, _ := slices.BinarySearchFunc(r.tails, mass, func(tail [2]float64, sum float64) int { return cmp.Compare(tail[alternative], sum) })
	if !r.divisible(i - 1) {
		return end{last: r.lastTie[min(i, len(r.tails)-1)]}
	}
	before := r.tails[i-1][alternative]
	return end{i - 1, (mass - before) / (r.tails[i][alternative] - before)}
}

// Figures holds the tail probabilities of the observed data, and what the alternative expects.
type Figures struct {
	// P is the probability, under the tested hypothesis, of a statistic at least as large as the observed
	// one, and CLb that under the alternative. CLs is their ratio.
	P, CLb, CLs Estimate
	// Band holds quantiles of CLs under the alternative.
	Band []Estimate
}

// Figures returns those of the Sample, with a band at some numbers of standard deviations. Errors cost more, and are found on request.
func (r *Ranking) Figures(bandSigmas []float64, withErrors bool) Figures {
	var p, clb, cls replicas
	band := make([]replicas, len(bandSigmas))
	first := groups
	if withErrors && !r.exact {
		first = 0
	}
	for omitted := first; omitted <= groups; omitted++ {
		r.sum(omitted)
		p[omitted], clb[omitted] = r.logTails(end{last: r.observed})
		if r.typical {
			p[omitted], clb[omitted] = r.logTails(r.quantile(0.5))
		}
		cls[omitted] = p[omitted] - clb[omitted]
		for k, sigmas := range bandSigmas {
			ofTested, ofAlternative := r.logTails(r.quantile(dist.CDF(dist.Normal{Sigma: 1}, sigmas)))
			band[k][omitted] = ofTested - ofAlternative
		}
	}
	estimate := r.estimate
	if first == groups {
		estimate = func(r replicas) Estimate { return Estimate{Log: r[groups]} }
	}
	f := Figures{P: estimate(p), CLb: estimate(clb), CLs: estimate(cls)}
	if first == 0 {
		last := r.observed
		if r.typical {
			last = r.quantile(0.5).last
		}
		f.P.Error = max(f.P.Error, r.oneToy(last))
	}
	for _, quantile := range band {
		f.Band = append(f.Band, estimate(quantile))
	}
	// CLs all but always falls with the statistic, and where it does not, neighbouring quantiles can change places.
	slices.SortFunc(f.Band, func(a, b Estimate) int { return cmp.Compare(a.Log, b.Log) })
	return f
}

// oneToy returns the weight of the heaviest toy in the stratum where the tested hypothesis's tail ends, over that tail's. The end is known
// no better, which the jackknife misses if it lies between two strata, or if one toy has all of a stratum's weight. Bins and ties have no such doubt.
func (r *Ranking) oneToy(last int) float64 {
	if r.smooth || last < 1 || r.entries[last-1].statistic-r.entries[last].statistic <= r.tie {
		return 0
	}
	heaviest := 0.0
	for _, e := range r.entries {
		if e.stratum == r.entries[last].stratum && e.stratum > 0 {
			heaviest = max(heaviest, e.weights[tested])
		}
	}
	return heaviest / cmp.Or(r.tails[last][tested], 1)
}

// Power returns how often the tested hypothesis is rejected at level alpha, when it holds and when the
// alternative does. The test rejects on the p-value, or on CLs.
func (r *Ranking) Power(alpha float64, onCLs bool) (size, power Estimate) {
	r.sum(groups)
	excess := func(to end) float64 {
		p, ofAlternative := r.logTails(to)
		if onCLs {
			p -= ofAlternative
		}
		return p - math.Log(alpha)
	}
	rejected := end{last: -1}
	for _, last := range r.lastTie {
		if excess(end{last: last}) <= 0 && r.tails[last][alternative] > 0 {
			rejected.last = last
		}
	}
	if r.divisible(rejected.last) {
		rejected.share, _ = minimize.Root(func(share float64) float64 { return excess(end{rejected.last, share}) }, 0, 1, 1e-6) // which is bracketed
	}
	var sizes, powers replicas
	for omitted := range sizes {
		r.sum(omitted)
		sizes[omitted], powers[omitted] = r.logTails(rejected)
	}
	return r.estimate(sizes), r.estimate(powers)
}

// Span returns the range of the statistic that holds all but a thousandth at each end of both distributions.
func (r *Ranking) Span() (low, high float64) {
	const end = 1e-3
	low, high = math.Inf(1), math.Inf(-1)
	var above [2]float64
	for _, e := range r.entries {
		for h, p := range e.weights {
			if above[h] < 1-end && above[h]+p > end && math.Abs(e.statistic) < -impossible {
				low, high = min(low, e.statistic), max(high, e.statistic)
			}
			above[h] += p
		}
	}
	return min(low, high), max(low, high)
}

// Histogram returns the probability of each bin of the statistic, under the tested hypothesis and the alternative.
func (r *Ranking) Histogram(edges []float64) (ofTested, ofAlternative []float64) {
	r.sum(groups)
	ofTested, ofAlternative = make([]float64, len(edges)-1), make([]float64, len(edges)-1)
	for _, e := range r.entries {
		low, high := e.statistic-e.spread, e.statistic+e.spread
		above, _ := slices.BinarySearch(edges, low+max(r.tie, 1e-12))
		for bin := max(above-1, 0); bin < len(ofTested) && (bin < above || edges[bin] < high); bin++ {
			share := 1.0
			if high > low {
				share = (min(high, edges[bin+1]) - max(low, edges[bin])) / (high - low)
			}
			ofTested[bin] += share * e.weights[tested] * math.Exp(-r.offset) / r.totals[tested]
			ofAlternative[bin] += share * e.weights[alternative] / r.totals[alternative]
		}
	}
	return ofTested, ofAlternative
}
