package infer

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"iter"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/density"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// Excesses holds the statistic of discovery, q0, without the bins that have no background.
type Excesses struct {
	Observed float64
	// Toys has that of each toy without a signal, or NaN where a fit failed. Fits counts their fits.
	Toys []float64
	Fits int
}

// A measurement is one entry of a data set. A bin's constraint is that of a Poisson one that observed its count.
type measurement struct {
	name       string
	constraint model.Constraint
	mean       float64
	// isNode marks the events about one node of an unbinned channel's grid. key is that of the name's random streams.
	isNode bool
	key    uint64
	// isShared says that the reference has it too, at some place in the same part of its data.
	isShared bool
	place    int
}

func newMeasurement(name string, constraint model.Constraint, mean float64) measurement {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name)) // a hash takes every write
	return measurement{name: name, constraint: constraint, mean: mean, key: hash.Sum64()}
}

// ForExcesses returns the model as a reference for the Excesses of some signals. Toys of unbinned channels are counts on the
// nodes of a grid, so to share them, the signals need one grid that resolves them all. A binned model is its own reference.
func (c *Compiled) ForExcesses(signals iter.Seq[*Compiled]) (*Compiled, error) {
	if !c.inner().Likelihood().Unbinned() {
		return c, nil
	}
	hints := c.inner().Likelihood().Hints()
	for signal := range signals {
		hints = hints.With(signal.inner().Likelihood().Hints())
		for channel, breaks := range hints.Breaks {
			slices.Sort(breaks)
			hints.Breaks[channel] = slices.Compact(breaks)
		}
	}
	return public(c.inner().CompileOn(c.inner().Whole(), hints))
}

// Excesses fits options.Toys toys of the background, which are the same for every signal that shares the reference.
// That is what the look-elsewhere effect needs.
//
// Each signal has a likelihood of its own, perhaps with its own parameters. So each measurement is drawn from a
// stream that is keyed by its name, about its mean in the reference's fit with no signal.
func (c *Compiled) Excesses(ctx context.Context, reference *Compiled, options Options) (*Excesses, error) {
	fit, own, err := c.background(ctx, reference)
	if err != nil {
		return nil, err
	}
	options.Seed = options.withDefaults().Seed
	common, err := reference.asReference(ctx, options)
	if err != nil {
		return nil, err
	}
	for part, measurements := range own {
		for i, m := range measurements {
			if shared, ok := common.byName[m.name]; ok && shared.constraint == m.constraint {
				measurements[i] = shared
			} else if !ok && m.isNode {
				return nil, errors.New("the reference does not resolve this signal's unbinned channels; make it with ForExcesses")
			} else if ok && part > 0 {
				return nil, fmt.Errorf("the signals have different data in %s; give all of them the same bins and data", m.name)
			}
		}
	}
	start, places := fit.Best.X, common.placesIn(fit, own[0])
	set := toys.NewSet(toys.Job{
		Like: fit, Tolerance: excessTolerance, Width: 1, BatchSize: excessBatch, Identity: []any{own, options.Seed},
		Draw: func(_ likelihood.Data, index int) (likelihood.Data, []float64) {
			data, _ := fit.Objective.Background(drawAll(own, common.toy(index).data, options.Seed, index))
			return data, start
		},
		Measure: func(fit *profile.Fit, start []float64, index int, out []float64) (err error) {
			null, isKnown := common.toy(index).nullFor(fit, start, places)
			if !isKnown {
				null, err = withoutSignal(fit, start)
			}
			if err == nil {
				out[0], err = excess(fit, null)
			}
			return err
		},
	}, options.runner())
	if err := set.Grow(ctx, options.Toys); err != nil {
		return nil, err
	}
	tally, tooMany := set.Tally()
	e := &Excesses{Toys: slices.Repeat([]float64{missing}, set.Len()), Fits: tally.Fits}
	for i, measured := range set.All() {
		e.Toys[i] = measured[0]
	}
	null, err := withoutSignal(fit, start)
	if err == nil {
		e.Observed, err = excess(fit, null)
	}
	return e, errors.Join(tooMany, err)
}

// withoutSignal returns the minimum at which the parameter of interest is 0.
func withoutSignal(fit *profile.Fit, start []float64) (profile.Point, error) {
	poi := fit.Objective.POI
	lower, upper := fit.Lower[poi], fit.Upper[poi]
	fit.Hold(poi, 0)
	err := fit.Minimize(start)
	fit.Lower[poi], fit.Upper[poi] = lower, upper
	return fit.Best, err
}

