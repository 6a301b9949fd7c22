package toys

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/mc"
)

// An Ensemble is a weighted set of data sets. Toys come from a mixture of sources, and are weighted to any hypothesis by
// the ratio of densities (Hesterberg, Technometrics 37 (1995) 185). So one Ensemble serves a range of mu, far into the tails.
type Ensemble struct {
	*Set
	Plan
	// Adapted says that the stand-in was learnt from other toys.
	Adapted bool
	// outcomes lists every possible data set, if the Ensemble holds those in place of toys.
	outcomes []likelihood.Outcome

	poi                     int
	mus                     []float64
	tested, guides, sources []*likelihood.Distribution
	alternative, base       *likelihood.Distribution
	starts                  [][]float64 // of the fits to each source's toys
	// These compare the tested hypotheses, their guides and the alternative with the base.
	ofTested, ofGuides []likelihood.Contrast
	ofAlternative      likelihood.Contrast
	observed           record
	// envelope is the profile of the observed data, if it may have kinks between the nodes. Those of toys average out.
	envelope []profile.Tangent
}

// groups is the number of parts that toys are split into, to estimate errors by the jackknife.
const groups = 20

// New returns an empty Ensemble.
func New(plan Plan, runner Runner) (*Ensemble, error) {
	return newEnsemble(plan, runner, nil)
}

// newEnsemble is New with a stand-in for each tested hypothesis, if they are given, in place of the plan's guides.
func newEnsemble(plan Plan, runner Runner, standIns []likelihood.Contrast) (*Ensemble, error) {
	objective := plan.Observed.Objective
	e := &Ensemble{Plan: plan, poi: objective.POI, alternative: objective.Distribution(plan.Alternative), base: objective.Distribution(plan.Base)}
	e.ofAlternative, e.Adapted = e.alternative.Contrast(e.base), standIns != nil
	for _, x := range plan.Tested {
		e.mus = append(e.mus, x[e.poi])
	}
	guide := func(x []float64) *likelihood.Distribution {
		if !e.Adapted {
			return objective.Distribution(x)
		}
		in := e.newInterpolator(min(max(x[e.poi], e.mus[0]), e.mus[len(e.mus)-1]))
		standIn, _ := in.blend(standIns)
		return e.base.Toward(standIn)
	}
	for k, x := range plan.Tested {
		e.tested = append(e.tested, objective.Distribution(x))
		e.guides = append(e.guides, guide(plan.Guides[k]))
		e.ofTested = append(e.ofTested, e.tested[k].Contrast(e.base))
		e.ofGuides = append(e.ofGuides, e.guides[k].Contrast(e.base))
	}
	for _, source := range plan.Sources {
		e.sources = append(e.sources, objective.Tilted(objective.Distribution(source.Hypothesis), e.base, guide(source.Guide), source.Tilt))
		e.starts = append(e.starts, e.startOf(source))
	}
	like := plan.Observed.Along(e.poi)
	if !e.Signed {
		like.Upper[e.poi] = min(like.Upper[e.poi], e.highestMu())
	}
	e.Set = NewSet(Job{
		Like: like, Tolerance: e.tolerance(), Draw: e.draw, Measure: e.measure, Width: recordHeader + len(e.mus)*nodeLength,
		BatchSize: e.batchSize(), Identity: []any{plan.Design, e.tolerance(), e.Adapted},
	}, runner)

	// The observed data go the way of a toy, with more care, so that a toy equal to them ties with them.
	e.observed = make(record, e.Width)
	observed := like.Along(e.poi)
	if err := e.fill(e.observed, observed, plan.Observed.Best.X, 0); err != nil {
		return nil, fmt.Errorf("for the observed data, %w", err)
	}
	if objective.Switches > 0 && len(e.mus) > 1 && e.Statistic != Ratio {
		e.envelope = observed.Kinked()
	}
	return e, nil
}

