package infer

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
)

// Each use of toys has random streams of its own.
const (
	discoveryStream = iota
	exclusionStream
	limitStream
	lowerEndStream
	upperEndStream
	expectedDiscoveryStream
	goodnessStream
	validationStream
	compatibilityStream
	otherModelStream
	directionStream
	planeStream
	flankStream     // and those that follow, so it stays last but for one that is far off
	elsewhereStream = 1 << 32
)

// A design says what an ensemble is for.
type design struct {
	stream    uint64
	statistic toys.Statistic
	// tested are the values of mu to fit at, in rising order.
	tested      []float64
	alternative float64
	// The stand-in for the statistic is made for the observed data if nearData is set, and otherwise for the Asimov data.
	nearData bool
	// deep says that the data have a deep deficit. The stand-in is then made for them, against the background.
	// remote says that they lie beyond any toys, which then give only expected results.
	deep, remote bool
	sources      []source
	// elsewhere is the significance of a discovery whose signal has a free shape, or 0.
	elsewhere float64
}

// A source of toys is the hypothesis at one mu, tilted by the stand-in for another.
type source struct{ hypothesis, guide, tilt float64 }

// sourcesAt returns those that have a deficit against the hypothesis at mu, in standard deviations of the background: that hypothesis's, then the background's.
func sourcesAt(mu, deficit float64, law gaussianLaw) []source {
	const steepest = 10
	tilt := min(max(-deficit/law.separation, -steepest), steepest)
	return []source{{mu, mu, tilt - 1}, {0, mu, tilt}}
}

// deepDeficit is that, in standard deviations, from which toys that are made for the band seldom reach the data.
const deepDeficit = 3

// sourcesAtData returns those of sourcesAt for an experiment's own deficit. If that is deep, their tilts can fall
// short of it, as they take S to be Gaussian and have a bound. So they are steepened until toys land about the data.
func (e *experiment) sourcesAtData(mu, deficit float64, law gaussianLaw) ([]source, error) {
	const within, step, mostSteps = 1, 1.05, 400 // within is in standard deviations
	sources := sourcesAt(mu, deficit, law)
	if !(deficit > deepDeficit) {
		return sources, nil
	}
	x, err := e.hypothesis(mu)
	if err != nil {
		return nil, err
	}
	guide, base := e.Objective.Distribution(x), e.Objective.Distribution(e.null)
	standIn, observed := guide.Contrast(base), guide.LogDensity(e.Data)-base.LogDensity(e.Data)
	for i := range sources {
		hypothesis, err := e.hypothesis(sources[i].hypothesis)
		if err != nil {
			return nil, err
		}
		under := e.Objective.Distribution(hypothesis).Contrast(base)
		for range mostSteps {
			if k := standIn.Cumulants(under, sources[i].tilt); !(k.Mean-within*math.Sqrt(k.Variance) > observed) {
				break
			}
			sources[i].tilt *= step
		}
	}
	if e.Best.At < 0 { // The statistic then turns on the fit below zero, of which S knows nothing.
		sources = append(sources, source{e.Best.At, mu, 0})
	}
	return sources, nil
}

// isRemote reports, and notes, a deficit whose probability is too small for the weight of a toy to hold.
// CLs is there the simple likelihood ratio, and the formulae are off by about the inverse square of the deficit.
func (a *analysis) isRemote(deficit float64) bool {
	const deepest = 20
	if !(deficit > deepest) || math.IsInf(deficit, 1) || a.options.Method == Asymptotic {
		return false
	}
	a.notes.add("the data lie more than %d sigma below the background, beyond any toys, so the observed exclusion is from the asymptotic formulae; check the data and the background", deepest)
	return true
}

// statistic returns the chosen statistic in the terms of toys, given what the profile likelihood ratio would be.
func (a *analysis) statistic(profiled toys.Statistic) toys.Statistic {
	if a.options.Statistic == Ratio {
		return toys.Ratio
	}
	return profiled
}

// nodes returns values of mu in geometric steps. They lie closer for a cheap model,
// which may be summed exactly and so has no Monte Carlo error to hide that of interpolation.
func (a *analysis) nodes(low, high float64) []float64 {
	const fewest, mostInCheap = 4, 10
	ratio := 1.9
	if len(a.Parameters) <= mostInCheap {
		ratio = 1.3
	}
	count := max(int(math.Ceil(math.Log(high/low)/math.Log(ratio)))+1, fewest)
	nodes := floats.LogSpan(make([]float64, count), low, high)
	nodes[0], nodes[count-1] = low, high
	return nodes
}

