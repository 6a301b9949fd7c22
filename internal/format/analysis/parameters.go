package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/internal/yamldoc"
	"github.com/wilks-hep/wilks/model"
)

// strength is the parameter of a signal that has no scale.
const strength = "mu"

// A scope holds the names that a formula may use.
type scope struct {
	names []string
	// implied holds the parameters that need no declaration: mu, the free factors and the systematics.
	implied map[string]model.Parameter
	// definitions holds the text of each name that is a formula of others, and formulas those that are converted.
	definitions map[string]value
	formulas    map[string]model.Formula
	// open lists the definitions that are being converted, each of which uses the next.
	open []string
	// coordinates holds the labels of the signals' points.
	coordinates []string
}

// parameters reads the declarations, the scales and the parameters of interest. It needs the samples and the systematics.
func (p *parser) parameters(top mapping) {
	p.implied = map[string]model.Parameter{strength: model.Normalisation(strength)}
	p.definitions, p.formulas = map[string]value{}, map[string]model.Formula{}
	for _, b := range p.Backgrounds {
		for _, name := range b.factors() {
			p.implied[name] = model.Parameter{Name: name, Init: 1, Max: math.Inf(1)}
		}
	}
	for _, s := range p.Systematics {
		p.implied[s.Name] = model.Systematic(s.Name)
	}
	for _, s := range p.Signals {
		p.coordinates = append(p.coordinates, s.Labels...)
	}
	for _, v := range items(top.Get("parameters"), "a parameter", maxItems) {
		p.declare(v)
	}
	for _, name := range p.names {
		if v, defined := p.definitions[name]; defined {
			_, err := p.lookUp(name)
			v.Check(err)
		}
	}
	for _, pending := range p.pending {
		*pending.formula = p.convert(pending)
	}
	v := top.Get("poi")
	for _, name := range v.Texts() {
		if _, defined := p.definitions[name]; defined {
			v.Failf("%q is a formula, so it cannot be of interest; name the parameters in it, or declare it and define one of those by it", name)
		} else if p.isObservable(name) {
			v.Check(p.unknown(name))
		} else if _, err := p.lookUp(name); err != nil {
			v.Check(err)
		}
		define(&p.POIs, name, v)
	}
	if !v.Given() {
		p.POIs = p.defaultPOIs()
	}
}

func (p *parser) declare(v value) {
	m := v.Mapping("name", "start", "range", "fixed", "mean", "width", "formula")
	name := define(&p.names, m.Require("name").Text(), v)
	implied, isImplied := p.implied[name]
	if slices.Contains(p.coordinates, name) && slices.ContainsFunc(p.Signals, func(s Signal) bool { return s.Densities != nil }) {
		m.Failf("%q is a coordinate of the signal's points, which give it its value; remove its declaration", name)
	}
	if slices.ContainsFunc(p.Parameters, func(q model.Parameter) bool { return q.Name == name && q.Choices != nil }) {
		m.Failf("%q is the index of a choice, which needs no declaration; remove it", name)
	}
	if text := m.Get("formula"); text.Given() {
		if len(m.Keys) > 2 || isImplied {
			m.Failf("%q is given by a formula, so it takes no other key, and cannot be mu, a free factor or a systematic", name)
		}
		p.definitions[name] = text
		return
	}
	if implied.Constraint.Shape != model.Unconstrained {
		m.Failf("%q names both a parameter and a systematic; rename one", name)
	}
	declared := model.Parameter{
		Name: name, Constraint: parseConstraint(m),
		Min: math.Inf(-1), Max: math.Inf(1), Strict: true, Fixed: m.Get("fixed").Flag(),
	}
	declared.Init = declared.Constraint.Observed
	if m.Get("start").Given() || declared.Constraint.Shape == model.Unconstrained {
		declared.Init = yamldoc.Parsed(m.Require("start"), quantity.Number)
	}
	if isImplied && declared.Constraint.Shape != model.Unconstrained {
		m.Failf("%q is mu or a free factor, so it takes no mean and width; give its sample a systematic or a scale instead", name)
	}
	if r := yamldoc.Parsed(m.Get("range"), quantity.Range); r != nil {
		declared.Min, declared.Max = r.Low, r.High
	}
	if declared.Init < declared.Min || declared.Init > declared.Max {
		m.Failf("%q starts at %g, outside its range [%g, %g]; change one of them", name, declared.Init, declared.Min, declared.Max)
	}
	p.Parameters = append(p.Parameters, declared)
}

// parseConstraint reads a parameter's measured mean, and its width or the two of {up: 0.02, down: 0.01}.
func parseConstraint(m mapping) model.Constraint {
	if !m.Get("mean").Given() && !m.Get("width").Given() {
		return model.Constraint{}
	}
	c := model.Constraint{Shape: model.Gaussian, Observed: yamldoc.Parsed(m.Require("mean"), quantity.Number)}
	width := m.Require("width")
	if !width.Is(yaml.MappingNode) {
		c.Sigma = width.Positive()
		return c
	}
	sides := width.Mapping("up", "down")
	c.Sigma, c.SigmaBelow = sides.Require("up").Positive(), sides.Require("down").Positive()
	return c
}

