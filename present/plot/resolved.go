package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/jsonio"
	"github.com/wilks-hep/wilks/present/internal/canvas"
	"github.com/wilks-hep/wilks/present/internal/tex"
)

// A resolvedFigure is what another renderer needs: the frames with their marks, in the units shown, and with texts in
// matplotlib's mathtext. docs/plot.md describes its keys, and python/wilks/_matplotlib.py draws it.
type resolvedFigure struct {
	Version int             `json:"format_version"`
	Columns int             `json:"columns"`
	Panels  []resolvedPanel `json:"panels"`
}

type resolvedPanel struct {
	Size    []float64      `json:"size"`
	X       resolvedAxis   `json:"x"`
	Y       resolvedAxis   `json:"y"`
	Top     *resolvedAxis  `json:"top,omitempty"`
	Title   string         `json:"title"`
	Heading []string       `json:"heading"`
	Marks   []resolvedMark `json:"marks"`
	Texts   []resolvedText `json:"texts"`
	Caption *resolvedKey   `json:"caption,omitempty"`
	Legend  resolvedKey    `json:"legend"`
}

type resolvedAxis struct {
	Label      string    `json:"label"`
	Range      []float64 `json:"range"`
	Log        bool      `json:"log"`
	Categories []string  `json:"categories,omitempty"`
}

type resolvedMark struct {
	Kind    string        `json:"kind"`
	Name    string        `json:"name"`
	X       []float64     `json:"x,omitempty"`
	Y       []float64     `json:"y,omitempty"`
	Color   string        `json:"color,omitempty"`
	Width   float64       `json:"width,omitempty"`
	Dash    string        `json:"dash,omitempty"`
	Open    bool          `json:"open,omitempty"`
	Upright bool          `json:"upright,omitempty"`
	Top     bool          `json:"top,omitempty"`
	Z       [][]float64   `json:"z,omitempty"`
	Scale   *resolvedAxis `json:"scale,omitempty"`
	Colors  []string      `json:"colors,omitempty"`
}

// A resolvedText with only a Y stands to the right of the frame, and one with only an X above it.
type resolvedText struct {
	Text  string   `json:"text"`
	X     *float64 `json:"x,omitempty"`
	Y     *float64 `json:"y,omitempty"`
	Color string   `json:"color"`
}

// A resolvedKey has its Box in fractions of the frame: left, bottom, right and top. A legend that is not shown has none.
type resolvedKey struct {
	Box     []float64       `json:"box,omitempty"`
	Lines   []string        `json:"lines,omitempty"`
	Title   string          `json:"title,omitempty"`
	Columns int             `json:"columns,omitempty"`
	Entries []resolvedEntry `json:"entries,omitempty"`
}

type resolvedEntry struct {
	Label string `json:"label"`
	Marks []int  `json:"marks"`
}

var (
	markNames  = [...]string{dotMark: "dots", lineMark: "line", stepMark: "line", ruleMark: "rule", areaMark: "area", hatchMark: "hatch", heatMark: "mesh"}
	lineStyles = map[Dash]string{Dashed: "dashed", Dotted: "dotted", DashDotted: "dashdot"}
)

func (f Figure) resolvedJSON() ([]byte, error) {
	frames, err := f.frames()
	if err != nil {
		return nil, err
	}
	return jsonio.Marshal(resolvedFigure{Version: 1, Columns: f.Columns, Panels: each(frames, (*frame).resolve)})
}

func (f *frame) resolve() resolvedPanel {
	p := resolvedPanel{
		Size: []float64{f.x.length, f.y.length}, X: f.x.resolve(f.X), Y: f.y.resolve(f.Y),
		Title: tex.Mathtext(f.Title), Heading: each(f.Heading[:], tex.Mathtext), Texts: f.resolveTexts(),
	}
	if f.hasTop {
		p.Top = new(f.top.resolve(f.Top))
	}
	marks := slices.DeleteFunc(slices.Clone(f.marks), func(m mark) bool { return m.kind == dotMark && m.text != "" }) // which only carry their texts
	p.Marks = each(marks, f.resolveMark)
	p.Legend = f.Legend.resolve(marks)
	place := func(k key, box canvas.Rect) {
		fractions := []float64{box.Min.X / f.x.length, box.Min.Y / f.y.length, box.Max.X / f.x.length, box.Max.Y / f.y.length}
		if k.columns > 0 {
			p.Legend.Box, p.Legend.Columns = fractions, k.columns
		} else {
			p.Caption = &resolvedKey{Box: fractions, Lines: each(f.Caption, tex.Mathtext)}
		}
	}
	for _, k := range f.inside {
		place(k, k.box)
	}
	left, top := f.x.length+2*textGap, f.y.length
	for _, k := range f.outside {
		place(k, canvas.Box(left, top-k.box.Height(), left+k.box.Width(), top))
		top -= k.box.Height() + textGap
	}
	return p
}

