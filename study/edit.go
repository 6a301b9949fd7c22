package study

import (
	"slices"

	"github.com/wilks-hep/wilks/model"
)

// mapped returns a new slice with each item edited.
func mapped[T any](items []T, edit func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		edit(&items[i])
	}
	return items
}

// edited returns a grid whose points pass their models through an edit.
func edited(grid *model.Grid, edit func(*model.Model) (*model.Model, error)) *model.Grid {
	result := *grid
	result.Points = mapped(grid.Points, func(p *model.Point) {
		build := p.Model
		p.Model = func() (*model.Model, error) {
			m, err := build()
			if err != nil {
				return nil, err
			}
			return edit(m)
		}
	})
	return &result
}

// oneBin returns a channel cut down to one of its bins.
func oneBin(c model.Channel, bin int) model.Channel {
	c.Edges, c.Data = nil, only(c.Data, bin)
	c.Samples = mapped(c.Samples, func(s *model.Sample) {
		// Templates that are renormalised have the nominal sum already, and in one bin it would undo them.
		s.Yields, s.Morph.Skew, s.Morph.Renormalise = only(s.Yields, bin), only(s.Morph.Skew, bin), false
		s.Shapes = mapped(s.Shapes, func(shape *model.Shape) { shape.Up, shape.Down = only(shape.Up, bin), only(shape.Down, bin) })
		s.BinFactors = mapped(s.BinFactors, func(f *model.BinFactor) { f.Parameters = only(f.Parameters, bin) })
		s.BinErrors = mapped(s.BinErrors, func(e *model.BinError) { e.Parameters, e.Errors = only(e.Parameters, bin), only(e.Errors, bin) })
	})
	return c
}

func only[T any](perBin []T, bin int) []T {
	if perBin == nil {
		return nil
	}
	return perBin[bin : bin+1]
}
