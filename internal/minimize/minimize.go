package minimize

import (
	"math"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// A Minimizer takes L-BFGS steps preconditioned by the objective's own curvature,
// on the variables that no bound holds. It belongs to one goroutine, and allocates
// nothing once it has run.
type Minimizer struct {
	// Lower and Upper bound the variables, and may change between minimisations.
	// Equal bounds fix a variable.
	Lower, Upper []float64
	// Unscaled says that a kink may lie in a variable of any size, so that no rounding is sure to be narrow.
	Unscaled bool

	objective Objective
	kinks     Kinked  // nil for a smooth objective
	rounding  float64 // of the kinks, when the last minimisation ended
	onKink    bool    // it ended near one
	convex    Convex  // or nil
	costly    Costly  // nil unless it has a price
	price     int
	summary   Summary

	at, trial, best point
	current         bool // the objective was last evaluated at `at`
	step, leg, work []float64
	probe           probe

	held, factored []bool // the active set, and the one that the objective has factored
	landing        bool   // the step brings a variable to a bound
	history        history
	curvature      curvatureState
}

// A point is a place with the value and gradient there.
type point struct {
	x, gradient []float64
	value       float64
}

// curvatureState records how far the objective's M can be relied on.
type curvatureState struct {
	built, factored bool
	far             bool    // it was built for a distant start
	age             int     // steps since it was built
	value           float64 // the objective where it was built
	damping         float64
}

const (
	maxIterations    = 3000
	defaultTolerance = 1e-10
	// A fit that rounding errors or a kink stall this near its minimum has converged.
	stallTolerance = 1e-4
	// It has stalled if so many iterations gain a hundredth of that.
	patience = 50
)

// New returns a Minimizer for an objective of len(lower) variables.
func New(objective Objective, lower, upper []float64) *Minimizer {
	n := len(lower)
	newPoint := func() point { return point{x: make([]float64, n), gradient: make([]float64, n)} }
	m := &Minimizer{
		Lower: lower, Upper: upper, objective: objective,
		at: newPoint(), trial: newPoint(), best: newPoint(),
		step: make([]float64, n), leg: make([]float64, n), work: make([]float64, n),
		held: make([]bool, n), factored: make([]bool, n),
	}
	m.kinks, _ = objective.(Kinked)
	m.convex, _ = objective.(Convex)
	if costly, ok := objective.(Costly); ok && costly.Price() > 0 {
		m.costly, m.price = costly, costly.Price()
	}
	return m
}

// CanLend reports whether the objective's M, as the last minimisation left it, suits others nearby.
func (m *Minimizer) CanLend() bool {
	return m.summary.Status == Converged && !m.onKink && m.curvature.factored && m.curvature.damping == 0
}

// Gradient returns the gradient where the last minimisation ended. For a fixed
// variable it is the slope of the profile.
func (m *Minimizer) Gradient() []float64 {
	return m.at.gradient
}

// Polish adds to x, where the last minimisation ended, the step that was too short to take.
func (m *Minimizer) Polish(x []float64) {
	for i, step := range m.step {
		x[i] = m.clamp(i, x[i]+step)
	}
}

// Attracts reports whether a start lies well within the valley of the last minimum: whether steps with the curvature of that minimum
// close in on it quickly. That takes a few evaluations, where a minimisation would take many and build its own curvature.
func (m *Minimizer) Attracts(start []float64) bool {
	const contraction, inside = 0.25, 0.1 // of the height above the minimum in each step, and in all
	const bend, floor = 0.25, 1e-3        // the second is the error of the minimum itself
	if m.summary.Status != Converged {
		return false
	}
	p := &m.trial
	copy(p.x, start)
	clear(m.leg)
	for first, last := 0.0, math.Inf(1); ; {
		for i, step := range m.leg {
			p.x[i] = m.clamp(i, p.x[i]-step)
		}
		m.evaluate(p)
		height := p.value - m.at.value
		// A parabola's height follows from its slope. Where it does not, a step may jump over another valley.
		parabolic := (kernel.Dot(p.gradient, p.x) - kernel.Dot(p.gradient, m.at.x)) / 2
		if !(height < contraction*last && math.Abs(parabolic-height) <= bend*height+floor) {
			return false
		}
		first, last = max(first, height), height
		if height < inside*first+floor {
			return true
		}
		m.objective.Solve(m.leg, p.gradient)
	}
}

// Minimize moves x to a local minimum within the bounds, which is the point last evaluated.
func (m *Minimizer) Minimize(x []float64, options Options) Summary {
	if options.Tolerance == 0 {
		options.Tolerance = defaultTolerance
	}
	m.summary = Summary{}
	if !options.Warm {
		m.curvature.built = false
	}
	if options.Borrowed {
		m.curvature, m.rounding, m.onKink = curvatureState{built: true}, firstRounding, false
		m.history.clear()
	}
	m.startAt(x)
	switch {
	case m.kinks == nil:
		m.summary.Status = m.descend(options)
		m.revisit()
	case m.Unscaled && !options.Smooth:
		m.summary.Status = m.descendUnscaled(x, options)
	default:
		m.summary.Status = m.descendIntoKinks(x, options)
	}
	copy(x, m.at.x)
	m.summary.Value = m.at.value
	return m.summary
}

func (m *Minimizer) startAt(x []float64) {
	for i := range x {
		m.at.x[i] = m.clamp(i, x[i])
	}
}

func (m *Minimizer) descend(options Options) Status {
	m.evaluate(&m.at)
	if !finite.Is(m.at.value) {
		return BadStart
	}
	m.current = true
	began := m.summary.Iterations
	if m.curvature.built {
		m.curvature.value, m.curvature.age = m.at.value, 1
	} else {
		m.curvature.damping = 0
		m.linearise(!options.Near)
	}
	for milestone := m.at.value; m.summary.Iterations < maxIterations; {
		m.summary.Iterations++
		if m.summary.Iterations%patience == 0 {
			if milestone-m.at.value < stallTolerance/100+m.noise() && m.summary.Iterations >= began+patience {
				return m.verdictOnStall()
			}
			milestone = m.at.value
		}
		slope := m.chooseStep()
		m.summary.Distance = -slope / 2
		tolerance := options.toleranceAt(m.at.value)
		arrived := m.summary.Distance < tolerance+m.noise()
		if !arrived || m.summary.Distance < 0 {
			if length := m.lineSearch(slope); length > 0 {
				m.review(length)
				continue
			}
		}
		switch {
		case m.doubtful(arrived, options):
			m.curvature.damping = 0
			m.history.clear()
			m.linearise(false)
		case !(math.Abs(m.summary.Distance) < max(stallTolerance, tolerance)+1e3*m.noise()):
			return Stalled
		case options.Quick || !m.leaveSaddle():
			return Converged
		}
	}
	return OutOfIterations
}

// verdictOnStall judges a fit that creeps, by its distance under a fresh and undamped curvature.
func (m *Minimizer) verdictOnStall() Status {
	m.curvature.damping = 0
	m.linearise(false)
	m.summary.Distance = -m.chooseStep() / 2
	if m.summary.Distance < stallTolerance+1e3*m.noise() {
		return Converged
	}
	return Stalled
}

// doubtful reports whether the curvature must be renewed before its verdict is believed.
func (m *Minimizer) doubtful(arrived bool, options Options) bool {
	c := &m.curvature
	switch {
	case c.damping > 0:
		return true
	case !arrived || m.summary.Distance < 0:
		return c.age > 0 || c.far
	case m.costly != nil:
		m.revisit()
		return c.age > 0 && (m.costly.Overstates() || m.overlooksVariable())
	default:
		return !options.Quick && (c.far || c.age > 0 && c.value-m.at.value > 1) || c.age > 0 && m.overlooksVariable()
	}
}

// overlooksVariable reports whether a variable has an effect that it lacked where the curvature was built, as one that
// acts on a signal does if that was zero. No step moves such a variable.
func (m *Minimizer) overlooksVariable() bool {
	const leastCurvature, leastSlope = 1e-30, 1e-15
	m.objective.Diagonal(m.work)
	for i, curvature := range m.work {
		if curvature < leastCurvature && !m.held[i] && math.Abs(m.at.gradient[i]) > leastSlope {
			return true
		}
	}
	return false
}

// review adapts the curvature to how the last step went: length is 1 where it predicted well.
// The damping acts as a trust region, in Levenberg and Marquardt's way.
func (m *Minimizer) review(length float64) {
	const oldAge, longDescent = 8, 10
	c := &m.curvature
	damping := c.damping
	switch {
	case length < 0.25 && c.age == 0:
		c.damping = min(max(4*damping, 1), 1e8)
	case length >= 1 && damping > 0.3:
		c.damping /= 4
	case length >= 1:
		c.damping = 0
	}
	// A short step discredits the history, unless that is what is learning a kink.
	if length < 0.5 && (m.kinks == nil || !m.kinks.NearKink()) {
		m.history.clear()
	}
	c.age++
	stale := c.age >= oldAge+m.price || m.price == 0 && c.value-m.at.value > longDescent
	if length < 0.5 || length > 2 || c.damping != damping || stale {
		m.linearise(false)
	}
}

// linearise renews the curvature. The history is kept only if it is from nearby.
func (m *Minimizer) linearise(far bool) {
	c := &m.curvature
	if !c.built || c.value-m.at.value > 2 {
		m.history.clear()
	}
	m.revisit()
	m.objective.Linearise(far)
	m.summary.Linearisations++
	*c = curvatureState{built: true, far: far, value: m.at.value, damping: c.damping}
}

func (m *Minimizer) evaluate(p *point) {
	m.summary.Evaluations++
	m.current = false
	p.value = m.objective.Evaluate(p.x, p.gradient)
}

// revisit makes `at` the point last evaluated.
func (m *Minimizer) revisit() {
	if !m.current {
		m.evaluate(&m.at)
		m.current = true
	}
}

func (m *Minimizer) clamp(i int, x float64) float64 {
	if x < m.Lower[i] {
		return m.Lower[i]
	}
	if x > m.Upper[i] {
		return m.Upper[i]
	}
	return x
}

// noise is the rounding error of the objective's value.
func (m *Minimizer) noise() float64 {
	return 1e-14 + 1e-12*math.Abs(m.at.value)
}
