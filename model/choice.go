package model

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// Alternatives lists, for each discrete parameter that a density takes and each of its values, the parameters that
// only Choices take and which that value puts to use.
func (m *Model) Alternatives() map[string][][]string {
	bare := m.clone()
	for s := range bare.samples {
		s.Density = s.Density.edited(func(d *Density) {
			if d.Kind == Choice {
				d.Parts = nil
			}
		})
	}
	elsewhere, alternatives := bare.usedParameters(), map[string][][]string{}
	for s := range m.samples {
		for d := range s.Density.All {
			if d.Kind != Choice {
				continue
			}
			if alternatives[d.Index] == nil {
				alternatives[d.Index] = make([][]string, len(d.Parts))
			}
			for k, known := range alternatives[d.Index] {
				own := slices.DeleteFunc(d.Parts[k].Parameters(), func(name string) bool { return elsewhere[name] || slices.Contains(known, name) })
				alternatives[d.Index][k] = append(known, own...)
			}
		}
	}
	return alternatives
}

// WithChoice holds the discrete parameters that match a pattern at the choice that has a name.
func (m *Model) WithChoice(pattern, name string) (*Model, error) {
	var refusal error
	edited, err := m.editParameters(pattern, func(p *Parameter) {
		value := slices.Index(p.Choices, name)
		switch {
		case refusal != nil:
		case p.Choices == nil:
			refusal = fmt.Errorf("%q is not discrete, so it cannot be held at %q; give it a finite number, or hold it at its best fit", p.Name, name)
		case value < 0:
			refusal = fmt.Errorf("%q has no choice %q; %s", p.Name, name, suggest.Phrase(name, p.Choices))
		default:
			p.fixAt(float64(value))
		}
	})
	if refusal != nil {
		return nil, refusal
	}
	return edited, err
}
