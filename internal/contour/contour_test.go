package contour

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type function = func(x, y float64) float64

func grid(nx, ny int, keep func(x, y float64) bool) []Point {
	var points []Point
	for i := range nx {
		for j := range ny {
			if x, y := float64(i)/float64(nx-1), float64(j)/float64(ny-1); keep == nil || keep(x, y) {
				points = append(points, Point{x, y})
			}
		}
	}
	return points
}

func scatter(n int, seed uint64) []Point {
	rng := rand.New(rand.NewPCG(seed, 1))
	points := make([]Point, n)
	for i := range points {
		points[i] = Point{rng.Float64(), rng.Float64()}
	}
	return points
}

func columns(points []Point, f function) (x, y, z []float64) {
	for _, p := range points {
		x, y, z = append(x, p[0]), append(y, p[1]), append(z, f(p[0], p[1]))
	}
	return x, y, z
}

func surface(t testing.TB, points []Point, f function) *Surface {
	t.Helper()
	s, err := New(columns(points, f))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func closed(c Curve) bool { return c[0] == c[len(c)-1] }

func area(curves ...Curve) (sum float64) {
	for _, c := range curves {
		for i := 1; i < len(c); i++ {
			sum += (c[i-1][0]*c[i][1] - c[i][0]*c[i-1][1]) / 2
		}
	}
	return sum
}

func encloses(p Point, curves ...Curve) (inside bool) {
	for _, c := range curves {
		for i := 1; i < len(c); i++ {
			if a, b := c[i-1], c[i]; (a[1] > p[1]) != (b[1] > p[1]) && p[0] < along(a, b, (p[1]-a[1])/(b[1]-a[1]))[0] {
				inside = !inside
			}
		}
	}
	return inside
}

func worst(curves []Curve, residual function) (w float64) {
	for _, p := range slices.Concat(curves...) {
		w = max(w, math.Abs(residual(p[0], p[1])))
	}
	return w
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %g, want %g ± %g", what, got, want, tolerance)
	}
}

func radius(x, y float64) float64 { return math.Hypot(x-0.52, y-0.47) }

func hill(x, y float64) float64 { return math.Exp(-radius(x, y) * radius(x, y) / 0.18) }

func TestCircle(t *testing.T) {
	for name, points := range map[string][]Point{"regular": grid(11, 11, nil), "uneven": grid(60, 9, nil), "scattered": scatter(125, 1)} {
		s := surface(t, points, hill)
		level := math.Exp(-0.5) // at a radius of 0.3
		lines := s.Lines(level)
		if len(lines) != 1 || !closed(lines[0]) {
			t.Fatalf("%s: want one closed curve, got %d", name, len(lines))
		}
		near(t, name+" radius", worst(lines, func(x, y float64) float64 { return radius(x, y) - 0.3 }), 0, 0.005)
		near(t, name+" area", area(s.Above(level)...), math.Pi*0.09, 0.003)
		near(t, name+" both sides", area(s.Above(level)...)+area(s.Below(level)...), area(s.Boundary()...), 1e-12)
		for c, i := lines[0], 2; i < len(c); i++ {
			if a, b := minus(c[i-1], c[i-2]), minus(c[i], c[i-1]); cosine(a, b) < math.Cos(12*math.Pi/180) {
				t.Errorf("%s: a corner at %v", name, c[i-1])
			}
		}
	}
}

func TestPlaneIsExact(t *testing.T) {
	plane := func(x, y float64) float64 { return 2*x - y }
	for _, points := range [][]Point{{{0, 0}, {1, 0}, {0, 1}}, grid(2, 2, nil), grid(2, 9, nil), grid(5, 5, nil), scatter(60, 2)} {
		lines := surface(t, points, plane).Lines(0.5) // which passes through points of the grids
		if len(lines) != 1 || closed(lines[0]) {
			t.Fatalf("%d points: want one open curve, got %v", len(points), lines)
		}
		near(t, "residual", worst(lines, func(x, y float64) float64 { return plane(x, y) - 0.5 }), 0, 1e-8)
	}
}

