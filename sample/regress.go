package sample

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// A Curve is a model for least squares.
type Curve struct {
	// Names and Start give the name and a first guess of each parameter.
	Names []string
	Start []float64
	// Predict returns the prediction for a row, and writes its derivatives in the parameters.
	Predict func(row int, parameters, gradient []float64) float64
}

// RegressOptions adjusts a least-squares fit.
type RegressOptions struct {
	// Errors holds the standard deviation of each value. With nil they are taken to be equal, and
	// estimated from the residuals; there is then no test of the goodness of fit.
	Errors []float64
	// CL is the confidence level of the intervals. Zero means one sigma, 68.27%.
	CL float64
}

// A Regression is the outcome of least squares.
type Regression struct {
	N          int         `json:"n"`
	Parameters []Parameter `json:"parameters"`
	Covariance [][]float64 `json:"covariance"`
	CL         float64     `json:"cl"`
	Goodness   Goodness    `json:"goodness"`
	// ResidualStd is the root of the sum of squared residuals over the degrees of freedom.
	ResidualStd float64 `json:"residual_std"`
}

// Regress fits a curve to the values y by least squares.
func Regress(ctx context.Context, curve Curve, y []float64, options RegressOptions) (*Regression, error) {
	cl, err := level(options.CL, oneSigma)
	if err != nil {
		return nil, err
	}
	n, k := len(y), len(curve.Start)
	switch {
	case k == 0 || len(curve.Names) != k:
		return nil, errors.New("the curve needs at least one parameter, each with a name and a start")
	case n < k || n == k && options.Errors == nil:
		return nil, fmt.Errorf("%d values are too few for %d parameters and their errors", n, k)
	case options.Errors != nil && (len(options.Errors) != n || !(floats.Min(options.Errors) > 0)):
		return nil, errors.New("every value needs a positive error")
	}
	s := &squares{ctx, curve, y, options.Errors, make([]float64, n), mat.NewDense(n, k, nil)}
	if s.errors == nil {
		s.errors = slices.Repeat([]float64{1}, n)
	}
	x := slices.Clone(curve.Start)
	covariance, err := s.minimise(x)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return s.result(x, covariance, cl, options.Errors != nil), ctx.Err()
}

// squares holds the residuals and their derivatives at the last point, both over the errors.
type squares struct {
	ctx                  context.Context
	curve                Curve
	y, errors, residuals []float64
	jacobian             *mat.Dense
}

// sum returns the sum of squared residuals at x, or +Inf where the curve is not finite.
func (s *squares) sum(x []float64) float64 {
	for i, y := range s.y {
		row := s.jacobian.RawRowView(i)
		s.residuals[i] = (y - s.curve.Predict(i, x, row)) / s.errors[i]
		floats.Scale(1/s.errors[i], row)
	}
	sum := floats.Dot(s.residuals, s.residuals)
	if !finite.Is(sum+mat.Sum(s.jacobian)) || s.ctx.Err() != nil {
		return math.Inf(1)
	}
	return sum
}

// minimise moves x to the minimum, and returns the inverse of J'J there. A Gauss-Newton step is
// exact for a linear model and gives the last digits of any other; where it fails, the fitter
// takes over.
func (s *squares) minimise(x []float64) (*mat.Dense, error) {
	sum := s.sum(x)
	if !finite.Is(sum) {
		return nil, errors.New("the curve or its slope is not finite at the start; give other starting values")
	}
	const (
		mostRounds = 100
		// These are shares of the sum: its rounding error, the gain at which to stop, and one that will do if no step helps.
		rounding, converged, stalled = 1e-28, 1e-20, 1e-9
	)
	scaled := floats.DivTo(make([]float64, len(s.y)), s.y, s.errors)
	noise := rounding * (sum + floats.Dot(scaled, scaled))
	for range mostRounds {
		step, gain, inverse := s.gaussNewton()
		if inverse != nil && gain <= converged*sum+noise {
			return inverse, nil
		}
		if trial := floats.AddTo(step, step, x); inverse != nil && s.sum(trial) < sum {
			copy(x, trial)
		} else {
			s.descend(x, sum)
		}
		before := sum
		sum = s.sum(x)
		if !(sum < before) {
			if inverse != nil && gain < stalled*before {
				return inverse, nil
			}
			break
		}
	}
	return nil, errors.New("least squares found no single minimum; give better starting values, and check that the data determine every parameter")
}

