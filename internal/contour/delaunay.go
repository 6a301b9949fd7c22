package contour

import (
	"math"
	"math/bits"
)

// A site is a point of the unit square on a lattice, where the geometric tests are exact. Grids, whose points are
// collinear and cocircular, then need no tolerances.
type site struct{ x, y int64 }

func snap(p Point) site {
	const lattice = 1 << 28
	return site{int64(math.Round(p[0] * lattice)), int64(math.Round(p[1] * lattice))}
}

// turn is positive if a, b, c run anticlockwise, and zero if they are collinear.
func turn(a, b, c site) int64 { return (b.x-a.x)*(c.y-a.y) - (b.y-a.y)*(c.x-a.x) }

// inCircle reports whether d is strictly inside the circle through the anticlockwise a, b, c. The determinant is
// summed in 128 bits.
func inCircle(a, b, c, d site) bool {
	var high, low uint64
	for range 3 {
		lift, area := uint64((a.x-d.x)*(a.x-d.x)+(a.y-d.y)*(a.y-d.y)), turn(d, b, c)
		h, l := bits.Mul64(lift, uint64(area))
		if area < 0 {
			h -= lift
		}
		var carry uint64
		low, carry = bits.Add64(low, l, 0)
		high += h + carry
		a, b, c = b, c, a
	}
	return int64(high) >= 0 && high|low != 0
}

// A graph is a planar subdivision. Edges e and e^1 are the two directions of one line.
type graph struct {
	sites []site
	edges []halfEdge
}

type halfEdge struct {
	origin     int32 // -1 once removed
	next, prev int32 // the edges out of the same origin, anticlockwise and clockwise
}

func (g *graph) from(e int32) site { return g.sites[g.edges[e].origin] }
func (g *graph) to(e int32) site   { return g.from(e ^ 1) }

// leftNext is the edge after e around the face on its left.
func (g *graph) leftNext(e int32) int32 { return g.edges[e^1].prev }

func (g *graph) add(from, to int32) int32 {
	e := int32(len(g.edges))
	g.edges = append(g.edges, halfEdge{from, e, e}, halfEdge{to, e + 1, e + 1})
	return e
}

// splice joins the rings of edges around two origins, or splits them if they are one.
func (g *graph) splice(a, b int32) {
	afterA, afterB := g.edges[a].next, g.edges[b].next
	g.edges[a].next, g.edges[b].next = afterB, afterA
	g.edges[afterB].prev, g.edges[afterA].prev = a, b
}

// connect adds an edge from the end of a to the start of b.
func (g *graph) connect(a, b int32) int32 {
	e := g.add(g.edges[a^1].origin, g.edges[b].origin)
	g.splice(e, g.leftNext(a))
	g.splice(e^1, b)
	return e
}

func (g *graph) remove(e int32) {
	for _, half := range [2]int32{e, e ^ 1} {
		g.splice(half, g.edges[half].prev)
		g.edges[half].origin = -1
	}
}

// delaunay triangulates distinct points, sorted by site, by Guibas and Stolfi's divide and conquer.
func delaunay(plane []Point) *mesh {
	g := graph{sites: make([]site, len(plane)), edges: make([]halfEdge, 0, 16*len(plane))}
	for i, p := range plane {
		g.sites[i] = snap(p)
	}
	if len(plane) > 2 {
		g.build(0, int32(len(plane)))
	}
	return g.mesh(plane)
}

// build triangulates the sites from lo up to hi. It returns the hull edges that leave the first site anticlockwise
// and the last one clockwise.
func (g *graph) build(lo, hi int32) (first, last int32) {
	if hi-lo > 3 {
		first, leftInner := g.build(lo, (lo+hi)/2)
		rightInner, last := g.build((lo+hi)/2, hi)
		base := g.lowerTangent(leftInner, rightInner)
		if g.to(base) == g.from(first) {
			first = base ^ 1
		}
		if g.from(base) == g.from(last) {
			last = base
		}
		g.zip(base)
		return first, last
	}
	a := g.add(lo, lo+1)
	if hi-lo == 2 {
		return a, a ^ 1
	}
	b := g.add(lo+1, lo+2)
	g.splice(a^1, b)
	if t := turn(g.sites[lo], g.sites[lo+1], g.sites[lo+2]); t != 0 {
		if c := g.connect(b, a); t < 0 {
			return c ^ 1, c
		}
	}
	return a, b ^ 1
}

// lowerTangent joins two hulls by the edge, from right to left, that has both above it.
func (g *graph) lowerTangent(left, right int32) int32 {
	for {
		switch {
		case turn(g.from(right), g.from(left), g.to(left)) > 0:
			left = g.leftNext(left)
		case turn(g.from(left), g.to(right), g.from(right)) > 0:
			right = g.edges[right^1].next
		default:
			return g.connect(right^1, left)
		}
	}
}

// zip adds the edges between two halves, upwards from base.
func (g *graph) zip(base int32) {
	for {
		left, hasLeft := g.candidate(base, g.edges[base^1].next, true)
		right, hasRight := g.candidate(base, g.edges[base].prev, false)
		switch {
		case !hasLeft && !hasRight:
			return
		case !hasLeft || hasRight && inCircle(g.to(left), g.from(left), g.from(right), g.to(right)):
			base = g.connect(right, base^1)
		default:
			base = g.connect(base^1, left^1)
		}
	}
}

// candidate turns from e about one end of base, removing the edges that are no longer Delaunay, and returns the one
// that may form the next triangle.
func (g *graph) candidate(base, e int32, anticlockwise bool) (int32, bool) {
	above := func(e int32) bool { return turn(g.to(e), g.to(base), g.from(base)) > 0 }
	if !above(e) {
		return e, false
	}
	for {
		following := g.edges[e].prev
		if anticlockwise {
			following = g.edges[e].next
		}
		if !inCircle(g.to(base), g.from(base), g.to(e), g.to(following)) {
			return e, above(e)
		}
		g.remove(e)
		e = following
	}
}

// mesh lists the triangular faces.
func (g *graph) mesh(plane []Point) *mesh {
	m := &mesh{plane: plane}
	sideOf := make([]int32, len(g.edges)) // one more than the side that each edge became, or 0
	var edges []int32
	for i, edge := range g.edges {
		a := int32(i)
		if edge.origin < 0 || sideOf[a] != 0 {
			continue
		}
		b := g.leftNext(a)
		if c := g.leftNext(b); g.leftNext(c) == a && turn(g.from(a), g.from(b), g.from(c)) > 0 {
			for _, e := range [3]int32{a, b, c} {
				edges, m.corners = append(edges, e), append(m.corners, g.edges[e].origin)
				sideOf[e] = int32(len(edges))
			}
		}
	}
	m.twin = make([]int32, len(edges))
	for side, e := range edges {
		m.twin[side] = sideOf[e^1] - 1
	}
	m.removed = make([]bool, len(edges)/3)
	m.findNeighbours()
	return m
}
