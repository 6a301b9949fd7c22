package model

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// inOrderOf returns the covariance with its rows in the order of a histogram's bins, if both have labels.
func (c *Covariance) inOrderOf(bins *hist.Histogram) (*Covariance, error) {
	if c.Labels == nil || !bins.IsLabelled() || slices.Equal(c.Labels, bins.Labels) {
		return c, nil
	}
	if err := validateCovariance(c.Matrix, len(c.Labels)); err != nil {
		return nil, err
	}
	if !slices.Equal(slices.Sorted(slices.Values(c.Labels)), slices.Sorted(slices.Values(bins.Labels))) {
		return nil, fmt.Errorf("its rows are %s, but the bins are %s; give them the same labels, or add :unlabelled after its name to match them by position",
			suggest.List(c.Labels), suggest.List(bins.Labels))
	}
	order := make([]int, len(bins.Labels))
	for i, label := range bins.Labels {
		order[i] = slices.Index(c.Labels, label)
	}
	pick := func(values []float64) (picked []float64) {
		for _, i := range order {
			picked = append(picked, values[i])
		}
		return picked
	}
	ordered := &Covariance{Labels: bins.Labels, ThirdMoments: c.ThirdMoments}
	for _, i := range order {
		ordered.Matrix = append(ordered.Matrix, pick(c.Matrix[i]))
	}
	if len(c.ThirdMoments) == len(order) { // Any other number is refused later.
		ordered.ThirdMoments = pick(c.ThirdMoments)
	}
	return ordered, nil
}
