package minimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/internal/finite"
)

// Values makes an Objective of a function of a few variables that is known only by its values, and is +Inf where they
// are not allowed. Its derivatives are differences, whose steps are chosen again after a long move.
// Equal bounds mark a variable that has no derivative. spread is a generous error for one without a lower bound.
func Values(f func(x []float64) float64, lower, upper []float64, spread float64) Objective {
	v := &values{f: f, lower: lower, upper: upper, spread: spread, errors: make([]float64, len(lower)), steps: make([]float64, len(lower))}
	v.dense = Dense(v.differentiate, make([]float64, len(lower))).(*dense)
	return v
}

// Steps returns the steps that such an Objective takes for its gradient at x.
func Steps(f func(x []float64) float64, x, lower, upper []float64, spread float64) []float64 {
	v := Values(f, lower, upper, spread).(*values)
	v.chooseSteps(x)
	return v.steps
}

type values struct {
	*dense
	f            func(x []float64) float64
	lower, upper []float64
	spread       float64
	// The steps are shares of the conditional errors at chosenAt.
	steps, errors, chosenAt []float64
}

const (
	roundoff = 1e-15 // the relative error of a value, and of a variable
	tiny     = 1e-300
)

// size returns a move of a variable that is sure to be large.
func (v *values) size(x []float64, i int) float64 {
	if math.IsInf(v.lower[i], -1) || math.Abs(x[i]) < tiny {
		return v.spread
	}
	return math.Abs(x[i]) / 2
}

// moved returns the value with one variable shifted, or +Inf beyond its bounds.
func (v *values) moved(x []float64, i int, shift float64) float64 {
	old := x[i]
	defer func() { x[i] = old }()
	x[i] += shift
	if x[i] < v.lower[i] || x[i] > v.upper[i] {
		return math.Inf(1)
	}
	return v.f(x)
}

// chooseSteps takes the share of each variable's conditional error that balances rounding against truncation in a second
// difference (Press et al., Numerical Recipes, 3rd ed., section 5.7), as a power of two so that adding it is exact.
func (v *values) chooseSteps(x []float64) {
	value := v.f(x)
	share := math.Pow(roundoff*max(1, math.Abs(value)), 0.25)
	v.chosenAt = append(v.chosenAt[:0], x...)
	for i := range x {
		isWithinError := func(h float64) bool {
			up, down := v.moved(x, i, h)-value, v.moved(x, i, -h)-value
			return math.Abs(up+down) < 1 || !finite.Is(up+down) && min(math.Abs(up), math.Abs(down)) < 1
		}
		h := v.size(x, i)
		if near := 2 * v.errors[i]; near > tiny && near < h && !isWithinError(near) { // The last search saves most of this one.
			h = v.errors[i]
		}
		for h > tiny && v.lower[i] < v.upper[i] && !isWithinError(h) {
			h /= 2
		}
		v.errors[i] = h
		v.steps[i] = math.Ldexp(1, math.Ilogb(max(h*share, roundoff*math.Abs(x[i]))))
	}
	floats.ScaleTo(v.scales, 1/denseStep, v.steps)
}

func (v *values) differentiate(x, gradient []float64) float64 {
	value := v.f(x)
	clear(gradient)
	if !finite.Is(value) {
		return value
	}
	for i := range x {
		if v.chosenAt == nil || math.Abs(x[i]-v.chosenAt[i]) > min(v.size(v.chosenAt, i), v.size(x, i)) {
			v.chooseSteps(x)
		}
	}
	for i, h := range v.steps {
		if h < tiny && v.lower[i] < v.upper[i] { // No step is short enough at a singularity, where a fit would stick.
			return math.Inf(1)
		}
		switch up, down := v.moved(x, i, h), v.moved(x, i, -h); {
		case finite.Is(up - down):
			gradient[i] = (up - down) / (2 * h)
		case finite.Is(up):
			gradient[i] = (up - value) / h
		case finite.Is(down):
			gradient[i] = (value - down) / h
		}
	}
	return value
}

// invertHessian writes the rows of R, where RR' is the covariance. A difference of differences along the variables would
// lose the digits of strongly correlated ones, so a second pass differentiates along the axes found by the first.
func (v *values) invertHessian(root [][]float64, x []float64, held []bool) error {
	const flat = 1e-3 // as a share of the curvature that the first pass led one to expect
	const leastGrains = 10
	var free []int
	for i := range x {
		if !held[i] {
			free = append(free, i)
		}
	}
	if free == nil {
		return nil
	}
	// target is the curvature along a good step. Rounding spoils the value, and also a variable that is
	// huge beside its error, which calls for longer steps.
	v.chooseSteps(x)
	size := max(1, math.Abs(v.f(x)))
	target := math.Sqrt(roundoff * size)
	for _, i := range free {
		grain := roundoff / 10 * math.Abs(x[i]) / v.errors[i]
		needed := math.Pow(size*grain, 2.0/3)
		if math.IsInf(v.lower[i], -1) { // A location is subtracted without loss, so its step need only span some grains.
			needed = leastGrains * leastGrains * grain * grain
		}
		target = max(target, min(needed, 0.25))
	}
	axes := mat.NewDense(len(x), len(free), nil)
	for k, i := range free {
		axes.Set(i, k, v.errors[i]*math.Sqrt(target))
	}
	v.whiten(x, axes, target)
	if !(v.whiten(x, axes, target) > flat*target) {
		return &FlatError{free[0]}
	}
	axes.Scale(1/math.Sqrt(target), axes)
	for _, i := range free {
		root[i] = axes.RawRowView(i)
	}
	return nil
}

// whiten turns and scales the columns of axes so that the Hessian along them is target times
// the identity. It returns the least curvature that it found.
func (v *values) whiten(x []float64, axes *mat.Dense, target float64) float64 {
	const leastShare = 1e-7 // of the target, which bounds how far an axis is stretched
	_, n := axes.Dims()
	// Steps are made exact, since far from zero a variable moves only by whole grains.
	axes.Apply(func(i, _ int, step float64) float64 { return (x[i] + step) - x[i] }, axes)
	var hessian mat.SymDense
	fd.Hessian(&hessian, func(u []float64) float64 {
		at := slices.Clone(x)
		for i := range at {
			at[i] += floats.Dot(axes.RawRowView(i), u)
		}
		return v.f(at)
	}, make([]float64, n), &fd.Settings{Formula: fd.Central, Step: 1})
	var eigen mat.EigenSym
	if !finite.Is(mat.Sum(&hessian)) || !eigen.Factorize(&hessian, true) {
		return math.NaN()
	}
	var turn mat.Dense
	eigen.VectorsTo(&turn)
	curvatures := eigen.Values(nil)
	turn.Apply(func(_, k int, e float64) float64 { return e / math.Sqrt(max(curvatures[k]/target, leastShare)) }, &turn)
	axes.Mul(mat.DenseCopyOf(axes), &turn)
	return curvatures[0]
}
