package datacard

import (
	"fmt"
	"maps"
	"slices"
)

// A deck is the cards that are read together, by the rules of combineCards.py. Wildcards in rateParam and autoMCStats
// lines, and edits that name a process and a channel, keep to their card. Names, groups and the other edits span all.
type deck []*card

func parseDeck(sources []Source, separate []string) (d deck, err error) {
	d = make(deck, len(sources))
	for i, source := range sources {
		if d[i], err = source.parse(len(d) > 1); err != nil {
			return nil, err
		}
	}
	if err := d.checkSignals(); err != nil {
		return nil, err
	}
	for _, name := range []string{"rename", "changepdf", "freeze"} { // the order in which combineCards.py writes them
		for _, c := range d {
			for _, b := range c.broadcasts {
				if b.name == name && err == nil {
					err = d.spread(b, separate)
				}
			}
		}
	}
	return d, err
}

// each visits the cards until one gives an error, which it names.
func (d deck) each(visit func(*card) error) error {
	for _, c := range d {
		if err := visit(c); err != nil {
			return c.named(err)
		}
	}
	return nil
}

// variables yields those of all cards.
func (d deck) variables(yield func(*card, *variable) bool) {
	for _, c := range d {
		for _, v := range c.variables {
			if !yield(c, v) {
				return
			}
		}
	}
}

func (d deck) checkSignals() error {
	type role struct {
		signal bool
		file   string
	}
	roles := map[string]role{}
	return d.each(func(c *card) error {
		for _, col := range c.columns {
			if earlier, ok := roles[col.process]; ok && earlier.signal != col.signal {
				return fmt.Errorf("process %q is a signal in one of this card and %s, and a background in the other; rename one", col.process, earlier.file)
			}
			roles[col.process] = role{col.signal, c.name}
		}
		return nil
	})
}

// A broadcast is an edit that names no process and no channel, with the editor that made it in its own card.
type broadcast struct {
	verb
	words []string
	first editor
}

func (b broadcast) equals(other broadcast) bool {
	return b.name == other.name && slices.Equal(b.words, other.words)
}

// spread makes an edit in the cards in which the same line has not made it already. It is a fault only if no card has what it names.
func (d deck) spread(b broadcast, separate []string) error {
	own, missed, sparing := b.first.card, true, b.first.sparing
	others := d.seenFrom(own, separate)
	for i, c := range others {
		if k := slices.IndexFunc(c.broadcasts, b.equals); k >= 0 && !c.broadcasts[k].first.missed {
			missed, others[i] = false, nil
		} else if b.name == "freeze" { // A trial tells whether the pattern matches a free parameter.
			trial := editor{card: &card{variables: c.variables, flat: c.flat, discrete: c.discrete, frozen: map[string]bool{}}, lenient: true}
			sparing = sparing || trial.run(b.verb, b.words) == nil && trial.sparing
		}
	}
	for i, c := range others {
		if c == nil {
			continue
		}
		quiet := *c // Its notes would cite no line of this card.
		e := editor{card: &quiet, lenient: true, sparing: sparing}
		if err := e.run(b.verb, b.words); err != nil {
			return own.named(at(b.first.line, fmt.Errorf("in %s: %w", c.name, err)))
		}
		maps.Copy(d[i].frozen, c.frozen)
		missed = missed && e.missed
		if !e.missed && c != own {
			own.notef(b.first.line, "as after combineCards.py, this edit acts on %s too", c.name)
		}
	}
	if !missed {
		return nil
	}
	strict := editor{card: &card{frozen: map[string]bool{}}, line: b.first.line}
	err := strict.run(b.verb, b.words)
	own.notes = append(own.notes, strict.notes...)
	return own.named(at(b.first.line, err))
}

// seenFrom returns the deck without the other cards' lines on the names that each card keeps to itself.
func (d deck) seenFrom(own *card, separate []string) deck {
	hidden := func(name string) bool {
		return slices.ContainsFunc(separate, func(pattern string) bool { return matchesWildcard(pattern, name) })
	}
	seen := slices.Clone(d)
	for i, c := range d {
		if c == own || separate == nil {
			continue
		}
		view := *c
		view.notes, view.frozen = nil, maps.Clone(c.frozen)
		view.nuisances = slices.DeleteFunc(slices.Clone(c.nuisances), func(n *nuisance) bool { return hidden(n.name) })
		view.variables = slices.DeleteFunc(slices.Clone(c.variables), func(v *variable) bool {
			return hidden(v.Name) || slices.ContainsFunc(v.arguments, hidden)
		})
		view.imported = slices.DeleteFunc(slices.Clone(c.imported), func(v imported) bool { return hidden(v.name) })
		view.groups = slices.Clone(c.groups)
		for k, g := range view.groups {
			view.groups[k].members = slices.DeleteFunc(slices.Clone(g.members), hidden)
		}
		maps.DeleteFunc(view.frozen, func(name string, _ bool) bool { return hidden(name) })
		seen[i] = &view
	}
	return seen
}
