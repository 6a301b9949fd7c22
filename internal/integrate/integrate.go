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

// A Piece is an interval on which Fixed is accurate, and the integral over it.
type Piece struct {
	From, To, Value float64

	uncertainty float64
	depth       int
}

// Over returns the integral of f from the first of the ascending knots to the last, or NaN if it
// does not converge. The knots should mark where f changes; the outer two may be infinite if
// at least two others are not. f may have integrable singularities at knots.
func Over(f func(float64) float64, knots ...float64) float64 {
	knots = slices.Compact(slices.Clone(knots))
	n := len(knots)
	if n < 2 {
		return 0
	}
	var jobs []job
	for i := range n - 1 {
		switch from, to := knots[i], knots[i+1]; {
		case math.IsInf(from, -1) && n > 2:
			jobs = append(jobs, newJob(tail(f, to, to-knots[i+2]), 0, 1, 0))
		case math.IsInf(to, 1) && n > 2:
			jobs = append(jobs, newJob(tail(f, from, from-knots[i-1]), 0, 1, 0))
		default:
			jobs = append(jobs, newJob(f, from, to, 0))
		}
	}
	_, total := refine(jobs)
	return total
}

// Pieces divides the range of the finite, ascending knots into pieces, and also returns what Over would.
func Pieces(f func(float64) float64, knots []float64) (pieces []Piece, total float64) {
	var jobs []job
	for i := range len(knots) - 1 {
		jobs = append(jobs, newJob(f, knots[i], knots[i+1], 0))
	}
	jobs, total = refine(jobs)
	for _, j := range jobs {
		pieces = append(pieces, j.Piece)
	}
	slices.SortFunc(pieces, func(a, b Piece) int { return cmp.Compare(a.From, b.From) })
	return pieces, total
}

var rule = sync.OnceValues(func() (nodes, weights []float64) {
	nodes, weights = make([]float64, order), make([]float64, order)
	quad.Legendre{}.FixedLocations(nodes, weights, 0, 1)
	return nodes, weights
})

// Fixed applies one Gauss-Legendre rule to a finite interval.
func Fixed(f func(float64) float64, from, to float64) float64 {
	if from == to {
		return 0
	}
	nodes, weights := rule()
	sum := 0.0
	for i, t := range nodes {
		sum += weights[i] * f(from+t*(to-from))
	}
	return sum * (to - from)
}

// tail maps the half-line that starts at edge, in the direction of scale, onto (0, 1].
func tail(f func(float64) float64, edge, scale float64) func(float64) float64 {
	return func(t float64) float64 { return f(edge+scale*(1-t)/t) * math.Abs(scale) / t / t }
}

type job struct {
	Piece
	f func(float64) float64
}

func newJob(f func(float64) float64, from, to float64, depth int) job {
	middle := from + (to-from)/2
	value := Fixed(f, from, middle) + Fixed(f, middle, to)
	return job{Piece{from, to, value, math.Abs(value - Fixed(f, from, to)), depth}, f}
}

// divisible reports whether the nodes in the halves of p would still differ from their ends.
func (p *Piece) divisible() bool {
	return p.depth < maxDepth && p.To-p.From > 1e-13*max(math.Abs(p.From), math.Abs(p.To))
}

// refine halves the worst piece until the error is small enough.
func refine(jobs []job) ([]job, float64) {
	for splits := 0; ; splits++ {
		var total, size, uncertainty, reducible float64
		worst := -1
		for i := range jobs {
			p := &jobs[i].Piece
			total, size, uncertainty = total+p.Value, size+math.Abs(p.Value), uncertainty+p.uncertainty
			if p.divisible() {
				reducible += p.uncertainty
				if worst < 0 || p.uncertainty > jobs[worst].uncertainty {
					worst = i
				}
			}
		}
		if !(reducible > target*size) || splits == maxSplits {
			if !(uncertainty <= accepted*size) || math.IsInf(total, 0) {
				total = math.NaN()
			}
			return jobs, total
		}
		j := jobs[worst]
		middle := j.From + (j.To-j.From)/2
		jobs[worst] = newJob(j.f, j.From, middle, j.depth+1)
		jobs = append(jobs, newJob(j.f, middle, j.To, j.depth+1))
	}
}
