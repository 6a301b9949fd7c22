package formula

import (
	"fmt"
	"slices"
)

// The size of a Tape is bounded in its steps, and in the derivatives that it stores.
const maxTapeSteps, maxTapeDerivatives = 1 << 21, 1 << 24

// An Output is an expression in x0, x1, ... or @0, @1, ..., with the index of the variable for which each stands.
type Output struct {
	Expression string
	Variables  []int
}

// A Tape is many formulas that share their common terms. It is immutable.
//
// Its Jacobian takes one pass each way (Griewank and Walther, Evaluating Derivatives, 2nd ed., section 10.2).
// The steps that are variables, outputs or shared are junctions, and the others form a tree below each.
// The reverse mode takes a junction's derivatives by the junctions below its tree, and the forward mode chains those.
type Tape struct {
	formula   Formula
	junctions []junction
	outputs   []int // junctions
	// variables and derivatives count those.
	variables, derivatives int
}

type junction struct {
	place int
	tree  []int32 // steps, from the junction downwards
	below []int32 // junctions
	// variables are those on which it depends, in order. Their derivatives are stored from first on.
	variables []int
	first     int
}

// CompileTape compiles formulas together.
func CompileTape(outputs []Output) (*Tape, error) {
	var g graph
	results := make([]int, len(outputs))
	for i, o := range outputs {
		var err error
		results[i], err = g.compile(o.Expression, func(name string) (int, error) {
			k := max(position(name, "x", len(o.Variables)), position(name, "@", len(o.Variables)))
			if k < 0 {
				return 0, fmt.Errorf("%q is not defined", name)
			}
			return g.variable(o.Variables[k]), nil
		})
		if err != nil {
			return nil, err
		}
		if len(g.steps) > maxTapeSteps {
			return nil, fmt.Errorf("the formulas have more than %d different numbers, names and operations in all", maxTapeSteps)
		}
	}
	t := &Tape{}
	t.formula.steps, results = pruned(g.steps, results...)
	return t, t.findJunctions(results)
}

func (t *Tape) findJunctions(results []int) error {
	steps := t.formula.steps
	uses, junctionAt := make([]int32, len(steps)), make([]int32, len(steps))
	for i := range steps {
		for _, input := range steps[i].inputs() {
			if steps[input].kind != constant {
				uses[input]++
			}
		}
		if steps[i].kind == variable {
			uses[i], t.variables = 2, max(t.variables, steps[i].operands[0]+1)
		}
	}
	for _, i := range results {
		uses[i] = 2
	}
	holder := make([]int, t.variables) // the last junction, counted from 1, that took each variable
	for i := range steps {
		if uses[i] < 2 {
			continue
		}
		j := junction{place: i, tree: []int32{int32(i)}, first: t.derivatives}
		if steps[i].kind == variable {
			j.tree, j.variables = nil, []int{steps[i].operands[0]}
		}
		for next := 0; next < len(j.tree); next++ {
			for _, input := range steps[j.tree[next]].inputs() {
				switch {
				case steps[input].kind == constant:
				case uses[input] == 1:
					j.tree = append(j.tree, int32(input))
				default:
					j.below = append(j.below, junctionAt[input])
				}
			}
		}
		junctionAt[i] = int32(len(t.junctions))
		t.add(j, holder)
		if t.derivatives > maxTapeDerivatives {
			return fmt.Errorf("the formulas and their shared terms have more than %d derivatives in all", maxTapeDerivatives)
		}
	}
	for _, i := range results {
		t.outputs = append(t.outputs, int(junctionAt[i]))
	}
	return nil
}

func (t *Tape) add(j junction, holder []int) {
	slices.Sort(j.below)
	j.below = slices.Compact(j.below)
	for _, k := range j.below {
		for _, v := range t.junctions[k].variables {
			if holder[v] <= len(t.junctions) {
				holder[v], j.variables = len(t.junctions)+1, append(j.variables, v)
			}
		}
	}
	slices.Sort(j.variables)
	t.junctions, t.derivatives = append(t.junctions, j), t.derivatives+len(j.variables)
}

// Variables lists, in order, those on which an output depends.
func (t *Tape) Variables(output int) []int { return t.junctions[t.outputs[output]].variables }

// A Run evaluates a Tape, and allocates nothing. One goroutine at a time may use it.
type Run struct {
	// Values has that of each output.
	Values []float64

	*Tape
	cells             []cell
	derivatives, sums []float64
}

// NewRun returns an evaluator.
func (t *Tape) NewRun() *Run {
	r := &Run{Tape: t, Values: make([]float64, len(t.outputs)), cells: make([]cell, len(t.formula.steps))}
	r.derivatives, r.sums = make([]float64, t.derivatives), make([]float64, t.variables)
	for _, j := range t.junctions {
		if j.tree == nil {
			r.derivatives[j.first] = 1
		}
	}
	return r
}

// Eval sets the Values.
func (r *Run) Eval(variables []float64) {
	if len(r.cells) > 0 {
		r.formula.run(r.cells, variables, nil, 0)
	}
	for i, k := range r.outputs {
		r.Values[i] = r.cells[r.junctions[k].place].value
	}
}

// Differentiate sets each Gradient, at the variables of the last Eval.
func (r *Run) Differentiate() {
	for i := range r.junctions {
		j := &r.junctions[i]
		if j.tree == nil {
			continue
		}
		r.cells[j.place].adjoint = 1
		for _, place := range j.tree {
			r.formula.propagate(r.cells, int(place))
			r.cells[place].adjoint = 0
		}
		for _, k := range j.below {
			r.chain(&r.junctions[k])
		}
		derivatives := r.derivatives[j.first:][:len(j.variables)]
		for n, v := range j.variables {
			derivatives[n], r.sums[v] = r.sums[v], 0
		}
	}
}

// chain moves a junction's adjoint on to the variables.
func (r *Run) chain(j *junction) {
	adjoint, sums := r.cells[j.place].adjoint, r.sums
	r.cells[j.place].adjoint = 0
	if adjoint == 0 { // a branch that was not taken may hold NaN
		return
	}
	derivatives := r.derivatives[j.first:][:len(j.variables)]
	for n, v := range j.variables {
		sums[v] += adjoint * derivatives[n]
	}
}

// Gradient returns an output's derivatives by its Variables.
func (r *Run) Gradient(output int) []float64 {
	j := &r.junctions[r.outputs[output]]
	return r.derivatives[j.first:][:len(j.variables)]
}
