package datacard

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
)

func (e *editor) named(name string) ([]*nuisance, error) {
	var found []*nuisance
	for _, n := range e.nuisances {
		if n.name == name {
			found = append(found, n)
		}
	}
	e.missed = len(found) == 0
	if e.missed && !e.has("ifexists") && !e.lenient {
		var names []string
		for _, n := range e.nuisances {
			names = append(names, n.name)
		}
		return nil, fmt.Errorf("no nuisance above this line is called %q; %s", name, suggest.Phrase(name, names))
	}
	return found, nil
}

// rename renames a parameter wherever the lines above use it.
func (e *editor) rename(args []string) error {
	found, err := e.named(args[0])
	names := make([]*string, 0, len(found))
	for _, n := range found {
		if names = append(names, &n.name); n.kind == "param" {
			e.renameImported(args[0], args[1])
		}
	}
	for _, v := range e.variables {
		names = append(names, &v.Name)
		for i := range v.arguments {
			names = append(names, &v.arguments[i])
		}
	}
	for _, k := range e.constrs {
		for i := range k.arguments {
			names = append(names, &k.arguments[i])
		}
	}
	for _, name := range names {
		if *name == args[0] {
			*name, e.missed = args[1], false
		}
	}
	e.frozen[args[1]] = e.frozen[args[1]] || e.frozen[args[0]]
	return err
}

// renameImported makes the variable that a param line constrains follow it to a new name.
func (e *editor) renameImported(old, name string) {
	for original, current := range e.renamed {
		if current == old {
			e.renamed[original] = name
		}
	}
	if e.renamed[old] == "" {
		e.renamed[old] = name
	}
}

// renameSelected moves the selected cells to another parameter.
func (e *editor) renameSelected(args []string) error {
	found, err := e.named(args[0])
	switch {
	case err != nil || args[0] == args[1]:
		return err
	case len(e.selected) == 0:
		return e.nothingFound(args[0], false)
	}
	for _, n := range found {
		if n.kind == "param" {
			e.notef(e.line, "the param %q keeps its name, as in Combine; rename it without a process and channel", n.name)
			continue
		}
		target, err := e.row(args[1], n.kind)
		if err != nil {
			return err
		}
		for _, i := range e.selected {
			if _, taken := target.entries[i]; taken {
				e.notef(e.line, "as in Combine, the renaming discards the earlier entry of %q for %v", target.name, &e.columns[i])
				delete(target.entries, i)
			}
			if cell, ok := n.entries[i]; ok {
				target.entries[i] = cell
				delete(n.entries, i)
			}
		}
	}
	return nil
}

func (e *editor) changeKind(args []string) error {
	found, err := e.matching(args[0])
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return e.nothingFound(args[0], true)
	}
	for _, n := range found {
		if !n.become(keyword(args[1])) {
			return fmt.Errorf("the %s %q cannot become %q; lnN, lnU and trG can be exchanged if they hold no down/up pair, and so can the shapes", n.kind, n.name, args[1])
		}
	}
	return nil
}

// become changes a nuisance's kind, if it can. A log-normal kappa is the linear slope ln(kappa).
func (n *nuisance) become(kind string) bool {
	var convert func(float64) float64
	switch next := (nuisance{kind: kind}); {
	case n.kind == kind, n.isLogNormal() && next.isLogNormal(), n.isLinear() && kind == "trG":
	case n.isShape() && next.isShape() && kind != "shapeL":
	case n.isLogNormal() && kind == "trG":
		convert = math.Log
	case n.isLinear() && next.isLogNormal():
		convert = math.Exp
	default:
		return false
	}
	n.kind = kind
	if convert == nil {
		return true
	}
	for i, cell := range n.entries {
		if cell.down != 0 {
			return false
		}
		cell.value = convert(cell.value)
		n.entries[i] = cell
	}
	return true
}

// freeze fixes parameters. As in Combine, a pattern that matches a free parameter spares the constrained ones.
func (e *editor) freeze(args []string) error {
	pattern := args[0]
	if pattern != "*" {
		pattern += "$" // as Combine does here alone
	}
	matches, err := e.wholeMatch(pattern)
	if err != nil {
		return err
	}
	free, constrained := slices.Concat(e.flat, e.discrete), []string(nil)
	for _, v := range e.variables {
		free = append(free, v.Name)
	}
	for _, n := range e.nuisances {
		constrained = append(constrained, n.name)
	}
	misses := func(name string) bool { return !matches(name) }
	free, constrained = slices.DeleteFunc(free, misses), slices.DeleteFunc(constrained, misses)
	e.sparing = e.sparing || len(free) > 0
	if !e.sparing {
		free = constrained
	}
	if len(free) == 0 {
		return e.nothingFound(args[0], false)
	}
	for _, name := range free {
		e.frozen[name] = true
	}
	if spared := slices.DeleteFunc(constrained, func(name string) bool { return e.frozen[name] }); len(spared) > 0 {
		e.notef(e.line, "as in Combine, the pattern freezes only the free parameters that it matches, and not %s", suggest.List(spared))
	}
	return nil
}
