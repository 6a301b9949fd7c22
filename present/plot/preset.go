package plot

import (
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/round"
)

// Presets lists the looks that a Style can take.
var Presets = []string{"default", "atlas", "cms"}

// A preset is the look of an experiment's figures.
type preset struct {
	width, height float64
	labelAbove    bool // the experiment's label stands on the frame, not in it
	slanted       bool // the experiment's name is in italics
	colors        map[Color]Color
}

var presets = map[string]preset{
	// The colours are Okabe and Ito's, which stay distinct under colour-vision deficiencies, with two pale ones of Tol's.
	"atlas": {width: 360, height: 270, slanted: true, colors: map[Color]Color{
		Blue: 0x56b4e9ff, Orange: 0xe69f00ff, Red: 0xd55e00ff, Purple: 0xcc79a7ff, 0x94a4a2ff: 0x009e73ff, 0xa96b59ff: 0x0072b2ff,
		0xe76300ff: 0xf0e442ff, 0xb9ac70ff: 0xddddddff, 0x92daddff: 0xbbcc33ff,
	}},
	// The colours begin with Petroff's six. The bands differ in lightness too.
	"cms": {width: 320, height: 300, labelAbove: true, colors: map[Color]Color{
		Blue: 0x5790fcff, Orange: 0xf89c20ff, Red: 0xe42536ff, Purple: 0x7a21ddff, 0x94a4a2ff: 0x9c9ca1ff, 0xa96b59ff: 0x964a8bff,
		Green: 0x607641ff, Yellow: 0xf5bb54ff,
	}},
}

// recolor returns the preset's counterpart of a colour of the house, just as opaque.
func (p preset) recolor(c Color) Color {
	if own, ok := p.colors[c|0xff]; ok {
		return own.withAlphaOf(c)
	}
	return c
}

// addLabel writes the experiment with its status, and the energy and luminosity.
func (s Style) addLabel(p *Panel) {
	look := presets[s.Preset]
	name, luminosity := s.Experiment, ""
	if look.slanted {
		name = enclosed(`\textit{`, name, "}")
	}
	name = enclosed(`\textbf{`, name, "}")
	if s.Luminosity > 0 {
		luminosity = round.Coordinate(s.Luminosity) + ` fb$^{-1}$`
	}
	if look.labelAbove {
		energy := s.Energy
		if luminosity != "" {
			energy = enclosed("(", energy, ")")
		}
		p.Heading = [2]string{joined(" ", name, enclosed(`\textit{\small `, s.Status, "}")), joined(" ", luminosity, energy)}
		return
	}
	lines := []string{joined(" ", name, s.Status), joined(", ", enclosed(`$\sqrt{s}$ = `, s.Energy, ""), luminosity)}
	if p.Y.Categories != nil { // Its rows leave no room inside.
		p.Heading = [2]string(lines)
		return
	}
	p.hasExperiment, lines[0] = s.Experiment != "", enclosed(`{\large `, lines[0], "}")
	p.Caption = slices.Concat(slices.DeleteFunc(lines, isEmpty), p.Caption)
}

func isEmpty(s string) bool { return s == "" }

// enclosed puts a text between two others, unless it is empty.
func enclosed(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

func joined(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, isEmpty), separator)
}
