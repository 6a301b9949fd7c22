package model

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// Where returns the grid of the points that have some coordinates, by label, and whose names match all the patterns.
func (g *Grid) Where(coordinates map[string]float64, patterns ...string) (*Grid, error) {
	const tolerance = 1e-9 // relative: a coordinate may have been through a change of unit
	kept := *g
	kept.Points = slices.Clone(g.Points)
	for label, value := range coordinates {
		i := slices.Index(g.Labels, label)
		if i < 0 {
			return nil, fmt.Errorf("the grid has no coordinate %q; %s", label, suggest.Phrase(label, g.Labels))
		}
		kept.Points = slices.DeleteFunc(kept.Points, func(p Point) bool { return !(math.Abs(p.Values[i]-value) <= tolerance*math.Abs(value)) })
	}
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("%q: %w", pattern, err)
		}
		kept.Points = slices.DeleteFunc(kept.Points, func(p Point) bool {
			matches, _ := path.Match(pattern, p.Name)
			return !matches
		})
	}
	if len(kept.Points) == 0 {
		return nil, errors.New("model.Grid.Where leaves no signal point; wilks inspect lists them")
	}
	return &kept, nil
}
