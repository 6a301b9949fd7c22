// Package series holds what the text formats of histograms have in common:
// named entries, values that may be densities, and matrices in long form.
package series

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Series is a histogram as a file stores it.
type Series struct {
	hist.Histogram
	Meaning Meaning
}

// Meaning says how stored values relate to the contents of bins.
type Meaning int

const (
	// Counts are the contents.
	Counts Meaning = iota
	// Density is the contents divided by the bin's width.
	Density
	// Unstated is either: the file does not say.
	Unstated
	// Scaled is either of those times a factor that the name states, as a signal is enlarged for a plot.
	Scaled
)

// Volumes returns each bin's width, or its area in two dimensions. It is nil without edges.
func (s *Series) Volumes() []float64 {
	axes := s.Axes
	if s.Edges != nil {
		axes = [][]float64{s.Edges}
	}
	if axes == nil {
		return nil
	}
	volumes := []float64{1}
	for _, edges := range axes {
		var next []float64
		for i := 1; i < len(edges); i++ {
			for _, volume := range volumes {
				next = append(next, volume*(edges[i]-edges[i-1]))
			}
		}
		volumes = next
	}
	return volumes
}

// AllWidths reports whether every bin has the given width, so that a density per that width is a count.
func (s *Series) AllWidths(width float64) bool {
	volumes := s.Volumes()
	return volumes != nil && !slices.ContainsFunc(volumes, func(v float64) bool { return math.Abs(v-width) > 1e-4*width })
}

// Integrate returns the contents of the bins, taking the values as a density per the given width.
func (s *Series) Integrate(per float64) (*hist.Histogram, error) {
	volumes := s.Volumes()
	if volumes == nil {
		return nil, errors.New("a density needs bins with edges and no gaps between them")
	}
	h := s.ScaleBins(func(bin int) float64 { return 1 / per * volumes[bin] })
	h.Underflow, h.Overflow = hist.Bin{}, hist.Bin{} // They have no width.
	return h, nil
}

// An Entry is one object of a file, which is decoded only if it is asked for.
type Entry struct {
	Name string
	// Kind is the format's own word for the object's type.
	Kind string
	Read func() (*Series, error)
	// Matrix, if not nil, reads the object as a square matrix, with the labels of its bins.
	Matrix func() ([][]float64, []string, error)
	// Curve, if not nil, reads the object as a line through points.
	Curve func() (*Curve, error)
}

// Fold returns a name in lower case, without spaces and a leading slash.
func Fold(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.TrimPrefix(name, "/")), ""))
}

// An Index finds the entries of a file by name.
type Index struct {
	All    []Entry
	byName map[string][]int
}

// NewIndex indexes some entries.
func NewIndex(entries []Entry) Index {
	x := Index{entries, make(map[string][]int, len(entries))}
	for i, e := range entries {
		x.byName[Fold(e.Name)] = append(x.byName[Fold(e.Name)], i)
	}
	return x
}

// Names lists the entries.
func (x Index) Names() (names []string) {
	for _, e := range x.All {
		names = append(names, e.Name)
	}
	return names
}

// Find returns the entry that has a name: exactly; else without regard to case, spaces and
// a leading slash; else as its number, from 1. The empty name finds the only entry.
func (x Index) Find(name string) (Entry, error) {
	found := x.byName[Fold(name)]
	if exact := slices.DeleteFunc(slices.Clone(found), func(i int) bool { return x.All[i].Name != name }); len(exact) > 0 {
		found = exact
	}
	switch number, _ := strconv.Atoi(name); {
	case len(found) > 1:
		return Entry{}, fmt.Errorf("histograms %d and %d are both called %q; give the number of one", found[0]+1, found[1]+1, name)
	case len(found) == 1:
		return x.All[found[0]], nil
	case number >= 1 && number <= len(x.All):
		return x.All[number-1], nil
	case name == "" && len(x.All) == 1:
		return x.All[0], nil
	case name == "":
		return Entry{}, fmt.Errorf("name a histogram after a colon; %s", suggest.Phrase("", x.Names()))
	}
	return Entry{}, fmt.Errorf("there is no histogram %q; %s", name, suggest.Phrase(name, x.Names()))
}

// Variance symmetrises an error: it is the square of the mean of the two sides' sizes.
func Variance(down, up float64) float64 {
	mean := (math.Abs(down) + math.Abs(up)) / 2
	return mean * mean
}

// Floats parses the numbers of a line, which may be NaN or infinite.
func Floats(fields []string) ([]float64, error) {
	values := make([]float64, len(fields))
	for i, field := range fields {
		var err error
		if values[i], err = quantity.Float(field); err != nil {
			return nil, fmt.Errorf("%q is not a number", field)
		}
	}
	return values, nil
}
