package formula

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
)

// A Monomial is a coefficient times a product of variables. Their indices are in order, and repeat for a power.
type Monomial struct {
	Coefficient float64
	Variables   []int
}

// A Polynomial is a sum of monomials, no two of which have the same variables.
type Polynomial []Monomial

// Beyond these, an expansion costs more than the formula does. Two couplings to the fourth power have degree 8.
const mostMonomials, highestDegree = 512, 8

// Polynomial returns the formula multiplied out, or nil if it is no polynomial of a modest size.
func (f *Formula) Polynomial() Polynomial {
	expanded := make([]Polynomial, len(f.steps))
	for i, s := range f.steps {
		switch s.kind {
		case constant:
			expanded[i] = Polynomial{{Coefficient: s.constant}}
		case variable:
			expanded[i] = Polynomial{{1, []int{s.operands[0]}}}
		case call:
			expanded[i] = s.expand(expanded[s.operands[0]], expanded[s.operands[s.arity-1]])
		}
		if expanded[i] == nil || slices.ContainsFunc(expanded[i], func(m Monomial) bool { return !finite.Is(m.Coefficient) }) {
			return nil
		}
	}
	return expanded[len(expanded)-1]
}

// expand applies a call to its first and last operands.
func (s *step) expand(x, y Polynomial) Polynomial {
	switch a, b := x.constant(), y.constant(); {
	case !math.IsNaN(a + b):
		value, _, _ := s.function(a, b)
		return Polynomial{{Coefficient: value}}
	case s.name == "+" || s.name == "-":
		_, dx, dy := s.function(0, 0)
		if s.arity == 1 {
			return x.scaled(dx)
		}
		return slices.Clone(x).plus(y.scaled(dy)...)
	case s.name == "*" || s.name == "sq":
		return x.Times(y)
	case s.name == "/":
		return x.scaled(1 / b)
	case s.name == "pow" && b >= 1 && b <= highestDegree && b == math.Round(b):
		product := x
		for range int(b) - 1 {
			product = product.Times(x)
		}
		return product
	}
	return nil
}

// constant returns the polynomial's value, or NaN if it has a variable.
func (p Polynomial) constant() float64 {
	if len(p) == 1 && len(p[0].Variables) == 0 {
		return p[0].Coefficient
	}
	return math.NaN()
}

func (p Polynomial) scaled(factor float64) Polynomial {
	return p.Times(Polynomial{{Coefficient: factor}})
}

// plus may change p.
func (p Polynomial) plus(terms ...Monomial) Polynomial {
	for _, term := range terms {
		if k := slices.IndexFunc(p, func(m Monomial) bool { return slices.Equal(m.Variables, term.Variables) }); k >= 0 {
			p[k].Coefficient += term.Coefficient
		} else {
			p = append(p, term)
		}
	}
	return p
}

// Times returns the product. It is nil if that is too large, or if either factor is nil.
func (p Polynomial) Times(q Polynomial) (product Polynomial) {
	for _, a := range p {
		for _, b := range q {
			variables := slices.Concat(a.Variables, b.Variables)
			slices.Sort(variables)
			product = product.plus(Monomial{a.Coefficient * b.Coefficient, variables})
			if len(product) > mostMonomials || len(variables) > highestDegree {
				return nil
			}
		}
	}
	return product
}
