package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Covariance describes the total background of a simplified likelihood, in the histograms' own bins.
//
// Bin i expects a_i + b_i t_i + c_i t_i^2 events, where the t are correlated unit Gaussians and
// a, b and c match the mean, the covariance and the third moments.
type Covariance struct {
	Matrix [][]float64
	// ThirdMoments holds each bin's third central moment. Without them, c is zero.
	ThirdMoments []float64
	// Labels names the rows, which are then matched by label to labelled bins. It may be nil.
	Labels []string
}

// maxCovarianceBins bounds the cubic cost of a covariance.
const maxCovarianceBins = 2000

// correlate turns each column of the covariance's Cholesky factor into a symmetric Shape.
func (b builder) correlate(samples []Sample) error {
	background := &samples[0]
	if len(samples) > 1 || background.Shapes != nil {
		return errors.New("a covariance describes the total background; give that as one sample without shape systematics")
	}
	bins, err := b.covarianceBins()
	if err != nil {
		return fmt.Errorf("covariance: %w", err)
	}
	matrix := b.binnedCovariance(bins)
	b.raiseToStored(matrix)
	if b.Covariance.ThirdMoments != nil {
		if err := b.skew(background, matrix, bins); err != nil {
			return fmt.Errorf("third moments: %w", err)
		}
	}
	columns, err := choleskyColumns(matrix)
	if err != nil {
		return err
	}
	for i, column := range columns {
		if column == nil {
			continue
		}
		name := "covariance_" + b.Name + "_" + strconv.Itoa(i+1)
		b.model.Parameters = append(b.model.Parameters, Parameter{
			Name: name, Min: math.Inf(-1), Max: math.Inf(1), Constraint: Constraint{Shape: Gaussian, Sigma: 1},
		})
		background.Shapes = append(background.Shapes, Shape{
			Parameter: name,
			Up:        floats.AddTo(make([]float64, len(column)), background.Yields, column),
			Down:      floats.SubTo(make([]float64, len(column)), background.Yields, column),
		})
	}
	return nil
}

// raiseToStored keeps the diagonal from falling below the variances that the background stores.
func (b builder) raiseToStored(matrix [][]float64) {
	const rounding = 1.1 // An error that is published to two digits may be 5% off.
	stored, correlated := b.storedVariances()
	floats.Add(stored, correlated)
	var raised []int
	for i, variance := range stored {
		if variance > rounding*matrix[i][i] {
			matrix[i][i], raised = variance, append(raised, i)
		}
	}
	if raised != nil {
		b.note("the covariance gives a smaller error than the background's histogram stores in %s, so the stored one is used there",
			describeBins(raised, b.total.Edges))
	}
}

// covarianceBins checks the matrix, and returns the final bin of each of its rows, or -1. Rows are matched by label if both have labels.
func (b builder) covarianceBins() ([]int, error) {
	c := b.Covariance
	byLabel := c.Labels != nil && b.axis.IsLabelled() && !slices.Equal(c.Labels, b.axis.Labels)
	switch {
	case byLabel && !slices.Equal(slices.Sorted(slices.Values(c.Labels)), slices.Sorted(slices.Values(b.axis.Labels))):
		return nil, fmt.Errorf("its rows are %s, but the bins are %s; give them the same labels, or add :unlabelled after its name to match them by position",
			suggest.List(c.Labels), suggest.List(b.axis.Labels))
	case b.asked.Underflow || b.asked.Overflow:
		return nil, errors.New("it does not cover the underflow and overflow; leave those out")
	case b.axis.Masked != nil:
		return nil, errors.New("a histogram masks some of its bins; remove those from the histograms and the matrix")
	}
	bins, labelled := make([]int, len(b.axis.Sums)), b.axis.Find(c.Labels)
	for row := range bins {
		bins[row] = b.asked.Bin(row)
		if byLabel {
			bins[row] = b.asked.Bin(labelled[row])
		}
	}
	return bins, validateCovariance(c.Matrix, len(bins))
}

// binnedCovariance returns the matrix summed over the blocks that the final bins join. A bin with a negative background gets none.
func (b builder) binnedCovariance(bins []int) [][]float64 {
	n := len(b.total.Sums)
	matrix := slices.Collect(slices.Chunk(make([]float64, n*n), n))
	for row, i := range bins {
		for column, j := range bins {
			if i >= 0 && j >= 0 {
				matrix[i][j] += b.Covariance.Matrix[row][column]
			}
		}
	}
	for _, i := range b.negative {
		for j := range matrix {
			matrix[i][j], matrix[j][i] = 0, 0
		}
	}
	return matrix
}

