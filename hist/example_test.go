package hist_test

import (
	"fmt"
	"log"

	"github.com/wilks-hep/wilks/hist"
)

func ExampleHistogram_Rebin() {
	mass := &hist.Histogram{Edges: hist.Uniform(4, 100, 500), Sums: []float64{40, 20, 6, 2}, Overflow: hist.Bin{Sum: 1}}
	coarse, err := mass.Scale(0.5).Rebin(hist.Binning{Edges: []float64{200, 300, 500}, Overflow: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(coarse.Edges, coarse.Sums)
	// Output: [200 300 500] [10 4.5]
}
