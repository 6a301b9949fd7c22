package plot

import (
	"cmp"
	"math"
	"slices"
)

// A Layer is something drawn in a panel. In all of them:
//   - Name is the key by which a Style finds it: a sample's name, or a word such as "data", "observed", "expected",
//     "expected_1sigma", "theory" or "uncertainty". It is never shown.
//   - Label is the entry in the legend, if any; layers with the same label share one entry.
//   - A zero Color takes the next of the palette, unless the layer says otherwise, and a zero Width is the usual one.
//   - A NaN leaves a gap, and an infinity lies beyond the frame.
type Layer interface {
	addTo(*sketch)
}

// XY is a point in the coordinates of the data.
type XY = [2]float64

// A Line joins points. On a logarithmic axis it has gaps where they are not positive.
type Line struct {
	X, Y        []float64
	Name, Label string
	Color       Color
	Dash        Dash
	Width       float64
	Markers     bool // a dot at each point
	Optional    bool // the axes do not stretch to show it, as for a steep theory curve
}

func (l Line) addTo(s *sketch) {
	m := mark{kind: lineMark, paths: [][]XY{zip(l.X, s.sized(l.Y, len(l.X)))}, label: l.Label, color: s.color(l.Color), dash: l.Dash, width: l.Width,
		optional: l.Optional}
	s.add(m)
	if l.Markers {
		m.kind, m.width = dotMark, 0.8*DotSize
		s.add(m)
	}
}

// Curves are any number of lines in one style, such as the pieces of a contour.
type Curves struct {
	Lines       [][]XY
	Name, Label string
	Color       Color
	Dash        Dash
	Width       float64
}

func (c Curves) addTo(s *sketch) {
	s.add(mark{kind: lineMark, paths: c.Lines, label: c.Label, color: s.color(c.Color), dash: c.Dash, width: c.Width})
}

// Steps is a histogram, with one more edge than values: an outline, or with Filled a translucent area as well.
// Drawn after a Stack, its tails may run off the bottom of a logarithmic axis.
type Steps struct {
	Edges, Y    []float64
	Name, Label string
	Color       Color
	Dash        Dash
	Width       float64
	Filled      bool
}

func (h Steps) addTo(s *sketch) {
	color, x, y := s.color(h.Color), stepEdges(h.Edges), doubled(s.sized(h.Y, len(h.Edges)-1))
	if h.Filled {
		s.add(mark{kind: areaMark, paths: ringsBetween(x, make([]float64, len(y)), y), label: h.Label,
			color: color.Alpha(0.3), minor: s.stacked})
	}
	s.add(mark{kind: stepMark, paths: [][]XY{zip(x, y)}, label: h.Label, color: color, dash: h.Dash, width: h.Width,
		noSwatch: h.Filled, minor: s.stacked})
}

// A Stack is filled histograms on top of each other, the first at the bottom. Negative contents are stacked
// downwards from zero.
type Stack struct {
	Edges []float64
	Parts []Part
}

// A Part is one histogram of a Stack.
type Part struct {
	Y           []float64
	Name, Label string
	Color       Color
	Signal      bool // it stays on top
	// Members, if there are any, add up to Y. They are drawn as one, but for those that a Style names.
	Members []Part
}

func (h Stack) addTo(s *sketch) {
	s.stacked = true
	bins := max(0, len(h.Edges)-1)
	above, below := make([]float64, bins), make([]float64, bins)
	for _, part := range h.Parts {
		from, to := make([]float64, bins), make([]float64, bins)
		for i, y := range s.sized(part.Y, bins) {
			top := &above[i]
			if y < 0 {
				top = &below[i]
			}
			from[i], to[i] = *top, *top+y
			if !math.IsNaN(y) {
				*top += y
			}
		}
		rings := ringsBetween(stepEdges(h.Edges), doubled(from), doubled(to))
		s.add(mark{kind: areaMark, paths: rings, name: part.Name, label: part.Label, color: s.color(part.Color), minor: true})
	}
	s.add(mark{kind: stepMark, paths: [][]XY{zip(stepEdges(h.Edges), doubled(above))}, color: Black, width: ThinLine})
}

// A Band fills the space between Lo and Hi. If X has one more value than they do, it holds the edges of bins.
// A hatched band is dark grey by default.
type Band struct {
	X, Lo, Hi   []float64
	Name, Label string
	Color       Color
	Hatched     bool
	Minor       bool // it may run off the bottom of a logarithmic axis, as a hatched one always may
}

func (b Band) addTo(s *sketch) {
	if len(b.Lo) > 0 && len(b.X) == len(b.Lo)+1 {
		b.X, b.Lo, b.Hi = stepEdges(b.X), doubled(b.Lo), doubled(s.sized(b.Hi, len(b.Lo)))
	}
	rings := ringsBetween(b.X, s.sized(b.Lo, len(b.X)), s.sized(b.Hi, len(b.X)))
	if b.Hatched {
		s.add(mark{kind: hatchMark, paths: rings, label: b.Label, color: cmp.Or(b.Color, 0x303030ff), minor: true})
	} else {
		s.add(mark{kind: areaMark, paths: rings, label: b.Label, color: s.color(b.Color), minor: b.Minor})
	}
}

// A Region fills closed rings, such as the band between two contours. A ring inside another is a hole,
// and for matplotlib it must run the other way round, as contours do.
type Region struct {
	Rings       [][]XY
	Name, Label string
	Color       Color
}

func (r Region) addTo(s *sketch) {
	s.add(mark{kind: areaMark, paths: r.Rings, label: r.Label, color: s.color(r.Color)})
}

// Shade fills the area under a curve, whose X increase, between From and To: a tail probability, for example.
// Either end may be infinite.
type Shade struct {
	X, Y        []float64
	From, To    float64
	Name, Label string
	Color       Color
}

