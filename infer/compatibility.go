package infer

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// Compatibility says whether the channels agree on the first parameter of interest. Its statistic is twice the log-likelihood
// ratio of the fit in which each has a value of its own to that in which they share one. All other parameters are shared in both.
type Compatibility struct {
	GoodnessTest
	// DOF counts the Channels whose values the data can measure, less one unless the shared value is fixed.
	DOF int `json:"dof"`
	// Method is Asymptotic, for the chi-square distribution, or Toys.
	Method   Method       `json:"method"`
	Toys     int          `json:"toys,omitempty"`
	Seed     uint64       `json:"seed,omitempty"`
	Channels []ChannelFit `json:"channels"`
}

// A ChannelFit is the parameter of interest in a channel or a group of them, under its name. It has the shared one's range.
type ChannelFit struct {
	FittedParameter
	Channels []string `json:"channels"`
}

func (d *diagnosis) compatibility(ctx context.Context, whole *compiled.Model, options FitOptions) (*Compatibility, error) {
	m, groups, err := d.source.WithPOIPerChannel(options.ChannelGroups)
	if err != nil {
		return nil, err
	}
	if len(groups) == 0 || len(groups) == 1 && !d.Holds(d.poi) {
		return nil, fmt.Errorf("fewer than two fitted channels, or groups of them, depend on %q, so there are none to compare", d.source.POI)
	}
	apart, err := whole.CompileOn(m, d.Objective.Hints())
	if err != nil {
		return nil, err
	}
	// The copies follow the other parameters, and the shared fit is one of theirs.
	var copies []int
	shared := slices.Clone(d.Best.X)
	for range groups {
		copies, shared = append(copies, len(shared)), append(shared, d.Best.X[d.poi])
	}
	data := d.Data.Clone()
	data[0] = append(data[0], make([]float64, len(copies))...)
	fit := profile.NewFitter(ctx, apart.Likelihood()).NewFit(data)
	if err := fit.Search(shared); err != nil {
		return nil, fmt.Errorf("channel by channel, %w", err)
	}
	split := newDiagnosis(fit, m, d.threads)
	parameters, fitted, err := split.profiledParameters(copies, nil)
	if err != nil {
		return nil, fmt.Errorf("channel by channel, %w", err)
	}
	d.adoptNotes("channel by channel", split, fitted...)
	d.Tally.Add(split.Tally)

	c := &Compatibility{GoodnessTest: GoodnessTest{Statistic: max(2*(d.Best.Value-split.Best.Value), 0), P: missing}, Method: Asymptotic}
	for k, i := range copies {
		parameters[i].Name = groups[k].Name
		c.Channels = append(c.Channels, ChannelFit{parameters[i], groups[k].Channels})
		if split.measured(i) {
			c.DOF++
		}
	}
	if d.measured(d.poi) {
		c.DOF--
	}
	if split.errors.Covariance == nil || slices.ContainsFunc(copies, split.atBound) {
		c.DOF = max(c.DOF-d.unmeasurable(split, copies, shared), 0)
	}
	switch {
	case d.Objective.Observed == nil || c.DOF <= 0:
	case options.Method == Asymptotic || options.Method == Auto && split.isGaussian(copies, shared):
		c.byChiSquare(c.DOF)
	default:
		err = d.compatibilityByToys(ctx, c, split, shared, options)
	}
	return c, err
}

// unmeasurable counts the flat directions that the channels' own values add to the fit, as where one has a free background in its only bin.
// It looks a little beside the shared fit, which a bound or the vertex of a square may hold.
func (d *diagnosis) unmeasurable(split *diagnosis, copies []int, shared []float64) int {
	const aside = 0.1 // in sigmas
	x, step := slices.Clone(shared), math.Inf(1)
	for _, i := range copies {
		step = min(step, aside*split.Along(i).Sigma(), (split.Upper[i]-split.Lower[i])/2)
	}
	if x[copies[0]]+step >= split.Upper[copies[0]] {
		step = -step
	}
	for _, i := range copies {
		x[i] += step
	}
	together := slices.Clone(d.Best.X)
	if !d.Holds(d.poi) {
		together[d.poi] += step
	}
	return max(flatDirections(split.Fit, x)-flatDirections(d.Fit, together), 0)
}

