package serve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

// An input is something that the client holds in memory, and that a command names as if it were a file.
type input struct {
	// As says what it is: a "file" of Contents, a "list" of Numbers within a JSON document, "columns" of Rows with their Names,
	// a "histogram" of Cells or of Numbers with a Name and perhaps Variances and the Names of bins, a "matrix" of Cells or of Rows,
	// or a histogram in a file that the only one of Names addresses, "renamed" to Name.
	As                 string
	Contents           []byte
	Numbers, Variances []float64
	Name               string
	Rows               [][]float64
	Names              []string
	Cells              *root.Cells
}

// A Renamed is a histogram in a file, with the name that it is to go by.
type Renamed struct{ Spec, Name string }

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
	case "renamed":
		return Renamed{strings.Join(in.Names, ""), in.Name}, nil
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
	h := &hist.Histogram{Name: in.Name, Sums: in.Numbers, Variances: in.Variances, Labels: in.Names}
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

// countsFor returns a histogram's contents in the bins of a channel.
func (in input) countsFor(c model.Channel) ([]float64, error) {
	bins := &hist.Histogram{Name: c.Name, Edges: c.Edges, Labels: c.Labels, Sums: make([]float64, c.Bins())}
	h, err := in.histogram()
	if err == nil {
		h, err = h.InOrderOf(bins)
	}
	if err != nil {
		return nil, err
	}
	return h.Sums, h.SameBins(bins)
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
