// Package nuts is the No-U-Turn sampler (Hoffman and Gelman, J. Mach. Learn. Res. 15 (2014) 1593), with multinomial
// draws from each trajectory (Betancourt, arXiv:1701.02434), reflection at bounds and steps that divide where the density is stiff.
// The diagnostics of its chains are those of Vehtari et al., Bayesian Anal. 16 (2021) 667. It knows no physics.
package nuts

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A Potential returns the negative log-density at x, or +Inf, and writes its gradient.
type Potential func(x, gradient []float64) float64

// A Metric is the mass matrix M. It may hold variables still.
type Metric interface {
	// Solve writes inverse(M) v, with zeros for the held variables.
	Solve(dst, v []float64)
	// Draw writes a normal vector whose covariance is M.
	Draw(dst []float64, rng *rand.Rand)
}

const (
	maxDepth = 10
	// A trajectory has diverged once its energy has grown by this much, or no division of a step conserves it.
	divergence = 1000
	// largestLogWeight keeps the sum of a trajectory's weights finite.
	largestLogWeight = 600
)

// A Chain is one Markov chain. It belongs to one goroutine.
type Chain struct {
	// Step is the mean size of a leapfrog step.
	Step float64
	// Gradients counts the evaluations of the potential.
	Gradients int
	// Margin, if set, is negative beyond a wall of any shape. It writes its derivatives, unless given nil for them.
	Margin func(x, gradient []float64) float64

	potential    Potential
	metric       Metric
	lower, upper []float64
	rng          *rand.Rand

	at, candidate place
	ends          [2]state          // of the trajectory: backwards and forwards
	starts        [maxDepth]phase   // where the unfinished subtrees began
	columns       map[int][]float64 // of inverse(M), for the variables that have met a bound
	spare         state
	scratch       []float64
}

type place struct {
	x, gradient []float64
	value       float64
}

func (p *place) set(from *place) {
	p.x, p.gradient, p.value = append(p.x[:0], from.x...), append(p.gradient[:0], from.gradient...), from.value
}

type phase struct{ x, momentum []float64 }

// A state also carries inverse(M) times the momentum and the gradient, so that a step needs one Solve.
type state struct {
	place
	momentum, velocity, pull []float64
}

func (s *state) copy(from *state) {
	s.set(&from.place)
	s.momentum, s.velocity = append(s.momentum[:0], from.momentum...), append(s.velocity[:0], from.velocity...)
	s.pull = append(s.pull[:0], from.pull...)
}

func (s *state) phase() phase { return phase{s.x, s.momentum} }

// New returns a chain at a start within the bounds. It needs a metric before it can move.
func New(potential Potential, lower, upper, start []float64, rng *rand.Rand) *Chain {
	vector := func() []float64 { return make([]float64, len(start)) }
	c := &Chain{Step: 0.25, potential: potential, lower: lower, upper: upper, rng: rng, scratch: vector()}
	c.at = place{x: slices.Clone(start), gradient: vector()}
	c.at.value = potential(c.at.x, c.at.gradient)
	c.ends[0] = state{momentum: vector(), velocity: vector(), pull: vector()}
	return c
}

// SetMetric chooses the metric of the next transitions.
func (c *Chain) SetMetric(m Metric) { c.metric, c.columns = m, map[int][]float64{} }

// At returns where the chain is, until the next transition, and the potential there.
func (c *Chain) At() (x []float64, value float64) { return c.at.x, c.at.value }

// A Transition describes one move of a chain.
type Transition struct {
	// Acceptance is the mean Metropolis probability along the trajectory.
	Acceptance float64
	// Halved is the share of its steps that had to be divided.
	Halved   float64
	Diverged bool
}

// A trajectory holds the running sums of one transition.
type trajectory struct {
	energy, step, accepted float64
	steps, halved          int
	diverged               bool
}

