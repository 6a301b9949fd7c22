package dist

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
)

// Multinomial counts how many of N trials fall in each category. The chances P add up to 1.
type Multinomial struct {
	N float64
	P []float64
}

// LogPDF returns the logarithm of the chance of exactly these counts.
func (d Multinomial) LogPDF(counts []float64) float64 {
	if len(counts) != len(d.P) || floats.Sum(counts) != d.N {
		return math.Inf(-1)
	}
	sum := -logPoisson(d.N, d.N) // independent Poisson counts, given their total
	for i, k := range counts {
		sum += Poisson{d.N * d.P[i]}.LogPDF(k)
	}
	return sum
}

// Marginal returns the distribution of the count in category i.
func (d Multinomial) Marginal(i int) Binomial { return Binomial{d.N, d.P[i]} }

// Covariance returns the covariance of the counts in categories i and j.
func (d Multinomial) Covariance(i, j int) float64 {
	if i == j {
		return d.Marginal(i).Moments().Variance
	}
	return -d.N * d.P[i] * d.P[j]
}

// Rand draws the counts.
func (d Multinomial) Rand(r *rand.Rand) []float64 {
	counts := floats.CumSum(make([]float64, len(d.P)), d.P) // each is read before it is replaced
	for i, left := len(counts)-1, d.N; i >= 0; i-- {
		if counts[i] > 0 {
			counts[i] = Binomial{left, d.P[i] / counts[i]}.Rand(r)
			left -= counts[i]
		}
	}
	return counts
}

// A MultiNormal is a multivariate normal distribution.
type MultiNormal struct {
	normal *distmv.Normal
}

var errCovariance = errors.New("the covariance must be a symmetric, positive definite matrix with a row for each variable")

// NewMultiNormal returns the normal distribution with a mean and a covariance.
func NewMultiNormal(mean []float64, covariance [][]float64) (*MultiNormal, error) {
	n := len(mean)
	if n == 0 || len(covariance) != n || slices.ContainsFunc(covariance, func(row []float64) bool { return len(row) != n }) {
		return nil, errCovariance
	}
	full := mat.NewDense(n, n, slices.Concat(covariance...))
	for i := range n {
		for j := range i {
			if !(math.Abs(full.At(i, j)-full.At(j, i)) <= 1e-12*math.Sqrt(full.At(i, i)*full.At(j, j))) {
				return nil, errCovariance
			}
		}
	}
	return multiNormal(distmv.NewNormal(mean, mat.NewSymDense(n, full.RawMatrix().Data), nil))
}

func multiNormal(normal *distmv.Normal, ok bool) (*MultiNormal, error) {
	if !ok {
		return nil, errCovariance
	}
	return &MultiNormal{normal}, nil
}

// Mean returns the mean of each variable.
func (d *MultiNormal) Mean() []float64 { return d.normal.Mean(nil) }

// Covariance returns the covariance matrix.
func (d *MultiNormal) Covariance() [][]float64 {
	var matrix mat.SymDense
	d.normal.CovarianceMatrix(&matrix)
	rows := make([][]float64, d.normal.Dim())
	for i := range rows {
		rows[i] = mat.Row(nil, i, &matrix)
	}
	return rows
}

// LogPDF returns the logarithm of the density at x, which has an entry for each variable.
func (d *MultiNormal) LogPDF(x []float64) float64 { return d.normal.LogProb(x) }

// Rand draws a vector.
func (d *MultiNormal) Rand(r *rand.Rand) []float64 {
	x := make([]float64, d.normal.Dim())
	for i := range x {
		x[i] = r.NormFloat64()
	}
	return d.normal.TransformNormal(x, x)
}

// Component returns the distribution of variable i alone.
func (d *MultiNormal) Component(i int) Normal {
	one := d.normal.MarginalNormalSingle(i, nil)
	return Normal{one.Mu, one.Sigma}
}

// Marginal returns the joint distribution of the variables with the given indices.
func (d *MultiNormal) Marginal(indices ...int) (*MultiNormal, error) {
	if !d.distinct(indices) {
		return nil, errors.New("a marginal needs the indices of one or more different variables")
	}
	return multiNormal(d.normal.MarginalNormal(indices, nil))
}

// Given returns the distribution of the other variables when those with the given indices have these values.
func (d *MultiNormal) Given(indices []int, values []float64) (*MultiNormal, error) {
	if !d.distinct(indices) || len(values) != len(indices) || len(indices) == d.normal.Dim() {
		return nil, errors.New("a conditional needs one value each for some of the variables, but not for all")
	}
	return multiNormal(d.normal.ConditionNormal(indices, values, nil))
}

func (d *MultiNormal) distinct(indices []int) bool {
	set := slices.Compact(slices.Sorted(slices.Values(indices)))
	return len(set) > 0 && len(set) == len(indices) && set[0] >= 0 && set[len(set)-1] < d.normal.Dim()
}
