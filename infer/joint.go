package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/mc"
)

// testMeasurement compares the best fit with a null hypothesis, and tries to exclude the tested value if there is one parameter.
func (c *Compiled) testMeasurement(ctx context.Context, null Hypothesis, options Options) (*TestResult, error) {
	poi, tested := c.Model().POI, options.withDefaults().Mu
	_, outOfRange := c.Values(Hypothesis{poi: tested})
	excludes := len(null) == 1 && tested != null[poi] && options.Only != Discovery && (outOfRange == nil || options.Mu != 0)
	switch {
	case options.Only == Exclusion && !excludes:
		return nil, errors.New("exclusion needs one parameter of interest, and a tested value other than its null; " +
			"choose them with the option POI and the option Mu, or test a point with the option Null")
	case excludes && outOfRange != nil:
		return nil, fmt.Errorf("the tested value: %w", outOfRange)
	case options.Statistic == Ratio && options.Only != Exclusion:
		return nil, fmt.Errorf("the simple likelihood ratio needs one alternative to %v, and this test has any; use the option Statistic = qtilde", null)
	}
	r := emptyTestResult(missing)
	var search *TestResult
	noExclusion := false
	err := toys.Each(func() error {
		if !excludes {
			return nil
		}
		var err error
		search, err = c.excludeAgainst(ctx, null[poi], tested, options)
		// The null can be tested even if other parameters must move far to allow it, which leaves no start for an exclusion.
		if asked := options.Mu != 0 || options.Only == Exclusion; err != nil && !asked && !errors.Is(err, ErrPending) {
			noExclusion = true
			return ctx.Err()
		}
		return err
	}, func() error {
		a, err := c.measure(ctx, options)
		if err != nil {
			return err
		}
		if search != nil {
			*r = *search
			r.Mu, r.MuHat, r.Errors = tested, missing, cmp.Or(r.Errors, &TestErrors{})
		}
		if noExclusion {
			a.notes.add("the exclusion of %s = %g against this null failed, and is left out; the option Only = exclusion gives the cause", poi, tested)
		}
		return a.testNull(r, null)
	})
	if err != nil {
		return nil, err
	}
	if search != nil {
		r.cover(search.Summary)
		r.Statistic = search.Statistic
	}
	if r.Method != Toys {
		r.Errors = nil
	}
	return r, nil
}

// excludeAgainst makes the CLs test of a value of the one parameter of interest, against another.
//
// A one-sided statistic is zero if the best fit lies past the tested value. That must mean a larger effect than the one tested,
// which it does not if the null's own yields recur there, as those of k^2 do at -k. The simple likelihood ratio needs no such order.
func (c *Compiled) excludeAgainst(ctx context.Context, null, tested float64, options Options) (*TestResult, error) {
	outwards, err := c.outwards(null, math.Copysign(1, tested-null))
	if err != nil {
		return nil, err
	}
	options.Mu, options.Only, options.Null = math.Abs(tested-null), Exclusion, nil
	recurs := options.Statistic != Ratio && c.Model().InFormula(c.Model().POI) && outwards.nullRecursBeyond(ctx, options.Mu)
	if recurs {
		options.Statistic = Ratio
	}
	r, err := outwards.testSearch(ctx, options)
	if err == nil && recurs {
		(*notes)(&r.Notes).add("the null's prediction recurs beyond the tested value, where it would mislead a one-sided statistic, " +
			"so CLs is that of the simple likelihood ratio")
	}
	return r, err
}

// nullRecursBeyond reports whether the Asimov data of a search's null have another minimum above some value, which real data may prefer.
func (c *Compiled) nullRecursBeyond(ctx context.Context, mu float64) bool {
	const (
		highest  = 25  // in -2 ln L; the null's data prefer a higher minimum less than 1% of the time
		farthest = 1e3 // times mu
		step     = 1.5 // a parabola's way back spans a factor of 2
	)
	l := c.inner().Likelihood()
	null, slopes := l.Nominal(), make([]float64, len(l.Parameters))
	fit := profile.NewFitter(ctx, l).NewFit(nil).OfAsimov(null)
	x := slices.Clone(null)
	for at := mu / step; at < min(farthest*mu, step*fit.Upper[l.POI]); at *= step {
		copy(x, null)
		x[l.POI] = min(at, fit.Upper[l.POI])
		if !finite.Is(fit.Gradient(x, slopes)) || slopes[l.POI] >= 0 {
			continue
		}
		fit.Lower[l.POI] = x[l.POI]
		if fit.Descend(x) && x[l.POI] > mu && 2*(fit.Value(x)-fit.Best.Value) < highest {
			return true
		}
		at = max(at, x[l.POI])
	}
	return false
}