// startOf returns the parameters that a source resembles, as far as its signal strength lies between the hypotheses'.
func (e *Ensemble) startOf(s Source) []float64 {
	if e.Signed {
		return s.Hypothesis
	}
	from, to := s.Hypothesis[e.poi], s.Guide[e.poi]
	mu := min(max(from+s.Tilt*(to-e.Base[e.poi]), min(to, e.Alternative[e.poi])), max(to, e.Alternative[e.poi]))
	start := slices.Clone(s.Hypothesis)
	for i := range start {
		start[i] += (mu - from) / cmp.Or(to-e.Base[e.poi], 1) * (s.Guide[i] - e.Base[i])
	}
	return start
}

// batchSize has every source equally often.
func (e *Ensemble) batchSize() int {
	least := 400
	if e.Smooth && e.Observed.Objective.Small() {
		least = 150
	} else if e.Smooth {
		least = 60
	}
	return (least + len(e.Sources) - 1) / len(e.Sources) * len(e.Sources)
}

// group returns that of the toy with an index. Over many toys, each group has every source equally often.
func (e *Ensemble) group(index int) int32 {
	source, round := index%len(e.Sources), index/len(e.Sources)
	return int32((round + source*max(groups/len(e.Sources), 1)) % groups)
}

// highestMu bounds the best fit, which runs off to infinity in a toy that finds the signal's efficiency to be zero.
// The statistic Upper needs to know little more than that it is above the tested values.
func (e *Ensemble) highestMu() float64 {
	highest := e.mus[len(e.mus)-1]
	if e.Statistic == Upper {
		return 2 * highest
	}
	return 1e3 * max(highest, e.Observed.Best.At, e.Alternative[e.poi])
}

// tolerance is that of the fits. Small models have discrete outcomes, whose ties call for more
// digits. Smoothing has no ties, and the residuals of a large model hide the errors of rough fits.
func (e *Ensemble) tolerance() float64 {
	switch large := !e.Observed.Objective.Small(); {
	case e.Smooth && large:
		return 3e-3
	case e.Smooth:
		return 1e-5
	case large:
		return 1e-6
	}
	return 1e-9
}

// Unsmoothed returns an Ensemble of the same toys, each of which speaks only for itself.
func (e *Ensemble) Unsmoothed() *Ensemble {
	plain := *e
	plain.Smooth = false
	return &plain
}

// Nodes returns the tested values of mu.
func (e *Ensemble) Nodes() []float64 { return e.mus }

// Exact reports whether the Ensemble holds every outcome, in place of toys.
func (e *Ensemble) Exact() bool { return e.outcomes != nil }

// Enumerate fills an empty Ensemble with every outcome, if there are no more than limit.
func (e *Ensemble) Enumerate(ctx context.Context, limit int) error {
	e.outcomes = likelihood.Outcomes(slices.Concat(e.sources, e.tested, []*likelihood.Distribution{e.alternative}), limit)
	if !e.Exact() {
		return nil
	}
	e.Smooth = false
	e.Tolerance, e.BatchSize, e.Runner = e.tolerance(), len(e.outcomes), Runner{Threads: e.Runner.Threads}
	return e.Grow(ctx, len(e.outcomes))
}

// draw takes a toy from a random stream of its own. An outcome starts from the source under which it is most likely.
func (e *Ensemble) draw(dst likelihood.Data, index int) (likelihood.Data, []float64) {
	if e.Exact() {
		data := e.outcomes[index].Data
		return data, e.starts[floats.MaxIdx(e.sourceDensities(data))]
	}
	source, round := index%len(e.sources), index/len(e.sources)
	return e.sources[source].Draw(dst, mc.Stream(e.Seed, e.Stream, uint64(source), uint64(round))), e.starts[source]
}

func (e *Ensemble) sourceDensities(data likelihood.Data) []float64 {
	densities := make([]float64, len(e.sources))
	for k, law := range e.sources {
		densities[k] = law.LogDensity(data)
	}
	return densities
}

func (e *Ensemble) measure(fit *profile.Fit, start []float64, index int, out []float64) error {
	if e.Exact() {
		return e.fill(out, fit, start, -e.outcomes[index].LogBase)
	}
	out[jitter] = mc.Stream(e.Seed, e.Stream, math.MaxUint64, uint64(index)).NormFloat64()
	return e.fill(out, fit, start, floats.LogSumExp(e.sourceDensities(fit.Data))-math.Log(float64(len(e.sources))))
}
