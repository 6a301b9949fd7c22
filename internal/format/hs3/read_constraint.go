package hs3

import (
	"math"
	"slices"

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

// constrainScalar applies a modifier's constraint. "Gauss" is a unit Gaussian, as is none where one is implied.
func (r *reader) constrainScalar(m jsondoc.Value, name string, nominal float64, implied bool) {
	constraint := constraintOf(m)
	if list := m.Get("constraints"); list.Exists() {
		constraint = single(list)
	}
	if constraint.IsNull() || !constraint.Exists() && !implied {
		return
	}
	if shape, _ := histfactory.ConstraintShape(constraint.Text()); shape == model.Gaussian || !constraint.Exists() {
		r.constrain(m, name, model.Constraint{Shape: model.Gaussian, Observed: r.globalObservable(name, nominal), Sigma: 1})
	} else {
		r.constrainBy(constraint, name)
	}
}

func (r *reader) constrain(place jsondoc.Value, name string, c model.Constraint) {
	if _, ok := r.functions[name]; ok {
		place.Failf("the constraint is on the function %q, and only parameters can be constrained", name)
	}
	p := r.parameter(scalar(name))
	if p.Constraint.Shape != model.Unconstrained && p.Constraint != c {
		place.Failf("parameter %q has two different constraints, and can have only one", name)
	}
	p.Constraint = c
}

// constrainBy applies the distribution that a reference names to the named parameter or, without a name, to the one that it has.
// An array of them waits until all parameters are known.
func (r *reader) constrainBy(reference jsondoc.Value, name string) {
	distribution := r.distributions.find(reference, "distribution")
	if kind := distribution.Need("type").Text(); kind != "array_dist" {
		r.apply(distribution, kind, name)
	} else if !slices.Contains(r.arrays, reference.Text()) {
		r.arrays = append(r.arrays, reference.Text())
	}
}

func (r *reader) applyArrays() {
	for _, name := range r.arrays {
		array := r.distributions[name]
		kind := array.Need("component_type").Text()
		for _, component := range array.Need("components").Objects() {
			r.apply(component, kind, "")
		}
	}
}

func (r *reader) apply(distribution jsondoc.Value, kind, name string) {
	switch kind {
	case "gaussian_dist", "normal_dist":
		parameter, observed := r.split(distribution.Need("x"), distribution.Need("mean"), name)
		r.constrain(distribution, parameter, model.Constraint{Shape: model.Gaussian, Observed: observed, Sigma: r.constant(distribution.Need("sigma"))})
	case "poisson_dist", "poisson_continuous_dist":
		parameter, tau := distribution.Need("mean").Text(), 1.0
		if product, ok := r.functions[parameter]; ok {
			factors := product.Need("factors").Items()
			if len(factors) != 2 {
				product.Failf("the mean of a Poisson constraint must be a parameter, or one times a constant")
				return
			}
			parameter, tau = r.split(factors[0], factors[1], name)
		}
		count := r.constant(distribution.Need("x"))
		if isTrue(distribution.Get("integer")) {
			count = math.Floor(count)
		}
		r.constrain(distribution, parameter, model.Constraint{Shape: model.Poisson, Observed: count, Tau: tau})
	case "uniform_dist":
	default:
		distribution.Failf(`a constraint of type %q is not supported, only Gaussian, Poisson and uniform ones`, kind)
	}
}

// split tells the parameter from the constant among two arguments of a constraint. Without
// its name, the parameter is the one that is not constant, or else the one that a sample uses.
func (r *reader) split(a, b jsondoc.Value, name string) (parameter string, constant float64) {
	if b.IsString() {
		_, isUsed := r.positions[b.Text()]
		if b.Text() == name || name == "" && r.isConstant(a) && (isUsed || !r.isConstant(b) || !a.IsString()) {
			a, b = b, a
		}
	}
	if !a.IsString() || name != "" && a.Text() != name {
		a.Failf("the constraint must have the parameter %q itself as an argument", name)
	}
	return a.Text(), r.constant(b)
}

func (r *reader) isConstant(v jsondoc.Value) bool {
	if !v.IsString() {
		return true
	}
	_, isSingle := r.singleValue(v.Text())
	value, ok := r.values[v.Text()]
	return isSingle || ok && isTrue(value.Get("const"))
}

// constant returns a number, or the value of the constant that a string names.
func (r *reader) constant(v jsondoc.Value) float64 {
	if !v.IsString() {
		return v.Number()
	}
	if single, ok := r.singleValue(v.Text()); ok {
		return single
	}
	value := r.values.find(v, "constant")
	if !isTrue(value.Get("const")) {
		v.Failf("%q must be constant to serve in a constraint", v.Text())
	}
	return value.Need("value").Number()
}
