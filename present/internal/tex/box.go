package tex

import (
	"image/color"
	"math"

	"github.com/wilks-hep/wilks/present/internal/canvas"
)

// A Box is typeset text whose baseline starts at the origin. Ascent and Descent measure its ink.
type Box struct {
	Width, Ascent, Descent float64

	items    []canvas.Item
	tokens   []token // the same text for matplotlib
	overhang float64 // ink beyond Width, which a superscript must clear
	slanted  bool    // ends in an italic letter
}

// Drawing returns the text in one colour.
func (b Box) Drawing(ink color.NRGBA) canvas.Canvas {
	items := make([]canvas.Item, len(b.items))
	for i, it := range b.items {
		switch it := it.(type) {
		case canvas.Text:
			it.Color = ink
			items[i] = it
		case canvas.Stroke:
			it.Color = ink
			items[i] = it
		}
	}
	return canvas.Canvas{Items: items}
}

func character(r rune, face canvas.Face, size float64) Box {
	m := face.Measure(string(r))
	b := Box{Width: m.Width * size, Ascent: m.Ascent * size, Descent: m.Descent * size,
		overhang: m.Overhang * size, slanted: face&canvas.Italic != 0}
	if r != ' ' {
		b.items = []canvas.Item{canvas.Text{Text: string(r), Face: face, Size: size}}
	}
	return b
}

// space is a gap of the width that a command such as \quad has.
func space(name string, size float64) Box {
	return Box{Width: spaceWidths[name] * size, tokens: []token{{math: `\` + name + " "}}}
}

// put adds other with its origin at (x, y).
func (b *Box) put(other Box, x, y float64) {
	c := canvas.Canvas{Items: b.items}
	c.Place(canvas.Canvas{Items: other.items}, canvas.Shift(x, y))
	b.items = c.Items
	b.Width = max(b.Width, x+other.Width)
	b.Ascent = max(b.Ascent, y+other.Ascent)
	b.Descent = max(b.Descent, other.Descent-y)
}

// append adds other at the right.
func (b *Box) append(other Box) {
	x := b.Width
	b.put(other, x, 0)
	b.Width, b.overhang, b.slanted = max(0, x+other.Width), other.overhang, other.slanted
	b.tokens = append(b.tokens, other.tokens...)
}

// line adds a line, given as x, y pairs, of the weight that suits text of the given size.
func (b *Box) line(size float64, xy ...float64) {
	var path canvas.Path
	for i := 0; i < len(xy); i += 2 {
		path = append(path, canvas.Point{X: xy[i], Y: xy[i+1]})
	}
	s := canvas.Stroke{Lines: []canvas.Path{path}, Width: 0.06 * size}
	if len(path) == 1 {
		s.Dots, s.Width = true, 0.13*size
	}
	b.items = append(b.items, s)
	b.Ascent = max(b.Ascent, s.Bounds().Max.Y)
}

// joinRuns merges characters that follow each other, directly or after one space, into words and phrases.
func (b *Box) joinRuns() {
	var joined []canvas.Item
	var end float64 // of the last run
	for _, it := range b.items {
		next, isText := it.(canvas.Text)
		if isText {
			gap := (next.At.X - end) / next.Size
			end = next.At.X + next.Face.Measure(next.Text).Width*next.Size
			if n := len(joined) - 1; n >= 0 {
				if run, ok := continued(joined[n], next, gap); ok {
					joined[n] = run
					continue
				}
			}
		}
		joined = append(joined, it)
	}
	b.items = joined
}

func continued(last canvas.Item, next canvas.Text, gap float64) (canvas.Text, bool) {
	run, ok := last.(canvas.Text)
	if !ok || run.Face != next.Face || run.Size != next.Size || run.At.Y != next.At.Y {
		return run, false
	}
	if math.Abs(gap-run.Face.Measure(" ").Width) < 1e-6 {
		run.Text, gap = run.Text+" ", 0
	}
	run.Text += next.Text
	return run, math.Abs(gap) < 1e-6
}

// withScripts attaches a subscript and a superscript, either of which may be nil, to text of the given size.
func (b Box) withScripts(sub, sup *Box, size float64) Box {
	var up, down float64
	if sup != nil {
		up = max(0.4*size, min(b.Ascent-0.35*size, 0.6*size), sup.Descent+0.15*size)
	}
	if sub != nil {
		down = max(0.2*size, sub.Ascent-0.4*size)
	}
	if sub != nil && sup != nil {
		lack := max(0, 0.14*size-(up-sup.Descent)+(sub.Ascent-down))
		up, down = up+lack/2, down+lack/2
	}
	b.tokens = scripted(b.tokens, sub, sup)
	x := b.Width
	if sup != nil {
		b.put(*sup, x+b.overhang+0.03*size, up)
	}
	if sub != nil {
		b.put(*sub, x+0.01*size, -down)
	}
	b.Width += 0.04 * size
	b.overhang, b.slanted = 0, false
	return b
}

// withAccent draws an accent as lines, so that it sits right in any viewer's font.
func (b Box) withAccent(name string, size float64) Box {
	y, mid := max(b.Ascent, 0.5*size)+0.13*size, b.Width/2
	if b.slanted {
		mid += 0.2 * (y - 0.35*size)
	}
	half, rise := max(0.19*size, 0.4*b.Width), 0.13*size
	switch name {
	case "bar", "overline":
		b.line(size, mid-half, y, mid+half, y)
	case "hat", "widehat":
		b.line(size, mid-half, y-0.02*size, mid, y+rise, mid+half, y-0.02*size)
	case "vec":
		y += rise / 2
		b.line(size, mid-half, y, mid+half, y)
		b.line(size, mid+half-rise, y+0.7*rise, mid+half, y, mid+half-rise, y-0.7*rise)
	case "dot":
		b.line(size, mid, y+0.02*size)
	default:
		var wave []float64
		for t := -1.0; t <= 1; t += 0.25 {
			wave = append(wave, mid+t*half, y+0.04*size-0.045*size*math.Sin(math.Pi*t))
		}
		b.line(size, wave...)
	}
	b.overhang = max(b.overhang, mid+half-b.Width)
	b.tokens = []token{group(`\`+name, b)}
	return b
}

func (b Box) underRoot(size float64) Box {
	root := Box{tokens: []token{group(`\sqrt`, b)}}
	root.put(b, 0.6*size, 0)
	root.Width += b.overhang + 0.08*size
	top, bottom := max(b.Ascent, 0.6*size)+0.16*size, -b.Descent-0.04*size
	root.line(size, 0.04*size, 0.3*size, 0.15*size, 0.37*size, 0.32*size, bottom, 0.54*size, top, root.Width, top)
	return root
}

func (b Box) struckOut(size float64) Box {
	b.line(size, 0.1*b.Width, -0.1*size, b.Width, b.Ascent+0.08*size)
	b.tokens = append(b.tokens, token{math: `\hspace{-0.6}/`})
	return b
}

func fraction(above, below Box, size float64) Box {
	axis, gap := 0.3*size, 0.14*size
	width := max(above.Width, below.Width) + 2*gap
	f := Box{Width: width, tokens: []token{group(`\frac`, above, below)}}
	f.put(above, (width-above.Width)/2, axis+gap+above.Descent)
	f.put(below, (width-below.Width)/2, axis-gap-below.Ascent)
	f.line(size, gap/2, axis, width-gap/2, axis)
	return f
}
