package yoda

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/yamldoc"
)

// decode reads the value of a key, which is YAML. It leaves into alone if the object lacks the key.
func (c *contents) decode(key string, into any) error {
	var node yaml.Node
	err := yaml.Unmarshal([]byte(c.values[key]), &node)
	if err == nil && node.Kind != 0 {
		if err = yamldoc.Check(&node); err == nil {
			err = node.Decode(into)
		}
	}
	if err != nil {
		return fmt.Errorf("%s cannot be read: %w", key, err)
	}
	return nil
}

// pairs reads the columns from first on as the down and up shifts of each source. The empty label is YODA's for the total.
func pairs(rows [][]float64, first int, labels []string) ([]series.Source, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	columns := len(rows[0]) - first
	if labels == nil && columns == 2 {
		labels = []string{""}
	}
	if columns != 2*len(labels) {
		return nil, fmt.Errorf("it has %d columns of errors, but names %d sources", columns, len(labels))
	}
	sources := make([]series.Source, len(labels))
	for k, label := range labels {
		sources[k] = series.Source{Label: cmp.Or(label, series.Total), Down: column(rows, first+2*k), Up: column(rows, first+2*k+1)}
	}
	return sources, nil
}

// estimateErrors returns the sources that follow the value in each of an estimate's rows.
func (c *contents) estimateErrors(rows [][]float64) ([]series.Source, error) {
	var labels []string
	if err := c.decode("ErrorLabels", &labels); err != nil {
		return nil, err
	}
	return pairs(rows, 1, labels)
}

// scatterErrors returns the total error, which begins in the column first, and its parts.
// Those are further columns that Variations names, or else the annotation ErrorBreakdown.
func (c *contents) scatterErrors(first int) ([]series.Source, error) {
	labels := []string{""}
	if len(c.rows[0]) > first+2 {
		var variations []string
		if err := c.decode("Variations", &variations); err != nil {
			return nil, err
		}
		labels = append(labels, slices.DeleteFunc(variations, func(label string) bool { return label == "" })...)
	}
	sources, err := pairs(c.rows, first, labels)
	if err != nil {
		return nil, err
	}
	for _, s := range sources {
		for i, size := range s.Down { // A scatter's column gives how far the value falls.
			s.Down[i] = 0 - size
		}
	}
	if len(sources) > 1 {
		return sources, nil
	}
	parts, err := c.breakdown()
	return append(sources, parts...), err
}

func (c *contents) breakdown() ([]series.Source, error) {
	var points map[int]map[string]struct{ Up, Dn float64 }
	if err := c.decode("ErrorBreakdown", &points); err != nil {
		return nil, err
	}
	byLabel := map[string]series.Source{}
	for i, point := range points {
		if i < 0 || i >= len(c.rows) {
			return nil, fmt.Errorf("its ErrorBreakdown has the point %d, but it has %d points, counted from 0", i, len(c.rows))
		}
		for label, e := range point {
			s, known := byLabel[label]
			if !known {
				if len(byLabel)*len(c.rows) > maxObject/8 {
					return nil, fmt.Errorf("its sources of error times its points exceed the limit of %d", maxObject/8)
				}
				s = series.Source{Label: cmp.Or(label, series.Total), Up: make([]float64, len(c.rows)), Down: make([]float64, len(c.rows))}
				byLabel[label] = s
			}
			s.Up[i], s.Down[i] = e.Up, e.Dn
		}
	}
	return slices.SortedFunc(maps.Values(byLabel), func(a, b series.Source) int { return cmp.Compare(a.Label, b.Label) }), nil
}
