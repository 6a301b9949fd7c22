package sample

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// FitOptions adjusts a maximum-likelihood fit.
type FitOptions struct {
	// Families are fitted and ranked. Nil means the usual discrete ones for counts, and otherwise
	// the usual continuous ones.
	Families []dist.Family
	// Fixed holds parameters at values. It needs a single family.
	Fixed map[string]float64
	// Range keeps the values in it, and truncates the distribution to match.
	Range *hist.Range
	// Bins makes the fit of a sample binned. The outer bins reach to the ends of the range.
	Bins int
	// CL is the confidence level of the intervals. Zero means one sigma, 68.27%.
	CL float64
}

// A Fit is the member of a family that makes the observations most likely.
type Fit struct {
	Family string `json:"family"`
	// Distribution is truncated to the range of the fit, if there is one.
	Distribution dist.Distribution `json:"-"`
	// Method is "unbinned" or "binned".
	Method string `json:"method"`
	// Weighted is set for event weights. N is then their effective number.
	Weighted   bool        `json:"weighted"`
	N          float64     `json:"n"`
	Parameters []Parameter `json:"parameters"`
	Covariance [][]float64 `json:"covariance"`
	CL         float64     `json:"cl"`
	// LogLikelihood leaves out the multinomial coefficient of a binned fit.
	LogLikelihood float64  `json:"log_likelihood"`
	Goodness      Goodness `json:"goodness"`
	// Ranking has every family that was tried, the best first.
	Ranking []Rank   `json:"ranking"`
	Notes   []string `json:"notes"`
}

// A Parameter is an estimate with its uncertainty.
type Parameter struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	// Error comes from the curvature at the best fit. It is NaN where there is none: at a bound,
	// for a whole number, or for a fixed parameter.
	Error float64 `json:"error"`
	// Interval comes from the profile likelihood, or for least squares from Error.
	Interval [2]float64 `json:"interval"`
	Fixed    bool       `json:"fixed,omitempty"`
}

// A Rank places one family by Akaike's criterion, 2 k - 2 ln L: the smaller, the better (IEEE Trans. Autom. Control 19 (1974) 716).
type Rank struct {
	Family string    `json:"name"`
	Values []float64 `json:"values"`
	AIC    float64   `json:"aic"`
	BIC    float64   `json:"bic"`
	// P is the p-value of the goodness of fit.
	P float64 `json:"p"`
	// Failure says why the family could not be fitted.
	Failure string `json:"failure,omitempty"`
}

const (
	oneSigma = 0.6826894921370859
	maxBins  = 100000
)

// Fit fits each family by maximum likelihood, and returns the one that ranks first.
// Its time hardly depends on the size of the sample.
func (s *Sample) Fit(ctx context.Context, options FitOptions) (*Fit, error) {
	o, err := s.observe(options)
	if err != nil {
		return nil, err
	}
	return o.fit(ctx, options)
}

// FitHistogram is [Sample.Fit] for counts, or sums of weights with their variances, in bins.
// The distribution is truncated to their edges.
func FitHistogram(ctx context.Context, h *hist.Histogram, options FitOptions) (*Fit, error) {
	o, err := observeHistogram(h, options)
	if err != nil {
		return nil, err
	}
	return o.fit(ctx, options)
}

func (o *observations) fit(ctx context.Context, options FitOptions) (*Fit, error) {
	cl, err := level(options.CL, oneSigma)
	if err != nil {
		return nil, err
	}
	families, notes := options.Families, []string(nil)
	if len(families) != 1 && len(options.Fixed) > 0 {
		return nil, errors.New("a fixed parameter needs a single distribution; name one")
	}
	if len(families) == 0 {
		families, notes = o.usualFamilies()
	}
	candidates, failures, err := o.rank(ctx, families, options.Fixed)
	if err != nil {
		return nil, err
	}
	fit, err := candidates[0].result(cl, notes)
	if err != nil {
		return nil, err
	}
	if math.IsNaN(fit.Goodness.P) {
		fit.Notes = append(fit.Notes, "there are too few values, or too few different ones, to test the goodness of fit")
	}
	for _, c := range candidates {
		fit.Ranking = append(fit.Ranking, c.rank())
	}
	fit.Ranking = append(fit.Ranking, failures...)
	return fit, ctx.Err()
}

