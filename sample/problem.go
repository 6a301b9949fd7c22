package sample

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/internal/minimize"
)

// A problem is a negative log-likelihood of a few parameters, known only by its values.
type problem struct {
	// cost is +Inf where the parameters are not allowed.
	cost func(x []float64) float64
	// Equal bounds fix a parameter.
	lower, upper []float64
	// spread is a generous error for a parameter that has no lower bound.
	spread float64
}

func (p problem) fix(i int, value float64) problem {
	p.lower, p.upper = slices.Clone(p.lower), slices.Clone(p.upper)
	p.lower[i], p.upper[i] = value, value
	return p
}

// inside lists the parameters that are at neither bound.
func (p problem) inside(x []float64) []int {
	var indices []int
	for i := range x {
		if p.lower[i] < x[i] && x[i] < p.upper[i] {
			indices = append(indices, i)
		}
	}
	return indices
}

// moved returns the cost with one parameter shifted, or +Inf beyond its bounds.
func (p problem) moved(x []float64, i int, shift float64) float64 {
	old := x[i]
	defer func() { x[i] = old }()
	if x[i] += shift; x[i] < p.lower[i] || x[i] > p.upper[i] {
		return math.Inf(1)
	}
	return p.cost(x)
}

// steps returns a step for differences in each parameter: the share of its conditional error that
// balances rounding against truncation, as a power of two so that adding it is exact.
func (p problem) steps(x []float64) []float64 {
	value := p.cost(x)
	share := math.Pow(1e-15*max(1, math.Abs(value)), 0.25)
	steps := make([]float64, len(x))
	for i := range x {
		h := math.Abs(x[i]) / 2
		if math.IsInf(p.lower[i], -1) || h < 1e-300 {
			h = p.spread
		}
		for ; h > 1e-300 && p.lower[i] < p.upper[i]; h /= 2 {
			up, down := p.moved(x, i, h)-value, p.moved(x, i, -h)-value
			if math.Abs(up+down) < 1 || !isFinite(up+down) && min(math.Abs(up), math.Abs(down)) < 1 {
				break
			}
		}
		steps[i] = math.Ldexp(1, math.Ilogb(max(h*share, 1e-15*math.Abs(x[i]))))
	}
	return steps
}

func (p problem) objective(steps []float64) minimize.Objective {
	return minimize.Dense(func(x, gradient []float64) float64 {
		value := p.cost(x)
		clear(gradient)
		for i, h := range steps {
			if p.lower[i] == p.upper[i] || !isFinite(value) {
				continue
			}
			switch up, down := p.moved(x, i, h), p.moved(x, i, -h); {
			case isFinite(up - down):
				gradient[i] = (up - down) / (2 * h)
			case isFinite(up):
				gradient[i] = (up - value) / h
			case isFinite(down):
				gradient[i] = (value - down) / h
			}
		}
		return value
	}, floats.ScaleTo(make([]float64, len(steps)), 1e4, steps)) // Dense steps by 1e-4 of these
}

// minimise moves x to the minimum and returns the cost there. It starts again with fresh steps
// for as long as that gains anything.
func (p problem) minimise(x []float64) (float64, error) {
	for i := range x {
		x[i] = min(max(x[i], p.lower[i]), p.upper[i])
	}
	summary := minimize.Summary{Status: minimize.BadStart, Value: p.cost(x)}
	for round := 0; round < 12 && isFinite(summary.Value); round++ {
		before := summary.Value
		summary = minimize.New(p.objective(p.steps(x)), p.lower, p.upper).Minimize(x, minimize.Options{Quick: true})
		if before-summary.Value < 1e-7+1e-13*math.Abs(before) {
			break
		}
	}
	if summary.Status != minimize.Converged {
		return summary.Value, fmt.Errorf("the fit did not converge (%s)", summary.Status)
	}
	return summary.Value, nil
}

