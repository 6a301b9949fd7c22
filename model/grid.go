package model

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// A Grid is a set of signal hypotheses over one background.
type Grid struct {
	// Labels names the coordinates, such as the masses of two particles.
	Labels []string
	// Units, if not nil, has the unit of each label, or "".
	Units  []string
	Points []Point
	// Luminosity is that of the yields in 1/fb, or 0 where it is not known.
	Luminosity float64
	// CrossSectionUnit, if not empty, is the one that the user gave cross sections in. Those of the Points are in pb all the same.
	CrossSectionUnit string
	// Overlapping names the channels that share events, of which a fit may use only one.
	Overlapping []string
	// OwnData says that each point brings its own data, as where each has a file. They may or may not agree.
	OwnData bool
}

// CheckSharedData returns an error unless the points with OwnData all have the same channels and counts.
func (g *Grid) CheckSharedData() error {
	if !g.OwnData {
		return nil
	}
	var first map[string][]float64
	var firstName string
	for _, p := range g.Points {
		m, err := p.Model()
		if err != nil {
			continue // such a point is reported in its place
		}
		data := make(map[string][]float64)
		for _, c := range m.Channels {
			data[c.Name] = c.Data
		}
		if first == nil {
			first, firstName = data, p.Name
		}
		if !maps.EqualFunc(first, data, slices.Equal) {
			return fmt.Errorf("the points %q and %q have different channels or data, and nothing tells which events they share; "+
				"a global p-value needs the same bins and data at every point", firstName, p.Name)
		}
	}
	return nil
}

// A Point is one signal hypothesis of a Grid.
type Point struct {
	Name string
	// Values has one coordinate per label. One that the source gives as text is NaN.
	Values []float64
	// CrossSection is the signal's at mu = 1 in picobarns, or 0 where it is not known.
	CrossSection float64
	// TheoryUp and TheoryDown are the cross section's relative uncertainties, both 0 or more.
	TheoryUp, TheoryDown float64
	// Model builds the point's model. Several goroutines may call it at once.
	Model func() (*Model, error)
}

// Times returns the sample with k times its yields, and the same relative uncertainties.
func (s Sample) Times(k float64) Sample {
	times := func(factor float64, values []float64) []float64 {
		return changed(values, func(x *float64) { *x *= factor })
	}
	s.Yields, s.Morph.Skew = times(k, s.Yields), times(1/k, s.Morph.Skew) // Skew multiplies a yield squared
	s.Shapes = changed(s.Shapes, func(shape *Shape) { shape.Up, shape.Down = times(k, shape.Up), times(k, shape.Down) })
	s.BinErrors = changed(s.BinErrors, func(e *BinError) { e.Errors = times(k, e.Errors) })
	return s
}

// WithSignalTimes returns the model in which a signal strength of 1 stands for what k did.
func (m *Model) WithSignalTimes(k float64) (*Model, error) {
	if len(m.POIs()) != 1 || !m.IsStrength(m.POI) || m.InFormula(m.POI) {
		return nil, errors.New("only a signal with a single strength, which no formula takes, can be scaled to a cross section")
	}
	edited := m.clone()
	for s := range edited.samples {
		if m.IsSignal(s) {
			*s = s.Times(k)
		}
	}
	return edited, nil
}
