package canvas

import (
	"bytes"
	"image/png"
	"math"

	"golang.org/x/image/font/sfnt"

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
	c.paint(r)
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
		r.NewSubPath()
		for _, p := range path {
			r.LineTo(p.X, p.Y) // the first only moves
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
		for _, s := range g.outline {
			switch a, b := inEms(s.Args[0]), inEms(s.Args[1]); s.Op {
			case sfnt.SegmentOpMoveTo:
				r.MoveTo(a.X, a.Y)
			case sfnt.SegmentOpLineTo:
				r.LineTo(a.X, a.Y)
			default:
				r.QuadraticTo(a.X, a.Y, b.X, b.Y)
			}
		}
		r.Translate(g.advance, 0)
	}
	r.Fill()
}
