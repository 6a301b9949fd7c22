package load

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/analysis"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

func (r *resolver) grid() (*model.Grid, error) {
	stated, err := r.statedPoints()
	if err != nil {
		return nil, err
	}
	grid := &model.Grid{Labels: r.Signal.Labels, Points: make([]model.Point, len(stated))}
	names := map[string]bool{}
	for i, s := range stated {
		point := &grid.Points[i]
		*point = model.Point{Values: coordinates(s), TheoryUp: r.Signal.TheoryUp, TheoryDown: r.Signal.TheoryDown}
		if point.Name = cmp.Or(s.Name, strings.Join(s.Coordinates, "_"), r.Signal.Name); names[point.Name] {
			return nil, s.Errorf("the point %q appears twice", point.Name)
		}
		names[point.Name] = true
	}
	if source := r.Signal.CrossSections; source.Specs != nil {
		if err := readCrossSections(r.reader.resolve(source.Specs[0]), grid, stated); err != nil {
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

func (r *resolver) pointModel(s analysis.Sample, values placeholders) (*model.Model, error) {
	r.mutex.Lock()
	signal, notes, err := r.processes(s, values)
	r.mutex.Unlock()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	return r.model(signal, notes)
}

func coordinates(p analysis.Point) []float64 {
	values := make([]float64, len(p.Coordinates))
	for i, text := range p.Coordinates {
		var err error
		if values[i], err = analysis.Coordinate(text); err != nil {
			values[i] = math.NaN()
		}
	}
	return values
}

// statedPoints returns the listed points, or those that the signal's pattern matches in any channel, in rising order.
func (r *resolver) statedPoints() ([]analysis.Point, error) {
	signal := r.Signal
	if signal.Points != nil {
		return signal.Points, nil
	}
	template := analysis.Point{Sample: signal.Sample}
	if template.Name = ""; signal.Labels == nil {
		return []analysis.Point{template}, nil
	}
	var points []analysis.Point
	seen := map[string]bool{}
	for _, channel := range r.Channels {
		source := signal.Histograms[channel.Name]
		for _, spec := range source.Specs {
			matches, err := r.reader.matching(analysis.Expand(spec, placeholders{"channel": channel.Name, "sample": signal.Name}))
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
	slices.SortFunc(points, func(a, b analysis.Point) int { return slices.Compare(coordinates(a), coordinates(b)) })
	return points, nil
}

// matching returns the placeholders' values for each histogram that a pattern matches, by its file, its name or both.
func (r *Reader) matching(pattern string) (matches []map[string]string, err error) {
	if analysis.Placeholders(pattern) == nil {
		return nil, nil
	}
	path, address, _ := strings.Cut(pattern, ":")
	name, _, err := cutSettings(address)
	if err != nil {
		return nil, err
	}
	var candidates []string
	for _, values := range r.matchingFiles(path) {
		name := analysis.Expand(name, values)
		if analysis.Placeholders(name) == nil {
			matches = append(matches, values)
			continue
		}
		src, err := r.open(r.resolve(analysis.Expand(path, values)))
		if err != nil {
			return nil, err
		}
		if candidates = src.names(); src.root != nil {
			name = strings.TrimLeft(name, "/")
		}
		matches = append(matches, analysis.Match(name, candidates, values)...)
	}
	switch {
	case matches != nil:
		return matches, nil
	case candidates != nil:
		return nil, fmt.Errorf("no histogram matches %q with numbers in its placeholders; %s", pattern, suggest.Phrase(name, candidates))
	}
	return nil, fmt.Errorf("no file matches %q with numbers in its placeholders", r.resolve(path))
}

func (r *Reader) matchingFiles(path string) []map[string]string {
	if analysis.Placeholders(path) == nil {
		return []map[string]string{{}}
	}
	path = filepath.Clean(r.resolve(path))
	paths, _ := filepath.Glob(analysis.Glob(path)) // The pattern is well formed.
	return analysis.Match(path, paths, map[string]string{})
}
