package datacard

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A scope holds what each name in some cards stands for.
type scope struct {
	// parameters are in the order in which Combine makes them, and places holds where each is defined.
	parameters []model.Parameter
	places     []place
	index      map[string]int
	// formulas are written out in parameters alone.
	formulas map[string]*function
	// constrs holds those that have been stated.
	constrs map[string]*constr
}

// A function is a formula and its value at the parameters' starts.
type function struct {
	model.Formula
	start float64
}

func (s *scope) define(where place, p model.Parameter) {
	s.index[p.Name] = len(s.parameters)
	s.parameters, s.places = append(s.parameters, p), append(s.places, where)
}

// newScope defines the names. Where several lines define one, a nuisance beats an extArg,
// which beats a rateParam, and all beat the outer parameters.
func (d deck) newScope(mass string, outer []model.Parameter) (*scope, error) {
	s := &scope{index: map[string]int{}, formulas: map[string]*function{}, constrs: map[string]*constr{}}
	s.define(place{}, model.Parameter{Name: poi, Init: 1, Max: 20}.Unbounded(0))
	chosen, err := d.definitions()
	if err != nil {
		return nil, err
	}
	if err := d.defineNuisances(s, chosen); err != nil {
		return nil, err
	}
	if m, err := number(mass); err == nil && s.index[massName] == 0 {
		s.define(place{}, model.Parameter{Name: massName, Init: m, Min: min(m, 0), Max: math.Inf(1), Fixed: true})
	}
	formulas, err := d.defineVariables(s, chosen)
	if err != nil {
		return nil, err
	}
	if err := d.defineImported(s, chosen); err != nil {
		return nil, err
	}
	mentioned := d.mentioned()
	for _, p := range outer {
		if _, defined := s.index[p.Name]; !defined && formulas[p.Name] == nil && mentioned[p.Name] {
			s.define(place{}, p)
		}
	}
	return s, d.each(func(c *card) error {
		for _, v := range c.variables {
			if formulas[v.Name] == v {
				if _, err := s.expand(c, v, formulas, nil); err != nil {
					return at(v.line, err)
				}
			}
		}
		for name, frozen := range c.frozen {
			if i, defined := s.index[name]; defined && frozen {
				s.parameters[i].Fixed = true
			}
		}
		return c.assignGroups(s, d)
	})
}

