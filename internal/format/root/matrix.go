package root

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/format/series"
)

// Matrix reads a covariance from a TH2. If both axes have labels, it returns those of x, and puts the rows in their order.
func (f *File) Matrix(name string) (matrix [][]float64, labels []string, err error) {
	stored, err := f.Stored(name)
	if err != nil {
		return nil, nil, err
	}
	if matrix, labels, err = stored.Matrix(); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", f.path, err)
	}
	return matrix, labels, nil
}

// Matrix is as File.Matrix.
func (s *Stored) Matrix() (matrix [][]float64, labels []string, err error) {
	rows, err := series.Square(s.Trimmed())
	if err != nil {
		return nil, nil, err
	}
	x, y := s.AxisLabels(0), s.AxisLabels(1)
	if x == nil || y == nil || slices.Contains(x[:len(rows)], "") {
		return rows, nil, nil
	}
	x, y = x[:len(rows)], y[:len(rows)]
	if slices.Equal(x, y) {
		return rows, x, nil
	}
	for _, label := range x {
		row := slices.Index(y, label)
		if row < 0 {
			return nil, nil, fmt.Errorf("%q has the label %q on its x axis but not on its y axis; give both the same", s.Name, label)
		}
		matrix = append(matrix, rows[row])
	}
	return matrix, x, nil
}
