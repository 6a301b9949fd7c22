package infer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// ValidateOptions adjusts Validate.
type ValidateOptions struct {
	// Truth is what the toys are thrown from. Its Mu is the injected signal strength.
	Truth Truth
	// Model, if set, throws the toys in place of the model that is fitted to them. It must have all that one's channels.
	Model *model.Model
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

// A ValidateResult says how the estimates of Fit behave on toys with known parameters.
type ValidateResult struct {
	// Recovery is that of the first free parameter of interest, and Others has those of the rest.
	Recovery
	Others []Recovery `json:"others,omitempty"`

	Toys     int      `json:"toys"`
	Seed     uint64   `json:"seed"`
	ToyFits  int      `json:"toy_fits"`
	Truth    string   `json:"truth"`
	Channels []string `json:"channels"`
	Notes    []string `json:"notes"`
}

// Recoveries lists those of all parameters of interest.
func (r *ValidateResult) Recoveries() []Recovery { return append([]Recovery{r.Recovery}, r.Others...) }

// A Recovery says how the estimate of one parameter of interest behaves.
type Recovery struct {
	POI      string  `json:"poi"`
	Injected float64 `json:"injected"`
	// Bias is the mean estimate less the injected value.
	Bias     Measured `json:"bias"`
	Variance Measured `json:"variance"`
	// CramerRao is the least variance of an unbiased estimate: the inverse of the Fisher information, with
	// all other parameters unknown. Efficiency is its ratio to the Variance.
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

// What is measured of each toy, for each parameter of interest.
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

// toysFor returns how many toys to throw when they are asked for, by the cost of an evaluation.
func toysFor(cost float64) int {
	const operations, fewest, most = 2e8, 200, 10_000
	return min(max(int(operations/cost)/100*100, fewest), most)
}

// Validate injects a signal into toys, in every channel, and fits each as Fit does.
func (c *Compiled) Validate(ctx context.Context, options ValidateOptions) (*ValidateResult, error) {
	err := cmp.Or(options.Check(), c.Model().CheckPOI())
	if err == nil && !slices.ContainsFunc(c.Model().Parameters, func(p model.Parameter) bool { return !p.Fixed && c.Model().IsPOI(p.Name) }) {
		c, err = public(c.inner().Asking())
	}
	if err != nil {
		return nil, err
	}
	options.Truth = options.Truth.keepingFixed(c.Model())
	r := &ValidateResult{Seed: cmp.Or(options.Seed, mc.DefaultSeed), Channels: c.Model().ChannelNames()}
	d, job, err := c.validationToys(ctx, options, r)
	if err != nil {
		return nil, err
	}
	d.findErrors()
	pois, err := d.estimable()
	if err != nil {
		return nil, err
	}
	job.Width = toyWidth * len(pois)
	job.Measure = func(fit *profile.Fit, truth []float64, _ int, out []float64) error {
		return recoverAll(fit, pois, truth, out)
	}
	set := toys.NewSet(job, toys.Runner{Threads: options.Threads, Progress: options.Progress})
	if err := set.Grow(ctx, cmp.Or(options.Toys, toysFor(d.Objective.FitCost()*float64(len(pois))))); err != nil {
		return nil, err
	}
	tally, err := d.notes.toys(set)
	if err != nil {
		return nil, err
	}
	r.Toys, r.ToyFits = set.Len()-tally.Failed, tally.Fits
	r.Recovery = d.recovery(pois[0], set, 0)
	for k, i := range pois[1:] {
		r.Others = append(r.Others, d.recovery(i, set, (k+1)*toyWidth))
	}
	_, r.Notes = d.finish()
	return r, nil
}

// keepingFixed returns the truth with each fixed parameter of interest where it is held, unless it has a value for that.
func (t Truth) keepingFixed(m *model.Model) Truth {
	values := Hypothesis{}
	for _, p := range m.Parameters {
		if p.Fixed && m.IsPOI(p.Name) {
			values[p.Name] = p.Init
		}
	}
	maps.Copy(values, t.Values)
	t.Values = values
	return t
}

// asimovDiagnosis describes the fit, in every channel, to the Asimov data of a truth. Its Hessian is the Fisher information.
func (c *Compiled) asimovDiagnosis(ctx context.Context, truth Truth, threads int) (*diagnosis, error) {
	x, err := c.locate(ctx, truth)
	if err != nil {
		return nil, err
	}
	bare, err := c.bare().inner().Resolving(x)
	if err != nil {
		return nil, err
	}
	return diagnoseAsimov(ctx, bare.Likelihood(), c.Model(), x, threads), nil
}

func diagnoseAsimov(ctx context.Context, l *likelihood.Likelihood, source *model.Model, x []float64, threads int) *diagnosis {
	fitter := profile.NewFitter(ctx, l)
	return newDiagnosis(fitter.NewFit(nil).Of(fitter.Objective.Asimov(x), x), source, threads)
}

// validationToys returns the asimovDiagnosis of the fitted model, and the toys. It tells the result what those come from.
func (c *Compiled) validationToys(ctx context.Context, options ValidateOptions, r *ValidateResult) (d *diagnosis, job toys.Job, err error) {
	own, thrown := options.Truth, options.Truth
	if options.Model != nil {
		if own, thrown, err = options.Truth.share(c.Model(), options.Model); err != nil {
			return nil, job, err
		}
	}
	if d, err = c.asimovDiagnosis(ctx, own, options.Threads); err != nil {
		return nil, job, err
	}
	job, r.Truth = toys.From(d.Fit, d.Best.X, r.Seed, validationStream), own.describe(d.source)
	if options.Model == nil {
		return d, job, nil
	}
	m, err := matchChannels(options.Model, c.Model())
	if err != nil {
		return nil, job, err
	}
	truth, err := ask(ctx, m, thrown, func(c *Compiled, ctx context.Context, t Truth) (*diagnosis, error) {
		return c.asimovDiagnosis(ctx, t, 1)
	})
	if err != nil {
		return nil, job, fmt.Errorf("the true model: %w", err)
	}
	if d.Objective.Unbinned() {
		if err := c.shareGrids(ctx, &d, &truth); err != nil {
			return nil, job, err
		}
		job = toys.From(d.Fit, d.Best.X, r.Seed, validationStream)
	}
	r.Truth = thrown.describe(m) + ", from another model"
	return d, withToysOf(job, d.source, toys.From(truth.Fit, truth.Best.X, r.Seed, otherModelStream), truth.source), d.checkCovers(truth)
}

// checkCovers refuses a true model that has events in a bin which the fitted one cannot fill.
func (d *diagnosis) checkCovers(truth *diagnosis) error {
	x := d.Objective.Raised()
	for _, poi := range d.Objective.POIs {
		x[poi.Parameter] = poi.Null + 1
	}
	possible, means, expected := d.Objective.Means(nil, x), d.Objective.Means(nil, d.Best.X), slices.Concat(truth.Data[1:]...)
	at := 0
	for _, c := range d.source.Channels {
		for bin := range c.Bins() {
			if expected[at] > likelihood.EmptyBin && math.Abs(possible[at])+math.Abs(means[at]) < likelihood.EmptyBin*likelihood.EmptyBin {
				return fmt.Errorf("the true model has events in bin %d of %q, where the fitted one has none; merge that bin with another", bin+1, c.Name)
			}
			at++
		}
	}
	return nil
}

// estimable returns the parameters of interest that are free, or says why one has no estimate.
func (d *diagnosis) estimable() (pois []int, err error) {
	for _, poi := range d.Objective.POIs {
		i := poi.Parameter
		if d.Holds(i) {
			continue
		}
		if injected := d.Best.X[i]; injected < d.Lower[i] {
			return nil, fmt.Errorf("the injected signal strength is %v; give at least the lower bound of %q, %v", injected, d.name(i), d.Lower[i])
		}
		if err := d.checkMeasured(i); err != nil {
			return nil, err
		}
		// Its estimate would be where its fit began. In a formula, higher orders may still tell it from the others.
		if slices.Contains(d.errors.Degenerate, i) && (!d.Objective.Nonlinear || !d.hasEnds(i)) {
			return nil, fmt.Errorf("the data cannot tell %q from %s, so it has no estimate; fix or constrain one of them", d.name(i), cmp.Or(d.degenerate(i), "the other parameters"))
		}
		pois = append(pois, i)
	}
	return pois, nil
}

// hasEnds reports whether a parameter's profile interval ends short of its bounds.
func (d *diagnosis) hasEnds(parameter int) bool {
	found, err := intervalOf(d.Fit, parameter, 1)
	return err == nil && found.ends[0] > d.Lower[parameter] && found.ends[1] < d.Upper[parameter]
}

// recoverAll measures some parameters of a toy that was thrown from the truth.
func recoverAll(fit *profile.Fit, pois []int, truth, out []float64) error {
	if err := fit.Minimize(truth); err != nil {
		return err
	}
	return fit.Settle(func() error {
		for k, i := range pois {
			curve := fit
			if i != fit.Objective.POI {
				curve = fit.Along(i)
			}
			err := recoverOne(curve, i, truth[i], out[k*toyWidth:])
			if err == nil && curve.Best.Value < fit.Best.Value {
				err = fit.Minimize(curve.Best.X)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func recoverOne(curve *profile.Fit, parameter int, injected float64, out []float64) error {
	const parabolic = 1e-3 // so near to the estimate, the profile is a parabola
	t, err := curve.TwiceDeltaNLL(injected)
	best := curve.Best.At
	out[toyEstimate], out[toyStatistic], out[toyPull] = best, t.Value, math.Copysign(math.Sqrt(t.Value), best-injected)
	if err != nil || t.Value < parabolic {
		return err
	}
	end, err := curve.Crossing(1, best+(injected-best)/math.Sqrt(t.Value))
	if end != curve.Lower[parameter] && end != curve.Upper[parameter] {
		out[toyPull] = (best - injected) / math.Abs(end-best)
	}
	return err
}

// recovery sums up the toys' measurements of a parameter, which begin at a column.
func (d *diagnosis) recovery(parameter int, set *toys.Set, column int) Recovery {
	const notable = 0.01 // of the estimates at a bound
	r := Recovery{
		POI: d.name(parameter), Injected: d.Best.X[parameter], CramerRao: math.Pow(d.errors.Sigma(parameter), 2),
		Estimates: set.Column(column + toyEstimate), Pulls: set.Column(column + toyPull),
	}
	if d.Objective.Penalties > 0 {
		r.CramerRao = missing // a penalty adds curvature, but no information
	}
	r.Bias, r.Variance = meanAndVariance(r.Estimates)
	r.Bias.Value -= r.Injected
	efficiency := r.CramerRao / r.Variance.Value
	r.Efficiency = Measured{efficiency, efficiency * r.Variance.Error / r.Variance.Value}
	var variance Measured
	r.PullMean, variance = meanAndVariance(r.Pulls)
	r.PullWidth = Measured{math.Sqrt(variance.Value), variance.Error / (2 * math.Sqrt(variance.Value))}
	for _, cl := range []float64{oneSigmaCL, ninetyFiveCL} {
		r.Coverage = append(r.Coverage, Coverage{cl, shareOf(set.Column(column+toyStatistic), func(t float64) bool { return t <= lineLevel(cl) })})
	}
	r.AtBound = shareOf(r.Estimates, func(x float64) bool { return x <= d.Lower[parameter] }).Value
	if r.AtBound >= notable {
		d.notes.add("%.0f%% of the estimates are at the lower bound of %q: that biases them, and lets their variance fall below the Cramer-Rao bound", 100*r.AtBound, r.POI)
	}
	if capped := shareOf(r.Estimates, func(x float64) bool { return x >= d.Upper[parameter] }).Value; capped >= notable {
		d.notes.add("%.0f%% of the estimates are at the upper bound of %q, which biases them", 100*capped, r.POI)
	}
	if d.Objective.Nonlinear {
		d.notes.add("the yields are not linear in the parameters of interest, so their estimates need not be Gaussian and may fall in another minimum; " +
			"the coverage then says more than the bias and the pulls")
	}
	return r
}

func shareOf(values []float64, holds func(float64) bool) Measured {
	n, count := float64(len(values)), float64(floats.Count(holds, values))
	return Measured{count / n, math.Sqrt(count*(1-count/n)) / n}
}

// meanAndVariance takes the error of the variance from the fourth moment, so it holds for any shape.
func meanAndVariance(x []float64) (mean, variance Measured) {
	n := float64(len(x))
	m, v := stat.MeanVariance(x, nil)
	return Measured{m, math.Sqrt(v / n)}, Measured{v, math.Sqrt(max(stat.MomentAbout(4, x, m, nil)-v*v, 0) / n)}
}
