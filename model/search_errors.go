package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// backgroundErrors gives the backgrounds their per-bin uncertainties, from whichever source the region has.
func (b builder) backgroundErrors(samples []Sample) error {
	absolute, relative := b.BackgroundError != nil, b.RelativeBackgroundError != 0
	switch {
	case absolute && relative || (absolute || relative) && b.Covariance != nil:
		return errors.New("a background error and a covariance each state the whole uncertainty; give only one")
	case b.Covariance != nil:
		return b.correlate(samples)
	case absolute || relative:
		variances, err := b.statedVariances()
		if err == nil {
			b.model.addBinErrors(samples, b.total.Sums, b.independentPart(variances), "background_error_"+b.Name)
		}
		return err
	case b.MCStat == MCStatOff:
		return nil
	}
	var exact []string
	binned := make([]*hist.Histogram, len(samples))
	for i, p := range b.Backgrounds {
		if h := p.Histogram; !b.hasStandIn && h.Variances == nil && h.Systematics == nil && (h.Edges != nil || h.Axes != nil) {
			exact = append(exact, samples[i].Name)
		}
		binned[i] = b.backgroundBins(p.Histogram)
	}
	b.simulationErrors(samples[:b.plain], binned[:b.plain], "", nil)
	b.simulationErrors(samples[b.plain:], binned[b.plain:], "_scaled", samples[:b.plain])
	if exact != nil {
		b.note("no errors are stored for %s, so no Monte Carlo statistical uncertainty is applied there", suggest.List(exact))
	}
	return nil
}

// statedVariances returns the squares of the user's errors in the final bins.
func (b builder) statedVariances() ([]float64, error) {
	if b.BackgroundError == nil {
		if !(b.RelativeBackgroundError > 0 && finite.Is(b.RelativeBackgroundError)) {
			return nil, fmt.Errorf("the relative background error is %g; give a number above zero", b.RelativeBackgroundError)
		}
		return squares(b.total.Scale(b.RelativeBackgroundError).Sums), nil
	}
	stated := &hist.Histogram{Name: "background error", Labels: b.statedTotal.Labels, Sums: b.BackgroundError}
	if err := validatePerBin(stated.Sums, len(b.statedTotal.Sums)); err != nil {
		return nil, fmt.Errorf("background error: %w", err)
	}
	if least := slices.Min(stated.Sums); least < 0 {
		return nil, fmt.Errorf("background error: %g is negative", least)
	}
	stated, err := b.inOwnBins(stated)
	if err != nil {
		return nil, err
	}
	return b.backgroundBins(&hist.Histogram{Sums: stated.Sums, Variances: squares(stated.Sums)}).Variances, nil
}

// storedVariances returns the variances that the backgrounds store in the final bins: the part that is independent
// between bins, which MCStatOff drops, and the correlated part.
func (r *region) storedVariances() (independent, correlated []float64) {
	independent, correlated = make([]float64, len(r.total.Sums)), make([]float64, len(r.total.Sums))
	if r.MCStat != MCStatOff {
		copy(independent, r.total.Variances)
	}
	copy(correlated, (&hist.Histogram{Sums: r.total.Sums, Systematics: r.total.Systematics}).TotalVariances())
	return independent, correlated
}

// independentPart returns what is left of the whole variances beside the stored correlated sources,
// which keep their parameters. It is at least the stored independent part.
func (b builder) independentPart(whole []float64) []float64 {
	const rounding = 1e-9
	independent, correlated := b.storedVariances()
	var raised []int
	for i, variance := range whole {
		if independent[i]+correlated[i] > (1+rounding)*variance {
			raised = append(raised, i)
		}
		if rest := variance - correlated[i]; rest > rounding*variance {
			independent[i] = max(independent[i], rest)
		}
	}
	if raised != nil {
		b.note("the stated background error is below the one that the histograms store in %s, so the stored one is used there",
			describeBins(raised, b.total.Edges))
	}
	return independent
}

func squares(values []float64) []float64 {
	squared := make([]float64, len(values))
	for i, x := range values {
		squared[i] = x * x
	}
	return squared
}

// signalSet ends the name of the per-bin set that a region's signals share.
const signalSet = "_signal"

// simulationErrors gives some samples the independent errors that their histograms store. The suffix ends the name of a set that they share.
// plain holds the region's backgrounds that have no scale.
func (b builder) simulationErrors(samples []Sample, binned []*hist.Histogram, suffix string, plain []Sample) {
	addFactors := func(samples []Sample, total *hist.Histogram, set string) {
		variances := total.Variances
		if suffix == signalSet && !samples[0].hasSignedYields() {
			variances = signalVariances(total, b.total.Sums)
		}
		b.model.addBinErrors(samples, total.Sums, variances, set)
	}
	switch set := "staterror_" + b.Name; {
	case len(samples) == 0 || b.MCStat == MCStatOff:
	case b.MCStat == MCStatLite && canShareFactor(samples):
		total, _ := hist.Sum("total", binned...) // They have the same bins.
		addFactors(samples, total, set+suffix)
	case b.MCStat == MCStatLite && len(samples) > mostSeparate:
		b.addPooledErrors(samples, binned, set+suffix, plain)
	default:
		for i, h := range binned {
			addFactors(samples[i:i+1], h, set+"_"+samples[i].Name)
		}
	}
}

