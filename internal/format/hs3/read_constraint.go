package hs3

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/format/roofit"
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
	if _, isFunction := r.functions[name]; !isFunction {
		r.parameter(scalar(name))
	}
	r.translator.SetConstraint(r.named(name, 0), c)
	check(place, r.translator.Err())
}

// constrainBy applies the distribution that a reference names to the named parameter or, without a name, to the one that it has.
// An array of them waits until all parameters are known.
func (r *reader) constrainBy(reference jsondoc.Value, name string) {
	distribution := r.distributions.find(reference, "distribution")
	if distribution.Need("type").Text() != "array_dist" {
		r.apply(distribution, r.argument(reference, 0), name)
	} else if !slices.Contains(r.arrays, reference.Text()) {
		r.arrays = append(r.arrays, reference.Text())
	}
}

func (r *reader) applyArrays() {
	for _, name := range r.arrays {
		array := r.distributions[name]
		kind := array.Need("component_type").Text()
		for _, component := range array.Need("components").Objects() {
			r.apply(component, r.object(component, name, kind, 0), "")
		}
	}
}

func (r *reader) apply(place jsondoc.Value, constraint *roofit.Node, name string) {
	if place.Err() == nil {
		r.translator.Apply(constraint, name)
		check(place, r.translator.Err())
	}
}
