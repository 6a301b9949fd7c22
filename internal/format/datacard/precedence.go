package datacard

import (
	"fmt"
	"slices"
)

// A reach is the channels and the processes that a rateParam line matches, each by its position in the card, in order.
type reach struct{ channels, processes []int }

// definitions returns the line that defines each name: the last extArg, or else the rateParam that Combine meets first.
// Where that is not the first in the card and their ranges differ, either could be meant.
func (c *card) definitions() (map[string]*variable, error) {
	chosen, disputed := map[string]*variable{}, map[string]bool{}
	for _, v := range c.variables {
		disputed[v.Name] = disputed[v.Name] || chosen[v.Name] != nil && !v.sameAs(chosen[v.Name])
		chosen[v.Name] = v
	}
	clear(chosen)
	for _, v := range c.variables {
		earlier := chosen[v.Name]
		if err := c.checkAlike(v, earlier); err != nil {
			return nil, err
		}
		switch {
		case earlier == nil, v.external:
			chosen[v.Name] = v
		case earlier.external || !disputed[v.Name] || slices.Compare(c.rank(v), c.rank(earlier)) >= 0:
		case v.Min != earlier.Min || v.Max != earlier.Max:
			return nil, at(v.line, fmt.Errorf("%q has another range on line %d, which comes first, but Combine takes this one, "+
				"as this channel and process were named earlier; give both lines one range", v.Name, earlier.line))
		default:
			chosen[v.Name] = v
		}
	}
	return chosen, nil
}

// definitions chooses between the cards' own. As after combineCards.py, the last card's extArg wins, or else the first card's rateParam.
func (d deck) definitions() (map[string]*variable, error) {
	chosen := map[string]*variable{}
	return chosen, d.each(func(c *card) error {
		own, err := c.definitions()
		for _, v := range c.variables {
			if own[v.Name] != v {
				continue
			}
			if err := c.checkAlike(v, chosen[v.Name]); err != nil {
				return err
			}
			if chosen[v.Name] == nil || v.external {
				chosen[v.Name] = v
			}
		}
		return err
	})
}

// checkAlike refuses a formula that has the name of a parameter or of another formula. earlier may be nil.
func (c *card) checkAlike(v, earlier *variable) error {
	switch {
	case earlier == nil:
	case (earlier.expression == "") != (v.expression == ""):
		return at(v.line, fmt.Errorf("%q is both a formula and a parameter, here and on %s; rename one", v.Name, c.cite(earlier.place)))
	case v.expression != "" && !v.sameAs(earlier):
		return at(v.line, fmt.Errorf("%s gives %q another formula; rename one", c.cite(earlier.place), v.Name))
	}
	return nil
}

// rank orders rateParam lines as Combine meets them. It files each under every pair of a channel and
// a process that it matches, and then walks the pairs in the order in which lines first named them.
func (c *card) rank(v *variable) []int {
	for _, u := range c.variables {
		process, sharesProcess := firstInBoth(u.processes, v.processes)
		channel, sharesChannel := firstInBoth(u.channels, v.channels)
		if sharesProcess && sharesChannel {
			return []int{u.line, process, channel}
		}
	}
	return nil
}

// firstInBoth returns the least number that two sorted lists share.
func firstInBoth(a, b []int) (int, bool) {
	if len(a) > len(b) {
		a, b = b, a
	}
	for _, x := range a {
		if _, found := slices.BinarySearch(b, x); found {
			return x, true
		}
	}
	return 0, false
}
