package minimize

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// A Covariance is the inverse of the Hessian at a minimum. It is zero for the variables that are held, and safe to share.
type Covariance interface {
	// Variance returns an entry of the diagonal, which costs nothing.
	Variance(i int) float64
	// At returns any entry. It may cost as much as Times whenever i differs from that of the last call.
	At(i, j int) float64
	// Times writes the covariance times v to dst, which must not overlap it.
	Times(dst, v []float64)
}

// A fullCovariance has every entry, by row.
type fullCovariance [][]float64

func newFullCovariance(n int, at func(i, j int) float64) fullCovariance {
	c := make(fullCovariance, n)
	for i := range c {
		for j := range n {
			c[i] = append(c[i], at(i, j))
		}
	}
	return c
}

func (c fullCovariance) Variance(i int) float64 { return c[i][i] }
func (c fullCovariance) At(i, j int) float64    { return c[i][j] }

func (c fullCovariance) Times(dst, v []float64) {
	for i, row := range c {
		dst[i] = kernel.Dot(row, v)
	}
}

// A FlatError says that the objective does not curve upwards along some mix of a variable with others.
type FlatError struct {
	Variable int
}

func (e *FlatError) Error() string {
	return fmt.Sprintf("the Hessian is not positive definite at variable %d", e.Variable)
}

// FlatPivot is the share of its diagonal entry below which a Hessian's pivot is within the error of differences, or of the minimum.
const FlatPivot = 1e-9

// NewCovariance differentiates the gradient of an objective of a few variables, at the minimum x. Held variables get no variance.
func NewCovariance(objective Objective, x []float64, held []bool) (Covariance, error) {
	if v, ok := objective.(*values); ok {
		root := make([][]float64, len(x))
		if err := v.invertHessian(root, x, held); err != nil {
			return nil, err
		}
		return newFullCovariance(len(x), func(i, j int) float64 { return kernel.Dot(root[i], root[j]) }), nil
	}
	diagonal := make([]float64, len(x))
	objective.Evaluate(x, diagonal)
	objective.Linearise(false)
	objective.Diagonal(diagonal)
	steps, matrix := HessianSteps(diagonal), kernel.NewCholesky(len(x))
	for i := range x {
		if held[i] {
			steps[i] = 0
			matrix.Add(i, i, 1)
		}
	}
	for i, row := range Hessian(objective.Evaluate, x, steps) {
		kernel.AddScaled(matrix.Row(i), 1, row[:i+1])
	}
	if i := matrix.Factor(FlatPivot); i >= 0 {
		return nil, &FlatError{i}
	}
	matrix.Invert()
	return newFullCovariance(len(x), func(i, j int) float64 {
		if held[i] {
			return 0
		}
		return matrix.At(i, j)
	}), nil
}

// HessianSteps returns steps for Hessian, given about what its diagonal is.
func HessianSteps(diagonal []float64) []float64 {
	const share = 1e-4 // of a variable's error with the others known
	steps := make([]float64, len(diagonal))
	for i, curvature := range diagonal {
		steps[i] = share / math.Sqrt(curvature)
	}
	return steps
}

// Hessian takes central differences of a function's gradient, or one-sided ones at the edge of its domain.
// A variable whose step is 0 gets a row and a column of zeros.
func Hessian(evaluate func(x, gradient []float64) float64, x, steps []float64) [][]float64 {
	hessian, moved := make([][]float64, len(x)), slices.Clone(x)
	here, there := make([]float64, len(x)), make([]float64, len(x))
	evaluate(moved, here)
	for i, step := range steps {
		hessian[i] = make([]float64, len(x))
		if step == 0 {
			continue
		}
		span := 2 * step
		for _, sign := range [...]float64{1, -1} {
			moved[i] = x[i] + sign*step
			if !finite.Is(evaluate(moved, there)) {
				copy(there, here)
				span = step
			}
			kernel.AddScaled(hessian[i], sign, there)
		}
		moved[i] = x[i]
		for j := range x {
			hessian[i][j] /= span
		}
	}
	for i, row := range hessian {
		for j := range i {
			row[j] = (row[j] + hessian[j][i]) / 2
			if steps[i] == 0 || steps[j] == 0 {
				row[j] = 0
			}
			hessian[j][i] = row[j]
		}
	}
	return hessian
}
