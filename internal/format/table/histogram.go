package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/series"
)

// edgeNames pairs the headings of the bins' lower and upper edges.
var edgeNames = [...][2]string{
	{"low", "high"}, {"lo", "hi"}, {"lower", "upper"}, {"min", "max"}, {"left", "right"}, {"from", "to"}, {"start", "end"},
	{"lowedge", "highedge"}, {"loweredge", "upperedge"}, {"lowedge", "upedge"}, {"low", "up"},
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

// Histogram returns a column with a row per bin. Its edges come from the columns "low" and "high", its labels
// from a column of names, and its errors from "NAME_stat" and "NAME_syst", where the table has those or their like.
func (t *Table) Histogram(name string) (*series.Series, error) {
	column, err := t.Column(name)
	if err != nil {
		return nil, err
	}
	if t.errors == nil {
		t.errors, t.labels = t.histogramErrors(), t.binLabels()
	}
	h := &series.Series{Histogram: hist.Histogram{Name: t.names[column], Labels: t.labels}}
	if h.Sums, err = t.Numbers(column); err != nil {
		return nil, err
	}
	sources, err := t.errors.Sources(column, h.Sums)
	if err != nil {
		return nil, err
	}
	h.SetErrors(sources)
	if h.Edges, err = t.edges(); err != nil {
		return nil, err
	}
	h.Meaning = h.MeaningOf(h.Name, t.Unit(t.low))
	if err := h.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", t.source, err)
	}
	return h, nil
}

// binLabels returns the cells of a column of names such as "region", or of a first column of text. It is nil if there is neither.
func (t *Table) binLabels() []string {
	for _, isWanted := range []func(column int) bool{
		func(column int) bool { return isLabel(t.names[column]) },
		func(column int) bool { return column == 0 && t.low < 0 && !IsRemark(t.names[0]) },
	} {
		for column := range t.names {
			if !isWanted(column) {
				continue
			}
			labels := t.Texts(column)
			if !slices.ContainsFunc(labels, isNumber) && !slices.Contains(labels, "") && len(slices.Compact(slices.Sorted(slices.Values(labels)))) == len(labels) {
				return labels
			}
		}
	}
	return nil
}

// edgeColumns finds a pair such as "low" and "high", or returns -1 twice. A pair with
// a prefix, such as "mass_low", counts only if its first bin ends where the second begins.
func (t *Table) edgeColumns() (low, high int) {
	for low, name := range t.names {
		heading := bare(name)
		for _, pair := range edgeNames {
			prefix, isLow := strings.CutSuffix(heading, pair[0])
			if !isLow || senseOf(t.words(low)).has(surelyError) {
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
