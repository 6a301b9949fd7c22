package infer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

// A LimitResult holds the limits on the parameter of interest, by CLs.
type LimitResult struct {
	ParameterLimits
	// Others holds those on any further parameters of interest. Each has all the others profiled.
	Others []ParameterLimits `json:"others,omitempty"`
}

// ParameterLimits holds the upper limits on one parameter. They reach outwards from its Null value.
type ParameterLimits struct {
	Limits
	Null float64 `json:"null,omitzero"`
	// Lower is set if the parameter may go below that. It excludes the values below its limits.
	Lower *Limits `json:"lower,omitempty"`
	// Gaps lie between the valleys of a formula, and within the limits. Wilks' theorem excludes them, which a one-sided test cannot.
	Gaps [][2]float64 `json:"gaps,omitempty"`
	Summary
}

// Limits holds those on one side.
type Limits struct {
	Limit         float64 `json:"limit_obs"`
	ExpectedLimit Band    `json:"limit_exp"`
	// Errors is nil unless toys were thrown.
	Errors *LimitErrors `json:"mc_error,omitempty"`
	// Scan gives CLs against mu, for drawing. It is interpolated between fits.
	Scan []CLsPoint `json:"scan"`
}

// LimitErrors holds the Monte Carlo errors of a LimitResult's figures: 0 for one that is not from toys.
type LimitErrors struct {
	Limit         float64 `json:"limit_obs"`
	ExpectedLimit Band    `json:"limit_exp"`
}

// A CLsPoint holds CLs at one signal strength.
type CLsPoint struct {
	Mu          float64 `json:"mu"`
	CLs         float64 `json:"CLs_obs"`
	ExpectedCLs Band    `json:"CLs_exp"`
}

// Limit compiles a model for Compiled.Limit.
func Limit(ctx context.Context, m *model.Model, options Options) (*LimitResult, error) {
	return ask(ctx, m, options, (*Compiled).Limit)
}

// Limit gives the observed and expected upper limits. There is no range to choose.
func (c *Compiled) Limit(ctx context.Context, options Options) (*LimitResult, error) {
	null, err := c.null(options.Null)
	if err != nil {
		return nil, err
	}
	r, others, err := eachPOI(c, func(c *Compiled) (*LimitResult, error) {
		r, err := c.limitFrom(ctx, null[c.Model().POI], options)
		if err != nil {
			return nil, err
		}
		r.Gaps = slices.DeleteFunc(c.gaps(ctx, options), func(gap [2]float64) bool {
			return gap[0] > r.Limit || r.Lower != nil && gap[1] < r.Lower.Limit
		})
		return r, ctx.Err()
	})
	for _, other := range others {
		r.Others = append(r.Others, other.ParameterLimits)
		r.cover(other.Summary)
	}
	return r, err
}

