package infer

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/mc"
)

// The random streams of diagnostics lie clear of those of tests and limits.
const (
	goodnessStream = 100 + iota
	validationStream
)

// A toyStudy fits toys that are all thrown from one point, auxiliary measurements included.
type toyStudy struct {
	likelihood    *likelihood.Binned
	truth         []float64
	toys, threads int
	seed, stream  uint64
	progress      func(done, total int)
}

// A toyFit is the free fit to one toy, and what is needed to go on from it.
type toyFit struct {
	*profile.Curve
	fitter *profile.Fitter
	yields *likelihood.Yields
}

// measureToys returns a measurement of each toy, in order. Toys whose fits fail are left out, if they are rare.
func measureToys[T any](ctx context.Context, s toyStudy, measure func(toyFit) (T, error)) (measured []T, err error) {
	law := s.likelihood.Distribution(s.truth)
	workers, data := make([]toyFit, parallel.Workers(s.threads)), make([]likelihood.Data, parallel.Workers(s.threads))
	all, failed := make([]T, s.toys), make([]bool, s.toys)
	var done atomic.Int64
	err = parallel.For(ctx, s.threads, s.toys, func(worker, i int) error {
		w := &workers[worker]
		if w.fitter == nil {
			w.fitter, w.yields = profile.NewFitter(s.likelihood), s.likelihood.NewYields()
			w.fitter.Options = minimize.Options{Tolerance: 1e-7, Quick: true}
		}
		data[worker] = law.Draw(data[worker], mc.Stream(s.seed, s.stream, uint64(i)))
		w.fitter.SetData(data[worker])
		var err error
		if w.Curve, err = w.fitter.Fit(data[worker], max(s.likelihood.POI(), 0), s.truth); err == nil {
			all[i], err = measure(*w)
		}
		if failed[i] = err != nil; s.progress != nil {
			s.progress(int(done.Add(1)), s.toys)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	for i, value := range all {
		if !failed[i] {
			measured = append(measured, value)
		}
	}
	if lost := s.toys - len(measured); lost > max(s.toys/500, 1) {
		return nil, fmt.Errorf("fits to %d of %d toys did not converge, too many to leave out; look for degenerate or unbounded parameters", lost, s.toys)
	}
	return slices.Clip(measured), nil
}

func (f *bestFit) noteLostToys(thrown, kept int) {
	if kept < thrown {
		f.note("%d of %d toys are left out, because a fit did not converge from any start", thrown-kept, thrown)
	}
}
