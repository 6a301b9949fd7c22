package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Part is one of the models of a combination.
type Part struct {
	Model *Model
	// Label, if not empty, goes before the names of its channels: LABEL_SR.
	Label string
	// Name is what errors and notes call it, such as the name of its file.
	Name string
}

// CombineOptions say which parameters the parts share. The zero value shares those of one name.
type CombineOptions struct {
	// Separate holds patterns of parameters of which each part keeps its own,
	// named NAME_LABEL, or NAME_1, NAME_2 and so on where there is no label.
	Separate []string
	// Rename applies after the labels and Separate, and before parameters are matched.
	Rename Renaming
	// AnyPOIs lets signal strengths of different names stand side by side, for Model.WithPOI to choose from.
	AnyPOIs bool
}

// Combine joins models whose channels hold different events. Parameters of one name become one.
// The exception is constrained per-bin parameters, which each part keeps to itself: they measure
// its own simulation, and often have the same names by default. If any part has Asimov data, the whole is marked so.
//
// If two channels have one name, the parts without a label get ch1, ch2 and so on, as from combineCards.py.
// The parameters of interest are those of all parts that have a signal.
func Combine(parts []Part, options CombineOptions) (*Model, error) {
	if len(parts) == 0 {
		return nil, errors.New("there is no model to combine")
	}
	parts = slices.Clone(parts)
	taken := make(map[string]bool)
	for i, part := range parts {
		parts[i].Name = cmp.Or(part.Name, part.Label, "model "+strconv.Itoa(i+1))
		if first := parts[0]; part.Model.HasData() != first.Model.HasData() {
			return nil, fmt.Errorf("only one of %s and %s has observed data; give data in both or in neither", first.Name, parts[i].Name)
		}
		for _, name := range part.Model.parameterAndSetNames() {
			taken[name] = true
		}
	}
	separate, err := separateNames(parts, options.Separate, slices.Sorted(maps.Keys(taken)))
	if err != nil {
		return nil, err
	}
	prefixes, notes, err := channelPrefixes(parts)
	if err != nil {
		return nil, err
	}
	joined := &Model{Notes: notes}
	for i, part := range parts {
		m := part.Model.renamed(part.renaming(prefixes[i], cmp.Or(part.Label, strconv.Itoa(i+1)), separate, taken))
		joined.Channels, joined.Parameters = append(joined.Channels, m.Channels...), append(joined.Parameters, m.Parameters...)
		for _, note := range m.Notes {
			if len(parts) > 1 {
				note = part.Name + ": " + note
			}
			joined.Notes = append(joined.Notes, note)
		}
		joined.Penalties = withPenalties(joined.Penalties, m.Penalties...)
		joined.Asimov = joined.Asimov || m.Asimov
		parts[i].Model = m.renamed(options.Rename)
	}
	joined, err = joined.withNames(options.Rename)
	if err != nil {
		return nil, withOwners(err, parts)
	}
	return joined.withPOIsOf(parts, options.AnyPOIs)
}

// withOwners names the parts, if the error is that they disagree on a parameter.
func withOwners(err error, parts []Part) error {
	var c conflict
	if !errors.As(err, &c) {
		return err
	}
	var owners []string
	for _, part := range parts {
		if slices.ContainsFunc(part.Model.Parameters, func(p Parameter) bool { return p.Name == c.parameter }) {
			owners = append(owners, part.Name)
		}
	}
	return fmt.Errorf("in %s, %w", strings.Join(owners, " and "), err)
}

// withPOIsOf takes the parts' parameters of interest. A part's only signal strength must be of interest in all that
// have a signal: r in one and mu in another most likely mean one thing, and would give no combined result.
func (m *Model) withPOIsOf(parts []Part, anyPOIs bool) (*Model, error) {
	var all, active []string
	var signals []Part
	for _, part := range parts {
		own := part.Model.POIs()
		all = append(all, own...)
		if used := part.Model.usedParameters(); slices.ContainsFunc(own, func(name string) bool { return used[name] }) {
			active, signals = append(active, own...), append(signals, part)
		}
	}
	for _, a := range signals {
		lacking := slices.IndexFunc(signals, func(b Part) bool { return !b.Model.IsPOI(a.Model.POI) })
		if !anyPOIs && lacking >= 0 && a.Model.OtherPOIs == nil && a.Model.IsStrength(a.Model.POI) {
			b := signals[lacking]
			return nil, fmt.Errorf("the parameters of interest are %q in %s and %s in %s; make them one with the option Rename, or choose with the option POI",
				a.Model.POI, a.Name, suggest.List(b.Model.POIs()), b.Name)
		}
	}
	m.setPOIs(all)
	if active == nil {
		active = all[:min(len(all), 1)] // a signal may yet be added
	}
	return m.withPOIsNamed(active...), nil
}

