package profile

import (
	"context"
	"math"
)

// Approach is Rise for a value that may be impossible, such as one that makes a yield negative. If the fit there
// fails, it walks out from the best fit in steps that halve the distance, and returns +Inf once the rise passes enough.
func (c *Curve) Approach(ctx context.Context, at, enough float64) (Knot, error) {
	const mostSteps = 30
	rise, err := c.Rise(ctx, at)
	for good, bad, steps := c.Best.At, at, 0; err != nil && ctx.Err() == nil && steps < mostSteps; steps++ {
		switch nearer, failed := c.Rise(ctx, (good+bad)/2); {
		case failed != nil:
			bad = nearer.At
		case nearer.Value >= enough:
			return Knot{at, math.Inf(1), 0}, nil
		default:
			good, bad = nearer.At, at
			rise, err = c.Rise(ctx, at)
		}
	}
	return rise, err
}
