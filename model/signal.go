package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Signal is a process to put into a background-only model.
type Signal struct {
	// Yields holds a histogram for each channel that has signal, by the channel's name.
	// Where one stores variances, each bin gets a Poisson-constrained factor.
	// Each of their Systematics is one parameter in all channels.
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
		return nil, fmt.Errorf("the model already has a signal, as it uses %q; give a background-only model, or name a new parameter of interest with the option POI", poi)
	}
	edited := m.withPOIsNamed(poi)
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
		common.Rates = logNormal(name, signal.Norm)
		edited.Parameters = append(edited.Parameters, Systematic(name))
	}
	added := signalBuilder{edited, taken, map[string]string{}}
	channels := m.ChannelNames()
	for _, name := range slices.Sorted(maps.Keys(signal.Yields)) {
		i := slices.Index(channels, name)
		if i < 0 {
			return nil, fmt.Errorf("the signal's channel %q is not in the model; %s", name, suggest.Phrase(name, channels))
		}
		if err := added.add(&edited.Channels[i], common, signal.Yields[name]); err != nil {
			return nil, fmt.Errorf("channel %q: %w", name, err)
		}
	}
	return edited, nil
}

// A signalBuilder adds a signal to the channels of a model.
type signalBuilder struct {
	*Model
	// taken holds the names of all parameters and sets, and sources the parameter of each of the signal's errors.
	taken   map[string]bool
	sources map[string]string
}

func (b signalBuilder) add(c *Channel, s Sample, h *hist.Histogram) error {
	channel := &hist.Histogram{Name: c.Name, Edges: c.Edges, Labels: c.Labels, Sums: make([]float64, c.Bins())}
	h, err := h.InOrderOf(channel)
	if err == nil {
		err = cmp.Or(h.Validate(), h.SameBins(channel))
	}
	if err == nil {
		err = checkMask(h, channel)
	}
	if err != nil {
		return fmt.Errorf("the signal: %w", err)
	}
	s.Name, s.Yields = unusedName("signal", c.Samples), h.Sums
	if h.IsLabelled() && !channel.IsLabelled() && len(h.Sums) > 1 {
		b.note(c.Name, "the model's bins have no labels, so they are taken to be the signal's %s, in that order", suggest.List(h.Labels))
	}
	b.noteOutside(c.Name, s.Name, h)
	inChannel, logNormal := map[string]bool{}, s.canBeLogNormal(h.Systematics)
	for _, source := range h.Systematics {
		cause := freshName(source.Name, inChannel)
		name, defined := b.sources[cause]
		if !defined {
			name = freshName("signal_"+cause, b.taken)
		}
		if s.addSystematic(name, source, logNormal) && !defined {
			b.sources[cause], b.Parameters = name, append(b.Parameters, Systematic(name))
		}
	}
	background := make([]float64, c.Bins())
	for _, other := range c.Samples {
		floats.Add(background, other.Yields)
	}
	c.Samples = append(c.Samples, s)
	set := freshName("staterror_"+c.Name+"_signal", b.taken)
	b.addBinErrors(c.Samples[len(c.Samples)-1:], h.Sums, signalVariances(h, background), set)
	return nil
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