// limitFrom gives the limits of one parameter of interest, on each side of a value that its range has.
func (c *Compiled) limitFrom(ctx context.Context, null float64, options Options) (r *LimitResult, err error) {
	l := c.inner().Likelihood()
	if l.POI < 0 || null == 0 && l.POIs[0].Null == 0 && floorOf(l, l.POIs[0]) >= 0 {
		return c.limitSearch(ctx, options)
	}
	if null >= l.Parameters[l.POI].Max {
		return nil, fmt.Errorf("the range of %q ends at its null value of %g, so it has no upper limit; ask for an interval", c.Model().POI, null)
	}
	var lower *LimitResult
	var lowerErr error
	err = toys.Each(func() (err error) {
		r, err = c.limitOutwards(ctx, null, 1, options)
		return err
	}, func() error {
		if floorOf(l, l.POIs[0]) < null {
			lower, lowerErr = c.limitOutwards(ctx, null, -1, options)
		}
		if errors.Is(lowerErr, ErrPending) {
			return lowerErr
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	if lowerErr != nil {
		r.Notes = append(r.Notes, "there is no lower limit: "+lowerErr.Error())
	} else if lower != nil {
		r.Lower = &lower.Limits
		r.cover(lower.Summary)
	}
	return r, nil
}

func (c *Compiled) limitOutwards(ctx context.Context, null, direction float64, options Options) (*LimitResult, error) {
	outwards, err := c.outwards(null, direction)
	if err != nil {
		return nil, err
	}
	r, err := outwards.limitSearch(ctx, options)
	if err != nil {
		return nil, err
	}
	r.Null, r.Limit = null, null+direction*r.Limit
	for i, distance := range r.ExpectedLimit {
		r.ExpectedLimit[i] = null + direction*distance
	}
	for i, point := range r.Scan {
		r.Scan[i].Mu = null + direction*point.Mu
	}
	return r, nil
}

func (c *Compiled) limitSearch(ctx context.Context, options Options) (*LimitResult, error) {
	a, err := c.analyse(ctx, options)
	if err != nil {
		return nil, err
	}
	return a.limit()
}

// limits holds the five expected limits, then the observed one.
type limits [len(Band{}) + 1]float64

const observedCurve = len(Band{})

// A clsCurve gives ln CLs at mu for each of the limits.
type clsCurve func(mu float64) limits

func (a *analysis) limit() (*LimitResult, error) {
	r := new(LimitResult)
	r.Limits = Limits{Limit: missing, Errors: &LimitErrors{}}
	var expectedCLs, observedCLs clsCurve
	settle := func(e *experiment, guess limits, observed, expected bool) error {
		found, mcErrors, curve, err := a.settleLimits(e, guess, observed, expected)
		if expected {
			r.ExpectedLimit, r.Errors.ExpectedLimit, expectedCLs = Band(found[:]), Band(mcErrors[:]), curve
		}
		if observed {
			r.Limit, r.Errors.Limit, observedCLs = found[observedCurve], mcErrors[observedCurve], curve
		}
		return err
	}
	err := a.eachExperiment(func(e *experiment, observed, expected bool) error {
		guess, err := a.asymptoticLimits(e, observed)
		if err != nil {
			const pastTheBand = 4 // in standard deviations
			if mu := pastTheBand * e.asimov.Sigma(); a.ctx.Err() == nil && e.emptiesRareBin(mu) {
				return a.emptiedBinError(mu)
			}
			return err
		}
		// After a clear excess, toys near the observed limit say nothing of the expected ones.
		if expected && guess[observedCurve] > guess[observedCurve-1] {
			return toys.Each(func() error { return settle(e, guess, false, true) }, func() error { return settle(e, guess, true, false) })
		}
		return settle(e, guess, observed, expected)
	})
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(append(r.ExpectedLimit[:], r.Limit), math.IsNaN)
	reach := slices.Max(append(found, 0))
	r.Scan = scanCLs(reach, expectedCLs, observedCLs)
	if slices.ContainsFunc(r.ExpectedLimit[:], math.IsNaN) || a.observed != nil && math.IsNaN(r.Limit) {
		a.notes.add("where a limit is missing, CLs does not fall that far: other parameters can make up for a larger signal, " +
			"or it would make a yield negative or pass its bound")
		reach = math.Inf(1) // that rests on every fit
	}
	r.Summary = a.finish(reach)
	if r.Method != Toys {
		r.Errors = nil
	}
	return r, nil
}

// A limit this many standard deviations out is no measurement. It is where some factor on the signal meets a bound such as 1e-10.
const farthestLimit = 1e7

func (a *analysis) asymptoticLimits(e *experiment, observed bool) (found limits, err error) {
	sigma, bound := e.asimov.Sigma(), e.asimov.Upper[a.poi]
	farthest := min(max(e.Best.At, 0)+farthestLimit*sigma, bound)
	e.asimov.Upper[a.poi] = farthest
	defer func() { e.asimov.Upper[a.poi] = bound }()
	bias := a.bias(e)
	for i, sigmas := range bandSigmas {
		separation := separationAtLimit(a.alpha(), sigmas)
		if found[i], err = a.outermostCrossing(e.asimov, separation, bias+separation*sigma); err != nil {
			return found, err
		}
		if found[i] < farthest {
			sigma = (found[i] - bias) / separation
		}
	}
	found[observedCurve] = missing
	if observed {
		err = e.Settle(func() (err error) {
			found[observedCurve], err = a.observedLimit(e, max(e.Best.At, 0)+min(found[median], 2*sigma), farthest)
			if top := found[observedCurve-1]; err == nil && top < farthest && top > found[observedCurve] {
				_, err = e.Approach(top, profile.RuledOut) // so that the observed curve can be drawn across the band
			}
			return err
		})
	}
	for i := range found {
		if found[i] >= farthest {
			found[i] = missing
		}
	}
	return found, err
}

// outermostCrossing is profile.Fit.Crossing for the outermost valley: a formula, or another function, can cancel a large signal, which is then not excluded.
func (a *analysis) outermostCrossing(fit *profile.Fit, sigmas, guess float64) (float64, error) {
	first, err := fit.Crossing(sigmas, guess)
	if err != nil || first >= fit.Upper[a.poi] || !a.Objective.Nonlinear && otherValleys(fit, first, sigmas*sigmas) == nil {
		return first, err
	}
	regions, err := fit.Regions(sigmas * sigmas)
	if err != nil {
		return missing, err
	}
	if end := regions[len(regions)-1][1]; !math.IsNaN(end) {
		return end, nil
	}
	return fit.Upper[a.poi], nil
}

// straighten turns the logarithm of a CLs or a p-value into a function that is nearly linear in mu, and 0 at 1 - CL.
func (a *analysis) straighten(logP float64) float64 {
	return math.Sqrt(max(-logP, 0)) - math.Sqrt(-math.Log(a.alpha()))
}

func (a *analysis) observedLimit(e *experiment, guess, farthest float64) (float64, error) {
	excess := func(mu float64) (value, slope float64, err error) {
		q, asimov, err := a.exclusionStatistics(e, mu)
		if math.IsInf(q.Value+asimov.Value, 1) {
			return math.Inf(1), 0, err
		}
		value, slope = withSlope(q, asimov, func(q, asimov float64) float64 {
			law := a.law(mu, asimov)
			return a.straighten(law.logCLs(law.deficit(q)))
		})
		return value, slope, err
	}
	limit, err := minimize.Crossing(excess, 0, guess, farthest, profile.Precision)
	if err != nil {
		return limit, err
	}
	const deepEnough = 30 // CLs is large above that only after a deficit of over 5 sigma
	valleys := otherValleys(e.Fit, limit, deepEnough)
	if a.Objective.Nonlinear {
		valleys = e.Survey(deepEnough)
	}
	for _, t := range slices.Backward(valleys) {
		if t.At > limit && t.At < farthest && t.Value < deepEnough {
			if value, _, err := excess(t.At); err == nil && value < 0 {
				return minimize.Crossing(excess, t.At, t.At+0.1*limit, farthest, profile.Precision)
			}
		}
	}
	return limit, nil
}

// asymptoticCurve interpolates the two profiles between the fits that the search for the limits has made.
func (a *analysis) asymptoticCurve(e *experiment) (clsCurve, error) {
	null := 0.0
	if a.options.Statistic == Ratio {
		var err error
		if null, err = e.nullStatistic(); err != nil {
			return nil, err
		}
	}
	observed, asimov := e.Kinked(), e.asimov.Kinked()
	return func(mu float64) limits {
		q := profile.Spline(observed, mu) - null
		if mu < e.Best.At && a.options.Statistic != Ratio {
			q = 0
		}
		if mu < a.bias(e) {
			return a.law(mu, 0).curves(q)
		}
		return a.law(mu, profile.Spline(asimov, mu)).curves(q)
	}, nil
}

// scanCLs tabulates CLs up to a little past the largest limit. It leaves out what the curves do not reach.
func scanCLs(largest float64, expected, observed clsCurve) (scan []CLsPoint) {
	const points = 40
	for i := 1; i <= points && largest > 0; i++ {
		point := CLsPoint{Mu: 1.1 * largest * float64(i) / points, CLs: missing}
		logCLs := expected(point.Mu)
		for k := range point.ExpectedCLs {
			point.ExpectedCLs[k] = math.Exp(logCLs[k])
		}
		if observed != nil {
			point.CLs = math.Exp(observed(point.Mu)[observedCurve])
		}
		if !math.IsNaN(point.CLs) || !math.IsNaN(point.ExpectedCLs[median]) {
			scan = append(scan, point)
		}
	}
	return scan
}
