package plot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/present/internal/canvas"
	"github.com/wilks-hep/wilks/present/internal/tex"
)

const (
	swatchWidth, swatchHeight = 22.0, 10.0
	keyRow                    = 1.35 * keySize
)

// A key is a caption or a legend, drawn with its top left corner at the origin. Its box is where it goes.
type key struct {
	drawing canvas.Canvas
	box     canvas.Rect
	columns int // of a legend; a caption has none
}

// An entry is a line of a key: some text and, in a legend, the marks that it names.
type entry struct {
	text  tex.Box
	marks []mark
}

// entries lists the layers in the Order first, then what was observed, and theories last.
// Otherwise points come first, then lines in their order, then areas from the uppermost down.
func (l Legend) entries(marks []mark) []entry {
	var entries []entry
	for _, m := range marks {
		if m.label == "" || m.noSwatch {
			continue
		}
		i := slices.IndexFunc(entries, func(e entry) bool { return e.marks[0].label == m.label })
		switch {
		case i >= 0:
			entries[i].marks = append(entries[i].marks, m)
		case m.kind == areaMark && !m.padded:
			entries = slices.Insert(entries, 0, entry{tex.Layout(m.label, keySize), []mark{m}})
		default:
			entries = append(entries, entry{tex.Layout(m.label, keySize), []mark{m}})
		}
	}
	rank := func(e entry) markKind {
		kind := e.marks[len(e.marks)-1].kind
		if kind == stepMark {
			return lineMark
		}
		return kind
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(rank(a), rank(b)) })
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(l.rank(a.marks[0]), l.rank(b.marks[0])) })
	return entries
}

func (l Legend) rank(m mark) int {
	if i := slices.IndexFunc(l.Order, func(pattern string) bool { return matches(pattern, m.name) || pattern == m.label }); i >= 0 {
		return i - len(l.Order)
	}
	switch {
	case m.name == "data" || m.name == "observed":
		return 0
	case m.name == "observed_theory":
		return 1
	case strings.HasPrefix(m.name, "theory"):
		return 3
	}
	return 2
}

// key lays entries out under the title.
func (l Legend) key(entries []entry, columns int) key {
	columns = min(columns, len(entries))
	k := newKey(entries, columns)
	k.columns = columns
	if l.Title == "" {
		return k
	}
	titled := newKey(captionEntries([]string{l.Title}), 1)
	titled.columns = columns
	titled.drawing.Place(k.drawing, canvas.Shift(0, titled.box.Min.Y))
	titled.box = canvas.Box(0, titled.box.Min.Y+k.box.Min.Y, max(titled.box.Max.X, k.box.Max.X), 0)
	return titled
}

func captionEntries(lines []string) []entry {
	entries := make([]entry, len(lines))
	for i, line := range lines {
		entries[i].text = tex.Layout(line, keySize)
	}
	return entries
}

// newKey lays entries out down the given number of columns.
func newKey(entries []entry, columns int) key {
	rows := (len(entries) + columns - 1) / columns
	ascents, descents := make([]float64, rows), make([]float64, rows)
	for i, e := range entries {
		ascents[i%rows] = max(ascents[i%rows], e.text.Ascent+1, 0.72*keyRow)
		descents[i%rows] = max(descents[i%rows], e.text.Descent+1, 0.28*keyRow)
	}
	var k key
	var left, y float64
	for i, e := range entries {
		if i > 0 && i%rows == 0 {
			left, y = k.box.Max.X+2*textGap, 0
		}
		y -= ascents[i%rows]
		x := left
		for _, m := range e.marks {
			m.paint(&k.drawing, m.swatch(left, y+midline*keySize))
			x = left + swatchWidth + textGap
		}
		write(&k.drawing, e.text, canvas.Shift(x, y), 0, Black)
		y -= descents[i%rows]
		k.box = k.box.Union(canvas.Box(left, y, x+e.text.Width, 0))
	}
	return k
}

// swatch is the sample of a mark in the legend, starting at x and centred on y.
func (m mark) swatch(x, y float64) []canvas.Path {
	box, mid := canvas.Box(x, y-swatchHeight/2, x+swatchWidth, y+swatchHeight/2), x+swatchWidth/2
	switch {
	case m.kind == dotMark:
		return []canvas.Path{{{X: mid, Y: y}}}
	case m.filled() || m.open:
		return []canvas.Path{append(box.Ring(), box.Min)}
	case m.upright:
		return []canvas.Path{{{X: mid, Y: box.Min.Y - 1}, {X: mid, Y: box.Max.Y + 1}}}
	}
	return []canvas.Path{{{X: x, Y: y}, {X: box.Max.X, Y: y}}}
}
