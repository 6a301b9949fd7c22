package formula

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A program evaluates steps at many places at once. The first variables are columns, with a value at each place, and the others are arguments.
// What depends on the arguments alone is computed once for all places, and what depends on the columns alone once for all arguments.
type program struct {
	steps []step
	// depends says on what each step does.
	depends []dependence
	// scalars are the steps that no column enters.
	scalars []int
	// fixed and varying hold the instructions that no argument enters, and the others.
	fixed, varying []instruction
	// slots says which row holds each step. The first rows are the columns. Then come those that are kept from the fixed instructions, and then scratch.
	slots               []int
	columns, kept, rows int
}

type dependence uint8

const (
	onColumns dependence = 1 << iota
	onArguments
	onBoth = onColumns | onArguments
)

// dependences extends a list to all of the steps.
func dependences(depends []dependence, steps []step, columns int) []dependence {
	for i := len(depends); i < len(steps); i++ {
		var d dependence
		switch s := &steps[i]; {
		case s.kind == variable && s.operands[0] < columns:
			d = onColumns
		case s.kind == variable:
			d = onArguments
		default:
			for _, input := range s.inputs() {
				d |= depends[input]
			}
		}
		depends = append(depends, d)
	}
	return depends
}

// An instruction computes the row of one step.
type instruction struct {
	code code
	step int
	// The rows that it reads and writes, or -1. They are steps until rows are allotted.
	in, out [3]int
	// scale and offset are scalar steps.
	scale, offset int
	vector        func(dst, a, b []float64)
	function      function
}

type code int

const (
	fill       code = iota // offset
	affine                 // scale in[0] + offset
	scaleAdd               // scale in[0] + in[1]
	selection              // in[0] ? in[1] : in[2]
	vectorised             // vector(in[0], in[1])
	oneByOne               // function(in[0], in[1]), with its partial derivatives in out[1] and out[2]
)

// vectors holds the operations that have a form for whole rows.
var vectors = map[*operation]func(dst, a, b []float64){
	opAdd: f64.Add, opSubtract: f64.Sub, opMultiply: f64.Mul, opDivide: f64.Div, opSquare: f64.Mul,
	opTimes: kernel.Product, opCeiling: kernel.Ceiling, opLess: kernel.Less, opAtMost: kernel.AtMost, opBaseSign: baseSigns,
	opGreater:    func(dst, a, b []float64) { kernel.Less(dst, b, a) },
	opAtLeast:    func(dst, a, b []float64) { kernel.AtMost(dst, b, a) },
	opSqrt:       func(dst, a, _ []float64) { f64.Sqrt(dst, a) },
	opAbs:        func(dst, a, _ []float64) { f64.Abs(dst, a) },
	opVectorExp:  func(dst, a, _ []float64) { kernel.Exp(dst, a) },
	opVectorLog:  func(dst, a, _ []float64) { kernel.Log(dst, a) },
	opVectorErfc: func(dst, a, _ []float64) { kernel.Erfc(dst, a) },
	opLogAbs: func(dst, a, _ []float64) {
		f64.Abs(dst, a)
		kernel.Log(dst, dst)
	},
}

// newProgram returns a program for some results, and their places in its steps.
func newProgram(steps []step, columns int, results ...int) (*program, []int) {
	p := &program{columns: columns}
	p.steps, results = pruned(steps, results...)
	p.depends = dependences(nil, p.steps, columns)
	partials := map[[2]int]int{}
	for i, s := range p.steps {
		if s.kind == partial {
			partials[[2]int{s.operands[0], int(s.which)}] = i
		}
	}
	filled := make([]bool, len(p.steps))
	for i, s := range p.steps {
		switch {
		case !p.isRow(i):
			p.scalars = append(p.scalars, i)
		case s.kind != variable && s.kind != partial:
			in := p.instructionOf(i, partials)
			for _, input := range in.in {
				if input >= 0 && !p.isRow(input) && !filled[input] {
					filled[input] = true
					p.add(instruction{code: fill, step: input, offset: input, in: [3]int{-1, -1, -1}, out: [3]int{input, -1, -1}})
				}
			}
			p.add(in)
		}
	}
	p.allot(results)
	return p, results
}

func (p *program) isRow(place int) bool { return p.depends[place]&onColumns != 0 }

func (p *program) add(in instruction) {
	if p.depends[in.step]&onArguments == 0 {
		p.fixed = append(p.fixed, in)
	} else {
		p.varying = append(p.varying, in)
	}
}

func (p *program) instructionOf(place int, partials map[[2]int]int) instruction {
	s := &p.steps[place]
	in := instruction{step: place, in: [3]int{s.operands[0], s.operands[1], -1}, out: [3]int{place, -1, -1}}
	switch {
	case s.kind == choice:
		in.code, in.in = selection, s.operands
	case s.kind == fused && p.isRow(s.operands[2]):
		in.code, in.scale, in.in = scaleAdd, s.operands[0], [3]int{s.operands[1], s.operands[2], -1}
	case s.kind == fused:
		in.code, in.scale, in.offset, in.in = affine, s.operands[0], s.operands[2], [3]int{s.operands[1], -1, -1}
	case vectors[s.operation] != nil:
		in.code, in.vector = vectorised, vectors[s.operation]
	default:
		in.code, in.function = oneByOne, s.function
		for which := range s.arity {
			if at, used := partials[[2]int{place, which}]; used {
				in.out[1+which] = at
			}
		}
	}
	return in
}

// allot gives each step a row, and uses a row of scratch again after its last reader, so that they stay in the cache.
func (p *program) allot(results []int) {
	const never = math.MaxInt
	lastRead := make([]int, len(p.steps)) // the instruction, counting the fixed ones first
	all := slices.Concat(p.fixed, p.varying)
	for n, in := range all {
		for _, input := range in.in {
			if input >= 0 {
				lastRead[input] = n
			}
		}
	}
	for _, i := range results {
		if p.isRow(i) {
			lastRead[i] = never
		}
	}
	p.slots, p.rows = slices.Repeat([]int{-1}, len(p.steps)), p.columns
	for i, s := range p.steps {
		if p.depends[i] == onColumns && s.kind == variable {
			p.slots[i] = s.operands[0]
		}
	}
	for _, in := range p.fixed {
		for _, i := range in.out {
			if i >= 0 && lastRead[i] >= len(p.fixed) {
				p.slots[i] = p.rows
				p.rows++
			}
		}
	}
	p.kept = p.rows - p.columns
	var free []int
	for n := range all {
		free = p.place(&all[n], free, func(step int) bool { return lastRead[step] == n })
	}
	p.fixed, p.varying = all[:len(p.fixed)], all[len(p.fixed):]
}

// place turns an instruction's steps into rows, and returns the rows that are then free. It writes to none that it reads.
func (p *program) place(in *instruction, free []int, readsLast func(step int) bool) []int {
	for k, i := range in.out {
		if i < 0 {
			continue
		}
		if p.slots[i] < 0 {
			if len(free) == 0 {
				free = append(free, p.rows)
				p.rows++
			}
			p.slots[i], free = free[len(free)-1], free[:len(free)-1]
		}
		in.out[k] = p.slots[i]
	}
	for k, i := range in.in {
		if i < 0 {
			continue
		}
		in.in[k] = p.slots[i]
		if readsLast(i) && p.slots[i] >= p.columns+p.kept && !slices.Contains(in.in[:k], p.slots[i]) {
			free = append(free, p.slots[i])
		}
	}
	return free
}