// covariance inverts the Hessian at the minimum x. It is NaN for a parameter at a bound, and
// throughout if the minimum is flat. The second pass differentiates along the axes found by the
// first, which keeps the digits of strongly correlated parameters.
func (p problem) covariance(x []float64) [][]float64 {
	result := square(len(x))
	for _, row := range result {
		floats.AddConst(math.NaN(), row)
	}
	free, steps := p.inside(x), p.steps(x)
	if len(free) == 0 {
		return result
	}
	// target is the curvature along a good step. Rounding spoils the cost, and also a parameter that is
	// huge beside its error, which calls for longer steps.
	size := max(1, math.Abs(p.cost(x)))
	usual := math.Sqrt(1e-15 * size)
	target := usual
	for _, i := range free {
		grain := 1e-16 * math.Abs(x[i]) * math.Sqrt(usual) / steps[i] // in units of the error
		target = max(target, min(math.Pow(size*grain, 2.0/3), 0.25))
	}
	axes := mat.NewDense(len(x), len(free), nil)
	for k, i := range free {
		axes.Set(i, k, steps[i]*math.Sqrt(target/usual))
	}
	if p.straighten(x, axes, target); !(p.straighten(x, axes, target) > 1e-3*target) {
		return result
	}
	for _, i := range free {
		for _, j := range free {
			result[i][j] = mat.Dot(axes.RowView(i), axes.RowView(j)) / target
		}
	}
	return result
}

// straighten turns and scales the columns of axes so that the Hessian along them is target times
// the identity. It returns the least curvature that it found.
func (p problem) straighten(x []float64, axes *mat.Dense, target float64) float64 {
	_, n := axes.Dims()
	var hessian mat.SymDense
	fd.Hessian(&hessian, func(u []float64) float64 {
		var at mat.VecDense
		at.MulVec(axes, mat.NewVecDense(n, u))
		floats.Add(at.RawVector().Data, x)
		return p.cost(at.RawVector().Data)
	}, make([]float64, n), &fd.Settings{Formula: fd.Central, Step: 1})
	var eigen mat.EigenSym
	if !isFinite(mat.Sum(&hessian)) || !eigen.Factorize(&hessian, true) {
		return math.NaN()
	}
	var turn mat.Dense
	eigen.VectorsTo(&turn)
	curvatures := eigen.Values(nil)
	turn.Apply(func(_, k int, v float64) float64 { return v / math.Sqrt(max(curvatures[k]/target, 1e-7)) }, &turn)
	axes.Mul(mat.DenseCopyOf(axes), &turn)
	return curvatures[0]
}

// interval returns where the profile of parameter i rises to a cost, on either side of the minimum x.
// An end is the parameter's bound if the profile stays lower, and NaN if a fit on the way fails.
func (p problem) interval(x []float64, i int, cost, sigma float64) [2]float64 {
	least := p.cost(x)
	if !(sigma > 0) {
		sigma = 1e3 * p.steps(x)[i]
	}
	known := map[float64]float64{}
	excess := func(value float64) float64 { // nearly linear in the value
		if _, ok := known[value]; !ok {
			profile, err := p.fix(i, value).minimise(slices.Clone(x))
			if err != nil && isFinite(profile) && profile > cost {
				profile = math.NaN()
			}
			known[value] = math.Sqrt(max(profile-least, 0)) - math.Sqrt(cost-least)
		}
		return known[value]
	}
	reach := 1.05 * sigma * math.Sqrt(2*(cost-least))
	return [2]float64{crossing(excess, x[i], -reach, p.lower[i]), crossing(excess, x[i], reach, p.upper[i])}
}

// crossing returns the root of f, which is negative at from, in the direction of step, or else the bound.
func crossing(f func(float64) float64, from, step, bound float64) float64 {
	for range 40 {
		to := from + step
		if (to-bound)*step >= 0 { // close in on a bound, at which the cost may be beyond any fit
			to = from + 0.75*(bound-from)
		}
		if !(f(to) < 0) {
			root, _ := minimize.Root(f, from, to, 1e-6*math.Abs(to-from)) // NaN if it fails
			return root
		}
		from, step = to, 2*step
	}
	return bound
}
