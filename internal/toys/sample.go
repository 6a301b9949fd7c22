package toys

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
)

// A Sample is an Ensemble's view of one tested mu: the distribution of the statistic under both hypotheses.
//
// The statistic follows its stand-in S closely, and the distribution of S is known. So the toys are sorted
// by S into strata, each of which gets its exact probability, and they need only show how the statistic differs
// from S (post-stratification: Owen, Monte Carlo Theory, Methods and Examples, section 8.4).
type Sample struct {
	// Observed is the statistic of the observed data.
	Observed float64
	entries  []entry // in falling order of the statistic
	// factors has, for each stratum and hypothesis, how the weights grow when each group of toys is left out.
	factors [][2]replicas
	// The weights under the tested hypothesis are relative to exp(-offset), so that a tail of any depth can be held.
	offset, tie            float64
	exact, typical, smooth bool
}

// An entry is a data set's statistic, and its probability under both hypotheses.
type entry struct {
	statistic      float64
	weights        [2]float64
	group, stratum int32
	// spread is half the width of a bin, which stands for many data sets.
	spread float64
}

// A toy is an entry with what stratifying and smoothing need.
type toy struct {
	entry
	standIn, place float64 // S, and the same with its jitter
	record         record
}

// largestExponent is the largest whose exponential a double holds, with room to spare.
const largestExponent = 600

// At returns the Sample for a mu within the tested range.
func (e *Ensemble) At(mu float64) *Sample {
	in := e.newInterpolator(mu)
	hypothesis, weightShift := in.blend(e.ofTested)
	guide, standInShift := in.blend(e.ofGuides)
	s := &Sample{Observed: in.statistic(e.observed), tie: in.tie(), exact: e.Exact(), typical: e.Typical}
	if e.envelope != nil && s.Observed > 0 && !math.IsInf(s.Observed, 1) {
		s.Observed = max(profile.Spline(e.envelope, mu), 0)
	}
	if ratio := in.linear(e.observed, testedWeight) - e.observed[alternativeWeight]; ratio < -largestExponent && ratio > impossible {
		s.offset = -ratio
	}
	logShare := 0.0
	if !s.exact {
		logShare = -math.Log(float64(e.Len()))
	}
	toys := make([]toy, 0, e.Len())
	for i, r := range e.All() {
		logTested := min(in.linear(r, testedWeight)+weightShift+s.offset, largestExponent)
		weights := [2]float64{math.Exp(logTested + logShare), math.Exp(record(r)[alternativeWeight] + logShare)}
		toys = append(toys, toy{entry{statistic: in.statistic(r), weights: weights, group: e.group(i)}, in.linear(r, standIn) + standInShift, 0, r})
	}
	s.entries = make([]entry, 0, len(toys))
	if s.exact || s.offset > 0 || len(e.Held) > 1 || e.Shares > 0 { // a tail in several parameters, or shapes, follows no one stand-in
		s.addStratum(toys, [2]float64{})
	} else {
		law := newStandInLaw(guide, [2]likelihood.Contrast{hypothesis, e.ofAlternative})
		toys = s.stratify(toys, law)
		if e.Smooth {
			in.newSmoother(guide, law).replace(s, toys, in.linear(e.observed, standIn)+standInShift)
		}
	}
	slices.SortFunc(s.entries, func(a, b entry) int { return order(b.statistic, a.statistic) })
	return s
}

// order is cmp.Compare without its care for NaN, which would double the cost of sorting.
func order(a, b float64) int {
	if a < b {
		return -1
	}
	if a > b {
		return 1
	}
	return 0
}

// stratify adds the toys in strata. It returns those whose S is finite in order of it,
// with weights that now average to 1 in each stratum. The others make the first stratum.
func (s *Sample) stratify(toys []toy, law *standInLaw) []toy {
	const fewest = 8 // in a stratum; with fewer, the ratio of two sums over them is biased
	const rounding = 1e-9
	finite := toys[:0]
	var infinite []toy
	for _, t := range toys {
		t.place = t.standIn + law.jitter*t.record[jitter]
		if law.covers(t.place) {
			finite = append(finite, t)
		} else {
			infinite = append(infinite, t)
		}
	}
	rest := law.below(math.Inf(1))
	for h, p := range rest {
		rest[h] = max(1-p-rounding, 0)
	}
	s.addStratum(infinite, rest)
	slices.SortFunc(finite, func(a, b toy) int { return order(a.place, b.place) })
	count := max(len(finite)/max(fewest, int(math.Sqrt(float64(len(finite)))/2)), 1)
	from := math.Inf(-1)
	for k := range count {
		end, to := (k+1)*len(finite)/count, math.Inf(1)
		if end < len(finite) {
			to = (finite[end-1].place + finite[end].place) / 2
		}
		members := finite[k*len(finite)/count : end]
		var probabilities [2]float64
		if law.knows(to) {
			probabilities = law.between(from, to)
		}
		totals := s.addStratum(members, probabilities)
		for i := range members {
			for h, total := range totals {
				members[i].weights[h] = members[i].weights[h] / cmp.Or(total, 1) * float64(len(members))
			}
		}
		from = to
	}
	return finite
}

// addStratum scales the toys to their probabilities, where those are known to be above 0. It returns those that they had.
func (s *Sample) addStratum(members []toy, probabilities [2]float64) (totals [2]float64) {
	var byGroup, factors [2]replicas
	for i := range members {
		for h, weight := range members[i].weights {
			byGroup[h][members[i].group] += weight
			totals[h] += weight
		}
	}
	for h, total := range totals {
		for omitted := range factors[h] {
			rest := total - byGroup[h][omitted]
			switch {
			case probabilities[h] > 0 && rest > noise*total:
				factors[h][omitted] = total / rest
			case omitted < groups:
				factors[h][omitted] = groups / (groups - 1.0)
			default:
				factors[h][omitted] = 1
			}
		}
	}
	for i := range members {
		e := members[i].entry
		for h, p := range probabilities {
			if p > 0 && totals[h] > 0 {
				e.weights[h] = e.weights[h] / totals[h] * p
			}
		}
		e.stratum = int32(len(s.factors))
		s.entries = append(s.entries, e)
	}
	s.factors = append(s.factors, factors)
	return totals
}

// addBin adds the entry between two values of the statistic, with its probabilities in each replica. It is a stratum of its own, and in no group.
func (s *Sample) addBin(from, to float64, masses [2]replicas) {
	e := entry{statistic: (from + to) / 2, spread: math.Abs(to-from) / 2, group: -1, stratum: int32(len(s.factors))}
	for h := range masses {
		e.weights[h] = masses[h][groups]
		for omitted := range masses[h] {
			masses[h][omitted] /= cmp.Or(e.weights[h], 1)
		}
	}
	s.entries, s.factors = append(s.entries, e), append(s.factors, masses)
}
