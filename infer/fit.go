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
	"github.com/wilks-hep/wilks/model"
)

// FitOptions adjusts Fit.
type FitOptions struct{}

// A FitResult holds the maximum of the likelihood.
type FitResult struct {
	// MuHat keeps the model's lower bound, so it can be negative. No upper bound clips it.
	MuHat   float64 `json:"mu_hat"`
	MuError float64 `json:"mu_error"`
	// MuInterval is where twice the negative log-likelihood, profiled, is within 1 of its minimum.
	MuInterval [2]float64 `json:"mu_interval"`
	// TwiceNLL has every constant, as in pyhf.
	TwiceNLL float64 `json:"twice_nll"`

	Parameters []FittedParameter `json:"parameters"`
	// Values holds the same values in pyhf's shape, with each set of per-bin parameters under one name.
	Values      map[string][]float64 `json:"mle_parameters"`
	Correlation Correlation          `json:"correlation"`

	POI      string   `json:"poi"`
	Channels []string `json:"channels"`
	Fits     Fits     `json:"fits"`
	Notes    []string `json:"notes"`
}

// A FittedParameter is one parameter at the best fit.
type FittedParameter struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	// Error is from the Hessian. A parameter that is fixed, at a bound or without effect has none.
	Error   float64 `json:"error"`
	Fixed   bool    `json:"fixed"`
	AtBound bool    `json:"at_bound"`
}

// A Correlation matrix covers the parameters that have an error. If those
// are more than 300, it leaves out the ones that act on a single bin.
type Correlation struct {
	Names  []string    `json:"names"`
	Matrix [][]float64 `json:"matrix"`
}

// Fit finds the best fit, with its errors and correlations. A model without data is fitted to its nominal Asimov data.
func Fit(ctx context.Context, m *model.Model, _ FitOptions) (*FitResult, error) {
	l, err := likelihood.Compile(m)
	if err != nil {
		return nil, err
	}
	f, err := newBestFit(ctx, l)
	if err != nil {
		return nil, err
	}
	r := &FitResult{MuHat: missing, MuError: missing, MuInterval: [2]float64{missing, missing}, POI: m.POI, Channels: channelNames(m)}
	if poi := l.POI(); poi >= 0 && !l.Parameters()[poi].Fixed {
		if r.MuInterval, err = f.interval(ctx, f.curve, poi); err != nil {
			return nil, err
		}
	}
	f.findCovariance()
	r.Parameters, r.Correlation = f.parameters(), f.correlation()
	if poi := l.POI(); poi >= 0 {
		r.MuHat, r.MuError = r.Parameters[poi].Value, r.Parameters[poi].Error
	}
	r.Values = groupValues(r.Parameters)
	r.TwiceNLL = 2 * (f.curve.Best.Value + f.fitter.Objective.Constant())
	r.Fits, r.Notes = fitsOf(f.fitter.Tally), f.notes
	return r, nil
}

// A bestFit is the free fit of a likelihood to its data.
type bestFit struct {
	likelihood likelihood.Likelihood
	fitter     *profile.Fitter
	curve      *profile.Curve // along the signal strength, or any parameter if there is none
	covariance *minimize.Covariance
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
	var err error
	if f.curve, err = f.fitter.Fit(data, max(l.POI(), 0), f.fitter.Start()); err != nil {
		return nil, err
	}
	f.notes = noteUnfolded(f.notes, f.fitter)
	return f, ctx.Err()
}

