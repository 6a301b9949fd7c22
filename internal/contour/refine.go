package contour

import (
	"math"
	"slices"
)

// A patch is the Clough-Tocher interpolant on a triangle: three cubics that meet at its centroid, with a gradient
// that is continuous within it and, between trusted corners, into the next triangle. The fields are Bézier ordinates,
// by corner or by the side that starts there, less the value at the first corner, so that a constant stays exact.
type patch struct {
	base                 float64
	corner               [3]float64
	leaving, arriving    [3]float64 // a third and two thirds along each side
	nearCorner, nearCore [3]float64 // a third and two thirds of the way from each corner to the centroid
	inner                [3]float64 // in the middle of each cubic
	core                 float64
}

func (f *field) patch(corners [3]int32) patch {
	c := patch{base: f.values[corners[0]]}
	var p [3]Point
	for i, corner := range corners {
		p[i], c.corner[i] = f.points[corner], f.values[corner]-c.base
	}
	centroid := along(along(p[0], p[1], 0.5), p[2], 1.0/3)
	for i := range 3 {
		j := (i + 1) % 3
		rise := c.corner[j] - c.corner[i]
		c.leaving[i] = c.corner[i] + (rise+f.trustedBulge(corners[i], corners[j]))/3
		c.arriving[i] = c.corner[j] - (rise-f.trustedBulge(corners[j], corners[i]))/3
	}
	for i := range 3 {
		c.nearCorner[i] = (c.corner[i] + c.leaving[i] + c.arriving[(i+2)%3]) / 3
	}
	for i := range 3 {
		// The derivative normal to the side is made linear along it; t is the foot of the centroid on the side.
		j := (i + 1) % 3
		side := minus(p[j], p[i])
		t := dot(minus(centroid, p[i]), side) / dot(side, side)
		atStart := c.nearCorner[i] - (1-t)*c.corner[i] - t*c.leaving[i]
		atEnd := c.nearCorner[j] - (1-t)*c.arriving[i] - t*c.corner[j]
		c.inner[i] = (atStart+atEnd)/2 + (1-t)*c.leaving[i] + t*c.arriving[i]
	}
	for i := range 3 {
		c.nearCore[i] = (c.nearCorner[i] + c.inner[i] + c.inner[(i+2)%3]) / 3
		c.core += c.nearCore[i] / 3
	}
	return c
}

// at evaluates the patch at barycentric coordinates.
func (c *patch) at(b [3]float64) float64 {
	i, j, k := 0, 1, 2
	for b[k] > b[i] || b[k] > b[j] {
		i, j, k = j, k, i
	}
	u, v, w := b[i]-b[k], b[j]-b[k], 3*b[k]
	return c.base + u*u*u*c.corner[i] + v*v*v*c.corner[j] + w*w*w*c.core + 6*u*v*w*c.inner[i] +
		3*(u*v*(u*c.leaving[i]+v*c.arriving[i])+
			u*w*(u*c.nearCorner[i]+w*c.nearCore[i])+
			v*w*(v*c.nearCorner[j]+w*c.nearCore[j]))
}

// fineTriangles is about how many triangles make curves that look smooth across a figure.
const fineTriangles = 22000

// A refiner cuts each side of a mesh into n parts, and so each triangle into n².
type refiner struct {
	*Surface
	mesh    *mesh
	bounded bool
	n       int
	onSide  []int32 // the first of the n-1 new points along each side, or 0 before they are made
	nodes   []int32 // the points of the current triangle, at [i*(n+1)+j] for i steps to corner 1 and j to corner 2
}

// refine samples the smooth surface on a fine mesh, whose first points are the samples.
func refine(m *mesh, s *samples, f *field, bounded bool) *Surface {
	n := min(max(int(math.Sqrt(fineTriangles/float64(len(m.removed)))), 2), 16)
	count := n * n * len(m.removed)
	r := refiner{mesh: m, bounded: bounded, n: n, onSide: make([]int32, len(m.twin)), nodes: make([]int32, (n+1)*(n+1)), Surface: &Surface{
		Log: s.log, points: slices.Grow(s.points, count*6/10), values: slices.Grow(s.values, count*6/10),
		triangles: make([][3]int32, 0, count)}}
	for t, removed := range m.removed {
		if !removed {
			cubic := f.patch([3]int32(m.corners[3*t:]))
			r.divideSides(int32(t), &cubic)
			r.divideInterior(int32(t), &cubic)
		}
	}
	return r.Surface
}

