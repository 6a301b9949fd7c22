package toys

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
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

// logTails returns the logarithms of both probabilities of the entries up to one.
func (r *Ranking) logTails(last int) (ofTested, ofAlternative float64) {
	if last < 0 {
		return math.Inf(-1), math.Inf(-1)
	}
	return min(math.Log(r.tails[last][tested]/r.totals[tested])-r.offset, 0), math.Log(r.tails[last][alternative] / r.totals[alternative])
}

// atQuantile returns logTails for the tail at which the alternative's probability reaches p: the mean over some values of that.
func (r *Ranking) atQuantile(probabilities []float64) (ofTested, ofAlternative float64) {
	quantile := func(p float64) int {
		i, _ := slices.BinarySearchFunc(r.tails, p*r.totals[alternative], func(tail [2]float64, sum float64) int { return cmp.Compare(tail[alternative], sum) })
		return r.lastTie[min(i, len(r.tails)-1)]
	}
	if r.entries[quantile(slices.Max(probabilities))].statistic == 0 { // where the tails jump to 1
		probabilities = probabilities[len(probabilities)/2:][:1]
	}
	for _, p := range probabilities {
		t, a := r.logTails(quantile(p))
		ofTested += t / float64(len(probabilities))
		ofAlternative += a / float64(len(probabilities))
	}
	return ofTested, ofAlternative
}

// around returns the probabilities that stand for a quantile, given in standard deviations. A smooth Sample takes a narrow
// range of them, since the jackknife overstates the error of a single one (Efron and Tibshirani, section 11.6).
func (r *Ranking) around(sigmas float64) (probabilities []float64) {
	const step = 0.04
	steps := 0.0
	if r.smooth {
		steps = 5
	}
	for k := -steps; k <= steps; k++ {
		probabilities = append(probabilities, dist.CDF(dist.Normal{Sigma: 1}, sigmas+k*step))
	}
	return probabilities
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
	band, median := make([]replicas, len(bandSigmas)), r.around(0)
	var quantiles [][]float64
	for _, sigmas := range bandSigmas {
		quantiles = append(quantiles, r.around(sigmas))
	}
	first := groups
	if withErrors && !r.exact {
		first = 0
	}
	for omitted := first; omitted <= groups; omitted++ {
		r.sum(omitted)
		p[omitted], clb[omitted] = r.logTails(r.observed)
		if r.typical {
			p[omitted], clb[omitted] = r.atQuantile(median)
		}
		cls[omitted] = p[omitted] - clb[omitted]
		for k, probabilities := range quantiles {
			ofTested, ofAlternative := r.atQuantile(probabilities)
			band[k][omitted] = ofTested - ofAlternative
		}
	}
	estimate := r.estimate
	if first == groups {
		estimate = func(r replicas) Estimate { return Estimate{Log: r[groups]} }
	}
	f := Figures{P: estimate(p), CLb: estimate(clb), CLs: estimate(cls)}
	for _, quantile := range band {
		f.Band = append(f.Band, estimate(quantile))
	}
	// CLs all but always falls with the statistic, and where it does not, neighbouring quantiles can change places.
	slices.SortFunc(f.Band, func(a, b Estimate) int { return cmp.Compare(a.Log, b.Log) })
	return f
}

// Power returns how often the tested hypothesis is rejected at level alpha, when it holds and when the
// alternative does. The test rejects on the p-value, or on CLs.
func (r *Ranking) Power(alpha float64, onCLs bool) (size, power Estimate) {
	r.sum(groups)
	rejected := -1
	for _, last := range r.lastTie {
		p, ofAlternative := r.logTails(last)
		if onCLs {
			p -= ofAlternative
		}
		if p <= math.Log(alpha) && r.tails[last][alternative] > 0 {
			rejected = last
		}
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
		if above, _ := slices.BinarySearch(edges, e.statistic+max(r.tie, 1e-12)); above > 0 && above < len(edges) {
			ofTested[above-1] += e.weights[tested] * math.Exp(-r.offset) / r.totals[tested]
			ofAlternative[above-1] += e.weights[alternative] / r.totals[alternative]
		}
	}
	return ofTested, ofAlternative
}
