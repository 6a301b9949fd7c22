package load

import (
	"fmt"

	"github.com/wilks-hep/wilks/internal/format/series"
)

// A Curve is a line through points in one or more Pieces, with the Names and Units of its two coordinates.
type Curve = series.Curve

// ReadCurve reads a line to draw, such as a cross section against mass or a contour, from CSV or a table of HEPData.
// The spec is FILE, or if that holds several, FILE:Y or FILE:X,Y for columns, and FILE:NAME for a variable of HEPData.
func ReadCurve(spec string) (*Curve, error) {
	var r Reader
	defer r.Close()
	src, choice, err := r.locate(spec)
	if err != nil {
		return nil, err
	}
	c, err := src.curve(choice)
	if err == nil && c.Pieces == nil {
		return nil, fmt.Errorf("%s: the curve has no points", src.name)
	}
	return c, err
}

func (s *source) curve(choice string) (*Curve, error) {
	if s.table != nil {
		return s.table.Curve(choice)
	}
	if s.root != nil || len(s.entries.All) == 0 || s.entries.All[0].Curve == nil {
		return nil, fmt.Errorf("%s is a %s; give a curve as CSV or as a table of HEPData", s.name, s.format)
	}
	e, err := s.entries.Find(choice)
	if err != nil {
		return nil, inFile(s.name, err)
	}
	c, err := e.Curve()
	return c, inFile(s.name, err)
}
