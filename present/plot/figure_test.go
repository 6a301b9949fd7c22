package plot

import (
	"bytes"
	"encoding/xml"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/present/internal/canvas"
)

func framesOf(t *testing.T, f Figure) []*frame {
	t.Helper()
	frames, err := f.frames()
	if err != nil {
		t.Fatal(err)
	}
	return frames
}

func TestNoTextOverlaps(t *testing.T) {
	for name, f := range gallery() {
		c, err := f.draw()
		if err != nil {
			t.Fatal(err)
		}
		var texts []canvas.Text
		for _, it := range c.Items {
			if text, ok := it.(canvas.Text); ok {
				texts = append(texts, text)
			}
		}
		for i, a := range texts {
			// In a's own coordinates its outline is upright. Neighbours within a formula may share a sliver.
			back := canvas.Transform{Angle: -a.Angle}
			upright := func(text canvas.Text) (ring canvas.Path) {
				for _, p := range text.Outline() {
					ring = append(ring, back.Apply(p))
				}
				return ring
			}
			core := canvas.Enclose(upright(a)).Grow(-1.2)
			for _, b := range texts[i+1:] {
				if !core.Empty() && len(core.ClipRing(upright(b))) > 0 {
					t.Errorf("%s: %q overlaps %q", name, a.Text, b.Text)
				}
			}
		}
	}
}

func TestKeysAreClearOfTheData(t *testing.T) {
	for name, f := range gallery() {
		for _, fr := range framesOf(t, f) {
			for _, k := range fr.inside {
				if !fr.box().Holds(k.box) {
					t.Errorf("%s: a key leaves the frame", name)
				}
				for _, m := range fr.marks {
					paths := fr.project(m)
					if m.filled() {
						paths = canvas.Hatch(paths, 1, 1)
					}
					if (m.kind != ruleMark || m.label != "") && slices.ContainsFunc(paths, k.box.Touches) {
						t.Errorf("%s: a key hides %q", name, m.label)
					}
				}
			}
		}
	}
}

func TestLegendMakesHeadroomOrMovesOut(t *testing.T) {
	p := Panel{Layers: []Layer{Steps{Edges: []float64{0, 1}, Y: []float64{10}, Filled: true, Label: "flat"}}}
	if fr := framesOf(t, Single(p))[0]; len(fr.inside) != 1 || fr.y.lo != 0 || fr.y.hi < 11 || fr.y.hi > 13 {
		t.Errorf("%d keys inside, on %+v", len(fr.inside), fr.y)
	}
	p.Y.Max = new(10.0)
	if fr := framesOf(t, Single(p))[0]; len(fr.outside) != 1 || fr.y.hi != 10 {
		t.Errorf("%d keys outside, on %+v", len(fr.outside), fr.y)
	}
}

func TestTickLabels(t *testing.T) {
	for _, c := range []struct {
		s    scale
		want string
	}{
		{scale{lo: 0, hi: 1}, "0 0.2 0.4 0.6 0.8 1.0"},
		{scale{lo: -25, hi: 25}, "-20 -10 0 10 20"},
		{scale{lo: 125.001, hi: 125.005}, "125.001 125.002 125.003 125.004 125.005"},
		{scale{lo: 0, hi: 2e7}, `0 5{\times}10^{6} 10^{7} 1.5{\times}10^{7} 2{\times}10^{7}`},
		{scale{lo: -2, hi: 2, log: true}, "10^{-2} 10^{-1} 1 10 10^{2}"},
		{scale{lo: 1, hi: 2, log: true}, "10 20 30 50 100"},
		{scale{lo: -300, hi: 0, log: true}, "10^{-300} 10^{-250} 10^{-200} 10^{-150} 10^{-100} 10^{-50} 1"},
	} {
		c.s.length = 200
		var labels []string
		for _, tick := range c.s.ticks(false) {
			if tick.label != "" {
				labels = append(labels, strings.Trim(tick.label, "$"))
			}
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.s, got, c.want)
		}
	}
}

func TestLinesBreakWhereTheyHaveNoPlace(t *testing.T) {
	line := Line{X: Positions(8), Y: []float64{1, 2, 0, 3, 4, math.NaN(), 5, 6}}
	for log, want := range map[bool]int{false: 2, true: 3} {
		fr := framesOf(t, Single(Panel{Y: Axis{Log: log}, Layers: []Layer{line}}))[0]
		if got := len(fr.project(fr.marks[0])); got != want {
			t.Errorf("log %v: %d pieces, want %d", log, got, want)
		}
	}
}

