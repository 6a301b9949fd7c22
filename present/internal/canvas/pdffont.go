package canvas

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"
	"unicode/utf16"
)

// font appends a composite font (ISO 32000-1, 9.7) in which code i is glyphs[i-1], and returns its number.
func (f *pdfFile) font(face Face, glyphs []*glyph) int {
	const symbolic, italic, italicAngle, capHeight = 4, 64, -12, 688
	flags, angle, stem := symbolic, 0, 90
	if face&Italic != 0 {
		flags, angle = flags|italic, italicAngle
	}
	if face&Bold != 0 {
		stem = 140
	}
	var widths []byte
	var box Rect
	for _, g := range glyphs {
		widths, box = appendNumbers(widths, 2, 1000*g.advance), box.Union(g.ink)
	}
	program := trueType(glyphs, box)
	name := subsetTag(program) + "+" + postScriptNames[face]
	descriptor := f.object("<</Type/FontDescriptor/FontName/%s/Flags %d/FontBBox[%s]/ItalicAngle %d/Ascent %.0f/Descent %.0f/CapHeight %d/StemV %d/FontFile2 %d 0 R>>",
		name, flags, appendNumbers(nil, 0, 1000*box.Min.X, 1000*box.Min.Y, 1000*box.Max.X, 1000*box.Max.Y), angle,
		1000*ascender, 1000*descender, capHeight, stem, f.stream(program, fmt.Sprintf("/Length1 %d", len(program))))
	descendant := f.object("<</Type/Font/Subtype/CIDFontType2/BaseFont/%s/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"+
		"/FontDescriptor %d 0 R/CIDToGIDMap/Identity/W[1[%s]]>>", name, descriptor, widths)
	return f.object("<</Type/Font/Subtype/Type0/BaseFont/%s/Encoding/Identity-H/DescendantFonts[%d 0 R]/ToUnicode %d 0 R>>",
		name, descendant, f.stream(unicodeMap(glyphs)))
}

// subsetTag returns the six capitals that tell one subset of a font from another, as when a paper includes several figures.
func subsetTag(program []byte) string {
	tag, hash := make([]byte, 6), crc32.ChecksumIEEE(program)
	for i := range tag {
		tag[i], hash = 'A'+byte(hash%26), hash/26
	}
	return string(tag)
}

// unicodeMap returns the CMap from codes to characters, by which text is searched and copied.
func unicodeMap(glyphs []*glyph) []byte {
	const mostInSection = 100
	b := bytes.NewBufferString("/CIDInit/ProcSet findresource begin 12 dict begin begincmap\n" +
		"/CIDSystemInfo<</Registry(Adobe)/Ordering(UCS)/Supplement 0>>def/CMapName/Adobe-Identity-UCS def/CMapType 2 def\n" +
		"1 begincodespacerange <0000> <ffff> endcodespacerange\n")
	code := 0
	for section := range slices.Chunk(glyphs, mostInSection) {
		fmt.Fprintf(b, "%d beginbfchar\n", len(section))
		for _, g := range section {
			code++
			fmt.Fprintf(b, "<%04x> <", code)
			for _, unit := range utf16.AppendRune(nil, g.char) {
				fmt.Fprintf(b, "%04x", unit)
			}
			b.WriteString(">\n")
		}
		b.WriteString("endbfchar\n")
	}
	b.WriteString("endcmap CMapName currentdict/CMap defineresource pop end end")
	return b.Bytes()
}
