package model

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Signal is a process to put into a background-only model.
type Signal struct {
	// Yields holds a histogram for each channel that has signal, by the channel's name.
	// Where one stores variances, each bin gets a Poisson-constrained factor.
	Yields map[string]*hist.Histogram
	// Norm is a relative uncertainty on the rate in all channels, log-normal: 0.05 for 5%.
	Norm float64
	// POI names the signal strength. Empty means the model's POI, or "mu" if it has none.
	POI string
}

// WithSignal adds a signal sample to some channels of a model that has none.
// The signal takes none of the model's own systematics.
func (m *Model) WithSignal(signal Signal) (*Model, error) {
	poi := cmp.Or(signal.POI, m.POI, "mu")
	if m.usedParameters()[poi] {
		return nil, fmt.Errorf("the model already has a signal, as it uses %q; give a background-only model, or name a new parameter of interest with --poi", poi)
	}
	edited := m.withPOINamed(poi)
	taken := make(map[string]bool)
	for _, p := range edited.Parameters {
		set, _, _ := SplitElement(p.Name)
		taken[set] = true
	}
	if !taken[poi] {
		edited.Parameters, taken[poi] = append(edited.Parameters, Normalisation(poi)), true
	}
	common := Sample{Factors: []Factor{{poi}}}
	if signal.Norm != 0 {
		name := freshName("signal_norm", taken)
		common.Rates = []Rate{{Parameter: name, Up: 1 + signal.Norm, Down: 1 / (1 + signal.Norm)}}
		edited.Parameters = append(edited.Parameters, Systematic(name))
	}
	channels := m.channelNames()
	for _, name := range slices.Sorted(maps.Keys(signal.Yields)) {
		i := slices.Index(channels, name)
		if i < 0 {
			return nil, fmt.Errorf("the signal's channel %q is not in the model; %s", name, suggest.Phrase(name, channels))
		}
		if err := edited.addSignal(&edited.Channels[i], common, signal.Yields[name], taken); err != nil {
			return nil, fmt.Errorf("channel %q: %w", name, err)
		}
	}
	return edited, nil
}

func (m *Model) addSignal(c *Channel, s Sample, h *hist.Histogram, takenParameters map[string]bool) error {
	if err := validatePerBin(h.Sums, c.Bins()); err != nil {
		return fmt.Errorf("the signal: %w", err)
	}
	if h.Edges != nil && c.Edges != nil && !sameEdges(h.Edges, c.Edges) {
		return fmt.Errorf("the signal's bin edges are %v, but the channel's are %v; they must agree", h.Edges, c.Edges)
	}
	samples := make(map[string]bool)
	for _, other := range c.Samples {
		samples[other.Name] = true
	}
	s.Name, s.Yields = freshName("signal", samples), h.Sums
	if h.Variances != nil {
		if err := validatePerBin(h.Variances, c.Bins()); err != nil {
			return fmt.Errorf("the signal's variances: %w", err)
		}
		s.BinFactors = []BinFactor{m.addSignalStatistics(freshName("signal_stat_"+c.Name, takenParameters), h)}
	}
	c.Samples = append(slices.Clip(c.Samples), s)
	return nil
}

func (m *Model) addSignalStatistics(set string, h *hist.Histogram) BinFactor {
	names := make([]string, len(h.Sums))
	for i, y := range h.Sums {
		if y > 0 && h.Variances[i] > 0 {
			tau := y * y / h.Variances[i]
			names[i] = Element(set, i)
			m.Parameters = append(m.Parameters, Parameter{
				Name: names[i], Init: 1, Min: 1e-10, Max: 10, Constraint: Constraint{Shape: Poisson, Observed: tau, Tau: tau},
			})
		}
	}
	return BinFactor{names}
}

func sameEdges(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return x == y || math.Abs(x-y) <= 1e-6*math.Abs(x) })
}

// freshName takes a name that is not yet taken, by numbering it if need be.
func freshName(name string, taken map[string]bool) string {
	fresh := name
	for n := 2; taken[fresh]; n++ {
		fresh = fmt.Sprintf("%s_%d", name, n)
	}
	taken[fresh] = true
	return fresh
}
