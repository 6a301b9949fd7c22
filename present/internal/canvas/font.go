package canvas

import (
	"sync"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansitalic"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// A Face is a style of Liberation Sans, which has the metrics of Helvetica and Arial.
type Face uint8

// The faces.
const (
	Regular Face = iota
	Italic
	Bold
	symbols // DejaVu Sans, for the mathematical signs that the others lack
)

// Metrics describes a run of text, in ems.
type Metrics struct {
	Width           float64 // how far the pen moves
	Ascent, Descent float64 // the ink above and below the baseline
	Overhang        float64 // the ink beyond Width, as of an italic f
}

// Measure returns the metrics of s.
func (f Face) Measure(s string) Metrics {
	var m Metrics
	for _, r := range s {
		g := f.glyph(r)
		m.Width += g.advance
		m.Ascent = max(m.Ascent, g.ink.Max.Y)
		m.Descent = max(m.Descent, -g.ink.Min.Y)
		m.Overhang = max(0, g.ink.Max.X-g.advance)
	}
	return m
}

// A glyph is the shape of one character, in ems.
type glyph struct {
	char     rune
	advance  float64
	ink      Rect
	contours [][]arc
}

// An arc is a quadratic Bézier curve from the end of the one before. The first of a contour only sets the start.
type arc struct {
	control, end Point
	straight     bool
}

type glyphKey struct {
	face Face
	char rune
}

// fonts parses each font and each glyph when it is first needed.
var fonts struct {
	sync.Mutex
	parsed [symbols + 1]*sfnt.Font
	glyphs map[glyphKey]*glyph
	buffer sfnt.Buffer
}

func (f Face) glyph(r rune) *glyph {
	fonts.Lock()
	defer fonts.Unlock()
	if g, ok := fonts.glyphs[glyphKey{f, r}]; ok {
		return g
	}
	if fonts.glyphs == nil {
		fonts.glyphs = map[glyphKey]*glyph{}
	}
	g, found := f.load(r)
	if !found {
		g, _ = symbols.load(r)
	}
	fonts.glyphs[glyphKey{f, r}] = g
	return g
}

// load reads the glyph for r, or else the font's empty box. The fonts are compiled in, so reading cannot fail.
func (f Face) load(r rune) (g *glyph, found bool) {
	if fonts.parsed[f] == nil {
		files := [...][]byte{liberationsansregular.TTF, liberationsansitalic.TTF, liberationsansbold.TTF, dejavusans.TTF}
		fonts.parsed[f], _ = sfnt.Parse(files[f])
	}
	const em = fixed.Int26_6(2048)
	point := func(p fixed.Point26_6) Point { return Point{float64(p.X) / float64(em), -float64(p.Y) / float64(em)} }
	font := fonts.parsed[f]
	index, _ := font.GlyphIndex(&fonts.buffer, r)
	advance, _ := font.GlyphAdvance(&fonts.buffer, index, em, 0)
	segments, _ := font.LoadGlyph(&fonts.buffer, index, em, nil)
	box := segments.Bounds()
	g = &glyph{char: r, advance: float64(advance) / float64(em), ink: Enclose(Path{point(box.Min), point(box.Max)})}
	for _, s := range segments {
		a := arc{end: point(s.Args[0]), straight: true}
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			g.contours = append(g.contours, nil)
		case sfnt.SegmentOpQuadTo:
			a = arc{control: a.end, end: point(s.Args[1])}
		}
		last := &g.contours[len(g.contours)-1]
		*last = append(*last, a)
	}
	return g, index != 0
}
