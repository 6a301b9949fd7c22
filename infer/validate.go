package infer

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// ValidateOptions adjusts Validate.
type ValidateOptions struct {
	// Truth is what the toys are thrown from. Its Mu is the injected signal strength.
	Truth Truth
	// Toys is their number. Zero means 200 to 10,000, by the model's size.
	Toys int
	Seed uint64
	// Threads and Progress are as in Options.
	Threads  int
	Progress func(done, total int)
}

// Check reports an option that is out of range.
func (o ValidateOptions) Check() error {
	const most = 1_000_000
	if o.Toys > most {
		return fmt.Errorf("the number of toys is %d; give %d to %d", o.Toys, fewestToys, most)
	}
	return Options{Toys: o.Toys, Threads: o.Threads}.Check()
}

// A ValidateResult says how the estimate of Fit behaves on toys with a known signal strength.
type ValidateResult struct {
	Injected float64 `json:"injected"`
	// Bias is the mean estimate less the injected value.
	Bias     Measured `json:"bias"`
	Variance Measured `json:"variance"`
	// CramerRao is the least variance of an unbiased estimate: the inverse of the Fisher information, with
	// the nuisance parameters unknown. Efficiency is its ratio to the Variance.
	CramerRao  float64  `json:"cramer_rao_bound"`
	Efficiency Measured `json:"efficiency"`
	// A pull is an estimate's distance from the injected value, over its profile error on that side.
	PullMean  Measured `json:"pull_mean"`
	PullWidth Measured `json:"pull_width"`
	// Coverage is for the 68% profile interval, then the 95% one.
	Coverage []Coverage `json:"coverage"`
	// AtBound is the share of estimates at the lower bound.
	AtBound float64 `json:"at_bound"`

	// Estimates and Pulls have an entry for each toy.
	Estimates []float64 `json:"estimates"`
	Pulls     []float64 `json:"pulls"`

	Toys     int      `json:"toys"`
	Seed     uint64   `json:"seed"`
	ToyFits  int      `json:"toy_fits"`
	Truth    string   `json:"truth"`
	POI      string   `json:"poi"`
	Channels []string `json:"channels"`
	Notes    []string `json:"notes"`
}

// A Measured figure has a Monte Carlo error.
type Measured struct {
	Value float64 `json:"value"`
	Error float64 `json:"mc_error"`
}

// Coverage is the share of toys whose interval, at a confidence level, holds the injected value.
type Coverage struct {
	CL float64 `json:"cl"`
	Measured
}

// A recovery is what the fits to one toy make of the injected signal.
type recovery struct {
	estimate, pull float64
	rise           float64 // at the injected value
	fits           int
}

// Validate injects a signal into toys, in every channel, and fits each as Fit does.
func Validate(ctx context.Context, m *model.Model, options ValidateOptions) (*ValidateResult, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	l, truth, err := options.Truth.locate(ctx, likelihood.WithFreePOI(m))
	if err != nil {
		return nil, err
	}
	f := &bestFit{likelihood: l, fitter: profile.NewFitter(l), notes: slices.Clone(l.Notes())}
	if l.POI() < 0 {
		return nil, f.checkMeasured(-1)
	}
	mu, lowest := options.Truth.Mu, f.fitter.Lower[l.POI()]
	if mu < lowest {
		return nil, fmt.Errorf("the injected signal strength is %v; give at least the lower bound of %q, %v", mu, m.POI, lowest)
	}
	// The Hessian of the Asimov data is the Fisher information.
	f.curve = f.fitter.Asimov(l.Asimov(truth), l.POI(), truth)
	f.findCovariance()
	if err := f.checkMeasured(l.POI()); err != nil {
		return nil, err
	}
	if err := f.checkIdentified(ctx); err != nil {
		return nil, err
	}
	toys := cmp.Or(options.Toys, min(max(int(2e8/l.Cost())/100*100, 200), 10_000))
	study := toyStudy{l, truth, toys, options.Threads, options.Seed, validationStream, options.Progress}
	recoveries, err := measureToys(ctx, study, func(toy toyFit) (recovery, error) { return toy.recover(ctx, mu) })
	if err != nil {
		return nil, err
	}
	f.noteLostToys(toys, len(recoveries))
	r := &ValidateResult{
		Injected: mu, CramerRao: math.Pow(f.error(l.POI()), 2), Toys: len(recoveries), Seed: options.Seed,
		Truth: options.Truth.describe(m.POI), POI: m.POI, Channels: m.ChannelNames(),
	}
	if r.summarise(recoveries, lowest); r.AtBound >= 0.01 {
		f.note("%.0f%% of the estimates are at the lower bound of %q: that biases them, and lets their variance fall below the Cramer-Rao bound", 100*r.AtBound, m.POI)
	}
	r.Notes = f.notes
	return r, nil
}