// excess returns q0, or for a signed parameter its two-sided twin. It starts with no signal, since half of all toys then need no second fit.
func excess(fit *profile.Fit, null profile.Point) (float64, error) {
	o := fit.Objective
	if o.POIs[0].Strength {
		fit.Lower[o.POI] = 0
	}
	if null.Slope >= 0 && fit.Lower[o.POI] == 0 && !o.Nonlinear && o.SignalShape == nil && o.Switches == 0 {
		return 0, nil
	}
	x := null.X
	if o.Nonlinear { // A square has no slope at 0, and interference may point away from the minimum.
		x = slices.Clone(x)
		x[o.POI] = min(fit.Width(x, o.POI, nil), fit.Upper[o.POI])
	}
	err := fit.Minimize(x)
	return max(2*(null.Value-fit.Best.Value), 0), err
}

// Interest returns the free parameters of interest and their null hypothesis. It also reports whether the model
// is a search, whose one parameter reaches upwards from zero, or else a measurement.
func (c *Compiled) Interest(options Options) (names []string, null Hypothesis, search bool, err error) {
	if c, err = c.withFreePOIs(); err != nil {
		return nil, nil, false, err
	}
	null, search, err = c.classify(options)
	return c.Model().POIs(), null, search, err
}

// background returns the fit with no signal, and the measurements that it predicts, in the layout of the data.
// Unbinned channels take the grids of the reference.
func (c *Compiled) background(ctx context.Context, reference *Compiled) (*profile.Fit, [][]measurement, error) {
	c, err := c.withFreePOIs()
	if err == nil {
		c, err = public(c.inner().Asking())
	}
	if err == nil && c.inner().Likelihood().Unbinned() {
		c, err = public(c.inner().CompileOn(c.inner().Whole(), reference.inner().Likelihood().Hints()))
	}
	if err != nil {
		return nil, nil, err
	}
	null, err := c.BestFit(ctx, Hypothesis{c.Model().POI: 0})
	if err != nil {
		return nil, nil, err
	}
	l := c.inner().Likelihood()
	data, _ := l.Background(l.Observed)
	fit := profile.NewFitter(ctx, l).NewFit(nil).Of(data, null)
	means, measurements := fit.Objective.Asimov(null), make([][]measurement, 2)
	for i, p := range l.Parameters {
		if p.Fixed {
			p.Constraint = model.Constraint{}
		}
		measurements[0] = append(measurements[0], newMeasurement("parameter "+p.Name, p.Constraint, means.Auxiliary()[i]))
	}
	for _, channel := range c.Model().Channels {
		for bin, count := range channel.Data {
			name, seen := fmt.Sprintf("bin %d of %q", bin+1, channel.Name), model.Constraint{Shape: model.Poisson, Observed: count}
			measurements[1] = append(measurements[1], newMeasurement(name, seen, means[1][len(measurements[1])]))
		}
	}
	grids := l.Hints().Breaks
	for _, channel := range c.Model().Channels {
		breaks := grids[channel.Name]
		for node := range density.Nodes * max(len(breaks)-1, 0) {
			panel, seen := breaks[node/density.Nodes:], model.Constraint{Shape: model.Poisson, Observed: float64(len(channel.Events.Values))}
			m := newMeasurement(fmt.Sprintf("node %d from %v to %v of %q", node%density.Nodes+1, panel[0], panel[1], channel.Name), seen, means[1][len(measurements[1])])
			m.isNode = true
			measurements[1] = append(measurements[1], m)
		}
	}
	return fit, measurements, nil
}

func (m measurement) draw(seed uint64, toy int) float64 {
	if math.IsNaN(m.mean) || m.constraint.Shape == model.Unconstrained {
		return m.mean
	}
	rng := mc.Stream(seed, m.key, uint64(toy))
	if c := m.constraint; c.SigmaBelow > 0 {
		return dist.SplitNormal{Mode: m.mean, Below: c.Sigma, Above: c.SigmaBelow}.Rand(rng) // seen from the measurement, the sides change
	}
	if m.constraint.Shape == model.Gaussian {
		return m.mean + m.constraint.Sigma*rng.NormFloat64()
	}
	return dist.Poisson{Mean: m.mean}.Rand(rng)
}
