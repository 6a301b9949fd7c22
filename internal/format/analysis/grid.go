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

// grid returns a point for each that the signals have. One without points of its own takes those of the others.
func (r *resolver) grid() (*model.Grid, error) {
	lead := slices.MaxFunc(r.Signals, func(a, b Signal) int {
		return cmp.Or(min(len(a.Points), 1)-min(len(b.Points), 1), len(a.Labels)-len(b.Labels))
	})
	stated, err := r.statedPoints(lead)
	if err != nil {
		return nil, err
	}
	grid := &model.Grid{Labels: lead.Labels, Points: make([]model.Point, len(stated)), Luminosity: r.Luminosity / 1000}
	r.labels = lead.Labels
	names, onlyName := map[string]bool{}, "signal"
	if len(r.Signals) == 1 {
		onlyName = lead.Name
	}
	for i, s := range stated {
		point := &grid.Points[i]
		*point = model.Point{Name: cmp.Or(s.name(), onlyName), Values: coordinates(s)}
		if names[point.Name] {
			return nil, s.Errorf("the point %q appears twice", point.Name)
		}
		names[point.Name] = true
	}
	parts := make([][]part, len(stated))
	for _, signal := range r.Signals {
		own, err := r.atPoints(signal, lead, stated, grid)
		if err != nil {
			return nil, err
		}
		for i := range parts {
			parts[i] = append(parts[i], own[i])
		}
	}
	for i, s := range stated {
		point := &grid.Points[i]
		notes := addUp(point, parts[i])
		values, at := placeholders{"point": point.Name}, map[string]float64{}
		for k, label := range grid.Labels {
			values[label], at[label] = s.Coordinates[k], point.Values[k]
		}
		point.Model = func() (*model.Model, error) { return r.pointModel(parts[i], values, at, notes) }
	}
	for k, label := range grid.Labels {
		if unit := lead.Units[label]; unit != "" {
			grid.Units = append(grid.Units, make([]string, len(grid.Labels)-len(grid.Units))...)
			grid.Units[k] = unit
		}
	}
	return grid, nil
}

func (p Point) name() string { return cmp.Or(p.Name, strings.Join(p.Coordinates, "_")) }

// A part is one signal at one point, with the relative uncertainties of its cross section.
type part struct {
	Sample
	up, down float64
}

// atPoints returns a signal at each of the points that the leading one states. It leaves its cross sections in the grid, whose units a table may set.
func (r *resolver) atPoints(signal, lead Signal, stated []Point, grid *model.Grid) ([]part, error) {
	if slices.ContainsFunc(signal.Labels, func(label string) bool { return !slices.Contains(lead.Labels, label) }) {
		return nil, signal.Errorf("%q has the coordinates %s, which %q lacks; the signals share their points", signal.Name, suggest.List(signal.Labels), lead.Name)
	}
	if signal.Points != nil && (!slices.Equal(signal.Labels, lead.Labels) ||
		!slices.EqualFunc(signal.Points, stated, func(a, b Point) bool { return a.Name == b.Name && slices.Equal(a.Coordinates, b.Coordinates) })) {
		return nil, signal.Errorf("%q lists other points than %q does; list the same ones in the same order, or list them once", signal.Name, lead.Name)
	}
	parts := make([]part, len(stated))
	for i := range parts {
		if parts[i].Sample = signal.Sample; signal.Points != nil {
			parts[i].Sample = signal.Points[i].Sample
		}
		point := &grid.Points[i]
		point.CrossSection, point.TheoryUp, point.TheoryDown = parts[i].CrossSection, signal.TheoryUp, signal.TheoryDown
	}
	if source := signal.CrossSections; source.Specs != nil {
		if err := points.ReadCrossSections(r.reader.Path(source.Specs[0]), grid); err != nil {
			return nil, source.Errorf("%w", err)
		}
	}
	for i, point := range grid.Points {
		p := &parts[i]
		p.Name, p.CrossSection, p.up, p.down = signal.Name, cmp.Or(p.CrossSection, point.CrossSection), point.TheoryUp, point.TheoryDown
	}
	return parts, nil
}

// addUp gives a point the largest uncertainty of its signals and, if one parameter multiplies them all, their summed cross section.
func addUp(point *model.Point, parts []part) (notes []string) {
	first := parts[0]
	isKnown := true
	point.CrossSection, point.TheoryUp, point.TheoryDown = 0, 0, 0
	for _, p := range parts {
		point.CrossSection += p.CrossSection * p.KFactor
		point.TheoryUp, point.TheoryDown = max(point.TheoryUp, p.up), max(point.TheoryDown, p.down)
		isKnown = isKnown && p.CrossSection > 0 && p.factor() != "" && p.factor() == first.factor()
		if p.up != first.up || p.down != first.down {
			notes = []string{"the signals' cross sections have different theory uncertainties, so the largest stands for their sum's"}
		}
	}
	if !isKnown {
		point.CrossSection = 0
	}
	return notes
}

// factor returns the parameter that a signal is proportional to, if there is one.
func (s Sample) factor() string {
	switch {
	case s.Scale == nil:
		return strength
	case s.Scale.Expression == "x0":
		return s.Scale.Parameters[0]
	}
	return ""
}

func (r *resolver) pointModel(parts []part, values placeholders, at map[string]float64, notes []string) (*model.Model, error) {
	signal := map[string][]model.Process{}
	for _, p := range parts {
		r.mutex.Lock()
		byChannel, scaling, err := r.processes(p.Sample, values.with("sample", p.Name), at)
		r.mutex.Unlock()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.name, err)
		}
		for channel, processes := range byChannel {
			signal[channel] = append(signal[channel], processes...)
		}
		notes = slices.Concat(notes, scaling)
	}
	return r.model(signal, at, notes)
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

// statedPoints returns the listed points, or those that the pattern of any signal with as many coordinates matches in any channel, in rising order.
func (r *resolver) statedPoints(signal Signal) ([]Point, error) {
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
	for _, other := range r.Signals {
		matches, err := r.matches(other.Sample)
		if err != nil {
			return nil, err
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
	if points == nil {
		return nil, signal.Errorf("no histogram has all of the placeholders %s; list the points", suggest.List(signal.Labels))
	}
	slices.SortFunc(points, func(a, b Point) int { return slices.Compare(coordinates(a), coordinates(b)) })
	return points, nil
}

// matches returns the placeholders' values for each histogram that a sample's patterns match.
func (r *resolver) matches(s Sample) (all []map[string]string, err error) {
	for _, channel := range r.Channels {
		source := s.Histograms[channel.Name]
		for _, spec := range source.Specs {
			matches, err := r.reader.Matching(Expand(spec, placeholders{"channel": channel.Name, "sample": s.Name}))
			if err != nil {
				return nil, source.Errorf("%w", err)
			}
			all = append(all, matches...)
		}
	}
	return all, nil
}
