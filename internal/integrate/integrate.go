// Package integrate computes one-dimensional integrals by adaptive Gauss-Legendre quadrature.
package integrate

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"
)

const (
	order     = 12
	target    = 1e-13 // the error aimed at, relative to the integral of |f|
	accepted  = 1e-6  // the error above which there is no answer
	maxSplits = 2000
	maxDepth  = 300
)

// A piece is an interval, with the integral of a function over it.
type piece struct {
	f                            func(float64) float64
	from, to, value, uncertainty float64
	depth                        int
}

func newPiece(f func(float64) float64, from, to float64, depth int) piece {
	middle := from + (to-from)/2
	value := Fixed(f, from, middle) + Fixed(f, middle, to)
	return piece{f, from, to, value, math.Abs(value - Fixed(f, from, to)), depth}
}

// Over returns the integral of f from the first of the ascending breakpoints to the last, or NaN if it
// does not converge. They should mark where f changes; the outer two may be infinite if
// at least two others are not. f may have integrable singularities at breakpoints.
func Over(f func(float64) float64, breakpoints ...float64) float64 {
	_, total := refine(divide(f, breakpoints))
	return total
}

// Pieces is Over for finite breakpoints. It also returns the ends of pieces on which Fixed is accurate, and their integrals.
func Pieces(f func(float64) float64, breakpoints []float64) (ends, values []float64, total float64) {
	pieces, total := refine(divide(f, breakpoints))
	slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.from, b.from) })
	ends = []float64{breakpoints[0]}
	for _, p := range pieces {
		ends, values = append(ends, p.to), append(values, p.value)
	}
	return ends, values, total
}

func divide(f func(float64) float64, breakpoints []float64) (pieces []piece) {
	points := slices.Compact(slices.Clone(breakpoints))
	for i := range len(points) - 1 {
		switch from, to := points[i], points[i+1]; {
		case math.IsInf(from, -1) && len(points) > 2:
			pieces = append(pieces, newPiece(tail(f, to, to-points[i+2]), 0, 1, 0))
		case math.IsInf(to, 1) && len(points) > 2:
			pieces = append(pieces, newPiece(tail(f, from, from-points[i-1]), 0, 1, 0))
		default:
			pieces = append(pieces, newPiece(f, from, to, 0))
		}
	}
	return pieces
}

// A Rule is Gauss and Legendre's on [0, 1].
type Rule struct{ Nodes, Weights []float64 }

// NewRule returns the rule with n nodes.
func NewRule(n int) Rule {
	r := Rule{make([]float64, n), make([]float64, n)}
	quad.Legendre{}.FixedLocations(r.Nodes, r.Weights, 0, 1)
	return r
}

var usualRule = sync.OnceValue(func() Rule { return NewRule(order) })

// Fixed applies one Gauss-Legendre rule to a finite interval.
func Fixed(f func(float64) float64, from, to float64) float64 {
	if from == to {
		return 0
	}
	rule, sum := usualRule(), 0.0
	for i, t := range rule.Nodes {
		sum += rule.Weights[i] * f(from+t*(to-from))
	}
	return sum * (to - from)
}

// tail maps the half-line that starts at edge, in the direction of scale, onto (0, 1].
func tail(f func(float64) float64, edge, scale float64) func(float64) float64 {
	return func(t float64) float64 { return f(edge+scale*(1-t)/t) * math.Abs(scale) / t / t }
}

// divisible reports whether the nodes in the halves of p would still differ from their ends.
func (p *piece) divisible() bool {
	return p.depth < maxDepth && p.to-p.from > 1e-13*max(math.Abs(p.from), math.Abs(p.to))
}

// refine halves the worst piece until the error is small enough, as QUADPACK's QAG does (Piessens et al., Springer, 1983).
func refine(pieces []piece) ([]piece, float64) {
	for splits := 0; ; splits++ {
		var total, size, uncertainty, reducible float64
		worst := -1
		for i := range pieces {
			p := &pieces[i]
			total, size, uncertainty = total+p.value, size+math.Abs(p.value), uncertainty+p.uncertainty
			if p.divisible() {
				reducible += p.uncertainty
				if worst < 0 || p.uncertainty > pieces[worst].uncertainty {
					worst = i
				}
			}
		}
		if !(reducible > target*size) || splits == maxSplits {
			if !(uncertainty <= accepted*size) || math.IsInf(total, 0) {
				total = math.NaN()
			}
			return pieces, total
		}
		halved := pieces[worst]
		middle := halved.from + (halved.to-halved.from)/2
		pieces[worst] = newPiece(halved.f, halved.from, middle, halved.depth+1)
		pieces = append(pieces, newPiece(halved.f, middle, halved.to, halved.depth+1))
	}
}
