package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// backgroundErrors gives the backgrounds their per-bin uncertainties, from whichever source the region has.
func (b builder) backgroundErrors(samples []Sample) error {
	absolute, relative := b.BackgroundError != nil, b.RelativeBackgroundError != 0
	switch {
	case absolute && relative || (absolute || relative) && b.Covariance != nil:
		return errors.New("a background error and a covariance each state the whole uncertainty; give only one")
	case b.Covariance != nil:
		return b.correlate(samples)
	case absolute || relative:
		variances, err := b.statedVariances()
		if err == nil {
			b.poissonFactors(samples, b.total.Sums, variances, "background_error_"+b.Name)
		}
		return err
	}
	binned := make([]*hist.Histogram, len(samples))
	var exact []string
	for i, p := range b.Backgrounds {
		if binned[i] = b.backgroundBins(p.Histogram); p.Histogram.Variances == nil && (p.Histogram.Edges != nil || p.Histogram.Axes != nil) {
			exact = append(exact, samples[i].Name)
		}
	}
	if exact != nil && b.MCStat != MCStatOff {
		b.model.Notes = append(b.model.Notes, fmt.Sprintf(
			"channel %q: no errors are stored for %s, so no Monte Carlo statistical uncertainty is applied there", b.Name, suggest.List(exact)))
	}
	b.mcStat(samples, binned, "staterror_"+b.Name)
	return nil
}

// statedVariances returns the squares of the user's errors in the final bins.
func (b builder) statedVariances() ([]float64, error) {
	if b.BackgroundError == nil {
		if !(b.RelativeBackgroundError > 0 && isFinite(b.RelativeBackgroundError)) {
			return nil, fmt.Errorf("the relative background error is %g; give a number above zero", b.RelativeBackgroundError)
		}
		return squares(b.total.Scale(b.RelativeBackgroundError).Sums), nil
	}
	if err := validatePerBin(b.BackgroundError, len(b.axis.Sums)); err != nil {
		return nil, fmt.Errorf("background error: %w", err)
	}
	if least := slices.Min(b.BackgroundError); least < 0 {
		return nil, fmt.Errorf("background error: %g is negative", least)
	}
	variances := b.backgroundBins(&hist.Histogram{Sums: squares(b.BackgroundError)}).Sums
	var dropped []int
	for i, variance := range variances {
		if variance > 0 && b.total.Sums[i] <= 0 {
			dropped = append(dropped, i)
		}
	}
	if dropped != nil {
		b.model.Notes = append(b.model.Notes, fmt.Sprintf(
			"channel %q: the background is zero in %s, so its error there has no effect", b.Name, describeBins(dropped, b.total.Edges)))
	}
	return variances, nil
}

func squares(values []float64) []float64 {
	squared := make([]float64, len(values))
	for i, x := range values {
		squared[i] = x * x
	}
	return squared
}

// mcStat adds the factors for the errors that the samples' histograms store.
func (b builder) mcStat(samples []Sample, binned []*hist.Histogram, set string) {
	switch {
	case len(samples) == 0:
	case b.MCStat == MCStatLite:
		total, _ := hist.Sum(set, binned...) // They have the same bins.
		b.poissonFactors(samples, total.Sums, total.Variances, set)
	case b.MCStat == MCStatFull:
		for i, h := range binned {
			b.poissonFactors(samples[i:i+1], h.Sums, h.Variances, "staterror_"+b.Name+"_"+samples[i].Name)
		}
	}
}

// poissonFactors gives samples one shared factor in each bin that has a yield and a variance,
// measured by tau = yield^2/variance effective events.
func (b builder) poissonFactors(samples []Sample, yields, variances []float64, set string) {
	var names []string
	for i, variance := range variances {
		tau := yields[i] * yields[i] / variance
		if yields[i] <= 0 || tau == 0 || !isFinite(tau) {
			continue
		}
		if names == nil {
			names = make([]string, len(yields))
		}
		names[i] = Element(set, i)
		b.model.Parameters = append(b.model.Parameters, Parameter{
			Name: names[i], Init: 1, Min: 1e-10, Max: maxFactor,
			Constraint: Constraint{Shape: Poisson, Observed: tau, Tau: tau},
		})
	}
	for i := 0; i < len(samples) && names != nil; i++ {
		samples[i].BinFactors = []BinFactor{{Parameters: names}}
	}
}
