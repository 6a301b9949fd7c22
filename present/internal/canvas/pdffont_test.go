package canvas

import (
	"bytes"
	"image/color"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"golang.org/x/image/font/sfnt"
)

// Another reader of TrueType must find in each embedded font the outlines and widths of the whole one, and no others.
func TestPDFEmbedsSubsetsOfTrueType(t *testing.T) {
	const text = "Åg μ%"
	var c Canvas
	faces := []Face{Regular, Italic, Bold, BoldItalic, symbols}
	for _, face := range faces {
		c.Add(Text{Text: text, Face: face, Size: 10, Color: color.NRGBA{A: 255}})
	}
	pdf := c.PDF()
	programs := regexp.MustCompile(`/Length1 (\d+)>>\nstream\n`).FindAllSubmatchIndex(pdf, -1)
	if bytes.Contains(pdf, []byte("Type3")) || len(programs) != len(faces) || bytes.Count(pdf, []byte("<0004> <03bc>")) != len(faces) {
		t.Fatalf("%d TrueType fonts, or one of Type 3, or no map to Unicode", len(programs))
	}
	for i, at := range programs {
		size, _ := strconv.Atoi(string(pdf[at[2]:at[3]]))
		subset, err := sfnt.Parse(pdf[at[1]:][:size])
		if err != nil || subset.NumGlyphs() != 1+len([]rune(text)) {
			t.Fatalf("face %d: %v", i, err)
		}
		for k, char := range []rune(text) {
			index, _ := subset.GlyphIndex(nil, char)
			outline, _ := subset.LoadGlyph(nil, index, em, nil)
			advance, _ := subset.GlyphAdvance(nil, index, em, 0)
			if want := faces[i].glyph(char); int(index) != k+1 || !slices.EqualFunc(outline, want.outline, sameSegment) || int(advance) != fontUnits(want.advance) {
				t.Errorf("face %d has for %q the outline\n%v, want\n%v", i, char, outline, want.outline)
			}
		}
	}
}

func sameSegment(a, b sfnt.Segment) bool {
	return a.Op == b.Op && a.Args[0] == b.Args[0] && (a.Op != sfnt.SegmentOpQuadTo || a.Args[1] == b.Args[1])
}
