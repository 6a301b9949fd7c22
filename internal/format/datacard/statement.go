package datacard

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// keywords lists the second words of the lines below the rate line.
func keywords() []string {
	return []string{
		"lnN", "shape", "lnU", "gmN", "gmM", "trG", "unif", "param",
		"shape?", "shapeN", "shapeN?", "shapeU", "shapeU?", "shapeNU", "shape2", "shape2?", "shapeN2", "shapeN2?",
		"rateParam", "extArg", "flatParam", "group", "autoMCStats", "edit",
		"discrete", "constr", "dFD", "dFD2", "shapeL",
	}
}

// keyword returns a word as keywords spells it, or "".
func keyword(word string) string {
	for _, k := range keywords() {
		if strings.EqualFold(k, word) {
			return k
		}
	}
	return ""
}

func isStatement(l line) bool { return len(l.words) > 1 && keyword(l.words[1]) != "" }

// readStatement reads a line below the rate line: a name, a keyword and its arguments.
func (c *card) readStatement(l line) error {
	if len(l.words) < 2 {
		return fmt.Errorf("%.40q stands alone; complete the line, or start it with # if it is a comment", l.words[0])
	}
	kind, args := keyword(l.words[1]), l.words[2:]
	if kind == "autoMCStats" {
		return c.readMCStats(l.number, l.words[0], args)
	}
	name := c.parameterName(l)
	switch kind {
	case "":
		return fmt.Errorf("%.40q is no type of nuisance (a comment starts with #); %s", l.words[1], suggest.Phrase(l.words[1], keywords()))
	case "discrete":
		c.discrete = append(c.discrete, name)
		return nil
	case "constr":
		return c.readConstr(l.number, name, args)
	case "dFD", "dFD2", "shapeL":
		return fmt.Errorf("%q has the type %s, which is not supported; use lnN, lnU, gmN, shape or param", name, kind)
	case "rateParam":
		return c.readRateParam(l.number, name, args)
	case "extArg":
		return c.readExtArg(l.number, name, args)
	case "flatParam":
		c.flat = append(c.flat, name)
		return nil
	case "group":
		return c.readGroup(l.number, name, args)
	case "edit":
		c.kmax = count{} // Combine no longer counts the nuisances.
		return c.edit(l.number, args)
	}
	if err := c.readNuisance(&nuisance{line: l.number, name: name, kind: kind}, args); err != nil {
		return fmt.Errorf("%s %q: %w", kind, name, err)
	}
	return nil
}

// parameterName returns a line's first word as Combine takes it.
func (c *card) parameterName(l line) string {
	name, nofloat := strings.CutSuffix(l.words[0], "[nofloat]")
	if name == "" || '0' <= name[0] && name[0] <= '9' {
		name = "theta" + name
	}
	if nofloat {
		c.notef(l.number, "%q is profiled despite [nofloat], as in Combine's asymptotic methods; the option Fix holds it", name)
	}
	return name
}

// A group is one "name group = members" or "name group += members" line.
type group struct {
	line    int
	name    string
	members []string
}

func (c *card) readGroup(number int, name string, args []string) error {
	defined := slices.ContainsFunc(c.groups, func(g group) bool { return g.name == name })
	switch {
	case len(args) == 0 || args[0] != "=" && args[0] != "+=":
		return errors.New("write NAME group = NUISANCE..., with spaces around = or +=")
	case args[0] == "=" && defined:
		return fmt.Errorf("group %q is defined already; add to it with +=", name)
	case args[0] == "+=" && !defined:
		return fmt.Errorf("group %q is not defined yet; start it with =", name)
	}
	c.groups = append(c.groups, group{number, name, slices.Clone(args[1:])})
	return nil
}

func (c *card) channelNames() []string {
	names := make([]string, len(c.channels))
	for i, ch := range c.channels {
		names[i] = ch.name
	}
	return names
}
