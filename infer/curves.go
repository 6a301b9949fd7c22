package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/model"
)

// Curves hold what a channel expects at the best fit, in events per unit of its observable.
type Curves struct {
	// X rises over the channel's range, in steps that resolve every peak. It has two neighbouring places where a histogram jumps.
	X       []float64 `json:"x"`
	Samples []Curve   `json:"samples"`
	// Total is their sum, and Errors has its errors, propagated linearly from the covariance. Those are NaN if that is not known.
	Total  []float64 `json:"total"`
	Errors []float64 `json:"errors"`
}

// A Curve is that of one sample.
type Curve struct {
	Name string `json:"name"`
	// Signal is set if a parameter of interest scales the sample.
	Signal bool      `json:"signal,omitempty"`
	Values []float64 `json:"values"`
}

// curves returns nil unless some sample of the channel has a density that is no histogram.
func (d *diagnosis) curves(c *model.Channel) (*Curves, error) {
	if !slices.ContainsFunc(c.Samples, func(s model.Sample) bool { return s.Density != nil && s.Density.Kind != model.Histogram }) {
		return nil, nil
	}
	r := &Curves{X: d.Objective.CurvePlaces(c, d.Best.X)}
	intensity, err := d.Objective.Intensity(c, r.X)
	if err != nil {
		return nil, err
	}
	for i, values := range intensity.Samples(d.Best.X) {
		for k, value := range values {
			if math.Abs(value) < zeroYield {
				values[k] = 0
			}
		}
		r.Samples = append(r.Samples, Curve{c.Samples[i].Name, d.source.IsSignal(&c.Samples[i]), values})
	}
	r.Total = slices.Clone(intensity.Total(d.Best.X))
	for k, total := range r.Total {
		r.Total[k] = max(total, 0)
	}
	r.Errors = d.curveErrors(intensity, len(r.X))
	return r, nil
}

func (d *diagnosis) curveErrors(intensity *likelihood.Intensity, places int) []float64 {
	const step = 1e-4 // in standard deviations
	covariance := d.errors.Covariance
	if covariance == nil {
		return slices.Repeat([]float64{missing}, places)
	}
	varied := slices.DeleteFunc(slices.Clone(intensity.Parameters), func(i int) bool { return !(covariance.Variance(i) > 0) })
	x, slopes := slices.Clone(d.Best.X), make([][]float64, len(varied))
	for k, i := range varied {
		move := step * math.Sqrt(covariance.Variance(i))
		ahead, behind := min(x[i]+move, d.Upper[i]), max(x[i]-move, d.Lower[i])
		x[i] = ahead
		slopes[k] = slices.Clone(intensity.Total(x))
		x[i] = behind
		floats.Sub(slopes[k], intensity.Total(x))
		floats.Scale(1/(ahead-behind), slopes[k])
		x[i] = d.Best.X[i]
	}
	errors, mixed := make([]float64, places), make([]float64, places)
	for k, i := range varied {
		clear(mixed)
		for other, j := range varied {
			floats.AddScaled(mixed, covariance.At(i, j), slopes[other])
		}
		floats.Mul(mixed, slopes[k])
		floats.Add(errors, mixed)
	}
	for k, variance := range errors {
		errors[k] = math.Sqrt(max(variance, 0))
	}
	return errors
}
