package model

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/finite"
)

func (p Process) hasDensity() bool { return p.Density != nil }

// splitDensities parts the processes with histograms from those with densities.
func splitDensities(processes []Process) (templates, densities []Process) {
	for _, p := range processes {
		if p.hasDensity() {
			densities = append(densities, p)
		} else {
			templates = append(templates, p)
		}
	}
	return templates, densities
}

// setDensitiesAside leaves the region with the backgrounds that have histograms, which choose its bins.
// If there are none, an empty one stands in for them, and is dropped again by addDensities.
func (r *region) setDensitiesAside() error {
	r.Backgrounds, r.densities = splitDensities(r.Backgrounds)
	switch {
	case r.Data != nil && r.Events != nil:
		return errors.New("it has both a histogram of data and unbinned events; give one of them")
	case r.densities == nil:
		return nil
	case r.BackgroundError != nil || r.RelativeBackgroundError != 0 || r.Covariance != nil:
		return errors.New("a background error or a covariance is that of histograms, and the density of a background is fitted; give systematics instead")
	}
	r.KeepEmptyBins = true
	if r.Backgrounds != nil {
		return nil
	}
	bins := r.Data
	if bins == nil {
		bins = r.Axis
	}
	if bins == nil {
		return errors.New("it has no histogram to take its bins from; give it data, or a range and bins")
	}
	r.Backgrounds, r.hasStandIn = []Process{{Histogram: &hist.Histogram{Sums: make([]float64, len(bins.Sums))}}}, true
	return nil
}

// checkSpectrum refuses bins that are no plain intervals of one observable.
func (r *region) checkSpectrum() error {
	edges := r.total.Edges
	switch {
	case edges == nil || !finite.Is(edges[len(edges)-1]-edges[0]):
		return errors.New("densities and unbinned events need finite bin edges; give it a range and bins, or histograms that have edges")
	case r.Binning.Underflow || r.Binning.Overflow:
		return errors.New("densities and unbinned events end with its range, so it can take in no overflow or underflow; leave that out, or widen the range")
	case r.axis.Masked != nil:
		return errors.New("a histogram masks some bins, which densities and unbinned events cannot leave out; use a range without them")
	}
	return nil
}

// addEvents gives a channel the region's events that lie in its range, and their histogram.
func (b builder) addEvents(c *Channel) error {
	stated := b.Events
	if err := b.checkSpectrum(); err != nil {
		return err
	}
	if stated.Weights != nil && len(stated.Weights) != len(stated.Values) {
		return fmt.Errorf("it has %d weights for %d events; give one for each", len(stated.Weights), len(stated.Values))
	}
	low, high := c.Edges[0], c.Edges[len(c.Edges)-1]
	kept := &Events{Values: make([]float64, 0, len(stated.Values)), Counts: stated.Counts}
	for i, x := range stated.Values {
		if x < low || x > high {
			continue
		}
		kept.Values = append(kept.Values, x)
		if stated.Weights != nil {
			kept.Weights = append(kept.Weights, stated.Weights[i])
		}
	}
	c.Events, c.Data = kept, kept.Histogram(c.Edges)
	if dropped := len(stated.Values) - len(kept.Values); dropped > 0 {
		b.note("%d of its %d events lie outside the range %g to %g, and are left out", dropped, len(stated.Values), low, high)
	}
	return nil
}

// addDensities gives a channel the backgrounds that were set aside.
func (b builder) addDensities(c *Channel) error {
	if b.hasStandIn {
		c.Samples, b.plain = nil, 0
	}
	processes, err := b.withYields(b.densities, c)
	if err != nil {
		return err
	}
	samples, err := b.densitySamples(processes, "background", c.Samples)
	for i := range samples {
		samples[i].FromData = b.densities[i].startsFromData()
	}
	c.Samples = append(c.Samples, samples...)
	return err
}

func (p *Process) startsFromData() bool { return p.Yield == 0 && p.Free != nil }

// withYields starts the free backgrounds that have no Yield from the data. They share what the others leave over.
func (b builder) withYields(processes []Process, c *Channel) ([]Process, error) {
	const leastShare = 0.1 // of the data, so that a factor on it can reach any yield
	processes = slices.Clone(processes)
	var open []*Process
	stated := floats.Sum(b.total.Sums)
	for i := range processes {
		p := &processes[i]
		scale, err := b.startOf(*p)
		if err != nil {
			return nil, err
		}
		stated += scale * p.Yield
		if p.startsFromData() {
			open = append(open, p)
		}
	}
	if open != nil && c.Data == nil {
		return nil, fmt.Errorf("there are no data for the yield of %q to start from; give it a yield", open[0].Name)
	}
	seen := floats.Sum(c.Data)
	for _, p := range open {
		p.Yield = max(seen-stated, leastShare*seen, 1) / float64(len(open))
	}
	return processes, nil
}

// densitySamples converts processes with densities. Their Yields are flat, and only the sum is meant.
func (b builder) densitySamples(processes []Process, role string, others []Sample) ([]Sample, error) {
	if processes == nil {
		return nil, nil
	}
	if err := b.checkSpectrum(); err != nil {
		return nil, err
	}
	bins := len(b.total.Sums)
	for i, p := range processes {
		if p.Histogram != nil || p.Variations != nil {
			return nil, fmt.Errorf("sample %q has a density, so it takes no histograms; give the density's arguments a constrained parameter instead", p.Name)
		}
		processes[i].Histogram = &hist.Histogram{Sums: slices.Repeat([]float64{p.Yield / float64(bins)}, bins)}
	}
	return b.samples(processes, role, func(h *hist.Histogram) *hist.Histogram { return h }, others)
}
