package contour

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
)

// A side spans an unsampled area if it is this many times longer than the spacing at both its ends.
const (
	shallowGap = 2.5 // when its triangle is obtuse, as along a concave edge, or covers a missing point
	deepGap    = 3.5 // otherwise, as across a slot
)

// A mesh is a triangulation. Triangle t has the sides 3t, 3t+1 and 3t+2, anticlockwise.
type mesh struct {
	plane      []Point
	corners    []int32   // the point at which each side starts
	twin       []int32   // the same side in the next triangle, or -1 on the boundary
	removed    []bool    // by triangle
	neighbours [][]int32 // by point
}

func nextSide(side int32) int32 { return side - side%3 + (side+1)%3 }

// ends returns the points at the start and end of a side, and the one opposite.
func (m *mesh) ends(side int32) (from, to, apex int32) {
	return m.corners[side], m.corners[nextSide(side)], m.corners[nextSide(nextSide(side))]
}

func (m *mesh) findNeighbours() {
	const usual = 8
	store := make([]int32, usual*len(m.plane))
	m.neighbours = make([][]int32, len(m.plane))
	for i := range m.neighbours {
		m.neighbours[i] = store[usual*i : usual*i : usual*(i+1)]
	}
	for side, twin := range m.twin {
		if !m.removed[side/3] && twin < int32(side) {
			a, b, _ := m.ends(int32(side))
			m.neighbours[a], m.neighbours[b] = append(m.neighbours[a], b), append(m.neighbours[b], a)
		}
	}
}

// spacing is the distance from a point to its nearest neighbour within about 45 degrees of a direction, either way.
func (m *mesh) spacing(point int32, direction Point) float64 {
	nearest := math.Inf(1)
	for _, n := range m.neighbours[point] {
		if d := minus(m.plane[n], m.plane[point]); math.Abs(cosine(d, direction)) > 0.7 {
			nearest = min(nearest, length(d))
		}
	}
	return nearest
}

// aspect is the median spacing along x over that along y.
func (m *mesh) aspect() float64 {
	median := func(direction Point) float64 {
		var spacings []float64
		for i := range m.plane {
			if s := m.spacing(int32(i), direction); finite.Is(s) {
				spacings = append(spacings, s)
			}
		}
		if len(spacings) == 0 {
			return 1
		}
		slices.Sort(spacings)
		return spacings[len(spacings)/2]
	}
	return median(Point{1, 0}) / median(Point{0, 1})
}

// stretch is the length of a side in units of the coarser spacing at its ends.
func (m *mesh) stretch(side int32) float64 {
	a, b, _ := m.ends(side)
	d := minus(m.plane[b], m.plane[a])
	return length(d) / max(m.spacing(a, d), m.spacing(b, d))
}

// spansGap reports whether a side on the boundary passes by the sampled area rather than along it.
func (m *mesh) spansGap(side int32, ranks [][2]int) bool {
	a, b, apex := m.ends(side)
	switch cos := cosine(minus(m.plane[a], m.plane[apex]), minus(m.plane[b], m.plane[apex])); {
	case cos < -0.96: // a sliver, whose apex is all but on the side
		return true
	case cos < -1e-6: // a side that joins the ends of neighbouring columns or rows is the edge itself
		columns, rows := ranks[a][0]-ranks[b][0], ranks[a][1]-ranks[b][1]
		return columns*columns != 1 && rows*rows != 1 && m.stretch(side) > shallowGap
	}
	return m.stretch(side) > deepGap
}