// testNull fills in the two-sided test of a null hypothesis, in all its parameters.
func (a *analysis) testNull(r *TestResult, null Hypothesis) error {
	j := jointTest{analysis: a, null: a.Objective.Nominal()}
	for _, poi := range a.Objective.POIs {
		j.held = append(j.held, poi.Parameter)
		j.null[poi.Parameter] = null[a.Parameters[poi.Parameter].Name]
	}
	if a.options.Only != Exclusion {
		if err := toys.Each(func() error { return j.expect(r) }, func() error { return j.observe(r) }); err != nil {
			return err
		}
	}
	if r.Discovery == nil && r.Exclusion == nil && a.observed == nil {
		a.reasons.add("there is nothing to test")
		a.notes.add("there are no observed data, and the starts are the null hypothesis; to see what other values would show, test one with the option Null")
	}
	r.Null, r.Degrees = null, len(null)
	if e := a.observed; e != nil {
		r.MuHat, r.BestFit = e.Best.At, Hypothesis{}
		for _, i := range j.held {
			r.BestFit[a.Parameters[i].Name] = e.Best.X[i]
		}
	}
	r.Summary = a.finishWithin(missing, missing)
	return nil
}

// A jointTest has the statistic t = -2 ln [L(null)/L(best fit)]. By Wilks' theorem that is a chi-square, with a degree for each parameter.
type jointTest struct {
	*analysis
	held []int
	null []float64 // with any values of the other parameters
}

func (j jointTest) observe(r *TestResult) error {
	e := j.observed
	if e == nil || j.options.ExpectedOnly {
		return nil
	}
	if _, onlySignal := j.Objective.Background(e.Data); onlySignal && j.atModelsNull() {
		j.notes.add(noBackgroundNote)
		return nil
	}
	logP, h, err := j.test("the null hypothesis", e, discoveryStream)
	if err != nil {
		return err
	}
	z := zOf(logP)
	r.Z, r.Errors.Z, r.Log10P0, r.Discovery = z.value, z.mcError, logP.Log/math.Ln10, h
	r.P0, r.Errors.P0 = probability(logP)
	return nil
}

func (j jointTest) atModelsNull() bool {
	for _, poi := range j.Objective.POIs {
		if j.null[poi.Parameter] != poi.Null {
			return false
		}
	}
	return true
}

// expect finds the median significance if the initial values hold, unless they are the null.
func (j jointTest) expect(r *TestResult) error {
	x := j.Objective.Nominal()
	if !slices.ContainsFunc(j.held, func(i int) bool { return x[i] != j.null[i] }) {
		return nil
	}
	if j.options.Expected == PostFit && j.observed != nil {
		point, err := given(j.observed.Fit, x, j.held)
		if err != nil {
			return err
		}
		x = point.X
	}
	fitter := j.Fitter
	if j.atModelsNull() {
		fitter = profile.NewFitter(j.ctx, j.Objective.ForDiscovery())
	}
	e := &experiment{Fit: j.expected.On(fitter).OfAsimov(x), predicted: true}
	logP, h, err := j.test("the expected significance", e, expectedDiscoveryStream)
	if err != nil {
		return err
	}
	z := zOf(logP)
	r.ExpectedZ, r.Errors.ExpectedZ = z.value, z.mcError
	r.AsimovZ = zOf(toys.Estimate{Log: j.chiSquare().LogSurvival(h.Observed)}).value
	h.Observed, r.Discovery = missing, h
	return nil
}

func (j jointTest) chiSquare() dist.Gamma { return dist.ChiSquare(float64(len(j.held))) }

// test returns the logarithm of an experiment's p-value, and the statistic's distributions under the null and the best fit.
func (j jointTest) test(name string, e *experiment, stream uint64) (logP toys.Estimate, h *Hypotheses, err error) {
	null, err := given(e.Fit, j.null, j.held)
	if err != nil {
		return logP, nil, err
	}
	j.others = append(j.others, e.Of(e.Data, null.X))
	t := max(2*(null.Value-e.Best.Value), 0)
	alternative := dist.NoncentralChiSquare{DOF: float64(len(j.held)), Noncentrality: t}
	formula := toys.Estimate{Log: j.chiSquare().LogSurvival(t)}
	if e.predicted && t > 0 { // whose median outcome has the noise of the other degrees too
		formula.Log = j.chiSquare().LogSurvival(t + alternative.DOF - 1)
	}
	h = j.describeChiSquare(alternative)
	const slightest = 1e-6 // a statistic that fits cannot tell from none
	guess := zOf(formula).value
	switch {
	case t < slightest:
		j.reasons.add("the best fit is the null hypothesis")
		return toys.Estimate{}, h, nil
	case len(j.held) > 1 && guess > beyondDoubt && j.options.Method == Auto:
		j.reasons.add("%s is far from any threshold", name)
		return formula, h, nil
	}
	ensemble, figures, err := j.answer(question{
		name: name, experiment: e, asymptotic: []float64{guess}, farOut: guess > j.farZ(),
		design: design{stream: stream, statistic: toys.TwoSided}, fixed: func() toys.Design { return j.design(e.Fit, null.X, t, stream) },
		figures: func(ensemble *toys.Ensemble) []figure {
			logP = pValueAt(ensemble, null.At, true)
			z := zOf(logP)
			z.precision = ofZ.times(max(guess/j.farZ(), 1))
			z.quotable = 2 * z.enough
			return []figure{z}
		},
	})
	if ensemble == nil {
		return formula, h, err
	}
	// In many dimensions a far tail is hard to cover, and toys that miss part of it would overstate the significance.
	if len(j.held) > 1 && figures[0].mcError > figures[0].quotable && formula.Log > logP.Log {
		j.notes.add("the toys do not cover so far a tail in %d parameters, so the larger p-value of the asymptotic formula is given", len(j.held))
		logP = formula
	}
	return logP, j.describe(ensemble, null.At, t, false), err
}

