// Package canvas records a drawing as fills, strokes and runs of text, and encodes it as PDF, SVG or PNG.
//
// Lengths are in points and y runs upwards. A canvas has no size of its own: the page is cut to fit what was
// drawn, so nothing is ever clipped.
package canvas

import (
	"image/color"
	"math"
	"strconv"
)

// pageMargin is the white space around a drawing.
const pageMargin = 5

// A Canvas is a list of items, painted in order.
type Canvas struct {
	Items []Item
}

// An Item is a Fill, a Stroke or a Text.
type Item interface {
	// Bounds encloses the item's ink.
	Bounds() Rect
	moved(Transform) Item
}

// A Fill paints the inside of closed rings. With Holes, a ring inside another cuts it out (the even-odd rule).
type Fill struct {
	Rings []Path
	Color color.NRGBA
	Holes bool
}

// A Stroke draws lines.
type Stroke struct {
	Lines []Path
	Color color.NRGBA
	Width float64
	Dash  []float64 // lengths on and off; nil is solid
	Dots  bool      // each line is one point, drawn as a disc whose diameter is Width
}

// A Text is a run of characters in one face, starting on its baseline at At.
type Text struct {
	Text  string
	At    Point
	Angle float64 // anticlockwise, in radians
	Face  Face
	Size  float64
	Color color.NRGBA
}

// Add appends items, leaving out those with nothing to draw.
func (c *Canvas) Add(items ...Item) {
	for _, it := range items {
		if !it.Bounds().Empty() {
			c.Items = append(c.Items, it)
		}
	}
}

// Place appends a transformed copy of another drawing.
func (c *Canvas) Place(other Canvas, t Transform) {
	for _, it := range other.Items {
		c.Items = append(c.Items, it.moved(t))
	}
}

// Bounds encloses everything drawn.
func (c Canvas) Bounds() Rect {
	r := Nothing()
	for _, it := range c.Items {
		r = r.Union(it.Bounds())
	}
	return r
}

// A painter writes items in one format.
type painter interface {
	fill(Fill)
	stroke(Stroke)
	text(Text)
}

func (c Canvas) paint(p painter) {
	for _, it := range c.Items {
		switch it := it.(type) {
		case Fill:
			p.fill(it)
		case Stroke:
			p.stroke(it)
		case Text:
			p.text(it)
		}
	}
}

func (c Canvas) page() Rect {
	if len(c.Items) == 0 {
		return Rect{}.Grow(pageMargin)
	}
	return c.Bounds().Grow(pageMargin)
}

// Bounds encloses the rings.
func (f Fill) Bounds() Rect { return Enclose(f.Rings...) }

// Bounds encloses the lines with their width.
func (s Stroke) Bounds() Rect { return Enclose(s.Lines...).Grow(s.Width / 2) }

// Bounds encloses the outline.
func (t Text) Bounds() Rect { return Enclose(t.Outline()) }

// Outline is the rotated rectangle that the run occupies.
func (t Text) Outline() Path {
	m := t.Face.Measure(t.Text)
	box := Rect{Point{0, -m.Descent * t.Size}, Point{(m.Width + m.Overhang) * t.Size, m.Ascent * t.Size}}
	return Transform{t.At, t.Angle}.paths([]Path{box.Ring()})[0]
}

func (f Fill) moved(t Transform) Item {
	f.Rings = t.paths(f.Rings)
	return f
}

func (s Stroke) moved(t Transform) Item {
	s.Lines = t.paths(s.Lines)
	return s
}

func (t Text) moved(by Transform) Item {
	t.At = by.Apply(t.At)
	t.Angle += by.Angle
	return t
}

// appendNumbers writes each value to the given number of decimals, without trailing zeros, followed by a space.
func appendNumbers(b []byte, decimals int, values ...float64) []byte {
	scale := math.Pow10(decimals)
	for _, v := range values {
		b = strconv.AppendFloat(b, math.Round(v*scale)/scale+0, 'f', -1, 64)
		b = append(b, ' ')
	}
	return b
}
