package likelihood

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// IsPOI reports whether a parameter is of interest.
func (l *Likelihood) IsPOI(parameter int) bool {
	return slices.ContainsFunc(l.POIs, func(poi Interest) bool { return poi.Parameter == parameter })
}

// IsStrength reports whether it is a signal strength too.
func (l *Likelihood) IsStrength(parameter int) bool {
	return slices.ContainsFunc(l.POIs, func(poi Interest) bool { return poi.Parameter == parameter && poi.Strength })
}

// HeldAt reports whether a stated bound holds a parameter at a fitted value. Tests may take a signal strength
// below a lower bound that is not strict.
func (l *Likelihood) HeldAt(parameter int, value float64) bool {
	p := l.stated[parameter]
	return p.HeldAt(value) && (!l.IsStrength(parameter) || p.Strict || value >= p.Max)
}

// BoundNotes says which parameters a stated bound or a formula holds in some fits, and which lie beyond where other tools stop them.
func (l *Likelihood) BoundNotes(fitted ...[]float64) (notes []string) {
	var held, beyond []string
	for i, p := range l.Parameters {
		low, high := p.Span()
		switch {
		case slices.ContainsFunc(fitted, func(x []float64) bool { return l.Adjusts(i, x) && l.HeldAt(i, x[i]) }):
			held = append(held, p.Name)
		case l.IsPOI(i):
		case slices.ContainsFunc(fitted, func(x []float64) bool { return l.Adjusts(i, x) && (x[i] > high || x[i] < low && x[i] != 0) }):
			beyond = append(beyond, p.Name)
		}
	}
	if held != nil {
		notes = append(notes, "a bound holds "+suggest.List(held)+" in a fit that the result rests on; unless that bound is meant, widen it with the option Bounds")
	}
	for _, i := range l.Floored() {
		if slices.ContainsFunc(fitted, func(x []float64) bool { return l.Adjusts(i, x) && x[i] <= l.Parameters[i].Min }) {
			notes = append(notes, l.FloorNote(i))
		}
	}
	if edge := l.AtEdge(fitted...); edge != nil {
		notes = append(notes, "a fit that the result rests on took "+suggest.List(edge)+" to the edge of where a formula is defined")
	}
	if beyond != nil {
		notes = append(notes, "a fit took "+suggest.List(beyond)+" beyond the default range of other tools, which stop there and so give other numbers")
	}
	return notes
}
