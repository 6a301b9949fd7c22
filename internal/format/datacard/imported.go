package datacard

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// An imported is a variable that a card takes from a workspace. Those of one name are one parameter.
type imported struct {
	*roofit.Node
	name string
	// inNorm says that a PDF_norm uses it. Combine imports those before it reads the extArg and rateParam lines.
	inNorm bool
}

// parameterOf returns a variable of a workspace under some name.
func parameterOf(variable *roofit.Node, name string) model.Parameter {
	p := variable.Parameter()
	if p.Name = name; math.IsInf(p.Min, -1) && math.IsInf(p.Max, 1) {
		p = p.Unbounded(p.Min)
	}
	return p
}

func (c *card) nameOf(n *roofit.Node) string {
	return cmp.Or(c.normNames[n], c.renamed[n.Name], n.Name)
}

// listImported gives each card the variables of its pdfs, of their norms and of its imported functions.
func (d deck) listImported() {
	stated, isTaken := d.mentioned(), map[string]bool{}
	for _, c := range d {
		for _, n := range c.nuisances {
			stated[n.name], isTaken[n.name] = true, true
		}
		for _, v := range c.variables {
			stated[v.Name], isTaken[v.Name] = true, isTaken[v.Name] || v.source == ""
		}
	}
	for _, c := range d {
		c.nameNorms(stated, isTaken)
		seen, observables := map[*roofit.Node]bool{}, map[string]bool{}
		for _, ch := range c.channels {
			if ch.observable != nil {
				observables[ch.observable.Name] = true
			}
		}
		add := func(root *roofit.Node, inNorm bool) {
			if root == nil {
				return
			}
			root.Walk(seen, func(n *roofit.Node) {
				if n.IsVariable() && !observables[n.Name] {
					c.imported = append(c.imported, imported{n, c.nameOf(n), inNorm})
				}
			})
		}
		for _, col := range c.columns {
			add(col.norm, true)
		}
		for _, v := range c.variables {
			add(v.function, false)
		}
		for _, col := range c.columns {
			add(col.pdf, false)
		}
	}
}

// nameNorms gives each column whose PDF_norm is a variable a parameter of its own, as Combine does by renaming it.
// It keeps its name unless that is taken, or a line uses Combine's.
func (c *card) nameNorms(stated, isTaken map[string]bool) {
	c.normNames = map[*roofit.Node]string{}
	for i := range c.columns {
		col := &c.columns[i]
		if col.norm == nil || col.norm.Class != roofit.RealVar {
			continue
		}
		own, name := fmt.Sprintf("shapeBkg_%s_%s__norm", col.process, col.channel), col.norm.Name
		if col.signal {
			own = "shapeSig" + own[len("shapeBkg"):]
		}
		if isTaken[name] && !stated[own] && !col.norm.IsConstant {
			c.notef(c.rateLine, "%q is in use, so as in Combine %v has a normalisation of its own, %q", name, col, own)
		}
		if isTaken[name] || stated[own] {
			name = own
		}
		if c.normNames[col.norm] != "" {
			col.norm = new(*col.norm)
		}
		c.normNames[col.norm], isTaken[name] = name, true
	}
}

// defineImported defines the variables from workspaces that no line does. Of several with one name, the first counts.
func (d deck) defineImported(s *scope, lines map[string]*variable) error {
	first := map[string]model.Parameter{}
	return d.each(func(c *card) error {
		var differing []string
		for _, v := range c.imported {
			p := parameterOf(v.Node, v.name)
			i, defined := s.index[v.name]
			earlier, isRepeat := first[v.name]
			switch line := lines[v.name]; {
			case isRepeat:
				if !isAlike(p, earlier) && isAlike(s.parameters[i], earlier) {
					differing = append(differing, v.name)
				}
				continue
			case line != nil && line.expression != "":
			case !defined && v.name == massName:
				return fmt.Errorf("its workspaces depend on %s; give that with the option Mass", massName)
			case !defined:
				p.Fixed = p.Fixed || v.Class == roofit.Category && !d.isDiscrete(v.name)
				if s.define(place{c.name, c.rateLine}, p); p.Fixed && v.Class == roofit.Category {
					c.notef(c.rateLine, "as in Combine, the category %q stays at %g, since it is constant or has no discrete line", v.name, p.Init)
				}
			case v.name == massName && line == nil && s.parameters[i].Fixed:
				if mass := &s.parameters[i]; v.Min < v.Max && v.Min <= mass.Init && mass.Init <= v.Max {
					mass.Min, mass.Max = max(mass.Min, v.Min), v.Max
				}
			case v.inNorm && line != nil && s.places[i] == line.place && !isAlike(p, line.Parameter):
				c.notef(line.line, "a PDF_norm uses %q, so as in Combine its value and range are the workspace's", v.name)
				s.parameters[i] = p
			}
			first[v.name] = p
		}
		if differing != nil {
			c.notef(c.rateLine, "workspaces disagree on the value or the range of %s; as in Combine, the first counts", suggest.List(slices.Compact(differing)))
		}
		return nil
	})
}

func isAlike(a, b model.Parameter) bool {
	return a.Init == b.Init && a.Fixed == b.Fixed && (a.Fixed || a.Min == b.Min && a.Max == b.Max)
}

func (d deck) isDiscrete(name string) bool {
	return slices.ContainsFunc(d, func(c *card) bool { return slices.Contains(c.discrete, name) })
}

// A cardScope is a scope as the workspaces of one card see it.
type cardScope struct {
	*scope
	card *card
}

func (s cardScope) Parameter(variable *roofit.Node) *model.Parameter {
	name := s.card.nameOf(variable)
	if s.Find(name) == nil {
		s.define(place{}, parameterOf(variable, name))
	}
	return s.Find(name)
}

func (s cardScope) Find(name string) *model.Parameter {
	if i, defined := s.index[name]; defined {
		return &s.parameters[i]
	}
	return nil
}

// Replace lets a line's definition stand for any object of the same name, as Combine's import does.
func (s cardScope) Replace(n *roofit.Node) (model.Formula, bool) {
	name := s.card.nameOf(n)
	if f := s.formulas[name]; f != nil {
		return f.Formula, true
	}
	return model.Variable(name), !n.IsVariable() && n.Class != roofit.ConstVar && s.Find(name) != nil
}

func (cardScope) IsPOI(name string) bool { return name == poi }
