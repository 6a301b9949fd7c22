package plot

import (
	"math"

	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/internal/canvas"
	"github.com/wilks-hep/wilks/present/internal/tex"
)

const (
	shades        = 65 // odd, so that zero has its own on a diverging map
	colorBarWidth = 13
	seam          = 0.2 // cells overlap by this much, lest the page show between them
)

// A HeatMap colours the cells of a grid, and has a colour bar. Cells with NaN stay blank.
type HeatMap struct {
	X, Y []float64   // the edges of the columns and rows; nil for categories
	Z    [][]float64 // by row, then column
	// Scale is the axis of the colour bar. If Symmetric, the colours run from blue through white to red.
	Scale   Axis
	Numbers bool // each cell shows its value to two decimals, if all fit
}

func (h HeatMap) addTo(s *sketch) {
	if len(h.Z) == 0 {
		return
	}
	if h.X == nil {
		h.X = CategoryEdges(len(h.Z[0]))
	}
	if h.Y == nil {
		h.Y = CategoryEdges(len(h.Z))
	}
	h.X, h.Y = s.sized(h.X, len(h.Z[0])+1), s.sized(h.Y, len(h.Z)+1)
	for _, row := range h.Z {
		s.sized(row, len(h.Z[0]))
	}
	x0, x1, y0, y1 := h.X[0], h.X[len(h.X)-1], h.Y[0], h.Y[len(h.Y)-1]
	s.add(mark{kind: heatMark, heat: &h, paths: [][]XY{{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}}}})
}

func (h *HeatMap) scale(length float64) scale {
	values := mark{kind: heatMark}
	for _, row := range h.Z {
		values.paths = append(values.paths, zip(row, row))
	}
	return newScale(h.Scale, []mark{values}, 0, length)
}

func (h *HeatMap) color(shade int) Color {
	stops := []Color{0xffffd9ff, 0xc7e9b4ff, 0x41b6c4ff, 0x225ea8ff, 0x081d58ff} // pale where a scan has its contours
	if h.Scale.Symmetric {
		stops = []Color{0x2166acff, 0x7fb6d6ff, White, 0xee9677ff, 0xb2182bff}
	}
	at := float64(shade*(len(stops)-1)) / (shades - 1)
	i := min(int(at), len(stops)-2)
	return mix(stops[i], stops[i+1], at-float64(i))
}

// drawCells fills all cells of one shade at once, and joins neighbours in a row, which keeps large maps small.
func (h *HeatMap) drawCells(c *canvas.Canvas, f *frame) {
	z := h.scale(shades)
	var cells [shades][]canvas.Path
	for i, row := range h.Z {
		for j, end := 0, 0; j < len(row); j = end {
			shade := z.shade(row[j])
			for end < len(row) && z.shade(row[end]) == shade {
				end++
			}
			if box := h.cells(f, i, j, end); shade >= 0 && h.color(shade) != White && box.Overlaps(f.box()) {
				cells[shade] = append(cells[shade], f.box().ClipRing(box.Grow(seam).Ring()))
			}
		}
	}
	for shade, rings := range cells {
		c.Add(canvas.Fill{Rings: rings, Color: h.color(shade).nrgba()})
	}
	for _, n := range h.numbers(f) {
		x, y := f.x.position(n.at[0]), f.y.position(n.at[1])
		write(c, tex.Layout(n.text, n.size), canvas.Shift(x, y-midline*n.size), 0.5, n.ink)
	}
}

// shade is that of a value on a scale whose length is the number of shades, or -1 for NaN.
func (s scale) shade(v float64) int {
	if math.IsNaN(v) {
		return -1
	}
	return min(max(int(s.position(v)), 0), shades-1)
}

// cells is the rectangle of the columns from first up to end in a row.
func (h *HeatMap) cells(f *frame, row, first, end int) canvas.Rect {
	return canvas.Enclose(canvas.Path{
		{X: f.x.position(h.X[first]), Y: f.y.position(h.Y[row])},
		{X: f.x.position(h.X[end]), Y: f.y.position(h.Y[row+1])},
	})
}

// A cellNumber is the value that is written in the middle of a cell.
type cellNumber struct {
	text string
	at   XY
	size float64
	ink  Color
}

// numbers lists the value of every cell, or nothing if one of them does not fit.
func (h *HeatMap) numbers(f *frame) (numbers []cellNumber) {
	if !h.Numbers {
		return nil
	}
	z := h.scale(shades)
	for i, row := range h.Z {
		for j, v := range row {
			box := h.cells(f, i, j, j+1)
			if math.IsNaN(v) || !f.box().Grow(seam).Holds(box) {
				continue
			}
			size := min(keySize, box.Width()/2.9, box.Height()/1.2)
			text := "$" + round.Decimals(v, 2) + "$"
			if size < 6 || tex.Layout(text, size).Width > box.Width()-1 {
				return nil
			}
			ink := Black
			if h.color(z.shade(v)).isDark() {
				ink = White
			}
			middle := XY{f.x.middle(h.X[j], h.X[j+1]), f.y.middle(h.Y[i], h.Y[i+1])}
			numbers = append(numbers, cellNumber{text, middle, size, ink})
		}
	}
	return numbers
}

func (h *HeatMap) drawColorBar(c *canvas.Canvas, left, height float64) {
	right := left + colorBarWidth
	for shade := range shades {
		strip := canvas.Box(left, height*float64(shade)/shades, right, min(height, height*float64(shade+2)/shades))
		c.Add(canvas.Fill{Rings: []canvas.Path{strip.Ring()}, Color: h.color(shade).nrgba()})
	}
	ticks := h.scale(height).ticks(false)
	c.Add(outline(canvas.Box(left, 0, right, height)),
		canvas.Stroke{Lines: tickLines(ticks, right, -0.6, true), Color: Black.nrgba(), Width: ThinLine})
	drawYNumbers(c, ticks, right+textGap, 0)
	label := fitted(h.Scale.title(), labelSize, height)
	at := canvas.Point{X: c.Bounds().Max.X + textGap + label.Ascent, Y: height}
	write(c, label, canvas.Transform{Shift: at, Angle: math.Pi / 2}, 1, Black)
}