func TestLikelihoodScan(t *testing.T) {
	const sx, sy, rho = 0.12, 0.15, 0.7
	s := surface(t, grid(21, 21, nil), func(x, y float64) float64 {
		u, v := (x-0.51)/sx, (y-0.48)/sy
		return (u*u - 2*rho*u*v + v*v) / (1 - rho*rho)
	})
	for _, level := range []float64{2.3, 5.99} {
		want := math.Pi * level * sx * sy * math.Sqrt(1-rho*rho)
		near(t, "area", area(s.Below(level)...), want, 0.005*want)
	}
}

func TestRegionsAndHoles(t *testing.T) {
	points := grid(25, 25, nil)
	ring := surface(t, points, func(x, y float64) float64 { return -math.Pow(radius(x, y)-0.3, 2) }).Above(-0.01)
	if len(ring) != 2 || area(ring[0])*area(ring[1]) >= 0 {
		t.Fatalf("want a region and its hole, got %d curves", len(ring))
	}
	near(t, "ring", area(ring...), math.Pi*(0.16-0.04), 0.003)

	two := surface(t, points, func(x, y float64) float64 { return -min(math.Hypot(x-0.25, y-0.3), math.Hypot(x-0.7, y-0.7)) }).Above(-0.15)
	if len(two) != 2 {
		t.Fatalf("want two regions, got %d", len(two))
	}
	near(t, "discs", area(two...), 2*math.Pi*0.0225, 0.002)
}

func TestBandLeavesOutTheSharedBoundary(t *testing.T) {
	quarter := func(k float64) []Curve {
		return surface(t, grid(11, 11, nil), func(x, y float64) float64 { return k*k - x*x - y*y }).Above(0)
	}
	band := Between(quarter(0.83), quarter(0.55))
	near(t, "area", area(band...), math.Pi/4*(0.83*0.83-0.55*0.55), 1e-3)
	for _, p := range slices.Concat(band...) {
		if length(p) < 0.53 {
			t.Fatalf("the band reaches %v", p)
		}
	}
}

func TestScalesDoNotMatter(t *testing.T) {
	points := scatter(125, 3)
	want := area(surface(t, points, hill).Above(0.6)...)
	x, y, z := columns(points, hill)
	for i := range x {
		x[i], y[i] = 3000*x[i], 1e-9*(y[i]+5)
	}
	s, err := New(x, y, z)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "area", area(s.Above(0.6)...)/3000e-9, want, 1e-8)
}

func TestLogarithmicAxis(t *testing.T) {
	points := grid(9, 11, nil)
	for i, p := range points {
		points[i] = Point{1 + 1000*p[0], math.Pow(10, -5*p[1])}
	}
	f := func(m, g float64) float64 { return math.Log10(g) + 4 - m/400 }
	s := surface(t, points, f)
	if s.Log != [2]bool{false, true} || len(s.Lines(0)) != 1 {
		t.Fatalf("Log = %v, with %d curves", s.Log, len(s.Lines(0)))
	}
	near(t, "residual", worst(s.Lines(0), f), 0, 1e-8)
}

