package likelihood

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// BoundNotes says which parameters a stated bound holds in some fits, and which lie beyond where other tools stop them.
func (l *Likelihood) BoundNotes(fitted ...[]float64) (notes []string) {
	var held, beyond []string
	for i, p := range l.Parameters {
		low, high := p.Span()
		switch {
		case i == l.POI:
			if slices.ContainsFunc(fitted, func(x []float64) bool { return x[i] >= p.Max && !p.Fixed }) {
				held = append(held, p.Name)
			}
		case slices.ContainsFunc(fitted, func(x []float64) bool { return p.HeldAt(x[i]) }):
			held = append(held, p.Name)
		case slices.ContainsFunc(fitted, func(x []float64) bool { return x[i] > high || x[i] < low && x[i] != 0 }):
			beyond = append(beyond, p.Name)
		}
	}
	if held != nil {
		notes = append(notes, "a bound holds "+suggest.List(held)+" in a fit that the result rests on; unless that bound is meant, widen it with the option Bounds")
	}
	if beyond != nil {
		notes = append(notes, "a fit took "+suggest.List(beyond)+" beyond the default range of other tools, which stop there and so give other numbers")
	}
	return notes
}