func validateCovariance(matrix [][]float64, bins int) error {
	if len(matrix) != bins {
		return fmt.Errorf("it has %d rows for %d bins; give one per bin", len(matrix), bins)
	}
	if bins > maxCovarianceBins {
		return fmt.Errorf("it has %d bins, and the limit is %d", bins, maxCovarianceBins)
	}
	unitDiagonal := bins > 1
	for i, row := range matrix {
		if err := validatePerBin(row, bins); err != nil {
			return fmt.Errorf("row %d: %w", i+1, err)
		}
		if row[i] < 0 {
			return fmt.Errorf("bin %d has the negative variance %g", i+1, row[i])
		}
		for j := range i {
			if math.Abs(row[j]-matrix[j][i]) > 1e-3*math.Sqrt(row[i]*matrix[j][j]) {
				return fmt.Errorf("it is not symmetric: row %d, column %d holds %g and its mirror %g", i+1, j+1, row[j], matrix[j][i])
			}
		}
		unitDiagonal = unitDiagonal && row[i] == 1
	}
	if unitDiagonal {
		return errors.New("its diagonal is all ones, as a correlation matrix's is; multiply each entry by the two bins' errors")
	}
	return nil
}

// skew moves the yields to a, sets the quadratic term, and turns matrix into the covariance of b*t.
// From m2 = b^2 + 2c^2 and m3 = 6 b^2 c + 8 c^3 follows c = s sin(asin(m3/s^3)/3), with s^2 = 2 m2;
// and the correlation rho of two t solves m2_ij = b_i b_j rho + 2 c_i c_j rho^2.
func (b builder) skew(background *Sample, matrix [][]float64, bins []int) error {
	if err := validatePerBin(b.Covariance.ThirdMoments, len(b.axis.Sums)); err != nil {
		return err
	}
	n, first := len(matrix), b.asked.Bounds[0]
	if b.asked.Bounds[n]-first != n {
		return errors.New("they do not add up when bins are joined; do not rebin")
	}
	linear, quadratic := make([]float64, n), make([]float64, n)
	background.Morph.Skew = make([]float64, n)
	for row, m3 := range b.Covariance.ThirdMoments {
		i := bins[row]
		if i < 0 {
			continue
		}
		s := math.Sqrt(2 * matrix[i][i])
		if m3 != 0 && !(math.Abs(m3) < s*s*s) {
			return fmt.Errorf("bin %d has %g, but its variance allows only less than %g", first+i+1, m3, s*s*s)
		}
		if s > 0 {
			quadratic[i] = s * math.Sin(math.Asin(m3/(s*s*s))/3)
			linear[i] = math.Sqrt(matrix[i][i] - 2*quadratic[i]*quadratic[i])
			background.Yields[i] -= quadratic[i]
			background.Morph.Skew[i] = quadratic[i] / (linear[i] * linear[i])
		}
	}
	for i, row := range matrix {
		for j, m2 := range row {
			if bb := linear[i] * linear[j]; bb > 0 {
				row[j] = 2 * m2 * bb / (bb + math.Sqrt(bb*bb+8*quadratic[i]*quadratic[j]*m2))
			}
			if !finite.Is(row[j]) {
				return fmt.Errorf("those of bins %d and %d do not fit their covariance", first+i+1, first+j+1)
			}
		}
	}
	return nil
}

// choleskyColumns returns the columns of L, where L L' is the matrix, which it overwrites.
// The matrix may be singular: a bin that the earlier ones determine has a nil column.
func choleskyColumns(matrix [][]float64) ([][]float64, error) {
	const rounding = 1e-9
	variances := make([]float64, len(matrix))
	for i, row := range matrix {
		variances[i] = row[i]
	}
	columns := make([][]float64, len(matrix))
	for i, row := range matrix {
		if row[i] <= rounding*variances[i] {
			for j := i; j < len(row); j++ {
				if math.Abs(row[j]) > math.Sqrt(rounding*variances[i]*variances[j]) {
					return nil, fmt.Errorf("the covariance is not positive semi-definite, as bin %d shows; check its entries, or give them more digits", i+1)
				}
			}
			continue
		}
		column := make([]float64, len(row))
		floats.ScaleTo(column[i:], 1/math.Sqrt(row[i]), row[i:])
		for j := i + 1; j < len(row); j++ {
			floats.AddScaled(matrix[j][j:], -column[j], column[j:])
		}
		columns[i] = column
	}
	return columns, nil
}
