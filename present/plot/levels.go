package plot

import (
	"cmp"
	"math"
)

// Levels is a map in colour of a function that has no rectangular grid, with a colour bar. It is made of filled contours.
type Levels struct {
	// Values rise, and Above has the rings around where the function reaches each but the last, which ends the colour bar.
	Values []float64
	Above  [][][]XY
	Scale  Axis
	Name   string
}

func (l Levels) addTo(s *sketch) {
	if l.Values = s.sized(l.Values, len(l.Above)+1); len(l.Above) == 0 {
		return
	}
	l.Scale.Min, l.Scale.Max = cmp.Or(l.Scale.Min, &l.Values[0]), cmp.Or(l.Scale.Max, &l.Values[len(l.Above)])
	bar := &HeatMap{Scale: l.Scale}
	z := bar.scale(shades)
	for i, rings := range l.Above {
		middle := (z.position(l.Values[i]) + z.position(l.Values[i+1])) / 2
		shade := min(max(int(middle), 0), shades-1)
		s.add(mark{kind: areaMark, paths: rings, color: bar.color(shade), optional: true})
	}
	s.add(mark{kind: heatMark, heat: bar, paths: [][]XY{{{math.NaN(), math.NaN()}}}})
}
