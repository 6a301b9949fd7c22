package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/lazy"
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
		if column != t.low && column != t.high && t.isNumeric(column) {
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

// otherYields matches an ending that tells of a signal point, a region or a stage of a fit, and so of no source of error.
var otherYields = lazy.Regexp(`(?i)\d\d|^\W*\pL?\d|^\W*([scv]r|(ee|mumu|emu|high|low|hi|lo|pre_?fit|post_?fit|raw|entries|total|events)\b)`)

// factorName matches the folded heading of a factor that any column may or may not include.
var factorName = lazy.Regexp(`^(kfactor|sf|scalefactor|weight|efficiency)$`)

// Relatives returns the unused columns that are named after a histogram that was read, as "top_btag" is after "top", and
// that may be its errors or variations; and any factors. Those with errors of their own are not, nor are parts that add up to it.
func (t *Table) Relatives(name string) (names []string) {
	if t.namedAfter == nil {
		t.namedAfter = map[string][]int{}
		for _, column := range t.errors.values {
			heading := t.names[column]
			if factorName().MatchString(bare(heading)) {
				t.namedAfter[""] = append(t.namedAfter[""], column)
			}
			for i, letter := range heading[:min(len(heading), longestName)] {
				if stem := Fold(heading[:i]); stem != "" && strings.ContainsRune("_-. ([", letter) && !otherYields().MatchString(heading[i+1:]) {
					t.namedAfter[stem] = append(t.namedAfter[stem], column)
				}
			}
		}
	}
	own, _ := t.Column(name)
	parts := 0.0
	for _, column := range slices.Compact(slices.Concat(t.namedAfter[Fold(withoutUnit(t.names[own]))], t.namedAfter[""])) {
		if column == own {
			continue
		}
		values := t.anyNumbers(column)
		parts += floats.Sum(values)
		if t.use(column) == Unstated && t.errors.of[column] == nil && floats.Norm(values, 1) > 0 {
			names = append(names, t.names[column])
		}
	}
	if len(names) > 1 && IsSum(floats.Sum(t.anyNumbers(own)), parts) {
		return nil
	}
	return names
}

// binLabels returns the cells of a column of names such as "region", or of a first column of text. It is nil if there is neither.
func (t *Table) binLabels() []string {
	for column, name := range t.names {
		if isLabel(name) && areLabels(t.columns[column]) {
			return t.columns[column]
		}
	}
	if t.low < 0 && !IsRemark(t.names[0]) && areLabels(t.columns[0]) {
		return t.columns[0]
	}
	return nil
}

func areLabels(cells []string) bool {
	return !HasNumber(cells) && !slices.Contains(cells, "") && len(slices.Compact(slices.Sorted(slices.Values(cells)))) == len(cells)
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
			if high >= 0 && (prefix == "" || prefix == "x" || prefix == "bin" || t.Rows() > 1 && t.Text(0, high) == t.Text(1, low)) {
				return low, high
			}
		}
	}
	return -1, -1
}

// edges returns nil if the table has none, or if its bins leave gaps or have no end.
func (t *Table) edges() ([]float64, error) {
	if t.low < 0 || isInfinite(t.Text(0, t.low)) || isInfinite(t.Text(t.Rows()-1, t.high)) {
		return nil, nil
	}
	lows, lowErr := t.Numbers(t.low)
	highs, highErr := t.Numbers(t.high)
	if err := cmp.Or(lowErr, highErr); err != nil {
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
