package infer

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

// The tolerance of the fits of Excesses, and the toys that are stored together.
const excessTolerance, excessBatch = 1e-7, 250

// A referenceBackground is what the signals of a reference share: its measurements, their toys, and the fits to those with no signal.
type referenceBackground struct {
	fit    *profile.Fit
	byName map[string]measurement
	// toys has as many of the first ones as memory allows. They are thrown when first asked for.
	toys func() []referenceToy
}

// A referenceToy has no null.X if its fit failed.
type referenceToy struct {
	data likelihood.Data
	null profile.Point
}

func (c *Compiled) asReference(ctx context.Context, options Options) (*referenceBackground, error) {
	type key struct {
		seed uint64
		toys int
	}
	return compiled.Remember(c.inner(), key{options.Seed, options.Toys}, func() (*referenceBackground, error) {
		fit, all, err := c.background(ctx, c)
		if err != nil {
			return nil, err
		}
		r := &referenceBackground{fit: fit, byName: make(map[string]measurement)}
		for _, measurements := range all {
			for i, m := range measurements {
				m.isShared, m.place = true, i
				r.byName[m.name] = m
			}
		}
		r.toys = sync.OnceValue(func() []referenceToy { return r.throw(ctx, all, options) })
		return r, nil
	})
}

// throw returns none if it is interrupted.
func (r *referenceBackground) throw(ctx context.Context, all [][]measurement, options Options) []referenceToy {
	const mostNumbers = 4 << 20
	kept := make([]referenceToy, min(options.Toys, mostNumbers/(2*len(all[0])+len(all[1]))))
	set := toys.NewSet(toys.Job{
		Like: r.fit, Tolerance: excessTolerance, BatchSize: excessBatch,
		Draw: func(_ likelihood.Data, index int) (likelihood.Data, []float64) {
			kept[index].data = drawAll(all, nil, options.Seed, index)
			data, _ := r.fit.Objective.Background(kept[index].data)
			return data, r.fit.Best.X
		},
		Measure: func(fit *profile.Fit, start []float64, index int, _ []float64) error {
			null, err := withoutSignal(fit, start)
			if err == nil {
				kept[index].null = profile.Point{X: slices.Clone(null.X), Value: null.Value}
			}
			return err
		},
	}, toys.Runner{Threads: options.Threads})
	if err := set.Grow(ctx, len(kept)); err != nil {
		return nil
	}
	return kept
}

// toy returns the zero value for one that is not kept.
func (r *referenceBackground) toy(index int) referenceToy {
	if kept := r.toys(); index < len(kept) {
		return kept[index]
	}
	return referenceToy{}
}

// drawAll returns a toy. It copies the shared measurements from the reference's, unless that is nil.
func drawAll(all [][]measurement, reference likelihood.Data, seed uint64, index int) likelihood.Data {
	data := make(likelihood.Data, len(all))
	for part, measurements := range all {
		values := make([]float64, len(measurements))
		for i := range measurements {
			if m := &measurements[i]; m.isShared && reference != nil {
				values[i] = reference[part][m.place]
			} else {
				values[i] = m.draw(seed, index)
			}
		}
		data[part] = values
	}
	return data
}

// placesIn returns, for each parameter that a fit varies as the reference does, its place there. It is -1 for the others.
func (r *referenceBackground) placesIn(fit *profile.Fit, own []measurement) []int {
	places := slices.Repeat([]int{-1}, len(own))
	for i, m := range own {
		if m.isShared && i != fit.Objective.POI && !fit.Holds(i) && fit.Lower[i] == r.fit.Lower[m.place] && fit.Upper[i] == r.fit.Upper[m.place] {
			places[i] = m.place
		}
	}
	return places
}

// nullFor returns the toy's fit with no signal in another likelihood, if that is the reference's own: if it has the same value there,
// and no slope in the parameters that only it has. The toy is random, so backgrounds that differ never have the same value.
func (t referenceToy) nullFor(fit *profile.Fit, start []float64, places []int) (null profile.Point, isSame bool) {
	const flat = 1e-9
	if t.null.X == nil {
		return null, false
	}
	o, x, gradient := fit.Objective, slices.Clone(start), make([]float64, len(start))
	for i, place := range places {
		if place >= 0 {
			x[i] = t.null.X[place]
		} else if o.Parameters[i].Constraint.Shape == model.Gaussian && i != o.POI {
			x[i] = min(max(fit.Data.Auxiliary()[i], fit.Lower[i]), fit.Upper[i])
		}
	}
	value := fit.Gradient(x, gradient)
	isSame = math.Abs(value-t.null.Value) <= excessTolerance && !o.NearKink()
	for i, place := range places {
		isSame = isSame && (place >= 0 || i == o.POI || fit.Holds(i) || math.Abs(gradient[i]) <= flat && o.Parameters[i].Choices == nil)
	}
	return profile.Point{X: x, Value: value, Slope: gradient[o.POI]}, isSame
}
