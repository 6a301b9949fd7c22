package canvas

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"golang.org/x/image/font/sfnt"

	"github.com/klauspost/compress/zlib"
)

// glyphsPerFont keeps each Unicode map within the 100 entries that one bfchar section may hold.
const glyphsPerFont = 100

// PDF encodes the drawing as a one-page PDF. Only the glyphs in use are embedded, as Type 3 fonts that map back to
// Unicode, so the text can be searched and copied. The same drawing always gives the same bytes.
func (c Canvas) PDF() []byte {
	page := c.page()
	p := pdfPage{codes: map[*glyph]int{}}
	p.op("cm 1 j", 1, 0, 0, 1, -page.Min.X, -page.Min.Y)
	c.paint(&p)

	var f pdfFile
	f.WriteString("%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
	var fonts, opacities strings.Builder
	for i, glyphs := range slices.Collect(slices.Chunk(p.glyphs, glyphsPerFont)) {
		fmt.Fprintf(&fonts, "/F%d %d 0 R", i, f.font(glyphs))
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
	glyphs  []*glyph
	codes   map[*glyph]int // index into glyphs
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
	font := -1
	for _, r := range t.Text {
		g := t.Face.glyph(r)
		code, known := p.codes[g]
		if !known {
			code = len(p.glyphs)
			p.codes[g], p.glyphs = code, append(p.glyphs, g)
		}
		if code/glyphsPerFont != font {
			font = code / glyphsPerFont
			p.content = fmt.Appendf(p.content, "/F%d %.2f Tf", font, t.Size)
		}
		p.content = fmt.Appendf(p.content, "<%02x>Tj", code%glyphsPerFont)
	}
	p.op(" ET\nQ")
}

// glyphProgram draws a glyph in thousandths of an em. PDF has only cubic curves: a quadratic is the cubic whose
// control points are two thirds of the way from its ends to its own.
func glyphProgram(g *glyph) []byte {
	var b []byte
	op := func(name string, points ...Point) {
		for _, p := range points {
			b = appendNumbers(b, 0, 1000*p.X, 1000*p.Y)
		}
		b = append(append(b, name...), '\n')
	}
	op("d1", Point{g.advance, 0}, g.ink.Min, g.ink.Max)
	var pen Point
	for _, s := range g.outline {
		from, first := pen, inEms(s.Args[0])
		pen = first
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			op("m", pen)
		case sfnt.SegmentOpLineTo:
			op("l", pen)
		default:
			pen = inEms(s.Args[1])
			op("c", between(from, first, 2.0/3), between(pen, first, 2.0/3), pen)
		}
	}
	if len(g.outline) > 0 {
		op("f")
	}
	return b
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
func (f *pdfFile) stream(data []byte) int {
	filter := ""
	if len(data) > 16<<10 {
		data, filter = deflate(data), "/Filter/FlateDecode"
	}
	return f.object("<</Length %d%s>>\nstream\n%s\nendstream", len(data), filter, data)
}

func (f *pdfFile) font(glyphs []*glyph) int {
	var programs, names, widths, unicode strings.Builder
	var box Rect
	for code, g := range glyphs {
		fmt.Fprintf(&programs, "/g%d %d 0 R", code, f.stream(glyphProgram(g)))
		fmt.Fprintf(&names, "/g%d", code)
		fmt.Fprintf(&widths, "%g ", math.Round(1000*g.advance))
		fmt.Fprintf(&unicode, "<%02x> <", code)
		for _, unit := range utf16.AppendRune(nil, g.char) {
			fmt.Fprintf(&unicode, "%04x", unit)
		}
		unicode.WriteString(">\n")
		box = box.Union(g.ink)
	}
	toUnicode := f.stream(fmt.Appendf(nil, "/CIDInit/ProcSet findresource begin 12 dict begin begincmap\n"+
		"/CIDSystemInfo<</Registry(Adobe)/Ordering(UCS)/Supplement 0>>def/CMapName/Adobe-Identity-UCS def/CMapType 2 def\n"+
		"1 begincodespacerange <00> <ff> endcodespacerange\n%d beginbfchar\n%sendbfchar\n"+
		"endcmap CMapName currentdict/CMap defineresource pop end end", len(glyphs), &unicode))
	return f.object("<</Type/Font/Subtype/Type3/FontBBox[%s]/FontMatrix[.001 0 0 .001 0 0]/CharProcs<<%s>>"+
		"/Encoding<</Differences[0%s]>>/FirstChar 0/LastChar %d/Widths[%s]/ToUnicode %d 0 R>>",
		appendNumbers(nil, 0, 1000*box.Min.X, 1000*box.Min.Y, 1000*box.Max.X, 1000*box.Max.Y),
		&programs, &names, len(glyphs)-1, &widths, toUnicode)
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
