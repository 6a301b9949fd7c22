package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

// A Region is a set of channels that shares events with another Region, so that the two cannot be fitted together.
// Channels that are in no Region, such as control regions, are fitted with each.
type Region struct {
	// Name may be empty, which makes each matching channel a Region of its own.
	Name string
	// Channels are patterns, as for model.Model.WithChannels.
	Channels []string
}

// A RegionLimit holds the limit on any signal in one bin of a Region, fitted without the Region's other bins.
type RegionLimit struct {
	Name    string `json:"name"`
	Channel string `json:"channel"`
	// Bin counts from 1.
	Bin int `json:"bin"`
	// Data is the observed count, and Background the nominal one.
	Data       float64 `json:"data"`
	Background float64 `json:"background"`

	Events         float64    `json:"events_limit_obs"`
	ExpectedEvents infer.Band `json:"events_limit_exp"`
	// Visible is the limit on cross section times acceptance times efficiency, in fb.
	Visible         float64    `json:"visible_cross_section_limit_obs"`
	ExpectedVisible infer.Band `json:"visible_cross_section_limit_exp"`

	Method infer.Method `json:"method"`
	// Errors, those of the limits on events, is nil unless toys were thrown.
	Errors  *infer.LimitErrors `json:"mc_error,omitempty"`
	ToyFits int                `json:"toy_fits,omitempty"`
}

// An alternative is a Region of one model: its own channels, and the model without those of the other Regions.
type alternative struct {
	name  string
	own   []string
	model *model.Model
}

// alternatives splits a model into its regions. It also returns why any pattern matched nothing.
func alternatives(m *model.Model, regions []Region) (all []alternative, unmatched error) {
	var claimed []string
	for _, region := range regions {
		var own []string
		for _, pattern := range region.Channels {
			matched, err := m.WithChannels(pattern)
			if unmatched = cmp.Or(unmatched, err); err == nil {
				own = union(own, matched.ChannelNames())
			}
		}
		if claimed = append(claimed, own...); region.Name != "" && own != nil {
			all = append(all, alternative{name: region.Name, own: own})
			continue
		}
		for _, name := range own {
			all = append(all, alternative{name: name, own: []string{name}})
		}
	}
	for i, a := range all {
		if slices.ContainsFunc(all[:i], func(b alternative) bool { return b.name == a.name }) {
			unmatched = cmp.Or(unmatched, fmt.Errorf("two regions are called %q; give each channel or name once", a.name))
		}
		kept := *m
		kept.Channels = slices.DeleteFunc(slices.Clone(m.Channels), func(c model.Channel) bool {
			return slices.Contains(claimed, c.Name) && !slices.Contains(a.own, c.Name)
		})
		all[i].model = kept.WithoutUnused()
	}
	return all, unmatched
}

// signalEvents adds up the nominal signal in some channels, at a strength of 1 and with its other factors at their starts.
func signalEvents(m *model.Model, channels []string) (events float64) {
	starts := make(map[string]float64, len(m.Parameters))
	for _, p := range m.Parameters {
		starts[p.Name] = p.Init
	}
	starts[m.POI] = 1
	for _, c := range m.Channels {
		for i := range c.Samples {
			if s := &c.Samples[i]; s.Uses(m.POI) && slices.Contains(channels, c.Name) {
				events += floats.Sum(s.Yields) * s.Scale(func(name string) float64 { return starts[name] })
			}
		}
	}
	return events
}

// bestOf evaluates the region with the lowest median pre-fit limit, so that the data have no say in the choice.
func (v visit) bestOf(m *model.Model, regions []Region) (Point, error) {
	if len(regions) == 0 {
		return v.evaluate(m)
	}
	all, _ := alternatives(m, regions) // a point's patch may have removed a channel
	if all = slices.DeleteFunc(all, func(a alternative) bool { return signalEvents(a.model, a.own) <= 0 }); len(all) == 0 {
		return v.evaluate(m) // it excludes nothing, in any region
	}
	limits, toyFits, err := v.expectedLimits(all)
	if err != nil {
		return Point{}, err
	}
	best := all[floats.MinIdx(limits)]
	p, err := v.evaluate(best.model)
	p.Region, p.RegionLimits, p.ToyFits = best.name, make(map[string]float64), p.ToyFits+toyFits
	for i, a := range all {
		p.RegionLimits[a.name] = limits[i]
	}
	return p, err
}

