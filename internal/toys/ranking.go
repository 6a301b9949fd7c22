package toys

import (
	"cmp"
	"math"
	"slices"
)

// A Ranking holds a Sample in falling order of the statistic, to say what each data set would give if it were observed.
type Ranking struct {
	*Sample
	weights [][2]float64 // by entry: its probabilities
	lastTie []int        // by entry: the last entry of its tail
}

// Rank sorts the Sample.
func (s *Sample) Rank() *Ranking {
	slices.SortFunc(s.entries, func(a, b entry) int { return cmp.Compare(b.statistic, a.statistic) })
	r := &Ranking{s, make([][2]float64, len(s.entries)), make([]int, len(s.entries))}
	totals := [2]float64{s.logSum(tested, math.Inf(-1))[groups], s.logSum(alternative, math.Inf(-1))[groups]}
	last := 0
	for i, e := range s.entries {
		r.weights[i] = [2]float64{math.Exp(e.weights[tested] - totals[tested]), math.Exp(e.weights[alternative] - totals[alternative])}
		for last = max(last, i); last+1 < len(s.entries) && s.entries[last+1].statistic >= e.statistic-s.tie; {
			last++
		}
		r.lastTie[i] = last
	}
	return r
}

// tails returns each entry's tail probability under both hypotheses, without one group of toys.
func (r *Ranking) tails(omitted int) [][2]float64 {
	tails := make([][2]float64, len(r.entries))
	var sum [2]float64
	for i, w := range r.weights {
		if r.entries[i].group != omitted {
			sum[tested], sum[alternative] = sum[tested]+w[tested], sum[alternative]+w[alternative]
		}
		tails[i] = sum
	}
	for i, last := range r.lastTie {
		tails[i] = [2]float64{tails[last][tested] / sum[tested], tails[last][alternative] / sum[alternative]}
	}
	return tails
}

// Band returns the quantiles of CLs under the alternative, at rising probabilities. Errors cost more, and are found on request.
func (r *Ranking) Band(probabilities []float64, withErrors bool) []Estimate {
	tails := r.tails(groups)
	var order []int
	for i, w := range r.weights {
		if w[alternative] > 0 {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Compare(tails[i][tested]/tails[i][alternative], tails[j][tested]/tails[j][alternative])
	})
	quantiles := make([]replicas, len(probabilities))
	for omitted := groups; omitted >= 0; omitted-- {
		if omitted < groups && (!withErrors || r.exact) {
			for k := range quantiles {
				quantiles[k][omitted] = quantiles[k][groups]
			}
			continue
		}
		for k, tail := range r.quantiles(order, omitted, probabilities) {
			quantiles[k][omitted] = math.Log(tail[tested] / tail[alternative])
		}
	}
	band := make([]Estimate, len(probabilities))
	for k := range band {
		band[k] = r.estimate(quantiles[k])
	}
	return band
}

// quantiles returns the tails of the entries at which the alternative's weight, summed in order, reaches each probability.
func (r *Ranking) quantiles(order []int, omitted int, probabilities []float64) (found [][2]float64) {
	total := 0.0
	for _, i := range order {
		if r.entries[i].group != omitted {
			total += r.weights[i][alternative]
		}
	}
	tails, sum := r.tails(omitted), 0.0
	for _, i := range order {
		if r.entries[i].group != omitted {
			sum += r.weights[i][alternative]
		}
		for len(found) < len(probabilities) && sum >= probabilities[len(found)]*total {
			found = append(found, tails[i])
		}
	}
	return found
}

// Power returns how often the tested hypothesis is rejected at level alpha, when it holds and when the
// alternative does. The test rejects on the p-value, or on CLs.
func (r *Ranking) Power(alpha float64, onCLs bool) (size, power Estimate) {
	threshold := math.Inf(1)
	for i, tail := range r.tails(groups) {
		level := alpha
		if onCLs {
			level *= tail[alternative]
		}
		if tail[tested] <= level && tail[alternative] > 0 {
			threshold = r.entries[i].statistic
		}
	}
	return r.estimate(r.logTail(tested, threshold)), r.estimate(r.logTail(alternative, threshold))
}

// Span returns the range of the statistic that holds the observed value, and all but a thousandth at each end of both distributions.
func (r *Ranking) Span() (low, high float64) {
	low, high = r.Observed, r.Observed
	var above [2]float64
	for i, w := range r.weights {
		for h := range w {
			if q := r.entries[i].statistic; above[h] < 0.999 && above[h]+w[h] > 0.001 && math.Abs(q) < 1e50 {
				low, high = min(low, q), max(high, q)
			}
			above[h] += w[h]
		}
	}
	return low, high
}

// Histogram returns the probability of each bin of the statistic, under the tested hypothesis and the alternative.
func (r *Ranking) Histogram(edges []float64) (ofTested, ofAlternative []float64) {
	ofTested, ofAlternative = make([]float64, len(edges)-1), make([]float64, len(edges)-1)
	for i, e := range r.entries {
		if above, _ := slices.BinarySearch(edges, e.statistic+r.tie); above > 0 && above < len(edges) {
			ofTested[above-1] += r.weights[i][tested]
			ofAlternative[above-1] += r.weights[i][alternative]
		}
	}
	return ofTested, ofAlternative
}
