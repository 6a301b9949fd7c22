package hs3

import (
	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/model"
)

// constraintOf returns a modifier's constraint, a distribution's name or a type, under any of the keys that ROOT has used.
func constraintOf(m jsondoc.Value) jsondoc.Value {
	for _, key := range []string{"constraint_name", "constraint_type"} {
		if v := m.Get(key); v.Exists() {
			return v
		}
	}
	return m.Get("constraint")
}

func gammaShape(constraint jsondoc.Value, fallback model.ConstraintShape) model.ConstraintShape {
	if !constraint.Exists() {
		return fallback
	}
	shape, ok := histfactory.ConstraintShape(constraint.Text())
	if !ok {
		constraint.Failf(`the constraint %q is not supported here, only "Gauss" and "Poisson"`, constraint.Text())
	}
	return shape
}

// globalObservable returns the auxiliary measurement that ROOT keeps beside a parameter, if the document has one.
func (r *reader) globalObservable(parameter string, fallback float64) float64 {
	if value, ok := r.values["nom_"+parameter]; ok {
		return value.Need("value").Number()
	}
	return fallback
}

// constrainScalar applies a modifier's constraint. If that is absent or "Gauss", it is a unit Gaussian.
func (r *reader) constrainScalar(constraint jsondoc.Value, name string, nominal float64) {
	if shape, _ := histfactory.ConstraintShape(constraint.Text()); shape == model.Gaussian || !constraint.Exists() {
		r.constrain(constraint, name, model.Constraint{Shape: model.Gaussian, Observed: r.globalObservable(name, nominal), Sigma: 1})
	} else {
		r.constrainBy(constraint, name)
	}
}

func (r *reader) constrain(place jsondoc.Value, name string, c model.Constraint) {
	p := r.parameter(scalar(name))
	if p.Constraint.Shape != model.Unconstrained && p.Constraint != c {
		place.Failf("parameter %q has two different constraints, and can have only one", name)
	}
	p.Constraint = c
}

// constrainBy applies the distribution that a reference names. Without the name of its
// parameter, that is whichever argument is not constant.
func (r *reader) constrainBy(reference jsondoc.Value, name string) {
	distribution := r.distributions.find(reference, "distribution")
	// split tells the parameter from the constant among two arguments.
	split := func(a, b jsondoc.Value) (parameter string, constant float64) {
		if b.IsString() && (b.Text() == name || name == "" && r.isConstant(a) && !r.isConstant(b)) {
			a, b = b, a
		}
		if !a.IsString() || name != "" && a.Text() != name {
			distribution.Failf("the constraint %q must have the parameter %q itself as an argument", reference.Text(), name)
		}
		return a.Text(), r.constant(b)
	}
	switch kind := distribution.Need("type").Text(); kind {
	case "gaussian_dist", "normal_dist":
		parameter, observed := split(distribution.Need("x"), distribution.Need("mean"))
		r.constrain(reference, parameter, model.Constraint{Shape: model.Gaussian, Observed: observed, Sigma: r.constant(distribution.Need("sigma"))})
	case "poisson_dist":
		parameter, tau := distribution.Need("mean").Text(), 1.0
		if product, ok := r.functions[parameter]; ok {
			factors := product.Need("factors").Items()
			if len(factors) != 2 {
				product.Failf("the mean of a Poisson constraint must be a parameter, or one times a constant")
				return
			}
			parameter, tau = split(factors[0], factors[1])
		}
		r.constrain(reference, parameter, model.Constraint{Shape: model.Poisson, Observed: r.constant(distribution.Need("x")), Tau: tau})
	case "uniform_dist":
	default:
		distribution.Failf(`a constraint of type %q is not supported, only "gaussian_dist", "poisson_dist" and "uniform_dist"`, kind)
	}
}

func (r *reader) isConstant(v jsondoc.Value) bool {
	if !v.IsString() {
		return true
	}
	value, ok := r.values[v.Text()]
	return ok && isTrue(value.Get("const"))
}

// constant returns a number, or the value of the constant that a string names.
func (r *reader) constant(v jsondoc.Value) float64 {
	if !v.IsString() {
		return v.Number()
	}
	value := r.values.find(v, "constant")
	if !isTrue(value.Get("const")) {
		v.Failf("%q must be constant to serve in a constraint", v.Text())
	}
	return value.Need("value").Number()
}