// mentioned returns the names that formulas and groups refer to.
func (d deck) mentioned() map[string]bool {
	var names []string
	for _, c := range d {
		for _, v := range c.variables {
			names = append(names, v.arguments...)
		}
		for _, k := range c.constrs {
			names = append(names, k.arguments...)
		}
		for _, g := range c.groups {
			names = append(names, g.members...)
		}
	}
	return setOf(names)
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// defineNuisances passes over a line with no effect, if any other defines its name.
func (d deck) defineNuisances(s *scope, variables map[string]*variable) error {
	effective := map[string]bool{}
	for _, c := range d {
		for _, n := range c.nuisances {
			effective[n.name] = effective[n.name] || !c.isVoid(n)
		}
	}
	return d.each(func(c *card) error {
		for _, n := range c.nuisances {
			switch void := c.isVoid(n); {
			case void && variables[n.name] != nil:
				c.notef(n.line, "this %s line moves no yield, so as in Combine it does not constrain %q; a param line would", n.kind, n.name)
			case void && effective[n.name]:
			default:
				if err := c.defineNuisance(s, n); err != nil {
					return at(n.line, err)
				}
			}
		}
		return nil
	})
}

// isVoid reports whether a line with entries has none on a process with a rate. Combine drops such a line.
func (c *card) isVoid(n *nuisance) bool {
	for i := range n.entries {
		if c.columns[i].rate != 0 || n.kind == "gmN" {
			return false
		}
	}
	return n.kind != "param"
}

func (c *card) defineNuisance(s *scope, n *nuisance) error {
	p, err := n.parameter()
	if err != nil {
		return err
	}
	i, defined := s.index[n.name]
	switch earlier := &s.parameters[i]; {
	case !defined:
		s.define(place{c.name, n.line}, p)
	case n.name == poi:
		return fmt.Errorf("%q is the signal strength; rename the nuisance", poi)
	case earlier.Constraint != p.Constraint:
		return fmt.Errorf("%s gives %q another constraint; make the two agree, or rename one", c.cite(s.places[i]), n.name)
	case n.kind == "param" && s.places[i].file == c.name:
		*earlier = p
	case n.kind == "param" && !hasRange(*earlier):
		*earlier, s.places[i] = p, place{c.name, n.line}
	case n.kind == "param" && hasRange(p) && (p.Min != earlier.Min || p.Max != earlier.Max):
		c.notef(n.line, "%q has another range on %s, which counts, as in Combine", n.name, c.cite(s.places[i]))
	case n.kind == "trG":
		earlier.Min, earlier.Max = max(earlier.Min, p.Min), min(earlier.Max, p.Max)
	}
	return nil
}

// defineVariables defines the free parameters, and returns the formulas by name.
func (d deck) defineVariables(s *scope, chosen map[string]*variable) (map[string]*variable, error) {
	formulas := map[string]*variable{}
	for _, external := range []bool{true, false} {
		for c, v := range d.variables {
			i, defined := s.index[v.Name]
			switch winner := chosen[v.Name]; {
			case v.external != external:
			case winner != v:
				if !winner.sameAs(v) {
					c.notef(v.line, "%q has a different definition on %s, which counts, as in Combine", v.Name, c.cite(winner.place))
				}
			case defined && v.expression != "":
				return nil, c.named(at(v.line, fmt.Errorf("%q is both a formula and a parameter; rename one", v.Name)))
			case v.expression != "":
				formulas[v.Name] = v
			case defined:
				c.noteOverruled(v, s.parameters[i])
			default:
				s.define(v.place, v.Parameter)
			}
		}
	}
	for _, v := range d.variables {
		if i, defined := s.index[v.Name]; defined {
			v.floor(&s.parameters[i])
		}
	}
	return formulas, nil
}

// noteOverruled tells of a line whose own range lets less through than the parameter that takes its place.
func (c *card) noteOverruled(v *variable, p model.Parameter) {
	if low, high := p.Span(); v.Fixed || v.Min > low || v.Max < high {
		c.notef(v.line, "%q is defined elsewhere, so as in Combine the range given here does not apply", v.Name)
	}
}

// maxFormulaDepth is how deep formulas may refer to other formulas.
const maxFormulaDepth = 32

// expand writes a formula in x0, x1, ..., with any formula among its arguments written out.
// users names the formulas that lead to it.
func (s *scope) expand(c *card, v *variable, formulas map[string]*variable, users []string) (*function, error) {
	if f := s.formulas[v.Name]; f != nil {
		return f, nil
	}
	chain := append(slices.Clip(users), v.Name)
	if slices.Contains(users, v.Name) {
		return nil, fmt.Errorf("formula %q refers to itself: %s; make it a parameter, or change its arguments", v.Name, strings.Join(chain, " uses "))
	}
	if len(users) > maxFormulaDepth {
		return nil, fmt.Errorf("formulas are nested more than %d deep, down to %q", maxFormulaDepth, v.Name)
	}
	f := &function{Formula: model.Formula{Name: v.Name}}
	if v.function != nil {
		t := roofit.NewTranslator(cardScope{s, c})
		f.Formula = t.Formula(v.function)
		f.Name, s.formulas[v.Name] = v.Name, f
		return f, cmp.Or(t.Err(), s.evaluate(f))
	}
	texts := make([]string, len(v.arguments))
	for i, name := range v.arguments {
		if _, defined := s.index[name]; defined {
			texts[i] = f.place(name)
			continue
		}
		if formulas[name] == nil {
			return nil, fmt.Errorf("formula %q: no line defines its argument %q; %s", v.Name, name, suggest.Phrase(name, s.names()))
		}
		inner, err := s.expand(c, formulas[name], formulas, chain)
		if err != nil {
			return nil, err
		}
		texts[i] = f.embed(inner)
	}
	f.Expression = replacePositions(v.expression, "@", func(k int) string { return texts[k] })
	s.formulas[v.Name] = f
	return f, s.evaluate(f)
}

// embed returns another formula in the terms of this one.
func (f *function) embed(inner *function) string {
	return "(" + replacePositions(inner.Expression, "x", func(k int) string { return f.place(inner.Parameters[k]) }) + ")"
}

// place returns what the formula calls a parameter.
func (f *function) place(name string) string {
	i := slices.Index(f.Parameters, name)
	if i < 0 {
		i, f.Parameters = len(f.Parameters), append(f.Parameters, name)
	}
	return "x" + strconv.Itoa(i)
}

// replacePositions rewrites each term that is a prefix and a position.
func replacePositions(expression, prefix string, replace func(position int) string) string {
	return replaceTerms(expression, func(term string) string {
		digits, ok := strings.CutPrefix(term, prefix)
		if position, err := strconv.Atoi(digits); ok && err == nil {
			return replace(position)
		}
		return term
	})
}

func (s *scope) evaluate(f *function) error {
	names, starts := make([]string, len(f.Parameters)), make([]float64, len(f.Parameters))
	for i, name := range f.Parameters {
		names[i], starts[i] = "x"+strconv.Itoa(i), s.parameters[s.index[name]].Init
	}
	compiled, err := formula.Compile(f.Expression, names)
	if err != nil {
		return err
	}
	if f.start = compiled.Eval(starts, nil); !finite.Is(f.start) {
		return fmt.Errorf("formula %q is %g where its arguments start; change their starts", f.Name, f.start)
	}
	return nil
}

func (s *scope) names() []string { return slices.Sorted(maps.Keys(s.index)) }

func (c *card) assignGroups(s *scope, d deck) error {
	for _, g := range c.groups {
		for _, name := range g.members {
			i, defined := s.index[name]
			if !defined && !slices.ContainsFunc(d, func(c *card) bool { return slices.Contains(c.flat, name) }) {
				return at(g.line, fmt.Errorf("group %q: there is no parameter %q; %s", g.name, name, suggest.Phrase(name, s.names())))
			}
			if p := &s.parameters[i]; defined && !slices.Contains(p.Groups, g.name) {
				p.Groups = append(slices.Clip(p.Groups), g.name)
			}
		}
	}
	return nil
}

// noteIdle notes the free and param lines that move no yield, since a misspelt name is the likely cause.
func (c *card) noteIdle(s *scope, used map[string]bool) {
	declared := slices.Concat(c.flat, c.discrete)
	for _, v := range c.variables {
		declared = append(declared, v.Name)
	}
	for _, n := range c.nuisances {
		if n.kind == "param" {
			declared = append(declared, n.name)
		}
	}
	idle := slices.DeleteFunc(declared, func(name string) bool { return used[name] || s.formulas[name] != nil })
	if slices.Sort(idle); len(idle) > 0 {
		c.notes = append(c.notes, "no yield of the datacard depends on "+suggest.List(slices.Compact(idle)))
	}
}
