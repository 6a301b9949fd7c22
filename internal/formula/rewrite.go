package formula

import (
	"math"
	"slices"
)

// A split value is mantissa exp(exponent). It neither overflows nor underflows where exponentials and powers do.
type split struct{ mantissa, exponent int }

// A rewriter carries a formula over into an algebra. It gives each step both a plain and a split form, and what is not needed is pruned later.
type rewriter struct {
	*algebra
	source []step
	plain  []int
	split  []split
	bounds []interval
}

// highestWholePower is the last that is multiplied out.
const highestWholePower = 64

// rewrite takes the range of the first column.
func rewrite(f *Formula, columns int, low, high float64) *rewriter {
	r := &rewriter{algebra: newAlgebra(columns), source: f.steps}
	for _, s := range f.steps {
		r.bounds = append(r.bounds, r.boundsOf(s, interval{low, high}))
		r.plain = append(r.plain, r.plainForm(s))
		r.split = append(r.split, r.splitForm(s, r.plain[len(r.plain)-1]))
	}
	return r
}

func (r *rewriter) plainForm(s step) int {
	switch s.kind {
	case constant, variable:
		return r.add(s)
	case choice:
		return r.either(r.plain[s.operands[0]], r.plain[s.operands[1]], r.plain[s.operands[2]])
	}
	x, y := r.plain[s.operands[0]], r.plain[s.operands[1]]
	isArithmetic := slices.Contains([]*operation{opAdd, opSubtract, opMultiply, opDivide}, s.operation)
	if isArithmetic && r.dependence(x)|r.dependence(y) == onColumns {
		return r.call(s.operation, x, y) // rounded as written, so that 1 - x/13000 is zero at 13000
	}
	switch s.name {
	case "+":
		return [...]int{x, r.plus(x, y)}[s.arity-1]
	case "-":
		return [...]int{r.scaled(-1, x), r.minus(x, y)}[s.arity-1]
	case "*", "sq":
		return r.times(x, y)
	case "/":
		return r.over(x, y)
	case "min":
		return r.either(r.call(opLess, y, x), y, x)
	case "max":
		return r.either(r.call(opLess, x, y), y, x)
	case "exp":
		return r.exp(x)
	case "log":
		return r.call(opVectorLog, x)
	case "erfc":
		return r.call(opVectorErfc, x)
	case "log2":
		return r.scaled(math.Log2E, r.call(opVectorLog, x))
	case "log10":
		return r.scaled(math.Log10E, r.call(opVectorLog, x))
	case "pow":
		power := r.power(s, split{x, r.zero})
		return r.times(power.mantissa, r.exp(power.exponent))
	}
	return r.call(s.operation, x, y)
}

func (r *rewriter) splitForm(s step, plain int) split {
	switch {
	case plain == r.zero:
		return split{r.zero, r.zero}
	case s.kind == choice:
		condition, yes, no := r.plain[s.operands[0]], r.split[s.operands[1]], r.split[s.operands[2]]
		if no.mantissa == r.zero {
			no.exponent = r.vanishing(yes)
		} else if yes.mantissa == r.zero {
			yes.exponent = r.vanishing(no)
		}
		return split{r.either(condition, yes.mantissa, no.mantissa), r.either(condition, yes.exponent, no.exponent)}
	case s.kind != call:
		return split{plain, r.zero}
	case logical[s.name] != nil: // so that a term which it switches off does not outweigh the others of a sum
		return split{r.one, r.either(plain, r.zero, r.constant(math.Inf(-1)))}
	}
	x, y := r.split[s.operands[0]], r.split[s.operands[1]]
	switch {
	case s.name == "exp":
		return split{r.one, r.plain[s.operands[0]]}
	case s.name == "pow":
		return r.power(s, x)
	case x.exponent == r.zero && y.exponent == r.zero:
	case s.name == "*" || s.name == "sq":
		return split{r.times(x.mantissa, y.mantissa), r.plus(x.exponent, y.exponent)}
	case s.name == "/":
		return split{r.over(x.mantissa, y.mantissa), r.minus(x.exponent, y.exponent)}
	case s.name == "sqrt":
		return split{r.call(opSqrt, x.mantissa), r.scaled(0.5, x.exponent)}
	case s.name == "abs":
		return split{r.call(opAbs, x.mantissa), x.exponent}
	case s.name == "+":
		return [...]split{x, r.sum(x, y)}[s.arity-1]
	case s.name == "-":
		y.mantissa = r.scaled(-1, y.mantissa)
		return [...]split{y, r.sum(x, y)}[s.arity-1]
	}
	return split{plain, r.zero}
}

// vanishing returns the exponent for a branch that is zero, beside another one. The other's may be NaN there.
func (r *rewriter) vanishing(other split) int {
	if other.exponent == r.zero {
		return r.zero
	}
	return r.constant(math.Inf(-1))
}

// sum takes the larger exponent out of both terms. The result does not depend on what is taken out, so that needs no derivative.
func (r *rewriter) sum(x, y split) split {
	exponent := x.exponent
	if y.exponent != exponent {
		exponent = r.call(opCeiling, x.exponent, y.exponent)
	}
	term := func(t split) int { return r.times(t.mantissa, r.exp(r.minus(t.exponent, exponent))) }
	return split{r.plus(term(x), term(y)), exponent}
}

// power writes a^p as exp(p ln|a|), with a sign unless a is known not to be negative.
func (r *rewriter) power(s step, base split) split {
	p := r.plain[s.operands[1]]
	if n := r.valueOf(p); n == math.Round(n) && math.Abs(n) <= highestWholePower {
		return split{r.wholePower(base.mantissa, int(n)), r.times(p, base.exponent)}
	}
	sign := r.one
	if !(r.bounds[s.operands[0]].low >= 0 || r.valueOf(base.mantissa) >= 0) {
		sign = r.call(opBaseSign, base.mantissa, p)
	}
	return split{sign, r.times(p, r.plus(r.call(opLogAbs, base.mantissa), base.exponent))}
}

// An interval holds all the values of a step. Its ends are NaN if nothing is known.
type interval struct{ low, high float64 }

func (r *rewriter) boundsOf(s step, first interval) interval {
	switch {
	case s.kind == constant:
		return interval{s.constant, s.constant}
	case s.kind == variable && s.operands[0] == 0:
		return first
	case s.kind == call && slices.Contains([]*operation{opAdd, opSubtract, opMultiply, opDivide}, s.operation):
		x, y := r.bounds[s.operands[0]], r.bounds[s.operands[1]]
		if s.operation != opDivide || y.low*y.high > 0 {
			at := func(u, v float64) float64 {
				value, _, _ := s.function(u, v)
				return value
			}
			corners := []float64{at(x.low, y.low), at(x.low, y.high), at(x.high, y.low), at(x.high, y.high)}
			return interval{slices.Min(corners), slices.Max(corners)}
		}
	}
	return interval{math.NaN(), math.NaN()}
}
