// Package plot holds a figure as a value, and draws it as PDF, SVG or PNG, fit for a particle-physics paper.
// It knows no statistics.
//
// A Figure is plain data: panels, each with two axes and a list of layers. Ranges, ticks, colours and the place of
// the legend are chosen automatically. Every label is LaTeX; pass names that come from input files through Literal.
package plot

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/present/internal/canvas"
	"github.com/wilks-hep/wilks/present/internal/tex"
)

// A Figure is one picture.
type Figure struct {
	// Kind is the section of a Style that applies besides its general part: one of Kinds, or empty.
	Kind   string
	Panels []Panel
	// Columns arranges independent panels in a grid, row by row. With zero they are stacked and share the first
	// panel's X axis.
	Columns int
	// Width and Height size the first panel's frame, or each frame of a grid, in points. Zero chooses a size that
	// suits the content. The page grows around the frames to hold their labels.
	Width, Height float64

	fault error // of a Style that did not suit it
}

// Kinds lists the kinds of figure that a Style can address.
var Kinds = []string{"yields", "summary", "limits", "significance", "plane", "reach", "scan", "test", "pulls", "ranking", "correlations", "parameters", "posterior", "cuts"}

// A Panel is one frame and what is drawn in it.
type Panel struct {
	X, Y    Axis
	Top     Axis     // a second x axis, drawn if a layer refers to it
	Layers  []Layer  // painted in order
	Title   string   // above the frame
	Caption []string // lines inside the frame, kept clear of the data
	// Heading holds lines that stand on the frame, at its left and right ends.
	Heading [2]string
	// Channel names the channel that the panel shows, if it shows one. The Caption then begins with that name.
	Channel string
	// Channels names the channels that are the categories of X, if that is what they are.
	Channels []string
	// Edges are those of the bins, if the layers hold counts in bins along X.
	Edges []float64
	// Unstacked, if not nil, has the Y axis and the Layers to draw once a Style takes the signal out of the stack: they refer to the background alone.
	Unstacked *Panel
	// Legend places and orders the legend.
	Legend Legend
	// Height is that of a lower stacked panel, as a fraction of the first one's. Zero suits a ratio panel.
	Height float64

	hasExperiment bool // the Caption begins with an experiment's label
}

// A Legend says how a panel's legend is laid out. Its zero value leaves all to the renderer.
type Legend struct {
	// Order has patterns for the names or labels of the layers that come first, in order.
	Order []string
	// Place is one of Places, or empty for the first that is free.
	Place string
	// Columns is zero for as few as fit.
	Columns int
	// Title is a line above the entries.
	Title string
}

// An Axis describes one direction of a panel. Its zero value is linear and spans the data.
type Axis struct {
	// Label is the quantity. A unit in square brackets at its end counts as the Unit.
	Label string
	// Unit is that of the values, in plain text such as "GeV" or "pb". It is shown in brackets, and a Style may convert it.
	Unit string
	// Factor, if not zero, multiplies the layers' values, Min, Max and Include to give the numbers shown, which are in the Unit.
	Factor float64
	// Qualifier holds words of the Label, such as "95% CL", that the figure keeps even if a Style replaces the Label.
	Qualifier string
	// Per is the width along X that the counts on a Y axis refer to. Zero means each bin, whatever its width.
	Per       float64
	Log       bool      // values that are not positive lie below the axis; with no positive value it is linear
	Min, Max  *float64  // fixed ends, as in new(0.0); without a fixed Y.Max the legend may add headroom
	Include   []float64 // values that the range must hold besides the data
	Symmetric bool      // the range is centred on zero
	// Categories names the positions 0, 1, 2, ..., in place of numbers: rightwards on X, downwards on Y.
	Categories []string

	isZoomed bool // a Style has set an end, so the y axis spans only what is then in sight
}

// title is the label with its unit.
func (a Axis) title() string {
	if a.Unit == "" {
		return a.Label
	}
	return strings.TrimSpace(a.Label + " [" + Literal(a.Unit) + "]")
}

// Of returns the figure as one of a kind.
func (f Figure) Of(kind string) Figure {
	f.Kind = kind
	return f
}

// Single is the figure that has one panel.
func Single(p Panel) Figure { return Figure{Panels: []Panel{p}} }

// Gallery sets independent panels side by side, two to a row.
func Gallery(panels ...Panel) Figure {
	if len(panels) == 1 {
		return Single(panels[0])
	}
	return Figure{Panels: panels, Columns: 2}
}

// Literal returns the label that shows s exactly as it is, whatever characters it has.
func Literal(s string) string { return tex.Literal(s) }

var encoders = map[string]func(Figure) ([]byte, error){
	".pdf": picture(canvas.Canvas.PDF), ".svg": picture(canvas.Canvas.SVG), ".png": picture(canvas.Canvas.PNG), ".json": Figure.resolvedJSON,
}