// channelPrefixes returns what goes before the names of each part's channels, and a note if it made any up.
func channelPrefixes(parts []Part) (prefixes, notes []string, err error) {
	type owned struct {
		*Channel
		part Part
	}
	clashes := make(map[string][]owned)
	repeated := ""
	for _, part := range parts {
		prefix := ""
		if part.Label != "" {
			prefix = part.Label + "_"
		}
		prefixes = append(prefixes, prefix)
		for k := range part.Model.Channels {
			c := &part.Model.Channels[k]
			name := prefix + c.Name
			for _, earlier := range clashes[name] {
				if part.Label != "" && earlier.part.Label != "" || c.seemsToBe(earlier.Channel) {
					return nil, nil, fmt.Errorf("the channel %q is in both %s and %s, and its events would count twice; remove one or, "+
						"if they are other events, label the models, as in a=first.json b=second.json", name, earlier.part.Name, part.Name)
				}
				repeated = name
			}
			clashes[name] = append(clashes[name], owned{c, part})
		}
	}
	if repeated == "" {
		return prefixes, nil, nil
	}
	for i := range prefixes {
		prefixes[i] = cmp.Or(prefixes[i], "ch"+strconv.Itoa(i+1)+"_")
	}
	return prefixes, []string{fmt.Sprintf("more than one model has a channel %q, so those without a label have ch1_, ch2_ and so on before their channels' names", repeated)}, nil
}

// seemsToBe reports whether two channels hold the same events. A single count may agree by chance, so the samples must then agree too.
func (c *Channel) seemsToBe(other *Channel) bool {
	filled := floats.Count(func(count float64) bool { return count > 0 }, c.Data)
	return slices.Equal(c.Data, other.Data) &&
		(filled > 1 || slices.EqualFunc(c.Samples, other.Samples, func(a, b Sample) bool { return slices.Equal(a.Yields, b.Yields) }))
}

// separateNames returns the parameters and sets of which each part keeps its own.
func separateNames(parts []Part, patterns, names []string) (map[string]bool, error) {
	separate, err := matchNames("parameter", patterns, names)
	if err != nil {
		return nil, err
	}
	owner := make(map[string]int) // of each constrained set
	for i, part := range parts {
		perBin := part.Model.perBinParameters()
		for _, p := range part.Model.Parameters {
			set, _, isElement := SplitElement(p.Name)
			if !isElement && !perBin[p.Name] || p.Constraint.Shape == Unconstrained {
				continue
			}
			if other, owned := owner[set]; owned && other != i {
				separate[set] = true
			}
			owner[set] = i
		}
	}
	return separate, nil
}

// perBinParameters returns those that a BinFactor or a BinError names.
func (m *Model) perBinParameters() map[string]bool {
	found := make(map[string]bool)
	mark := func(names []string) {
		for _, name := range names {
			found[name] = true
		}
	}
	for s := range m.samples {
		for _, f := range s.BinFactors {
			mark(f.Parameters)
		}
		for _, e := range s.BinErrors {
			mark(e.Parameters)
		}
	}
	return found
}

func (part Part) renaming(prefix, suffix string, separate, taken map[string]bool) Renaming {
	r := Renaming{Channels: map[string]string{}, Parameters: map[string]string{}}
	for _, c := range part.Model.Channels {
		r.Channels[c.Name] = prefix + c.Name
	}
	for _, name := range part.Model.parameterAndSetNames() {
		if set, _, isElement := SplitElement(name); separate[name] && (!isElement || !separate[set]) {
			r.Parameters[name] = freshName(name+"_"+suffix, taken)
		}
	}
	return r
}

func firstRepeated(names []string) (string, bool) {
	seen := make(map[string]bool)
	for _, name := range names {
		if seen[name] {
			return name, true
		}
		seen[name] = true
	}
	return "", false
}
