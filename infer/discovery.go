package infer

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/toys"
)

// expectDiscovery fills in the expected significance.
func (a *analysis) expectDiscovery(r *TestResult) error {
	rise, err := a.discoveryRise(a.expected, 1)
	r.ExpectedZ = math.Sqrt(rise)
	return err
}

// discoveryRise returns q0 for the Asimov data at a signal strength, without the bins that have no background.
func (a *analysis) discoveryRise(e *experiment, mu float64) (float64, error) {
	x := a.nominal(mu)
	if e == a.observed {
		var err error
		if x, err = a.hypothesis(e, mu); err != nil {
			return missing, err
		}
	}
	data, _ := a.likelihood.Background(a.likelihood.Asimov(x))
	rise, err := a.fitter.Asimov(data, a.poi, x).Rise(a.ctx, 0)
	return rise.Value, err
}

// discover fills in the test of the background alone.
func (a *analysis) discover(r *TestResult) error {
	e := cmp.Or(a.observed, a.expected)
	if e.onlySignal {
		a.summary.note("events were seen where no background is expected, so no significance can be given; " +
			"merge that bin with a neighbour, or estimate its background")
		return nil
	}
	q, err := a.discoveryStatistic(e)
	if err != nil {
		return err
	}
	var p0 toys.Estimate
	if p0.Log, r.Discovery, err = a.discoverAsymptotically(r, e, q); err != nil {
		return err
	}
	// The question is about a signal of the size seen, or of the size tested.
	var sizes []float64
	if a.options.Statistic != Ratio && q > 0 {
		sizes = append(sizes, e.Best.At)
	}
	if a.options.Power || a.options.Statistic == Ratio {
		sizes = append(sizes, a.options.Mu)
	}
	if sizes != nil {
		d := a.discoveryDesign(sizes[0])
		var byEnsemble bool
		if byEnsemble, err = a.needsEnsemble(e, question{"discovery", sizes, pValueChecks(d, sizes[0], p0.Log)}); byEnsemble {
			p0, r.Discovery, err = a.discoverByEnsemble(e, d)
		}
	}
	if err != nil || a.observed == nil {
		return err
	}
	r.Discovery.Observed = q
	p0.Log = min(p0.Log, -math.Ln2)
	r.Log10P0, r.Z = p0.Log/math.Ln10, max(unitNormal.InverseLogSurvival(p0.Log), 0)
	r.P0, r.Errors.P0 = probability(p0)
	r.Errors.Z = significanceError(p0)
	return nil
}

// discoveryStatistic returns q0, or the ratio of the tested signal to none.
func (a *analysis) discoveryStatistic(e *experiment) (float64, error) {
	if a.options.Statistic == Ratio {
		q, _, err := a.exclusionKnots(e, a.options.Mu)
		return -q.Value, err
	}
	if e.Best.At <= 0 {
		return 0, nil
	}
	return a.nullRise(e)
}

func (a *analysis) discoverAsymptotically(r *TestResult, e *experiment, q float64) (logP0 float64, h *Hypotheses, err error) {
	asimov := r.ExpectedZ * r.ExpectedZ
	if a.options.Mu != 1 || e != a.expected {
		if asimov, err = a.discoveryRise(e, a.options.Mu); err != nil {
			return missing, nil, err
		}
	}
	// With the hypotheses' roles exchanged, q0 follows the law of q.
	law := newGaussianLaw(max(a.options.Statistic, Q), asimov)
	h = &Hypotheses{Method: Asymptotic, Observed: missing}
	h.Edges, h.Background, h.Signal = law.histogram(q)
	if a.options.Power {
		critical := unitNormal.InverseLogSurvival(math.Log(a.alpha()))
		h.Power = &Power{Size: a.alpha(), Power: math.Exp(unitNormal.LogSurvival(critical - law.separation))}
	}
	logP0, _ = law.logTails(law.deficit(q))
	return logP0, h, nil
}

// discoveryDesign throws toys with a signal of the size seen, which land where the tail begins. The
// tested signal is a source too, so that its distribution can be shown.
func (a *analysis) discoveryDesign(size float64) design {
	d := design{
		stream: discoveryStream, statistic: toys.TwoSided,
		tested: []float64{0}, alternative: a.options.Mu, sources: slices.Compact([]float64{0, a.options.Mu, size}),
	}
	if a.options.Statistic == Ratio {
		d.statistic = toys.Ratio
	}
	return d
}

func (a *analysis) discoverByEnsemble(e *experiment, d design) (toys.Estimate, *Hypotheses, error) {
	ensemble, err := a.ensemble(e, d, func(ensemble *toys.Ensemble) float64 {
		return significanceError(ensemble.At(0).PValue()) / 0.02
	})
	if err != nil {
		return toys.Estimate{}, nil, err
	}
	ranking := ensemble.At(0).Rank()
	return ranking.PValue(), a.describe(ensemble, ranking, false), nil
}

// significanceError carries the error of ln p to Z, by dZ = p/phi(Z) d ln p.
func significanceError(p toys.Estimate) float64 {
	logP := min(p.Log, -math.Ln2)
	return p.Error * math.Exp(logP-unitNormal.LogPDF(unitNormal.InverseLogSurvival(logP)))
}
