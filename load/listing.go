package load

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/internal/format/series"
)

// An EntrySummary is one object in a file of histograms, with its values as the file stores them.
// It has no Sums if it cannot be read as a histogram.
type EntrySummary struct {
	// Name is what follows the file's path and a colon, and Kind the format's own word for its type, such as TH1D.
	Name      string      `json:"name"`
	Kind      string      `json:"kind"`
	Edges     []float64   `json:"edges,omitempty"`
	Axes      [][]float64 `json:"axes,omitempty"`
	Sums      []float64   `json:"sums,omitempty"`
	Variances []float64   `json:"variances,omitempty"`
	Total     float64     `json:"total"`
	Underflow float64     `json:"underflow"`
	Overflow  float64     `json:"overflow"`
	// Remark says why it cannot be read, or what else to know of it, such as that its values may be densities.
	Remark string `json:"remark,omitempty"`
}

var meanings = map[series.Meaning]string{
	series.Density:  "a density, multiplied by the bin width in use",
	series.Unstated: "needs :counts or :density",
	series.Scaled:   "scaled, so needs :counts or :density",
}

func remarkOn(name, kind, remark string) EntrySummary {
	return EntrySummary{Name: name, Kind: kind, Total: math.NaN(), Underflow: math.NaN(), Overflow: math.NaN(), Remark: remark}
}

func (s *source) summarise(name, kind string, h *series.Series, err error) EntrySummary {
	if err != nil {
		reason := strings.TrimLeft(strings.TrimPrefix(err.Error(), s.name), ":, ")
		return remarkOn(name, kind, strings.TrimPrefix(reason, strconv.Quote(name)+": "))
	}
	return EntrySummary{name, kind, h.Edges, h.Axes, h.Sums, h.TotalVariances(), h.Total().Sum, h.Underflow.Sum, h.Overflow.Sum, meanings[h.Meaning]}
}

func (s *source) list() (entries []EntrySummary) {
	switch {
	case s.root != nil:
		for _, o := range s.root.Objects() {
			entries = append(entries, s.summariseObject(o))
		}
	case s.table != nil:
		for _, name := range s.names() {
			h, err := s.table.Histogram(name)
			entries = append(entries, s.summarise(name, "column", h, err))
		}
	default:
		for _, e := range s.entries.All {
			h, err := s.readEntry(e)
			entries = append(entries, s.summarise(e.Name, e.Kind, h, err))
		}
	}
	return entries
}

func (s *source) summariseObject(o root.Object) EntrySummary {
	switch {
	case o.Err != nil:
		return s.summarise(o.Name, o.Class, nil, o.Err)
	case o.IsCopy:
		return remarkOn(o.Name, o.Class, "drawn here, and also stored on its own")
	case o.IsContainer():
		return remarkOn(o.Name, o.Class, "any histograms in it follow")
	case o.IsHistogram():
		h, err := s.read(o.Name, settings{})
		e := s.summarise(o.Name, o.Class, h, err)
		if err == nil && o.Cycles > 1 {
			e.Remark = fmt.Sprintf("the latest of %d cycles; add ;1 to its name for the first", o.Cycles)
		}
		return e
	case o.IsTree():
		rows, branches, err := s.root.Branches(o.Name)
		if err != nil {
			return s.summarise(o.Name, o.Class, nil, err)
		}
		return remarkOn(o.Name, o.Class, fmt.Sprintf("%d entries; flat branches: %s", rows, strings.Join(branches, ", ")))
	}
	return remarkOn(o.Name, o.Class, "not a histogram")
}
