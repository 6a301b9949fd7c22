package infer

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/toys"
)

// exclude fills in the CLs test of the chosen signal strength.
func (a *analysis) exclude(r *TestResult) error {
	if p := a.Parameters[a.poi]; a.options.Mu > p.Max {
		return fmt.Errorf("the tested value of %q, %g, lies above its upper bound of %g; test a lower one", p.Name, a.options.Mu, p.Max)
	}
	return a.eachExperiment(func(e *experiment, observed, expected bool) error { return a.excludeIn(r, e, observed, expected) })
}

func (a *analysis) excludeIn(r *TestResult, e *experiment, observed, expected bool) error {
	mu := a.options.Mu
	q, asimov, err := a.exclusionStatistics(e, mu)
	impossible := err != nil && a.ctx.Err() == nil || math.IsInf(asimov.Value, 1)
	if impossible && a.options.Method != Asymptotic && e.emptiesRareBin(mu) {
		return a.emptiedBinError(mu)
	}
	if err != nil {
		return err
	}
	law := a.law(mu, asimov.Value)
	guess := law.curves(q.Value)
	logCLsb, logCLb := law.logTails(law.deficit(q.Value))
	tails := toys.Figures{P: toys.Estimate{Log: logCLsb}, CLb: toys.Estimate{Log: logCLb}}
	curves := make([]toys.Estimate, len(guess))
	for i, logCLs := range guess {
		curves[i].Log = logCLs
	}
	remote := a.isRemote(law.deficit(q.Value))
	if !observed {
		q.Value = missing
	}
	h := &Hypotheses{Method: Asymptotic, Observed: q.Value}
	h.Edges, h.Signal, h.Background = law.histogram(q.Value)
	if a.options.Power {
		h.Power = law.exclusionPower(a.alpha())
	}

	var ensemble *toys.Ensemble
	if !math.IsInf(asimov.Value, 1) { // else the signal is impossible, and has no toys
		var last toys.Figures
		// The band matters where it crosses 1 - CL.
		sigmas := min(max(law.separation-separationAtLimit(a.alpha(), 0), bandSigmas[0]), -bandSigmas[0])
		sources := append(sourcesAt(mu, -sigmas, law), source{0, mu, 0}, source{mu, mu, 0})
		sources = append(sources, sourcesAt(mu, -bandSigmas[0], law)...)
		fromToys := observed && !remote
		if fromToys && q.Value > 0 {
			near, err := e.sourcesAtData(mu, law.deficit(q.Value), law)
			if err != nil {
				return err
			}
			sources = append(sources, near...)
		}
		ensemble, _, err = a.answer(question{
			name: "exclusion", experiment: e, asymptotic: guess[:],
			design: design{
				stream: exclusionStream, statistic: a.statistic(toys.Upper), tested: []float64{mu}, sources: sources,
				deep: fromToys && law.deficit(q.Value) > deepDeficit, remote: remote,
			},
			farOut: law.separation > beyondDoubt && !(fromToys && guess[observedCurve] > unitNormal.LogSurvival(beyondDoubt)),
			figures: func(ensemble *toys.Ensemble) (figures []figure) {
				var found []toys.Estimate
				found, last = curvesAt(ensemble, mu, true)
				for i, cls := range found {
					figures = append(figures, figure{cls.Log, cls.Error, a.precisionOfCLs(i, guess[i], fromToys, expected)})
				}
				return figures
			},
		})
		if err != nil {
			return err
		}
		if ensemble != nil {
			h = a.describe(ensemble, mu, q.Value, true)
			if copy(curves, last.Band); !remote {
				tails, curves[observedCurve] = last, last.CLs
			}
		}
	}
	if expected {
		for i := range r.ExpectedCLs {
			r.ExpectedCLs[i], r.Errors.ExpectedCLs[i] = probability(curves[i])
		}
	}
	if observed {
		r.CLs, r.Errors.CLs = probability(curves[observedCurve])
		r.CLsb, r.Errors.CLsb = probability(tails.P)
		r.CLb, r.Errors.CLb = probability(tails.CLb)
	}
	if !expected { // the power is an expected result
		h.Power = r.Exclusion.Power
	}
	r.Exclusion = h
	return nil
}

func (a *analysis) emptiedBinError(mu float64) error {
	return fmt.Errorf("at %s = %.3g the signal makes the yield negative in a bin that is often empty, so neither the formulae "+
		"nor toys give its CLs; merge that bin with a neighbour, or set its signal to zero", a.summary.POI, mu)
}

// emptiesRareBin reports whether a signal leaves some bins no yield, in which the background often gives no event
// either. The Asimov data then rule the signal out, as they have a fraction of an event there, but real outcomes do not.
func (e *experiment) emptiesRareBin(mu float64) bool {
	x := slices.Clone(e.null)
	x[e.Objective.POI] = mu
	background := e.Objective.Distribution(e.null)
	empty := e.Objective.Distribution(x).Contrast(background).Cumulants(background.Contrast(background), 0).Mass
	return empty > math.Exp(unitNormal.LogCDF(bandSigmas[0])) && empty < 1
}

// beyondDoubt is a significance at which no correction could change a conclusion.
const beyondDoubt = 7

// precisionOfCLs is that of the i-th curve's ln CLs, whose asymptotic value is given. Below 1 - CL and 0.05 it grows with
// the square of the logarithm; above 0.3, where the best fit nears the tested value, CLs decides nothing.
// The simple ratio has no best fit, and its formulae can be far off even there.
func (a *analysis) precisionOfCLs(i int, logCLs float64, observed, expected bool) precision {
	const usual, largest = 0.05, 0.3
	factor := math.Pow(max(logCLs/math.Log(min(a.alpha(), usual)), 1), 2)
	idle := logCLs > math.Log(max(largest, 2*a.alpha())) && a.options.Statistic != Ratio
	switch {
	case idle || i == observedCurve && !observed || i != observedCurve && !expected:
		return precision{}
	case i == observedCurve || i == median:
		return ofCLs.times(factor)
	}
	return ofOuterCLs.times(factor)
}

func (g gaussianLaw) exclusionPower(alpha float64) *Power {
	const far = 40
	critical, err := minimize.Root(func(deficit float64) float64 { return g.logCLs(deficit) - math.Log(alpha) }, -g.separation-far, far, 1e-9)
	if err != nil {
		return &Power{} // no deficit that can occur is enough
	}
	size, power := g.logTails(critical)
	return &Power{Size: math.Exp(size), Power: math.Exp(power)}
}
