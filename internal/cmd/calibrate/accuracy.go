package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"math"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// A subject is a model on which the default run is checked.
type subject struct {
	name  string
	model *model.Model
}

// ladder returns eight kinds of model, each with backgrounds from 0.1 to 1,000 events and a signal of about 3 sigma.
// Every other one has the signal in its data.
func ladder() (subjects []subject) {
	for _, c := range []synthetic.Counting{
		{Bins: 1},
		{Bins: 1, BackgroundNorm: 0.05},
		{Bins: 1, BackgroundNorm: 0.5, SignalNorm: 0.2},
		{Bins: 1, Simulated: 4},
		{Bins: 1, Simulated: 25},
		{Bins: 10, BackgroundNorm: 0.05, Tilt: 0.05},
		{Bins: 10, BackgroundNorm: 0.5, Tilt: 0.3, SignalNorm: 0.2},
		{Bins: 10, Simulated: 4},
	} {
		for i, background := range []float64{0.1, 1, 3, 10, 30, 100, 300, 1000} {
			relative := math.Hypot(c.BackgroundNorm, 1/math.Sqrt(cmp.Or(c.Simulated, math.Inf(1))))
			c.Background, c.Signal = background, 1.5+3*math.Hypot(math.Sqrt(background), relative*background/float64(c.Bins))
			subjects = append(subjects, subject{fmt.Sprintf("%d bins, b = %g,%s", c.Bins, background, uncertainties(c)), c.Model(float64(i % 2))})
		}
	}
	return subjects
}

// random returns the models with n seeds from the first.
func random(first, n int) (subjects []subject) {
	for seed := first; seed < first+n; seed++ {
		subjects = append(subjects, subject{fmt.Sprint("seed ", seed), synthetic.Varied(mc.Stream(uint64(seed)))})
	}
	return subjects
}

// A kind of figure has a tolerance: on Z itself, on an end over the interval's width, and otherwise on the logarithm.
type kind struct {
	name      string
	tolerance float64
}

var kinds = [...]kind{
	{"Limit, -2 sigma", 0.05}, {"Limit, -1 sigma", 0.05}, {"Limit, median", 0.03}, {"Limit, +1 sigma", 0.05}, {"Limit, +2 sigma", 0.05},
	{"Limit, observed", 0.03}, {"CLs at the limit", 0.15}, {"Z_obs", 0.05}, {"Z_exp", 0.05}, {"Interval, lower end", 0.04}, {"Interval, upper end", 0.04},
}

// The places of some kinds.
const observedLimit, cls, zObserved, zExpected, lowerEnd = 5, 6, 7, 8, 9

// figures holds one of each kind, and its Monte Carlo error.
type figures struct {
	Values, Errors [len(kinds)]float64
}

// measure runs the commands. It tests the signal strength mu or, if that is 0, the observed limit.
func measure(ctx context.Context, m *model.Model, options infer.Options, mu float64) (f figures, err error) {
	c, err := infer.Compile(m)
	if err != nil {
		return f, err
	}
	limit, err := c.Limit(ctx, options)
	if err != nil {
		return f, err
	}
	interval, err := c.Interval(ctx, options)
	if err != nil {
		return f, err
	}
	options.Only, options.Toys = infer.Discovery, 4*options.Toys // a test has fewer hypotheses
	discovery, err := c.Test(ctx, options)
	if err != nil {
		return f, err
	}
	options.Only = infer.Exclusion
	if limit.Limit > 0 {
		options.Mu = cmp.Or(mu, limit.Limit)
	}
	exclusion, err := c.Test(ctx, options)
	if err != nil {
		return f, err
	}
	copy(f.Values[:], append(limit.ExpectedLimit[:], limit.Limit, exclusion.CLs, discovery.Z, discovery.ExpectedZ, interval.Interval[0], interval.Interval[1]))
	limits, ends := cmp.Or(limit.Errors, &infer.LimitErrors{}), cmp.Or(interval.Errors, &infer.IntervalErrors{}).Interval
	z := cmp.Or(discovery.Errors, &infer.TestErrors{})
	copy(f.Errors[:], append(limits.ExpectedLimit[:], limits.Limit, cmp.Or(exclusion.Errors, &infer.TestErrors{}).CLs, z.Z, z.ExpectedZ, ends[0], ends[1]))
	return f, nil
}

