package datacard

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// An editor carries out one "nuisance edit" line on the lines above it.
type editor struct {
	*card
	line int
	// selected are the columns that the line's process and channel patterns match.
	selected []int
	options  []string
	// everywhere tells whether the channel pattern is *, with which Combine lets an edit find nothing.
	everywhere bool
}

// A verb is one kind of edit. usage names its arguments, and apply gets those after PROCESS and CHANNEL.
type verb struct {
	name, usage string
	apply       func(e *editor, args []string) error
}

func verbs() []verb {
	return []verb{
		{"add", "PROCESS CHANNEL NAME TYPE VALUE", (*editor).add},
		{"drop", "PROCESS CHANNEL NAME", (*editor).drop},
		{"rename", "PROCESS CHANNEL OLD NEW", (*editor).renameSelected},
		{"merge", "PROCESS CHANNEL INTO NAME", (*editor).merge},
		{"split", "PROCESS CHANNEL OLD NEW1 NEW2 VALUE1 VALUE2", (*editor).split},
		{"flip", "PROCESS CHANNEL NAME", (*editor).flip},
		{"changepdf", "NAME TYPE", (*editor).changeKind},
		{"freeze", "NAME", (*editor).freeze},
	}
}

func (c *card) edit(number int, words []string) error {
	e := &editor{card: c, line: number}
	var names []string
	for _, v := range verbs() {
		names = append(names, v.name)
		if len(words) == 0 || !strings.EqualFold(words[0], v.name) {
			continue
		}
		if v.name == "rename" && len(words) == 3 {
			v = verb{"rename", "OLD NEW", (*editor).rename}
		}
		if err := e.run(v, words[1:]); err != nil {
			return fmt.Errorf("nuisance edit %s: %w", v.name, err)
		}
		return nil
	}
	return fmt.Errorf("nuisance edit needs one of the verbs %s", strings.Join(names, ", "))
}

func (e *editor) run(v verb, words []string) error {
	count := len(strings.Fields(v.usage))
	if len(words) < count {
		return fmt.Errorf("it needs the arguments %s", v.usage)
	}
	args := words[:count]
	e.options = words[count:]
	if !strings.HasPrefix(v.usage, "PROCESS") {
		return v.apply(e, args)
	}
	process, errProcess := wholeMatch(args[0])
	channel, errChannel := wholeMatch(strings.ReplaceAll(args[1], "+", `\+`))
	if err := errors.Join(errProcess, errChannel); err != nil {
		return err
	}
	for i, col := range e.columns {
		if process(col.process) && channel(col.channel) {
			e.selected = append(e.selected, i)
		}
	}
	e.everywhere = args[1] == "*"
	return v.apply(e, args[2:])
}

// wholeMatch returns a test for the names that a regular expression, or a lone *, matches from end to end.
func wholeMatch(pattern string) (func(string) bool, error) {
	if pattern == "*" {
		return func(string) bool { return true }, nil
	}
	compiled, err := regexp.Compile("^(?:" + pattern + ")$")
	if err != nil {
		return nil, fmt.Errorf("%.80q is not a regular expression that can be read; write .* for any text, and use no lookahead", pattern)
	}
	return compiled.MatchString, nil
}

func (e *editor) has(option string) bool { return slices.Contains(e.options, option) }

func (e *editor) matching(pattern string) ([]*nuisance, error) {
	matches, err := wholeMatch(pattern)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(e.nuisances), func(n *nuisance) bool { return !matches(n.name) }), nil
}

// nothingFound is an error unless the line says ifexists. Where Combine only warns, it is a note.
func (e *editor) nothingFound(name string, tolerated bool) error {
	switch {
	case e.has("ifexists"):
		return nil
	case tolerated:
		e.notef(e.line, "the edit of %q matches nothing", name)
		return nil
	}
	return fmt.Errorf("nothing above this line matches %q with these processes and channels; correct the patterns, or add ifexists", name)
}

