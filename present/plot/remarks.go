package plot

// Remarks are lines of text to the right of the frame, each level with a point. One whose point is out of sight is left out.
type Remarks struct {
	X, Y  []float64
	Texts []string
	Name  string
}

func (r Remarks) addTo(s *sketch) {
	const unseen = 0.01 // the size of the dot that carries a text
	x, y := s.sized(r.X, len(r.Texts)), s.sized(r.Y, len(r.Texts))
	for i, text := range r.Texts {
		s.add(mark{kind: dotMark, paths: [][]XY{{{x[i], y[i]}}}, text: text, color: Black, width: unseen, optional: true})
	}
}
