package infer

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/toys"
)

// The asymptotic formulae take the log-likelihood ratio to be Gaussian. It is a sum over events, so
// they fail where few events carry it, or where it moves in coarse steps. They also take the model
// to be linear in its parameters; where it is not, a few toys check them. docs/calibration.md
// has the ladder of models on which these bounds were set.
const (
	fewestEvents              = 16
	coarsestGrain             = 0.13
	largestBias, widestSpread = 0.06, 0.3
)

// The formulae must be within these of toys, in ln CLs and in Z. Trial toys are noisy, and must come within the pass mark's share.
const clsTolerance, zTolerance, passMark = 0.2, 0.1, 0.75

// beyondDoubt is a significance at which no correction could change the conclusion.
const beyondDoubt = 7

// A question compares some signal strengths with none.
type question struct {
	name string
	mus  []float64
	// checks hold the asymptotic answer against toys. There are none if it is too far from any threshold to matter.
	checks []check
}

// A check says how far an ensemble's answer is from the asymptotic one, as a share of what is tolerated.
type check struct {
	design
	// against is the signal strength that the data, or the expected data, favour over the tested one.
	against float64
	// strictness is below 1 where the answer is a value of mu on a flat curve, which a small gap moves far.
	strictness float64
	gap        func(*toys.Ensemble) (gap, mcError float64)
}

// needsEnsemble decides whether a question calls for toys or an exact sum, and adds the reason to the summary.
func (a *analysis) needsEnsemble(e *experiment, q question) (bool, error) {
	if a.options.Method != Auto {
		return a.decide(a.options.Method != Asymptotic, "as requested")
	}
	null := a.likelihood.Distribution(e.null)
	events, grain := math.Inf(1), 0.0
	for _, mu := range q.mus {
		x, err := a.hypothesis(e, mu)
		if err != nil {
			return false, err
		}
		contrast := null.Contrast(a.likelihood.Distribution(x))
		events, grain = min(events, contrast.Events()), max(grain, contrast.Grain())
	}
	switch {
	case events < fewestEvents:
		return a.decide(true, "%s rests on too few events for the asymptotic formulae", q.name)
	case grain > coarsestGrain:
		return a.decide(true, "%s rests on one bin, whose counts are too coarse for the asymptotic formulae", q.name)
	case q.mus == nil:
		return a.decide(false, "%s has no finite value to check", q.name)
	case q.checks == nil:
		return a.decide(false, "%s rests on many events, and is far from any threshold", q.name)
	}
	reason := "a nearly linear model"
	for _, c := range q.checks {
		linear, err := a.isLinear(e, c)
		if err != nil {
			return false, err
		}
		if linear {
			continue
		}
		if agrees, err := a.passes(e, c); err != nil {
			return false, err
		} else if !agrees {
			return a.decide(true, "%s rests on a model that is not linear, and trial toys do not confirm the asymptotic formulae", q.name)
		}
		reason = "trial toys that confirm the asymptotic formulae"
	}
	return a.decide(false, "%s rests on many events and %s", q.name, reason)
}

func (a *analysis) isLinear(e *experiment, c check) (linear bool, err error) {
	if null, err := a.nullRise(e); e.Best.At < 0 && null > 1 {
		return false, err // q then compares with a negative signal, where the events are fewer
	}
	var hypotheses [2][]float64
	for i, mu := range []float64{c.tested[0], c.against} {
		if hypotheses[i], err = a.hypothesis(e, mu); err != nil {
			return false, err
		}
	}
	bias, spread, err := toys.Bending(a.ctx, a.likelihood, hypotheses, a.options.Threads)
	return math.Abs(bias) < c.strictness*largestBias && spread < c.strictness*widestSpread, err
}

func (a *analysis) decide(byEnsemble bool, format string, args ...any) (bool, error) {
	if reason := fmt.Sprintf(format, args...); !slices.Contains(a.reasons, reason) {
		a.reasons = append(a.reasons, reason)
	}
	return byEnsemble, nil
}

// passes throws toys until it is clear whether a check is met, with some margin. Their seed is
// fixed, so the choice of method depends on the model and the data alone.
func (a *analysis) passes(e *experiment, c check) (bool, error) {
	const mostBatches = 4
	plan, err := a.plan(e, c.design)
	if err != nil {
		return false, err
	}
	plan.Seed, plan.Stream = 0, trialStream
	ensemble, err := toys.New(plan, toys.Runner{Threads: a.options.Threads, Progress: a.options.Progress})
	if err != nil {
		return false, err
	}
	for batches := 1; ; batches *= 2 {
		if err := ensemble.Grow(a.ctx, batches*ensemble.BatchSize()); err != nil {
			return false, err
		}
		gap, mcError := c.gap(ensemble)
		gap, mcError = gap/c.strictness, mcError/c.strictness
		if gap = math.Abs(gap); math.Abs(gap-passMark) > mcError || batches == mostBatches || 2*ensemble.Len() > a.budget(ensemble) {
			return gap < passMark && mcError < 1, nil
		}
	}
}

// onSlope makes checks as strict as it takes for 5% on mu, given how many tolerances their answer moves by per unit of ln mu.
func onSlope(checks []check, slope float64) []check {
	for i := range checks {
		checks[i].strictness = min(0.05*math.Abs(slope), 1)
	}
	return checks
}

// clsChecks returns the check of the observed or the median CLs at mu, whose asymptotic value is given.
func (a *analysis) clsChecks(e *experiment, mu, logCLs float64, observed bool) []check {
	if !(logCLs > math.Log(a.alpha()/50) && logCLs < math.Log(6*a.alpha())) {
		return nil
	}
	// What would be expected of a background that the data have ruled out decides nothing.
	if null, _ := a.nullRise(e); !observed && null > beyondDoubt*beyondDoubt {
		return nil
	}
	against := 0.0
	if observed && e.Best.At > mu/2 && e.Best.At < mu {
		against = e.Best.At
	}
	return []check{{a.exclusionDesign(mu), against, 1, func(ensemble *toys.Ensemble) (gap, mcError float64) {
		sample := ensemble.At(mu)
		cls, _, _ := sample.CLs()
		if !observed {
			cls = sample.Rank().Band(bandProbabilities(), true)[median]
		}
		scale := clsTolerance * max(logCLs/math.Log(a.alpha()), 1)
		return (cls.Log - logCLs) / scale, cls.Error / scale
	}}}
}

// pValueChecks returns the check of a two-sided or discovery p-value, whose asymptotic value is given.
func pValueChecks(d design, against, logP float64) []check {
	z := unitNormal.InverseLogSurvival(logP)
	if !(z > 0 && z < beyondDoubt) {
		return nil
	}
	return []check{{d, against, 1, func(ensemble *toys.Ensemble) (gap, mcError float64) {
		p := ensemble.At(d.tested[0]).PValue()
		return (unitNormal.InverseLogSurvival(p.Log) - z) / zTolerance, significanceError(p) / zTolerance
	}}}
}
