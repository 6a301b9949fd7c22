package infer

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

// An IntervalResult holds a confidence interval on the signal strength.
type IntervalResult struct {
	Interval [2]float64 `json:"interval"`
	// MuHat is the best fit at mu >= 0.
	MuHat float64 `json:"mu_hat"`
	// Errors is nil unless toys were thrown.
	Errors *IntervalErrors `json:"mc_error,omitempty"`
	Summary
}

// IntervalErrors holds the Monte Carlo errors of an interval's ends.
type IntervalErrors struct {
	Interval [2]float64 `json:"interval"`
}

// Interval gives the Neyman interval with Feldman and Cousins's ordering, by the likelihood ratio
// with the nuisance parameters profiled. It uses neither Options.Statistic nor Options.Expected.
func Interval(ctx context.Context, m *model.Model, options Options) (*IntervalResult, error) {
	options.Statistic, options.Expected = QTilde, PostFit
	return analyse(ctx, m, options, (*analysis).interval)
}

func (a *analysis) interval() (*IntervalResult, error) {
	e := a.observed
	if e == nil {
		return nil, errors.New("an interval needs data; give them, or use wilks limit for expected results")
	}
	r := &IntervalResult{Errors: &IntervalErrors{}}
	var err error
	for best := math.Inf(1); e.Best.Value < best; {
		best = e.Best.Value // a fit on the way may improve it
		if r.Interval, err = a.asymptoticInterval(e); err != nil {
			return nil, err
		}
	}
	if math.IsNaN(r.Interval[1]) {
		a.summary.note("the interval has no upper end: other parameters can make up for any signal")
	}
	q := question{name: "the interval"}
	for _, mu := range r.Interval {
		if mu > 0 {
			d := design{statistic: toys.TwoSided, tested: []float64{mu}, sources: []float64{mu}}
			t, err := e.Rise(a.ctx, e.Nearby(mu))
			if err != nil {
				return nil, err
			}
			slope := max(mu, e.Best.At) * t.Slope / (2 * math.Sqrt(t.Value))
			q.mus, q.checks = append(q.mus, mu), append(q.checks, onSlope(pValueChecks(d, e.Best.At, math.Log(a.alpha())), slope/zTolerance)...)
		}
	}
	byEnsemble, err := a.needsEnsemble(e, q)
	if err != nil {
		return nil, err
	}
	if byEnsemble {
		var lowerErr, upperErr error
		r.Interval[0], r.Errors.Interval[0], lowerErr = a.lowerEnd(e, r.Interval[0])
		if !math.IsNaN(r.Interval[1]) {
			r.Interval[1], r.Errors.Interval[1], upperErr = a.end(e, upperEndStream, span{0.8 * r.Interval[1], 1.5 * r.Interval[1]})
		}
		if err := errors.Join(lowerErr, upperErr); err != nil {
			return nil, err
		}
	}
	r.MuHat = e.Best.At
	if r.Summary = a.finish(); r.Method != Toys {
		r.Errors = nil
	}
	return r, nil
}

// asymptoticInterval inverts the law of the two-sided ratio t, whose best fit stops at mu = 0:
// p = Phi(-sqrt(t)) + CLs+b(t). Far from that boundary this is Wilks' theorem.
func (a *analysis) asymptoticInterval(e *experiment) (ends [2]float64, err error) {
	oneSided, twoSided := unitNormal.InverseLogSurvival(math.Log(a.alpha())), unitNormal.InverseLogSurvival(math.Log(a.alpha()/2))
	// The equivalent number of sigmas is nearly linear in mu.
	sigmas := func(t, asimov float64) float64 {
		law := newGaussianLaw(QTilde, asimov)
		deficit, _ := law.logTails(law.deficit(t))
		return unitNormal.InverseLogSurvival(floats.LogSumExp([]float64{deficit, unitNormal.LogSurvival(math.Sqrt(max(t, 0)))}) - math.Ln2)
	}
	f := func(mu float64) (value, slope float64, err error) {
		t, err := e.Approach(a.ctx, mu, ruledOut)
		if err != nil || math.IsInf(t.Value, 1) {
			return math.Inf(1), 0, err
		}
		asimov, err := e.asimov.Rise(a.ctx, mu)
		step := 1e-6 * mu
		here := sigmas(t.Value, asimov.Value)
		return here - twoSided, (sigmas(t.Value+step*t.Slope, asimov.Value+step*asimov.Slope) - here) / step, err
	}
	best, reach := e.Best.At, twoSided*e.Sigma()
	farthest := best + farthestLimit*reach/twoSided
	null, err := a.nullRise(e)
	if err == nil && math.Sqrt(null) > oneSided {
		ends[0], err = profile.Climb(best, max(best-reach, best/4), 1e-9*best, f)
	}
	if err == nil {
		ends[1], err = profile.Climb(best, best+reach, farthest, f)
	}
	if ends[1] == farthest {
		ends[1] = missing
	}
	return ends, err
}

