package canvas

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/zlib"
)

// PDF encodes the drawing as a one-page PDF. Only the glyphs in use are embedded, as TrueType fonts that map back to
// Unicode, so the text can be searched and copied. The same drawing always gives the same bytes.
func (c Canvas) PDF() []byte {
	page := c.page()
	p := pdfPage{codes: map[*glyph]int{}}
	p.op("cm 1 j", 1, 0, 0, 1, -page.Min.X, -page.Min.Y)
	c.paint(&p)

	var f pdfFile
	f.WriteString("%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
	var fonts, opacities strings.Builder
	for face, glyphs := range p.glyphs {
		if glyphs != nil {
			fmt.Fprintf(&fonts, "/F%d %d 0 R", face, f.font(Face(face), glyphs))
		}
	}
	for _, a := range p.alphas {
		fmt.Fprintf(&opacities, "/A%d<</ca %.3f/CA %.3[2]f>>", a, float64(a)/255)
	}
	content := f.stream(p.content)
	leaf := f.object("<</Type/Page/Parent %d 0 R/MediaBox[0 0 %.2f %.2f]/Contents %d 0 R/Resources<</Font<<%s>>/ExtGState<<%s>>>>>>",
		content+2, page.Width(), page.Height(), content, &fonts, &opacities)
	tree := f.object("<</Type/Pages/Kids[%d 0 R]/Count 1>>", leaf)
	f.finish(f.object("<</Type/Catalog/Pages %d 0 R>>", tree))
	return f.Bytes()
}

// A pdfPage collects drawing operators, and the glyphs and opacities that they refer to.
type pdfPage struct {
	content []byte
	glyphs  [len(fonts)][]*glyph // by face
	codes   map[*glyph]int       // counted from 1 in each face, as glyph 0 stands for a missing one
	alphas  []uint8
}

func (p *pdfPage) op(name string, operands ...float64) {
	p.content = append(append(appendNumbers(p.content, 3, operands...), name...), '\n')
}

// begin saves the graphics state, which the operator Q restores after the item, and sets a colour.
func (p *pdfPage) begin(op string, c color.NRGBA) {
	p.op("q")
	p.op(op, float64(c.R)/255, float64(c.G)/255, float64(c.B)/255)
	if c.A < 255 {
		p.op(fmt.Sprintf("/A%d gs", c.A))
		if !slices.Contains(p.alphas, c.A) {
			p.alphas = append(p.alphas, c.A)
		}
	}
}

func (p *pdfPage) path(paths []Path) {
	for _, path := range paths {
		for i, q := range path {
			if i == 0 {
				p.op("m", q.X, q.Y)
			}
			if i > 0 || len(path) == 1 {
				p.op("l", q.X, q.Y)
			}
		}
	}
}

func (p *pdfPage) fill(f Fill) {
	p.begin("rg", f.Color)
	p.path(f.Rings)
	if f.Holes {
		p.op("f*\nQ")
	} else {
		p.op("f\nQ")
	}
}

func (p *pdfPage) stroke(s Stroke) {
	p.begin("RG", s.Color)
	p.op("w", s.Width)
	if s.Dots {
		p.op("J", 1)
	}
	if len(s.Dash) > 0 {
		p.op("[")
		p.op("] 0 d", s.Dash...)
	}
	p.path(s.Lines)
	p.op("S\nQ")
}

func (p *pdfPage) text(t Text) {
	p.begin("rg", t.Color)
	sin, cos := math.Sincos(t.Angle)
	p.op("BT")
	p.op("Tm", cos, sin, -sin, cos, t.At.X, t.At.Y)
	var last *glyph
	for _, r := range t.Text {
		g := t.Face.glyph(r)
		if p.codes[g] == 0 {
			p.glyphs[g.face] = append(p.glyphs[g.face], g)
			p.codes[g] = len(p.glyphs[g.face])
		}
		if last != nil && last.face != g.face {
			p.op(">Tj")
		}
		if last == nil || last.face != g.face {
			p.content = fmt.Appendf(p.content, "/F%d %.2f Tf<", g.face, t.Size)
		}
		p.content, last = fmt.Appendf(p.content, "%04x", p.codes[g]), g
	}
	if last != nil {
		p.op(">Tj")
	}
	p.op("ET\nQ")
}

// A pdfFile is a sequence of numbered objects.
type pdfFile struct {
	bytes.Buffer
	offsets []int
}

// object appends an object and returns its number.
func (f *pdfFile) object(format string, args ...any) int {
	f.offsets = append(f.offsets, f.Len())
	fmt.Fprintf(f, "%d 0 obj\n%s\nendobj\n", len(f.offsets), fmt.Sprintf(format, args...))
	return len(f.offsets)
}

// stream appends a stream, compressed if it is long enough to repay setting up the compressor.
func (f *pdfFile) stream(data []byte, keys ...string) int {
	if len(data) > 16<<10 {
		data, keys = deflate(data), append(keys, "/Filter/FlateDecode")
	}
	return f.object("<</Length %d%s>>\nstream\n%s\nendstream", len(data), strings.Join(keys, ""), data)
}

// finish appends the cross-reference table and the trailer.
func (f *pdfFile) finish(root int) {
	start := f.Len()
	fmt.Fprintf(f, "xref\n0 %d\n0000000000 65535 f \n", len(f.offsets)+1)
	for _, offset := range f.offsets {
		fmt.Fprintf(f, "%010d 00000 n \n", offset)
	}
	fmt.Fprintf(f, "trailer\n<</Size %d/Root %d 0 R>>\nstartxref\n%d\n%%%%EOF\n", len(f.offsets)+1, root, start)
}

// deflate compresses in memory, which cannot fail.
func deflate(data []byte) []byte {
	var packed bytes.Buffer
	z, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	_, _ = z.Write(data)
	_ = z.Close()
	return packed.Bytes()
}
