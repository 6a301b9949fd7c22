package serve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

// An input is something that the client holds in memory, and that a command names as if it were a file.
type input struct {
	// As says what it is: a "file" of Contents, a "list" of Numbers within a JSON document, "columns" of Rows with their Names,
	// a "histogram" of Cells or of Numbers with a Name, or a "matrix" of Cells or of Rows.
	As       string
	Contents []byte
	Numbers  []float64
	Name     string
	Rows     [][]float64
	Names    []string
	Cells    *root.Cells
}

// values returns the inputs as the readers of package load take them.
func values(inputs map[string]input) (map[string]any, error) {
	all := make(map[string]any, len(inputs))
	for path, in := range inputs {
		value, err := in.value()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all[path] = value
	}
	return all, nil
}

func (in input) value() (any, error) {
	switch in.As {
	case "file":
		return in.Contents, nil
	case "list":
		return in.Numbers, nil
	case "histogram":
		return in.histogram()
	case "matrix":
		return in.matrix()
	case "columns":
		if len(in.Rows) == 0 || len(in.Names) != len(in.Rows) || slices.ContainsFunc(in.Rows, func(c []float64) bool { return len(c) != len(in.Rows[0]) }) {
			return nil, errors.New("give one or more columns of the same length")
		}
		return &load.Rows{Names: in.Names, Columns: in.Rows}, nil
	}
	return nil, fmt.Errorf("there is no input of the kind %q", in.As)
}

func (in input) histogram() (*hist.Histogram, error) {
	h := &hist.Histogram{Name: in.Name, Sums: in.Numbers}
	if in.Cells != nil {
		stored, err := in.Cells.Stored()
		if err != nil {
			return nil, err
		}
		h = stored.Trimmed()
	}
	named := *h
	named.Name = cmp.Or(h.Name, "histogram")
	return h, named.Validate()
}

func (in input) matrix() (*model.Covariance, error) {
	if in.Cells == nil {
		return &model.Covariance{Matrix: in.Rows}, nil
	}
	stored, err := in.Cells.Stored()
	if err != nil {
		return nil, err
	}
	c := new(model.Covariance)
	c.Matrix, c.Labels, err = stored.Matrix()
	return c, err
}
