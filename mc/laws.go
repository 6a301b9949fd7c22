package mc

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
)

// RunningMean draws n values, and returns their mean after each of a growing series of counts.
// By the law of large numbers it settles at the distribution's mean, if there is one.
func RunningMean(ctx context.Context, d dist.Distribution, n int, r *rand.Rand) (counts, means []float64, err error) {
	if err := checkDraws(n); err != nil {
		return nil, nil, err
	}
	sum, next := 0.0, 1.0
	err = repeat(ctx, n, func(i int) {
		sum += d.Rand(r)
		if count := float64(i + 1); count >= next || i == n-1 {
			counts, means, next = append(counts, count), append(means, sum/count), 1.03*count
		}
	})
	return counts, means, err
}

// Means returns n means, each of the given number of terms, and the normal distribution that the
// central limit theorem predicts for them. That is nil unless the variance is finite and positive.
func Means(ctx context.Context, d dist.Distribution, terms, n int, r *rand.Rand) (means []float64, limit *dist.Normal, err error) {
	if terms < 1 || terms > MaxDraws {
		return nil, nil, fmt.Errorf("a mean must have from 1 to %d terms, not %d", MaxDraws, terms)
	}
	if m := d.Moments(); m.Variance > 0 && finite.Is(m.Variance) {
		limit = &dist.Normal{Mean: m.Mean, Sigma: math.Sqrt(m.Variance / float64(terms))}
	}
	means, err = collect(ctx, n, func() float64 {
		sum := 0.0
		_ = repeat(ctx, terms, func(int) { sum += d.Rand(r) }) // collect reports the end of the context
		return sum / float64(terms)
	})
	return means, limit, err
}

// PoissonDistance returns the largest difference in the chance of any event between a binomial
// distribution and the Poisson of its mean. By the law of small numbers it vanishes with P.
func PoissonDistance(b dist.Binomial) float64 {
	limit := dist.Poisson{Mean: b.N * b.P}
	return dist.Expect(b, func(k float64) float64 { return -math.Expm1(min(limit.LogPDF(k)-b.LogPDF(k), 0)) })
}