// formula converts a text in the names of parameters, coordinates and x.
func (p *parser) formula(v value) model.Formula {
	text := v.Text()
	if v.Err() != nil {
		return model.Formula{}
	}
	f, err := model.NewFormula("", text, p.lookUp)
	v.Check(err)
	return f
}

// lookUp returns what a name stands for. An implied parameter joins the declared ones.
func (p *parser) lookUp(name string) (model.Formula, error) {
	text, isDefined := p.definitions[name]
	implied, isImplied := p.implied[name]
	_, isConverted := p.formulas[name]
	switch i := slices.Index(p.open, name); {
	case i >= 0:
		return model.Formula{}, fmt.Errorf("%q is defined by itself: %s uses %s; give one of these a start in place of its formula", name, strings.Join(p.open[i:], " uses "), name)
	case isConverted:
	case isDefined:
		p.open = append(p.open, name)
		p.formulas[name] = p.formula(text)
		p.open = p.open[:len(p.open)-1]
	case slices.Contains(p.names, name):
		p.formulas[name] = model.Variable(name)
	case isImplied:
		p.formulas[name], p.Parameters = model.Variable(name), append(p.Parameters, implied)
	case name == observable:
		p.formulas[name] = model.Variable(name)
	case slices.Contains(p.coordinates, name):
		p.formulas[name], p.Coordinates = model.Variable(name), append(p.Coordinates, name)
		p.Parameters = append(p.Parameters, model.Parameter{Name: name, Min: math.Inf(-1), Max: math.Inf(1), Strict: true, Fixed: true})
	default:
		return model.Formula{}, p.unknown(name)
	}
	return p.formulas[name], nil
}

func (p *parser) unknown(name string) error {
	return fmt.Errorf("there is no parameter %q; declare it under parameters, or correct it; %s",
		name, suggest.Phrase(name, slices.Concat(p.names, p.coordinates, []string{strength})))
}

// isObservable reports whether a name is x, and that is nothing else.
func (p *parser) isObservable(name string) bool {
	_, isImplied := p.implied[name]
	return name == observable && !isImplied && !slices.Contains(p.names, name)
}

// defaultPOIs returns mu if a signal has it, and the declared parameters in the signals' scales that are neither fixed nor constrained.
func (p *parser) defaultPOIs() (names []string) {
	for _, s := range p.Signals {
		for _, name := range cmp.Or(s.Scale, new(model.Variable(strength))).Parameters {
			isFixed := slices.ContainsFunc(p.Parameters, func(q model.Parameter) bool {
				return q.Name == name && (q.Fixed || q.Constraint.Shape != model.Unconstrained)
			})
			if (name == strength || slices.Contains(p.names, name) && !isFixed) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// A pendingFormula awaits the parameters.
type pendingFormula struct {
	value
	formula *model.Formula
	// Only a signal may use coordinates, and only a density's formula x. An amount may use no parameter.
	inSignal, isDensity, isAmount bool
}

func (p *parser) convert(pending pendingFormula) model.Formula {
	f := p.formula(pending.value)
	for _, name := range f.Parameters {
		switch isCoordinate := slices.Contains(p.Coordinates, name); {
		case p.isObservable(name) && !pending.isDensity:
			pending.Failf("%s: there is no parameter \"x\", and only the formula of a density may use the observable", pending.Key)
		case isCoordinate && !pending.inSignal:
			pending.Failf("%s: %q is a coordinate of the signal's points, and the backgrounds are the same at all of them", pending.Key, name)
		case !isCoordinate && pending.isAmount:
			pending.Failf("%s is a number or a formula of coordinates, and %q is a parameter; put that in the sample's scale", pending.Key, name)
		}
	}
	if !pending.isDensity {
		return f
	}
	if !p.isObservable(observable) || slices.Contains(p.coordinates, observable) {
		pending.Failf("x is the observable of a density; rename the parameter, systematic or coordinate of that name")
	}
	return withObservable(f)
}

// scale returns the place for a sample's formula, or nil if it has none.
func (p *parser) scale(v value, inSignal bool) *model.Formula {
	if !v.Given() {
		return nil
	}
	f := new(model.Formula)
	p.pending = append(p.pending, pendingFormula{value: v, formula: f, inSignal: inSignal})
	return f
}

// factors returns the names of a background's free factors in all its channels.
func (s Sample) factors() (names []string) {
	if !s.FreeByChannel {
		return s.Free
	}
	for channel := range s.Densities {
		names = append(names, s.Free[0]+"_"+channel)
	}
	return names
}
