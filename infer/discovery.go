package infer

import (
	"errors"
	"math"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
)

// expectDiscovery fills in the expected significances, and the distributions of the discovery statistic.
func (a *analysis) expectDiscovery(r *TestResult) error {
	observed := missing
	if e := a.observed; e != nil && !e.onlySignal {
		var err error
		if observed, err = a.discoveryStatistic(e, a.options.Mu); err != nil {
			return err
		}
	}
	median, asimov, h, err := a.expectSignal(1, observed)
	r.ExpectedZ, r.Errors.ExpectedZ, r.AsimovZ = median.value, median.mcError, asimov
	if err == nil && a.options.Mu != 1 {
		_, _, h, err = a.expectSignal(a.options.Mu, observed)
	}
	if a.observed == nil || !a.observed.onlySignal {
		r.Discovery = h
	}
	return err
}

// An expected significance that is well past 5 sigma decides nothing. Where toys are costly, the formulae may be off by a share of it.
const pastDiscovery, pastDiscoveryGap = 5.5, 0.015

// farZ is the significance past which less is asked of it. No conclusion rests on its digits there, so it is further out where toys are cheap.
func (a *analysis) farZ() float64 {
	const forSmall = 20
	if a.Objective.Small() {
		return forSmall
	}
	return beyondDoubt
}

// expectSignal tests the background on the Asimov data at a signal strength, without the bins that have no background.
// It returns the median significance, that of the Asimov data, and the statistic's distributions.
func (a *analysis) expectSignal(mu, observed float64) (median figure, asimovZ float64, h *Hypotheses, err error) {
	x := a.nominal(mu)
	if a.options.Expected == PostFit {
		if x, err = a.expected.hypothesis(mu); err != nil {
			return median, missing, nil, err
		}
	}
	fitter := a.Fitter
	if reduced := a.Objective.ForDiscovery(); reduced != a.Objective.Likelihood {
		fitter = profile.NewFitter(a.ctx, reduced)
	}
	e := &experiment{Fit: fitter.NewFit(nil).OfAsimov(x), predicted: true}
	e.Lower[a.poi] = 0
	null, err := e.At(0)
	if err != nil {
		return median, missing, nil, err
	}
	e.null, a.others = null.X, append(a.others, e.Fit)
	asimovZ = math.Sqrt(max(2*(null.Value-e.Best.Value), 0))

	// With the hypotheses' roles exchanged, q0 follows the law of q.
	law := gaussianLaw{max(asimovZ, 1e-6), math.Inf(1), a.options.Statistic == Ratio}
	h = &Hypotheses{Method: Asymptotic, Observed: observed}
	h.Edges, h.Background, h.Signal = law.histogram(observed)
	if a.options.Power {
		h.Power = &Power{Size: a.alpha(), Power: math.Exp(unitNormal.LogSurvival(significance(math.Log(a.alpha())) - law.separation))}
	}
	wanted := ofZ
	if asimovZ > pastDiscovery && !a.Objective.Small() {
		wanted.gap = pastDiscoveryGap * asimovZ
	}
	median, ensemble, err := a.testBackground("the expected significance", e, expectedDiscoveryStream, mu, asimovZ, wanted)
	if ensemble != nil {
		h = a.describe(ensemble, 0, observed, false)
	}
	return median, asimovZ, h, err
}

const noBackgroundNote = "events were seen where no background is expected, so no significance can be given; " +
	"merge that bin with a neighbour, or estimate its background"

// zOf returns the significance of a p-value, which is 0 above one half.
func zOf(p toys.Estimate) figure {
	z := significance(min(p.Log, -math.Ln2))
	if math.IsInf(z, 1) { // no toy has reached the data yet
		return figure{value: z, mcError: p.Error}
	}
	return figure{value: max(z, 0), mcError: p.Error * math.Exp(unitNormal.LogSurvival(z)-unitNormal.LogPDF(z))} // dZ = p/phi(Z) d ln p
}

