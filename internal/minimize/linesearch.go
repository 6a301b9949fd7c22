package minimize

import (
	"math"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// A sample is the objective at a length along the step.
type sample struct {
	length, value, slope float64
}

// lineSearch moves along the step, bent at the bounds, to where the objective is lower and
// flatter (Wolfe's conditions). It returns the length taken, or 0 if no point is lower.
func (m *Minimizer) lineSearch(slope float64) float64 {
	if !(slope < 0) {
		return 0
	}
	low, high := sample{0, m.at.value, slope}, sample{length: math.Inf(1)}
	taken := 0.0
	m.best.value = m.at.value
	for try, length := 0, 1.0; try < 40; try++ {
		s, bent := m.sample(length)
		if !m.lowEnough(s, slope) || s.value > low.value+m.noise() {
			high = s
		} else {
			if s.slope <= -0.9*slope && (s.slope >= 0.9*slope || bent) {
				m.moveTo(&m.trial, true)
				return length
			}
			if s.value < m.best.value {
				m.best, m.trial, taken = m.trial, m.best, length
			}
			if s.slope > 0 {
				high = s
			} else {
				low = s
			}
		}
		if -slope*(high.length-low.length) < m.noise() {
			break
		}
		length = nextLength(low, high)
	}
	if taken > 0 {
		m.moveTo(&m.best, false)
	}
	return taken
}

// sample evaluates the trial point at a length along the step, and reports whether a bound bent the path.
func (m *Minimizer) sample(length float64) (s sample, bent bool) {
	x, path := m.trial.x, m.step
	copy(x, m.at.x)
	kernel.AddScaled(x, length, m.step)
	for i, lower := range m.Lower {
		if x[i] < lower || x[i] > m.Upper[i] {
			if !bent {
				bent, path = true, m.work
				copy(path, m.step)
			}
			x[i], path[i] = m.clamp(i, x[i]), 0
		}
	}
	m.evaluate(&m.trial)
	return sample{length, m.trial.value, kernel.Dot(m.trial.gradient, path)}, bent
}

// lowEnough is Armijo's condition. A gain of 0.01 always does: beside the pole of a logarithm the slope promises far more.
func (m *Minimizer) lowEnough(s sample, slope float64) bool {
	return s.value <= m.at.value+max(1e-4*s.length*slope, -0.01)+m.noise()
}

// nextLength extrapolates, or interpolates between a sample that still descends and one past the minimum.
func nextLength(low, high sample) float64 {
	width := high.length - low.length
	if math.IsInf(width, 1) {
		return 4 * low.length
	}
	fraction := 0.25
	if rise := high.value - low.value; finite.Is(rise) {
		fraction = min(max(-low.slope*width/(2*(rise-low.slope*width)), 0.1), 0.7)
	}
	return low.length + fraction*width
}

func (m *Minimizer) moveTo(p *point, lastEvaluated bool) {
	if !m.landing {
		m.history.record(&m.at, p)
	}
	m.at, *p = *p, m.at
	m.current = lastEvaluated
}