// design puts toys about the null, and about the data. A tail in several parameters, or
// one that a formula bends, begins in other directions too.
func (j jointTest) design(fit *profile.Fit, null []float64, t float64, stream uint64) toys.Design {
	const perParameter, most, farTail = 12, 160, 0.05
	best := fit.Best.X
	d := toys.Design{
		Statistic: toys.TwoSided, Tested: [][]float64{null}, Guides: [][]float64{null}, Alternative: best, Base: best,
		Held: j.held, Signed: true, Seed: j.options.Seed, Stream: stream,
	}
	from := func(x []float64, tilt float64) toys.Source {
		return toys.Source{Hypothesis: x, Guide: null, Tilt: tilt}
	}
	d.Sources = []toys.Source{from(null, -1), from(null, -1), from(null, 0), from(null, 1), from(null, 1)}
	if len(j.held) == 1 && !j.Objective.Nonlinear {
		return d
	}
	d.Sources = []toys.Source{from(best, 0), from(best, 0), from(null, 0), from(null, 0), from(null, 0)}
	if j.chiSquare().LogSurvival(t) > math.Log(farTail) {
		return d
	}
	law := fit.Objective.Distribution(null)
	for k := range min(perParameter*len(j.held)*len(j.held), most) {
		if x := j.outlier(fit, null, law.Draw(nil, mc.Stream(mc.DefaultSeed, directionStream, uint64(k))), t); x != nil {
			d.Sources = append(d.Sources, from(x, 0))
		}
		if k%perParameter == 0 { // which keeps the bulk of the null well covered
			d.Sources = append(d.Sources, from(null, 0))
		}
	}
	return d
}

// outlier returns a hypothesis whose data have a statistic near t, in the direction in which a toy lies from the null, or nil if a fit fails.
// Its nuisance parameters move as they do between the two fits that make the statistic, so that it differs from the null in nothing else.
func (j jointTest) outlier(fit *profile.Fit, null []float64, toy likelihood.Data, t float64) []float64 {
	both := func(data likelihood.Data) (free, held profile.Point, found bool) {
		own := fit.Of(data, null)
		if own.Minimize(null) != nil {
			return free, held, false
		}
		held, err := own.Given(null, j.held)
		return own.Best, held, err == nil && held.Value > own.Best.Value
	}
	free, held, found := both(toy)
	if found {
		free, held, found = both(fit.Objective.Magnified(toy, fit.Objective.Asimov(null), math.Sqrt(t/(2*(held.Value-free.Value)))))
	}
	if !found {
		return nil
	}
	x := make([]float64, len(null))
	for i := range x {
		x[i] = min(max(null[i]+free.X[i]-held.X[i], fit.Lower[i]), fit.Upper[i])
	}
	return x
}

// describeChiSquare returns the asymptotic distributions of the statistic.
func (j jointTest) describeChiSquare(alternative dist.NoncentralChiSquare) *Hypotheses {
	t, moments := alternative.Noncentrality, alternative.Moments()
	h := &Hypotheses{Method: Asymptotic, Observed: t, Edges: histogramEdges(0, moments.Mean+4*math.Sqrt(moments.Variance), t)}
	for k, high := range h.Edges[1:] {
		h.Background = append(h.Background, dist.CDF(j.chiSquare(), high)-dist.CDF(j.chiSquare(), h.Edges[k]))
		h.Signal = append(h.Signal, dist.CDF(alternative, high)-dist.CDF(alternative, h.Edges[k]))
	}
	if j.options.Power {
		h.Power = &Power{Size: j.alpha(), Power: math.Exp(alternative.LogSurvival(dist.UpperQuantile(j.chiSquare(), j.alpha())))}
	}
	return h
}

// noteGap says so if the tested value is not excluded only because another valley lies beyond it.
func (c *Compiled) noteGap(ctx context.Context, r *TestResult, options Options) {
	if !(r.CLs > 1-r.CL) {
		return
	}
	if slices.ContainsFunc(c.gaps(ctx, options), func(gap [2]float64) bool { return gap[0] < r.Mu && r.Mu < gap[1] }) {
		(*notes)(&r.Notes).add("the tested value lies between two valleys of the likelihood, where the data disfavour it but " +
			"a one-sided test cannot exclude it; test it with the option Null, or ask for an interval")
	}
}
