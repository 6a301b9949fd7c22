package bayes

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/integrate"
	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/internal/likelihood"
)

// A quadrature integrates over the nuisances at one signal strength. Its rules are nested over the
// shared parameters; within those the blocks are independent, so their integrals multiply.
// It is adaptive Gaussian quadrature about the mode (Naylor and Smith, Appl. Stat. 31 (1982) 214).
type quadrature struct {
	*problem
	order  []int // the free nuisances: the shared ones, then each block's
	shared int
	ends   []int // where each block ends in order
	// The difference between the two rules is the error.
	fine, coarse integrate.Rule

	// The normal approximation at the current signal strength is mode + L z.
	mode, x, z, gradient []float64
	root                 kernel.Cholesky
	// shift moves the blocks from that straight ridge to the true one, by Newton steps with their precision given the rest.
	shift, step []float64
	givenShared *likelihood.Metric
}

// leastPivot is the share of a diagonal entry below which a Cholesky pivot is rounding error.
const leastPivot = 1e-14

// newQuadrature returns the finest quadrature within a budget of operations per signal strength, or nil.
func (p *problem) newQuadrature(budget float64) *quadrature {
	q := &quadrature{problem: p, z: make([]float64, len(p.held)), gradient: make([]float64, len(p.held))}
	q.shift, q.step = make([]float64, len(p.held)), make([]float64, len(p.held))
	blocks, placed := p.likelihood.Blocks(), slices.Clone(p.held)
	for _, i := range slices.Concat(blocks...) {
		placed[i] = true
	}
	for i := range placed {
		if !placed[i] {
			q.order = append(q.order, i)
		}
	}
	q.shared = len(q.order)
	for _, block := range blocks {
		block = slices.DeleteFunc(block, func(i int) bool { return p.held[i] })
		if len(block) > 0 {
			q.order = append(q.order, block...)
			q.ends = append(q.ends, len(q.order))
		}
	}
	if q.ends == nil && q.shared > 0 { // the innermost integral is always a block's
		q.shared, q.ends = q.shared-1, []int{q.shared}
	}
	const fewestNodes, trifle = 20, 1.0 / 8 // A finer integrate.Rule is taken only for that share of the budget.
	for _, n := range []int{48, 32, fewestNodes} {
		cost := q.evaluations(float64(n)) * p.likelihood.Cost()
		if cost <= trifle*budget || n == fewestNodes && cost <= budget {
			q.fine, q.coarse = integrate.NewRule(n), integrate.NewRule(n*3/4)
			return q
		}
	}
	return nil
}

func (q *quadrature) evaluations(nodes float64) float64 {
	inner, first := 1.0, q.shared
	for _, end := range q.ends {
		inner, first = inner+math.Pow(nodes, float64(end-first)), end
	}
	return inner * math.Pow(nodes, float64(q.shared))
}

// marginal returns the logarithm of the integral of exp(-objective) at a signal strength.
func (q *quadrature) marginal(mu float64) (estimate, error) {
	fit, err := q.profile.At(mu)
	if err != nil {
		return estimate{}, err
	}
	q.mode, q.x = fit.X, slices.Clone(fit.X)
	q.approximate()
	over := func(r integrate.Rule) float64 {
		return math.Log(q.nest(r, 0, q.shared, func() float64 { return q.overBlocks(r, fit.Value) }))
	}
	fine := over(q.fine)
	e := estimate{fine - fit.Value, math.Abs(fine - over(q.coarse))}
	for _, m := range q.modeJumps(fit.X, q.held) { // the rules may miss a rival mode altogether
		e.err += math.Exp(fit.Value - q.profile.Value(m.there))
	}
	return e, q.ctx.Err()
}

// approximate factors the normal approximation around the mode.
func (q *quadrature) approximate() {
	metric := q.precision(q.mode, q.held)
	q.root = kernel.NewCholesky(len(q.order))
	for k, i := range q.order {
		column := covarianceColumn(metric, len(q.held), i)
		for l, j := range q.order[:k+1] {
			q.root.Row(k)[l] = column[j]
		}
	}
	q.root.Factor(leastPivot)
	held := slices.Clone(q.held)
	for _, i := range q.order[:q.shared] {
		held[i] = true
	}
	metric.Factor(held, 0)
	q.givenShared = metric
}

// given returns the approximate mean and width of the k-th nuisance, given those before it.
func (q *quadrature) given(k int) (mean, sigma float64) {
	row := q.root.Row(k)
	mean = q.mode[q.order[k]] + q.shift[q.order[k]]
	for l, weight := range row[:k] {
		mean += weight * q.z[l]
	}
	return mean, 1 / row[k]
}

// nest integrates f over the nuisances from k up to end. The substitution x = centre + 3 sigma tan(t)
// puts most nodes under the peak, and still reaches the bounds.
func (q *quadrature) nest(r integrate.Rule, k, end int, f func() float64) (sum float64) {
	if k == end {
		return f()
	}
	i := q.order[k]
	mean, sigma := q.given(k)
	lower, upper := q.profile.Lower[i], q.profile.Upper[i]
	centre, scale := min(max(mean, lower), upper), 3*sigma
	from, to := math.Atan((lower-centre)/scale), math.Atan((upper-centre)/scale)
	for n, node := range r.Nodes {
		tangent := math.Tan(from + node*(to-from))
		q.x[i] = centre + scale*tangent
		q.z[k] = (q.x[i] - mean) / sigma
		sum += r.Weights[n] * (1 + tangent*tangent) * q.nest(r, k+1, end, f)
	}
	return sum * scale * (to - from)
}

// overBlocks returns the integral of exp(least - objective) over all blocks, at the current shared nuisances.
func (q *quadrature) overBlocks(r integrate.Rule, least float64) float64 {
	const underflow = 600 // in the exponent
	base := q.centre()
	if !(base-least < underflow) {
		return 0
	}
	logProduct, first := least-base, q.shared
	for _, end := range q.ends {
		logProduct += math.Log(q.nest(r, first, end, func() float64 { return math.Exp(base - q.profile.Value(q.x)) }))
		q.placeAtMeans(first, end)
		first = end
	}
	return math.Exp(logProduct)
}

// centre moves the blocks to within about a sigma of their minimum, and returns the objective there.
func (q *quadrature) centre() float64 {
	const mostSteps, backtrack, shortest = 12, 3, 0.1
	move := func(length float64) float64 {
		kernel.AddScaled(q.shift, -length, q.step)
		q.placeAtMeans(q.shared, len(q.order))
		return q.profile.Gradient(q.x, q.gradient)
	}
	clear(q.shift)
	clear(q.step)
	value, length := move(0), 1.0
	for n := 0; n < mostSteps && length >= shortest && value < math.Inf(1); n++ {
		for _, d := range q.interest {
			q.gradient[d.parameter] = 0 // it may be infinite
		}
		q.givenShared.Solve(q.step, q.gradient)
		if kernel.Dot(q.step, q.gradient) < 1 {
			break
		}
		moved := move(length)
		if !(moved < value) {
			moved = move(-length)
			length /= backtrack
		}
		value = moved
	}
	return value
}

// placeAtMeans puts nuisances at their approximate means, but no more than most of the way to a bound.
func (q *quadrature) placeAtMeans(first, end int) {
	const most = 0.9
	clear(q.z[first:end])
	for k := first; k < end; k++ {
		i := q.order[k]
		mean, _ := q.given(k)
		q.x[i] = min(max(mean, (1-most)*q.mode[i]+most*q.profile.Lower[i]), (1-most)*q.mode[i]+most*q.profile.Upper[i])
	}
}
