// Package hepdata reads the tables of HEPData, as YAML and as CSV.
package hepdata

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/lazy"
)

// An axis is an independent variable. Lows and highs are empty strings where a point has no bin.
type axis struct {
	name, unit          string
	labels, lows, highs []string
}

// A variable is a dependent variable, with its cells still as text.
type variable struct {
	name, unit string
	qualifiers []string
	axes       []axis
	values     []string
	errors     []statedError
	// companions tells which other variables hold more of its errors. It knows this one as a column, or not at all as -1.
	companions func() (*table.Errors, error)
	column     int
}

// entries names each variable by its heading or, where headings repeat, by the qualifiers that differ.
func entries(variables []*variable) ([]series.Entry, error) {
	if len(variables) == 0 {
		return nil, errors.New("the table has no dependent variables")
	}
	byName := map[string][]*variable{}
	for _, v := range variables {
		byName[series.Fold(v.name)] = append(byName[series.Fold(v.name)], v)
	}
	names := map[*variable]string{}
	for _, namesakes := range byName {
		differing := differingQualifiers(namesakes)
		for _, v := range namesakes {
			var parts []string
			if len(byName) > 1 || !slices.Contains(differing, true) {
				parts = append(parts, v.name)
			}
			for i, qualifier := range v.qualifiers {
				if differing[i] {
					parts = append(parts, qualifier)
				}
			}
			names[v] = strings.Join(parts, ", ")
		}
	}
	companions := sync.OnceValues(func() (*table.Errors, error) { return findCompanions(variables, names) })
	list := make([]series.Entry, len(variables))
	for i, v := range variables {
		v.companions = companions
		list[i] = series.Entry{Name: names[v], Kind: "variable", Read: v.read, Matrix: v.matrix, Curve: v.curve}
	}
	return list, nil
}

func differingQualifiers(variables []*variable) (differing []bool) {
	first := variables[0].qualifiers
	for _, v := range variables {
		for i, qualifier := range v.qualifiers {
			if i == len(differing) {
				differing = append(differing, false)
			}
			differing[i] = differing[i] || i >= len(first) || qualifier != first[i]
		}
	}
	return differing
}

func (v *variable) read() (*series.Series, error) {
	s := new(series.Series)
	var err error
	if s.Sums, err = series.Floats(v.values); err != nil {
		return nil, fmt.Errorf("a bin has no value: %w", err)
	}
	if err := v.checkTotal(s.Sums); err != nil {
		return nil, err
	}
	sources, err := v.sources(s.Sums)
	if err != nil {
		return nil, err
	}
	more, err := v.companionSources(s.Sums)
	if err != nil {
		return nil, err
	}
	s.SetErrors(append(sources, more...))
	if len(v.axes) == 1 {
		lows, lowErr := series.Floats(v.axes[0].lows)
		highs, highErr := series.Floats(v.axes[0].highs)
		if lowErr == nil && highErr == nil {
			s.Edges, _ = hist.Edges(lows, highs) // The rows of a table need not be bins in order.
		}
		s.Labels = v.axes[0].names()
	}
	s.Meaning = v.meaning(s)
	return s, nil
}

// checkTotal refuses a row that would count the others' events again.
func (v *variable) checkTotal(values []float64) error {
	sum := floats.Sum(values)
	for _, a := range v.axes {
		for row, label := range a.labels {
			if table.IsTotal([]byte(label)) && table.IsSum(values[row], sum-values[row]) {
				return fmt.Errorf("the row %q is the sum of the others, and would count their events twice; delete it in a copy of the file", label)
			}
		}
	}
	return nil
}

// names returns the labels of the points if each is a name of its own, such as "SR1", and not a number or a range.
func (a axis) names() []string {
	isName := func(label string) bool {
		_, err := series.Floats([]string{label})
		return err != nil && strings.ContainsFunc(label, unicode.IsLetter)
	}
	for _, label := range a.labels {
		if !isName(label) {
			return nil
		}
	}
	return a.labels
}

// factor matches the end of "Signal x 10" or of "Signal ($\times$20)", and not a name such as X500 or x1.
var factor = lazy.Regexp(`(×|\\times|[ (]x)[\s${]*([2-9]|\d[\d.])`)

func (v *variable) meaning(s *series.Series) series.Meaning {
	if factor().MatchString(v.name + " " + v.unit) {
		return series.Scaled
	}
	axisUnit := ""
	if len(v.axes) > 0 {
		axisUnit = v.axes[0].unit
	}
	return s.MeaningOf(v.name+" "+v.unit, axisUnit, v.qualifiers...)
}

func (v *variable) matrix() ([][]float64, []string, error) {
	if len(v.axes) != 2 {
		return nil, nil, fmt.Errorf("a matrix needs two independent variables, and the table has %d", len(v.axes))
	}
	if heading := strings.ToLower(v.name + v.unit); strings.Contains(heading, "correlation") || strings.Contains(heading, "%") {
		return nil, nil, fmt.Errorf("%q holds correlations or relative errors; give the covariance in events squared", v.name)
	}
	values, err := series.Floats(v.values)
	if err != nil {
		return nil, nil, err
	}
	return series.Matrix(v.axes[0].labels, v.axes[1].labels, values)
}
