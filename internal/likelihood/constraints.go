package likelihood

import (
	"math"

	"github.com/wilks-hep/wilks/model"
)

// constraints holds the auxiliary measurements of the parameters that are not fixed.
type constraints struct {
	precision []float64 // by parameter: 1/sigma^2, or 0 where there is no Gaussian. Of two widths it has the wider.
	twoWidths []twoWidths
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
			sigma := max(p.Constraint.Sigma, p.Constraint.SigmaBelow)
			c.precision[i] = 1 / (sigma * sigma)
			if p.Constraint.SigmaBelow > 0 {
				c.twoWidths = append(c.twoWidths, twoWidths{i, p.Constraint})
			}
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
	for _, t := range c.twoWidths {
		i, pull := t.parameter, x[t.parameter]-aux[t.parameter]
		slope := t.precisionAt(x, aux) * pull
		sum, gradient[i] = sum+(slope-gradient[i])*pull, slope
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
	c.gaussianCurvature(dst, x, aux)
	for _, p := range c.poissons {
		dst[p.parameter] = p.tau * p.tau * poissonCurvature(aux[p.parameter], p.tau*x[p.parameter], far)
	}
}

func (c *constraints) gaussianCurvature(dst, x, aux []float64) {
	copy(dst, c.precision)
	for _, t := range c.twoWidths {
		dst[t.parameter] = t.precisionAt(x, aux)
	}
}

// hessian returns their second derivatives.
func (c *constraints) hessian(x, aux []float64) []float64 {
	diagonal := make([]float64, len(c.precision))
	c.gaussianCurvature(diagonal, x, aux)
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
		pull := (p.Init - c.Observed) / c.Width(p.Init-c.Observed)
		return math.Log(c.Width(0)*math.Sqrt(2*math.Pi)) + pull*pull/2
	case c.Shape == model.Gaussian:
		return math.Log(c.Width(0) * math.Sqrt(2*math.Pi))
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
