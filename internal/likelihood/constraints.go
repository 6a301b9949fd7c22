package likelihood

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/model"
)

// constraints holds the auxiliary measurements of the parameters that are not fixed.
type constraints struct {
	precision []float64 // by parameter: 1/sigma^2, or 0 where there is no Gaussian
	poissons  []poissonConstraint
}

type poissonConstraint struct {
	parameter int
	tau       float64
}

func newConstraints(parameters []model.Parameter) constraints {
	c := constraints{precision: make([]float64, len(parameters))}
	for i, p := range parameters {
		switch {
		case p.Fixed:
		case p.Constraint.Shape == model.Gaussian:
			c.precision[i] = 1 / (p.Constraint.Sigma * p.Constraint.Sigma)
		case p.Constraint.Shape == model.Poisson:
			c.poissons = append(c.poissons, poissonConstraint{i, p.Constraint.Tau})
		}
	}
	return c
}

// evaluate returns the constraints' half-deviance and sets the gradient to its derivatives.
func (c *constraints) evaluate(x, aux, gradient []float64) float64 {
	x, aux, gradient = x[:len(c.precision)], aux[:len(c.precision)], gradient[:len(c.precision)]
	sum := 0.0
	for i, precision := range c.precision {
		pull := x[i] - aux[i]
		gradient[i] = precision * pull
		sum += gradient[i] * pull
	}
	sum /= 2
	for _, p := range c.poissons {
		i := p.parameter
		if aux[i] == 0 {
			sum, gradient[i] = sum+p.tau*x[i], p.tau
			continue
		}
		value, slope := poissonTerm(aux[i], p.tau*x[i])
		sum, gradient[i] = sum+value, p.tau*slope
	}
	return sum
}

// curvature writes the diagonal that the constraints give the minimiser's M.
func (c *constraints) curvature(dst, x, aux []float64, far bool) {
	copy(dst, c.precision)
	for _, p := range c.poissons {
		dst[p.parameter] = p.tau * p.tau * poissonCurvature(aux[p.parameter], p.tau*x[p.parameter], far)
	}
}

// hessian returns their second derivatives.
func (c *constraints) hessian(x, aux []float64) []float64 {
	diagonal := slices.Clone(c.precision)
	for _, p := range c.poissons {
		if i := p.parameter; aux[i] > 0 {
			diagonal[i] = aux[i] / (x[i] * x[i])
		}
	}
	return diagonal
}

// constraintConstant returns the negative log-density of a parameter's auxiliary
// measurement, less the part that evaluate gives.
func constraintConstant(p model.Parameter, aux float64) float64 {
	switch c := p.Constraint; {
	case c.Shape == model.Gaussian && p.Fixed:
		pull := (p.Init - c.Observed) / c.Sigma
		return math.Log(c.Sigma*math.Sqrt(2*math.Pi)) + pull*pull/2
	case c.Shape == model.Gaussian:
		return math.Log(c.Sigma * math.Sqrt(2*math.Pi))
	case c.Shape == model.Poisson && p.Fixed && c.Observed == 0:
		return c.Tau * p.Init
	case c.Shape == model.Poisson && p.Fixed:
		value, _ := poissonTerm(c.Observed, c.Tau*p.Init)
		return value + poissonConstant(c.Observed)
	case c.Shape == model.Poisson:
		return poissonConstant(aux)
	}
	return 0
}
