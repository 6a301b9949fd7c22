package main

import (
	"context"
	"fmt"
	"io"

	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// envelope returns a spectrum with a choice among three backgrounds, one of which is true. Its true signal lies near where limits fall.
func envelope(truth int) (*model.Model, error) {
	spectrum := synthetic.Categories{Channels: 1, Bins: 20, Functions: 3, Signal: 55, Background: 3000}
	return spectrum.Model(1, mc.Stream(0)).WithStart("function_*", float64(truth))
}

func printEnvelopeCoverage(ctx context.Context, out io.Writer, experiments int) error {
	fmt.Fprintln(out, "| True function | 95% limit covers | 90% interval covers |\n|---|--:|--:|")
	for truth, name := range []string{"Exponential", "Power law", "Parabola"} {
		m, err := envelope(truth)
		if err != nil {
			return err
		}
		limits, intervals, err := coverage(ctx, m, experiments)
		if err != nil {
			return fmt.Errorf("%s, %w", name, err)
		}
		fmt.Fprintf(out, "| %s | %s | %s |\n", name, share(limits, experiments), share(intervals, experiments))
	}
	return nil
}