// Next doubles a trajectory until it turns back on itself, and moves to one of its points.
func (c *Chain) Next() Transition {
	// Varying the step keeps trajectories from resonating with a nearly normal density.
	t := trajectory{energy: c.launch(), step: c.Step * (0.8 + 0.4*c.rng.Float64())}
	weight := 1.0
	for depth := range maxDepth {
		added, ok := c.extend(&t, c.rng.IntN(2), depth)
		if !ok {
			break
		}
		if c.rng.Float64()*weight < added {
			c.at, c.candidate = c.candidate, c.at
		}
		weight += added
		if c.turned(c.ends[0].phase(), c.ends[1].phase(), 1) {
			break
		}
	}
	return Transition{t.accepted / float64(t.steps), float64(t.halved) / float64(t.steps), t.diverged}
}

// launch draws a momentum, puts both ends of the trajectory at the chain's place, and returns the energy.
func (c *Chain) launch() float64 {
	back, front := &c.ends[0], &c.ends[1]
	back.set(&c.at)
	c.metric.Draw(back.momentum, c.rng)
	c.metric.Solve(back.velocity, back.momentum)
	c.metric.Solve(back.pull, back.gradient)
	front.copy(back)
	return back.energy()
}

func (s *state) energy() float64 { return s.value + kernel.Dot(s.momentum, s.velocity)/2 }

// extend adds 2^depth steps at one end, picks a candidate among them, and returns their weight.
// It fails if they diverge, or if any of their subtrees turns.
func (c *Chain) extend(t *trajectory, end, depth int) (weight float64, ok bool) {
	s, direction := &c.ends[end], float64(2*end-1)
	for i := range uint(1) << depth {
		t.steps++
		halvings, reversible := c.stride(s, direction*t.step)
		growth := s.energy() - t.energy
		if halvings > 0 {
			t.halved++
		}
		t.diverged = halvings > mostHalvings || !(growth < divergence)
		if t.diverged || !reversible {
			return 0, false
		}
		own := math.Exp(min(-growth, largestLogWeight))
		t.accepted += min(own, 1)
		weight += own
		if c.rng.Float64()*weight < own {
			c.candidate.set(&s.place)
		}
		// No two unfinished subtrees start at steps with the same number of set bits.
		if i%2 == 0 {
			start := &c.starts[bits.OnesCount(i)]
			start.x, start.momentum = append(start.x[:0], s.x...), append(start.momentum[:0], s.momentum...)
		}
		for size := uint(2); (i+1)%size == 0; size *= 2 {
			if c.turned(c.starts[bits.OnesCount(i+1-size)], s.phase(), direction) {
				return 0, false
			}
		}
	}
	return weight, true
}

// turned reports whether going on at either end would bring the two closer, as M measures distance.
func (c *Chain) turned(from, to phase, direction float64) bool {
	copy(c.scratch, to.x)
	kernel.AddScaled(c.scratch, -1, from.x)
	return direction*kernel.Dot(c.scratch, from.momentum) < 0 || direction*kernel.Dot(c.scratch, to.momentum) < 0
}

// Jump tries, half of the time, the Metropolis move that an involution makes. That returns the logarithm of its Jacobian,
// or -Inf to make no move.
func (c *Chain) Jump(involution func(x []float64) (logJacobian float64)) {
	if c.rng.IntN(2) == 0 { // or a move that is always accepted would only alternate
		return
	}
	to := &c.candidate
	to.set(&c.at)
	logJacobian := involution(to.x)
	if math.IsInf(logJacobian, -1) || !Within(to.x, c.lower, c.upper) {
		return
	}
	c.Gradients++
	to.value = c.potential(to.x, to.gradient)
	if to.value-c.at.value-logJacobian < c.rng.ExpFloat64() {
		c.at, c.candidate = c.candidate, c.at
	}
}

// Within reports whether a point lies within bounds.
func Within(x, lower, upper []float64) bool {
	for i := range x {
		if x[i] < lower[i] || x[i] > upper[i] {
			return false
		}
	}
	return true
}