// carve removes the triangles over unsampled areas, working inwards from the convex hull and outwards from blocks
// of missing points. Every point keeps at least one triangle.
func (m *mesh) carve(missing []Point, ranks [][2]int) {
	triangles := make([]int, len(m.plane))
	var exposed []int32
	for side, twin := range m.twin {
		triangles[m.corners[side]]++
		if twin < 0 {
			exposed = append(exposed, int32(side))
		}
	}
	remove := func(t int32) {
		if m.removed[t] || slices.ContainsFunc(m.corners[3*t:3*t+3], func(p int32) bool { return triangles[p] == 1 }) {
			return
		}
		m.removed[t] = true
		for side := 3 * t; side < 3*t+3; side++ {
			triangles[m.corners[side]]--
			if twin := m.twin[side]; twin >= 0 {
				m.twin[twin] = -1
				exposed = append(exposed, twin)
			}
		}
	}
	for _, t := range m.locate(missing) {
		if max(m.stretch(3*t), m.stretch(3*t+1), m.stretch(3*t+2)) > shallowGap {
			remove(t)
		}
	}
	for i := 0; i < len(exposed); i++ {
		if m.spansGap(exposed[i], ranks) {
			remove(exposed[i] / 3)
		}
	}
	m.findNeighbours()
}

// alignDiagonals cuts each rectangular cell whose cubic is not trusted along the diagonal over which the values change less.
// Delaunay's rule has no preference there, and the other diagonal makes a slanting contour a staircase.
func (m *mesh) alignDiagonals(f *field) {
	for i := range m.twin {
		side, twin := int32(i), m.twin[i]
		if twin < side || m.removed[side/3] || !m.isDiagonal(side) {
			continue
		}
		a, b, p := m.ends(side)
		_, _, q := m.ends(twin)
		flatter := math.Abs(f.values[p]-f.values[q]) < math.Abs(f.values[a]-f.values[b])
		if flatter && min(f.trust[a], f.trust[b], f.trust[p], f.trust[q]) < 1 {
			bp, aq := nextSide(side), nextSide(twin)
			m.corners[bp], m.corners[aq] = q, p
			m.join(side, m.twin[aq])
			m.join(twin, m.twin[bp])
			m.join(bp, aq)
		}
	}
}

// isDiagonal reports whether a side has a right angle opposite it in both its triangles.
func (m *mesh) isDiagonal(side int32) bool {
	facesRightAngle := func(side int32) bool {
		a, b, apex := m.ends(side)
		return math.Abs(cosine(minus(m.plane[a], m.plane[apex]), minus(m.plane[b], m.plane[apex]))) < 1e-6
	}
	return m.twin[side] >= 0 && facesRightAngle(side) && facesRightAngle(m.twin[side])
}

// cell returns the corners of a triangle, or those of the rectangle of which it is half.
func (m *mesh) cell(t int32) []int32 {
	corners := m.corners[3*t : 3*t+3 : 3*t+3]
	for side := 3 * t; side < 3*t+3; side++ {
		if m.isDiagonal(side) {
			_, _, fourth := m.ends(m.twin[side])
			return append(corners, fourth)
		}
	}
	return corners
}

func (m *mesh) join(side, twin int32) {
	m.twin[side] = twin
	if twin >= 0 {
		m.twin[twin] = side
	}
}

// locate returns the triangles that hold the points inside the hull, by walking from each to the next.
func (m *mesh) locate(points []Point) []int32 {
	var found []int32
	var t int32
	for _, p := range points {
		if !(p[0] >= 0 && p[0] <= 1 && p[1] >= 0 && p[1] <= 1) {
			continue
		}
		exit := m.exit(t, snap(p))
		for ; exit >= 0 && m.twin[exit] >= 0; exit = m.exit(t, snap(p)) {
			t = m.twin[exit] / 3
		}
		if exit < 0 {
			found = append(found, t)
		}
	}
	return found
}

// exit returns a side of a triangle that has the site beyond it, or -1.
func (m *mesh) exit(t int32, s site) int32 {
	for side := 3 * t; side < 3*t+3; side++ {
		if a, b, _ := m.ends(side); turn(snap(m.plane[a]), snap(m.plane[b]), s) < 0 {
			return side
		}
	}
	return -1
}
