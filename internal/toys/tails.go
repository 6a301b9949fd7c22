package toys

import "math"

// An Estimate is the logarithm of a probability, or of a ratio of two, with that logarithm's Monte Carlo error.
type Estimate struct {
	Log, Error float64
}

// replicas holds a quantity as found without each group of toys in turn, and last with them all.
type replicas [groups + 1]float64

// estimate applies the jackknife. An exact sum has no error.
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

// logSum returns the logarithm of the summed weights of the entries whose statistic is at least threshold.
func (s *Sample) logSum(hypothesis int, threshold float64) (r replicas) {
	largest := math.Inf(-1)
	for i := range s.entries {
		if e := &s.entries[i]; e.statistic >= threshold && e.weights[hypothesis] > largest {
			largest = e.weights[hypothesis]
		}
	}
	var sums [groups]float64
	for i := range s.entries {
		if e := &s.entries[i]; e.statistic >= threshold {
			sums[e.group] += math.Exp(e.weights[hypothesis] - largest)
		}
	}
	for omitted := range r {
		for g, sum := range sums {
			if g != omitted {
				r[omitted] += sum
			}
		}
		r[omitted] = largest + math.Log(r[omitted])
	}
	return r
}

// logTail returns the log-probability of a statistic at least as large as threshold, ties included.
func (s *Sample) logTail(hypothesis int, threshold float64) replicas {
	return difference(s.logSum(hypothesis, threshold-s.tie), s.logSum(hypothesis, math.Inf(-1)))
}

func difference(a, b replicas) replicas {
	for i := range a {
		a[i] -= b[i]
	}
	return a
}

// PValue returns the probability, under the tested hypothesis, of a statistic at least as large as the observed one.
func (s *Sample) PValue() Estimate {
	return s.estimate(s.logTail(tested, s.Observed))
}

// CLs returns the PValue over the same probability under the alternative, then those two.
func (s *Sample) CLs() (cls, clsb, clb Estimate) {
	numerator, denominator := s.logTail(tested, s.Observed), s.logTail(alternative, s.Observed)
	return s.estimate(difference(numerator, denominator)), s.estimate(numerator), s.estimate(denominator)
}
