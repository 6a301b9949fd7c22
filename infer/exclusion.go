package infer

import (
	"math"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/toys"
)

// exclude fills in the CLs test of the chosen signal strength.
func (a *analysis) exclude(r *TestResult) error {
	return a.eachExperiment(func(e *experiment, observed, expected bool) error {
		if err := a.excludeAsymptotically(r, e, observed, expected); err != nil {
			return err
		}
		q := question{name: "exclusion", mus: []float64{a.options.Mu}}
		if a.options.Method == Auto && r.ExpectedCLs[median] < 1e-20 {
			q.mus = append(q.mus, 3*e.asimov.Sigma()) // however large the signal, CLb rests on the background's events
		}
		if observed {
			q.checks = a.clsChecks(e, a.options.Mu, math.Log(r.CLs), true)
		}
		if expected {
			q.checks = append(q.checks, a.clsChecks(e, a.options.Mu, math.Log(r.ExpectedCLs[median]), false)...)
		}
		if byEnsemble, err := a.needsEnsemble(e, q); err != nil || !byEnsemble {
			return err
		}
		return a.excludeByEnsemble(r, e, observed, expected)
	})
}

// eachExperiment visits the experiments behind the expected and the observed results: one, if they are the same.
func (a *analysis) eachExperiment(visit func(e *experiment, observed, expected bool) error) error {
	err := visit(a.expected, a.expected == a.observed, true)
	if err != nil || a.observed == nil || a.observed == a.expected {
		return err
	}
	return visit(a.observed, true, false)
}

func (a *analysis) excludeAsymptotically(r *TestResult, e *experiment, observed, expected bool) error {
	q, asimov, err := a.exclusionKnots(e, a.options.Mu)
	if err != nil {
		return err
	}
	law := newGaussianLaw(a.options.Statistic, asimov.Value)
	h := &Hypotheses{Method: Asymptotic, Observed: missing}
	if expected {
		r.ExpectedCLs = law.band()
	}
	if observed {
		tested, alternative := law.logTails(law.deficit(q.Value))
		r.CLs, r.CLsb, r.CLb = math.Exp(tested-alternative), math.Exp(tested), math.Exp(alternative)
		h.Observed = q.Value
	}
	h.Edges, h.Signal, h.Background = law.histogram(h.Observed)
	if a.options.Power {
		h.Power = law.exclusionPower(a.alpha())
	}
	r.Exclusion = h
	return nil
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

func (a *analysis) exclusionDesign(mu float64) design {
	return design{stream: exclusionStream, statistic: a.exclusionStatistic(), tested: []float64{mu}, sources: []float64{0, mu}}
}

func (a *analysis) excludeByEnsemble(r *TestResult, e *experiment, observed, expected bool) error {
	mu := a.options.Mu
	ensemble, err := a.ensemble(e, a.exclusionDesign(mu), func(ensemble *toys.Ensemble) (shortfall float64) {
		sample := ensemble.At(mu)
		if observed {
			cls, _, _ := sample.CLs()
			shortfall = clsShortfall(cls, a.alpha())
		}
		if expected {
			shortfall = max(shortfall, clsShortfall(sample.Rank().Band(bandProbabilities(), true)[median], a.alpha())/2)
		}
		return shortfall
	})
	if err != nil {
		return err
	}
	ranking := ensemble.At(mu).Rank()
	h := a.describe(ensemble, ranking, true)
	if expected {
		for i, cls := range ranking.Band(bandProbabilities(), true) {
			r.ExpectedCLs[i], r.Errors.ExpectedCLs[i] = probability(cls)
		}
	}
	if observed {
		cls, clsb, clb := ranking.CLs()
		r.CLs, r.Errors.CLs = probability(cls)
		r.CLsb, r.Errors.CLsb = probability(clsb)
		r.CLb, r.Errors.CLb = probability(clb)
		h.Observed = ranking.Observed
	}
	r.Exclusion = h
	return nil
}

// clsShortfall is the error of a CLs over its aim: 2% near alpha, and more for each factor of ten below.
func clsShortfall(cls toys.Estimate, alpha float64) float64 {
	decades := max((math.Log(alpha)-cls.Log)/math.Ln10-0.5, 0)
	return cls.Error / (0.02 * (1 + decades))
}

// describe returns the distributions of a test's statistic, and its power if that is wanted.
func (a *analysis) describe(ensemble *toys.Ensemble, ranking *toys.Ranking, exclusion bool) *Hypotheses {
	h := &Hypotheses{Method: methodOf(ensemble), Observed: missing, Edges: histogramEdges(ranking.Span())}
	if h.Signal, h.Background = ranking.Histogram(h.Edges); !exclusion {
		h.Signal, h.Background = h.Background, h.Signal
	}
	if a.options.Power {
		size, power := ranking.Power(a.alpha(), exclusion)
		h.Power = &Power{}
		h.Power.Size, h.Power.SizeError = probability(size)
		h.Power.Power, h.Power.PowerError = probability(power)
	}
	return h
}
