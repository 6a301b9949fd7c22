package contour

import "math"

type segment struct{ from, to Point }

func (s segment) reversed() segment { return segment{s.to, s.from} }

// levelSegments returns the piece of the level curve in each triangle that it crosses.
func (s *Surface) levelSegments(level float64) []segment {
	var segments []segment
	for _, t := range s.triangles {
		in := [3]bool{s.values[t[0]] >= level, s.values[t[1]] >= level, s.values[t[2]] >= level}
		if in[0] == in[1] && in[1] == in[2] {
			continue
		}
		var piece segment
		for i := range 3 {
			switch j := (i + 1) % 3; {
			case in[i] && !in[j]:
				piece.from = s.crossing(t[i], t[j], level)
			case !in[i] && in[j]:
				piece.to = s.crossing(t[j], t[i], level)
			}
		}
		segments = append(segments, piece)
	}
	return segments
}

// crossing is where an edge meets the level. Both triangles on the edge get the same bits, which chain relies on.
func (s *Surface) crossing(above, below int32, level float64) Point {
	return along(s.points[above], s.points[below], (s.values[above]-level)/(s.values[above]-s.values[below]))
}

// curves joins segments, and returns to the caller's coordinates.
func (s *Surface) curves(segments []segment) []Curve {
	curves := chain(segments)
	for _, curve := range curves {
		for i := range curve {
			for dim, log := range s.Log {
				if log {
					curve[i][dim] = math.Pow(10, curve[i][dim])
				}
			}
		}
	}
	return curves
}

// chain joins segments end to start: first from the points where a curve must begin, then in loops.
func chain(segments []segment) []Curve {
	type junction struct {
		leaving int // one more than the index of an unused segment that starts here, or 0
		surplus int // departures less arrivals
	}
	junctions := make(map[Point]junction, len(segments))
	alsoLeaving := make([]int, len(segments))
	for i, s := range segments {
		if s.from == s.to {
			continue
		}
		from, to := junctions[s.from], junctions[s.to]
		alsoLeaving[i] = from.leaving
		junctions[s.from] = junction{i + 1, from.surplus + 1}
		junctions[s.to] = junction{to.leaving, to.surplus - 1}
	}
	follow := func(p Point) Curve {
		curve := Curve{p}
		for j := junctions[p]; j.leaving > 0; j = junctions[p] {
			junctions[p] = junction{leaving: alsoLeaving[j.leaving-1]}
			p = segments[j.leaving-1].to
			curve = append(curve, p)
		}
		return curve
	}
	var curves []Curve
	for _, loops := range []bool{false, true} {
		for _, s := range segments {
			if j := junctions[s.from]; j.leaving > 0 && (loops || j.surplus > 0) {
				curves = append(curves, follow(s.from))
			}
		}
	}
	return curves
}

func along(a, b Point, t float64) Point { return Point{a[0] + t*(b[0]-a[0]), a[1] + t*(b[1]-a[1])} }

func minus(a, b Point) Point { return Point{a[0] - b[0], a[1] - b[1]} }

func dot(a, b Point) float64 { return a[0]*b[0] + a[1]*b[1] }

func length(a Point) float64 { return math.Sqrt(dot(a, a)) }

func cosine(a, b Point) float64 { return dot(a, b) / math.Sqrt(dot(a, a)*dot(b, b)) }
