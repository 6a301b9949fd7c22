package formula

import "math"

// A graph is a list of steps that is being built. It holds no step twice (hash-consing: Ershov,
// Commun. ACM 1 (1958) 3), and an operation on constants becomes a constant.
type graph struct {
	steps   []step
	places  map[stepKey]int
	splines map[string]*operation // by their knots
}

// A stepKey is a step without a float, which would make it slow to hash, and a NaN unequal to itself.
type stepKey struct {
	operation *operation
	bits      uint64 // of a constant, or else the first two operands
	kind      kind
	third     int32
}

// add returns the place of a step.
func (g *graph) add(s step) int {
	key := stepKey{s.operation, uint64(s.operands[0])<<32 | uint64(s.operands[1]), s.kind, int32(s.operands[2]) + s.which}
	if s.kind == constant {
		key.bits = math.Float64bits(s.constant)
	}
	place, found := g.places[key]
	if found {
		return place
	}
	if g.places == nil {
		g.places = map[stepKey]int{}
	}
	g.places[key] = len(g.steps)
	g.steps = append(g.steps, s)
	return len(g.steps) - 1
}

func (g *graph) constant(value float64) int { return g.add(step{constant: value}) }

func (g *graph) variable(index int) int { return g.add(step{kind: variable, operands: [3]int{index}}) }

// valueOf returns NaN unless the step is a constant.
func (g *graph) valueOf(place int) float64 {
	if s := &g.steps[place]; s.kind == constant {
		return s.constant
	}
	return math.NaN()
}

// call applies an operation to one operand or two.
func (g *graph) call(o *operation, operands ...int) int {
	x, y := operands[0], operands[len(operands)-1]
	switch {
	case g.steps[x].kind == constant && g.steps[y].kind == constant:
		value, _, _ := o.function(g.valueOf(x), g.valueOf(y))
		return g.constant(value)
	case o == opPower && g.valueOf(y) == 2:
		return g.call(opSquare, x) // which is many times quicker
	}
	return g.add(step{kind: call, operation: o, operands: [3]int{x, y}})
}

func (g *graph) choice(condition, yes, no int) int {
	switch {
	case g.steps[condition].kind != constant:
		return g.add(step{kind: choice, operands: [3]int{condition, yes, no}})
	case g.valueOf(condition) != 0:
		return yes
	}
	return no
}

// inputs lists the steps that one reads.
func (s *step) inputs() []int {
	switch s.kind {
	case call:
		return s.operands[:s.arity]
	case choice, fused:
		return s.operands[:]
	case partial:
		return s.operands[:1]
	}
	return nil
}

// markInputs marks all the steps on which the marked ones depend.
func markInputs(steps []step, needed []bool) {
	for i := len(steps) - 1; i >= 0; i-- {
		if needed[i] {
			for _, input := range steps[i].inputs() {
				needed[input] = true
			}
		}
	}
}

// pruned returns the steps that some results need, and the new places of those results.
func pruned(steps []step, results ...int) (kept []step, places []int) {
	moved, needed := make([]int, len(steps)), make([]bool, len(steps))
	for _, i := range results {
		needed[i] = true
	}
	markInputs(steps, needed)
	for i, s := range steps {
		if !needed[i] {
			continue
		}
		if s.inputs() != nil {
			s.operands = [3]int{moved[s.operands[0]], moved[s.operands[1]], moved[s.operands[2]]}
		}
		moved[i], kept = len(kept), append(kept, s)
	}
	for _, i := range results {
		places = append(places, moved[i])
	}
	return kept, places
}

// formulaOf returns the formula for one of some steps.
func formulaOf(steps []step, result int) *Formula {
	kept, _ := pruned(steps[:result+1], result)
	return &Formula{kept}
}
