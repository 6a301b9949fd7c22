package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// lowCountModels have their true signal at mu = 1, near where limits fall, which is where they would fail to cover.
func lowCountModels() []synthetic.Counting {
	return []synthetic.Counting{
		{Bins: 1, Signal: 3.1},
		{Bins: 1, Signal: 4.9},
		{Bins: 1, Signal: 3.2, Background: 0.1},
		{Bins: 1, Signal: 6.1, Background: 0.5},
		{Bins: 1, Signal: 5.5, Background: 3},
		{Bins: 1, Signal: 12, Background: 8},
		{Bins: 2, Signal: 5, Background: 1},
		{Bins: 3, Signal: 6, Background: 2},
		{Bins: 1, Signal: 4, Background: 0.5, Simulated: 2},
		{Bins: 1, Signal: 6, Background: 2, Simulated: 4},
		{Bins: 1, Signal: 8, Background: 3, Simulated: 9},
		{Bins: 1, Signal: 12, Background: 5, Simulated: 3},
		{Bins: 1, Signal: 4, Background: 0.5, BackgroundNorm: 0.3},
		{Bins: 1, Signal: 7, Background: 3, BackgroundNorm: 0.2},
		{Bins: 1, Signal: 9, Background: 3, BackgroundNorm: 1},
		{Bins: 1, Signal: 5, Background: 1, SignalNorm: 0.2},
		{Bins: 1, Signal: 8, Background: 2, BackgroundNorm: 0.5, SignalNorm: 0.3},
		{Bins: 3, Signal: 5, Background: 1, BackgroundNorm: 0.3},
		{Bins: 3, Signal: 8, Background: 6, BackgroundNorm: 0.2, Tilt: 0.3},
		{Bins: 3, Signal: 7, Background: 3, Simulated: 5},
	}
}

// coverage returns how often the 95% limit and the 90% interval hold the true signal, with default settings.
// Each simulated experiment has its counts and its auxiliary measurements drawn anew.
func coverage(ctx context.Context, m *model.Model, experiments int) (limits, intervals float64, err error) {
	truth, err := infer.Compile(m)
	if err != nil {
		return 0, 0, err
	}
	x, _ := truth.Values(nil)
	var known sync.Map // at low counts the same data recur
	var covered [2]atomic.Int64
	err = parallel.For(ctx, 0, experiments, func(_, i int) error {
		data, _ := truth.Toy(x, 3, uint64(i))
		outcome, _ := known.LoadOrStore(describe(data), sync.OnceValues(func() ([2]bool, error) { return covers(ctx, truth, data) }))
		holds, err := outcome.(func() ([2]bool, error))()
		if err != nil {
			return fmt.Errorf("with the data %s: %w", describe(data), err)
		}
		for k := range holds {
			if holds[k] {
				covered[k].Add(1)
			}
		}
		return nil
	})
	return float64(covered[0].Load()) / float64(experiments), float64(covered[1].Load()) / float64(experiments), err
}

// describe returns a text that tells any two data sets apart.
func describe(data infer.Data) string {
	text := fmt.Sprintf("{%v %v}", data.Counts, data.Auxiliary)
	for _, events := range data.Events {
		text += fmt.Sprint(events)
	}
	return text
}

// covers runs one experiment. Its seed comes from its data, so that the toys' errors average out.
func covers(ctx context.Context, truth *infer.Compiled, data infer.Data) (holds [2]bool, err error) {
	c, err := truth.WithData(data)
	if err != nil {
		return holds, err
	}
	options := infer.Options{Seed: uint64(crc32.ChecksumIEEE([]byte(describe(data)))), Threads: 1}
	if holds[0], err = limitCovers(ctx, c, options); err != nil {
		return holds, err
	}
	options.CL = 0.9
	interval, err := c.Interval(ctx, options)
	if err != nil {
		return holds, err
	}
	holds[1] = interval.Interval[0] <= 1 && interval.Interval[1] >= 1
	return holds, nil
}

// limitCovers sets the limit only if CLs at the true signal is near 0.05. Elsewhere that CLs says which side the limit is on, at a tenth of the cost.
func limitCovers(ctx context.Context, c *infer.Compiled, options infer.Options) (bool, error) {
	const alpha, near = 0.05, 1.4
	options.Only = infer.Exclusion
	test, err := c.Test(ctx, options)
	if err != nil {
		return false, err
	}
	if test.CLs < alpha/near || test.CLs > alpha*near {
		return test.CLs > alpha, nil
	}
	limit, err := c.Limit(ctx, options)
	if err != nil {
		return false, err
	}
	return limit.Limit >= 1, nil
}

func printCoverage(ctx context.Context, out io.Writer, experiments int) error {
	fmt.Fprintln(out, "| Bins | Signal | Background | Uncertainties | 95% limit covers | 90% interval covers |\n|--:|--:|--:|---|--:|--:|")
	for _, c := range lowCountModels() {
		limits, intervals, err := coverage(ctx, c.Model(1), experiments)
		if err != nil {
			return fmt.Errorf("%+v %w", c, err)
		}
		fmt.Fprintf(out, "| %d | %g | %g |%s | %s | %s |\n", c.Bins, c.Signal, c.Background, uncertainties(c), share(limits, experiments), share(intervals, experiments))
	}
	return nil
}

// sparseBumps are unbinned, and like the lowCountModels have their true signal near where limits fall.
func sparseBumps() []synthetic.Bump {
	return []synthetic.Bump{
		{Bins: 10, Signal: 4, Background: 3, Unbinned: true},
		{Bins: 10, Signal: 8, Background: 20, SignalNorm: 0.1, MassError: 1, Unbinned: true},
	}
}

func printUnbinnedCoverage(ctx context.Context, out io.Writer, experiments int) error {
	fmt.Fprintln(out, "| Signal | Background | Uncertainty of the signal | Of its mass | 95% limit covers | 90% interval covers |\n|--:|--:|--:|--:|--:|--:|")
	for _, c := range sparseBumps() {
		limits, intervals, err := coverage(ctx, c.Model(1, mc.Stream(0)), experiments)
		if err != nil {
			return fmt.Errorf("%+v %w", c, err)
		}
		fmt.Fprintf(out, "| %g | %g | %g%% | %g | %s | %s |\n", c.Signal, c.Background, 100*c.SignalNorm, c.MassError, share(limits, experiments), share(intervals, experiments))
	}
	return nil
}

// share words one of some experiments, with its binomial error.
func share(p float64, experiments int) string {
	return fmt.Sprintf("%.1f ± %.1f%%", 100*p, 100*math.Sqrt(p*(1-p)/float64(experiments)))
}

func uncertainties(c synthetic.Counting) (text string) {
	for _, u := range []struct {
		format string
		size   float64
	}{{"background %g%%", 100 * c.BackgroundNorm}, {"slope %g%%", 100 * c.Tilt}, {"signal %g%%", 100 * c.SignalNorm}, {"%g MC events a bin", c.Simulated}} {
		if u.size > 0 {
			text += ", " + fmt.Sprintf(u.format, u.size)
		}
	}
	if text == "" {
		return " none"
	}
	return text[1:]
}
