package minimize

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// A Covariance is the inverse of the Hessian at a minimum.
//
// Most variables of a large fit fall into small blocks that interact only through the
// rest, the globals. With the Hessian [A B'; B C], C block diagonal, K = inverse(C) B and
// A - B'K = LL', the covariance is RR' + [0 0; 0 inverse(C)], where R = [1; -K] inverse(L').
// Only R and the blocks are kept, so the cost is linear in the number of blocks.
type Covariance struct {
	root   [][]float64 // the rows of R; nil for a held variable
	blocks []block
	place  []place // by variable
	global int     // the number of globals
}

type block struct {
	variables []int
	factor    kernel.Cholesky
}

type place struct {
	block *block // nil for a global
	index int
}

// A FlatError says that the objective does not curve upwards along some mix of a variable with others.
type FlatError struct {
	Variable int
}

func (e *FlatError) Error() string {
	return fmt.Sprintf("the Hessian is not positive definite at variable %d", e.Variable)
}

// A pivot below this share of its diagonal entry is within the error of the differences.
const flatPivot = 1e-9

// NewCovariance differentiates the objective's gradient at the minimum x. Held variables get no
// variance. Each of the blocks lists variables that have no second derivative with those of any other.
func NewCovariance(objective Objective, x []float64, held []bool, blocks [][]int) (*Covariance, error) {
	c := &Covariance{root: make([][]float64, len(x)), place: make([]place, len(x)), blocks: make([]block, len(blocks))}
	if v, ok := objective.(*values); ok {
		return c, v.invertHessian(c.root, x, held)
	}
	for b, variables := range blocks {
		free := slices.DeleteFunc(slices.Clone(variables), func(i int) bool { return held[i] })
		c.blocks[b] = block{free, kernel.NewCholesky(len(free))}
		for k, i := range free {
			c.place[i] = place{&c.blocks[b], k}
		}
	}
	var globals []int
	for i := range x {
		if !held[i] && c.place[i].block == nil {
			globals = append(globals, i)
		}
	}
	c.global = len(globals)
	for i := range x {
		if !held[i] {
			c.root[i] = make([]float64, c.global)
		}
	}

	d := newDifferencer(objective, x)
	for k, i := range globals {
		for j, change := range d.change([]int{i}) {
			if !held[j] {
				c.root[j][k] = change / d.steps[i]
			}
		}
	}
	if err := c.factorBlocks(d); err != nil {
		return nil, err
	}
	return c, c.invert(globals)
}

// factorBlocks finds C by moving one variable of every block at once.
func (c *Covariance) factorBlocks(d *differencer) error {
	for k := 0; ; k++ {
		var moved []int
		for _, b := range c.blocks {
			if k < len(b.variables) {
				moved = append(moved, b.variables[k])
			}
		}
		if moved == nil {
			break
		}
		change := d.change(moved)
		for _, i := range moved {
			b := c.place[i].block
			for j := range k + 1 {
				b.factor.Row(k)[j] = change[b.variables[j]] / d.steps[i]
			}
		}
	}
	for _, b := range c.blocks {
		if k := b.factor.Factor(flatPivot); k >= 0 {
			return &FlatError{b.variables[k]}
		}
	}
	return nil
}

// invert turns the rows of [A; B], held in root, into those of R.
func (c *Covariance) invert(globals []int) error {
	schur := kernel.NewCholesky(len(globals))
	for k, i := range globals {
		for l, j := range globals[:k+1] {
			schur.Row(k)[l] = (c.root[i][l] + c.root[j][k]) / 2
		}
	}
	for _, b := range c.blocks {
		c.solveRows(b, b.factor.SolveLower, 1)
		for _, i := range b.variables {
			for k, v := range c.root[i] {
				kernel.AddScaled(schur.Row(k), -v, c.root[i][:k+1])
			}
		}
		c.solveRows(b, b.factor.SolveUpper, -1)
	}
	if k := schur.Factor(flatPivot); k >= 0 {
		return &FlatError{globals[k]}
	}
	for k, i := range globals {
		clear(c.root[i])
		c.root[i][k] = 1
	}
	for _, row := range c.root {
		schur.SolveLower(row)
	}
	return nil
}

// solveRows applies a triangular solve, times sign, to each column of a block's rows.
func (c *Covariance) solveRows(b block, solve func([]float64), sign float64) {
	column := make([]float64, len(b.variables))
	for k := range c.global {
		for j, i := range b.variables {
			column[j] = c.root[i][k]
		}
		solve(column)
		for j, i := range b.variables {
			c.root[i][k] = sign * column[j]
		}
	}
}

// At returns the covariance of two variables.
func (c *Covariance) At(i, j int) float64 {
	sum := kernel.Dot(c.root[i], c.root[j])
	if b := c.place[i].block; b != nil && b == c.place[j].block {
		unit := make([]float64, len(b.variables))
		unit[c.place[i].index] = 1
		b.factor.Solve(unit)
		sum += unit[c.place[j].index]
	}
	return sum
}

// Variance returns the covariance of a variable with itself. It is 0 for one that is held.
func (c *Covariance) Variance(i int) float64 { return c.At(i, i) }

// Times writes the covariance times v to dst, which must not overlap it. It is safe to call from several goroutines.
func (c *Covariance) Times(dst, v []float64) {
	sums := make([]float64, len(c.root))
	for i, row := range c.root {
		kernel.AddScaled(sums[:len(row)], v[i], row)
	}
	for i, row := range c.root {
		dst[i] = kernel.Dot(row, sums[:len(row)])
	}
	for _, b := range c.blocks {
		own := sums[:len(b.variables)]
		for k, i := range b.variables {
			own[k] = v[i]
		}
		b.factor.Solve(own)
		for k, i := range b.variables {
			dst[i] += own[k]
		}
	}
}

// A differencer takes central differences of an objective's gradient.
type differencer struct {
	objective                   Objective
	x, steps, at, ahead, behind []float64
}

func newDifferencer(objective Objective, x []float64) *differencer {
	n := len(x)
	d := &differencer{objective, x, make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)}
	objective.Evaluate(x, d.at)
	objective.Linearise(false)
	objective.Diagonal(d.steps)
	for i, curvature := range d.steps {
		d.steps[i] = 1e-4 / math.Sqrt(curvature)
	}
	return d
}

// change returns the change of the gradient as each variable moves by its step. At the
// edge of the domain it takes the difference on one side.
func (d *differencer) change(variables []int) []float64 {
	x, sides := slices.Clone(d.x), 2.0
	for side, gradient := range [][]float64{d.ahead, d.behind} {
		for _, i := range variables {
			x[i] = d.x[i] + float64(1-2*side)*d.steps[i]
		}
		if !finite.Is(d.objective.Evaluate(x, gradient)) {
			copy(gradient, d.at)
			sides = 1
		}
	}
	for i := range d.ahead {
		d.ahead[i] = (d.ahead[i] - d.behind[i]) / sides
	}
	return d.ahead
}