func TestKinematicEdges(t *testing.T) {
	const step = 0.05
	beyond := map[string]function{ // how far a point is outside the allowed area
		"diagonal": func(x, y float64) float64 { return y - x },
		"parabola": func(x, y float64) float64 { return (y - x*x) / math.Hypot(1, 2*x) },
		"bite":     func(x, y float64) float64 { return 0.6 - math.Hypot(x, y-1) },
		"corner":   func(x, y float64) float64 { return min(x-0.4, y-0.4) },
		"slot":     func(x, y float64) float64 { return min(0.15-math.Abs(x-0.5), y-0.3) },
	}
	for name, outside := range beyond {
		allowed := func(x, y float64) bool { return outside(x, y) < 1e-9 }
		masked := func(x, y float64) float64 {
			if !allowed(x, y) {
				return math.NaN()
			}
			return x + y
		}
		for _, points := range [][]Point{grid(21, 21, allowed), grid(21, 21, nil)} {
			s := surface(t, points, masked)
			boundary := s.Boundary()
			near(t, name+" trespass", worst(boundary, func(x, y float64) float64 { return max(0, outside(x, y)) }), 0, 0.7*step)
			for _, p := range scatter(500, 4) {
				if outside(p[0], p[1]) < -step && !encloses(p, boundary...) {
					t.Errorf("%s: %v was cut away", name, p)
				}
			}
			for _, line := range s.Lines(1.03) {
				for _, end := range []Point{line[0], line[len(line)-1]} {
					if !onCurves(end, boundary) {
						t.Errorf("%s: a curve ends at %v, off the boundary", name, end)
					}
				}
			}
		}
	}
}

func onCurves(p Point, curves []Curve) bool {
	for _, c := range curves {
		for i := 1; i < len(c); i++ {
			if length(minus(p, c[i-1]))+length(minus(p, c[i]))-length(minus(c[i], c[i-1])) < 1e-12 {
				return true
			}
		}
	}
	return false
}

func TestUnevenGridsKeepTheirArea(t *testing.T) {
	var strip, coarsening []Point
	for m := 100.0; m <= 1000; m += 100 {
		for _, splitting := range []float64{2, 5, 10, 20, 40} {
			strip = append(strip, Point{m, m - splitting})
		}
	}
	near(t, "strip", area(surface(t, strip, hill).Boundary()...), 900*38, 1e-6)
	for _, x := range []float64{100, 125, 150, 175, 200, 300, 500, 1000} {
		for _, y := range []float64{0, 10, 20, 50, 100, 300} {
			if x != 150 || y != 10 {
				coarsening = append(coarsening, Point{x, y})
			}
		}
	}
	near(t, "coarsening", area(surface(t, coarsening, hill).Boundary()...), 900*300, 1e-6)
}

func TestColumnsOfUnequalHeight(t *testing.T) {
	points := grid(10, 12, nil)
	for i, p := range points {
		x := 0.1 + 0.9*p[0]
		points[i] = Point{x, p[1] * x * x}
	}
	trapezia := (1-0.001)/3 + 0.9*0.01/6 // the integral of x², and the error of the trapezium rule
	near(t, "area", area(surface(t, points, hill).Boundary()...), trapezia, 1e-9)
}

func TestMissingPoints(t *testing.T) {
	without := func(size float64) *Surface {
		return surface(t, grid(21, 21, nil), func(x, y float64) float64 {
			if max(math.Abs(x-0.5), math.Abs(y-0.5)) < size {
				return math.NaN()
			}
			return x
		})
	}
	near(t, "area with a lone failure", area(without(0.01).Boundary()...), 1, 1e-12)
	block := without(0.16)
	near(t, "area with a block", area(block.Boundary()...), 1-0.4*0.4, 0.015)
	if n := len(block.Lines(0.51)); n != 2 {
		t.Errorf("the hole should cut the line in two, got %d", n)
	}
}

func TestDuplicatesAndInfinities(t *testing.T) {
	s, err := New([]float64{0, 1, 0, 1, 1, math.NaN()}, []float64{0, 0, 1, 1, 1, 0}, []float64{0, 1, 0, 0.5, 1.5, 7})
	if err != nil {
		t.Fatal(err)
	}
	near(t, "area", area(s.Above(0.25)...), 0.75, 1e-9)
	peak := surface(t, grid(5, 5, nil), func(x, y float64) float64 { return 1 / math.Hypot(x-0.5, y-0.5) }).Above(5)
	if len(peak) != 1 || !encloses(Point{0.5, 0.5}, peak...) {
		t.Errorf("want one region around the infinite value, got %v", peak)
	}
}

