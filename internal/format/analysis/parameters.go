package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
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
}

// parameters reads the declarations, the scales and the parameters of interest. It needs the samples and the systematics.
func (p *parser) parameters(top mapping) {
	p.implied = map[string]model.Parameter{strength: model.Normalisation(strength)}
	p.definitions, p.formulas = map[string]value{}, map[string]model.Formula{}
	for _, b := range p.Backgrounds {
		for _, name := range b.Free {
			p.implied[name] = model.Parameter{Name: name, Init: 1, Max: math.Inf(1)}
		}
	}
	for _, s := range p.Systematics {
		p.implied[s.Name] = model.Systematic(s.Name)
	}
	for _, v := range items(top.get("parameters"), "a parameter", maxItems) {
		p.declare(v)
	}
	for _, name := range p.names {
		if v, defined := p.definitions[name]; defined {
			_, err := p.lookUp(name)
			v.check(err)
		}
	}
	for _, scale := range p.scales {
		*scale.formula = p.formula(scale.value)
	}
	v := top.get("poi")
	for _, name := range v.texts() {
		if _, defined := p.definitions[name]; defined {
			v.failf("%q is a formula, so it cannot be of interest; name the parameters in it, or declare it and define one of those by it", name)
		} else if _, err := p.lookUp(name); err != nil {
			v.check(err)
		}
		define(&p.POIs, name, v)
	}
	if !v.given() {
		p.POIs = p.defaultPOIs()
	}
}

func (p *parser) declare(v value) {
	m := v.mapping("name", "start", "range", "fixed", "formula")
	name := define(&p.names, m.require("name").text(), v)
	implied, isImplied := p.implied[name]
	if text := m.get("formula"); text.given() {
		if len(m.keys) > 2 || isImplied {
			m.failf("%q is given by a formula, so it takes no start, range or fixed, and cannot be mu, a free factor or a systematic", name)
		}
		p.definitions[name] = text
		return
	}
	if implied.Constraint.Shape != model.Unconstrained {
		m.failf("%q names both a parameter and a systematic; rename one", name)
	}
	declared := model.Parameter{
		Name: name, Init: parsed(m.require("start"), quantity.Number),
		Min: math.Inf(-1), Max: math.Inf(1), Strict: true, Fixed: m.get("fixed").flag(),
	}
	if r := parsed(m.get("range"), quantity.Range); r != nil {
		declared.Min, declared.Max = r.Low, r.High
	}
	if declared.Init < declared.Min || declared.Init > declared.Max {
		m.failf("%q starts at %g, outside its range [%g, %g]; change one of them", name, declared.Init, declared.Min, declared.Max)
	}
	p.Parameters = append(p.Parameters, declared)
}

// formula converts a scale or a definition.
func (p *parser) formula(v value) model.Formula {
	text := v.text()
	if *v.fault != nil {
		return model.Formula{}
	}
	f, err := model.NewFormula("", text, p.lookUp)
	v.check(err)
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
	default:
		return model.Formula{}, fmt.Errorf("there is no parameter %q; declare it under parameters, or correct it; %s", name, suggest.Phrase(name, append(slices.Clip(p.names), strength)))
	}
	return p.formulas[name], nil
}

// defaultPOIs returns mu if a signal has it, and the declared parameters in the signals' scales that are not fixed.
func (p *parser) defaultPOIs() (names []string) {
	for _, s := range p.Signals {
		for _, name := range cmp.Or(s.Scale, new(model.Variable(strength))).Parameters {
			isFixed := slices.ContainsFunc(p.Parameters, func(q model.Parameter) bool { return q.Name == name && q.Fixed })
			if (name == strength || slices.Contains(p.names, name) && !isFixed) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// A pendingScale is a sample's scale that awaits the parameters.
type pendingScale struct {
	value
	formula *model.Formula
}

// scale returns the place for a sample's formula, or nil if it has none.
func (p *parser) scale(v value) *model.Formula {
	if !v.given() {
		return nil
	}
	f := new(model.Formula)
	p.scales = append(p.scales, pendingScale{v, f})
	return f
}
