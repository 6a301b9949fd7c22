package toys

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/profile"
)

// A Sample is an Ensemble's view of one tested mu.
type Sample struct {
	// Observed is the statistic of the observed data.
	Observed float64
	entries  []entry
	tie      float64
	exact    bool
}

// An entry is a data set's statistic and the logarithms of its weights.
type entry struct {
	statistic float64
	weights   [2]float64
	group     int
}

// The hypotheses, as indices of an entry's weights.
const (
	tested = iota
	alternative
)

// At returns the Sample for a mu within the tested range. It leaves out data sets whose fit failed.
func (e *Ensemble) At(mu float64) *Sample {
	in := newInterpolator(e, mu)
	s := &Sample{Observed: in.entry(e.observed).statistic, entries: make([]entry, 0, e.Len()), tie: e.tie(), exact: e.Exact}
	for i := range e.Len() {
		if r := e.record(i); !math.IsNaN(r[muHat]) {
			entry := in.entry(r)
			entry.group = i / len(e.Sources) % groups
			s.entries = append(s.entries, entry)
		}
	}
	return s
}

// An interpolator carries records to one mu. The profile follows the cubic through the values and
// slopes on either side. A log-weight follows the cubic in ln mu through four nodes: as it is linear
// in the data, that just interpolates the means which the data are weighted to.
type interpolator struct {
	*Ensemble
	mu           float64
	above, first int // the node at or above mu, and the first of the four
	coefficients []float64
}

func newInterpolator(e *Ensemble, mu float64) interpolator {
	above, onNode := slices.BinarySearch(e.mus, mu)
	if onNode {
		return interpolator{e, mu, above, above, []float64{1}}
	}
	first := max(min(above-2, len(e.mus)-4), 0)
	nodes := e.mus[first:min(first+4, len(e.mus))]
	coefficients := make([]float64, len(nodes))
	for i, node := range nodes {
		coefficients[i] = 1
		for j, other := range nodes {
			if j != i {
				coefficients[i] *= math.Log(mu/other) / math.Log(node/other)
			}
		}
	}
	return interpolator{e, mu, above, first, coefficients}
}

func (in *interpolator) entry(r record) entry {
	weight := 0.0
	for i, c := range in.coefficients {
		w := r.node(in.first + i)[testedWeight]
		if w < -1e50 {
			weight = w // impossible at a node, and so taken to be here
			break
		}
		weight += c * w
	}
	e := entry{weights: [2]float64{weight, r[alternativeWeight]}}
	if in.Statistic == Ratio {
		e.statistic = 2 * (r[alternativeWeight] - weight)
	} else if in.Statistic == TwoSided || r[muHat] < in.mu {
		e.statistic = max(in.rise(r), 0)
	}
	return e
}

func (in *interpolator) rise(r record) float64 {
	knot := func(k int) profile.Knot {
		return profile.Knot{At: in.mus[k], Value: r.node(k)[rise], Slope: r.node(k)[riseSlope]}
	}
	right := knot(in.above)
	if right.At == in.mu {
		return right.Value
	}
	left, best := knot(in.above-1), profile.Knot{At: r[muHat]}
	if best.At >= left.At && best.At < in.mu {
		left = best
	} else if best.At >= in.mu && best.At <= right.At {
		right = best
	}
	return profile.Hermite(left, right, in.mu)
}
