package likelihood

// A polynomial or a formula can fall below zero where there are no events, and would hide a signal there. An exterior penalty keeps
// a fitted density at or above zero (Nocedal and Wright, Numerical Optimization, 2006, section 17.1):
//
//	stiffness/2 * sum over cells of min(yield, 0)^2.
//
// Hiding an event gains at most 1, so each cell can sink by 1/stiffness.

// mostHidden is the number of events by which all cells of a density can sink together.
const mostHidden = 0.02

func (s *shaper) stiffness() float64 { return float64(len(s.values)) / mostHidden }

// sunk yields the cells of a fitted density that lie below zero.
func (s *shaper) sunk(yield func(cell int) bool) {
	if !s.positive || s.asleep || s.fault != nil {
		return
	}
	for cell, value := range s.values {
		if value < 0 && !yield(cell) {
			return
		}
	}
}

// addPenalty returns the penalty, and adds its derivatives to those by the term's parameters.
func (s *shaper) addPenalty(gradient []float64) (sum float64) {
	for cell := range s.sunk {
		slope := s.stiffness() * s.values[cell]
		sum += slope * s.values[cell] / 2
		for p, slopes := range s.derivatives() {
			gradient[p] += slope * slopes[cell]
		}
	}
	return sum
}

// weighSunk adds the penalties' curvature to W. The row of a cell's bin stands in for that of the cell.
func (y *templateState) weighSunk(weights []float64) {
	for _, s := range y.shapers {
		sample := y.samples[s.sample]
		for cell := range s.sunk {
			scale := y.scale[sample.cell+cell]
			weights[sample.bin+cell] += s.stiffness() / larger(scale*scale, leastScale*leastScale)
		}
	}
}

// leastScale keeps the weight finite for a sample that is scaled to nothing.
const leastScale = 1e-2
