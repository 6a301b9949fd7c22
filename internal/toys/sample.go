package toys

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
)

// A Sample is an Ensemble's view of one tested mu: the distribution of the statistic under both hypotheses.
//
// The statistic follows the simple log-likelihood ratio L closely, and the distribution of L is known. So the toys are
// sorted by L into strata, each of which gets its exact probability, and they need only show how the statistic differs
// from L (post-stratification: Owen, Monte Carlo Theory, Methods and Examples, section 8.4).
type Sample struct {
	// Observed is the statistic of the observed data.
	Observed float64
	entries  []entry // in falling order of the statistic
	// factors has, for each stratum, how its weights grow when each group of toys is left out.
	factors        []replicas
	tie            float64
	exact, typical bool
}

// An entry is a data set's statistic and its weights, which are those of the two hypotheses relative to their sum.
type entry struct {
	statistic float64
	// ratio is L, and mass the probability under the sum of the hypotheses.
	ratio, mass    float64
	group, stratum int32
}

// A toy is an entry with what stratifying and smoothing need.
type toy struct {
	entry
	place  float64 // L with its jitter
	record record
}

// At returns the Sample for a mu within the tested range.
func (e *Ensemble) At(mu float64) *Sample {
	in := e.newInterpolator(mu)
	contrast, shift := likelihood.Blend(e.contrasts[in.first:][:len(in.coefficients)], in.coefficients)
	asToy := func(r record) toy {
		tested, alternative := in.weight(r)+shift, r[alternativeWeight]
		return toy{entry: entry{statistic: in.statistic(r), ratio: tested - alternative, mass: math.Exp(tested) + math.Exp(alternative)}, record: r}
	}
	observed := asToy(e.observed)
	s := &Sample{Observed: observed.statistic, tie: e.tie(), exact: e.Exact(), typical: e.Typical, entries: make([]entry, 0, e.Len())}
	toys := make([]toy, 0, e.Len())
	for i, r := range e.All() {
		t := asToy(r)
		t.group = int32(i / len(e.Sources) % groups)
		if !s.exact {
			t.mass /= float64(e.Len())
		}
		if t.mass > 0 {
			toys = append(toys, t)
		}
	}
	if s.exact {
		s.addStratum(toys, 0)
	} else {
		law := newRatioLaw(contrast)
		toys = s.stratify(toys, law)
		if smoother := in.newSmoother(contrast, law, observed); smoother != nil {
			smoother.replace(s, toys)
		}
	}
	slices.SortFunc(s.entries, func(a, b entry) int { return cmp.Compare(b.statistic, a.statistic) })
	return s
}

// stratify adds the toys in strata. It returns those whose L is finite in order of it,
// with masses that now average to 1 in each stratum. The others make the first stratum.
func (s *Sample) stratify(toys []toy, law *ratioLaw) []toy {
	const fewest = 8 // in a stratum; with fewer, the ratio of two sums over them is biased
	finite := toys[:0]
	var infinite []toy
	for _, t := range toys {
		t.place = t.ratio + law.jitter*t.record[jitter]
		if law.covers(t.place) {
			finite = append(finite, t)
		} else {
			infinite = append(infinite, t)
		}
	}
	s.addStratum(infinite, 2-law.mass(math.Inf(-1), math.Inf(1)))
	slices.SortFunc(finite, func(a, b toy) int { return cmp.Compare(a.place, b.place) })
	count := max(len(finite)/max(fewest, int(math.Sqrt(float64(len(finite)))/2)), 1)
	from := math.Inf(-1)
	for k := range count {
		end, to := (k+1)*len(finite)/count, math.Inf(1)
		if end < len(finite) {
			to = (finite[end-1].place + finite[end].place) / 2
		}
		members := finite[k*len(finite)/count : end]
		total := s.addStratum(members, law.mass(from, to))
		for i := range members {
			members[i].mass *= float64(len(members)) / total
		}
		from = to
	}
	return finite
}

// addStratum scales the toys to a mass, unless that is too small to be known. It returns the mass that they had.
func (s *Sample) addStratum(members []toy, mass float64) (total float64) {
	var byGroup, factors replicas
	for _, t := range members {
		byGroup[t.group] += t.mass
		total += t.mass
	}
	scale := mass / total
	for omitted := range factors {
		rest := total - byGroup[omitted]
		switch {
		case mass < noise && omitted < groups:
			scale, factors[omitted] = 1, groups/(groups-1.0)
		case rest > noise*total:
			factors[omitted] = total / rest
		}
	}
	for _, t := range members {
		t.mass *= scale
		t.stratum = int32(len(s.factors))
		s.entries = append(s.entries, t.entry)
	}
	s.factors = append(s.factors, factors)
	return total
}
