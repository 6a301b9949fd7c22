package infer

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// A LimitResult holds upper limits on the signal strength, by CLs.
type LimitResult struct {
	Limit         float64 `json:"limit_obs"`
	ExpectedLimit Band    `json:"limit_exp"`
	// Errors is nil unless toys were thrown.
	Errors *LimitErrors `json:"mc_error,omitempty"`
	// Scan gives CLs against mu, for drawing. It is interpolated between fits.
	Scan []CLsPoint `json:"scan"`
	Summary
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

// Limit gives the observed and expected upper limits. There is no range to choose.
func Limit(ctx context.Context, m *model.Model, options Options) (*LimitResult, error) {
	return analyse(ctx, m, options, (*analysis).limit)
}

// limits holds the five expected limits, then the observed one.
type limits [len(Band{}) + 1]float64

const observedCurve = len(Band{})

// A clsCurve gives ln CLs at mu for each of the limits.
type clsCurve func(mu float64) limits

func (a *analysis) limit() (*LimitResult, error) {
	r := &LimitResult{Limit: missing, Errors: &LimitErrors{}}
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
			return err
		}
		// After a clear excess, toys near the observed limit say nothing of the expected ones.
		if expected && guess[observedCurve] > 2*guess[observedCurve-1] {
			return errors.Join(settle(e, guess, false, true), settle(e, guess, true, false))
		}
		return settle(e, guess, observed, expected)
	})
	if err != nil {
		return nil, err
	}
	r.Scan = scanCLs(append(r.ExpectedLimit[:], r.Limit), expectedCLs, observedCLs)
	if slices.ContainsFunc(r.ExpectedLimit[:], math.IsNaN) || a.observed != nil && math.IsNaN(r.Limit) {
		a.summary.note("where a limit is missing, CLs does not fall that far: other parameters can make up for a larger signal, or it would make a yield negative")
	}
	if r.Summary = a.finish(); r.Method != Toys {
		r.Errors = nil
	}
	return r, nil
}

// settleLimits keeps an experiment's asymptotic limits, or replaces them by those of an ensemble.
func (a *analysis) settleLimits(e *experiment, guess limits, observed, expected bool) (found, mcErrors limits, curve clsCurve, err error) {
	if curve, err = a.asymptoticCurve(e, guess, observed); err != nil {
		return guess, mcErrors, nil, err
	}
	q := question{name: "the limit"}
	if !expected {
		q.name = "the observed limit"
	} else if !observed && a.observed != nil {
		q.name = "the expected limit"
	}
	for _, i := range []int{observedCurve, median} {
		if mu := guess[i]; !math.IsNaN(mu) && (expected && i == median || observed && i == observedCurve) {
			slope := (curve(mu)[i] - curve(0.99 * mu)[i]) / 0.01
			checks := onSlope(a.clsChecks(e, mu, math.Log(a.alpha()), i == observedCurve), slope/clsTolerance)
			q.mus, q.checks = append(q.mus, mu), append(q.checks, checks...)
		}
	}
	if byEnsemble, err := a.needsEnsemble(e, q); err != nil || !byEnsemble || q.mus == nil {
		return guess, mcErrors, curve, err
	}
	return a.ensembleLimits(e, guess, observed, expected)
}

// A limit this many standard deviations out is no measurement. It is where some factor on the signal meets a bound such as 1e-10.
const farthestLimit = 1e7

func (a *analysis) asymptoticLimits(e *experiment, observed bool) (found limits, err error) {
	sigma := e.asimov.Sigma()
	farthest := max(e.Best.At, 0) + farthestLimit*sigma
	a.fitter.Upper[a.poi] = farthest
	defer func() { a.fitter.Upper[a.poi] = math.Inf(1) }()
	for i, sigmas := range bandSigmas {
		separation := separationAtLimit(a.alpha(), sigmas)
		if found[i], err = e.asimov.Crossing(a.ctx, separation, separation*sigma); err != nil {
			return found, err
		}
		if found[i] < farthest {
			sigma = found[i] / separation
		}
	}
	found[observedCurve] = missing
	for best := math.Inf(1); observed && err == nil && e.Best.Value < best; {
		best = e.Best.Value // a fit on the way may improve it
		found[observedCurve], err = a.observedLimit(e, max(e.Best.At, 0)+min(found[median], 2*sigma))
	}
	for i := range found {
		if found[i] >= farthest {
			found[i] = missing
		}
	}
	return found, err
}

// observedLimit solves sqrt(-ln CLs) = sqrt(-ln alpha), which is nearly linear in mu.
func (a *analysis) observedLimit(e *experiment, guess float64) (float64, error) {
	return profile.Climb(0, guess, a.fitter.Upper[a.poi], func(mu float64) (value, slope float64, err error) {
		q, asimov, err := a.exclusionKnots(e, mu)
		if math.IsInf(q.Value+asimov.Value, 1) {
			return math.Inf(1), 0, err
		}
		step := 1e-6 * mu
		here, ahead := math.Sqrt(max(-a.logCLsAt(q, asimov, 0), 0)), math.Sqrt(max(-a.logCLsAt(q, asimov, step), 0))
		return here - math.Sqrt(-math.Log(a.alpha())), (ahead - here) / step, err
	})
}

// asymptoticCurve interpolates the two profiles between the limits, where most fits are already made.
func (a *analysis) asymptoticCurve(e *experiment, found limits, observed bool) (clsCurve, error) {
	qs, asimovs := []profile.Knot{{At: max(e.Best.At, 0)}}, []profile.Knot{{}}
	if observed {
		first, _, err := a.exclusionKnots(e, 0)
		if err != nil {
			return nil, err
		}
		if e.Best.At <= 0 || a.options.Statistic == Ratio {
			qs[0] = first
		}
	}
	mus := slices.DeleteFunc(found[:], math.IsNaN)
	slices.Sort(mus)
	for _, mu := range mus {
		q, asimov, err := a.exclusionKnots(e, e.asimov.Nearby(mu))
		if err != nil {
			return nil, err
		}
		if asimovs = append(asimovs, asimov); q.At > qs[0].At && q.Value < math.Inf(1) {
			qs = append(qs, q)
		}
	}
	return func(mu float64) (logCLs limits) {
		law := newGaussianLaw(a.options.Statistic, profile.Spline(asimovs, mu))
		for i, sigmas := range bandSigmas {
			logCLs[i] = law.logCLs(-sigmas)
		}
		logCLs[observedCurve] = law.logCLs(law.deficit(profile.Spline(qs, max(mu, qs[0].At))))
		return logCLs
	}, nil
}

// scanCLs tabulates CLs up to a little past the largest limit. It leaves out what the curves do not reach.
func scanCLs(found []float64, expected, observed clsCurve) (scan []CLsPoint) {
	const points = 40
	found = slices.DeleteFunc(found, math.IsNaN)
	if len(found) == 0 {
		return nil
	}
	for i := 1; i <= points; i++ {
		point := CLsPoint{Mu: 1.1 * slices.Max(found) * float64(i) / points, CLs: missing}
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
