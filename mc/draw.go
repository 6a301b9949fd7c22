package mc

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
)

// MaxDraws is the most values that a function of this package holds in memory.
const MaxDraws = 20_000_000

// drawsPerCheck is how often a loop looks at its context.
const drawsPerCheck = 256

func checkDraws(n int) error {
	if n < 1 || n > MaxDraws {
		return fmt.Errorf("the number of draws must lie from 1 to %d, not at %d", MaxDraws, n)
	}
	return nil
}

// repeat calls step n times, unless the context ends first.
func repeat(ctx context.Context, n int, step func(i int)) error {
	for i := range n {
		if i%drawsPerCheck == 0 && ctx.Err() != nil {
			break
		}
		step(i)
	}
	return ctx.Err()
}

func collect(ctx context.Context, n int, draw func() float64) ([]float64, error) {
	if err := checkDraws(n); err != nil {
		return nil, err
	}
	values := make([]float64, n)
	return values, repeat(ctx, n, func(i int) { values[i] = draw() })
}

// Draw returns n values of a distribution, by its own fastest method.
func Draw(ctx context.Context, d dist.Distribution, n int, r *rand.Rand) ([]float64, error) {
	return collect(ctx, n, func() float64 { return d.Rand(r) })
}

// Invert returns n values by the inverse-transform method: the quantiles of uniform numbers.
// [dist.FromDensity] makes a distribution of any function.
func Invert(ctx context.Context, d dist.Distribution, n int, r *rand.Rand) ([]float64, error) {
	return collect(ctx, n, func() float64 { return dist.Quantile(d, r.Float64()) })
}

// minAcceptance is the share of accepted proposals below which Reject gives up.
const minAcceptance = 1e-5

// Reject returns n values with a density proportional to f, by acceptance and rejection, and the
// share of proposals that it accepted. It fails if f is seen to exceed bound times the proposal's density.
func Reject(ctx context.Context, f func(float64) float64, proposal dist.Distribution, bound float64, n int, r *rand.Rand) (values []float64, acceptance float64, err error) {
	if err := checkDraws(n); err != nil {
		return nil, 0, err
	}
	tries := 0
	for len(values) < n {
		tries++
		x := proposal.Rand(r)
		y, roof := f(x), bound*dist.PDF(proposal, x)
		switch {
		case !(y >= 0 && y <= roof):
			return nil, 0, fmt.Errorf("the density is %g at %g, outside 0 to its bound of %g; use the inverse transform", y, x, roof)
		case float64(tries)*minAcceptance > float64(len(values)+20):
			return nil, 0, errors.New("almost every proposal is rejected; narrow the range, or use the inverse transform")
		case tries%drawsPerCheck == 0 && ctx.Err() != nil:
			return nil, 0, ctx.Err()
		case r.Float64()*roof < y:
			values = append(values, x)
		}
	}
	return values, float64(n) / float64(tries), nil
}

// An Estimate is a Monte Carlo result and its standard error.
type Estimate struct {
	Value float64 `json:"value"`
	Error float64 `json:"error"`
	// Doubtful is set if one point gives over a tenth of the variance, among a thousand or more. The
	// variance, or even the integral, may then be infinite.
	Doubtful bool `json:"doubtful"`
}

// Integrate estimates the integral of f over a box from n >= 2 uniform points.
func Integrate(ctx context.Context, f func(x []float64) float64, box []dist.Uniform, n int, r *rand.Rand) (Estimate, error) {
	volume := 1.0
	for _, side := range box {
		volume *= max(side.Max-side.Min, 0)
	}
	if !(volume > 0) || math.IsInf(volume, 0) || n < 2 {
		return Estimate{}, errors.New("an integral needs finite, rising ranges and at least two points")
	}
	var (
		x                      = make([]float64, len(box))
		mean, squares, largest float64
		fault                  error
	)
	err := repeat(ctx, n, func(i int) {
		for j, side := range box {
			x[j] = side.Rand(r)
		}
		y := f(x)
		if !finite.Is(y) && fault == nil {
			fault = fmt.Errorf("the integrand is %g at %g; it must be finite over the whole range", y, x)
		}
		step := y - mean // Welford, Technometrics 4 (1962) 419
		mean += step / float64(i+1)
		squares += step * (y - mean)
		largest = max(largest, step*(y-mean))
	})
	sigma := math.Sqrt(squares / float64(n-1) / float64(n))
	return Estimate{volume * mean, volume * sigma, n >= 1000 && largest > squares/10}, errors.Join(fault, err)
}
