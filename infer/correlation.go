package infer

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/internal/stream"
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
	r := correlator{diagnosis: d, sigmas: make([]float64, len(d.Parameters))}
	var shown []int
	for i := range r.sigmas {
		r.sigmas[i] = d.errors.Sigma(i)
		if r.sigmas[i] > 0 {
			shown = append(shown, i)
		}
	}
	if len(shown) > mostWithBins {
		shown = without(shown, slices.Concat(d.Objective.Blocks()...))
	}
	if len(shown) > mostInFull && len(without(shown, asked)) > 0 {
		c.Among = len(shown)
		if shown, err = r.strongest(shown); err != nil {
			return c, err
		}
		d.notes.add("of %d parameters, only those with the strongest correlations are in the matrix; the option Correlations adds others", c.Among)
	}
	shown = slices.DeleteFunc(slices.Concat(shown, asked), func(i int) bool { return !(r.sigmas[i] > 0) })
	slices.Sort(shown)
	shown = slices.Compact(shown)
	if c.Matrix, err = r.rows(shown, shown); err != nil {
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

// A correlator multiplies vectors by the correlation matrix, which is never held whole.
type correlator struct {
	*diagnosis
	sigmas []float64
}

// products returns some entries of the product with each of n vectors, which fill writes.
func (r correlator) products(n int, entries []int, fill func(k int, v []float64)) ([][]float64, error) {
	found := slices.Grow([][]float64(nil), n)[:n]
	return found, parallel.For(r.Context(), r.threads, n, func(_, k int) error {
		v, product := make([]float64, len(r.sigmas)), make([]float64, len(r.sigmas))
		fill(k, v)
		for i, weight := range v {
			if weight != 0 {
				v[i] /= r.sigmas[i]
			}
		}
		r.errors.Covariance.Times(product, v)
		found[k] = make([]float64, len(entries))
		for l, i := range entries {
			found[k][l] = product[i] / r.sigmas[i]
		}
		return nil
	})
}

// rows returns the correlations of some parameters with some others.
func (r correlator) rows(parameters, others []int) ([][]float64, error) {
	return r.products(len(parameters), others, func(k int, v []float64) { v[parameters[k]] = 1 })
}

// strongest chooses the parameters of interest, those most correlated with each, and the most correlated pairs.
func (r correlator) strongest(among []int) (chosen []int, err error) {
	const perInterest, mostSuspects = 10, 30
	scores, err := r.sketch(among)
	if err != nil {
		return nil, err
	}
	for _, poi := range r.Objective.POIs {
		if r.sigmas[poi.Parameter] > 0 {
			chosen = append(chosen, poi.Parameter)
		}
	}
	ofInterest := len(chosen)
	for _, k := range descending(scores)[:mostSuspects] {
		chosen = append(chosen, among[k])
	}
	rows, err := r.rows(chosen, among)
	if err != nil {
		return nil, err
	}
	for k, row := range rows {
		for l, correlation := range row {
			row[l] = math.Abs(correlation)
		}
		partners := 1
		if k < ofInterest {
			partners = max(perInterest/ofInterest, 1)
		}
		for _, l := range descending(row)[:1+partners] { // the first is the parameter itself
			chosen = append(chosen, among[l])
		}
	}
	return chosen, nil
}

// sketch estimates each parameter's strongest correlation. It deals the parameters into buckets, and adds up the correlations with each
// bucket under random signs, in which weak ones cancel (Charikar, Chen and Farach-Colton's count sketch). Neighbours, which are
// the likeliest to be correlated, never share a bucket.
func (r correlator) sketch(among []int) ([]float64, error) {
	const buckets = 31
	rng, signs := stream.New(0), make([]float64, len(among))
	for l := range signs {
		signs[l] = float64(2*rng.IntN(2) - 1)
	}
	sums, err := r.products(buckets, among, func(bucket int, v []float64) {
		for l := bucket; l < len(among); l += buckets {
			v[among[l]] = signs[l]
		}
	})
	if err != nil {
		return nil, err
	}
	scores := make([]float64, len(among))
	for l := range scores {
		sums[l%buckets][l] -= signs[l]
		for _, sum := range sums {
			scores[l] = size(scores[l], sum[l])
		}
	}
	return scores, nil
}