// expectedLimits returns each region's median pre-fit limit. The formulae settle all but a close contest.
func (v visit) expectedLimits(all []alternative) (limits []float64, toyFits int, err error) {
	const contends = 1.7 // toys can move an asymptotic limit from 1.92 events to 3.0
	limits = make([]float64, len(all))
	find := func(i int, method infer.Method) error {
		c, options, err := v.compile(all[i].model)
		if err != nil {
			return err
		}
		options.Method, options.Expected, options.ExpectedOnly = method, infer.PreFit, true
		r, err := c.Limit(v.ctx, options)
		if err != nil {
			return fmt.Errorf("region %q: %w", all[i].name, err)
		}
		limits[i] = r.ExpectedLimit[median]
		if math.IsNaN(limits[i]) {
			limits[i] = math.Inf(1)
		}
		toyFits += r.ToyFits
		return nil
	}
	for i := range all {
		if err := find(i, infer.Asymptotic); err != nil {
			return nil, 0, err
		}
	}
	var steps []func() error
	for i, limit := range limits {
		if limit < contends*slices.Min(limits) && v.own.Method != infer.Asymptotic {
			steps = append(steps, func() error { return find(i, v.own.Method) })
		}
	}
	if len(steps) > 1 {
		err = toys.Each(steps...)
	}
	return limits, toyFits, err
}

// chooseRegions checks the regions against the model. Without any, each overlapping channel is one.
func (s *survey) chooseRegions(ctx context.Context) error {
	o := &s.options
	if len(o.Regions) == 0 && len(s.Overlapping) == 0 {
		return nil
	}
	m, err := s.fullestModel(ctx)
	if err != nil {
		return err
	}
	overlapping := func(m *model.Model) []string {
		return slices.DeleteFunc(m.ChannelNames(), func(name string) bool { return !slices.Contains(s.Overlapping, name) })
	}
	if len(o.Regions) == 0 && len(overlapping(m)) > 1 {
		o.Regions = []Region{{Channels: overlapping(m)}}
	}
	if s.regions, err = alternatives(m, o.Regions); err != nil {
		return err
	}
	for _, a := range s.regions {
		if names := overlapping(a.model); len(names) > 1 {
			return fmt.Errorf("the region %q would be fitted with the channels %s, which overlap; put each in a region of its own", a.name, suggest.List(names))
		}
	}
	if o.GlobalToys != 0 && len(s.regions) > 1 {
		return errors.New("a global p-value needs one fit to all channels, as the events that alternative regions share are unknown; keep one region with the option Channels")
	}
	return nil
}

// regionLimits finds the limits that hold for any signal.
func (s *survey) regionLimits(ctx context.Context) ([]RegionLimit, error) {
	var limits []RegionLimit
	var owners []alternative
	for _, a := range s.regions {
		for _, c := range a.model.Channels {
			for bin := 0; bin < c.Bins() && slices.Contains(a.own, c.Name); bin++ {
				limits, owners = append(limits, RegionLimit{Name: a.name, Channel: c.Name, Bin: bin + 1}), append(owners, a)
			}
		}
	}
	return limits, share(ctx, s.options.Options, s.options.Work, len(limits), func(i int, options infer.Options, work Work) error {
		l := &limits[i]
		m := owners[i].countingModel(l)
		r, err := infer.Limit(ctx, m, work.Batches(m, options))
		if err != nil {
			return fmt.Errorf("the limit on events in %s, bin %d: %w", l.Channel, l.Bin, err)
		}
		perEvent := 1 / cmp.Or(s.options.Luminosity, s.Luminosity, missing)
		l.Events, l.ExpectedEvents, l.Method, l.Errors, l.ToyFits = r.Limit, r.ExpectedLimit, r.Method, r.Errors, r.ToyFits
		l.Visible, l.ExpectedVisible = perEvent*r.Limit, scaleBand(r.ExpectedLimit, perEvent)
		return nil
	})
}

// countingModel returns the backgrounds of the control channels and of one bin, where mu counts the signal events.
// It fills in the bin's data and background.
func (a alternative) countingModel(l *RegionLimit) *model.Model {
	m := *a.model
	m.Channels = nil
	for _, c := range a.model.Channels {
		c.Samples = slices.DeleteFunc(slices.Clone(c.Samples), func(s model.Sample) bool { return s.Uses(m.POI) })
		if c.Name == l.Channel {
			// A density is measured by all the bins of its channel.
			bin := l.Bin - 1
			c.Events, l.Data = nil, missing
			if !slices.ContainsFunc(c.Samples, func(s model.Sample) bool { return s.Density != nil }) {
				c, bin = oneBin(c, bin), 0
			}
			if c.Data != nil {
				l.Data = c.Data[bin]
			}
			l.Background = floats.Sum(column(c.Samples, func(s *model.Sample) float64 { return s.Yields[bin] }))
			signal := model.Sample{Name: "any signal", Yields: make([]float64, max(c.Bins(), 1)), Factors: []model.Factor{{Parameter: m.POI}}}
			signal.Yields[bin] = 1
			c.Samples = append(c.Samples, signal)
		} else if slices.Contains(a.own, c.Name) || len(c.Samples) == 0 {
			continue
		}
		m.Channels = append(m.Channels, c)
	}
	return m.WithoutUnused()
}