func (f *bestFit) note(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// interval returns where the profile along a parameter rises by 1, or its bounds if they come first.
func (f *bestFit) interval(ctx context.Context, curve *profile.Curve, parameter int) (ends [2]float64, err error) {
	for best := math.Inf(1); curve.Best.Value < best; {
		best = curve.Best.Value // a fit on the way may improve it
		sigma := curve.Sigma()
		for side := range ends {
			if ends[side], err = curve.Crossing(ctx, 1, curve.Best.At+float64(2*side-1)*sigma); err != nil {
				return ends, err
			}
		}
	}
	name := f.likelihood.Parameters()[parameter].Name
	for side, bound := range []float64{f.fitter.Lower[parameter], f.fitter.Upper[parameter]} {
		if word := [...]string{"lower", "upper"}[side]; math.IsInf(ends[side], 0) {
			ends[side] = missing
			f.note("the interval of %q has no %s end: other parameters can make up for it", name, word)
		} else if ends[side] == bound {
			f.note("the interval of %q ends at its %s bound", name, word)
		}
	}
	return ends, nil
}

func (f *bestFit) atBound(i int) bool {
	x := f.curve.Best.X[i]
	return !f.likelihood.Parameters()[i].Fixed && (x <= f.fitter.Lower[i] || x >= f.fitter.Upper[i])
}

// findCovariance inverts the Hessian. Nuisance parameters at a bound are held there. The
// signal strength is not, if the likelihood curves upwards through its bound.
func (f *bestFit) findCovariance() {
	x, parameters, poi := f.curve.Best.X, f.likelihood.Parameters(), f.likelihood.POI()
	f.fitter.SetData(f.curve.Data)
	f.fitter.Value(x)
	f.fitter.Objective.Linearise(false)
	information, held := make([]float64, len(x)), make([]bool, len(x))
	f.fitter.Objective.Diagonal(information)
	var bounded, idle []string
	for i, p := range parameters {
		switch {
		case p.Fixed:
		case f.atBound(i):
			bounded = append(bounded, p.Name)
		case information[i] < 1e-40:
			idle = append(idle, p.Name)
		default:
			continue
		}
		held[i] = true
	}
	if bounded != nil {
		f.note("at a bound, where a Hessian error means little or is left out: %s", suggest.List(bounded))
	}
	if idle != nil {
		f.note("without effect on the fit, and so without an error: %s", suggest.List(idle))
	}
	var err error
	if poi >= 0 && f.atBound(poi) {
		held[poi] = false
		if f.covariance, err = minimize.NewCovariance(f.fitter.Objective, x, held, f.likelihood.Blocks()); err == nil {
			return
		}
		held[poi] = true
	}
	f.covariance, err = minimize.NewCovariance(f.fitter.Objective, x, held, f.likelihood.Blocks())
	if flat := new(minimize.FlatError); errors.As(err, &flat) {
		f.covariance = nil
		f.note("there are no Hessian errors: the data cannot tell %q from some mix of other parameters; fix or constrain one of them", parameters[flat.Variable].Name)
	}
}

// error returns a parameter's Hessian error, or NaN.
func (f *bestFit) error(i int) float64 {
	if f.covariance == nil || f.covariance.At(i, i) == 0 {
		return missing
	}
	return math.Sqrt(f.covariance.At(i, i))
}

func (f *bestFit) parameters() []FittedParameter {
	fitted := make([]FittedParameter, len(f.likelihood.Parameters()))
	for i, p := range f.likelihood.Parameters() {
		fitted[i] = FittedParameter{Name: p.Name, Value: f.curve.Best.X[i], Error: f.error(i), Fixed: p.Fixed, AtBound: f.atBound(i)}
	}
	return fitted
}

func (f *bestFit) correlation() (c Correlation) {
	const mostInFull = 300
	parameters := f.likelihood.Parameters()
	sigmas := make([]float64, len(parameters))
	var shown []int
	for i := range parameters {
		if sigmas[i] = f.error(i); sigmas[i] > 0 {
			shown = append(shown, i)
		}
	}
	if len(shown) > mostInFull {
		for _, i := range slices.Concat(f.likelihood.Blocks()...) {
			sigmas[i] = 0
		}
		shown = slices.DeleteFunc(shown, func(i int) bool { return sigmas[i] == 0 })
	}
	for k, i := range shown {
		row := make([]float64, len(shown))
		for l, j := range shown[:k] {
			row[l] = f.covariance.At(i, j) / (sigmas[i] * sigmas[j])
			c.Matrix[l][k] = row[l]
		}
		row[k] = 1
		c.Names, c.Matrix = append(c.Names, parameters[i].Name), append(c.Matrix, row)
	}
	return c
}

// groupValues gathers per-bin parameters by set. A bin that has no parameter gets NaN.
func groupValues(parameters []FittedParameter) map[string][]float64 {
	values := map[string][]float64{}
	for _, p := range parameters {
		set, index, _ := model.SplitElement(p.Name)
		if index > 1e6 {
			set, index = p.Name, 0 // no channel has so many bins
		}
		for len(values[set]) <= index {
			values[set] = append(values[set], missing)
		}
		values[set][index] = p.Value
	}
	return values
}
