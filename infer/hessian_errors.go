package infer

import (
	"context"
	"fmt"
)

// HessianErrors is the part of a FitResult that the minimum and its curvature give.
type HessianErrors struct {
	Parameters  []FittedParameter
	Correlation Correlation
	TwiceNLL    float64
	Notes       []string
}

// HessianErrors is Fit without the profile intervals, the yields and the goodness of fit. If it is to correlate, it has every correlation.
func (c *Compiled) HessianErrors(ctx context.Context, correlate bool) (*HessianErrors, error) {
	if n := len(c.Model().Parameters); correlate && n > mostCorrelations {
		return nil, fmt.Errorf("the model has %d parameters, and the limit for all their correlations is %d; ask Fit for some", n, mostCorrelations)
	}
	d, err := diagnose(ctx, c.inner(), 0)
	if err != nil {
		return nil, err
	}
	d.findErrors()
	r := &HessianErrors{Parameters: d.parameters(), TwiceNLL: 2 * (d.Best.Value + c.constant())}
	if correlate {
		r.Correlation, err = d.correlation(upTo(len(d.Parameters)))
	}
	_, r.Notes = d.finish()
	return r, err
}
