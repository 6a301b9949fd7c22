package minimize

import (
	"math"
	"math/rand/v2"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// A probe holds the vectors of the conjugate-gradient search for negative curvature.
type probe struct {
	residual, direction []float64
}

// leaveSaddle moves to a lower point along a direction of negative curvature, if there is one.
func (m *Minimizer) leaveSaddle() bool {
	if m.current && m.convex != nil && m.convex.IsConvex() || !m.findNegativeCurvature() {
		return false
	}
	m.best.value = m.at.value - max(1e-7, 10*m.noise())
	found := false
	for _, sign := range []float64{1, -1} {
		last := m.at.value + m.noise()
		for length := 1.0 / 64; length < 1e3; length *= 2 {
			s, _ := m.sample(sign * length)
			if !(s.value < last) {
				break
			}
			if last = s.value; s.value < m.best.value {
				m.best, m.trial, found = m.trial, m.best, true
			}
		}
	}
	if found {
		m.moveTo(&m.best, false)
		m.history.clear()
		m.linearise(false)
	}
	return found
}

// findNegativeCurvature solves H p = -b for a random b by conjugate gradients, preconditioned by M and the history,
// with H from differences of the gradient. The residual's part along an eigenvector of negative
// eigenvalue, about 1 at first, cannot shrink until some direction shows negative curvature: so a
// small residual vouches for a minimum. Such a direction is left in the step, scaled to one standard deviation.
func (m *Minimizer) findNegativeCurvature() bool {
	const (
		smallResidual = 1e-5
		difference    = 1e-3 // in standard deviations
		maxProducts   = 40
	)
	if m.probe.residual == nil {
		m.probe = probe{make([]float64, len(m.step)), make([]float64, len(m.step))}
	}
	residual, direction := m.probe.residual, m.probe.direction
	m.holdThoseAtBounds()
	m.objective.Diagonal(residual)
	var source rand.PCG
	for i, d := range residual {
		residual[i] = math.Sqrt(d) * (2 - float64(source.Uint64()>>11)*0x1p-51)
	}
	clear(direction)
	lastSize, squaredLength := 1.0, 0.0
	for range maxProducts {
		m.history.step(m.step, residual, m.work, m.objective)
		size := -kernel.Dot(residual, m.step)
		if !(size > smallResidual) {
			return false
		}
		beta := size / lastSize
		kernel.AddScaled(m.step, beta, direction)
		copy(direction, m.step)
		lastSize, squaredLength = size, size+beta*beta*squaredLength // in the preconditioner's metric

		clear(m.step)
		kernel.AddScaled(m.step, 1/math.Sqrt(squaredLength), direction)
		copy(m.trial.x, m.at.x)
		kernel.AddScaled(m.trial.x, difference, m.step)
		if m.evaluate(&m.trial); !finite.Is(m.trial.value) {
			return false
		}
		change := m.trial.gradient
		kernel.AddScaled(change, -1, m.at.gradient)
		curvature := kernel.Dot(direction, change)
		if curvature <= 0 {
			return true
		}
		kernel.AddScaled(residual, size/curvature, change)
	}
	return false
}

func (m *Minimizer) holdThoseAtBounds() {
	for i, x := range m.at.x {
		m.held[i] = x <= m.Lower[i] || x >= m.Upper[i]
	}
	m.factor()
}
