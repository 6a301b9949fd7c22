package series

// A Curve is a line through points, such as a cross section against mass, or a contour.
type Curve struct {
	// Names and Units are those of the two coordinates. A unit may be empty.
	Names, Units [2]string
	// Pieces are not joined to each other.
	Pieces [][][2]float64
}

// Add extends the last piece, or starts another.
func (c *Curve) Add(x, y float64, startsPiece bool) {
	if startsPiece || c.Pieces == nil {
		c.Pieces = append(c.Pieces, nil)
	}
	last := &c.Pieces[len(c.Pieces)-1]
	*last = append(*last, [2]float64{x, y})
}
