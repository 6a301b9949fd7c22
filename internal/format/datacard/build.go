package datacard

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/model"
)

// build states the card as a model, with all the parameters of a scope.
func (c *card) build(s *scope, source *library) (*model.Model, error) {
	processes := c.newProcesses(s)
	if err := buildAll(processes, source); err != nil {
		return nil, err
	}
	if c.hasData && len(c.shapes) == 0 && !slices.ContainsFunc(c.channels, func(ch channel) bool { return ch.observed != fromTemplate }) {
		c.notef(c.observationLine, "every observation is -1 and there are no histograms, so the card has no data")
		c.hasData = false
	}
	m := &model.Model{POI: poi}
	var perBin []model.Parameter
	t := roofit.NewTranslator(cardScope{s, c})
	for i := range c.channels {
		ch := &c.channels[i]
		if err := c.addWorkspaceObjects(t, ch, processes); err != nil {
			return nil, err
		}
		members := c.members(ch, processes)
		built, err := c.buildChannel(ch, members, source)
		if err != nil {
			return nil, err
		}
		perBin = append(perBin, c.addMCStats(ch, members)...)
		for _, p := range members {
			built.Samples = append(built.Samples, p.Sample)
		}
		m.Channels = append(m.Channels, built)
	}
	c.notes = append(c.notes, t.Notes...)
	m.Parameters = slices.Concat(s.parameters, perBin)
	var err error
	m.Penalties, err = c.penalties(s)
	return m, err
}

// newProcesses returns one process for each column, with the cells that bear on it.
func (c *card) newProcesses(s *scope) []process {
	processes := make([]process, len(c.columns))
	for _, ch := range c.channels {
		for _, i := range ch.columns {
			processes[i] = process{card: c, scope: s, column: &c.columns[i], mcStats: ch.mcStats}
		}
	}
	for _, n := range c.nuisances {
		for i, e := range n.entries {
			processes[i].effects = append(processes[i].effects, effect{n, e})
		}
	}
	return processes
}

// buildAll builds the processes on all cores, since reading their histograms is most
// of the work. Of several errors it returns the first column's.
func buildAll(processes []process, source *library) error {
	errs := make([]error, len(processes))
	_ = parallel.For(context.Background(), 0, len(processes), func(_, i int) error {
		errs[i] = processes[i].build(source)
		return nil
	})
	return cmp.Or(errs...)
}

// members returns the processes that contribute to a channel, and gathers the notes of all.
func (c *card) members(ch *channel, processes []process) []*process {
	var members []*process
	for _, i := range ch.columns {
		p := &processes[i]
		c.notes = append(c.notes, p.notes...)
		if p.Yields != nil {
			members = append(members, p)
		}
	}
	return members
}

// buildChannel returns a channel with its edges and data, but no samples yet.
func (c *card) buildChannel(ch *channel, members []*process, source *library) (built model.Channel, err error) {
	if len(members) == 0 {
		return built, at(c.rateLine, fmt.Errorf("channel %q has no process with a rate; give it one, or remove the channel", ch.name))
	}
	if ch.spectrum != nil {
		return c.buildSpectrum(ch, members)
	}
	first := members[0]
	built = model.Channel{Name: ch.name, Edges: first.edges()}
	for _, p := range members {
		if len(p.Yields) != len(first.Yields) {
			return built, at(p.templates.rule.line, fmt.Errorf("%v has %d bins, but %q has %d; they must agree", p.column, len(p.Yields), first.Name, len(first.Yields)))
		}
		if err := c.inspect(ch, p.nominal); err != nil {
			return built, at(p.templates.rule.line, err)
		}
		if built.Edges != nil && p.edges() != nil && !roofit.SameEdges(built.Edges, p.edges()) {
			c.notef(p.templates.rule.line, "%v has other bin edges than %q; as in Combine, bins are matched by their order", p.column, first.Name)
			built.Edges = nil
		}
	}
	if c.hasData {
		built.Data, err = c.readData(ch, len(first.Yields), source)
	}
	return built, err
}

// inspect compares the labels of a nominal or data histogram with those of its channel, and notes what its bins leave out.
func (c *card) inspect(ch *channel, h *hist.Histogram) error {
	if h == nil {
		return nil
	}
	if share := h.Outside(); share != "" {
		c.outside = append(c.outside, fmt.Sprintf("%q in channel %q has %s", h.Name, ch.name, share))
	}
	if ch.labelled == nil && h.Labels != nil {
		ch.labelled = h
	}
	return sameLabels(h, ch.labelled)
}

// sameLabels refuses histograms whose labels disagree, as those filled by label often do.
func sameLabels(a, b *hist.Histogram) error {
	if b == nil || a.Labels == nil || b.Labels == nil {
		return nil
	}
	labels := func(h *hist.Histogram) *hist.Histogram {
		return &hist.Histogram{Name: h.Name, Sums: h.Sums, Labels: h.Labels}
	}
	if err := labels(a).SameBins(labels(b)); err != nil {
		return fmt.Errorf("%w; Combine matches bins by position and not by label, so give them one order", err)
	}
	return nil
}

// checkObserved compares the observation line with the total of a channel's data.
func (c *card) checkObserved(ch *channel, name string, total float64) error {
	if ch.observed != fromTemplate && math.Abs(total-ch.observed) > max(0.005*ch.observed, 0.01) {
		return at(c.observationLine, fmt.Errorf("channel %q observes %g, but %q holds %g; correct it, or write -1 to take that", ch.name, ch.observed, name, total))
	}
	return nil
}

func (c *card) readData(ch *channel, bins int, source *library) ([]float64, error) {
	rule, err := c.shapeRule(dataName, ch.name)
	if err != nil {
		return nil, err
	}
	data := []float64{ch.observed}
	if !rule.isFake() {
		h, err := templateSet{source, rule, shapeKey{dataName, ch.name}}.read("", false)
		if err != nil {
			return nil, at(rule.line, err)
		}
		if err := c.inspect(ch, h); err != nil {
			return nil, at(rule.line, err)
		}
		if h.ExceedsPoisson() {
			c.notef(rule.line, "%q stores larger errors than counts have, but as in Combine it is taken as counts; if its events are weighted, the errors of the result are too small", h.Name)
		}
		data = h.Sums
		if err := c.checkObserved(ch, h.Name, h.Total().Sum); err != nil {
			return nil, err
		}
	} else if ch.observed == fromTemplate {
		return nil, at(c.observationLine, fmt.Errorf("channel %q observes -1, but has no histogram to take the count from; give the count", ch.name))
	}
	if len(data) != bins {
		return nil, at(rule.line, fmt.Errorf("the data of channel %q have %d bins, but its processes have %d; they must agree", ch.name, len(data), bins))
	}
	return data, nil
}
