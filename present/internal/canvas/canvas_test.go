package canvas

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"os/exec"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const hostile = `</text><script>alert("x")</script> & (μ\)`

// sample is a red square with a hole, under a line of text.
func sample() Canvas {
	var c Canvas
	c.Add(Fill{Rings: []Path{Box(0, 0, 90, 90).Ring(), Box(30, 30, 60, 60).Ring()}, Color: color.NRGBA{R: 255, A: 255}, Holes: true},
		Stroke{Lines: []Path{{{45, 75}}}, Color: color.NRGBA{B: 255, A: 255}, Width: 10, Dots: true},
		Text{Text: hostile, At: Point{0, 100}, Size: 10, Color: color.NRGBA{A: 200}})
	return c
}

func checkPixels(t *testing.T, data []byte, scale float64) {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	page := sample().page()
	for p, want := range map[Point]color.NRGBA{{15, 15}: {255, 0, 0, 255}, {45, 45}: {255, 255, 255, 255}, {45, 75}: {0, 0, 255, 255}} {
		if got := color.NRGBAModel.Convert(img.At(int((p.X-page.Min.X)*scale), int((page.Max.Y-p.Y)*scale))); got != want {
			t.Errorf("the pixel at %v is %v, want %v", p, got, want)
		}
	}
}

func TestPNG(t *testing.T) { checkPixels(t, sample().PNG(), pixelsPerPoint) }

func TestSVGKeepsTextAsText(t *testing.T) {
	var svg struct {
		Texts   []string `xml:"text"`
		Scripts []string `xml:"script"`
	}
	if err := xml.Unmarshal(sample().SVG(), &svg); err != nil || len(svg.Scripts) > 0 || !reflect.DeepEqual(svg.Texts, []string{hostile}) {
		t.Errorf("got %+v, %v", svg, err)
	}
}

func TestPDFCrossReferences(t *testing.T) {
	pdf := sample().PDF()
	entries := regexp.MustCompile(`(\d{10}) 00000 n`).FindAllSubmatch(pdf, -1)
	if len(entries) != bytes.Count(pdf, []byte("endobj")) {
		t.Fatalf("%d entries", len(entries))
	}
	for i, entry := range entries {
		if offset, _ := strconv.Atoi(string(entry[1])); !bytes.HasPrefix(pdf[offset:], fmt.Appendf(nil, "%d 0 obj", i+1)) {
			t.Errorf("object %d is not at %d", i+1, offset)
		}
	}
}

func poppler(t *testing.T, c Canvas, program string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(err)
	}
	var complaints bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(c.PDF()), &complaints
	out, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatal(err, &complaints)
	}
	return out
}

func TestPDFInPoppler(t *testing.T) {
	checkPixels(t, poppler(t, sample(), "pdftoppm", "-png", "-r", "144", "-"), 2)
	c := sample()
	many := hostile
	for r := 'Ѐ'; r < 'Ѐ'+96; r++ { // more glyphs than one section of a Unicode map holds
		many += string(r)
	}
	c.Items[2] = Text{Text: many, At: Point{0, 100}, Size: 10, Color: color.NRGBA{A: 255}}
	got := string(poppler(t, c, "pdftotext", "-raw", "-", "-"))
	if strings.Join(strings.Fields(got), "") != strings.ReplaceAll(many, " ", "") {
		t.Errorf("the text reads back as %q", got)
	}
}

func TestClipping(t *testing.T) {
	box := Box(0, 0, 10, 10)
	got := box.ClipLine(Path{{-10, 5}, {5, 5}, {5, 15}, {8, 15}, {8, 5}})
	if want := []Path{{{0, 5}, {5, 5}, {5, 10}}, {{8, 10}, {8, 5}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := Enclose(box.ClipRing(Box(5, -5, 15, 5).Ring())); got != Box(5, 0, 10, 5) {
		t.Errorf("got %v", got)
	}
}

func TestHatchCoversTheArea(t *testing.T) {
	const spacing = 0.1
	area := 0.0
	for _, line := range Hatch(sample().Items[0].(Fill).Rings, math.Pi/4, spacing) {
		area += spacing * math.Hypot(line[1].X-line[0].X, line[1].Y-line[0].Y)
	}
	if want := 90.0*90 - 30*30; math.Abs(area-want) > 1 {
		t.Errorf("got %g, want %g", area, want)
	}
}

func TestThinKeepsTheExtremes(t *testing.T) {
	path := make(Path, 100000)
	for i := range path {
		path[i] = Point{float64(i) / 1000, math.Tan(float64(i))}
	}
	if thin := Thin(path); len(thin) > 1200 || Enclose(thin) != Enclose(path) {
		t.Errorf("%d points within %v", len(thin), Enclose(thin))
	}
}
