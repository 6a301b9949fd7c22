package infer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/model"
)

// countingExperiment has one bin, and no uncertainty on its background.
func countingExperiment(signal, background, observed float64) *model.Model {
	bin := func(name string, yield float64) *hist.Histogram {
		return &hist.Histogram{Name: name, Sums: []float64{yield}}
	}
	m, err := model.FromHistograms(bin("signal", signal), []*hist.Histogram{bin("background", background)}, bin("data", observed), model.HistogramOptions{})
	if err != nil {
		log.Fatal(err)
	}
	return m
}

// By the asymptotic formulae, Z = sqrt(2 (n ln(n/b) - n + b)).
func ExampleTest() {
	r, err := infer.Test(context.Background(), countingExperiment(100, 1000, 1100), infer.Options{Method: infer.Asymptotic})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Z = %.3f, %v\n", r.Z, r.Method)
	// Output: Z = 3.112, asymptotic
}

// With no events seen, the limit is -ln(0.05) signal events. The asymptotic formulae would say 1.92.
func ExampleLimit() {
	r, err := infer.Limit(context.Background(), countingExperiment(1, 0, 0), infer.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mu < %.3f, %v\n", r.Limit, r.Method)
	// Output: mu < 2.996, exact
}

// Table IV of Feldman and Cousins has this interval.
func ExampleInterval() {
	r, err := infer.Interval(context.Background(), countingExperiment(1, 3, 10), infer.Options{CL: 0.9})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", r.Interval)
	// Output: [2.63 13.50]
}

// The best fit is (n - b)/s, and its error sqrt(n)/s.
func ExampleFit() {
	r, err := infer.Fit(context.Background(), countingExperiment(40, 80, 100), infer.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mu = %.3f ± %.3f\n", r.MuHat, r.MuError)
	// Output: mu = 0.500 ± 0.250
}
