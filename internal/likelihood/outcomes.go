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
func Outcomes(distributions []*Distribution, limit int) []Outcome {
	const leastMass = 1 - 1e-5
	if len(distributions[0].gaussians)+len(distributions[0].twoWidths) > 0 {
		return nil
	}
	e := enumerator{limit: limit, laws: len(distributions)}
	for part, first := range distributions[0].laws {
		e.data = append(e.data, slices.Clone(first.mean))
		for _, i := range first.counts {
			var means []float64
			for _, d := range distributions {
				means = append(means, d.laws[part].mean[i])
			}
			if !e.tabulate(&e.data[part][i], means, first.typical[i]) {
				return nil
			}
		}
	}
	copy(e.data.Auxiliary(), distributions[0].expected)
	if !e.visit(0, make([]float64, e.laws*(len(e.entries)+1)), 0) {
		return nil
	}
	for _, d := range distributions {
		mass := 0.0
		for _, o := range e.found {
			mass += math.Exp(d.LogDensity(o.Data) + o.LogBase)
		}
		if !(mass > leastMass) {
			return nil
		}
	}
	return e.found
}

// An outcome is listed if, under some law, its log-probability is within this of the mode's.
const deepestFall = 21

type enumerator struct {
	laws    int
	entries []entry
	data    Data
	found   []Outcome
	limit   int
}

// An entry lists the values that one count can take.
type entry struct {
	count  *float64
	values []value
}

type value struct {
	count, logBase float64
	falls          []float64 // by law: how far its log-probability is below the mode's
}

// tabulate adds the entry for a count, and reports whether its values are few enough.
func (e *enumerator) tabulate(into *float64, means []float64, typical float64) bool {
	low, high := math.Inf(1), 0.0
	for _, mean := range means {
		reach := math.Sqrt(2*deepestFall*mean) + deepestFall
		low, high = min(low, mean-reach), max(high, mean+reach)
	}
	if high-low > float64(e.limit) {
		return false
	}
	var values []value
	for count := max(math.Floor(low), 0); count <= high; count++ {
		v := value{count, dist.Poisson{Mean: typical}.LogPDF(count), make([]float64, e.laws)}
		for k, mean := range means {
			poisson := dist.Poisson{Mean: mean}
			v.falls[k] = poisson.LogPDF(math.Floor(poisson.Mean)) - poisson.LogPDF(count)
		}
		if slices.Min(v.falls) < deepestFall {
			values = append(values, v)
		}
	}
	e.entries = append(e.entries, entry{into, values})
	listed := 0
	for _, entry := range e.entries {
		listed += len(entry.values) - 1
	}
	return listed < e.limit
}

// visit tries each value of an entry, given the falls so far, which have room after them for deeper ones.
func (e *enumerator) visit(depth int, falls []float64, logBase float64) bool {
	if depth == len(e.entries) {
		e.found = append(e.found, Outcome{e.data.Clone(), logBase})
		return len(e.found) <= e.limit
	}
	n := e.laws
	for _, v := range e.entries[depth].values {
		for k, fall := range v.falls {
			falls[n+k] = falls[k] + fall
		}
		if slices.Min(falls[n:2*n]) < deepestFall {
			*e.entries[depth].count = v.count
			if !e.visit(depth+1, falls[n:], logBase+v.logBase) {
				return false
			}
		}
	}
	return true
}
