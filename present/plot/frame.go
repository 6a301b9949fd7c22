package plot

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/present/internal/canvas"
	"github.com/wilks-hep/wilks/present/internal/tex"
)

// A frame is a panel being drawn, with the origin at its lower left corner.
type frame struct {
	Panel
	marks     []mark
	x, y, top scale
	hasTop    bool
	inside    []key   // the caption and the legend, where they found room
	outside   []key   // or else these, to the right of the frame
	leftEdge  float64 // how far the tick labels of the y axis reach
}

// setScales fits the axes to the marks; the x axis to those of every panel that shares it.
func (f *frame) setScales(sharingX []mark, width, height float64) {
	onTop := slices.DeleteFunc(slices.Clone(f.marks), func(m mark) bool { return !m.top })
	f.x = newScale(f.X, slices.DeleteFunc(slices.Clone(sharingX), func(m mark) bool { return m.top }), 0, width)
	f.y = newScale(f.Y, f.marksInSight(), 1, height)
	f.top, f.hasTop = newScale(f.Top, onTop, 0, width), len(onTop) > 0
}

// marksInSight returns the marks with only their points within a zoomed x axis, and those that a line leads to from there.
func (f *frame) marksInSight() []mark {
	if !f.X.isZoomed {
		return f.marks
	}
	marks := slices.Clone(f.marks)
	for k, m := range marks {
		marks[k].paths = nil
		for _, path := range m.paths {
			for i := range path {
				piece := path[i:min(i+2, len(path))]
				if m.kind == dotMark {
					piece = piece[:1]
				}
				from, to := f.x.position(piece[0][0]), f.x.position(piece[len(piece)-1][0])
				if m.top || max(from, to) > 0 && min(from, to) < f.x.length {
					marks[k].paths = append(marks[k].paths, piece)
				}
			}
		}
	}
	return marks
}

func (f *frame) box() canvas.Rect { return canvas.Box(0, 0, f.x.length, f.y.length) }

// draw draws all but the title of the y axis, which stacked panels line up.
func (f *frame) draw(labelX bool) canvas.Canvas {
	var c canvas.Canvas
	for _, m := range f.marks {
		if m.kind == heatMark {
			m.heat.drawCells(&c, f)
		} else {
			m.paint(&c, f.project(m))
		}
	}
	for _, k := range f.inside {
		c.Add(canvas.Fill{Rings: []canvas.Path{k.box.Grow(2).Ring()}, Color: White.nrgba()})
		c.Place(k.drawing, canvas.Shift(k.box.Min.X, k.box.Max.Y))
	}
	f.drawAxes(&c, labelX)
	f.drawRuleTexts(&c)
	f.drawHeading(&c)
	if f.Title != "" {
		title := fitted(f.Title, tickSize, f.x.length)
		write(&c, title, canvas.Shift(0, c.Bounds().Max.Y+textGap/2+max(title.Descent, 0.25*tickSize)), 0, Black)
	}
	for _, m := range f.marks {
		if m.kind == heatMark {
			m.heat.drawColorBar(&c, c.Bounds().Max.X+2*textGap, f.y.length)
		}
	}
	x, y := c.Bounds().Max.X+2*textGap, f.y.length
	for _, k := range f.outside {
		c.Place(k.drawing, canvas.Shift(x, y))
		y -= k.box.Height() + textGap
	}
	return c
}

// drawHeading shrinks the right end of the heading if the left leaves it too little room.
func (f *frame) drawHeading(c *canvas.Canvas) {
	left, baseline := tex.Layout(f.Heading[0], headingSize), c.Bounds().Max.Y+textGap
	right := fitted(f.Heading[1], tickSize, f.x.length-left.Width-2*textGap)
	write(c, left, canvas.Shift(0, baseline), 0, Black)
	write(c, right, canvas.Shift(max(f.x.length, left.Width+2*textGap+right.Width), baseline), 1, Black)
}

func (f *frame) drawAxes(c *canvas.Canvas, labelX bool) {
	w, h := f.x.length, f.y.length
	var xTicks, yTicks []tick
	var left, below canvas.Canvas
	if len(f.y.categories) > 0 {
		drawRowNames(&left, f.y)
	} else {
		yTicks = f.y.ticks(false)
		drawYNumbers(&left, yTicks, -textGap, 1)
	}
	if len(f.x.categories) > 0 {
		drawColumnNames(&below, f.x)
	} else {
		xTicks = f.x.ticks(true)
		drawXNumbers(&below, xTicks, -textGap-0.9*tickSize)
	}
	f.leftEdge = min(0, left.Bounds().Min.X)
	c.Place(left, canvas.Transform{})
	if labelX {
		label := fitted(f.X.title(), labelSize, w)
		write(&below, label, canvas.Shift(w, min(0, below.Bounds().Min.Y)-textGap-max(label.Ascent, 0.8*labelSize)), 1, Black)
		c.Place(below, canvas.Transform{})
	}
	topTicks := xTicks
	if f.hasTop {
		topTicks = f.top.ticks(true)
		drawXNumbers(c, topTicks, h+textGap)
		label := fitted(f.Top.title(), labelSize, w)
		write(c, label, canvas.Shift(w, h+2*textGap+tickSize+label.Descent), 1, Black)
	}
	reach := min(1, max(0.6, h/200))
	lines := slices.Concat(tickLines(xTicks, 0, reach, false), tickLines(topTicks, h, -reach, false),
		tickLines(yTicks, 0, 1, true), tickLines(yTicks, w, -1, true))
	c.Add(canvas.Stroke{Lines: lines, Color: Black.nrgba(), Width: ThinLine}, outline(f.box()))
}

