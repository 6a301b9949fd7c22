package density

import (
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/wilks-hep/wilks/model"
)

// Fill returns the model with the Yields of each sample that has a Density shared among the bins as that says, where the parameters start.
// It keeps their sum, so a reader may give just that. It checks each density, but not the rest of the model.
func Fill(m *model.Model) (*model.Model, error) {
	if !m.HasDensities() {
		return m, nil
	}
	f := filler{Model: m, index: map[string]int{}}
	for i, p := range m.Parameters {
		f.index[p.Name], f.start = i, append(f.start, p.Init)
	}
	filled := *m
	filled.Channels = slices.Clone(m.Channels)
	for i := range filled.Channels {
		c := &filled.Channels[i]
		c.Samples = slices.Clone(c.Samples)
		sums := make([]float64, len(c.Samples))
		for j := range c.Samples {
			var err error
			if sums[j], err = f.fill(c, &c.Samples[j]); err != nil {
				return nil, err
			}
		}
		if c.AtCentres {
			filled.Notes = slices.Concat(filled.Notes, followRooFit(c, sums))
		}
	}
	return &filled, nil
}

// followRooFit takes a channel that is AtCentres, with what each sample's density adds up to there. RooFit takes a pdf's whole yield
// for the expected total even so. Where that matters, the counts become events at the centres, which have that likelihood.
func followRooFit(c *model.Channel, sums []float64) (notes []string) {
	const slight, notable = 0.002, 0.02
	for j, sum := range sums {
		if math.Abs(sum-1) > notable {
			notes = append(notes, fmt.Sprintf("the bins of %q are too coarse for the density of %q: taken at their centres, "+
				"as in RooFit, it adds up to %.0f%% of its yield, so the fit is biased; use finer bins", c.Name, c.Samples[j].Name, 100*sum))
		}
		if math.Abs(sum-1) > slight && c.Events == nil {
			c.Events = eventsAtCentres(c)
		}
	}
	c.AtCentres = c.Events == nil
	return notes
}

func eventsAtCentres(c *model.Channel) *model.Events {
	events := &model.Events{Counts: true}
	for bin, count := range c.Data {
		events.Values, events.Weights = append(events.Values, (c.Edges[bin]+c.Edges[bin+1])/2), append(events.Weights, count)
	}
	return events
}

type filler struct {
	*model.Model
	index map[string]int
	start []float64
}

// fill returns what the density adds up to over the bins.
func (f *filler) fill(c *model.Channel, s *model.Sample) (sum float64, err error) {
	if s.Density == nil {
		return 1, nil
	}
	total := f64.Sum(s.Yields)
	s.Yields = make([]float64, max(1, len(c.Edges)-1))
	if err := f.validate(c, s); err != nil {
		return 0, err
	}
	shares, sum, err := f.shares(c, s.Density)
	if err != nil {
		return 0, fmt.Errorf("channel %q: sample %q: %w", c.Name, s.Name, err)
	}
	f64.Scale(s.Yields, shares, total/f64.Sum(shares))
	return sum, nil
}

// validate checks a model of nothing but a sample's density.
func (f *filler) validate(c *model.Channel, s *model.Sample) error {
	sample := model.Sample{Name: s.Name, Yields: s.Yields, Density: s.Density}
	alone := model.Model{Channels: []model.Channel{{Name: c.Name, Edges: c.Edges, Samples: []model.Sample{sample}}}}
	for _, name := range s.Density.Parameters() {
		if i, defined := f.index[name]; defined {
			alone.Parameters = append(alone.Parameters, f.Parameters[i])
		}
	}
	return alone.Validate()
}

// shares returns the density's part in each bin, and its sum as the channel takes it.
func (f *filler) shares(c *model.Channel, d *model.Density) (shares []float64, sum float64, err error) {
	low, high := c.Edges[0], c.Edges[len(c.Edges)-1]
	compiled, err := Compile(d, low, high, func(name string) int { return f.index[name] })
	if err != nil {
		return nil, 0, err
	}
	e := compiled.NewEvaluator()
	e.Set(f.start, nil)
	if c.AtCentres {
		e.BindCentres(c.Edges)
	} else {
		e.BindBins(c.Edges)
	}
	rows, ok := e.Block(0)
	sum = f64.Sum(rows.Values)
	if ok && !(sum > tiny) { // A narrow peak can miss every centre.
		e.BindBins(c.Edges)
		rows, ok = e.Block(0)
	}
	if !ok {
		return nil, 0, fmt.Errorf("%w, from %g to %g and where the parameters start; change their initial values, or the range", e.Fault(), low, high)
	}
	return rows.Values, sum, nil
}
