package infer

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// FitOptions adjusts Fit.
type FitOptions struct {
	// Profile names the parameters, besides those of interest, that get a profile (MINOS)
	// interval. It holds patterns, as for model.Model.MatchParameters.
	Profile []string
	// Correlations holds patterns for parameters that the Correlation must have, however large the model is.
	Correlations []string
	// PerChannel also fits the first parameter of interest in each channel, and tests whether those agree.
	PerChannel bool
	// ChannelGroups does so too, with one value for the channels that match each name's patterns.
	ChannelGroups map[string][]string
	// SampleGroup, if not nil, is given each sample's channel, Name and Signal, and returns the name of its group, or "". See Prediction.Groups.
	SampleGroup func(channel string, sample Yield) string
	// WithoutSignal also fits the null hypothesis.
	WithoutSignal bool
	// ShapeTests adds the tests of Kolmogorov and Smirnov and of Anderson and Darling. They always throw toys.
	ShapeTests bool
	// Method says how the p-values of the goodness of fit and of the compatibility are found. It cannot be Exact.
	Method Method
	// Toys is the number of toys for them, if toys are used. Zero means a budget set by the model's size.
	Toys int
	// Seed chooses them. Zero means 1.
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
	// MuHat is the first parameter of interest. A signal strength keeps the model's lower bound, so it can be negative, and no upper bound clips it.
	MuHat   float64 `json:"mu_hat"`
	MuError float64 `json:"mu_error"`
	// MuInterval is where twice the negative log-likelihood, profiled, is within 1 of its minimum.
	MuInterval [2]float64 `json:"mu_interval"`
	// TwiceNLL has every constant, as in pyhf.
	TwiceNLL      float64        `json:"twice_nll"`
	Goodness      Goodness       `json:"goodness_of_fit"`
	Compatibility *Compatibility `json:"compatibility,omitempty"`

	Parameters []FittedParameter `json:"parameters"`
	// Choices has an entry for each discrete parameter.
	Choices []Choice `json:"choices,omitempty"`
	// WithoutSignal has them in the same order, for the fit that holds those of interest at their null values.
	WithoutSignal []FittedParameter `json:"without_signal,omitempty"`
	// Values holds the best fit in pyhf's shape, with each set of per-bin parameters under one name.
	Values      map[string][]float64 `json:"mle_parameters"`
	Correlation Correlation          `json:"correlation"`
	Yields      []ChannelYields      `json:"yields"`

	// POI is the first of the POIs, each of which has its interval among the Parameters.
	POI      string   `json:"poi"`
	POIs     []string `json:"pois"`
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
	// Interval is the 68% profile interval about the Value, where one was asked for.
	Interval *[2]float64 `json:"interval,omitempty"`
	// Intervals lists it with the others, if the profile has further minima below that level.
	Intervals [][2]float64 `json:"intervals,omitempty"`
	// Pull is the distance from the auxiliary measurement, and Constraint the Error,
	// both in units of that measurement's error. An unconstrained parameter has neither.
	Pull       float64 `json:"pull"`
	Constraint float64 `json:"constraint"`
	Fixed      bool    `json:"fixed"`
	AtBound    bool    `json:"at_bound"`
	// Normalisation marks a free, unconstrained factor on a whole sample.
	Normalisation bool `json:"normalisation,omitempty"`
	// Choice names the value of a discrete parameter.
	Choice string `json:"choice,omitempty"`
	// Unchosen marks a parameter of other functions than those chosen. Its Value has no effect, and is no measurement.
	Unchosen bool `json:"unchosen,omitempty"`
}

// Fit compiles a model for Compiled.Fit.
func Fit(ctx context.Context, m *model.Model, options FitOptions) (*FitResult, error) {
	return ask(ctx, m.WithoutIdlePOI(), options, (*Compiled).Fit)
}