// flatDirections returns the number of parameters that must be held before Fisher's matrix at x has an inverse.
func flatDirections(fit *profile.Fit, x []float64) (count int) {
	asimov := fit.OfAsimov(x)
	if !finite.Is(asimov.Best.Value) {
		return 0
	}
	for e := asimov.Errors(); e.Covariance == nil && !asimov.Holds(e.Degenerate[0]); e = asimov.Errors() {
		asimov.Hold(e.Degenerate[0], asimov.Best.X[e.Degenerate[0]])
		count++
	}
	return count
}

// isGaussian reports whether the estimates of some parameters are Gaussian about x: they act linearly, lie far from their bounds, and rest on many events.
func (d *diagnosis) isGaussian(parameters []int, x []float64) bool {
	const clearance, fewestEvents = 3, 25 // in sigmas; and a skewness of 0.2
	if d.Objective.Nonlinear || d.Objective.Penalised() {
		return false
	}
	for i, p := range d.Parameters {
		if !p.Fixed && p.Constraint.Shape == model.Poisson && p.Constraint.Tau*x[i] < fewestEvents {
			return false
		}
	}
	means := d.Objective.Asimov(x)[1] // NaN where a bin is not fitted
	for _, i := range parameters {
		sigma := d.errors.Sigma(i)
		if !(min(x[i]-d.Lower[i], d.Upper[i]-x[i]) > clearance*sigma) {
			return false
		}
		moved := slices.Clone(x)
		moved[i] += sigma
		// A single count whose score had the same second and third cumulants would have the mean second^3 / third^2.
		var second, third float64
		for bin, mean := range d.Objective.Means(nil, moved) {
			if change := math.Abs(mean - means[bin]); change > 0 {
				second += change * change / means[bin]
				third += change * change * change / (means[bin] * means[bin])
			}
		}
		if !(second*second*second > fewestEvents*third*third) {
			return false
		}
	}
	return true
}

// compatibilityByToys throws toys from the shared fit, and fits each in both ways.
func (d *diagnosis) compatibilityByToys(ctx context.Context, c *Compatibility, split *diagnosis, shared []float64, options FitOptions) error {
	c.Method, c.Seed = Toys, cmp.Or(options.Seed, mc.DefaultSeed)
	together := toys.From(d.Fit, d.Best.X, c.Seed, compatibilityStream)
	apart := withToysOf(toys.From(split.Fit, shared, c.Seed, otherModelStream), split.source, together, d.source)
	var sets [2]*toys.Set
	for k, job := range []toys.Job{together, apart} {
		job.Width = 1
		job.Measure = func(fit *profile.Fit, start []float64, _ int, out []float64) error {
			err := fit.Minimize(start)
			out[0] = 2 * fit.Best.Value
			return err
		}
		sets[k] = toys.NewSet(job, toys.Runner{Threads: options.Threads, Progress: options.Progress})
	}
	worse := 0
	for n, most := goodnessBudget(d.Objective.Cost(), options, true); worse < enoughWorse && n <= most; n *= 4 {
		if err := cmp.Or(sets[0].Grow(ctx, n), sets[1].Grow(ctx, n)); err != nil {
			return err
		}
		deviances := slices.Repeat([]float64{missing}, n)
		for toy, measured := range sets[0].All() {
			deviances[toy] = measured[0]
		}
		c.Distribution = nil
		for toy, measured := range sets[1].All() {
			if !math.IsNaN(deviances[toy]) {
				c.Distribution = append(c.Distribution, max(deviances[toy]-measured[0], 0))
			}
		}
		worse = c.rankAmong(c.Distribution, chiSquareZero)
	}
	if worse == 0 {
		d.notes.add("no toy's channels differ as much as the data's, so the compatibility's p-value may be far smaller; the option Toys asks for more")
	}
	c.Toys = len(c.Distribution)
	_, err := d.notes.toys(sets[0])
	_, apartErr := d.notes.toys(sets[1])
	return cmp.Or(err, apartErr)
}
