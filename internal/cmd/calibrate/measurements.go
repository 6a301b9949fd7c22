package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"sync/atomic"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/mc"
)

// A coupling is a kind of measurement on which Wilks' theorem fails.
type coupling struct {
	name         string
	interference float64
	// sigmas is the distance of the true c1 from 0, by the statistical errors of the bins. Any c2 is 0.
	sigmas float64
}

var couplings = []coupling{{"Purely quadratic", 0, 0.3}, {"Interference-dominated", 0.9, 1}, {"Two minima", 0.1, 3}}

var levels = [2]float64{0.6827, 0.95}

// truth returns the model with some coefficients, and its true parameters.
func (c coupling) truth(coefficients int, events float64) (*infer.Compiled, []float64, error) {
	m := synthetic.EFT{Coefficients: coefficients, Bins: 4, Systematics: 1, Events: events, Interference: c.interference}.Model(mc.Stream(1))
	truth, err := infer.Compile(m)
	if err != nil {
		return nil, nil, err
	}
	counts := func(c1 float64) []float64 {
		x, _ := truth.Values(infer.Hypothesis{"c1": c1})
		data, _ := truth.Asimov(x)
		return data.Counts[0]
	}
	c1, err := minimize.Root(func(c1 float64) float64 {
		squares, moved := 0.0, counts(c1)
		for i, null := range counts(0) {
			squares += (moved[i] - null) * (moved[i] - null) / null
		}
		return math.Sqrt(squares) - c.sigmas
	}, 0, 100, 1e-9)
	x, _ := truth.Values(infer.Hypothesis{"c1": c1})
	return truth, x, err
}

// covered returns how often the intervals on one coefficient, or the regions of two, hold the truth at both levels.
func (c coupling) covered(ctx context.Context, coefficients int, events float64, method infer.Method, experiments int) (shares [2]float64, err error) {
	truth, x, err := c.truth(coefficients, events)
	if err != nil {
		return shares, err
	}
	var counts [2]atomic.Int64
	err = parallel.For(ctx, 0, experiments, func(_, i int) error {
		data, _ := truth.Toy(x, 3, uint64(i))
		experiment, err := truth.WithData(data)
		if err != nil {
			return err
		}
		check := intervalsHold
		if coefficients == 2 {
			check = regionsHold
		}
		holds, err := check(ctx, experiment, x, infer.Options{Method: method, Seed: uint64(1 + i), Threads: 1})
		if err != nil {
			return fmt.Errorf("%s with the data %v: %w", c.name, data, err)
		}
		for k := range holds {
			if holds[k] {
				counts[k].Add(1)
			}
		}
		return nil
	})
	return [2]float64{float64(counts[0].Load()) / float64(experiments), float64(counts[1].Load()) / float64(experiments)}, err
}

func intervalsHold(ctx context.Context, c *infer.Compiled, truth []float64, options infer.Options) (holds [2]bool, err error) {
	for k, level := range levels {
		options.CL = level
		r, err := c.Interval(ctx, options)
		if err != nil {
			return holds, err
		}
		holds[k] = slices.ContainsFunc(r.Intervals, func(ends [2]float64) bool { return ends[0] <= truth[0] && truth[0] <= ends[1] })
	}
	return holds, nil
}

// regionsHold counts the contours between the truth and the best fit, which lies inside.
func regionsHold(ctx context.Context, c *infer.Compiled, truth []float64, options infer.Options) (holds [2]bool, err error) {
	r, err := c.Scan(ctx, infer.ScanOptions{X: infer.ScanRange{Name: "c1"}, Y: infer.ScanRange{Name: "c2"}, Method: options.Method, Seed: options.Seed, Threads: 1})
	if err != nil {
		return holds, err
	}
	from, to := [2]float64{r.Axes[0].Best, r.Axes[1].Best}, [2]float64(truth)
	left := func(a, b, p [2]float64) bool { return (b[0]-a[0])*(p[1]-a[1]) > (b[1]-a[1])*(p[0]-a[0]) }
	for k, region := range r.Plane.Regions {
		holds[k] = true
		for _, contour := range region.Contours {
			for i, b := range contour[1:] {
				if a := contour[i]; left(from, to, a) != left(from, to, b) && left(a, b, from) != left(a, b, to) {
					holds[k] = !holds[k]
				}
			}
		}
	}
	return holds, nil
}

// printMeasurements gives a plane a quarter of the experiments, as it takes far longer than an interval.
func printMeasurements(ctx context.Context, out io.Writer, experiments int) error {
	fmt.Fprintln(out, "| Result | Model | Events in the first bin | 68.3% covers | 95% covers | By Wilks' theorem |\n|---|---|--:|--:|--:|--:|")
	for k, result := range []string{"Interval", "Plane"} {
		for _, c := range couplings {
			for _, events := range []float64{4, 4000} {
				found, err := c.covered(ctx, 1+k, events, infer.Auto, experiments)
				if err != nil {
					return err
				}
				wilks, err := c.covered(ctx, 1+k, events, infer.Asymptotic, experiments)
				if err != nil {
					return err
				}
				fmt.Fprintf(out, "| %s | %s | %g | %s | %s | %.1f%% and %.1f%% |\n",
					result, c.name, events, share(found[0], experiments), share(found[1], experiments), 100*wilks[0], 100*wilks[1])
			}
		}
		experiments /= 4
	}
	return nil
}
