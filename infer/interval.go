package infer

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

// An IntervalResult holds the confidence interval of the parameter of interest.
type IntervalResult struct {
	ParameterInterval
	// Others holds those of any further parameters of interest. Each has all the others profiled.
	Others []ParameterInterval `json:"others,omitempty"`
}

// A ParameterInterval is that of one parameter.
type ParameterInterval struct {
	// Intervals holds every accepted piece, and Interval spans them.
	Interval  [2]float64   `json:"interval"`
	Intervals [][2]float64 `json:"intervals"`
	// MuHat is the best fit, which for a signal strength is at mu >= 0.
	MuHat float64 `json:"mu_hat"`
	// Errors is nil unless toys were thrown.
	Errors *IntervalErrors `json:"mc_error,omitempty"`
	Summary
}

// IntervalErrors holds the Monte Carlo errors of an interval's ends.
type IntervalErrors struct {
	Interval  [2]float64   `json:"interval"`
	Intervals [][2]float64 `json:"intervals"`
}

// Interval compiles a model for Compiled.Interval.
func Interval(ctx context.Context, m *model.Model, options Options) (*IntervalResult, error) {
	return ask(ctx, m, options, (*Compiled).Interval)
}

// Interval gives the Neyman interval with the ordering of Feldman and Cousins (Phys. Rev. D 57 (1998) 3873), by the
// likelihood ratio with the nuisance parameters profiled. It uses neither Options.Statistic nor Options.Expected.
func (c *Compiled) Interval(ctx context.Context, options Options) (*IntervalResult, error) {
	options.Statistic, options.Expected, options.ExpectedOnly = QTilde, PostFit, false
	r, others, err := eachPOI(c, func(c *Compiled) (*IntervalResult, error) { return c.interval(ctx, options) })
	for _, other := range others {
		r.Others = append(r.Others, other.ParameterInterval)
		r.cover(other.Summary)
	}
	return r, err
}

func (c *Compiled) interval(ctx context.Context, options Options) (*IntervalResult, error) {
	l, prepare, find := c.inner().Likelihood(), c.analyse, (*analysis).onePiece
	if l.POI >= 0 && (l.POIs[0].Null != 0 || l.Nonlinear || l.Switches > 0 || floorOf(l, l.POIs[0]) != 0) {
		prepare, find = c.measure, (*analysis).pieces
	}
	a, err := prepare(ctx, options)
	switch {
	case err != nil:
		return nil, err
	case a.observed == nil:
		return nil, errors.New("an interval needs data; give them, or ask for a limit, which has expected results")
	}
	pieces, err := find(a)
	if err != nil {
		return nil, err
	}
	r := &IntervalResult{ParameterInterval: ParameterInterval{MuHat: a.observed.Best.At, Errors: &IntervalErrors{}}}
	for _, piece := range pieces {
		r.Intervals = append(r.Intervals, [2]float64{piece[0].value, piece[1].value})
		r.Errors.Intervals = append(r.Errors.Intervals, [2]float64{piece[0].mcError, piece[1].mcError})
	}
	for side, end := range [2]figure{pieces[0][0], pieces[len(pieces)-1][1]} {
		r.Interval[side], r.Errors.Interval[side] = end.value, end.mcError
		switch word, bound := [...]string{"lower", "upper"}[side], [...]float64{a.observed.Lower[a.poi], a.observed.Upper[a.poi]}[side]; {
		case math.IsNaN(end.value):
			a.notes.add("the interval has no %s end: other parameters can make up for any signal", word)
		case end.value == bound && bound != 0:
			a.notes.add("the interval ends at the %s bound of %q", word, a.summary.POI)
		}
	}
	if r.Summary = a.finishWithin(r.Interval[0], r.Interval[1]); r.Method != Toys {
		r.Errors = nil
	}
	return r, nil
}

// onePiece returns the interval of a search.
func (a *analysis) onePiece() ([][2]figure, error) {
	e := a.observed
	var guess [2]float64
	err := e.Settle(func() (err error) {
		guess, err = a.asymptoticInterval(e)
		return err
	})
	if err != nil {
		return nil, err
	}
	ends, width := [2]figure{{value: guess[0]}, {value: guess[1]}}, guess[1]-guess[0]
	steps := []func() error{func() error { return a.lowerEnd(&ends[0], width) }}
	if math.IsNaN(guess[1]) {
		width = e.Best.At
	} else if guess[1] < e.Upper[a.poi] {
		steps = append(steps, func() error { return a.end(&ends[1], upperEndStream, 0.8*guess[1], 1.5*guess[1], width) })
	}
	err = toys.Each(steps...)
	return [][2]figure{ends}, err
}

// asymptoticInterval inverts the law of the two-sided ratio t, whose best fit stops at mu = 0:
// p = Phi(-sqrt(t)) + CLs+b(t). Far from that boundary this is Wilks' theorem.
func (a *analysis) asymptoticInterval(e *experiment) (ends [2]float64, err error) {
	oneSided, twoSided := significance(math.Log(a.alpha())), significance(math.Log(a.alpha()/2))
	// The equivalent number of sigmas is nearly linear in mu.
	excess := func(mu float64) (value, slope float64, err error) {
		t, err := e.Approach(mu, profile.RuledOut)
		if err != nil || math.IsInf(t.Value, 1) {
			return math.Inf(1), 0, err
		}
		asimov, err := e.asimov.Approach(mu, profile.RuledOut)
		value, slope = withSlope(t, asimov, func(t, asimov float64) float64 {
			law := a.law(mu, asimov)
			deficit, _ := law.logTails(law.deficit(t))
			return significance(floats.LogSumExp([]float64{deficit, unitNormal.LogSurvival(math.Sqrt(max(t, 0)))})-math.Ln2) - twoSided
		})
		return value, slope, err
	}
	best, sigma := e.Best.At, e.Sigma()
	farthest := best + farthestLimit*sigma
	null, err := e.nullStatistic()
	if err == nil && math.Sqrt(null) > oneSided {
		ends[0], err = minimize.Crossing(excess, best, max(best-twoSided*sigma, best/4), 1e-9*best, profile.Precision)
	}
	if err == nil {
		ends[1], err = minimize.Crossing(excess, best, best+twoSided*sigma, min(farthest, e.Upper[a.poi]), profile.Precision)
	}
	if ends[1] == farthest {
		ends[1] = missing
	}
	return ends, err
}