func (l Legend) resolve(marks []mark) resolvedKey {
	k := resolvedKey{Title: tex.Mathtext(l.Title)}
	for _, e := range l.entries(marks) {
		label := e.marks[0].label
		entry := resolvedEntry{Label: tex.Mathtext(label)}
		for i, m := range marks {
			if m.label == label && !m.noSwatch {
				entry.Marks = append(entry.Marks, i)
			}
		}
		k.Entries = append(k.Entries, entry)
	}
	return k
}

func (s scale) resolve(a Axis) resolvedAxis {
	return resolvedAxis{Label: tex.Mathtext(a.title()), Range: []float64{s.at(0), s.at(1)}, Log: s.log, Categories: each(s.categories, tex.Mathtext)}
}

// at is the number shown a fraction of the way along the axis, kept within the range of floating point.
func (s scale) at(fraction float64) float64 {
	v := (1-fraction)*s.lo + fraction*s.hi
	if s.log {
		return min(max(math.Pow(10, v), 1/largest), largest)
	}
	return min(max(v, -math.MaxFloat64), math.MaxFloat64)
}

// shown converts a value to the unit shown. As JSON would take an infinity for a gap, that is put far outside the frame.
func (s scale) shown(v float64) float64 {
	v *= cmp.Or(s.factor, 1)
	if !math.IsInf(v, 0) {
		return v
	}
	ends := []float64{s.at(-farOutside), s.at(farOutside)}
	if v > 0 {
		return slices.Max(ends)
	}
	return slices.Min(ends)
}

func (f *frame) resolveMark(m mark) resolvedMark {
	r := resolvedMark{Kind: markNames[m.kind], Name: m.name, Color: m.color.hex(), Dash: lineStyles[m.dash], Open: m.open, Upright: m.upright, Top: m.top}
	if m.kind == dotMark {
		r.Width = m.width / DotSize
	} else if !m.filled() {
		r.Width = cmp.Or(m.width, DataLine) / DataLine
	}
	switch {
	case m.kind == heatMark:
		return m.heat.resolve(f)
	case m.kind == ruleMark && m.upright:
		r.X = []float64{f.x.shown(m.paths[0][0][0])}
	case m.kind == ruleMark:
		r.Y = []float64{f.y.shown(m.paths[0][0][1])}
	case m.top:
		r.X, r.Y = m.coordinates(f.top, f.y)
	default:
		r.X, r.Y = m.coordinates(f.x, f.y)
	}
	return r
}

// coordinates joins the paths, with NaN between them and in each gap of a line.
func (m mark) coordinates(x, y scale) (xs, ys []float64) {
	for i, path := range m.paths {
		if i > 0 {
			xs, ys = append(xs, math.NaN()), append(ys, math.NaN())
		}
		for _, p := range path {
			switch {
			case !m.misses(p, x, y):
				xs, ys = append(xs, x.shown(p[0])), append(ys, y.shown(p[1]))
			case !m.filled():
				xs, ys = append(xs, math.NaN()), append(ys, math.NaN())
			}
		}
	}
	return xs, ys
}

func (h *HeatMap) resolve(f *frame) resolvedMark {
	z := h.scale(shades)
	r := resolvedMark{Kind: markNames[heatMark], X: each(h.X, f.x.shown), Y: each(h.Y, f.y.shown), Scale: new(z.resolve(h.Scale))}
	for _, row := range h.Z {
		r.Z = append(r.Z, each(row, z.shown))
	}
	for shade := range shades {
		r.Colors = append(r.Colors, h.color(shade).hex())
	}
	return r
}

// resolveTexts lists those beside the frame that have room, and the numbers in cells.
func (f *frame) resolveTexts() (texts []resolvedText) {
	for _, m := range f.drawRuleTexts(&canvas.Canvas{Items: []canvas.Item{outline(f.box())}}) {
		text, at := resolvedText{Text: tex.Mathtext(m.text), Color: m.color.hex()}, m.paths[0][0]
		if m.upright {
			text.X = new(f.x.shown(at[0]))
		} else {
			text.Y = new(f.y.shown(at[1]))
		}
		texts = append(texts, text)
	}
	for _, m := range f.marks {
		if m.kind != heatMark {
			continue
		}
		for _, n := range m.heat.numbers(f) {
			texts = append(texts, resolvedText{tex.Mathtext(n.text), new(f.x.shown(n.at[0])), new(f.y.shown(n.at[1])), n.ink.hex()})
		}
	}
	return texts
}

func (c Color) hex() string { return fmt.Sprintf("#%08x", uint32(c)) }

func each[T, V any](list []T, f func(T) V) []V {
	mapped := make([]V, len(list))
	for i, item := range list {
		mapped[i] = f(item)
	}
	return mapped
}
