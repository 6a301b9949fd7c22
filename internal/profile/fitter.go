// Package profile fits a likelihood, with all parameters free or some fixed,
// and follows its profile along one parameter.
package profile

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// A Fitter minimises one likelihood for any data. It belongs to one goroutine.
type Fitter struct {
	Likelihood likelihood.Likelihood
	Objective  likelihood.Objective
	// Lower and Upper bound the parameters, and may be changed between fits. They start as the
	// model's, except that no upper bound clips the signal strength.
	Lower, Upper []float64
	// Options apply to every fit. Warm is set as needed.
	Options minimize.Options
	Tally   Tally
	// Unfolded is the parameter whose other minimum the last fit moved to, or -1.
	Unfolded int

	minimizer *minimize.Minimizer
	data      likelihood.Data
	gradient  []float64 // scratch
	slopes    []float64 // the gradient where the last fit ended

	folds []likelihood.Fold
	tried []int
	other []float64
	// deceptive is set once a random start has found a minimum that the folds missed.
	deceptive bool
}

// A Tally sums up the fits made so far.
type Tally struct {
	Fits, Retried, Evaluations int
	// WorstDistance is the largest estimated height above a minimum.
	WorstDistance float64
}

// NewFitter returns a careful Fitter, with no data yet.
func NewFitter(l likelihood.Likelihood) *Fitter {
	parameters := l.Parameters()
	n := len(parameters)
	f := &Fitter{
		Likelihood: l, Objective: l.NewObjective(),
		Lower: make([]float64, n), Upper: make([]float64, n), gradient: make([]float64, n), slopes: make([]float64, n),
	}
	for i, p := range parameters {
		switch f.Lower[i], f.Upper[i] = p.Min, p.Max; {
		case p.Fixed:
			f.Lower[i], f.Upper[i] = p.Init, p.Init
		case i == l.POI():
			f.Upper[i] = math.Inf(1)
		}
	}
	f.minimizer = minimize.New(f.Objective, f.Lower, f.Upper)
	return f
}

// Nominal returns a likelihood's initial parameters.
func Nominal(l likelihood.Likelihood) []float64 {
	x := make([]float64, len(l.Parameters()))
	for i, p := range l.Parameters() {
		x[i] = p.Init
	}
	return x
}

// SetData chooses the data for the next fits, which owe nothing to earlier ones.
func (f *Fitter) SetData(data likelihood.Data) {
	f.data, f.Options.Warm = data, false
	f.Objective.SetData(data)
}

// Value returns the objective at x.
func (f *Fitter) Value(x []float64) float64 {
	return f.Objective.Evaluate(x, f.gradient)
}

// Free moves x to a minimum and returns the value there. A fit that fails is tried again from other starts.
func (f *Fitter) Free(x []float64) (float64, error) {
	const attempts = 6
	f.Tally.Fits++
	var first minimize.Status
	for attempt := range attempts {
		if attempt == 1 {
			f.Tally.Retried++
		}
		if attempt > 0 {
			f.jitter(x, 0.1*float64(attempt-1), mc.Stream(uint64(attempt)))
		}
		summary := f.minimize(x, f.Options)
		if attempt == 0 {
			first = summary.Status
		}
		if f.Options.Warm = summary.Status == minimize.Converged; f.Options.Warm {
			f.Tally.WorstDistance = max(f.Tally.WorstDistance, summary.Distance)
			return f.unfold(x, summary.Value), nil
		}
	}
	return math.NaN(), fmt.Errorf("did not converge from any of %d starts: %s", attempts, first)
}

func (f *Fitter) minimize(x []float64, options minimize.Options) minimize.Summary {
	summary := f.minimizer.Minimize(x, options)
	f.Tally.Evaluations += summary.Evaluations
	return summary
}

// jitter puts x near the nominal values, some standard deviations away.
func (f *Fitter) jitter(x []float64, sigmas float64, rng *rand.Rand) {
	for i, p := range f.Likelihood.Parameters() {
		pull := sigmas * rng.NormFloat64()
		switch c := p.Constraint; c.Shape {
		case model.Gaussian:
			x[i] = p.Init + pull*c.Sigma
		case model.Poisson:
			x[i] = p.Init * math.Exp(pull/math.Sqrt(1+c.Observed))
		default:
			x[i] = p.Init * math.Exp(pull/2)
		}
	}
}

// Fixed is Free with one parameter fixed at its value in x. It also returns the profile's slope in that parameter.
func (f *Fitter) Fixed(x []float64, parameter int) (value, slope float64, err error) {
	lower, upper := f.Lower[parameter], f.Upper[parameter]
	f.Lower[parameter], f.Upper[parameter] = x[parameter], x[parameter]
	value, err = f.Free(x)
	if err == nil && f.deceptive {
		value = f.scatter(x, value)
	}
	f.Lower[parameter], f.Upper[parameter] = lower, upper
	return value, f.slopes[parameter], err
}

// Start returns where a first fit to the data begins: the nominal parameters, or those with
// no signal if that is more likely, so that the signal's scale does not matter.
func (f *Fitter) Start() []float64 {
	x, poi := Nominal(f.Likelihood), f.Likelihood.POI()
	if poi < 0 || f.Lower[poi] > 0 || f.Upper[poi] <= 0 {
		return x
	}
	x[poi] = max(x[poi], f.Lower[poi])
	none := slices.Clone(x)
	if none[poi] = 0; f.Value(none) < f.Value(x) {
		return none
	}
	return x
}

// Sigma estimates a parameter's uncertainty at x from the Fisher matrix.
func (f *Fitter) Sigma(x []float64, parameter int) float64 {
	f.Value(x)
	f.Objective.Linearise(false)
	held, unit := make([]bool, len(x)), make([]float64, len(x))
	for i := range held {
		held[i] = i != parameter && (x[i] <= f.Lower[i] || x[i] >= f.Upper[i])
	}
	unit[parameter] = 1
	f.Objective.Factor(held, 1e-3) // damped, so that it is finite where the parameter is not measured
	f.Objective.Solve(f.gradient, unit)
	f.Options.Warm = false
	if sigma := math.Sqrt(f.gradient[parameter]); sigma > 0 && sigma < math.Inf(1) {
		return sigma
	}
	return 1
}
