package canvas

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"math/bits"
	"slices"

	"golang.org/x/image/font/sfnt"
)

// The reach of a line of Liberation Sans above and below its baseline, in ems.
const ascender, descender = 0.905, -0.212

// words appends 16-bit numbers, signed or not.
func words(b []byte, values ...int) []byte {
	for _, v := range values {
		b = binary.BigEndian.AppendUint16(b, uint16(v))
	}
	return b
}

// longs appends 32-bit numbers.
func longs(b []byte, values ...uint32) []byte {
	for _, v := range values {
		b = binary.BigEndian.AppendUint32(b, v)
	}
	return b
}

// fontUnits measures a length in ems on the font's grid.
func fontUnits(ems float64) int { return int(math.Round(ems * float64(em))) }

func boxWords(b []byte, box Rect) []byte {
	return words(b, fontUnits(box.Min.X), fontUnits(box.Min.Y), fontUnits(box.Max.X), fontUnits(box.Max.Y))
}

// trueType returns a font, laid out as in the OpenType specification, that has an empty glyph 0 and then the glyphs
// given, whose ink lies in box. It is made from their outlines, so it has no hints and no composite glyphs.
func trueType(glyphs []*glyph, box Rect) []byte {
	const version, magic, longOffsets = 0x00010000, 0x5f0f3cf5, 1
	var outlines []byte
	offsets, metrics := longs(nil, 0, 0), words(nil, 0, 0)
	widest, mostPoints, mostContours := 0, 0, 0
	for _, g := range glyphs {
		points, ends := g.contours()
		left := 0
		if len(points) > 0 {
			outlines, left = appendOutline(outlines, g.ink, points, ends), fontUnits(g.ink.Min.X)
		}
		offsets, metrics = longs(offsets, uint32(len(outlines))), words(metrics, fontUnits(g.advance), left)
		widest, mostPoints, mostContours = max(widest, fontUnits(g.advance)), max(mostPoints, len(points)), max(mostContours, len(ends))
	}
	count := len(glyphs) + 1
	head := longs(words(longs(nil, version, version, 0, magic), 3, int(em)), 0, 0, 0, 0)
	return fontFile(map[string][]byte{
		"cmap": characterMap(glyphs), "glyf": outlines, "hmtx": metrics, "loca": offsets,
		"head": words(boxWords(head, box), 0, 8, 2, longOffsets, 0),
		"hhea": words(longs(nil, version), fontUnits(ascender), fontUnits(descender), 0, widest, fontUnits(box.Min.X), 0, fontUnits(box.Max.X), 1, 0, 0, 0, 0, 0, 0, 0, count),
		"maxp": words(longs(nil, version), count, mostPoints, mostContours, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0),
		"name": words(nil, 0, 0, 6),
		"post": longs(nil, 3*version, 0, 0, 0, 0, 0, 0, 0),
	})
}

// An outlinePoint is a place on the font's grid: on the curve, or the control point of a quadratic.
type outlinePoint struct {
	x, y    int
	onCurve byte
}

// contours lists a glyph's points, and the index of the last in each closed contour.
func (g *glyph) contours() (points []outlinePoint, ends []int) {
	for i, s := range g.outline {
		end := s.Args[0]
		if s.Op == sfnt.SegmentOpQuadTo {
			points, end = append(points, outlinePoint{int(end.X), -int(end.Y), 0}), s.Args[1]
		}
		closes := i+1 == len(g.outline) || g.outline[i+1].Op == sfnt.SegmentOpMoveTo
		if !closes || s.Op == sfnt.SegmentOpMoveTo { // a closing segment ends at the contour's first point
			points = append(points, outlinePoint{int(end.X), -int(end.Y), 1})
		}
		if closes {
			ends = append(ends, len(points)-1)
		}
	}
	return points, ends
}

// appendOutline appends a simple glyph: its box, the ends of its contours, no instructions, flags, and steps in x and in y.
func appendOutline(b []byte, box Rect, points []outlinePoint, ends []int) []byte {
	b = words(words(boxWords(words(b, len(ends)), box), ends...), 0)
	var xSteps, ySteps []byte
	var pen outlinePoint
	for _, p := range points {
		b, xSteps, ySteps = append(b, p.onCurve), words(xSteps, p.x-pen.x), words(ySteps, p.y-pen.y)
		pen = p
	}
	return padded(append(append(b, xSteps...), ySteps...))
}

// characterMap returns a table cmap for all of Unicode (platform 3, encoding 10, format 12).
func characterMap(glyphs []*glyph) []byte {
	codes := map[rune]uint32{}
	for i, g := range glyphs {
		codes[g.char] = cmp.Or(codes[g.char], uint32(i+1))
	}
	groups := uint32(len(codes))
	b := longs(words(longs(words(nil, 0, 1, 3, 10), 12), 12, 0), 16+12*groups, 0, groups)
	for _, char := range slices.Sorted(maps.Keys(codes)) {
		b = longs(b, uint32(char), uint32(char), codes[char])
	}
	return b
}

// fontFile puts tables behind their directory.
func fontFile(tables map[string][]byte) []byte {
	const entrySize, wholeChecksum = 16, 0xb1b0afba
	n := len(tables)
	levels := bits.Len(uint(n)) - 1
	file := words(longs(nil, 0x00010000), n, entrySize<<levels, levels, entrySize*n-entrySize<<levels)
	start, headAt := len(file)+entrySize*n, 0
	var body []byte
	for _, tag := range slices.Sorted(maps.Keys(tables)) {
		if tag == "head" {
			headAt = start + len(body)
		}
		data := padded(tables[tag])
		file = longs(append(file, tag...), checksum(data), uint32(start+len(body)), uint32(len(tables[tag])))
		body = append(body, data...)
	}
	file = append(file, body...)
	binary.BigEndian.PutUint32(file[headAt+8:], wholeChecksum-checksum(file))
	return file
}

func padded(b []byte) []byte { return append(b, make([]byte, -len(b)&3)...) }

func checksum(b []byte) (sum uint32) {
	for word := range slices.Chunk(b, 4) {
		sum += binary.BigEndian.Uint32(word)
	}
	return sum
}
