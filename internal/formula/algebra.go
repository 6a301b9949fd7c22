package formula

import (
	"math"

	"github.com/tphakala/simd/f64"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// The operations that only an algebra uses. Those that are flat, or count as flat, have no derivatives.
var (
	opTimes      = &operation{arity: 2, function: func(x, y float64) (_, _, _ float64) { return kernel.Times(x, y), y, x }}
	opVectorExp  = &operation{arity: 1, function: unary["exp"]}
	opVectorLog  = &operation{arity: 1, function: logarithm}
	opVectorErfc = &operation{arity: 1, function: unary["erfc"]}
	opLogAbs     = &operation{arity: 1, function: func(x, _ float64) (_, _, _ float64) { return math.Log(math.Abs(x)), 1 / x, 0 }}
	opCeiling    = &operation{arity: 2, flat: true, function: func(x, y float64) (_, _, _ float64) { return max(x, y, -math.MaxFloat64), 0, 0 }}
	opBaseSign   = &operation{arity: 2, flat: true, function: func(x, y float64) (_, _, _ float64) { return baseSign(x, y), 0, 0 }}
)

// baseSign is x^y / |x|^y.
func baseSign(x, y float64) float64 {
	if x < 0 {
		return math.Pow(-1, y)
	}
	return 1
}

func baseSigns(dst, x, y []float64) {
	kernel.Fill(dst, 1)
	if f64.Min(x) >= 0 && !math.IsNaN(f64.Sum(x)) {
		return
	}
	for i := range dst {
		dst[i] = baseSign(x[i], y[i])
	}
}

// An algebra builds a graph with few operations on rows. It draws scalar factors out of products, and
// fuses them into sums. Zero times anything is zero in it, so a branch that is not taken leaves no NaN in a derivative.
type algebra struct {
	graph
	columns   int
	depends   []dependence
	zero, one int
}

func newAlgebra(columns int) *algebra {
	a := &algebra{columns: columns}
	a.zero, a.one = a.constant(0), a.constant(1)
	return a
}

func (a *algebra) dependence(place int) dependence {
	a.depends = dependences(a.depends, a.steps, a.columns)
	return a.depends[place]
}

func (a *algebra) isRow(place int) bool { return a.dependence(place)&onColumns != 0 }

// factors splits a value into a scalar and a row, or a scalar and one.
func (a *algebra) factors(place int) (scale, row int) {
	switch s := a.steps[place]; {
	case !a.isRow(place):
		return place, a.one
	case s.kind == fused && s.operands[2] == a.zero:
		return s.operands[0], s.operands[1]
	}
	return a.one, place
}

// fuse returns scale row + offset.
func (a *algebra) fuse(scale, row, offset int) int {
	switch {
	case scale == a.zero:
		return offset
	case scale == a.one && offset == a.zero:
		return row
	}
	return a.add(step{kind: fused, operands: [3]int{scale, row, offset}})
}

func (a *algebra) times(x, y int) int {
	switch {
	case x == a.zero || y == a.one:
		return x
	case y == a.zero || x == a.one:
		return y
	}
	xScale, xRow := a.factors(x)
	yScale, yRow := a.factors(y)
	if xScale == a.one && yScale == a.one || xRow == a.one && yRow == a.one {
		return a.call(opTimes, min(x, y), max(x, y))
	}
	return a.fuse(a.times(xScale, yScale), a.times(xRow, yRow), a.zero)
}

func (a *algebra) plus(x, y int) int {
	xScale, xRow := a.factors(x)
	yScale, yRow := a.factors(y)
	switch {
	case x == a.zero:
		return y
	case y == a.zero:
		return x
	case xRow == a.one && yRow == a.one:
		return a.call(opAdd, min(x, y), max(x, y))
	case xRow == yRow:
		return a.fuse(a.plus(xScale, yScale), xRow, a.zero)
	case xRow == a.one || xScale == a.one && yRow != a.one:
		return a.fuse(yScale, yRow, x)
	}
	return a.fuse(xScale, xRow, y)
}

func (a *algebra) scaled(factor float64, x int) int { return a.times(a.constant(factor), x) }

func (a *algebra) minus(x, y int) int {
	if x == y {
		return a.zero
	}
	return a.plus(x, a.scaled(-1, y))
}

// over divides a column itself in earnest, so that x/end is exactly 1 at the end.
func (a *algebra) over(x, y int) int {
	switch {
	case y == a.one:
		return x
	case a.isRow(x) && !a.isRow(y) && a.steps[x].kind != variable:
		return a.times(x, a.call(opDivide, a.one, y))
	}
	return a.call(opDivide, x, y)
}

func (a *algebra) exp(x int) int { return a.call(opVectorExp, x) }

// wholePower multiplies by repeated squaring.
func (a *algebra) wholePower(x, n int) int {
	switch {
	case n < 0:
		return a.over(a.one, a.wholePower(x, -n))
	case n == 0:
		return a.one
	case n%2 == 1:
		return a.times(x, a.wholePower(x, n-1))
	}
	root := a.wholePower(x, n/2)
	return a.times(root, root)
}

func (a *algebra) either(condition, yes, no int) int {
	if yes == no {
		return yes
	}
	return a.choice(condition, yes, no)
}

// differentiate adds the derivatives of a sum by each argument, by the reverse mode. seeds pairs each term with its factor.
func (a *algebra) differentiate(arguments int, seeds ...[2]int) (derivatives []int) {
	adjoints := make([]int, len(a.steps)) // which are zero, as that is the first step
	for _, seed := range seeds {
		adjoints[seed[0]] = a.plus(adjoints[seed[0]], seed[1])
	}
	derivatives = make([]int, arguments)
	for i := len(adjoints) - 1; i >= 0; i-- {
		s := a.steps[i]
		if adjoints[i] == a.zero || a.dependence(i)&onArguments == 0 {
			continue
		}
		if s.kind == variable {
			derivatives[s.operands[0]-a.columns] = adjoints[i]
		}
		for which, input := range s.inputs() {
			if a.dependence(input)&onArguments != 0 {
				adjoints[input] = a.plus(adjoints[input], a.times(adjoints[i], a.partial(i, which)))
			}
		}
	}
	return derivatives
}

// partial returns the derivative of a step by one of its operands.
func (a *algebra) partial(place, which int) int {
	s := a.steps[place]
	x, y := s.operands[0], s.operands[1]
	switch {
	case s.kind == fused:
		return [...]int{y, x, a.one}[which]
	case s.kind == choice:
		if condition := a.steps[x]; condition.kind != call || logical[condition.name] == nil {
			x = a.call(binaryOperations["!="], x, a.zero)
		}
		return [...]int{a.zero, x, a.minus(a.one, x)}[which]
	case s.flat:
		return a.zero
	}
	switch s.operation {
	case opAdd:
		return a.one
	case opTimes:
		return s.operands[1-which]
	case opDivide:
		inverse := a.over(a.one, y)
		return [...]int{inverse, a.scaled(-1, a.times(place, inverse))}[which]
	case opVectorExp:
		return place
	case opVectorLog, opLogAbs:
		return a.over(a.one, x)
	case opVectorErfc:
		return a.scaled(-2/math.SqrtPi, a.exp(a.scaled(-1, a.times(x, x))))
	case opAbs:
		return a.plus(a.one, a.scaled(-2, a.call(opLess, x, a.zero)))
	case opSqrt:
		return a.either(place, a.over(a.constant(0.5), place), a.constant(steepest))
	}
	return a.add(step{kind: partial, operands: [3]int{place}, which: int32(which)})
}
