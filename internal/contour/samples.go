package contour

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
)

// samples holds the distinct points in two sets of coordinates. The plane is an affine image of the caller's
// coordinates (or of their logarithms) in which the points are spaced alike in all directions.
type samples struct {
	log     [2]bool
	points  []Point
	plane   []Point
	values  []float64
	missing []Point // on the plane: the points that have no value
}

func newSamples(x, y, z []float64) (*samples, error) {
	s := &samples{log: [2]bool{logSpaced(x), logSpaced(y)}}
	for i, v := range z {
		p := Point{x[i], y[i]}
		for dim, log := range s.log {
			if log {
				p[dim] = math.Log10(p[dim])
			}
		}
		switch {
		case !finite.Is(p[0]) || !finite.Is(p[1]):
		case math.IsNaN(v):
			s.missing = append(s.missing, p)
		default:
			s.points, s.values = append(s.points, p), append(s.values, v)
		}
	}
	s.plane = slices.Clone(s.points)
	if len(s.points) < 3 || !s.fitUnitSquare() || !s.straighten() {
		return nil, ErrNoArea
	}
	return s, nil
}

// capInfinities replaces infinities by the ceiling, or by values so large that a level lies a millionth of the way to them.
func capInfinities(values []float64, ceiling float64) {
	const factor = 1e6
	largest := 1.0
	for _, v := range values {
		if finite.Is(v) {
			largest = max(largest, math.Abs(v))
		}
	}
	for i, v := range values {
		if !finite.Is(v) {
			values[i] = min(math.Copysign(factor*largest, v), ceiling)
		}
	}
}

// logSpaced reports whether the values span two decades and their middle one is nearer the centre on a log scale.
func logSpaced(values []float64) bool {
	v := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !finite.Is(v) })
	slices.Sort(v)
	v = slices.Compact(v)
	if len(v) < 3 || v[0] <= 0 || v[len(v)-1] < 99.9*v[0] {
		return false
	}
	lo, mid, hi := v[0], (v[(len(v)-1)/2]+v[len(v)/2])/2, v[len(v)-1]
	return math.Abs(math.Log(mid/lo)/math.Log(hi/lo)-0.5) < math.Abs((mid-lo)/(hi-lo)-0.5)
}

func (s *samples) transform(f func(Point) Point) {
	for _, points := range [][]Point{s.plane, s.missing} {
		for i, p := range points {
			points[i] = f(p)
		}
	}
}

// fitUnitSquare scales each axis to [0, 1], and reports whether both have an extent.
func (s *samples) fitUnitSquare() bool {
	lo, hi := s.plane[0], s.plane[0]
	for _, p := range s.plane {
		lo, hi = Point{min(lo[0], p[0]), min(lo[1], p[1])}, Point{max(hi[0], p[0]), max(hi[1], p[1])}
	}
	size := minus(hi, lo)
	s.transform(func(p Point) Point { return Point{(p[0] - lo[0]) / size[0], (p[1] - lo[1]) / size[1]} })
	return size[0] > 0 && size[1] > 0 && finite.Is(size[0]) && finite.Is(size[1])
}

// straighten shears a narrow diagonal strip, such as a grid in a mass and a small splitting, until it lies level.
// It reports whether the strip has any width.
func (s *samples) straighten() bool {
	var mean Point
	for i, p := range s.plane {
		mean = along(mean, p, 1/float64(i+1))
	}
	var xx, xy, yy float64
	for _, p := range s.plane {
		d := minus(p, mean)
		xx, xy, yy = xx+d[0]*d[0], xy+d[0]*d[1], yy+d[1]*d[1]
	}
	unexplained := 1 - xy*xy/(xx*yy)
	if unexplained > 0.2 {
		return true
	}
	s.transform(func(p Point) Point { return Point{p[0], p[1] - xy/xx*p[0]} })
	return unexplained > 1e-12 && s.fitUnitSquare()
}

// triangulate returns the Delaunay mesh, after squeezing one axis if the first attempt shows it to be coarser.
func (s *samples) triangulate() *mesh {
	s.merge()
	m := delaunay(s.plane)
	if ratio := m.aspect(); ratio > 1.3 || ratio < 1/1.3 {
		s.transform(func(p Point) Point { return Point{p[0] * min(1, 1/ratio), p[1] * min(1, ratio)} })
		s.merge()
		m = delaunay(s.plane)
	}
	return m
}

// merge sorts the points by their sites, and averages those that share one.
func (s *samples) merge() {
	type sample struct {
		site  site
		index int
	}
	order := make([]sample, len(s.plane))
	for i, p := range s.plane {
		order[i] = sample{snap(p), i}
	}
	slices.SortFunc(order, func(a, b sample) int {
		return cmp.Or(cmp.Compare(a.site.x, b.site.x), cmp.Compare(a.site.y, b.site.y), a.index-b.index)
	})
	var points, plane []Point
	var values []float64
	repeats := 0.0
	for k, o := range order {
		if k == 0 || o.site != order[k-1].site {
			points, plane, values = append(points, s.points[o.index]), append(plane, s.plane[o.index]), append(values, 0)
			repeats = 0
		}
		repeats++
		mean := &values[len(values)-1]
		*mean = (*mean*(repeats-1) + s.values[o.index]) / repeats
	}
	s.points, s.plane, s.values = points, plane, values
}

// ranks numbers the distinct x and the distinct y. It returns each point's column and row, and how many there are.
func (s *samples) ranks() (ranks [][2]int, distinct [2]int) {
	ranks = make([][2]int, len(s.points))
	for dim := range 2 {
		values := make([]float64, len(s.points))
		for i, p := range s.points {
			values[i] = p[dim]
		}
		slices.Sort(values)
		values = slices.Compact(values)
		for i, p := range s.points {
			ranks[i][dim], _ = slices.BinarySearch(values, p[dim])
		}
		distinct[dim] = len(values)
	}
	return ranks, distinct
}
