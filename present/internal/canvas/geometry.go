package canvas

import (
	"math"
	"slices"
)

// A Point is a position in points.
type Point struct{ X, Y float64 }

// A Path is a sequence of points joined by straight lines.
type Path []Point

// A Rect is an upright rectangle.
type Rect struct{ Min, Max Point }

// A Transform turns anticlockwise about the origin by Angle (radians), then moves the origin to Shift.
type Transform struct {
	Shift Point
	Angle float64
}

// Shift is the transform that only moves.
func Shift(x, y float64) Transform { return Transform{Shift: Point{x, y}} }

// Apply transforms a point.
func (t Transform) Apply(p Point) Point {
	sin, cos := math.Sincos(t.Angle)
	return Point{t.Shift.X + cos*p.X - sin*p.Y, t.Shift.Y + sin*p.X + cos*p.Y}
}

func (t Transform) paths(paths []Path) []Path {
	out := make([]Path, len(paths))
	for i, path := range paths {
		out[i] = make(Path, len(path))
		for j, p := range path {
			out[i][j] = t.Apply(p)
		}
	}
	return out
}

// Box is the rectangle with the given left, bottom, right and top.
func Box(x0, y0, x1, y1 float64) Rect { return Rect{Point{x0, y0}, Point{x1, y1}} }

// Nothing is the empty rectangle, which a union ignores.
func Nothing() Rect { return Box(math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)) }

// Enclose is the smallest rectangle around the paths.
func Enclose(paths ...Path) Rect {
	r := Nothing()
	for _, path := range paths {
		for _, p := range path {
			r = r.Union(Rect{p, p})
		}
	}
	return r
}

// Empty reports whether r holds no point.
func (r Rect) Empty() bool { return r.Min.X > r.Max.X || r.Min.Y > r.Max.Y }

// Width is the extent along x.
func (r Rect) Width() float64 { return r.Max.X - r.Min.X }

// Height is the extent along y.
func (r Rect) Height() float64 { return r.Max.Y - r.Min.Y }

// Union is the smallest rectangle around both.
func (r Rect) Union(s Rect) Rect {
	return Box(min(r.Min.X, s.Min.X), min(r.Min.Y, s.Min.Y), max(r.Max.X, s.Max.X), max(r.Max.Y, s.Max.Y))
}

// Grow moves each side outwards by d.
func (r Rect) Grow(d float64) Rect { return Box(r.Min.X-d, r.Min.Y-d, r.Max.X+d, r.Max.Y+d) }

// Overlaps reports whether the two have a point in common.
func (r Rect) Overlaps(s Rect) bool {
	return r.Min.X <= s.Max.X && s.Min.X <= r.Max.X && r.Min.Y <= s.Max.Y && s.Min.Y <= r.Max.Y
}

// Contains reports whether p is inside r or on its edge.
func (r Rect) Contains(p Point) bool { return r.Overlaps(Rect{p, p}) }

// Ring lists the corners anticlockwise.
func (r Rect) Ring() Path { return Path{r.Min, {r.Max.X, r.Min.Y}, r.Max, {r.Min.X, r.Max.Y}} }

// depth is how far p lies inside one of the four sides.
func (r Rect) depth(p Point, side int) float64 {
	return [4]float64{p.X - r.Min.X, r.Max.X - p.X, p.Y - r.Min.Y, r.Max.Y - p.Y}[side]
}

func between(a, b Point, t float64) Point { return Point{a.X + t*(b.X-a.X), a.Y + t*(b.Y-a.Y)} }

// ClipRing returns the part of a closed ring that is inside r (Sutherland-Hodgman).
func (r Rect) ClipRing(ring Path) Path {
	for side := range 4 {
		var kept Path
		for i, b := range ring {
			a := ring[(i+len(ring)-1)%len(ring)]
			da, db := r.depth(a, side), r.depth(b, side)
			if (da < 0) != (db < 0) {
				kept = append(kept, between(a, b, da/(da-db)))
			}
			if db >= 0 {
				kept = append(kept, b)
			}
		}
		ring = kept
	}
	return ring
}

