package plot

import (
	"cmp"
	"fmt"
	"math"

	"github.com/wilks-hep/wilks/present/internal/canvas"
)

// A mark is one of the few primitives that all layers reduce to, in the coordinates of the data.
type mark struct {
	kind        markKind
	paths       [][]XY
	name, label string
	color       Color
	dash        Dash
	width       float64
	text        string   // at the end of a rule
	heat        *HeatMap // of a heatMark, whose one path is the map's outline

	top      bool // x is measured on the second axis
	upright  bool // a vertical rule or error bar
	open     bool // hollow dots or bars
	noSwatch bool // left out of its legend entry
	padded   bool // keeps its distance from the left and right of the frame
	optional bool // has no say in the ranges
	minor    bool // may run off the bottom of a logarithmic y axis
}

// The kinds of mark, in the order of the legend.
type markKind int

const (
	dotMark  markKind = iota
	lineMark          // has a gap where a logarithmic axis has no place for it
	stepMark          // a line that runs off the axis there
	ruleMark
	areaMark
	hatchMark
	heatMark
)

// A sketch collects the marks of a panel.
type sketch struct {
	marks      []mark
	colorsUsed int
	stacked    bool // a Stack has been drawn
	fault      error
}

func (s *sketch) add(m mark) { s.marks = append(s.marks, m) }

// sized returns values if there are n of them. Otherwise it records the fault, and returns zeros to go on with.
func (s *sketch) sized(values []float64, n int) []float64 {
	if n = max(n, 0); len(values) != n {
		s.fault = fmt.Errorf("%d values where %d belong", len(values), n)
		return make([]float64, n)
	}
	return values
}

// color returns c, or for zero the next colour of the palette.
func (s *sketch) color(c Color) Color {
	if c != 0 {
		return c
	}
	s.colorsUsed++
	return Palette(s.colorsUsed - 1)
}

func (p Panel) marks() ([]mark, error) {
	var s sketch
	for i, layer := range p.Layers {
		first := len(s.marks)
		layer.addTo(&s)
		for k := first; k < len(s.marks); k++ {
			s.marks[k].name = cmp.Or(s.marks[k].name, field[string](layer, "Name"))
		}
		if s.fault != nil {
			return nil, fmt.Errorf("layer %d (%T): %w", i+1, layer, s.fault)
		}
	}
	return s.marks, nil
}

func (m mark) filled() bool { return m.kind >= areaMark }

// project returns what is visible of a mark, in the coordinates of the frame.
func (f *frame) project(m mark) []canvas.Path {
	x := f.x
	if m.top {
		x = f.top
	}
	box := f.box().Grow(1e-6)
	var visible []canvas.Path
	for _, path := range m.paths {
		for _, piece := range m.pieces(path, x, f.y) {
			switch {
			case m.kind == dotMark:
				visible = append(visible, distinctDots(piece, box)...)
			case m.filled():
				if ring := box.ClipRing(canvas.Thin(piece)); len(ring) > 2 {
					visible = append(visible, ring)
				}
			default:
				visible = append(visible, box.ClipLine(canvas.Thin(piece))...)
			}
		}
	}
	return visible
}

// pieces maps a path onto the frame, and cuts it at the points that have no place there.
func (m mark) pieces(path []XY, x, y scale) []canvas.Path {
	var pieces []canvas.Path
	points := make(canvas.Path, 0, len(path))
	for _, p := range path {
		if !m.misses(p, x, y) {
			points = append(points, canvas.Point{X: x.position(p[0]), Y: y.position(p[1])})
		} else if m.kind != dotMark && !m.filled() {
			pieces, points = append(pieces, points), points[len(points):]
		}
	}
	return append(pieces, points)
}

// misses reports whether a point of the mark has no place on the axes.
func (m mark) misses(p XY, x, y scale) bool {
	return math.IsNaN(p[0]) || math.IsNaN(p[1]) || m.kind == lineMark && !(x.holds(p[0]) && y.holds(p[1]))
}

// distinctDots keeps the dots inside box that do not lie on an earlier one.
func distinctDots(dots canvas.Path, box canvas.Rect) []canvas.Path {
	var kept []canvas.Path
	seen := map[[2]int32]bool{}
	for i, p := range dots {
		if spot := [2]int32{int32(2 * p.X), int32(2 * p.Y)}; box.Contains(p) && !seen[spot] {
			seen[spot] = true
			kept = append(kept, dots[i:i+1])
		}
	}
	return kept
}

// paint draws paths in the style of the mark.
func (m mark) paint(c *canvas.Canvas, paths []canvas.Path) {
	ink := m.color.nrgba()
	switch m.kind {
	case areaMark:
		c.Add(canvas.Fill{Rings: paths, Color: ink, Holes: true})
	case hatchMark:
		c.Add(canvas.Stroke{Lines: canvas.Hatch(paths, math.Pi/4, 2.8), Color: ink, Width: 0.55})
	case dotMark:
		c.Add(canvas.Stroke{Lines: paths, Color: ink, Width: m.width, Dots: true})
		if m.open {
			c.Add(canvas.Stroke{Lines: paths, Color: White.nrgba(), Width: 0.62 * m.width, Dots: true})
		}
	default:
		c.Add(canvas.Stroke{Lines: paths, Color: ink, Width: cmp.Or(m.width, DataLine), Dash: dashLengths[m.dash]})
	}
}
