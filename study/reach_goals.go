package study

import (
	"cmp"
	"fmt"
	"math"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/minimize"
)

// A gain is the logarithm of how far a goal is passed at a luminosity, with its Monte Carlo error and its method.
type gain struct {
	value, mcError float64
	infer.Summary
}

func (p projector) findSignificance(luminosity *float64, z float64) (err error) {
	*luminosity, _, err = p.find(fmt.Sprintf("%g sigma", z), func(luminosity float64, options infer.Options) (gain, error) {
		test, err := p.significance(luminosity, options, p.options.Work)
		if err != nil {
			return gain{}, err
		}
		return significanceGain(test.ExpectedZ, z, test.Summary), nil
	})
	return err
}

// hopeless is the gain where nothing is excluded.
const hopeless = -100

func significanceGain(z, goal float64, s infer.Summary) gain {
	return gain{value: math.Log(max(z, 1e-9) / goal), Summary: s}
}

func limitGain(limit, mcError, tested float64, s infer.Summary) gain {
	if math.IsNaN(limit) {
		return gain{value: hopeless}
	}
	return gain{math.Log(tested / limit), mcError / limit, s}
}

// gainInCLs tests the value itself, since a formula can exclude one that lies within its limits.
func (p projector) gainInCLs(luminosity float64, options infer.Options) (gain, error) {
	options.Only = infer.Exclusion
	test, err := project(p, p.background, luminosity, options, p.options.Work, infer.Test)
	if err != nil {
		return gain{}, err
	}
	over := func(cls float64) float64 {
		return max(logSignificance(max(cls, beyondToys))-logSignificance(1-p.result.CL), hopeless)
	}
	cls, mcError := test.ExpectedCLs[median], cmp.Or(test.Errors, &infer.TestErrors{}).ExpectedCLs[median]
	return gain{over(cls), over(cls) - over(cls+mcError), test.Summary}, nil
}

func (p projector) findExclusion() (err error) {
	r := p.result
	r.Exclusion, r.ExclusionError, err = p.find("exclusion", func(luminosity float64, options infer.Options) (gain, error) {
		if r.Null != nil {
			return p.gainInCLs(luminosity, options)
		}
		limit, err := p.limit(luminosity, options, p.options.Work)
		if err != nil {
			return gain{}, err
		}
		mcError := cmp.Or(limit.Errors, &infer.LimitErrors{}).ExpectedLimit[median]
		return limitGain(limit.ExpectedLimit[median], mcError, r.Mu, limit.Summary), nil
	})
	return err
}

// find returns the luminosity at which a goal is first reached, and its Monte Carlo error.
// It solves by the asymptotic formulae, and from there by the chosen method.
func (p projector) find(goal string, measure func(luminosity float64, options infer.Options) (gain, error)) (luminosity, mcError float64, err error) {
	const (
		toyPrecision, precision = 0.01, 1e-6
		// The first steps of the two searches, as factors on the luminosity.
		firstStep, nearStep = 4, 1.2
		// An exact gain is looked at below its first zero in steps of a tooth, as far as the factor lookBack.
		tooth, lookBack = 1.02, 1.5
		// slopeStep is that of a finite difference, in the logarithm.
		slopeStep = 0.1
	)
	var last gain
	by := func(method infer.Method) minimize.Sloped {
		options := p.options.Options
		options.Method = method
		known := map[float64]gain{} // each search begins where the last one ended
		return func(logLuminosity float64) (value, slope float64, err error) {
			var found bool
			if last, found = known[logLuminosity]; found {
				return last.value, missing, nil
			}
			if last, err = measure(math.Exp(logLuminosity), options); err == nil {
				known[logLuminosity] = last
			}
			p.result.count(last.Summary)
			return last.value, missing, err
		}
	}
	asymptotic, chosen := by(infer.Asymptotic), by(p.options.Method)
	start, err := stepDown(asymptotic, math.Log(p.options.Luminosity), math.Log(firstStep))
	if err != nil {
		return missing, 0, err
	}
	rough, err := p.solve(goal, asymptotic, start, math.Log(firstStep), precision)
	if err != nil || math.IsNaN(rough) {
		return missing, 0, err
	}
	if _, _, err := chosen(rough); err != nil || last.Method == infer.Asymptotic {
		return math.Exp(rough), 0, err
	}
	if last.Method == infer.Toys {
		found, err := p.solve(goal, chosen, rough, math.Log(nearStep), toyPrecision/math.Log(nearStep))
		if err != nil || math.IsNaN(found) {
			return missing, 0, err
		}
		// The gain's error moves the luminosity by the slope of the asymptotic curve.
		gainError := last.mcError
		rise, _, err := asymptotic(rough + slopeStep)
		return math.Exp(found), math.Exp(found) * math.Hypot(slopeStep*gainError/rise, toyPrecision/2), err
	}
	// The median count rises in steps, so an exact gain is a sawtooth, and may have passed zero before.
	found, err := p.solve(goal, chosen, rough, math.Log(nearStep), precision)
	for at, first := found, found; err == nil && at > first-math.Log(lookBack); at -= math.Log(tooth) {
		var value float64
		if value, _, err = chosen(at - math.Log(tooth)); value >= 0 && err == nil {
			found, err = p.solve(goal, chosen, at-math.Log(tooth), math.Log(tooth), precision)
		}
	}
	return math.Exp(found), 0, err
}

// stepDown lowers a start in even steps for as long as a goal is passed one step below. Growing steps would overshoot
// to luminosities at which the uncertainties that shrink are huge, and fits very slow.
func stepDown(f minimize.Sloped, start, step float64) (float64, error) {
	const mostSteps = 8
	for i := range mostSteps {
		if value, _, err := f(start - float64(i)*step); err != nil || value < 0 {
			return start - float64(max(i-1, 0))*step, err
		}
	}
	return start - (mostSteps-1)*step, nil
}

// solve returns the logarithm of the luminosity at which a rising function passes zero. It looks from
// start in growing steps. If there is none, it says so in a note and returns NaN.
func (p projector) solve(goal string, f minimize.Sloped, start, step, share float64) (float64, error) {
	lowest, highest := p.options.searched()
	value, _, err := f(start)
	if err != nil {
		return missing, err
	}
	sign, bound := 1.0, math.Log(highest)
	if value >= 0 {
		sign, bound = -1, math.Log(lowest)
	}
	root, err := minimize.Crossing(func(at float64) (value, slope float64, err error) {
		value, slope, err = f(at)
		return sign * value, slope, err
	}, start, start+sign*step, bound, share)
	if root == bound {
		p.result.Notes = append(p.result.Notes, fmt.Sprintf("no luminosity up to %.3g/fb is the threshold for %s: "+
			"the systematic uncertainties are too large, or there is no background to judge by", highest, goal))
		return missing, err
	}
	return root, err
}
