package canvas

import (
	"bytes"
	"hash/crc32"
	"image"
	"math"

	"golang.org/x/image/font/sfnt"

	"git.sr.ht/~sbinet/gg"
	"github.com/klauspost/compress/zlib"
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
	return encodePNG(r.Image().(*image.RGBA))
}

// encodePNG writes an opaque image with each row as its difference from the one above, which suits a drawing.
// Package image/png tries five filters on each row, and that takes longer than all the painting.
func encodePNG(img *image.RGBA) []byte {
	const depth, trueColor, filterUp = 8, 2, 2
	width, height := img.Rect.Dx(), img.Rect.Dy()
	var packed bytes.Buffer
	z, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed) // in memory, nothing can fail
	line, above := make([]byte, 1+3*width), make([]byte, 4*width)
	for y := range height {
		row := img.Pix[y*img.Stride:][:4*width]
		clear(line)
		line[0] = filterUp
		for x := range width {
			if now, before := [4]byte(row[4*x:]), [4]byte(above[4*x:]); now != before {
				*(*[3]byte)(line[1+3*x:]) = [3]byte{now[0] - before[0], now[1] - before[1], now[2] - before[2]}
			}
		}
		_, _ = z.Write(line)
		above = row
	}
	_ = z.Close()
	file := []byte("\x89PNG\r\n\x1a\n")
	file = appendChunk(file, "IHDR", append(longs(nil, uint32(width), uint32(height)), depth, trueColor, 0, 0, 0))
	return appendChunk(appendChunk(file, "IDAT", packed.Bytes()), "IEND", nil)
}

func appendChunk(file []byte, name string, data []byte) []byte {
	file = append(append(longs(file, uint32(len(data))), name...), data...)
	return longs(file, crc32.ChecksumIEEE(file[len(file)-len(data)-len(name):]))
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