// lowerEnd moves the end to 0 if that is accepted.
func (a *analysis) lowerEnd(end *figure, width float64) error {
	e := a.observed
	best, critical := e.Best.At, significance(math.Log(a.alpha()))
	if best == 0 || a.options.Method == Asymptotic {
		return nil
	}
	q0, err := e.nullStatistic()
	if err != nil {
		return err
	}
	if !e.onlySignal {
		guess := math.Sqrt(q0)
		z, _, err := a.testBackground("the interval", e, discoveryStream, best, guess, ofZ.times(2+10*math.Abs(guess-critical)))
		if err != nil || z.value < critical {
			end.value = 0
			return err
		}
	}
	guess := max(end.value, best/10)
	return a.end(end, lowerEndStream, 0.6*guess, min(1.4*guess, 0.99*best), width)
}

// end moves an asymptotic end to the outermost accepted mu, which it expects from low to high. At low counts the
// p-value is a sawtooth, which can cross alpha more than once, so the search comes in from where it is well below.
func (a *analysis) end(end *figure, stream uint64, low, high, width float64) error {
	const wellBelow, nearest = 0.4, 1e-4 // in ln p, and as a share of the best fit
	e, upper, logAlpha := a.observed, stream == upperEndStream, math.Log(a.alpha())
	best := e.Best.At
	span := func(low, high float64) design {
		if upper {
			low = max(low, 1.01*best)
		}
		nodes := a.nodes(low, max(possible(low, high, e.Fit), 1.005*low))
		// One tail begins at the data, and the other as far beyond the tested value.
		middle := nodes[len(nodes)/2]
		sources := []source{{middle, middle, -1}, {middle, middle, -1}, {middle, middle, 0}, {middle, middle, 1}, {middle, middle, 1}}
		return design{stream: stream, statistic: toys.TwoSided, tested: nodes, sources: sources, alternative: best}
	}
	ensemble, figures, err := a.answer(question{
		name: "the interval", experiment: e, design: span(low, high), asymptotic: []float64{end.value},
		widen: func(ensemble *toys.Ensemble, d *design) bool {
			low, high := d.tested[0], d.tested[len(d.tested)-1]
			atLow, atHigh := pValueAt(ensemble, low, false).Log, pValueAt(ensemble, high, false).Log
			switch {
			case upper && atHigh > logAlpha-wellBelow:
				*d = span(low, 1.5*high)
			case upper && atLow <= logAlpha:
				*d = span(low/2, high)
			case !upper && atLow > logAlpha-wellBelow && low > nearest*best && (atLow > logAlpha || low > best/50):
				*d = span(low/4, high)
			case !upper && atHigh <= logAlpha:
				*d = span(low, min(2*high, 0.99*best))
			}
			return d.tested[0] != low || d.tested[len(d.tested)-1] != high
		},
		figures: func(ensemble *toys.Ensemble) []figure {
			found := a.outermost(ensemble, upper)
			found.precision = precisionOfEnd(found.value, end.value, width, upper)
			return []figure{found}
		},
	})
	if ensemble != nil {
		*end = figures[0]
	}
	return err
}

// precisionOfEnd is that of an end which toys have moved from a guess. It is a share of the width, which is less if they moved it inwards.
func precisionOfEnd(found, guess, width float64, upper bool) precision {
	const narrowest = 0.25 // as a share of the asymptotic width
	inwards := found - guess
	if upper {
		inwards = -inwards
	}
	return ofEnd.times(max(width-max(inwards, 0), narrowest*width))
}

// outermost returns the highest or the lowest mu that an ensemble accepts.
func (a *analysis) outermost(e *toys.Ensemble, upper bool) figure {
	steps := 12
	if e.Exact() {
		steps = 100
	} else if e.Smooth {
		steps = 4
	}
	nodes := e.Nodes()
	mus := floats.Span(make([]float64, steps), nodes[0], nodes[len(nodes)-1])
	mus[steps-1] = nodes[len(nodes)-1]
	if upper {
		slices.Reverse(mus)
	}
	p := func(mu float64, withError bool) toys.Estimate { return pValueAt(e, mu, withError) }
	var rejected profile.Tangent
	doubtful := missing // the outermost mu that is rejected only within the toys' error
	for k, mu := range mus {
		estimate := p(mu, true)
		here := profile.Tangent{At: mu, Value: a.straighten(estimate.Log)}
		switch {
		case here.Value < 0 && k > 0:
			end := a.crossing(e, here, rejected, p)
			if doubt := math.Abs(doubtful-end.value) / 2; doubt > end.mcError {
				end.mcError = doubt
			}
			return end
		case here.Value < 0 && (upper || e.Signed):
			return figure{value: mu} // as far as the signal is possible
		case here.Value < 0:
			return figure{} // accepted as near to 0 as can be told
		}
		rejected = here
		if math.IsNaN(doubtful) && a.straighten(estimate.Log+2*estimate.Error) < 0 {
			doubtful = mu
		}
	}
	return figure{value: rejected.At}
}
