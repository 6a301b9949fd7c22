package sample

import (
	"context"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// A problem is the negative log-likelihood of a family's parameters, as the fitter takes it.
type problem struct {
	ctx    context.Context
	family dist.Family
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
func (p problem) inside(x []float64) (indices []int) {
	for i := range x {
		if p.lower[i] < x[i] && x[i] < p.upper[i] {
			indices = append(indices, i)
		}
	}
	return indices
}

// newFit returns a Fit that tries again from around x where it fails.
func (p problem) newFit(x []float64) *profile.Fit {
	parameters := make([]model.Parameter, len(x))
	for i := range x {
		parameters[i] = model.Parameter{Name: p.family.Parameters[i].Name, Init: x[i], Min: p.lower[i], Max: p.upper[i]}
	}
	fitter := profile.NewFunctionFitter(p.ctx, minimize.Values(p.cost, p.lower, p.upper, p.spread), parameters)
	fitter.Options.Quick = true
	return fitter.NewFit(nil)
}

// minimise moves x to the minimum and returns the cost there.
func (p problem) minimise(x []float64) (float64, error) {
	fit := p.newFit(x)
	err := fit.Minimize(x)
	copy(x, fit.Best.X)
	return fit.Best.Value, err
}

// covariance inverts the Hessian at the minimum x. It is NaN for a parameter at a bound, and throughout if the minimum is flat.
func (p problem) covariance(x []float64) [][]float64 {
	free, fit, result := p.inside(x), p.newFit(x).Of(nil, x), square(len(x))
	for i := range x {
		if !slices.Contains(free, i) {
			fit.Hold(i, x[i])
		}
	}
	covariance := fit.Errors().Covariance
	for i := range x {
		for j := range x {
			result[i][j] = math.NaN()
			if covariance != nil && !fit.Holds(i) && !fit.Holds(j) {
				result[i][j] = covariance.At(i, j)
			}
		}
	}
	return result
}

// interval returns where the profile of parameter i rises to a cost, on either side of the minimum x, and the lowest
// point that it came upon. An end is the parameter's bound if the profile stays lower, and NaN if a fit on the way fails.
func (p problem) interval(x []float64, i int, cost float64) (ends [2]float64, lowest profile.Point) {
	// At a bound such as a width of zero no fit can be trusted, so the search is let nearer to it by stages.
	const stages, shareLeft = 40, 0.25
	fit := p.newFit(x).Of(nil, x).Along(i)
	sigmas := math.Sqrt(2 * (cost - fit.Best.Value))
	reach := sigmas * fit.Sigma()
	for side, limit := range []*float64{&fit.Lower[i], &fit.Upper[i]} {
		bound, guess := *limit, x[i]+float64(2*side-1)*reach
		for stage := 1.0; stage <= stages; stage++ {
			if finite.Is(bound) {
				*limit = bound + (x[i]-bound)*math.Pow(shareLeft, stage)
			}
			ends[side], _ = fit.Crossing(sigmas, guess)
			if ends[side] != *limit {
				break
			}
			ends[side], guess = bound, bound
			if *limit == bound {
				break
			}
		}
	}
	return ends, fit.Best
}
