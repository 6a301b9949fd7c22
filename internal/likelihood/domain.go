package likelihood

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/model"
)

// A formula such as sqrt(1 + x) is defined only where some expression u is not negative, and a fit can
// end on that edge. If u depends on one parameter, the edge becomes its bound. Otherwise a logarithmic
// barrier lets fits slide along it (Nocedal and Wright, Numerical Optimization, 2nd ed., chapter 19).

// A domain is such an expression.
type domain struct {
	formulaUse
	// used lists the parameters that the expression depends on.
	used []int
}

func domainsOf(f formulaUse) (domains []domain) {
	for _, margin := range f.formula.Margins() {
		d := domain{formulaUse: formulaUse{margin, f.parameters, f.sample}}
		for k, p := range f.parameters {
			if margin.Uses(k) && !slices.Contains(d.used, p) {
				d.used = append(d.used, p)
			}
		}
		if d.used != nil {
			domains = append(domains, d)
		}
	}
	return domains
}

func (d *domain) margin(x []float64) float64 { return d.formula.Eval(d.arguments(nil, x), nil) }

// restrict also drops the domains that the bounds then keep, as that of sqrt(r*k). A barrier would push fits off those bounds.
func (t *templates) restrict(parameters []model.Parameter) {
	x := make([]float64, len(parameters))
	for _, d := range t.domains {
		if len(d.used) > 1 {
			continue
		}
		p := &parameters[d.used[0]]
		inside := func(value float64) bool {
			x[d.used[0]] = value
			return d.margin(x) >= 0
		}
		if inside(p.Init) {
			p.Min = minimize.Edge(inside, p.Init, p.Min)
			p.Max = minimize.Edge(inside, p.Init, p.Max)
		}
	}
	t.domains = slices.DeleteFunc(slices.Clone(t.domains), func(d domain) bool { return len(d.used) > 1 && !d.canBeLeft(x, parameters) })
}

// canBeLeft reports whether the expression is negative at any of some points, near and far, within the bounds. It overwrites x.
func (d *domain) canBeLeft(x []float64, parameters []model.Parameter) bool {
	const points, decades = 200, 3
	rng := stream.New(0)
	for range points {
		for _, i := range d.used {
			p := &parameters[i]
			x[i] = min(max(p.Init+rng.NormFloat64()*math.Pow(10, decades*rng.Float64()), p.Min), p.Max)
		}
		if d.margin(x) < 0 {
			return true
		}
	}
	return false
}

// atEdge leaves out an edge where a parameter is zero, as for sqrt(r). That is a floor like any other.
func (t *templates) atEdge(x []float64) (parameters []int) {
	const onEdge = 1e-6
	for _, d := range t.domains {
		if d.margin(x) < onEdge && (len(d.used) > 1 || math.Abs(x[d.used[0]]) > onEdge) {
			parameters = append(parameters, d.used...)
		}
	}
	return parameters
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
		if len(d.used) == 1 {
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
		b.curvature = y.rounding / (u * u)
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
