package bayes

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/profile"
)

// Under flat priors, the weight of a function would grow with the ranges of its own parameters, and have no value if those are
// infinite. So each function gets the weight of its maximum likelihood times exp(-penalty), as with Akaike's weights (Buckland, Burnham
// and Augustin, Biometrics 53 (1997) 603). Only the best function's parameters are integrated over. The sum of all the weights over
// its own is a function of the parameter of interest, which multiplies the likelihood.

// sumOverChoices gives the problem a likelihood without discrete parameters.
func (p *problem) sumOverChoices() error {
	l := p.likelihood
	if l.Switches == 0 {
		p.likelihood = l.Choosing(l.Nominal(), 0, nil)
		return nil
	}
	if len(p.interest) > 1 {
		return errors.New("a posterior sums over the choices of a discrete parameter only for one parameter of interest; " +
			"choose one with the option POI, or hold the discrete parameters with the option Fix")
	}
	fit, reference := profile.NewFitter(p.ctx, l).NewFit(l.Observed), l.Nominal()
	reference[p.poi] = p.prior.null
	if l.Observed == nil {
		fit.Data = fit.Objective.Asimov(reference)
	}
	fit.Lower[p.poi], fit.Upper[p.poi] = min(p.prior.from, p.prior.null), max(p.prior.to, p.prior.null)
	if err := fit.Search(nil); err != nil {
		return err
	}
	if l.Observed != nil {
		reference = fit.Best.X
	}
	alone := fit.Along(p.poi)
	for _, e := range l.Envelopes {
		alone.Hold(e.Index, reference[e.Index])
	}
	if err := alone.Minimize(reference); err != nil {
		return err
	}
	tested, err := p.tested()
	if err != nil {
		return err
	}
	offsets := offsetsOf(fit, alone, append(tested, p.prior.null))
	p.likelihood = l.Choosing(reference, p.poi, func(at float64) (value, slope float64) { return profile.SplineAndSlope(offsets, at) })
	return p.ctx.Err()
}

// offsetsOf tabulates what the sum over the choices adds to -ln L of one alone, as far as the likelihood matters and up to some further values.
func offsetsOf(all, alone *profile.Fit, further []float64) (offsets []profile.Tangent) {
	const step, widening, farthest, negligible = 0.3, 0.12, 1e4, 100 // in units of Sigma; the last in ln L
	centre, sigma, poi := all.Best.At, all.Sigma(), all.Objective.POI
	add := func(at float64) (height float64) {
		sum, sumErr := all.Summed(at)
		one, err := alone.At(at)
		if cmp.Or(sumErr, err) != nil {
			return math.NaN()
		}
		offsets = append(offsets, profile.Tangent{At: at, Value: sum.Value - one.Value, Slope: sum.Slope - one.Slope})
		return sum.Value - all.Best.Value
	}
	add(centre)
	for _, direction := range [...]float64{-1, 1} {
		for distance, at := step, centre; distance < farthest; distance += step + widening*distance {
			next := min(max(centre+direction*distance*sigma, all.Lower[poi]), all.Upper[poi])
			if next == at {
				break
			}
			at = next
			wanted := slices.ContainsFunc(further, func(value float64) bool { return (value-at)*direction > 0 })
			if height := add(at); math.IsNaN(height) || height > negligible && !wanted {
				break
			}
		}
	}
	slices.SortFunc(offsets, func(a, b profile.Tangent) int { return cmp.Compare(a.At, b.At) })
	return offsets
}

// choicesNote says what a result with discrete parameters means.
const choicesNote = "the posterior sums over the choices of function, each with the weight of its best fit and its penalty; " +
	"the chains' other parameters are those of the best choice"
