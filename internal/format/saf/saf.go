// Package saf reads the histograms and cutflows of MadAnalysis 5.
//
// SAF keeps positive and negative weights in two columns, and the sum of squared weights only for
// a whole histogram. A bin's variance is taken as its share of that sum, which is exact where
// the weights are of one size.
package saf

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/series"
)

// Detect reports whether text begins as a SAF file does.
func Detect(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "<SAFheader>")
}

// An element is the lines between a pair of tags, by the inner tag that holds them.
type element struct {
	tag      string
	line     int
	name     string
	sections map[string][][]string
}

const maxSize = 64 << 20

// Parse lists the histograms of a file. Its counters, if any, are the bins of one called "cutflow".
func Parse(text string) ([]series.Entry, error) {
	if len(text) > maxSize {
		return nil, fmt.Errorf("a SAF file may have at most %d MiB", maxSize>>20)
	}
	elements, err := split(text)
	if err != nil {
		return nil, err
	}
	var entries []series.Entry
	var counters []*element
	for _, e := range elements {
		switch e.tag {
		case "Histo", "HistoLogX", "HistoFrequency":
			entries = append(entries, series.Entry{Name: e.name, Kind: e.tag, Read: e.histogram})
		case "InitialCounter", "Counter":
			counters = append(counters, e)
		}
	}
	if counters != nil {
		entries = append(entries, series.Entry{Name: "cutflow", Kind: "Counter", Read: func() (*series.Series, error) { return cutflow(counters) }})
	}
	return entries, nil
}

func split(text string) ([]*element, error) {
	var elements []*element
	var open []string
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		switch isTag := strings.HasPrefix(line, "<") && strings.HasSuffix(line, ">"); {
		case line == "" || line[0] == '#':
		case isTag && line[1] == '/':
			if len(open) == 0 || line != "</"+open[len(open)-1]+">" {
				return nil, fmt.Errorf("line %d: %q closes a tag that is not open", number, line)
			}
			open = open[:len(open)-1]
		case isTag:
			if open = append(open, line[1:len(line)-1]); len(open) == 1 {
				elements = append(elements, &element{tag: open[0], line: number, sections: map[string][][]string{}})
			}
		case len(open) > 0:
			elements[len(elements)-1].add(open[len(open)-1], line)
		}
	}
	if len(open) > 0 || len(elements) == 0 || elements[len(elements)-1].tag != "SAFfooter" {
		return nil, errors.New("it does not end with </SAFfooter>; the file is cut short")
	}
	return elements, nil
}

func (e *element) add(section, line string) {
	if quoted, isName := strings.CutPrefix(line, `"`); isName && e.name == "" {
		e.name, _, _ = strings.Cut(quoted, `"`)
		return
	}
	line, _, _ = strings.Cut(line, "#")
	e.sections[section] = append(e.sections[section], strings.Fields(line))
}

// weights holds the sizes of the positive and of the negative weights' sums.
type weights struct {
	positive, negative float64
}

// pairs reads the two weights of each line of a section, which must have at least so many.
func (e *element) pairs(section string, least int) ([]weights, error) {
	lines := e.sections[section]
	if len(lines) < least {
		return nil, fmt.Errorf("line %d: <%s> has %d lines, and needs %d", e.line, section, len(lines), least)
	}
	pairs := make([]weights, len(lines))
	for i, fields := range lines {
		if e.tag == "HistoFrequency" && section == "Data" && len(fields) > 0 {
			fields = fields[1:] // The label.
		}
		if len(fields) != 2 {
			return nil, fmt.Errorf("line %d: each line of <%s> needs two weights, the positive and the negative; a file with several sets of weights is not read", e.line, section)
		}
		values, err := series.Floats(fields)
		if err != nil {
			return nil, fmt.Errorf("line %d: in <%s>, %w", e.line, section, err)
		}
		pairs[i] = weights{values[0], math.Abs(values[1])}
	}
	return pairs, nil
}

func (e *element) histogram() (*series.Series, error) {
	data, err := e.pairs("Data", 1)
	if err != nil {
		return nil, err
	}
	if e.tag == "HistoFrequency" {
		return e.frequencies(data)
	}
	s := new(series.Series)
	statistics, err := e.pairs("Statistics", 5)
	if err != nil {
		return nil, err
	}
	if s.Edges, err = e.edges(len(data) - 2); err != nil {
		return nil, fmt.Errorf("line %d: %w", e.line, err)
	}
	sum, squares := statistics[3], statistics[4]
	for i, w := range data {
		bin := hist.Bin{
			Sum:      w.positive - w.negative,
			Variance: share(w.positive, sum.positive)*squares.positive + share(w.negative, sum.negative)*squares.negative,
		}
		switch i {
		case 0:
			s.Underflow = bin
		case len(data) - 1:
			s.Overflow = bin
		default:
			s.Sums, s.Variances = append(s.Sums, bin.Sum), append(s.Variances, bin.Variance)
		}
	}
	return s, nil
}

// frequencies reads a histogram with a line for each value that occurred. It stores no squared weights,
// so each entry is taken to have the mean weight of those of its sign.
func (e *element) frequencies(data []weights) (*series.Series, error) {
	statistics, err := e.pairs("Statistics", 0)
	if err != nil {
		return nil, err
	}
	s := new(series.Series)
	for i, w := range data {
		s.Labels = append(s.Labels, e.sections["Data"][i][0])
		s.Sums = append(s.Sums, w.positive-w.negative)
		if len(statistics) >= 4 { // The earliest versions count only the events.
			entries, sum := statistics[2], statistics[3]
			s.Variances = append(s.Variances, w.positive*share(sum.positive, entries.positive)+w.negative*share(sum.negative, entries.negative))
		}
	}
	return s, nil
}

func share(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

// edges reads the line "nbins xmin xmax", which must agree with the data.
func (e *element) edges(bins int) ([]float64, error) {
	description := e.sections["Description"]
	if len(description) == 0 || len(description[0]) != 3 {
		return nil, errors.New("<Description> lacks the line with the number of bins and their range")
	}
	values, err := series.Floats(description[0])
	if err != nil {
		return nil, err
	}
	if bins < 1 || values[0] != float64(bins) {
		return nil, fmt.Errorf("<Description> states %g bins, but <Data> has %d", values[0], bins)
	}
	low, high := values[1], values[2]
	if e.tag == "Histo" {
		return hist.Uniform(bins, low, high), nil
	}
	edges := hist.Uniform(bins, 0, 1)
	for i, fraction := range edges {
		edges[i] = low * math.Pow(high/low, fraction)
	}
	return edges, nil
}

// cutflow reads counters, each of which gives its entries, weights and squared weights.
func cutflow(counters []*element) (*series.Series, error) {
	s := new(series.Series)
	for _, e := range counters {
		lines, err := e.pairs(e.tag, 3)
		if err != nil {
			return nil, err
		}
		s.Sums = append(s.Sums, lines[1].positive-lines[1].negative)
		s.Variances = append(s.Variances, lines[2].positive+lines[2].negative)
	}
	return s, nil
}
