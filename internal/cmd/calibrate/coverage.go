package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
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
func coverage(ctx context.Context, c synthetic.Counting, experiments int) (limits, intervals float64, err error) {
	truth, err := likelihood.Compile(c.Model(1))
	if err != nil {
		return 0, 0, err
	}
	law := truth.Distribution(profile.Nominal(truth))
	known := map[string][2]bool{} // at low counts the same data recur
	var covered [2]float64
	for i := range experiments {
		data := law.Draw(nil, mc.Stream(3, uint64(i)))
		key := fmt.Sprint(data)
		if _, seen := known[key]; !seen {
			if known[key], err = covers(ctx, withData(c.Model(1), data), uint64(i)); err != nil {
				return 0, 0, fmt.Errorf("%+v with the data %v: %w", c, data, err)
			}
		}
		for k, holds := range known[key] {
			if holds {
				covered[k]++
			}
		}
	}
	return covered[0] / float64(experiments), covered[1] / float64(experiments), nil
}

func withData(m *model.Model, data likelihood.Data) *model.Model {
	bins := m.Channels[0].Bins()
	m.Channels[0].Data = slices.Clone(data[:bins])
	for i := range m.Parameters {
		if c := &m.Parameters[i].Constraint; c.Shape != model.Unconstrained {
			c.Observed = data[bins+i]
		}
	}
	return m
}

func covers(ctx context.Context, m *model.Model, seed uint64) (holds [2]bool, err error) {
	limit, err := infer.Limit(ctx, m, infer.Options{Seed: seed})
	if err != nil {
		return holds, err
	}
	interval, err := infer.Interval(ctx, m, infer.Options{Seed: seed, CL: 0.9})
	if err != nil {
		return holds, err
	}
	return [2]bool{limit.Limit >= 1, interval.Interval[0] <= 1 && interval.Interval[1] >= 1}, nil
}

func printCoverage(ctx context.Context, out io.Writer, experiments int) error {
	fmt.Fprintln(out, "| Bins | Signal | Background | Uncertainties | 95% limit covers | 90% interval covers |\n|--:|--:|--:|---|--:|--:|")
	for _, c := range lowCountModels() {
		n := experiments
		if c.BackgroundNorm == 0 && c.SignalNorm == 0 && (c.Bins == 1 || c.Simulated == 0) {
			n *= 10 // the outcomes are few, so more come cheap
		}
		limits, intervals, err := coverage(ctx, c, n)
		if err != nil {
			return err
		}
		show := func(p float64) string { return fmt.Sprintf("%.1f ± %.1f%%", 100*p, 100*math.Sqrt(p*(1-p)/float64(n))) }
		fmt.Fprintf(out, "| %d | %g | %g |%s | %s | %s |\n", c.Bins, c.Signal, c.Background, uncertainties(c), show(limits), show(intervals))
	}
	return nil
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