// mostSeparate is how many templates of different scales keep their own errors, which toys follow exactly: those of three coefficients.
// More share one parameter per bin, which gives the same fits many times faster.
const mostSeparate = 10

// canShareFactor reports whether one factor on the sum of some samples has their error wherever the parameters are.
// It has not if their scales differ, as they may then cancel while their errors do not, or if they are signed.
func canShareFactor(samples []Sample) bool {
	if len(samples) == 1 || !slices.ContainsFunc(samples, func(s Sample) bool { return s.ScaledAt != "" }) {
		return true
	}
	first := samples[0]
	return !slices.ContainsFunc(samples, func(s Sample) bool {
		return s.hasSignedYields() || !slices.Equal(s.Factors, first.Factors) ||
			!slices.EqualFunc(s.Formulas, first.Formulas, func(f, g Formula) bool { return f.Name == g.Name })
	})
}

// addPooledErrors adds to each bin a unit Gaussian times the root of the sum over samples of (scale * error)^2.
// That root has a corner where every scale is zero, at which fits stall. A plain background rounds it with a slight error of its own.
func (b builder) addPooledErrors(samples []Sample, binned []*hist.Histogram, set string, plain []Sample) {
	const slight = 0.01 // of the count's error, which it raises by 5 parts in 100,000
	m, rounding := b.model, make([]float64, len(b.total.Sums))
	names := make([]string, len(samples[0].Yields))
	for bin := range names {
		if slices.ContainsFunc(binned, func(h *hist.Histogram) bool { return h.Variances != nil && h.Variances[bin] > 0 }) {
			names[bin], rounding[bin] = Element(set, bin), slight*math.Sqrt(max(b.total.Sums[bin], 0))
			m.Parameters = append(m.Parameters, Systematic(names[bin]))
		}
	}
	if len(plain) > 0 && slices.Max(rounding) > 0 {
		plain[0].BinErrors = append(slices.Clip(plain[0].BinErrors), BinError{Parameters: names, Errors: rounding})
	}
	for i, h := range binned {
		if h.Variances == nil || slices.Max(h.Variances) == 0 {
			continue
		}
		sizes := make([]float64, len(names))
		for bin, variance := range h.Variances {
			sizes[bin] = math.Sqrt(variance)
		}
		samples[i].BinErrors = []BinError{{Parameters: names, Errors: sizes}}
	}
}

// signalVariances leaves out those of a signal's empty bins if they hold too little of its information, s^2/b, to move a limit by a few per mille.
// Their Gaussian constraints would rule out exact sums and conversions for nothing.
func signalVariances(signal *hist.Histogram, background []float64) []float64 {
	const negligible, leastBackground = 1e-3, 1e-3
	var ofEmpty, information float64
	filled := slices.Clone(signal.Variances)
	for i, variance := range signal.Variances {
		s, b := signal.Sums[i], max(background[i], leastBackground)
		information += s * s / b
		if s <= 0 {
			ofEmpty, filled[i] = ofEmpty+variance/b, 0
		}
	}
	if ofEmpty < negligible*information {
		return filled
	}
	return signal.Variances
}

// minBinFactor stands for zero, where a count above zero has no likelihood.
const minBinFactor = 1e-10

// addBinErrors gives samples their independent errors, as one shared parameter in each bin that has a variance. It is a factor,
// measured by tau = yield^2/variance effective events. Where there is no yield to multiply, the error is added, times a unit Gaussian.
// The factor of a signed template is Gaussian and has no floor, since a bin may have the wrong sign.
func (m *Model) addBinErrors(samples []Sample, yields, variances []float64, set string) {
	factors := BinFactor{Parameters: make([]string, len(yields))}
	added := BinError{Parameters: make([]string, len(yields)), Errors: make([]float64, len(yields))}
	isSigned := samples[0].hasSignedYields()
	for i, variance := range variances {
		switch tau := yields[i] * yields[i] / variance; {
		case isSigned && tau > 0 && finite.Is(tau):
			factors.Parameters[i] = Element(set, i)
			m.Parameters = append(m.Parameters, Parameter{
				Name: factors.Parameters[i], Init: 1, Min: math.Inf(-1), Max: math.Inf(1),
				Constraint: Constraint{Shape: Gaussian, Observed: 1, Sigma: 1 / math.Sqrt(tau)},
			})
		case yields[i] <= 0 && variance > 0:
			added.Parameters[i], added.Errors[i] = Element(set, i), math.Sqrt(variance)
			m.Parameters = append(m.Parameters, Systematic(added.Parameters[i]))
			samples[0].BinErrors = []BinError{added}
		case tau > 0 && finite.Is(tau):
			factors.Parameters[i] = Element(set, i)
			m.Parameters = append(m.Parameters, Parameter{
				Name: factors.Parameters[i], Init: 1, Min: minBinFactor, Max: math.Inf(1),
				Constraint: Constraint{Shape: Poisson, Observed: tau, Tau: tau},
			})
		}
	}
	for i := 0; i < len(samples) && slices.Max(factors.Parameters) != ""; i++ {
		samples[i].BinFactors = []BinFactor{factors}
	}
}
