package series

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/hist"
)

// Matrix builds a symmetric matrix from its entries in long form, of which one triangle is enough. It returns the labels too.
// Labels that are all numbers are put in rising order; others keep the order in which they first appear.
func Matrix(rows, columns []string, values []float64) ([][]float64, []string, error) {
	labels := distinct(slices.Concat(rows, columns))
	n := len(labels)
	if len(values) < n*(n+1)/2 {
		return nil, nil, fmt.Errorf("%d entries do not fill a symmetric matrix of %d bins", len(values), n)
	}
	index := make(map[string]int, n)
	matrix := make([][]float64, n)
	for i, label := range labels {
		index[label], matrix[i] = i, make([]float64, n)
	}
	given := make([]bool, n*n)
	for k, value := range values {
		i, j := index[rows[k]], index[columns[k]]
		if given[i*n+j] {
			return nil, nil, fmt.Errorf("the entry for %q and %q appears twice", rows[k], columns[k])
		}
		if matrix[i][j], given[i*n+j] = value, true; !given[j*n+i] {
			matrix[j][i] = value
		}
	}
	for i := range n {
		for j := range i + 1 {
			if !given[i*n+j] && !given[j*n+i] {
				return nil, nil, fmt.Errorf("the entry for %q and %q is missing", labels[i], labels[j])
			}
		}
	}
	return matrix, labels, nil
}

func distinct(all []string) []string {
	var labels []string
	position := map[string]float64{}
	for _, label := range all {
		if _, seen := position[label]; !seen {
			labels, position[label] = append(labels, label), 0
		}
	}
	if numbers, err := Floats(labels); err == nil {
		for i, label := range labels {
			position[label] = numbers[i]
		}
		slices.SortStableFunc(labels, func(a, b string) int { return cmp.Compare(position[a], position[b]) })
	}
	return labels
}

// Square returns the rows of a two-dimensional histogram that holds a covariance.
func Square(h *hist.Histogram) ([][]float64, error) {
	if len(h.Axes) != 2 || len(h.Axes[0]) != len(h.Axes[1]) {
		return nil, fmt.Errorf("%q is not a square two-dimensional histogram, as a covariance is", h.Name)
	}
	if err := h.Validate(); err != nil {
		return nil, err
	}
	return slices.Collect(slices.Chunk(h.Sums, len(h.Axes[0])-1)), nil
}

// ReadMatrix reads the entry as its format holds a matrix, or else as a square histogram.
func (e *Entry) ReadMatrix() (matrix [][]float64, labels []string, err error) {
	if e.Matrix != nil {
		return e.Matrix()
	}
	s, err := e.Read()
	if err != nil {
		return nil, nil, fmt.Errorf("%q: %w", e.Name, err)
	}
	s.Name = e.Name
	matrix, err = Square(&s.Histogram)
	return matrix, nil, err
}
