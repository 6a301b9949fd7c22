package main

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

// A rung is one model of the ladder, before its background is set.
type rung struct {
	name string
	synthetic.Counting
}

func rungs() []rung {
	return []rung{
		{"1 bin", synthetic.Counting{Bins: 1}},
		{"1 bin, 5%", synthetic.Counting{Bins: 1, BackgroundNorm: 0.05}},
		{"1 bin, 50% and 20%", synthetic.Counting{Bins: 1, BackgroundNorm: 0.5, SignalNorm: 0.2}},
		{"1 bin, 4 MC events", synthetic.Counting{Bins: 1, Simulated: 4}},
		{"1 bin, 25 MC events", synthetic.Counting{Bins: 1, Simulated: 25}},
		{"10 bins, 5%", synthetic.Counting{Bins: 10, BackgroundNorm: 0.05, Tilt: 0.05}},
		{"10 bins, 50% and 20%", synthetic.Counting{Bins: 10, BackgroundNorm: 0.5, Tilt: 0.3, SignalNorm: 0.2}},
		{"10 bins, 4 MC events", synthetic.Counting{Bins: 10, Simulated: 4}},
	}
}

// A comparison holds one figure by the asymptotic formulae, by default, and by converged toys.
type comparison struct {
	asymptotic, auto, converged float64
	method                      infer.Method
}

func compare(figure func(infer.Options) (float64, infer.Method, error), toys int) (c comparison, err error) {
	if c.asymptotic, _, err = figure(infer.Options{Method: infer.Asymptotic}); err != nil {
		return c, err
	}
	if c.auto, c.method, err = figure(infer.Options{Seed: 1}); err != nil {
		return c, err
	}
	c.converged, _, err = figure(infer.Options{Method: infer.Toys, Toys: toys, Seed: 2})
	return c, err
}

// climb compares the limit, the CLs at that limit, and the significance of a 3 sigma excess.
func climb(ctx context.Context, c synthetic.Counting) (limit, cls, z comparison, err error) {
	limitOf := func(m *model.Model) func(infer.Options) (float64, infer.Method, error) {
		return func(o infer.Options) (float64, infer.Method, error) {
			r, err := infer.Limit(ctx, m, o)
			if err != nil {
				return 0, 0, err
			}
			return r.Limit, r.Method, nil
		}
	}
	if limit, err = compare(limitOf(c.Model(0)), 3000); err != nil {
		return limit, cls, z, err
	}
	c.Signal *= limit.converged
	cls, err = compare(func(o infer.Options) (float64, infer.Method, error) {
		r, err := infer.Test(ctx, c.Model(0), o)
		if err != nil {
			return 0, 0, err
		}
		return r.CLs, r.Exclusion.Method, nil
	}, 30_000)
	if err != nil {
		return limit, cls, z, err
	}
	z, err = compare(func(o infer.Options) (float64, infer.Method, error) {
		r, err := infer.Test(ctx, c.Model(1.5), o)
		if err != nil {
			return 0, 0, err
		}
		return r.Z, r.Discovery.Method, nil
	}, 15_000)
	return limit, cls, z, err
}

func printLadder(ctx context.Context, out io.Writer) error {
	fmt.Fprintln(out, "| Model | Background | Limit: asymptotic | auto | CLs: asymptotic | auto | Z: asymptotic | auto |")
	fmt.Fprintln(out, "|---|--:|--:|--:|--:|--:|--:|--:|")
	var worst [3][2]float64 // by figure: where auto is asymptotic, and where it is not
	for _, r := range rungs() {
		for _, background := range []float64{0.1, 1, 3, 10, 30, 100, 300, 1000} {
			r.Signal, r.Background = 1, background
			limit, cls, z, err := climb(ctx, r.Counting)
			if err != nil {
				return fmt.Errorf("%s, background %g: %w", r.name, background, err)
			}
			fmt.Fprintf(out, "| %s | %g |", r.name, background)
			for i, c := range []comparison{limit, cls, z} {
				format, asymptotic, auto := " %+.1f%% | %+.1f%% %.1s |", 100*(c.asymptotic/c.converged-1), 100*(c.auto/c.converged-1)
				if i == 2 {
					format, asymptotic, auto = " %+.2f | %+.2f %.1s |", c.asymptotic-c.converged, c.auto-c.converged
				}
				fmt.Fprintf(out, format, asymptotic, auto, c.method)
				kind := min(c.method, infer.Exact) - infer.Asymptotic
				worst[i][kind] = max(worst[i][kind], math.Abs(auto))
			}
			fmt.Fprintln(out)
		}
	}
	fmt.Fprintln(out, "\n| Largest difference where auto | Limit | CLs | Z |\n|---|--:|--:|--:|")
	for kind, name := range []string{"is asymptotic", "sums or throws toys"} {
		fmt.Fprintf(out, "| %s | %.1f%% | %.1f%% | %.2f |\n", name, worst[0][kind], worst[1][kind], worst[2][kind])
	}
	return nil
}
