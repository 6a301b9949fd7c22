package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/points"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

func (r *resolver) grid() (*model.Grid, error) {
	stated, err := r.statedPoints()
	if err != nil {
		return nil, err
	}
	grid := &model.Grid{Labels: r.Signal.Labels, Points: make([]model.Point, len(stated)), Luminosity: r.Luminosity / 1000}
	names := map[string]bool{}
	for i, s := range stated {
		point := &grid.Points[i]
		*point = model.Point{Values: coordinates(s), CrossSection: s.CrossSection, TheoryUp: r.Signal.TheoryUp, TheoryDown: r.Signal.TheoryDown}
		if point.Name = cmp.Or(s.Name, strings.Join(s.Coordinates, "_"), r.Signal.Name); names[point.Name] {
			return nil, s.Errorf("the point %q appears twice", point.Name)
		}
		names[point.Name] = true
	}
	if source := r.Signal.CrossSections; source.Specs != nil {
		if err := points.ReadCrossSections(r.reader.Path(source.Specs[0]), grid); err != nil {
			return nil, source.Errorf("%w", err)
		}
	}
	for i, s := range stated {
		point := &grid.Points[i]
		s.Name, s.CrossSection = r.Signal.Name, cmp.Or(s.CrossSection, point.CrossSection)
		point.CrossSection = s.CrossSection * s.KFactor
		values := placeholders{"sample": s.Name, "point": point.Name}
		for k, label := range grid.Labels {
			values[label] = s.Coordinates[k]
		}
		point.Model = func() (*model.Model, error) { return r.pointModel(s.Sample, values) }
	}
	return grid, nil
}

func (r *resolver) pointModel(s Sample, values placeholders) (*model.Model, error) {
	r.mutex.Lock()
	signal, notes, err := r.processes(s, values)
	r.mutex.Unlock()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	return r.model(signal, notes)
}

func coordinates(p Point) []float64 {
	values := make([]float64, len(p.Coordinates))
	for i, text := range p.Coordinates {
		var err error
		if values[i], err = Coordinate(text); err != nil {
			values[i] = math.NaN()
		}
	}
	return values
}

// statedPoints returns the listed points, or those that the signal's pattern matches in any channel, in rising order.
func (r *resolver) statedPoints() ([]Point, error) {
	signal := r.Signal
	if signal.Points != nil {
		return signal.Points, nil
	}
	template := Point{Sample: signal.Sample}
	template.Name = ""
	if signal.Labels == nil {
		return []Point{template}, nil
	}
	var points []Point
	seen := map[string]bool{}
	for _, channel := range r.Channels {
		source := signal.Histograms[channel.Name]
		for _, spec := range source.Specs {
			matches, err := r.reader.Matching(Expand(spec, placeholders{"channel": channel.Name, "sample": signal.Name}))
			if err != nil {
				return nil, source.Errorf("%w", err)
			}
			for _, values := range matches {
				point := template
				for _, label := range signal.Labels {
					point.Coordinates = append(point.Coordinates, values[label])
				}
				if key := strings.Join(point.Coordinates, " "); !seen[key] && !slices.Contains(point.Coordinates, "") {
					points, seen[key] = append(points, point), true
				}
			}
		}
	}
	if points == nil {
		return nil, signal.Errorf("no histogram has all of the placeholders %s; list the points", suggest.List(signal.Labels))
	}
	slices.SortFunc(points, func(a, b Point) int { return slices.Compare(coordinates(a), coordinates(b)) })
	return points, nil
}
