package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Renaming maps old names to new ones. The name of a per-bin set stands for all its elements.
type Renaming struct {
	Channels, Samples, Parameters map[string]string
}

// withNames changes names, each of which must exist. Parameters that end with the same name
// become one, which correlates them; their constraints must agree.
func (m *Model) withNames(r Renaming) (*Model, error) {
	err := cmp.Or(
		requireNames("channel", r.Channels, m.ChannelNames()),
		requireNames("sample", r.Samples, m.sampleNames()),
		requireNames("parameter", r.Parameters, m.parameterAndSetNames()),
	)
	if err != nil {
		return nil, err
	}
	renamed := m.renamed(r)
	if err := renamed.mergeParameters(); err != nil {
		return nil, err
	}
	return renamed, renamed.Validate()
}

func requireNames(kind string, renaming map[string]string, names []string) error {
	for _, old := range slices.Sorted(maps.Keys(renaming)) {
		if !slices.Contains(names, old) {
			return fmt.Errorf("there is no %s %q to rename; %s", kind, old, suggest.Phrase(old, names))
		}
	}
	return nil
}

func (r Renaming) parameter(name string) string {
	if renamed, ok := r.Parameters[name]; ok {
		return renamed
	}
	if set, i, ok := SplitElement(name); ok && r.Parameters[set] != "" {
		return Element(r.Parameters[set], i)
	}
	return name
}

// renamed returns a clone with other names, whose lists of modifiers may be changed too.
func (m *Model) renamed(r Renaming) *Model {
	edited := m.clone()
	pois := m.POIs()
	for i, name := range pois {
		pois[i] = r.parameter(name)
	}
	edited.setPOIs(pois)
	for i, p := range m.Parameters {
		edited.Parameters[i].Name = r.parameter(p.Name)
	}
	for i, c := range m.Channels {
		edited.Channels[i].Name = cmp.Or(r.Channels[c.Name], c.Name)
	}
	one := func(name *string) { *name = r.parameter(*name) }
	all := func(names *[]string) { *names = changed(*names, one) }
	edited.Penalties = changed(m.Penalties, func(p *Penalty) { all(&p.Parameters) })
	for s := range edited.samples {
		s.Name = cmp.Or(r.Samples[s.Name], s.Name)
		s.Factors = changed(s.Factors, func(f *Factor) { one(&f.Parameter) })
		s.Rates = changed(s.Rates, func(rate *Rate) { one(&rate.Parameter) })
		s.Shapes = changed(s.Shapes, func(shape *Shape) { one(&shape.Parameter) })
		s.Formulas = changed(s.Formulas, func(f *Formula) { all(&f.Parameters) })
		s.Density = s.Density.edited(func(d *Density) {
			one(&d.Index)
			d.Arguments = changed(d.Arguments, func(f *Formula) { all(&f.Parameters) })
		})
		s.BinFactors = changed(s.BinFactors, func(f *BinFactor) { all(&f.Parameters) })
		s.BinErrors = changed(s.BinErrors, func(e *BinError) { all(&e.Parameters) })
	}
	return edited
}

// changed returns a copy of a list that may be shared, with a change made to each item.
func changed[T any](list []T, change func(*T)) []T {
	list = slices.Clone(list)
	for i := range list {
		change(&list[i])
	}
	return list
}

// A conflict says why parameters of one name cannot become one.
type conflict struct{ parameter, reason string }

func (c conflict) Error() string {
	return fmt.Sprintf("the parameters named %q %s; keep them apart with the option Separate, or make them agree", c.parameter, c.reason)
}

// mergeParameters makes one parameter of those with the same name. It has the first's initial value, if its bounds allow.
func (m *Model) mergeParameters() error {
	var merged []Parameter
	var widened []string
	index := make(map[string]int)
	for _, p := range m.Parameters {
		i, seen := index[p.Name]
		if !seen {
			index[p.Name], merged = len(merged), append(merged, p)
			continue
		}
		first := &merged[i]
		switch {
		case first.Constraint != p.Constraint:
			return conflict{p.Name, "have different constraints"}
		case len(first.Choices) != len(p.Choices):
			return conflict{p.Name, "have different choices"}
		case first.Fixed != p.Fixed || p.Fixed && first.Init != p.Init:
			return conflict{p.Name, "are not fixed alike"}
		}
		differed := first.mergeBounds(p)
		if differed && !p.Fixed {
			widened = append(widened, p.Name)
		}
		first.Groups = slices.Compact(slices.Sorted(slices.Values(slices.Concat(first.Groups, p.Groups))))
	}
	m.Parameters = merged
	if widened != nil {
		m.Notes = append(m.Notes, "parameters of one name had different bounds, and now have the widest of those that are stated: "+suggest.List(widened))
	}
	return nil
}

// mergeBounds gives p the widest of the bounds that p and other state. If neither states any, the
// physical limits of both apply. It reports whether stated bounds differed from the other's.
func (p *Parameter) mergeBounds(other Parameter) (differed bool) {
	isStated := func(q Parameter) bool { return q.Customary == [2]float64{} }
	differed = p.Min != other.Min || p.Max != other.Max
	p.Strict = p.Strict || other.Strict
	switch {
	case isStated(*p) && isStated(other):
		p.Min, p.Max = min(p.Min, other.Min), max(p.Max, other.Max)
	case isStated(other):
		p.Min, p.Max, p.Customary = other.Min, other.Max, other.Customary
	case !isStated(*p):
		p.Min, p.Max = max(p.Min, other.Min), min(p.Max, other.Max)
		p.Customary = [2]float64{min(p.Customary[0], other.Customary[0]), max(p.Customary[1], other.Customary[1])}
		differed = false
	}
	if p.Init < p.Min || p.Init > p.Max {
		p.Init = other.Init
	}
	return differed
}