func (a Shade) addTo(s *sketch) {
	a.Y = s.sized(a.Y, len(a.X))
	var x, y []float64
	for i := 1; i < len(a.X); i++ {
		x0, x1 := a.X[i-1], a.X[i]
		if from, to := max(x0, a.From), min(x1, a.To); from < to {
			slope := (a.Y[i] - a.Y[i-1]) / (x1 - x0)
			x, y = append(x, from, to), append(y, a.Y[i-1]+slope*(from-x0), a.Y[i]-slope*(x1-to))
		}
	}
	if a.Color == 0 {
		a.Color = s.color(0).Alpha(0.5)
	}
	Band{X: x, Lo: make([]float64, len(x)), Hi: y, Label: a.Label, Color: a.Color}.addTo(s)
}

// Points are dots, black by default, with optional error bars. Each error is a distance from the point.
type Points struct {
	X, Y        []float64
	Down, Up    []float64
	Left, Right []float64
	Name, Label string
	Color       Color
	Size        float64 // the diameter in points
	Open        bool    // circles in place of discs
	Top         bool    // X is measured on the panel's Top axis
}

func (p Points) addTo(s *sketch) {
	n, color := len(p.X), cmp.Or(p.Color, Black)
	p.Y = s.sized(p.Y, n)
	for dim, errs := range [2][2][]float64{{p.Left, p.Right}, {p.Down, p.Up}} {
		if len(errs[0])+len(errs[1]) == 0 {
			continue
		}
		less, more := s.sized(errs[0], n), s.sized(errs[1], n)
		bars := make([][]XY, n)
		for i := range bars {
			bars[i] = []XY{{p.X[i], p.Y[i]}, {p.X[i], p.Y[i]}}
			bars[i][0][dim] -= less[i]
			bars[i][1][dim] += more[i]
		}
		s.add(mark{kind: stepMark, paths: bars, label: p.Label, color: color, width: 1, upright: dim == 1,
			minor: dim == 1, top: p.Top})
	}
	s.add(mark{kind: dotMark, paths: [][]XY{zip(p.X, p.Y)}, label: p.Label, color: color, width: cmp.Or(p.Size, DotSize),
		open: p.Open, padded: true, top: p.Top})
}

// A Rule is a reference line across the panel, grey and thin by default: horizontal at y = At, or vertical at x = At.
type Rule struct {
	At          float64
	Vertical    bool
	Text        string // written just outside the frame, at the right or upper end
	Optional    bool   // the axis does not stretch to show it
	Name, Label string
	Color       Color
	Dash        Dash
	Width       float64
}

func (r Rule) addTo(s *sketch) {
	line := []XY{{math.Inf(-1), r.At}, {math.Inf(1), r.At}}
	if r.Vertical {
		line = []XY{{r.At, math.Inf(-1)}, {r.At, math.Inf(1)}}
	}
	s.add(mark{kind: ruleMark, paths: [][]XY{line}, label: r.Label, color: cmp.Or(r.Color, Gray), dash: r.Dash,
		width: cmp.Or(r.Width, frameLine), text: r.Text, upright: r.Vertical, optional: r.Optional, padded: true})
}

// Bars are horizontal bars from zero, one for each category of the Y axis.
type Bars struct {
	Values      []float64
	Name, Label string
	Color       Color
	Open        bool // outlines only
	Top         bool // measured on the panel's Top axis
}

func (b Bars) addTo(s *sketch) {
	m := mark{kind: areaMark, label: b.Label, color: s.color(b.Color), top: b.Top, padded: true}
	if b.Open {
		m.kind, m.width, m.open = stepMark, 1, true
	}
	for i, v := range b.Values {
		if y := float64(i); !math.IsNaN(v) {
			m.paths = append(m.paths, []XY{{0, y - 0.36}, {v, y - 0.36}, {v, y + 0.36}, {0, y + 0.36}, {0, y - 0.36}})
		}
	}
	s.add(m)
}

// Positions returns 0, 1, ..., n-1: where n categories lie on their axis.
func Positions(n int) []float64 {
	positions := make([]float64, n)
	for i := range positions {
		positions[i] = float64(i)
	}
	return positions
}

// CategoryEdges returns the n+1 edges of the bins around n categories.
func CategoryEdges(n int) []float64 {
	edges := Positions(n + 1)
	for i := range edges {
		edges[i] -= 0.5
	}
	return edges
}

func zip(x, y []float64) []XY {
	points := make([]XY, len(x))
	for i := range points {
		points[i] = XY{x[i], y[i]}
	}
	return points
}

// doubled repeats each value, once for each end of its bin.
func doubled(values []float64) []float64 {
	out := make([]float64, 0, 2*len(values))
	for _, v := range values {
		out = append(out, v, v)
	}
	return out
}

// stepEdges lists both ends of each bin.
func stepEdges(edges []float64) []float64 {
	if len(edges) == 0 {
		return nil
	}
	return doubled(edges)[1 : 2*len(edges)-1]
}

// ringsBetween outlines the space between two curves, with a ring for each stretch that has no NaN.
func ringsBetween(x, lo, hi []float64) [][]XY {
	var rings [][]XY
	start := 0
	for i := 0; i <= len(x); i++ {
		if i < len(x) && !math.IsNaN(x[i]) && !math.IsNaN(lo[i]) && !math.IsNaN(hi[i]) {
			continue
		}
		if i > start {
			back := zip(x[start:i], lo[start:i])
			slices.Reverse(back)
			rings = append(rings, append(zip(x[start:i], hi[start:i]), back...))
		}
		start = i + 1
	}
	return rings
}
