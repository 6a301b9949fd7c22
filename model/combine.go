package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Part is one of the models of a combination.
type Part struct {
	Model *Model
	// Label, if not empty, goes before the names of its channels: LABEL_SR.
	Label string
}

// CombineOptions say which parameters the parts share. The zero value shares those of one name.
type CombineOptions struct {
	// Separate holds patterns of parameters of which each part keeps its own,
	// named NAME_LABEL, or NAME_1, NAME_2 and so on where there is no label.
	Separate []string
	// Rename applies after the labels and Separate, and before parameters are matched.
	Rename Renaming
	// POI names the parameter of interest. It is needed only if the parts name different ones.
	POI string
}

// Combine joins models whose channels hold different events. Parameters of one name become one.
// The exception is constrained per-bin parameters, which each part keeps to itself: they measure
// its own simulation, and often have the same names by default. If any part has Asimov data, the whole is marked so.
func Combine(parts []Part, options CombineOptions) (*Model, error) {
	if len(parts) == 0 {
		return nil, errors.New("there is no model to combine")
	}
	taken := make(map[string]bool)
	for _, part := range parts {
		for _, name := range part.Model.parameterAndSetNames() {
			taken[name] = true
		}
	}
	separate, err := separateNames(parts, options.Separate, slices.Sorted(maps.Keys(taken)))
	if err != nil {
		return nil, err
	}
	joined := new(Model)
	pois := make(map[string]bool)
	for i, part := range parts {
		m := part.Model.renamed(part.renaming(cmp.Or(part.Label, strconv.Itoa(i+1)), separate, taken))
		joined.Channels, joined.Parameters = append(joined.Channels, m.Channels...), append(joined.Parameters, m.Parameters...)
		joined.Notes = append(joined.Notes, m.Notes...)
		joined.Asimov = joined.Asimov || m.Asimov
		if m.POI != "" {
			joined.POI, pois[options.Rename.parameter(m.POI)] = cmp.Or(joined.POI, m.POI), true
		}
	}
	if name, repeated := firstRepeated(joined.ChannelNames()); repeated {
		return nil, fmt.Errorf("more than one model has a channel %q; label them, as in a=first.json b=second.json", name)
	}
	if len(pois) > 1 && options.POI == "" {
		return nil, fmt.Errorf("the models' parameters of interest are %s; make them one with the option Rename, or choose one with the option POI",
			suggest.List(slices.Sorted(maps.Keys(pois))))
	}
	joined, err = joined.withNames(options.Rename)
	if err != nil || options.POI == "" {
		return joined, err
	}
	return joined.WithPOI(options.POI)
}

// separateNames returns the parameters and sets of which each part keeps its own.
func separateNames(parts []Part, patterns, names []string) (map[string]bool, error) {
	separate, err := matchNames("parameter", patterns, names)
	if err != nil {
		return nil, err
	}
	owner := make(map[string]int) // of each constrained set
	for i, part := range parts {
		for _, p := range part.Model.Parameters {
			set, _, isElement := SplitElement(p.Name)
			if !isElement || p.Constraint.Shape == Unconstrained {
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

func (part Part) renaming(suffix string, separate, taken map[string]bool) Renaming {
	r := Renaming{Channels: map[string]string{}, Parameters: map[string]string{}}
	for _, c := range part.Model.Channels {
		if part.Label != "" {
			r.Channels[c.Name] = part.Label + "_" + c.Name
		}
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