// lowerEnd is 0 if an ensemble accepts mu = 0.
func (a *analysis) lowerEnd(e *experiment, guess float64) (mu, mcError float64, err error) {
	best := e.Best.At
	if best == 0 {
		return 0, 0, nil
	}
	if !e.onlySignal {
		d := design{stream: discoveryStream, statistic: toys.TwoSided, tested: []float64{0}, sources: []float64{0, best}}
		ensemble, err := a.ensemble(e, d, func(ensemble *toys.Ensemble) float64 {
			p := ensemble.At(0).PValue()
			return p.Error / max(0.02, math.Abs(p.Log-math.Log(a.alpha()))/4)
		})
		if err != nil || ensemble.At(0).PValue().Log > math.Log(a.alpha()) {
			return 0, 0, err
		}
	}
	guess = max(guess, best/10)
	return a.end(e, lowerEndStream, span{0.6 * guess, min(1.4*guess, best)})
}

// end returns the outermost accepted mu on one side. At low counts the p-value is a sawtooth,
// which can cross alpha more than once, so the search comes in from where it is well below.
func (a *analysis) end(e *experiment, stream uint64, s span) (mu, mcError float64, err error) {
	upper := stream == upperEndStream
	logAlpha, smallest := math.Log(a.alpha()), 1e-4*e.Best.At
	plan := func(nodes []float64) design {
		return design{stream: stream, statistic: toys.TwoSided, tested: nodes, sources: nodes}
	}
	widen := func(ensemble *toys.Ensemble, s span) span {
		low, high := ensemble.At(s.low).PValue().Log, ensemble.At(s.high).PValue().Log
		switch {
		case upper && high > logAlpha-0.5:
			s.high *= 1.5
		case upper && low <= logAlpha:
			s.low = max(s.low/2, e.Best.At)
		case !upper && low > logAlpha-0.3 && s.low > smallest && (low > logAlpha || s.low > e.Best.At/50):
			s.low /= 4
		case !upper && high <= logAlpha:
			s.high = min(2*s.high, e.Best.At)
		}
		return s
	}
	find := func(ensemble *toys.Ensemble, s span) (mu, mcError float64) {
		steps := 12
		if ensemble.Exact {
			steps = 100
		}
		mus := floats.Span(make([]float64, steps), s.low, s.high)
		if mus[steps-1] = s.high; upper {
			slices.Reverse(mus)
		}
		p := func(mu float64, _ bool) toys.Estimate { return ensemble.At(mu).PValue() }
		if k := slices.IndexFunc(mus, func(mu float64) bool { return p(mu, false).Log > logAlpha }); k > 0 {
			return a.crossing(ensemble, s, mus[k-1], mus[k], p)
		}
		return 0, 0 // accepted as near to 0 as can be told
	}
	ensemble, s, err := a.spanningEnsemble(e, s, plan, widen, func(ensemble *toys.Ensemble, s span) float64 {
		mu, mcError := find(ensemble, s)
		return mcError / (0.01 * max(mu, e.Best.At))
	})
	if err != nil {
		return missing, missing, err
	}
	mu, mcError = find(ensemble, s)
	return mu, mcError, nil
}
