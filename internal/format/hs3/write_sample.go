package hs3

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/format/plain"
	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/model"
)

// samples writes one sample, or two. ROOT keeps a morphed sample at or above zero. Where the
// model does not and it could matter, the sample is raised, and a second takes the offset away.
func (w *writer) samples(s model.Sample, perBin list, names *plain.Names) list {
	name, factors := w.rename(s.Name, names), slices.Concat(w.factors(s), perBin)
	sample := func(name string, contents []float64, modifiers list) object {
		return object{"name": name, "data": object{"contents": contents}, "modifiers": modifiers}
	}
	offset := plain.Shortfall(&s)
	if s.Morph.Clip {
		offset = nil
	}
	raised := func(values []float64) []float64 {
		if offset == nil {
			return values
		}
		return floats.AddTo(make([]float64, len(values)), values, offset)
	}
	var shapes list
	for _, shape := range s.Shapes {
		data := object{"hi": object{"contents": raised(shape.Up)}, "lo": object{"contents": raised(shape.Down)}}
		shapes = append(shapes, w.systematic("histosys", shape.Parameter, data))
	}
	written := list{sample(name, raised(s.Yields), slices.Concat(factors, shapes))}
	if offset == nil {
		return written
	}
	w.Change("samples that may morph below zero get a second sample, NAME_offset, which leaves the likelihood as it is", s.Name)
	return append(written, sample(names.Fresh(name+"_offset"), floats.ScaleTo(make([]float64, len(offset)), -1, offset), factors))
}

func (w *writer) systematic(kind, parameter string, data object) object {
	name := w.parameter(parameter)
	return object{"name": name, "type": kind, "parameter": name, "constraint_name": w.constraint(parameter), "data": data}
}

// factors writes the modifiers that scale a whole sample.
func (w *writer) factors(s model.Sample) list {
	var modifiers list
	for _, f := range s.Factors {
		name := w.parameter(f.Parameter)
		modifier := object{"name": name, "type": "normfactor", "parameter": name}
		if w.Parameter(f.Parameter).Constraint.Shape != model.Unconstrained {
			modifier["constraint_name"] = w.constraint(f.Parameter)
		}
		modifiers = append(modifiers, modifier)
	}
	formulas, hasRate := slices.Clone(s.Formulas), make(map[string]bool)
	for _, r := range s.Rates {
		if r.Interpolation == model.LogPolynomial && !plain.IsPower(r) {
			formulas = append(formulas, roofit.RateFormula(r))
			continue
		}
		modifier := w.systematic("normsys", r.Parameter, object{"hi": r.Up, "lo": r.Down})
		if r.Interpolation != model.Polynomial {
			modifier["interpolation"] = 1
		}
		modifiers, hasRate[r.Parameter] = append(modifiers, modifier), true
	}
	for _, f := range formulas {
		modifiers = append(modifiers, object{"name": w.function(f), "type": "custom"})
		// ROOT takes constraints only from modifiers, so one that does nothing carries each.
		for _, name := range f.Parameters {
			if w.Parameter(name).Constraint.Shape != model.Unconstrained && !hasRate[name] {
				modifiers, hasRate[name] = append(modifiers, w.systematic("normsys", name, object{"hi": 1, "lo": 1})), true
			}
		}
	}
	return modifiers
}

// inROOT spells a formula so that ROOT reads it as it is meant.
func (w *writer) inROOT(f model.Formula, spell func(parameter string) string) string {
	expression, lacking := formula.SpellForROOT(f.Text(spell))
	if formula.CheckTFormula(expression) != nil {
		expression = histfactory.WithDecimals(expression)
	}
	if err := cmp.Or(lacking, formula.CheckTFormula(expression)); err != nil {
		w.err = fmt.Errorf("formula %q: %w", f.Name, err)
	}
	return expression
}

// function returns the name of a formula's function, writing it if it is new.
func (w *writer) function(f model.Formula) string {
	expression := w.inROOT(f, w.parameter)
	key := [2]string{f.Name, expression}
	if w.functionNames[key] == "" {
		w.functionNames[key] = w.names.Fresh(identifier(f.Name))
		w.functions = append(w.functions, object{"name": w.functionNames[key], "type": "generic_function", "expression": expression})
	}
	return w.functionNames[key]
}

// binModifier writes a per-bin factor as a shapesys with relative errors, which samples may share.
func (w *writer) binModifier(set *plain.BinSet) object {
	name := w.names.Fresh(identifier(set.Name))
	names, errors := make([]string, len(set.Parameters)), make([]float64, len(set.Parameters))
	for bin, p := range set.Parameters {
		if p == nil {
			names[bin] = w.constant(w.names.Fresh(fmt.Sprintf("%s_bin_%d", name, bin)), 1)
			continue
		}
		if !w.written[p.Name] && set.Shape != model.Unconstrained {
			w.globalObservable(w.spelt[p.Name], p.Constraint)
		}
		if names[bin], errors[bin] = w.parameter(p.Name), p.Constraint.Sigma; set.Shape == model.Poisson {
			errors[bin] = 1 / math.Sqrt(p.Constraint.Tau)
		}
	}
	modifier := object{"name": name, "type": "shapesys", "parameters": names, "data": object{"vals": errors}, "constraint_type": "Gauss"}
	switch set.Shape {
	case model.Poisson:
		modifier["constraint_type"] = "Poisson"
	case model.Unconstrained:
		modifier = object{"name": name, "type": "shapefactor", "parameters": names, "data": object{}}
	}
	return modifier
}
