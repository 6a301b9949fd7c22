// Package hepdata reads the tables of HEPData, as YAML and as CSV.
package hepdata

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/format/table"
)

// An axis is an independent variable. Lows and highs are empty strings where a point has no bin.
type axis struct {
	unit                string
	labels, lows, highs []string
}

// A variable is a dependent variable, with its cells still as text.
type variable struct {
	name, unit string
	qualifiers []string
	axes       []axis
	values     []string
	// errors holds the two sides of each source of error, for each value.
	errors [][][2]string
}

// entries names each variable by its heading or, where headings repeat, by the qualifiers that differ.
func entries(variables []*variable) ([]series.Entry, error) {
	if len(variables) == 0 {
		return nil, errors.New("the table has no dependent variables")
	}
	byName := map[string][]*variable{}
	for _, v := range variables {
		byName[v.name] = append(byName[v.name], v)
	}
	names := map[*variable]string{}
	for name, namesakes := range byName {
		differing := differingQualifiers(namesakes)
		for _, v := range namesakes {
			var parts []string
			if len(byName) > 1 || !slices.Contains(differing, true) {
				parts = append(parts, name)
			}
			for i, qualifier := range v.qualifiers {
				if differing[i] {
					parts = append(parts, qualifier)
				}
			}
			names[v] = strings.Join(parts, ", ")
		}
	}
	list := make([]series.Entry, len(variables))
	for i, v := range variables {
		list[i] = series.Entry{Name: names[v], Kind: "variable", Read: v.read, Matrix: v.matrix}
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
	if s.Variances, err = v.variances(s.Sums); err != nil {
		return nil, err
	}
	if len(v.axes) == 1 {
		lows, lowErr := series.Floats(v.axes[0].lows)
		highs, highErr := series.Floats(v.axes[0].highs)
		if lowErr == nil && highErr == nil {
			s.Edges, _ = hist.Edges(lows, highs) // The rows of a table need not be bins in order.
		}
	}
	s.Meaning = v.meaning(s)
	return s, nil
}

// variances adds the sources of error in quadrature. It is nil if there are none.
func (v *variable) variances(values []float64) (variances []float64, err error) {
	for i, sources := range v.errors {
		for _, sides := range sources {
			if variances == nil {
				variances = make([]float64, len(values))
			}
			var sizes [2]float64
			for k, side := range sides {
				if sizes[k], err = errorSize(side, values[i]); err != nil {
					return nil, fmt.Errorf("bin %d: the error %q is not a number", i+1, side)
				}
			}
			variances[i] += series.Variance(sizes[0], sizes[1])
		}
	}
	return variances, nil
}

// errorSize reads an error, which may be a percentage of the value, or missing on one side.
func errorSize(text string, value float64) (float64, error) {
	number, relative := strings.CutSuffix(strings.TrimSpace(text), "%")
	if number == "" || number == "-" {
		return 0, nil
	}
	size, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if relative {
		size *= value / 100
	}
	return size, err
}

// meaning judges from the heading whether the values are divided by the bins' widths.
// "Events / 50 GeV" over bins of 50 GeV is a count, and "Events / GeV" a density.
func (v *variable) meaning(s *series.Series) series.Meaning {
	heading := table.Fold(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`$\{}[]()~`, r) {
			return -1
		}
		return r
	}, strings.ReplaceAll(v.name+v.unit, " per ", "/")))
	slash := strings.LastIndexByte(heading, '/')
	per := heading[slash+1:]
	unit := strings.TrimLeft(per, "0123456789.")
	axisUnit := ""
	if len(v.axes) > 0 {
		axisUnit = table.Fold(v.axes[0].unit)
	}
	width, err := strconv.ParseFloat(per[:len(per)-len(unit)], 64)
	if err != nil {
		width = 1
	}
	divided := slash >= 0 && (err == nil || strings.HasSuffix(unit, "ev") || unit == axisUnit || strings.Contains(per, "width"))
	switch {
	case !divided && !isDerivative(heading):
		return series.Counts
	case (unit == axisUnit || unit == "" || axisUnit == "") && s.AllWidths(width):
		return series.Counts
	case unit == axisUnit && width == 1 && s.Edges != nil:
		return series.Density
	}
	return series.Unstated
}

// isDerivative recognises a folded heading such as dN/dx, \frac{d\sigma}{dm} or "pb GeV^-1".
func isDerivative(heading string) bool {
	over := strings.LastIndex(heading, "/d")
	return over > 0 && strings.Contains(heading[:over], "d") && !strings.HasPrefix(heading[over:], "/data") ||
		strings.Contains(heading, "fracd") || strings.Contains(heading, "fracmathrmd") || strings.Contains(heading, "ev^1")
}

func (v *variable) matrix() ([][]float64, error) {
	if len(v.axes) != 2 {
		return nil, fmt.Errorf("a matrix needs two independent variables, and the table has %d", len(v.axes))
	}
	values, err := series.Floats(v.values)
	if err != nil {
		return nil, err
	}
	return series.Matrix(v.axes[0].labels, v.axes[1].labels, values)
}
