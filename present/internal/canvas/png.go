package canvas

import (
	"bytes"
	"image/png"
	"math"

	"git.sr.ht/~sbinet/gg"
)

const (
	pixelsPerPoint = 2.5  // 180 dots per inch
	maxPixels      = 32e6 // a larger drawing gets a lower resolution
	maxSide        = 16e3 // likewise
)

// PNG encodes the drawing as an image on white.
func (c Canvas) PNG() []byte {
	page := c.page()
	w, h := page.Width(), page.Height()
	scale := min(pixelsPerPoint, math.Sqrt(maxPixels/(w*h)), maxSide/max(w, h))
	r := raster{gg.NewContext(int(math.Ceil(w*scale)), int(math.Ceil(h*scale))), scale}
	r.SetRGB(1, 1, 1)
	r.Clear()
	r.SetLineCapButt()
	r.Scale(scale, -scale)
	r.Translate(-page.Min.X, -page.Max.Y)
	for _, it := range c.Items {
		switch it := it.(type) {
		case Fill:
			r.fill(it)
		case Stroke:
			r.stroke(it)
		case Text:
			r.text(it)
		}
	}
	var out bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	_ = encoder.Encode(&out, r.Image()) // a valid image written to memory
	return out.Bytes()
}

type raster struct {
	*gg.Context
	scale float64
}

func (r raster) path(paths []Path) {
	for _, path := range paths {
		for i, p := range path {
			if i == 0 {
				r.MoveTo(p.X, p.Y)
			} else {
				r.LineTo(p.X, p.Y)
			}
		}
	}
}

func (r raster) fill(f Fill) {
	r.SetColor(f.Color)
	if f.Holes {
		r.SetFillRuleEvenOdd()
		defer r.SetFillRuleWinding()
	}
	r.path(f.Rings)
	r.Fill()
}

func (r raster) stroke(s Stroke) {
	r.SetColor(s.Color)
	if s.Dots {
		for _, dot := range s.Lines {
			r.DrawCircle(dot[0].X, dot[0].Y, s.Width/2)
			r.Fill()
		}
		return
	}
	dash := make([]float64, len(s.Dash))
	for i, d := range s.Dash {
		dash[i] = d * r.scale
	}
	r.SetDash(dash...)
	r.SetLineWidth(s.Width * r.scale)
	if len(dash) > 0 || s.Color.A < 255 {
		r.path(s.Lines)
		r.Stroke()
		return
	}
	// The rasteriser is quadratic in the crossings of a pixel row, so a noisy line goes in short, overlapping pieces.
	const piece = 16
	for _, line := range s.Lines {
		for i := 0; i < len(line)-1; i += piece {
			r.path([]Path{line[i:min(i+piece+2, len(line))]})
			r.Stroke()
		}
	}
}

func (r raster) text(t Text) {
	r.Push()
	defer r.Pop()
	r.SetColor(t.Color)
	r.Translate(t.At.X, t.At.Y)
	r.Rotate(t.Angle)
	r.Scale(t.Size, t.Size)
	for _, char := range t.Text {
		g := t.Face.glyph(char)
		for _, contour := range g.contours {
			r.MoveTo(contour[0].end.X, contour[0].end.Y)
			for _, a := range contour[1:] {
				if a.straight {
					r.LineTo(a.end.X, a.end.Y)
				} else {
					r.QuadraticTo(a.control.X, a.control.Y, a.end.X, a.end.Y)
				}
			}
		}
		r.Translate(g.advance, 0)
	}
	r.Fill()
}
