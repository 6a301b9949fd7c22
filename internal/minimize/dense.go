package minimize

import (
	"math"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// Dense makes an Objective of a function of a few variables, with no structure to use:
// its curvature comes from differences of the gradient. evaluate returns the value and writes
// the gradient. scales are rough sizes of the variables' uncertainties, good to a factor of 100.
func Dense(evaluate func(x, gradient []float64) float64, scales []float64) Objective {
	n := len(scales)
	return &dense{
		evaluate: evaluate, scales: scales,
		x: make([]float64, n), gradient: make([]float64, n), shifted: make([]float64, n),
		hessian: make([]float64, n*n), held: make([]bool, n), factor: kernel.NewCholesky(n),
	}
}

// FactorHessian returns the Cholesky factor of such a function's curvature at x, where it has the given gradient.
func FactorHessian(evaluate func(x, gradient []float64) float64, x, gradient, scales []float64) kernel.Cholesky {
	d := Dense(evaluate, scales).(*dense)
	copy(d.x, x)
	copy(d.gradient, gradient)
	d.Linearise(false)
	d.Factor(d.held, 0)
	return d.factor
}

// denseStep is the share of a scale over which the gradient is differenced.
const denseStep = 1e-4

type dense struct {
	evaluate                              func(x, gradient []float64) float64
	scales, x, gradient, shifted, hessian []float64
	held                                  []bool
	factor                                kernel.Cholesky
}

func (d *dense) Evaluate(x, gradient []float64) float64 {
	value := d.evaluate(x, gradient)
	copy(d.x, x)
	copy(d.gradient, gradient)
	return value
}

func (d *dense) Linearise(bool) {
	n := len(d.x)
	for i, x := range d.x {
		row := d.hessian[i*n:][:n]
		clear(row)
		for _, h := range []float64{denseStep * d.scales[i], -denseStep * d.scales[i]} {
			d.x[i] = x + h
			if finite.Is(d.evaluate(d.x, d.shifted)) {
				kernel.AddScaled(d.shifted, -1, d.gradient)
				kernel.AddScaled(row, 1/h, d.shifted)
				break
			}
		}
		d.x[i] = x
	}
}

func (d *dense) Diagonal(dst []float64) {
	for i := range dst {
		dst[i] = d.diagonal(i)
	}
}

func (d *dense) diagonal(i int) float64 {
	return max(math.Abs(d.hessian[i*len(d.x)+i]), 1e-6/(d.scales[i]*d.scales[i]))
}

// Factor raises the diagonal until the matrix is positive definite.
func (d *dense) Factor(held []bool, damping float64) {
	n := len(held)
	copy(d.held, held)
	for ridge := 1e-3 * damping; ridge < 1e30; ridge = max(10*ridge, 1e-6) {
		for i := range n {
			row := d.factor.Row(i)
			for j := range i {
				if row[j] = (d.hessian[i*n+j] + d.hessian[j*n+i]) / 2; held[i] || held[j] {
					row[j] = 0
				}
			}
			row[i] = d.diagonal(i) * (1 + ridge)
		}
		if d.factor.Factor(1e-12) < 0 {
			return
		}
	}
}

func (d *dense) Solve(dst, v []float64) {
	for i, held := range d.held {
		if dst[i] = v[i]; held {
			dst[i] = 0
		}
	}
	d.factor.Solve(dst)
}
