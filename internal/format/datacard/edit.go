package datacard

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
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
	// lenient lets the edit find nothing, as another card may hold what it names. missed tells that it did.
	lenient, missed bool
	// sparing keeps freeze from the constrained parameters, as its pattern matches a free one in some card.
	sparing bool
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
		e.lenient = c.joined && !v.selects()
		err := e.run(v, words[1:])
		if e.lenient {
			c.broadcasts = append(c.broadcasts, broadcast{v, slices.Clone(words[1:]), *e})
		}
		return err
	}
	return fmt.Errorf("nuisance edit needs one of the verbs %s", strings.Join(names, ", "))
}

// selects reports whether an edit begins with a process and a channel.
func (v verb) selects() bool { return strings.HasPrefix(v.usage, "PROCESS") }

func (e *editor) run(v verb, words []string) error {
	if err := e.selectAndApply(v, words); err != nil {
		return fmt.Errorf("nuisance edit %s: %w", v.name, err)
	}
	return nil
}

func (e *editor) selectAndApply(v verb, words []string) error {
	count := len(strings.Fields(v.usage))
	if len(words) < count {
		return fmt.Errorf("it needs the arguments %s", v.usage)
	}
	args := words[:count]
	e.options = words[count:]
	if !v.selects() {
		return v.apply(e, args)
	}
	process, errProcess := e.wholeMatch(args[0])
	channel, errChannel := e.wholeMatch(strings.ReplaceAll(args[1], "+", `\+`))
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

// wholeMatch returns a test for the names that a regular expression, or a lone *, matches. Combine takes
// the first match at the start of a name and asks whether that is all of it, so W|WW does not match WW.
func (e *editor) wholeMatch(pattern string) (func(string) bool, error) {
	if pattern == "*" {
		return func(string) bool { return true }, nil
	}
	first, errFirst := regexp.Compile("^(?:" + pattern + ")")
	whole, errWhole := regexp.Compile("^(?:" + pattern + ")$")
	if errFirst != nil || errWhole != nil {
		return nil, fmt.Errorf("%.80q is not a regular expression that can be read; write .* for any text, and use no lookahead", pattern)
	}
	missed := map[string]bool{}
	return func(name string) bool {
		matches := first.FindString(name) == name
		if !matches && !missed[name] && whole.MatchString(name) {
			missed[name] = true
			e.notef(e.line, "as in Combine, the pattern %q misses %q, since it first matches a part of it; put longer names first", pattern, name)
		}
		return matches
	}, nil
}

func (e *editor) has(option string) bool { return slices.Contains(e.options, option) }

func (e *editor) matching(pattern string) ([]*nuisance, error) {
	matches, err := e.wholeMatch(pattern)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(e.nuisances), func(n *nuisance) bool { return !matches(n.name) }), nil
}

// nothingFound is an error unless the line says ifexists. Where Combine only warns, it is a note.
func (e *editor) nothingFound(name string, tolerated bool) error {
	e.missed = true
	switch {
	case e.has("ifexists") || e.lenient:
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