// possible returns the highest mu from low to high that is well short of making a yield negative, as a negative signal can.
// That depends on the data, since an empty bin allows a yield of zero.
func possible(low, high float64, fits ...*profile.Fit) float64 {
	const clearance, step = 1.15, 1.05
	bound := fits[0].Upper[fits[0].Objective.POI]
	for high = min(high, bound); high > low*step; high /= step {
		fails := func(fit *profile.Fit) bool {
			_, err := fit.At(min(clearance*high, bound))
			return err != nil
		}
		if !slices.ContainsFunc(fits, fails) {
			return high
		}
	}
	return low
}

// plan fits the hypotheses of a design.
func (a *analysis) plan(q question, d design, smooth bool) (toys.Plan, error) {
	if q.fixed != nil {
		return toys.Plan{Observed: q.On(q.Fitter), Typical: q.predicted, Smooth: smooth, Design: q.fixed()}, nil
	}
	var failure error
	fitted := func(fit func(float64) ([]float64, error), mu float64) []float64 {
		x, err := fit(mu)
		failure = cmp.Or(failure, err)
		return x
	}
	plan := toys.Plan{Smooth: smooth, Design: toys.Design{
		Statistic: d.statistic, Seed: a.options.Seed, Stream: d.stream, Signed: a.signed, Alternative: fitted(q.hypothesis, d.alternative),
	}}
	guide := q.hypothesis
	switch {
	case d.statistic != toys.Upper:
		plan.Base = plan.Alternative
	case d.nearData:
		plan.Base = q.Best.X
	case d.deep:
		plan.Base = q.null
	default:
		plan.Base, guide = q.null, q.typical().hypothesis
	}
	for _, mu := range d.tested {
		plan.Tested = append(plan.Tested, fitted(q.hypothesis, mu))
		plan.Guides = append(plan.Guides, fitted(guide, mu))
	}
	for _, s := range d.sources {
		plan.Sources = append(plan.Sources, toys.Source{Hypothesis: fitted(q.hypothesis, s.hypothesis), Guide: fitted(guide, s.guide), Tilt: s.tilt})
	}
	if failure != nil {
		return plan, failure
	}
	if d.elsewhere > 0 && !smooth {
		plan.Shares = len(plan.Sources)
		plan.Sources = a.sourcesElsewhere(q.experiment, plan.Tested[0], d.elsewhere, plan.Sources)
	}
	if d.remote {
		q.experiment = q.typical()
	}
	plan.Observed = q.On(q.Fitter)
	againstNull := d.tested[0] == 0 && !a.signed
	if againstNull {
		plan.Observed.Lower[a.poi] = 0 // a deficit is no evidence of a signal
	}
	// Asimov data stand for the median outcome. Other fractional counts would rank as the next outcome that is more extreme.
	whole, moved := q.Objective.Whole(q.Data)
	oneSided := d.statistic != toys.TwoSided || againstNull
	plan.Typical = (q.predicted || moved) && oneSided && a.fitsPerfectly(q.Fit, plan.Alternative)
	if moved && !plan.Typical && !smooth && q.Objective.Distribution(plan.Tested[0]).Contrast(q.Objective.Distribution(plan.Alternative)).Grain() > coarseGrain {
		a.notes.add("the data are fractional and the events few, so they are rounded to whole counts for comparing with possible outcomes")
		plan.Observed = plan.Observed.Of(whole, q.Best.X)
	}
	return plan, nil
}

// fitsPerfectly reports whether the data are those that x predicts. Events have no deviance, so they must be
// Asimov data, and x their stationary best fit.
func (a *analysis) fitsPerfectly(fit *profile.Fit, x []float64) bool {
	const perfectFit = 1e-6
	gradient := make([]float64, len(x))
	value := fit.Gradient(x, gradient)
	if len(fit.Data) == 2 {
		return value-fit.Objective.ChoiceCost(x) < perfectFit
	}
	pull := gradient[fit.Objective.POI] * fit.Sigma()
	if fit.Objective.Switches > 0 { // a simpler function may win, by no more than its penalty saves
		value = max(value-fit.Objective.ChoiceCost(x)+fit.Objective.ChoiceCost(fit.Best.X), fit.Best.Value)
	}
	return a.summary.Asimov && value-fit.Best.Value+pull*pull < 100*perfectFit
}

// coarseGrain is the step of a statistic, in standard deviations, from which single outcomes and their ties matter.
const coarseGrain = 0.03

// curvesAt returns an ensemble's ln CLs at mu for each of the limits, and its other figures there.
func curvesAt(e *toys.Ensemble, mu float64, withErrors bool) ([]toys.Estimate, toys.Figures) {
	f := e.At(mu).Rank().Figures(bandSigmas[:], withErrors)
	return append(f.Band, f.CLs), f
}

// pValueAt returns an ensemble's p-value at mu.
func pValueAt(e *toys.Ensemble, mu float64, withError bool) toys.Estimate {
	return e.At(mu).Rank().Figures(nil, withError).P
}
