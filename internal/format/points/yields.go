package points

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// Yields is a table's column of a signal's events, by its coordinates.
type Yields struct {
	path   string
	labels []string
	values []float64
	rows   map[string]int
	// places has the coordinate of each row, if there is only one.
	places []float64
}

// ReadYields reads a column, by default "yield" or "events", beside those of some of the labels.
func ReadYields(path, name string, labels []string) (*Yields, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	column := t.Find("yield", "events")
	if name != "" {
		if column, err = t.Column(name); err != nil {
			return nil, err
		}
	}
	y := &Yields{path: path}
	var coordinates, others []int
	for _, label := range labels {
		if own := t.Find(label); own >= 0 {
			y.labels, coordinates = append(y.labels, label), append(coordinates, own)
		}
	}
	if column < 0 || coordinates == nil {
		return nil, fmt.Errorf("%s needs a column for one of the points' coordinates, and one that is called \"yield\" or named after a colon; it has %s", path, suggest.List(t.Names()))
	}
	if y.values, err = t.Numbers(column); err != nil {
		return nil, err
	}
	if row := slices.IndexFunc(y.values, func(events float64) bool { return events < 0 }); row >= 0 {
		return nil, t.Errorf(row, "a yield cannot be negative")
	}
	for other := range t.Names() {
		if other != column && !slices.Contains(coordinates, other) {
			others = append(others, other)
		}
	}
	if i := slices.IndexFunc(others, t.Errors([]int{column}, others).Holds); i >= 0 {
		return nil, fmt.Errorf("%s: the column %q holds errors, which a table of yields cannot give; state them as a systematic, and delete it", path, t.Names()[others[i]])
	}
	if y.rows, err = (&pointColumns{Table: t, path: path}).index(coordinates); err == nil && len(coordinates) == 1 {
		y.places, err = t.Numbers(coordinates[0])
	}
	return y, err
}

// At returns the yield at a point. Along a single coordinate it is interpolated between the nearest rows, in its logarithm where it has one.
func (y *Yields) At(point map[string]float64) (float64, error) {
	var values []float64
	for _, label := range y.labels {
		values = append(values, point[label])
	}
	if row, found := y.rows[pointName(values)]; found {
		return y.values[row], nil
	}
	below, above := -1, -1
	for row, place := range y.places {
		if place < values[0] && (below < 0 || place > y.places[below]) {
			below = row
		}
		if place > values[0] && (above < 0 || place < y.places[above]) {
			above = row
		}
	}
	if below < 0 || above < 0 {
		return 0, fmt.Errorf("%s has no row for the point %q, and nothing is extrapolated; add one", y.path, pointName(values))
	}
	share := (values[0] - y.places[below]) / (y.places[above] - y.places[below])
	first, second := y.values[below], y.values[above]
	if first == 0 || second == 0 {
		return first + share*(second-first), nil
	}
	return first * math.Pow(second/first, share), nil
}