func TestNoArea(t *testing.T) {
	for _, points := range [][]Point{nil, {{0, 0}, {1, 1}}, {{1, 1}, {1, 1}, {1, 1}}, {{0, 2}, {1, 2}, {5, 2}}, {{0.1, 0.3}, {0.2, 0.6}, {0.3, 0.9}, {0.7, 2.1}}} {
		if _, err := New(columns(points, hill)); !errors.Is(err, ErrNoArea) {
			t.Errorf("%v: got %v", points, err)
		}
	}
	if _, err := New([]float64{1}, nil, nil); err == nil {
		t.Error("unequal lengths were accepted")
	}
}

// The function falls by one for each step of the grid along x, and is lower by a drop outside an area. So it is
// positive nowhere past x = edge, and it is positive up to there well inside that area.
func TestStepsDoNotMoveAnEdge(t *testing.T) {
	const step = 0.125
	rng := rand.New(rand.NewPCG(7, 7))
	jittered := grid(9, 9, nil)
	for i, p := range jittered {
		jittered[i] = Point{p[0] + 0.6*step*rng.Float64(), p[1] + 0.6*step*rng.Float64()}
	}
	grids := map[string][]Point{
		"3 rows": grid(9, 3, nil), "4 rows": grid(9, 4, nil), "6 rows": grid(9, 6, nil), "9 rows": grid(9, 9, nil),
		"triangle": grid(9, 9, func(x, y float64) bool { return y <= x }), "jittered": jittered, "scattered": scatter(90, 6),
	}
	outside := map[string]function{
		"low": func(_, y float64) float64 { return y - 0.3 }, "high": func(_, y float64) float64 { return y - 0.9 },
		"ahead":    func(x, _ float64) float64 { return x - 0.7 },
		"diagonal": func(x, y float64) float64 { return y - x + 0.2 }, "band": func(_, y float64) float64 { return math.Abs(y-0.5) - 0.2 },
	}
	for gridName, points := range grids {
		for areaName, beyond := range outside {
			for _, drop := range []float64{0.2, 0.5, 1, 2, 5, 50, math.Inf(1)} {
				if areaName == "band" && gridName == "6 rows" && drop < 1 {
					continue // two rows that stand a little above the rest may well be a smooth ridge
				}
				for _, edge := range []float64{0.51, 0.55, 0.6} {
					region := bounded(t, points, func(x, y float64) float64 {
						if beyond(x, y) > 0 {
							return (edge-x)/step - drop
						}
						return (edge - x) / step
					}).Above(0)
					farthest := worst(region, func(x, _ float64) float64 { return x })
					if farthest > edge+0.04*step || areaName == "high" && farthest < edge-0.04*step {
						t.Errorf("%s, %s, a drop of %g: the region reaches %g, and the edge is at %g", gridName, areaName, drop, farthest, edge)
					}
				}
			}
		}
	}
}

// The function falls ever faster towards the diagonal, as the logarithm of a signal does towards a kinematic edge.
func TestAThresholdAlongTheDiagonal(t *testing.T) {
	const step = 0.1
	s := surface(t, grid(11, 11, nil), func(x, y float64) float64 { return math.Log(max(x-y, 0)) })
	for _, gap := range []float64{0.15, 0.25, 0.45} {
		lines := s.Lines(math.Log(gap))
		if len(lines) != 1 {
			t.Fatalf("want one line at %g, got %d", gap, len(lines))
		}
		near(t, "distance from the line", worst(lines, func(x, y float64) float64 { return x - y - gap }), 0, 0.1*step)
	}
	// Towards the points without a value, the region ends at the last diagonal that has one.
	near(t, "area", area(s.Above(-10)...), 0.9*0.9/2, 1e-5)
}