// Fit finds the best fit, with its errors, correlations, yields and goodness.
// A model without data is fitted to its nominal Asimov data.
func (c *Compiled) Fit(ctx context.Context, options FitOptions) (*FitResult, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	m, err := c.forPredictions()
	if err != nil {
		return nil, err
	}
	d, err := diagnose(ctx, m.inner(), options.Threads)
	if err != nil {
		return nil, err
	}
	profiled, err := d.source.MatchParameters(options.Profile...)
	if err != nil {
		return nil, err
	}
	correlated, err := d.askedCorrelations(options.Correlations)
	if err != nil {
		return nil, err
	}
	for _, poi := range d.Objective.POIs {
		if !slices.Contains(profiled, poi.Parameter) {
			profiled = append(profiled, poi.Parameter)
		}
	}
	r := &FitResult{
		MuHat: missing, MuError: missing, MuInterval: [2]float64{missing, missing},
		POI: d.source.POI, POIs: d.source.POIs(), Channels: fittedChannels(d.source),
	}
	var fitted [][]float64
	if r.Parameters, fitted, err = d.profiledParameters(profiled, options.Progress); err != nil {
		return nil, err
	}
	if d.poi >= 0 && d.errors.Roles[d.poi] != profile.Idle {
		p := r.Parameters[d.poi]
		r.MuHat, r.MuError, r.MuInterval = p.Value, p.Error, *cmp.Or(p.Interval, &r.MuInterval)
	}
	r.Values, r.Choices = groupValues(r.Parameters), choicesOf(d.Fit)
	r.TwiceNLL = 2 * (d.Best.Value + c.constant())
	step := func(name string, work func()) {
		if err == nil {
			defer d.begin(name)()
			work()
		}
	}
	step("finding correlations", func() { r.Correlation, err = d.correlation(correlated) })
	step("propagating errors", func() { r.Yields, err = d.yields(ctx, c.inner().Whole(), options.SampleGroup) })
	step("testing the goodness of fit", func() { r.Goodness, err = d.goodnessInBins(ctx, m.inner(), options) })
	if options.PerChannel || len(options.ChannelGroups) > 0 {
		step("comparing the channels", func() { r.Compatibility, err = d.compatibility(ctx, m.inner(), options) })
	}
	if options.WithoutSignal {
		step("fitting without signal", func() { r.WithoutSignal, err = d.withoutSignal() })
	}
	if err != nil {
		return nil, err
	}
	r.Fits, r.Notes = d.finish(fitted...)
	return r, nil
}

// constant is what a fit's objective lacks of the negative log-likelihood. Constraints that only validation regions have are no part of that.
func (c *Compiled) constant() float64 {
	type key struct{}
	sum, _ := compiled.Remember(c.inner(), key{}, func() (sum float64, _ error) {
		c.inner().Evaluate(func(o *likelihood.Objective) {
			data := o.Observed
			if data == nil {
				data = o.Asimov(o.Nominal())
			}
			o.SetData(data)
			sum = o.Constant()
		})
		return sum, nil
	})
	return sum
}

// profiledParameters describes every parameter, and gives intervals to some. It also returns the fits within the intervals of those of interest.
func (d *diagnosis) profiledParameters(profiled []int, progress func(done, total int)) (parameters []FittedParameter, fitted [][]float64, err error) {
	defer d.begin("finding profile intervals")()
	err = d.settle(func() error {
		chosen := slices.DeleteFunc(slices.Clone(profiled), func(i int) bool { return !d.measured(i) })
		intervals, pieces := make([]interval, len(chosen)), make([][][2]float64, len(chosen))
		err := d.Each(d.threads, len(chosen), progress, func(fit *profile.Fit, k int) (err error) {
			intervals[k], err = intervalOf(fit, chosen[k], 1)
			closed := !math.IsInf(intervals[k].ends[1]-intervals[k].ends[0], 1)
			if err == nil && closed && (fit.Objective.Nonlinear || fit.Objective.MayHaveValleys(chosen[k])) {
				pieces[k], err = fit.Along(chosen[k]).Regions(1)
			}
			return err
		})
		if err != nil {
			return err
		}
		d.findErrors()
		parameters, fitted = d.parameters(), nil
		for k, i := range chosen {
			p := &parameters[i]
			p.Interval = new(d.explainEnds(intervals[k].ends, i))
			if len(pieces[k]) > 1 {
				p.setPieces(pieces[k])
				d.notes.add("the profile of %q has several minima within its 68%% level, and its error describes only the lowest", p.Name)
			}
			if d.Objective.IsPOI(i) {
				fitted = append(fitted, intervals[k].fitted...)
			}
		}
		return nil
	})
	return parameters, fitted, err
}

