package likelihood

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// In a large model, forming and factoring the Fisher matrix costs as much as many evaluations. So one factor serves many fits,
// even if they hold different parameters.

// Price implements minimize.Costly.
func (l *Likelihood) Price() int { return l.price }

// findPrice sets the Price. Near the edge of a formula's domain the curvature changes by any factor, so it must be renewed whatever it costs.
func (l *Likelihood) findPrice() {
	const (
		leastCost  = 1e6 // below that, fits take no time
		perProduct = 0.1 // the cost of an operation in a dense product
		jacobian   = 3   // in evaluations
	)
	if l.Cost() > leastCost && !l.HasEdges {
		l.price = jacobian + int(perProduct*l.layout.work/l.Cost())
	}
}

// Overstates implements minimize.Costly.
func (o *Objective) Overstates() bool {
	const tolerated = 4
	o.scratch = o.appendScales(o.scratch[:0])
	for i, scale := range o.scratch {
		if tolerated*scale < o.scales[i] {
			return true
		}
	}
	return false
}

func (o *Objective) appendScales(dst []float64) []float64 {
	for _, t := range o.parts {
		dst = t.appendScales(dst)
	}
	return dst
}

// A Curvature is a factored Fisher matrix that no longer changes. Any number of Objectives may borrow it at once.
type Curvature struct{ fisher fisher }

// Keep gives away the matrix last factored, and borrows it.
func (o *Objective) Keep() *Curvature {
	c := &Curvature{*o.fisher}
	if o.fisher == o.own {
		o.own = nil
	}
	o.pins.of = c
	o.Borrow(c)
	return c
}

// Borrow makes Diagonal, Factor and Solve use a Curvature, until the next call of Linearise.
func (o *Objective) Borrow(c *Curvature) {
	if o.view == nil {
		o.view = &fisher{room: c.fisher.newRoom()}
	}
	room := o.view.room
	*o.view, o.fisher = c.fisher, o.view
	o.view.room = room
	if o.pins.of != c {
		o.pins.of, o.pins.columns = c, nil
	}
}

// Factor implements minimize.Objective. If the Price is high, it factors the matrix with a few held parameters left free, and pins those.
func (o *Objective) Factor(held []bool, damping float64) {
	if o.price == 0 {
		o.threads = o.Threads
		o.factor(held, damping)
		return
	}
	if len(o.base) == 0 || o.damping != damping || !o.pins.choose(o.base, held, o.price) {
		if o.fisher != o.own {
			o.factorisation = factorisation{}
		}
		o.base, o.damping, o.threads = append(o.base[:0], held...), damping, o.Threads
		for p := range held {
			o.base[p] = held[p] && o.Parameters[p].Fixed
		}
		if !o.pins.choose(o.base, held, o.price) {
			copy(o.base, held)
			o.pins.parameters = o.pins.parameters[:0]
		}
		o.factor(o.base, damping)
		o.pins.of, o.pins.columns = nil, nil
	}
	o.pins.prepare(o.fisher)
}

// Stiffness returns what a damping of 1 adds to the matrix's diagonal at a parameter.
func (o *Objective) Stiffness(parameter int) float64 { return o.stiffness[parameter] }

// Solve implements minimize.Objective.
func (o *Objective) Solve(x, r []float64) {
	if len(o.pins.parameters) == 0 {
		o.solve(x, r)
		return
	}
	o.pins.solve(o.fisher, x, r)
}

// pins hold parameters that a factor leaves free, by Lagrange multipliers. With C the inverse of the matrix and P the pinned
// parameters, the solution is x = C r - C[:,P] inverse(C[P,P]) (C r)[P].
type pins struct {
	parameters []int
	columns    map[int][]float64 // of C, by parameter
	of         *Curvature        // whose those are, if the factor is borrowed
	system     kernel.Cholesky   // C[P,P]
	room       []float64
}

// choose lists those that must be pinned. It reports false if they are more than most, or if the factor holds one that should be free.
func (s *pins) choose(base, held []bool, most int) bool {
	s.parameters = s.parameters[:0]
	for p := range held {
		if base[p] && !held[p] {
			return false
		}
		if held[p] && !base[p] {
			s.parameters = append(s.parameters, p)
		}
	}
	return len(s.parameters) <= most
}

func (s *pins) prepare(f *fisher) {
	const mostSpare = 8 // columns that are kept in case they are pinned again
	s.parameters = slices.DeleteFunc(s.parameters, func(p int) bool { return f.out[p] })
	if s.columns == nil || len(s.columns) > len(s.parameters)+mostSpare {
		s.columns = make(map[int][]float64)
	}
	s.system = kernel.NewCholesky(len(s.parameters))
	for i, p := range s.parameters {
		if s.columns[p] == nil {
			s.room = append(s.room[:0], make([]float64, len(f.out))...)
			s.room[p], s.columns[p] = 1, make([]float64, len(f.out))
			f.solve(s.columns[p], s.room)
		}
		gather(s.system.Row(i), s.columns[p], s.parameters[:i+1])
	}
	if len(s.parameters) > 0 {
		s.system.Factor(roundingError)
	}
}

func (s *pins) solve(f *fisher, x, r []float64) {
	s.room = append(s.room[:0], r...)
	for _, p := range s.parameters {
		s.room[p] = 0 // it does not matter, and may be large
	}
	f.solve(x, s.room)
	multipliers := gather(s.room, x, s.parameters)
	s.system.Solve(multipliers)
	for i, p := range s.parameters {
		kernel.AddScaled(x, -multipliers[i], s.columns[p])
	}
	for _, p := range s.parameters {
		x[p] = 0
	}
}
