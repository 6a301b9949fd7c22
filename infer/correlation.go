package infer

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/parallel"
)

// A Correlation matrix covers the parameters that have an error. If those are more than 300, it leaves out the ones that act on a single bin.
// If more than 1,000 remain, it keeps those of interest and those with the strongest correlations. It always has any that were asked for.
type Correlation struct {
	Names  []string    `json:"names"`
	Matrix [][]float64 `json:"matrix"`
	// Among is the number of parameters from which the strongest were chosen, or 0 if there was no such choice.
	Among int `json:"among,omitempty"`
}

// mostCorrelations is the number of parameters whose correlations may be asked for. Their JSON has half a gigabyte.
const mostCorrelations = 5000

// askedCorrelations returns the parameters that match some patterns.
func (d *diagnosis) askedCorrelations(patterns []string) ([]int, error) {
	asked, err := d.source.MatchParameters(patterns...)
	if len(asked) > mostCorrelations {
		return nil, fmt.Errorf("the option Correlations matches %d parameters, and the limit is %d; give narrower patterns", len(asked), mostCorrelations)
	}
	return asked, err
}

func (d *diagnosis) correlation(asked []int) (c Correlation, err error) {
	const mostWithBins, mostInFull = 300, 1000
	lacksError := func(i int) bool { return !(d.errors.Sigma(i) > 0) }
	shown := slices.DeleteFunc(upTo(len(d.Parameters)), lacksError)
	if len(shown) > mostWithBins {
		shown = without(shown, slices.Concat(d.Objective.Blocks()...))
	}
	if covariance, known := d.errors.Covariance.(*likelihood.Covariance); known && len(shown) > mostInFull && len(without(shown, asked)) > 0 {
		c.Among, shown = len(shown), d.mostCorrelated(shown, covariance)
		d.notes.add("of %d parameters, only those with the strongest correlations are in the matrix; the option Correlations adds others", c.Among)
	}
	shown = slices.DeleteFunc(slices.Concat(shown, asked), lacksError)
	slices.Sort(shown)
	shown = slices.Compact(shown)
	if c.Matrix, err = d.correlationRows(shown); err != nil {
		return c, err
	}
	for k, i := range shown {
		c.Names = append(c.Names, d.name(i))
		for l := range k {
			c.Matrix[l][k] = c.Matrix[k][l]
		}
		c.Matrix[k][k] = 1
	}
	return c, nil
}

// without returns the entries of a list that are not in another.
func without(list, others []int) []int {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(list), func(i int) bool {
		_, found := slices.BinarySearch(others, i)
		return found
	})
}

// correlationRows returns the correlations of some parameters with each other. Each row takes one solve.
func (d *diagnosis) correlationRows(parameters []int) ([][]float64, error) {
	rows := slices.Grow([][]float64(nil), len(parameters))[:len(parameters)]
	return rows, parallel.For(d.Context(), d.threads, len(rows), func(_, k int) error {
		column, sigma := d.errors.Column(parameters[k]), d.errors.Sigma(parameters[k])
		rows[k] = make([]float64, len(parameters))
		for l, i := range parameters {
			rows[k][l] = column[i] / (sigma * d.errors.Sigma(i))
		}
		return nil
	})
}

// mostCorrelated chooses the parameters of interest, those most correlated with each, and those with the strongest correlations of all.
func (d *diagnosis) mostCorrelated(among []int, covariance *likelihood.Covariance) (chosen []int) {
	const withInterest, inPairs = 10, 40
	choose := func(count int, score func(i int) float64) {
		scores := make([]float64, len(among))
		for k, i := range among {
			scores[k] = size(score(i))
		}
		for _, k := range descending(scores)[:count] {
			chosen = append(chosen, among[k])
		}
	}
	strongest := covariance.StrongestCorrelations()
	choose(inPairs, func(i int) float64 { return strongest[i] })
	for _, poi := range d.Objective.POIs {
		column := d.errors.Column(poi.Parameter)
		chosen = append(chosen, poi.Parameter)
		choose(1+max(withInterest/len(d.Objective.POIs), 1), func(i int) float64 { return column[i] / d.errors.Sigma(i) }) // itself first
	}
	return chosen
}
