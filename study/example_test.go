package study_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

func ExampleGrid() {
	grid, err := load.Grid("../examples/resonance/analysis.yaml", load.Options{})
	if err != nil {
		log.Fatal(err)
	}
	r, err := study.Grid(context.Background(), grid, study.GridOptions{Options: infer.Options{Method: infer.Asymptotic}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d points, %d failed\n", len(r.Points), r.Failed)
	fmt.Printf("exclusion is expected up to %.1f TeV\n", r.Contour("expected").End/1000)
	// Output:
	// 40 points, 0 failed
	// exclusion is expected up to 2.1 TeV
}

func ExampleReach() {
	signal, background := &hist.Histogram{Sums: []float64{10}}, &hist.Histogram{Sums: []float64{100}}
	m, err := model.FromHistograms(signal, []*hist.Histogram{background}, nil, model.HistogramOptions{})
	if err != nil {
		log.Fatal(err)
	}
	r, err := study.Reach(context.Background(), m, study.ReachOptions{Luminosity: 100})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("5 sigma needs %.0f/fb\n", r.Discovery)
	// Output: 5 sigma needs 2582/fb
}
