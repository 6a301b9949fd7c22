package mc

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/wilks-hep/wilks/dist"
)

// Arrivals are the times, or the numbers of the trials, at which events happen, in order.
type Arrivals []float64

// PoissonProcess returns events that come at a constant rate, from time 0 to the duration.
func PoissonProcess(rate, duration float64, r *rand.Rand) (Arrivals, error) {
	if !(rate > 0) {
		return nil, fmt.Errorf("a rate must be positive, not %g", rate)
	}
	return renewals(dist.Exponential(rate), duration, r)
}

// BernoulliProcess returns the successes among trials that each have chance p, counting from 1.
func BernoulliProcess(p, trials float64, r *rand.Rand) (Arrivals, error) {
	if !(p > 0 && p <= 1) {
		return nil, fmt.Errorf("the chance of a success must be above 0 and at most 1, not %g", p)
	}
	return renewals(dist.Geometric(p), trials, r)
}

// renewals adds up independent waits until the end.
func renewals(wait dist.Distribution, end float64, r *rand.Rand) (Arrivals, error) {
	if !(end > 0 && end/wait.Moments().Mean <= MaxDraws) {
		return nil, fmt.Errorf("a process must have a positive length, and expect at most %d events", MaxDraws)
	}
	var times Arrivals
	for t := wait.Rand(r); t <= end; t += wait.Rand(r) {
		times = append(times, t)
	}
	return times, nil
}

// Merge returns the events of all the processes. Those that coincide count as one, so the
// rates of Poisson processes add, while Bernoulli processes give 1 - (1-p)(1-q).
func Merge(processes ...Arrivals) Arrivals {
	all := slices.Concat(processes...)
	slices.Sort(all)
	return slices.Compact(all)
}

// Split keeps each event with chance p, and returns the others too.
func (a Arrivals) Split(p float64, r *rand.Rand) (kept, rest Arrivals) {
	for _, t := range a {
		if r.Float64() < p {
			kept = append(kept, t)
		} else {
			rest = append(rest, t)
		}
	}
	return kept, rest
}
