package infer

import (
	"context"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/model"
)

// FitOptions adjusts Fit.
type FitOptions struct {
	// Profile names the parameters, besides the signal strength, that get a profile (MINOS)
	// interval. It holds patterns, as for model.Model.MatchParameters.
	Profile []string
	// Method says how the p-values of the goodness of fit are found. It cannot be Exact.
	Method Method
	// Toys is the number of toys for them, if toys are used. Zero means a budget set by the model's size.
	Toys int
	Seed uint64
	// Threads and Progress are as in Options.
	Threads  int
	Progress func(done, total int)
}

// Check reports an option that is out of range.
func (o FitOptions) Check() error {
	if o.Method == Exact {
		return errNoExactGoodness
	}
	return Options{Method: o.Method, Toys: o.Toys, Threads: o.Threads}.Check()
}

// A FitResult holds the maximum of the likelihood.
type FitResult struct {
	// MuHat keeps the model's lower bound, so it can be negative. No upper bound clips it.
	MuHat   float64 `json:"mu_hat"`
	MuError float64 `json:"mu_error"`
	// MuInterval is where twice the negative log-likelihood, profiled, is within 1 of its minimum.
	MuInterval [2]float64 `json:"mu_interval"`
	// TwiceNLL has every constant, as in pyhf.
	TwiceNLL float64  `json:"twice_nll"`
	Goodness Goodness `json:"goodness_of_fit"`

	Parameters []FittedParameter `json:"parameters"`
	// Values holds the same values in pyhf's shape, with each set of per-bin parameters under one name.
	Values      map[string][]float64 `json:"mle_parameters"`
	Correlation Correlation          `json:"correlation"`
	Yields      []ChannelYields      `json:"yields"`

	POI      string   `json:"poi"`
	Channels []string `json:"channels"`
	Fits     Fits     `json:"fits"`
	Notes    []string `json:"notes"`
}

// A FittedParameter is one parameter at the best fit.
type FittedParameter struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	// Error is from the Hessian. A parameter that is fixed, at a bound or without effect has none.
	Error float64 `json:"error"`
	// Interval is the 68% profile interval, where one was asked for.
	Interval *[2]float64 `json:"interval,omitempty"`
	// Pull is the distance from the auxiliary measurement, and Constraint the Error,
	// both in units of that measurement's error. An unconstrained parameter has neither.
	Pull       float64 `json:"pull"`
	Constraint float64 `json:"constraint"`
	Fixed      bool    `json:"fixed"`
	AtBound    bool    `json:"at_bound"`
}

// A Correlation matrix covers the parameters that have an error. If those
// are more than 300, it leaves out the ones that act on a single bin.
type Correlation struct {
	Names  []string    `json:"names"`
	Matrix [][]float64 `json:"matrix"`
}

// Fit finds the best fit, with its errors, correlations, yields and goodness.
// A model without data is fitted to its nominal Asimov data.
func Fit(ctx context.Context, m *model.Model, options FitOptions) (*FitResult, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	m = m.WithoutIdlePOI()
	l, f, err := fitModel(ctx, m, options.Threads)
	if err != nil {
		return nil, err
	}
	profiled, err := l.Model().MatchParameters(options.Profile...)
	if err != nil {
		return nil, err
	}
	r := &FitResult{MuHat: missing, MuError: missing, MuInterval: [2]float64{missing, missing}, POI: m.POI, Channels: fittedChannels(m)}
	if r.Parameters, err = f.profiledParameters(ctx, profiled, options.Progress); err != nil {
		return nil, err
	}
	if poi := l.POI(); poi >= 0 && !f.idle[poi] {
		p := r.Parameters[poi]
		if r.MuHat, r.MuError = p.Value, p.Error; p.Interval != nil {
			r.MuInterval = *p.Interval
		}
	}
	r.Values, r.Correlation = groupValues(r.Parameters), f.correlation()
	r.TwiceNLL = 2 * (f.curve.Best.Value + f.fitter.Objective.Constant())
	if r.Yields, err = f.yields(ctx, l); err != nil {
		return nil, err
	}
	if r.Goodness, err = f.goodness(ctx, l, options); err != nil {
		return nil, err
	}
	r.Fits, r.Notes = fitsOf(f.fitter.Tally), f.notes
	return r, nil
}