// eachEntry visits the selected cells of the nuisances that match a pattern.
func (e *editor) eachEntry(pattern string, visit func(n *nuisance, column int, cell entry) error) error {
	found, err := e.matching(pattern)
	if err != nil {
		return err
	}
	if len(found) == 0 || len(e.selected) == 0 {
		return e.nothingFound(pattern, e.everywhere)
	}
	for _, n := range found {
		for _, i := range e.selected {
			if cell, ok := n.entries[i]; ok {
				if err := visit(n, i, cell); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// row returns the line of a name and kind, which it adds if there is none.
func (e *editor) row(name, kind string) (*nuisance, error) {
	if n := (nuisance{kind: kind}); !n.isLogNormal() && !n.isShape() && kind != "trG" || kind == "shapeL" {
		return nil, fmt.Errorf("%q must be an lnN, lnU, trG or shape to be edited so", name)
	}
	for _, n := range e.nuisances {
		if n.name == name && n.kind == kind {
			return n, nil
		}
	}
	n := &nuisance{line: e.line, name: name, kind: kind, entries: map[int]entry{}}
	e.nuisances = append(e.nuisances, n)
	return n, nil
}

// rowAndEntry is row, and a cell for it.
func (e *editor) rowAndEntry(name, kind, value string) (*nuisance, entry, error) {
	n, err := e.row(name, kind)
	if err != nil {
		return nil, entry{}, err
	}
	cell, err := n.readEntry(value)
	if err == nil && cell.value == 1 && cell.down == 0 {
		err = fmt.Errorf("Combine ignores an edit that sets a %s to 1; give %q a line of its own", kind, name) //nolint:staticcheck // A name.
	}
	return n, cell, err
}

func (e *editor) add(args []string) error {
	n, cell, err := e.rowAndEntry(args[0], keyword(args[1]), args[2])
	switch {
	case err != nil || cell.value == 0:
		return err
	case len(e.selected) == 0:
		return e.nothingFound(n.name, true)
	}
	for _, i := range e.selected {
		_, taken := n.entries[i]
		switch {
		case e.has("addq"):
			err = e.addInQuadrature(n, i, cell)
		case taken && !e.has("overwrite"):
			err = fmt.Errorf("%q has a value for %v already; end the line with addq or overwrite", n.name, &e.columns[i])
		default:
			n.entries[i] = cell
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addInQuadrature adds the logarithms of two log-normals in quadrature, on each side.
func (e *editor) addInQuadrature(n *nuisance, column int, cell entry) error {
	earlier, taken := n.entries[column]
	if !n.isLogNormal() && (taken || n.isShape()) {
		return fmt.Errorf("%q is a %s, and only lnN and lnU add in quadrature", n.name, n.kind)
	}
	if taken {
		down1, up1 := earlier.kappas()
		down2, up2 := cell.kappas()
		if (down1-1)*(down2-1) < 0 || (up1-1)*(up2-1) < 0 {
			return fmt.Errorf("the two values for %v move it in opposite directions, so they cannot add in quadrature; flip one", &e.columns[column])
		}
		sum := func(a, b float64) float64 {
			return math.Exp(math.Copysign(math.Hypot(math.Log(a), math.Log(b)), a+b-2))
		}
		cell.value = sum(up1, up2)
		if cell.down != 0 || earlier.down != 0 {
			cell.down = sum(down1, down2)
		}
	}
	n.entries[column] = cell
	return nil
}

func (e *editor) drop(args []string) error {
	return e.eachEntry(args[0], func(n *nuisance, column int, _ entry) error {
		delete(n.entries, column)
		return nil
	})
}

func (e *editor) merge(args []string) error {
	return e.eachEntry(args[1], func(n *nuisance, column int, cell entry) error {
		into, err := e.row(args[0], n.kind)
		if err != nil {
			return err
		}
		if into == n {
			return fmt.Errorf("%q would be merged into itself; narrow the pattern %q", n.name, args[1])
		}
		delete(n.entries, column)
		return e.addInQuadrature(into, column, cell)
	})
}

func (e *editor) split(args []string) error {
	return e.eachEntry(args[0], func(n *nuisance, column int, _ entry) error {
		for i, name := range args[1:3] {
			part, cell, err := e.rowAndEntry(name, n.kind, args[3+i])
			if err != nil {
				return err
			}
			if part == n {
				return fmt.Errorf("%q would be split into itself; give both parts new names", name)
			}
			if cell.value != 0 {
				part.entries[column] = cell
			}
		}
		delete(n.entries, column)
		return nil
	})
}

// flip inverts the factors that rise with the parameter (p2n), those that fall (n2p), or both.
func (e *editor) flip(args []string) error {
	if !e.has("p2n") && !e.has("n2p") {
		return errors.New("end the line with p2n, n2p or both")
	}
	return e.eachEntry(args[0], func(n *nuisance, column int, cell entry) error {
		if n.kind != "lnN" {
			return fmt.Errorf("%q is a %s, and only an lnN can be flipped", n.name, n.kind)
		}
		if down, _ := cell.kappas(); down < 1 && e.has("p2n") || down > 1 && e.has("n2p") {
			cell.value = 1 / cell.value
			if cell.down != 0 {
				cell.down = 1 / cell.down
			}
			n.entries[column] = cell
		}
		return nil
	})
}

func (e *editor) named(name string) ([]*nuisance, error) {
	var found []*nuisance
	var names []string
	for _, n := range e.nuisances {
		if names = append(names, n.name); n.name == name {
			found = append(found, n)
		}
	}
	if len(found) == 0 && !e.has("ifexists") {
		return nil, fmt.Errorf("no nuisance above this line is called %q; %s", name, suggest.Phrase(name, names))
	}
	return found, nil
}

// rename renames a parameter wherever the lines above use it.
func (e *editor) rename(args []string) error {
	found, err := e.named(args[0])
	names := make([]*string, 0, len(found))
	for _, n := range found {
		names = append(names, &n.name)
	}
	for _, v := range e.variables {
		names = append(names, &v.Name)
		for i := range v.arguments {
			names = append(names, &v.arguments[i])
		}
	}
	for _, name := range names {
		if *name == args[0] {
			*name = args[1]
		}
	}
	e.frozen[args[1]] = e.frozen[args[1]] || e.frozen[args[0]]
	return err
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
			return fmt.Errorf("the %s %q cannot become a %s; lnN, lnU and trG can be exchanged if they hold no down/up pair, and so can the shapes", n.kind, n.name, args[1])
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
	matches, err := wholeMatch(args[0])
	if err != nil {
		return err
	}
	free, constrained := slices.Clone(e.flat), []string(nil)
	for _, v := range e.variables {
		free = append(free, v.Name)
	}
	for _, n := range e.nuisances {
		constrained = append(constrained, n.name)
	}
	misses := func(name string) bool { return !matches(name) }
	free, constrained = slices.DeleteFunc(free, misses), slices.DeleteFunc(constrained, misses)
	if len(free) == 0 {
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
