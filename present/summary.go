package present

import (
	"fmt"
	"math"
	"strings"

	"github.com/wilks-hep/wilks/load"
)

type entrySummary struct {
	Name      string      `json:"name"`
	Kind      string      `json:"kind"`
	Edges     []float64   `json:"edges,omitempty"`
	Axes      [][]float64 `json:"axes,omitempty"`
	Sums      []float64   `json:"sums,omitempty"`
	Variances []float64   `json:"variances,omitempty"`
	Total     float64     `json:"total"`
	Underflow float64     `json:"underflow"`
	Overflow  float64     `json:"overflow"`
	Remark    string      `json:"remark,omitempty"`
}

func summariseEntries(entries []load.Entry) (summaries []entrySummary) {
	for _, e := range entries {
		s := entrySummary{Name: e.Name, Kind: e.Kind, Remark: e.Remark}
		s.Total, s.Underflow, s.Overflow = math.NaN(), math.NaN(), math.NaN()
		if h := e.Histogram; h != nil {
			s.Edges, s.Axes, s.Sums, s.Variances = h.Edges, h.Axes, h.Sums, h.TotalVariances()
			s.Total, s.Underflow, s.Overflow = h.Total().Sum, h.Underflow.Sum, h.Overflow.Sum
		}
		summaries = append(summaries, s)
	}
	return summaries
}

func describeEntries(t *text, entries []entrySummary) {
	t.line("")
	t.row("Name", "Kind", "Bins", "Range", "Total", "Errors", "Remark")
	for _, e := range entries {
		if e.Sums == nil {
			t.row(e.Name, e.Kind, "-", "-", "-", "-", e.Remark)
			continue
		}
		span, errors := "-", "none"
		if e.Edges != nil {
			span = fmt.Sprintf("%.6g to %.6g", e.Edges[0], e.Edges[len(e.Sums)])
		}
		if e.Variances != nil {
			errors = "stored"
		}
		t.row(e.Name, e.Kind, e.bins(), span, e.Total, errors, e.Remark)
	}
}

func (e *entrySummary) bins() string {
	if e.Axes == nil {
		return fmt.Sprint(len(e.Sums))
	}
	var sizes []string
	for _, edges := range e.Axes {
		sizes = append(sizes, fmt.Sprint(len(edges)-1))
	}
	return strings.Join(sizes, "x")
}
