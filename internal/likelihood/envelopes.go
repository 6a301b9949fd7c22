package likelihood

import (
	"slices"

	"github.com/wilks-hep/wilks/model"
)

// An Envelope is a discrete parameter, with the parameters that come and go with each of its values.
type Envelope struct {
	Index int
	// Parts is empty if no density takes the index.
	Parts [][]int
}

// A pick is a value of a discrete parameter.
type pick struct{ index, value int }

// addEnvelopes lists those of a model.
func (l *Likelihood) addEnvelopes(m *model.Model) {
	if !slices.ContainsFunc(m.Parameters, func(p model.Parameter) bool { return p.Choices != nil }) {
		return
	}
	places := make(map[string]int, len(m.Parameters))
	for i, p := range m.Parameters {
		places[p.Name] = i
	}
	alternatives := m.Alternatives()
	l.pickedBy = make([][]pick, len(m.Parameters))
	for index, p := range m.Parameters {
		if p.Choices == nil {
			continue
		}
		e := Envelope{index, make([][]int, len(alternatives[p.Name]))}
		for k, names := range alternatives[p.Name] {
			for _, name := range names {
				i := places[name]
				e.Parts[k], l.pickedBy[i] = append(e.Parts[k], i), append(l.pickedBy[i], pick{index, k})
			}
		}
		l.Envelopes = append(l.Envelopes, e)
		if !p.Fixed {
			l.Switches += max(len(e.Parts)-1, 0)
		}
	}
}

// Unchosen reports whether a parameter belongs only to functions that x does not choose.
func (l *Likelihood) Unchosen(parameter int, x []float64) bool {
	return l.pickedBy != nil && l.pickedBy[parameter] != nil &&
		!slices.ContainsFunc(l.pickedBy[parameter], func(p pick) bool { return x[p.index] == float64(p.value) })
}

// Adjusts reports whether a fit that ends at x has moved a parameter in steps: whether it is continuous, and is not Unchosen.
func (l *Likelihood) Adjusts(parameter int, x []float64) bool {
	return l.Parameters[parameter].Choices == nil && !l.Unchosen(parameter, x)
}

// SameChoices reports whether two points agree in every discrete parameter.
func (l *Likelihood) SameChoices(a, b []float64) bool {
	return !slices.ContainsFunc(l.Envelopes, func(e Envelope) bool { return a[e.Index] != b[e.Index] })
}

// CopyChoices gives dst the discrete parameters of another point.
func (l *Likelihood) CopyChoices(dst, x []float64) {
	for _, e := range l.Envelopes {
		dst[e.Index] = x[e.Index]
	}
}

// PenaltyOf returns what -ln L gains from one value of a discrete parameter.
func (l *Likelihood) PenaltyOf(index, value int) (sum float64) {
	for _, c := range l.choiceCosts {
		if c.index == index {
			sum += c.least + c.excess[value]
		}
	}
	return sum
}

// Penalised reports whether a penalty may take the best fit to Asimov data away from the point that made them.
func (l *Likelihood) Penalised() bool { return l.Penalties+l.Switches > 0 }

// FitCost is Cost for the evaluations that one of a fit's stands for, since it tries each other choice.
func (l *Likelihood) FitCost() float64 { return l.Cost() * float64(1+l.Switches) }

// An offset is a function of one parameter that the Objective gains.
type offset struct {
	parameter int
	at        func(float64) (value, slope float64)
}

// Choosing returns the likelihood whose discrete parameters are fixed as in x, and so are the free parameters of the other
// functions. Its Objective gains a function of one parameter, unless that is nil. The Fisher matrix leaves the function out.
func (l Likelihood) Choosing(x []float64, parameter int, gain func(float64) (value, slope float64)) *Likelihood {
	l.Parameters, l.Switches, l.offset = slices.Clone(l.Parameters), 0, offset{parameter, gain}
	for i, p := range l.Parameters {
		if !l.Adjusts(i, x) && p.Constraint.Shape == model.Unconstrained {
			l.Parameters[i].Fixed, l.Parameters[i].Init = true, x[i]
		}
	}
	return &l
}

// evaluate returns the offset at x, and adds its slope to the gradient.
func (o offset) evaluate(x, gradient []float64) float64 {
	if o.at == nil {
		return 0
	}
	value, slope := o.at(x[o.parameter])
	gradient[o.parameter] += slope
	return value
}