// gaussNewton returns the step to the minimum of the linearised model, the fall in the sum that it
// promises, and the inverse of J'J, which is nil if J lacks full rank.
func (s *squares) gaussNewton() (step []float64, gain float64, inverse *mat.Dense) {
	sizes := s.sizes()
	var scaled, u, v mat.Dense
	scaled.Mul(s.jacobian, mat.NewDiagDense(len(sizes), sizes))
	step = make([]float64, len(sizes))
	var svd mat.SVD
	if !svd.Factorize(&scaled, mat.SVDThin) || !(svd.Cond() < 1e13) {
		return step, 0, nil
	}
	svd.UTo(&u)
	svd.VTo(&v)
	singular := svd.Values(nil)
	v.Apply(func(i, j int, value float64) float64 { return value * sizes[i] / singular[j] }, &v)
	var projected mat.VecDense
	projected.MulVec(u.T(), mat.NewVecDense(len(s.y), s.residuals))
	mat.NewVecDense(len(step), step).MulVec(&v, &projected)
	inverse = new(mat.Dense)
	inverse.Mul(&v, v.T())
	return step, mat.Dot(&projected, &projected), inverse
}

// sizes returns the change in each parameter that moves the residuals by one.
func (s *squares) sizes() []float64 {
	sizes := make([]float64, len(s.curve.Start))
	for j := range sizes {
		sizes[j] = 1 / mat.Norm(s.jacobian.ColView(j), 2)
		if !finite.Is(sizes[j]) {
			sizes[j] = 1
		}
	}
	return sizes
}

// descend runs the fitter, on the sum scaled to a log-likelihood by the present variance of the residuals.
func (s *squares) descend(x []float64, sum float64) {
	s.sum(x)
	variance, sizes := sum/float64(len(s.y)), s.sizes()
	floats.Scale(math.Sqrt(variance), sizes)
	objective := minimize.Dense(func(x, gradient []float64) float64 {
		value := s.sum(x) / (2 * variance)
		mat.NewVecDense(len(x), gradient).MulVec(s.jacobian.T(), mat.NewVecDense(len(s.y), s.residuals))
		floats.Scale(-1/variance, gradient)
		return value
	}, sizes)
	free := slices.Repeat([]model.Parameter{{Min: math.Inf(-1), Max: math.Inf(1)}}, len(x))
	profile.NewFunctionFitter(s.ctx, objective, free).NewFit(nil).Descend(x) // the caller judges where it ends
}

func (s *squares) result(x []float64, covariance *mat.Dense, cl float64, knownErrors bool) *Regression {
	sum, dof := s.sum(x), len(s.y)-len(x)
	r := &Regression{N: len(s.y), CL: cl, Goodness: Goodness{ChiSquare: sum, P: math.NaN()}, ResidualStd: math.NaN()}
	if dof > 0 {
		floats.Mul(s.residuals, s.errors)
		r.ResidualStd = floats.Norm(s.residuals, 2) / math.Sqrt(float64(dof))
		r.Goodness = chiSquareTest(sum, dof)
	}
	var pull dist.Distribution = dist.Normal{Sigma: 1}
	if !knownErrors {
		covariance.Scale(sum/float64(dof), covariance)
		pull = dist.Student{DOF: float64(dof)}
		r.Goodness.ChiSquare, r.Goodness.P = math.NaN(), math.NaN()
	}
	reach := dist.UpperQuantile(pull, (1-cl)/2)
	for i, name := range s.curve.Names {
		sigma := math.Sqrt(covariance.At(i, i))
		r.Parameters = append(r.Parameters, Parameter{Name: name, Value: x[i], Error: sigma, Interval: around(x[i], reach*sigma)})
		r.Covariance = append(r.Covariance, covariance.RawRowView(i))
	}
	return r
}