// Noise and cliffs are what make a cubic overshoot.
func TestRegionsAgreeWithTheSamples(t *testing.T) {
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 5))
		points := scatter(10+3*int(seed), seed)
		if seed%2 == 0 {
			points = grid(8, 9, func(_, _ float64) bool { return rng.IntN(6) > 0 })
		}
		x, y, z := columns(points, func(x, _ float64) float64 { return rng.Float64() + 30*math.Floor(1.5*x) })
		s, err := New(x, y, z)
		if err != nil {
			t.Fatal(err)
		}
		for _, level := range []float64{-0.01, 0.1, 0.5, 0.9, 1.01, 30.5, 31.01} {
			above, below := s.Above(level), s.Below(level)
			holds := func(curves ...Curve) func(Point) bool {
				return func(p Point) bool { return encloses(p, curves...) || onCurves(p, curves) }
			}
			for _, c := range slices.Concat(above, below) {
				if !closed(c) || !slices.ContainsFunc(points, holds(c)) {
					t.Fatalf("seed %d, level %g: a region is open or holds no sample", seed, level)
				}
			}
			for i, p := range points {
				if holds(above...)(p) != (z[i] >= level) {
					t.Fatalf("seed %d, level %g: %v is on the wrong side", seed, level, p)
				}
			}
		}
	}
}

func bounded(t testing.TB, points []Point, f function) *Surface {
	t.Helper()
	x, y, z := columns(points, f)
	s, err := NewBounded(x, y, z, math.Inf(1))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// The fields have noise, ridges, steps of any size, and zeros beyond a kinematic edge.
func TestABoundedSurfaceKeepsWithinEachCell(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 9))
		nx, ny := 3+rng.IntN(9), 3+rng.IntN(9)
		drop, slant, noise := math.Exp(3*rng.NormFloat64()), rng.NormFloat64(), float64(seed%2)*rng.Float64()
		values := map[[2]int]float64{}
		s := bounded(t, grid(nx, ny, nil), func(x, y float64) float64 {
			value := 3*hill(x, y) + noise*rng.NormFloat64() - drop*math.Floor(y+slant*x)
			if seed%3 == 0 && y > x+0.3 {
				value = math.Inf(-1)
			}
			values[[2]int{int(math.Round(x * float64(nx-1))), int(math.Round(y * float64(ny-1)))}] = value
			return value
		})
		for _, triangle := range s.triangles {
			centre := along(along(s.points[triangle[0]], s.points[triangle[1]], 0.5), s.points[triangle[2]], 1.0/3)
			i, j := int(centre[0]*float64(nx-1)), int(centre[1]*float64(ny-1))
			corners := []float64{values[[2]int{i, j}], values[[2]int{i + 1, j}], values[[2]int{i, j + 1}], values[[2]int{i + 1, j + 1}]}
			for _, p := range triangle {
				if v := s.values[p]; v < slices.Min(corners) || v > slices.Max(corners) && v > -1e6 {
					t.Fatalf("seed %d: the value at %v is %g, among the corners %v", seed, s.points[p], v, corners)
				}
			}
		}
	}
}

// Bounds cut off at most the cap by which a smooth contour bulges between two points, of height step^2/(8 radius).
func TestBoundsKeepACircle(t *testing.T) {
	const step = 0.1
	for r := 0.2; r < 0.45; r += 0.004 {
		lines := bounded(t, grid(11, 11, nil), hill).Lines(hill(0.52+r, 0.47))
		if len(lines) != 1 || !closed(lines[0]) {
			t.Fatalf("want one closed curve at a radius of %g, got %d", r, len(lines))
		}
		near(t, "radius", worst(lines, func(x, y float64) float64 { return radius(x, y) - r }), 0, step*step/(8*r)+0.04*step)
		near(t, "area", area(lines...), math.Pi*r*r, 0.01*math.Pi*r*r)
	}
}

