// Package contour finds the level curves of a function that is known at scattered points.
//
// The points are triangulated, and the triangles that span unsampled areas are removed. The rest carry a cubic
// where the function is smooth, and a plane beside a step. Every region that a contour encloses holds at least one point.
package contour

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Point is x and y.
type Point = [2]float64

// A Curve is a sequence of points. It is closed if its last point equals its first.
type Curve = []Point

// ErrNoArea says that the points cannot carry contours.
var ErrNoArea = errors.New("contours need values at three or more points that are not on one line")

// A Surface interpolates a function over the area that was sampled. It is safe for concurrent use.
type Surface struct {
	// Log says which of x and y were sampled evenly in the logarithm, over two decades or more. The surface is
	// interpolated that way, and is best drawn that way.
	Log [2]bool

	points    []Point // of a fine mesh, on which the surface is linear; logarithms where Log says so
	values    []float64
	triangles [][3]int32 // anticlockwise
	boundary  [][2]int32 // with the mesh on the left
}

// New interpolates the values z at the points (x, y), in any order. Repeated points are averaged.
//
// A NaN value is a missing point: the surface bridges a lone one, and leaves a hole for a block of them. An infinite
// value keeps every level at its finite neighbours.
func New(x, y, z []float64) (*Surface, error) { return newSurface(x, y, z, math.Inf(1), false) }

// NewBounded is New for a function that may have steps. Within each cell, which is a rectangle of a grid or else a triangle,
// the surface keeps between the values at the corners. So a contour enters only cells that have corners on both its sides.
//
// The function cannot be measured above a ceiling. A value of plus infinity says only that it was
// reached: it counts as the ceiling, and has no say in the slopes around it.
func NewBounded(x, y, z []float64, ceiling float64) (*Surface, error) {
	return newSurface(x, y, z, ceiling, true)
}

func newSurface(x, y, z []float64, ceiling float64, bounded bool) (*Surface, error) {
	if len(x) != len(z) || len(y) != len(z) {
		return nil, fmt.Errorf("contour: %d x and %d y for %d values", len(x), len(y), len(z))
	}
	s, err := newSamples(x, y, z)
	if err != nil {
		return nil, err
	}
	m := s.triangulate()
	if len(m.corners) == 0 {
		return nil, ErrNoArea
	}
	ranks, distinct := s.ranks()
	if distinct[0]*distinct[1] != len(s.points) { // if every x was sampled with every y, no area is unsampled
		m.carve(s.missing, ranks)
	}
	f := newField(m.plane, s.values, m.neighbours, distinct)
	capInfinities(f.values, ceiling) // only now, so that no gradient rests on them
	m.alignDiagonals(f)
	surface := refine(m, s, f, bounded)
	surface.levelInventedExtremes(len(s.values))
	return surface, nil
}

// Lines returns the curves on which the surface equals level, with the higher values on their left. Each is closed,
// or ends on the boundary.
func (s *Surface) Lines(level float64) []Curve { return s.curves(s.levelSegments(level)) }

// Above returns closed curves around the regions where the surface is at least level. They run anticlockwise, and
// clockwise around holes.
func (s *Surface) Above(level float64) []Curve {
	segments := s.levelSegments(level)
	for _, edge := range s.boundary {
		a, b := edge[0], edge[1]
		switch aIn, bIn := s.values[a] >= level, s.values[b] >= level; {
		case aIn && bIn:
			segments = append(segments, segment{s.points[a], s.points[b]})
		case aIn:
			segments = append(segments, segment{s.points[a], s.crossing(a, b, level)})
		case bIn:
			segments = append(segments, segment{s.crossing(b, a, level), s.points[b]})
		}
	}
	return s.curves(segments)
}

// Between returns closed curves around what is in one region but not the other, to be filled by the even-odd rule.
// The band between two contours, of one surface or of two on the same points, is Between(a.Above(l), b.Above(m)).
func Between(outer, inner []Curve) []Curve {
	var segments []segment
	count := map[segment]int{}
	for i, curve := range slices.Concat(outer, inner) {
		for j := 1; j < len(curve); j++ {
			s := segment{curve[j-1], curve[j]}
			if i >= len(outer) {
				s = s.reversed()
			}
			segments = append(segments, s)
			count[s]++
		}
	}
	return chain(slices.DeleteFunc(segments, func(s segment) bool { return count[s.reversed()] > 0 }))
}
