package sample

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Joint holds the means and the second moments of several variables.
type Joint struct {
	Means []float64 `json:"means"`
	// Covariance has the effective number of rows, less one, in the denominator.
	Covariance  [][]float64 `json:"covariance"`
	Correlation [][]float64 `json:"correlation"`
}

// NewJoint returns the moments of columns whose rows belong together.
func NewJoint(columns [][]float64, w Weights) (*Joint, error) {
	if len(columns) == 0 || slices.ContainsFunc(columns, func(c []float64) bool { return len(c) != len(columns[0]) }) {
		return nil, errors.New("a covariance needs columns of one length")
	}
	weights, size, err := w.scaled(len(columns[0]))
	if err != nil {
		return nil, err
	}
	if !(size > 1) {
		return nil, errors.New("a covariance needs at least two rows")
	}
	j := &Joint{Covariance: square(len(columns))}
	for a, column := range columns {
		j.Means = append(j.Means, stat.Mean(column, weights))
		for b := range a + 1 {
			j.Covariance[a][b] = stat.Covariance(column, columns[b], weights)
			j.Covariance[b][a] = j.Covariance[a][b]
		}
	}
	j.Correlation = Correlation(j.Covariance)
	return j, nil
}

// Correlation returns the correlation matrix of a covariance matrix. It is NaN for a constant variable.
func Correlation(covariance [][]float64) [][]float64 {
	correlation := square(len(covariance))
	for i, row := range covariance {
		for j, c := range row {
			r := c / (math.Sqrt(covariance[i][i]) * math.Sqrt(covariance[j][j]))
			correlation[i][j] = min(max(r, -1), 1)
			if i == j && r > 0 {
				correlation[i][j] = 1
			}
		}
	}
	return correlation
}

// A Linear function is Offset plus the dot product of Coefficients and its argument.
type Linear struct {
	Offset       float64   `json:"offset"`
	Coefficients []float64 `json:"coefficients"`
}

// Apply returns the function's value in each row, given a column for each variable.
func (l Linear) Apply(columns [][]float64) []float64 {
	values := slices.Repeat([]float64{l.Offset}, len(columns[0]))
	for i, column := range columns {
		floats.AddScaled(values, l.Coefficients[i], column)
	}
	return values
}

// Fisher returns the linear function that best separates two samples: positive for a, negative for
// b, and zero half way. The separation is the distance between its two means, over the quadrature
// sum of its two standard deviations (Fisher, Ann. Eugen. 7 (1936) 179).
func Fisher(a, b *Joint) (discriminant Linear, separation float64, err error) {
	n := len(a.Means)
	if len(b.Means) != n {
		return Linear{}, 0, errors.New("the two samples must have the same variables")
	}
	within := square(n)
	for i, row := range within {
		floats.AddTo(row, a.Covariance[i], b.Covariance[i])
	}
	gap := floats.SubTo(make([]float64, n), a.Means, b.Means)
	w, err := solve(within, gap)
	if err != nil {
		return Linear{}, 0, err
	}
	return Linear{-(floats.Dot(w, a.Means) + floats.Dot(w, b.Means)) / 2, w}, math.Sqrt(floats.Dot(w, gap)), nil
}

// solve returns inverse(covariance) v. It works on the correlations, so that units do not matter.
func solve(covariance [][]float64, v []float64) ([]float64, error) {
	n := len(v)
	var factor mat.Cholesky
	if n == 0 || !factor.Factorize(mat.NewSymDense(n, slices.Concat(Correlation(covariance)...))) || !(factor.Cond() < 1e12) {
		return nil, errors.New("a variable is constant, or a linear combination of the others; leave it out")
	}
	sigmas := make([]float64, n)
	for i := range sigmas {
		sigmas[i] = math.Sqrt(covariance[i][i])
	}
	x := floats.DivTo(make([]float64, n), v, sigmas)
	vector := mat.NewVecDense(n, x)
	err := factor.SolveVecTo(vector, vector)
	floats.Div(x, sigmas)
	return x, err
}

func square(n int) [][]float64 { return slices.Collect(slices.Chunk(make([]float64, n*n), max(n, 1))) }