// unit returns what a difference in the i-th figure is divided by.
func (f figures) unit(i int) float64 {
	switch i {
	case zObserved, zExpected:
		return 1
	case lowerEnd, lowerEnd + 1:
		return f.Values[lowerEnd+1] - f.Values[lowerEnd]
	}
	return f.Values[i]
}

// A record sums up the differences of one kind of figure from the reference.
type record struct {
	worst, worstAsymptotic, squares, referenceSquares float64
	where                                             string
	count, beyond                                     int
}

// gap returns how far the i-th figure lies from a reference's, and whether that is within its tolerance.
func (f figures) gap(reference figures, i int) (gap float64, within bool) {
	gap = (f.Values[i] - reference.Values[i]) / reference.unit(i)
	return gap, math.Abs(gap) <= kinds[i].tolerance || math.IsNaN(f.Values[i]) && math.IsNaN(reference.Values[i])
}

// A reference gives the figures of a subject from some multiple of its usual toys.
type reference func(s subject, multiple int) (figures, error)

// settle returns the default figures and the reference's. Where those disagree, the reference gets ten times the toys, so that its own error is not to blame.
func settle(ctx context.Context, s subject, r reference) (got, want figures, err error) {
	for _, multiple := range []int{1, 10} {
		if want, err = r(s, multiple); err != nil {
			break
		}
		got, err = measure(ctx, s.model, infer.Options{}, want.Values[observedLimit])
		agree := true
		for i := range kinds {
			_, within := got.gap(want, i)
			agree = agree && within
		}
		if agree || err != nil {
			break
		}
	}
	return got, want, err
}

// compare holds the default run, and the asymptotic formulae, against a reference.
func compare(ctx context.Context, subjects []subject, truth reference) (records [len(kinds)]record, err error) {
	for _, s := range subjects {
		got, want, err := settle(ctx, s, truth)
		asymptotic, asymptoticErr := measure(ctx, s.model, infer.Options{Method: infer.Asymptotic}, want.Values[observedLimit])
		if err = cmp.Or(err, asymptoticErr); err != nil {
			return records, fmt.Errorf("%s: %w", s.name, err)
		}
		for i, k := range kinds {
			r := &records[i]
			gap, within := got.gap(want, i)
			if !within {
				r.beyond++
				log.Printf("%s: %s is %.4g ± %.2g, and the reference %.4g ± %.2g", s.name, k.name, got.Values[i], got.Errors[i], want.Values[i], want.Errors[i])
			}
			if math.IsNaN(gap) {
				continue
			}
			if math.Abs(gap) > math.Abs(r.worst) {
				r.worst, r.where = gap, s.name
			}
			if gap, _ := asymptotic.gap(want, i); math.Abs(gap) > math.Abs(r.worstAsymptotic) {
				r.worstAsymptotic = gap
			}
			r.count++
			r.squares += gap * gap
			r.referenceSquares += math.Pow(want.Errors[i]/want.unit(i), 2)
		}
	}
	return records, nil
}

// converged returns the figures from so many toys per hypothesis.
func converged(ctx context.Context, toys int) reference {
	return func(s subject, multiple int) (figures, error) {
		return measure(ctx, s.model, infer.Options{Method: infer.Toys, Toys: multiple * toys, Seed: 2}, 0)
	}
}

func printAccuracy(out io.Writer, records [len(kinds)]record) {
	fmt.Fprintln(out, "| Figure | Tolerance | Beyond it | Worst | At | RMS | Reference's error | Worst asymptotic |\n|---|--:|--:|--:|---|--:|--:|--:|")
	for i, r := range records {
		show := func(x float64) string { return fmt.Sprintf("%.1f%%", 100*x) }
		if i == zObserved || i == zExpected {
			show = func(x float64) string { return fmt.Sprintf("%.3f", x) }
		}
		rms := func(squares float64) string { return show(math.Sqrt(squares / float64(r.count))) }
		fmt.Fprintf(out, "| %s | %s | %d | %s | %s | %s | %s | %s |\n",
			kinds[i].name, show(kinds[i].tolerance), r.beyond, show(r.worst), r.where, rms(r.squares), rms(r.referenceSquares), show(r.worstAsymptotic))
	}
}
