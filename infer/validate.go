package infer

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// ValidateOptions adjusts Validate.
type ValidateOptions struct {
	// Truth is what the toys are thrown from. Its Mu is the injected signal strength.
	Truth Truth
	// Toys is their number. Zero means 200 to 10,000, by the model's size.
	Toys int
	// Seed chooses them. Zero means 1.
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

// What is measured of each toy.
const (
	toyEstimate  = iota
	toyPull      // over the profile error on the injected value's side
	toyStatistic // -2 delta ln L at the injected value
	toyWidth
)

// Validate compiles a model for Compiled.Validate.
func Validate(ctx context.Context, m *model.Model, options ValidateOptions) (*ValidateResult, error) {
	return ask(ctx, m, options, (*Compiled).Validate)
}

// Validate injects a signal into toys, in every channel, and fits each as Fit does.
func (c *Compiled) Validate(ctx context.Context, options ValidateOptions) (*ValidateResult, error) {
	const operations, fewest, most = 2e8, 200, 10_000
	c, err := public(c.inner().Asking())
	if err = cmp.Or(options.Check(), err); err != nil {
		return nil, err
	}
	truth, err := c.locate(ctx, options.Truth)
	if err != nil {
		return nil, err
	}
	// The Hessian of the Asimov data is the Fisher information.
	fitter := profile.NewFitter(ctx, c.bare().inner().Likelihood())
	d := newDiagnosis(fitter.NewFit(nil).Of(fitter.Objective.Asimov(truth), truth), c.Model(), options.Threads)
	mu, lowest := options.Truth.Mu, d.Lower[d.poi]
	if mu < lowest {
		return nil, fmt.Errorf("the injected signal strength is %v; give at least the lower bound of %q, %v", mu, d.source.POI, lowest)
	}
	d.findErrors()
	if err := d.checkMeasured(d.poi); err != nil {
		return nil, err
	}
	if slices.Contains(d.errors.Degenerate, d.poi) { // its estimate would be where its fit began
		return nil, fmt.Errorf("the data cannot tell %q from %s, so it has no estimate; fix or constrain one of them", d.source.POI, cmp.Or(d.degenerate(d.poi), "the other parameters"))
	}
	r := &ValidateResult{
		Injected: mu, CramerRao: math.Pow(d.errors.Sigma(d.poi), 2), Seed: cmp.Or(options.Seed, mc.DefaultSeed),
		Truth: options.Truth.describe(d.source), POI: d.source.POI, Channels: d.source.ChannelNames(),
	}
	job := toys.From(d.Fit, truth, r.Seed, validationStream)
	job.Width, job.Measure = toyWidth, recoverSignal
	set := toys.NewSet(job, toys.Runner{Threads: options.Threads, Progress: options.Progress})
	if err := set.Grow(ctx, cmp.Or(options.Toys, min(max(int(operations/d.Objective.Cost())/100*100, fewest), most))); err != nil {
		return nil, err
	}
	tally, err := d.notes.toys(set)
	if err != nil {
		return nil, err
	}
	r.Toys, r.ToyFits = set.Len()-tally.Failed, tally.Fits
	r.summarise(set, lowest)
	if r.AtBound >= 0.01 {
		d.notes.add("%.0f%% of the estimates are at the lower bound of %q: that biases them, and lets their variance fall below the Cramer-Rao bound", 100*r.AtBound, r.POI)
	}
	if capped := floats.Count(func(estimate float64) bool { return estimate >= d.Upper[d.poi] }, r.Estimates); 100*capped >= r.Toys {
		d.notes.add("%d%% of the estimates are at the upper bound of %q, which biases them", 100*capped/r.Toys, r.POI)
	}
	_, r.Notes = d.finish()
	return r, nil
}

// recoverSignal measures a toy that was thrown from the truth.
func recoverSignal(fit *profile.Fit, truth []float64, _ int, out []float64) error {
	const parabolic = 1e-3 // so near to the estimate, the profile is a parabola
	if err := fit.Minimize(truth); err != nil {
		return err
	}
	poi := fit.Objective.POI
	mu := truth[poi]
	return fit.Settle(func() error {
		t, err := fit.TwiceDeltaNLL(mu)
		best := fit.Best.At
		out[toyEstimate], out[toyStatistic], out[toyPull] = best, t.Value, math.Copysign(math.Sqrt(t.Value), best-mu)
		if err != nil || t.Value < parabolic {
			return err
		}
		end, err := fit.Crossing(1, best+(mu-best)/math.Sqrt(t.Value))
		if end != fit.Lower[poi] {
			out[toyPull] = (best - mu) / math.Abs(end-best)
		}
		return err
	})
}

func (r *ValidateResult) summarise(set *toys.Set, lowest float64) {
	// share returns that of the toys in which a measurement is at most some value.
	share := func(measurement int, most float64) Measured {
		n := float64(r.Toys)
		count := float64(floats.Count(func(value float64) bool { return value <= most }, set.Column(measurement)))
		return Measured{count / n, math.Sqrt(count*(1-count/n)) / n}
	}
	r.Estimates, r.Pulls = set.Column(toyEstimate), set.Column(toyPull)
	r.Bias, r.Variance = meanAndVariance(r.Estimates)
	r.Bias.Value -= r.Injected
	efficiency := r.CramerRao / r.Variance.Value
	r.Efficiency = Measured{efficiency, efficiency * r.Variance.Error / r.Variance.Value}
	var variance Measured
	r.PullMean, variance = meanAndVariance(r.Pulls)
	r.PullWidth = Measured{math.Sqrt(variance.Value), variance.Error / (2 * math.Sqrt(variance.Value))}
	for _, cl := range []float64{oneSigmaCL, ninetyFiveCL} {
		r.Coverage = append(r.Coverage, Coverage{cl, share(toyStatistic, lineLevel(cl))})
	}
	r.AtBound = share(toyEstimate, lowest).Value
}

// meanAndVariance takes the error of the variance from the fourth moment, so it holds for any shape.
func meanAndVariance(x []float64) (mean, variance Measured) {
	n := float64(len(x))
	m, v := stat.MeanVariance(x, nil)
	return Measured{m, math.Sqrt(v / n)}, Measured{v, math.Sqrt(max(stat.MomentAbout(4, x, m, nil)-v*v, 0) / n)}
}