// fitModel compiles a model and makes its free fit.
func fitModel(ctx context.Context, m *model.Model, threads int) (*likelihood.Binned, *bestFit, error) {
	if m.HasData() && !m.HasOpenData() {
		return nil, nil, errAllBlinded
	}
	l, err := likelihood.Compile(m)
	if err != nil {
		return nil, nil, err
	}
	f, err := newBestFit(ctx, l)
	if err != nil {
		return nil, nil, err
	}
	f.threads = threads
	return l, f, nil
}

func fittedChannels(m *model.Model) (names []string) {
	for _, c := range m.Channels {
		if !c.Blinded {
			names = append(names, c.Name)
		}
	}
	return names
}

// profiledParameters describes every parameter, with intervals for the signal strength and the chosen ones.
func (f *bestFit) profiledParameters(ctx context.Context, chosen []int, progress func(done, total int)) (fitted []FittedParameter, err error) {
	poi := f.likelihood.POI()
	chosen = slices.DeleteFunc(chosen, func(i int) bool { return i == poi || !f.measured(i) })
	err = f.settle(func() error {
		intervals := make([]*[2]float64, len(f.idle))
		if poi >= 0 && f.measured(poi) {
			ends, err := f.interval(ctx, f.curve, poi)
			if err != nil {
				return err
			}
			intervals[poi] = &ends
		}
		found, err := f.intervals(ctx, chosen, 1, progress)
		if err != nil {
			return err
		}
		for k, i := range chosen {
			intervals[i] = new(f.explainEnds(found[k], i))
		}
		f.findCovariance()
		fitted = f.parameters()
		for i := range fitted {
			fitted[i].Interval = intervals[i]
		}
		return nil
	})
	return fitted, err
}

func (f *bestFit) parameters() []FittedParameter {
	fitted := make([]FittedParameter, len(f.likelihood.Parameters()))
	for i, p := range f.likelihood.Parameters() {
		value, sigma := f.curve.Best.X[i], f.error(i)
		centre, width := auxiliary(p)
		fitted[i] = FittedParameter{
			Name: p.Name, Value: value, Error: sigma, Pull: (value - centre) / width, Constraint: sigma / width,
			Fixed: p.Fixed, AtBound: f.atBound(i),
		}
	}
	return fitted
}

// auxiliary returns what a free parameter's constraint says of it, or NaNs. A count of zero has the error of one.
func auxiliary(p model.Parameter) (value, sigma float64) {
	switch c := p.Constraint; {
	case p.Fixed || c.Shape == model.Unconstrained:
		return missing, missing
	case c.Shape == model.Gaussian:
		return c.Observed, c.Sigma
	case c.Observed == 0:
		return 0, 1 / c.Tau
	default:
		return c.Observed / c.Tau, math.Sqrt(c.Observed) / c.Tau
	}
}

func (f *bestFit) correlation() (c Correlation) {
	const mostInFull = 300
	parameters := f.likelihood.Parameters()
	sigmas := make([]float64, len(parameters))
	var shown []int
	for i := range parameters {
		if sigmas[i] = f.error(i); sigmas[i] > 0 {
			shown = append(shown, i)
		}
	}
	if len(shown) > mostInFull {
		for _, i := range slices.Concat(f.likelihood.Blocks()...) {
			sigmas[i] = 0
		}
		shown = slices.DeleteFunc(shown, func(i int) bool { return sigmas[i] == 0 })
	}
	for k, i := range shown {
		row := make([]float64, len(shown))
		for l, j := range shown[:k] {
			row[l] = f.covariance.At(i, j) / (sigmas[i] * sigmas[j])
			c.Matrix[l][k] = row[l]
		}
		row[k] = 1
		c.Names, c.Matrix = append(c.Names, parameters[i].Name), append(c.Matrix, row)
	}
	return c
}

// groupValues gathers per-bin parameters by set. A bin that has no parameter gets NaN.
func groupValues(parameters []FittedParameter) map[string][]float64 {
	values := map[string][]float64{}
	for _, p := range parameters {
		set, index, _ := model.SplitElement(p.Name)
		if index > 1e6 {
			set, index = p.Name, 0 // no channel has so many bins
		}
		for len(values[set]) <= index {
			values[set] = append(values[set], missing)
		}
		values[set][index] = p.Value
	}
	return values
}
