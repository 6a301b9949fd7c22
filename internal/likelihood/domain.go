package likelihood

import (
	"math"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/model"
)

// A formula such as sqrt(1 + x) is defined only where some expression u is not negative, and a fit can
// end on that edge. If u depends on one parameter, the edge becomes its bound. Otherwise a logarithmic
// barrier lets fits slide along it (Nocedal and Wright, Numerical Optimization, 2nd ed., chapter 19).

// A domain is such an expression.
type domain struct {
	formulaUse
	// only is the one parameter that the expression depends on, or -1 if there are several.
	only int
}

func domainsOf(f formulaUse) (domains []domain) {
	for _, margin := range f.formula.Margins() {
		var used []int
		for k, p := range f.parameters {
			if margin.Uses(k) {
				used = append(used, p)
			}
		}
		d := domain{formulaUse{margin, f.parameters, f.sample}, -1}
		if len(used) == 1 {
			d.only = used[0]
		}
		if used != nil {
			domains = append(domains, d)
		}
	}
	return domains
}

func (t *templates) restrict(parameters []model.Parameter) {
	x := make([]float64, len(parameters))
	for _, d := range t.domains {
		if d.only < 0 {
			continue
		}
		p := &parameters[d.only]
		inside := func(value float64) bool {
			x[d.only] = value
			return d.formula.Eval(d.arguments(nil, x), nil) >= 0
		}
		if inside(p.Init) {
			p.Min = minimize.Edge(inside, p.Init, p.Min)
			p.Max = minimize.Edge(inside, p.Init, p.Max)
		}
	}
}

// A barrier is a domain's term at the point last evaluated.
type barrier struct {
	slopes    []float64 // of u, by the formula's parameters
	curvature float64   // of the term, by u
}

// addBarriers returns the sum of the barriers, and adds their derivatives to gradient. Each is the
// half-deviance of a count, as small as the rounding, whose mean is u. It acts only where u is smaller still.
func (y *templateState) addBarriers(x, gradient []float64) (sum float64) {
	for k, d := range y.domains {
		b := &y.barriers[k]
		b.curvature = negligible
		if d.only >= 0 {
			continue
		}
		y.arguments = d.arguments(y.arguments[:0], x)
		u := d.formula.Eval(y.arguments, b.slopes)
		if !(u > 0 && u < y.rounding) {
			continue
		}
		value, slope := poissonTerm(y.rounding, u)
		sum += value
		for i, p := range d.parameters {
			gradient[p] += slope * b.slopes[i]
		}
		b.curvature = y.rounding / math.Pow(u, 2)
		y.rounded = true
	}
	return sum
}

// lineariseBarriers fills the rows that follow the bins.
func (y *templateState) lineariseBarriers(j jacobian, weights []float64) {
	for k, d := range y.domains {
		row := y.binCount + k
		weights[row] = y.barriers[k].curvature
		for i, p := range d.parameters {
			j.row(int32(p))[row] += y.barriers[k].slopes[i]
		}
	}
}
