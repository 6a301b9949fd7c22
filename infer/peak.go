package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/integrate"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/sample"
)

// A PeakModel is a signal of known shape over a smooth background, both with free yields.
type PeakModel struct {
	// Range is where events count. Both yields are numbers of events in it.
	Range hist.Range
	// Signal is a continuous distribution.
	Signal dist.Distribution
	// The background is the exponential of a polynomial of this Degree, from 0 to 4, with free
	// coefficients: flat at 0, and an exponential at 1.
	Degree int
	// Logarithmic makes it a polynomial in ln x, so that degree 1 is a power law.
	Logarithmic bool
}

// A PeakResult holds the fit of a PeakModel, the local significance of its signal, and limits on the signal's yield.
type PeakResult struct {
	Events     float64           `json:"n"`
	Parameters []FittedParameter `json:"parameters"`
	// SignalInterval is where twice the negative log-likelihood, profiled, is within 1 of its minimum.
	SignalInterval [2]float64 `json:"signal_interval"`
	// Goodness is Pearson's test of the best fit.
	Goodness sample.Goodness `json:"goodness"`

	P0      float64 `json:"p0_obs"`
	Log10P0 float64 `json:"log10_p0_obs"`
	Z       float64 `json:"Z_obs"`
	// ZError is the Monte Carlo error of Z.
	ZError float64 `json:"Z_mc_error,omitempty"`
	LimitResult

	// Signal and Background are the two densities in the range, at the best fit. Total is their mixture, or nil without events.
	Total      dist.Distribution `json:"-"`
	Signal     dist.Distribution `json:"-"`
	Background dist.Distribution `json:"-"`
}

// Peak searches unweighted events for a signal by the extended unbinned likelihood. Its p-value and
// limits come as those of Test and Limit do, with the statistic QTilde and post-fit expectations.
func Peak(ctx context.Context, events *sample.Sample, m PeakModel, options Options) (*PeakResult, error) {
	if options.Statistic != QTilde || options.Expected != PostFit {
		return nil, errors.New("a search for a peak has only the statistic qtilde and post-fit expectations")
	}
	peak, signal, err := m.compile(events)
	if err = cmp.Or(options.Check(), err); err != nil {
		return nil, err
	}
	d, err := diagnose(ctx, peak, options.Threads)
	if err != nil {
		return nil, err
	}
	r := &PeakResult{Events: peak.Source().Channels[0].Data[0], Signal: signal}
	ends, err := d.Interval(1)
	if err != nil {
		return nil, err
	}
	r.SignalInterval = d.explainEnds(ends, d.poi)
	d.findErrors()
	r.Parameters = d.parameters()
	for _, p := range r.Parameters[2:] {
		if p.AtBound {
			return nil, errors.New("the events cannot settle the shape of the background; lower its degree, or narrow the range to where there are events")
		}
	}
	if r.Background, err = m.background(d.Best.X[2:]); err != nil {
		return nil, err
	}
	r.judge(ctx, events, m)
	if math.IsNaN(r.Goodness.P) {
		d.notes.add("there are too few events to test the goodness of fit")
	}
	if err := r.test(ctx, peak, options); err != nil {
		return nil, err
	}
	r.Notes = append(d.notes, r.Notes...)
	return r, nil
}

// judge fills in the fitted mixture and its goodness of fit.
func (r *PeakResult) judge(ctx context.Context, events *sample.Sample, m PeakModel) {
	r.Goodness = sample.Goodness{ChiSquare: missing, P: missing}
	inside, err := events.Within(m.Range)
	if err == nil {
		r.Total, err = dist.Mix([]dist.Distribution{r.Signal, r.Background}, []float64{r.Parameters[0].Value, r.Parameters[1].Value})
	}
	if err != nil { // there are no events
		return
	}
	changes := []func(from, to float64) float64{func(from, to float64) float64 {
		return math.Exp(dist.LogProbability(r.Signal, from, to)) - math.Exp(dist.LogProbability(r.Background, from, to))
	}}
	if r.Parameters[1].Value > 0 {
		for k := range m.Degree {
			changes = append(changes, m.tilt(r.Background, float64(k+1)))
		}
	}
	r.Goodness = inside.TestFit(ctx, r.Total, changes...)
}

// tilt returns how the background between two places changes when a power is added to its polynomial.
func (m PeakModel) tilt(background dist.Distribution, power float64) func(from, to float64) float64 {
	low, high := m.Range.Low, m.Range.High
	term := func(x float64) float64 {
		u := (x - low) / (high - low)
		if m.Logarithmic {
			u = math.Log(x/low) / math.Log(high/low)
		}
		return math.Pow(u, power) * dist.PDF(background, x)
	}
	return func(from, to float64) float64 { return integrate.Over(term, max(from, low), min(to, high)) }
}

func (r *PeakResult) test(ctx context.Context, peak *compiled.Model, options Options) error {
	a, err := newAnalysis(ctx, peak, options)
	if err != nil {
		return err
	}
	limit, err := a.limit()
	if err != nil {
		return err
	}
	test := &TestResult{Errors: &TestErrors{}}
	if err := a.discover(test); err != nil {
		return err
	}
	r.P0, r.Log10P0, r.Z, r.ZError = test.P0, test.Log10P0, test.Z, test.Errors.Z
	r.LimitResult = *limit
	r.Summary = a.finish(limit.Limit)
	r.Channels = nil // the user has named none
	return nil
}

func (m PeakModel) compile(events *sample.Sample) (*compiled.Model, dist.Distribution, error) {
	low, high := m.Range.Low, m.Range.High
	switch {
	case !(low < high) || math.IsInf(high-low, 0):
		return nil, nil, errors.New("a search for a peak needs a range with two finite ends")
	case m.Logarithmic && low <= 0:
		return nil, nil, errors.New("a power law needs a range above zero")
	case m.Degree < 0 || m.Degree > maxDegree:
		return nil, nil, fmt.Errorf("the degree of the background must lie from 0 to %d", maxDegree)
	case m.Signal == nil || m.Signal.Support().Discrete:
		return nil, nil, errors.New("the signal must have a continuous distribution, such as normal:125,2")
	case dist.LogProbability(m.Signal, low, high) < math.Log(1e-3):
		return nil, nil, fmt.Errorf("the signal lies outside the range %g to %g", low, high)
	}
	signal, err := dist.Truncate(m.Signal, low, high)
	if err != nil {
		return nil, nil, err
	}
	// Neighbouring events may be taken together, if they are many and the signal is smooth across them. A few must stay whole.
	const many = 10_000
	resolution := (dist.Quantile(signal, 0.75) - dist.Quantile(signal, 0.25)) / 50
	if s := signal.Support(); s.Min > low || s.Max < high || events.Len() < many {
		resolution = 0
	}
	places, counts, err := events.Condense(m.Range, resolution)
	if err != nil {
		return nil, nil, err
	}
	// The grid must resolve the signal, which no density describes.
	hints := likelihood.Hints{Breaks: map[string][]float64{peakChannel: nil}, Shapes: map[string]dist.Distribution{"signal": signal}}
	for p := 0.5; p > 1e-12; p = max(p-0.125, p/4) {
		hints.Breaks[peakChannel] = append(hints.Breaks[peakChannel], dist.Quantile(signal, p), dist.UpperQuantile(signal, p))
	}
	peak, err := compiled.NewWith(new(likelihood.Compiler), m.model(&model.Events{Values: places, Weights: counts, Counts: true}), hints)
	return peak, signal, err
}