func TestSignalTailsDoNotStretchALogAxis(t *testing.T) {
	if y := framesOf(t, stackSample(5, true))[0].y; y.lo < -3 || y.hi > 7 {
		t.Errorf("the axis runs from 1e%g to 1e%g", y.lo, y.hi)
	}
}

func TestStackedPanelsShareX(t *testing.T) {
	frames := framesOf(t, Figure{Panels: []Panel{
		{Layers: []Layer{Line{X: []float64{0, 1}, Y: []float64{0, 1}}}}, {Layers: []Layer{Line{X: []float64{-2, 0}, Y: []float64{0, 1}}}}}})
	for _, fr := range frames {
		if fr.x.lo != -2 || fr.x.hi != 1 {
			t.Errorf("x is %+v", fr.x)
		}
	}
}

func TestNegativeContentsStackDownwards(t *testing.T) {
	marks, _ := Panel{Layers: []Layer{Stack{Edges: []float64{0, 1}, Parts: []Part{{Y: []float64{3}}, {Y: []float64{-1}}, {Y: []float64{2}}}}}}.marks()
	for i, want := range []interval{{0, 3}, {-1, 0}, {3, 5}} {
		if got := (scale{}).extent(marks[i], 1); got != want {
			t.Errorf("part %d spans %v, want %v", i, got, want)
		}
	}
}

func TestAwkwardValuesStayOnThePage(t *testing.T) {
	awkward := []float64{0, 1, 1, 1 + 1e-15, 1 + 1e-11, -1, 1e-320, 1e-300, 1e300, math.MaxFloat64, -math.MaxFloat64, math.NaN(), math.Inf(1), math.Inf(-1)}
	rng := rand.New(rand.NewPCG(1, 1))
	values := func(n int) []float64 {
		return apply(Positions(n), func(float64) float64 { return awkward[rng.IntN(len(awkward))] })
	}
	axis := func() Axis {
		ends := []*float64{nil, nil, &values(1)[0], &values(1)[0]}
		return Axis{Log: rng.IntN(2) == 0, Symmetric: rng.IntN(5) == 0, Min: ends[rng.IntN(4)], Max: ends[rng.IntN(4)]}
	}
	for range 3000 {
		n := rng.IntN(4)
		layer := []Layer{
			Line{X: values(n), Y: values(n), Markers: true, Label: "a"}, Steps{Edges: values(n + 1), Y: values(n), Filled: true},
			Stack{Edges: values(n + 1), Parts: []Part{{Y: values(n)}, {Y: values(n)}}}, Band{X: values(n), Lo: values(n), Hi: values(n), Hatched: true},
			Points{X: values(n), Y: values(n), Down: values(n), Up: values(n)}, Rule{At: values(1)[0], Text: "a"}, Bars{Values: values(n), Top: true},
			Shade{X: values(n), Y: values(n), To: 1}, HeatMap{X: values(n + 1), Z: [][]float64{values(n)}, Scale: axis(), Numbers: true},
		}[rng.IntN(9)]
		p := Panel{X: axis(), Y: axis(), Layers: []Layer{layer}}
		c, err := Single(p).draw()
		if page := c.Bounds(); err != nil || !(page.Width() < 800 && page.Height() < 600) {
			t.Fatalf("%#v: the page is %v, %v", p, page, err)
		}
	}
}

func TestSVGIsSmallAndSelfContained(t *testing.T) {
	for name, f := range gallery() {
		svg, err := f.Encode(".svg")
		if err == nil {
			err = xml.Unmarshal(svg, new(struct{}))
		}
		if err != nil || len(svg) > 60<<10 || bytes.Contains(svg, []byte("<script")) || bytes.Contains(svg, []byte(" id=")) {
			t.Errorf("%s: %d bytes, %v", name, len(svg), err)
		}
	}
}

func TestSave(t *testing.T) {
	dir := t.TempDir()
	for name, magic := range map[string]string{"a.pdf": "%PDF-", "a.SVG": "<svg ", "a.png": "\x89PNG"} {
		path := filepath.Join(dir, name)
		if err := limitSample().Save(path); err != nil {
			t.Fatal(err)
		}
		saved, _ := os.ReadFile(path)
		if again, _ := limitSample().Encode(name); !bytes.HasPrefix(saved, []byte(magic)) || !bytes.Equal(saved, again) {
			t.Errorf("%s is of the wrong format, or not reproducible", name)
		}
	}
	uneven := Single(Panel{Layers: []Layer{Line{X: []float64{1, 2}, Y: []float64{1}}}})
	for name, f := range map[string]Figure{"b.jpg": limitSample(), "b.pdf": {}, "b.svg": uneven} {
		err := f.Save(filepath.Join(dir, name))
		if _, absent := os.Stat(filepath.Join(dir, name)); err == nil || absent == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
