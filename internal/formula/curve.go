package formula

import (
	"math"
	"slices"
)

// A Curve is a formula with its derivatives, for many places at once. Its first names are
// columns, which have a value at each place, and the others are arguments. It is immutable.
type Curve struct {
	*program
	mantissa, exponent factors
	slopes             []factors
}

// factors are a scalar step and a row step, or -1 in place of a row of ones.
type factors struct{ scale, row int }

// Curve returns the formula with no Exponent.
func (f *Formula) Curve(columns, arguments int) *Curve {
	r := rewrite(f, columns, math.Inf(-1), math.Inf(1))
	return r.curve(split{r.plain[len(f.steps)-1], r.zero}, arguments)
}

// SplitCurve has one column, which lies from low to high. It moves exponentials and powers into
// the Exponent, so that the caller can scale the values before they overflow or underflow.
func (f *Formula) SplitCurve(low, high float64, arguments int) *Curve {
	r := rewrite(f, 1, low, high)
	return r.curve(r.split[len(f.steps)-1], arguments)
}

func (a *algebra) curve(value split, arguments int) *Curve {
	slopes := a.differentiate(arguments, [2]int{value.mantissa, a.one}, [2]int{value.exponent, value.mantissa})
	var results []int
	for _, place := range append(slopes, value.mantissa, value.exponent) {
		scale, row := a.factors(place)
		results = append(results, scale, row)
	}
	c := &Curve{}
	c.program, results = newProgram(a.steps, a.columns, results...)
	for pair := range slices.Chunk(results, 2) {
		if !c.isRow(pair[1]) {
			pair[1] = -1
		}
		c.slopes = append(c.slopes, factors{pair[0], pair[1]})
	}
	c.slopes, c.mantissa, c.exponent = c.slopes[:arguments], c.slopes[arguments], c.slopes[arguments+1]
	return c
}

// A Row is Scale times the Values, or just Scale at every place if those are nil.
type Row struct {
	Scale  float64
	Values []float64
}

// A Tracer evaluates a Curve, and allocates nothing once it has seen its largest Block. One goroutine at a time may use it.
type Tracer struct {
	machine
	curve *Curve
	// These are the steps and the instructions that the wanted slopes need.
	wanted, needed []bool
	scalarsNeeded  []int
	instructions   []instruction
}

// NewTracer returns an evaluator.
func (c *Curve) NewTracer() *Tracer {
	return &Tracer{
		machine: c.newMachine(), curve: c, needed: make([]bool, len(c.steps)),
		scalarsNeeded: make([]int, 0, len(c.scalars)), instructions: make([]instruction, 0, len(c.varying)),
	}
}

// Bind gives a Block its columns, which must not change while it is in use.
func (t *Tracer) Bind(b *Block, columns ...[]float64) { t.bind(b, len(columns[0]), columns) }

// Set gives the arguments, and says by which of them a Slope is wanted.
func (t *Tracer) Set(arguments []float64, wanted []bool) {
	if t.wanted == nil || !slices.Equal(wanted, t.wanted) {
		t.choose(wanted)
	}
	t.compute(t.scalarsNeeded, arguments)
}

func (t *Tracer) choose(wanted []bool) {
	t.wanted = append(slices.Grow(t.wanted[:0], 1), wanted...)
	clear(t.needed)
	need := func(f factors) { t.needed[f.scale], t.needed[max(f.row, 0)] = true, true }
	need(t.curve.mantissa)
	need(t.curve.exponent)
	for k, slope := range t.curve.slopes {
		if wanted[k] {
			need(slope)
		}
	}
	markInputs(t.steps, t.needed)
	t.scalarsNeeded, t.instructions = t.scalarsNeeded[:0], t.instructions[:0]
	for _, i := range t.scalars {
		if t.needed[i] && t.depends[i] != 0 {
			t.scalarsNeeded = append(t.scalarsNeeded, i)
		}
	}
	for _, in := range t.varying {
		if t.needed[in.step] {
			t.instructions = append(t.instructions, in)
		}
	}
}

// Eval returns the curve at the places of a Block, as mantissa exp(exponent). All rows are valid until the next Bind or Eval.
func (t *Tracer) Eval(b *Block) (mantissa, exponent Row) {
	t.attach(b)
	t.execute(t.instructions)
	return t.result(t.curve.mantissa), t.result(t.curve.exponent)
}

// Slope returns the derivative by an argument, divided by exp(exponent), at the places of the last Eval.
func (t *Tracer) Slope(argument int) Row { return t.result(t.curve.slopes[argument]) }

func (t *Tracer) result(f factors) Row {
	if f.row < 0 {
		return Row{Scale: t.cells[f.scale].value}
	}
	return Row{t.cells[f.scale].value, t.row[t.slots[f.row]]}
}
