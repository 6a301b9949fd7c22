package canvas

import (
	"sync"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansbolditalic"
	"codeberg.org/go-fonts/liberation/liberationsansitalic"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// A Face is a style of Liberation Sans, which has the metrics of Helvetica and Arial.
type Face uint8

// The faces. Italic and Bold are bits, which together make BoldItalic.
const (
	Regular Face = iota
	Italic
	Bold
	BoldItalic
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
	char    rune
	face    Face // of the font that it came from
	advance float64
	ink     Rect
	outline sfnt.Segments // of lines and quadratic curves, as the fonts are TrueType
}

type glyphKey struct {
	face Face
	char rune
}

// em is the size at which glyphs are read, which is that of the fonts' own grid.
const em = fixed.Int26_6(2048)

func inEms(p fixed.Point26_6) Point {
	return Point{float64(p.X) / float64(em), -float64(p.Y) / float64(em)}
}

// glyphs holds each glyph that has been needed, by its glyphKey.
var glyphs sync.Map

func (f Face) glyph(r rune) *glyph {
	known, ok := glyphs.Load(glyphKey{f, r})
	if !ok {
		g, found := f.load(r)
		if !found {
			g, _ = symbols.load(r)
		}
		known, _ = glyphs.LoadOrStore(glyphKey{f, r}, g)
	}
	return known.(*glyph)
}

// fonts are parsed when they are first needed. They are compiled in, so reading them cannot fail.
var fonts = [...]func() (*sfnt.Font, error){
	Regular: parsed(liberationsansregular.TTF), Italic: parsed(liberationsansitalic.TTF), Bold: parsed(liberationsansbold.TTF),
	BoldItalic: parsed(liberationsansbolditalic.TTF), symbols: parsed(dejavusans.TTF),
}

// postScriptNames are what the fonts call themselves.
var postScriptNames = [...]string{
	Regular: "LiberationSans", Italic: "LiberationSans-Italic", Bold: "LiberationSans-Bold", BoldItalic: "LiberationSans-BoldItalic", symbols: "DejaVuSans",
}

func parsed(file []byte) func() (*sfnt.Font, error) {
	return sync.OnceValues(func() (*sfnt.Font, error) { return sfnt.Parse(file) })
}

// load reads the glyph for r, or else the font's empty box.
func (f Face) load(r rune) (g *glyph, found bool) {
	font, _ := fonts[f]()
	index, _ := font.GlyphIndex(nil, r)
	advance, _ := font.GlyphAdvance(nil, index, em, 0)
	outline, _ := font.LoadGlyph(nil, index, em, nil)
	box := outline.Bounds()
	return &glyph{r, f, float64(advance) / float64(em), Enclose(Path{inEms(box.Min), inEms(box.Max)}), outline}, index != 0
}
