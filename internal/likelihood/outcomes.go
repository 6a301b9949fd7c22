package likelihood

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
)

// An Outcome is a data set, with the term that LogDensity leaves out of its log-probability.
type Outcome struct {
	Data    Data
	LogBase float64
}

// Outcomes lists the data sets that hold all but 1e-5 of the probability of each distribution.
// It returns nil if the data are continuous, or if that takes more than limit of them.
func Outcomes(distributions []Distribution, limit int) []Outcome {
	e := enumerator{limit: limit}
	for _, d := range distributions {
		law, ok := d.(*independent)
		if !ok || len(law.gaussians) > 0 {
			return nil
		}
		e.laws = append(e.laws, law)
	}
	e.data = slices.Clone(e.laws[0].mean)
	for _, i := range e.laws[0].counts {
		if !e.tabulate(i) {
			return nil
		}
	}
	if !e.visit(0, make([]float64, len(e.laws)*(len(e.entries)+1)), 0) {
		return nil
	}
	for _, law := range e.laws {
		mass := 0.0
		for _, o := range e.found {
			mass += math.Exp(law.LogDensity(o.Data) + o.LogBase)
		}
		if !(mass > 1-1e-5) {
			return nil
		}
	}
	return e.found
}

// An outcome is listed if, under some law, its log-probability is within this of the mode's.
const deepestFall = 21

type enumerator struct {
	laws    []*independent
	entries []entry
	data    Data
	found   []Outcome
	limit   int
}

// An entry lists the values that one count can take.
type entry struct {
	index  int
	values []value
}

type value struct {
	count, logBase float64
	falls          []float64 // by law: how far its log-probability is below the mode's
}

// tabulate adds the entry for a count, and reports whether its values are few enough.
func (e *enumerator) tabulate(index int) bool {
	low, high := math.Inf(1), 0.0
	for _, law := range e.laws {
		reach := math.Sqrt(2*deepestFall*law.mean[index]) + deepestFall
		low, high = min(low, law.mean[index]-reach), max(high, law.mean[index]+reach)
	}
	if high-low > float64(e.limit) {
		return false
	}
	var values []value
	for count := max(math.Floor(low), 0); count <= high; count++ {
		v := value{count, dist.Poisson{Mean: e.laws[0].typical[index]}.LogPDF(count), make([]float64, len(e.laws))}
		for k, law := range e.laws {
			poisson := dist.Poisson{Mean: law.mean[index]}
			v.falls[k] = poisson.LogPDF(math.Floor(poisson.Mean)) - poisson.LogPDF(count)
		}
		if slices.Min(v.falls) < deepestFall {
			values = append(values, v)
		}
	}
	e.entries = append(e.entries, entry{index, values})
	listed := 0
	for _, entry := range e.entries {
		listed += len(entry.values) - 1
	}
	return listed < e.limit
}

// visit tries each value of an entry, given the falls so far, which have room after them for deeper ones.
func (e *enumerator) visit(depth int, falls []float64, logBase float64) bool {
	if depth == len(e.entries) {
		e.found = append(e.found, Outcome{slices.Clone(e.data), logBase})
		return len(e.found) <= e.limit
	}
	n := len(e.laws)
	for _, v := range e.entries[depth].values {
		for k, fall := range v.falls {
			falls[n+k] = falls[k] + fall
		}
		if slices.Min(falls[n:2*n]) < deepestFall {
			e.data[e.entries[depth].index] = v.count
			if !e.visit(depth+1, falls[n:], logBase+v.logBase) {
				return false
			}
		}
	}
	return true
}
