package toys

import (
	"context"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
)

// A plan's stand-in is the statistic's tangent at one data set. Where systematics are large or one-sided, the slope there is
// not the typical one. The linear function that follows a statistic best has the mean of its slopes (Stein, Ann. Statist. 9
// (1981) 1135), and each toy gives one for nothing: by the envelope theorem, it is the Contrast of the toy's own two fits.

// CanAdapt reports whether Adapt may be called.
func (e *Ensemble) CanAdapt() bool {
	return e.Smooth && !e.Adapted && e.Statistic != Ratio && e.base.OnlyCounts()
}

// Adapt returns an empty Ensemble whose stand-in has the mean slope of this one's first batch.
func (e *Ensemble) Adapt(ctx context.Context) (*Ensemble, error) {
	job, width := e.Job, 1+e.ofAlternative.Len()
	job.Width = e.Width + len(e.mus)*width
	job.Measure = func(fit *profile.Fit, start []float64, index int, out []float64) error {
		if err := e.measure(fit, start, index, out[:e.Width]); err != nil || fit.Best.X == nil {
			return err
		}
		best := fit.Objective.Distribution(fit.Best.X)
		for _, point := range fit.Points() {
			if k, tested := slices.BinarySearch(e.mus, point.At); tested {
				own := out[e.Width+k*width:][:width]
				own[0] = e.ofGuides[k].Split(own[1:], fit.Objective.Distribution(point.X).Contrast(best))
			}
		}
		return nil
	}
	pilot := NewSet(job, Runner{Threads: e.Runner.Threads})
	if err := pilot.Grow(ctx, e.BatchSize); err != nil {
		return nil, err
	}
	standIns := make([]likelihood.Contrast, len(e.mus))
	for k, guide := range e.ofGuides {
		// A toy's slope is a multiple of the guide's, and a rest. This is the regression of the rest on the multiple,
		// in which all toys count alike but those with a slight multiple.
		const slight = 0.2
		rest, squares := make([]float64, width-1), 1.0
		for _, measured := range pilot.All() {
			own := measured[e.Width+k*width:][:width]
			weight := own[0] / (slight + own[0]*own[0])
			floats.AddScaled(rest, weight, own[1:])
			squares += weight * own[0]
		}
		floats.Scale(1/squares, rest)
		standIns[k] = guide.Turned(rest)
	}
	plan := e.Plan
	plan.Sources = fannedOut(e.Sources)
	return newEnsemble(plan, e.Runner, standIns)
}

// fannedOut gives each repeat of a source a gentler tilt. The more the statistic strays from
// its stand-in, the more of its tail comes from data whose S lies nearer to the hypothesis.
func fannedOut(sources []Source) []Source {
	const gentler = 0.75
	fanned := slices.Clone(sources)
	for i := 1; i < len(sources); i++ {
		if reflect.DeepEqual(sources[i], sources[i-1]) {
			fanned[i].Tilt = gentler * fanned[i-1].Tilt
		}
	}
	return fanned
}
