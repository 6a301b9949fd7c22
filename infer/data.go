package infer

import (
	"fmt"
	"slices"
	"sync"

	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// Data is one outcome of the experiment.
type Data struct {
	// Counts has the bins of each channel. Those of an unbinned one are the histogram of its Events, and may be nil in WithData.
	Counts [][]float64
	// Auxiliary has the measurement of each parameter, which matters only if that is free and constrained. Nil keeps the model's own.
	Auxiliary []float64
	// Events has those of each channel, or nil for one that is binned. It is nil if all are.
	Events []*model.Events
}

// Asimov returns the data that x predicts, in blinded channels too. Its events are the nodes of a quadrature, with their expected counts.
func (c *Compiled) Asimov(x []float64) (Data, error) {
	return c.export(x, func(o *likelihood.Objective) likelihood.Data { return o.Asimov(x) }, func(channel *model.Channel) (*model.Events, error) {
		return c.inner().Likelihood().AsimovEvents(channel, x)
	})
}

// Toy returns a pseudo-experiment at x. A seed and an index always give the same one. Its events have no weights.
func (c *Compiled) Toy(x []float64, seed, index uint64) (Data, error) {
	rng := mc.Stream(seed, index)
	return c.export(x, func(o *likelihood.Objective) likelihood.Data { return o.Distribution(x).Draw(nil, rng) }, func(channel *model.Channel) (*model.Events, error) {
		return c.inner().Likelihood().DrawEvents(channel, x, rng)
	})
}

func (c *Compiled) export(x []float64, counted func(*likelihood.Objective) likelihood.Data, events func(*model.Channel) (*model.Events, error)) (Data, error) {
	var data likelihood.Data
	var fault error
	if err := c.bare().evaluate(x, func(o *likelihood.Objective) { data, fault = counted(o), o.Fault() }); err != nil {
		return Data{}, err
	}
	if fault != nil {
		return Data{}, fmt.Errorf("%w, at the values that are given; choose others", fault)
	}
	exported, channels := Data{Auxiliary: data.Auxiliary()}, c.Model().Channels
	if c.inner().Likelihood().Unbinned() {
		exported.Events = make([]*model.Events, len(channels))
	}
	expected := sync.OnceValues(func() ([]float64, error) { return c.Expected(x) })
	end := 0
	for i, channel := range channels {
		start := end
		end += channel.Bins()
		exported.Counts = append(exported.Counts, data[1][start:end:end])
		if channel.Events == nil {
			continue
		}
		var err error
		if exported.Events[i], err = events(&channel); err != nil {
			return Data{}, err
		}
		exported.Counts[i] = exported.Events[i].Histogram(channel.Edges)
		if exported.Events[i].Counts {
			counts, _ := expected() // x has been checked.
			exported.Counts[i] = counts[start:end:end]
		}
	}
	return exported, nil
}

// bare returns the model without its data or blinding.
func (c *Compiled) bare() *Compiled {
	type key struct{}
	bare, _ := compiled.Remember(c.inner(), key{}, func() (*Compiled, error) {
		return (*Compiled)(c.inner().WithDataOf(c.withData(Data{}))), nil
	})
	return bare
}

// WithData returns the model with other data, and no blinding. Nothing is compiled again, unless there are events.
func (c *Compiled) WithData(data Data) (*Compiled, error) {
	source := c.Model()
	if len(data.Counts) != len(source.Channels) || data.Auxiliary != nil && len(data.Auxiliary) != len(source.Parameters) {
		return nil, fmt.Errorf("the data have %d channels and %d auxiliary measurements; give %d, and %d or none",
			len(data.Counts), len(data.Auxiliary), len(source.Channels), len(source.Parameters))
	}
	data.Counts = slices.Clone(data.Counts)
	for i, channel := range source.Channels {
		switch given := i < len(data.Events) && data.Events[i] != nil; {
		case given != (channel.Events != nil):
			return nil, fmt.Errorf("channel %q: give Events for each channel that is unbinned, and for no other", channel.Name)
		case given && (!data.Events[i].Counts || len(data.Counts[i]) != channel.Bins()):
			data.Counts[i] = data.Events[i].Histogram(channel.Edges)
		}
	}
	m := c.withData(data)
	if c.inner().Likelihood().Unbinned() {
		return public(c.inner().Compile(m))
	}
	if err := m.Validate(); err != nil {
		return nil, err
	}
	return (*Compiled)(c.inner().WithDataOf(m)), nil
}

func (c *Compiled) withData(data Data) *model.Model { return withData(c.Model(), data) }

func withData(source *model.Model, data Data) *model.Model {
	m := *source
	m.Channels, m.Parameters, m.Asimov = slices.Clone(m.Channels), slices.Clone(m.Parameters), false
	for i := range m.Channels {
		channel := &m.Channels[i]
		channel.Data, channel.Blinded = nil, false
		if data.Counts != nil {
			channel.Data = slices.Clone(data.Counts[i])
		}
		if channel.Events != nil {
			channel.Events = &model.Events{}
		}
		if channel.Events != nil && data.Counts != nil {
			channel.Events = data.Events[i]
		}
	}
	for i, observed := range data.Auxiliary {
		if p := &m.Parameters[i]; !p.Fixed && p.Constraint.Shape != model.Unconstrained {
			p.Constraint.Observed = observed
		}
	}
	return &m
}