func outline(box canvas.Rect) canvas.Stroke {
	ring := box.Ring()
	return canvas.Stroke{Lines: []canvas.Path{append(ring, ring[:2]...)}, Color: Black.nrgba(), Width: frameLine}
}

// tickLines draws ticks from the side of the frame at base, scaled by reach, whose sign points inwards.
func tickLines(ticks []tick, base, reach float64, yAxis bool) []canvas.Path {
	lines := make([]canvas.Path, len(ticks))
	for i, t := range ticks {
		tip := base + reach*majorTick
		if t.minor {
			tip = base + reach*minorTick
		}
		lines[i] = canvas.Path{{X: t.position, Y: base}, {X: t.position, Y: tip}}
		if yAxis {
			lines[i] = canvas.Path{{X: base, Y: t.position}, {X: tip, Y: t.position}}
		}
	}
	return lines
}

func drawXNumbers(c *canvas.Canvas, ticks []tick, baseline float64) {
	for _, t := range ticks {
		write(c, tex.Layout(t.label, tickSize), canvas.Shift(t.position, baseline), 0.5, Black)
	}
}

func drawYNumbers(c *canvas.Canvas, ticks []tick, x, align float64) {
	for _, t := range ticks {
		write(c, tex.Layout(t.label, tickSize), canvas.Shift(x, t.position-midline*tickSize), align, Black)
	}
}

func drawRowNames(c *canvas.Canvas, s scale) {
	size := min(keySize, 0.85*s.length/float64(len(s.categories)))
	for i, name := range s.categories {
		write(c, tex.Layout(name, size), canvas.Shift(-textGap, s.position(float64(i))-midline*size), 1, Black)
	}
}

// drawColumnNames writes names level if they all fit, else slanted, and upright when they are crowded.
func drawColumnNames(c *canvas.Canvas, s scale) {
	pitch := s.length / float64(len(s.categories))
	size := min(keySize, 0.85*pitch)
	level := !slices.ContainsFunc(s.categories, func(name string) bool { return tex.Layout(name, size).Width > pitch-textGap })
	angle := math.Pi / 4
	if pitch < 1.8*size {
		angle = math.Pi / 2
	}
	for i, name := range s.categories {
		x, box := s.position(float64(i)), tex.Layout(name, size)
		if level {
			write(c, box, canvas.Shift(x, -textGap-0.9*size), 0.5, Black)
			continue
		}
		at := canvas.Point{X: x + midline*size*math.Sin(angle), Y: -textGap - 0.7*size*math.Cos(angle)}
		write(c, box, canvas.Transform{Shift: at, Angle: angle}, 1, Black)
	}
}

// drawYLabel writes the title of the y axis to the left of x.
func (f *frame) drawYLabel(c *canvas.Canvas, x float64) {
	label := fitted(f.Y.title(), labelSize, f.y.length)
	at := canvas.Point{X: x - textGap - max(label.Descent, 0.3*labelSize), Y: f.y.length}
	write(c, label, canvas.Transform{Shift: at, Angle: math.Pi / 2}, 1, Black)
}

// drawRuleTexts writes the text of each visible rule outside the frame, unless it would run into an earlier one.
// It returns the marks whose texts it wrote.
func (f *frame) drawRuleTexts(c *canvas.Canvas) (written []mark) {
	var taken []canvas.Rect
	above := c.Bounds().Max.Y
	for _, m := range f.marks {
		if m.text == "" {
			continue
		}
		for _, line := range f.project(m) {
			var text canvas.Canvas
			if box := tex.Layout(m.text, keySize); m.upright {
				write(&text, box, canvas.Shift(line[0].X, above+textGap/2+box.Descent), 0.5, m.color)
			} else {
				write(&text, box, canvas.Shift(f.x.length+textGap, line[0].Y-midline*keySize), 0, m.color)
			}
			if room := text.Bounds().Grow(1); !slices.ContainsFunc(taken, room.Overlaps) {
				taken, written = append(taken, room), append(written, m)
				c.Place(text, canvas.Transform{})
			}
		}
	}
	return written
}

// midline is half the height of a digit, in ems.
const midline = 0.35

// write draws text with the point a fraction align along its baseline at the origin of t.
func write(c *canvas.Canvas, text tex.Box, t canvas.Transform, align float64, color Color) {
	t.Shift = t.Apply(canvas.Point{X: -align * text.Width})
	c.Place(text.Drawing(color.nrgba()), t)
}

// fitted typesets a label, smaller if that helps it into the room, but never too small to read.
func fitted(label string, size, room float64) tex.Box {
	box := tex.Layout(label, size)
	if box.Width > room {
		return tex.Layout(label, max(noteSize, size*room/box.Width))
	}
	return box
}