// setPieces also takes the Interval from them, since the search for one crossing may step over a narrow gap.
func (p *FittedParameter) setPieces(pieces [][2]float64) {
	p.Intervals = pieces
	for _, ends := range pieces {
		if !(p.Value < ends[0] || p.Value > ends[1]) {
			p.Interval = &ends
		}
	}
}

// withoutSignal describes the fit at the null hypothesis, which leaves out any bins that only a signal can fill.
func (d *diagnosis) withoutSignal() ([]FittedParameter, error) {
	if err := d.source.CheckPOI(); err != nil {
		return nil, err
	}
	data, _ := d.Objective.Background(d.Data)
	fit := d.NewFit(data)
	for _, poi := range d.Objective.POIs {
		fit.Hold(poi.Parameter, poi.Null)
	}
	if err := fit.Search(nil); err != nil {
		return nil, fmt.Errorf("without signal, %w", err)
	}
	null := newDiagnosis(fit, d.source, d.threads)
	null.findErrors()
	d.adoptNotes("without signal", null)
	return null.parameters(), nil
}

// adoptNotes adds what is new among the notes of another fit, after the words that say which that is.
func (d *diagnosis) adoptNotes(which string, other *diagnosis, fitted ...[]float64) {
	d.notes.minimum(d.Fit)
	_, notes := other.finish(fitted...)
	for _, note := range notes {
		if !slices.Contains(d.notes, note) {
			d.notes.add("%s: %s", which, note)
		}
	}
}

func (d *diagnosis) parameters() []FittedParameter {
	fitted, factors := make([]FittedParameter, len(d.Parameters)), factorsOf(d.source)
	for i, p := range d.Parameters {
		value, sigma := d.Best.X[i], d.errors.Sigma(i)
		centre, _ := auxiliary(p)
		width := widthTowards(p, value-centre)
		fitted[i] = FittedParameter{
			Name: p.Name, Value: value, Error: sigma, Pull: (value - centre) / width, Constraint: sigma / width,
			Fixed: d.Holds(i), AtBound: d.atBound(i),
		}
		if p.Constraint.Shape == model.Unconstrained && p.Choices == nil && !p.Fixed {
			fitted[i].Normalisation = factors[p.Name]
		}
		if p.Choices != nil {
			fitted[i].Choice = p.Choices[int(value)]
		}
		if d.errors.Roles[i] == profile.Unchosen {
			fitted[i].Unchosen, fitted[i].Pull = true, missing
		}
	}
	return fitted
}

// factorsOf returns the names of the parameters that multiply a whole sample.
func factorsOf(m *model.Model) map[string]bool {
	names := map[string]bool{}
	for _, c := range m.Channels {
		for _, s := range c.Samples {
			for _, factor := range s.Factors {
				names[factor.Parameter] = true
			}
		}
	}
	for _, name := range m.POIs() {
		names[name] = names[name] && m.IsStrength(name) // a coefficient's linear term is no normalisation
	}
	return names
}

// auxiliary returns what a free parameter's constraint says of it, or NaNs. A count of zero has the error of one.
func auxiliary(p model.Parameter) (value, sigma float64) {
	switch c := p.Constraint; {
	case p.Fixed || c.Shape == model.Unconstrained:
		return missing, missing
	case c.Shape == model.Gaussian:
		return c.Observed, c.Width(0)
	case c.Observed == 0:
		return 0, 1 / c.Tau
	default:
		return c.Observed / c.Tau, math.Sqrt(c.Observed) / c.Tau
	}
}

// widthTowards returns the error of a constraint on the side of its measurement that an offset points to.
func widthTowards(p model.Parameter, offset float64) float64 {
	if p.Constraint.SigmaBelow > 0 && !p.Fixed {
		return p.Constraint.Width(offset)
	}
	_, sigma := auxiliary(p)
	return sigma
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