// ClipLine returns the pieces of a line that are inside r (Liang-Barsky).
func (r Rect) ClipLine(line Path) []Path {
	var pieces []Path
	joined := false
	for i := 1; i < len(line); i++ {
		a, b := line[i-1], line[i]
		enter, leave := r.clipSegment(a, b)
		if enter >= leave {
			joined = false
			continue
		}
		if !joined || enter > 0 {
			pieces = append(pieces, Path{between(a, b, enter)})
		}
		last := &pieces[len(pieces)-1]
		*last = append(*last, between(a, b, leave))
		joined = leave == 1
	}
	return pieces
}

// clipSegment returns the fractions of the way from a to b at which the segment enters and leaves r.
func (r Rect) clipSegment(a, b Point) (enter, leave float64) {
	enter, leave = 0, 1
	for side := range 4 {
		switch da, db := r.depth(a, side), r.depth(b, side); {
		case da < 0 && db < 0:
			return 1, 0
		case da < 0:
			enter = max(enter, da/(da-db))
		case db < 0:
			leave = min(leave, da/(da-db))
		}
	}
	return enter, leave
}

// Hatch returns the parts inside the rings (by the even-odd rule) of parallel lines at the given angle and spacing.
func Hatch(rings []Path, angle, spacing float64) []Path {
	rings = Transform{Angle: -angle}.paths(rings)
	box := Enclose(rings...)
	if box.Empty() {
		return nil
	}
	row := func(y float64) int { return int(math.Ceil(y / spacing)) }
	first := row(box.Min.Y)
	crossings := make([][]float64, row(box.Max.Y)-first)
	for _, ring := range rings {
		for i, a := range ring {
			b := ring[(i+1)%len(ring)]
			for k := row(min(a.Y, b.Y)); k < row(max(a.Y, b.Y)); k++ {
				t := min(max((float64(k)*spacing-a.Y)/(b.Y-a.Y), 0), 1)
				crossings[k-first] = append(crossings[k-first], between(a, b, t).X)
			}
		}
	}
	var lines []Path
	for k, xs := range crossings {
		slices.Sort(xs)
		y := float64(k+first) * spacing
		for i := 1; i < len(xs); i += 2 {
			if xs[i] > xs[i-1] {
				lines = append(lines, Path{{xs[i-1], y}, {xs[i], y}})
			}
		}
	}
	return Transform{Angle: angle}.paths(lines)
}

// Thin drops points that cannot be seen: of each run within one narrow column it keeps the first, lowest, highest
// and last. A line through millions of values then costs a few thousand points and looks the same.
func Thin(path Path) Path {
	const columnsPerPoint = 3
	column := func(i int) float64 { return math.Floor(path[i].X * columnsPerPoint) }
	var out Path
	for i := 0; i < len(path); {
		low, high, end := i, i, i+1
		for ; end < len(path) && column(end) == column(i); end++ {
			if path[end].Y < path[low].Y {
				low = end
			}
			if path[end].Y > path[high].Y {
				high = end
			}
		}
		for _, k := range [...]int{i, min(low, high), max(low, high), end - 1} {
			if len(out) == 0 || out[len(out)-1] != path[k] {
				out = append(out, path[k])
			}
		}
		i = end
	}
	return out
}

// Holds reports whether s lies wholly inside r.
func (r Rect) Holds(s Rect) bool { return r.Contains(s.Min) && r.Contains(s.Max) }

// Touches reports whether any of a line, which may be a single point, is inside r.
func (r Rect) Touches(line Path) bool {
	for i, b := range line {
		if enter, leave := r.clipSegment(line[max(i-1, 0)], b); enter <= leave {
			return true
		}
	}
	return false
}
