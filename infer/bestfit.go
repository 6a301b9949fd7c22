package infer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// A bestFit is the free fit of a likelihood to its data.
type bestFit struct {
	likelihood likelihood.Likelihood
	fitter     *profile.Fitter
	curve      *profile.Curve // along the signal strength, or any parameter if there is none
	covariance *minimize.Covariance
	idle       []bool // by parameter: it is free, and has no effect at the best fit
	threads    int
	notes      []string
}

func newBestFit(ctx context.Context, l likelihood.Likelihood) (*bestFit, error) {
	if len(l.Parameters()) == 0 {
		return nil, errors.New("the model has no parameters to fit; give a sample a modifier")
	}
	f := &bestFit{likelihood: l, fitter: profile.NewFitter(l), notes: slices.Clone(l.Notes())}
	data := l.Observed()
	if data == nil {
		data = l.Asimov(profile.Nominal(l))
		f.note("the model has no data, so this is the fit to its nominal Asimov data")
	}
	f.fitter.SetData(data)
	if err := f.fitFrom(data, f.fitter.Start()); err != nil {
		return nil, err
	}
	f.notes = noteUnfolded(f.notes, f.fitter)
	return f, ctx.Err()
}

func (f *bestFit) fitFrom(data likelihood.Data, start []float64) (err error) {
	if f.curve, err = f.fitter.Search(data, max(f.likelihood.POI(), 0), start); err == nil {
		f.findIdle()
	}
	return err
}

// findIdle returns the information that the data and constraints hold on each parameter alone.
func (f *bestFit) findIdle() []float64 {
	const least = 1e-30 // above what the bins that are left out add to the information
	f.fitter.SetData(f.curve.Data)
	f.fitter.Value(f.curve.Best.X)
	f.fitter.Objective.Linearise(false)
	information := make([]float64, len(f.curve.Best.X))
	f.fitter.Objective.Diagonal(information)
	f.idle = make([]bool, len(information))
	for i, p := range f.likelihood.Parameters() {
		f.idle[i] = !p.Fixed && information[i] < least
	}
	return information
}

func (f *bestFit) note(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// interval returns where the profile along a parameter rises by 1, or its bounds if they come first.
func (f *bestFit) interval(ctx context.Context, curve *profile.Curve, parameter int) ([2]float64, error) {
	ends, err := crossings(ctx, curve, 1)
	return f.explainEnds(ends, parameter), err
}

// crossings returns where a curve has risen by a number of sigmas on each side, or the bounds, which may be infinite.
func crossings(ctx context.Context, curve *profile.Curve, sigmas float64) (ends [2]float64, err error) {
	for best := math.Inf(1); curve.Best.Value < best; {
		best = curve.Best.Value // a fit on the way may improve it
		reach := sigmas * curve.Sigma()
		for side := range ends {
			if ends[side], err = curve.Crossing(ctx, sigmas, curve.Best.At+float64(2*side-1)*reach); err != nil {
				return ends, err
			}
		}
	}
	return ends, nil
}

// explainEnds notes the ends of an interval that are not crossings, and turns infinite ones into NaN.
func (f *bestFit) explainEnds(ends [2]float64, parameter int) [2]float64 {
	for side, bound := range f.bounds(parameter) {
		if word := [...]string{"lower", "upper"}[side]; math.IsInf(ends[side], 0) {
			ends[side] = missing
			f.note("the interval of %q has no %s end: other parameters can make up for it", f.name(parameter), word)
		} else if ends[side] == bound {
			f.note("the interval of %q ends at its %s bound", f.name(parameter), word)
		}
	}
	return ends
}

func (f *bestFit) name(i int) string { return f.likelihood.Parameters()[i].Name }

func (f *bestFit) bounds(i int) [2]float64 { return [2]float64{f.fitter.Lower[i], f.fitter.Upper[i]} }

// measured reports whether a parameter is free and has an effect on the fit.
func (f *bestFit) measured(i int) bool { return !f.likelihood.Parameters()[i].Fixed && !f.idle[i] }

func (f *bestFit) atBound(i int) bool {
	x := f.curve.Best.X[i]
	return f.measured(i) && (x <= f.fitter.Lower[i] || x >= f.fitter.Upper[i])
}

// findCovariance inverts the Hessian. Nuisance parameters at a bound are held there. The
// signal strength is not, if the likelihood curves upwards through its bound.
func (f *bestFit) findCovariance() {
	parameters, poi := f.likelihood.Parameters(), f.likelihood.POI()
	information := f.findIdle()
	held := make([]bool, len(parameters))
	var bounded, idle []string
	for i, p := range parameters {
		switch {
		case p.Fixed:
		case f.idle[i]:
			idle = append(idle, p.Name)
		case f.atBound(i):
			bounded = append(bounded, p.Name)
		default:
			continue
		}
		held[i] = true
	}
	if bounded != nil {
		f.note("at a bound, where a Hessian error means little or is left out: %s", suggest.List(bounded))
	}
	if idle != nil {
		f.note("without effect on the fit, and so left as they started, without an error: %s", suggest.List(idle))
	}
	if poi >= 0 && f.atBound(poi) {
		if held[poi] = false; f.invertHessian(held, information) < 0 {
			return
		}
		held[poi] = true
	}
	if flat := f.invertHessian(held, information); flat >= 0 {
		f.note("there are no Hessian errors: the data cannot tell %q from some mix of other parameters; fix or constrain one of them", f.name(flat))
	}
}

// invertHessian sets the covariance and returns -1, or else returns a parameter that the data cannot tell from others.
func (f *bestFit) invertHessian(held []bool, information []float64) (flat int) {
	covariance, err := minimize.NewCovariance(f.fitter.Objective, f.curve.Best.X, held, f.likelihood.Blocks())
	f.covariance = nil
	if flat, ok := errors.AsType[*minimize.FlatError](err); ok {
		return flat.Variable
	}
	// Along a flat valley that bends, as for two factors on one sample, what is left of the gradient
	// gives a trace of curvature. The error then dwarfs both the bounds and that of the parameter alone.
	const dwarfs = 1e6
	for i := range held {
		width := f.fitter.Upper[i] - f.fitter.Lower[i]
		if variance := covariance.At(i, i); variance > width*width && variance*information[i] > dwarfs {
			return i
		}
	}
	f.covariance = covariance
	return -1
}

// error returns a parameter's Hessian error, or NaN.
func (f *bestFit) error(i int) float64 {
	if f.covariance == nil || f.covariance.At(i, i) == 0 {
		return missing
	}
	return math.Sqrt(f.covariance.At(i, i))
}