// result adds the errors to a fit, and starts again if their profiles come upon a lower minimum.
func (c *candidate) result(cl float64, notes []string) (*Fit, error) {
	fit := &Fit{
		Family: c.family.Name, Distribution: c.distribution, Method: "unbinned", Weighted: c.weighted, N: c.sample.size,
		CL: cl, LogLikelihood: -c.least, Goodness: c.goodness, Notes: notes,
	}
	if c.bins != nil {
		fit.Method, fit.N = "binned", totalCount(c.bins)
	}
	c.addErrors(fit)
	if c.better == nil {
		return fit, nil
	}
	c.x, c.better = c.better, nil
	if err := c.settle(); err != nil {
		return nil, err
	}
	return c.result(cl, notes)
}

func (o *observations) usualFamilies() (families []dist.Family, notes []string) {
	names := []string{"normal", "lognormal", "uniform", "exponential", "gamma", "beta", "scaled-student", "cauchy", "landau", "pareto"}
	if o.whole && o.sample.Min() >= 0 {
		names = []string{"bernoulli", "poisson", "binomial", "geometric", "pascal", "discrete-uniform"}
		if o.fineGrained() {
			names = append(names, "normal", "lognormal", "gamma", "scaled-student", "cauchy", "landau")
		} else {
			notes = []string{"the values are whole numbers, so discrete distributions were ranked; name any other to fit it"}
		}
	}
	return slices.DeleteFunc(dist.Families(), func(f dist.Family) bool { return !slices.Contains(names, f.Name) }), notes
}

// fineGrained reports whether the values spread over so many whole numbers that a smooth density is a mass too.
func (o *observations) fineGrained() bool {
	return o.sample.Quantile(0.75)-o.sample.Quantile(0.25) >= 10
}

// rank returns the families that could be fitted, the best first, and those that could not.
func (o *observations) rank(ctx context.Context, families []dist.Family, fixed map[string]float64) ([]*candidate, []Rank, error) {
	var (
		candidates []*candidate
		failures   []Rank
		faults     []error
	)
	r := o.rough()
	for _, family := range families {
		c, err := o.fitFamily(ctx, family, fixed, r)
		switch {
		case ctx.Err() != nil:
			return nil, nil, ctx.Err()
		case err != nil:
			faults = append(faults, err)
			failures = append(failures, Rank{Family: family.Name, AIC: math.NaN(), BIC: math.NaN(), P: math.NaN(), Failure: err.Error()})
		case len(candidates) > 0 && o.bins == nil && !o.fineGrained() && c.discrete() != candidates[0].discrete():
			return nil, nil, errors.New("a density cannot be ranked against a mass; fit discrete and continuous distributions apart, or in bins")
		default:
			candidates = append(candidates, c)
		}
	}
	if len(candidates) == 0 {
		return nil, nil, errors.Join(faults...)
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.rank().AIC, b.rank().AIC) })
	return candidates, failures, nil
}

func checkFixed(family dist.Family, fixed map[string]float64) error {
	var names []string
	for _, p := range family.Parameters {
		names = append(names, p.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(fixed)) {
		i := slices.Index(names, name)
		if i < 0 {
			return fmt.Errorf("%s has no parameter %q; %s", family.Name, name, suggest.Phrase(name, names))
		}
		if err := family.Parameters[i].Check(fixed[name]); err != nil {
			return fmt.Errorf("%s: %w", family.Name, err)
		}
	}
	return nil
}

func impossible(family dist.Family, s *Sample) error {
	kind := "values"
	if !s.Whole() {
		kind = "fractional values"
	}
	if s.Min() == s.Max() {
		return fmt.Errorf("%s cannot be fitted to values that are all %g", family.Name, s.Min())
	}
	return fmt.Errorf("%s cannot be fitted to %s from %.7g to %.7g", family.Name, kind, s.Min(), s.Max())
}
