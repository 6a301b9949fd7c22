package minimize

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
)

const firstRounding, roundingFactor, lastRounding, finestRounding = 0.03, 0.03, 1e-6, 1e-18

// descendUnscaled first minimises the true objective, as a rounding may hide a whole valley. That can
// stop short at a kink, so it then goes on with roundings, and keeps the lower of the two ends.
func (m *Minimizer) descendUnscaled(start []float64, options Options) Status {
	unrounded := func() Status {
		m.kinks.Round(0)
		m.curvature.built = false
		status := m.descend(options)
		m.revisit()
		m.curvature.built = false
		return status
	}
	first := unrounded()
	end, value := slices.Clone(m.at.x), m.at.value
	status := m.descendIntoKinks(start, options)
	if first != Converged || status == Converged && m.at.value < value+stallTolerance {
		return status
	}
	m.startAt(end)
	return unrounded()
}

// descendIntoKinks minimises ever sharper roundings of the objective, each from the
// minimum of the last, while they matter. A warm start is near its kinks, and skips the widest.
func (m *Minimizer) descendIntoKinks(start []float64, options Options) Status {
	if !m.curvature.built {
		m.rounding = firstRounding
	}
	m.rounding = max(m.rounding, firstRounding*roundingFactor)
	if m.onKink { // its curvature would freeze a start that lies off it
		m.curvature.built = false
	}
	for first := true; ; first, m.rounding = false, m.rounding*roundingFactor {
		m.kinks.Round(m.rounding)
		status := m.descend(options)
		if status == BadStart && !first { // the last minimum leant on the rounding
			m.startAt(start)
			status = m.descend(options)
		}
		if wider := m.rounding / roundingFactor; status == Stalled && !first && wider < stallTolerance {
			// The minimum of the wider rounding was near enough, and no step since has gone uphill.
			status, m.summary.Distance = Converged, wider
		}
		if status != Converged {
			return status
		}
		m.revisit()
		m.onKink = m.kinks.NearKink()
		if !m.onKink || options.Smooth && m.rounding < firstRounding {
			return Converged
		}
		if m.rounding >= max(100*options.Tolerance, lastRounding) {
			continue
		}
		// The value is the true one; the gradient stays rounded, which is the profile's slope.
		m.kinks.Round(0)
		switch value := m.objective.Evaluate(m.at.x, m.work); {
		case !finite.Is(value):
			m.kinks.Round(m.rounding)
			m.evaluate(&m.at)
		case m.Unscaled && math.Abs(value-m.at.value) > max(10*options.Tolerance, stallTolerance/10) && m.rounding > finestRounding:
			continue
		default:
			m.at.value = value
		}
		return Converged
	}
}
