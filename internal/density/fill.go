package density

import (
	"fmt"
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
		for j := range c.Samples {
			if err := f.fill(c, &c.Samples[j]); err != nil {
				return nil, err
			}
		}
	}
	return &filled, nil
}

type filler struct {
	*model.Model
	index map[string]int
	start []float64
}

func (f *filler) fill(c *model.Channel, s *model.Sample) error {
	if s.Density == nil {
		return nil
	}
	total := f64.Sum(s.Yields)
	s.Yields = make([]float64, max(1, len(c.Edges)-1))
	if err := f.validate(c, s); err != nil {
		return err
	}
	shares, err := f.shares(c, s.Density)
	if err != nil {
		return fmt.Errorf("channel %q: sample %q: %w", c.Name, s.Name, err)
	}
	f64.Scale(s.Yields, shares, total/f64.Sum(shares))
	return nil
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

func (f *filler) shares(c *model.Channel, d *model.Density) ([]float64, error) {
	compiled, err := Compile(d, c.Edges[0], c.Edges[len(c.Edges)-1], func(name string) int { return f.index[name] })
	if err != nil {
		return nil, err
	}
	e := compiled.NewEvaluator()
	e.BindBins(c.Edges, c.AtCentres)
	e.Set(f.start, nil)
	rows, ok := e.Block(0)
	if ok && !(f64.Sum(rows.Values) > tiny) { // a narrow peak can miss every centre
		e.BindBins(c.Edges, false)
		rows, ok = e.Block(0)
	}
	if !ok {
		return nil, fmt.Errorf("%w, from %g to %g and where the parameters start; change their initial values, or the range",
			e.Fault(), c.Edges[0], c.Edges[len(c.Edges)-1])
	}
	return rows.Values, nil
}