// picture returns the encoder that draws a figure in a format.
func picture(format func(canvas.Canvas) []byte) func(Figure) ([]byte, error) {
	return func(f Figure) ([]byte, error) {
		c, err := f.draw()
		if err != nil {
			return nil, err
		}
		return format(c), nil
	}
}

// CheckPath reports whether a figure can be written under this name, so that a command can refuse before it works.
func CheckPath(path string) error {
	if encoders[files.Extension(path)] == nil {
		return fmt.Errorf("cannot tell the format of the plot %q: end its name in .pdf, .svg or .png, or in .json for its numbers", path)
	}
	return nil
}

// Encode returns the figure in the format that the extension of path names; path may be just ".svg".
// An SVG is a single element, fit for inlining in HTML. JSON holds the marks in the coordinates of the data, for matplotlib.
func (f Figure) Encode(path string) ([]byte, error) {
	if err := CheckPath(path); err != nil {
		return nil, err
	}
	data, err := encoders[files.Extension(path)](f)
	if err != nil {
		return nil, fmt.Errorf("drawing %s: %w", path, err)
	}
	return data, nil
}

// Save writes the figure to a file, atomically.
func (f Figure) Save(path string) error {
	data, err := f.Encode(path)
	if err != nil {
		return err
	}
	return files.Write(path, data)
}

func (f Figure) draw() (canvas.Canvas, error) {
	frames, err := f.frames()
	if err != nil {
		return canvas.Canvas{}, err
	}
	if f.Columns > 0 {
		return drawGrid(frames, f.Columns), nil
	}
	return drawStack(frames), nil
}

// frames resolves the panels: their marks, sizes and ranges, and the places of their legends.
func (f Figure) frames() ([]*frame, error) {
	if f.fault != nil {
		return nil, f.fault
	}
	if len(f.Panels) == 0 {
		return nil, errors.New("the figure has no panel")
	}
	frames := make([]*frame, len(f.Panels))
	var allMarks []mark
	for i, p := range f.Panels {
		marks, err := p.marks()
		if err != nil {
			return nil, fmt.Errorf("panel %d: %w", i+1, err)
		}
		frames[i] = &frame{Panel: p, marks: marks}
		allMarks = append(allMarks, marks...)
	}
	for i, fr := range frames {
		switch {
		case f.Columns > 0:
			width, height := f.size(fr)
			fr.setScales(fr.marks, width, height)
		case i == 0:
			width, height := f.size(fr)
			fr.setScales(allMarks, width, height)
		default:
			fr.X = frames[0].X
			fr.setScales(allMarks, frames[0].x.length, frames[0].y.length*cmp.Or(fr.Height, ratioHeight))
		}
		fr.placeKeys()
	}
	return frames, nil
}

func (f Figure) size(fr *frame) (width, height float64) {
	width, height = frameWidth, frameHeight
	if f.Columns > 1 {
		width, height = 0.7*width, 0.7*height
	}
	columns, rows := float64(len(fr.X.Categories)), float64(len(fr.Y.Categories))
	switch {
	case rows > 0 && columns > 0:
		cell := max(9, min(44, max(width/max(rows, columns), min(26, 520/max(rows, columns)))))
		width, height = columns*cell, rows*cell
	case rows > 0:
		height = max(60, rows*rowHeight)
	case columns > 0:
		width = max(width, columns*tickSize)
	}
	return cmp.Or(f.Width, width), cmp.Or(f.Height, height)
}

func drawStack(frames []*frame) canvas.Canvas {
	var c canvas.Canvas
	labelsAt, bottom := 0.0, 0.0
	drawings := make([]canvas.Canvas, len(frames))
	for i, fr := range frames {
		drawings[i] = fr.draw(i == len(frames)-1)
		labelsAt = min(labelsAt, fr.leftEdge)
	}
	for i, fr := range frames {
		fr.drawYLabel(&drawings[i], labelsAt)
		bottom -= max(fr.y.length+stackGap, drawings[i].Bounds().Max.Y+stackGap/2)
		c.Place(drawings[i], canvas.Shift(0, bottom))
		bottom += min(0, drawings[i].Bounds().Min.Y+stackGap/2)
	}
	return c
}

func drawGrid(frames []*frame, columns int) canvas.Canvas {
	cell := canvas.Nothing()
	drawings := make([]canvas.Canvas, len(frames))
	for i, fr := range frames {
		drawings[i] = fr.draw(true)
		fr.drawYLabel(&drawings[i], fr.leftEdge)
		cell = cell.Union(drawings[i].Bounds().Grow(gridGap / 2))
	}
	var c canvas.Canvas
	for i, d := range drawings {
		c.Place(d, canvas.Shift(float64(i%columns)*cell.Width(), -float64(i/columns)*cell.Height()))
	}
	return c
}
