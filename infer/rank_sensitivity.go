package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
)

// A sensitivity says how the best fit of a parameter of interest responds to any small change of the objective. If that adds the
// function R, the fit moves by -c . gradient of R, where c is its column of the covariance: by minus R's derivative along c.
type sensitivity struct {
	*diagnosis
	poi int
	// errors stands in for those of the diagnosis. It gives the parameter a variance, if need be through its bound or with degenerate ones held.
	errors *profile.Errors
	// degenerate lists the parameters for which those errors mean nothing.
	degenerate []int
	column     []float64
	// ahead is the best fit plus step times the column.
	ahead []float64
	step  float64
	// probe has the data, and kinks that are rounded as for the Hessian.
	probe *likelihood.Objective
}

// sensitivities returns that of each parameter of interest, or nil for one that has none.
func (k ranker) sensitivities() []*sensitivity {
	const rounding = 1e-3
	probe := k.Objective.NewObjective()
	probe.SetData(k.Data)
	probe.Round(rounding)
	found := make([]*sensitivity, len(k.pois))
	for n, poi := range k.pois {
		found[n] = k.sensitivityOf(poi, probe)
	}
	return found
}

func (d *diagnosis) sensitivityOf(poi int, probe *likelihood.Objective) *sensitivity {
	const mostHeld, short = 10, 1e-5 // the second in standard deviations
	s, fit := &sensitivity{diagnosis: d, poi: poi, errors: d.errors, probe: probe}, d.Along(poi)
	if poi != d.poi && (d.atBound(poi) || d.atBound(d.poi)) {
		s.errors = fit.Errors()
	}
	for held := 0; s.errors.Covariance == nil; held++ {
		flat := s.errors.Degenerate
		if held == mostHeld || len(flat) == 0 || slices.Contains(flat, poi) {
			return nil
		}
		s.degenerate = append(s.degenerate, flat...)
		fit.Hold(flat[0], d.Best.X[flat[0]])
		s.errors = fit.Errors()
	}
	if !(s.errors.Sigma(poi) > 0) {
		return nil
	}
	s.column, s.step = s.errors.Column(poi), short/s.errors.Sigma(poi)
	s.ahead = floats.AddScaledTo(make([]float64, len(s.column)), d.Best.X, s.step, s.column)
	if math.IsInf(probe.Evaluate(s.ahead, make([]float64, len(s.ahead))), 0) {
		return nil
	}
	return s
}

// derivative differentiates a vector along the column.
func (s *sensitivity) derivative(vector func(x []float64) []float64) []float64 {
	change := vector(s.ahead)
	floats.Sub(change, vector(s.Best.X))
	floats.Scale(1/s.step, change)
	return change
}

// gradient evaluates the probe.
func (s *sensitivity) gradient(x []float64) []float64 {
	gradient := make([]float64, len(x))
	s.probe.Evaluate(x, gradient)
	return gradient
}
