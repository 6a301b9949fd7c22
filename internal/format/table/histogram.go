package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/hist"
)

// edgeNames pairs the headings of the bins' lower and upper edges.
var edgeNames = [...][2]string{
	{"low", "high"}, {"lo", "hi"}, {"lower", "upper"}, {"min", "max"}, {"left", "right"}, {"from", "to"}, {"start", "end"},
	{"lowedge", "highedge"}, {"loweredge", "upperedge"}, {"lowedge", "upedge"},
}

// Histograms lists the columns of numbers other than the bin edges.
func (t *Table) Histograms() []string {
	var names []string
	for column, name := range t.names {
		if column != t.low && column != t.high && t.IsNumeric(column) {
			names = append(names, name)
		}
	}
	return names
}

// Histogram returns a column with a row per bin. Its edges come from the columns "low" and "high",
// and its errors from "NAME_error" or "NAME_sumw2", where the table has those or their like.
func (t *Table) Histogram(name string) (*hist.Histogram, error) {
	column, err := t.Column(name)
	if err != nil {
		return nil, err
	}
	h := &hist.Histogram{Name: t.names[column]}
	if h.Sums, err = t.Numbers(column); err != nil {
		return nil, err
	}
	if h.Variances, err = t.variances(column); err != nil {
		return nil, err
	}
	if h.Edges, err = t.edges(); err != nil {
		return nil, err
	}
	if err := h.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", t.source, err)
	}
	return h, nil
}

func (t *Table) variances(column int) ([]float64, error) {
	own := bare(t.names[column])
	for _, suffix := range []string{"sumw2", "variance", "error", "errors", "err", "uncertainty", "unc", "stat", "staterror"} {
		found := t.Find(own + suffix)
		if next := column + 1; found < 0 && next < len(t.names) && bare(t.names[next]) == suffix {
			found = next
		}
		if found < 0 {
			continue
		}
		if _, unit := SplitUnit(t.names[found]); unit == "%" {
			return nil, fmt.Errorf("%s: column %q is in percent; give errors in events", t.source, t.names[found])
		}
		values, err := t.Numbers(found)
		for row, x := range values {
			if x < 0 {
				return nil, t.Errorf(row, "column %q is negative", t.names[found])
			}
			if suffix != "sumw2" && suffix != "variance" {
				values[row] = x * x
			}
		}
		return values, err
	}
	return nil, nil
}

// edgeColumns finds a pair such as "low" and "high", or returns -1 twice. A pair with
// a prefix, such as "mass_low", counts only if its first bin ends where the second begins.
func (t *Table) edgeColumns() (low, high int) {
	for low, name := range t.names {
		heading := bare(name)
		for _, pair := range edgeNames {
			prefix, isLow := strings.CutSuffix(heading, pair[0])
			if !isLow {
				continue
			}
			high := t.Find(prefix + pair[1])
			if high >= 0 && (prefix == "" || prefix == "x" || prefix == "bin" || len(t.rows) > 1 && t.Text(0, high) == t.Text(1, low)) {
				return low, high
			}
		}
	}
	return -1, -1
}

// edges returns nil if the table has none, or if its bins leave gaps or have no end.
func (t *Table) edges() ([]float64, error) {
	if t.low < 0 || isInfinite(t.Text(0, t.low)) || isInfinite(t.Text(len(t.rows)-1, t.high)) {
		return nil, nil
	}
	lows, err := t.Numbers(t.low)
	if err != nil {
		return nil, err
	}
	highs, err := t.Numbers(t.high)
	if err != nil {
		return nil, err
	}
	edges, err := hist.Edges(lows, highs)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.source, err)
	}
	return edges, nil
}

func isInfinite(cell string) bool {
	return slices.Contains([]string{"inf", "infinity", "∞"}, strings.ToLower(strings.TrimLeft(cell, "+-")))
}