func TestDelaunay(t *testing.T) {
	for seed := range uint64(40) {
		points := scatter(4+2*int(seed), seed)
		if seed%2 == 0 { // a coarse lattice, full of repeated, collinear and cocircular points
			for i, p := range points {
				points[i] = Point{math.Round(8*p[0]) / 8, math.Round(8*p[1]) / 8}
			}
		}
		s := samples{points: points, plane: points, values: make([]float64, len(points))}
		s.merge()
		m := delaunay(s.plane)
		hull := 0
		for side, twin := range m.twin {
			a, b, c := m.ends(int32(side))
			if twin < 0 {
				hull++
			}
			for _, p := range s.plane {
				u, v, w := minus(s.plane[a], p), minus(s.plane[b], p), minus(s.plane[c], p)
				cross := func(a, b Point) float64 { return a[0]*b[1] - a[1]*b[0] }
				if dot(u, u)*cross(v, w)+dot(v, v)*cross(w, u)+dot(w, w)*cross(u, v) > 1e-9 || twin < 0 && cross(u, v) < -1e-9 {
					t.Fatalf("seed %d: %v is in a circumcircle or outside the hull", seed, p)
				}
			}
		}
		if want := 2*len(s.plane) - 2 - hull; len(m.removed) != want {
			t.Fatalf("seed %d: %d triangles, but Euler's formula gives %d", seed, len(m.removed), want)
		}
	}
}

func TestRanges(t *testing.T) {
	var x, y []float64
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(41) {
		x, y = append(x, float64(i)/4), append(y, math.Sin(float64(i)/4))
	}
	got := Ranges(append(x, 5.1), append(y, math.NaN()), 0.5)
	if len(got) != 2 {
		t.Fatalf("got %v", got)
	}
	for i, sixths := range []float64{1, 5, 13, 17} {
		near(t, "crossing", got[i/2][i%2], sixths*math.Pi/6, 1e-3)
	}
	none := math.Inf(-1)
	for _, c := range []struct {
		x, y []float64
		want [][2]float64
	}{
		{nil, nil, nil},
		{[]float64{1}, []float64{1}, []Point{{1, 1}}},
		{[]float64{0, 4}, []float64{2, 0}, []Point{{0, 2}}},
		{[]float64{1, 2, 3}, []float64{0, 1, 5}, []Point{{2, 3}}},
		{[]float64{1, 2, 3, 4}, []float64{1.01, 1.01, 50, math.Inf(1)}, []Point{{1, 4}}},
		{[]float64{1e-4, 1e-2, 1}, []float64{0, 2, 4}, []Point{{1e-3, 1}}},
		// A straight line keeps its crossing beside a step, however few the points.
		{[]float64{1, 2, 3}, []float64{1.5, 0.5, -9}, []Point{{1, 1.5}}},
		{[]float64{1, 2, 3, 4}, []float64{1.5, 0.5, -9, -9}, []Point{{1, 1.5}}},
		{[]float64{0, 1, 2, 3, 4}, []float64{2.5, 1.5, 0.5, -9, -10}, []Point{{0, 1.5}}},
		{[]float64{0, 1, 2, 3, 4}, []float64{9, 8, 1.5, 0.5, -0.5}, []Point{{0, 2.5}}},
		{[]float64{0, 1, 2, 3, 4, 5}, []float64{none, 3, none, 1.5, 0.5, none}, []Point{{1, 1}, {3, 3.5}}},
	} {
		same := func(a, b Point) bool { return length(minus(a, b)) <= 1e-12*length(b) }
		if got := Ranges(c.x, c.y, 1); !slices.EqualFunc(got, c.want, same) {
			t.Errorf("%v: got %v, want %v", c.y, got, c.want)
		}
	}
}

func BenchmarkTenLevels(b *testing.B) {
	for _, points := range [][]Point{scatter(125, 1), scatter(10000, 1), grid(101, 101, nil), scatter(100000, 1)} {
		b.Run(fmt.Sprint(len(points)), func(b *testing.B) {
			for b.Loop() {
				s := surface(b, points, hill)
				for level := range 10 {
					s.Lines(float64(level) / 10)
				}
			}
		})
	}
}

// Below is like Above for the regions where the surface is less than level.
func (s *Surface) Below(level float64) []Curve { return Between(s.Boundary(), s.Above(level)) }

// Boundary returns closed curves around the sampled area.
func (s *Surface) Boundary() []Curve { return s.Above(slices.Min(s.values)) }
