package minimize

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// chooseStep minimises the quadratic model within the bounds, and returns the slope along the step.
//
// It is the active-set method. A bound holds each variable that the gradient pushes against it. The
// step follows the Newton leg of the others until one meets a bound, which then holds it too.
// After a share t of a leg the model's gradient is (1-t) times what it was, so the next leg needs no evaluation.
func (m *Minimizer) chooseStep() float64 {
	const maxLegs = 12 // any further bounds are left to bend the line search
	x, gradient := m.at.x, m.at.gradient
	for i, g := range gradient {
		m.held[i] = x[i] <= m.Lower[i] && g >= 0 || x[i] >= m.Upper[i] && g <= 0
	}
	clear(m.step)
	m.landing = false
	for legs, left := 1, 1.0; ; legs++ {
		m.factor()
		m.history.step(m.leg, gradient, m.work, m.objective)
		share := m.shareWithinBounds(left)
		if share == left || legs >= maxLegs && share > 0 {
			kernel.AddScaled(m.step, left, m.leg)
			return kernel.Dot(gradient, m.step)
		}
		m.stopAtBounds(share)
		left -= share
		m.landing = m.landing || share > 0
	}
}

// room returns the multiple of the leg that takes a moving variable to its bound, after the step so far.
func (m *Minimizer) room(i int) (share, bound float64) {
	if bound = m.Upper[i]; m.leg[i] < 0 {
		bound = m.Lower[i]
	}
	return max((bound-m.at.x[i]-m.step[i])/m.leg[i], 0), bound
}

// shareWithinBounds returns how much of the leg, up to most, fits within the bounds.
func (m *Minimizer) shareWithinBounds(most float64) float64 {
	x, step, lower, upper := m.at.x[:len(m.leg)], m.step[:len(m.leg)], m.Lower[:len(m.leg)], m.Upper[:len(m.leg)]
	for i, d := range m.leg {
		if end := x[i] + step[i] + most*d; (end < lower[i] || end > upper[i]) && d != 0 {
			share, _ := m.room(i)
			most = min(most, share)
		}
	}
	return most
}

// stopAtBounds adds a share of the leg to the step, and holds the variables that it brings to a bound.
func (m *Minimizer) stopAtBounds(share float64) {
	for i, d := range m.leg {
		if d == 0 {
			continue
		}
		if room, bound := m.room(i); room > share {
			m.step[i] += share * d
		} else {
			// Slightly too far, so that the line search puts it exactly on the bound.
			m.step[i], m.held[i] = (bound-m.at.x[i])*(1+1e-12), true
		}
	}
}

// factor brings the objective's factorisation up to date with the active set.
func (m *Minimizer) factor() {
	if !slices.Equal(m.held, m.factored) {
		copy(m.factored, m.held)
		m.history.clear()
		m.curvature.factored = false
	}
	if !m.curvature.factored {
		m.objective.Factor(m.held, m.curvature.damping)
		m.curvature.factored = true
	}
}
