package model

// A Grid is a set of signal hypotheses over one background.
type Grid struct {
	// Labels names the coordinates, such as the masses of two particles.
	Labels []string
	// Units, if not nil, has the unit of each label, or "".
	Units  []string
	Points []Point
	// Luminosity is that of the yields in 1/fb, or 0 where it is not known.
	Luminosity float64
	// Overlapping names the channels that share events, of which a fit may use only one.
	Overlapping []string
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