// bounds returns the least and the greatest value that a triangle may hold.
func (r *refiner) bounds(t int32) (low, high float64) {
	if !r.bounded {
		return math.Inf(-1), math.Inf(1)
	}
	low, high = math.Inf(1), math.Inf(-1)
	for _, corner := range r.mesh.cell(t) {
		low, high = min(low, r.values[corner]), max(high, r.values[corner])
	}
	return low, high
}

func (r *refiner) add(p Point, value, low, high float64) int32 {
	r.points, r.values = append(r.points, p), append(r.values, min(max(value, low), high))
	return int32(len(r.points) - 1)
}

func (r *refiner) node(i, j int) *int32 { return &r.nodes[i*(r.n+1)+j] }

// divideSides makes the points along the sides of a triangle, or takes them from the triangle next to it.
func (r *refiner) divideSides(t int32, cubic *patch) {
	for k := range 3 {
		side := 3*t + int32(k)
		from, to, _ := r.mesh.ends(side)
		twin := r.mesh.twin[side]
		low, high := r.bounds(t)
		if twin >= 0 {
			otherLow, otherHigh := r.bounds(twin / 3)
			low, high = max(low, otherLow), min(high, otherHigh)
		}
		r.onSide[side] = int32(len(r.points))
		previous := from
		for step := 1; step <= r.n; step++ {
			var steps [3]int
			steps[k], steps[(k+1)%3] = r.n-step, step
			point := to
			if step < r.n && twin >= 0 && r.onSide[twin] > 0 {
				point = r.onSide[twin] + int32(r.n-1-step)
			} else if step < r.n {
				place := along(r.points[from], r.points[to], float64(step)/float64(r.n))
				point = r.add(place, cubic.at(r.barycentric(steps[1], steps[2])), low, high)
			}
			if twin < 0 {
				r.boundary = append(r.boundary, [2]int32{previous, point})
			}
			*r.node(steps[1], steps[2]), previous = point, point
		}
	}
}

func (r *refiner) barycentric(i, j int) [3]float64 {
	n := float64(r.n)
	return [3]float64{float64(r.n-i-j) / n, float64(i) / n, float64(j) / n}
}

func (r *refiner) divideInterior(t int32, cubic *patch) {
	a, b, c := r.mesh.ends(3 * t)
	low, high := r.bounds(t)
	for i := 1; i < r.n; i++ {
		for j := 1; i+j < r.n; j++ {
			foot := along(r.points[b], r.points[c], float64(j)/float64(i+j))
			*r.node(i, j) = r.add(along(r.points[a], foot, float64(i+j)/float64(r.n)), cubic.at(r.barycentric(i, j)), low, high)
		}
	}
	for i := range r.n {
		for j := range r.n - i {
			r.triangles = append(r.triangles, [3]int32{*r.node(i, j), *r.node(i+1, j), *r.node(i, j+1)})
			if i+j+1 < r.n {
				r.triangles = append(r.triangles, [3]int32{*r.node(i+1, j), *r.node(i+1, j+1), *r.node(i, j+1)})
			}
		}
	}
}

// levelInventedExtremes shaves the peaks and fills the pits that hold no sample, so that no level has an island
// without one. Each point sinks to the highest value at which a path links it to a sample; then likewise upside down.
func (s *Surface) levelInventedExtremes(samples int) {
	linked := make([]float64, len(s.values))
	for range 2 {
		copy(linked, s.values[:samples])
		for i := samples; i < len(linked); i++ {
			linked[i] = math.Inf(-1)
		}
		for s.spread(linked) {
			slices.Reverse(s.triangles) // sweeping to and fro carries values both ways
		}
		for i, v := range linked {
			s.values[i] = -v
		}
	}
}

// spread raises each point towards its own value, as far as a neighbour has reached, and reports whether any rose.
func (s *Surface) spread(linked []float64) (rose bool) {
	for _, t := range s.triangles {
		for k, p := range t {
			if linked[p] == s.values[p] {
				continue
			}
			if reach := min(s.values[p], max(linked[t[(k+1)%3]], linked[t[(k+2)%3]])); reach > linked[p] {
				linked[p], rose = reach, true
			}
		}
	}
	return rose
}
