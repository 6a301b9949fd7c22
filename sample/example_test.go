package sample_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/sample"
)

func ExampleSample_Describe() {
	s, err := sample.New([]float64{1, 100, 100}, sample.Weights{})
	if err != nil {
		log.Fatal(err)
	}
	d, err := s.Describe(sample.DescribeOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(d.Mean, d.MeanError, d.Median)
	// Output: 67 33 100
}

func ExampleSample_Fit() {
	lifetimes, err := sample.New([]float64{0.5, 1.5, 2, 4}, sample.Weights{})
	if err != nil {
		log.Fatal(err)
	}
	exponential, err := dist.Lookup("exponential")
	if err != nil {
		log.Fatal(err)
	}
	fit, err := lifetimes.Fit(context.Background(), sample.FitOptions{Families: []dist.Family{exponential}})
	if err != nil {
		log.Fatal(err)
	}
	p := fit.Parameters[0]
	fmt.Printf("%s = %.2f +- %.2f\n", p.Name, p.Value, p.Error)
	// Output: rate = 0.50 +- 0.25
}
