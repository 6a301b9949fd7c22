package plot

import (
	"image/color"
	"math"
)

// The usual widths of lines and dots, in points.
const (
	ThinLine = 0.7
	DataLine = 1.6
	DotSize  = 5.0
)

// The house style, in points.
const (
	frameWidth, frameHeight = 360.0, 260.0
	ratioHeight             = 0.3 // of the main panel
	rowHeight               = 17  // of a category
	stackGap, gridGap       = 11, 14

	headingSize, labelSize, tickSize, keySize, noteSize = 16.0, 14.0, 12.0, 11.0, 9.0

	frameLine            = 0.9
	majorTick, minorTick = 8, 4
	textGap              = 5.0
)

// A Color is 0xRRGGBBAA. The zero Color asks for the layer's default.
type Color uint32

// Colours with a customary meaning.
const (
	Black  Color = 0x000000ff
	White  Color = 0xffffffff
	Gray   Color = 0x717581ff
	Green  Color = 0x00cc00ff // the band of ±1σ
	Yellow Color = 0xffdd00ff // the band of ±2σ
	Blue   Color = 0x3f90daff
	Orange Color = 0xffa90eff
	Red    Color = 0xbd1f01ff
	Purple Color = 0x832db6ff
)

// sampleColorCount is the number of colours after which SampleColor repeats.
const sampleColorCount = 27

// SampleColor returns the colour of background i, counted from the largest. It is never red, which is left for a signal.
func SampleColor(i int) Color {
	places := [...]int{0, 1, 3, 4, 5, 9, 7, 6, 8}
	return Palette(places[i%len(places)] + 10*(i/len(places)))
}

// Palette returns colour i of Petroff's ten, which stay distinct under colour-vision deficiencies. Beyond ten they
// come round again, paler.
func Palette(i int) Color {
	colors := [...]Color{Blue, Orange, Red, 0x94a4a2ff, Purple, 0xa96b59ff, 0xe76300ff, 0xb9ac70ff, Gray, 0x92daddff}
	return mix(colors[i%len(colors)], White, 0.35*float64(i/len(colors)%3))
}

// Alpha returns c with an opacity between 0 and 1.
func (c Color) Alpha(opacity float64) Color { return c&^0xff | Color(math.Round(255*opacity))&0xff }

func (c Color) withAlphaOf(other Color) Color { return c&^0xff | other&0xff }

func (c Color) isTranslucent() bool { return c != 0 && c&0xff != 0xff }

func (c Color) nrgba() color.NRGBA {
	return color.NRGBA{R: uint8(c >> 24), G: uint8(c >> 16), B: uint8(c >> 8), A: uint8(c)}
}

func (c Color) isDark() bool {
	v := c.nrgba()
	return 0.3*float64(v.R)+0.59*float64(v.G)+0.11*float64(v.B) < 125
}

// mix is the colour a fraction t of the way from a to b.
func mix(a, b Color, t float64) Color {
	var c Color
	for shift := 0; shift < 32; shift += 8 {
		c |= Color(math.Round((1-t)*float64(a>>shift&0xff)+t*float64(b>>shift&0xff))) << shift
	}
	return c
}

// A Dash is the pattern of a line.
type Dash int

// The patterns.
const (
	Solid Dash = iota
	Dashed
	Dotted
	DashDotted
)

var dashLengths = map[Dash][]float64{Dashed: {5.5, 3}, Dotted: {1.5, 2}, DashDotted: {6, 2, 1.5, 2}} // on and off
