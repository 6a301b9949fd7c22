package nuts

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/kernel"
)

const (
	mostHalvings = 7
	// energyTolerance is the range that the energy may cover within one step.
	energyTolerance = 1.5
)

// stride makes one step, in as few equal leapfrog steps, a power of two, as keep the energy steady.
// The step is reversible, and may be used, only if the way back would choose the same number.
func (c *Chain) stride(s *state, step float64) (halvings int, reversible bool) {
	for ; !c.attempt(s, step, halvings); halvings++ {
		if halvings == mostHalvings {
			return halvings + 1, false
		}
	}
	*s, c.spare = c.spare, *s
	for fewer := range halvings {
		if c.attempt(s, -step, fewer) {
			return halvings, false
		}
	}
	return halvings, true
}

// attempt leaves in spare the end of a divided step, and reports whether the energy stayed within the tolerance.
func (c *Chain) attempt(from *state, step float64, halvings int) bool {
	c.spare.copy(from)
	lowest := from.energy()
	highest, parts := lowest, 1<<halvings
	for range parts {
		energy := c.leapfrog(&c.spare, step/float64(parts))
		lowest, highest = min(lowest, energy), max(highest, energy)
		if !(highest-lowest < energyTolerance) {
			return false
		}
	}
	return true
}

// leapfrog makes one step, backwards if it is negative, and returns the energy after it.
func (c *Chain) leapfrog(s *state, step float64) float64 {
	c.Gradients++
	s.kick(step / 2)
	if !c.drift(s, step) {
		return math.Inf(1)
	}
	s.value = c.potential(s.x, s.gradient)
	if !(s.value < math.Inf(1)) {
		return math.Inf(1)
	}
	c.metric.Solve(s.pull, s.gradient)
	s.kick(step / 2)
	return s.energy()
}

func (s *state) kick(time float64) {
	kernel.AddScaled(s.momentum, -time, s.gradient)
	kernel.AddScaled(s.velocity, -time, s.pull)
}

// drift moves in straight lines, and bounces off each bound that it meets. Unlike a change of
// variables, that leaves a straight ridge straight. It fails if the bounces do not end.
func (c *Chain) drift(s *state, time float64) bool {
	const mostBounces = 200
	for range mostBounces {
		share, hit, wall := 1.0, -1, 0.0
		for i, x := range s.x {
			move := time * s.velocity[i]
			if to := x + share*move; to < c.lower[i] {
				share, hit, wall = (c.lower[i]-x)/move, i, c.lower[i]
			} else if to > c.upper[i] {
				share, hit, wall = (c.upper[i]-x)/move, i, c.upper[i]
			}
		}
		if spent, bounced := c.bounceOffWall(s, share*time); bounced {
			time -= spent
			continue
		}
		kernel.AddScaled(s.x, share*time, s.velocity)
		if hit < 0 {
			return true
		}
		column := c.column(hit)
		impulse := -2 * s.velocity[hit] / column[hit]
		s.x[hit], time = wall, (1-share)*time
		s.momentum[hit] += impulse
		kernel.AddScaled(s.velocity, impulse, column)
	}
	return false
}

// bounceOffWall moves to the wall and reflects the momentum there, if a drift would end beyond it
// (Afshar and Domke, Advances in Neural Information Processing Systems 28 (2015)).
func (c *Chain) bounceOffWall(s *state, time float64) (spent float64, bounced bool) {
	const halvings = 45
	within := func(t float64) bool { return c.Margin(floats.AddScaledTo(c.scratch, s.x, t, s.velocity), nil) > 0 }
	if c.Margin == nil || within(time) {
		return 0, false
	}
	for range halvings {
		time /= 2
		if within(spent + time) {
			spent += time
		}
	}
	floats.AddScaled(s.x, spent, s.velocity)
	normal, column := make([]float64, len(s.x)), c.scratch
	c.Margin(s.x, normal)
	c.metric.Solve(column, normal)
	impulse := -2 * kernel.Dot(normal, s.velocity) / kernel.Dot(normal, column)
	kernel.AddScaled(s.momentum, impulse, normal)
	kernel.AddScaled(s.velocity, impulse, column)
	return spent, true
}

func (c *Chain) column(i int) []float64 {
	if c.columns[i] == nil {
		clear(c.scratch)
		c.scratch[i], c.columns[i] = 1, make([]float64, len(c.scratch))
		c.metric.Solve(c.columns[i], c.scratch)
	}
	return c.columns[i]
}

// A Tuner steers a chain's step towards a mean acceptance, by a Robbins-Monro recursion on its
// logarithm (Ann. Math. Stat. 22 (1951) 400). A step that had to be divided counts as rejected.
type Tuner struct {
	Acceptance float64
	updates    int
}

// Update returns the step to take after a transition.
func (t *Tuner) Update(step float64, last Transition) float64 {
	const firstGain, delay, longest = 1.5, 4, 2 // Leapfrog steps beyond 2 sigma are unstable.
	t.updates++
	gain := firstGain / math.Sqrt(1-t.Acceptance) / float64(t.updates+delay)
	return min(step*math.Exp(gain*(last.Acceptance*(1-last.Halved)-t.Acceptance)), longest)
}