// discover fills in the test of the background alone.
func (a *analysis) discover(r *TestResult) error {
	e := a.observed
	if e == nil {
		return nil
	}
	if e.onlySignal {
		a.notes.add(noBackgroundNote)
		return nil
	}
	q, err := a.discoveryStatistic(e, a.options.Mu)
	if err != nil {
		return err
	}
	// The question is about a signal of the size seen or, for the simple ratio, of the size tested.
	size, guess := e.Best.At, math.Sqrt(max(q, 0))
	if a.options.Statistic == Ratio {
		x, err := e.hypothesis(a.options.Mu)
		if err != nil {
			return err
		}
		asimov, err := a.asimov(x).TwiceDeltaNLL(0)
		if err != nil {
			return err
		}
		if a.options.Method == Asymptotic && a.Objective.ForDiscovery() != a.Objective.Likelihood {
			return errors.New("a bin has signal but no background, so the simple likelihood ratio has no asymptotic significance; " +
				"use the option Statistic = qtilde, or the option Method = auto")
		}
		size, guess = a.options.Mu, (q+asimov.Value)/(2*math.Sqrt(asimov.Value))
	}
	z, _, err := a.testBackground("discovery", e, discoveryStream, size, guess, ofZ)
	logP0 := unitNormal.LogSurvival(z.value)
	r.Z, r.P0, r.Log10P0 = z.value, math.Exp(logP0), logP0/math.Ln10
	r.Errors.Z, r.Errors.P0 = z.mcError, z.mcError*math.Exp(unitNormal.LogPDF(z.value))
	return err
}

// discoveryStatistic returns q0, or the ratio of a signal to none.
func (a *analysis) discoveryStatistic(e *experiment, mu float64) (float64, error) {
	if a.options.Statistic == Ratio {
		q, _, err := a.exclusionStatistics(e, mu)
		return -q.Value, err
	}
	if e.Best.At <= 0 {
		return 0, nil
	}
	return e.nullStatistic()
}

// testBackground returns the significance of an experiment, given the asymptotic one. Its toys
// have no signal, or one of some size, which lands them where the tail begins.
func (a *analysis) testBackground(name string, e *experiment, stream uint64, size, guess float64, wanted precision) (figure, *toys.Ensemble, error) {
	const slightest = 1e-4 // a significance that fits cannot tell from none
	if !(guess > slightest) && a.options.Statistic != Ratio {
		return figure{value: guess}, nil, nil
	}
	guess = max(guess, 0)
	sources := []source{{hypothesis: size}, {tilt: -1}, {tilt: -1}, {tilt: -1}, {}}
	if a.options.Statistic == Ratio && !e.predicted {
		atData := source{tilt: e.tiltToData(size)}
		sources = append(sources, atData, atData)
	}
	d := design{stream: stream, statistic: a.statistic(toys.TwoSided), tested: []float64{0}, alternative: size, sources: sources}
	if a.Objective.SignalShape != nil && a.options.Statistic != Ratio && !a.signed {
		d.elsewhere = guess
	}
	ensemble, figures, err := a.answer(question{
		name: name, experiment: e, asymptotic: []float64{guess}, farOut: guess > a.farZ(),
		design: d,
		figures: func(ensemble *toys.Ensemble) []figure {
			z := zOf(pValueAt(ensemble, 0, true))
			z.precision = wanted.times(max(guess/a.farZ(), 1))
			return []figure{z}
		},
	})
	if ensemble == nil {
		return figure{value: guess}, nil, err
	}
	return figures[0], ensemble, err
}

// tiltToData returns the tilt by the simple ratio to a signal that lands toys of the background at the data, where that ratio's tail begins.
func (e *experiment) tiltToData(size float64) float64 {
	const steepest, atSignal = -1e4, -1
	x, err := e.hypothesis(size)
	if err != nil {
		return atSignal
	}
	background, signal := e.Objective.Distribution(e.null), e.Objective.Distribution(x)
	ratio, observed := background.Contrast(signal), background.LogDensity(e.Data)-signal.LogDensity(e.Data)
	shortfall := func(tilt float64) float64 { return ratio.Cumulants(ratio, tilt).Mean - observed }
	beyond := float64(atSignal)
	for beyond > steepest && shortfall(beyond) > 0 {
		beyond *= 2
	}
	tilt, err := minimize.Root(shortfall, beyond, 0, 1e-3)
	if err != nil {
		return atSignal // the data have no excess
	}
	return tilt
}
