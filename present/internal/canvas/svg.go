package canvas

import (
	"bytes"
	"fmt"
	"html"
	"image/color"
	"math"
)

// SVG encodes the drawing as one svg element that can stand alone or be inlined in HTML: it has no ids, styles or
// scripts. Text stays text. Each run states its length, so the layout holds in whichever font the viewer has.
func (c Canvas) SVG() []byte {
	page := c.page()
	s := svgWriter{origin: Point{page.Min.X, page.Max.Y}}
	w, h := math.Ceil(page.Width()), math.Ceil(page.Height())
	fmt.Fprintf(&s, `<svg xmlns="http://www.w3.org/2000/svg" width="%gpt" height="%gpt" viewBox="0 0 %[1]g %[2]g"`+
		` font-family="Helvetica,Arial,Liberation Sans,sans-serif" font-style="normal" font-weight="normal"`+
		` stroke-linejoin="round">`+"\n"+`<rect width="%[1]g" height="%[2]g" fill="#fff"/>`+"\n", w, h)
	c.paint(&s)
	s.WriteString("</svg>\n")
	return s.Bytes()
}

type svgWriter struct {
	bytes.Buffer
	origin Point // the top left corner of the page
}

func (s *svgWriter) numbers(values ...float64) {
	b := appendNumbers(s.AvailableBuffer(), 2, values...)
	s.Write(b[:len(b)-1])
}

func (s *svgWriter) attribute(name string, values ...float64) {
	s.WriteString(" " + name + `="`)
	s.numbers(values...)
	s.WriteByte('"')
}

func (s *svgWriter) paint(name string, c color.NRGBA) {
	fmt.Fprintf(s, ` %s="#%02x%02x%02x"`, name, c.R, c.G, c.B)
	if c.A < 255 {
		s.attribute(name+"-opacity", float64(c.A)/255)
	}
}

// path opens a path element. Steps are relative, which is shorter, between positions rounded to 0.01 pt.
func (s *svgWriter) path(paths []Path, ending string) {
	s.WriteString(`<path d="`)
	for _, path := range paths {
		var pen Point
		for i, p := range path {
			p = Point{math.Round((p.X-s.origin.X)*100) / 100, math.Round((s.origin.Y-p.Y)*100) / 100}
			switch {
			case i == 0:
				s.WriteByte('M')
				s.numbers(p.X, p.Y)
			case p.Y == pen.Y:
				s.WriteByte('h')
				s.numbers(p.X - pen.X)
			case p.X == pen.X:
				s.WriteByte('v')
				s.numbers(p.Y - pen.Y)
			default:
				s.WriteByte('l')
				s.numbers(p.X-pen.X, p.Y-pen.Y)
			}
			pen = p
		}
		if len(path) > 0 {
			s.WriteString(ending)
		}
	}
	s.WriteByte('"')
}

func (s *svgWriter) fill(f Fill) {
	s.path(f.Rings, "z")
	s.paint("fill", f.Color)
	if f.Holes && len(f.Rings) > 1 {
		s.WriteString(` fill-rule="evenodd"`)
	}
	s.WriteString("/>\n")
}

func (s *svgWriter) stroke(l Stroke) {
	if l.Dots {
		s.path(l.Lines, "h0")
		s.WriteString(` stroke-linecap="round"`)
	} else {
		s.path(l.Lines, "")
	}
	s.WriteString(` fill="none"`)
	s.paint("stroke", l.Color)
	s.attribute("stroke-width", l.Width)
	if len(l.Dash) > 0 {
		s.attribute("stroke-dasharray", l.Dash...)
	}
	s.WriteString("/>\n")
}

func (s *svgWriter) text(t Text) {
	x, y := t.At.X-s.origin.X, s.origin.Y-t.At.Y
	s.WriteString("<text")
	s.attribute("x", x)
	s.attribute("y", y)
	s.attribute("font-size", t.Size)
	s.attribute("textLength", t.Face.Measure(t.Text).Width*t.Size)
	s.WriteString(` lengthAdjust="spacingAndGlyphs"`)
	if t.Face&Italic != 0 {
		s.WriteString(` font-style="italic"`)
	}
	if t.Face&Bold != 0 {
		s.WriteString(` font-weight="bold"`)
	}
	if t.Color != (color.NRGBA{A: 255}) {
		s.paint("fill", t.Color)
	}
	if t.Angle != 0 {
		s.WriteString(` transform="rotate(`)
		s.numbers(-t.Angle*180/math.Pi, x, y)
		s.WriteString(`)"`)
	}
	s.WriteString(">" + html.EscapeString(t.Text) + "</text>\n")
}
