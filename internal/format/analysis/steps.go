package analysis

import (
	"math"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/internal/format/points"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/yamldoc"
)

// spread returns a point for each combination of the values that an entry of points gives its coordinates.
func (s *Signal) spread(point Point, m mapping) []Point {
	all := []Point{point}
	for _, label := range s.Labels {
		values := s.valuesOf(label, m.Require(label))
		if len(s.Points)+len(all)*len(values) > points.Max {
			m.Failf("there are more than the limit of %d points; take longer steps", points.Max)
			return nil
		}
		var combined []Point
		for _, p := range all {
			for _, text := range values {
				own := p
				own.Coordinates = append(slices.Clip(p.Coordinates), text)
				combined = append(combined, own)
			}
		}
		all = combined
	}
	return all
}

// valuesOf reads a coordinate: one value, a list, or even steps.
func (s *Signal) valuesOf(label string, v value) (texts []string) {
	if !v.Is(yaml.MappingNode) {
		return v.Texts()
	}
	const rounding, digits = 1e-9, 12
	m := v.Mapping("from", "to", "step", "unit")
	if unit := m.Get("unit"); unit.Given() {
		s.Units[label] = unit.Text()
	}
	from, to, step := yamldoc.Parsed(m.Require("from"), quantity.Number), yamldoc.Parsed(m.Require("to"), quantity.Number), m.Require("step").Positive()
	steps := math.Floor((to-from)/step + rounding)
	if steps < 0 {
		m.Failf("%s runs from %g to %g; give the lower end first", label, from, to)
	}
	if !(steps < points.Max) {
		m.Failf("there are more than the limit of %d points; take longer steps", points.Max)
	}
	for i := 0; v.Err() == nil && i <= int(steps); i++ {
		x := from + float64(i)*step
		if math.Abs(x) < rounding*step {
			x = 0
		}
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64) // so that 0.1 + 0.2 is named 0.3
		texts = append(texts, strconv.FormatFloat(x, 'f', -1, 64))
	}
	return texts
}