// checkIdentified refuses a signal strength that other parameters can stand in for: its estimate would be where its fit began.
func (f *bestFit) checkIdentified(ctx context.Context) error {
	const flat = 1e-6
	if f.covariance != nil {
		return nil
	}
	poi := f.likelihood.POI()
	rise, err := f.curve.Rise(ctx, f.curve.Best.At+1/math.Sqrt(f.findIdle()[poi]))
	if err == nil && rise.Value < flat {
		err = fmt.Errorf("the data cannot tell %q from some mix of other parameters, so it has no estimate; fix or constrain one of them", f.name(poi))
	}
	return err
}

func (toy toyFit) recover(ctx context.Context, mu float64) (recovery, error) {
	fitsBefore := toy.fitter.Tally.Fits - 1
	var r recovery
	for best := math.Inf(1); toy.Best.Value < best; {
		best = toy.Best.Value // a fit on the way may improve it
		rise, err := toy.Rise(ctx, mu)
		if err != nil {
			return r, err
		}
		r.estimate, r.rise = toy.Best.At, rise.Value
		// So near to the estimate, the profile is a parabola.
		if r.pull = math.Copysign(math.Sqrt(r.rise), r.estimate-mu); r.rise < 1e-3 {
			continue
		}
		end, err := toy.Crossing(ctx, 1, r.estimate+(mu-r.estimate)/math.Sqrt(r.rise))
		if err != nil {
			return r, err
		}
		if end != toy.fitter.Lower[toy.fitter.Likelihood.POI()] {
			r.pull = (r.estimate - mu) / math.Abs(end-r.estimate)
		}
	}
	r.fits = toy.fitter.Tally.Fits - fitsBefore
	return r, nil
}

func (r *ValidateResult) summarise(recoveries []recovery, lowest float64) {
	n := float64(len(recoveries))
	share := func(holds func(recovery) bool) Measured {
		count := 0.0
		for _, toy := range recoveries {
			if holds(toy) {
				count++
			}
		}
		return Measured{count / n, math.Sqrt(count*(1-count/n)) / n}
	}
	for _, toy := range recoveries {
		r.Estimates, r.Pulls, r.ToyFits = append(r.Estimates, toy.estimate), append(r.Pulls, toy.pull), r.ToyFits+toy.fits
	}
	r.Bias, r.Variance = meanAndVariance(r.Estimates)
	r.Bias.Value -= r.Injected
	efficiency := r.CramerRao / r.Variance.Value
	r.Efficiency = Measured{efficiency, efficiency * r.Variance.Error / r.Variance.Value}
	var variance Measured
	r.PullMean, variance = meanAndVariance(r.Pulls)
	r.PullWidth = Measured{math.Sqrt(variance.Value), variance.Error / (2 * math.Sqrt(variance.Value))}
	for _, cl := range []float64{oneSigmaCL, ninetyFiveCL} {
		r.Coverage = append(r.Coverage, Coverage{cl, share(func(toy recovery) bool { return toy.rise <= lineLevel(cl) })})
	}
	r.AtBound = share(func(toy recovery) bool { return toy.estimate <= lowest }).Value
}

// meanAndVariance takes the error of the variance from the fourth moment, so it holds for any shape.
func meanAndVariance(x []float64) (mean, variance Measured) {
	n := float64(len(x))
	m, v := stat.MeanVariance(x, nil)
	return Measured{m, math.Sqrt(v / n)}, Measured{v, math.Sqrt(max(stat.MomentAbout(4, x, m, nil)-v*v, 0) / n)}
}
